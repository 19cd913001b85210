#!/bin/bash
# A short queue of connections stands in for a job with thousands of ranks.
# shellcheck source=engine/tests/network/lib.sh
source "$SOURCE_DIR/engine/tests/network/lib.sh"
need_cluster

cat >crowd.sh <<'END'
$ON_NODE node1 'echo 16 >/proc/sys/net/core/somaxconn' || exit 77
on-hosts node0:1,node1:1 2 network-faults crowd "tcp/rail0$(printf '+tcp/rail0@%d' {1..23})"
END
cluster -- bash crowd.sh || {
    (($? != 77)) || skip "net.core.somaxconn cannot be set"
    fail "a late rank passed for a dead one"
}
