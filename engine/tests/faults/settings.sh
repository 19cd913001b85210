#!/bin/bash
# Ranks are given different tables and variables: all follow rank 0.
# shellcheck source=engine/tests/faults/lib.sh
source "$SOURCE_DIR/engine/tests/faults/lib.sh"

for algorithm in ring linear; do
    printf 'format: tutti-table/1\nrules: [{collective: allreduce, use: {algorithm: %s}}]\n' \
        $algorithm >$algorithm.yaml
done
unset TUTTI_PROFILE

# differ 'RANK_0_VARIABLES' OTHERS_VARIABLE...
differ() {
    rm -f profile.json
    # shellcheck disable=SC2086 # a list of words
    expect_status 0 launch -n 1 env TUTTI_PROFILE=profile.json $1 faults-job : \
        -n 2 env "${@:2}" faults-job
    expect_warnings 0
}
expect_ring() {
    expect_engine profile.json
    expect_json profile.json '[.calls[] | select(.collective == "allreduce").algorithm] | unique == ["ring"]'
}

differ TUTTI_TABLE=ring.yaml TUTTI_TABLE=linear.yaml TUTTI_USE=all=host TUTTI_REPRODUCIBLE=1 \
    TUTTI_SHM_LIMIT=1k TUTTI_PROFILE=other.json TUTTI_HINT=overlap_cpu TUTTI_LANES=tcp/absent
expect_ring
[[ ! -e other.json ]] || fail "a rank wrote a profile of its own"
differ TUTTI_TABLE=ring.yaml TUTTI_DISABLE=1 TUTTI_TABLE=missing.yaml TUTTI_TIMEOUT=soon TUTTI_TYPO=1
expect_ring
differ TUTTI_DISABLE=1 TUTTI_TABLE=ring.yaml TUTTI_PROFILE=profile.json
[[ ! -e profile.json ]] || fail "the engine ran, though rank 0 disabled it"
