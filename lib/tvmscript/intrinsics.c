/* TVM's functions on numbers. */
#include "dialect/math/math.h"
#include "dialect/vector/vector.h"
#include "tvmscript/translate.h"

#include <math.h>

static Term operand(Translator *t, const Arguments *args, uint32_t position)
{
    static const char *const names[] = {"x", "y", "z"};
    Term term = pl_tvm_optional(args, position, position ? "b" : "a");
    return term.kind != TERM_NONE ? term : pl_tvm_required(t, args, position, names[position]);
}

static Term typed(Translator *t, Term number, PlType *dtype)
{
    return value_term(pl_tvm_cast(t, number, dtype), dtype);
}

/* A number on which Python's own arithmetic no longer applies. */
static Term typed_operand(Translator *t, const Arguments *args, uint32_t position)
{
    Term number = operand(t, args, position);
    number.dtype = pl_tvm_dtype_of(t, number);
    return number;
}

static Term binary(Translator *t, const Arguments *args)
{
    Term a = operand(t, args, 0), b = operand(t, args, 1);
    if (args->positional.len > 2)
        FAIL(t, "%.*s takes two numbers", PL_FMT(args->callee));
    return pl_tvm_binary(t, args->data, is_literal(b) ? typed_operand(t, args, 0) : a, b);
}

static Term unary(Translator *t, const Arguments *args)
{
    return pl_tvm_unary(t, args->data, typed_operand(t, args, 0));
}

static Term ceildiv(Translator *t, const Arguments *args)
{
    Term divisor = operand(t, args, 1);
    Term sum = pl_tvm_binary(t, OP_ADD, operand(t, args, 0), divisor);
    return pl_tvm_binary(t, OP_FLOOR_DIVIDE, pl_tvm_binary(t, OP_SUBTRACT, sum, int_term(1)),
                         divisor);
}

static Term identity(Translator *t, const Arguments *args)
{
    return pl_tvm_required(t, args, 0, "value");
}

static Term choose(Translator *t, const Arguments *args)
{
    bool is_select = args->data;
    return pl_tvm_choose(t, pl_tvm_argument_node(t, args, 0, is_select ? "condition" : "cond"),
                         pl_tvm_argument_node(t, args, 1, is_select ? "true_value" : "t"),
                         pl_tvm_argument_node(t, args, 2, is_select ? "false_value" : "f"));
}

/* `T.Let(expression, where={name: value})`. */
static Term let(Translator *t, const Arguments *args)
{
    const Node *where = pl_tvm_argument_node(t, args, 1, "where");
    if (where->kind != NODE_DICT || where->items.len != 2 ||
        where->items.data[0]->kind != NODE_NAME)
        FAIL(t, "'where' must be a dictionary of one name and its value");
    uint32_t outer = t->bindings.len;
    PlStr name = where->items.data[0]->text;
    const Binding *declared = pl_tvm_lookup(t, name);
    pl_tvm_bind(t, name,
                pl_tvm_let(t, name, pl_tvm_evaluate(t, where->items.data[1]),
                           declared ? declared->term.dtype : NULL));
    Term result = pl_tvm_evaluate(t, pl_tvm_argument_node(t, args, 0, "expr"));
    pl_tvm_unbind(t, outer);
    return result;
}

/* Conversions and limits */

/* `data` is the position of the dtype. */
static Term cast(Translator *t, const Arguments *args)
{
    PlType *dtype = pl_tvm_dtype(t, pl_tvm_required(t, args, args->data, "dtype"));
    Term value = pl_tvm_required(t, args, !args->data, "value");
    /* An integer that does not fit is cut, which a literal would not be. */
    return typed(t, value.kind == TERM_INT ? typed(t, value, pl_tvm_dtype_of(t, value)) : value,
                 dtype);
}

static Term reinterpret(Translator *t, const Arguments *args)
{
    bool is_dtype_first = pl_tvm_optional(args, UINT32_MAX, "dtype").kind == TERM_NONE;
    PlType *to = pl_tvm_dtype(t, pl_tvm_required(t, args, 0, "dtype"));
    Term number = pl_tvm_required(t, args, is_dtype_first, "value");
    PlType *from = pl_tvm_dtype_of(t, number), *type = pl_tvm_ir_type(to);
    if (lanes_of(from) * pl_type_scalar(from)->width != lanes_of(to) * pl_type_scalar(to)->width)
        FAIL(t, "%s and %s differ in size", pl_tvm_dtype_name(from), pl_tvm_dtype_name(to));
    PlBuilder *b = &t->builder;
    PlValue *value = pl_tvm_cast(t, number, from);
    if (lanes_of(from) == lanes_of(to))
        return value_term(
            value->type == type ? value : pl_build_cast(b, PL_ARITH_BITCAST, value, type), to);
    value = pl_build_vector_broadcast(
        b, value, pl_vector_type(PL_INTS(lanes_of(from)), pl_type_scalar(value->type)));
    value = pl_build_cast(b, PL_VECTOR_BITCAST, value,
                          pl_vector_type(PL_INTS(lanes_of(to)), pl_type_scalar(type)));
    return value_term(lanes_of(to) == 1 ? pl_build_vector_extract(b, value, PL_INTS(0)) : value,
                      to);
}

