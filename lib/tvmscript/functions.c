/* One `@T.prim_func`: its parameters, its body and its result. */
#include "dialect/func/func.h"
#include "dialect/memref/memref.h"
#include "plumb/loops.h"
#include "tvmscript/translate.h"

Function *pl_tvm_find_function(Translator *t, PlStr name)
{
    return pl_map_get(&t->functions, pl_string_attr(t->ctx, name));
}

PlType *pl_tvm_result_dtype(Translator *t, const Node *def)
{
    Term annotation = def->items.data[0] ? pl_tvm_evaluate(t, def->items.data[0]) : (Term){0};
    return annotation.kind == TERM_NONE || is_path(annotation, "T.void")
               ? NULL
               : pl_tvm_dtype(t, annotation);
}

/* Parameters */

/* `n = T.int32()` or `m, n = T.int32(), T.int32()`. */
static bool declares_symbols(Translator *t, const Node *value)
{
    if (value && value->kind == NODE_TUPLE)
        return value->items.len && value->items.data[0]->kind == NODE_CALL &&
               declares_symbols(t, value->items.data[0]);
    PlStr word = pl_tvm_callee_word(value);
    return pl_str_is(word, "var") ||
           (pl_tvm_find_dtype(t->ctx, word) &&
            (value->items.len == 1 || value->items.data[1]->kind == NODE_KEYWORD));
}

/* The signature may use symbols that open the body. Returns the other statements. */
static Nodes declare_symbols(Translator *t, const Node *def)
{
    Nodes generics = def->items.data[1]->items, rest = {0};
    PL_EACH (i, generics)
        pl_tvm_bind(t, generics.data[i]->text,
                    pl_tvm_new_symbol(generics.data[i]->text, pl_int_type(t->ctx, 64)));
    bool is_opening = true;
    PL_EACH (i, def->body) {
        Node *statement = def->body.data[i];
        if (is_opening && statement->kind == NODE_ASSIGN &&
            declares_symbols(t, statement->items.data[1])) {
            pl_tvm_statement(t, statement);
            continue;
        }
        is_opening &= statement->kind == NODE_STRING || statement->kind == NODE_CALL;
        PL_PUSH(rest, statement);
    }
    return rest;
}

/* `T.Buffer(a, b)` or `T.Buffer[a, b]` as a call; NULL for a plain name. */
static const Node *as_call(const Node *annotation)
{
    if (annotation->kind != NODE_SUBSCRIPT)
        return annotation->kind == NODE_CALL ? annotation : NULL;
    Node *call = PL_SCRATCH(Node, 1), *index = annotation->items.data[1];
    *call = (Node){NODE_CALL, .loc = annotation->loc, .items = PL_SLICE(annotation->items, 0, 1)};
    PL_EXTEND(call->items, index->kind == NODE_TUPLE ? index->items : ((Nodes){&index, 1}));
    return call;
}

/* Takes either the buffers or the others. Buffers come last, as their sizes may use scalars. */
static void declare_parameter(Translator *t, const Node *parameter, PlValue *value,
                              bool takes_buffers)
{
    const Node *annotation = parameter->items.data[0];
    t->builder.loc = parameter->loc;
    if (!annotation)
        FAIL(t, "the parameter '%.*s' needs a type, such as T.handle", PL_FMT(parameter->text));
    const Node *call = as_call(annotation);
    Term type = pl_tvm_evaluate(t, call ? call->items.data[0] : annotation);
    if (is_path(type, "T.Buffer") != takes_buffers)
        return;
    Arguments args = call ? pl_tvm_arguments(t, call, type.text) : (Arguments){.callee = type.text};
    Term term = {TERM_HANDLE, .value = value}, pointee = pl_tvm_optional(&args, 0, "dtype");
    if (takes_buffers) {
        term = pl_tvm_match_parameter(t, value, &args);
    } else if (!is_path(type, "T.handle|T.Ptr")) {
        term = value_term(value, pl_tvm_dtype(t, type));
        t->function->parameters.data[value->index] = term.dtype;
        pl_value_set_type(value, pl_tvm_ir_type(term.dtype));
    } else if (pointee.kind != TERM_NONE &&
               !pl_str_is_one_of(pointee.kind == TERM_STRING ? pointee.text : pl_str("-"),
                                 "|void")) {
        pl_tvm_point_parameter(t, value, pl_tvm_dtype(t, pointee));
    }
    pl_tvm_bind(t, parameter->text, term);
}

/* The end of a function */

/* A variable that is written only where it is declared is a plain binding, which loops may use as
 * an affine value. */
