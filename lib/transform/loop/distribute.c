/* --affine-loop-distribute. Ops that values connect form a group. Groups on a cycle of dependences
 * share a loop, and the loops run in the order of the dependences. */
#include "analysis/encode.h"
#include "transform/loop/rewrite.h"

#define ACTION "distribute"

/* A set of groups is one word. Any groups past the last join it. */
enum { MAX_GROUPS = 64, FLOATING = -1, DEAD = -2 };

/* An op of the body, or after those a carried value. */
typedef struct Node {
    PlOp *op;
    uint32_t parent;
    /* An op that follows from the variable and outside values alone floats: each loop copies it. */
    int group;
} Node;

typedef struct Body {
    PlOp *loop;
    PL_LIST(Node) nodes;
    /* From an op, or a carried value, to its node. */
    PlMap places;
    uint32_t num_ops, num_groups;
    PlOps groups[MAX_GROUPS];
} Body;

static Node *root_of(const Body *body, Node *node)
{
    Node *nodes = body->nodes.data;
    while (&nodes[node->parent] != node) {
        node->parent = nodes[node->parent].parent;
        node = &nodes[node->parent];
    }
    return node;
}

/* NULL if any loop can have the value. */
static Node *source_of(const Body *body, const PlValue *value)
{
    Node *node = pl_map_get(&body->places, value->is_argument ? (void *)value : value->owner);
    return node && node->group != FLOATING ? node : NULL;
}

static bool join_source(const Body *body, Node *node, const PlValue *value)
{
    Node *source = source_of(body, value);
    if (source)
        root_of(body, source)->parent = root_of(body, node)->parent;
    return source != NULL;
}

static void connect(Body *body)
{
    const PlBlock *block = pl_op_body(body->loop, 0);
    for (PlOp *op = block->first; op != block->last; op = op->next)
        PL_PUSH(body->nodes, (Node){op, body->num_ops++, DEAD});
    for (uint32_t i = 0; i < body->loop->num_results; i++)
        PL_PUSH(body->nodes, (Node){NULL, body->num_ops + i, DEAD});
    PL_EACH (i, body->nodes) {
        Node *node = &body->nodes.data[i];
        pl_map_set(&body->places,
                   node->op ? (void *)node->op : pl_block_arg(block, i - body->num_ops + 1), node);
    }
    PL_EACH (i, body->nodes) {
        Node *node = &body->nodes.data[i];
        bool is_tied = !node->op || !pl_op_is_formula(node->op);
        if (!node->op)
            join_source(body, node, pl_op_operand(block->last, i - body->num_ops));
        for (const PlOp *op = node->op; op; op = pl_op_next_nested(op, node->op))
            for (uint32_t j = 0; j < op->num_operands; j++)
                is_tied |= join_source(body, node, pl_op_operand(op, j));
        node->group = is_tied ? DEAD : FLOATING;
    }
}

/* Numbers the groups that have an effect or a result. */
static void find_groups(Body *body)
{
    connect(body);
    PL_EACH (i, body->nodes) {
        Node *node = &body->nodes.data[i], *root = root_of(body, node);
        if (root->group == DEAD && (!node->op || !pl_op_is_removable(node->op))) {
            body->num_groups += body->num_groups < MAX_GROUPS;
            root->group = (int)body->num_groups - 1;
        }
    }
    PL_EACH (i, body->nodes) {
        Node *node = &body->nodes.data[i];
        node->group = root_of(body, node)->group;
        if (node->group >= 0 && node->op)
            PL_PUSH(body->groups[node->group], node->op);
    }
}

/* Running all of group `to` before any of group `from`. */
static PlVerdict check_overtaking(PlAliases *aliases, const Body *body, uint32_t from, uint32_t to)
{
    PlOps first = body->groups[from], second = body->groups[to];
    if (!first.len || !second.len)
        return (PlVerdict){0};
    bool also_in_one_turn = pl_op_is_before(first.data[0], second.data[second.len - 1]);
    PlAttr *later = pl_later_turns(pl_op_context(body->loop), also_in_one_turn ? 0 : 1);
    PlValues variable = pl_loop_variables(body->loop);
    return pl_check_reordering(aliases, &(PlReordering){body->loop,
                                                        {first, variable},
                                                        {second, variable},
                                                        PL_ATTRS(later),
                                                        .keeps_carried_values = true});
}

/* The set of groups for each new loop. `before[g]` holds those that must not come after g. */
static PlInts order_parts(uint64_t *before, uint32_t count)
{
    for (uint32_t via = 0; via < count; via++)
        for (uint32_t g = 0; g < count; g++)
            before[g] |= (before[g] >> via & 1 ? before[via] : 0) | 1ULL << g;
    PlInts parts = {0};
    uint64_t done = 0;
    for (uint32_t g = 0; g < count; g++) {
        uint64_t cycle = 0;
        for (uint32_t h = 0; h < count; h++)
            cycle |= (before[g] >> h & before[h] >> g & 1) << h;
        if (!(done & cycle) && !(before[g] & ~(done | cycle))) {
            PL_PUSH(parts, (int64_t)cycle);
            done |= cycle;
            g = UINT32_MAX;
        }
    }
    return parts;
}

