# From the rounds of scripts/check-programs to its table and verdict.

# A geometric mean with Student's 95% interval. The series for t errs by under 3% from 4 values on.
def estimate: map(log) as $x | length as $n | ($x | add / $n) as $mean
    | {n: $n, ratio: ($mean | exp)} + if $n < 4 then {} else
        (($n - 1) as $f | 1.96 + 2.372 / $f + 2.823 / ($f * $f) + 2.556 / ($f * $f * $f)) as $t
        | ($t * (($x | map((. - $mean) * (. - $mean)) | add) / ($n - 1) / $n | sqrt)) as $half
        | {low: ($mean - $half | exp), high: ($mean + $half | exp), precise: ($half <= 0.02)} end;

# Few launches may agree by chance.
def least_pairs: 12;
def wants_more: length < least_pairs or (map(.host / .tutti) | estimate.precise | not);

def mean: add / length;
def hundredths: . * 100 | round / 100;
def shown: "\(.ratio | hundredths)x" + if .low then " (\(.low | hundredths) to \(.high | hundredths))" else "" end;

# A profile with every call left to the host says how much faster the run could be at most.
def rows: group_by([.nodes, .name]) | map(map(select(.profiles).profiles) as $profiled | {
    name: .[0].name, nodes: .[0].nodes, host: (map(.host) | mean), run: (map(.host / .tutti) | estimate),
    share: ($profiled | map(.[0].collective_seconds / .[0].wall_seconds) | mean),
    collectives: ($profiled | map(.[0].collective_seconds / .[1].collective_seconds) | estimate),
    most: ((map(.host) | mean) as $wall | $wall / ($wall - ($profiled | map(.[0].tunable_seconds) | mean)))});

def status: if any(.run.high and .run.high < 1) then 1 elif any(.run.n < least_pairs or (.run.precise | not)) then 3
    elif all(.collectives.ratio > 1) and (map(select(.run.ratio >= 1 / 0.9).name) | unique | length) >= 2 then 0
    else 1 end;

def report: "| Program | Nodes | Pairs | Host alone | Speed-up (95%) | Collectives' share | Their speed-up | Most, by the profile |",
    "|---|---|---|---|---|---|---|---|",
    (.[] | "| \(.name) | \(.nodes) | \(.run.n) | \(.host | hundredths) s | \(.run | shown) | \(100 * .share | round)% | "
        + "\(.collectives | shown) | \(.most | hundredths)x |"),
    {"0": "ok: none is slower, time in collectives falls in all, and two finish 10% sooner",
     "1": "MISSED: none may be slower, time in collectives must fall in all, and two must finish 10% sooner",
     "3": "too few pairs for intervals of 2%: the same command adds more"}[status | tostring];
