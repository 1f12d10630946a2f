/* Partly static numbers, arithmetic on them, and slices made of them. */
#include "dialect/mixed.h"

#include "dialect/arith/arith.h"

PlMixed pl_mixed_of(PlValue *value)
{
    PlMixed mixed = pl_mixed_opaque(value);
    int64_t constant;
    if (pl_value_int(value, &constant))
        mixed.constant = constant;
    return mixed;
}

/* Takes the values that it uses from the front of `values`. */
static PlMixedList take_list(PlInts statics, PlValues *values)
{
    PlMixedList list = PL_ZEROS(PlMixedList, statics.len);
    PL_EACH (i, statics) {
        list.data[i].constant = statics.data[i];
        if (statics.data[i] == PL_DYNAMIC && values->len) {
            list.data[i].value = values->data[0];
            *values = PL_SLICE(*values, 1, values->len - 1);
        }
    }
    return list;
}

PlMixedList pl_mixed_list(PlInts statics, PlValues values)
{
    return take_list(statics, &values);
}

PlInts pl_mixed_statics(PlMixedList list)
{
    PlInts statics = PL_ZEROS(PlInts, list.len);
    PL_EACH (i, list)
        statics.data[i] = list.data[i].constant;
    return statics;
}

PlValues pl_mixed_dynamics(PlMixedList list)
{
    PlValues values = {0};
    PL_EACH (i, list)
        if (!pl_mixed_is_known(list.data[i]))
            PL_PUSH(values, list.data[i].value);
    return values;
}

static PlMixed resolved(PlMixed mixed)
{
    return pl_mixed_is_known(mixed) || !mixed.value ? mixed : pl_mixed_of(mixed.value);
}

bool pl_mixed_absorb_constants(PlMixedList list, int64_t least)
{
    bool changed = false;
    PL_EACH (i, list) {
        PlMixed entry = resolved(list.data[i]);
        if (entry.constant != list.data[i].constant && entry.constant >= least) {
            list.data[i] = entry;
            changed = true;
        }
    }
    return changed;
}

bool pl_mixed_equal(PlMixed a, PlMixed b)
{
    a = resolved(a);
    b = resolved(b);
    return pl_mixed_is_known(a) ? a.constant == b.constant : a.value && a.value == b.value;
}

bool pl_mixed_is(PlMixed mixed, int64_t constant)
{
    return resolved(mixed).constant == constant;
}

PlStatus pl_mixed_verify(const PlOp *op, const char *name, PlAttr *statics, uint32_t length)
{
    if (statics->ints.len != length)
        return pl_op_error(op, "needs %u entries in '%s', has %u", length, name, statics->ints.len);
    uint32_t dynamic = pl_count_dynamic(statics->ints), given = pl_op_group_span(op, name).len;
    if (dynamic != given)
        return pl_op_error(op, "has %u dynamic entries in '%s', but %u operands for them", dynamic,
                           name, given);
    return PL_OK;
}

/* Arithmetic */

static PlValue *arith_if_unit(PlBuilder *builder, PlValue *size, PlValue *a, PlValue *b)
{
    PlValue *is_unit = pl_build_cmpi(builder, PL_CMPI_EQ, size, pl_build_index(builder, 1));
    return pl_build_select(builder, is_unit, a, b);
}

PlIndexMath pl_arith_index_math(PlBuilder *builder)
{
    static const PlIndexOps ops = {PL_ARITH_CONSTANT, PL_ARITH_ADDI, PL_ARITH_MULI, arith_if_unit};
    return (PlIndexMath){builder, &ops, pl_index_type(builder->ctx)};
}

PlValue *pl_mixed_value(const PlIndexMath *math, PlMixed mixed)
{
    if (mixed.value)
        return mixed.value;
    return PL_BUILD_VALUE(math->builder, math->ops->constant, .results = PL_TYPES(math->type),
                          .props = PL_ATTRS(pl_int_attr(math->type, mixed.constant)));
}

static PlMixed build_commutative(const PlIndexMath *math, PlOpKind kind, PlMixed a, PlMixed b)
{
    bool swap = pl_mixed_is_known(a); /* Constants go on the right. */
    PlValue *lhs = pl_mixed_value(math, swap ? b : a), *rhs = pl_mixed_value(math, swap ? a : b);
    return pl_mixed_opaque(pl_build_binary(math->builder, kind, lhs, rhs));
}

PlMixed pl_mixed_add(const PlIndexMath *math, PlMixed a, PlMixed b)
{
    if (math->builder)
        a = resolved(a), b = resolved(b);
    if (a.constant == 0 || b.constant == 0)
        return a.constant == 0 ? b : a;
    PlMixed sum = pl_mixed_int(pl_size_add(a.constant, b.constant));
    if (pl_mixed_is_known(sum) || !math->builder)
        return sum;
    return build_commutative(math, math->ops->add, a, b);
}

PlMixed pl_mixed_mul(const PlIndexMath *math, PlMixed a, PlMixed b)
{
    if (math->builder)
        a = resolved(a), b = resolved(b);
    if (a.constant == 0 || b.constant == 1)
        return a;
    if (b.constant == 0 || a.constant == 1)
        return b;
    PlMixed product = pl_mixed_int(pl_size_mul(a.constant, b.constant));
    if (pl_mixed_is_known(product) || !math->builder)
        return product;
    return build_commutative(math, math->ops->mul, a, b);
}

