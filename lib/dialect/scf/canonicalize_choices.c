/* Simplifying the ops that run one region once: scf.if, scf.index_switch and scf.execute_region. */
#include "dialect/arith/arith.h"
#include "dialect/cf/cf.h"
#include "dialect/choices.h"
#include "dialect/scf/private.h"
#include "rewrite/rewriter.h"

enum { THEN, ELSE };

static PlOps yields_of(const PlOp *op)
{
    PlOps yields = {0};
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            if (pl_op_is(block->last, PL_SCF_YIELD))
                PL_PUSH(yields, block->last);
    return yields;
}

/* The value from outside `op` that every one of `yields` has at `index`, or NULL. */
static PlValue *common_yield(const PlOp *op, PlOps yields, uint32_t index)
{
    PlValue *value = yields.len ? pl_op_operand(yields.data[0], index) : NULL;
    PL_EACH (i, yields)
        if (pl_op_operand(yields.data[i], index) != value)
            return NULL;
    return value && !pl_value_is_inside(value, op) ? value : NULL;
}

static bool yield_the_same(PlOps yields, uint32_t a, uint32_t b)
{
    PL_EACH (i, yields)
        if (pl_op_operand(yields.data[i], a) != pl_op_operand(yields.data[i], b))
            return false;
    return true;
}

/* Drops the results that are unused, that repeat another, or that are the same on every path. */
static bool prune_results(PlRewriter *rw, PlOp *op)
{
    if (!op->num_results)
        return false;
    PlOps yields = yields_of(op);
    PL_AUTO_MAP PlMap result_by_yield = {0};
    bool *is_dropped = PL_SCRATCH(bool, op->num_results), any = false;
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlValue *result = pl_op_result(op, i), *common = common_yield(op, yields, i);
        PlValue *yielded = yields.len ? pl_op_operand(yields.data[0], i) : result;
        PlValue *twin = pl_map_get(&result_by_yield, yielded);
        if (common || (twin && yield_the_same(yields, twin->index, i)))
            pl_rewriter_replace_uses(rw, result, common ? common : twin);
        any |= is_dropped[i] = !result->uses;
        if (!is_dropped[i] && i + 1 < op->num_results)
            pl_map_set(&result_by_yield, yielded, result);
    }
    if (!any)
        return false;
    pl_bundle_drop(rw, op, pl_op_bundles(op).data, is_dropped);
    return true;
}

/* scf.if */

/* x, if `condition` is `not x`; otherwise NULL. */
static PlValue *negated(const PlValue *condition)
{
    const PlOp *def = pl_value_def_if(condition, PL_ARITH_XORI);
    return def && pl_value_is_int(pl_op_operand(def, 1), -1) ? pl_op_operand(def, 0) : NULL;
}

static bool take_known_branch(PlRewriter *rw, PlOp *op)
{
    int64_t condition;
    return pl_value_int(pl_op_operand(op, 0), &condition) &&
           pl_replace_with_region(rw, op, condition ? THEN : ELSE);
}

static bool swap_negated_branches(PlRewriter *rw, PlOp *op)
{
    PlValue *positive = negated(pl_op_operand(op, 0));
    PlBlock *then = pl_op_body(op, THEN), *otherwise = pl_op_body(op, ELSE);
    if (!positive || !otherwise)
        return false;
    pl_rewriter_set_operand(rw, op, 0, positive);
    pl_block_move(then, pl_op_region(op, ELSE), NULL);
    pl_block_move(otherwise, pl_op_region(op, THEN), NULL);
    return true;
}

static bool select_outer_values(PlRewriter *rw, PlOp *op)
{
    bool changed = false;
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlValue *result = pl_op_result(op, i);
        PlValue *if_true = pl_op_operand(pl_op_body(op, THEN)->last, i);
        PlValue *if_false = pl_op_operand(pl_op_body(op, ELSE)->last, i);
        if (!result->uses || pl_value_is_inside(if_true, op) || pl_value_is_inside(if_false, op))
            continue;
        pl_rewriter_replace_uses(
            rw, result,
            pl_build_select(pl_rewriter_builder(rw), pl_op_operand(op, 0), if_true, if_false));
        changed = true;
    }
    return changed;
}

