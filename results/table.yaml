format: tutti-table/1
machine: {cpu: AMD EPYC, mpi: MPICH 4.0.2, lanes: tcp}
rules:
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-1536
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 128, median_us: 0.1937, host_median_us: 0.9967, samples: 5138, runner_up: ring, runner_up_median_us: 0.1976}
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 1537-9KiB
    use: {algorithm: ring}
    evidence: {bytes: 2KiB, median_us: 0.4749, host_median_us: 1.662, samples: 2670, runner_up: 'ring:copy=memcpy', runner_up_median_us: 0.4762}
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 9217-6MiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 70.34, host_median_us: 116.5, samples: 74, runner_up: 'recursive_doubling:cell_bytes=16KiB,copy=memcpy', runner_up_median_us: 69.69}
  - collective: allgather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 6291457-inf
    use: {algorithm: hierarchical, segment_bytes: 1MiB, shm: read, copy: stream}
    evidence: {bytes: 8MiB, median_us: 2021, host_median_us: 2701, samples: 30, runner_up: 'linear:cell_bytes=64KiB,copy=stream', runner_up_median_us: 2118}
  - collective: allreduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-36KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 2KiB, median_us: 0.4508, host_median_us: 3.214, samples: 4968, runner_up: 'linear:copy=memcpy', runner_up_median_us: 0.4451}
  - collective: allreduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 36865-inf
    use: {algorithm: ring, cell_bytes: 32KiB}
    evidence: {bytes: 128KiB, median_us: 12.57, host_median_us: 54.88, samples: 553, runner_up: 'ring:segment_bytes=32KiB,cell_bytes=32KiB', runner_up_median_us: 12.22}
  - collective: alltoall
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-3840KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 32KiB, median_us: 3.948, host_median_us: 18.27, samples: 1342, runner_up: 'linear:cell_bytes=16KiB', runner_up_median_us: 4.455}
  - collective: alltoall
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 3932161-inf
    use: {algorithm: linear, cell_bytes: 64KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 2230, host_median_us: 3131, samples: 58, runner_up: 'linear:cell_bytes=32KiB,copy=stream', runner_up_median_us: 2398}
  - collective: barrier
    nodes: 1
    ppn: 2
    form: blocking
    use: {algorithm: linear}
    evidence: {median_us: 0.07057, host_median_us: 0.6107, samples: 2698, runner_up: knomial, runner_up_median_us: 0.1157}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-60KiB
    use: {algorithm: linear, cell_bytes: 16KiB}
    evidence: {bytes: 2KiB, median_us: 0.8683, host_median_us: 1.468, samples: 3798, runner_up: 'knomial:copy=movsb', runner_up_median_us: 0.818}
  - collective: bcast
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 61441-inf
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 34.6, host_median_us: 75.59, samples: 242, runner_up: 'scatter_allgather:cell_bytes=32KiB', runner_up_median_us: 33.88}
  - collective: gather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-48KiB
    use: {algorithm: linear, cell_bytes: 16KiB}
    evidence: {bytes: 512, median_us: 0.2065, host_median_us: 0.9727, samples: 5420, runner_up: 'linear:copy=memcpy', runner_up_median_us: 0.2059}
  - collective: gather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 49153-5MiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 48.67, host_median_us: 110.2, samples: 102, runner_up: 'linear:cell_bytes=16KiB', runner_up_median_us: 48.63}
  - collective: gather
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 5242881-inf
    use: {algorithm: linear, cell_bytes: 64KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 1244, host_median_us: 2508, samples: 60, runner_up: 'handshake:shm=both,copy=stream', runner_up_median_us: 1408}
  - collective: reduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-80KiB
    use: {algorithm: linear, cell_bytes: 16KiB}
    evidence: {bytes: 512, median_us: 0.1953, host_median_us: 1.311, samples: 5085, runner_up: knomial, runner_up_median_us: 0.1942}
  - collective: reduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 81921-7680KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 2MiB, median_us: 144.6, host_median_us: 748.9, samples: 75, runner_up: 'linear:cell_bytes=32KiB,copy=memcpy', runner_up_median_us: 144}
  - collective: reduce
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 7864321-inf
    use: {algorithm: knomial, segment_bytes: 1MiB, cell_bytes: 32KiB, copy: movsb}
    evidence: {bytes: 8MiB, median_us: 976.1, host_median_us: 3843, samples: 10, runner_up: 'knomial:segment_bytes=1MiB,cell_bytes=32KiB', runner_up_median_us: 962.3}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 0-20KiB
    use: {algorithm: linear, cell_bytes: 16KiB}
    evidence: {bytes: 512, median_us: 0.2116, host_median_us: 0.8631, samples: 4823, runner_up: 'linear:copy=memcpy', runner_up_median_us: 0.2114}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 20481-3840KiB
    use: {algorithm: linear, cell_bytes: 32KiB}
    evidence: {bytes: 512KiB, median_us: 48.57, host_median_us: 79.43, samples: 99, runner_up: 'handshake:cell_bytes=32KiB', runner_up_median_us: 48.69}
  - collective: scatter
    nodes: 1
    ppn: 2
    form: blocking
    bytes: 3932161-inf
    use: {algorithm: linear, cell_bytes: 64KiB, copy: stream}
    evidence: {bytes: 8MiB, median_us: 1281, host_median_us: 2532, samples: 75, runner_up: 'linear:shm=both,copy=stream', runner_up_median_us: 1356}
