/* Scopes, assignments, conditions and the statements that are written as calls. */
#include "dialect/cf/cf.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "tvmscript/translate.h"

enum { MAX_MACRO_CALLS = 10000 };

/* Scopes */

typedef struct Scope {
    PlBuilder builder;
    uint32_t bindings, allocations, depth;
} Scope;

static Scope open_scope(Translator *t)
{
    Scope scope = {t->builder, t->bindings.len, t->allocations.len, t->reader.depth};
    pl_py_descend(&t->reader, t->builder.loc);
    return scope;
}

static void close_scope(Translator *t, Scope scope)
{
    while (t->allocations.len > scope.allocations) {
        PlValue *memref = t->allocations.data[--t->allocations.len];
        t->builder.loc = pl_value_loc(memref);
        pl_build_dealloc(&t->builder, memref);
    }
    pl_tvm_unbind(t, scope.bindings);
    t->builder = scope.builder;
    t->reader.depth = scope.depth;
}

static void enter_region(Translator *t, PlOp *op, uint32_t region)
{
    PlBlock *block = pl_op_body(op, region);
    pl_block_ensure_terminator(block, op->info, op->loc);
    pl_builder_set_before(&t->builder, block->last);
}

/* Translates statements from `next` on, until one may have jumped. Returns where it stopped. */
static uint32_t translate_until_jump(Translator *t, Nodes statements, uint32_t next)
{
    t->jumps = 0;
    while (next < statements.len && !t->jumps)
        pl_tvm_statement(t, statements.data[next++]);
    return next;
}

/* What follows a jump goes under a guard. The next guard stands beside that one, unless it may need
 * what is declared there. */
void pl_tvm_suite(Translator *t, Nodes statements)
{
    PL_LIST(Scope) guards = {0};
    Scope scope = open_scope(t);
    struct Block *block = t->block;
    unsigned jumps = t->jumps;
    uint32_t next = translate_until_jump(t, statements, 0);
    while (next < statements.len) {
        jumps |= t->jumps;
        PlOp *guard = pl_build_scf_if(&t->builder, pl_tvm_is_running(t), (PlTypes){0}, false);
        Scope inside = open_scope(t);
        enter_region(t, guard, 0);
        t->block = NULL;
        next = translate_until_jump(t, statements, next);
        if (t->bindings.len == inside.bindings && t->builder.block == pl_op_body(guard, 0))
            close_scope(t, inside);
        else
            PL_PUSH(guards, inside);
    }
    while (guards.len)
        close_scope(t, guards.data[--guards.len]);
    t->jumps |= jumps;
    t->block = block;
    close_scope(t, scope);
}

void pl_tvm_region(Translator *t, PlOp *op, uint32_t region, Nodes statements)
{
    PlBuilder outside = t->builder;
    struct Block *block = t->block;
    t->block = op->kind == PL_TIR_BLOCK ? block : NULL;
    enter_region(t, op, region);
    pl_tvm_suite(t, statements);
    t->block = block;
    t->builder = outside;
}

/* Assignments */

Term pl_tvm_let(Translator *t, PlStr name, Term number, PlType *dtype)
{
    dtype = dtype ?: pl_tvm_dtype_of(t, number);
    PlValue *value = pl_tvm_cast(t, number, dtype);
    return value_term(PL_BUILD_VALUE(&t->builder, PL_TIR_LET, .operands = PL_VALUES(value),
                                     .props = PL_ATTRS(pl_string_attr(t->ctx, name))),
                      dtype);
}

PlValue *pl_tvm_slot(PlBuilder *builder, PlType *dtype)
{
    PlType *type = pl_memref_type((PlInts){0}, pl_tvm_ir_type(dtype), NULL, NULL);
    return pl_build_alloca(builder, type, (PlValues){0});
}

static Term new_variable(Translator *t, PlType *dtype)
{
    return (Term){TERM_VARIABLE, .dtype = dtype, .value = pl_tvm_slot(&t->builder, dtype)};
}

static void store(Translator *t, Term place, Term value)
{
    if (place.kind == TERM_ELEMENT)
        pl_tvm_store_element(t, place, value, (Term){0});
    else if (place.kind == TERM_VARIABLE)
        pl_build_store(&t->builder, pl_tvm_cast(t, value, place.dtype), place.value, (PlValues){0});
    else
        FAIL(t, "only a name or an element of a buffer can be assigned to");
}

/* How a name gets its value. */
typedef struct Assignment {
    /* As it is: no IR names it. */
    bool is_alias;
    bool is_immutable;
    /* It has an annotation, so it is a new name. `dtype` may still be NULL. */
    bool declares;
    PlType *dtype;
} Assignment;

