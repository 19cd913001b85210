# shellcheck shell=bash
# For the tests of the network: source it in the place of engine/tests/lib.sh.
# shellcheck source=engine/tests/lib.sh
source "$SOURCE_DIR/engine/tests/lib.sh"

PATH=$BUILD_DIR/tests:$PATH:/usr/sbin:/sbin

launch() { timeout 150 "$MPIEXEC" "$@"; }

# cluster OPTION... -- COMMAND...: the host MPI keeps to rail 0, so that tests may cut the others.
cluster() { UCX_NET_DEVICES=rail0 timeout 150 "$SOURCE_DIR/scripts/netns-cluster" "$@"; }

need_mpich() {
    [[ $("$MPIEXEC" --version 2>&1) == *HYDRA* ]] || skip "it places ranks as MPICH's launcher does"
}

need_cluster() {
    need_mpich
    cluster -- true || skip "network namespaces are not available"
}

# expect_engine PROFILE: the engine took every call.
expect_engine() { expect_json "$1" '(.calls | length > 0) and all(.calls[]; .algorithm != "host")'; }
