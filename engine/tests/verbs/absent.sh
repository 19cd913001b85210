#!/bin/bash
# A verbs lane that the machine lacks.
# shellcheck source=engine/tests/verbs/lib.sh
source "$SOURCE_DIR/engine/tests/verbs/lib.sh"

TUTTI_LANES=verbs/absent0:1 TUTTI_PROFILE=profile.json expect_status 0 as_nodes -n 2 "${plain[@]}" 3
expect_fallback 'lane verbs/absent0:1 is unusable.*no such device'
