/* `T.block` with its axes, its predicate and its `T.init`. */
#include "dialect/scf/scf.h"
#include "tvmscript/translate.h"

typedef struct Block {
    PlOp *op;
    PlValues values, mins, extents;
    PL_LIST(char) kinds;
} Block;

static Block *current_block(Translator *t, const char *what)
{
    if (!t->block)
        FAIL(t, "%s must stand directly in a block", what);
    return t->block;
}

/* Axes. Their operands are built in front of the block. */

static Term add_axis(Translator *t, char kind, Term value, Term min, Term extent)
{
    Block *block = t->block;
    PlType *dtype = pl_tvm_promote(t, value, value_term(NULL, pl_tvm_promote(t, min, extent)));
    if (dtype->kind != PL_TYPE_INT)
        FAIL(t, "an axis needs integers, not %s", pl_tvm_dtype_name(dtype));
    PlValue *position = pl_tvm_cast(t, value, dtype);
    PL_PUSH(block->values, is_signed(dtype) ? pl_tvm_without_overflow(t, position) : position);
    PL_PUSH(block->mins, pl_tvm_cast(t, min, dtype));
    PL_PUSH(block->extents, pl_tvm_cast(t, extent, dtype));
    PL_PUSH(block->kinds, kind);
    return value_term(pl_block_insert_arg(pl_op_body(block->op, 0), block->kinds.len - 1,
                                          position->type, t->builder.loc),
                      dtype);
}

/* The domain is an extent, a pair of bounds or a range. */
static Term one_axis(Translator *t, const Arguments *args, char kind)
{
    Term domain = pl_tvm_required(t, args, 0, "dom"),
         value = pl_tvm_required(t, args, 1, "binding");
    if (domain.items.len < 2)
        return add_axis(t, kind, value, int_term(0), domain);
    Term min = domain.items.data[0];
    return add_axis(t, kind, value, min, pl_tvm_binary(t, OP_SUBTRACT, domain.items.data[1], min));
}

static Term remapped_axes(Translator *t, const Arguments *args)
{
    PlStr kinds = pl_tvm_string(t, pl_tvm_required(t, args, 0, "kinds"));
    Terms variables = pl_tvm_members(pl_tvm_required(t, args, 1, "bindings"));
    if (kinds.len != variables.len || strspn(pl_scratch_cstr(kinds), "SR") != kinds.len)
        FAIL(t, "%.*s needs an S or an R for each of its %u loops", PL_FMT(args->callee),
             variables.len);
    Term axes = {TERM_TUPLE};
    PL_EACH (i, variables) {
        Term variable = variables.data[i];
        bool is_argument = variable.kind == TERM_VALUE && variable.value->is_argument;
        const PlOp *loop = is_argument ? pl_block_parent(pl_value_block(variable.value)) : NULL;
        if (!pl_op_is(loop, PL_SCF_FOR))
            FAIL(t, "%.*s takes only the variables of loops", PL_FMT(args->callee));
        Term min = value_term(pl_op_operand(loop, PL_FOR_LOWER), variable.dtype);
        Term end = value_term(pl_op_operand(loop, PL_FOR_UPPER), variable.dtype);
        PL_PUSH(axes.items,
                add_axis(t, kinds.data[i], variable, min, pl_tvm_binary(t, OP_SUBTRACT, end, min)));
    }
    return axes.items.len == 1 ? axes.items.data[0] : axes;
}

static Term declare_axes(Translator *t, const Arguments *lazy)
{
    PlBuilder inside = t->builder;
    pl_builder_set_before(&t->builder, current_block(t, "an axis")->op);
    Arguments args = pl_tvm_arguments(t, lazy->call, lazy->callee);
    Term axes = lazy->data ? one_axis(t, &args, (char)lazy->data) : remapped_axes(t, &args);
    t->builder = inside;
    return axes;
}

/* Blocks */

void pl_tvm_init(Translator *t, const Node *with)
{
    PlValues arguments = pl_op_body(current_block(t, "T.init")->op, 0)->args;
    PlOp *choice =
        pl_build_scf_if(&t->builder, arguments.data[arguments.len - 1], (PlTypes){0}, false);
    pl_tvm_region(t, choice, 0, with->body);
}