static double largest_finite(PlType *type)
{
    if (type->width > 16)
        return type->width == 32 ? __FLT_MAX__ : __DBL_MAX__;
    /* The codes above it are the infinity and the NaNs. */
    for (int64_t code = ((int64_t)1 << (type->width - 1)) - 1;; code--) {
        double value = pl_float_to_double(type->float_kind, pl_wide_from_int(type->width, code));
        if (isfinite(value))
            return value;
    }
}

enum { LEAST, GREATEST, INFINITE };

static Term limit(Translator *t, const Arguments *args)
{
    PlType *dtype = pl_tvm_dtype(t, pl_tvm_required(t, args, 0, "dtype"));
    PlType *scalar = pl_type_scalar(dtype);
    Term value = {TERM_FLOAT, .real = INFINITY};
    if (args->data != INFINITE && is_float(dtype)) {
        value.real = args->data == LEAST ? -largest_finite(scalar) : largest_finite(scalar);
    } else if (args->data != INFINITE) {
        Integer past = (Integer)1 << (scalar->width - is_signed(dtype));
        value = int_term(args->data == GREATEST ? past - 1 : is_signed(dtype) ? -past : 0);
    }
    return typed(t, value, dtype);
}

/* Mathematics */

/* The dtype in which the first `count` arguments meet, and their values in it. */
static PlType *float_operands(Translator *t, const Arguments *args, uint32_t count,
                              PlValues *values)
{
    Term widest = typed_operand(t, args, 0);
    for (uint32_t i = 1; i < count; i++)
        widest = value_term(NULL, pl_tvm_promote(t, widest, operand(t, args, i)));
    PlType *dtype = widest.dtype;
    if (!is_float(dtype))
        dtype = pl_type_with_element(dtype, pl_float_type(t->ctx, PL_F32));
    for (uint32_t i = 0; i < count; i++)
        PL_PUSH(*values, pl_tvm_cast(t, operand(t, args, i), dtype));
    return dtype;
}

static Term math(Translator *t, const Arguments *args)
{
    PlValues values = {0};
    uint32_t count = pl_op_info(t->ctx, args->data)->fields[PL_FIELD_OPERAND].len;
    float_operands(t, args, count, &values);
    PlValue *result = PL_BUILD_VALUE(&t->builder, args->data, .operands = values);
    return value_term(result, result->type);
}

static Term rounding(Translator *t, const Arguments *args)
{
    Term number = typed_operand(t, args, 0);
    Arguments chosen = *args;
    /* TVM's `round` took ties away from zero while its builder was called `tir`. */
    if (args->data == PL_MATH_ROUND && !t->function->is_old)
        chosen.data = PL_MATH_ROUNDEVEN;
    return is_float(number.dtype) ? math(t, &chosen) : number;
}

static Term absolute(Translator *t, const Arguments *args)
{
    Term number = typed_operand(t, args, 0);
    if (!is_float(number.dtype) && !is_signed(number.dtype))
        return number;
    PlValue *value = pl_tvm_cast(t, number, number.dtype);
    return value_term(
        pl_build_unary(&t->builder, is_float(number.dtype) ? PL_MATH_ABSF : PL_MATH_ABSI, value),
        number.dtype);
}

static Term count_bits(Translator *t, const Arguments *args)
{
    Term number = typed_operand(t, args, 0);
    if (is_float(number.dtype))
        FAIL(t, "%.*s needs an integer", PL_FMT(args->callee));
    PlValue *value = pl_tvm_cast(t, number, number.dtype);
    Term count = value_term(pl_build_unary(&t->builder, args->data, value), number.dtype);
    return args->data == PL_MATH_CTPOP
               ? count
               : typed(t, count, pl_type_with_element(number.dtype, pl_int_type(t->ctx, 32)));
}