static void assign_name(Translator *t, PlStr name, Term value, Assignment how)
{
    const Binding *old = how.declares || how.is_alias ? NULL : pl_tvm_lookup(t, name);
    bool is_new_symbol = value.kind == TERM_SYMBOL && !value.symbol->name.len;
    if (how.is_alias || !is_number(value) || is_new_symbol || value.kind == TERM_VARIABLE) {
        pl_tvm_bind(t, name, value);
    } else if (old && old->term.kind == TERM_VARIABLE) {
        store(t, old->term, value);
    } else if (how.is_immutable || t->function->is_old) {
        pl_tvm_bind(t, name, pl_tvm_let(t, name, value, how.dtype));
    } else {
        Term variable = new_variable(t, how.dtype ?: pl_tvm_dtype_of(t, value));
        store(t, variable, value);
        PL_PUSH(t->function->variables, (Variable){name, variable.value});
        pl_tvm_bind(t, name, variable);
    }
}

static void assign(Translator *t, const Node *target, Term value, Assignment how)
{
    if (target->kind == NODE_NAME) {
        assign_name(t, target->text, value, how);
    } else if (target->kind != NODE_TUPLE) {
        store(t, pl_tvm_place(t, target), value);
    } else {
        Terms members = pl_tvm_members(value);
        if (members.len != target->items.len)
            FAIL(t, "%u names cannot take %u values", target->items.len, members.len);
        PL_EACH (i, members)
            assign(t, target->items.data[i], members.data[i], how);
    }
}

void pl_tvm_bind_target(Translator *t, const Node *target, Term term)
{
    assign(t, target, term, (Assignment){.is_alias = true});
}

/* `T.int32`, `T.let` or `T.let[T.int32]`. Other annotations say nothing that the value does not. */
static void read_annotation(Translator *t, const Node *annotation, Assignment *how)
{
    how->declares = true;
    if (annotation->kind == NODE_CALL)
        return;
    bool has_argument = annotation->kind == NODE_SUBSCRIPT;
    Term type = pl_tvm_evaluate(t, has_argument ? annotation->items.data[0] : annotation);
    how->is_immutable = is_path(type, "T.let");
    if (how->is_immutable && has_argument)
        read_annotation(t, annotation->items.data[1], how);
    else if (!how->is_immutable && !is_path(type, "T.handle|T.Ptr|T.Buffer"))
        how->dtype = pl_tvm_dtype(t, type);
    how->is_immutable = is_path(type, "T.let");
}

static void translate_assignment(Translator *t, const Node *statement)
{
    const Node *target = statement->items.data[0], *value = statement->items.data[1];
    PlStr callee = pl_tvm_callee_word(value);
    Assignment how = {
        .is_alias = pl_str_is_one_of(callee, "meta_var|remap|spatial|reduce|scan|opaque|S|R"),
        .is_immutable = pl_str_is_one_of(callee, "Bind|bind|LetStmt"),
    };
    if (statement->items.data[2])
        read_annotation(t, statement->items.data[2], &how);
    if (!value && !how.dtype)
        FAIL(t, "this declaration needs a dtype or a value");
    /* A declaration such as `T.local_scalar("int32")` yields a variable, not to be read. */
    Term term = !value                     ? new_variable(t, how.dtype)
                : value->kind == NODE_CALL ? pl_tvm_place(t, value)
                                           : pl_tvm_evaluate(t, value);
    assign(t, target, term, how);
    for (uint32_t i = 3; i < statement->items.len; i++)
        assign(t, statement->items.data[i], term, how);
}

static void translate_update(Translator *t, const Node *statement)
{
    const Node *target = statement->items.data[0];
    Term old = pl_tvm_evaluate(t, target);
    Term value = pl_tvm_binary(t, statement->op, old, pl_tvm_evaluate(t, statement->items.data[1]));
    assign(t, target, value, (Assignment){0});
}

/* Other statements */

void pl_tvm_assert(Translator *t, PlValue *condition, PlStr message)
{
    PL_BUILD(&t->builder, PL_CF_ASSERT, .operands = PL_VALUES(condition),
             .props = PL_ATTRS(pl_string_attr(t->ctx, message)));
}

/* A message is a string, or `(kind, [parts])`. */
static void assert_that(Translator *t, Term condition, Term message)
{
    Terms parts = pl_tvm_members(message.items.len == 2 ? message.items.data[1] : message);
    PL_LIST(char) joined = {0};
    PL_EACH (i, parts)
        PL_EXTEND(joined, pl_tvm_string(t, parts.data[i]));
    PlStr text = joined.len ? pl_str_of(joined.data, joined.len) : pl_str("an assertion failed");
    pl_tvm_assert(t, pl_tvm_condition(t, condition), text);
}

