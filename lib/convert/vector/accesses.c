/* Expands transfers, and accesses of higher rank, into accesses of single rows. */
#include "convert/vector/rows.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"

/* Rows */

static PlValue *add_constant(PlBuilder *b, PlValue *index, int64_t offset)
{
    return offset ? pl_build_binary(b, PL_ARITH_ADDI, index, pl_build_index(b, offset)) : index;
}

/* `indices`, moved by `position.data[i]` along each `dims.data[i]` that is not -1. */
static PlValues moved_indices(PlBuilder *b, PlValues indices, PlInts dims, PlInts position)
{
    PlValues moved = {0};
    PL_EXTEND(moved, indices);
    PL_EACH (i, position)
        if (dims.data[i] >= 0)
            moved.data[dims.data[i]] = add_constant(b, moved.data[dims.data[i]], position.data[i]);
    return moved;
}

/* Either may be NULL, for true. */
static PlValue *both(PlBuilder *b, PlValue *lhs, PlValue *rhs)
{
    return lhs && rhs ? pl_build_binary(b, PL_ARITH_ANDI, lhs, rhs) : lhs ?: rhs;
}

/* Whether the lanes of `row`, which run along the dimension `along`, lie side by side. */
static bool is_contiguous(const PlVectorAccess *row, int64_t along)
{
    return pl_row_length(row->type) == 1 || along < 0 ||
           (along + 1 == row->indices.len && pl_memref_has_dense_rows(row->base->type));
}

/* Yields what it reads, or NULL. */
static PlValue *access_contiguous(PlBuilder *b, const PlVectorAccess *row)
{
    if (row->stored) {
        pl_build_vector_access(b, row->mask ? PL_VECTOR_MASKEDSTORE : PL_VECTOR_STORE, row);
        return NULL;
    }
    return pl_op_result(
        pl_build_vector_access(b, row->mask ? PL_VECTOR_MASKEDLOAD : PL_VECTOR_LOAD, row), 0);
}

static PlValue *move_element(PlBuilder *b, const PlVectorAccess *element)
{
    if (!element->stored)
        return pl_build_load(b, element->base, element->indices);
    pl_build_store(b, element->stored, element->base, element->indices);
    return NULL;
}

static PlValue *lane_of(PlBuilder *b, PlValue *row, int64_t lane)
{
    return row ? pl_build_vector_shuffle(b, row, row, PL_INTS(lane)) : NULL;
}

static PlValue *access_lane(PlBuilder *b, const PlVectorAccess *row, PlValues indices, int64_t lane)
{
    if (row->mask) {
        PlVectorAccess one = {row->base, indices, .stored = lane_of(b, row->stored, lane),
                              .mask = lane_of(b, row->mask, lane),
                              .pass_thru = lane_of(b, row->pass_thru, lane)};
        PlValue *read = access_contiguous(b, &one);
        return read ? pl_build_vector_extract(b, read, PL_INTS(0)) : NULL;
    }
    PlValue *stored = row->stored ? pl_build_vector_extract(b, row->stored, PL_INTS(lane)) : NULL;
    return move_element(b, &(PlVectorAccess){row->base, indices, .stored = stored});
}

static PlValue *access_row(PlBuilder *b, const PlVectorAccess *row, int64_t along)
{
    if (is_contiguous(row, along) && (row->mask || row->indices.len))
        return access_contiguous(b, row);
    PlValues lanes = PL_ZEROS(PlValues, pl_row_length(row->type));
    PL_EACH (i, lanes)
        lanes.data[i] =
            access_lane(b, row, moved_indices(b, row->indices, PL_INTS(along), PL_INTS(i)), i);
    return row->stored ? NULL : pl_build_from_scalars(b, row->type, lanes);
}