static Term sigmoid(Translator *t, const Arguments *args)
{
    PlValues x = {0};
    PlType *dtype = float_operands(t, args, 1, &x);
    PlValue *negated = pl_build_unary(&t->builder, PL_ARITH_NEGF, x.data[0]);
    Term power = value_term(pl_build_unary(&t->builder, PL_MATH_EXP, negated), dtype);
    return pl_tvm_binary(t, OP_DIVIDE, int_term(1), pl_tvm_binary(t, OP_ADD, int_term(1), power));
}

static Term exp10_of(Translator *t, const Arguments *args)
{
    PlValues x = {0};
    PlType *dtype = float_operands(t, args, 1, &x);
    return pl_tvm_binary(t, OP_POWER, int_term(10), value_term(x.data[0], dtype));
}

/* A function that only the C library has. `data` says that its second argument is an int. */
static Term c_library(Translator *t, const Arguments *args)
{
    PlValues x = {0};
    PlType *dtype = float_operands(t, args, args->data ? 1 : 2, &x);
    if (lanes_of(dtype) > 1)
        FAIL(t, "%.*s takes only scalars", PL_FMT(args->callee));
    PlType *called = dtype->width == 64 ? dtype : pl_float_type(t->ctx, PL_F32);
    Terms arguments = {0};
    PL_EACH (i, x)
        PL_PUSH(arguments, typed(t, value_term(x.data[i], dtype), called));
    if (args->data)
        PL_PUSH(arguments, typed(t, operand(t, args, 1), pl_int_type(t->ctx, 32)));
    const char *name = pl_scratch_format("%.*s%s", PL_FMT(pl_str_drop(args->callee, 2)),
                                         called->width == 64 ? "" : "f");
    return typed(t, pl_tvm_call(t, pl_str(name), (Call){.arguments = arguments, .result = called}),
                 dtype);
}

/* x * y * 2^(left - right), in 64 bits, rounded to the nearest with ties upwards. */
static Term fixed_point_product(Translator *t, Term x, Term y, Term left, Term right)
{
    PlType *narrow = pl_type_with_element(pl_tvm_promote(t, x, y), pl_int_type(t->ctx, 32));
    PlType *wide = pl_type_with_element(narrow, pl_int_type(t->ctx, 64));
    Term product =
        pl_tvm_binary(t, OP_MULTIPLY, pl_tvm_binary(t, OP_SHIFT_LEFT, typed(t, x, wide), left), y);
    Term half = pl_tvm_binary(t, OP_SHIFT_LEFT, typed(t, int_term(1), wide),
                              pl_tvm_binary(t, OP_SUBTRACT, right, int_term(1)));
    return typed(t,
                 pl_tvm_binary(t, OP_SHIFT_RIGHT, pl_tvm_binary(t, OP_ADD, product, half), right),
                 narrow);
}

static Term q_multiply_shift(Translator *t, const Arguments *args)
{
    Term shift = pl_tvm_required(t, args, 3, "s"),
         left = pl_tvm_binary(t, OP_MAX, shift, int_term(0));
    Term right = pl_tvm_binary(t, OP_ADD, pl_tvm_required(t, args, 2, "q"),
                               pl_tvm_binary(t, OP_SUBTRACT, left, shift));
    return fixed_point_product(t, operand(t, args, 0), operand(t, args, 1), left, right);
}

static Term q_multiply_shift_per_axis(Translator *t, const Arguments *args)
{
    Term shifts =
        pl_tvm_binary(t, OP_NE, pl_tvm_required(t, args, 5, "is_lshift_required"), int_term(0));
    Term left = pl_tvm_binary(t, OP_MULTIPLY, pl_tvm_required(t, args, 2, "ls"), shifts);
    Term right = pl_tvm_binary(t, OP_ADD, pl_tvm_required(t, args, 3, "rs"),
                               pl_tvm_required(t, args, 4, "q"));
    return fixed_point_product(t, operand(t, args, 0), operand(t, args, 1), left, right);
}

