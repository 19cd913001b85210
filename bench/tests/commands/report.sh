#!/bin/bash
# `tutti report` draws every kind of figure, and text from files stays text.
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"
command -v gnuplot >/dev/null || skip "gnuplot is not installed"

campaign() { jq -n --arg name "$1" --argjson slow "$2" -f "$SOURCE_DIR/bench/tests/commands/campaign.jq"; }
campaign monday 1 >1.json
campaign tuesday 1 >2.json
campaign wednesday 1.4 >3.json
jq '.label = "a peer" | .points |= map(select(.use == "host") | .rounds |= map(. / 2))' 1.json >peer.json

expect_status 0 tutti report 1.json 2.json 3.json peer.json -o "a report"
[[ ! -s err ]] || fail "gnuplot complained: $(cat err)"
cd "a report/figures"
for kind in latency algorithms speed-up-over-the-host speed-up-over-the-fastest-peer block-shape \
    sweep-of-send-batch sweep-of-passage lane-sets fastest-algorithm base-against-new trend; do
    for extension in gp dat svg png; do
        files=("$kind"-*."$extension")
        [[ -s ${files[0]} ]] || fail "no $kind figure as .$extension"
    done
done
pictures=(*.svg)
[[ $(grep -c '^<img .* src="data:image/svg' ../index.html) == "${#pictures[@]}" ]] ||
    fail "the page does not hold all ${#pictures[@]} figures"
expect_text ../index.html 'The engine got slower: bcast'
expect_text latency-bcast-*.svg '>8 MiB<'
expect_text trend-the-engine.dat '^[0-9.]+ 2 1\.(39|4)[0-9]* [0-9. ]+ 1$'
[[ $(grep -c ' 1$' trend-the-engine.dat) == 1 ]] || fail "only one step of the trend is a regression"
expect_text speed-up-over-the-fastest-peer-*.dat '^[0-9.]+ 8388608 1\.(49|5)'
[[ $(sort -gk3 block-shape-*-8-b.dat | grep -v '^#' | head -n 1) == '2 2 '* ]] ||
    fail "the best block is not 8 by 4"
rm lane-sets-*.svg
gnuplot lane-sets-*.gp
expect_text lane-sets-*.svg 'tcp/rail0\+tcp/rail1 at 2\+1'
cd "$scratch"

# shellcheck disable=SC2016
hostile='`touch ran`"; system("touch ran") @x %s%n \ <script>&'"'"$'\n!touch ran'
for day in 1 2 3; do
    jq --arg text "$hostile" '.label = $text[-24:] + $text | .machine[$text] = $text | .machine.mpi = $text
        | .points |= map(if .use == "host" then . else .use |= (gsub("rail0|knomial|(?<=_h=)2"; $text)) end)' \
        "$day.json" >"hostile$day.json"
done
expect_status 0 tutti report hostile[123].json -o hostile
[[ ! -s err && -z $(find . -name ran) ]] || fail "gnuplot took a label for code: $(cat err)"
! grep -l '<script>' hostile/index.html hostile/figures/*.svg || fail "a label became markup"
expect_text hostile/figures/latency-bcast-*.svg 'touch ran`.*@x %s%n \\ &lt;scr'

expect_status 0 env PATH=/nowhere "$BUILD_DIR/bin/tutti" report 1.json -o bare
expect_text err 'gnuplot is not installed'
expect_text bare/index.html '<td>bcast</td>'

touch plain
expect_status 2 tutti report 1.json -o plain/folder
expect_text err 'plain/folder'
