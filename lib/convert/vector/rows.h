/* What the expansions of vector ops share. They work on rows: the 1-D vectors that LLVM has. */
#pragma once

#include "convert/patterns.h"
#include "dialect/arith/arith.h"
#include "dialect/vector/vector.h"

/* The sets that make up pl_vector_expansions. */
extern const PlConvertSet pl_vector_move_expansions, pl_vector_combining_expansions,
    pl_vector_multi_reduction_expansions, pl_vector_access_expansions,
    pl_vector_mask_making_expansions, pl_vector_mask_expansions, pl_vector_print_expansions;
/* What lowers the rest. */
extern const PlConvertSet pl_vector_core_to_llvm_patterns, pl_vector_print_to_llvm_patterns;

bool pl_op_has_scalable_type(const PlOp *op);
/* Whether `op` may be taken apart. Otherwise this declines: it is scalable, huge or masked. */
bool pl_can_unroll(PlConverter *cv, const PlOp *op);

/* All dimensions but the last. */
static inline PlInts pl_outer_shape(PlType *type)
{
    return PL_SLICE(type->shape, 0, PL_MAX(type->shape.len, 1) - 1);
}

PlType *pl_row_type(PlType *vector);
/* Rows count in row-major order. A 0-D vector has one, of one lane. */
PlValue *pl_build_row(PlBuilder *b, PlValue *vector, int64_t index);
/* All of them; none for NULL. */
PlValues pl_build_rows(PlBuilder *b, PlValue *vector);
PlValue *pl_build_from_rows(PlBuilder *b, PlType *type, PlValues rows);
/* The elements of a vector, or a scalar itself; and the reverse. */
PlValues pl_build_scalars(PlBuilder *b, PlValue *value);
PlValue *pl_build_from_scalars(PlBuilder *b, PlType *type, PlValues scalars);

/* Restate a reduction, outer product or contraction, or an access, under `mask` if that is not
 * NULL. Lanes that it does not read come from `pass_thru` if that is not NULL. */
bool pl_expand_combining(PlConverter *cv, const PlOp *op, PlValue *mask);
bool pl_expand_masked_access(PlConverter *cv, const PlOp *op, PlValue *mask, PlValue *pass_thru);
