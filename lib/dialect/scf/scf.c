/* The scf dialect's checks, accessors and builders. */
#include "dialect/func/function_like.h"
#include "dialect/scf/private.h"
#include "dialect/tensor/tensor.h"
#include "plumb/flow.h"
#include "plumb/text.h"
#include "support/lists.h"

/* Accessors */

bool pl_scf_for_trip_count(const PlOp *loop, uint64_t *count)
{
    PlLoopRange range = {.width = pl_op_operand_type(loop, PL_FOR_LOWER)->width,
                         .is_unsigned = pl_scf_for_is_unsigned(loop)};
    PlValue *lower = pl_op_operand(loop, PL_FOR_LOWER), *upper = pl_op_operand(loop, PL_FOR_UPPER);
    if (lower == upper || !range.width) {
        *count = 0;
        return true;
    }
    if (range.width > 64 || !pl_value_int(lower, &range.lower) ||
        !pl_value_int(upper, &range.upper))
        return false;
    /* An unknown step stays 0, which is enough to tell an empty range. */
    pl_value_int(pl_op_operand(loop, PL_FOR_STEP), &range.step);
    return pl_trip_count(range, count);
}

PlLoopBounds pl_scf_parallel_bounds(const PlOp *loop)
{
    return (PlLoopBounds){pl_op_group(loop, "lowerBound"), pl_op_group(loop, "upperBound"),
                          pl_op_group(loop, "step")};
}

PlMixedList pl_forall_list(const PlOp *loop, uint32_t which)
{
    PlSpan span = pl_op_field_span(loop, &loop->info->fields[PL_FIELD_OPERAND].data[which]);
    return pl_mixed_list(pl_op_props(loop)[which]->ints, pl_op_operands_in(loop, span));
}

uint32_t pl_scf_switch_region(const PlOp *op, int64_t value)
{
    PlInts cases = pl_scf_switch_cases(op);
    PL_EACH (i, cases)
        if (cases.data[i] == value)
            return i + 1;
    return 0;
}

/* Checks */

static PlTypes argument_types(const PlOp *op, uint32_t region)
{
    return pl_value_types(pl_op_body(op, region)->args);
}

static PlStatus verify_against_results(const PlOp *op, const char *noun, PlTypes types)
{
    return pl_verify_types_match(op, noun, types, "its results", pl_op_result_types(op));
}

/* For an op whose regions take nothing and yield its results. */
static PlStatus verify_yields(const PlOp *op)
{
    PL_EACH_REGION (region, op) {
        if (region->first && region->first->args.len)
            return pl_op_error(op, "must have regions with no arguments");
        PL_EACH_BLOCK (block, region)
            if (pl_op_is(block->last, PL_SCF_YIELD))
                PL_TRY(
                    verify_against_results(op, "yielded value", pl_op_operand_types(block->last)));
    }
    return PL_OK;
}

static PlStatus verify_for(const PlOp *op)
{
    PL_TRY(verify_against_results(op, "initial value", pl_value_types(pl_scf_for_inits(op))));
    PlTypes expected = PL_TYPES(pl_op_operand_type(op, PL_FOR_LOWER));
    PL_EXTEND(expected, pl_op_result_types(op));
    return pl_verify_types_match(op, "body argument", argument_types(op, 0),
                                 "its induction variable and results", expected);
}

static PlStatus verify_for_yield(const PlOp *op)
{
    return verify_against_results(op, "yielded value",
                                  pl_op_operand_types(pl_op_body(op, 0)->last));
}

/* With any other step, the induction variable might wrap around and never reach the bound. */
static bool for_ends(const PlOp *op)
{
    return pl_value_is_int(pl_op_operand(op, PL_FOR_STEP), 1);
}

static PlStatus verify_if(const PlOp *op)
{
    if (op->num_results && !pl_op_body(op, 1))
        return pl_op_error(op, "has results, so it needs an else region");
    return verify_yields(op);
}

static PlStatus verify_while(const PlOp *op)
{
    const PlOp *condition = pl_op_body(op, 0)->last, *yield = pl_op_body(op, 1)->last;
    if (!pl_op_is(condition, PL_SCF_CONDITION))
        return pl_op_error(op, "must end its first region with 'scf.condition'");
    if (!pl_op_is(yield, PL_SCF_YIELD))
        return pl_op_error(op, "must end its second region with 'scf.yield'");
    PlTypes inputs = argument_types(op, 0), passed = pl_op_operand_types(condition);
    const char *first_arguments = "the first region's arguments";
    PL_TRY(pl_verify_types_match(op, "operand", pl_op_operand_types(op), first_arguments, inputs));
    PL_TRY(pl_verify_types_match(op, "yielded value", pl_op_operand_types(yield), first_arguments,
                                 inputs));
    if (passed.len)
        PL_TRY(verify_against_results(op, "passed value", PL_SLICE(passed, 1, passed.len - 1)));
    return verify_against_results(op, "second region argument", argument_types(op, 1));
}

