#!/bin/bash
# A full or read-only disk: each writer names the cause, and earlier files stay as they were.
if [[ ${1-} != inside ]] && unshare --map-root-user --mount true 2>/dev/null; then
    exec unshare --map-root-user --mount bash "$0" inside
fi
# shellcheck source=engine/tests/faults/lib.sh
source "$SOURCE_DIR/engine/tests/faults/lib.sh"
[[ ${1-} == inside ]] || skip "mount namespaces are not available"

unset TUTTI_PROFILE
mkdir disk
mount -t tmpfs -o size=64m disk disk
trap 'umount --lazy disk; rm -rf "$scratch"' EXIT

tune() { launch -n 2 tutti tune --budget 2s --collectives bcast --bytes 8 "$@"; }
bench() { launch -n 2 tutti bench --budget 1s --collectives bcast --bytes 8 -o disk/bench.json "$@"; }
profile() { TUTTI_PROFILE=disk/profile.json launch -n 2 faults-job; }
checksums() { find disk -type f -size +0 ! -name filler -exec sha256sum {} + | sort; }

expect_status 0 tune -o disk/tuned
expect_status 0 bench
expect_status 0 tutti emit disk/tuned/table.yaml -o disk/engine
expect_status 0 profile
checksums >before

# refused CAUSE STATUS COMMAND...
refused() {
    expect_status "${@:2}"
    expect_text err "disk[/:].*$1"
    checksums | diff before - || fail "files changed in: ${*:3}"
}

all_are_refused() {
    refused "$1" 2 tune -o disk/tuned
    refused "$1" 2 tune -o disk/new
    refused "$1" 2 bench
    refused "$1" 2 bench --append
    refused "$1" 2 tutti emit "$SOURCE_DIR/configs/default-table.yaml" -o disk/engine
    refused "$1" 2 tutti merge disk/tuned/table.yaml -o disk/tuned/table.yaml
    # The program's own work is done, so it does not fail for the sake of its profile.
    refused "$1" 0 profile
}

mount -o remount,bind,ro disk
all_are_refused 'read-only'
mount -o remount,bind,rw disk
! cat /dev/zero >disk/filler 2>/dev/null || fail "the disk did not fill"
all_are_refused '(disk is full|No space left)'

rm disk/filler
expect_status 0 tune -o disk/tuned
expect_status 0 tutti check disk/tuned/table.yaml
