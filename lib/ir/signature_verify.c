/* Checks an op against its signature. */
#include "ir/signature.h"
#include "ir/store.h"
#include "plumb/text.h"

static const char *const nouns[PL_FIELD_KIND_COUNT] = {
    [PL_FIELD_OPERAND] = "operand",     [PL_FIELD_RESULT] = "result",
    [PL_FIELD_PROPERTY] = "attribute",  [PL_FIELD_REGION] = "region",
    [PL_FIELD_SUCCESSOR] = "successor",
};

static PlStatus verify_properties(const PlOp *op)
{
    PlFields fields = op->info->fields[PL_FIELD_PROPERTY];
    PL_EACH (i, fields) {
        const PlField *field = &fields.data[i];
        PlAttr *attr = pl_op_props(op)[i];
        if (!attr && field->arity == PL_ONE)
            return pl_op_error(op, "requires attribute '%s'", field->name.data);
        if (attr && attr != field->default_value && !pl_field_accepts_attr(field, attr))
            return pl_op_error(op, "attribute '%s' must be %s, but is %s", field->name.data,
                               pl_field_description(field), pl_attr_text(attr));
    }
    return PL_OK;
}

static PlStatus verify_segments(const PlOp *op)
{
    PlFields fields = op->info->fields[PL_FIELD_OPERAND];
    PlInts sizes = pl_op_props(op)[op->info->segments->index]->ints;
    if (sizes.len != fields.len)
        return pl_op_error(op, "'operandSegmentSizes' must have %u elements, but has %u",
                           fields.len, sizes.len);
    int64_t total = 0;
    PL_EACH (i, fields) {
        PlArity arity = fields.data[i].arity;
        int64_t size = sizes.data[i];
        if (size < (arity == PL_ONE) || (arity != PL_VARIADIC && size > 1))
            return pl_op_error(op, "operand group '%s' cannot have %lld operands",
                               fields.data[i].name.data, (long long)size);
        total += size;
    }
    if (total != op->num_operands)
        return pl_op_error(op, "has %u operands, but 'operandSegmentSizes' adds up to %lld",
                           op->num_operands, (long long)total);
    return PL_OK;
}

static PlStatus verify_count(const PlOp *op, PlFieldKind kind)
{
    PlFields fields = op->info->fields[kind];
    uint32_t variable = op->info->num_variable[kind], fixed = fields.len - variable;
    uint32_t count = pl_op_count(op, kind);
    if (count == fixed)
        return PL_OK;
    const char *noun = nouns[kind];
    if (count < fixed || !variable)
        return pl_op_error(op, "requires %s%u %s%s, but has %u", variable ? "at least " : "", fixed,
                           noun, fixed == 1 ? "" : "s", count);
    if ((count - fixed) % variable)
        return pl_op_error(op, "requires %s groups of equal size", noun);
    PL_EACH (i, fields)
        if (fields.data[i].arity == PL_OPTIONAL && count - fixed > variable)
            return pl_op_error(op, "requires at most %u %ss, but has %u", fields.len, noun, count);
    return PL_OK;
}

static PlStatus verify_settled(const PlOp *op, const PlField *field, uint32_t index, PlType *type)
{
    PlType *expected = pl_op_settled_type(op, field, index);
    const PlField *source = field->source;
    if (type == expected || !pl_op_field_type(op, source, index))
        return PL_OK;
    if (!expected)
        return pl_op_error(op, "no type for %s '%s' follows from that of '%s'", nouns[field->kind],
                           field->name.data, source->name.data);
    return pl_op_error(op, "%s '%s' has type '%s', but '%s' requires '%s'", nouns[field->kind],
                       field->name.data, pl_type_text(type), source->name.data,
                       pl_type_text(expected));
}

/* Checks either the fields that have a rule, or those whose types follow from them. */
static PlStatus verify_types(const PlOp *op, PlFieldKind kind, bool derived)
{
    PlFields fields = op->info->fields[kind];
    PL_EACH (i, fields) {
        const PlField *field = &fields.data[i], *source = field->source;
        if (derived != (source != NULL))
            continue;
        PlSpan span = pl_op_field_span(op, field);
        if (source && field->arity == PL_VARIADIC && source->arity == PL_VARIADIC &&
            pl_op_field_span(op, source).len != span.len)
            return pl_op_error(op, "requires as many '%s' as '%s'", field->name.data,
                               source->name.data);
        for (uint32_t j = 0; j < span.len; j++) {
            uint32_t at = span.start + j;
            PlType *type =
                kind == PL_FIELD_OPERAND ? pl_op_operand_type(op, at) : pl_op_result_type(op, at);
            if (derived)
                PL_TRY(verify_settled(op, field, j, type));
            else if (type != field->type && !pl_field_accepts_type(field, type))
                return pl_op_error(op, "%s #%u must be %s, but got '%s'", nouns[kind], at,
                                   pl_field_description(field), pl_type_text(type));
        }
    }
    return PL_OK;
}

static PlStatus verify_block_counts(const PlOp *op)
{
    PlFields fields = op->info->fields[PL_FIELD_REGION];
    PL_EACH (i, fields) {
        const PlField *field = &fields.data[i];
        PlSpan span = pl_op_field_span(op, field);
        for (uint32_t at = span.start; at < span.start + span.len; at++) {
            const PlRegion *region = pl_op_region(op, at);
            if (field->min_blocks && !region->first)
                return pl_op_error(op, "region #%u ('%s') needs a block", at, field->name.data);
            if (field->max_blocks == 1 && region->first != region->last)
                return pl_op_error(op, "region #%u ('%s') may have only one block", at,
                                   field->name.data);
        }
    }
    return PL_OK;
}

PlStatus pl_signature_verify(const PlOp *op)
{
    PL_TRY(verify_count(op, PL_FIELD_REGION));
    PL_TRY(verify_count(op, PL_FIELD_RESULT));
    PL_TRY(verify_count(op, PL_FIELD_SUCCESSOR));
    PL_TRY(verify_properties(op));
    PL_TRY(op->info->segments ? verify_segments(op) : verify_count(op, PL_FIELD_OPERAND));
    PL_TRY(verify_types(op, PL_FIELD_OPERAND, false));
    PL_TRY(verify_types(op, PL_FIELD_RESULT, false));
    PL_TRY(verify_types(op, PL_FIELD_OPERAND, true));
    PL_TRY(verify_types(op, PL_FIELD_RESULT, true));
    return verify_block_counts(op);
}
