#!/bin/bash
# Every algorithm at 1, 2, 3, 5 and 8 ranks, on both sides of each size where the engine changes.
# shellcheck source=engine/tests/mpi/launch.sh
source "$SOURCE_DIR/engine/tests/mpi/launch.sh"

launch 8 mpi-random --boundaries
expect_every_algorithm
expect_json profile.json '[.calls[].ppn] | unique == [1, 2, 3, 5, 8]'
