/* Iterated dominance frontiers, without listing each block's own, which can be quadratic.
 *
 * Blocks are numbered in a pre-order of the dominator tree and edges in the order of their origins,
 * so the edges from all that a block dominates are one range. An edge's key is the origin of the
 * previous edge to its target, or for the first that target's immediate dominator. The edges of a
 * block's range with a key below its number then lead to its frontier, one to each member. */
#include "transform/general/joins.h"

#include "rewrite/isolated.h"

#include <stdlib.h>

typedef struct Node {
    PlBlock *block;
    /* What it dominates, and the edges from there, with exclusive ends. */
    uint32_t number, end, first_edge, end_edge;
    uint32_t next_key;
    /* The last variable for which it was a source, and a join. */
    uint32_t source_for, join_for;
} Node;

/* From the block `number` on, up to the next stretch, the nearest source is `source`. */
typedef struct Stretch {
    uint32_t number;
    const Node *source;
} Stretch;

typedef struct Edge {
    Node *target;
    uint32_t key;
} Edge;

struct PlJoins {
    /* By block id. */
    Node *nodes;
    uint32_t num_blocks;
    PL_LIST(Edge) edges;
    /* A tree of the least keys, in which the leaf of edge i is at `width` + i. */
    uint32_t *least, width;

    uint32_t variable;
    /* A writer that hides all that it does not dominate from the readers, or NULL. */
    const Node *top;
    PL_LIST(Node *) sources;
    /* The edges that have been followed, and so are out of the tree. */
    PlInts followed;
    PL_LIST(Stretch) stretches;
};

static void set_key(PlJoins *joins, size_t edge, uint32_t key)
{
    size_t at = joins->width + edge;
    joins->least[at] = key;
    for (at /= 2; at; at /= 2)
        joins->least[at] = PL_MIN(joins->least[2 * at], joins->least[2 * at + 1]);
}

static void add_region(PlJoins *joins, PlDominance *dominance, const PlRegion *region)
{
    PlBlocks order = pl_dominator_order(dominance, region);
    PL_EACH (i, order) {
        const PlBlock *above = pl_block_immediate_dominator(dominance, order.data[i]);
        uint32_t number = joins->num_blocks++;
        joins->nodes[order.data[i]->id] =
            (Node){order.data[i], number, number + 1,
                   .next_key = above ? joins->nodes[above->id].number : 0};
    }
    PL_EACH (i, order) {
        Node *node = &joins->nodes[order.data[i]->id];
        const PlOp *branch = node->block->last;
        node->first_edge = joins->edges.len;
        for (uint32_t j = 0; branch && j < branch->num_successors; j++) {
            Node *target = &joins->nodes[pl_op_successor(branch, j)->id];
            PL_PUSH(joins->edges, (Edge){target, target->next_key});
            target->next_key = node->number;
        }
        node->end_edge = joins->edges.len;
    }
    for (uint32_t i = order.len; i-- > 1;) {
        const Node *node = &joins->nodes[order.data[i]->id];
        Node *above = &joins->nodes[pl_block_immediate_dominator(dominance, node->block)->id];
        above->end = PL_MAX(above->end, node->end);
        above->end_edge = PL_MAX(above->end_edge, node->end_edge);
    }
}

PlJoins *pl_joins_create(PlDominance *dominance, PlOp *root)
{
    PlJoins *joins = PL_SCRATCH(PlJoins, 1);
    joins->nodes = PL_SCRATCH(Node, pl_store_limits(pl_op_region(root, 0)->store).blocks);
    PL_EACH_REGION (region, root)
        if (region->first)
            add_region(joins, dominance, region);
    PL_EACH_OWN_OP (op, root)
        PL_EACH_REGION (region, op)
            if (region->first && !pl_op_has(op, PL_ISOLATED))
                add_region(joins, dominance, region);
    for (joins->width = 1; joins->width < joins->edges.len;)
        joins->width *= 2;
    joins->least = PL_SCRATCH(uint32_t, (size_t)2 * joins->width);
    PL_EACH (i, joins->edges)
        set_key(joins, i, joins->edges.data[i].key);
    return joins;
}

