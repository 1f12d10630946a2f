/* Dialect conversion's traversal of one isolated op, which it rewrites in place.
 *
 * A block is visited only after one that branches to it, so after all that dominate it. When a
 * pattern has replaced an op, the walk steps back to the first op that the pattern emitted. */
#include "rewrite/conversion.h"

#include "plumb/text.h"

/* Expansions may nest ops deeper than any reader does. */
enum { MAX_NESTING = 2 * PL_MAX_NESTING };
/* One op on vectors can become many, and so can each of those. */
enum { SPARE_OPS = 1 << 21, MAX_GROWTH = 1024 };

static PlStatus convert_region(PlConvertTask *task, PlRegion *region);

static void forget(PlConvertScope *scope, const PlOp *op)
{
    PlConvertedOp *state = &PL_VEC_AT(scope->ops, op->id);
    if (state->kept_at)
        scope->kept.items[state->kept_at - 1] = NULL;
    state->kept_at = 0;
}

void pl_scope_keep(PlConvertScope *scope, PlOp *op)
{
    forget(scope, op);
    PL_VEC_PUSH(scope->kept, op);
    scope->ops.items[op->id].kept_at = (uint32_t)scope->kept.len;
}

static void reach(PlConvertScope *scope, PlBlock *block)
{
    PlBlockState *state = &PL_VEC_AT(scope->blocks, block->id);
    if (state->is_reached)
        return;
    state->is_reached = state->is_settled = true;
    PL_VEC_PUSH(scope->work, block);
}

/* Ops that stay */

static PlStatus keep_edge(PlConvertTask *task, PlOp *op, uint32_t successor)
{
    PlBlock *target = pl_op_successor(op, successor);
    if (PL_VEC_AT(task->scope->blocks, target->id).has_converted_args &&
        op->info->def->successor_operands) {
        PlSpan span = op->info->def->successor_operands(op, successor);
        if (span.len != target->args.len)
            return pl_op_error(op, "was not converted, but the block that it goes to was");
        PL_EACH (i, target->args)
            pl_task_update_use(task, &op->operands[span.start + i], pl_block_arg(target, i)->type);
    }
    reach(task->scope, target);
    return PL_OK;
}

static PlStatus convert_regions(PlConvertTask *task, PlOp *op)
{
    if (pl_is_convertible_table(op))
        return pl_task_convert_table(task, op);
    if (pl_op_has(op, PL_ISOLATED))
        return pl_task_convert_scope(task, op, task->scope->is_emitted);
    PL_EACH_REGION (region, op)
        PL_TRY(convert_region(task, region));
    return PL_OK;
}

static PlStatus keep(PlConvertTask *task, PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        pl_task_update_use(task, &op->operands[i], pl_op_operand_type(op, i));
    /* Last first, so that the first is visited next. */
    for (uint32_t i = op->num_successors; i-- > 0;)
        PL_TRY(keep_edge(task, op, i));
    if (pl_task_erases_if_dead(task, op))
        pl_scope_keep(task->scope, op);
    return op->num_regions ? convert_regions(task, op) : PL_OK;
}

/* Blocks and regions */

/* A pattern has split `head`, and `op` is now in its second half. The ops after `op` are set aside
 * and come back one at a time, so that later splits need not move them all again. */
static void set_rest_aside(PlConvertScope *scope, PlBlock *head, PlOp *op)
{
    PlBlock *rest = PL_VEC_AT(scope->blocks, head->id).rest;
    scope->blocks.items[head->id].rest = NULL;
    if (!rest)
        rest = pl_region_add_block(scope->retired, (PlTypes){0}, op->loc);
    while (op->block->last != op)
        pl_op_move(op->block->last, rest, rest->first);
    PL_VEC_AT(scope->blocks, op->block->id).rest = rest;
}

static PlOp *take_from_rest(PlConvertScope *scope, PlBlock *block)
{
    const PlBlock *rest = PL_VEC_AT(scope->blocks, block->id).rest;
    PlOp *op = rest ? rest->first : NULL;
    if (op)
        pl_op_move(op, block, NULL);
    return op;
}

