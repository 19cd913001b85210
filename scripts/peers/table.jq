# Markdown from timings: {setting, who, collective, bytes, us, core_ns}, one for each launch;
# core_ns lists the core distances that were seen around it.
# With $ratios, the speed-ups are given instead: {who, collective, bytes, ratio}.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def geometric_mean: map(log) | add / length | exp;
def figure: if . >= 100 then round else . * 100 | round / 100 end;
def size: if . >= 1048576 then "\(. / 1048576) MiB" elif . >= 1024 then "\(. / 1024) KiB" else "\(.) B" end;
def point: if .collective == "barrier" then "barrier" else "\(.collective) \(.bytes | size)" end;
def row: "| \(map(tostring) | join(" | ")) |";
def heading: row, (map("---") | row);
def is_tutti: .who | IN("tuned", "untuned");
def like($other): .core_ns + $other.core_ns | max <= 1.35 * min;

# Of one point's timings: the least, over the peers, of the median ratio between launches of like
# core distance. Nothing if some peer has no such launch.
def speedup($who; peer):
    map(select(.who == $who)) as $own
    | map(select((is_tutti | not) and peer)) | group_by(.who)
    | map([.[] as $theirs | $own[] | select(like($theirs)) | $theirs.us / .us])
    | select(length > 0 and all(length > 0)) | map(median) | min;

def points: group_by([.collective, .bytes]);
def by_default: .who | endswith(" pinned") | not;

def summary:
    . as $timings | (points | length) as $count
    | ("tuned", "untuned") as $who | select(any(.[]; .who == $who))
    | if $ratios then $ratios | map(select(.who == $who)) else [points[] | .[0] + {ratio: speedup($who; by_default)}] end
    | [$timings[0].setting, $who] + if length == 0 then ["no launches of like core distance", "", ""] else
        ["\(map(.ratio) | geometric_mean | figure)x", (min_by(.ratio) | "\(.ratio | figure)x, \(point)"),
         "\(length) of \($count)"] end
    | row;

def times($names):
    . as $timings | [.[0].setting, (.[0] | point)]
    + [$names[] as $who | [$timings[] | select(.who == $who).us] | if length > 0 then median | figure else "" end]
    + [("tuned", "untuned") as $who
       | [if $ratios then $ratios[] | select(.who == $who and point == ($timings[0] | point)).ratio
          else speedup($who; by_default), (select(all(by_default) | not) | speedup($who; true)) end]
       | map("\(figure)x") | join("; with pinned peers ")]
    | row;

(map(.who) | unique) as $names | group_by(.setting)
| (["Setting", "Tutti", "Over the fastest peer", "Worst point", "Points compared"] | heading),
  (.[] | summary),
  "", "Median times in microseconds, at whatever core distance.", "",
  (["Setting", "Call"] + $names + ["tuned speed-up", "untuned speed-up"] | heading),
  (.[] | points[] | times($names))
