/* The flags that say how to compile, which `build`, `run` and `check` share. */
#pragma once

#include "command.h"
#include "plumb/compile.h"

/* Call compile_flags_init(), list `flags` in the CommandSpec, parse, then compile_options(). */
typedef struct CompileFlags {
    int64_t level;
    const char *cpu, *fp_contract, *veclib;
    bool debug_info, fast_math, parallel;
    Flag flags[8];
} CompileFlags;

void compile_flags_init(CompileFlags *given);
/* Reports a value that makes no sense. */
PlStatus compile_options(const Command *command, const CompileFlags *given,
                         PlCompileOptions *options);
