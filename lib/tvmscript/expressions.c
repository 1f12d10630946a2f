/* Names and their scopes, the evaluation of expressions, and the arguments of calls. */
#include "dialect/memref/memref.h"
#include "tvmscript/translate.h"

#include <math.h>

enum { MAX_PATH_BYTES = 200 };

PlBuilder *pl_tvm_builder(Translator *t)
{
    if (!t->builder.block)
        FAIL(t, "this has a meaning only inside a TVM function");
    return &t->builder;
}

PlBuilder pl_tvm_builder_at_entry(Translator *t)
{
    PlBuilder builder = *pl_tvm_builder(t);
    pl_builder_set_start(&builder, pl_op_body(t->function->op, 0));
    return builder;
}

/* Names */

void pl_tvm_bind(Translator *t, PlStr name, Term term)
{
    Binding *binding = PL_SCRATCH(Binding, 1);
    PlAttr *key = pl_string_attr(t->ctx, name);
    *binding = (Binding){key, term, t->bindings.len, pl_map_get(&t->names, key)};
    pl_map_set(&t->names, key, binding);
    PL_PUSH(t->bindings, binding);
    if (term.kind == TERM_SYMBOL && !term.symbol->name.len)
        term.symbol->name = name;
}

void pl_tvm_unbind(Translator *t, uint32_t count)
{
    while (t->bindings.len > count) {
        const Binding *binding = t->bindings.data[--t->bindings.len];
        pl_map_set(&t->names, binding->name, binding->shadowed);
    }
}

Binding *pl_tvm_lookup(Translator *t, PlStr name)
{
    Binding *binding = pl_map_get(&t->names, pl_string_attr(t->ctx, name));
    while (binding && binding->position >= t->first_local && binding->position < t->first_visible)
        binding = binding->shadowed;
    return binding;
}

static Term evaluate_name(Translator *t, PlStr name)
{
    const Binding *binding = pl_tvm_lookup(t, name);
    if (binding && binding->term.kind == TERM_UNKNOWN)
        FAIL(t, "the value of '%.*s' is known only by running the file, which Plumb never does",
             PL_FMT(name));
    if (binding)
        return binding->term;
    if (pl_str_is_one_of(name, "True|False"))
        return (Term){TERM_INT, .is_bool = true, .integer = *name.data == 'T'};
    if (pl_str_is_one_of(name, "None|..."))
        return (Term){TERM_NONE};
    if (!pl_str_is_one_of(name, "range|len|int|float|min|max|abs|list|tuple|print"))
        FAIL(t, "'%.*s' is not defined", PL_FMT(name));
    return (Term){TERM_PATH, .text = name};
}

Term pl_tvm_member(Term path, PlStr name)
{
    static const char parents[] = "tvm|tvm.script|tvm.script.parser|tvm.script.ir_builder";
    if (is_path(path, parents) && pl_str_is_one_of(name, "tir|tirx|s_tir"))
        return (Term){TERM_PATH, .is_old = name.len == 3, .text = pl_str("T")};
    if (is_path(path, "math|numpy") && pl_str_is_one_of(name, "pi|e|inf"))
        return (Term){TERM_FLOAT, .real = name.len == 1 ? M_E : name.len == 2 ? M_PI : INFINITY};
    /* Nothing that is known has so long a path, and copying ever longer ones is quadratic. */
    if (path.text.len > MAX_PATH_BYTES)
        return (Term){TERM_UNKNOWN};
    path.text = pl_str(pl_scratch_format("%.*s.%.*s", PL_FMT(path.text), PL_FMT(name)));
    return path;
}

/* Terms */

const char *pl_tvm_describe(Term term)
{
    static const char *const nouns[] = {
        [TERM_NONE] = "None",         [TERM_STRING] = "a string",     [TERM_TUPLE] = "a tuple",
        [TERM_SLICE] = "a slice",     [TERM_RANGE] = "a range",       [TERM_BUFFER] = "a buffer",
        [TERM_ELEMENT] = "a region",  [TERM_POINTER] = "a pointer",   [TERM_HANDLE] = "a handle",
        [TERM_MODULE] = "a module",   [TERM_FUNCTION] = "a function", [TERM_MACRO] = "a macro",
        [TERM_UNKNOWN] = "an object",
    };
    if (term.kind == TERM_PATH)
        return pl_scratch_format("'%.*s'", PL_FMT(term.text));
    return is_number(term) ? "a number" : nouns[term.kind];
}

PlStr pl_tvm_string(Translator *t, Term term)
{
    if (term.kind != TERM_STRING)
        FAIL(t, "expected a string, not %s", pl_tvm_describe(term));
    return term.text;
}

Terms pl_tvm_members(Term term)
{
    Terms members = {0};
    if (term.kind == TERM_TUPLE)
        return PL_SLICE(term.items, 0, term.items.len);
    if (term.kind != TERM_NONE)
        PL_PUSH(members, term);
    return members;
}

