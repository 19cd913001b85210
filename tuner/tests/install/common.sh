# shellcheck shell=bash
# Shared by the tests of emitted builds.
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"

if grep -q '^TUTTI_SANITIZE:STRING=.' "$BUILD_DIR/CMakeCache.txt"; then
    skip "a sanitized library cannot be preloaded into a plain program"
fi

cat >table.yaml <<'END'
# Stays text: "; */ \ $(touch ran) ??/
format: tutti-table/1
rules:
  - collective: allreduce
    use: {algorithm: ring}
END
example=$SOURCE_DIR/engine/examples/plain.c
mpi_compile mpicc "$example" -o plain

# expect_allreduce ALGORITHM PROGRAM...: the profile shows that it ran, and nothing else in its place.
expect_allreduce() {
    rm -f profile.json
    expect_status 0 env TUTTI_PROFILE=profile.json timeout 60 "$MPIEXEC" -n 2 "${@:2}" 1
    expect_json profile.json "[.calls[] | select(.collective == \"allreduce\").algorithm] | unique == [\"$1\"]"
}