PlMixed pl_mixed_product(const PlIndexMath *math, PlMixedList factors)
{
    PlMixed product = pl_mixed_int(1);
    PL_EACH (i, factors)
        product = pl_mixed_mul(math, product, factors.data[i]);
    return product;
}

PlMixed pl_mixed_if_unit(const PlIndexMath *math, PlMixed size, PlMixed a, PlMixed b)
{
    if (pl_mixed_is_known(size))
        return size.constant == 1 ? a : b;
    if (!math->builder)
        return pl_mixed_int(PL_DYNAMIC);
    PlValue *if_unit = pl_mixed_value(math, a), *otherwise = pl_mixed_value(math, b);
    return pl_mixed_opaque(math->ops->if_unit(math->builder, size.value, if_unit, otherwise));
}

/* Slices */

PlSlice pl_op_slice_with(const PlOp *op, PlValues operands)
{
    PlAttr **statics = pl_op_props(op);
    uint32_t leading = op->info->fields[PL_FIELD_OPERAND].len - 3;
    PlValues rest = PL_SLICE(operands, leading, operands.len - leading);
    PlSlice slice;
    slice.offsets = take_list(statics[0]->ints, &rest);
    slice.sizes = take_list(statics[1]->ints, &rest);
    slice.strides = take_list(statics[2]->ints, &rest);
    return slice;
}

PlSlice pl_op_slice(const PlOp *op)
{
    return pl_op_slice_with(op, pl_op_operands(op));
}

bool pl_slice_absorb_constants(PlSlice slice)
{
    bool offsets = pl_mixed_absorb_constants(slice.offsets, 0);
    bool sizes = pl_mixed_absorb_constants(slice.sizes, 0);
    return pl_mixed_absorb_constants(slice.strides, INT64_MIN) || offsets || sizes;
}

PlValue *pl_build_slice_op(PlBuilder *builder, PlOpKind kind, PlValue *source, PlSlice slice,
                           PlType *type)
{
    return pl_op_result(
        pl_build_with_slice(builder, kind, PL_VALUES(source), slice, PL_TYPES(type)), 0);
}

bool pl_slices_equal(PlSlice a, PlSlice b)
{
    if (a.sizes.len != b.sizes.len)
        return false;
    PL_EACH (i, a.sizes)
        if (!pl_mixed_equal(a.offsets.data[i], b.offsets.data[i]) ||
            !pl_mixed_equal(a.sizes.data[i], b.sizes.data[i]) ||
            !pl_mixed_equal(a.strides.data[i], b.strides.data[i]))
            return false;
    return true;
}

PlOp *pl_build_with_slice(PlBuilder *builder, PlOpKind kind, PlValues leading, PlSlice slice,
                          PlTypes results)
{
    const PlMixedList lists[] = {slice.offsets, slice.sizes, slice.strides};
    PlOpSpec spec = {.kind = kind, .results = results};
    PL_EACH (i, leading) {
        PL_PUSH(spec.operands, leading.data[i]);
        PL_PUSH(spec.segments, 1);
    }
    for (size_t i = 0; i < PL_COUNT(lists); i++) {
        PlValues dynamics = pl_mixed_dynamics(lists[i]);
        PL_EXTEND(spec.operands, dynamics);
        PL_PUSH(spec.segments, dynamics.len);
        PL_PUSH(spec.props, pl_i64_array_attr(builder->ctx, pl_mixed_statics(lists[i])));
    }
    return pl_build(builder, &spec);
}

PlStatus pl_verify_not_negative(const PlOp *op, const char *name, PlInts statics)
{
    PL_EACH (i, statics)
        if (statics.data[i] < 0 && statics.data[i] != PL_DYNAMIC)
            return pl_op_error(op, "entry %u of '%s' is negative", i, name);
    return PL_OK;
}

PlStatus pl_verify_slice(const PlOp *op, uint32_t num_offsets, uint32_t rank)
{
    PlAttr **statics = pl_op_props(op);
    PL_TRY(pl_mixed_verify(op, "offsets", statics[0], num_offsets));
    PL_TRY(pl_mixed_verify(op, "sizes", statics[1], rank));
    PL_TRY(pl_mixed_verify(op, "strides", statics[2], rank));
    PL_TRY(pl_verify_not_negative(op, "offsets", statics[0]->ints));
    return pl_verify_not_negative(op, "sizes", statics[1]->ints);
}

int64_t pl_slice_overrun(PlSlice slice, PlInts shape)
{
    PL_EACH (i, shape) {
        int64_t limit = shape.data[i], first = slice.offsets.data[i].constant;
        int64_t size = slice.sizes.data[i].constant, stride = slice.strides.data[i].constant;
        if (limit == PL_DYNAMIC || first == PL_DYNAMIC)
            continue;
        if (first >= limit)
            return i;
        if (size != PL_DYNAMIC && stride != PL_DYNAMIC &&
            first + (__int128)(size - 1) * stride >= limit)
            return i;
    }
    return -1;
}
