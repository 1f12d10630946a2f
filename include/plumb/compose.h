/** Collapsing the `affine.apply` ops that feed something. No function here erases an op, and each
 * leaves an apply in place of an expression that would have over a thousand nodes or 48 levels.
 * Lists that they return are in scratch memory. After an error, nothing has changed. */
#pragma once

#include "plumb/builder.h"

PL_BEGIN_API

/** Substitutes into `*system`, an affine map or an integer set, every apply that feeds `*operands`,
 * however indirectly. Both are replaced by a simplified pair over loop variables and symbols. It is
 * an error unless `*operands` has one index for each input. Builds nothing. */
PL_NODISCARD PlStatus pl_compose_system(PlAttr **system, PlValues *operands);

/** Builds one composed apply for each distinct one of `operands` that an apply yields. `composed`
 * gets those, and the other operands as they are, in order. It is an error if an operand is NULL or
 * does not dominate the builder, which must stand before an op. */
PL_NODISCARD PlStatus pl_compose_applies(PlBuilder *builder, PlValues operands, PlValues *composed);

/** Gives `op` private, composed copies of the applies that feed it, just before it: its computation
 * slice. Does nothing if no apply feeds it, or if it is already the only user of all that do.
 * `slice`, unless NULL, gets the new ops. It is an error if `op` is detached. */
PL_NODISCARD PlStatus pl_slice_computation(PlOp *op, PlOps *slice);

PL_END_API
