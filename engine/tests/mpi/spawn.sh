#!/bin/bash
# A communicator that reaches a job with other settings.
# shellcheck source=engine/tests/mpi/launch.sh
source "$SOURCE_DIR/engine/tests/mpi/launch.sh"

status=0
TUTTI_REPRODUCIBLE=1 timeout 60 "$MPIEXEC" -n 2 mpi-traps another_job || status=$?
[[ ! -e cannot-spawn ]] || skip "this MPI cannot spawn processes"
((status == 0)) || fail "exit $status"