/* `T.call_intrin(dtype, "tir.exp", x)` and the like, for the names that have a function here. */
static Term call_intrinsic(Translator *t, const Arguments *args)
{
    PlType *dtype = pl_tvm_dtype(t, pl_tvm_required(t, args, 0, "dtype"));
    PlStr full = pl_tvm_string(t, pl_tvm_required(t, args, 1, "func_name")), rest = full;
    pl_str_split(&rest, '.');
    PlStr name = pl_str_split(&rest, '.');
    const Builtin *row = pl_tvm_find_builtin(name);
    if (!row ||
        (row->call != math && row->call != rounding && row->call != absolute &&
         row->call != count_bits && row->call != binary) ||
        pl_str_is(full, "llvm.round"))
        FAIL(t, "the intrinsic '%.*s' is not supported", PL_FMT(full));
    /* Older scripts give LLVM's intrinsics a count of operands first. */
    Term first = pl_tvm_optional(args, 2, "");
    uint32_t skipped = 2 + (args->data && t->function->is_old && first.kind == TERM_INT);
    Arguments inner = {args->call, args->callee, row->data, arguments_after(args, skipped)};
    return typed(t, row->call(t, &inner), dtype);
}

/* Vectors */

static Term ramp(Translator *t, const Arguments *args)
{
    return pl_tvm_ramp(t, pl_tvm_required(t, args, 0, "base"),
                       pl_tvm_required(t, args, 1, "stride"), pl_tvm_required(t, args, 2, "lanes"));
}

static Term broadcast(Translator *t, const Arguments *args)
{
    Term value = pl_tvm_required(t, args, 0, "value");
    int64_t lanes;
    if (!pl_tvm_is_constant(pl_tvm_required(t, args, 1, "lanes"), &lanes))
        FAIL(t, "the number of lanes must be a constant");
    return typed(t, value, pl_tvm_with_lanes(t, pl_tvm_dtype_of(t, value), lanes));
}

static Term active_lanes(Translator *t, const Arguments *args)
{
    Term lanes = int_term(lanes_of(pl_tvm_dtype(t, pl_tvm_required(t, args, 0, "dtype"))));
    Term indices = pl_tvm_ramp(t, pl_tvm_required(t, args, 1, "base"), int_term(1), lanes);
    return pl_tvm_binary(t, OP_LT, indices, pl_tvm_required(t, args, 2, "limit"));
}

/* Picks lanes from vectors and scalars that are laid end to end. */
static Term pick_lanes(Translator *t, Terms sources, PlInts lanes)
{
    PlType *scalar = pl_type_scalar(pl_tvm_dtype_of(t, sources.len ? sources.data[0] : (Term){0}));
    PlValue *joined = NULL;
    PL_EACH (i, sources) {
        int64_t count = lanes_of(pl_tvm_dtype_of(t, sources.data[i]));
        PlValue *next = pl_build_vector_broadcast(
            &t->builder, pl_tvm_cast(t, sources.data[i], pl_tvm_with_lanes(t, scalar, count)),
            pl_vector_type(PL_INTS(count), pl_tvm_ir_type(scalar)));
        count =
            lanes_of(pl_tvm_with_lanes(t, scalar, count + (joined ? lanes_of(joined->type) : 0)));
        joined =
            joined ? pl_build_vector_shuffle(&t->builder, joined, next, pl_iota(0, count)) : next;
    }
    PL_EACH (i, lanes)
        if (lanes.data[i] < 0 || lanes.data[i] >= lanes_of(joined->type))
            FAIL(t, "index %u of this shuffle is not one of its lanes", i);
    PlType *dtype = pl_tvm_with_lanes(t, scalar, lanes.len);
    return value_term(lanes.len == 1 ? pl_build_vector_extract(&t->builder, joined, lanes)
                                     : pl_build_vector_shuffle(&t->builder, joined, joined, lanes),
                      dtype);
}

static Term shuffle(Translator *t, const Arguments *args)
{
    Terms indices = pl_tvm_members(pl_tvm_required(t, args, 1, "indices"));
    PlInts lanes = PL_ZEROS(PlInts, indices.len);
    PL_EACH (i, indices)
        if (!pl_tvm_is_constant(indices.data[i], &lanes.data[i]))
            FAIL(t, "the indices of a shuffle must be constants");
    return pick_lanes(t, pl_tvm_members(pl_tvm_required(t, args, 0, "vectors")), lanes);
}

/* `T.vectorlow(dtype, x)`, `T.vectorhigh(dtype, x)`, `T.vectorcombine(dtype, x, y)`. */
static Term vector_part(Translator *t, const Arguments *args)
{
    int64_t lanes = lanes_of(pl_tvm_dtype(t, pl_tvm_required(t, args, 0, "dtype")));
    return pick_lanes(t, arguments_after(args, 1), pl_iota(args->data * lanes, lanes));
}

