/* Computing affine expressions with arith ops on `index`. */
#pragma once

#include "dialect/affine/affine.h"

/* `inputs` are `num_dims` dimensions, then the symbols. Sums and products wrap. Quotients and
 * remainders are right for every dividend; a modulus must be positive. */
PlValue *pl_expand_expr(PlBuilder *builder, PlExpr *expr, uint32_t num_dims, PlValues inputs);
/* Each result of a map, in scratch memory. */
PlValues pl_expand_map(PlBuilder *builder, PlAttr *map, PlValues inputs);
/* The same for results that address memory, whose sums and products promise not to overflow. */
PlValues pl_expand_subscripts(PlBuilder *builder, PlAttr *map, PlValues inputs);
/* The results of an affine.linearize_index or affine.delinearize_index, in scratch memory. */
PlValues pl_expand_index_op(PlBuilder *builder, const PlOp *op);
