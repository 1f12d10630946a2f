/* TVM's data types, and conversion between them. */
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"
#include "tvmscript/translate.h"

#include <inttypes.h>

static const char *const float_names[PL_FLOAT_KIND_COUNT] = {
    [PL_F16] = "float16",
    [PL_F32] = "float32",
    [PL_F64] = "float64",
    [PL_BF16] = "bfloat16",
    [PL_F4E2M1FN] = "float4_e2m1fn",
    [PL_F6E2M3FN] = "float6_e2m3fn",
    [PL_F6E3M2FN] = "float6_e3m2fn",
    [PL_F8E3M4] = "float8_e3m4",
    [PL_F8E4M3] = "float8_e4m3",
    [PL_F8E4M3B11FNUZ] = "float8_e4m3b11fnuz",
    [PL_F8E4M3FN] = "float8_e4m3fn",
    [PL_F8E4M3FNUZ] = "float8_e4m3fnuz",
    [PL_F8E5M2] = "float8_e5m2",
    [PL_F8E5M2FNUZ] = "float8_e5m2fnuz",
    [PL_F8E8M0FNU] = "float8_e8m0fnu",
};

static PlType *find_scalar(PlContext *ctx, PlStr name)
{
    static const struct {
        const char *prefix;
        PlSignedness signedness;
    } integers[] = {
        {"int", PL_SIGNLESS}, {"i", PL_SIGNLESS}, {"uint", PL_UNSIGNED}, {"u", PL_UNSIGNED}};
    if (pl_str_is_one_of(name, "bool|boolean|uint1|int1"))
        return pl_int_type(ctx, 1);
    if (pl_str_is_one_of(name, "int|float"))
        return name.len == 3 ? pl_int_type(ctx, 32) : pl_float_type(ctx, PL_F32);
    for (PlFloatKind kind = 0; kind < PL_FLOAT_KIND_COUNT; kind++)
        if (float_names[kind] &&
            (pl_str_is(name, float_names[kind]) || pl_str_is(name, pl_float_name(kind))))
            return pl_float_type(ctx, kind);
    for (size_t i = 0; i < PL_COUNT(integers); i++) {
        int64_t width;
        if (!pl_str_starts_with(name, integers[i].prefix))
            continue;
        PlStr digits = pl_str_drop(name, strlen(integers[i].prefix));
        if (pl_str_is_one_of(digits, "8|16|32|64") && pl_str_to_int(digits, &width))
            return pl_int_type_with_sign(ctx, (uint32_t)width, integers[i].signedness);
    }
    return NULL;
}

PlType *pl_tvm_find_dtype(PlContext *ctx, PlStr name)
{
    PlStr rest = name, scalar_name = pl_str_split(&rest, 'x');
    PlType *scalar = find_scalar(ctx, scalar_name);
    int64_t lanes;
    if (!scalar || scalar_name.len == name.len)
        return scalar;
    if (!pl_str_to_int(rest, &lanes) || lanes < 1 || lanes > MAX_LANES)
        return NULL;
    return lanes == 1 ? scalar : pl_vector_type(PL_INTS(lanes), scalar);
}

PlType *pl_tvm_dtype(Translator *t, Term term)
{
    if (term.kind == TERM_PATH && pl_str_starts_with(term.text, "T."))
        term = (Term){TERM_STRING, .text = pl_str_drop(term.text, 2)};
    if (term.kind != TERM_STRING)
        FAIL(t, "expected a dtype, not %s", pl_tvm_describe(term));
    PlType *dtype = pl_tvm_find_dtype(t->ctx, term.text);
    if (!dtype)
        FAIL(t, "the dtype '%.*s' is not supported here", PL_FMT(term.text));
    return dtype;
}

const char *pl_tvm_dtype_name(PlType *dtype)
{
    if (dtype->kind == PL_TYPE_VECTOR)
        return pl_scratch_format("%sx%" PRId64, pl_tvm_dtype_name(dtype->element), lanes_of(dtype));
    if (is_float(dtype))
        return float_names[dtype->float_kind];
    return dtype->width == 1
               ? "bool"
               : pl_scratch_format("%sint%u", is_signed(dtype) ? "" : "u", dtype->width);
}

