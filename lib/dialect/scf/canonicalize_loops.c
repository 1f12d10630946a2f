/* Simplifying loops: scf.for, scf.while, scf.parallel and scf.forall. */
#include "dialect/arith/arith.h"
#include "dialect/scf/private.h"
#include "plumb/rewrite.h"

/* scf.for */

static bool unwrap_short_for(PlRewriter *rw, PlOp *op)
{
    uint64_t count;
    if (!pl_scf_for_trip_count(op, &count))
        return false;
    if (count == 0) {
        pl_rewriter_replace(rw, op, pl_scf_for_inits(op));
        return true;
    }
    PlBlock *body = pl_op_body(op, 0);
    if (count == 1) {
        PlValues args = PL_VALUES(pl_op_operand(op, PL_FOR_LOWER));
        PL_EXTEND(args, pl_scf_for_inits(op));
        pl_rewriter_replace_with_block(rw, op, body, args);
        return true;
    }
    /* It runs, so what it yields from outside is its result. */
    bool changed = false;
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlValue *yielded = pl_op_operand(body->last, i);
        if (pl_op_result(op, i)->uses && !pl_value_is_inside(yielded, op)) {
            pl_rewriter_replace_uses(rw, pl_op_result(op, i), yielded);
            changed = true;
        }
    }
    return changed;
}

/* Drops the carried values that never change, that repeat another, or that nothing reads. */
static bool prune_carried(PlRewriter *rw, PlOp *op)
{
    if (!op->num_results)
        return false;
    PlBlock *body = pl_op_body(op, 0);
    PlValues inits = pl_scf_for_inits(op);
    PL_AUTO_MAP PlMap result_by_yield = {0};
    bool *is_dropped = PL_SCRATCH(bool, inits.len), any = false;
    PL_EACH (i, inits) {
        PlValue *arg = pl_block_arg(body, i + 1), *result = pl_op_result(op, i);
        PlValue *yielded = pl_op_operand(body->last, i);
        PlValue *twin = pl_map_get(&result_by_yield, yielded);
        if (yielded == arg || yielded == inits.data[i]) {
            pl_rewriter_replace_uses(rw, arg, inits.data[i]);
            pl_rewriter_replace_uses(rw, result, inits.data[i]);
        } else if (twin && inits.data[twin->index] == inits.data[i]) {
            pl_rewriter_replace_uses(rw, arg, pl_block_arg(body, twin->index + 1));
            pl_rewriter_replace_uses(rw, result, twin);
        }
        any |= is_dropped[i] = !arg->uses && !result->uses;
        if (!is_dropped[i] && i + 1 < inits.len)
            pl_map_set(&result_by_yield, yielded, result);
    }
    if (!any)
        return false;
    pl_bundle_drop(rw, op, pl_op_bundles(op).data, is_dropped);
    return true;
}

/* scf.while */

enum { BEFORE, AFTER };

/* What a value of the second region is in the first. */
static PlValue *as_passed(const PlOp *loop, PlValue *value)
{
    bool is_passed = value->is_argument && pl_value_block(value) == pl_op_body(loop, AFTER);
    return is_passed ? pl_op_operand(pl_op_body(loop, BEFORE)->last, value->index + 1) : value;
}

static bool unwrap_false_while(PlRewriter *rw, PlOp *op)
{
    PlBlock *before = pl_op_body(op, BEFORE);
    PlOp *condition = before->last;
    if (!pl_value_is_int(pl_op_operand(condition, 0), 0))
        return false;
    pl_rewriter_inline_block(rw, before, op->block, op, pl_op_operands(op));
    PlValues passed = pl_op_group(condition, "args");
    pl_rewriter_erase(rw, condition);
    pl_rewriter_replace(rw, op, passed);
    return true;
}

/* Drops the arguments of the first region that are constant, repeated or unused. */
static bool prune_while_inputs(PlRewriter *rw, PlOp *op)
{
    PlBlock *before = pl_op_body(op, BEFORE), *after = pl_op_body(op, AFTER);
    PL_AUTO_MAP PlMap arg_by_next = {0};
    bool *is_dropped = PL_SCRATCH(bool, op->num_operands), any = false;
    PL_EACH (i, before->args) {
        PlValue *arg = pl_block_arg(before, i),
                *next = as_passed(op, pl_op_operand(after->last, i));
        PlValue *twin = pl_map_get(&arg_by_next, next);
        if (next == arg || next == pl_op_operand(op, i))
            pl_rewriter_replace_uses(rw, arg, pl_op_operand(op, i));
        else if (twin && pl_op_operand(op, twin->index) == pl_op_operand(op, i))
            pl_rewriter_replace_uses(rw, arg, twin);
        any |= is_dropped[i] = !arg->uses;
        if (!is_dropped[i])
            pl_map_set(&arg_by_next, next, arg);
    }
    if (any)
        pl_bundle_drop(rw, op, &pl_op_bundles(op).data[BEFORE], is_dropped);
    return any;
}

