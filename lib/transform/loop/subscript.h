/* How the subscripts of an access move with induction variables. */
#pragma once

#include "dialect/affine/affine.h"
#include "plumb/alias.h"

/* One subscript as `coefficient * variable + offset + rest`. */
typedef struct PlMotion {
    int64_t coefficient, offset;
    /* Whether the variable is also in the rest, under a division, say. */
    bool is_irregular;
    /* Whether there is a rest. */
    bool has_rest;
} PlMotion;

/* Whether `expr`, a part of the map of `applied`, has `variable` among its inputs. */
bool pl_expr_mentions(PlApplied applied, PlExpr *expr, const PlValue *variable);
/* `subscripts` is composed. */
PlMotion pl_subscript_motion(PlApplied subscripts, uint32_t dimension, const PlValue *variable);
/* What the constant bounds of the loops around say about it. */
PlBounds pl_subscript_bounds(PlApplied subscripts, uint32_t dimension);
/* Whether each result of `a` is that of `b` plus one constant, which fits in 32 bits. */
bool pl_bound_gap(PlApplied a, PlApplied b, int64_t *gap);

/* The accesses of `op` and all that it holds, with composed maps, in scratch memory. */
PlAccesses pl_composed_accesses(PlAliases *aliases, const PlOp *op);

static inline PlApplied pl_access_subscripts(const PlAccess *access)
{
    return (PlApplied){access->map, access->operands};
}

/* A key for a PlMap that, unlike an address, no later value of the function can have. */
static inline const void *pl_value_key(const PlValue *value)
{
    return (const void *)((uintptr_t)value->id + 1);
}

/* A load or store of the affine or the memref dialect. */
bool pl_is_plain_access(const PlOp *op);

static inline PlValue *pl_loop_variable(const PlOp *loop)
{
    return pl_block_arg(pl_op_body(loop, 0), 0);
}

/* The affine.load and affine.store ops of a buffer that is allocated in the function and has no
 * other use than to be freed or measured, in scratch memory. Otherwise none. */
PlOps pl_private_accesses(const PlValue *buffer);
/* Erases such a buffer once it has no accesses. */
void pl_private_buffer_erase(PlValue *buffer);