PlType *pl_tvm_ir_type(PlType *dtype)
{
    PlType *scalar = pl_type_scalar(dtype);
    return scalar->signedness == PL_UNSIGNED
               ? pl_type_with_element(dtype, pl_int_type(dtype->ctx, scalar->width))
               : dtype;
}

PlType *pl_tvm_with_lanes(Translator *t, PlType *dtype, int64_t lanes)
{
    if (lanes < 1 || lanes > MAX_LANES)
        FAIL(t, "a vector has from 1 to %d lanes, not %" PRId64, MAX_LANES, lanes);
    PlType *scalar = pl_type_scalar(dtype);
    return lanes == 1 ? scalar : pl_vector_type(PL_INTS(lanes), scalar);
}

PlType *pl_tvm_dtype_of(Translator *t, Term number)
{
    if (!is_number(number))
        FAIL(t, "expected a number, not %s", pl_tvm_describe(number));
    if (number.dtype)
        return number.dtype;
    if (number.kind == TERM_FLOAT)
        return pl_float_type(t->ctx, PL_F32);
    bool is_narrow = number.integer >= INT32_MIN && number.integer <= INT32_MAX;
    return pl_int_type(t->ctx, number.is_bool ? 1 : is_narrow ? 32 : 64);
}

/* A float beats an integer, then the wider wins, then the unsigned. */
static uint32_t rank_of(PlType *scalar)
{
    return is_float(scalar) ? 1000 + scalar->width : 2 * scalar->width + !is_signed(scalar);
}

PlType *pl_tvm_promote(Translator *t, Term a, Term b)
{
    PlType *left = pl_tvm_dtype_of(t, a), *right = pl_tvm_dtype_of(t, b);
    if (left == right)
        return left;
    bool is_right = rank_of(pl_type_scalar(right)) > rank_of(pl_type_scalar(left));
    return pl_tvm_with_lanes(t, is_right ? right : left, PL_MAX(lanes_of(left), lanes_of(right)));
}

/* A constant keeps all its digits until its final type is known. */
static PlValue *build_literal(Translator *t, Term number, PlType *dtype)
{
    PlType *type = pl_tvm_ir_type(dtype);
    uint32_t width = pl_type_scalar(type)->width;
    double real = number.kind == TERM_INT ? (double)number.integer : number.real;
    if (is_float(dtype))
        return pl_build_float(pl_tvm_builder(t), type, real);
    if (width == 1)
        return pl_build_int(pl_tvm_builder(t), type, real != 0);
    Integer count = (Integer)1 << width, least = is_signed(dtype) ? -count / 2 : 0;
    Integer integer = number.kind == TERM_INT           ? number.integer
                      : real > -0x1p65 && real < 0x1p65 ? (Integer)real
                                                        : count;
    if (integer < least || integer >= least + count)
        FAIL(t, "%.17g does not fit in %s", real, pl_tvm_dtype_name(pl_type_scalar(dtype)));
    return pl_build_int(pl_tvm_builder(t), type, (int64_t)(uint64_t)integer);
}

static PlValue *convert(PlBuilder *b, PlValue *value, PlType *from, PlType *to)
{
    PlType *type = pl_tvm_ir_type(to);
    if (value->type == type)
        return value;
    if (pl_type_is_int(pl_type_scalar(to), 1))
        return is_float(from)
                   ? pl_build_cmpf(b, PL_CMPF_UNE, value, pl_build_float(b, value->type, 0))
                   : pl_build_cmpi(b, PL_CMPI_NE, value, pl_build_int(b, value->type, 0));
    if (is_float(from) == is_float(to))
        return is_float(to) ? pl_build_float_cast(b, value, type)
                            : pl_build_int_cast(b, value, type, is_signed(from));
    if (is_float(to))
        return pl_build_cast(b, is_signed(from) ? PL_ARITH_SITOFP : PL_ARITH_UITOFP, value, type);
    return pl_build_cast(b, is_signed(to) ? PL_ARITH_FPTOSI : PL_ARITH_FPTOUI, value, type);
}

