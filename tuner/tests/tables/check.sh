# shellcheck shell=bash
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"

table() { printf '%s\n' 'format: tutti-table/1' 'rules:' "${@/#/  - }" >t.yaml; }
content() { tutti check --json "$1" | jq -S '.files[0].content'; }
refused() {
    expect_status 2 tutti check t.yaml
    expect_text err "t.yaml:$1"
}

# The first format, as it was released, keeps its meaning and is what the writer gives.
sample=$SOURCE_DIR/engine/tests/fuzz/seeds/table/sample-1.yaml
content "$sample" >clean
expect_json clean '.documents[0].rules | .[0].nodes == [2, 4] and .[1].bytes == [4096, null]
    and .[0].evidence.median_us == 12.1 and .[1].op == ["sum", "max"]
    and .[0].use == "tiled:block_h=7,block_w=5,lanes=tcp/rail0+verbs/mlx5_0:1@1,lane_weights=2+1"'
expect_status 0 tutti merge "$sample" -o written.yaml
diff "$sample" written.yaml

{
    printf '\xef\xbb\xbf# A comment\r\n\r\n'
    sed 's/collective: all/Collective : All /; s/ppn: 8/PPN: "8"/; s/4KiB-inf/4 kb - INF/; s/$/\r/' "$sample"
} >untidy.yaml
content untidy.yaml | diff clean -
content "$SOURCE_DIR/engine/tests/fuzz/seeds/table/anchors.yaml" >anchors
expect_json anchors '.documents[0].rules | length == 4 and .[1].collective == "reduce"
    and .[1].bytes == [1536, 8388608] and .[1].nodes == [16, null] and .[2].nodes == [2, 2]
    and .[2].use == "knomial:radix=3"'

while IFS='|' read -r rule cause; do
    table "$rule"
    refused "3: .*$cause"
done <<'END'
{collective: bcats, use: host}|did you mean 'bcast'
{collective: bcast, byts: 8, use: host}|did you mean 'bytes'
{collective: bcast, use: knomal}|did you mean 'knomial'
{collective: bcast, use: {algoritm: host}}|did you mean 'algorithm'
{collective: bcast, use: {algorithm: knomial, radx: 2}}|did you mean 'radix'
{collective: bcast, use: {algorithm: knomial, radix: 0}}|out of range
{collective: bcast, use: "linear:lanes=tcp/a+tcp/b,lane_weights=1"}|1 weights for 2 lanes
{collective: bcast, ppn: 2, PPN: 4, use: host}|repeated
{collective: bcast, bytes: 8M-8, use: host}|reversed
{collective: bcast, bytes: [0, 8], use: host}|not a list
{collective: bcast, bytes: , use: host}|no value
{collective: barrier, bytes: 8, use: host}|take no bytes
{collective: bcast, op: sum, use: host}|no reduction
{collective: bcast}|lacks the key 'use'
&self [*self]|no anchor
END
table "{collective: bcast, use: 'linear:lanes=$(seq -s+ -f 'tcp/a@%g' 64)'}"
expect_status 0 tutti check t.yaml
sed -i 's/@64/@64+mpi/' t.yaml
refused '3: .*65 lanes'
printf 'format: tutti-table/1\nrules:\n\t- collective: bcast\n' >t.yaml
refused '3: a tab'
printf 'format:\xc2\xa0tutti-table/1\nrules: []\n' >t.yaml
refused '1: a no-break space'
printf 'format: tutti-table/2\nnovelty: 1\n' >t.yaml
refused '1: .*newer Tutti'
: >t.yaml
refused '1: the file is empty'

table "$(printf '[%.0s' {1..5000})"
refused '3: .*32 levels'
bomb=('&a0 [x, x]')
for i in {1..40}; do bomb+=("&a$i [*a$((i - 1)), *a$((i - 1))]"); done
table "${bomb[@]}"
refused '[0-9]+: .*aliases expanded'
table '&r {collective: [bcast, scan], use: host}'
printf '  - *r\n%.0s' {1..25000} >>t.yaml
refused '3: .*50000 rules'

table '{collective: bcast, bytes: 0-1k, use: linear}' '{collective: bcast, bytes: 1025-2k, use: host}' \
    '{collective: bcast, bytes: 8-2k, nodes: 2, use: chain}' \
    '{collective: bcast, bytes: 8-2049, use: chain}' \
    '{collective: gather, nodes: 4, ppn: 2, ranks: 9-inf, use: host}' \
    '{collective: scatter, use: "linear:lanes=tcp/a"}' '{collective: scatter, use: linear}'
expect_status 0 tutti check --json t.yaml
expect_json out '.files[0].warnings | length == 2 and (.[0] | test("^t.yaml:5: .*lines 3 and 4"))
    and (.[1] | test("^t.yaml:7: .*fewer ranks"))'
printf 'format: tutti-table/1\nrules:\n  - {collective: bcast, hint: ! latency, use: host}\n' >tagged.yaml
expect_status 0 tutti check tagged.yaml
expect_text err "tagged.yaml:3: the YAML tag '!' is ignored"
expect_status 1 tutti check --strict t.yaml

# A later rule lives if it keeps an order of reduction that the earlier one may not.
while read -r status earlier later op; do
    table "{collective: allreduce, use: $earlier}" "{collective: allreduce, use: $later${op:+, op: $op}}"
    expect_status "$status" tutti check --strict t.yaml
done <<'END'
0 ring host
1 ring host sum
0 host linear
0 rabenseifner linear
0 hierarchical host
1 rabenseifner host
1 linear sliced
1 host ring
END
expect_status 0 tutti check --strict "$SOURCE_DIR/configs/default-table.yaml"

printf 'format: tutti-campaign/1\nbudget: 2 min\n' >campaign.yaml
echo '{"format": "tutti-profile/1", "calls": [{"collective": "Bcast", "nodes": "1", "ppn": 2,
    "bytes_min": 8, "bytes_max": 8, "count": 1, "seconds": 0.5}]}' >profile.json
results=$SOURCE_DIR/bench/tests/commands/results-1.json
expect_status 0 tutti check --json campaign.yaml profile.json "$results"
expect_json out '[.files[].content] | .[0].budget_seconds == 120 and (.[1].calls[0] | .collective == "bcast" and .nodes == 1)
    and (.[2].points | length > 0)'
expect_status 0 tutti check <(cat campaign.yaml) <(cat profile.json) <(cat "$results")
sed 's/"bytes_min": 8/"bytes_min": 9/' profile.json >reversed.json
expect_status 2 tutti check reversed.json
expect_text err 'reversed.json: call 1: "bytes_min" is above'
head -c 200 "$results" >cut.json
expect_status 2 tutti check cut.json absent.yaml "$SOURCE_DIR"/configs/*.yaml
expect_text err 'cut.json:[0-9]+: '
expect_text err 'absent.yaml: cannot read'
expect_text out 'default-table.yaml: a valid table'
