/* Simplifying branches. */
#include "dialect/arith/arith.h"
#include "dialect/cf/cf.h"
#include "rewrite/rewriter.h"

/* A longer chain of empty blocks is shortened from its end, and a ring of them never is. */
enum { MAX_FORWARDS = 32 };

static bool has_one_edge(const PlBlock *block)
{
    return block->edges && !block->edges->next;
}

static bool same_target(PlTarget a, PlTarget b)
{
    return a.block == b.block && PL_LIST_EQ(a.operands, b.operands);
}

static bool replace_with_br(PlRewriter *rw, PlOp *op, PlTarget target)
{
    pl_build_br(pl_rewriter_builder(rw), target.block, target.operands);
    pl_rewriter_erase(rw, op);
    return true;
}

/* Whether `block` does nothing but branch on, and nothing else uses its arguments. */
static bool only_forwards(const PlBlock *block)
{
    if (!pl_op_is(block->first, PL_CF_BR) || block->first->attrs)
        return false;
    PL_EACH (i, block->args)
        PL_EACH_USE (use, pl_block_arg(block, i))
            if (use->op != block->first)
                return false;
    return true;
}

/* Moves `*target` past blocks that only forward. Returns whether it did. */
static bool skip_forwards(PlTarget *target)
{
    PlTarget at = *target;
    for (int steps = 0; steps < MAX_FORWARDS; steps++) {
        if (!only_forwards(at.block)) {
            *target = at;
            return steps > 0;
        }
        PlValues operands = pl_op_operands(at.block->first);
        PL_EACH (i, operands)
            if (pl_value_block(operands.data[i]) == at.block)
                operands.data[i] = at.operands.data[operands.data[i]->index];
        at = (PlTarget){pl_op_successor(at.block->first, 0), operands};
    }
    return false;
}

static bool erase_true_assert(PlRewriter *rw, PlOp *op)
{
    if (!pl_value_is_int(pl_op_operand(op, 0), -1))
        return false;
    pl_rewriter_erase(rw, op);
    return true;
}

/* The only way into `block`, or NULL. That of a loop which has just become unreachable does not
 * count: merging along it would make values depend on themselves. */
static const PlEdge *sole_entry(PlRewriter *rw, const PlBlock *block)
{
    return has_one_edge(block) && pl_rewriter_leads_forward(rw, block->edges) ? block->edges : NULL;
}

static bool merge_sole_successor(PlRewriter *rw, PlOp *op)
{
    PlBlock *block = op->block, *successor = pl_op_successor(op, 0);
    if (!sole_entry(rw, successor))
        return false;
    /* A chain is merged from its start, so that no op moves twice. */
    const PlEdge *earlier = sole_entry(rw, block);
    if (earlier && pl_rewriter_wait_for(rw, op, earlier->op))
        return false;
    PlValues operands = pl_op_operands(op);
    pl_rewriter_erase(rw, op);
    pl_rewriter_inline_block(rw, successor, block, NULL, operands);
    return true;
}

/* For cf.br and cf.cond_br, whose last operand groups are those of their successors. */
static bool forward_branch(PlRewriter *rw, PlOp *op)
{
    PlFields groups = op->info->fields[PL_FIELD_OPERAND];
    bool changed = false;
    for (uint32_t i = 0; i < op->num_successors; i++) {
        if (!pl_op_is(pl_op_successor(op, i)->first, PL_CF_BR))
            continue;
        PlTarget target = {pl_op_successor(op, i), pl_op_successor_operands(op, i)};
        if (!skip_forwards(&target))
            continue;
        pl_rewriter_will_change(rw, op);
        pl_op_set_successor(op, i, target.block);
        pl_op_set_field(op, &groups.data[groups.len - op->num_successors + i], target.operands);
        changed = true;
    }
    return changed;
}

static bool take_known_side(PlRewriter *rw, PlOp *op)
{
    int64_t condition;
    return pl_value_int(pl_op_operand(op, 0), &condition) &&
           replace_with_br(rw, op, pl_branch_targets(op).data[condition ? 0 : 1]);
}

static bool join_equal_sides(PlRewriter *rw, PlOp *op)
{
    if (pl_op_successor(op, 0) != pl_op_successor(op, 1))
        return false;
    PlTargets targets = pl_branch_targets(op);
    PlTarget joined = targets.data[0];
    bool has_other_edges = joined.block->edges->next->next != NULL;
    if (has_other_edges && !same_target(joined, targets.data[1]))
        return false;
    PL_EACH (i, joined.operands)
        joined.operands.data[i] =
            pl_build_select(pl_rewriter_builder(rw), pl_op_operand(op, 0), joined.operands.data[i],
                            targets.data[1].operands.data[i]);
    return replace_with_br(rw, op, joined);
}

