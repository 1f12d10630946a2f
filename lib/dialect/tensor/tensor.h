/* The tensor dialect: arrays as values. Sizes, reshapes and casts are in dialect/shaped.h. */
#pragma once

#include "dialect/op_table.h"
#include "dialect/shaped.h"

enum {
    PL_FIRST_OP(TENSOR),
#define PL_OP PL_OP_KIND
#include "dialect/tensor/ops.def"
#undef PL_OP
};

/* A tensor.empty, static in the sizes that are known. */
PlValue *pl_build_empty(PlBuilder *builder, PlMixedList sizes, PlType *element);
/* The same of the ranked `type`, whose dynamic sizes are taken from `sizes`. */
PlValue *pl_build_empty_of(PlBuilder *builder, PlType *type, PlMixedList sizes);
/* These two fold. */
PlValue *pl_build_tensor_cast(PlBuilder *builder, PlValue *tensor, PlType *type);
PlValue *pl_build_extract(PlBuilder *builder, PlValue *tensor, PlValues indices);

/* For the three ops with a slice: the part's type, and the dimensions of the whole that the part
 * keeps. False if the part is not the slice less some unit dimensions. */
PlType *pl_slice_part_type(const PlOp *op);
bool pl_slice_kept_dims(const PlOp *op, PlInts *kept);

/* What a tensor.pad adds before and after each dimension. */
PlMixedList pl_pad_low(const PlOp *pad);
PlMixedList pl_pad_high(const PlOp *pad);
/* What a pad or generate yields wherever it is asked, if the region does nothing else; or NULL.
 * It may be a constant in that region. */
PlValue *pl_uniform_element(const PlOp *op);
