/* The scalar bodies of named ops, which their custom forms leave out. */
#include "dialect/arith/arith.h"
#include "dialect/linalg/hooks.h"
#include "dialect/math/math.h"

/* The op for each class of operand, 0 where there is none. */
static const struct {
    PlOpKind on_floats, on_ints, on_bools;
    const char *on_complex;
} functions[] = {
    [PL_FN_EXP] = {PL_MATH_EXP},
    [PL_FN_LOG] = {PL_MATH_LOG},
    [PL_FN_ABS] = {PL_MATH_ABSF},
    [PL_FN_CEIL] = {PL_MATH_CEIL},
    [PL_FN_FLOOR] = {PL_MATH_FLOOR},
    [PL_FN_NEGF] = {PL_ARITH_NEGF},
    [PL_FN_RECIPROCAL] = {PL_ARITH_DIVF},
    [PL_FN_ROUND] = {PL_MATH_ROUND},
    [PL_FN_SQRT] = {PL_MATH_SQRT},
    [PL_FN_RSQRT] = {PL_MATH_RSQRT},
    [PL_FN_SQUARE] = {PL_ARITH_MULF},
    [PL_FN_TANH] = {PL_MATH_TANH},
    [PL_FN_ERF] = {PL_MATH_ERF},
    [PL_FN_ADD] = {PL_ARITH_ADDF, PL_ARITH_ADDI, PL_ARITH_ORI, "complex.add"},
    [PL_FN_SUB] = {PL_ARITH_SUBF, PL_ARITH_SUBI, 0, "complex.sub"},
    [PL_FN_MUL] = {PL_ARITH_MULF, PL_ARITH_MULI, PL_ARITH_ANDI, "complex.mul"},
    [PL_FN_DIV] = {PL_ARITH_DIVF, PL_ARITH_DIVSI, 0, "complex.div"},
    [PL_FN_DIV_UNSIGNED] = {0, PL_ARITH_DIVUI},
    [PL_FN_MAX] = {PL_ARITH_MAXIMUMF, PL_ARITH_MAXSI, PL_ARITH_MAXSI},
    [PL_FN_MIN] = {PL_ARITH_MINIMUMF, PL_ARITH_MINSI, PL_ARITH_MINSI},
    [PL_FN_MAX_UNSIGNED] = {0, PL_ARITH_MAXUI},
    [PL_FN_MIN_UNSIGNED] = {0, PL_ARITH_MINUI},
    [PL_FN_POWF] = {PL_MATH_POWF},
    [PL_FN_SELECT] = {PL_ARITH_SELECT, PL_ARITH_SELECT, PL_ARITH_SELECT, "arith.select"},
};

/* Nothing is folded, so that a body is the same wherever it is built. After a fault, building goes
 * on with any value, and the first fault is reported at the end. */
typedef struct Scalars {
    PlBuilder *builder;
    bool is_unsigned;
    /* Operands of this type had no function, or no cast to `wanted`. */
    PlType *faulty, *wanted;
} Scalars;

static PlValue *emit(Scalars *s, PlOpKind kind, PlValues operands, PlType *type)
{
    return PL_BUILD_VALUE(s->builder, kind, .operands = operands, .results = PL_TYPES(type));
}

static PlValue *fault(Scalars *s, PlValue *value, PlType *wanted)
{
    if (!s->faulty) {
        s->faulty = value->type;
        s->wanted = wanted;
    }
    return value;
}

static PlValue *apply(Scalars *s, PlFunction function, PlValues operands)
{
    PlValue *last = operands.data[operands.len - 1];
    PlType *type = last->type;
    if (type->kind == PL_TYPE_COMPLEX && functions[function].on_complex) {
        PlOpSpec spec = {
            .info = pl_op_info_named(type->ctx, pl_str(functions[function].on_complex)),
            .operands = operands,
            .results = PL_TYPES(type),
        };
        return pl_op_result(pl_build(s->builder, &spec), 0);
    }
    PlOpKind kind = type->kind == PL_TYPE_FLOAT ? functions[function].on_floats
                    : type->kind != PL_TYPE_INT ? 0
                    : type->width == 1          ? functions[function].on_bools
                                                : functions[function].on_ints;
    if (!kind)
        return fault(s, last, NULL);
    if (function == PL_FN_RECIPROCAL)
        return emit(s, kind, PL_VALUES(pl_build_float(s->builder, type, 1), last), type);
    return emit(s, kind, function == PL_FN_SQUARE ? PL_VALUES(last, last) : operands, type);
}

static PlValue *combine(Scalars *s, PlFunction function, PlValue *lhs, PlValue *rhs)
{
    return apply(s, function, PL_VALUES(lhs, rhs));
}

static PlOpKind cast_kind(PlType *from, PlType *to, bool is_unsigned)
{
    bool widens = to->width > from->width, narrows = from->width > to->width;
    if (from->kind == PL_TYPE_INDEX && to->kind == PL_TYPE_INT)
        return PL_ARITH_INDEX_CAST;
    if (from->kind == PL_TYPE_FLOAT && to->kind == PL_TYPE_INT)
        return is_unsigned ? PL_ARITH_FPTOUI : PL_ARITH_FPTOSI;
    if (from->kind == PL_TYPE_INT && to->kind == PL_TYPE_FLOAT)
        return is_unsigned ? PL_ARITH_UITOFP : PL_ARITH_SITOFP;
    if (from->kind == PL_TYPE_INT && to->kind == PL_TYPE_INT)
        return narrows       ? PL_ARITH_TRUNCI
               : !widens     ? 0
               : is_unsigned ? PL_ARITH_EXTUI
                             : PL_ARITH_EXTSI;
    if (from->kind == PL_TYPE_FLOAT && to->kind == PL_TYPE_FLOAT)
        return narrows ? PL_ARITH_TRUNCF : widens ? PL_ARITH_EXTF : 0;
    return 0;
}

