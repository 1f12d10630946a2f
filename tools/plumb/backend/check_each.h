/* What `plumb opt` needs in order to execute code: for --check-each, and for passes that do. */
#pragma once

#include "evidence.h"

typedef struct CheckEach {
    PlCheckOptions options;
    PlPassChecker passes;
    Evidence evidence;
} CheckEach;

/* Gives the context a checker. `folder` is as in Evidence. Free the `evidence` at the end. */
PlStatus check_each_start(CheckEach *each, const Command *command, const char *folder);
/* After each run of the pipeline: prints what the `passes` of a CheckEach found. */
void check_each_report(void *data);
