/* --remove-dead-values: finds all that an effect or a visible result depends on, through branches,
 * carried values and private functions, and erases the rest. */
#include "analysis/call_graph.h"
#include "dialect/cf/cf.h"
#include "dialect/func/func.h"
#include "rewrite/isolated.h"
#include "rewrite/rewriter.h"

enum { LIVE = 1, HAS_FLOW = 2 };

/* An isolated op, with flags by id. */
typedef struct Scope {
    PlOp *root;
    bool *values;
    uint8_t *ops;
    /* For a function whose signature may change: its calls, its returns and its unused results. */
    const PlCallNode *node;
    PlOps returns;
    bool *is_dead_result;
} Scope;

typedef struct Carried {
    const PlBundle *bundle;
    bool *is_live;
} Carried;

typedef struct Pending {
    Scope *scope;
    PlValue *value;
} Pending;

typedef struct Liveness {
    PlCallGraph graph;
    bool trims_regions;
    PL_LIST(Scope *) scopes;
    /* Scopes by the store of their ops; the scopes of callees by call; what is carried by the block
     * that receives it, or by the op whose results do. */
    PlMap by_store, callees, carried;
    PL_VEC(Pending) pending;
} Liveness;

static Scope *scope_inside(const Liveness *liveness, const PlOp *root)
{
    return pl_map_get(&liveness->by_store, pl_op_region(root, 0)->store);
}

static Scope *callee_of(const Liveness *liveness, const PlOp *op)
{
    return op->kind == PL_FUNC_CALL ? pl_map_get(&liveness->callees, op) : NULL;
}

static void mark_value(Liveness *liveness, Scope *scope, PlValue *value)
{
    if (scope->values[value->id])
        return;
    scope->values[value->id] = true;
    PL_VEC_PUSH(liveness->pending, (Pending){scope, value});
}

static bool can_drop_args(const PlBlock *block)
{
    for (const PlEdge *edge = block->edges; edge; edge = edge->next)
        if (!pl_is_known_branch(edge->op))
            return false;
    return !pl_block_is_entry(block);
}

/* How many of the first operands `op` needs itself. It only passes the others on. */
static uint32_t count_own_operands(const Liveness *liveness, const Scope *scope, const PlOp *op)
{
    if (callee_of(liveness, op) || (op->kind == PL_FUNC_RETURN && scope->node))
        return 0;
    if (op->num_successors && pl_is_known_branch(op))
        return op->info->def->successor_operands(op, 0).start;
    const PlOp *owner = pl_op_leaves_region(op) ? pl_op_parent(op) : op;
    if (owner == scope->root || !(scope->ops[owner->id] & HAS_FLOW))
        return op->num_operands;
    PL_SCRATCH_SCOPE;
    PlFlow flow = {0};
    owner->info->def->flow(owner, op, NULL, &flow);
    return flow.passes_values ? pl_flow_passed(op).start : op->num_operands;
}

static void mark_op(Liveness *liveness, Scope *scope, PlOp *op);

/* Control has to pass through the regions of a live op. */
static void mark_blocks(Liveness *liveness, Scope *scope, const PlOp *op)
{
    PL_EACH_REGION (region, op) {
        PL_EACH_BLOCK (block, region) {
            if (pl_op_has(op, PL_QUALIFIES_BODY))
                mark_op(liveness, scope, block->first);
            if (block->last &&
                (pl_op_has(block->last, PL_TERMINATOR) || block->last->num_successors))
                mark_op(liveness, scope, block->last);
            if (block != region->first && block->args.len && !can_drop_args(block))
                PL_EACH (i, block->args)
                    mark_value(liveness, scope, block->args.data[i]);
        }
    }
}

static void mark_op(Liveness *liveness, Scope *scope, PlOp *op)
{
    for (; op != scope->root && !(scope->ops[op->id] & LIVE); op = pl_op_parent(op)) {
        scope->ops[op->id] |= LIVE;
        for (uint32_t i = count_own_operands(liveness, scope, op); i-- > 0;)
            mark_value(liveness, scope, pl_op_operand(op, i));
        if (!pl_op_has(op, PL_ISOLATED))
            mark_blocks(liveness, scope, op);
    }
}

