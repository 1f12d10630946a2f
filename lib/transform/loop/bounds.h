/* Arithmetic on loop bounds. Results are canonical, and in scratch memory. */
#pragma once

#include "plumb/loops.h"
#include "transform/loop/edit.h"

/* `value`, a valid dimension or symbol, as a map with one result. */
PlApplied pl_bound_of(PlValue *value);
/* One result alone. */
PlApplied pl_bound_result(PlApplied bound, uint32_t index);
/* The results of both: the tighter of two lower, or of two upper bounds. */
PlApplied pl_bound_join(PlApplied a, PlApplied b);
/* `x + factor * y` for each result x of `a` and y of `b`. */
PlApplied pl_bound_add(PlApplied a, int64_t factor, PlApplied b);
/* Each result of `a` combined with the one result of `b`. */
PlApplied pl_bound_combine(PlApplied a, PlExprKind kind, PlApplied b);
/* Each result combined with a constant. */
PlApplied pl_bound_with_int(PlApplied bound, PlExprKind kind, int64_t constant);
/* The condition that every result is at least zero. */
PlApplied pl_bound_as_condition(PlApplied margins);
/* Whether an operand is defined inside `op`. */
bool pl_bound_varies_in(PlApplied bound, const PlOp *op);

/* Whether every operand is a valid symbol in `block`. */
bool pl_bound_is_symbolic(PlApplied bound, const PlBlock *block);
/* Whether the greatest or least result of `bound`, built in `block`, is a valid dimension. */
bool pl_bound_is_index(PlApplied bound, const PlBlock *block);
/* The greatest result. */
PlValue *pl_build_lower_bound(PlBuilder *builder, PlApplied bound);

/* The least result of `upper`, or `floor` if that is greater, as a symbol. Both are symbolic. */
PlApplied pl_build_at_least(PlBuilder *builder, PlApplied upper, PlApplied floor);

/* The composed bounds and the step of an affine.for. */
PlAffineRange pl_loop_range(const PlOp *loop);
/* The ranges of an affine.for or affine.parallel as they are written; none for another op. */
PlAffineRanges pl_loop_ranges(const PlOp *loop);
/* The number of turns of an affine.for or scf.for, if it is known. */
bool pl_loop_trip_count(const PlOp *loop, uint64_t *count);
void pl_loop_set_range(PlOp *loop, PlAffineRange range);
/* Whether a bound of an affine.for divides by a symbol. It must then stay inside the loops and
 * conditions around it, which may be all that keeps the divisor positive. */
bool pl_loop_bounds_may_trap(const PlOp *loop);
/* Leaves the range one lower bound and a length that cannot wrap, with affine.max ops before `loop`
 * if need be. False, with nothing built, if that would be no symbol. */
bool pl_range_single_start(PlAffineRange *range, PlOp *loop);

/* For each result of `from`, the first value from there on that is a whole number of steps from the
 * start, of which a strided range must have only one. */
PlApplied pl_range_first_from(PlAffineRange range, PlApplied from);
/* The set of two turns of which the second is at least `gap` after the first. */
PlAttr *pl_later_turns(PlContext *ctx, int64_t gap);
/* The number of turns is the least result, or 0 if that is negative. */
PlApplied pl_range_turns(PlAffineRange range);
/* Cuts a loop after the last whole group of `factor` turns, and returns a copy that runs the rest
 * and takes over its results. `*remainder` is NULL if there never is a rest. False, with no
 * change, if the cut is no affine bound. */
bool pl_loop_split_remainder(PlOp *loop, int64_t factor, PlOp **remainder);
