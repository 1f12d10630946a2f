/* Builders for the ops of the vector dialect. */
#include "dialect/arith/arith.h"
#include "dialect/vector/hooks.h"
#include "plumb/affine.h"

PlValue *pl_build_vector_broadcast(PlBuilder *b, PlValue *source, PlType *type)
{
    return source->type == type ? source : pl_build_cast(b, PL_VECTOR_BROADCAST, source, type);
}

PlValue *pl_build_vector_shape_cast(PlBuilder *b, PlValue *source, PlType *type)
{
    return source->type == type ? source : pl_build_cast(b, PL_VECTOR_SHAPE_CAST, source, type);
}

static PlValue *build_with_ints(PlBuilder *b, PlOpKind kind, PlValues operands, PlInts ints,
                                PlType *type)
{
    return PL_BUILD_FOLDED(b, kind, .operands = operands, .results = PL_TYPES(type),
                           .props = PL_ATTRS(pl_i64_array_attr(b->ctx, ints)));
}

PlValue *pl_build_vector_extract(PlBuilder *b, PlValue *source, PlInts position)
{
    return build_with_ints(b, PL_VECTOR_EXTRACT, PL_VALUES(source), position,
                           pl_vector_part_type(source->type, position.len));
}

PlValue *pl_build_vector_insert(PlBuilder *b, PlValue *part, PlValue *dest, PlInts position)
{
    return build_with_ints(b, PL_VECTOR_INSERT, PL_VALUES(part, dest), position, dest->type);
}

PlValue *pl_build_vector_extract_at(PlBuilder *b, PlValue *source, PlMixedList position)
{
    PlValues operands = PL_VALUES(source);
    PL_EXTEND(operands, pl_mixed_dynamics(position));
    return build_with_ints(b, PL_VECTOR_EXTRACT, operands, pl_mixed_statics(position),
                           pl_vector_part_type(source->type, position.len));
}

PlValue *pl_build_vector_insert_at(PlBuilder *b, PlValue *part, PlValue *dest, PlMixedList position)
{
    PlValues operands = PL_VALUES(part, dest);
    PL_EXTEND(operands, pl_mixed_dynamics(position));
    return build_with_ints(b, PL_VECTOR_INSERT, operands, pl_mixed_statics(position), dest->type);
}

/* `[1, 2]` or `[true, false]`: `count` integers of `type`, which are `rest` once `values` end. */
static PlAttr *int_array(PlType *type, uint32_t count, PlInts values, int64_t rest)
{
    PlAttrs items = PL_ZEROS(PlAttrs, count);
    PL_EACH (i, items)
        items.data[i] = pl_int_attr(type, i < values.len ? values.data[i] : rest);
    return pl_array_attr(type->ctx, items);
}

PlValue *pl_build_vector_extract_slice(PlBuilder *b, PlValue *source, PlInts offsets, PlInts sizes)
{
    PlType *whole = source->type, *i64 = pl_int_type(b->ctx, 64);
    PlInts shape = PL_ZEROS(PlInts, whole->shape.len);
    PL_EACH (i, shape)
        shape.data[i] = i < sizes.len ? sizes.data[i] : whole->shape.data[i];
    return PL_BUILD_FOLDED(
        b, PL_VECTOR_EXTRACT_STRIDED_SLICE, .operands = PL_VALUES(source),
        .results = PL_TYPES(pl_scalable_vector_type(shape, whole->scalable, whole->element)),
        .props =
            PL_ATTRS(int_array(i64, sizes.len, offsets, 0), int_array(i64, sizes.len, sizes, 0),
                     int_array(i64, sizes.len, (PlInts){0}, 1)));
}

PlValue *pl_build_vector_shuffle(PlBuilder *b, PlValue *v1, PlValue *v2, PlInts mask)
{
    return build_with_ints(b, PL_VECTOR_SHUFFLE, PL_VALUES(v1, v2), mask,
                           pl_shuffled_type(v1->type, mask.len));
}

PlValue *pl_build_vector_transpose(PlBuilder *b, PlValue *source, PlInts permutation)
{
    return build_with_ints(b, PL_VECTOR_TRANSPOSE, PL_VALUES(source), permutation,
                           pl_vector_with_dims(source->type, permutation));
}

PlValue *pl_build_vector_step(PlBuilder *b, int64_t lanes)
{
    PlType *type = pl_vector_type(PL_INTS(lanes), pl_index_type(b->ctx));
    return PL_BUILD_VALUE(b, PL_VECTOR_STEP, .results = PL_TYPES(type));
}

