/* One input, run through a function before and after a rewrite. */
#pragma once

#include "plumb/check.h"

typedef struct PlTrial {
    const PlKernel *before, *after;
    PlLimits limits;
    /* What `plumb run --seed --size` would take to make the same arguments. */
    uint64_t seed;
    int64_t size;
} PlTrial;

/* Appends to `finding` what differs, or why the input shows nothing. `*is_slow` says that a call
 * ran out of time. */
PlCheckVerdict pl_trial_run(const PlTrial *trial, PlBuf *finding, bool *is_slow);

PlCheckVerdict pl_check_in_place(PlModule *before, PlModule *after, const PlCheckOptions *options,
                                 PlBuf *report);
