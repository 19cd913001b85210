# Made-up results of a tuning campaign, with every swept parameter. $slow multiplies the engine's
# times in bcast, and $name is the label.
def noisy($seed): . as $us | [range(30) | $us * (1 + 0.02 * (. * 7 + $seed | sin))];
def point($collective; $bytes; $contender; $use; $us):
  {$collective, form: "blocking", hint: "none", nodes: 2, ppn: 8, $bytes, $contender, $use,
   rounds: ($us | noisy($bytes + ($name | length)))};
def bowl($best): . / $best | log2 | . * . / 12;

{format: "tutti-results/1", label: $name, machine: {cpu: "Example", mpi: "MPICH 4.0.2"},
 points: [
  (range(3; 24; 2) | exp2) as $bytes
  | (40 + $bytes / 50) as $us
  | point("alltoall", "bcast"; $bytes; "host"; "host"; $us * 3),
    point("alltoall"; $bytes; "engine"; if $bytes < 1000 then "tiled:block_h=8,block_w=4" else "pairwise" end; $us),
    point("bcast"; $bytes; "engine"; "knomial"; $us * 1.5 * $slow),
    point("alltoall"; $bytes; "forced"; "pairwise:lanes=tcp/rail0"; $us + 90 + $bytes / 100),
    point("alltoall"; $bytes; "forced"; "pairwise:lanes=tcp/rail0+tcp/rail1,lane_weights=2+1"; $us + 95),
    (select($bytes <= 128)
     | (2, 4, 8) as $h | (1, 2, 4, 8) as $w | (1, 2, 4) as $batch | (1, 4, 32) as $passage
     | point("alltoall"; $bytes; "forced";
             "tiled:block_h=\($h),block_w=\($w),send_batch=\($batch),passage=\($passage)";
             $us * (1 + $bytes / 128) * (1 + ($h | bowl(8)) + ($w | bowl(4)) + ($batch | bowl(2)) + ($passage | bowl(4)))))
 ]}
