#!/bin/bash
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"

topo() { timeout 100 "$MPIEXEC" -n 2 tutti topo --lanes tcp/lo "$@"; }

TUTTI_TOPOLOGY='pack:2 numa:1 l3:2 core:1 pu:1' expect_status 0 topo -o machine.json
expect_text out 'sockets 2, NUMA domains 2, L3 caches 4, cores 4 \(pretended'
expect_text out 'tcp/lo +not open'
expect_json machine.json '.format == "tutti-machine/1" and [.nodes[].ranks] == [[0, 1]]'
expect_json machine.json '[.ranks[] | [.socket, .l3]] == [[0, 0], [0, 1]] and [.lanes[].name] == ["mpi"]'

sed s/mlx5_0/lo/ "$SOURCE_DIR/engine/tests/topology/two-sockets-with-gpus.xml" >gpus.xml
TUTTI_TOPOLOGY=gpus.xml expect_status 0 topo --json
expect_json out '.devices[] | select(.name == "tcp/lo").gpu_distances ==
    {cuda0: "local", cuda1: "pci", cuda2: "numa", cuda3: "socket"}'

expect_status 0 on_nodes each topo --json
expect_json out '.nodes | length == 2'
expect_json out '.lanes[1] | .name == "tcp/lo" and .latency_us > 0 and .bytes_per_second > 0'
expect_json out '.striping.stripes == [{lane: "tcp/lo", share: 1}]'

expect_status 2 topo -o missing/machine.json
expect_text err 'missing/machine.json: cannot'
expect_status 2 timeout 100 "$MPIEXEC" -n 1 tutti topo --lanes "tcp/lo$(printf '+tcp/lo@%d' {1..64})"
expect_text err '65 lanes are named'
