/* Running another program, such as mlir-opt, on some text. */
#pragma once

#include "plumb/memory.h"

typedef struct ToolRun {
    /* As waitpid() gives it. The shell turns a signal into an exit with 128 more. */
    int status;
    bool has_timed_out;
    PlBuf output, errors;
} ToolRun;

/* Runs `command` with the shell, with `input` on standard input and with `path` for each word `{}`.
 * If `path` is NULL, that is a file in memory which holds `input`. The command is killed after
 * `seconds`, unless that is 0. Returns false, with errno set, if it could not be started. */
bool tool_run(const char *command, const char *path, PlStr input, double seconds, ToolRun *run);
/* Completes "the tool ...", in scratch memory. */
const char *tool_ending_text(const ToolRun *run);
void tool_run_free(ToolRun *run);
