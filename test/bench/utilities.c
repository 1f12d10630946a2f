/* Times one utility of the C API on a module: `bench-utilities NAME FILE` prints its seconds.
 * The last function has the arguments and the shape that suite_toolkit.py gives it. */
#include "plumb/compose.h"
#include "plumb/memref.h"
#include "plumb/replace.h"
#include "plumb/symbol.h"
#include "plumb/text.h"
#include "plumb/visit.h"

#include <stdio.h>
#include <time.h>

static PlValue *argument(const PlOp *function, uint32_t index)
{
    return pl_block_arg(pl_op_body(function, 0), index);
}

static PlOp *return_of(const PlOp *function)
{
    return pl_op_body(function, 0)->last;
}

static PlWalkAction count_node(void *count, PlNode node)
{
    ++*(size_t *)count;
    return PL_WALK_ADVANCE;
}

static PlWalkAction count_op(void *count, PlOp *op)
{
    return count_node(count, (PlNode){op});
}

static bool walk(PlOp *function)
{
    size_t down = 0, up = 0;
    return pl_walk_pre_order(function, count_op, &down) &&
           pl_walk_post_order(function, count_op, &up) && down == up;
}

static bool visit(PlOp *function)
{
    size_t count = 0;
    PlVisitor *visitor = pl_visitor_create(NULL);
    pl_visitor_set_default(visitor, (PlVisit){.leave = count_node});
    pl_visit_expr(visitor, pl_op_operand(return_of(function), 0), &count);
    pl_visit_statement(visitor, function, &count);
    pl_visitor_destroy(visitor);
    return count > 0;
}

static bool is_value(void *wanted, PlValue *value)
{
    return value == wanted;
}

static bool replace_in_expr(PlOp *function)
{
    PlSelection selection = {is_value, argument(function, 1), .data = argument(function, 0)};
    PlValue *root = pl_op_operand(return_of(function), 0);
    PlValue *replaced = pl_replace_in_expr(root, &selection);
    return replaced && replaced != root;
}

static bool replace_in_statement(PlOp *function)
{
    PlSelection selection = {is_value, argument(function, 1), .data = argument(function, 0)};
    bool changed;
    return pl_replace_in_statement(function, &selection, &changed) == PL_OK && changed;
}

/* Each function takes the name of the next. */
static bool replace_symbols(PlOp *function)
{
    PL_LIST(PlRenaming) renamings = {0};
    PL_EACH_OP (op, function->block)
        PL_PUSH(renamings, (PlRenaming){op, .to = pl_symbol_name(op->next ?: op->block->first)});
    return pl_replace_symbols(pl_op_parent(function), renamings.data, renamings.len) == PL_OK;
}

static bool replace_memref(PlOp *function)
{
    PlMemRefReplacement replacement = {
        argument(function, 0), argument(function, 1),
        .index_map = pl_attr_parse(pl_op_context(function),
                                   pl_str("affine_map<(i) -> (i floordiv 4, i mod 4)>"))};
    return pl_replace_memref(&replacement) == PL_OK;
}

static bool slice(PlOp *function)
{
    PlOps built;
    return pl_slice_computation(return_of(function), &built) == PL_OK && built.len == 1;
}

static bool verify(PlOp *function)
{
    return pl_verify(function) == PL_OK;
}

static bool clone_module(PlOp *function)
{
    pl_module_destroy(pl_module_clone(pl_op_module(function)));
    return true;
}

static bool print(PlOp *function)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_op_print(function, NULL, &text);
    return text.len > 0;
}

static bool erase_ops(PlOp *function)
{
    for (PlBlock *body = pl_op_body(function, 0); body->last;)
        pl_op_erase(body->last);
    return true;
}

static const struct {
    const char *name;
    bool (*run)(PlOp *function);
} utilities[] = {
    {"walk", walk},
    {"visit", visit},
    {"replace-in-expr", replace_in_expr},
    {"replace-in-statement", replace_in_statement},
    {"replace-symbols", replace_symbols},
    {"replace-memref", replace_memref},
    {"slice", slice},
    {"verify", verify},
    {"clone", clone_module},
    {"print", print},
    {"erase", erase_ops},
};

int main(int argc, char **argv)
{
    PlContext *ctx = pl_context_create();
    pl_context_set_handler(ctx, (PlHandler){pl_diagnostic_print, stderr});
    PlModule *module = argc == 3 ? pl_module_read(ctx, argv[2]) : NULL;
    bool worked = false;
    for (size_t i = 0; module && i < PL_COUNT(utilities); i++) {
        if (strcmp(argv[1], utilities[i].name) != 0)
            continue;
        PL_SCRATCH_SCOPE;
        clock_t start = clock();
        worked = utilities[i].run(pl_module_body(module)->last);
        printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    pl_module_destroy(module);
    pl_context_destroy(ctx);
    return !worked;
}