static bool propagate_condition(PlRewriter *rw, PlOp *op)
{
    PlValue *condition = pl_op_operand(op, 0);
    if (pl_value_has_one_use(condition) || pl_value_constant(condition))
        return false;
    bool changed = false;
    for (uint32_t side = THEN; side <= ELSE; side++)
        if (pl_op_body(op, side))
            changed |= pl_assume_in_block(rw, pl_op_body(op, side), condition, side == THEN);
    return changed;
}

/* Whether `other` is an scf.if that tests the condition of `op` or its opposite. */
static bool tests_the_same(const PlOp *op, const PlOp *other)
{
    if (!pl_op_is(other, PL_SCF_IF) || other->attrs != op->attrs)
        return false;
    PlValue *a = pl_op_operand(op, 0), *b = pl_op_operand(other, 0);
    return a == b || negated(a) == b || negated(b) == a;
}

/* Fills one side of `joined` with the blocks of `run` that are taken with it. */
static void join_side(PlRewriter *rw, PlOp *joined, uint32_t side, PlOps run)
{
    PlBuilder inside = pl_builder_inside(pl_rewriter_builder(rw), joined, side);
    PL_AUTO_MAP PlMap yield_by_result = {0};
    PlValues yielded = {0};
    PL_EACH (at, run) {
        PlOp *op = run.data[at];
        PlBlock *block = pl_op_body(op, side ^ (pl_op_operand(op, 0) != pl_op_operand(joined, 0)));
        if (!block)
            continue;
        PL_EACH_OP (top, block)
            for (PlOp *user = top; user && yielded.len; user = pl_op_next_nested(user, top))
                for (uint32_t i = 0; i < user->num_operands; i++)
                    pl_rewriter_set_operand(
                        rw, user, i, pl_mapped_value(&yield_by_result, pl_op_operand(user, i)));
        for (uint32_t i = 0; i < op->num_results; i++) {
            PL_PUSH(yielded, pl_op_operand(block->last, i));
            pl_map_set(&yield_by_result, pl_op_result(op, i), pl_op_operand(block->last, i));
        }
        pl_rewriter_erase(rw, block->last);
        pl_rewriter_inline_block(rw, block, inside.block, NULL, (PlValues){0});
    }
    pl_build_scf_yield(&inside, yielded);
}

/* Joins a whole run of such ops at once, since two at a time would take quadratic time. */
static bool join_adjacent_ifs(PlRewriter *rw, PlOp *op)
{
    if ((!tests_the_same(op, op->prev) && !tests_the_same(op, op->next)) ||
        pl_rewriter_postpone(rw, op))
        return false;
    PlOp *first = op;
    while (tests_the_same(op, first->prev))
        first = first->prev;
    PlOps run = {0};
    PlTypes types = {0};
    for (PlOp *member = first; tests_the_same(first, member); member = member->next) {
        PL_PUSH(run, member);
        PL_EXTEND(types, pl_op_result_types(member));
    }
    if (run.len < 2)
        return false;
    pl_builder_set_before(pl_rewriter_builder(rw), first);
    PlOp *joined = pl_build_scf_if(pl_rewriter_builder(rw), pl_op_operand(first, 0), types, true);
    joined->attrs = first->attrs;
    join_side(rw, joined, THEN, run);
    join_side(rw, joined, ELSE, run);
    PlValues results = pl_op_results(joined);
    for (uint32_t at = 0, start = 0; at < run.len; at++) {
        uint32_t count = run.data[at]->num_results;
        pl_rewriter_replace(rw, run.data[at], PL_SLICE(results, start, count));
        start += count;
    }
    return true;
}

/* `if a { if b { ... } }` needs one test. That is a select and not an `and`, because `b` may be
 * poison when `a` is false. */
static bool join_nested_ifs(PlRewriter *rw, PlOp *op)
{
    PlOp *inner = pl_op_body(op, THEN)->first;
    if (op->num_results || pl_op_body(op, ELSE) || !pl_op_is(inner, PL_SCF_IF) ||
        inner->next->next || inner->num_results || pl_op_body(inner, ELSE))
        return false;
    PlBuilder *builder = pl_rewriter_builder(rw);
    PlValue *outer = pl_op_operand(op, 0);
    pl_rewriter_set_operand(rw, op, 0,
                            pl_build_select(builder, outer, pl_op_operand(inner, 0),
                                            pl_build_int(builder, outer->type, 0)));
    return pl_replace_with_region(rw, inner, THEN);
}