static void translate_if(Translator *t, const Node *statement)
{
    Term condition = pl_tvm_evaluate(t, statement->items.data[0]);
    if (is_literal(condition)) {
        bool is_false = pl_tvm_unary(t, OP_NOT, condition).integer;
        pl_tvm_suite(t, is_false ? statement->otherwise : statement->body);
        return;
    }
    PlOp *choice = pl_build_scf_if(&t->builder, pl_tvm_condition(t, condition), (PlTypes){0},
                                   statement->otherwise.len > 0);
    pl_tvm_region(t, choice, 0, statement->body);
    if (statement->otherwise.len)
        pl_tvm_region(t, choice, 1, statement->otherwise);
}

static void translate_with(Translator *t, const Node *with)
{
    const Node *context = with->items.data[0], *target = with->items.data[1];
    Term callee =
        context->kind == NODE_CALL ? pl_tvm_evaluate(t, context->items.data[0]) : (Term){0};
    if (is_path(callee, "T.block|T.sblock")) {
        Arguments args = pl_tvm_arguments(t, context, callee.text);
        Term name = pl_tvm_optional(&args, 0, "name");
        pl_tvm_block(t, with, name.kind == TERM_NONE ? pl_str("") : pl_tvm_string(t, name));
    } else if (is_path(callee, "T.init")) {
        pl_tvm_init(t, with);
    } else {
        Scope scope = open_scope(t);
        Term value = pl_tvm_evaluate(t, context);
        if (target)
            assign(t, target, value, (Assignment){.is_immutable = true, .declares = true});
        pl_tvm_suite(t, with->body);
        close_scope(t, scope);
    }
}

static Term evaluate_optional(Translator *t, const Node *node)
{
    return node ? pl_tvm_evaluate(t, node) : (Term){0};
}

void pl_tvm_statement(Translator *t, const Node *statement)
{
    Node *const *items = statement->items.data;
    t->builder.loc = statement->loc;
    switch (statement->kind) {
    case NODE_ASSIGN:
        translate_assignment(t, statement);
        break;
    case NODE_UPDATE:
        translate_update(t, statement);
        break;
    case NODE_FOR:
        pl_tvm_for(t, statement);
        break;
    case NODE_WHILE:
        pl_tvm_while(t, statement);
        break;
    case NODE_IF:
        translate_if(t, statement);
        break;
    case NODE_WITH:
        translate_with(t, statement);
        break;
    case NODE_ASSERT: {
        Term condition = pl_tvm_evaluate(t, items[0]);
        assert_that(t, condition, evaluate_optional(t, items[1]));
        break;
    }
    case NODE_RETURN:
        pl_tvm_jump(t, JUMP_RETURN, evaluate_optional(t, items[0]));
        break;
    case NODE_BREAK:
    case NODE_CONTINUE:
        pl_tvm_jump(t, statement->kind == NODE_BREAK ? JUMP_BREAK : JUMP_CONTINUE, (Term){0});
        break;
    case NODE_DEF:
        FAIL(t, "a function inside a TVM function is not supported");
    case NODE_PASS:
        break;
    default:
        pl_tvm_place(t, statement);
    }
}

void pl_tvm_call_macro(Translator *t, const Node *def, const Node *call)
{
    pl_tvm_builder(t);
    if (++t->macro_calls > MAX_MACRO_CALLS)
        FAIL(t, "macros are expanded more than %d times", MAX_MACRO_CALLS);
    Arguments args = pl_tvm_arguments(t, call, def->text);
    Nodes parameters = pl_py_parameters(def);
    if (args.positional.len > parameters.len)
        FAIL(t, "%.*s takes %u arguments", PL_FMT(def->text), parameters.len);
    Scope scope = open_scope(t);
    uint32_t first_visible = t->first_visible;
    t->first_visible = t->bindings.len;
    PL_EACH (i, parameters) {
        const Node *parameter = parameters.data[i], *fallback = parameter->items.data[1];
        const char *name = pl_scratch_cstr(parameter->text);
        bool is_left_out = fallback && pl_tvm_optional(&args, i, name).kind == TERM_NONE;
        pl_tvm_bind(t, parameter->text,
                    is_left_out ? pl_tvm_evaluate(t, fallback)
                                : pl_tvm_required(t, &args, i, name));
    }
    pl_tvm_suite(t, def->body);
    t->first_visible = first_visible;
    close_scope(t, scope);
}

/* Statements that are calls */

static Term ignore(Translator *t, const Arguments *args)
{
    return (Term){TERM_NONE};
}

static Term call_assert(Translator *t, const Arguments *args)
{
    assert_that(t, pl_tvm_required(t, args, 0, "condition"), pl_tvm_optional(args, 1, "message"));
    return (Term){TERM_NONE};
}

static Term call_jump(Translator *t, const Arguments *args)
{
    pl_tvm_jump(t, args->data, pl_tvm_optional(args, 0, "val"));
    return (Term){TERM_NONE};
}

