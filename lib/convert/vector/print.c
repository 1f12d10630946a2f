/* Lowers vector.print to calls of the runner's print functions. */
#include "convert/llvm/lowering.h"
#include "convert/vector/rows.h"
#include "dialect/llvm/llvm.h"
#include "dialect/scf/scf.h"
#include "support/float_codes.h"

/* `value` may be NULL. */
static void build_print(PlBuilder *b, PlValue *value, PlPunctuation punctuation)
{
    PL_BUILD(b, PL_VECTOR_PRINT, .operands = {&value, value != NULL},
             .props = PL_ATTRS(pl_enum_attr(b->ctx, &pl_vector_punctuation, punctuation)));
}

static void call_printer(PlConverter *cv, const char *name, PlValue *value)
{
    pl_llvm_call_runtime(cv, name, NULL, PL_VALUES(value));
}

/* The greatest power of ten that does not exceed the unsigned `value`, or 1. */
static PlValue *build_leading_power(PlBuilder *b, PlValue *value, PlValue *ten)
{
    PlValue *tenth = pl_build_binary(b, PL_ARITH_DIVUI, value, ten);
    PlValue *one = pl_build_int(b, value->type, 1);
    PlOp *loop = pl_build_scf_while(b, PL_VALUES(one), PL_TYPES(value->type));
    PlBuilder test = pl_builder_inside(b, loop, 0), body = pl_builder_inside(b, loop, 1);
    PlValue *power = pl_block_arg(test.block, 0);
    pl_build_scf_condition(&test, pl_build_cmpi(&test, PL_CMPI_ULE, power, tenth),
                           test.block->args);
    PlValue *next = pl_build_binary(&body, PL_ARITH_MULI, pl_block_arg(body.block, 0), ten);
    pl_build_scf_yield(&body, PL_VALUES(next));
    return pl_op_result(loop, 0);
}

/* The runner has nothing past 64 bits, so these go out one digit at a time. */
static void print_wide_unsigned(PlBuilder *b, PlValue *value)
{
    PlType *type = value->type;
    PlValue *zero = pl_build_int(b, type, 0), *ten = pl_build_int(b, type, 10);
    PlValue *leading = build_leading_power(b, value, ten);
    PlOp *loop = pl_build_scf_while(b, PL_VALUES(value, leading), PL_TYPES(type, type));
    PlBuilder test = pl_builder_inside(b, loop, 0), body = pl_builder_inside(b, loop, 1);
    PlValue *has_digits = pl_build_cmpi(&test, PL_CMPI_NE, pl_block_arg(test.block, 1), zero);
    pl_build_scf_condition(&test, has_digits, test.block->args);

    PlValue *rest = pl_block_arg(body.block, 0), *power = pl_block_arg(body.block, 1);
    PlValue *digit = pl_build_binary(&body, PL_ARITH_DIVUI, rest, power);
    PlValue *narrow = pl_build_int_cast(&body, digit, pl_int_type(b->ctx, 64), false);
    build_print(&body, narrow, PL_PUNCTUATION_NONE);
    PlValue *printed = pl_build_binary(&body, PL_ARITH_MULI, digit, power);
    rest = pl_build_binary(&body, PL_ARITH_SUBI, rest, printed);
    power = pl_build_binary(&body, PL_ARITH_DIVUI, power, ten);
    pl_build_scf_yield(&body, PL_VALUES(rest, power));
}

/* Prints a minus sign if one is due, and returns the magnitude. */
static PlValue *print_sign(PlConverter *cv, PlValue *value)
{
    PlBuilder *b = cv->builder;
    PlValue *zero = pl_llvm_int(cv, value->type, 0);
    PlValue *is_negative = pl_build_llvm_icmp(b, PL_ICMP_SLT, value, zero);
    PlValue *minus = pl_llvm_string(cv, pl_str("-")), *nothing = pl_llvm_string(cv, pl_str(""));
    call_printer(cv, "printString", pl_build_llvm_select(b, is_negative, minus, nothing));
    PlValue *negated = pl_build_binary(b, PL_LLVM_SUB, zero, value);
    return pl_build_llvm_select(b, is_negative, negated, value);
}

static void print_integer(PlConverter *cv, PlType *type, PlValue *value)
{
    bool is_unsigned = type->kind == PL_TYPE_INDEX || type->signedness == PL_UNSIGNED;
    if (value->type->width > 64) {
        print_wide_unsigned(cv->builder, is_unsigned ? value : print_sign(cv, value));
        return;
    }
    /* True prints as 1. */
    bool extends_sign = !is_unsigned && type->width > 1;
    call_printer(cv, is_unsigned ? "printU64" : "printI64",
                 pl_llvm_resize(cv, value, pl_int_type(cv->ctx, 64), extends_sign));
}

