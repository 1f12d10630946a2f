/* Edits that several loop transformations share. */
#pragma once

#include "transform/loop/bounds.h"

/* No transformation takes a factor above this, or makes a step above its square. */
enum { PL_MAX_LOOP_OPS = 1 << 20 };

static inline PlPassResult pl_changed_if(bool changed)
{
    return changed ? PL_CHANGED : PL_UNCHANGED;
}

/* Fails unless an integer option, or each entry of a list, is at least `least`. */
PlStatus pl_require_at_least(PlOps functions, const char *option, PlInts values, int64_t least);

/* `factor` steps of a loop. False, with a remark, if that is not positive or is absurdly far. */
bool pl_loop_span(const PlOp *loop, int64_t factor, const char *action, int64_t *span);
/* Whether a loop can stand `copies` copies of its body. False with a remark. */
bool pl_loop_may_grow(const PlOp *loop, uint64_t copies, const char *action);
/* A loop with the attributes of `loop` and an empty body. */
PlOp *pl_build_loop_like(PlBuilder *builder, const PlOp *loop, PlAffineRange range, PlValues inits);
/* `variable + offset`. */
PlValue *pl_build_offset(PlBuilder *builder, PlValue *variable, int64_t offset);
/* Moves `loop` into `block`, the empty body of `wrapper`, which then yields its results. */
void pl_loop_wrap(PlOp *loop, PlOp *wrapper, PlBlock *block);
/* Moves `loop` into branch 0 or 1 of a new affine.if, and returns its copy in the other. */
PlOp *pl_loop_version(PlOp *loop, PlApplied condition, uint32_t branch);

typedef PL_LIST(PlOps) PlBands;

/* The perfect band at `loop`, as far as no loop carries values; at least `loop` itself. */
PlOps pl_plain_band(PlOp *loop);
/* Every such band in `root` that is no part of a longer one, outer ones first. */
PlBands pl_all_bands(const PlOp *root);

/* Makes the users of the induction variable `old` take `value` instead, which may mention `old`
 * itself. `value` is valid in the loop around them, `loop`, whose perfect band stays perfect. */
void pl_substitute_variable(PlOp *loop, PlValue *old, PlApplied value);
/* Replaces an affine.for or scf.for, whose variable is unused, by its body. */
void pl_loop_inline(PlOp *loop);

/* Whether carried value `index` is a reduction that may be regrouped. */
bool pl_loop_may_regroup(const PlOp *loop, uint32_t index);
/* Makes such a reduction a single op, just before the terminator, of the carried value and of what
 * one turn contributes, in that order. Returns it. */
PlOp *pl_loop_isolate_reduction(PlOp *loop, uint32_t index);

/* Prepares to unroll by `factor`: `parts->main` runs whole groups of turns, and `parts->remainder`,
 * which may be NULL, the others. False with a remark. */
bool pl_loop_split_groups(PlOp *loop, int64_t factor, const char *action, PlUnrolled *parts);
/* Replaces each of the two that runs once by its body, and sets it to NULL. */
void pl_promote_unrolled(PlUnrolled *parts);
/* Clears the flags of a reduction's op that regrouping breaks: a partial result may overflow where
 * the whole did not, and an identity may be NaN or infinite. */
void pl_drop_promises(PlOp *op);