static PlStatus verify_index_switch(const PlOp *op)
{
    PlInts cases = pl_scf_switch_cases(op);
    if (cases.len != op->num_regions - 1)
        return pl_op_error(op, "has %u case values for %u case regions", cases.len,
                           op->num_regions - 1);
    PL_AUTO_MAP PlMap seen = {0};
    PL_EACH (i, cases) {
        PlAttr *value = pl_index_attr(pl_op_context(op), cases.data[i]);
        if (pl_map_get(&seen, value))
            return pl_op_error(op, "has the case %lld twice", (long long)cases.data[i]);
        pl_map_set(&seen, value, value);
    }
    return verify_yields(op);
}

/* The body takes `rank` induction variables and then `rest`. */
static PlStatus verify_body_arguments(const PlOp *op, uint32_t rank, PlTypes rest)
{
    PlTypes expected = {0};
    while (expected.len < rank)
        PL_PUSH(expected, pl_index_type(pl_op_context(op)));
    PL_EXTEND(expected, rest);
    return pl_verify_types_match(op, "body argument", argument_types(op, 0),
                                 rest.len ? "its bounds and outputs" : "its bounds", expected);
}

static PlStatus verify_parallel(const PlOp *op)
{
    PlLoopBounds bounds = pl_scf_parallel_bounds(op);
    uint32_t rank = bounds.steps.len;
    if (!rank || bounds.lower.len != rank || bounds.upper.len != rank)
        return pl_op_error(op,
                           "needs as many lower bounds as upper bounds and steps, one at least");
    PL_EACH (i, bounds.steps) {
        int64_t step;
        if (pl_value_int(bounds.steps.data[i], &step) && step <= 0)
            return pl_op_error(op, "has the step %lld, which is not positive", (long long)step);
    }
    PL_TRY(verify_body_arguments(op, rank, (PlTypes){0}));
    const PlOp *reduce = pl_op_body(op, 0)->last;
    if (!pl_op_is(reduce, PL_SCF_REDUCE))
        return pl_op_error(op, "must end its body with 'scf.reduce'");
    if (reduce->num_regions != op->num_results)
        return pl_op_error(op, "has %u results for %u reductions", op->num_results,
                           reduce->num_regions);
    PL_TRY(pl_verify_types_match(reduce, "operand", pl_op_operand_types(reduce),
                                 "the loop's results", pl_op_result_types(op)));
    return verify_against_results(op, "initial value", pl_value_types(pl_op_group(op, "initVals")));
}

static PlStatus verify_reduce(const PlOp *op)
{
    if (op->num_regions != op->num_operands)
        return pl_op_error(op, "needs one region for each operand");
    for (uint32_t i = 0; i < op->num_regions; i++) {
        PlType *type = pl_op_operand_type(op, i);
        PlTypes arguments = argument_types(op, i);
        if (arguments.len != 2 || arguments.data[0] != type || arguments.data[1] != type)
            return pl_op_error(op, "needs region #%u to take two arguments of type %s", i,
                               pl_type_text(type));
        if (!pl_op_is(pl_op_body(op, i)->last, PL_SCF_REDUCE_RETURN))
            return pl_op_error(op, "must end region #%u with 'scf.reduce.return'", i);
    }
    return PL_OK;
}

static PlStatus verify_reduce_return(const PlOp *op)
{
    PlValues inputs = op->block->args;
    if (inputs.len && inputs.data[0]->type != pl_op_operand_type(op, 0))
        return pl_op_error(op, "must return the type that is reduced, %s",
                           pl_type_text(inputs.data[0]->type));
    return PL_OK;
}

static PlStatus verify_forall(const PlOp *op)
{
    uint32_t rank = pl_op_props(op)[0]->ints.len;
    for (uint32_t i = 0; i < PL_FORALL_LISTS; i++)
        PL_TRY(pl_mixed_verify(op, pl_scratch_cstr(op->info->fields[PL_FIELD_OPERAND].data[i].name),
                               pl_op_props(op)[i], rank));
    PL_TRY(verify_against_results(op, "output", pl_value_types(pl_op_group(op, "outputs"))));
    PlAttr *mapping = pl_op_attr(op, "mapping");
    if (mapping && mapping->items.len && mapping->items.len < rank)
        return pl_op_error(op, "has a mapping for only %u of its %u dimensions", mapping->items.len,
                           rank);
    return verify_body_arguments(op, rank, pl_op_result_types(op));
}

static PlStatus verify_in_parallel(const PlOp *op)
{
    uint32_t num_variables = op->block->args.len - pl_op_parent(op)->num_results;
    PL_EACH_OP (update, pl_op_body(op, 0)) {
        if (!update->kind)
            continue;
        if (update->kind != PL_TENSOR_PARALLEL_INSERT_SLICE || update->num_operands < 2)
            return pl_op_error(op, "holds '%s', which is no parallel update", pl_op_name(update));
        const PlValue *target = pl_op_operand(update, 1);
        if (!target->is_argument || pl_value_block(target) != op->block ||
            target->index < num_variables)
            return pl_op_error(update, "must update one of the loop's shared outputs");
    }
    return PL_OK;
}