static PlValue *cast_to(Scalars *s, PlValue *value, PlType *type)
{
    if (value->type == type)
        return value;
    PlOpKind kind = cast_kind(value->type, type, s->is_unsigned);
    return kind ? emit(s, kind, PL_VALUES(value), type) : fault(s, value, type);
}

/* The arguments are two factors, their zero points if the op is quantized, and the sum. */
static PlValue *add_product(Scalars *s, PlValues args)
{
    PlValue *sum = args.data[args.len - 1], *factors[2];
    for (uint32_t i = 0; i < 2; i++) {
        factors[i] = cast_to(s, args.data[i], sum->type);
        if (args.len == 5)
            factors[i] = combine(s, PL_FN_SUB, factors[i], cast_to(s, args.data[i + 2], sum->type));
    }
    return combine(s, PL_FN_ADD, sum, combine(s, PL_FN_MUL, factors[0], factors[1]));
}

/* A linear congruential generator takes a step for each index, from the seed. */
static PlValue *random_number(Scalars *s, PlValues args)
{
    PlBuilder *b = s->builder;
    PlType *i32 = pl_int_type(b->ctx, 32), *f64 = pl_float_type(b->ctx, PL_F64);
    PlValue *least = args.data[0], *most = args.data[1], *state = args.data[2];
    for (int64_t loop = 0; loop < 2; loop++) {
        PlValue *index = cast_to(s, pl_build_linalg_index(b, loop), i32);
        state = combine(s, PL_FN_ADD, index, state);
        state = combine(s, PL_FN_MUL, state, pl_build_int(b, i32, 1103515245));
        state = combine(s, PL_FN_ADD, state, pl_build_int(b, i32, 12345));
    }
    PlValue *offset = pl_build_float(b, f64, INT32_MAX);
    offset = combine(s, PL_FN_ADD, offset, cast_to(s, state, f64));
    PlValue *step = combine(s, PL_FN_SUB, most, least);
    step = combine(s, PL_FN_MUL, step, pl_build_float(b, f64, 2.3283064e-10));
    PlValue *number = combine(s, PL_FN_ADD, combine(s, PL_FN_MUL, offset, step), least);
    return cast_to(s, number, args.data[3]->type);
}

static PlFunction function_of(const PlOpInfo *info, PlAttr *kind)
{
    return info->kind == PL_LINALG_ELEMENTWISE ? (PlFunction)kind->value
                                               : pl_linalg_recipe(info)->function;
}

uint32_t pl_linalg_arity(const PlOpInfo *info, PlAttr *kind)
{
    const PlRecipe *recipe = pl_linalg_recipe(info);
    if (recipe->scalar == PL_SCALAR_FUNCTION) {
        PlFunction function = function_of(info, kind);
        return function < PL_FN_ADD ? 1 : function < PL_FN_SELECT ? 2 : 3;
    }
    if (!recipe->maps)
        return recipe->scalar == PL_SCALAR_PRODUCT ? 2 : 1;
    uint32_t commas = 0;
    for (const char *at = recipe->maps; *at; at++)
        commas += *at == ',';
    return commas;
}

static PlValue *yielded(Scalars *s, PlScalarBody scalar, PlFunction function, PlValues args)
{
    PlValue *out = args.data[args.len - 1];
    switch (scalar) {
    case PL_SCALAR_FILL:
        break;
    case PL_SCALAR_COPY:
        return cast_to(s, args.data[0], out->type);
    case PL_SCALAR_FUNCTION:
        return apply(s, function, PL_SLICE(args, 0, args.len - 1));
    case PL_SCALAR_PRODUCT:
        return add_product(s, args);
    case PL_SCALAR_POOL:
        s->is_unsigned = function == PL_FN_MAX_UNSIGNED || function == PL_FN_MIN_UNSIGNED;
        return combine(s, function, out, cast_to(s, args.data[0], out->type));
    case PL_SCALAR_RANDOM:
        return random_number(s, args);
    }
    return args.data[0];
}

PlStatus pl_linalg_build_body(PlBuilder *builder, const PlOpInfo *info, PlAttr *kind, PlAttr *cast)
{
    Scalars s = {builder, .is_unsigned = cast && cast->value};
    PlValue *value =
        yielded(&s, pl_linalg_recipe(info)->scalar, function_of(info, kind), builder->block->args);
    PL_BUILD(builder, PL_LINALG_YIELD, .operands = PL_VALUES(value));
    if (s.wanted)
        return pl_error(info->ctx, builder->loc, "'%s' op cannot convert %s to %s", info->name.data,
                        pl_type_text(s.faulty), pl_type_text(s.wanted));
    if (s.faulty)
        return pl_error(info->ctx, builder->loc, "'%s' op is not defined on elements of type %s",
                        info->name.data, pl_type_text(s.faulty));
    return PL_OK;
}
