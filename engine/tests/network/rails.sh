#!/bin/bash
# Discovery where names mislead, and selection where reported speeds do.
# shellcheck source=engine/tests/network/lib.sh
source "$SOURCE_DIR/engine/tests/network/lib.sh"
need_cluster

# Node 1 has the names of rails 1 and 2 swapped, and rail 3 cut off at the switch's side of an
# address that looks right. Both nodes have a bridge with one address.
cat >mislead.sh <<'END'
set -e
for node in node0 node1; do
    $ON_NODE $node 'ip link add docker0 up type veth peer name inner; ip link set inner up
                    ip address add 198.19.0.1/24 dev docker0'
done
$ON_NODE node1 'ip link set rail1 down name other; ip link set rail2 down name rail1
                ip link set other name rail2; ip link set rail1 up; ip link set rail2 up
                tc qdisc replace dev rail3 root pfifo limit 0'
TUTTI_TIMEOUT=2s TUTTI_LOG=info on-hosts node0:1,node1:1 2 tutti topo -o machine.json
END
expect_status 0 cluster -r 20mbit,200mbit,100mbit,max -- bash mislead.sh
expect_json machine.json '[.lanes[].name] == ["mpi", "tcp/rail0", "tcp/rail1", "tcp/rail2"]'
expect_text err 'tcp/docker0 is unusable .* has the same address'
expect_text err 'tcp/rail3 is unusable .* does not reach rank'
# A busy machine can make a rail slower than its shaper, but not faster.
expect_json machine.json '.lanes[1].bytes_per_second < 2.6e6 and .lanes[3].bytes_per_second < 13e6'
expect_json machine.json '[.striping.stripes[].lane] | sort == ["tcp/rail1", "tcp/rail2"]'

# A job's only lane is tried and not measured; topo still measures it.
export TUTTI_LANES=tcp/rail1 TUTTI_PROFILE=profile.json
# shellcheck disable=SC2016 # for the cluster's shell
expect_status 0 cluster -r max,max -- bash -c '"$@" && cat /sys/class/net/rail1/statistics/tx_bytes >sent' \
    job on-hosts node0:1,node1:1 2 network-collectives 5
expect_engine profile.json
expect_json sent '. > 256e3 and . < 2e6'
expect_status 0 cluster -r max,100mbit -- on-hosts node0:1,node1:1 2 tutti topo -o machine.json
expect_json machine.json '.lanes[1] | .name == "tcp/rail1" and .bytes_per_second < 13e6'

cat >congestion.sh <<'END'
on-hosts node0:1,node1:1 2 tutti topo >/dev/null &
while kill -0 $! 2>/dev/null; do ss -tniH src 198.18.1.1 && sleep 0.05; done >sockets
END
if [[ $(</proc/sys/net/ipv4/tcp_congestion_control) == bbr ]]; then
    expect_status 0 cluster -r max,20mbit -- bash congestion.sh
    expect_text sockets reno
    ! grep -q bbr sockets || fail "a lane's socket uses BBR: $(<sockets)"
else
    echo "skipped the check that lanes avoid BBR: it is not this machine's default"
fi
