/* Values, blocks and regions. */
#include "ir/store.h"
#include "support/address_map.h"
#include "support/vec.h"
#include "support/wide.h"

typedef struct Argument {
    PlValue value;
    PlLoc loc;
} Argument;

/* Whether an integer's `value` is all of it. */
static bool fits_in_word(PlAttr *integer)
{
    PL_SCRATCH_SCOPE;
    return integer->bits.width <= 64 || pl_wide_fits(integer->bits, 64, true);
}

PlAttr *pl_constant_as(PlAttr *constant, PlType *type)
{
    if (!pl_attr_is_number(constant) || !pl_type_is_int_or_index(type))
        return NULL;
    PL_SCRATCH_SCOPE;
    bool is_signed = constant->type->signedness != PL_UNSIGNED && constant->type->width > 1;
    return pl_bits_attr(type, pl_wide_resize(constant->bits, type->width, is_signed));
}

bool pl_value_int(const PlValue *value, int64_t *out)
{
    PlAttr *constant = pl_value_constant(value);
    if (!pl_attr_is(constant, PL_ATTR_INT) || !fits_in_word(constant))
        return false;
    *out = constant->value;
    return true;
}

bool pl_value_is_int(const PlValue *value, int64_t expected)
{
    PlAttr *constant = pl_attr_splat_value(pl_value_constant(value));
    if (!pl_attr_is(constant, PL_ATTR_INT) || !fits_in_word(constant))
        return false;
    /* `true` is both 1 and -1. */
    return constant->value == expected ||
           (constant->bits.width == 1 && constant->bits.word && expected == 1);
}

bool pl_value_is_inside(const PlValue *value, const PlOp *op)
{
    const PlBlock *block = pl_value_block(value);
    return block && pl_op_is_within(pl_block_parent(block), op);
}

PlLoc pl_value_loc(const PlValue *value)
{
    return value->is_argument ? ((const Argument *)value)->loc : pl_value_def(value)->loc;
}

void pl_argument_set_loc(PlValue *argument, PlLoc loc)
{
    ((Argument *)argument)->loc = loc;
}

void pl_value_set_type(PlValue *value, PlType *type)
{
    value->type = type;
}

void pl_value_replace_uses(PlValue *from, PlValue *to)
{
    while (from != to && from->uses)
        pl_use_set(from->uses, to);
}

PlBlock *pl_block_create(PlStore *store)
{
    PlBlock *block = pl_pack_alloc(&store->pack, sizeof *block);
    *block = (PlBlock){.store = store, .id = store->limits.blocks++};
    return block;
}

PlBlock *pl_region_add_block(PlRegion *region, PlTypes arg_types, PlLoc loc)
{
    PlBlock *block = pl_block_create(region->store);
    pl_block_move(block, region, NULL);
    PL_EACH (i, arg_types)
        pl_block_add_arg(block, arg_types.data[i], loc);
    return block;
}

static void detach_block(PlBlock *block)
{
    PlRegion *region = block->region;
    if (!region)
        return;
    *(block->prev ? &block->prev->next : &region->first) = block->next;
    *(block->next ? &block->next->prev : &region->last) = block->prev;
    block->region = NULL;
    block->prev = block->next = NULL;
}

void pl_block_move(PlBlock *block, PlRegion *region, PlBlock *before)
{
    if (block == before)
        return;
    detach_block(block);
    block->region = region;
    block->prev = before ? before->prev : region->last;
    block->next = before;
    *(block->prev ? &block->prev->next : &region->first) = block;
    *(before ? &before->prev : &region->last) = block;
}

void pl_block_erase(PlBlock *block)
{
    PL_EACH_OP (op, block)
        pl_op_drop_references(op);
    while (block->last)
        pl_op_erase(block->last);
    detach_block(block);
}

static void renumber_args(PlBlock *block, uint32_t start)
{
    for (uint32_t i = start; i < block->args.len; i++) {
        block->args.data[i]->owner = block;
        block->args.data[i]->index = i;
    }
}

