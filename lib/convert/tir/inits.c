/* `for k: if k == first: init; update` becomes `if the loop runs: init; for k: update`, which
 * leaves a plain reduction for the optimiser. Nothing is reordered. */
#include "convert/tir/tir.h"
#include "dialect/arith/arith.h"
#include "dialect/mixed.h"
#include "dialect/scf/scf.h"
#include "transform/loop/edit.h"

/* Whether `op`, or anything in it, uses a value that `block` defines. The condition of an scf.if
 * does not count. */
static bool uses_values_of(const PlOp *op, const PlBlock *block)
{
    for (const PlOp *at = op; at; at = pl_op_next_nested(at, op))
        for (uint32_t i = at == op && op->kind == PL_SCF_IF; i < at->num_operands; i++)
            if (pl_value_block(pl_op_operand(at, i)) == block)
                return true;
    return false;
}

/* Moves invariant arithmetic in front of the loop. False if `init` is not the first op to act. */
static bool clear_the_way(PlOp *loop, const PlOp *init)
{
    for (PlOp *op = init->block->first, *next; op != init; op = next) {
        next = op->next;
        if (op->num_regions || !pl_op_is_speculatable(op))
            return false;
        if (!uses_values_of(op, init->block))
            pl_op_move(op, loop->block, loop);
    }
    return true;
}

static bool tests_first_turn(const PlOp *loop, const PlValue *term)
{
    const PlOp *test = pl_value_def_if(term, PL_ARITH_CMPI);
    return test && pl_op_predicate(test) == PL_CMPI_EQ &&
           pl_op_operand(test, 0) == pl_block_arg(pl_op_body(loop, 0), 0) &&
           pl_mixed_equal(pl_mixed_of(pl_op_operand(test, 1)),
                          pl_mixed_of(pl_op_operand(loop, PL_FOR_LOWER)));
}

/* Splits a conjunction into a test for the loop's first turn and `others`, which are invariant. */
static bool split_condition(const PlOp *loop, PlValue *condition, PlValues *others)
{
    enum { MAX_TERMS = 64 };
    PlValues work = PL_VALUES(condition);
    bool has_test = false;
    for (uint32_t i = 0; i < work.len; i++) {
        const PlOp *both = pl_value_def_if(work.data[i], PL_ARITH_ANDI);
        if (pl_value_block(work.data[i]) != pl_op_body(loop, 0))
            PL_PUSH(*others, work.data[i]);
        else if (both && work.len < MAX_TERMS)
            PL_EXTEND(work, pl_op_operands(both));
        else if (tests_first_turn(loop, work.data[i]))
            has_test = true;
        else
            return false;
    }
    return has_test;
}

static bool hoist_once(PlOp *init)
{
    PlOp *loop = pl_op_parent(init);
    PlValues others = {0};
    if (loop->kind != PL_SCF_FOR || pl_scf_for_is_unsigned(loop) || !clear_the_way(loop, init) ||
        uses_values_of(init, init->block) ||
        !split_condition(loop, pl_op_operand(init, 0), &others))
        return false;
    PlBuilder b = pl_builder_before(loop);
    PlValue *condition = pl_build_cmpi(&b, PL_CMPI_SLT, pl_op_operand(loop, PL_FOR_LOWER),
                                       pl_op_operand(loop, PL_FOR_UPPER));
    PL_EACH (i, others)
        condition = pl_build_binary(&b, PL_ARITH_ANDI, others.data[i], condition);
    PlOp *old_test = pl_value_def(pl_op_operand(init, 0));
    pl_op_set_operand(init, 0, condition);
    pl_op_move(init, loop->block, loop);
    if (pl_op_is_unused(old_test))
        pl_op_erase_with_feeders(old_test);
    return true;
}

void pl_tir_hoist_inits(PlOp *function)
{
    PlOps choices = pl_ops_of_kind(function, PL_SCF_IF);
    PL_EACH (i, choices) {
        PL_SCRATCH_SCOPE;
        PlOp *init = choices.data[i];
        if (!pl_op_attr(init, PL_TIR_INIT))
            continue;
        pl_op_set_attr(init, PL_TIR_INIT, NULL);
        bool can_move = !pl_op_body(init, 1);
        while (can_move && hoist_once(init))
            continue;
        PlAttr *constant = pl_value_constant(pl_op_operand(init, 0));
        if (can_move && pl_attr_is(constant, PL_ATTR_INT) && constant->value) {
            PlBuilder b = pl_builder_before(init);
            pl_builder_take_ops(&b, pl_op_body(init, 0), (PlValues){0});
            pl_op_erase(init);
        }
    }
}
