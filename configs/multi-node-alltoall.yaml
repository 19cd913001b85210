# The tiled alltoall's blocks, batches, passages and lane sets, for small messages between many
# ranks a node. It needs at least three nodes for `passage` to matter, and eight ranks on each.
#   mpiexec -n 32 -ppn 8 --bind-to core tutti tune configs/multi-node-alltoall.yaml -o tuned
format: tutti-campaign/1
budget: 10m
bytes: 8-2k
sweep:   # only these, beside the host and the default table's choice
  alltoall:
    tiled:
      block_h: [2, 4, 8]              # senders in a block
      block_w: [2, 4, 8]              # receivers in a block
      send_batch: [1, 2, 4]           # blocks in a network message
      serialized_batches: [1, 2, 4]   # batches that share a staging chunk
      passage: [1, 4, 32]             # batches to one node before the next has its turn
      lanes: all                      # sets of the lanes that `tutti topo` shows, and mpi