PlValue *pl_block_insert_arg(PlBlock *block, uint32_t index, PlType *type, PlLoc loc)
{
    PlStore *store = block->store;
    PlValues *args = &block->args;
    if (args->len == block->arg_capacity) {
        block->arg_capacity = args->len * 2 + 1;
        PlValue **grown = pl_pack_alloc(&store->pack, block->arg_capacity * sizeof *grown);
        args->data = args->len ? memcpy(grown, args->data, args->len * sizeof *grown) : grown;
    }
    Argument *argument = pl_pack_alloc(&store->pack, sizeof *argument);
    *argument = (Argument){{.type = type, .id = store->limits.values++, .is_argument = true}, loc};
    memmove(args->data + index + 1, args->data + index, (args->len++ - index) * sizeof *args->data);
    args->data[index] = &argument->value;
    renumber_args(block, index);
    return &argument->value;
}

PlValue *pl_block_add_arg(PlBlock *block, PlType *type, PlLoc loc)
{
    return pl_block_insert_arg(block, block->args.len, type, loc);
}

void pl_block_remove_args(PlBlock *block, uint32_t start, uint32_t count)
{
    PlValues *args = &block->args;
    if (!count)
        return;
    args->len -= count;
    memmove(args->data + start, args->data + start + count,
            (args->len - start) * sizeof *args->data);
    renumber_args(block, start);
}

void pl_block_drop_args(PlBlock *block, uint32_t start, const bool *is_dropped)
{
    uint32_t kept = start;
    for (uint32_t i = start; i < block->args.len; i++)
        if (!is_dropped[i - start])
            block->args.data[kept++] = block->args.data[i];
    block->args.len = kept;
    renumber_args(block, start);
}

void pl_block_replace_edges(PlBlock *from, PlBlock *to)
{
    while (from != to && from->edges)
        pl_op_set_successor(from->edges->op, pl_edge_index(from->edges), to);
}

static void move_ops(PlOp *first, const PlOp *end, PlBlock *to, PlOp *before)
{
    for (PlOp *op = first, *next; op != end; op = next) {
        next = op->next;
        pl_op_move(op, to, before);
    }
}

PlBlock *pl_block_split(PlBlock *block, PlOp *first)
{
    PlBlock *tail = pl_block_create(block->store);
    pl_block_move(tail, block->region, block->next);
    move_ops(first, NULL, tail, NULL);
    return tail;
}

void pl_block_splice(PlBlock *from, PlBlock *to, PlOp *before)
{
    move_ops(from->first, NULL, to, before);
}

PlRegion *pl_region_create(PlStore *store)
{
    PlRegion *region = PL_SCRATCH(PlRegion, 1);
    region->store = store;
    return region;
}

void pl_region_splice(PlRegion *from, PlRegion *to, PlBlock *before)
{
    while (from->first)
        pl_block_move(from->first, to, before);
}

PlBlocks pl_region_reachable_blocks(const PlRegion *region)
{
    typedef struct {
        PlBlock *block;
        /* Successors are taken last first, so that the first comes first in the end. */
        uint32_t remaining;
    } Visit;

    PlBlocks order = {0};
    if (region->first == region->last) {
        if (region->first)
            PL_PUSH(order, region->first);
        return order;
    }
    PL_AUTO_ADDRESS_MAP PlAddressMap seen = {0};
    PL_AUTO_VEC PL_VEC(Visit) path = {0};
    for (PlBlock *next = region->first; next || path.len;) {
        if (next && next->region == region && pl_address_add(&seen, next))
            PL_VEC_PUSH(path, (Visit){next, next->last ? next->last->num_successors : 0});
        Visit *visit = &PL_VEC_LAST(path);
        next = visit->remaining ? pl_op_successor(visit->block->last, --visit->remaining) : NULL;
        if (!next)
            PL_PUSH(order, PL_VEC_POP(path).block);
    }
    for (uint32_t i = 0, j = order.len - 1; i < j; i++, j--) {
        PlBlock *swapped = order.data[i];
        order.data[i] = order.data[j];
        order.data[j] = swapped;
    }
    return order;
}

PlBlocks pl_region_unreachable_blocks(const PlRegion *region)
{
    PL_AUTO_ADDRESS_MAP PlAddressMap is_reached = {0};
    PlBlocks reached = pl_region_reachable_blocks(region), others = {0};
    PL_EACH (i, reached)
        pl_address_add(&is_reached, reached.data[i]);
    PL_EACH_BLOCK (block, region)
        if (!*pl_address_flag(&is_reached, block))
            PL_PUSH(others, block);
    return others;
}

void pl_blocks_erase(PlBlocks blocks)
{
    PL_EACH (i, blocks)
        PL_EACH_OP (op, blocks.data[i])
            pl_op_drop_references(op);
    PL_EACH (i, blocks)
        pl_block_erase(blocks.data[i]);
}
