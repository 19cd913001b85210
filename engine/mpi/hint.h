/* Hints pick rules, so all ranks must have the same one: they follow rank 0. */
#pragma once

#include "runtime/team.h"

/* A hint_id, or NO_WISH. */
typedef int hint_wish;
enum { NO_WISH = -1 };

/* What the key tutti_hint asks for. An unknown value gets a warning and counts for nothing. */
hint_wish hint_in_info(MPI_Info info);

/* Local, and the same on all ranks. */
bool hint_can_be_agreed(team *t);

/* Collective and blocking: rank 0's wish, or `otherwise` if it has none. */
hint_id hint_agree(team *t, hint_wish wish, hint_id otherwise);
