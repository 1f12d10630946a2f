/** Shrinking a program while it still shows some fault. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

typedef enum PlReduceAnswer {
    PL_REDUCE_FAULT_GONE,
    PL_REDUCE_FAULT_KEPT,
    /** Ends the reduction with the best text so far. */
    PL_REDUCE_STOP,
} PlReduceAnswer;

/** Is asked about `text`, a valid module that is simpler than all that have kept the fault. It is
 * never asked twice about one text. */
typedef PlReduceAnswer PlReduceTest(void *data, PlStr text);

/** Appends to `out` the simplest text that kept the fault, or that of `module` if none did.
 *
 * It removes ops, regions, blocks, results, arguments and attributes, puts constants and arguments
 * in the place of values, and lowers numbers and sizes, until no one such edit keeps the fault.
 * The same answers give the same result. `module` must be valid, and is left as it is. */
void pl_reduce(const PlModule *module, PlReduceTest *test, void *data, PlBuf *out);

PL_END_API