/* `T.LetStmt(value, var=name)` binds a declared name, and without `var` yields the value. */
static Term call_let(Translator *t, const Arguments *args)
{
    Term value = pl_tvm_required(t, args, args->data, "value");
    Term variable = pl_tvm_optional(args, args->data ? 0 : UINT32_MAX, "var");
    if (variable.kind == TERM_SYMBOL)
        assign_name(t, variable.symbol->name, value,
                    (Assignment){false, true, true, variable.dtype});
    return value;
}

static Term call_local_scalar(Translator *t, const Arguments *args)
{
    Term dtype = pl_tvm_optional(args, 0, "dtype");
    return new_variable(t, dtype.kind == TERM_NONE ? pl_float_type(t->ctx, PL_F32)
                                                   : pl_tvm_dtype(t, dtype));
}

/* What follows in the scope goes inside. */
static void open_attribute(Translator *t, PlStr key, PlValues values)
{
    pl_py_descend(&t->reader, t->builder.loc);
    PlOp *attribute = PL_BUILD(&t->builder, PL_TIR_ATTR, .operands = values,
                               .props = PL_ATTRS(pl_string_attr(t->ctx, key)));
    pl_region_add_block(pl_op_region(attribute, 0), (PlTypes){0}, attribute->loc);
    enter_region(t, attribute, 0);
}

static Term call_attr(Translator *t, const Arguments *args)
{
    if (pl_tvm_argument_node(t, args, 0, "node")->kind == NODE_DICT)
        return (Term){TERM_NONE};
    PlStr key = pl_tvm_string(t, pl_tvm_evaluate(t, pl_tvm_argument_node(t, args, 1, "attr_key")));
    if (pl_str_is_one_of(key, "thread_extent|virtual_thread"))
        FAIL(t, "'%.*s' is for GPUs, and Plumb reads only code for the CPU", PL_FMT(key));
    const Node *node = pl_tvm_argument_node(t, args, 2, "value");
    Term value = node->kind == NODE_CALL ? (Term){0} : pl_tvm_evaluate(t, node);
    PlValues values = {0};
    if (is_number(value))
        PL_PUSH(values, pl_tvm_cast(t, value, pl_tvm_dtype_of(t, value)));
    open_attribute(t, key, values);
    return (Term){TERM_NONE};
}

/* The buffer's declaration has allocated all of it, so the bounds need no shift. */
static Term call_realize(Translator *t, const Arguments *args)
{
    open_attribute(t, pl_str("realize"), (PlValues){0});
    return (Term){TERM_NONE};
}

static Term call_func_attr(Translator *t, const Arguments *args)
{
    const Node *dict = pl_tvm_argument_node(t, args, 0, "attrs");
    if (dict->kind != NODE_DICT)
        FAIL(t, "%.*s needs a dictionary", PL_FMT(args->callee));
    for (uint32_t i = 0; i < dict->items.len; i += 2) {
        PlStr key = pl_tvm_string(t, pl_tvm_evaluate(t, dict->items.data[i]));
        if (!pl_str_is_one_of(key, "global_symbol|tir.noalias|tirx.noalias"))
            continue;
        Term value = pl_tvm_evaluate(t, dict->items.data[i + 1]);
        if (pl_str_is(key, "global_symbol"))
            pl_op_set_attr(t->function->op, "global_symbol",
                           pl_string_attr(t->ctx, pl_tvm_string(t, value)));
        else
            t->function->has_buffers_apart = value.kind == TERM_INT && value.integer;
    }
    return (Term){TERM_NONE};
}

const Builtin pl_tvm_statement_builtins[] = {
    {"grid", pl_tvm_grid},
    {"serial|Range", pl_tvm_range, LOOP_SERIAL},
    {"parallel", pl_tvm_range, LOOP_PARALLEL},
    {"vectorized", pl_tvm_range, LOOP_VECTORIZED},
    {"unroll", pl_tvm_range, LOOP_UNROLLED},
    {"func_attr", call_func_attr, .is_lazy = true},
    {"func_name|func_ret|target|assume|hint", ignore, .is_lazy = true},
    {"reads|writes|block_attr|sblock_attr", ignore, .is_lazy = true},
    {"evaluate", ignore},
    {"Assert", call_assert},
    {"ret|Return", call_jump, JUMP_RETURN},
    {"break_loop|Break", call_jump, JUMP_BREAK},
    {"continue_loop|Continue", call_jump, JUMP_CONTINUE},
    {"LetStmt|Bind|bind", call_let},
    {"let", call_let, 1},
    {"local_scalar|alloc_scalar", call_local_scalar},
    {"attr", call_attr, .is_lazy = true},
    {"realize", call_realize, .is_lazy = true},
    {0},
};
