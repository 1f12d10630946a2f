/** Loop transformations, and the driver of the passes that apply them.
 *
 * Loops are affine.for ops unless it says otherwise. A band is a list of loops, each directly in
 * the one before. It is perfect if each but the last holds nothing else. Lists are in scratch
 * memory.
 */
#pragma once

#include "plumb/builder.h"
#include "plumb/dependence.h"

PL_BEGIN_API

/* The overlap guard */

typedef PlPassResult PlTransformFunction(const void *data, PlOp *function, PlAliases *aliases);

/** Calls `transform` once on each function, in parallel: the body of a PlPassDef's `run_all`.
 *
 * Where pl_assume_arguments_apart() was granted and the function changed, the changed body ends up
 * in a new private function with `llvm.noalias` arguments. The function calls that if its buffers
 * are apart, and otherwise runs its body as it was when the assumption was made. */
PlPassResult pl_transform_functions(PlOps functions, PlTransformFunction *transform,
                                    const void *data);
/** Whether the function has such a guard, so that its own loops run only on overlapping buffers.
 * It never gets another. */
bool pl_function_is_guarded(const PlOp *function);
/** Marks every ranked memref argument of a func.func `llvm.noalias`. */
void pl_function_mark_apart(PlOp *function);

/* Finding loops */

/** The loops in `root` that no other in `root` holds. */
PlOps pl_outermost_loops(const PlOp *root);
/** All loops in `root`, each after those that it holds. */
PlOps pl_loops_inside_out(const PlOp *root);
bool pl_loop_is_innermost(const PlOp *loop);
/** The longest perfect band that starts at `loop`. */
PlOps pl_perfect_band(PlOp *loop);
/** The induction variables. */
PlValues pl_band_variables(PlOps band);

/* Copying */

/** Builds one turn of an affine.for or scf.for, without the terminator, for these values of the
 * induction variable and of what it carries. Returns what the turn yields. `mapping` may be NULL;
 * otherwise it is applied, and gains the copies. */
PlValues pl_clone_loop_body(PlBuilder *builder, const PlOp *loop, PlValue *variable,
                            PlValues carried, PlMap *mapping);
/** Replaces a loop that is known to run once by its body. */
bool pl_loop_promote(PlOp *loop);

/* Transformations.
 *
 * Each returns whether it acted. If not, the IR is as it was and a remark says why. With `aliases`
 * NULL, the caller vouches for the dependences. Loops that are passed in may be erased. */

/** Tiles a perfect band, with one size in turns for each loop. With `separate`, full tiles get a
 * copy with simple bounds. `tiled`, unless NULL, gets the loops over tiles and then those within a
 * tile, a full one if they are separate. */
bool pl_band_tile(PlAliases *aliases, PlOps band, PlInts sizes, bool separate, PlOps *tiled);
/** Makes loop `order[i]` of a perfect band the i-th, and puts the new loops in `band`. */
bool pl_band_interchange(PlAliases *aliases, PlOps band, PlInts order);
/** Makes `inner` count its old variable plus `factor` times that of `outer`, a loop around it. The
 * order of turns stays, and so do both ops. */
bool pl_loop_skew(PlOp *outer, PlOp *inner, int64_t factor);
/** Splits a loop into as many as its dependences allow. `parts`, unless NULL, gets them. */
bool pl_loop_distribute(PlAliases *aliases, PlOp *loop, PlOps *parts);

/** What unrolling leaves. Either is NULL if it is not needed or has been replaced by its body. */
typedef struct PlUnrolled {
    PlOp *main, *remainder;
} PlUnrolled;

/** `unrolled` may be NULL. */
bool pl_loop_unroll(PlOp *loop, int64_t factor, PlUnrolled *unrolled);
/** Needs a known number of turns. */
bool pl_loop_unroll_fully(PlOp *loop);
/** Unrolls `loop` and merges the copies of the loops inside it. */
bool pl_loop_unroll_and_jam(PlAliases *aliases, PlOp *loop, int64_t factor, PlUnrolled *unrolled);

/** Makes an affine.for or affine.parallel count from 0 in steps of 1. The op stays. */
bool pl_loop_normalize(PlOp *loop);
/** Merges a perfect band of affine.for, or of scf.for, into its first loop. */
bool pl_band_coalesce(PlOps band);
/** Replaces a loop by an affine.parallel, or returns NULL. With `reductions`, it may carry those
 * that pl_reduction_may_regroup(). */
PlOp *pl_loop_parallelize(PlAliases *aliases, PlOp *loop, bool reductions);

PL_END_API
