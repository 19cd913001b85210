# shellcheck shell=bash
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"

[[ $("$MPIEXEC" --version) == *HYDRA* ]] || skip "only MPICH can count each rank as a node"

# shellcheck disable=SC2034 # for the tests
plain=(env LD_PRELOAD="$BUILD_DIR/lib/libtutti-mpi.so" "$BUILD_DIR/tests/verbs-plain")

as_nodes() { MPIR_CVAR_NOLOCAL=1 timeout 300 "$MPIEXEC" "$@"; }

# expect_fallback PATTERN: one warning gave this cause, and the job ended well without the lane.
expect_fallback() {
    (($(grep -Ec "$1.*all ranks go on without" err) == 1)) || fail "not one warning: $(cat err)"
    expect_text out ' 0 wrong results'
    expect_json profile.json 'all(.lanes[]; .name == "mpi")'
}
