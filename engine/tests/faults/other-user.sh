#!/bin/bash
# The segment has no name once the program runs, and another user could not open it if it had.
# shellcheck source=engine/tests/faults/lib.sh
source "$SOURCE_DIR/engine/tests/faults/lib.sh"

umask 0
start_job 2 late
segment=$(segment_of 0)
read -r addresses _ _ _ _ name _ <<<"$segment"
[[ ! -e $name ]] || fail "$name can still be opened by name"

mapping=/proc/$(<0.pid)/map_files/$addresses

as_nobody() { setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@"; }

# opens if|of: opening a descriptor's path checks the file's permissions, as opening its name would.
opens() {
    as_nobody env LC_ALL=C dd "$1=/proc/self/fd/3" count=0 conv=notrunc 3<"$mapping" 2>refusal
}

if ! { stat -L "$mapping" && as_nobody true; } &>/dev/null; then
    finish_late_job
    skip "reaching a mapped file and becoming another user need root"
fi
mode=$(stat -L -c %a "$mapping")
[[ $mode == 600 ]] || fail "the segment's mode is $mode"
for way in if of; do
    ! opens $way || fail "another user opened the segment with dd $way="
    expect_text refusal 'Permission denied'
done

chmod 606 "$mapping"
for way in if of; do
    opens $way || fail "something other than the mode refuses the user: $(cat refusal)"
done
finish_late_job
