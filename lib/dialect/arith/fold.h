/* Folding, lane by lane, and the folds and patterns of arith. */
#pragma once

#include "dialect/arith/arith.h"

/* Multiplying and dividing take time in the square of the width. */
enum { PL_MAX_FOLDED_WIDTH = 1 << 16 };

/* One lane of an elementwise op. */
typedef struct PlLane {
    const PlOp *op;
    /* The element types of the first operand and the first result. */
    PlType *from, *to;
    PlWide in[3], out[2];
} PlLane;

/* Folds an op whose operands are all scalar, splat or dense constants. `compute` fills in a lane's
 * results, or returns false to leave the op alone. A poison operand gives poison. */
bool pl_fold_lanes(const PlOp *op, PlAttr *const *constants, PlFolded *results,
                   bool (*compute)(PlLane *lane));

/* False for a tensor whose shape is not static. */
bool pl_type_can_be_constant(PlType *type);

/* These end a fold. They return false if given NULL, or if `type` can hold no constant. */
bool pl_fold_to_value(PlFolded *result, PlValue *value);
bool pl_fold_to_bits(PlFolded *result, PlType *type, PlWide bits);
bool pl_fold_to_int(PlFolded *result, PlType *type, int64_t value);

/* The number that `value` is, or repeats; NULL if there is none. */
static inline PlAttr *pl_value_splat(const PlValue *value)
{
    return pl_attr_splat_value(pl_value_constant(value));
}

/* What a binary integer op of arith yields; false where it is undefined or poison. */
bool pl_int_evaluate(PlOpKind kind, PlWide lhs, PlWide rhs, PlWide *result);
/* The right operand with which such an op yields its left one. */
PlWide pl_int_neutral(PlOpKind kind, uint32_t width);
/* The same for a binary float op other than remf. */
double pl_float_neutral(PlOpKind kind);
/* Folds `op`, which equals that arith op, by identities such as x + 0 and x - x. */
bool pl_fold_int_identity(const PlOp *op, PlOpKind kind, PlFolded *result);
/* The `is_speculatable` hook of an op that equals that arith op. */
bool pl_int_cannot_trap(const PlOp *op, PlOpKind kind);

typedef bool PlFoldHook(const PlOp *op, PlAttr *const *constants, PlFolded *results);

PlFoldHook pl_fold_int_binary, pl_fold_extended, pl_fold_cmpi, pl_fold_select;
PlFoldHook pl_fold_float_binary, pl_fold_negf, pl_fold_cmpf, pl_fold_cast;

extern const PlPatternSet pl_arith_patterns, pl_arith_cast_patterns;
