/* Ops: their memory, their links to values and blocks, and their place in the nest. */
#include "ir/store.h"

/* Ops are numbered this far apart. Zero means not yet numbered. */
enum { ORDER_GAP = 1024 };

/* Uses and edges are linked alike. */
#define UNLINK(node)                                                                               \
    do {                                                                                           \
        *(node)->link = (node)->next;                                                              \
        if ((node)->next)                                                                          \
            (node)->next->link = (node)->link;                                                     \
    } while (0)

#define LINK(node, head)                                                                           \
    do {                                                                                           \
        (node)->next = (head);                                                                     \
        (node)->link = &(head);                                                                    \
        if (head)                                                                                  \
            (head)->link = &(node)->next;                                                          \
        (head) = (node);                                                                           \
    } while (0)

PlOp *pl_op_allocate(PlStore *store, const PlOpInfo *info, uint32_t operands, uint32_t results,
                     uint32_t regions, uint32_t successors)
{
    uint32_t props = info->fields[PL_FIELD_PROPERTY].len;
    size_t bytes = sizeof(PlOp) + results * sizeof(PlValue) + props * sizeof(PlAttr *) +
                   regions * sizeof(PlRegion) + successors * sizeof(PlEdge) +
                   operands * sizeof(PlUse);
    PlOp *op = pl_store_alloc_op(store, bytes);
    *op = (PlOp){.info = info,
                 .store = store,
                 .kind = info->kind,
                 .id = store->limits.ops++,
                 .num_operands = operands,
                 .num_results = results,
                 .num_regions = regions,
                 .num_successors = successors,
                 .num_props = (uint16_t)props,
                 .size_class = op->size_class};
    op->operands = (PlUse *)pl_op_edge(op, successors);
    for (uint32_t i = 0; i < results; i++)
        *pl_op_result(op, i) = (PlValue){.owner = op, .id = store->limits.values++, .index = i};
    for (uint32_t i = 0; i < regions; i++)
        *pl_op_region(op, i) = (PlRegion){.op = op, .store = store};
    for (uint32_t i = 0; i < successors; i++)
        *pl_op_edge(op, i) = (PlEdge){.op = op};
    for (uint32_t i = 0; i < operands; i++)
        op->operands[i] = (PlUse){.op = op};
    return op;
}

void pl_use_set(PlUse *use, PlValue *value)
{
    if (use->value)
        UNLINK(use);
    use->value = value;
    if (value)
        LINK(use, value->uses);
}

void pl_op_set_operand(PlOp *op, uint32_t index, PlValue *value)
{
    pl_use_set(&op->operands[index], value);
}

void pl_op_set_operands(PlOp *op, PlValues values)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        pl_op_set_operand(op, i, NULL);
    if (values.len > op->num_operands)
        op->operands = pl_pack_alloc(&op->store->pack, values.len * sizeof(PlUse));
    op->num_operands = values.len;
    PL_EACH (i, values) {
        op->operands[i] = (PlUse){.op = op};
        pl_op_set_operand(op, i, values.data[i]);
    }
}

void pl_op_set_successor(PlOp *op, uint32_t index, PlBlock *block)
{
    PlEdge *edge = pl_op_edge(op, index);
    if (edge->block)
        UNLINK(edge);
    edge->block = block;
    if (block)
        LINK(edge, block->edges);
}

void pl_op_detach(PlOp *op)
{
    PlBlock *block = op->block;
    if (!block)
        return;
    *(op->prev ? &op->prev->next : &block->first) = op->next;
    *(op->next ? &op->next->prev : &block->last) = op->prev;
    op->block = NULL;
    op->prev = op->next = NULL;
}

void pl_op_move(PlOp *op, PlBlock *block, PlOp *before)
{
    if (op == before)
        return;
    pl_op_detach(op);
    PlOp *prev = before ? before->prev : block->last;
    op->block = block;
    op->prev = prev;
    op->next = before;
    *(prev ? &prev->next : &block->first) = op;
    *(before ? &before->prev : &block->last) = op;

    bool extends_numbering = !before && (!prev || prev->order - 1 < UINT32_MAX - ORDER_GAP);
    op->order = extends_numbering ? (prev ? prev->order : 0) + ORDER_GAP : 0;
}

static bool owns_store(const PlOp *op)
{
    return pl_op_has(op, PL_ISOLATED) && op->num_regions;
}

void pl_op_drop_references(PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        pl_op_set_operand(op, i, NULL);
    for (uint32_t i = 0; i < op->num_successors; i++)
        pl_op_set_successor(op, i, NULL);
    if (owns_store(op))
        return;
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            PL_EACH_OP (nested, block)
                pl_op_drop_references(nested);
}

