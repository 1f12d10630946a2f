/* The cf dialect: branches between blocks. */
#pragma once

#include "dialect/op_table.h"
#include "plumb/builder.h"
#include "plumb/flow.h"
#include "plumb/parser.h"
#include "plumb/printer.h"

enum {
    PL_FIRST_OP(CF),
#define PL_OP PL_OP_KIND
#include "dialect/cf/ops.def"
#undef PL_OP
};

/* A successor with what is passed to it. */
typedef struct PlTarget {
    PlBlock *block;
    PlValues operands;
} PlTarget;

typedef PL_LIST(PlTarget) PlTargets;

PlOp *pl_build_br(PlBuilder *builder, PlBlock *block, PlValues operands);
PlOp *pl_build_cond_br(PlBuilder *builder, PlValue *condition, PlTarget if_true, PlTarget if_false);
/* `values` are integers of the flag's type. `targets` has the default, then one for each value. */
PlOp *pl_build_switch(PlBuilder *builder, PlValue *flag, PlAttrs values, PlTargets targets);

/* The rest serves the llvm dialect's branches too, which have the same operand groups and the
 * properties `branch_weights`, `case_values` and `case_operand_segments`. */

/* A branch's successors with their operands, in scratch memory. */
PlTargets pl_branch_targets(const PlOp *branch);
/* Whether `op` is such a branch. */
bool pl_is_known_branch(const PlOp *op);
/* Makes it pass other operands to the same successors. */
void pl_branch_set_operands(PlOp *branch, PlTargets targets);
/* A switch's case values as integer attributes, in scratch memory. Successor 0 is the default. */
PlAttrs pl_switch_values(const PlOp *op);
/* The successor that it takes when its flag is the integer `flag`. */
uint32_t pl_switch_successor(const PlOp *op, PlAttr *flag);

PlSpan pl_br_operands(const PlOp *op, uint32_t successor);
PlSpan pl_cond_br_operands(const PlOp *op, uint32_t successor);
PlSpan pl_switch_operands(const PlOp *op, uint32_t successor);
PlFlowHook pl_cond_br_flow, pl_switch_flow;
PlStatus pl_verify_branch_weights(const PlOp *op);
PlStatus pl_verify_switch(const PlOp *op);

/* `1: ^a, 2: ^b(%x : i32)`, one or more cases, or none unless `any`. Call it once the flag and the
 * default's operands are resolved; it sets the segment sizes. */
PlStatus pl_parse_switch_cases(PlParser *parser, PlOpState *state, bool any);

/* Makes the ops in `block`, at any depth, use a constant for `condition`. It is built at the
 * rewriter's builder. Returns whether any did use `condition`. */
bool pl_assume_in_block(PlRewriter *rw, PlBlock *block, PlValue *condition, bool holds);

extern const PlPatternSet pl_cf_patterns;
