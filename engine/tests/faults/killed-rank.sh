#!/bin/bash
# A rank is killed among collectives: the job ends, and leaves no process, segment or file.
# shellcheck source=engine/tests/faults/lib.sh
source "$SOURCE_DIR/engine/tests/faults/lib.sh"

is_gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

for protocol in cells both; do
    TUTTI_USE=all=linear:shm=$protocol start_job 3 forever
    segment=$(segment_of 1)
    read -r _ _ _ _ _ name _ <<<"$segment"
    kill -KILL "$(<1.pid)"
    status=0
    wait "$job" || status=$?
    ((status != 0 && status != 124)) || fail "the launcher's status is $status: $(cat out err)"
    for rank in 0 2; do await is_gone "$(<$rank.pid)"; done
    [[ ! -e $name ]] || fail "$name was left behind"
    [[ $(echo *) == '0.pid 1.pid 2.pid err out' ]] || fail "files were left behind: $(echo *)"
done
