"""Drives mpi4py's collectives and mpi4py-fft's transforms, and checks them against NumPy."""
import numpy as np
from mpi4py import MPI
from mpi4py.util import pkl5
from mpi4py_fft import PFFT, newDistArray

REPEATS = 10
world = MPI.COMM_WORLD
rank, size = world.rank, world.size


def objects(comm, length):
    """mpi4py builds these from several collectives over pickles."""
    items = [list(range(r * length)) for r in range(size)]
    root = length % size
    assert comm.bcast(items if rank == root else None, root) == items
    assert comm.scatter(items if rank == root else None, root) == items[rank]
    assert comm.gather(items[rank], root) == (items if rank == root else None)
    assert comm.allgather(items[rank]) == items
    assert comm.alltoall(items) == [items[rank]] * size
    assert comm.allreduce(items[rank]) == sum(items, [])


def buffers(length, dtype):
    inputs = (np.arange(size * length) % 7).reshape(size, length).astype(dtype)
    result = np.empty(length, dtype)
    world.Scan(inputs[rank], result)
    assert np.array_equal(result, inputs[: rank + 1].sum(0))
    result[:] = inputs[rank]
    world.Iallreduce(MPI.IN_PLACE, result).Wait()
    assert np.array_equal(result, inputs.sum(0))
    world.Reduce_scatter_block(inputs, result)
    assert np.array_equal(result, size * inputs[rank])
    gathered = np.empty_like(inputs)
    request = world.Allgather_init(result, gathered)
    for start in range(3):
        result[:] = inputs[rank] + start
        request.Start()
        request.Wait()
        assert np.array_equal(gathered, inputs + start)
    request.Free()


def transforms(shape):
    """Its transposes are MPI_Alltoallw over subarray types."""
    fft = PFFT(world, shape, dtype=complex, planner_effort="FFTW_ESTIMATE")
    field = newDistArray(fft, False)
    for seed in range(REPEATS):
        whole = np.random.default_rng(seed).random(shape)
        field[:] = whole[fft.local_slice(False)]
        spectrum = fft.forward(field)
        assert np.allclose(spectrum, np.fft.fftn(whole)[fft.local_slice(True)] / whole.size)
        assert np.allclose(fft.backward(spectrum), whole[fft.local_slice(False)])
    fft.destroy()


for length in (1, 100, 30001):
    for _ in range(REPEATS):
        objects(world, length)
        objects(pkl5.Intracomm(world), length)
    for dtype in (np.int32, np.int64, np.float32, np.float64, np.complex128):
        buffers(length, dtype)
for shape in ((16, 16), (33, 18, 7), (48, 48, 48)):
    transforms(shape)
world.Barrier()
if rank == 0:
    print("all results are right")
