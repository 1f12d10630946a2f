/* Dominator trees by the semi-NCA algorithm, with no recursion. */
#include "plumb/dominance.h"

#include "support/address_map.h"
#include "support/vec.h"

#include <stdlib.h>

typedef struct Node {
    /* NULL for the exit that is the root of a post-dominator tree. */
    PlBlock *block;
    struct Node *dominator;
    /* The node's subtree is [first, first + size) in a pre-order of the dominator tree. */
    uint32_t first, size;

    /* While the tree is built. `number` is the position in a depth-first search. */
    uint32_t number, semi, next_free;
    struct Node *parent, *ancestor, *label;
} Node;

typedef PL_LIST(Node *) Nodes;

typedef struct Trees {
    /* From a block that the root reaches to its node, and from a region that is done to its blocks
     * in pre-order. */
    PlAddressMap nodes;
    PlMap regions;
    bool is_post;
} Trees;

struct PlDominance {
    PlArena arena;
    Trees forward, backward;
};

PlDominance *pl_dominance_create(void)
{
    PlDominance *dominance = pl_alloc(1, sizeof *dominance);
    dominance->backward.is_post = true;
    return dominance;
}

void pl_dominance_destroy(PlDominance *dominance)
{
    if (!dominance)
        return;
    pl_address_map_free(&dominance->forward.nodes);
    pl_map_free(&dominance->forward.regions);
    pl_address_map_free(&dominance->backward.nodes);
    pl_map_free(&dominance->backward.regions);
    pl_arena_free(&dominance->arena);
    free(dominance);
}

static bool is_exit(const PlBlock *block)
{
    return !block->last || !block->last->num_successors;
}

/* The blocks that `block` branches to, or that branch to it. NULL stands for the exit. The verifier
 * may not have seen these branches yet, so those that leave the region are skipped. */
static PlBlocks neighbours(const PlRegion *region, const PlBlock *block, bool backwards)
{
    PlBlocks found = {0};
    if (!block) {
        PL_EACH_BLOCK (candidate, region)
            if (backwards && is_exit(candidate))
                PL_PUSH(found, candidate);
    } else if (backwards) {
        for (const PlEdge *edge = block->edges; edge; edge = edge->next)
            if (edge->op->block && edge->op->block->region == region)
                PL_PUSH(found, edge->op->block);
    } else if (block->last) {
        for (uint32_t i = block->last->num_successors; i-- > 0;)
            if (pl_op_successor(block->last, i)->region == region)
                PL_PUSH(found, pl_op_successor(block->last, i));
    }
    return found;
}

static Node **slot_of(Trees *trees, const PlBlock *block)
{
    return pl_address_slot(&trees->nodes, block, sizeof(Node *));
}

static Nodes search(PlDominance *dominance, Trees *trees, const PlRegion *region)
{
    typedef struct {
        PlBlock *block;
        Node *parent;
    } Step;

    Nodes order = {0};
    PL_AUTO_VEC PL_VEC(Step) pending = {0};
    PL_VEC_PUSH(pending, (Step){trees->is_post ? NULL : region->first, NULL});
    while (pending.len) {
        Step step = PL_VEC_POP(pending);
        if (step.block && *slot_of(trees, step.block))
            continue;
        Node *node = pl_arena_alloc(&dominance->arena, sizeof *node);
        *node = (Node){.block = step.block,
                       .size = 1,
                       .number = order.len,
                       .semi = order.len,
                       .parent = step.parent,
                       .label = node};
        PL_PUSH(order, node);
        if (step.block)
            *slot_of(trees, step.block) = node;
        PL_SCRATCH_SCOPE;
        PlBlocks next = neighbours(region, step.block, trees->is_post);
        PL_EACH (i, next)
            PL_VEC_PUSH(pending, (Step){next.data[i], node});
    }
    return order;
}

/* The least semidominator on the path from `node` up through the processed nodes. */
static uint32_t least_semi(Node *node)
{
    Nodes path = {0};
    for (Node *at = node; at->ancestor && at->ancestor->ancestor; at = at->ancestor)
        PL_PUSH(path, at);
    while (path.len) {
        Node *at = path.data[--path.len];
        if (at->ancestor->label->semi < at->label->semi)
            at->label = at->ancestor->label;
        at->ancestor = at->ancestor->ancestor;
    }
    return node->label->semi;
}