Term pl_tvm_load(Translator *t, Term place)
{
    if (place.kind == TERM_VARIABLE)
        return value_term(pl_build_load(&t->builder, place.value, (PlValues){0}), place.dtype);
    return place.kind == TERM_ELEMENT ? pl_tvm_load_element(t, place, (Term){0}) : place;
}

/* Arguments */

static void append(Translator *t, Terms *terms, const Node *item)
{
    if (!item || item->kind != NODE_STARRED) {
        PL_PUSH(*terms, item ? pl_tvm_evaluate(t, item) : (Term){0});
        return;
    }
    Term tuple = pl_tvm_evaluate(t, item->items.data[0]);
    if (tuple.kind != TERM_TUPLE)
        FAIL(t, "'*' needs a tuple, not %s", pl_tvm_describe(tuple));
    if (terms->len + tuple.items.len > MAX_TUPLE)
        FAIL(t, "this tuple has more than %d members", MAX_TUPLE);
    PL_EXTEND(*terms, tuple.items);
}

Arguments pl_tvm_arguments(Translator *t, const Node *call, PlStr callee)
{
    Arguments args = {call, callee};
    for (uint32_t i = 1; i < call->items.len; i++) {
        const Node *item = call->items.data[i];
        if (item->kind != NODE_KEYWORD) {
            append(t, &args.positional, item);
        } else if (!pl_str_is_one_of(item->text, "annotations|span|attrs")) {
            PL_PUSH(args.names, item->text);
            append(t, &args.keywords, item->items.data[0]);
        }
    }
    return args;
}

Term pl_tvm_optional(const Arguments *args, uint32_t position, const char *name)
{
    PL_EACH (i, args->names)
        if (pl_str_is(args->names.data[i], name))
            return args->keywords.data[i];
    return position < args->positional.len ? args->positional.data[position] : (Term){0};
}

static _Noreturn void fail_lacking(Translator *t, const Arguments *args, const char *name)
{
    FAIL(t, "%.*s lacks its argument '%s'", PL_FMT(args->callee), name);
}

Term pl_tvm_required(Translator *t, const Arguments *args, uint32_t position, const char *name)
{
    Term term = pl_tvm_optional(args, position, name);
    if (term.kind == TERM_NONE)
        fail_lacking(t, args, name);
    return term;
}

void pl_tvm_check_keywords(Translator *t, const Arguments *args, const char *known)
{
    PL_EACH (i, args->names)
        if (!pl_str_is_one_of(args->names.data[i], known))
            FAIL(t, "%.*s has no argument '%.*s'", PL_FMT(args->callee),
                 PL_FMT(args->names.data[i]));
}

const Node *pl_tvm_argument_node(Translator *t, const Arguments *args, uint32_t position,
                                 const char *name)
{
    for (uint32_t i = 1; i < args->call->items.len; i++) {
        const Node *item = args->call->items.data[i];
        if (item->kind == NODE_KEYWORD ? pl_str_is(item->text, name) : i == position + 1)
            return item->kind == NODE_KEYWORD ? item->items.data[0] : item;
    }
    fail_lacking(t, args, name);
}

PlStr pl_tvm_callee_word(const Node *node)
{
    const Node *callee = node && node->kind == NODE_CALL ? node->items.data[0] : NULL;
    bool has_word = callee && (callee->kind == NODE_NAME || callee->kind == NODE_ATTRIBUTE);
    return has_word ? callee->text : pl_str("");
}

/* Expressions */

static Term evaluate_items(Translator *t, TermKind kind, Nodes items)
{
    Term term = {kind};
    PL_EACH (i, items)
        append(t, &term.items, items.data[i]);
    return term;
}

static Term evaluate_attribute(Translator *t, Term object, PlStr name)
{
    if (object.kind == TERM_PATH)
        return pl_tvm_member(object, name);
    if (object.kind == TERM_MODULE)
        return (Term){TERM_FUNCTION, .text = pl_tvm_member_name(t, object.text, name)};
    if (object.kind == TERM_BUFFER)
        return pl_tvm_buffer_attribute(t, object.buffer, name);
    if (!is_number(object) || !pl_str_is(name, "dtype"))
        FAIL(t, "%s has no attribute '%.*s'", pl_tvm_describe(object), PL_FMT(name));
    return (Term){TERM_STRING, .text = pl_str(pl_tvm_dtype_name(pl_tvm_dtype_of(t, object)))};
}

/* A position in a tuple, counted from the end if it is negative. */
static int64_t position_in(Translator *t, Terms items, Term index, int64_t if_none)
{
    int64_t position = if_none;
    if (index.kind != TERM_NONE && !pl_tvm_is_constant(index, &position))
        FAIL(t, "the index into a tuple must be a constant");
    return position < 0 ? position + items.len : position;
}

