# Two objectives in one table. Blocking calls get what finishes soonest. Non-blocking and persistent
# calls with the hint overlap_cpu get what costs a computing program the least time.
#   mpiexec -n 2 -ppn 1 tutti tune configs/overlap.yaml -o tuned
format: tutti-campaign/1
budget: 5m
collectives: [alltoall, allreduce]
bytes: 2k-8M
hints: [latency, overlap_cpu]
# To tune each of them in the non-blocking form as well:
# forms: [blocking, nonblocking]
