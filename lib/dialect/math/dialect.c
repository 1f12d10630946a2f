/* The math dialect. */
#include "dialect/arith/fold.h"
#include "dialect/arith/rows.h"
#include "dialect/math/math.h"
#include "support/float.h"
#include "support/wide.h"

#include <math.h>

/* Functions of the C library. Kernels call the same ones, so a fold gives the same bits. */

typedef struct Libm {
    const char *name;
    float (*unary_f32)(float);
    double (*unary_f64)(double);
    float (*binary_f32)(float, float);
    double (*binary_f64)(double, double);
} Libm;

const char *pl_math_libm_name(const PlOp *op)
{
    const Libm *libm = op->info->def->data;
    return libm ? libm->name : NULL;
}

bool pl_math_is_libm_name(PlStr name)
{
    for (size_t i = 0; i < pl_math_dialect.num_ops; i++) {
        const Libm *libm = pl_math_dialect.ops[i].data;
        if (!libm || !libm->name || !pl_str_starts_with(name, libm->name))
            continue;
        PlStr suffix = pl_str_drop(name, strlen(libm->name));
        if (!suffix.len || pl_str_is(suffix, "f") || pl_str_is(suffix, "l") ||
            pl_str_is(suffix, "f128"))
            return true;
    }
    return false;
}

/* As in MLIR, an operand outside the function's domain stays in sight. */
static bool is_in_domain(const PlLane *lane, PlWide result)
{
    PlFloatKind kind = lane->from->float_kind;
    return pl_float_classify(kind, result) != PL_FLOAT_NAN ||
           pl_float_classify(kind, lane->in[0]) == PL_FLOAT_NAN;
}

static bool call_libm(const PlLane *lane, const Libm *libm, PlWide *result)
{
    PlFloatKind kind = lane->from->float_kind;
    if (kind != PL_F32 && kind != PL_F64)
        return false;
    double x = pl_float_to_double(kind, lane->in[0]), value;
    if (libm->unary_f64) {
        value = kind == PL_F32 ? libm->unary_f32((float)x) : libm->unary_f64(x);
    } else {
        double y = pl_float_to_double(kind, lane->in[1]);
        value = kind == PL_F32 ? libm->binary_f32((float)x, (float)y) : libm->binary_f64(x, y);
    }
    *result = pl_float_from_double(kind, value);
    return is_in_domain(lane, *result);
}

static bool libm_lane(PlLane *lane)
{
    return call_libm(lane, lane->op->info->def->data, &lane->out[0]);
}

static bool fold_libm(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_fold_lanes(op, constants, results, libm_lane);
}

static bool sincos_lane(PlLane *lane)
{
    return call_libm(lane, &(Libm){.unary_f32 = sinf, .unary_f64 = sin}, &lane->out[0]) &&
           call_libm(lane, &(Libm){.unary_f32 = cosf, .unary_f64 = cos}, &lane->out[1]);
}

static bool fold_sincos(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_fold_lanes(op, constants, results, sincos_lane);
}

/* Float functions with one right answer */

static PlWide evaluate_float(PlOpKind op, PlFloatKind kind, const PlWide *in)
{
    switch (op) {
    case PL_MATH_ABSF:
        return pl_float_with_sign(kind, in[0], false);
    case PL_MATH_COPYSIGN:
        return pl_float_with_sign(kind, in[0], pl_float_is_negative(kind, in[1]));
    case PL_MATH_CEIL:
        return pl_float_round(kind, in[0], PL_ROUND_UPWARD);
    case PL_MATH_FLOOR:
        return pl_float_round(kind, in[0], PL_ROUND_DOWNWARD);
    case PL_MATH_ROUND:
        return pl_float_round(kind, in[0], PL_ROUND_NEAREST_AWAY);
    case PL_MATH_ROUNDEVEN:
        return pl_float_round(kind, in[0], PL_ROUND_NEAREST_EVEN);
    case PL_MATH_TRUNC:
        return pl_float_round(kind, in[0], PL_ROUND_TOWARD_ZERO);
    case PL_MATH_SQRT:
        return pl_float_sqrt(kind, in[0]);
    case PL_MATH_RSQRT:
        return pl_float_div(kind, pl_float_from_double(kind, 1), pl_float_sqrt(kind, in[0]));
    case PL_MATH_FMA:
        return pl_float_fma(kind, in[0], in[1], in[2]);
    default:
        return pl_float_extreme(kind, pl_float_extreme(kind, in[0], in[2], false, true), in[1],
                                true, true);
    }
}

