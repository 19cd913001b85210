format: tutti-campaign/1
budget: 10m
watchdog: 45s
memory: 1G
seed: 7
search: exhaustive
collectives: [alltoall, allreduce]
bytes: [8-128, 1M]
step: 2
datatype: double
op: max
forms: [blocking, nonblocking]
hints: [latency, overlap_cpu]
shapes: [{nodes: 2, ppn: 8}, {nodes: 4, ppn: 8}]
lanes: [tcp/rail0, tcp/rail1]
sweep:
  alltoall:
    tiled: {block_h: [2, 4, 8], block_w: 4, passage: all, lane_weights: [[2, 1], [1, 1]],
            lanes: [[tcp/rail0], [tcp/rail0, tcp/rail1]]}
  allreduce:
    linear: all