/* The lists of a bundle keep a position together. */
static void mark_carried(Liveness *liveness, Scope *scope, Carried *carried, uint32_t position)
{
    if (carried->is_live[position])
        return;
    carried->is_live[position] = true;
    PL_EACH (i, carried->bundle->sources) {
        const PlOp *source = carried->bundle->sources.data[i];
        mark_value(liveness, scope, pl_op_operand(source, pl_flow_passed(source).start + position));
    }
}

static void follow_result(Liveness *liveness, Scope *scope, const PlValue *value)
{
    PlOp *op = pl_value_def(value);
    mark_op(liveness, scope, op);
    Scope *callee = callee_of(liveness, op);
    if (scope->ops[op->id] & HAS_FLOW) {
        mark_carried(liveness, scope, pl_map_get(&liveness->carried, op), value->index);
    } else if (callee && callee->is_dead_result[value->index]) {
        callee->is_dead_result[value->index] = false;
        PL_EACH (i, callee->returns)
            mark_value(liveness, callee, pl_op_operand(callee->returns.data[i], value->index));
    }
}

static void follow_argument(Liveness *liveness, Scope *scope, const PlValue *value)
{
    const PlBlock *block = pl_value_block(value);
    mark_op(liveness, scope, pl_block_parent(block));
    for (const PlEdge *edge = block->edges; edge; edge = edge->next) {
        if (!pl_is_known_branch(edge->op))
            continue;
        PlSpan passed = edge->op->info->def->successor_operands(edge->op, pl_edge_index(edge));
        mark_value(liveness, scope, pl_op_operand(edge->op, passed.start + value->index));
    }
    Carried *carried = pl_map_get(&liveness->carried, block);
    uint32_t first = carried ? block->args.len - carried->bundle->width : 0;
    if (carried && value->index >= first)
        mark_carried(liveness, scope, carried, value->index - first);
    if (!scope->node || block != pl_op_body(scope->root, 0))
        return;
    PL_EACH (i, scope->node->calls) {
        const PlOp *call = scope->node->calls.data[i];
        mark_value(liveness, pl_map_get(&liveness->by_store, call->store),
                   pl_op_operand(call, value->index));
    }
}

static void add_bundles(Liveness *liveness, const PlOp *op)
{
    PlBundles bundles = pl_op_bundles(op);
    PL_EACH (i, bundles) {
        const PlBundle *bundle = &bundles.data[i];
        if (!bundle->width)
            continue;
        Carried *carried = PL_SCRATCH(Carried, 1);
        *carried = (Carried){bundle, PL_SCRATCH(bool, bundle->width)};
        if (bundle->has_results)
            pl_map_set(&liveness->carried, op, carried);
        PL_EACH (j, bundle->blocks)
            pl_map_set(&liveness->carried, bundle->blocks.data[j], carried);
    }
}

static void add_scopes(Liveness *liveness, PlOp *root)
{
    PlIdLimits limits = pl_store_limits(pl_op_region(root, 0)->store);
    Scope *scope = PL_SCRATCH(Scope, 1);
    *scope = (Scope){root, PL_SCRATCH(bool, limits.values), PL_SCRATCH(uint8_t, limits.ops)};
    PL_PUSH(liveness->scopes, scope);
    pl_map_set(&liveness->by_store, pl_op_region(root, 0)->store, scope);
    const PlCallNode *node = pl_map_get(&liveness->graph.by_function, root);
    if (node && node->is_closed && pl_function_returns(root, &scope->returns)) {
        uint32_t results = pl_func_type(root)->results.len;
        scope->node = node;
        scope->is_dead_result = memset(PL_SCRATCH(bool, results + 1), true, results);
        PL_EACH (i, node->calls)
            pl_map_set(&liveness->callees, node->calls.data[i], scope);
    }
    PL_EACH_OWN_OP (op, root) {
        if (op->num_regions && pl_op_has(op, PL_ISOLATED)) {
            add_scopes(liveness, op);
        } else if (op->num_regions && liveness->trims_regions && pl_op_has_region_flow(op)) {
            scope->ops[op->id] = HAS_FLOW;
            add_bundles(liveness, op);
        }
    }
}

