#!/bin/bash
# The two shared libraries as a site meets them.
# shellcheck source=engine/tests/mpi/launch.sh
source "$SOURCE_DIR/engine/tests/mpi/launch.sh"

exported() { nm -D --defined-only "$1" | awk '{ print $3 }' | LC_ALL=C sort; }

diff <(grep ^tutti_ "$here/exported.txt") <(exported "$BUILD_DIR/lib/libtutti.so")
exported "$dropin" >symbols
# The list is MPICH 4's. Other MPIs lack the large counts, or have more calls and Fortran names.
missing=$(LC_ALL=C comm -23 "$here/exported.txt" symbols)
[[ $MPI_FAMILY == mpich ]] || missing=$(grep -v '_c$' <<<"$missing" || true)
[[ -z $missing ]] || fail "no longer exported: $missing"
! grep -vE '^(tutti|MPI|mpi)_' symbols || fail "exports more than its interface"
for name in tutti tutti-mpi; do
    objdump -p "$BUILD_DIR/lib/lib$name.so" >headers
    expect_text headers "SONAME +lib$name\.so\.1$"
done

launch 2 example-c-api
expect_text out 'total 110, run by the engine'
launch 2 TUTTI_DISABLE=1 example-c-api
expect_text out 'total 110, run by the host'

launch 2 mpi-outside-api unseen-free
launch 2 mpi-outside early-session
! timeout 60 "$MPIEXEC" -n 2 mpi-outside late-start >out 2>err || fail "a late start succeeded"
expect_text err 'started after MPI_Finalize'

skip_if_sanitized
launch 2 LD_PRELOAD="$dropin" example-plain 50
expect_text out '0 wrong results'
expect_in_engine alltoall blocking
launch 2 LD_PRELOAD="$dropin" TUTTI_DISABLE=1 example-plain 10
[[ ! -e profile.json ]] || fail "the engine ran under TUTTI_DISABLE"

expect_status 0 env LD_PRELOAD="$dropin" TUTTI_TABLE=missing.yaml sh -c 'echo harmless | cat'
[[ $(cat out err) == harmless ]] || fail "preloading disturbed a program without MPI: $(cat out err)"

# Stand-ins: the engine knows a GPU runtime by its file name, and an MPI's ABI by name and symbols.
stand_in() { cc -shared -fPIC -x c - -o "$1" <<<"$2"; }
stand_in libcudart.so 'int MPIX_Query_cuda_support(void) { return 1; }'
launch 2 LD_PRELOAD="$dropin ./libcudart.so" example-plain 2
expect_reason 'GPU memory'
expect_json profile.json 'all(.calls[]; .algorithm == "host")'
launch 2 LD_PRELOAD="$dropin ./libcudart.so" TUTTI_HOST_BUFFERS=1 example-plain 2
expect_in_engine alltoall blocking

stand_in libmpi_abi.so 'int PMPI_Init(void) { return 1; }'
expect_status 2 env LD_PRELOAD="$dropin ./libmpi_abi.so" example-plain
expect_text err 'was built for .*, but the program uses .*libmpi_abi.so'