static void release(PlOp *op)
{
    if (owns_store(op)) {
        pl_store_destroy(pl_op_region(op, 0)->store);
    } else {
        PL_EACH_REGION (region, op)
            PL_EACH_BLOCK (block, region)
                PL_EACH_OP_SAFE (nested, block)
                    release(nested);
    }
    pl_store_free_op(op);
}

void pl_op_erase(PlOp *op)
{
    pl_op_detach(op);
    pl_op_drop_references(op);
    release(op);
}

void pl_op_replace(PlOp *op, PlValues values)
{
    PL_EACH (i, values)
        pl_value_replace_uses(pl_op_result(op, i), values.data[i]);
    pl_op_erase(op);
}

static void take_region(PlRegion *region, const PlRegion *contents)
{
    region->first = contents->first;
    region->last = contents->last;
    region->store = contents->store;
    PL_EACH_BLOCK (block, region)
        block->region = region;
    pl_store_adopt(region->op->store, region->store);
}

void pl_op_swap_bodies(PlOp *a, PlOp *b)
{
    for (uint32_t i = 0; i < a->num_regions; i++) {
        PlRegion of_a = *pl_op_region(a, i);
        take_region(pl_op_region(a, i), pl_op_region(b, i));
        take_region(pl_op_region(b, i), &of_a);
    }
}

/* Spreads numbers over the unnumbered ops around `op`, and over enough of the ops after them to
 * leave gaps. The gaps grow with the stretch, so that the work is amortised. */
static void number_around(PlOp *op)
{
    PlOp *first = op;
    while (first->prev && !first->prev->order)
        first = first->prev;
    uint64_t low = first->prev ? first->prev->order : 0, count = 0;
    PlOp *end = first;
    for (; end; end = end->next, count++)
        if (end->order && end->order - low > count * PL_MIN(count + 1, ORDER_GAP / 4))
            break;
    uint64_t high = end ? end->order : low + (count + 1) * ORDER_GAP;
    if (high > UINT32_MAX) {
        for (; first->prev; count++)
            first = first->prev;
        low = 0;
        high = PL_MIN((count + 1) * ORDER_GAP, UINT32_MAX / 2);
    }
    uint64_t gap = (high - low) / (count + 1);
    for (; first != end; first = first->next)
        first->order = (uint32_t)(low += gap);
}

bool pl_op_is_before(const PlOp *a, const PlOp *b)
{
    if (!a->order)
        number_around((PlOp *)a);
    if (!b->order)
        number_around((PlOp *)b);
    return a->order < b->order;
}

bool pl_op_is_within(const PlOp *op, const PlOp *ancestor)
{
    while (op && op != ancestor)
        op = pl_op_parent(op);
    return op != NULL;
}

PlOp *pl_op_ancestor_in(const PlOp *op, const PlRegion *region)
{
    while (op && op->block && op->block->region != region)
        op = pl_op_parent(op);
    return op && op->block ? (PlOp *)op : NULL;
}

PlOp *pl_op_enclosing(const PlOp *op, uint32_t traits)
{
    PlOp *parent = pl_op_parent(op);
    while (parent && !pl_op_has(parent, traits))
        parent = pl_op_parent(parent);
    return parent;
}

bool pl_op_is_unused(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_op_result(op, i)->uses)
            return false;
    return true;
}

/* The first op in `block` or after it, in `region` or the later regions of the same op. */
static PlOp *first_op_from(const PlRegion *region, const PlBlock *block)
{
    const PlRegion *end = pl_op_region(region->op, region->op->num_regions);
    for (;;) {
        for (; block; block = block->next)
            if (block->first)
                return block->first;
        if (++region == end)
            return NULL;
        block = region->first;
    }
}

PlOp *pl_op_next_outside(const PlOp *op, const PlOp *root)
{
    for (; op != root; op = pl_op_parent(op)) {
        PlOp *next = op->next ?: first_op_from(op->block->region, op->block->next);
        if (next)
            return next;
    }
    return NULL;
}

PlOp *pl_op_next_nested(const PlOp *op, const PlOp *root)
{
    PlOp *child = op->num_regions ? first_op_from(pl_op_region(op, 0), pl_op_body(op, 0)) : NULL;
    return child ?: pl_op_next_outside(op, root);
}

static void report_at_op(const PlOp *op, PlSeverity severity, const char *format, va_list args)
{
    PL_SCRATCH_SCOPE;
    pl_report(pl_op_context(op), severity, op->loc, "'%s' op %s", pl_op_name(op),
              pl_scratch_vformat(format, args));
}

PlStatus pl_op_error(const PlOp *op, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report_at_op(op, PL_ERROR, format, args);
    va_end(args);
    return PL_FAILED;
}

void pl_op_remark(const PlOp *op, const char *format, ...)
{
    if (!pl_context_settings(pl_op_context(op))->remarks)
        return;
    va_list args;
    va_start(args, format);
    report_at_op(op, PL_REMARK, format, args);
    va_end(args);
}
