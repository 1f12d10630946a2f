/* Sizes, offsets and strides of which some are known statically and the rest are values. */
#pragma once

#include "plumb/builder.h"

/* `constant` is PL_DYNAMIC unless the number is known. A known number may have no `value`. */
typedef struct PlMixed {
    int64_t constant;
    PlValue *value;
} PlMixed;

typedef PL_LIST(PlMixed) PlMixedList;

static inline PlMixed pl_mixed_int(int64_t constant)
{
    return (PlMixed){constant, NULL};
}

static inline PlMixed pl_mixed_opaque(PlValue *value)
{
    return (PlMixed){PL_DYNAMIC, value};
}

static inline bool pl_mixed_is_known(PlMixed mixed)
{
    return mixed.constant != PL_DYNAMIC;
}

/* `value`, which is known if it is a constant. */
PlMixed pl_mixed_of(PlValue *value);
/* `statics`, with one of `values` for each PL_DYNAMIC while they last. */
PlMixedList pl_mixed_list(PlInts statics, PlValues values);
/* The two halves that an op stores. */
PlInts pl_mixed_statics(PlMixedList list);
PlValues pl_mixed_dynamics(PlMixedList list);
/* Makes each constant value of at least `least` known. Returns whether there was any. */
bool pl_mixed_absorb_constants(PlMixedList list, int64_t least);
/* Whether the two are the same number whenever the program runs. */
bool pl_mixed_equal(PlMixed a, PlMixed b);
bool pl_mixed_is(PlMixed mixed, int64_t constant);
/* Checks that the op's operand group `name` and the array `statics` make `length` entries. */
PlStatus pl_mixed_verify(const PlOp *op, const char *name, PlAttr *statics, uint32_t length);
PlStatus pl_verify_not_negative(const PlOp *op, const char *name, PlInts statics);

/* The ops of one dialect that index arithmetic is built from. */
typedef struct PlIndexOps {
    PlOpKind constant, add, mul;
    /* `size == 1 ? a : b` */
    PlValue *(*if_unit)(PlBuilder *builder, PlValue *size, PlValue *a, PlValue *b);
} PlIndexOps;

/* Where arithmetic on mixed numbers goes. With a zeroed one nothing is built, and what is not known
 * has no value: that is how types are inferred. */
typedef struct PlIndexMath {
    PlBuilder *builder;
    const PlIndexOps *ops;
    PlType *type;
} PlIndexMath;

/* Arithmetic on `index` in the arith dialect. */
PlIndexMath pl_arith_index_math(PlBuilder *builder);

PlValue *pl_mixed_value(const PlIndexMath *math, PlMixed mixed);
PlMixed pl_mixed_add(const PlIndexMath *math, PlMixed a, PlMixed b);
PlMixed pl_mixed_mul(const PlIndexMath *math, PlMixed a, PlMixed b);
PlMixed pl_mixed_product(const PlIndexMath *math, PlMixedList factors);
PlMixed pl_mixed_if_unit(const PlIndexMath *math, PlMixed size, PlMixed a, PlMixed b);

/* The three lists of an op with the fields `offsets`, `sizes`, `strides` and their `static_` twins,
 * which close its operands and open its properties. */
typedef struct PlSlice {
    PlMixedList offsets, sizes, strides;
} PlSlice;

/* The end of such an op's operands in a signature, and its properties. */
#define PL_SLICE_FIELDS                                                                            \
    "offsets*: index, sizes*: index, strides*: index) [static_offsets: i64_array,"                 \
    " static_sizes: i64_array, static_strides: i64_array, operandSegmentSizes: i32_array]"

PlSlice pl_op_slice(const PlOp *op);
/* The same, with `operands` in place of the op's own. */
PlSlice pl_op_slice_with(const PlOp *op, PlValues operands);
/* Makes known the constant values that a slice may state. Returns whether there was any. */
bool pl_slice_absorb_constants(PlSlice slice);
PlValue *pl_build_slice_op(PlBuilder *builder, PlOpKind kind, PlValue *source, PlSlice slice,
                           PlType *type);
/* The same for an op with other operands before the lists, or other results. */
PlOp *pl_build_with_slice(PlBuilder *builder, PlOpKind kind, PlValues leading, PlSlice slice,
                          PlTypes results);
bool pl_slices_equal(PlSlice a, PlSlice b);
PlStatus pl_verify_slice(const PlOp *op, uint32_t num_offsets, uint32_t rank);
/* The first dimension in which the slice certainly leaves `shape`, or -1. */
int64_t pl_slice_overrun(PlSlice slice, PlInts shape);
