# shellcheck shell=bash
# Shared by the tests in this folder.
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"

# shellcheck disable=SC2034 # for the scripts that source this
here=$SOURCE_DIR/engine/tests/mpi dropin=$BUILD_DIR/lib/libtutti-mpi.so
PATH=$BUILD_DIR/tests:$PATH

# launch RANKS [NAME=VALUE...] PROGRAM ARGUMENTS...: must succeed. It leaves profile.json.
launch() {
    echo "launch $*"
    rm -f profile.json
    expect_status 0 timeout 150 "$MPIEXEC" -n "$1" env TUTTI_PROFILE=profile.json "${@:2}"
}

# expect_in_engine COLLECTIVE FORM
expect_in_engine() {
    expect_json profile.json "[.calls[] | select(.collective == \"$1\" and .form == \"$2\")]
        | length > 0 and all(.algorithm != \"host\")"
}

# expect_reason PATTERN: some call went to the host for it.
expect_reason() {
    expect_json profile.json "any(.calls[]; .algorithm == \"host\" and (.reason | test(\"$1\")))"
}

# The profile shows as many algorithms as the random test's report says that there are.
expect_every_algorithm() {
    expect_json profile.json "[.calls[] | select(.algorithm != \"host\") | [.collective, .algorithm]]
        | unique | length == $(tail -1 out | jq .algorithms)"
}

# A sanitized library cannot be preloaded into a plain program.
skip_if_sanitized() {
    ! grep -q '^TUTTI_SANITIZE:STRING=.' "$BUILD_DIR/CMakeCache.txt" || skip "the build is sanitized"
}