static Term evaluate_subscript(Translator *t, Term object, Term index)
{
    if (object.kind == TERM_BUFFER)
        return pl_tvm_element(t, object, pl_tvm_members(index));
    if (object.kind != TERM_TUPLE)
        FAIL(t, "%s cannot be subscripted", pl_tvm_describe(object));
    Terms items = object.items;
    if (index.kind != TERM_SLICE) {
        int64_t position = position_in(t, items, index, items.len);
        if (position < 0 || position >= items.len)
            FAIL(t, "this index is outside a tuple of %u", items.len);
        return items.data[position];
    }
    if (index.items.data[2].kind != TERM_NONE)
        FAIL(t, "a slice of a tuple cannot have a step");
    int64_t start = PL_MAX(position_in(t, items, index.items.data[0], 0), 0);
    int64_t stop = PL_MIN(position_in(t, items, index.items.data[1], items.len), items.len);
    return (Term){TERM_TUPLE, .items = PL_SLICE(items, start, stop > start ? stop - start : 0)};
}

static Term evaluate_chain(Translator *t, const Node *chain)
{
    Term result = pl_tvm_evaluate(t, chain->items.data[0]), previous = result;
    for (uint32_t i = 1; i < chain->items.len; i++) {
        const Node *link = chain->items.data[i];
        Term operand = pl_tvm_evaluate(t, link->items.data[0]);
        t->builder.loc = link->loc;
        /* `a < b < c` is `a < b and b < c`. */
        result =
            i > 1 && is_comparison(link->op)
                ? pl_tvm_binary(t, OP_AND, result, pl_tvm_binary(t, link->op, previous, operand))
                : pl_tvm_binary(t, link->op, result, operand);
        previous = operand;
    }
    return result;
}

static Term evaluate_call(Translator *t, const Node *call)
{
    const Node *target = call->items.data[0];
    Term callee;
    if (target->kind == NODE_ATTRIBUTE) {
        Term object = pl_tvm_evaluate(t, target->items.data[0]);
        if (object.kind == TERM_BUFFER || is_number(object)) {
            Arguments args = pl_tvm_arguments(t, call, target->text);
            return pl_tvm_call_method(t, object, &args);
        }
        callee = evaluate_attribute(t, object, target->text);
    } else {
        callee = pl_tvm_evaluate(t, target);
    }
    if (callee.kind == TERM_PATH)
        return pl_tvm_call_builtin(t, callee, call);
    if (callee.kind == TERM_MACRO) {
        pl_tvm_call_macro(t, callee.node, call);
        return (Term){TERM_NONE};
    }
    if (callee.kind != TERM_FUNCTION)
        FAIL(t, "%s cannot be called", pl_tvm_describe(callee));
    if (!pl_tvm_find_function(t, callee.text))
        FAIL(t, "the module has no TVM function '%.*s'", PL_FMT(callee.text));
    Terms arguments = pl_tvm_arguments(t, call, callee.text).positional;
    return pl_tvm_call(t, callee.text, (Call){.arguments = arguments});
}

static Term evaluate_node(Translator *t, const Node *node)
{
    Node *const *items = node->items.data;
    switch (node->kind) {
    case NODE_NAME:
        return evaluate_name(t, node->text);
    case NODE_INT:
        return int_term(node->integer);
    case NODE_FLOAT:
        return (Term){TERM_FLOAT, .real = node->real};
    case NODE_STRING:
        return (Term){TERM_STRING, .text = node->text};
    case NODE_TUPLE:
        return evaluate_items(t, TERM_TUPLE, node->items);
    case NODE_SLICE:
        return evaluate_items(t, TERM_SLICE, node->items);
    case NODE_ATTRIBUTE:
        return evaluate_attribute(t, pl_tvm_evaluate(t, items[0]), node->text);
    case NODE_SUBSCRIPT: {
        Term object = pl_tvm_evaluate(t, items[0]);
        return evaluate_subscript(t, object, pl_tvm_evaluate(t, items[1]));
    }
    case NODE_CALL:
        return evaluate_call(t, node);
    case NODE_UNARY:
        return pl_tvm_unary(t, node->op, pl_tvm_evaluate(t, items[0]));
    case NODE_CHAIN:
        return evaluate_chain(t, node);
    case NODE_CONDITIONAL:
        return pl_tvm_choose(t, items[0], items[1], items[2]);
    case NODE_UNSUPPORTED:
        FAIL(t, "%.*s is not supported in a TVM function", PL_FMT(node->text));
    default:
        FAIL(t, "%s is not supported here", node->kind == NODE_DICT ? "a dictionary" : "'*'");
    }
}

static Term evaluate_at(Translator *t, const Node *node, bool loads)
{
    PlLoc outer = t->builder.loc;
    t->builder.loc = node->loc;
    pl_py_descend(&t->reader, node->loc);
    Term term = evaluate_node(t, node);
    if (loads)
        term = pl_tvm_load(t, term);
    t->reader.depth--;
    t->builder.loc = outer;
    return term;
}

Term pl_tvm_evaluate(Translator *t, const Node *node)
{
    return evaluate_at(t, node, true);
}

Term pl_tvm_place(Translator *t, const Node *node)
{
    return evaluate_at(t, node, false);
}
