/* Walks, visits that follow operands, and tables of callbacks. */
#include "plumb/visit.h"

#include "support/address_map.h"
#include "support/vec.h"

#include <stdlib.h>

/* Walks */

/* The first block of `region` or of a later region of `op`. */
static PlBlock *first_block_from(const PlOp *op, const PlRegion *region)
{
    for (; region != pl_op_region(op, op->num_regions); region++)
        if (region->first)
            return region->first;
    return NULL;
}

/* The next block of the same op; with `block` NULL, the first. */
static PlBlock *next_block(const PlOp *op, const PlBlock *block)
{
    if (!block)
        return first_block_from(op, pl_op_region(op, 0));
    return block->next ?: first_block_from(op, block->region + 1);
}

/* The next op directly in the regions of `parent`; with `op` NULL, the first. */
static PlOp *next_inside(const PlOp *parent, const PlOp *op)
{
    if (op && op->next)
        return op->next;
    const PlBlock *block = next_block(parent, op ? op->block : NULL);
    while (block && !block->first)
        block = next_block(parent, block);
    return block ? block->first : NULL;
}

bool pl_walk_pre_order(PlOp *root, PlWalkOp *visit, void *data)
{
    for (PlOp *op = root; op;) {
        PlOp *after = pl_op_next_outside(op, root);
        PlWalkAction action = visit(data, op);
        if (action == PL_WALK_STOP)
            return false;
        op = action == PL_WALK_SKIP ? after : next_inside(op, NULL) ?: after;
    }
    return true;
}

static PlOp *innermost_first(PlOp *op)
{
    for (PlOp *inner; (inner = next_inside(op, NULL));)
        op = inner;
    return op;
}

bool pl_walk_post_order(PlOp *root, PlWalkOp *visit, void *data)
{
    for (PlOp *op = innermost_first(root); op != root;) {
        PlOp *parent = pl_op_parent(op), *sibling = next_inside(parent, op);
        if (visit(data, op) == PL_WALK_STOP)
            return false;
        op = sibling ? innermost_first(sibling) : parent;
    }
    return visit(data, root) != PL_WALK_STOP;
}

PlUse *pl_op_next_child(const PlOp *op, const PlUse *previous)
{
    const PlOp *holder = previous ? previous->op : op;
    uint32_t index = previous ? pl_use_index(previous) + 1 : 0;
    if (index < holder->num_operands)
        return &holder->operands[index];
    for (const PlBlock *block = holder == op ? NULL : holder->block;
         (block = next_block(op, block));) {
        const PlOp *last = block->last;
        if (last && pl_op_has(last, PL_TERMINATOR) && !last->num_successors && last->num_operands)
            return last->operands;
    }
    return NULL;
}

/* Tables */

typedef struct Entry {
    PlVisit visit;
    bool is_set;
} Entry;

typedef PL_VEC(Entry) Entries;

struct PlVisitor {
    PlVisit fallback;
    /* For each dialect, its own entry and then one for each row. */
    Entries dialects[PL_MAX_DIALECTS];
};

PlVisitor *pl_visitor_create(const PlVisitor *base)
{
    PlVisitor *visitor = pl_alloc(1, sizeof *visitor);
    if (!base)
        return visitor;
    visitor->fallback = base->fallback;
    for (size_t id = 0; id < PL_MAX_DIALECTS; id++)
        for (size_t i = 0; i < base->dialects[id].len; i++)
            PL_VEC_PUSH(visitor->dialects[id], base->dialects[id].items[i]);
    return visitor;
}

void pl_visitor_destroy(PlVisitor *visitor)
{
    for (size_t id = 0; visitor && id < PL_MAX_DIALECTS; id++)
        pl_vec_free(&visitor->dialects[id]);
    free(visitor);
}

static bool set_entry(PlVisitor *visitor, uint32_t dialect, size_t index, PlVisit visit)
{
    if (dialect >= PL_MAX_DIALECTS)
        return false;
    PL_VEC_AT(visitor->dialects[dialect], index) = (Entry){visit, true};
    return true;
}

bool pl_visitor_set(PlVisitor *visitor, PlOpKind kind, PlVisit visit)
{
    return set_entry(visitor, kind / PL_OPS_PER_DIALECT, 1 + kind % PL_OPS_PER_DIALECT, visit);
}

bool pl_visitor_set_dialect(PlVisitor *visitor, uint32_t dialect, PlVisit visit)
{
    return set_entry(visitor, dialect, 0, visit);
}

void pl_visitor_set_default(PlVisitor *visitor, PlVisit visit)
{
    visitor->fallback = visit;
}