static bool is_below(const Node *node, const Node *top)
{
    return !top || (node->number > top->number && node->number < top->end);
}

static void add_source(PlJoins *joins, Node *node)
{
    if (node->source_for != joins->variable && (node == joins->top || is_below(node, joins->top)))
        PL_PUSH(joins->sources, node);
    node->source_for = joins->variable;
}

/* Follows those edges to the frontier of `node` that are among the `count` under `at`. */
static void follow(PlJoins *joins, const Node *node, size_t at, uint32_t count)
{
    size_t first = at * count - joins->width;
    if (first >= node->end_edge || first + count <= node->first_edge ||
        joins->least[at] >= node->number)
        return;
    if (count > 1) {
        follow(joins, node, 2 * at, count / 2);
        follow(joins, node, 2 * at + 1, count / 2);
        return;
    }
    set_key(joins, first, UINT32_MAX);
    PL_PUSH(joins->followed, (int64_t)first);
    joins->edges.data[first].target->join_for = joins->variable;
    add_source(joins, joins->edges.data[first].target);
}

static const Node *find_top(const PlJoins *joins, PlBlocks writers, PlBlocks readers)
{
    uint32_t low = UINT32_MAX, high = 0;
    PL_EACH (i, readers) {
        low = PL_MIN(low, joins->nodes[readers.data[i]->id].number);
        high = PL_MAX(high, joins->nodes[readers.data[i]->id].number);
    }
    const Node *top = NULL;
    PL_EACH (i, writers) {
        const Node *node = &joins->nodes[writers.data[i]->id];
        if (node->number < low && high < node->end && is_below(node, top))
            top = node;
    }
    return top;
}

static int compare_numbers(const void *a, const void *b)
{
    uint32_t left = (*(Node *const *)a)->number, right = (*(Node *const *)b)->number;
    return (left > right) - (left < right);
}

static void list_stretches(PlJoins *joins)
{
    qsort(joins->sources.data, joins->sources.len, sizeof *joins->sources.data, compare_numbers);
    PL_LIST(const Node *) open = {0};
    for (uint32_t i = 0; i <= joins->sources.len; i++) {
        const Node *next = i < joins->sources.len ? joins->sources.data[i] : NULL;
        while (open.len && (!next || open.data[open.len - 1]->end <= next->number)) {
            uint32_t end = open.data[--open.len]->end;
            PL_PUSH(joins->stretches, (Stretch){end, open.len ? open.data[open.len - 1] : NULL});
        }
        if (next) {
            PL_PUSH(joins->stretches, (Stretch){next->number, next});
            PL_PUSH(open, next);
        }
    }
}

void pl_joins_find(PlJoins *joins, PlBlocks writers, PlBlocks readers)
{
    joins->variable++;
    joins->top = find_top(joins, writers, readers);
    joins->sources.len = joins->followed.len = joins->stretches.len = 0;
    PL_EACH (i, writers)
        add_source(joins, &joins->nodes[writers.data[i]->id]);
    PL_EACH (i, joins->sources)
        if (joins->sources.data[i] != joins->top)
            follow(joins, joins->sources.data[i], 1, joins->width);
    PL_EACH (i, joins->followed) {
        size_t edge = (size_t)joins->followed.data[i];
        set_key(joins, edge, joins->edges.data[edge].key);
    }
    list_stretches(joins);
}

bool pl_is_join(const PlJoins *joins, const PlBlock *block)
{
    return joins->nodes[block->id].join_for == joins->variable;
}

PlBlock *pl_joins_source(const PlJoins *joins, const PlBlock *block)
{
    uint32_t low = 0, high = joins->stretches.len;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (joins->stretches.data[middle].number <= joins->nodes[block->id].number)
            low = middle;
        else
            high = middle;
    }
    return joins->stretches.data[low].source->block;
}
