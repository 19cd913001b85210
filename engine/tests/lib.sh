# shellcheck shell=bash
# Shared by the shell tests: source it. The test then runs in a fresh folder that is removed after.
set -euo pipefail

PATH=$BUILD_DIR/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "SKIPPED: $*" >&2
    exit 77
}

# expect_status N COMMAND...: runs it, leaving its output in the files out and err.
expect_status() {
    local status=0
    "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "exit $status instead of $1 from: ${*:2}"$'\n'"$(cat out err)"
}

# expect_text FILE PATTERN: the file matches the extended regular expression.
expect_text() { grep -Eq -- "$2" "$1" || fail "no /$2/ in $1:"$'\n'"$(cat "$1")"; }

# expect_json FILE FILTER: the jq filter is true of the file.
expect_json() { jq -e "$2" "$1" >/dev/null || fail "not true of $1: $2"$'\n'"$(head -c 4000 "$1")"; }
