#!/bin/bash
# tutti tune as people use it: dry runs, shapes, hints, profiles, revalidation and bad input.
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"
tune() { timeout 100 "$MPIEXEC" -n "$1" tutti tune "${@:2}"; }

for name in quick one-node multi-node-alltoall multi-rail overlap; do
    expect_status 0 tutti check "$SOURCE_DIR/configs/$name.yaml"
done
expect_status 0 tutti tune --dry-run --json --collectives bcast,barrier
expect_json out '.points == 12 and .budget_s == 60'
expect_json out '.curves[] | select(.collective == "bcast") | .distinct > 1 and .distinct < .candidates'

expect_status 2 tutti tune -o alone
expect_text err 'one rank has nothing to tune'
expect_status 2 tune 2 --budget soon -o bad
expect_text err '--budget: '
cat >shapes.yaml <<'END'
format: tutti-campaign/1
budget: 5m
bytes: 8
hints: [latency, overlap_cpu]
shapes: [{nodes: 1, ppn: 2}, {nodes: 1, ppn: 3}]
sweep: {allreduce: {linear: {}, recursive_doubling: {}}}
END
expect_status 2 tune 2 shapes.yaml -o bad
expect_text err 'ppn: 3\} does not fit'
[[ ! -e bad ]] || fail "bad input left a folder"

expect_status 0 tune 3 shapes.yaml -o shapes
expect_text err 'oversubscribed|not bound'
expect_text out 'allreduce nonblocking overlap_cpu on 3 ranks'
expect_text shapes/table.yaml 'ppn: 3-6'
expect_text shapes/table.yaml 'hint: overlap_cpu'
expect_text shapes/report.html '<html'
expect_json shapes/results.json '[.points[] | select(.contender == "engine")] | length == 4'
expect_json shapes/results.json 'any(.points[]; .contender == "forced" and .ppn == 3 and .lost_us > 0)'

printf 'format: tutti-campaign/1\nsweep: {alltoall: {linear: {}}, allreduce: {linear: {}}}\n' >narrow.yaml
cp "$SOURCE_DIR/tuner/tests/tune/samples/profile.json" .
TUTTI_PROFILE=profile.json expect_status 0 tune 2 narrow.yaml --profile profile.json -o profiled
cmp profile.json "$SOURCE_DIR/tuner/tests/tune/samples/profile.json" || fail "the profile was replaced"
expect_text out 'Expected saving: [0-9.]+ s'
expect_json profiled/results.json '[.points[] | [.collective, .bytes]] | unique == [["allreduce", 8], ["alltoall", 262144]]'

cat >old.yaml <<'END'
format: tutti-table/1
rules:
  - {collective: bcast, nodes: 8, use: {algorithm: linear}}
  - {collective: alltoall, bytes: 0-64, use: {algorithm: linear}}
END
expect_status 0 tune 2 narrow.yaml --revalidate old.yaml -o checked
expect_text out 'line 3: not checked'
expect_text out 'line 4: (holds|lost)'
expect_text checked/table.yaml 'nodes: 8'
expect_text checked/table.yaml 'evidence'

rm checked/journal.jsonl
cp checked/table.yaml before.yaml
expect_status 0 tune 2 narrow.yaml --revalidate checked/table.yaml -o ./checked/
cmp before.yaml checked/table.previous.yaml || fail "the old table is lost"
expect_status 0 tune 2 narrow.yaml --revalidate checked/table.previous.yaml -o checked

echo '  - {collective: scan, use: host}' >>checked/table.yaml
cp checked/table.yaml edited.yaml
expect_status 2 tune 2 narrow.yaml --revalidate checked/table.yaml -o checked
expect_text err journal
cmp edited.yaml checked/table.yaml || fail "an edited table is lost"
