/* Which loop bounds may be poison. Such a bound must stay inside the loops that may skip it. */
#pragma once

#include "plumb/ir.h"

/* From a glance at the definition of an integer. A function's arguments count as not poison. */
bool pl_value_may_be_poison(const PlValue *value);
/* Whether an affine.for or scf.for computes its range from `value`. */
bool pl_loop_has_bound(const PlOp *loop, const PlValue *value);
/* Whether a perfect band may run without evaluating a bound of loop `k` that is poison. */
bool pl_band_may_skip_poison(PlOps band, uint32_t k);
