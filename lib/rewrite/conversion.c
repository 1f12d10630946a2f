/* Dialect conversion's entry: copying the source, sharing it out among threads, and putting the
 * result in its place once nothing can fail. */
#include "rewrite/conversion.h"

/* Roughly how many ops a task gets: enough to repay its caches, few enough to stay in the CPU's. */
enum { TASK_WEIGHT = 4000 };

/* A run of a symbol table's ops, and the copy in which they are converted. */
typedef struct Share {
    const PlOp *first, *end;
    PlModule *home;
    PlOp *table;
    PlModule *declarations;
    bool has_changed;
} Share;

typedef struct Job {
    /* Each task starts as a copy of this one. */
    PlConvertTask blank;
    PL_VEC(Share) shares;
    /* The table's ops might use each other's values, so they stay in one share. */
    bool has_values;
} Job;

static PlConvertTask new_task(const PlModule *module, const PlConversion *conversion)
{
    PlContext *ctx = pl_module_context(module);
    return (PlConvertTask){
        .api = {.ctx = ctx, .options = conversion->options, .module = module},
        .conversion = conversion,
        .cast_kind = pl_op_kind_named(ctx, "builtin.unrealized_conversion_cast"),
    };
}

static void free_task(PlConvertTask *task)
{
    pl_vec_free(&task->candidates);
    pl_vec_free(&task->types);
    pl_map_free(&task->declared);
    pl_map_free(&task->originals);
    pl_arena_free(&task->arena);
}

static PlPassResult outcome(PlStatus status, bool has_changed)
{
    return status != PL_OK ? PL_PASS_FAILED : has_changed ? PL_CHANGED : PL_UNCHANGED;
}

/* Symbols */

const PlOp *pl_convert_symbol(PlConverter *cv, PlAttr *reference)
{
    PlConvertTask *task = pl_task_of(cv);
    const PlOp *symbol = NULL;
    if (task->table)
        symbol = pl_symbols_find_attr(task->symbols, task->table, reference->items.data[0]);
    if (!symbol || reference->items.len == 1)
        return symbol;

    /* Threads may share only the index that is already built. */
    PlSymbols *nested = pl_symbols_create();
    for (uint32_t i = 1; symbol && i < reference->items.len; i++)
        symbol = pl_op_has(symbol, PL_SYMBOL_TABLE)
                     ? pl_symbols_find_attr(nested, symbol, reference->items.data[i])
                     : NULL;
    pl_symbols_destroy(nested);
    return symbol;
}

PlBuilder *pl_convert_declare(PlConverter *cv, PlStr name)
{
    PlConvertTask *task = pl_task_of(cv);
    if (!task->table) {
        pl_convert_fail(cv, "needs the symbol '%.*s': run this pass on the module", PL_FMT(name));
        return NULL;
    }
    PlAttr *key = pl_string_attr(cv->ctx, name);
    if (pl_map_get(&task->declared, key))
        return NULL;
    pl_map_set(&task->declared, key, key);
    if (!task->declarations)
        task->declarations = pl_module_create(cv->ctx);
    task->declarer = pl_builder_at_end(pl_module_body(task->declarations));
    task->declarer.loc = task->root->loc;
    return &task->declarer;
}

static bool symbols_agree(const PlOp *a, const PlOp *b)
{
    if (a->info != b->info)
        return false;
    if (pl_op_has(a, PL_FUNCTION))
        return pl_op_attr(a, "function_type") == pl_op_attr(b, "function_type");
    return memcmp(pl_op_props(a), pl_op_props(b), a->num_props * sizeof(PlAttr *)) == 0;
}

/* Merging */

/* Builds `op`, which is in another store, again. A function gives up its body to the copy. */
static PlOp *adopt(PlBuilder *builder, PlOp *op, PlMap *mapping)
{
    PL_SCRATCH_SCOPE;
    if (!pl_op_has(op, PL_ISOLATED) || op->num_operands || op->num_results)
        return pl_build_clone(builder, op, mapping);
    PlOpSpec spec = pl_op_spec(op);
    builder->loc = op->loc;
    PlOp *copy = pl_build(builder, &spec);
    pl_op_swap_bodies(copy, op);
    return copy;
}

