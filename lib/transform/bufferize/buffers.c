/* Allocating and looping over memrefs of any shape. */
#include "transform/bufferize/buffers.h"

#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"

PlValue *pl_build_buffer(PlBuilder *builder, PlType *type, PlMixedList sizes, int64_t alignment)
{
    PlValue *buffer =
        pl_build_alloc(builder, type, pl_build_dynamic_sizes(builder, sizes, type->shape));
    if (alignment)
        pl_op_set_attr(pl_value_def(buffer), "alignment", pl_i64_attr(builder->ctx, alignment));
    return buffer;
}

static PlValue *build_row(PlBuilder *builder, PlValue *length, PlType *element, PlAttr *space,
                          int64_t alignment)
{
    PlMixed size = pl_mixed_opaque(length);
    return pl_build_buffer(builder, pl_memref_type(PL_INTS(PL_DYNAMIC), element, NULL, space),
                           (PlMixedList){&size, 1}, alignment);
}

/* The number of elements. The sizes are also stored in `shape`, unless that is NULL. */
static PlValue *build_count(PlBuilder *builder, PlValue *memref, PlValue *rank, PlValue *shape)
{
    PlValue *one = pl_build_index(builder, 1);
    PlOp *loop = pl_build_scf_for(builder, pl_build_index(builder, 0), rank, one, PL_VALUES(one));
    PlBuilder inside = pl_builder_inside(builder, loop, 0);
    PlValue *dim = pl_block_arg(inside.block, 0), *product = pl_block_arg(inside.block, 1);
    PlValue *size = PL_BUILD_VALUE(&inside, PL_MEMREF_DIM, .operands = PL_VALUES(memref, dim));
    if (shape)
        pl_build_store(&inside, size, shape, PL_VALUES(dim));
    pl_build_scf_yield(&inside, PL_VALUES(pl_build_binary(&inside, PL_ARITH_MULI, product, size)));
    return pl_op_result(loop, 0);
}

PlValue *pl_build_buffer_like(PlBuilder *builder, PlValue *like, PlType *element, PlAttr *space,
                              int64_t alignment)
{
    if (like->type->kind == PL_TYPE_MEMREF)
        return pl_build_buffer(builder, pl_memref_type(like->type->shape, element, NULL, space),
                               pl_build_sizes(builder, &pl_memref_family, like), alignment);
    PlValue *rank = pl_build_unary(builder, PL_MEMREF_RANK, like);
    PlValue *shape = build_row(builder, rank, rank->type, NULL, 0);
    PlValue *row =
        build_row(builder, build_count(builder, like, rank, shape), element, space, alignment);
    PlValue *buffer = PL_BUILD_VALUE(builder, PL_MEMREF_RESHAPE, .operands = PL_VALUES(row, shape),
                                     .results = PL_TYPES(pl_unranked_memref_type(element, space)));
    pl_build_dealloc(builder, shape);
    return buffer;
}

PlValue *pl_build_flattened(PlBuilder *builder, PlValue *memref)
{
    PlValue *rank = pl_build_unary(builder, PL_MEMREF_RANK, memref);
    PlMixed start = pl_mixed_int(0), stride = pl_mixed_int(1);
    PlMixed count = pl_mixed_opaque(build_count(builder, memref, rank, NULL));
    PlType *type = memref->type;
    return pl_build_slice_op(builder, PL_MEMREF_REINTERPRET_CAST, memref,
                             (PlSlice){{&start, 1}, {&count, 1}, {&stride, 1}},
                             pl_memref_type(PL_INTS(PL_DYNAMIC), type->element, NULL, type->space));
}

PlValues pl_build_position_loops(PlBuilder *builder, PlValue *memref, PlBuilder *inside)
{
    PlValues position = PL_ZEROS(PlValues, memref->type->shape.len);
    *inside = *builder;
    if (!position.len)
        return position;
    PlValue *zero = pl_build_index(builder, 0), *one = pl_build_index(builder, 1);
    PlValues sizes = PL_ZEROS(PlValues, position.len);
    PL_EACH (i, sizes)
        sizes.data[i] = pl_build_dim(builder, memref, i);
    PL_EACH (i, position) {
        *inside = pl_builder_inside(
            inside, pl_build_scf_for(inside, zero, sizes.data[i], one, (PlValues){0}), 0);
        position.data[i] = pl_block_arg(inside->block, 0);
        pl_builder_set_before(inside, pl_build_scf_yield(inside, (PlValues){0}));
    }
    return position;
}

void pl_build_fill(PlBuilder *builder, PlValue *element, PlValue *memref)
{
    PlBuilder inside;
    PlValues position = pl_build_position_loops(builder, memref, &inside);
    pl_build_store(&inside, element, memref, position);
}
