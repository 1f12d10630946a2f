/* Conversion hooks that keep an op's kind and change only its types. */
#include "rewrite/conversion.h"

/* Whether a block argument of the op's regions changes type. Clears `*converts` if one cannot. */
static bool entry_args_change(PlConverter *cv, const PlOp *op, bool *converts)
{
    bool changes = false;
    PL_EACH_REGION (region, op) {
        PlValues args = region->first ? region->first->args : (PlValues){0};
        PlTypes types = {0};
        *converts &= pl_convert_types(cv, pl_value_types(args), &types);
        changes |= !pl_values_have_types(args, types);
    }
    return changes;
}

/* `counts` says how many of `operands` each of the op's own became. */
static PlOpSpec spec_with_operands(const PlOp *op, PlValues operands, PlInts counts)
{
    PlOpSpec spec = pl_op_spec(op);
    spec.operands = operands;
    if (!op->info->segments)
        return spec;
    PlFields groups = op->info->fields[PL_FIELD_OPERAND];
    spec.segments = PL_ZEROS(PlInts, groups.len);
    PL_EACH (i, groups) {
        PlSpan span = pl_op_field_span(op, &groups.data[i]);
        for (uint32_t at = span.start; at < span.start + span.len; at++)
            spec.segments.data[i] += counts.data[at];
    }
    return spec;
}

static PlInts converted_counts(PlConverter *cv, PlTypes types)
{
    PlInts counts = {0};
    PL_EACH (i, types)
        PL_PUSH(counts, pl_task_types(pl_task_of(cv), types.data[i])->len);
    return counts;
}

bool pl_retype_op(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlTypes results = {0}, operand_types = pl_op_operand_types(op);
    bool converts = pl_convert_types(cv, pl_op_result_types(op), &results);
    bool changes = entry_args_change(cv, op, &converts) ||
                   !pl_values_have_types(operands, operand_types) ||
                   !pl_values_have_types(pl_op_results(op), results);
    if (!converts || !changes)
        return false;

    PlOpSpec spec = spec_with_operands(op, operands, converted_counts(cv, operand_types));
    spec.results = results;
    PlOp *copy = pl_build(cv->builder, &spec);
    if (pl_op_has(op, PL_ISOLATED))
        pl_op_swap_bodies(copy, op);
    for (uint32_t i = 0; i < op->num_regions; i++) {
        pl_region_splice(pl_op_region(op, i), pl_op_region(copy, i), NULL);
        if (pl_op_body(copy, i))
            pl_task_convert_args(pl_task_of(cv), pl_op_body(copy, i));
    }
    return pl_convert_replace(cv, pl_op_results(copy));
}

bool pl_retype_branch(PlConverter *cv, PlOp *op, PlValues operands, PlBlocks successors,
                      const PlValues *arguments)
{
    PlTypes types = pl_op_operand_types(op);
    PlInts counts = converted_counts(cv, types);
    PL_EACH (i, successors) {
        PL_EXTEND(operands, arguments[i]);
        if (arguments[i].len == 0 ||
            PL_VEC_AT(pl_task_of(cv)->scope->blocks, successors.data[i]->id).has_converted_args)
            continue;
        PlSpan span = op->info->def->successor_operands(op, i);
        for (uint32_t at = span.start; at < span.start + span.len; at++)
            counts.data[at] = 1;
    }
    if (pl_values_have_types(operands, types))
        return false;
    PlOpSpec spec = spec_with_operands(op, operands, counts);
    return pl_convert_replace(cv, pl_op_results(pl_build(cv->builder, &spec)));
}

/* Repeats each dictionary of the `arg_attrs` or `res_attrs` of `op` as often as `counts` says. */
static void spread_attrs(PlOp *op, const char *name, PlInts counts)
{
    PlAttr *list = pl_op_attr(op, name);
    if (!list)
        return;
    PlAttrs spread = {0};
    PL_EACH (i, counts)
        for (int64_t part = 0; part < counts.data[i]; part++)
            PL_PUSH(spread, list->items.data[i]);
    pl_op_set_attr(op, name, spread.len ? pl_array_attr(pl_op_context(op), spread) : NULL);
}

bool pl_retype_function(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *type = pl_op_function_type(op);
    PlSignature signature;
    if (!pl_convert_signature(cv, type, &signature))
        return false;
    PlType *converted = pl_function_type(cv->ctx, signature.inputs, signature.results);
    if (converted == type)
        return false;

    PlOpSpec spec = pl_op_spec(op);
    PlOp *copy = pl_build(cv->builder, &spec);
    pl_op_set_attr(copy, "function_type", pl_type_attr(converted));
    spread_attrs(copy, "arg_attrs", signature.input_counts);
    PlTypes results = {0};
    if (pl_convert_types(cv, type->results, &results) && PL_LIST_EQ(results, signature.results))
        spread_attrs(copy, "res_attrs", converted_counts(cv, type->results));
    else
        pl_op_set_attr(copy, "res_attrs", NULL);

    pl_op_swap_bodies(copy, op);
    if (pl_op_body(copy, 0))
        pl_task_replace_args(pl_task_of(cv), pl_op_body(copy, 0), &signature);
    return true;
}