static PlStatus add_declaration(PlBuilder *builder, PlSymbols *symbols, PlOp *wanted)
{
    PlStr name = pl_symbol_name(wanted);
    const PlOp *known = pl_symbols_find(symbols, pl_block_parent(builder->block), name);
    if (!known) {
        pl_symbols_add(symbols, adopt(builder, wanted, NULL));
    } else if (!symbols_agree(known, wanted)) {
        pl_error(builder->ctx, wanted->loc,
                 "converting this op needs the symbol '%.*s', which the module has in another form",
                 PL_FMT(name));
        pl_report(builder->ctx, PL_NOTE, known->loc, "here, as '%s'", pl_op_name(known));
        return PL_FAILED;
    }
    return PL_OK;
}

/* Gathers all shares in the first. */
static PlStatus merge_shares(const Job *job)
{
    PlBlock *body = pl_op_body(job->shares.items[0].table, 0);
    PlBuilder builder = pl_builder_at_end(body);
    PL_AUTO_MAP PlMap mapping = {0};
    for (size_t i = 1; i < job->shares.len; i++)
        PL_EACH_OP (op, pl_op_body(job->shares.items[i].table, 0))
            adopt(&builder, op, &mapping);

    pl_builder_set_start(&builder, body);
    PlSymbols *symbols = pl_symbols_create();
    PlStatus status = PL_OK;
    for (size_t i = 0; i < job->shares.len; i++) {
        const PlModule *declarations = job->shares.items[i].declarations;
        PlOp *op = declarations ? pl_module_body(declarations)->first : NULL;
        for (; op && status == PL_OK; op = op->next)
            status = add_declaration(&builder, symbols, op);
    }
    pl_symbols_destroy(symbols);
    return status;
}

/* Tasks */

/* An op like `table` with an empty block. */
static PlOp *build_empty_table(PlBuilder *builder, const PlOp *table)
{
    PL_SCRATCH_SCOPE;
    PlOpSpec spec = pl_op_spec(table);
    builder->loc = table->loc;
    PlOp *empty = pl_build(builder, &spec);
    pl_region_add_block(pl_op_region(empty, 0), (PlTypes){0}, table->loc);
    return empty;
}

/* Copies the share's ops into a table like their own. */
static void copy_share(PlConvertTask *task, Share *share, bool has_values)
{
    share->home = pl_module_create(task->api.ctx);
    PlBuilder builder = pl_builder_at_end(pl_module_body(share->home));
    if (has_values) {
        share->table = pl_build_clone(&builder, task->table, NULL);
        return;
    }
    share->table = build_empty_table(&builder, task->table);
    pl_builder_set_end(&builder, pl_op_body(share->table, 0));
    for (const PlOp *op = share->first; op != share->end; op = op->next) {
        /* A nested table has shares of its own, so it need not be copied once for each level. */
        if (pl_is_convertible_table(op) && !*pl_task_candidates(task, op, false))
            pl_map_set(&task->originals, build_empty_table(&builder, op), op);
        else
            pl_build_clone(&builder, op, NULL);
    }
}

static PlStatus convert_share(void *data, size_t index)
{
    const Job *job = data;
    Share *share = &job->shares.items[index];
    PlConvertTask task = job->blank;
    copy_share(&task, share, job->has_values);
    PlStatus status = pl_task_convert_scope(&task, share->table, false);
    if (status == PL_OK && task.declarations)
        status = pl_task_convert_scope(&task, pl_module_op(task.declarations), true);
    share->declarations = task.declarations;
    share->has_changed = task.has_changed;
    free_task(&task);
    return status;
}

