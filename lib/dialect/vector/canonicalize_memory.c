/* The canonicalization patterns of the vector ops that read or write memory. */
#include "dialect/memref/memref.h"
#include "dialect/vector/hooks.h"

static bool rebuild(PlRewriter *rw, PlOp *op, PlOpKind kind, const PlVectorAccess *access)
{
    PlOp *built = pl_build_vector_access(pl_rewriter_builder(rw), kind, access);
    built->attrs = op->attrs;
    pl_rewriter_replace(rw, op, pl_op_results(built));
    return true;
}

static bool has_dense_rows(PlType *base)
{
    return base->kind == PL_TYPE_MEMREF && base->shape.len && pl_memref_has_dense_rows(base);
}

/* Whether an access with every lane set is a plain load or store. */
static bool is_plain_when_unmasked(const PlOp *op, const PlVectorAccess *access)
{
    bool spans_box = op->kind == PL_VECTOR_MASKEDLOAD || op->kind == PL_VECTOR_MASKEDSTORE;
    return !access->offsets && has_dense_rows(access->base->type) &&
           access->type->shape.len <= (spans_box ? access->indices.len : 1);
}

static bool drop_masked_off(PlRewriter *rw, PlOp *op, const PlVectorAccess *access)
{
    PlValue *result = access->stored ? access->base : access->pass_thru;
    if (access->padding && access->padding->type == access->type->element)
        result = pl_build_vector_broadcast(pl_rewriter_builder(rw), access->padding, access->type);
    if (result)
        pl_rewriter_replace(rw, op, (PlValues){&result, op->num_results});
    return result != NULL;
}

static bool apply_known_mask(PlRewriter *rw, PlOp *op)
{
    PlVectorAccess access = pl_vector_access(op);
    PlMaskState state = pl_mask_state(access.mask);
    if (!access.mask || state == PL_MASK_MIXED || pl_vector_masking_op(op))
        return false;
    if (state == PL_MASK_NONE_SET)
        return drop_masked_off(rw, op, &access);
    access.mask = NULL;
    if (access.map)
        return rebuild(rw, op, op->kind, &access);
    return is_plain_when_unmasked(op, &access) &&
           rebuild(rw, op, access.stored ? PL_VECTOR_STORE : PL_VECTOR_LOAD, &access);
}

static bool counts_lanes(const PlValue *offsets)
{
    PlAttr *numbers = pl_value_constant(offsets);
    if (!pl_attr_is(numbers, PL_ATTR_DENSE) || offsets->type->scalable)
        return pl_value_def_if(offsets, PL_VECTOR_STEP) != NULL;
    for (int64_t lane = 0; lane < pl_row_length(offsets->type); lane++)
        if (offsets->type->element->width > 64 || pl_dense_element(numbers, lane)->value != lane)
            return false;
    return true;
}

static bool access_neighbours(PlRewriter *rw, PlOp *op)
{
    PlVectorAccess access = pl_vector_access(op);
    return access.type->shape.len == 1 && !pl_vector_masking_op(op) &&
           has_dense_rows(access.base->type) && counts_lanes(access.offsets) &&
           rebuild(rw, op, access.stored ? PL_VECTOR_MASKEDSTORE : PL_VECTOR_MASKEDLOAD, &access);
}

static bool mark_in_bounds(PlRewriter *rw, PlOp *op)
{
    PlVectorAccess transfer = pl_vector_access(op);
    PlAttrs flags = PL_ZEROS(PlAttrs, transfer.in_bounds.len);
    PL_EACH (i, flags)
        flags.data[i] = pl_bool_attr(pl_op_context(op), pl_transfer_dim_in_bounds(&transfer, i));
    PlAttr *in_bounds = pl_array_attr(pl_op_context(op), flags);
    if (in_bounds == pl_op_attr(op, "in_bounds"))
        return false;
    pl_rewriter_will_change(rw, op);
    pl_op_set_attr(op, "in_bounds", in_bounds);
    return true;
}

/* Whether a transfer touches each element of its box. */
static bool is_whole(const PlOp *op, const PlVectorAccess *transfer)
{
    PL_EACH (i, transfer->in_bounds)
        if (!pl_transfer_dim_in_bounds(transfer, i))
            return false;
    return !transfer->mask && !pl_vector_masking_op(op);
}

