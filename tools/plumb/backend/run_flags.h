/* The flags that say how kernels run, which `run` and `check` share. */
#pragma once

#include "compile_flags.h"
#include "plumb/child.h"
#include "plumb/jit.h"

/* Call run_flags_init(), list `flags` and `compile.flags` in the spec, parse, run_options(). */
typedef struct RunFlags {
    CompileFlags compile;
    const char *entry;
    int64_t seed, memory_mib;
    double timeout;
    PlStrs libraries;
    Flag flags[7];
} RunFlags;

void run_flags_init(RunFlags *given);
/* The name that -e gives, with or without its @; empty if there is none. */
PlStr run_entry(const RunFlags *given);
/* Reads the value of --signature, which may be NULL. */
PlStatus run_signature(const Command *command, const char *text, PlType **type);
/* Reports a value that makes no sense. */
PlStatus run_options(const Command *command, const RunFlags *given, PlJitOptions *options,
                     PlLimits *limits);
