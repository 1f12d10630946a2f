/* The linalg dialect: loop nests over whole tensors or memrefs. Lists are in scratch memory. */
#pragma once

#include "dialect/mixed.h"
#include "dialect/op_table.h"

enum {
    PL_FIRST_OP(LINALG),
#define PL_OP PL_OP_KIND
#include "dialect/linalg/ops.def"
#undef PL_OP
};

typedef enum PlIterator { PL_PARALLEL, PL_REDUCTION } PlIterator;

/* Any structured op, named or generic. At each point of a box of loops, the body takes one element
 * of each operand and yields one for each init. On tensors there is a result for each init, which
 * starts as that init; on memrefs the inits are updated. The two never mix. */
typedef struct PlStructured {
    /* The op's operands are these and then those. An input may be a scalar. */
    PlValues inputs, inits;
    /* For each operand, a map from the loops to its subscripts. */
    PlAttrs maps;
    /* A PlIterator for each loop. */
    PlInts iterators;
    /* Has an argument for each operand and ends in linalg.yield. */
    PlBlock *body;
} PlStructured;

/* An operand of any other type, a vector included, counts as a scalar. */
static inline bool pl_type_is_array(PlType *type)
{
    return pl_type_is_tensor(type) || pl_type_is_memref(type);
}

/* All of the dialect but yield, index, softmax, pack, unpack and the Winograd transforms. */
static inline bool pl_op_is_structured(const PlOp *op)
{
    return op->kind >= PL_LINALG_GENERIC && pl_op_dialect(op) == PL_DIALECT_LINALG;
}

/* `op` is structured and verifies. */
PlStructured pl_structured(const PlOp *op);

static inline PlValue *pl_structured_operand(const PlStructured *view, uint32_t operand)
{
    return operand < view->inputs.len ? view->inputs.data[operand]
                                      : view->inits.data[operand - view->inputs.len];
}

/* Whether the outcome depends on what an operand holds. For an init: the body uses it, or some
 * element of it may be left as it was. */
bool pl_structured_reads(const PlStructured *view, uint32_t operand);
/* Whether two operands may share one buffer: each point of the loops touches the same element of
 * both, and no other point does. */
bool pl_structured_in_step(const PlStructured *view, uint32_t a, uint32_t b);

/* A structured op like `op` on other operands, with a result for each init that is a tensor. It
 * takes the body of `op`, which is left for the caller to erase. */
PlOp *pl_build_structured_like(PlBuilder *builder, PlOp *op, PlValues operands);
/* A linalg.generic whose body has its arguments and no ops; `view->body` does not matter. */
PlOp *pl_build_generic(PlBuilder *builder, const PlStructured *view);

/* A dimension of an operand. */
typedef struct PlExtent {
    PlValue *operand;
    uint32_t dimension;
} PlExtent;

/* For each loop, a dimension that has its size, and a static one if there is any. NULL if some loop
 * has none, as never happens in an op that verifies. */
PlExtent *pl_structured_extents(const PlStructured *view);

/* Why the static sizes of the operands do not suit the maps, or NULL if they do. */
const char *pl_structured_size_fault(const PlStructured *view);

/* The size that the type states, or PL_DYNAMIC. */
static inline int64_t pl_extent_size(PlExtent extent)
{
    return extent.operand->type->shape.data[extent.dimension];
}

PlMixed pl_build_extent(PlBuilder *builder, PlExtent extent);
PlValue *pl_build_linalg_index(PlBuilder *builder, int64_t loop);
/* Builds the ops of the body on `elements`, one for each operand, and with `indices` for the loops.
 * Returns what it yields. An entry that the body does not use may be NULL. */
PlValues pl_build_structured_body(PlBuilder *builder, PlBlock *body, PlValues elements,
                                  PlValues indices);

/* Whether `op` is a pack, an unpack, or a softmax of floats. */
bool pl_can_decompose(const PlOp *op);
/* Builds such an op from structured ones, and returns what replaces its results. */
PlValues pl_build_decomposed(PlBuilder *builder, const PlOp *op);