/* Drops the values that scf.condition passes if they are known, repeated or unused. */
static bool prune_while_results(PlRewriter *rw, PlOp *op)
{
    PlOp *condition = pl_op_body(op, BEFORE)->last;
    PlBlock *after = pl_op_body(op, AFTER);
    PL_AUTO_MAP PlMap result_by_value = {0};
    bool *is_dropped = PL_SCRATCH(bool, op->num_results), any = false;
    PL_EACH (i, after->args) {
        PlValue *arg = pl_block_arg(after, i), *result = pl_op_result(op, i);
        PlValue *passed = pl_op_operand(condition, i + 1);
        PlValue *twin = pl_map_get(&result_by_value, passed), *inside = NULL, *outside = NULL;
        if (!pl_value_is_inside(passed, op)) {
            inside = outside = passed;
        } else if (passed == pl_op_operand(condition, 0)) {
            inside = pl_build_int(pl_rewriter_builder(rw), passed->type, true);
            outside = pl_build_int(pl_rewriter_builder(rw), passed->type, false);
        } else if (twin) {
            inside = pl_block_arg(after, twin->index);
            outside = twin;
        }
        if (inside) {
            pl_rewriter_replace_uses(rw, arg, inside);
            pl_rewriter_replace_uses(rw, result, outside);
        }
        any |= is_dropped[i] = !arg->uses && !result->uses;
        if (!is_dropped[i])
            pl_map_set(&result_by_value, passed, result);
    }
    if (!any)
        return false;
    pl_bundle_drop(rw, op, &pl_op_bundles(op).data[AFTER], is_dropped);
    return true;
}

/* In the second region, the comparison that lets the loop go on has a known answer. */
static bool reuse_while_comparison(PlRewriter *rw, PlOp *op)
{
    const PlOp *test =
        pl_value_def_if(pl_op_operand(pl_op_body(op, BEFORE)->last, 0), PL_ARITH_CMPI);
    if (!test)
        return false;
    bool changed = false;
    PL_EACH_OP_SAFE (again, pl_op_body(op, AFTER)) {
        if (again->kind != PL_ARITH_CMPI ||
            as_passed(op, pl_op_operand(again, 0)) != pl_op_operand(test, 0) ||
            as_passed(op, pl_op_operand(again, 1)) != pl_op_operand(test, 1))
            continue;
        bool holds = pl_op_predicate(again) == pl_op_predicate(test);
        if (holds || pl_op_predicate(again) == pl_predicate_inverse(pl_op_predicate(test)))
            changed = pl_rewriter_replace_with(
                rw, again,
                pl_build_int(pl_rewriter_builder(rw), pl_op_result_type(test, 0), holds));
    }
    return changed;
}

/* scf.parallel and scf.forall, whose first three operand groups are the bounds and the steps */

typedef struct Box {
    PlMixedList lists[PL_FORALL_LISTS];
} Box;

static const PlField *list_field(const PlOp *op, uint32_t which)
{
    return &op->info->fields[PL_FIELD_OPERAND].data[which];
}

static Box box_of(const PlOp *op)
{
    Box box = {0};
    for (uint32_t which = 0; which < PL_FORALL_LISTS; which++) {
        if (op->kind == PL_SCF_FORALL) {
            box.lists[which] = pl_forall_list(op, which);
            continue;
        }
        PlValues values = pl_op_operands_in(op, pl_op_field_span(op, list_field(op, which)));
        PL_EACH (i, values)
            PL_PUSH(box.lists[which], pl_mixed_of(values.data[i]));
    }
    return box;
}

static void set_box(PlRewriter *rw, PlOp *op, Box box)
{
    pl_rewriter_will_change(rw, op);
    for (uint32_t which = 0; which < PL_FORALL_LISTS; which++) {
        PlMixedList list = box.lists[which];
        PlValues values = {0};
        if (op->kind == PL_SCF_FORALL) {
            pl_op_props(op)[which] = pl_i64_array_attr(pl_op_context(op), pl_mixed_statics(list));
            values = pl_mixed_dynamics(list);
        } else {
            PL_EACH (i, list)
                PL_PUSH(values, list.data[i].value);
        }
        pl_op_set_field(op, list_field(op, which), values);
    }
}

/* UINT64_MAX if it is not known. */
static uint64_t turns_along(Box box, uint32_t dim)
{
    PlMixed lower = box.lists[0].data[dim], upper = box.lists[1].data[dim];
    uint64_t count = 0;
    if (pl_mixed_equal(lower, upper))
        return 0;
    bool is_known = pl_mixed_is_known(lower) && pl_mixed_is_known(upper) &&
                    pl_index_trip_count(lower.constant, upper.constant,
                                        box.lists[2].data[dim].constant, &count);
    return is_known ? count : UINT64_MAX;
}

static PlValues inits_of(const PlOp *op)
{
    return pl_op_operands_in(op, pl_op_field_span(op, list_field(op, PL_FORALL_LISTS)));
}

