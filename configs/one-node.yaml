# Every collective on one node. Launch one rank a core, bound as your programs are.
#   mpiexec -n 64 --bind-to core tutti tune configs/one-node.yaml -o tuned
format: tutti-campaign/1
budget: 15m
collectives: all
bytes: 8-8M
datatype: double   # what reductions are measured on
# Without shapes, the whole job is measured, and stands for half to twice its ranks. Add the sizes
# of the sub-communicators that your programs use:
# shapes: [{nodes: 1, ppn: 8}, {nodes: 1, ppn: 64}]
