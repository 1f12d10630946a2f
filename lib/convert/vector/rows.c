/* Taking vectors apart into rows and scalars, and putting them together. */
#include "convert/vector/rows.h"

#include "convert/arith/elementwise.h"
#include "dialect/ub/ub.h"

static PlType *type_at(const PlOp *op, uint32_t index)
{
    return index < op->num_operands ? pl_op_operand_type(op, index)
                                    : pl_op_result_type(op, index - op->num_operands);
}

bool pl_op_has_scalable_type(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands + op->num_results; i++)
        if (type_at(op, i)->scalable)
            return true;
    return false;
}

bool pl_can_unroll(PlConverter *cv, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands + op->num_results; i++) {
        PlType *type = type_at(op, i);
        if (pl_type_is_vector(type) && (uint64_t)pl_shape_count(type->shape) > PL_MAX_UNROLLED)
            return pl_convert_decline(cv, "its vectors have too many elements");
    }
    return !pl_op_has_scalable_type(op) && !pl_vector_masking_op(op);
}

PlType *pl_row_type(PlType *vector)
{
    return pl_vector_type(PL_INTS(pl_row_length(vector)), vector->element);
}

PlValue *pl_build_row(PlBuilder *b, PlValue *vector, int64_t index)
{
    PlType *type = vector->type;
    if (type->shape.len == 1)
        return vector;
    PlValue *part = pl_build_vector_extract(b, vector, pl_position_of(pl_outer_shape(type), index));
    return type->shape.len ? part : pl_build_vector_broadcast(b, part, pl_row_type(type));
}

PlValues pl_build_rows(PlBuilder *b, PlValue *vector)
{
    PlValues rows = PL_ZEROS(PlValues, vector ? pl_shape_count(pl_outer_shape(vector->type)) : 0);
    PL_EACH (i, rows)
        rows.data[i] = pl_build_row(b, vector, i);
    return rows;
}

/* Inserts `parts` into poison, at each position in `shape`. */
static PlValue *assemble(PlBuilder *b, PlType *type, PlInts shape, PlValue **parts)
{
    PlValue *whole = pl_build_poison(b, type);
    PlInts position = PL_ZEROS(PlInts, shape.len);
    do
        whole = pl_build_vector_insert(b, *parts++, whole, position);
    while (pl_next_position(position, shape));
    return whole;
}

PlValue *pl_build_from_rows(PlBuilder *b, PlType *type, PlValues rows)
{
    if (type->shape.len == 0)
        return pl_build_vector_broadcast(b, pl_build_vector_extract(b, rows.data[0], PL_INTS(0)),
                                         type);
    return type->shape.len == 1 ? rows.data[0] : assemble(b, type, pl_outer_shape(type), rows.data);
}

PlValues pl_build_scalars(PlBuilder *b, PlValue *value)
{
    PlValues scalars = {0};
    if (!pl_type_is_vector(value->type)) {
        PL_PUSH(scalars, value);
        return scalars;
    }
    PlValues rows = pl_build_rows(b, value);
    PL_EACH (i, rows)
        for (int64_t lane = 0; lane < pl_row_length(value->type); lane++)
            PL_PUSH(scalars, pl_build_vector_extract(b, rows.data[i], PL_INTS(lane)));
    return scalars;
}

PlValue *pl_build_from_scalars(PlBuilder *b, PlType *type, PlValues scalars)
{
    if (!pl_type_is_vector(type))
        return scalars.data[0];
    PlType *row = pl_row_type(type);
    int64_t length = pl_row_length(type);
    PlValues rows = PL_ZEROS(PlValues, scalars.len / length);
    PL_EACH (i, rows)
        rows.data[i] = assemble(b, row, row->shape, scalars.data + i * length);
    return pl_build_from_rows(b, type, rows);
}