/* Row `index` of each vector of an access. Only the first keeps its alignment. */
static PlVectorAccess row_of(PlBuilder *b, const PlVectorAccess *access, int64_t index)
{
    PlVectorAccess row = *access;
    PlValue **vectors[] = {&row.stored, &row.mask, &row.pass_thru, &row.offsets};
    for (size_t i = 0; i < PL_COUNT(vectors); i++)
        if (*vectors[i])
            *vectors[i] = pl_build_row(b, *vectors[i], index);
    row.type = pl_row_type(access->type);
    row.alignment = index ? NULL : row.alignment;
    return row;
}

/* Boxes */

/* An access whose vector's dimensions run along `dims` of the memref, in the memref's order. */
typedef struct Box {
    PlVectorAccess access;
    PlInts dims;
    /* For each of `dims`: how many elements remain from the start, or NULL if enough do. */
    PlValues room;
} Box;

/* Whether `position` is inside the memref; NULL if it must be. */
static PlValue *build_is_inside(PlBuilder *b, const Box *box, PlInts position)
{
    PlValue *is_inside = NULL;
    PL_EACH (i, position)
        if (box->room.data[i])
            is_inside = both(b, is_inside,
                             pl_build_cmpi(b, PL_CMPI_SGT, box->room.data[i],
                                           pl_build_index(b, position.data[i])));
    return is_inside;
}

static PlValue *access_box(PlBuilder *b, const Box *box)
{
    PlType *type = box->access.type, *mask = pl_mask_type(pl_row_type(type));
    PlInts outer = pl_outer_shape(type), position = PL_ZEROS(PlInts, outer.len);
    PlValue *room = box->room.data[outer.len], *padding = box->access.padding;
    PlValue *tail = room ? pl_build_vector_create_mask(b, mask->shape, PL_VALUES(room)) : NULL;
    PlValue *padding_row = NULL;
    PlValues rows = {0};
    do {
        PlVectorAccess row = row_of(b, &box->access, rows.len);
        row.indices = moved_indices(b, row.indices, box->dims, position);
        row.mask = both(b, row.mask, tail);
        PlValue *is_inside = build_is_inside(b, box, position);
        if (is_inside)
            row.mask = pl_build_select(b, is_inside, row.mask ?: pl_build_int(b, mask, -1),
                                       pl_build_int(b, mask, 0));
        if (pl_mask_state(row.mask) == PL_MASK_ALL_SET)
            row.mask = NULL;
        if (row.mask && padding)
            row.pass_thru = padding_row =
                padding_row ?: pl_build_vector_broadcast(b, padding, row.type);
        bool is_skipped = pl_mask_state(row.mask) == PL_MASK_NONE_SET;
        PL_PUSH(rows, is_skipped ? row.pass_thru : access_row(b, &row, box->dims.data[outer.len]));
    } while (pl_next_position(position, outer));
    return box->access.stored ? NULL : pl_build_from_rows(b, type, rows);
}

static bool replace_access(PlConverter *cv, PlValue *read)
{
    return !read || pl_convert_replace_with(cv, read);
}

static bool can_expand(PlConverter *cv, const PlOp *op, const PlVectorAccess *access)
{
    if (access->base->type->kind != PL_TYPE_MEMREF)
        return pl_convert_decline(cv, "only accesses to memrefs can be lowered");
    return pl_can_unroll(cv, op);
}

/* Loads and stores, masked or not, span the last dimensions. */
static bool expand_box(PlConverter *cv, PlOp *op)
{
    Box box = {pl_vector_access(op)};
    PlType *type = box.access.type, *memref = box.access.base->type;
    int64_t rank = memref->shape.len;
    if (type == memref->element || (type->shape.len < 2 && is_contiguous(&box.access, rank - 1)) ||
        !can_expand(cv, op, &box.access))
        return false;
    box.dims = pl_iota(rank - type->shape.len, type->shape.len);
    box.room = PL_ZEROS(PlValues, box.dims.len);
    PL_EACH (i, box.dims)
        if (box.dims.data[i] < 0 && type->shape.data[i] != 1)
            return pl_convert_decline(cv, "its vector has more dimensions than its memref");
    return replace_access(cv, access_box(cv->builder, &box));
}

