/** How control and values pass through an op's regions, as its `flow` hook says, and changing what
 * it carries. Lists are in scratch memory. Nothing here can fail. */
#pragma once

#include "plumb/rewrite.h"

PL_BEGIN_API

typedef void PlFlowHook(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out);

/** For an op that runs one of its regions once, and has the values that it yields. */
PlFlowHook pl_flow_choice;
/** For an op that runs its one region any number of times, carrying its last operand group. */
PlFlowHook pl_flow_loop;
/** For use in a hook: adds the targets that the first operand, an i1, allows. */
void pl_flow_by_condition(PlAttr *const *constants, int64_t if_true, int64_t if_false, PlFlow *out);

/** Whether `op` has regions and a hook that covers them. It looks at each of their blocks. */
bool pl_op_has_region_flow(const PlOp *op);
/** Whether `op` is a terminator that its parent's hook is asked about: one with no successors whose
 * last operand group is variadic. Others, such as ub.unreachable, never leave. */
bool pl_op_leaves_region(const PlOp *op);
/** Where the operands are that `from` passes if its PlFlow has `passes_values`. */
PlSpan pl_flow_passed(const PlOp *from);

/** Lists of values that correspond one by one, such as a loop's initial values, the last arguments
 * of its body, what that yields, and its results. */
typedef struct PlBundle {
    uint32_t width;
    /** The op and the terminators that pass the values. */
    PlOps sources;
    /** The entry blocks that receive them. */
    PlBlocks blocks;
    bool has_results;
} PlBundle;

typedef PL_LIST(PlBundle) PlBundles;

/** The bundles of an op with a region flow, in the order of their first sources. */
PlBundles pl_op_bundles(const PlOp *op);

/* An op cannot change its number of results, so these return the op that then stands for it. */

/** Drops the flagged positions of a bundle of `op`. Only its own sources may still use them. */
PlOp *pl_bundle_drop(PlRewriter *rw, PlOp *op, const PlBundle *bundle, const bool *is_dropped);
/** Drops the flagged results, which must be unused, of any op. */
PlOp *pl_op_drop_results(PlRewriter *rw, PlOp *op, const bool *is_dropped);
/** Lengthens every bundle of `op` by `types`, and gives an empty region a block with the row's
 * terminator. The caller then has each source pass as many more values. */
PlOp *pl_op_carry_more(PlRewriter *rw, PlOp *op, PlTypes types);
void pl_flow_pass_more(PlRewriter *rw, PlOp *source, PlValues values);

PL_END_API