static bool is_replaced(PlConvertTask *task, PlOp *op)
{
    if (op->kind == task->cast_kind) {
        PL_SCRATCH_SCOPE;
        if (pl_task_cancel_cast(task, op))
            return true;
    }
    return !pl_task_is_legal(task, op) && pl_task_rewrite(task, op);
}

static PlStatus convert_block(PlConvertTask *task, PlBlock *block)
{
    PlConvertScope *scope = task->scope;
    for (PlOp *done = NULL;;) {
        PlOp *op = done ? done->next : block->first;
        if (!op && !(op = take_from_rest(scope, block)))
            return PL_OK;

        bool replaced = is_replaced(task, op);
        if (task->has_failed)
            return PL_FAILED;
        if (!replaced) {
            PL_TRY(keep(task, op));
            done = op;
            continue;
        }
        if (pl_store_limits(scope->store).ops > scope->most_ops)
            return pl_error(task->api.ctx, op->loc, "this makes its function grow by too many ops");
        if (op->block != block)
            set_rest_aside(scope, block, op);
        forget(scope, op);
        pl_op_move(op, scope->retired->first, NULL);
        scope->num_retired++;
        task->has_changed = true;
    }
}

static bool allows_branches(const PlRegion *region)
{
    const PlOp *op = region->op;
    PlFields fields = op->info->fields[PL_FIELD_REGION];
    if (op->kind == 0) {
        const PlOp *last = region->first->last;
        return last && (last->kind == 0 || pl_op_has(last, PL_TERMINATOR));
    }
    uint32_t index = (uint32_t)(region - pl_op_region(op, 0));
    return !pl_op_has(op, PL_GRAPH_REGIONS | PL_NO_TERMINATOR) &&
           fields.data[PL_MIN(index, fields.len - 1)].max_blocks > 1;
}

static void drop_unreached_blocks(PlConvertTask *task, PlRegion *region)
{
    for (PlBlock *block = region->first, *next; block; block = next) {
        next = block->next;
        if (!PL_VEC_AT(task->scope->blocks, block->id).is_reached) {
            pl_block_move(block, task->scope->retired, NULL);
            task->has_changed = true;
        }
    }
}

static PlStatus convert_region(PlConvertTask *task, PlRegion *region)
{
    PlConvertScope *scope = task->scope;
    if (!region->first)
        return PL_OK;
    if (task->nesting == MAX_NESTING)
        return pl_op_error(region->op, "is nested more than %d deep once converted", MAX_NESTING);

    bool could_branch = scope->can_branch, could_share = scope->can_share;
    scope->can_branch = allows_branches(region);
    /* An unknown op may be isolated. */
    scope->can_share &= region->op->kind != 0;
    task->nesting++;

    size_t outer_work = scope->work.len;
    reach(scope, region->first);
    while (scope->work.len > outer_work)
        PL_TRY(convert_block(task, PL_VEC_POP(scope->work)));
    drop_unreached_blocks(task, region);

    task->nesting--;
    scope->can_branch = could_branch;
    scope->can_share = could_share;
    return PL_OK;
}

/* The end of a scope */

static void erase_retired(PlConvertTask *task)
{
    PlRegion *retired = task->scope->retired;
    PL_EACH_BLOCK (block, retired)
        PL_EACH_OP (op, block)
            pl_op_drop_references(op);
    /* In a graph region, a user may have been visited before the op that it uses. */
    PL_EACH_OP (op, retired->first)
        for (uint32_t i = 0; i < op->num_results; i++)
            for (PlValue *result = pl_op_result(op, i); result->uses;)
                pl_task_update_use(task, result->uses, result->type);
    while (retired->first)
        pl_block_erase(retired->first);
}

