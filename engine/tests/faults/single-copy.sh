#!/bin/bash
# The kernel refuses one rank process_vm_readv, and the rules ask for it.
# shellcheck source=engine/tests/faults/lib.sh
source "$SOURCE_DIR/engine/tests/faults/lib.sh"
deny-single-copy true || skip "seccomp filters are not available"

# The host MPI must do without as well.
export UCX_TLS=^cma OMPI_MCA_smsc=^cma MPIR_CVAR_CH4_CMA_ENABLE=0
for protocol in read write both; do
    TUTTI_USE=all=linear:shm=$protocol expect_status 0 \
        launch -n 2 faults-job : -n 1 deny-single-copy faults-job
    expect_warnings 1 'single copy'
    expect_engine profile.json
    expect_json profile.json "all(.calls[]; .use | contains(\"shm=$protocol\"))"
done
