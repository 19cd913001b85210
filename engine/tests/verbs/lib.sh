# shellcheck shell=bash
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"

# shellcheck disable=SC2034 # for the tests
plain=(tutti-run "$BUILD_DIR/tests/verbs-plain")

as_nodes() { on_nodes each timeout 300 "$MPIEXEC" "$@"; }

# expect_fallback PATTERN: one warning gave this cause, and the job ended well without the lane.
expect_fallback() {
    (($(grep -Ec "$1.*all ranks go on without" err) == 1)) || fail "not one warning: $(cat err)"
    expect_text out ' 0 wrong results'
    expect_json profile.json 'all(.lanes[]; .name == "mpi")'
}
