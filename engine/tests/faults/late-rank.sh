#!/bin/bash
# A wait longer than TUTTI_TIMEOUT is no fault. It is logged at info, with the awaited rank.
# shellcheck source=engine/tests/faults/lib.sh
source "$SOURCE_DIR/engine/tests/faults/lib.sh"

export TUTTI_TIMEOUT=2s
for rules in '' all=linear; do
    TUTTI_LOG=info TUTTI_USE=$rules start_job 2 late
    await grep -q '^tutti: info: rank 0 has waited over TUTTI_TIMEOUT for rank 1 in allreduce' err
    finish_late_job
    expect_warnings 0
done

start_job 2 late
sleep 3
finish_late_job
! grep tutti: err || fail "the wait was logged at the default level"
