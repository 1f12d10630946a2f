/* The search for a smaller program: which edits to try, on how many places at once. */
#include "plumb/reduce.h"

#include "check/reduce_edits.h"
#include "plumb/text.h"
#include "support/hash.h"

typedef struct Edit {
    PlOpEdit *on_op;
    int variant;
    /* Otherwise an op goes with its last user. One that was dead before always stays. */
    bool keeps_orphans;
    PlTextEdit *on_text;
} Edit;

/* These remove much at a time, or make each later test quicker. */
static const Edit coarse_edits[] = {
    {pl_edit_erase, 0},
    {pl_edit_drop_function_result},
    {pl_edit_erase, 1},
    {pl_edit_erase, 0},
    {.variant = PL_TO_FOUR, .on_text = pl_edit_lower_size},
    {pl_edit_take_branch, 0},
    {pl_edit_take_branch, 1},
    {pl_edit_erase, 2},
    {pl_edit_erase, 3},
    {pl_edit_erase, PL_ERASE_DEEPEST},
    {pl_edit_drop_carried_value},
    {pl_edit_replace, PL_BY_FIRST_OPERAND},
    {pl_edit_replace, PL_BY_LAST_OPERAND},
    {pl_edit_replace, PL_BY_ARGUMENT},
    {pl_edit_replace, PL_BY_ZERO},
    {pl_edit_inline_region, 0},
    {pl_edit_clear_region},
    {pl_edit_merge_blocks},
    {pl_edit_drop_block_argument},
    {pl_edit_drop_function_argument, PL_BY_ARGUMENT},
    {0},
};

static const Edit fine_edits[] = {
    {pl_edit_erase, PL_ERASE_ANY, .keeps_orphans = true},
    {pl_edit_replace, PL_BY_NEW_ARGUMENT},
    {pl_edit_replace, PL_BY_ONE},
    {pl_edit_inline_region, 1},
    {pl_edit_drop_function_argument, PL_BY_ZERO},
    {pl_edit_share_constant, 0},
    {pl_edit_share_constant, 1},
    {pl_edit_simplify_map},
    {pl_edit_drop_attribute},
    {.variant = PL_TO_HALF, .on_text = pl_edit_lower_size},
    {.variant = PL_BY_ONE_LESS, .on_text = pl_edit_lower_size},
    {.variant = PL_TO_ZERO, .on_text = pl_edit_lower_number},
    {.variant = PL_TO_ONE, .on_text = pl_edit_lower_number},
    {.variant = PL_TO_HALF, .on_text = pl_edit_lower_number},
    {.variant = PL_BY_ONE_LESS, .on_text = pl_edit_lower_number},
    {0},
};

typedef struct Program {
    PlModule *module;
    PlBuf text;
    size_t weight;
} Program;

typedef struct Reduction {
    PlContext *ctx;
    PlReduceTest *test;
    void *data;
    Program best;
    /* The hashes of the texts that have been tested. */
    PlMap tested;
    bool is_stopped;
} Reduction;

/* Chosen so that an op is worth more than the constants or arguments that may take its place. */
static size_t weigh(const PlOp *root)
{
    size_t weight = 0;
    PL_EACH_NESTED_OP (op, root) {
        weight += pl_op_has(op, PL_CONSTANT) ? 1 : 2 + 2 * op->num_results + op->num_operands;
        weight += op->num_successors;
        PL_EACH_REGION (region, op)
            PL_EACH_BLOCK (block, region)
                weight += 1 + 2 * block->args.len;
    }
    return weight;
}

static Program describe(PlModule *module)
{
    Program program = {module, .weight = weigh(pl_module_op(module))};
    pl_op_print(pl_module_op(module), NULL, &program.text);
    return program;
}

static void free_program(Program *program)
{
    pl_module_destroy(program->module);
    pl_buf_free(&program->text);
}

/* No endless chain descends in this order, so a reduction ends. */
static bool is_simpler(const Program *a, const Program *b)
{
    if (a->weight != b->weight)
        return a->weight < b->weight;
    if (a->text.len != b->text.len)
        return a->text.len < b->text.len;
    return pl_str_compare(pl_buf_str(&a->text), pl_buf_str(&b->text)) < 0;
}

