/* Where the JIT finds the functions and globals that a module leaves undefined. */
#pragma once

#include "plumb/context.h"
#include "support/vec.h"

/* A zeroed one is empty and ready. */
typedef struct PlLibraries {
    PL_VEC(void *) handles;
    /* How many handles are the user's own, which come before the runtime. */
    size_t num_preferred;
    /* Paths that are opened one by one when a symbol is found nowhere else, in scratch memory. */
    PlStrs deferred;
} PlLibraries;

/* Reports a library that cannot be opened. Close `libraries` even then. */
PlStatus pl_libraries_open(PlContext *ctx, PlLibraries *libraries, PlStrs paths);
/* 0 if there is no such symbol. */
uintptr_t pl_libraries_find(PlLibraries *libraries, const char *name);
/* Whether a check may call the real function: see `stand_ins` in PlJitOptions. Without floats in
 * its type, a function such as `log` is not the math library's. */
bool pl_libraries_is_repeatable(PlLibraries *libraries, const char *name, bool may_be_math);
void pl_libraries_close(PlLibraries *libraries);
