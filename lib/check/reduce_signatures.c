/* Edits that remove an argument or a result, and with it whatever is passed there. */
#include "check/reduce_edits.h"

#include "dialect/affine/affine.h"
#include "dialect/func/func.h"
#include "dialect/scf/scf.h"
#include "plumb/symbol.h"

#define WITHOUT(List, list, index)                                                                 \
    ({                                                                                             \
        List all_ = list, rest_ = {0};                                                             \
        PL_EACH (each_, all_)                                                                      \
            if (each_ != (index))                                                                  \
                PL_PUSH(rest_, all_.data[each_]);                                                  \
        rest_;                                                                                     \
    })

static void remove_operand(PlOp *op, uint32_t index)
{
    PlFields groups = op->info->fields[PL_FIELD_OPERAND];
    PL_EACH (i, groups) {
        PlSpan span = pl_op_field_span(op, &groups.data[i]);
        if (index - span.start < span.len) {
            pl_op_set_field(op, &groups.data[i],
                            WITHOUT(PlValues, pl_op_operands_in(op, span), index - span.start));
            return;
        }
    }
}

/* Builds `op` again without an unused result. The old op is left with no use and no regions. */
static PlOp *build_without_result(PlOp *op, uint32_t index)
{
    PlOpSpec spec = pl_op_spec(op);
    spec.results = WITHOUT(PlTypes, spec.results, index);
    spec.regions = (PlRegions){0};
    PL_EACH_REGION (region, op)
        PL_PUSH(spec.regions, region);
    PlBuilder builder = pl_builder_before(op);
    PlOp *shorter = pl_build(&builder, &spec);
    for (uint32_t i = 0; i < shorter->num_results; i++)
        pl_value_replace_uses(pl_op_result(op, i + (i >= index)), pl_op_result(shorter, i));
    return shorter;
}

/* Whether `value` is unused once zero, built before `place`, stands for it. */
static bool retire(PlValue *value, PlOp *place)
{
    PlBuilder builder = pl_builder_before(place);
    PlValue *zero = value->uses ? pl_edit_constant(&builder, value->type, 0) : NULL;
    if (zero)
        pl_value_replace_uses(value, zero);
    return !value->uses;
}

/* Functions */

typedef struct Search {
    PlStr name;
    PlOps users;
} Search;

static void note_user(void *data, const PlOp *user, PlAttr *reference)
{
    Search *search = data;
    if (pl_str_eq(pl_symbol_attr_name(reference), search->name))
        PL_PUSH(search->users, (PlOp *)user);
}

static PlOps users_of(const PlOp *function)
{
    Search search = {pl_symbol_name(function)};
    pl_walk_symbol_references(pl_op_parent(function), false, note_user, &search);
    return search.users;
}

static void set_function_type(PlOp *function, PlTypes inputs, PlTypes results)
{
    PlType *type = pl_function_type(pl_op_context(function), inputs, results);
    pl_op_set_attr(function, "function_type", pl_type_attr(type));
}

/* `name` is "arg_attrs" or "res_attrs". */
static void remove_attrs_at(PlOp *op, const char *name, uint32_t index)
{
    PlAttr *list = pl_op_attr(op, name);
    if (list)
        pl_op_set_attr(
            op, name,
            pl_function_attr_list(pl_op_context(op), WITHOUT(PlAttrs, list->items, index)));
}

PlValue *pl_edit_add_argument(PlOp *function, PlType *type)
{
    if (users_of(function).len)
        return NULL;
    PlContext *ctx = pl_op_context(function);
    PlTypes inputs = {0};
    PlAttrs dicts = {0};
    PL_EXTEND(inputs, pl_func_type(function)->inputs);
    PL_EACH (i, inputs)
        PL_PUSH(dicts, pl_function_arg_attrs(function, i));
    PL_PUSH(inputs, type);
    PL_PUSH(dicts, NULL);
    set_function_type(function, inputs, pl_func_type(function)->results);
    pl_op_set_attr(function, "arg_attrs", pl_function_attr_list(ctx, dicts));
    return pl_block_add_arg(pl_op_body(function, 0), type, function->loc);
}

/* The calls of all functions are edited from the table, because they may come before or after. */
static PlOps functions_in(const PlOp *table)
{
    PlOps functions = {0};
    if (pl_op_has(table, PL_SYMBOL_TABLE) && pl_op_body(table, 0))
        PL_EACH_OP (op, pl_op_body(table, 0))
            if (op->kind == PL_FUNC_FUNC)
                PL_PUSH(functions, op);
    return functions;
}

static void drop_function_result(PlOp *function, uint32_t index)
{
    PlOps calls = users_of(function);
    PL_EACH (i, calls)
        if (calls.data[i]->kind != PL_FUNC_CALL ||
            !retire(pl_op_result(calls.data[i], index), calls.data[i]))
            return;
    PL_EACH (i, calls) {
        remove_attrs_at(build_without_result(calls.data[i], index), "res_attrs", index);
        pl_op_erase(calls.data[i]);
    }
    PlType *type = pl_func_type(function);
    set_function_type(function, type->inputs, WITHOUT(PlTypes, type->results, index));
    remove_attrs_at(function, "res_attrs", index);
    PL_EACH_BLOCK (block, pl_op_region(function, 0))
        if (pl_op_is(block->last, PL_FUNC_RETURN))
            remove_operand(block->last, index);
}

