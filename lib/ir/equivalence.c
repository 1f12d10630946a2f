/* Structural equality of ops and blocks. */
#include "plumb/builder.h"
#include "support/hash.h"

static uint64_t hash_own(uint64_t hash, const PlOp *op)
{
    hash = pl_hash_pointer(hash + (uintptr_t)op->attrs, op->info);
    for (uint32_t i = 0; i < op->num_props; i++)
        hash = pl_hash_pointer(hash, pl_op_props(op)[i]);
    return op->num_results ? pl_hash_pointer(hash, pl_op_result_type(op, 0)) : hash;
}

uint64_t pl_op_shape_hash(const PlOp *op)
{
    uint64_t hash = hash_own(0, op);
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            PL_EACH_OP (nested, block)
                hash = hash_own(hash, nested);
    return hash;
}

static bool same_operands(const PlOp *a, const PlOp *b, const PlMap *mapping)
{
    if (pl_op_has(a, PL_COMMUTATIVE) && a->num_operands == 2 &&
        pl_mapped_value(mapping, pl_op_operand(a, 0)) == pl_op_operand(b, 1) &&
        pl_mapped_value(mapping, pl_op_operand(a, 1)) == pl_op_operand(b, 0))
        return true;
    for (uint32_t i = 0; i < a->num_operands; i++)
        if (pl_mapped_value(mapping, pl_op_operand(a, i)) != pl_op_operand(b, i))
            return false;
    for (uint32_t i = 0; i < a->num_successors; i++) {
        PlBlock *target = pl_op_successor(a, i);
        if (((mapping ? pl_map_get(mapping, target) : NULL) ?: target) != pl_op_successor(b, i))
            return false;
    }
    return true;
}

static bool same_regions(const PlRegion *a, const PlRegion *b, PlMap *mapping)
{
    const PlBlock *left = a->first, *right = b->first;
    for (; left && right; left = left->next, right = right->next)
        pl_map_set(mapping, left, right);
    if (left || right)
        return false;
    for (left = a->first, right = b->first; left; left = left->next, right = right->next)
        if (!pl_blocks_equivalent(left, right, mapping))
            return false;
    return true;
}

bool pl_ops_have_same_form(const PlOp *a, const PlOp *b)
{
    if (a->info != b->info || a->attrs != b->attrs || a->num_operands != b->num_operands ||
        a->num_results != b->num_results || a->num_regions != b->num_regions ||
        a->num_successors != b->num_successors)
        return false;
    for (uint32_t i = 0; i < a->num_props; i++)
        if (pl_op_props(a)[i] != pl_op_props(b)[i])
            return false;
    for (uint32_t i = 0; i < a->num_results; i++)
        if (pl_op_result_type(a, i) != pl_op_result_type(b, i))
            return false;
    return true;
}

bool pl_ops_equivalent(const PlOp *a, const PlOp *b, PlMap *mapping)
{
    if (!pl_ops_have_same_form(a, b) || !same_operands(a, b, mapping))
        return false;
    for (uint32_t i = 0; mapping && i < a->num_results; i++)
        pl_map_set(mapping, pl_op_result(a, i), pl_op_result(b, i));
    if (!a->num_regions)
        return true;
    PL_AUTO_MAP PlMap local = {0};
    for (uint32_t i = 0; i < a->num_regions; i++)
        if (!same_regions(pl_op_region(a, i), pl_op_region(b, i), mapping ?: &local))
            return false;
    return true;
}

bool pl_blocks_equivalent(const PlBlock *a, const PlBlock *b, PlMap *mapping)
{
    if (a->args.len != b->args.len)
        return false;
    PL_EACH (i, a->args) {
        if (pl_block_arg(a, i)->type != pl_block_arg(b, i)->type)
            return false;
        pl_map_set(mapping, pl_block_arg(a, i), pl_block_arg(b, i));
    }
    const PlOp *left = a->first, *right = b->first;
    for (; left && right; left = left->next, right = right->next)
        if (!pl_ops_equivalent(left, right, mapping))
            return false;
    return !left && !right;
}
