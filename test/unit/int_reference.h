/* The integer ops on up to 64 bits, from their definitions and without Plumb's own arithmetic. */
#pragma once

#include "dialect/arith/arith.h"
#include "dialect/index/index.h"
#include "dialect/math/math.h"

typedef __int128_t Exact;

typedef enum Outcome { DEFINED, POISON, UNDEFINED } Outcome;

static inline Exact as_unsigned(Exact value, uint32_t width)
{
    return value & (((Exact)1 << width) - 1);
}

static inline Exact as_signed(Exact value, uint32_t width)
{
    value = as_unsigned(value, width);
    return value >> (width - 1) ? value - ((Exact)1 << width) : value;
}

static inline Exact floor_quotient(Exact a, Exact b)
{
    return (a - (a % b + b) % b) / b;
}

static inline Exact reference_power(Exact base, Exact exponent)
{
    if (exponent < 0)
        return base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
    if (exponent == 0)
        return 1;
    uint64_t root = (uint64_t)reference_power(base, exponent / 2);
    return root * root * (exponent % 2 ? (uint64_t)base : 1);
}

static inline bool reference_compare(unsigned predicate, Exact a, Exact b, Exact x, Exact y)
{
    return (bool[]){a == b, a != b,  (a < b), a <= b,  (a > b),
                    a >= b, (x < y), x <= y,  (x > y), x >= y}[predicate];
}

/* Signed operands are a and b, and the same read as unsigned are x and y. */
static inline Exact reference_value(PlOpKind kind, uint32_t width, Exact a, Exact b)
{
    Exact x = as_unsigned(a, width), y = as_unsigned(b, width);
    switch (kind) {
        // clang-format off
    case PL_ARITH_ADDI: case PL_ARITH_ADDUI_EXTENDED: return a + b;
    case PL_ARITH_SUBI: return a - b;
    case PL_ARITH_MULI: case PL_ARITH_MULSI_EXTENDED: case PL_ARITH_MULUI_EXTENDED: return a * b;
    case PL_ARITH_DIVSI: return a / b;
    case PL_ARITH_DIVUI: return x / y;
    case PL_ARITH_REMSI: return a % b;
    case PL_ARITH_REMUI: return x % y;
    case PL_ARITH_FLOORDIVSI: return floor_quotient(a, b);
    case PL_ARITH_CEILDIVSI: return -floor_quotient(-a, b);
    case PL_ARITH_CEILDIVUI: return -floor_quotient(-x, y);
    case PL_ARITH_ANDI: return a & b;
    case PL_ARITH_ORI: return a | b;
    case PL_ARITH_XORI: return a ^ b;
    case PL_ARITH_SHLI: return x << y;
    case PL_ARITH_SHRUI: return x >> y;
    case PL_ARITH_SHRSI: return a >> y;
    case PL_ARITH_MAXSI: return PL_MAX(a, b);
    case PL_ARITH_MAXUI: return PL_MAX(x, y);
    case PL_ARITH_MINSI: return PL_MIN(a, b);
    case PL_ARITH_MINUI: return PL_MIN(x, y);
    case PL_ARITH_EXTUI: case PL_ARITH_INDEX_CASTUI: case PL_INDEX_CASTU: return x;
    case PL_MATH_ABSI: return a < 0 ? -a : a;
    case PL_MATH_CTPOP: return __builtin_popcountll((uint64_t)x);
    case PL_MATH_CTLZ: return x ? __builtin_clzll((uint64_t)x) + width - 64 : width;
    case PL_MATH_CTTZ: return x ? (uint32_t)__builtin_ctzll((uint64_t)x) : width;
    case PL_MATH_IPOWI: return reference_power(a, b);
    default: return a;
        // clang-format on
    }
}

static inline Outcome reference_outcome(const PlOp *op, PlOpKind kind, uint32_t width, Exact a,
                                        Exact b)
{
    Exact x = as_unsigned(a, width), y = as_unsigned(b, width);
    bool is_signed = kind == PL_ARITH_DIVSI || kind == PL_ARITH_REMSI ||
                     kind == PL_ARITH_FLOORDIVSI || kind == PL_ARITH_CEILDIVSI;
    if (kind >= PL_ARITH_DIVUI && kind <= PL_ARITH_REMSI)
        return b == 0 || (is_signed && b == -1 && as_signed(-a, width) == a && a) ? UNDEFINED
                                                                                  : DEFINED;
    if (kind >= PL_ARITH_SHLI && kind <= PL_ARITH_SHRSI)
        return y < width ? DEFINED : POISON;
    if (kind == PL_MATH_IPOWI)
        return a == 0 && b < 0 ? POISON : DEFINED;
    if (pl_op_overflow(op) & PL_OVERFLOW_NSW) {
        Exact exact = reference_value(kind, width, a, b);
        if (exact != as_signed(exact, width))
            return POISON;
    }
    if (pl_op_overflow(op) & PL_OVERFLOW_NUW) {
        Exact exact = reference_value(kind, width, x, y);
        if (exact != as_unsigned(exact, width))
            return POISON;
    }
    return DEFINED;
}

/* Evaluates an op other than a constant. Of the operands and results, only their own bits count. */
static inline Outcome reference_evaluate(const PlOp *op, const uint64_t *in, uint64_t *out)
{
    bool is_alias = pl_op_dialect(op) == PL_DIALECT_INDEX && op->info->def->data;
    PlOpKind kind = is_alias ? pl_index_arith_kind(op) : op->kind;
    uint32_t width = pl_type_scalar(pl_op_operand_type(op, 0))->width;
    Exact a = as_signed(in[0], width), b = op->num_operands > 1 ? as_signed(in[1], width) : 0;
    Exact x = as_unsigned(a, width), y = as_unsigned(b, width);
    Outcome outcome = reference_outcome(op, kind, width, a, b);
    if (outcome != DEFINED)
        return outcome;
    if (kind == PL_ARITH_CMPI || kind == PL_INDEX_CMP)
        out[0] = reference_compare(pl_op_predicate(op), a, b, x, y);
    else
        out[0] =
            kind == PL_ARITH_SELECT ? in[a ? 1 : 2] : (uint64_t)reference_value(kind, width, a, b);
    if (kind == PL_ARITH_ADDUI_EXTENDED)
        out[1] = (uint64_t)((x + y) >> width);
    else if (op->num_results > 1)
        out[1] = (uint64_t)(kind == PL_ARITH_MULSI_EXTENDED ? (__uint128_t)(a * b) >> width
                                                            : (__uint128_t)x * y >> width);
    return DEFINED;
}
