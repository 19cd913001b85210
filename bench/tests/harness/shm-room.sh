#!/bin/bash
# With little room in /dev/shm, bench and tune go on or name the cause.
if [[ ${1-} != inside ]] && unshare --map-root-user --mount true 2>/dev/null; then
    exec unshare --map-root-user --mount bash "$0" inside
fi
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"
[[ ${1-} == inside ]] || skip "mount namespaces are not available"

# The hosts' own queues would not fit either.
export UCX_TLS=self,sysv MPIR_CVAR_CH4_SHM_POSIX_IQUEUE_NUM_CELLS=4 OMPI_MCA_btl_sm_backing_directory=$PWD
mount -t tmpfs -o size=1m shm /dev/shm
bench() { timeout 60 "$MPIEXEC" -n 2 tutti bench --collectives bcast --bytes 8 --budget 0s --json; }
tune() { timeout 60 "$MPIEXEC" -n 2 tutti tune --collectives barrier --budget 0.1s -o "$1"; }

# No room for the engine.
expect_status 0 bench
expect_text err 'no shared memory'
expect_json out '[.points[].use] == ["host", "host"]'
expect_status 2 tune refused
expect_text err 'the engine has no shared memory'
[[ ! -e refused ]] || fail "a table was begun without the engine"

# Upwards in steps of less than the harness needs, to where the engine just fits.
for ((kib = 2304; kib < 4096; kib += 64)); do
    mount -o remount,size=${kib}k /dev/shm
    bench >out 2>err || break
    expect_text err 'no shared memory'
done
for command in bench 'tune tight'; do
    # shellcheck disable=SC2086
    expect_status 2 $command
    expect_text err 'timing needs [0-9]+ KiB in /dev/shm, and the node of rank [01] has [0-9]+ KiB left'
done

mount -o remount,size=$((kib + 256))k /dev/shm
expect_status 0 bench
expect_json out '.points[1] | .contender == "engine" and .use != "host" and (.wrong | not)'
expect_status 0 tune tight

# Whether the host gets through MPI_Init is then its own affair.
cat /dev/zero >/dev/shm/filler 2>/dev/null || true
! bench >out 2>err || fail "it ran with no room at all"
expect_text err '/dev/shm is full'