static void settle_variable(Translator *t, Variable variable)
{
    PlOp *store = NULL;
    PlOps loads = {0};
    PL_EACH_USE (use, variable.slot) {
        if (use->op->kind == PL_MEMREF_LOAD)
            PL_PUSH(loads, use->op);
        else if (store || use->op->kind != PL_MEMREF_STORE)
            return;
        else
            store = use->op;
    }
    t->builder = pl_builder_before(store);
    PlValue *stored = pl_op_operand(store, 0);
    PlValue *value = pl_tvm_let(t, variable.name, value_term(stored, stored->type), NULL).value;
    PL_EACH (i, loads)
        pl_op_replace(loads.data[i], PL_VALUES(value));
    pl_op_erase(store);
    pl_op_erase(pl_value_def(variable.slot));
}

static void build_return(Translator *t, Function *function)
{
    PlValues results = {0};
    if (function->result && !function->result_slot)
        FAIL(t, "this function never returns the %s that it declares",
             pl_tvm_dtype_name(function->result));
    if (function->result)
        PL_PUSH(results, pl_build_load(&t->builder, function->result_slot, (PlValues){0}));
    pl_build_return(&t->builder, results);
}

/* A last `return` that is the only one needs neither slot. */
static void settle_return(Translator *t, Function *function)
{
    const PlBlock *entry = pl_op_body(function->op, 0);
    if (!function->jump)
        return;
    PlOps stores = {0};
    PL_EACH_USE (use, function->jump) {
        if (use->op->kind != PL_MEMREF_STORE || use->op->block != entry)
            return;
        PL_PUSH(stores, use->op);
    }
    PL_EACH (i, stores)
        pl_op_erase(stores.data[i]);
    pl_op_erase(pl_value_def(function->jump));
    if (function->result_slot)
        settle_variable(t, (Variable){pl_str("result"), function->result_slot});
}

static PlAttr *record_dtypes(PlContext *ctx, PlTypes dtypes)
{
    PlAttrs dicts = PL_ZEROS(PlAttrs, dtypes.len);
    PL_EACH (i, dtypes) {
        PlType *scalar = pl_type_scalar(dtypes.data[i]);
        if (scalar->signedness == PL_UNSIGNED)
            dicts.data[i] = pl_dict_with(ctx, NULL, pl_str(PL_TIR_DTYPE), pl_type_attr(scalar));
    }
    return pl_function_attr_list(ctx, dicts);
}

static void set_signature(Translator *t, const Function *function)
{
    PlValues parameters = pl_op_body(function->op, 0)->args;
    PL_EACH (i, parameters)
        if (!function->parameters.data[i])
            pl_tvm_point_parameter(t, parameters.data[i], pl_int_type(t->ctx, 8));
    PlTypes dtypes = {(PlType **)&function->result, function->result != NULL}, results = {0};
    if (function->result)
        PL_PUSH(results, pl_tvm_ir_type(function->result));
    pl_op_set_attr(function->op, "function_type",
                   pl_type_attr(pl_function_type(t->ctx, pl_value_types(parameters), results)));
    pl_op_set_attr(function->op, "arg_attrs", record_dtypes(t->ctx, function->parameters));
    pl_op_set_attr(function->op, "res_attrs", record_dtypes(t->ctx, dtypes));
    if (function->has_buffers_apart)
        pl_function_mark_apart(function->op);
}

void pl_tvm_function(Translator *t, Function *function)
{
    const Node *def = function->def;
    Nodes parameters = pl_py_parameters(def);
    PlBlock *entry = pl_func_add_body(function->op);
    t->function = function;
    t->first_local = t->first_visible = t->bindings.len;
    t->jumps = t->macro_calls = 0;
    t->builder = pl_builder_at_end(entry);
    /* Whatever is put at the start of the block must come before the cursor. */
    PlOp *end = pl_build_return(&t->builder, (PlValues){0});
    pl_builder_set_before(&t->builder, end);
    function->parameters = PL_ZEROS(PlTypes, parameters.len);
    PL_EACH (i, parameters)
        pl_block_add_arg(entry, pl_none_type(t->ctx), parameters.data[i]->loc);
    Nodes body = declare_symbols(t, def);
    for (int takes_buffers = 0; takes_buffers < 2; takes_buffers++)
        PL_EACH (i, parameters)
            declare_parameter(t, parameters.data[i], pl_block_arg(entry, i), takes_buffers);
    pl_tvm_suite(t, body);

    t->builder = pl_builder_before(end);
    build_return(t, function);
    pl_op_erase(end);
    PL_EACH (i, function->symbols) {
        const Symbol *symbol = function->symbols.data[i];
        if (!symbol->is_bound)
            pl_py_fail(&t->reader, symbol->first_use,
                       "no buffer has '%.*s' as a size, so it has no value", PL_FMT(symbol->name));
    }
    set_signature(t, function);
    pl_tvm_unbind(t, t->first_local);
    t->builder.block = NULL;
    t->function = NULL;
}

void pl_tvm_settle_function(Translator *t, Function *function)
{
    PL_EACH (i, function->variables)
        settle_variable(t, function->variables.data[i]);
    settle_return(t, function);
}