PlValue *pl_build_vector_create_mask(PlBuilder *b, PlInts shape, PlValues sizes)
{
    PlType *type = pl_vector_type(shape, pl_int_type(b->ctx, 1));
    return PL_BUILD_VALUE(b, PL_VECTOR_CREATE_MASK, .operands = sizes, .results = PL_TYPES(type));
}

PlValue *pl_build_vector_fma(PlBuilder *b, PlValue *lhs, PlValue *rhs, PlValue *acc)
{
    return PL_BUILD_VALUE(b, PL_VECTOR_FMA, .operands = PL_VALUES(lhs, rhs, acc));
}

PlValue *pl_build_vector_reduction(PlBuilder *b, PlCombiningKind kind, PlValue *vector,
                                   PlValue *acc, uint32_t fastmath)
{
    return PL_BUILD_VALUE(b, PL_VECTOR_REDUCTION,
                          .operands = acc ? PL_VALUES(vector, acc) : PL_VALUES(vector),
                          .props = PL_ATTRS(pl_enum_attr(b->ctx, &pl_vector_kind, kind),
                                            pl_enum_attr(b->ctx, &pl_fastmath_enum, fastmath)));
}

PlValue *pl_build_vector_contract(PlBuilder *b, const PlContraction *contraction)
{
    PlAttrs maps = PL_ZEROS(PlAttrs, 3), iterators = PL_ZEROS(PlAttrs, contraction->iterators.len);
    PL_EACH (i, maps)
        maps.data[i] = pl_projection_map(b->ctx, iterators.len, contraction->dims[i]);
    PL_EACH (i, iterators)
        iterators.data[i] =
            pl_enum_attr(b->ctx, &pl_vector_iterator, contraction->iterators.data[i]);
    PlValue *const *operands = contraction->operands;
    return PL_BUILD_VALUE(
        b, PL_VECTOR_CONTRACT, .operands = PL_VALUES(operands[0], operands[1], operands[2]),
        .results = PL_TYPES(operands[2]->type),
        .props = PL_ATTRS(pl_array_attr(b->ctx, maps), pl_array_attr(b->ctx, iterators),
                          pl_enum_attr(b->ctx, &pl_vector_kind, contraction->kind)));
}

PlOp *pl_build_vector_access(PlBuilder *b, PlOpKind kind, const PlVectorAccess *access)
{
    const PlOpInfo *info = pl_op_info(b->ctx, kind);
    bool writes = info->effects & PL_WRITES, is_transfer = info->segments != NULL;
    bool is_plain = kind == PL_VECTOR_LOAD || kind == PL_VECTOR_STORE;
    PlValue *data = writes ? access->stored : access->pass_thru;
    PlType *type = data ? data->type : access->type, *base = access->base->type;

    PlOpSpec spec = {.info = info};
    if (!writes || pl_type_is_tensor(base))
        PL_PUSH(spec.results, writes ? base : type);
    if (writes && (is_plain || is_transfer))
        PL_PUSH(spec.operands, data);
    PL_PUSH(spec.operands, access->base);
    PL_EXTEND(spec.operands, access->indices);
    if (kind == PL_VECTOR_GATHER || kind == PL_VECTOR_SCATTER)
        PL_PUSH(spec.operands, access->offsets);
    if (kind == PL_VECTOR_TRANSFER_READ)
        PL_PUSH(spec.operands, access->padding);
    if (!is_plain && access->mask)
        PL_PUSH(spec.operands, access->mask);
    if (!is_plain && !is_transfer)
        PL_PUSH(spec.operands, data);

    int64_t count = access->indices.len, masks = access->mask != NULL;
    PlInts segments = writes ? PL_INTS(1, 1, count, masks) : PL_INTS(1, count, 1, masks);
    if (is_transfer) {
        PlAttr *map = access->map ?: pl_transfer_default_map(base, type);
        PL_PUSH(spec.props, map);
        PL_PUSH(spec.props,
                int_array(pl_int_type(b->ctx, 1), map->exprs.len, access->in_bounds, 0));
        spec.segments = segments;
    } else {
        PL_PUSH(spec.props, access->alignment);
        if (is_plain && access->is_nontemporal)
            PL_PUSH(spec.props, pl_bool_attr(b->ctx, true));
    }
    return pl_build(b, &spec);
}
