/** Dominance and post-dominance, across blocks and nested regions. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

/** Each region's trees are built when first asked, and hold until its blocks or branches change. */
typedef struct PlDominance PlDominance;

PL_OWNED PlDominance *pl_dominance_create(void);
void pl_dominance_destroy(PlDominance *dominance);

/** For blocks of one region. A block dominates itself, and any block an unreachable one. */
bool pl_block_dominates(PlDominance *dominance, const PlBlock *a, const PlBlock *b);
bool pl_block_is_reachable(PlDominance *dominance, const PlBlock *block);
/** NULL for an entry block or an unreachable one. */
PlBlock *pl_block_immediate_dominator(PlDominance *dominance, const PlBlock *block);
/** A region's reachable blocks in a pre-order of its dominator tree, owned by `dominance`. */
PlBlocks pl_dominator_order(PlDominance *dominance, const PlRegion *region);

/** Whether `a` starts before `b` on every path to `b`. An op dominates itself and what it holds. */
bool pl_op_dominates(PlDominance *dominance, const PlOp *a, const PlOp *b);
/** Whether `a` ends after `b` on every path from `b` out of the region of `a`. An op post-dominates
 * itself and what it holds. */
bool pl_op_post_dominates(PlDominance *dominance, const PlOp *a, const PlOp *b);
/** Whether `user` may have `value` as an operand. */
bool pl_value_dominates(PlDominance *dominance, const PlValue *value, const PlOp *user);
/** The same, if both are in one isolated op; otherwise false. */
bool pl_value_is_available(PlDominance *dominance, const PlValue *value, const PlOp *user);

PL_END_API