/* Returns the weight of all shares. */
static size_t share_out(Job *job, const PlBlock *body)
{
    job->has_values = body->args.len > 0;
    PL_EACH_OP (op, body)
        job->has_values |= op->num_results > 0;

    size_t total = 0, weight = 0;
    PL_VEC_PUSH(job->shares, (Share){.first = body->first});
    PL_EACH_OP (op, body) {
        if (weight >= TASK_WEIGHT && !job->has_values) {
            PL_VEC_LAST(job->shares).end = op;
            PL_VEC_PUSH(job->shares, (Share){.first = op});
            weight = 0;
        }
        size_t own = 1 + (pl_op_has(op, PL_ISOLATED) ? pl_op_weight(op) : 0);
        weight += own;
        total += own;
    }
    return total;
}

/* Gives `target`, which may be `table` itself, the converted body of `table`. */
static PlPassResult convert_table(const PlOp *table, PlOp *target, const PlConvertTask *blank)
{
    Job job = {.blank = *blank};
    job.blank.table = table;
    job.blank.symbols = pl_symbols_create();
    /* The first question builds the index, which threads may then share. */
    pl_symbols_find(job.blank.symbols, table, pl_str(""));

    size_t weight = share_out(&job, pl_op_body(table, 0));
    PlStatus status = pl_parallel_for(blank->api.ctx, job.shares.len, weight, convert_share, &job);
    pl_symbols_destroy(job.blank.symbols);

    bool has_changed = false;
    for (size_t i = 0; i < job.shares.len; i++)
        has_changed |= job.shares.items[i].has_changed;
    if (status == PL_OK && (has_changed || target != table) &&
        (status = merge_shares(&job)) == PL_OK)
        pl_op_swap_bodies(target, job.shares.items[0].table);

    for (size_t i = 0; i < job.shares.len; i++) {
        pl_module_destroy(job.shares.items[i].home);
        pl_module_destroy(job.shares.items[i].declarations);
    }
    pl_vec_free(&job.shares);
    return outcome(status, has_changed);
}

static PlPassResult convert_function(PlOp *function, PlConvertTask task)
{
    PlModule *home = pl_module_create(task.api.ctx);
    PlBuilder builder = pl_builder_at_end(pl_module_body(home));
    PlOp *copy = pl_build_clone(&builder, function, NULL);
    PlStatus status = pl_task_convert_scope(&task, copy, false);
    if (status == PL_OK && task.has_changed)
        pl_op_swap_bodies(function, copy);
    pl_module_destroy(home);
    free_task(&task);
    return outcome(status, task.has_changed);
}

/* Whether any op could change or be refused. If none can, nothing needs copying. */
static bool has_work(const PlOp *root, PlConvertTask task)
{
    const PlOp *op = pl_op_next_nested(root, root);
    for (; op; op = pl_op_next_nested(op, root)) {
        if (op->kind == task.cast_kind || task.conversion->erase_dead_ops)
            break;
        if ((task.conversion->is_full || *pl_task_candidates(&task, op, false)) &&
            !pl_task_is_legal(&task, op))
            break;
    }
    free_task(&task);
    return op != NULL;
}

PlStatus pl_task_convert_table(PlConvertTask *task, PlOp *table)
{
    PlConvertTask blank = new_task(task->api.module, task->conversion);
    blank.nesting = task->nesting;
    PlPassResult result =
        convert_table(pl_map_get(&task->originals, table) ?: table, table, &blank);
    task->has_changed |= result == PL_CHANGED;
    return result == PL_PASS_FAILED ? PL_FAILED : PL_OK;
}

PlPassResult pl_convert(PlOp *root, const PlConversion *conversion)
{
    PL_SCRATCH_SCOPE;
    if (!pl_op_has(root, PL_ISOLATED) || root->num_operands) {
        pl_op_error(root, "cannot be the root of a conversion, as it uses outside values");
        return PL_PASS_FAILED;
    }
    PlConvertTask blank = new_task(pl_op_module(root), conversion);
    if (!has_work(root, blank))
        return PL_UNCHANGED;
    return pl_is_convertible_table(root) ? convert_table(root, root, &blank)
                                         : convert_function(root, blank);
}

PlPassResult pl_expand(PlOp *root, const PlConvertSet *patterns)
{
    return pl_convert(root, &(PlConversion){.patterns = patterns});
}
