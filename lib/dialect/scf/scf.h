/* The scf dialect: loops and conditions with regions. */
#pragma once

#include "dialect/op_table.h"
#include "dialect/scf/trip_count.h"
#include "plumb/builder.h"

enum {
    PL_FIRST_OP(SCF),
#define PL_OP PL_OP_KIND
#include "dialect/scf/ops.def"
#undef PL_OP
};

/* The operands of scf.for. Its body takes the induction variable, then what it carries. */
enum { PL_FOR_LOWER, PL_FOR_UPPER, PL_FOR_STEP, PL_FOR_FIRST_INIT };

static inline bool pl_scf_for_is_unsigned(const PlOp *loop)
{
    return pl_op_props(loop)[0] != NULL;
}

/* In scratch memory. */
static inline PlValues pl_scf_for_inits(const PlOp *loop)
{
    return pl_op_operands_in(loop,
                             (PlSpan){PL_FOR_FIRST_INIT, loop->num_operands - PL_FOR_FIRST_INIT});
}

/* Whether the number of turns is known. */
bool pl_scf_for_trip_count(const PlOp *loop, uint64_t *count);
/* Whether one step from below the upper bound always fits the type. An index may get 32 bits. */
bool pl_scf_for_last_step_fits(const PlOp *loop);

/* The case values of scf.index_switch. Region 0 is the default, and region i + 1 is case i's. */
static inline PlInts pl_scf_switch_cases(const PlOp *op)
{
    return pl_op_props(op)[0]->ints;
}

/* One entry in each list for each induction variable. */
typedef struct PlLoopBounds {
    PlValues lower, upper, steps;
} PlLoopBounds;

/* In scratch memory. */
PlLoopBounds pl_scf_parallel_bounds(const PlOp *loop);
/* The same for scf.forall, with an arith.constant built for each static entry. */
PlLoopBounds pl_build_forall_bounds(PlBuilder *builder, const PlOp *loop);

/* These give each region a block with its arguments and no ops. The caller fills it, terminator
 * included: `PlBuilder body = pl_builder_inside(builder, loop, 0)`. */
PlOp *pl_build_scf_for(PlBuilder *builder, PlValue *lower, PlValue *upper, PlValue *step,
                       PlValues inits);
PlOp *pl_build_scf_if(PlBuilder *builder, PlValue *condition, PlTypes results, bool with_else);
PlOp *pl_build_scf_while(PlBuilder *builder, PlValues inits, PlTypes results);
PlOp *pl_build_scf_parallel(PlBuilder *builder, PlLoopBounds bounds, PlValues inits);
PlOp *pl_build_scf_reduce(PlBuilder *builder, PlValues operands);
PlOp *pl_build_scf_yield(PlBuilder *builder, PlValues operands);
/* `operands` follow the condition. */
PlOp *pl_build_scf_condition(PlBuilder *builder, PlValue *condition, PlValues operands);

/* A nest of scf.for that takes the body of an scf.parallel, or of an scf.forall without results,
 * and carries its reductions. Returns what replaces the results of `loop`, which stays. */
PlValues pl_build_scf_nest(PlBuilder *builder, PlOp *loop);
/* Moves the ops of `block` to the builder, with `args` in place of its arguments. Returns its
 * terminator, which stays behind. */
PlOp *pl_builder_take_ops(PlBuilder *builder, PlBlock *block, PlValues args);

/* A copy of `builder` at the end of the entry block of one of `op`'s regions. */
static inline PlBuilder pl_builder_inside(const PlBuilder *builder, const PlOp *op, uint32_t region)
{
    PlBuilder inside = *builder;
    pl_builder_set_end(&inside, pl_op_body(op, region));
    return inside;
}
