/* Choosing a conversion pattern for an op, calling it, and taking its answer. */
#include "rewrite/conversion.h"

#include "plumb/text.h"

/* A longer line of patterns, each rewriting what the last emitted, is taken to have no end. */
enum { MAX_GENERATIONS = 256 };

typedef PL_LIST(const PlConvertPattern *) Patterns;

/* Inserts the patterns for `info` after all those whose benefit is as high. */
static void gather(const PlConvertSet *set, const PlOpInfo *info, Patterns *list)
{
    if (!set)
        return;
    for (size_t i = 0; i < set->count; i++) {
        const PlConvertPattern *pattern = &set->patterns[i];
        if (pattern->root_name ? !pl_str_is(info->name, pattern->root_name)
                               : pattern->root != info->kind)
            continue;
        PL_PUSH(*list, pattern);
        uint32_t at = list->len - 1;
        for (; at > 0 && list->data[at - 1]->benefit < pattern->benefit; at--)
            list->data[at] = list->data[at - 1];
        list->data[at] = pattern;
    }
    for (size_t i = 0; i < set->num_includes; i++)
        gather(set->includes[i], info, list);
}

const PlConvertPattern *const *pl_task_candidates(PlConvertTask *task, const PlOp *op,
                                                  bool is_emitted)
{
    PlCandidates *known = &PL_VEC_AT(task->candidates, op->info->id);
    const PlConvertPattern ***slot = is_emitted ? &known->for_emitted : &known->for_source;
    if (!*slot) {
        PL_SCRATCH_SCOPE;
        Patterns list = {0};
        gather(task->conversion->patterns, op->info, &list);
        if (is_emitted)
            gather(task->conversion->emitted_patterns, op->info, &list);
        PL_PUSH(list, NULL);
        *slot = pl_arena_copy(&task->arena, list.data, list.len * sizeof *list.data);
    }
    return *slot;
}

/* What patterns call */

bool pl_convert_decline(PlConverter *cv, const char *reason)
{
    pl_task_of(cv)->reason = reason;
    return false;
}

/* Names the op that the user wrote, which the root may only descend from. */
static const char *describe_root(PlConvertTask *task)
{
    const PlOp *root = task->root;
    PlOpKind origin = PL_VEC_AT(task->scope->ops, root->id).origin;
    if (!origin || origin == root->kind)
        return pl_scratch_format("'%s' op", pl_op_name(root));
    return pl_scratch_format("'%s' op becomes '%s', which",
                             pl_op_info(task->api.ctx, origin)->name.data, pl_op_name(root));
}

bool pl_convert_fail(PlConverter *cv, const char *format, ...)
{
    PlConvertTask *task = pl_task_of(cv);
    if (task->has_failed)
        return false;
    va_list args;
    va_start(args, format);
    const char *message = pl_scratch_vformat(format, args);
    va_end(args);
    pl_error(cv->ctx, task->root->loc, "%s %s", describe_root(task), message);
    task->has_failed = true;
    return false;
}

/* How many values the results of the root become, or -1. */
static int64_t converted_result_count(PlConvertTask *task)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < task->root->num_results; i++) {
        const PlTypes *types = pl_task_types(task, pl_op_result_type(task->root, i));
        if (!types)
            return -1;
        count += types->len;
    }
    return count;
}

static bool have_result_types(PlValues values, const PlOp *op)
{
    bool same = values.len == op->num_results;
    for (uint32_t i = 0; same && i < values.len; i++)
        same = values.data[i]->type == pl_op_result_type(op, i);
    return same;
}