void pl_edit_drop_function_result(PlEditor *editor, PlOp *op)
{
    PlOps functions = functions_in(op);
    PL_EACH (i, functions)
        for (uint32_t j = pl_func_type(functions.data[i])->results.len; j-- > 0;)
            if (pl_edit_here(editor))
                drop_function_result(functions.data[i], j);
}

static PlValue *earlier_twin(const PlValue *argument)
{
    PlValues all = pl_value_block(argument)->args;
    for (uint32_t i = 0; i < argument->index; i++)
        if (all.data[i]->type == argument->type)
            return all.data[i];
    return NULL;
}

static void drop_function_argument(PlOp *function, uint32_t index, PlSubstitute how)
{
    PlBlock *body = pl_op_body(function, 0);
    if (body) {
        PlValue *argument = pl_block_arg(body, index), *twin = earlier_twin(argument);
        if (how == PL_BY_ARGUMENT && twin)
            pl_value_replace_uses(argument, twin);
        if (how == PL_BY_ARGUMENT ? argument->uses != NULL : !retire(argument, body->first))
            return;
        pl_block_remove_args(body, index, 1);
    }
    PlOps calls = users_of(function);
    PL_EACH (i, calls) {
        if (calls.data[i]->kind == PL_FUNC_CALL) {
            remove_operand(calls.data[i], index);
            remove_attrs_at(calls.data[i], "arg_attrs", index);
        }
    }
    PlType *type = pl_func_type(function);
    set_function_type(function, WITHOUT(PlTypes, type->inputs, index), type->results);
    remove_attrs_at(function, "arg_attrs", index);
}

void pl_edit_drop_function_argument(PlEditor *editor, PlOp *op)
{
    PlOps functions = functions_in(op);
    PL_EACH (i, functions)
        for (uint32_t j = pl_func_type(functions.data[i])->inputs.len; j-- > 0;)
            if (pl_edit_here(editor))
                drop_function_argument(functions.data[i], j, editor->variant);
}

/* Regions and blocks. Carried values are the last operands, arguments and results alike. */

static void remove_yielded(PlRegion *region, uint32_t from_end)
{
    PL_EACH_BLOCK (block, region)
        if (!block->last->num_successors)
            remove_operand(block->last, block->last->num_operands - from_end);
}

/* The loop's body gets the initial value in every turn. Returns that value. */
static PlValue *remove_initial(PlOp *loop, uint32_t from_end)
{
    PlBlock *body = pl_op_body(loop, 0);
    PlValue *initial = pl_op_operand(loop, loop->num_operands - from_end);
    pl_value_replace_uses(pl_block_arg(body, body->args.len - from_end), initial);
    pl_block_remove_args(body, body->args.len - from_end, 1);
    remove_operand(loop, loop->num_operands - from_end);
    return initial;
}

/* Returns the op that takes the place of `op`, which may be itself. */
static PlOp *drop_result(PlOp *op, uint32_t index)
{
    uint32_t from_end = op->num_results - index;
    if (op->kind == PL_SCF_FOR || op->kind == PL_AFFINE_FOR)
        pl_value_replace_uses(pl_op_result(op, index), remove_initial(op, from_end));
    if (!retire(pl_op_result(op, index), op))
        return op;
    if (op->kind == PL_SCF_WHILE) {
        PlBlock *after = pl_op_body(op, 1);
        if (!retire(pl_block_arg(after, index), op))
            return op;
        pl_block_remove_args(after, index, 1);
        remove_yielded(pl_op_region(op, 0), from_end);
    } else {
        PL_EACH_REGION (region, op)
            remove_yielded(region, from_end);
    }
    PlOp *shorter = build_without_result(op, index);
    pl_op_erase(op);
    return shorter;
}

void pl_edit_drop_carried_value(PlEditor *editor, PlOp *op)
{
    switch (op->kind) {
    case PL_SCF_WHILE:
        for (uint32_t i = op->num_operands; i-- > 0;) {
            if (pl_edit_here(editor)) {
                remove_yielded(pl_op_region(op, 1), op->num_operands - i);
                remove_initial(op, op->num_operands - i);
            }
        }
        break;
    case PL_AFFINE_FOR:
    case PL_AFFINE_IF:
    case PL_SCF_EXECUTE_REGION:
    case PL_SCF_FOR:
    case PL_SCF_IF:
    case PL_SCF_INDEX_SWITCH:
        break;
    default:
        return;
    }
    for (uint32_t i = op->num_results; i-- > 0;)
        if (pl_edit_here(editor))
            op = drop_result(op, i);
}

/* Whether each branch to `block` has a group of operands for it alone, as a switch has not. */
static bool has_plain_edges(const PlBlock *block)
{
    for (const PlEdge *edge = block->edges; edge; edge = edge->next)
        if (!edge->op->info->def->successor_operands ||
            edge->op->info->num_variable[PL_FIELD_SUCCESSOR])
            return false;
    return true;
}

void pl_edit_drop_block_argument(PlEditor *editor, PlOp *op)
{
    PL_EACH_REGION (region, op) {
        PL_EACH_BLOCK (block, region) {
            if (pl_block_is_entry(block) || !block->first || !has_plain_edges(block))
                continue;
            for (uint32_t i = block->args.len; i-- > 0;) {
                if (!pl_edit_here(editor) || !retire(pl_block_arg(block, i), block->first))
                    continue;
                pl_block_remove_args(block, i, 1);
                for (PlEdge *edge = block->edges; edge; edge = edge->next) {
                    PlSpan span =
                        edge->op->info->def->successor_operands(edge->op, pl_edge_index(edge));
                    remove_operand(edge->op, span.start + i);
                }
            }
        }
    }
}
