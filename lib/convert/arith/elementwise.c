/* Unrolling n-D vectors, one-to-one lowering, and computing in wider floats. */
#include "convert/arith/elementwise.h"

#include "dialect/vector/vector.h"

/* Unrolling */

enum { MAX_RESULTS = 2 };

static bool is_array(PlType *type)
{
    return type->def == &pl_llvm_array_def;
}

static bool unroll(PlConverter *cv, const PlOp *op, PlValues operands, PlTypes types,
                   PlRowLowering *lower)
{
    PlInts shape = pl_op_result_type(op, 0)->shape, outer = PL_SLICE(shape, 0, shape.len - 1);
    if ((uint64_t)pl_shape_count(outer) > PL_MAX_UNROLLED)
        return pl_convert_decline(cv, "its vectors have too many rows to unroll");

    PlValues results = PL_ZEROS(PlValues, types.len), rows = PL_ZEROS(PlValues, operands.len);
    PlInts position = PL_ZEROS(PlInts, outer.len);
    PL_EACH (i, types) {
        results.data[i] = pl_llvm_poison(cv, types.data[i]);
        types.data[i] = pl_llvm_member_type(types.data[i], position);
    }
    do {
        PlValue *lowered[MAX_RESULTS];
        PL_EACH (i, operands)
            rows.data[i] = pl_llvm_extract(cv, operands.data[i], position);
        lower(cv, op, rows, types, lowered);
        PL_EACH (i, results)
            results.data[i] = pl_llvm_insert(cv, results.data[i], lowered[i], position);
    } while (pl_next_position(position, outer));
    return pl_convert_replace(cv, results);
}

bool pl_lower_rows(PlConverter *cv, const PlOp *op, PlValues operands, PlRowLowering *lower)
{
    PlType *converted[MAX_RESULTS];
    PlTypes types = {converted, op->num_results};
    PL_EACH (i, types)
        converted[i] = pl_convert_type(cv, pl_op_result_type(op, i));
    /* A select with one condition takes any type whole. */
    if (is_array(operands.data[0]->type))
        return unroll(cv, op, operands, types, lower);
    PlValue *results[MAX_RESULTS];
    lower(cv, op, operands, types, results);
    return pl_convert_replace(cv, (PlValues){results, types.len});
}

/* One op for one op */

PlAttr *pl_lower_property(PlContext *ctx, PlAttr *source, const PlField *target)
{
    /* No flag that would make a result poison is set. */
    if (!source)
        return strcmp(target->class_name, "bool") == 0 ? pl_bool_attr(ctx, false) : NULL;
    if (!target->enum_def)
        return source;
    int64_t value = source->value;
    if (source->enum_def && value == 0)
        return NULL;
    /* LLVM has `reassoc` last, and arith has it first. */
    if (source->enum_def == &pl_fastmath_enum)
        value = value >> 1 | (value & PL_FAST_REASSOC ? PL_LLVM_REASSOC : 0);
    return pl_enum_value_attr(ctx, target->enum_def, value);
}

static void lower_row_directly(PlConverter *cv, const PlOp *op, PlValues operands, PlTypes types,
                               PlValue **results)
{
    const PlOpInfo *info = pl_op_info(cv->ctx, *(const PlOpKind *)cv->data);
    PlFields fields = info->fields[PL_FIELD_PROPERTY];
    PlAttr *props[2];
    PL_EACH (i, fields)
        props[i] = pl_lower_property(cv->ctx, i < op->num_props ? pl_op_props(op)[i] : NULL,
                                     &fields.data[i]);
    PlOpSpec spec = {
        .info = info, .operands = operands, .results = types, .props = {props, fields.len}};
    results[0] = pl_op_result(pl_build(cv->builder, &spec), 0);
}

bool pl_lower_directly(PlConverter *cv, PlOp *op, PlValues operands)
{
    return pl_lower_rows(cv, op, operands, lower_row_directly);
}

/* Promotion */

/* A format with so many more digits that computing in it, and rounding again, changes nothing. */
static PlFloatKind roomy_kind(const PlOp *op, PlFloatKind kind)
{
    bool has_wide_range = kind == PL_TF32 || kind == PL_F8E8M0FNU;
    return has_wide_range || op->num_operands == 3 ? PL_F64 : PL_F32;
}

bool pl_promote_floats(PlConverter *cv, PlOp *op)
{
    PlType *result = pl_op_result_type(op, 0);
    bool yields_float = pl_type_scalar(result)->kind == PL_TYPE_FLOAT;
    PlType *narrow = pl_type_scalar(yields_float ? result : pl_op_operand_type(op, 0));
    if (!(*(const uint32_t *)cv->data >> narrow->float_kind & 1))
        return false;

    PlBuilder *b = cv->builder;
    PlType *wide = pl_float_type(cv->ctx, roomy_kind(op, narrow->float_kind));
    PlOpSpec spec = pl_op_spec(op);
    PL_EACH (i, spec.operands) {
        PlValue *operand = spec.operands.data[i];
        if (pl_type_scalar(operand->type) == narrow)
            spec.operands.data[i] =
                pl_build_float_cast(b, operand, pl_type_with_element(operand->type, wide));
    }
    if (yields_float)
        spec.results.data[0] = pl_type_with_element(result, wide);
    PlValue *value = pl_build_folded(b, &spec);
    return pl_convert_replace_with(cv, yields_float ? pl_build_nearest(b, value, result) : value);
}

/* Builders for expansions */

PlValue *pl_build_with_fastmath(PlBuilder *builder, PlOpKind kind, PlValues operands,
                                const PlOp *like)
{
    PlAttr *flags = pl_enum_attr(builder->ctx, &pl_fastmath_enum, pl_op_fastmath(like));
    return PL_BUILD_FOLDED(builder, kind, .operands = operands, .props = PL_ATTRS(flags));
}

PlValue *pl_build_with_int(PlBuilder *builder, PlOpKind kind, PlValue *lhs, int64_t constant)
{
    return pl_build_binary(builder, kind, lhs, pl_build_int(builder, lhs->type, constant));
}

PlValue *pl_build_cmpi_with_int(PlBuilder *builder, PlIntPredicate predicate, PlValue *lhs,
                                int64_t constant)
{
    return pl_build_cmpi(builder, predicate, lhs, pl_build_int(builder, lhs->type, constant));
}
