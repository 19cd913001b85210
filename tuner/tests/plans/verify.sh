#!/usr/bin/env bash
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"

expect_status 0 tutti verify --collectives bcast,scan --algorithm chain --ranks 2-4 --cases 5 --json
expect_json out '.proved == 2 and .failed == 0 and .calls == 30'
expect_status 0 tutti verify --ranks 3 --cases 1
expect_text out '^proved +alltoall tiled: 1 calls'

cat >table.yaml <<'END'
format: tutti-table/1
rules:
  - {collective: alltoall, nodes: 3, ppn: 20, bytes: 0-128, use: "tiled:block_h=3"}
  - {collective: allreduce, bytes: 1M-inf, op: max, datatype: float, hint: latency, use: ring}
  - {collective: reduce, l3s: 12-inf, use: hierarchical}
  - {collective: gatherv, ranks: 7, use: linear}
  - {collective: bcast, use: host}
  - {collective: barrier, nodes: 5000-inf, use: linear}
END
expect_status 0 tutti verify table.yaml --json
expect_json out '[.proofs[].status] == ["proved", "proved", "proved", "proved", "skipped", "skipped"]'
expect_json out '.proofs[0] | .rule == "table.yaml:3" and .use == "tiled:block_h=3" and .calls == 24'
expect_status 0 tutti verify "$SOURCE_DIR/configs/default-table.yaml" --cases 4 --json
expect_json out '.proved >= 17 and .failed == 0'

sed 's/ring/rung/' table.yaml >typo.yaml
expect_status 2 tutti verify table.yaml typo.yaml
expect_text err 'typo.yaml:4: .*ring'
[[ ! -s out ]] || fail "proofs began before all tables were read"
expect_status 2 tutti verify missing.yaml
expect_status 2 tutti verify --ranks 0-4
expect_status 2 tutti verify --ranks 5000
expect_status 2 tutti verify --algorithm host
expect_status 2 tutti verify --collectives bcast --algorithm tiled
