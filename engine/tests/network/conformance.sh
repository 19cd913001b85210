#!/bin/bash
# conformance.sh shm|mpi|tcp|LANES: the same collectives, and on lanes the same messages, must come
# out right on every transport. RANKS sets the size of the job.
# shellcheck source=engine/tests/network/lib.sh
source "$SOURCE_DIR/engine/tests/network/lib.sh"

lanes=$1 ranks=${RANKS:-3} placed=()
[[ $lanes != tcp ]] || lanes=tcp/lo+tcp/lo@1
if [[ $lanes != shm ]]; then
    expect_status 0 launch -n "$ranks" network-messages "$lanes"
    expect_json out "[.[] | select(.bytes_sent > 1e6).name] | join(\"+\") == \"$lanes\""
    export TUTTI_LANES=$lanes
    placed=(on_nodes each)
fi

TUTTI_USE=all=linear TUTTI_PROFILE=profile.json \
    expect_status 0 "${placed[@]}" launch -n "$ranks" network-collectives
expect_engine profile.json
expect_json profile.json "[.lanes[] | select(.bytes_sent > 1e6).name] | join(\"+\") == \"${lanes#shm}\""
