/* Expands the ops that make masks, vector.step, and vector.mask. */
#include "convert/vector/rows.h"

static PlValue *build_lane_numbers(PlBuilder *b, PlType *row)
{
    PlAttrs numbers = PL_ZEROS(PlAttrs, pl_row_length(row));
    PL_EACH (i, numbers)
        numbers.data[i] = pl_int_attr(row->element, i);
    return pl_build_constant(b, pl_dense_attr_of(row, numbers));
}

static bool expand_step(PlConverter *cv, PlOp *op)
{
    return pl_can_unroll(cv, op) &&
           pl_convert_replace_with(cv, build_lane_numbers(cv->builder, pl_op_result_type(op, 0)));
}

/* The first `count` lanes. Once clamped, any count can be compared in narrow lanes. */
static PlValue *build_prefix(PlBuilder *b, PlValue *count, PlType *mask)
{
    PlType *i32 = pl_int_type(b->ctx, 32), *numbers = pl_type_with_element(mask, i32);
    count = pl_build_binary(b, PL_ARITH_MINSI, count, pl_build_index(b, pl_row_length(mask)));
    count = pl_build_binary(b, PL_ARITH_MAXSI, count, pl_build_index(b, 0));
    PlValue *limit = pl_build_vector_broadcast(b, pl_build_int_cast(b, count, i32, true), numbers);
    return pl_build_cmpi(b, PL_CMPI_SGT, limit, build_lane_numbers(b, numbers));
}

static bool expand_box_mask(PlConverter *cv, PlOp *op)
{
    if (!pl_can_unroll(cv, op))
        return false;
    PlBuilder *b = cv->builder;
    PlValues sizes = pl_op_operands(op);
    if (op->kind == PL_VECTOR_CONSTANT_MASK)
        PL_EACH (i, pl_op_props(op)[0]->ints)
            PL_PUSH(sizes, pl_build_index(b, pl_op_props(op)[0]->ints.data[i]));

    PlType *type = pl_op_result_type(op, 0);
    PlValue *prefix = build_prefix(b, sizes.data[sizes.len - 1], pl_row_type(type));
    PlInts outer = pl_outer_shape(type), position = PL_ZEROS(PlInts, outer.len);
    PlValue *none = outer.len ? pl_build_int(b, prefix->type, 0) : NULL;
    PlValues rows = {0};
    do {
        PlValue *row = prefix;
        PL_EACH (i, position) {
            PlValue *index = pl_build_index(b, position.data[i]);
            row =
                pl_build_select(b, pl_build_cmpi(b, PL_CMPI_SGT, sizes.data[i], index), row, none);
        }
        PL_PUSH(rows, row);
    } while (pl_next_position(position, outer));
    return pl_convert_replace_with(cv, pl_build_from_rows(b, type, rows));
}

static bool expand_mask(PlConverter *cv, PlOp *op)
{
    const PlOp *masked = pl_op_body(op, 0)->first;
    PlValue *mask = pl_op_operand(op, 0),
            *pass_thru = op->num_operands > 1 ? pl_op_operand(op, 1) : NULL;
    if (!pl_can_unroll(cv, op))
        return false;
    if (pl_is_vector_access(masked))
        return pl_expand_masked_access(cv, masked, mask, pass_thru);
    if (masked->kind != PL_VECTOR_YIELD)
        return pl_expand_combining(cv, masked, mask);
    if (!pass_thru)
        return pl_convert_replace(cv, pl_op_operands(masked));
    if (!pl_type_is_vector(pass_thru->type) || pl_mask_type(pass_thru->type) != mask->type)
        return pl_convert_decline(cv, "its mask and its pass-through differ in shape");
    return pl_convert_replace_with(
        cv, pl_build_select(cv->builder, mask, pl_op_operand(masked, 0), pass_thru));
}

static const PlConvertPattern patterns[] = {
    {PL_VECTOR_STEP, .expand = expand_step},
    {PL_VECTOR_CONSTANT_MASK, .expand = expand_box_mask},
    {PL_VECTOR_CREATE_MASK, .expand = expand_box_mask},
};

const PlConvertSet pl_vector_mask_making_expansions = {PL_PATTERNS(patterns)};

static const PlConvertPattern masking[] = {{PL_VECTOR_MASK, .expand = expand_mask}};

const PlConvertSet pl_vector_mask_expansions = {PL_PATTERNS(masking)};