/* Replaces a loop with no dimension left by its body and then its reductions. */
static void unwrap_box(PlRewriter *rw, PlOp *op)
{
    PlOp *terminator = pl_op_body(op, 0)->last;
    pl_rewriter_inline_block(rw, pl_op_body(op, 0), op->block, op, (PlValues){0});
    PlValues results = inits_of(op);
    PL_EACH (i, results) {
        PlOp *combined = pl_op_body(terminator, i)->last;
        pl_rewriter_inline_block(rw, combined->block, op->block, op,
                                 PL_VALUES(results.data[i], pl_op_operand(terminator, i)));
        results.data[i] = pl_op_operand(combined, 0);
        pl_rewriter_erase(rw, combined);
    }
    pl_rewriter_erase(rw, terminator);
    pl_rewriter_replace(rw, op, results);
}

static bool drop_short_dimensions(PlRewriter *rw, PlOp *op)
{
    PlBlock *body = pl_op_body(op, 0);
    Box box = box_of(op), kept = {0};
    uint32_t rank = box.lists[0].len;
    bool *is_dropped = PL_SCRATCH(bool, body->args.len);
    for (uint32_t dim = 0; dim < rank; dim++) {
        uint64_t turns = turns_along(box, dim);
        /* A step that has folded to less than 1 is undefined, and would no longer verify. */
        PlMixed step = box.lists[2].data[dim];
        if (turns == 0 ||
            (op->kind == PL_SCF_PARALLEL && pl_value_constant(step.value) && step.constant < 1)) {
            pl_rewriter_replace(rw, op, inits_of(op));
            return true;
        }
        is_dropped[dim] = turns == 1;
        for (uint32_t which = 0; which < PL_FORALL_LISTS && turns > 1; which++)
            PL_PUSH(kept.lists[which], box.lists[which].data[dim]);
    }
    /* A mapping names each dimension, and only its own dialect knows what an update does. */
    if (kept.lists[0].len == rank ||
        (op->kind == PL_SCF_FORALL &&
         (pl_op_attr(op, "mapping") || op->num_results || pl_op_body(body->last, 0)->first)))
        return false;
    PlIndexMath math = pl_arith_index_math(pl_rewriter_builder(rw));
    for (uint32_t dim = 0; dim < rank; dim++)
        if (is_dropped[dim])
            pl_rewriter_replace_uses(rw, pl_block_arg(body, dim),
                                     pl_mixed_value(&math, box.lists[0].data[dim]));
    pl_block_drop_args(body, 0, is_dropped);
    if (kept.lists[0].len)
        set_box(rw, op, kept);
    else
        unwrap_box(rw, op);
    return true;
}

static bool absorb_constant_bounds(PlRewriter *rw, PlOp *op)
{
    Box box = box_of(op);
    bool changed = false;
    for (uint32_t which = 0; which < PL_FORALL_LISTS; which++)
        changed |= pl_mixed_absorb_constants(box.lists[which], PL_DYNAMIC + 1);
    if (changed)
        set_box(rw, op, box);
    return changed;
}

static bool join_nested_parallels(PlRewriter *rw, PlOp *op)
{
    PlBlock *body = pl_op_body(op, 0);
    PlOp *inner = body->first;
    if (op->num_results || inner->kind != PL_SCF_PARALLEL || inner->num_results ||
        inner->next != body->last || inner->attrs != op->attrs)
        return false;
    for (uint32_t i = 0; i < inner->num_operands; i++)
        if (pl_value_block(pl_op_operand(inner, i)) == body)
            return false;
    Box box = box_of(op), inner_box = box_of(inner);
    for (uint32_t which = 0; which < PL_FORALL_LISTS; which++)
        PL_EXTEND(box.lists[which], inner_box.lists[which]);
    set_box(rw, op, box);
    PlValues variables = {0};
    while (variables.len < inner_box.lists[0].len)
        PL_PUSH(variables, pl_block_add_arg(body, pl_index_type(pl_op_context(op)), inner->loc));
    pl_rewriter_replace_with_block(rw, inner, pl_op_body(inner, 0), variables);
    return true;
}

static const PlPattern patterns[] = {
    {.name = "unwrap-short-for", .root = PL_SCF_FOR, .apply = unwrap_short_for},
    {.name = "prune-carried", .root = PL_SCF_FOR, .apply = prune_carried},
    {.name = "unwrap-false-while", .root = PL_SCF_WHILE, .apply = unwrap_false_while},
    {.name = "prune-while-inputs", .root = PL_SCF_WHILE, .apply = prune_while_inputs},
    {.name = "prune-while-results", .root = PL_SCF_WHILE, .apply = prune_while_results},
    {.name = "reuse-while-comparison", .root = PL_SCF_WHILE, .apply = reuse_while_comparison},
    {.name = "shrink-parallel", .root = PL_SCF_PARALLEL, .apply = drop_short_dimensions},
    {.name = "join-nested-parallels", .root = PL_SCF_PARALLEL, .apply = join_nested_parallels},
    {.name = "absorb-forall-bounds", .root = PL_SCF_FORALL, .apply = absorb_constant_bounds},
    {.name = "shrink-forall", .root = PL_SCF_FORALL, .apply = drop_short_dimensions},
};

const PlPatternSet pl_scf_loop_patterns = PL_PATTERN_SET(patterns);
