/* Arithmetic that is defined for all operands, and never shows the sign or payload of a NaN. */
#include "generator.h"

#include <inttypes.h>

static const struct {
    const char *name;
    int width;
} scalars[VECTOR] = {
    [I1] = {"i1", 1},    [I8] = {"i8", 8},    [I32] = {"i32", 32},
    [I64] = {"i64", 64}, [F32] = {"f32", 32}, [F64] = {"f64", 64},
};

#define OP(scope, type, ...) ((Value){emit_op(scope, __VA_ARGS__), type})

const char *type_name(Type type)
{
    const char *scalar = scalars[type % VECTOR].name;
    return type < VECTOR ? scalar : FORMAT("vector<%dx%s>", LANES, scalar);
}

bool is_float(Type type)
{
    return type % VECTOR >= F32;
}

Type any_type(Scope *scope)
{
    return chance(scope, 75) ? scope->program->element : (Type)between(scope, I8, F64);
}

Value constant(Scope *scope, Type type, int64_t number)
{
    const char *text = FORMAT("%" PRId64 "%s", number, is_float(type) ? ".0" : "");
    return OP(scope, type, "arith.constant %s : %s",
              type < VECTOR ? text : FORMAT("dense<%s>", text), type_name(type));
}

static Value any_constant(Scope *scope, Type type)
{
    if (type == I1)
        return constant(scope, type, between(scope, 0, 1));
    if (type >= VECTOR || chance(scope, 75))
        return constant(scope, type, between(scope, -3, 9));
    if (is_float(type))
        return OP(scope, type, "arith.constant %s : %s",
                  ONE_OF(scope, const char *, "-0.0", "0.5", "0.1", "-1.5", "0.0", "1.0e-3"),
                  type_name(type));
    int64_t most = INT64_MAX >> (64 - scalars[type].width);
    return constant(scope, type, ONE_OF(scope, int64_t, most, -most - 1, -1, 0, 1, 64));
}

Value pick_value(Scope *scope, Type type)
{
    Values fitting = {0};
    PL_EACH (i, scope->values)
        if (scope->values.data[i].type == type)
            PL_PUSH(fitting, scope->values.data[i]);
    if (!fitting.len)
        return any_constant(scope, type);
    if (fitting.len > 2 && chance(scope, 60))
        fitting = PL_SLICE(fitting, fitting.len - 2, 2);
    return PICK(scope, fitting);
}

static Value apply(Scope *scope, const char *op, Value a, Value b)
{
    return OP(scope, a.type, "arith.%s %s, %s : %s", op, a.name, b.name, type_name(a.type));
}

static Value compare(Scope *scope, const char *predicate, Value a, Value b)
{
    return OP(scope, I1, "arith.cmp%c %s, %s, %s : %s", is_float(a.type) ? 'f' : 'i', predicate,
              a.name, b.name, type_name(a.type));
}

static Value choose(Scope *scope, Value test, Value a, Value b)
{
    return OP(scope, a.type, "arith.select %s, %s, %s : %s", test.name, a.name, b.name,
              type_name(a.type));
}

/* The float if every integer type has room for it, and otherwise 1. */
static Value make_small(Scope *scope, Value value)
{
    Value size = OP(scope, value.type, "math.absf %s : %s", value.name, type_name(value.type));
    Value fits = compare(scope, "olt", size, constant(scope, value.type, 100));
    return choose(scope, fits, value, constant(scope, value.type, 1));
}

Value convert(Scope *scope, Value value, Type type)
{
    if (value.type == type)
        return value;
    if (type >= VECTOR)
        return OP(scope, type, "vector.broadcast %s : %s to %s",
                  convert(scope, value, type - VECTOR).name, type_name(type - VECTOR),
                  type_name(type));
    bool widens = scalars[type].width > scalars[value.type].width;
    const char *op;
    if (is_float(value.type) && is_float(type)) {
        op = widens ? "extf" : "truncf";
    } else if (is_float(value.type)) {
        value = make_small(scope, value);
        op = "fptosi";
    } else if (is_float(type)) {
        op = chance(scope, 80) ? "sitofp" : "uitofp";
    } else {
        op = !widens ? "trunci" : chance(scope, 60) ? "extsi" : "extui";
    }
    return OP(scope, type, "arith.%s %s : %s to %s", op, value.name, type_name(value.type),
              type_name(type));
}

/* Divides by a number from 1 to 16, or shifts by one below 8. */
static Value combine_guarded(Scope *scope, Value a, Value b)
{
    bool shifts = chance(scope, 40);
    if (chance(scope, 50)) {
        b = constant(scope, b.type, between(scope, !shifts, 7));
    } else {
        b = apply(scope, "andi", b, constant(scope, b.type, shifts ? 7 : 15));
        if (!shifts)
            b = apply(scope, "addi", b, constant(scope, b.type, 1));
    }
    const char *op = shifts ? ONE_OF(scope, const char *, "shli", "shrsi", "shrui")
                            : ONE_OF(scope, const char *, "divsi", "divui", "remsi", "remui",
                                     "floordivsi", "ceildivui");
    return apply(scope, op, a, b);
}

