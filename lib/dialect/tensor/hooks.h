/* What the rows of ops.def name. Private to the dialect. */
#pragma once

#include "dialect/tensor/tensor.h"

/* verify.c */
PlStatus pl_tensor_verify_sizes(const PlOp *op);
PlStatus pl_tensor_verify_from_elements(const PlOp *op);
PlStatus pl_tensor_verify_element_body(const PlOp *op);
PlStatus pl_tensor_verify_pad(const PlOp *op);
PlStatus pl_tensor_verify_concat(const PlOp *op);
PlStatus pl_tensor_verify_access(const PlOp *op);
PlStatus pl_tensor_verify_slice(const PlOp *op);
PlStatus pl_tensor_verify_gather(const PlOp *op);
PlStatus pl_tensor_verify_scatter(const PlOp *op);
PlStatus pl_tensor_verify_cast(const PlOp *op);
PlStatus pl_tensor_verify_bitcast(const PlOp *op);
PlStatus pl_tensor_verify_reassociation(const PlOp *op);
PlStatus pl_tensor_verify_reshape(const PlOp *op);
/* The static shape of `source` once it is padded. */
PlInts pl_padded_shape(PlInts source, PlInts low, PlInts high);

/* fold.c */
PlMixed pl_tensor_stated_size(const PlValue *tensor, uint32_t dimension);
bool pl_tensor_fold_splat(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_from_elements(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_pad(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_concat(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_extract(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_insert(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_extract_slice(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_insert_slice(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_rearranged_splat(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_reassociation(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_tensor_fold_reshape(const PlOp *op, PlAttr *const *constants, PlFolded *results);

/* canonicalize.c */
extern const PlPatternSet pl_tensor_patterns;
