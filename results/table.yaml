format: tutti-table/1
machine: {cpu: AMD EPYC, mpi: MPICH 4.0.2, lanes: tcp}
rules:
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-640
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 128, median_us: 0.1629, host_median_us: 1.219, samples: 5242, runner_up: ring, runner_up_median_us: 0.1722}
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 641-1920
    use: {algorithm: ring, copy: memcpy}
    evidence: {bytes: 1KiB, median_us: 0.4121, host_median_us: 2.444, samples: 1882, runner_up: 'linear:copy=memcpy', runner_up_median_us: 0.4269}
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 1921-6KiB
    use: {algorithm: linear, copy: memcpy}
    evidence: {bytes: 2KiB, median_us: 0.4149, host_median_us: 1.808, samples: 2928, runner_up: 'linear:copy=movsb', runner_up_median_us: 0.4475}
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 6145-3MiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 32KiB, median_us: 4.994, host_median_us: 21.64, samples: 821, runner_up: 'ring:cell_bytes=32KiB', runner_up_median_us: 5.073}
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 3145729-inf
    use: {algorithm: linear, cell_bytes: 64KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 3621, host_median_us: 5740, samples: 45, runner_up: 'linear:cell_bytes=32KiB,copy=stream', runner_up_median_us: 3774}
  - collective: allreduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-36KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512, median_us: 0.2105, host_median_us: 2.853, samples: 3846, runner_up: 'recursive_doubling:copy=stream', runner_up_median_us: 0.2101}
  - collective: allreduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 36865-inf
    use: {algorithm: ring, cell_bytes: 32KiB}
    evidence: {bytes: 128KiB, median_us: 20.46, host_median_us: 107.4, samples: 276, runner_up: 'linear:cell_bytes=32KiB', runner_up_median_us: 20.41}
  - collective: alltoall
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-2560KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 8KiB, median_us: 1.848, host_median_us: 11.93, samples: 1814, runner_up: 'linear:copy=movsb', runner_up_median_us: 1.885}
  - collective: alltoall
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 2621441-inf
    use: {algorithm: linear, cell_bytes: 64KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 3665, host_median_us: 5417, samples: 37, runner_up: 'linear:cell_bytes=32KiB,copy=stream', runner_up_median_us: 4032}
  - collective: barrier
    nodes: 1
    ppn: 2
    form: blocking
    use: {algorithm: linear}
    evidence: {median_us: 0.1068, host_median_us: 0.8387, samples: 2271, runner_up: knomial, runner_up_median_us: 0.1534}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-64KiB
    use: {algorithm: linear, cell_bytes: 16KiB}
    evidence: {bytes: 512, median_us: 0.1965, host_median_us: 0.7845, samples: 4979, runner_up: 'linear:copy=stream', runner_up_median_us: 0.2088}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 65537-inf
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 51.35, host_median_us: 135.2, samples: 117, runner_up: 'scatter_allgather:cell_bytes=32KiB', runner_up_median_us: 49.45}
  - collective: gather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-20KiB
    use: {algorithm: linear, cell_bytes: 16KiB}
    evidence: {bytes: 512, median_us: 0.1917, host_median_us: 0.7257, samples: 5068, runner_up: 'linear:copy=movsb', runner_up_median_us: 0.2074}
  - collective: gather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 20481-3MiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 128KiB, median_us: 18.76, host_median_us: 44.78, samples: 265, runner_up: 'handshake:cell_bytes=4KiB,copy=memcpy', runner_up_median_us: 18.88}
  - collective: gather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 3145729-inf
    use: {algorithm: linear, cell_bytes: 64KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 2208, host_median_us: 4678, samples: 45, runner_up: 'linear:cell_bytes=32KiB,copy=stream', runner_up_median_us: 2525}
  - collective: reduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-72KiB
    use: {algorithm: linear, cell_bytes: 16KiB}
    evidence: {bytes: 512, median_us: 0.2499, host_median_us: 1.424, samples: 3697, runner_up: 'knomial:copy=memcpy', runner_up_median_us: 0.2454}
  - collective: reduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 73729-inf
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 128KiB, median_us: 16.88, host_median_us: 112, samples: 472, runner_up: 'knomial:segment_bytes=32KiB,cell_bytes=32KiB,copy=stream', runner_up_median_us: 16.3}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-16KiB
    use: {algorithm: linear, cell_bytes: 16KiB}
    evidence: {bytes: 128, median_us: 0.1629, host_median_us: 0.593, samples: 5166, runner_up: handshake, runner_up_median_us: 0.2511}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 16385-3MiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 64.05, host_median_us: 143.1, samples: 50, runner_up: 'linear:cell_bytes=32KiB,copy=memcpy', runner_up_median_us: 67.61}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 3145729-inf
    use: {algorithm: linear, cell_bytes: 64KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 2564, host_median_us: 5079, samples: 45, runner_up: 'linear:cell_bytes=32KiB,copy=stream', runner_up_median_us: 2682}
