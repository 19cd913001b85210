# shellcheck shell=bash
# For the tests of faults: source it in the place of engine/tests/lib.sh.
# shellcheck source=engine/tests/network/lib.sh
source "$SOURCE_DIR/engine/tests/network/lib.sh"

export TUTTI_PROFILE=profile.json

# expect_warnings COUNT [PATTERN]: Tutti warned that often in the file err.
expect_warnings() {
    (($(grep -c '^tutti: warning' err) == $1)) || fail "not $1 warnings:"$'\n'"$(cat err)"
    [[ -z ${2-} ]] || expect_text err "^tutti: warning: .*$2"
}

# await COMMAND...: until it succeeds.
await() {
    local deadline=$((SECONDS + 100))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never true: $*"$'\n'"$(cat err)"
        sleep 0.05
    done
}

# start_job RANKS MODE: leaves faults-job running, with its launcher's id in $job.
start_job() {
    rm -f ./*.pid go
    timeout 150 "$MPIEXEC" -n "$1" faults-job "$2" >out 2>err &
    job=$!
    trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$scratch"' EXIT
    for ((r = 0; r < $1; r++)); do await test -s "$r.pid"; done
}

finish_late_job() {
    touch go
    wait "$job" || fail "the job failed: $(cat out err)"
    expect_engine profile.json
}

# segment_of RANK: the line of its memory map.
segment_of() { grep -m 1 /dev/shm/tutti- "/proc/$(<"$1.pid")/maps" || fail "rank $1 has no segment"; }
