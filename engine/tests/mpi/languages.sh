#!/bin/bash
# C++ and the three Fortran bindings, unmodified, under the drop-in.
# shellcheck source=engine/tests/mpi/launch.sh
source "$SOURCE_DIR/engine/tests/mpi/launch.sh"
skip_if_sanitized

wrapper() { echo "$(dirname "$MPICC")/$(basename "$MPICC" | sed "s/mpicc/$1/")"; }
cxx=$(wrapper mpicxx) fortran=$(wrapper mpif90)
"$cxx" --version >/dev/null 2>&1 || skip "$cxx does not run"
"$fortran" --version >/dev/null 2>&1 || skip "$fortran does not run"
export TUTTI_USE=all=linear

"$cxx" -I"$SOURCE_DIR/engine/include" "$here/program.cpp" -o cxx -L"$BUILD_DIR/lib" \
    -Wl,-rpath,"$BUILD_DIR/lib" -ltutti-mpi
launch 2 ./cxx
expect_in_engine allreduce blocking
expect_in_engine bcast persistent

for binding in MPIF_H MPI MPI_F08; do
    expect_status 0 "$fortran" -fallow-argument-mismatch -D"WITH_$binding" "$here/program.F90" -o "$binding"
    launch 2 LD_PRELOAD="$dropin" "./$binding"
    expect_text out '^fine$'
    for form in blocking nonblocking persistent; do
        expect_in_engine barrier "$form"
        expect_in_engine allreduce "$form"
    done
    expect_in_engine alltoallw blocking
    expect_in_engine gatherv blocking
    expect_json profile.json 'any(.calls[]; .hint == "latency")'
done