/* The transfer that yields `value`, if `op` and it both touch all of the same box. */
static const PlOp *twin_of(const PlOp *op, const PlValue *value, PlOpKind kind)
{
    const PlOp *twin = pl_value_def_if(value, kind);
    if (!twin)
        return NULL;
    PlVectorAccess a = pl_vector_access(op), b = pl_vector_access(twin);
    bool is_same = a.type == b.type && a.map == b.map && PL_LIST_EQ(a.indices, b.indices);
    return is_same && is_whole(op, &a) && is_whole(twin, &b) ? twin : NULL;
}

/* These need a tensor, which nothing can change in between. */

static bool read_of_write(PlRewriter *rw, PlOp *op)
{
    const PlOp *write = twin_of(op, pl_op_operand(op, 0), PL_VECTOR_TRANSFER_WRITE);
    return write && pl_rewriter_replace_with(rw, op, pl_op_operand(write, 0));
}

static bool write_of_read(PlRewriter *rw, PlOp *op)
{
    const PlOp *read = twin_of(op, pl_op_operand(op, 0), PL_VECTOR_TRANSFER_READ);
    return read && op->num_results && pl_op_operand(read, 0) == pl_op_operand(op, 1) &&
           pl_rewriter_replace_with(rw, op, pl_op_operand(op, 1));
}

static bool write_over_write(PlRewriter *rw, PlOp *op)
{
    const PlOp *earlier = twin_of(op, pl_op_operand(op, 1), PL_VECTOR_TRANSFER_WRITE);
    if (!earlier || earlier == op)
        return false;
    pl_rewriter_set_operand(rw, op, 1, pl_op_operand(earlier, 1));
    return true;
}

static const PlPattern patterns[] = {
    {"load-of-cast", PL_VECTOR_LOAD, 0, pl_memref_bypass_casts},
    {"store-to-cast", PL_VECTOR_STORE, 0, pl_memref_bypass_casts},
    {"maskedload-of-cast", PL_VECTOR_MASKEDLOAD, 0, pl_memref_bypass_casts},
    {"maskedstore-to-cast", PL_VECTOR_MASKEDSTORE, 0, pl_memref_bypass_casts},
    {"read-of-cast", PL_VECTOR_TRANSFER_READ, 0, pl_memref_bypass_casts},
    {"write-to-cast", PL_VECTOR_TRANSFER_WRITE, 0, pl_memref_bypass_casts},
    {"maskedload-known-mask", PL_VECTOR_MASKEDLOAD, 0, apply_known_mask},
    {"maskedstore-known-mask", PL_VECTOR_MASKEDSTORE, 0, apply_known_mask},
    {"expandload-known-mask", PL_VECTOR_EXPANDLOAD, 0, apply_known_mask},
    {"compressstore-known-mask", PL_VECTOR_COMPRESSSTORE, 0, apply_known_mask},
    {"gather-known-mask", PL_VECTOR_GATHER, 0, apply_known_mask},
    {"scatter-known-mask", PL_VECTOR_SCATTER, 0, apply_known_mask},
    {"read-known-mask", PL_VECTOR_TRANSFER_READ, 0, apply_known_mask},
    {"write-known-mask", PL_VECTOR_TRANSFER_WRITE, 0, apply_known_mask},
    {"gather-of-neighbours", PL_VECTOR_GATHER, 0, access_neighbours},
    {"scatter-to-neighbours", PL_VECTOR_SCATTER, 0, access_neighbours},
    {"read-in-bounds", PL_VECTOR_TRANSFER_READ, 0, mark_in_bounds},
    {"write-in-bounds", PL_VECTOR_TRANSFER_WRITE, 0, mark_in_bounds},
    {"read-of-write", PL_VECTOR_TRANSFER_READ, 0, read_of_write},
    {"write-of-read", PL_VECTOR_TRANSFER_WRITE, 0, write_of_read},
    {"write-over-write", PL_VECTOR_TRANSFER_WRITE, 0, write_over_write},
};

const PlPatternSet pl_vector_memory_patterns = PL_PATTERN_SET(patterns);
