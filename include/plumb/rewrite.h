/** Editing IR from a pattern, and applying patterns until nothing changes. */
#pragma once

#include "plumb/builder.h"
#include "plumb/pass.h"

PL_BEGIN_API

/** Stands before the pattern's root op, with its location. Erasing the op that it stands before
 * moves it on to the next. */
PlBuilder *pl_rewriter_builder(PlRewriter *rw);
/** Replaces each result of `op` and erases it. An unused result may have NULL. */
void pl_rewriter_replace(PlRewriter *rw, PlOp *op, PlValues values);
/** The same for an op with one result. Returns true, for the pattern to return. */
bool pl_rewriter_replace_with(PlRewriter *rw, PlOp *op, PlValue *value);
void pl_rewriter_replace_uses(PlRewriter *rw, PlValue *from, PlValue *to);
/** Erases an op whose results are unused, with all that it holds. */
void pl_rewriter_erase(PlRewriter *rw, PlOp *op);
/** Erases a block that nothing outside it refers to. */
void pl_rewriter_erase_block(PlRewriter *rw, PlBlock *block);
/** Call before editing or moving `op` in place with the functions of plumb/ir.h. Blocks may be
 * created and moved, and their arguments edited, with no call. */
void pl_rewriter_will_change(PlRewriter *rw, PlOp *op);
void pl_rewriter_set_operand(PlRewriter *rw, PlOp *op, uint32_t index, PlValue *value);
/** The same unless the operand is `value` already. Returns whether it changed. */
bool pl_rewriter_change_operand(PlRewriter *rw, PlOp *op, uint32_t index, PlValue *value);
/** Moves the ops of `block`, terminator included, into `to` before `before` or at the end, with
 * `args` in place of its arguments, and erases it. */
void pl_rewriter_inline_block(PlRewriter *rw, PlBlock *block, PlBlock *to, PlOp *before,
                              PlValues args);
/** Replaces `op` by the ops of `block`, one of its own, and its results by the operands of that
 * block's terminator. */
void pl_rewriter_replace_with_block(PlRewriter *rw, PlOp *op, PlBlock *block, PlValues args);

/** Patterns indexed by their root op. Immutable, so threads may share one. */
typedef struct PlPatternIndex PlPatternIndex;

/** The patterns themselves are borrowed. One whose `root_name` is no op of `ctx` is left out. */
PL_OWNED PlPatternIndex *pl_pattern_index_create(PlContext *ctx, const PlPatternSet *sets,
                                                 size_t count);
void pl_pattern_index_destroy(PlPatternIndex *index);

typedef enum PlRegionSimplify {
    /** Erase unreachable blocks, and values and block arguments that only feed each other. */
    PL_SIMPLIFY_NORMAL,
    /** Only erase unreachable blocks. */
    PL_SIMPLIFY_DISABLED,
    /** Also merge identical blocks. */
    PL_SIMPLIFY_AGGRESSIVE,
} PlRegionSimplify;

/** A zeroed struct gives the defaults. */
typedef struct PlGreedyOptions {
    /** Visit users before definitions at first. */
    bool bottom_up;
    PlRegionSimplify region_simplify;
    /** The most sweeps over the IR, or 0 for ten. */
    int64_t max_iterations;
    /** The most rewrites in one sweep, or 0 for a limit in proportion to the IR's size. */
    int64_t max_rewrites;
    /** Reaching a limit is an error. */
    bool must_converge;
} PlGreedyOptions;

/** Folds, erases dead ops, gathers constants and applies patterns in all that the isolated op
 * `root` holds, until nothing changes. Functions run in parallel. The last two may be NULL. */
PlPassResult pl_rewrite_greedily(PlOp *root, const PlPatternIndex *patterns,
                                 const PlGreedyOptions *options);

PL_END_API