static bool is_init(const Node *statement)
{
    return statement->kind == NODE_WITH &&
           pl_str_is(pl_tvm_callee_word(statement->items.data[0]), "init");
}

static bool is_declaration(const Node *statement)
{
    const Node *value = statement->kind == NODE_ASSIGN ? statement->items.data[1] : statement;
    PlStr word = pl_tvm_callee_word(value);
    return statement->kind == NODE_STRING ||
           (word.len && value != statement && value->items.len == 1) ||
           pl_str_is_one_of(word,
                            "remap|spatial|reduce|scan|opaque|S|R|reads|writes|block_attr|"
                            "sblock_attr|alloc_buffer|sblock_alloc_buffer|match_buffer|meta_var");
}

/* The statements in the order that they run: `T.init` precedes all that does anything, wherever it
 * is written. `T.where` goes to `*where` instead. */
static Nodes arrange(Translator *t, Nodes written, const Node **where)
{
    Nodes head = {0}, inits = {0}, rest = {0};
    PL_EACH (i, written) {
        Node *statement = written.data[i];
        if (pl_str_is(pl_tvm_callee_word(statement), "where")) {
            if (*where)
                pl_py_fail(&t->reader, statement->loc, "a block has only one T.where");
            *where = statement;
            continue;
        }
        Nodes *list = is_init(statement)                       ? &inits
                      : !rest.len && is_declaration(statement) ? &head
                                                               : &rest;
        PL_PUSH(*list, statement);
    }
    PL_EXTEND(head, inits);
    PL_EXTEND(head, rest);
    return head;
}

void pl_tvm_block(Translator *t, const Node *with, PlStr name)
{
    PlBuilder outside = t->builder;
    Block block = {0}, *outer = t->block;
    uint32_t depth = t->reader.depth;
    const Node *where = NULL;
    Nodes statements = arrange(t, with->body, &where);
    if (where) {
        pl_py_descend(&t->reader, where->loc);
        const Node *predicate =
            pl_tvm_argument_node(t, &(Arguments){where, pl_str("T.where")}, 0, "predicate");
        PlValue *holds =
            pl_tvm_without_overflow(t, pl_tvm_condition(t, pl_tvm_evaluate(t, predicate)));
        t->builder = pl_builder_inside(&outside,
                                       pl_build_scf_if(&t->builder, holds, (PlTypes){0}, false), 0);
        pl_builder_set_before(&t->builder, pl_build_scf_yield(&t->builder, (PlValues){0}));
    }
    block.op = PL_BUILD(&t->builder, PL_TIR_BLOCK, .props = PL_ATTRS(pl_string_attr(t->ctx, name)));
    pl_region_add_block(pl_op_region(block.op, 0), PL_TYPES(pl_int_type(t->ctx, 1)), with->loc);
    t->block = &block;
    pl_tvm_region(t, block.op, 0, statements);

    PL_EXTEND(block.values, block.mins);
    PL_EXTEND(block.values, block.extents);
    pl_op_set_operands(block.op, block.values);
    pl_op_set_attr(block.op, "kinds",
                   pl_string_attr(t->ctx, pl_str_of(block.kinds.data ?: "", block.kinds.len)));
    t->block = outer;
    t->builder = outside;
    t->reader.depth = depth;
}

static Term misplaced(Translator *t, const Arguments *args)
{
    FAIL(t, args->data ? "%.*s must stand directly in a block" : "%.*s needs a 'with' statement",
         PL_FMT(args->callee));
}

const Builtin pl_tvm_block_builtins[] = {
    {"axis.remap", declare_axes, .is_lazy = true},
    {"axis.spatial|axis.S", declare_axes, PL_AXIS_SPATIAL, true},
    {"axis.reduce|axis.R", declare_axes, PL_AXIS_REDUCE, true},
    {"axis.scan", declare_axes, PL_AXIS_SCAN, true},
    {"axis.opaque", declare_axes, PL_AXIS_OPAQUE, true},
    {"where", misplaced, true, true},
    {"block|sblock|init", misplaced, false, true},
    {0},
};
