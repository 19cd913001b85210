#!/bin/bash
# Messages past 2 GiB.
# shellcheck source=engine/tests/mpi/launch.sh
source "$SOURCE_DIR/engine/tests/mpi/launch.sh"

needed_gib=10
available_gib=$(awk '/^MemAvailable:/ { print int($2 / 1024 / 1024) }' /proc/meminfo)
((available_gib >= needed_gib)) || skip "it needs $needed_gib GiB of free memory"
launch 2 TUTTI_USE='bcast=linear;allreduce=ring' mpi-traps past_2_gib
