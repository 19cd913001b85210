#!/bin/bash
# C++ and the three Fortran bindings, unmodified, under the drop-in.
# shellcheck source=engine/tests/mpi/launch.sh
source "$SOURCE_DIR/engine/tests/mpi/launch.sh"
skip_if_sanitized

for wrapper in mpicxx mpif90; do
    mpi_compile $wrapper --version >/dev/null || skip "$wrapper does not run"
done
export TUTTI_USE=all=linear

mpi_compile mpicxx -I"$SOURCE_DIR/engine/include" "$here/program.cpp" -o cxx -L"$BUILD_DIR/lib" \
    -Wl,-rpath,"$BUILD_DIR/lib" -ltutti-mpi
launch 2 ./cxx
expect_in_engine allreduce blocking
expect_in_engine bcast persistent

for binding in MPIF_H MPI MPI_F08; do
    if ! mpi_compile mpif90 -fallow-argument-mismatch -D"WITH_$binding" "$here/program.F90" \
        -o "$binding" 2>err; then
        expect_text err 'created by a different version of GNU Fortran'
        skip "C++ and mpif.h pass, but this MPI's modules need another gfortran: name it in FC"
    fi
    launch 2 LD_PRELOAD="$dropin" "./$binding"
    expect_text out '^fine$'
    for form in blocking nonblocking persistent; do
        expect_in_engine barrier "$form"
        expect_in_engine allreduce "$form"
    done
    expect_in_engine alltoallw blocking
    expect_in_engine gatherv blocking
    expect_json profile.json 'any(.calls[]; .hint == "latency") and any(.calls[]; .hint == "overlap_gpu")'
done
