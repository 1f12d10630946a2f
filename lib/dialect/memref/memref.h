/* The memref dialect: buffers, views of them and accesses to them. */
#pragma once

#include "dialect/op_table.h"
#include "dialect/shaped.h"

enum {
    PL_FIRST_OP(MEMREF),
#define PL_OP PL_OP_KIND
#include "dialect/memref/ops.def"
#undef PL_OP
};

/* `sizes` has one value for each dynamic dimension. */
PlValue *pl_build_alloc(PlBuilder *builder, PlType *type, PlValues sizes);
PlValue *pl_build_alloca(PlBuilder *builder, PlType *type, PlValues sizes);
PlOp *pl_build_dealloc(PlBuilder *builder, PlValue *memref);
PlValue *pl_build_load(PlBuilder *builder, PlValue *memref, PlValues indices);
PlOp *pl_build_store(PlBuilder *builder, PlValue *value, PlValue *memref, PlValues indices);
PlOp *pl_build_copy(PlBuilder *builder, PlValue *source, PlValue *target);
/* These two fold. */
PlValue *pl_build_dim(PlBuilder *builder, PlValue *memref, int64_t dimension);
PlValue *pl_build_memref_cast(PlBuilder *builder, PlValue *memref, PlType *type);
/* Infers the result's type, of the source's rank. */
PlValue *pl_build_subview(PlBuilder *builder, PlValue *source, PlSlice slice);
/* A `memref.extract_strided_metadata`. */
PlOp *pl_build_metadata(PlBuilder *builder, PlValue *memref);

/* The size of a dimension, if its type or the op that yields `memref` states it. Otherwise the
 * result is unknown and has no value. */
PlMixed pl_memref_stated_size(const PlValue *memref, uint32_t dimension);

/* The dimension whose size a `memref.dim` yields; -1 if that is not certain, and for any other op
 * or NULL. */
static inline int64_t pl_memref_asked_dim(const PlOp *op)
{
    int64_t dim;
    bool is_known = pl_op_is(op, PL_MEMREF_DIM) && pl_value_int(pl_op_operand(op, 1), &dim) &&
                    (uint64_t)dim < pl_op_operand_type(op, 0)->shape.len;
    return is_known ? dim : -1;
}

/* A pattern for any op that accepts every type of ranked memref: it uses the source of each
 * operand that is a `memref.cast` from a ranked type which says no less. */
bool pl_memref_bypass_casts(PlRewriter *rw, PlOp *op);

/* A pattern that lets a `memref.reinterpret_cast` skip a view of the same buffer. */
bool pl_memref_reinterpret_origin(PlRewriter *rw, PlOp *op);

typedef struct PlElement {
    PlValue *memref;
    PlValues indices;
} PlElement;

/* The operands of a `memref.dma_start`. The last two are NULL unless it is strided. */
typedef struct PlDma {
    PlElement source, target, tag;
    PlValue *count, *stride, *per_stride;
} PlDma;

/* `operands` are the op's own, or stand for them one by one. */
PlDma pl_memref_dma(const PlOp *op, PlValues operands);
PlOp *pl_build_dma_start(PlBuilder *builder, const PlDma *dma);

/* What follows the subscripts of a prefetch, up to the colon, and the check of it. */
PlStatus pl_parse_prefetch_hints(PlParser *parser, PlOpState *state);
void pl_print_prefetch_hints(PlPrinter *printer, const PlOp *op);
PlStatus pl_verify_prefetch_hints(const PlOp *op);

/* Which operand of a load, store, atomic update or prefetch is the memref. Its indices follow. */
static inline uint32_t pl_memref_accessed_operand(const PlOp *op)
{
    return op->kind == PL_MEMREF_STORE || op->kind == PL_MEMREF_ATOMIC_RMW;
}