/* Returns whether a cast may be left. */
static bool erase_dead_ops(PlConvertTask *task)
{
    PlConvertScope *scope = task->scope;
    bool has_casts = false;
    while (scope->kept.len) {
        PlOp *op = PL_VEC_POP(scope->kept);
        if (!op)
            continue;
        scope->ops.items[op->id].kept_at = 0;
        if (!pl_op_is_unused(op) || !pl_op_is_removable(op) ||
            (task->conversion->keeps_traps && pl_op_has(op, PL_MAY_TRAP))) {
            has_casts |= op->kind == task->cast_kind;
            continue;
        }
        for (uint32_t i = 0; i < op->num_operands; i++) {
            PlOp *def = pl_value_def(pl_op_operand(op, i));
            if (def && pl_task_erases_if_dead(task, def) && !PL_VEC_AT(scope->ops, def->id).kept_at)
                pl_scope_keep(scope, def);
        }
        scope->ops.items[op->id].is_erased = true;
        pl_op_erase(op);
        task->has_changed = true;
    }
    return has_casts;
}

static const char *types_text(PlContext *ctx, PlTypes types)
{
    return pl_type_text(types.len == 1 ? types.data[0] : pl_tuple_type(ctx, types));
}

static PlStatus refuse_casts(PlConvertTask *task, PlOp *root)
{
    PL_EACH_NESTED_OP (op, root)
        if (op->kind == task->cast_kind && !pl_task_is_legal(task, op))
            return pl_op_error(op, "cannot be lowered: nothing turns '%s' into '%s'",
                               types_text(task->api.ctx, pl_op_operand_types(op)),
                               types_text(task->api.ctx, pl_op_result_types(op)));
    return PL_OK;
}

static PlStatus convert_contents(PlConvertTask *task, PlOp *op)
{
    PlConvertScope *scope = task->scope;
    PL_EACH_REGION (region, op)
        PL_TRY(convert_region(task, region));
    if (scope->constants->first)
        pl_block_splice(scope->constants, pl_op_body(op, 0), pl_op_body(op, 0)->first);
    erase_retired(task);
    bool has_casts = erase_dead_ops(task);
    for (size_t i = 0; i < scope->refusals.len; i++) {
        const PlRefusal *refusal = &scope->refusals.items[i];
        if (!scope->ops.items[refusal->op_id].is_erased)
            return pl_error(task->api.ctx, refusal->loc, "%s", refusal->message);
    }
    return has_casts && task->conversion->is_full ? refuse_casts(task, op) : PL_OK;
}

/* Moves what `op` holds into a fresh store, with no gaps and in the order of the text. While all of
 * it is in the cache this is cheap, and every later walk is several times quicker for it. */
static void compact(PlOp *op)
{
    PlBuilder builder = pl_builder_before(op);
    PlOp *copy = pl_build_clone(&builder, op, NULL);
    pl_op_swap_bodies(op, copy);
    pl_op_erase(copy);
}

PlStatus pl_task_convert_scope(PlConvertTask *task, PlOp *op, bool is_emitted)
{
    if (op->num_regions == 0)
        return PL_OK;
    PL_SCRATCH_SCOPE;
    PlConvertScope scope = {
        .store = pl_op_region(op, 0)->store,
        .can_share = op->num_regions == 1 && !pl_op_has(op, PL_GRAPH_REGIONS),
        .is_emitted = is_emitted,
    };
    scope.most_ops = SPARE_OPS + (uint64_t)MAX_GROWTH * pl_store_limits(scope.store).ops;
    scope.retired = pl_region_create(scope.store);
    pl_region_add_block(scope.retired, (PlTypes){0}, op->loc);
    scope.constants = pl_region_add_block(scope.retired, (PlTypes){0}, op->loc);

    /* After a failure the whole store is thrown away, so nothing needs tidying. */
    PlConvertScope *outer = task->scope;
    task->scope = &scope;
    PlStatus status = convert_contents(task, op);
    task->scope = outer;

    bool is_sparse = scope.num_retired > pl_store_limits(scope.store).ops / 4;
    if (status == PL_OK && is_sparse && !pl_op_has(op, PL_SYMBOL_TABLE))
        compact(op);

    pl_vec_free(&scope.values);
    pl_vec_free(&scope.ops);
    pl_vec_free(&scope.blocks);
    pl_vec_free(&scope.work);
    pl_vec_free(&scope.kept);
    pl_vec_free(&scope.refusals);
    pl_map_free(&scope.shared);
    pl_map_free(&scope.memo);
    pl_arena_free(&scope.arena);
    return status;
}