static void find_live(Liveness *liveness, Scope *scope)
{
    mark_blocks(liveness, scope, scope->root);
    PL_EACH_OWN_OP (op, scope->root)
        if (pl_op_has(op, PL_SYMBOL | PL_ISOLATED) ||
            pl_op_own_effects(op) & ~(uint32_t)(PL_READS | PL_ALLOCATES))
            mark_op(liveness, scope, op);
    while (liveness->pending.len) {
        Pending next = PL_VEC_POP(liveness->pending);
        (next.value->is_argument ? follow_argument : follow_result)(liveness, next.scope,
                                                                    next.value);
    }
}

/* Erasing */

/* A flag for each of `values`; NULL if all are live. */
static bool *find_dead(const Scope *scope, PlValues values)
{
    bool *is_dead = NULL;
    PL_EACH (i, values) {
        if (scope->values[values.data[i]->id])
            continue;
        is_dead = is_dead ?: PL_SCRATCH(bool, values.len);
        is_dead[i] = true;
    }
    return is_dead;
}

static bool *dead_parameters(const Scope *function)
{
    PlValues parameters = pl_op_body(function->root, 0)->args;
    return find_dead(function, parameters) ?: PL_SCRATCH(bool, parameters.len);
}

static void drop_attrs(PlOp *op, const char *name, const bool *is_dropped)
{
    PlAttr *list = pl_op_attr(op, name);
    if (!list)
        return;
    PlAttrs kept = PL_WITHOUT(list->items, is_dropped);
    pl_op_set_attr(op, name, kept.len ? pl_array_attr(pl_op_context(op), kept) : NULL);
}

static void trim_call(PlRewriter *rw, PlOp *call, const Scope *callee)
{
    bool *is_dead = dead_parameters(callee);
    PlValues operands = pl_op_operands(call);
    bool loses_results = memchr(callee->is_dead_result, true, call->num_results) != NULL;
    pl_op_set_operands(call, PL_WITHOUT(operands, is_dead));
    drop_attrs(call, "arg_attrs", is_dead);
    drop_attrs(call, "res_attrs", callee->is_dead_result);
    if (loses_results)
        pl_op_drop_results(rw, call, callee->is_dead_result);
}

static bool trim_signature(const Scope *scope)
{
    PL_SCRATCH_SCOPE;
    PlOp *function = scope->root;
    PlType *old = pl_func_type(function);
    bool *is_dead = dead_parameters(scope);
    PlType *type = pl_function_type(old->ctx, PL_WITHOUT(old->inputs, is_dead),
                                    PL_WITHOUT(old->results, scope->is_dead_result));
    pl_op_set_attr(function, "function_type", pl_type_attr(type));
    pl_block_drop_args(pl_op_body(function, 0), 0, is_dead);
    drop_attrs(function, "arg_attrs", is_dead);
    drop_attrs(function, "res_attrs", scope->is_dead_result);
    PL_EACH (i, scope->returns) {
        PlValues operands = pl_op_operands(scope->returns.data[i]);
        pl_op_set_operands(scope->returns.data[i], PL_WITHOUT(operands, scope->is_dead_result));
    }
    return type != old;
}

static void trim_branch(const Scope *scope, PlOp *branch)
{
    PlTargets targets = pl_branch_targets(branch);
    bool changed = false;
    PL_EACH (i, targets) {
        bool *is_dead = find_dead(scope, targets.data[i].block->args);
        if (is_dead)
            targets.data[i].operands = PL_WITHOUT(targets.data[i].operands, is_dead);
        changed |= is_dead != NULL;
    }
    if (changed)
        pl_branch_set_operands(branch, targets);
}

static bool trim_carried(const Liveness *liveness, PlRewriter *rw, PlOp *op)
{
    /* The bundle with the results comes last, because dropping those replaces the op. */
    PlBundles bundles = pl_op_bundles(op);
    bool changed = false;
    for (int has_results = 0; has_results < 2; has_results++) {
        PL_EACH (i, bundles) {
            const PlBundle *bundle = &bundles.data[i];
            if (bundle->has_results != has_results || !bundle->width)
                continue;
            const Carried *carried =
                pl_map_get(&liveness->carried, has_results ? (void *)op : bundle->blocks.data[0]);
            if (!carried || !memchr(carried->is_live, false, bundle->width))
                continue;
            bool *is_dead = PL_SCRATCH(bool, bundle->width);
            for (uint32_t j = 0; j < bundle->width; j++)
                is_dead[j] = !carried->is_live[j];
            pl_bundle_drop(rw, op, bundle, is_dead);
            changed = true;
        }
    }
    return changed;
}