static bool float_lane(PlLane *lane)
{
    PlOpKind op = lane->op->kind;
    PlFloatKind kind = lane->from->float_kind;
    /* These have no fused instruction, and kernels round twice. */
    if (op == PL_MATH_FMA && (kind == PL_BF16 || kind == PL_TF32 || kind == PL_F8E8M0FNU))
        return false;
    lane->out[0] = evaluate_float(op, kind, lane->in);
    return (op != PL_MATH_SQRT && op != PL_MATH_RSQRT) || is_in_domain(lane, lane->out[0]);
}

static bool fold_float(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_fold_lanes(op, constants, results, float_lane);
}

static bool classify_lane(PlLane *lane)
{
    PlFloatClass class = pl_float_classify(lane->from->float_kind, lane->in[0]);
    PlOpKind op = lane->op->kind;
    bool holds = (op == PL_MATH_ISNAN && class == PL_FLOAT_NAN) ||
                 (op == PL_MATH_ISINF && class == PL_FLOAT_INFINITE) ||
                 (op == PL_MATH_ISNORMAL && class == PL_FLOAT_NORMAL) ||
                 (op == PL_MATH_ISFINITE && class < PL_FLOAT_INFINITE);
    lane->out[0] = pl_wide_from_uint(1, holds);
    return true;
}

static bool fold_classify(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_fold_lanes(op, constants, results, classify_lane);
}

/* Integers */

static bool int_power(PlWide base, PlWide exponent, PlWide *result)
{
    /* Each bit of the exponent costs two multiplications. */
    enum { MAX_WIDTH = 4096 };
    bool is_reciprocal = pl_wide_is_negative(exponent);
    if (base.width > MAX_WIDTH || (is_reciprocal && pl_wide_is_zero(base)))
        return false;
    bool vanishes = is_reciprocal && !pl_wide_is(pl_wide_abs(base), 1);
    *result = pl_wide_from_uint(base.width, !vanishes);
    for (uint32_t i = pl_wide_active_bits(exponent); i-- > 0;) {
        *result = pl_wide_mul(*result, *result);
        if (pl_wide_bit(exponent, i))
            *result = pl_wide_mul(*result, base);
    }
    return true;
}

static bool int_lane(PlLane *lane)
{
    PlWide in = lane->in[0];
    PlOpKind op = lane->op->kind;
    if (op == PL_MATH_IPOWI)
        return int_power(in, lane->in[1], &lane->out[0]);
    uint32_t count = op == PL_MATH_CTLZ   ? pl_wide_leading_zeros(in)
                     : op == PL_MATH_CTTZ ? pl_wide_trailing_zeros(in)
                                          : pl_wide_popcount(in);
    lane->out[0] = op == PL_MATH_ABSI ? pl_wide_abs(in) : pl_wide_from_uint(in.width, count);
    return true;
}

static bool fold_int(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_fold_lanes(op, constants, results, int_lane);
}

/* The table */

#define LIBM(...) .data = (&(const Libm){__VA_ARGS__})
#define LIBM_UNARY(function)                                                                       \
    PL_FLOAT_UNARY_ROW, .fold = fold_libm,                                                         \
        LIBM(#function, .unary_f32 = function##f, .unary_f64 = function)
#define LIBM_BINARY(function)                                                                      \
    PL_FLOAT_BINARY_ROW(0), .fold = fold_libm,                                                     \
        LIBM(#function, .binary_f32 = function##f, .binary_f64 = function)
#define EXACT_IN_LIBM(function) .fold = fold_float, LIBM(#function)
#define CLASSIFY                                                                                   \
    .signature = "(operand: float_like) " PL_FASTMATH " -> (result: bool(operand))",               \
    .traits = PL_PURE_LANES, .format = "{operand} {attrs} : {operand.type}", .fold = fold_classify
#define INT_UNARY PL_UNARY_ROW("int_like", "", ""), .fold = fold_int

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/math/ops.def"
#undef PL_OP
};

const PlDialectDef pl_math_dialect = {
    .name = "math",
    .id = PL_DIALECT_MATH,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .build_constant = pl_arith_build_constant,
};