static bool expand_scattered(PlConverter *cv, PlOp *op)
{
    PlVectorAccess access = pl_vector_access(op);
    if (!can_expand(cv, op, &access) || access.type->shape.len == 1)
        return false;
    PlValues rows = PL_ZEROS(PlValues, pl_shape_count(pl_outer_shape(access.type)));
    PL_EACH (i, rows) {
        PlVectorAccess row = row_of(cv->builder, &access, i);
        PlOp *built = pl_build_vector_access(cv->builder, op->kind, &row);
        rows.data[i] = access.stored ? NULL : pl_op_result(built, 0);
    }
    return access.stored ||
           pl_convert_replace_with(cv, pl_build_from_rows(cv->builder, access.type, rows));
}

/* Expanding and compressing go through all lanes in row-major order. */
static bool expand_packed(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlVectorAccess access = pl_vector_access(op);
    if (access.type->shape.len == 1 || !can_expand(cv, op, &access))
        return false;
    PlType *flat =
        pl_vector_type(PL_INTS(pl_shape_count(access.type->shape)), access.type->element);
    PlValue **data = access.stored ? &access.stored : &access.pass_thru;
    *data = pl_build_vector_shape_cast(b, *data, flat);
    access.mask = pl_build_vector_shape_cast(b, access.mask, pl_mask_type(flat));
    PlOp *built = pl_build_vector_access(b, op->kind, &access);
    return access.stored ||
           pl_convert_replace_with(
               cv, pl_build_vector_shape_cast(b, pl_op_result(built, 0), access.type));
}

/* Transfers */

/* The box of the dimensions `order` of a transfer's vector. With none, it has one element. */
static Box box_of(PlBuilder *b, const PlVectorAccess *transfer, PlInts order)
{
    PlInts dims = pl_transfer_dims(transfer->map);
    Box box = {*transfer, PL_ZEROS(PlInts, PL_MAX(order.len, 1)),
               PL_ZEROS(PlValues, PL_MAX(order.len, 1))};
    box.dims.data[0] = -1;
    PL_EACH (i, order) {
        int64_t dim = box.dims.data[i] = dims.data[order.data[i]];
        if (!pl_transfer_dim_in_bounds(transfer, (uint32_t)order.data[i]))
            box.room.data[i] =
                pl_build_binary(b, PL_ARITH_SUBI, pl_build_dim(b, transfer->base, dim),
                                transfer->indices.data[dim]);
    }
    return box;
}

/* From the dimensions of memory to those of the transfer's vector. */
static PlValue *to_vector_order(PlBuilder *b, const PlVectorAccess *transfer, PlValue *value)
{
    PlInts order = pl_transfer_memory_order(transfer->map), dims = pl_transfer_dims(transfer->map);
    PlType *type = pl_type_with_element(transfer->type, value->type->element);
    if (!order.len)
        return pl_build_vector_broadcast(b, pl_build_scalars(b, value).data[0], type);
    PlInts repeated = {0};
    PL_EACH (i, dims)
        if (dims.data[i] < 0)
            PL_PUSH(repeated, i);
    PL_EXTEND(repeated, order);
    value = pl_build_vector_broadcast(b, value, pl_vector_with_dims(type, repeated));
    return pl_build_vector_transpose(b, value, pl_inverse_permutation(repeated));
}

/* Reads or writes one element, which is a vector, if `is_inside` is NULL or holds. */
static PlValue *access_element(PlBuilder *b, const PlVectorAccess *element, PlValue *is_inside)
{
    if (!is_inside)
        return move_element(b, element);
    PlOp *choice = pl_build_scf_if(
        b, is_inside, element->stored ? (PlTypes){0} : PL_TYPES(element->type), !element->stored);
    PlBuilder inside = pl_builder_inside(b, choice, 0);
    PlValue *read = move_element(&inside, element);
    pl_build_scf_yield(&inside, read ? PL_VALUES(read) : (PlValues){0});
    if (!read)
        return NULL;
    PlBuilder outside = pl_builder_inside(b, choice, 1);
    pl_build_scf_yield(&outside, PL_VALUES(element->padding));
    return pl_op_result(choice, 0);
}

