/* What the lowerings of elementwise ops share. */
#pragma once

#include "convert/llvm/lowering.h"
#include "dialect/arith/arith.h"
#include "dialect/llvm/llvm.h"

/* The most copies that one op on vectors may turn into. */
enum { PL_MAX_UNROLLED = 1 << 18 };

/* Lowers `op` on converted scalars or 1-D vectors, and fills in its results, which have `types`. */
typedef void PlRowLowering(PlConverter *cv, const PlOp *op, PlValues operands, PlTypes types,
                           PlValue **results);

/* Ends a `rewrite` hook. An n-D vector is an array of 1-D ones, and `lower` runs on each. */
bool pl_lower_rows(PlConverter *cv, const PlOp *op, PlValues operands, PlRowLowering *lower);

/* The property `target` of an llvm op for its counterpart `source`, which may be NULL. */
PlAttr *pl_lower_property(PlContext *ctx, PlAttr *source, const PlField *target);
/* A `rewrite` hook for an op that is one op of the llvm dialect, with the same properties. */
bool pl_lower_directly(PlConverter *cv, PlOp *op, PlValues operands);
#define PL_DIRECT(source, target)                                                                  \
    {.root = (source), .rewrite = pl_lower_directly, .data = (&(const PlOpKind){target})}

/* Sets of float formats, with one bit for each PlFloatKind. */
enum {
    PL_HALF_FLOATS = 1 << PL_F16 | 1 << PL_BF16,
    /* Those that LLVM lacks. */
    PL_SMALL_FLOATS = ((1 << PL_F32) - 1) & ~PL_HALF_FLOATS,
};

/* An `expand` hook that computes in f32 or f64 where `op` has a float of the set in `data`. */
bool pl_promote_floats(PlConverter *cv, PlOp *op);
#define PL_PROMOTE(source, floats)                                                                 \
    {.root = (source), .expand = pl_promote_floats, .data = (&(const uint32_t){floats})}
#define PL_DIRECT_FLOAT(source, target)                                                            \
    PL_PROMOTE(source, PL_SMALL_FLOATS), PL_DIRECT(source, target)

typedef struct PlSoftCasts {
    /* The formats to convert from and to with integer ops. */
    uint32_t floats;
    /* Do the same for any truncf with a rounding mode other than the usual one. */
    bool directed_rounding;
} PlSoftCasts;

/* An `expand` hook for extf and truncf, whose `data` is a PlSoftCasts. */
bool pl_expand_float_cast(PlConverter *cv, PlOp *op);

/* An `expand` hook for sitofp and uitofp that goes by way of f32, and still rounds only once. */
bool pl_expand_int_to_narrow_float(PlConverter *cv, PlOp *op);
/* A truncf with ties to even, even to f8E8M0FNU. */
PlValue *pl_build_nearest(PlBuilder *builder, PlValue *value, PlType *type);

/* The ops that LLVM lacks, such as rounded divisions, in terms of other arith ops. */
extern const PlConvertSet pl_arith_expansions;

/* The op of `kind` with the fastmath flags of `like`, which is any arith or math op. */
PlValue *pl_build_with_fastmath(PlBuilder *builder, PlOpKind kind, PlValues operands,
                                const PlOp *like);
/* `lhs op constant`, on integers. */
PlValue *pl_build_with_int(PlBuilder *builder, PlOpKind kind, PlValue *lhs, int64_t constant);
PlValue *pl_build_cmpi_with_int(PlBuilder *builder, PlIntPredicate predicate, PlValue *lhs,
                                int64_t constant);
