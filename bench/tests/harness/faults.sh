#!/bin/bash
# The harness catches each kind of wrong output on any rank, and times the slowest rank.
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"
faulty=$1

run() {
    expect_status "$1" timeout 60 "$MPIEXEC" -n 2 env FAULT="$2" LD_PRELOAD="$faulty" \
        ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0" \
        tutti-bench --collectives "$3" --bytes 64k --rounds 1 --budget 0s -o r.json
}

run 0 none allreduce,alltoall
expect_json r.json '.machine.engine == "preloaded" and ([.points[].wrong] == [false, false, false, false])'

for fault in stale:allreduce last:allreduce overrun:allreduce input:allreduce block:alltoall segment:alltoall; do
    run 1 "${fault%:*}" "${fault#*:}"
    expect_text err "wrong result from preloaded in ${fault#*:} of 64 KiB"
    expect_json r.json '[.points[] | [.contender, .wrong]] == [["host", false], ["engine", true]]'
done

run 0 slow allreduce
expect_json r.json '.points[] | select(.contender == "engine") | .median_us >= 20000'
