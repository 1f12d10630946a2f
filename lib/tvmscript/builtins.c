/* Finds the function that a call names, and has those that are Python's own or make a number. */
#include "support/suggest.h"
#include "tvmscript/translate.h"

#include <math.h>

/* `T.float32(x)` converts, and `T.int32()` declares a symbol. */
static Term construct(Translator *t, const Arguments *args, PlType *dtype)
{
    Term value = pl_tvm_optional(args, 0, "expr");
    if (value.kind == TERM_NONE)
        return pl_tvm_new_symbol(pl_str(""), dtype);
    if (value.kind == TERM_STRING && pl_str_is_one_of(value.text, "inf|-inf|nan"))
        value = (Term){TERM_FLOAT, .real = *value.text.data == 'n'   ? NAN
                                           : *value.text.data == 'i' ? INFINITY
                                                                     : -INFINITY};
    if (is_float(dtype) && value.kind == TERM_INT)
        value = (Term){TERM_FLOAT, .real = (double)value.integer};
    if (!is_literal(value) || (value.kind == TERM_FLOAT) != is_float(dtype) || lanes_of(dtype) > 1)
        return value_term(pl_tvm_cast(t, value, dtype), dtype);
    value.dtype = dtype;
    return value;
}

/* `T.IntImm(dtype, x)`, `T.var(dtype)`. */
static Term construct_named(Translator *t, const Arguments *args)
{
    Term value = pl_tvm_optional(args, 1, "value");
    return construct(t, &(Arguments){.positional = {&value, args->data}},
                     pl_tvm_dtype(t, pl_tvm_required(t, args, 0, "dtype")));
}

/* `te.var("n")`, `TypeVar("n")`. `data` is the default width. */
static Term declare_size(Translator *t, const Arguments *args)
{
    Term dtype = pl_tvm_optional(args, 1, "dtype");
    return pl_tvm_new_symbol(pl_str(""), dtype.kind == TERM_NONE ? pl_int_type(t->ctx, args->data)
                                                                 : pl_tvm_dtype(t, dtype));
}

static Term python_len(Translator *t, const Arguments *args)
{
    Term tuple = pl_tvm_required(t, args, 0, "obj");
    if (tuple.kind != TERM_TUPLE)
        FAIL(t, "%s has no length", pl_tvm_describe(tuple));
    return int_term(tuple.items.len);
}

static Term python_tuple(Translator *t, const Arguments *args)
{
    python_len(t, args);
    return pl_tvm_required(t, args, 0, "obj");
}

static Term constant_argument(Translator *t, const Arguments *args, Term term)
{
    if (term.kind != TERM_INT && term.kind != TERM_FLOAT)
        FAIL(t, "Python's '%.*s' takes only constants here: use TVM's function",
             PL_FMT(args->callee));
    term.dtype = NULL;
    return term;
}

static Term python_float(Translator *t, const Arguments *args)
{
    pl_tvm_required(t, args, 0, "x");
    return constant_argument(t, args, construct(t, args, pl_float_type(t->ctx, PL_F64)));
}

static Term python_int(Translator *t, const Arguments *args)
{
    Term number = constant_argument(t, args, pl_tvm_required(t, args, 0, "x"));
    if (number.kind == TERM_FLOAT && !(fabs(number.real) < 0x1p63))
        FAIL(t, "this integer does not fit in 64 bits");
    return int_term(number.kind == TERM_INT ? number.integer : (int64_t)number.real);
}

static Term python_abs(Translator *t, const Arguments *args)
{
    Term number = constant_argument(t, args, pl_tvm_required(t, args, 0, "x"));
    bool is_negative = pl_tvm_binary(t, OP_LT, number, int_term(0)).integer;
    return is_negative ? pl_tvm_unary(t, OP_NEGATE, number) : number;
}

