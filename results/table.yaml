format: tutti-table/1
machine: {cpu: AMD EPYC, mpi: MPICH 4.0.2, lanes: tcp}
rules:
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-10KiB
    use: {algorithm: linear}
    evidence: {bytes: 512, median_us: 0.7117, host_median_us: 2.197, samples: 3180, runner_up: 'linear:copy=memcpy', runner_up_median_us: 0.713}
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 10241-3840KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 128KiB, median_us: 23.17, host_median_us: 31.76, samples: 235, runner_up: 'ring:cell_bytes=32KiB', runner_up_median_us: 22.73}
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 3932161-inf
    use: {algorithm: linear, cell_bytes: 32KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 3061, host_median_us: 4336, samples: 42, runner_up: 'hierarchical:shm=read,copy=stream', runner_up_median_us: 3078}
  - collective: allreduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-24KiB
    use: {algorithm: linear}
    evidence: {bytes: 512, median_us: 0.7933, host_median_us: 4.648, samples: 3128, runner_up: 'recursive_doubling:copy=stream', runner_up_median_us: 0.7922}
  - collective: allreduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 24577-40KiB
    use: {algorithm: recursive_doubling, cell_bytes: 32KiB, copy: memcpy}
    evidence: {bytes: 32KiB, median_us: 10.48, host_median_us: 37.67, samples: 366, runner_up: 'ring:cell_bytes=32KiB', runner_up_median_us: 12.44}
  - collective: allreduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 40961-288KiB
    use: {algorithm: ring, cell_bytes: 32KiB}
    evidence: {bytes: 128KiB, median_us: 16.3, host_median_us: 54.49, samples: 278, runner_up: 'ring:segment_bytes=32KiB,cell_bytes=32KiB', runner_up_median_us: 16.24}
  - collective: allreduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 294913-1536KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 82.87, host_median_us: 219.9, samples: 101, runner_up: 'rabenseifner:cell_bytes=32KiB,copy=movsb', runner_up_median_us: 79.95}
  - collective: allreduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 1572865-inf
    use: {algorithm: hierarchical, top_pattern: chain, cell_bytes: 32KiB, copy: movsb}
    evidence: {bytes: 2MiB, median_us: 359, host_median_us: 971.9, samples: 60, runner_up: 'hierarchical:top_pattern=chain,cell_bytes=32KiB', runner_up_median_us: 342.6}
  - collective: alltoall
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-10KiB
    use: {algorithm: linear}
    evidence: {bytes: 512, median_us: 0.7591, host_median_us: 2.526, samples: 3386, runner_up: 'linear:copy=memcpy', runner_up_median_us: 0.7865}
  - collective: alltoall
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 10241-3MiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 128KiB, median_us: 24.18, host_median_us: 32.59, samples: 183, runner_up: 'linear:cell_bytes=32KiB,copy=movsb', runner_up_median_us: 23.77}
  - collective: alltoall
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 3145729-inf
    use: {algorithm: linear, cell_bytes: 32KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 4106, host_median_us: 5042, samples: 36, runner_up: 'linear:shm=both,copy=stream', runner_up_median_us: 4189}
  - collective: barrier
    nodes: 1
    ppn: 2
    form: blocking
    use: {algorithm: linear}
    evidence: {median_us: 0.1784, host_median_us: 1.493, samples: 3303, runner_up: knomial, runner_up_median_us: 0.2777}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-480
    use: {algorithm: linear}
    evidence: {bytes: 128, median_us: 0.1755, host_median_us: 0.7913, samples: 3132, runner_up: double_tree, runner_up_median_us: 0.2023}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 481-576
    use: {algorithm: knomial}
    evidence: {bytes: 512, median_us: 0.6786, host_median_us: 1.622, samples: 1101, runner_up: linear, runner_up_median_us: 0.8131}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 577-30KiB
    use: {algorithm: linear}
    evidence: {bytes: 2KiB, median_us: 0.9914, host_median_us: 2.356, samples: 3077, runner_up: double_tree, runner_up_median_us: 0.896}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 30721-36KiB
    use: {algorithm: scatter_allgather, cell_bytes: 32KiB}
    evidence: {bytes: 32KiB, median_us: 1.938, host_median_us: 7.684, samples: 1188, runner_up: 'linear:cell_bytes=32KiB', runner_up_median_us: 1.916}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 36865-72KiB
    use: {algorithm: linear}
    evidence: {bytes: 46344, median_us: 6.296, host_median_us: 14.29, samples: 271, runner_up: 'scatter_allgather:cell_bytes=32KiB', runner_up_median_us: 6.939}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 73729-3840KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 21.87, host_median_us: 30.41, samples: 165, runner_up: 'scatter_allgather:cell_bytes=32KiB', runner_up_median_us: 21.51}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 3932161-inf
    use: {algorithm: scatter_allgather, cell_bytes: 32KiB}
    evidence: {bytes: 8MiB, median_us: 810.9, host_median_us: 2247, samples: 30, runner_up: 'double_tree:segment_bytes=1MiB,cell_bytes=32KiB,copy=movsb', runner_up_median_us: 865.5}
  - collective: gather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-30KiB
    use: {algorithm: linear}
    evidence: {bytes: 2KiB, median_us: 0.848, host_median_us: 1.959, samples: 3256, runner_up: 'linear:copy=memcpy', runner_up_median_us: 0.8395}
  - collective: gather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 30721-4608KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 41.49, host_median_us: 79.63, samples: 66, runner_up: 'handshake:cell_bytes=16KiB', runner_up_median_us: 41.14}
  - collective: gather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 4718593-inf
    use: {algorithm: linear, cell_bytes: 32KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 1823, host_median_us: 3399, samples: 45, runner_up: 'handshake:cell_bytes=32KiB,copy=stream', runner_up_median_us: 1852}
  - collective: reduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-96KiB
    use: {algorithm: linear}
    evidence: {bytes: 2KiB, median_us: 1.048, host_median_us: 3.55, samples: 3012, runner_up: 'chain:cell_bytes=1KiB', runner_up_median_us: 1.051}
  - collective: reduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 98305-1920KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 34.45, host_median_us: 161.6, samples: 143, runner_up: 'chain:segment_bytes=1MiB,cell_bytes=32KiB,copy=memcpy', runner_up_median_us: 33.95}
  - collective: reduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 1966081-2304KiB
    use: {algorithm: hierarchical, segment_bytes: 32KiB, cell_bytes: 16KiB}
    evidence: {bytes: 2MiB, median_us: 435, host_median_us: 1369, samples: 15, runner_up: 'chain:segment_bytes=1MiB,cell_bytes=32KiB,copy=memcpy', runner_up_median_us: 378.6}
  - collective: reduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 2359297-inf
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 8MiB, median_us: 1490, host_median_us: 5277, samples: 45, runner_up: 'linear:cell_bytes=32KiB,copy=movsb', runner_up_median_us: 1488}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-18KiB
    use: {algorithm: linear}
    evidence: {bytes: 512, median_us: 0.2967, host_median_us: 0.9726, samples: 3743, runner_up: 'linear:copy=memcpy', runner_up_median_us: 0.3149}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 18433-480KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 128KiB, median_us: 10.54, host_median_us: 20.12, samples: 501, runner_up: 'handshake:cell_bytes=32KiB,copy=memcpy', runner_up_median_us: 10.72}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 491521-576KiB
    use: {algorithm: linear, shm: read, copy: movsb}
    evidence: {bytes: 512KiB, median_us: 46.32, host_median_us: 64.95, samples: 15, runner_up: 'linear:shm=read', runner_up_median_us: 46.11}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 589825-5MiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 2MiB, median_us: 210.5, host_median_us: 360.6, samples: 60, runner_up: 'handshake:cell_bytes=32KiB,copy=memcpy', runner_up_median_us: 210.8}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 5242881-inf
    use: {algorithm: linear, cell_bytes: 32KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 2299, host_median_us: 4113, samples: 45, runner_up: 'handshake:cell_bytes=32KiB,copy=stream', runner_up_median_us: 2298}
