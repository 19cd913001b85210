#pragma once

#include "session/brief.h"

/* Collective. Starts or resumes the campaign in its folder, and runs until it is finished, its
 * budget is spent or a signal comes. */
exit_status session_run(brief *b, failure *why);
