# shellcheck shell=bash
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"

table() { printf '%s\n' 'format: tutti-table/1' "machine: {cpu: $2}" 'rules:' "${@:3}" >"$1"; }
expect_rules() {
    tutti check --json site.yaml >content
    expect_json content "[.files[0].content.documents[] | [.rules[].use]] == $1"
}

table any.yaml A '- {collective: bcast, use: linear}' '- {collective: scan, use: host}'
table wide.yaml a '- {collective: bcast, nodes: 8-inf, use: chain}' '- {collective: scan, use: host}'
table rival.yaml A '- {collective: bcast, bytes: 1M-inf, use: host}'
table other.yaml '"B: [x], #1 & *y"' '- {collective: bcast, use: host}'

expect_status 0 tutti merge any.yaml other.yaml wide.yaml -o site.yaml
expect_text err 'any.yaml:4: conflict for bcast: linear gives way to chain from wide.yaml:4'
expect_rules '[["chain", "linear", "host"], ["host"]]'
expect_json content '.files[0].content.documents[1].machine.cpu == "B: [x], #1 & *y"'

cp site.yaml before.yaml
expect_status 0 tutti merge --strict site.yaml site.yaml -o site.yaml
cmp before.yaml site.yaml
expect_status 1 tutti merge --strict --json any.yaml rival.yaml -o site.yaml
expect_json out '.conflicts | length == 1 and (.[0] | test("^rival.yaml:4: .*earlier file"))'
expect_status 2 tutti merge any.yaml absent.yaml -o site.yaml
cmp before.yaml site.yaml

# The narrow rule stays behind the rule that came before it in its own file.
table ordered.yaml A '- {collective: bcast, bytes: 0-8, use: host}' '- {collective: bcast, nodes: 8, use: chain}'
expect_status 0 tutti merge any.yaml ordered.yaml -o site.yaml
expect_rules '[["linear", "host", "host", "chain"]]'
