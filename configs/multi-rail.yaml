# Large messages over several network devices: which lanes to stripe over, and by what weights.
#   mpiexec -n 2 -ppn 1 tutti tune configs/multi-rail.yaml -o tuned
format: tutti-campaign/1
budget: 10m
collectives: [alltoall, allreduce, bcast]
bytes: 32k-8M
# Sets are grown from every lane that is found. To keep off a management network, name the others:
# lanes: [tcp/rail0, tcp/rail1, verbs/mlx5_0:1]
