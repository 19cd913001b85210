# The rules that follow every other table. They are compiled into the engine.
format: tutti-table/1
rules:
  - collective: [allgather, allgatherv, allreduce, alltoall, alltoallv, alltoallw, barrier, bcast,
                 exscan, gather, gatherv, reduce, reduce_scatter, reduce_scatter_block, scan,
                 scatter, scatterv]
    use: {algorithm: linear}