PlValue *pl_tvm_cast(Translator *t, Term number, PlType *dtype)
{
    PlType *from = pl_tvm_dtype_of(t, number);
    if (number.kind == TERM_INT || number.kind == TERM_FLOAT)
        return build_literal(t, number, dtype);
    if (lanes_of(from) != 1 && lanes_of(from) != lanes_of(dtype))
        FAIL(t, "%s and %s have different numbers of lanes", pl_tvm_dtype_name(from),
             pl_tvm_dtype_name(dtype));
    PlValue *value =
        number.kind == TERM_SYMBOL ? pl_tvm_symbol_value(t, number) : pl_tvm_load(t, number).value;
    value = convert(&t->builder, value, from, pl_type_with_element(from, pl_type_scalar(dtype)));
    return lanes_of(from) == lanes_of(dtype)
               ? value
               : pl_build_vector_broadcast(&t->builder, value, pl_tvm_ir_type(dtype));
}

PlValue *pl_tvm_condition(Translator *t, Term number)
{
    return pl_tvm_cast(t, number, pl_int_type(t->ctx, 1));
}

bool pl_tvm_is_constant(Term number, int64_t *value)
{
    if (number.kind == TERM_INT && number.integer > INT64_MIN && number.integer <= INT64_MAX) {
        *value = (int64_t)number.integer;
        return true;
    }
    return number.kind == TERM_VALUE && pl_value_int(number.value, value) && *value != INT64_MIN &&
           (*value >= 0 || is_signed(number.dtype));
}

PlMixed pl_tvm_index(Translator *t, Term number)
{
    PlType *dtype = pl_tvm_dtype_of(t, number);
    int64_t constant;
    if (dtype->kind != PL_TYPE_INT)
        FAIL(t, "expected an integer, not %s", pl_tvm_dtype_name(dtype));
    if (pl_tvm_is_constant(number, &constant))
        return pl_mixed_int(constant);
    PlValue *value = pl_tvm_cast(t, number, dtype);
    if (is_signed(dtype))
        pl_tvm_without_overflow(t, value);
    return pl_mixed_opaque(
        pl_build_int_cast(&t->builder, value, pl_index_type(t->ctx), is_signed(dtype)));
}

static bool reads_signed_operands(const PlOp *op)
{
    if (op->kind == PL_ARITH_CMPI)
        return pl_predicate_is_signed(pl_op_predicate(op));
    return op->kind == PL_ARITH_FLOORDIVSI || op->kind == PL_ARITH_MINSI ||
           op->kind == PL_ARITH_MAXSI ||
           (op->kind == PL_ARITH_ANDI && pl_type_is_int(pl_op_result_type(op, 0), 1));
}

static void promise_no_overflow(const PlMap *wrapping, PlValue *value, int *budget)
{
    PlOp *op = pl_value_def(value);
    if (!op || --*budget < 0 || pl_op_overflow(op) || pl_map_get(wrapping, value))
        return;
    if (op->kind == PL_ARITH_ADDI || op->kind == PL_ARITH_SUBI || op->kind == PL_ARITH_MULI) {
        if (value->type->width < 32)
            return;
        pl_op_set_attr(op, "overflowFlags",
                       pl_enum_attr(pl_op_context(op), &pl_overflow_enum, PL_OVERFLOW_NSW));
    } else if (!reads_signed_operands(op)) {
        return;
    }
    for (uint32_t i = 0; i < op->num_operands; i++)
        promise_no_overflow(wrapping, pl_op_operand(op, i), budget);
}

PlValue *pl_tvm_without_overflow(Translator *t, PlValue *value)
{
    promise_no_overflow(&t->wrapping, value, &(int){100});
    return value;
}