static Term python_extremum(Translator *t, const Arguments *args)
{
    Terms all =
        args->positional.len == 1 ? pl_tvm_members(args->positional.data[0]) : args->positional;
    Term best = constant_argument(t, args, all.len ? all.data[0] : (Term){0});
    PL_EACH (i, all) {
        Term next = constant_argument(t, args, all.data[i]);
        best = pl_tvm_binary(t, args->data, next, best).integer ? next : best;
    }
    return best;
}

static const Builtin python_builtins[] = {
    {"range", pl_tvm_range, LOOP_SERIAL},
    {"len", python_len},
    {"tuple|list", python_tuple},
    {"float", python_float},
    {"int", python_int},
    {"abs", python_abs},
    {"min", python_extremum, OP_LT},
    {"max", python_extremum, OP_GT},
    {"tvm.te.var|tvm.te.size_var", declare_size, 32},
    {"typing.TypeVar", declare_size, 64},
    {0},
};

static const Builtin constructors[] = {
    {"IntImm|FloatImm", construct_named, true},
    {"var", construct_named},
    {"Var|SizeVar", declare_size, 32},
    {0},
};

static const Builtin *const tvm_builtins[] = {
    pl_tvm_block_builtins,  pl_tvm_statement_builtins, pl_tvm_number_builtins,
    pl_tvm_buffer_builtins, pl_tvm_access_builtins,    pl_tvm_call_builtins,
    constructors,
};

static const Builtin *find_in(const Builtin *row, PlStr name)
{
    while (row->names && !pl_str_is_one_of(name, row->names))
        row++;
    return row->names ? row : NULL;
}

const Builtin *pl_tvm_find_builtin(PlStr name)
{
    const Builtin *row = NULL;
    for (size_t i = 0; !row && i < PL_COUNT(tvm_builtins); i++)
        row = find_in(tvm_builtins[i], name);
    return row;
}

static _Noreturn void fail_unknown(Translator *t, PlStr path)
{
    if (!pl_str_starts_with(path, "T."))
        FAIL(t, "the call of '%.*s' is Python that Plumb does not run", PL_FMT(path));
    PlStr name = pl_str_drop(path, 2), rest = name, family = pl_str_split(&rest, '.');
    if (pl_str_is_one_of(family,
                         "thread_binding|launch_thread|env_thread|tvm_storage_sync|cuda|ptx|"
                         "metal|webgpu|tvm_thread_allreduce|alloc_shared|device_entry"))
        FAIL(t, "%.*s is for GPUs, and Plumb reads only code for the CPU", PL_FMT(path));
    PlSuggestion suggestion = {name};
    for (size_t i = 0; i < PL_COUNT(tvm_builtins); i++)
        for (const Builtin *row = tvm_builtins[i]; row->names; row++)
            for (rest = pl_str(row->names); rest.len;)
                pl_suggestion_offer(&suggestion, pl_scratch_cstr(pl_str_split(&rest, '|')));
    FAIL(t, "%.*s is not supported%s", PL_FMT(path), pl_suggestion_text(&suggestion, "T."));
}

Term pl_tvm_call_builtin(Translator *t, Term callee, const Node *call)
{
    bool is_tvm = pl_str_starts_with(callee.text, "T.");
    PlStr name = pl_str_drop(callee.text, is_tvm ? 2 : 0);
    PlType *dtype = is_tvm ? pl_tvm_find_dtype(t->ctx, name) : NULL;
    const Builtin *row = dtype    ? NULL
                         : is_tvm ? pl_tvm_find_builtin(name)
                                  : find_in(python_builtins, name);
    if (!row && !dtype)
        fail_unknown(t, callee.text);
    if (row && is_tvm && !find_in(constructors, name) && !pl_str_is(name, "meta_var"))
        pl_tvm_builder(t);
    Arguments args = row && row->is_lazy ? (Arguments){call, callee.text}
                                         : pl_tvm_arguments(t, call, callee.text);
    if (!row)
        return construct(t, &args, dtype);
    args.data = row->data;
    return row->call(t, &args);
}