const Builtin pl_tvm_number_builtins[] = {
    {"max|Max", binary, OP_MAX},
    {"min|Min", binary, OP_MIN},
    {"Cast", cast, 0},
    {"cast", cast, 1},
    {"if_then_else", choose, .is_lazy = true},
    {"Select", choose, true, .is_lazy = true},
    {"Add", binary, OP_ADD},
    {"Sub", binary, OP_SUBTRACT},
    {"Mul", binary, OP_MULTIPLY},
    {"Div|div|truncdiv", binary, OP_TRUNCATED_DIVIDE},
    {"Mod|truncmod|fmod", binary, OP_TRUNCATED_MODULO},
    {"FloorDiv|floordiv|indexdiv", binary, OP_FLOOR_DIVIDE},
    {"FloorMod|floormod|indexmod", binary, OP_FLOOR_MODULO},
    {"EQ", binary, OP_EQ},
    {"NE", binary, OP_NE},
    {"LT", binary, OP_LT},
    {"LE", binary, OP_LE},
    {"GT", binary, OP_GT},
    {"GE", binary, OP_GE},
    {"And", binary, OP_AND},
    {"Or", binary, OP_OR},
    {"BitwiseAnd|bitwise_and", binary, OP_BIT_AND},
    {"BitwiseOr|bitwise_or", binary, OP_BIT_OR},
    {"BitwiseXor|bitwise_xor", binary, OP_BIT_XOR},
    {"LShift|shift_left", binary, OP_SHIFT_LEFT},
    {"RShift|shift_right", binary, OP_SHIFT_RIGHT},
    {"Not", unary, OP_NOT},
    {"BitwiseNot|bitwise_not", unary, OP_INVERT},
    {"ceildiv", ceildiv},
    {"likely|meta_var|ignore_loop_partition", identity},
    {"Let", let, .is_lazy = true},
    {"reinterpret", reinterpret},
    {"min_value", limit, LEAST},
    {"max_value", limit, GREATEST},
    {"infinity", limit, INFINITE},
    {"acos", math, PL_MATH_ACOS},
    {"acosh", math, PL_MATH_ACOSH},
    {"asin", math, PL_MATH_ASIN},
    {"asinh", math, PL_MATH_ASINH},
    {"atan", math, PL_MATH_ATAN},
    {"atan2", math, PL_MATH_ATAN2},
    {"atanh", math, PL_MATH_ATANH},
    {"copysign", math, PL_MATH_COPYSIGN},
    {"cos", math, PL_MATH_COS},
    {"cosh", math, PL_MATH_COSH},
    {"erf", math, PL_MATH_ERF},
    {"exp", math, PL_MATH_EXP},
    {"exp2", math, PL_MATH_EXP2},
    {"fma|fmuladd", math, PL_MATH_FMA},
    {"isfinite", math, PL_MATH_ISFINITE},
    {"isinf", math, PL_MATH_ISINF},
    {"isnan", math, PL_MATH_ISNAN},
    {"log", math, PL_MATH_LOG},
    {"log10", math, PL_MATH_LOG10},
    {"log1p", math, PL_MATH_LOG1P},
    {"log2", math, PL_MATH_LOG2},
    {"pow|power", math, PL_MATH_POWF},
    {"rsqrt", math, PL_MATH_RSQRT},
    {"sin", math, PL_MATH_SIN},
    {"sinh", math, PL_MATH_SINH},
    {"sqrt", math, PL_MATH_SQRT},
    {"tan", math, PL_MATH_TAN},
    {"tanh", math, PL_MATH_TANH},
    {"ceil", rounding, PL_MATH_CEIL},
    {"floor", rounding, PL_MATH_FLOOR},
    {"nearbyint", rounding, PL_MATH_ROUNDEVEN},
    {"round", rounding, PL_MATH_ROUND},
    {"trunc", rounding, PL_MATH_TRUNC},
    {"abs|fabs", absolute},
    {"clz", count_bits, PL_MATH_CTLZ},
    {"popcount|ctpop", count_bits, PL_MATH_CTPOP},
    {"sigmoid", sigmoid},
    {"exp10", exp10_of},
    {"hypot|nextafter", c_library},
    {"ldexp", c_library, true},
    {"q_multiply_shift", q_multiply_shift},
    {"q_multiply_shift_per_axis", q_multiply_shift_per_axis},
    {"call_intrin", call_intrinsic},
    {"call_llvm_intrin|call_llvm_pure_intrin", call_intrinsic, true},
    {"Ramp|ramp", ramp},
    {"Broadcast|broadcast", broadcast},
    {"get_active_lane_mask", active_lanes},
    {"Shuffle", shuffle},
    {"vectorlow|vectorcombine", vector_part},
    {"vectorhigh", vector_part, 1},
    {0},
};
