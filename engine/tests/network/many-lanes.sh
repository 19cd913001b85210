#!/bin/bash
# shellcheck source=engine/tests/network/lib.sh
source "$SOURCE_DIR/engine/tests/network/lib.sh"

lanes=tcp/lo$(printf '+tcp/lo@%d' {1..63})
all_carry='map(select(.name != "mpi" and .bytes_sent >= 16384)) | length == 64'

expect_status 0 launch -n 2 network-faults connections "$lanes"
(($(<out) == 64)) || fail "one transfer took $(<out) connections"
expect_status 0 launch -n 2 network-faults descriptors "$lanes"

expect_status 0 launch -n 2 network-messages "$lanes+tcp/lo@64"
expect_text err '65 lanes are named, and a set holds at most 64'
TUTTI_LANES=$lanes+tcp/lo@64 expect_status 2 launch -n 2 network-collectives 1
expect_text err '65 lanes are named'

command -v network-messages-ubsan >/dev/null || skip "the compiler has no UBSan"
expect_status 0 launch -n 2 network-messages-ubsan "$lanes"
expect_json out "$all_carry"

TUTTI_LANES=$lanes TUTTI_USE=all=linear TUTTI_PROFILE=profile.json \
    expect_status 0 on_nodes each launch -n 2 network-collectives
expect_engine profile.json
expect_json profile.json ".lanes | $all_carry"