bool pl_convert_replace(PlConverter *cv, PlValues values)
{
    PlConvertTask *task = pl_task_of(cv);
    PlOp *root = task->root;
    PL_EACH (i, values)
        if (!values.data[i])
            return pl_convert_fail(cv, "is replaced by a null value");
    if (pl_task_is_circular(task, values, root))
        return pl_convert_fail(cv, "is replaced by its own result");

    bool keeps_types = have_result_types(values, root);
    bool is_grouped = !keeps_types && converted_result_count(task) == values.len;
    if (!is_grouped && values.len != root->num_results)
        return pl_convert_fail(cv, "has %u results, but is replaced by %u values",
                               root->num_results, values.len);

    for (uint32_t i = 0, at = 0; i < root->num_results; i++) {
        PlValue *result = pl_op_result(root, i);
        uint32_t count = is_grouped ? pl_task_types(task, result->type)->len : 1;
        pl_task_replace(task, result, PL_SLICE(values, at, count));
        /* So that later patterns see what an expansion came to, such as a constant. */
        if (task->is_expanding && keeps_types)
            pl_value_replace_uses(result, values.data[at]);
        at += count;
    }
    task->is_replaced = true;
    return true;
}

bool pl_convert_replace_with(PlConverter *cv, PlValue *value)
{
    return pl_convert_replace(cv, PL_VALUES(value));
}

bool pl_convert_can_branch(PlConverter *cv)
{
    return pl_task_of(cv)->scope->can_branch;
}

/* Calling patterns */

static bool type_converts(PlConvertTask *task, PlType *type)
{
    if (pl_task_types(task, type))
        return true;
    task->refused_type = type;
    return false;
}

static bool types_convert(PlConvertTask *task, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (!type_converts(task, pl_op_operand_type(op, i)))
            return false;
    for (uint32_t i = 0; i < op->num_results; i++)
        if (!type_converts(task, pl_op_result_type(op, i)))
            return false;
    return true;
}

static void add_converted(PlConvertTask *task, PlValue *value, PlValues *list)
{
    pl_task_add_values(task, value, *pl_task_types(task, value->type), task->root, list);
}

static bool has_branch_pattern(PlConvertTask *task, const PlOp *op)
{
    if (pl_task_is_legal(task, op))
        return false;
    bool is_emitted = pl_scope_is_emitted(task->scope, op);
    for (const PlConvertPattern *const *at = pl_task_candidates(task, op, is_emitted); *at; at++)
        if ((*at)->rewrite_terminator)
            return true;
    return false;
}

/* Whether the arguments of a successor are converted, which its first branch settles. */
static bool settle_arguments(PlConvertTask *task, PlBlock *block)
{
    PlConvertScope *scope = task->scope;
    PlBlockState state = PL_VEC_AT(scope->blocks, block->id);
    if (state.is_settled)
        return state.has_converted_args;

    bool converts = block->args.len > 0;
    for (const PlEdge *edge = block->edges; edge && converts; edge = edge->next)
        converts = edge->op->block == scope->retired->first || has_branch_pattern(task, edge->op);
    state.is_settled = true;
    state.has_converted_args = converts && pl_task_convert_args(task, block);
    scope->blocks.items[block->id] = state;
    return state.has_converted_args;
}

static bool call_on_branch(PlConvertTask *task, const PlConvertPattern *pattern, PlOp *op)
{
    PlValues *arguments = PL_SCRATCH(PlValues, op->num_successors);
    bool *is_passed = PL_SCRATCH(bool, op->num_operands);
    for (uint32_t i = 0; i < op->num_successors && op->info->def->successor_operands; i++) {
        PlBlock *target = pl_op_successor(op, i);
        bool is_converted = settle_arguments(task, target);
        if (!is_converted && target->args.len == 0)
            continue;
        PlSpan span = op->info->def->successor_operands(op, i);
        for (uint32_t at = span.start; at < span.start + span.len; at++) {
            PlValue *value = pl_op_operand(op, at);
            is_passed[at] = true;
            if (is_converted)
                add_converted(task, value, &arguments[i]);
            else
                pl_task_add_values(task, value, PL_TYPES(value->type), op, &arguments[i]);
        }
    }
    PlValues operands = {0};
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (!is_passed[i])
            add_converted(task, pl_op_operand(op, i), &operands);
    return pattern->rewrite_terminator(&task->api, op, operands, pl_op_successors(op), arguments);
}