/* Lists the outermost dead ops, and the live ones that may pass fewer values. */
static void classify(const Scope *scope, const PlOp *parent, PlOps *dead, PlOps *passing,
                     PlBlocks *joins)
{
    PL_EACH_REGION (region, parent) {
        PL_EACH_BLOCK (block, region) {
            if (block != region->first && block->args.len)
                PL_PUSH(*joins, block);
            PL_EACH_OP (op, block) {
                if (!(scope->ops[op->id] & LIVE)) {
                    PL_PUSH(*dead, op);
                    continue;
                }
                if (op->num_successors || op->kind == PL_FUNC_CALL || scope->ops[op->id] & HAS_FLOW)
                    PL_PUSH(*passing, op);
                if (op->num_regions && !pl_op_has(op, PL_ISOLATED))
                    classify(scope, op, dead, passing, joins);
            }
        }
    }
}

static void unlink_dead_operands(const Scope *scope, PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (!scope->values[pl_op_operand(op, i)->id])
            pl_op_set_operand(op, i, NULL);
}

static PlPassResult erase_dead(void *data, PlOp *root)
{
    PL_SCRATCH_SCOPE;
    const Liveness *liveness = data;
    const Scope *scope = scope_inside(liveness, root);
    PlOps dead = {0}, passing = {0};
    PlBlocks joins = {0};
    classify(scope, root, &dead, &passing, &joins);
    /* What passes a dead value on is trimmed below. */
    PL_EACH_OWN_OP (op, root)
        unlink_dead_operands(scope, op);
    PL_EACH (i, dead)
        pl_op_erase(dead.data[i]);
    bool changed = dead.len;
    PlRewriter rw;
    pl_rewriter_init(&rw, root);
    PL_EACH (i, passing) {
        PL_SCRATCH_SCOPE;
        PlOp *op = passing.data[i];
        if (callee_of(liveness, op))
            trim_call(&rw, op, callee_of(liveness, op));
        else if (op->num_successors && pl_is_known_branch(op))
            trim_branch(scope, op);
        else if (op->num_regions)
            changed |= trim_carried(liveness, &rw, op);
    }
    pl_rewriter_free(&rw);
    PL_EACH (i, joins) {
        bool *is_dead = find_dead(scope, joins.data[i]->args);
        if (is_dead)
            pl_block_drop_args(joins.data[i], 0, is_dead);
        changed |= is_dead != NULL;
    }
    return changed ? PL_CHANGED : PL_UNCHANGED;
}

static PlPassResult run_remove(const PlPassRun *run, PlOp *root)
{
    Liveness liveness = {pl_call_graph(root), pl_pass_bool(run, "canonicalize")};
    add_scopes(&liveness, root);
    PL_EACH (i, liveness.scopes)
        find_live(&liveness, liveness.scopes.data[i]);
    PlPassResult result = pl_for_each_isolated(root, erase_dead, &liveness);
    PL_EACH (i, liveness.scopes)
        if (liveness.scopes.data[i]->node && trim_signature(liveness.scopes.data[i]))
            result = PL_CHANGED;
    pl_call_graph_free(&liveness.graph);
    pl_map_free(&liveness.by_store);
    pl_map_free(&liveness.callees);
    pl_map_free(&liveness.carried);
    pl_vec_free(&liveness.pending);
    return result;
}

static const PlPassOption options[] = {
    {"canonicalize", PL_OPTION_BOOL, "true", "Drop the dead values that regions carry, too."},
    {0},
};

const PlPassDef pl_remove_dead_values_pass = {
    .name = "remove-dead-values",
    .summary = "Erase the ops, arguments, results and carried values that nothing depends on.",
    .options = options,
    .run = run_remove,
};