static void find_dominators(Trees *trees, const PlRegion *region, Nodes order)
{
    for (uint32_t i = order.len - 1; i > 0; i--) {
        PL_SCRATCH_SCOPE;
        Node *node = order.data[i];
        if (trees->is_post && is_exit(node->block))
            node->semi = 0;
        PlBlocks sources = neighbours(region, node->block, !trees->is_post);
        PL_EACH (j, sources) {
            Node *source = *slot_of(trees, sources.data[j]);
            uint32_t semi = source ? least_semi(source) : node->semi;
            node->semi = PL_MIN(node->semi, semi);
        }
        node->ancestor = node->parent;
    }
    for (uint32_t i = 1; i < order.len; i++) {
        Node *node = order.data[i];
        node->dominator = node->parent;
        while (node->dominator->number > node->semi)
            node->dominator = node->dominator->dominator;
    }
}

static const PlBlocks *tree_of(PlDominance *dominance, Trees *trees, const PlRegion *region)
{
    PlBlocks *blocks = pl_map_get(&trees->regions, region);
    if (blocks)
        return blocks;
    PL_SCRATCH_SCOPE;
    Nodes order = search(dominance, trees, region);
    find_dominators(trees, region, order);

    blocks = pl_arena_alloc(&dominance->arena, sizeof *blocks);
    *blocks =
        (PlBlocks){pl_arena_alloc(&dominance->arena, order.len * sizeof(PlBlock *)), order.len};
    for (uint32_t i = order.len - 1; i > 0; i--)
        order.data[i]->dominator->size += order.data[i]->size;
    PL_EACH (i, order) {
        Node *node = order.data[i];
        if (node->dominator) {
            node->first = node->dominator->next_free;
            node->dominator->next_free += node->size;
        }
        node->next_free = node->first + 1;
        blocks->data[node->first] = node->block;
    }
    pl_map_set(&trees->regions, region, blocks);
    return blocks;
}

static const Node *node_of(PlDominance *dominance, Trees *trees, const PlBlock *block)
{
    tree_of(dominance, trees, block->region);
    return *slot_of(trees, block);
}

static bool is_above(const Node *a, const Node *b)
{
    return a && b->first - a->first < a->size;
}

bool pl_block_dominates(PlDominance *dominance, const PlBlock *a, const PlBlock *b)
{
    if (a == b || pl_block_is_entry(a))
        return true;
    const Node *below = node_of(dominance, &dominance->forward, b);
    return !below || is_above(node_of(dominance, &dominance->forward, a), below);
}

bool pl_block_is_reachable(PlDominance *dominance, const PlBlock *block)
{
    return pl_block_is_entry(block) || node_of(dominance, &dominance->forward, block);
}

PlBlock *pl_block_immediate_dominator(PlDominance *dominance, const PlBlock *block)
{
    const Node *node = node_of(dominance, &dominance->forward, block);
    return node && node->dominator ? node->dominator->block : NULL;
}

PlBlocks pl_dominator_order(PlDominance *dominance, const PlRegion *region)
{
    return region->first ? *tree_of(dominance, &dominance->forward, region) : (PlBlocks){0};
}

/* Whether the order of the ops in `block` says nothing, as in a module or an unknown op. */
static bool is_graph(const PlBlock *block)
{
    const PlOp *parent = pl_block_parent(block);
    return parent && pl_region_has_one_block(block->region) &&
           (pl_op_has(parent, PL_GRAPH_REGIONS) || !parent->info->dialect);
}

bool pl_op_dominates(PlDominance *dominance, const PlOp *a, const PlOp *b)
{
    if (!a->block)
        return pl_op_is_within(b, a);
    b = pl_op_ancestor_in(b, a->block->region);
    if (!b)
        return false;
    if (a->block != b->block)
        return pl_block_dominates(dominance, a->block, b->block);
    return a == b || pl_op_is_before(a, b) || is_graph(a->block);
}

bool pl_op_post_dominates(PlDominance *dominance, const PlOp *a, const PlOp *b)
{
    if (!a->block)
        return pl_op_is_within(b, a);
    b = pl_op_ancestor_in(b, a->block->region);
    if (!b)
        return false;
    if (a->block == b->block)
        return a == b || pl_op_is_before(b, a) || is_graph(a->block);
    const Node *below = node_of(dominance, &dominance->backward, b->block);
    return below && is_above(node_of(dominance, &dominance->backward, a->block), below);
}

bool pl_value_dominates(PlDominance *dominance, const PlValue *value, const PlOp *user)
{
    const PlBlock *block = pl_value_block(value);
    if (!block)
        return false;
    if (user->block != block && !(user = pl_op_ancestor_in(user, block->region)))
        return false;
    if (user->block != block)
        return pl_block_dominates(dominance, block, user->block);
    return value->is_argument || pl_op_is_before(value->owner, user) || is_graph(block);
}

bool pl_value_is_available(PlDominance *dominance, const PlValue *value, const PlOp *user)
{
    return pl_value_dominates(dominance, value, user) &&
           pl_value_block(value)->store == user->block->store;
}
