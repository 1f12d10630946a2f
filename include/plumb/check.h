/** Checking a rewrite by running the program before and after it on the same inputs. */
#pragma once

#include "plumb/child.h"
#include "plumb/jit.h"

PL_BEGIN_API

/** Each is the exit status of `plumb check`. */
typedef enum PlVerdict {
    PL_VERDICT_EQUAL,
    PL_VERDICT_DIFFERS,
    /** An error has been reported. */
    PL_VERDICT_ERROR,
    PL_VERDICT_INCONCLUSIVE,
} PlVerdict;

/** A zeroed struct compares every public function, at level 0, with no limits. */
typedef struct PlCheckOptions {
    PlJitOptions jit;
    /** For each call. */
    PlLimits limits;
    uint64_t seed;
    /** If not empty, the one function to compare. */
    PlStr entry;
} PlCheckOptions;

/** Runs the functions that two modules have in common on seeded inputs, in child processes, and
 * compares their results, their arguments and what they print. Appends a few lines about each
 * function to `report`. The modules share a context, and are lowered in place. */
PlVerdict pl_check(PlModule *before, PlModule *after, const PlCheckOptions *options, PlBuf *report);

PL_END_API