PlVisit pl_visitor_entry(const PlVisitor *visitor, PlNode node)
{
    if (!node.op)
        return visitor->fallback;
    const Entries *entries = &visitor->dialects[pl_op_dialect(node.op)];
    size_t index = 1 + node.op->kind % PL_OPS_PER_DIALECT;
    if (index >= entries->len || !entries->items[index].is_set)
        index = 0;
    return entries->len && entries->items[index].is_set ? entries->items[index].visit
                                                        : visitor->fallback;
}

/* Visits */

_Static_assert(sizeof(PlValue) >= 32, "values are keys of a PlAddressMap");

/* A node that has been entered, and the last of its children that has. */
typedef struct Frame {
    PlOp *op;
    const PlUse *use;
    PlOp *inner;
} Frame;

typedef struct Traversal {
    /* Without a visitor, every node gets `visit`. */
    const PlVisitor *visitor;
    PlVisit visit;
    void *data;
    /* NULL in an expression. */
    const PlOp *statement;
    bool ignores_operands;
    PlAddressMap seen;
    PL_VEC(Frame) frames;
} Traversal;

static PlVisit entry_of(const Traversal *traversal, PlNode node)
{
    return traversal->visitor ? pl_visitor_entry(traversal->visitor, node) : traversal->visit;
}

static bool leave(const Traversal *traversal, PlNode node)
{
    PlVisit visit = entry_of(traversal, node);
    return !visit.leave || visit.leave(traversal->data, node) != PL_WALK_STOP;
}

static bool enter(Traversal *traversal, PlNode node)
{
    if (!traversal->ignores_operands) {
        bool *seen =
            pl_address_slot(&traversal->seen, node.op ?: (void *)node.argument, sizeof *seen);
        if (*seen)
            return true;
        *seen = true;
    }
    PlVisit visit = entry_of(traversal, node);
    PlWalkAction action = visit.enter ? visit.enter(traversal->data, node) : PL_WALK_ADVANCE;
    if (action != PL_WALK_ADVANCE)
        return action == PL_WALK_SKIP;
    if (!node.op)
        return leave(traversal, node);
    PL_VEC_PUSH(traversal->frames, (Frame){node.op});
    return true;
}

static PlNode node_of(PlValue *value)
{
    return value->is_argument ? (PlNode){.argument = value} : (PlNode){pl_value_def(value)};
}

/* False past the last child. */
static bool next_child(const Traversal *traversal, Frame *frame, PlNode *child)
{
    PlOp *op = frame->op;
    bool is_special = op->num_regions || pl_op_has(op, PL_BINDING);
    bool is_statement =
        is_special && traversal->statement && pl_op_is_within(op, traversal->statement);
    bool is_leaf = pl_op_has(op, PL_BINDING) && !is_statement;
    if (!frame->inner && !is_leaf && !traversal->ignores_operands) {
        frame->use = pl_op_next_child(op, frame->use);
        if (frame->use && (frame->use->op == op || !is_statement)) {
            *child = node_of(frame->use->value);
            return true;
        }
    }
    frame->inner = is_statement ? next_inside(op, frame->inner) : NULL;
    *child = (PlNode){frame->inner};
    return frame->inner != NULL;
}

static bool traverse(Traversal *traversal, PlNode root)
{
    bool goes_on = enter(traversal, root);
    while (goes_on && traversal->frames.len) {
        PlNode child;
        goes_on = next_child(traversal, &PL_VEC_LAST(traversal->frames), &child)
                      ? enter(traversal, child)
                      : leave(traversal, (PlNode){PL_VEC_POP(traversal->frames).op});
    }
    pl_address_map_free(&traversal->seen);
    pl_vec_free(&traversal->frames);
    return goes_on;
}

bool pl_walk_expr(PlValue *root, PlVisit visit, void *data)
{
    return traverse(&(Traversal){.visit = visit, .data = data}, node_of(root));
}

bool pl_walk_statement(PlOp *root, PlVisit visit, void *data)
{
    return traverse(&(Traversal){.visit = visit, .data = data, .statement = root}, (PlNode){root});
}

bool pl_visit_expr(const PlVisitor *visitor, PlValue *root, void *data)
{
    return traverse(&(Traversal){visitor, .data = data}, node_of(root));
}

bool pl_visit_statement(const PlVisitor *visitor, PlOp *root, void *data)
{
    return traverse(&(Traversal){visitor, .data = data, .statement = root}, (PlNode){root});
}

bool pl_visit_ops(const PlVisitor *visitor, PlOp *root, void *data)
{
    return traverse(
        &(Traversal){visitor, .data = data, .statement = root, .ignores_operands = true},
        (PlNode){root});
}
