/* The flags that say how to compare two programs. */
#pragma once

#include "plumb/check.h"
#include "run_flags.h"

/* Call check_flags_init(), list `flags`, `run.flags` and `run.compile.flags` in the CommandSpec,
 * parse, then call check_options(). */
typedef struct CheckFlags {
    RunFlags run;
    PlStrs pins;
    const char *signature;
    double rtol, atol, effort;
    int64_t ulps;
    Flag flags[7];
} CheckFlags;

void check_flags_init(CheckFlags *given);
/* Reports a value that makes no sense. Progress is shown if standard error is a terminal.
 * It also gives the context a checker, in scratch memory, for the passes that execute code. */
PlStatus check_options(const Command *command, const CheckFlags *given, PlCheckOptions *options);
/* The same for a command without these flags. */
PlStatus default_check_options(const Command *command, PlCheckOptions *options);