/* A transfer on a memref of vectors moves them one by one. */
static PlValue *transfer_elements(PlBuilder *b, const PlVectorAccess *transfer)
{
    PlInts shape = PL_SLICE(transfer->type->shape, 0, transfer->map->exprs.len);
    PlInts position = PL_ZEROS(PlInts, shape.len);
    Box box = box_of(b, transfer, pl_iota(0, shape.len));
    PlValue *read = transfer->stored ? NULL : pl_build_poison(b, transfer->type);
    do {
        PlVectorAccess element = *transfer;
        element.type = transfer->base->type->element;
        element.indices = moved_indices(b, transfer->indices, box.dims, position);
        element.stored = read ? NULL : pl_build_vector_extract(b, transfer->stored, position);
        PlValue *part = access_element(b, &element, build_is_inside(b, &box, position));
        read = read ? pl_build_vector_insert(b, part, read, position) : NULL;
    } while (pl_next_position(position, shape));
    return read;
}

static bool expand_transfer(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlVectorAccess transfer = pl_vector_access(op);
    PlType *type = transfer.type, *element = transfer.base->type->element;
    if (!can_expand(cv, op, &transfer))
        return false;
    if (pl_vector_part_type(type, transfer.map->exprs.len) != element)
        return pl_convert_decline(cv, "its vector is not made of the elements of its memref");
    if (pl_type_is_vector(element))
        return replace_access(cv, transfer_elements(b, &transfer));

    PlInts order = pl_transfer_memory_order(transfer.map);
    Box box = box_of(b, &transfer, order);
    box.access.type = pl_vector_with_dims(type, order);
    if (pl_mask_state(transfer.mask) == PL_MASK_ALL_SET)
        box.access.mask = NULL;
    if (transfer.stored)
        box.access.stored = pl_build_vector_transpose(b, transfer.stored, order);
    PlValue *read = access_box(b, &box);
    return !read || pl_convert_replace_with(cv, to_vector_order(b, &transfer, read));
}

bool pl_expand_masked_access(PlConverter *cv, const PlOp *op, PlValue *mask, PlValue *pass_thru)
{
    PlBuilder *b = cv->builder;
    PlVectorAccess access = pl_vector_access(op);
    if (pl_type_is_vector(access.base->type->element))
        return pl_convert_decline(cv, "elements that are vectors cannot be masked");
    access.mask = both(b, access.mask, mask);
    PlValues results = pl_op_results(pl_build_vector_access(b, op->kind, &access));
    if (pass_thru) {
        PlValue *is_read = access.map ? to_vector_order(b, &access, mask) : mask;
        results.data[0] = pl_build_select(b, is_read, results.data[0], pass_thru);
    }
    return pl_convert_replace(cv, results);
}

static const PlConvertPattern patterns[] = {
    {PL_VECTOR_LOAD, .expand = expand_box},
    {PL_VECTOR_STORE, .expand = expand_box},
    {PL_VECTOR_MASKEDLOAD, .expand = expand_box},
    {PL_VECTOR_MASKEDSTORE, .expand = expand_box},
    {PL_VECTOR_EXPANDLOAD, .expand = expand_packed},
    {PL_VECTOR_COMPRESSSTORE, .expand = expand_packed},
    {PL_VECTOR_GATHER, .expand = expand_scattered},
    {PL_VECTOR_SCATTER, .expand = expand_scattered},
    {PL_VECTOR_TRANSFER_READ, .expand = expand_transfer},
    {PL_VECTOR_TRANSFER_WRITE, .expand = expand_transfer},
};

const PlConvertSet pl_vector_access_expansions = {PL_PATTERNS(patterns)};
