# A first look: the collectives that programs call most, in twenty seconds.
#   mpiexec -n 2 --bind-to core tutti tune configs/quick.yaml -o tuned
format: tutti-campaign/1
budget: 20s
collectives: [barrier, bcast, allreduce, alltoall]
bytes: 8-1M   # 8, 32, 128 ... 1M; the crossovers between them are found too