/* Builders */

PlLoopBounds pl_build_forall_bounds(PlBuilder *builder, const PlOp *loop)
{
    PlIndexMath math = pl_arith_index_math(builder);
    PlValues lists[PL_FORALL_LISTS] = {0};
    for (uint32_t which = 0; which < PL_FORALL_LISTS; which++) {
        PlMixedList list = pl_forall_list(loop, which);
        PL_EACH (i, list)
            PL_PUSH(lists[which], pl_mixed_value(&math, list.data[i]));
    }
    return (PlLoopBounds){lists[0], lists[1], lists[2]};
}

static PlOp *with_block(PlOp *op, uint32_t region, PlTypes arguments)
{
    pl_region_add_block(pl_op_region(op, region), arguments, op->loc);
    return op;
}

PlOp *pl_build_scf_for(PlBuilder *builder, PlValue *lower, PlValue *upper, PlValue *step,
                       PlValues inits)
{
    PlValues operands = PL_VALUES(lower, upper, step);
    PL_EXTEND(operands, inits);
    PlTypes results = pl_value_types(inits), arguments = PL_TYPES(lower->type);
    PL_EXTEND(arguments, results);
    return with_block(PL_BUILD(builder, PL_SCF_FOR, .operands = operands, .results = results), 0,
                      arguments);
}

PlOp *pl_build_scf_if(PlBuilder *builder, PlValue *condition, PlTypes results, bool with_else)
{
    PlOp *op = PL_BUILD(builder, PL_SCF_IF, .operands = PL_VALUES(condition), .results = results);
    with_block(op, 0, (PlTypes){0});
    return with_else ? with_block(op, 1, (PlTypes){0}) : op;
}

PlOp *pl_build_scf_while(PlBuilder *builder, PlValues inits, PlTypes results)
{
    PlOp *op = PL_BUILD(builder, PL_SCF_WHILE, .operands = inits, .results = results);
    return with_block(with_block(op, 0, pl_value_types(inits)), 1, results);
}

PlOp *pl_build_scf_parallel(PlBuilder *builder, PlLoopBounds bounds, PlValues inits)
{
    PlValues operands = {0};
    PL_EXTEND(operands, bounds.lower);
    PL_EXTEND(operands, bounds.upper);
    PL_EXTEND(operands, bounds.steps);
    PL_EXTEND(operands, inits);
    uint32_t rank = bounds.steps.len;
    PlOp *op = PL_BUILD(builder, PL_SCF_PARALLEL, .operands = operands,
                        .segments = PL_INTS(rank, rank, rank, inits.len),
                        .results = pl_value_types(inits));
    return with_block(op, 0, pl_value_types(bounds.steps));
}

PlOp *pl_build_scf_reduce(PlBuilder *builder, PlValues operands)
{
    PlOp *op = PL_BUILD(builder, PL_SCF_REDUCE, .operands = operands,
                        .regions = PL_ZEROS(PlRegions, operands.len));
    PL_EACH (i, operands)
        with_block(op, i, PL_TYPES(operands.data[i]->type, operands.data[i]->type));
    return op;
}

PlOp *pl_build_scf_yield(PlBuilder *builder, PlValues operands)
{
    return PL_BUILD(builder, PL_SCF_YIELD, .operands = operands);
}

PlOp *pl_build_scf_condition(PlBuilder *builder, PlValue *condition, PlValues operands)
{
    return PL_BUILD(builder, PL_SCF_CONDITION, .operands = pl_values_prepend(condition, operands));
}

/* Control flow */

static void for_flow(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out)
{
    uint64_t turns;
    if (!constants || !pl_scf_for_trip_count(op, &turns) || (from != op && turns > 1)) {
        pl_flow_loop(op, from, constants, out);
        return;
    }
    out->passes_values = true;
    PL_PUSH(out->targets, from == op && turns ? 0 : PL_OUTSIDE);
}

static void if_flow(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out)
{
    if (from == op)
        pl_flow_by_condition(constants, 0, 1, out);
    else
        pl_flow_choice(op, from, constants, out);
}

static void while_flow(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out)
{
    out->passes_values = true;
    if (from->kind == PL_SCF_CONDITION)
        pl_flow_by_condition(constants, 1, PL_OUTSIDE, out);
    else
        PL_PUSH(out->targets, 0);
}

static void switch_flow(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out)
{
    if (from == op && constants && pl_attr_is(constants[0], PL_ATTR_INT))
        PL_PUSH(out->targets, pl_scf_switch_region(op, constants[0]->value));
    else
        pl_flow_choice(op, from, constants, out);
}

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/scf/ops.def"
#undef PL_OP
};

const PlDialectDef pl_scf_dialect = {
    .name = "scf",
    .id = PL_DIALECT_SCF,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .canonical_patterns =
        (const PlPatternSet *const[]){&pl_scf_choice_patterns, &pl_scf_loop_patterns, NULL},
};