/* No parts if there would be only one. */
static PlInts plan_parts(PlAliases *aliases, const Body *body)
{
    uint64_t always[MAX_GROUPS] = {0}, if_overlapping[MAX_GROUPS] = {0};
    PlVerdict backward = {0};
    for (uint32_t from = 0; aliases && from < body->num_groups; from++) {
        for (uint32_t to = 0; to < body->num_groups; to++) {
            PlVerdict verdict =
                from == to ? (PlVerdict){0} : check_overtaking(aliases, body, from, to);
            always[to] |= (uint64_t)(verdict.legality == PL_ILLEGAL) << from;
            if_overlapping[to] |= (uint64_t)(verdict.legality != PL_LEGAL) << from;
            backward = from > to ? pl_worse_verdict(backward, verdict) : backward;
        }
    }
    PlInts parts = order_parts(if_overlapping, body->num_groups);
    PlInts if_apart = order_parts(always, body->num_groups);
    if (if_apart.len > parts.len && pl_assume_arguments_apart(aliases))
        return if_apart;
    if (parts.len == 1)
        pl_verdict_refuse(backward, body->loop, ACTION);
    return parts.len > 1 ? parts : (PlInts){0};
}

static bool is_in(const Node *node, uint64_t groups)
{
    return node->group >= 0 && (groups >> node->group & 1);
}

/* Builds the loop for some groups, and fills in the results that it gives. */
static PlOp *build_part(const Body *body, uint64_t groups, PlValues results)
{
    PL_SCRATCH_SCOPE;
    PlAffineFor old = pl_affine_for(body->loop);
    const Node *carried = body->nodes.data + body->num_ops;
    PlValues inits = {0}, yielded = {0};
    PL_EACH (i, old.inits)
        if (is_in(&carried[i], groups))
            PL_PUSH(inits, old.inits.data[i]);
    PlBuilder builder = pl_builder_before(body->loop);
    PlOp *part = pl_build_loop_like(&builder, body->loop,
                                    (PlAffineRange){old.lower, old.upper, old.step}, inits);
    PlAffineFor view = pl_affine_for(part);
    PL_AUTO_MAP PlMap mapping = {0};
    pl_map_set(&mapping, old.variable, view.variable);
    PL_EACH (i, old.inits) {
        if (!is_in(&carried[i], groups))
            continue;
        pl_map_set(&mapping, old.carried.data[i], view.carried.data[yielded.len]);
        results.data[i] = pl_op_result(part, yielded.len);
        PL_PUSH(yielded, pl_op_operand(old.body->last, i));
    }
    pl_builder_set_end(&builder, view.body);
    for (const Node *node = body->nodes.data; node != carried; node++)
        if (node->group == FLOATING || is_in(node, groups))
            pl_build_clone(&builder, node->op, &mapping);
    pl_build_affine_yield(&builder, pl_mapped_values(&mapping, yielded));
    for (PlOp *op = view.body->last->prev, *previous; op; op = previous) {
        previous = op->prev;
        if (pl_op_is_formula(op) && pl_op_is_unused(op))
            pl_op_erase(op);
    }
    return part;
}

bool pl_loop_distribute(PlAliases *aliases, PlOp *loop, PlOps *parts)
{
    Body body = {loop};
    find_groups(&body);
    pl_map_free(&body.places);
    if (body.num_groups < 2)
        return pl_refuse(loop, ACTION, "its body is a single statement");
    PlInts sets = plan_parts(aliases, &body);
    if (!sets.len)
        return false;
    pl_op_remark(loop, "distributed into %u loops", sets.len);
    PlValues results = PL_ZEROS(PlValues, loop->num_results);
    PlOps loops = {0};
    PL_EACH (i, sets)
        PL_PUSH(loops, build_part(&body, (uint64_t)sets.data[i], results));
    pl_op_replace(loop, results);
    if (parts)
        *parts = loops;
    return true;
}

static PlPassResult distribute_function(const void *data, PlOp *function, PlAliases *aliases)
{
    PlOps loops = pl_loops_inside_out(function);
    bool changed = false;
    PL_EACH (i, loops) {
        PL_SCRATCH_SCOPE;
        changed |= pl_loop_distribute(aliases, loops.data[i], NULL);
    }
    return pl_changed_if(changed);
}

static PlPassResult run_distribute(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, distribute_function, NULL);
}

const PlPassDef pl_affine_loop_distribute_pass = {
    .name = "affine-loop-distribute",
    .summary = "Split each loop into as many as its dependences allow.",
    .anchor = "func.func",
    .run_all = run_distribute,
};