Value combine(Scope *scope, Value a, Value b)
{
    const char *op;
    if (a.type == I1)
        op = ONE_OF(scope, const char *, "andi", "ori", "xori");
    else if (chance(scope, 70))
        op = is_float(a.type) ? ONE_OF(scope, const char *, "addf", "addf", "subf", "mulf")
                              : ONE_OF(scope, const char *, "addi", "addi", "subi", "muli");
    else if (is_float(a.type))
        op = ONE_OF(scope, const char *, "addf", "subf", "divf", "maximumf", "minimumf");
    else if (chance(scope, 30))
        return combine_guarded(scope, a, b);
    else
        op = ONE_OF(scope, const char *, "xori", "xori", "andi", "ori", "minsi", "maxsi", "minui",
                    "maxui");
    return apply(scope, op, a, b);
}

Value condition(Scope *scope)
{
    if (chance(scope, 25))
        return pick_value(scope, I1);
    if (chance(scope, 15)) {
        Value first = condition(scope);
        return combine(scope, first, chance(scope, 50) ? constant(scope, I1, 1) : condition(scope));
    }
    Type type = any_type(scope);
    Value a = expression(scope, type, 0), b = expression(scope, type, 0);
    const char *predicate =
        is_float(type) ? ONE_OF(scope, const char *, "olt", "oge", "ugt", "ule", "oeq", "une")
                       : ONE_OF(scope, const char *, "slt", "sge", "sgt", "ule", "ult", "eq", "ne");
    return compare(scope, predicate, a, b);
}

static Value leaf(Scope *scope, Type type)
{
    if (chance(scope, scope->loops.len ? 65 : 15)) {
        Value loaded = load_any(scope);
        if (loaded.name)
            return convert(scope, loaded, type);
    }
    if (scope->loops.len && chance(scope, 25)) {
        const char *index = index_value(scope, any_index(scope));
        return convert(scope, OP(scope, I32, "arith.index_cast %s : index to i32", index), type);
    }
    if (type < VECTOR && chance(scope, 10))
        return convert(scope, pick_value(scope, (Type)between(scope, I1, F64)), type);
    return chance(scope, 25) ? any_constant(scope, type) : pick_value(scope, type);
}

Value expression(Scope *scope, Type type, int depth)
{
    if (depth == 0 || chance(scope, 15))
        return leaf(scope, type);
    Value a = expression(scope, type, depth - 1);
    if (is_float(type) && chance(scope, 8))
        return OP(scope, type, "%s %s : %s",
                  ONE_OF(scope, const char *, "arith.negf", "math.absf", "math.floor"), a.name,
                  type_name(type));
    Value b = expression(scope, type, (int)between(scope, 0, depth - 1));
    return chance(scope, 7) ? choose(scope, condition(scope), a, b) : combine(scope, a, b);
}

Values fresh_values(Scope *scope, int most)
{
    Values types = {0};
    for (int64_t i = between(scope, 1, most); i > 0; i--)
        PL_PUSH(types, (Value){.type = any_type(scope)});
    return fresh_like(scope, types);
}

Values fresh_like(Scope *scope, Values like)
{
    Values values = {0};
    PL_EACH (i, like)
        PL_PUSH(values, (Value){fresh_name(scope, "%v"), like.data[i].type});
    return values;
}

Values pick_like(Scope *scope, Values like)
{
    Values values = {0};
    PL_EACH (i, like)
        PL_PUSH(values, pick_value(scope, like.data[i].type));
    return values;
}

/* The text of `item` for each `i` of `values`, with commas between. */
#define LIST_TEXT(values, item)                                                                    \
    ({                                                                                             \
        Words words = {0};                                                                         \
        PL_EACH (i, values)                                                                        \
            PL_PUSH(words, item);                                                                  \
        join(words, ", ");                                                                         \
    })

const char *names_text(Values values)
{
    return LIST_TEXT(values, values.data[i].name);
}

const char *types_text(Values values)
{
    return LIST_TEXT(values, type_name(values.data[i].type));
}

const char *operands_text(Values values)
{
    return values.len ? FORMAT("%s : %s", names_text(values), types_text(values)) : "";
}

const char *arguments_text(Values values)
{
    return LIST_TEXT(values, FORMAT("%s: %s", values.data[i].name, type_name(values.data[i].type)));
}

const char *results_text(Values values)
{
    return values.len ? FORMAT("%s = ", names_text(values)) : "";
}

const char *assignments_text(Values names, Values values)
{
    return LIST_TEXT(names, FORMAT("%s = %s", names.data[i].name, values.data[i].name));
}