/* scf.index_switch */

static bool take_known_case(PlRewriter *rw, PlOp *op)
{
    int64_t value;
    return pl_value_int(pl_op_operand(op, 0), &value) &&
           pl_replace_with_region(rw, op, pl_scf_switch_region(op, value));
}

/* scf.execute_region */

static void inline_as_blocks(PlRewriter *rw, PlOp *op)
{
    PlBlock *head = op->block, *entry = pl_op_body(op, 0);
    PlBlock *tail = pl_block_split(head, op->next);
    for (uint32_t i = 0; i < op->num_results; i++)
        pl_block_add_arg(tail, pl_op_result_type(op, i), op->loc);
    PlBuilder builder = *pl_rewriter_builder(rw);
    builder.loc = op->loc;
    PlOps yields = yields_of(op);
    PL_EACH (i, yields) {
        pl_builder_set_before(&builder, yields.data[i]);
        pl_build_br(&builder, tail, pl_op_operands(yields.data[i]));
        pl_rewriter_erase(rw, yields.data[i]);
    }
    pl_region_splice(pl_op_region(op, 0), head->region, tail);
    pl_builder_set_before(&builder, op);
    pl_build_br(&builder, entry, (PlValues){0});
    pl_rewriter_replace(rw, op, tail->args);
}

static bool may_inline(const PlOp *op)
{
    return op->kind == PL_SCF_EXECUTE_REGION && !pl_op_attr(op, "no_inline");
}

static bool is_straight_line(const PlOp *op)
{
    return pl_region_has_one_block(pl_op_region(op, 0)) &&
           pl_op_is(pl_op_body(op, 0)->last, PL_SCF_YIELD);
}

static bool inline_region(PlRewriter *rw, PlOp *op)
{
    if (!may_inline(op))
        return false;
    if (is_straight_line(op))
        return pl_replace_with_region(rw, op, 0);
    const PlOp *parent = pl_op_parent(op);
    if (!pl_op_has(parent, PL_FUNCTION) && parent->kind != PL_SCF_EXECUTE_REGION)
        return false;
    /* Later ones go first, so that no op is moved by more than one split. */
    for (PlOp *later = op->block->last, *previous; later != op; later = previous) {
        previous = later->prev;
        if (may_inline(later) && !is_straight_line(later))
            inline_as_blocks(rw, later);
    }
    inline_as_blocks(rw, op);
    return true;
}

static const PlPattern patterns[] = {
    {.name = "take-known-branch", .root = PL_SCF_IF, .apply = take_known_branch},
    {.name = "drop-empty-else", .root = PL_SCF_IF, .apply = pl_drop_empty_else},
    {.name = "swap-negated-branches", .root = PL_SCF_IF, .apply = swap_negated_branches},
    {.name = "propagate-if-condition", .root = PL_SCF_IF, .apply = propagate_condition},
    {.name = "prune-if-results", .root = PL_SCF_IF, .apply = prune_results},
    {.name = "select-outer-values", .root = PL_SCF_IF, .apply = select_outer_values},
    {.name = "join-adjacent-ifs", .root = PL_SCF_IF, .apply = join_adjacent_ifs},
    {.name = "join-nested-ifs", .root = PL_SCF_IF, .apply = join_nested_ifs},
    {.name = "take-known-index-case", .root = PL_SCF_INDEX_SWITCH, .apply = take_known_case},
    {.name = "prune-switch-results", .root = PL_SCF_INDEX_SWITCH, .apply = prune_results},
    {.name = "inline-region", .root = PL_SCF_EXECUTE_REGION, .apply = inline_region},
    {.name = "prune-region-results", .root = PL_SCF_EXECUTE_REGION, .apply = prune_results},
};

const PlPatternSet pl_scf_choice_patterns = PL_PATTERN_SET(patterns);