/* The runner has nothing with the range of f128, and the C library does. */
static void print_quad(PlConverter *cv, PlValue *value)
{
    PlValue *room = pl_llvm_int(cv, pl_int_type(cv->ctx, 64), 32);
    PlValue *text = pl_llvm_malloc(cv, pl_llvm_index(cv, 32));
    PlValue *format = pl_llvm_string(cv, pl_str("%g"));
    pl_llvm_call_runtime(cv, "strfromf128", pl_int_type(cv->ctx, 32),
                         PL_VALUES(text, room, format, value));
    call_printer(cv, "printString", text);
    pl_llvm_free(cv, text);
}

static void print_float(PlConverter *cv, PlFloatKind kind, PlValue *value)
{
    PlBuilder *b = cv->builder;
    switch (kind) {
    case PL_F32:
    case PL_F64:
        call_printer(cv, kind == PL_F32 ? "printF32" : "printF64", value);
        break;
    case PL_F16:
    case PL_BF16:
        call_printer(cv, kind == PL_F16 ? "printF16" : "printBF16",
                     pl_build_cast(b, PL_LLVM_BITCAST, value, pl_int_type(cv->ctx, 16)));
        break;
    case PL_F80:
        print_quad(cv, pl_build_cast(b, PL_LLVM_FPEXT, value, pl_float_type(cv->ctx, PL_F128)));
        break;
    case PL_F128:
        print_quad(cv, value);
        break;
    default: {
        PlValue *code = pl_llvm_int(cv, pl_int_type(cv->ctx, 32), pl_float_code(kind));
        PlValue *bits = pl_llvm_resize(cv, value, pl_int_type(cv->ctx, 64), false);
        pl_llvm_call_runtime(cv, "printApFloat", NULL, PL_VALUES(code, bits));
    }
    }
}

static bool lower_print(PlConverter *cv, PlOp *op, PlValues operands)
{
    static const char *const punctuation_printers[] = {
        [PL_PUNCTUATION_NEWLINE] = "printNewline",
        [PL_PUNCTUATION_COMMA] = "printComma",
        [PL_PUNCTUATION_OPEN] = "printOpen",
        [PL_PUNCTUATION_CLOSE] = "printClose",
    };
    PlAttr *text = pl_op_attr(op, "stringLiteral");
    if (text) {
        call_printer(cv, "printString", pl_llvm_string(cv, text->text));
        return true;
    }
    if (operands.len) {
        PlType *type = pl_op_operand_type(op, 0);
        if (type->kind == PL_TYPE_VECTOR)
            return false;
        if (type->kind == PL_TYPE_FLOAT)
            print_float(cv, type->float_kind, operands.data[0]);
        else
            print_integer(cv, type, operands.data[0]);
    }
    const char *printer = punctuation_printers[pl_op_attr(op, "punctuation")->value];
    if (printer)
        pl_llvm_call_runtime(cv, printer, NULL, (PlValues){0});
    return true;
}

static const PlConvertPattern patterns[] = {{.root = PL_VECTOR_PRINT, .rewrite = lower_print}};

const PlConvertSet pl_vector_print_to_llvm_patterns = {PL_PATTERNS(patterns)};

/* Vectors print as `( ( 1, 2 ), ( 3, 4 ) )`. */
static bool expand_print(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    if (!op->num_operands || !pl_type_is_vector(pl_op_operand_type(op, 0)) ||
        !pl_can_unroll(cv, op))
        return false;
    PlInts shape = pl_op_operand_type(op, 0)->shape;
    PlValues scalars = pl_build_scalars(b, pl_op_operand(op, 0));
    uint32_t depth = PL_MAX(shape.len, 1), closed = depth;
    PL_EACH (i, scalars) {
        for (; closed; closed--)
            build_print(b, NULL, PL_PUNCTUATION_OPEN);
        int64_t done = i + 1;
        for (; closed < shape.len && done % shape.data[depth - 1 - closed] == 0; closed++)
            done /= shape.data[depth - 1 - closed];
        closed = shape.len ? closed : 1;
        build_print(b, scalars.data[i], closed ? PL_PUNCTUATION_CLOSE : PL_PUNCTUATION_COMMA);
        for (uint32_t level = 1; level <= closed && level < depth; level++)
            build_print(b, NULL, level < closed ? PL_PUNCTUATION_CLOSE : PL_PUNCTUATION_COMMA);
    }
    build_print(b, NULL, (PlPunctuation)pl_op_attr(op, "punctuation")->value);
    return true;
}

static const PlConvertPattern expansions[] = {{.root = PL_VECTOR_PRINT, .expand = expand_print}};

const PlConvertSet pl_vector_print_expansions = {PL_PATTERNS(expansions)};