static bool call(PlConvertTask *task, const PlConvertPattern *pattern, PlOp *op)
{
    task->builder = (PlBuilder){task->api.ctx, op->block, op, op->loc, NULL};
    task->api.builder = &task->builder;
    task->api.data = pattern->data;
    task->is_expanding = pattern->expand != NULL;
    task->is_replaced = false;
    if (pattern->expand)
        return pattern->expand(&task->api, op);
    if (!types_convert(task, op))
        return false;
    if (pattern->rewrite_terminator)
        return call_on_branch(task, pattern, op);

    PlValues operands = {0};
    for (uint32_t i = 0; i < op->num_operands; i++)
        add_converted(task, pl_op_operand(op, i), &operands);
    return pattern->rewrite(&task->api, op, operands);
}

/* NULL if no pattern said. */
static const char *why_unmatched(const PlConvertTask *task)
{
    if (task->reason || !task->refused_type)
        return task->reason;
    return pl_scratch_format("type '%s' does not convert", pl_type_text(task->refused_type));
}

static void refuse(PlConvertTask *task)
{
    const char *reason = why_unmatched(task);
    const char *message =
        pl_scratch_format("cannot be lowered%s%s", reason ? ": " : "", reason ? reason : "");
    const PlOp *op = task->root;
    if (!pl_task_erases_if_dead(task, op) || !pl_op_is_removable(op)) {
        pl_convert_fail(&task->api, "%s", message);
        return;
    }
    message = pl_scratch_format("%s %s", describe_root(task), message);
    message = pl_arena_copy(&task->scope->arena, message, strlen(message));
    PL_VEC_PUSH(task->scope->refusals, (PlRefusal){op->id, op->loc, message});
}

/* Records the descent of the ops that were created since the id `first`. */
static void note_emitted(PlConvertTask *task, uint32_t first)
{
    PlConvertScope *scope = task->scope;
    PlConvertedOp parent = PL_VEC_AT(scope->ops, task->root->id);
    uint32_t end = pl_store_limits(scope->store).ops;
    if (parent.generation == MAX_GENERATIONS)
        pl_convert_fail(&task->api, "is still illegal after %d rewrites: the patterns never settle",
                        MAX_GENERATIONS);
    for (uint32_t id = first; id < end; id++) {
        PlConvertedOp *emitted = &PL_VEC_AT(scope->ops, id);
        emitted->origin = parent.origin ? parent.origin : task->root->kind;
        emitted->generation = parent.generation + 1;
    }
}

/* Patterns may make constants of a result's shape, and no constant has 2^63 elements. */
static bool declines_shape(PlConvertTask *task, const PlOp *op)
{
    PlType *type = op->num_results ? pl_op_result_type(op, 0) : NULL;
    return type && type->kind == PL_TYPE_VECTOR && pl_shape_count(type->shape) == PL_DYNAMIC &&
           !pl_convert_decline(&task->api, "its vectors have too many elements");
}

bool pl_task_rewrite(PlConvertTask *task, PlOp *op)
{
    PL_SCRATCH_SCOPE;
    task->root = op;
    task->reason = NULL;
    task->refused_type = NULL;
    uint32_t first_id = pl_store_limits(task->scope->store).ops;
    bool is_emitted = pl_scope_is_emitted(task->scope, op);
    for (const PlConvertPattern *const *at = pl_task_candidates(task, op, is_emitted);
         *at && !declines_shape(task, op); at++) {
        bool matched = call(task, *at, op);
        if (matched && !task->is_replaced)
            pl_convert_replace(&task->api, (PlValues){0});
        if (task->has_failed)
            return false;
        if (matched) {
            note_emitted(task, first_id);
            return true;
        }
    }
    /* The driver's own casts come and go, so all casts are judged at the end. */
    if (task->conversion->is_full && op->kind != task->cast_kind)
        refuse(task);
    else if (pl_context_settings(task->api.ctx)->remarks && why_unmatched(task))
        pl_op_remark(op, "is kept: %s", why_unmatched(task));
    return false;
}
