/* Reading and setting an op's operands, results and attributes as lists and by name. */
#include "ir/store.h"

#define UNINITIALISED(List, count)                                                                 \
    ((List){pl_arena_alloc(pl_scratch(), (count) * sizeof(void *)), count, 0})

PlValues pl_op_operands_in(const PlOp *op, PlSpan span)
{
    PlValues values = UNINITIALISED(PlValues, span.len);
    PL_EACH (i, values)
        values.data[i] = pl_op_operand(op, span.start + i);
    return values;
}

PlValues pl_op_operands(const PlOp *op)
{
    return pl_op_operands_in(op, (PlSpan){0, op->num_operands});
}

PlValues pl_op_results(const PlOp *op)
{
    PlValues values = UNINITIALISED(PlValues, op->num_results);
    PL_EACH (i, values)
        values.data[i] = pl_op_result(op, i);
    return values;
}

PlTypes pl_value_types(PlValues values)
{
    PlTypes types = UNINITIALISED(PlTypes, values.len);
    PL_EACH (i, values)
        types.data[i] = values.data[i]->type;
    return types;
}

PlTypes pl_op_operand_types(const PlOp *op)
{
    return pl_value_types(pl_op_operands(op));
}

PlTypes pl_op_result_types(const PlOp *op)
{
    return pl_value_types(pl_op_results(op));
}

PlBlocks pl_op_successors(const PlOp *op)
{
    PlBlocks blocks = UNINITIALISED(PlBlocks, op->num_successors);
    PL_EACH (i, blocks)
        blocks.data[i] = pl_op_successor(op, i);
    return blocks;
}

PlValues pl_op_successor_operands(const PlOp *op, uint32_t successor)
{
    if (!op->info->def->successor_operands)
        return (PlValues){0};
    return pl_op_operands_in(op, op->info->def->successor_operands(op, successor));
}

uint32_t pl_op_count(const PlOp *op, PlFieldKind kind)
{
    switch (kind) {
    case PL_FIELD_OPERAND:
        return op->num_operands;
    case PL_FIELD_RESULT:
        return op->num_results;
    case PL_FIELD_REGION:
        return op->num_regions;
    case PL_FIELD_SUCCESSOR:
        return op->num_successors;
    default:
        return op->num_props;
    }
}

PlSpan pl_op_field_span(const PlOp *op, const PlField *field)
{
    const PlOpInfo *info = op->info;
    if (field->arity == PL_ONE && !field->variable_before)
        return (PlSpan){field->index, 1};
    if (field->kind == PL_FIELD_OPERAND && info->segments) {
        const int64_t *sizes = pl_op_props(op)[info->segments->index]->ints.data;
        PlSpan span = {0, (uint32_t)sizes[field->index]};
        for (uint32_t i = 0; i < field->index; i++)
            span.start += (uint32_t)sizes[i];
        return span;
    }
    uint32_t variable = info->num_variable[field->kind];
    uint32_t each = pl_op_count(op, field->kind) - (info->fields[field->kind].len - variable);
    if (variable > 1)
        each /= variable;
    return (PlSpan){field->index - field->variable_before + field->variable_before * each,
                    field->arity == PL_ONE ? 1 : each};
}

const PlField *pl_info_field(const PlOpInfo *info, PlFieldKind kind, PlStr name)
{
    PlFields fields = info->fields[kind];
    PL_EACH (i, fields)
        if (pl_str_eq(fields.data[i].name, name))
            return &fields.data[i];
    return NULL;
}

PlSpan pl_op_group_span(const PlOp *op, const char *name)
{
    const PlField *field = pl_info_field(op->info, PL_FIELD_OPERAND, pl_str(name));
    return field ? pl_op_field_span(op, field) : (PlSpan){0};
}

PlValues pl_op_group(const PlOp *op, const char *name)
{
    return pl_op_operands_in(op, pl_op_group_span(op, name));
}

PlValue *pl_op_named_operand(const PlOp *op, const char *name)
{
    PlSpan span = pl_op_group_span(op, name);
    return span.len ? pl_op_operand(op, span.start) : NULL;
}

void pl_op_set_field(PlOp *op, const PlField *field, PlValues values)
{
    PL_SCRATCH_SCOPE;
    PlSpan span = pl_op_field_span(op, field);
    uint32_t end = span.start + span.len;
    PlValues operands = pl_op_operands_in(op, (PlSpan){0, span.start});
    PL_EXTEND(operands, values);
    PL_EXTEND(operands, pl_op_operands_in(op, (PlSpan){end, op->num_operands - end}));
    pl_op_set_operands(op, operands);
    if (op->info->segments) {
        PlAttr **segments = &pl_op_props(op)[op->info->segments->index];
        PlInts sizes = {0};
        PL_EXTEND(sizes, (*segments)->ints);
        sizes.data[field->index] = values.len;
        *segments = pl_dense_array_attr((*segments)->type, sizes);
    }
}

void pl_op_set_group(PlOp *op, const char *name, PlValues values)
{
    pl_op_set_field(op, pl_info_field(op->info, PL_FIELD_OPERAND, pl_str(name)), values);
}

PlAttr *pl_op_find_attr(const PlOp *op, PlStr name)
{
    const PlField *field = pl_info_field(op->info, PL_FIELD_PROPERTY, name);
    return field ? pl_op_props(op)[field->index] : pl_dict_find(op->attrs, name);
}

void pl_op_set_attr(PlOp *op, const char *name, PlAttr *value)
{
    const PlField *field = pl_info_field(op->info, PL_FIELD_PROPERTY, pl_str(name));
    if (field)
        pl_op_props(op)[field->index] = value ?: pl_field_filler(field);
    else
        op->attrs = pl_dict_with(pl_op_context(op), op->attrs, pl_str(name), value);
}

PlType *pl_op_field_type(const PlOp *op, const PlField *field, uint32_t index)
{
    if (field->kind == PL_FIELD_PROPERTY) {
        PlAttr *attr = pl_op_props(op)[field->index];
        return attr ? attr->type : NULL;
    }
    PlSpan span = pl_op_field_span(op, field);
    uint32_t within = field->arity == PL_VARIADIC ? index : 0;
    if (within >= span.len)
        return NULL;
    const PlValue *value = field->kind == PL_FIELD_OPERAND ? pl_op_operand(op, span.start + within)
                                                           : pl_op_result(op, span.start + within);
    return value ? value->type : NULL;
}

PlType *pl_op_settled_type(const PlOp *op, const PlField *field, uint32_t index)
{
    if (!field->source)
        return field->type;
    PlType *type = pl_op_field_type(op, field->source, index);
    return type && field->derive ? field->derive->derive(type) : type;
}
