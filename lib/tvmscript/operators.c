/* Operators: Python's on its own values, and TVM's on typed ones. */
#include "dialect/math/math.h"
#include "dialect/scf/scf.h"
#include "tvmscript/translate.h"

#include <math.h>

static Term bool_term(bool value)
{
    return (Term){TERM_INT, .is_bool = true, .integer = value};
}

static Term float_term(double real)
{
    return (Term){TERM_FLOAT, .real = real};
}

static double real_of(Term literal)
{
    return literal.kind == TERM_INT ? (double)literal.integer : literal.real;
}

static Term python_comparison(Operator op, bool is_less, bool is_equal, bool is_greater)
{
    return bool_term(op == OP_NE ? !is_equal
                                 : (is_less && (op == OP_LT || op == OP_LE)) ||
                                       (is_greater && (op == OP_GT || op == OP_GE)) ||
                                       (is_equal && op != OP_LT && op != OP_GT));
}

/* Unlike a - floor(a / b) * b, it is exact: 1 % 0.1 is nearly 0.1. */
static double floor_modulo(double a, double b)
{
    double rest = fmod(a, b);
    return rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

static Term python_floats(Translator *t, Operator op, double a, double b)
{
    switch (op) {
    case OP_ADD:
        return float_term(a + b);
    case OP_SUBTRACT:
        return float_term(a - b);
    case OP_MULTIPLY:
        return float_term(a * b);
    case OP_DIVIDE:
        return float_term(a / b);
    case OP_FLOOR_DIVIDE:
        return float_term(round((a - floor_modulo(a, b)) / b));
    case OP_FLOOR_MODULO:
        return float_term(floor_modulo(a, b));
    case OP_POWER:
        return float_term(pow(a, b));
    default:
        if (!is_comparison(op))
            FAIL(t, "this operator needs integers");
        return python_comparison(op, (a < b), a == b, (a > b));
    }
}

/* False if the result is out of range. */
static bool python_power(Integer base, Integer exponent, Integer *result)
{
    *result = 1;
    for (Integer i = exponent > 128 ? 128 + exponent % 2 : exponent; i > 0; i--)
        if (__builtin_mul_overflow(*result, base, result))
            return false;
    return true;
}

static bool python_integers(Operator op, Integer a, Integer b, Integer *result)
{
    Integer rest = b ? (a % b + b) % b : 0, scale;
    switch (op) {
    case OP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OP_POWER:
        return python_power(a, b, result);
    case OP_SHIFT_LEFT:
        return b >= 0 && python_power(2, b, &scale) && !__builtin_mul_overflow(a, scale, result);
    case OP_SHIFT_RIGHT:
        *result = a >> (b < 0 ? 0 : PL_MIN(b, 127));
        return b >= 0;
    default:
        *result = op == OP_ADD            ? a + b
                  : op == OP_SUBTRACT     ? a - b
                  : op == OP_BIT_AND      ? a & b
                  : op == OP_BIT_OR       ? a | b
                  : op == OP_BIT_XOR      ? a ^ b
                  : op == OP_FLOOR_MODULO ? rest
                                          : (a - rest) / b;
        return true;
    }
}

static Term python_numbers(Translator *t, Operator op, Term a, Term b)
{
    if (op == OP_AND || op == OP_OR)
        return (real_of(a) != 0) == (op == OP_AND) ? b : a;
    if (op >= OP_DIVIDE && op <= OP_FLOOR_MODULO && real_of(b) == 0)
        FAIL(t, "this divides by zero");
    if (a.kind == TERM_FLOAT || b.kind == TERM_FLOAT || op == OP_DIVIDE ||
        (op == OP_POWER && b.integer < 0))
        return python_floats(t, op, real_of(a), real_of(b));
    if (is_comparison(op))
        return python_comparison(op, (a.integer < b.integer), a.integer == b.integer,
                                 (a.integer > b.integer));
    Term result = int_term(0);
    if (!python_integers(op, a.integer, b.integer, &result.integer) || result.integer < INT64_MIN ||
        result.integer > (Integer)UINT64_MAX + 1)
        FAIL(t, "this integer does not fit in 64 bits");
    return result;
}

/* `tuple + tuple` and `tuple * count`. */
static Term python_tuples(Translator *t, Operator op, Term a, Term b)
{
    Term result = {TERM_TUPLE};
    bool joins = op == OP_ADD && b.kind == TERM_TUPLE;
    if (!joins && (op != OP_MULTIPLY || b.kind != TERM_INT))
        FAIL(t, "a tuple can only be joined to another, or repeated");
    if (joins ? a.items.len + b.items.len > MAX_TUPLE : a.items.len * b.integer > MAX_TUPLE)
        FAIL(t, "this tuple has more than %d members", MAX_TUPLE);
    for (Integer i = joins ? 1 : b.integer; i > 0 && a.items.len; i--)
        PL_EXTEND(result.items, a.items);
    PL_EXTEND(result.items, b.items);
    return result;
}

/* Where there is no promotion, a literal takes the other side's type. */
static PlType *dtype_beside(Translator *t, Term own, Term other)
{
    PlType *dtype = pl_tvm_dtype_of(t, other);
    bool adopts = is_literal(own) && (own.kind == TERM_INT || is_float(dtype));
    return pl_type_scalar(adopts ? dtype : pl_tvm_dtype_of(t, own));
}

static PlType *operand_dtype(Translator *t, Operator op, Term a, Term b)
{
    PlType *promoted = pl_tvm_promote(t, a, b);
    if (op == OP_AND || op == OP_OR)
        return pl_type_with_element(promoted, pl_int_type(t->ctx, 1));
    bool is_ordering = op >= OP_LT && op <= OP_GE, is_old = t->function && t->function->is_old;
    if (op > OP_SHIFT_RIGHT || (is_ordering && !is_old) || (is_literal(a) && is_literal(b)))
        return promoted;
    PlType *left = dtype_beside(t, a, b), *right = dtype_beside(t, b, a);
    if (left != right && is_comparison(op))
        FAIL(t, "%s cannot be compared with %s: cast one of them", pl_tvm_dtype_name(left),
             pl_tvm_dtype_name(right));
    return left == right ? pl_type_with_element(promoted, left) : promoted;
}

static PlValue *compare(PlBuilder *builder, Operator op, PlType *dtype, PlValue *a, PlValue *b)
{
    static const PlFloatPredicate floats[] = {PL_CMPF_OEQ, PL_CMPF_ONE, PL_CMPF_OLT,
                                              PL_CMPF_OLE, PL_CMPF_OGT, PL_CMPF_OGE};
    if (is_float(dtype))
        return pl_build_cmpf(builder, floats[op - OP_EQ], a, b);
    /* The operators are in the order of the signed predicates. */
    PlIntPredicate predicate = PL_CMPI_EQ + (op - OP_EQ);
    if (op >= OP_LT && !is_signed(dtype))
        predicate += PL_CMPI_ULT - PL_CMPI_SLT;
    return pl_build_cmpi(builder, predicate, a, b);
}

static const struct {
    PlOpKind on_signed, on_unsigned, on_floats;
} arithmetic[] = {
    [OP_OR] = {PL_ARITH_ORI, PL_ARITH_ORI},
    [OP_AND] = {PL_ARITH_ANDI, PL_ARITH_ANDI},
    [OP_BIT_OR] = {PL_ARITH_ORI, PL_ARITH_ORI},
    [OP_BIT_XOR] = {PL_ARITH_XORI, PL_ARITH_XORI},
    [OP_BIT_AND] = {PL_ARITH_ANDI, PL_ARITH_ANDI},
    [OP_SHIFT_LEFT] = {PL_ARITH_SHLI, PL_ARITH_SHLI},
    [OP_SHIFT_RIGHT] = {PL_ARITH_SHRSI, PL_ARITH_SHRUI},
    [OP_ADD] = {PL_ARITH_ADDI, PL_ARITH_ADDI, PL_ARITH_ADDF},
    [OP_SUBTRACT] = {PL_ARITH_SUBI, PL_ARITH_SUBI, PL_ARITH_SUBF},
    [OP_MULTIPLY] = {PL_ARITH_MULI, PL_ARITH_MULI, PL_ARITH_MULF},
    [OP_DIVIDE] = {PL_ARITH_DIVSI, PL_ARITH_DIVUI, PL_ARITH_DIVF},
    [OP_FLOOR_DIVIDE] = {PL_ARITH_FLOORDIVSI, PL_ARITH_DIVUI},
    [OP_FLOOR_MODULO] = {PL_TIR_FLOORMOD, PL_ARITH_REMUI},
    [OP_POWER] = {0, 0, PL_MATH_POWF},
    [OP_TRUNCATED_DIVIDE] = {PL_ARITH_DIVSI, PL_ARITH_DIVUI, PL_ARITH_DIVF},
    [OP_TRUNCATED_MODULO] = {PL_ARITH_REMSI, PL_ARITH_REMUI, PL_ARITH_REMF},
    [OP_MIN] = {PL_ARITH_MINSI, PL_ARITH_MINUI},
    [OP_MAX] = {PL_ARITH_MAXSI, PL_ARITH_MAXUI},
};

Term pl_tvm_binary(Translator *t, Operator op, Term a, Term b)
{
    if (is_literal(a) && is_literal(b) && op <= OP_POWER)
        return python_numbers(t, op, a, b);
    if (a.kind == TERM_TUPLE)
        return python_tuples(t, op, a, b);
    if (a.kind == TERM_STRING && b.kind == TERM_STRING && (op == OP_EQ || op == OP_NE))
        return bool_term(pl_str_eq(a.text, b.text) == (op == OP_EQ));
    PlType *dtype = operand_dtype(t, op, a, b);
    PlValue *lhs = pl_tvm_cast(t, a, dtype), *rhs = pl_tvm_cast(t, b, dtype);
    PlBuilder *builder = &t->builder;
    if (is_comparison(op))
        return value_term(compare(builder, op, dtype, lhs, rhs),
                          pl_type_with_element(dtype, pl_int_type(t->ctx, 1)));
    if (is_float(dtype) && (op == OP_MIN || op == OP_MAX)) {
        PlValue *keeps = compare(builder, op == OP_MIN ? OP_LT : OP_GT, dtype, lhs, rhs);
        return value_term(pl_build_select(builder, keeps, lhs, rhs), dtype);
    }
    PlOpKind kind = is_float(dtype)    ? arithmetic[op].on_floats
                    : is_signed(dtype) ? arithmetic[op].on_signed
                                       : arithmetic[op].on_unsigned;
    if (op == OP_DIVIDE && !is_float(dtype) && is_signed(pl_tvm_dtype_of(t, a)) &&
        is_signed(pl_tvm_dtype_of(t, b)))
        FAIL(t, "'/' is ambiguous on signed integers: write '//' or T.truncdiv");
    if (!kind)
        FAIL(t, "this operator does not apply to %s", pl_tvm_dtype_name(dtype));
    PlValue *result = pl_build_binary(builder, kind, lhs, rhs);
    if (!is_signed(dtype))
        pl_map_set(&t->wrapping, result, result);
    return value_term(result, dtype);
}

Term pl_tvm_unary(Translator *t, Operator op, Term operand)
{
    PlType *dtype = pl_tvm_dtype_of(t, operand);
    if (op == OP_PLUS)
        return operand;
    if (op == OP_NOT && is_literal(operand))
        return bool_term(real_of(operand) == 0);
    if (op == OP_NOT) {
        dtype = pl_type_with_element(dtype, pl_int_type(t->ctx, 1));
        operand = value_term(pl_tvm_cast(t, operand, dtype), dtype);
    } else if (op == OP_NEGATE && operand.kind == TERM_FLOAT) {
        operand.real = -operand.real;
        return operand;
    } else if (op == OP_NEGATE && is_float(dtype)) {
        PlValue *value = pl_tvm_cast(t, operand, dtype);
        return value_term(pl_build_unary(&t->builder, PL_ARITH_NEGF, value), dtype);
    }
    /* -x is 0 - x, and ~x is -1 - x. */
    Term minuend = int_term(op == OP_NEGATE ? 0 : -1);
    if (is_float(dtype))
        FAIL(t, "'~' needs an integer");
    if (is_literal(operand))
        return python_numbers(t, OP_SUBTRACT, minuend, operand);
    PlValue *constant =
        pl_build_int(pl_tvm_builder(t), pl_tvm_ir_type(dtype), (int64_t)minuend.integer);
    return pl_tvm_binary(t, op == OP_NEGATE ? OP_SUBTRACT : OP_BIT_XOR, value_term(constant, dtype),
                         operand);
}

static bool is_speculatable(const PlBlock *block)
{
    PL_EACH_OP (op, block)
        if (op->num_regions || !pl_op_is_speculatable(op))
            return false;
    return true;
}

Term pl_tvm_choose(Translator *t, const Node *condition, const Node *if_true, const Node *if_false)
{
    Term test = pl_tvm_evaluate(t, condition), arms[2];
    if (is_literal(test))
        return pl_tvm_evaluate(t, real_of(test) != 0 ? if_true : if_false);
    PlType *mask = pl_type_with_element(pl_tvm_dtype_of(t, test), pl_int_type(t->ctx, 1));
    PlValue *chooses = pl_tvm_cast(t, test, mask), *values[2];
    PlBuilder outside = t->builder;
    PlRegion *regions[2];
    for (int i = 0; i < 2; i++) {
        regions[i] = pl_region_create(outside.block->store);
        pl_builder_set_end(&t->builder, pl_region_add_block(regions[i], (PlTypes){0}, outside.loc));
        arms[i] = pl_tvm_evaluate(t, i ? if_false : if_true);
    }
    PlType *dtype = pl_tvm_promote(t, arms[0], arms[1]);
    if (lanes_of(mask) > 1)
        dtype = pl_tvm_with_lanes(t, dtype, lanes_of(mask));
    for (int i = 0; i < 2; i++) {
        pl_builder_set_end(&t->builder, regions[i]->first);
        values[i] = pl_tvm_cast(t, arms[i], dtype);
    }
    t->builder = outside;
    bool is_eager = lanes_of(mask) > 1 ||
                    (is_speculatable(regions[0]->first) && is_speculatable(regions[1]->first));
    for (int i = 0; i < 2; i++) {
        PlBuilder inside = outside;
        pl_builder_set_end(&inside, regions[i]->first);
        if (is_eager) {
            pl_block_splice(inside.block, outside.block, outside.before);
            pl_block_erase(inside.block);
        } else {
            pl_build_scf_yield(&inside, PL_VALUES(values[i]));
        }
    }
    return value_term(is_eager ? pl_build_select(&outside, chooses, values[0], values[1])
                               : PL_BUILD_VALUE(&outside, PL_SCF_IF, .operands = PL_VALUES(chooses),
                                                .results = PL_TYPES(values[0]->type),
                                                .regions = {regions, 2}),
                      dtype);
}
