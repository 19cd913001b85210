format: tutti-table/1
machine: {cpu: AMD EPYC 9654, mpi: MPICH 4.0.2, lanes: [tcp, verbs]}
rules:
  - collective: alltoall
    nodes: 2-4
    ppn: 8
    bytes: 0-128
    use: {algorithm: tiled, block_h: 7, block_w: 5, lanes: [tcp/rail0, 'verbs/mlx5_0:1@1'], lane_weights: [2, 1]}
    evidence: {bytes: 64, median_us: 12.1, host_median_us: 40.3, samples: 400, runner_up: bruck, runner_up_median_us: 0.0155}
  - collective: allreduce
    ranks: 16-inf
    l3s: 2-12
    form: [nonblocking, persistent]
    hint: overlap_cpu
    op: [sum, max]
    datatype: double
    bytes: 4KiB-inf
    use: {algorithm: ring, shm: read, cell_bytes: 3KiB, copy: stream, lane_limit: 4, min_chunk: 1MiB, lanes: auto}
---
format: tutti-table/1
rules:
  - collective: bcast
    use: {algorithm: host}
