#!/bin/bash
# The segment has no name once the program runs, and was its owner's alone while it had.
# shellcheck source=engine/tests/faults/lib.sh
source "$SOURCE_DIR/engine/tests/faults/lib.sh"

umask 0
start_job 2 late
segment=$(segment_of 0)
read -r addresses _ _ _ _ name _ <<<"$segment"
[[ ! -e $name ]] || fail "$name can still be opened by name"

mapping=/proc/$(<0.pid)/map_files/$addresses
mode=$(stat -L -c %a "$mapping" 2>/dev/null) || mode=unknown
finish_late_job
[[ $mode != unknown ]] || skip "reading the mode of a mapped file needs root"
[[ $mode == 600 ]] || fail "the segment's mode is $mode"