static void edit_ops(PlOp *root, const Edit *edit, PlEditor *editor)
{
    PlOps ops = {0};
    PL_LIST(bool) may_be_orphaned = {0};
    PL_EACH_NESTED_OP (op, root) {
        PL_PUSH(ops, op);
        PL_PUSH(may_be_orphaned, !edit->keeps_orphans && !pl_op_is_unused(op));
    }
    for (uint32_t i = ops.len; i-- > 0;) {
        PL_SCRATCH_SCOPE;
        PlOp *op = ops.data[i];
        if (may_be_orphaned.data[i] && pl_op_is_unused(op) && pl_op_is_removable(op))
            pl_op_erase(op);
        else
            edit->on_op(editor, op);
    }
    edit->on_op(editor, root);
}

/* NULL if the edit found no place to act, or gave invalid IR. */
static PlModule *edited_copy(const Reduction *reduction, const Edit *edit, PlEditor *editor)
{
    PL_SCRATCH_SCOPE;
    PlHandler handler = pl_context_set_handler(reduction->ctx, (PlHandler){0});
    PlModule *module = NULL;
    if (edit->on_text) {
        PL_AUTO_BUF PlBuf text = {0};
        edit->on_text(editor, pl_buf_str(&reduction->best.text), &text);
        if (editor->num_met > editor->start)
            module = pl_module_parse(reduction->ctx, pl_str("reduced"), pl_buf_str(&text));
    } else {
        module = pl_module_clone(reduction->best.module);
        edit_ops(pl_module_op(module), edit, editor);
        if (editor->num_met <= editor->start || pl_verify(pl_module_op(module)) != PL_OK) {
            pl_module_destroy(module);
            module = NULL;
        }
    }
    pl_context_set_handler(reduction->ctx, handler);
    return module;
}

static bool keeps_fault(Reduction *reduction, PlStr text)
{
    const void *key = (const void *)(uintptr_t)(pl_hash_bytes(0, text.data, text.len) | 1);
    if (pl_map_get(&reduction->tested, key))
        return false;
    pl_map_set(&reduction->tested, key, key);
    PL_SCRATCH_SCOPE;
    PlReduceAnswer answer = reduction->test(reduction->data, text);
    reduction->is_stopped = answer == PL_REDUCE_STOP;
    return answer == PL_REDUCE_FAULT_KEPT;
}

static bool try_edit(Reduction *reduction, const Edit *edit, PlEditor *editor)
{
    PlModule *module = edited_copy(reduction, edit, editor);
    if (!module)
        return false;
    Program candidate = describe(module), loser = candidate;
    bool is_better = is_simpler(&candidate, &reduction->best) &&
                     keeps_fault(reduction, pl_buf_str(&candidate.text));
    if (is_better) {
        loser = reduction->best;
        reduction->best = candidate;
    }
    free_program(&loser);
    return is_better;
}

/* Takes twice as many places after each success, and halves its way to a place that must stay. So
 * the number of tests grows with the logarithm of what goes. */
static bool sweep(Reduction *reduction, const Edit *edit)
{
    bool has_shrunk = false, is_closing_in = false;
    for (size_t start = 0, count = 1; !reduction->is_stopped;) {
        PlEditor editor = {start, count, .variant = edit->variant};
        bool is_better = try_edit(reduction, edit, &editor);
        if (editor.num_met <= start)
            break;
        has_shrunk |= is_better;
        count = PL_MIN(count, editor.num_met - start);
        if (is_better && !is_closing_in) {
            count *= 2;
        } else if (count > 1) {
            count /= 2;
            is_closing_in = true;
        } else {
            start += !is_better;
            is_closing_in = false;
        }
    }
    return has_shrunk;
}

static bool sweep_all(Reduction *reduction, const Edit *edits)
{
    bool has_shrunk = false;
    for (const Edit *edit = edits; edit->on_op || edit->on_text; edit++)
        has_shrunk |= sweep(reduction, edit);
    return has_shrunk;
}

void pl_reduce(const PlModule *module, PlReduceTest *test, void *data, PlBuf *out)
{
    Reduction reduction = {pl_module_context(module), test, data,
                           describe(pl_module_clone(module))};
    while (sweep_all(&reduction, coarse_edits) || sweep_all(&reduction, fine_edits))
        continue;
    pl_buf_add(out, pl_buf_str(&reduction.best.text));
    free_program(&reduction.best);
    pl_map_free(&reduction.tested);
}