/* In a block that only one side leads to, the condition is known. */
static bool propagate_condition(PlRewriter *rw, PlOp *op)
{
    PlValue *condition = pl_op_operand(op, 0);
    if (pl_value_has_one_use(condition) || pl_value_constant(condition))
        return false;
    bool changed = false;
    for (uint32_t side = 0; side < 2; side++) {
        PlBlock *block = pl_op_successor(op, side);
        if (block != op->block && has_one_edge(block))
            changed |= pl_assume_in_block(rw, block, condition, side == 0);
    }
    return changed;
}

bool pl_assume_in_block(PlRewriter *rw, PlBlock *block, PlValue *condition, bool holds)
{
    PlValue *known = NULL;
    PL_EACH_OP (top, block) {
        for (PlOp *user = top; user; user = pl_op_next_nested(user, top)) {
            for (uint32_t i = 0; i < user->num_operands; i++) {
                if (pl_op_operand(user, i) != condition)
                    continue;
                known =
                    known ? known : pl_build_int(pl_rewriter_builder(rw), condition->type, holds);
                pl_rewriter_set_operand(rw, user, i, known);
            }
        }
    }
    return known != NULL;
}

/* The one edge into the block of a switch, if it comes from another on the same flag. */
static const PlEdge *edge_from_same_switch(const PlOp *op)
{
    const PlEdge *edge = has_one_edge(op->block) ? op->block->edges : NULL;
    bool is_same = edge && edge->op != op && edge->op->kind == PL_CF_SWITCH &&
                   pl_op_operand(edge->op, 0) == pl_op_operand(op, 0);
    return is_same ? edge : NULL;
}

static bool take_known_case(PlRewriter *rw, PlOp *op)
{
    PlAttr *flag = pl_value_constant(pl_op_operand(op, 0));
    const PlEdge *edge = edge_from_same_switch(op);
    if (edge && pl_edge_index(edge))
        flag = pl_dense_element(pl_op_attr(edge->op, "case_values"), pl_edge_index(edge) - 1);
    return pl_attr_is(flag, PL_ATTR_INT) &&
           replace_with_br(rw, op, pl_branch_targets(op).data[pl_switch_successor(op, flag)]);
}

/* Drops the cases that cannot be taken or that do as the default does, and skips empty blocks. */
static bool prune_cases(PlRewriter *rw, PlOp *op)
{
    PL_AUTO_MAP PlMap excluded = {0};
    const PlEdge *edge = edge_from_same_switch(op);
    PlAttrs earlier = edge && !pl_edge_index(edge) ? pl_switch_values(edge->op) : (PlAttrs){0};
    PL_EACH (i, earlier)
        pl_map_set(&excluded, earlier.data[i], op);

    PlTargets targets = pl_branch_targets(op), kept_targets = {0};
    PlAttrs values = pl_switch_values(op), kept_values = {0};
    bool changed = false;
    PL_EACH (i, targets)
        changed |= skip_forwards(&targets.data[i]);
    PL_PUSH(kept_targets, targets.data[0]);
    PL_EACH (i, values) {
        if (!pl_map_get(&excluded, values.data[i]) &&
            !same_target(targets.data[i + 1], targets.data[0])) {
            PL_PUSH(kept_values, values.data[i]);
            PL_PUSH(kept_targets, targets.data[i + 1]);
        }
        pl_map_set(&excluded, values.data[i], op);
    }
    if (!kept_values.len)
        return replace_with_br(rw, op, targets.data[0]);
    if (!changed && kept_values.len == values.len)
        return false;
    pl_build_switch(pl_rewriter_builder(rw), pl_op_operand(op, 0), kept_values, kept_targets)
        ->attrs = op->attrs;
    pl_rewriter_erase(rw, op);
    return true;
}

static const PlPattern patterns[] = {
    {.name = "erase-true-assert", .root = PL_CF_ASSERT, .apply = erase_true_assert},
    {.name = "merge-sole-successor", .root = PL_CF_BR, .apply = merge_sole_successor},
    {.name = "forward-br", .root = PL_CF_BR, .apply = forward_branch},
    {.name = "take-known-side", .root = PL_CF_COND_BR, .apply = take_known_side},
    {.name = "forward-cond-br", .root = PL_CF_COND_BR, .apply = forward_branch},
    {.name = "join-equal-sides", .root = PL_CF_COND_BR, .apply = join_equal_sides},
    {.name = "propagate-branch-condition", .root = PL_CF_COND_BR, .apply = propagate_condition},
    {.name = "take-known-case", .root = PL_CF_SWITCH, .apply = take_known_case},
    {.name = "prune-cases", .root = PL_CF_SWITCH, .apply = prune_cases},
};

const PlPatternSet pl_cf_patterns = PL_PATTERN_SET(patterns);
