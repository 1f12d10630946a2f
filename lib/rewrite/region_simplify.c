/* Clean-ups of a graph of blocks that no pattern on a single op can do. */
#include "rewrite/rewriter.h"
#include "support/address_map.h"
#include "support/hash.h"

/* Also ranks the others. */
static bool erase_unreachable(PlRewriter *rw, PlRegion *region)
{
    PlBlocks order = pl_region_reachable_blocks(region);
    uint32_t count = 0;
    PL_EACH_BLOCK (block, region)
        count++;
    PL_EACH (i, order)
        PL_VEC_AT(rw->ranks, order.data[i]->id) = i + 1;
    PlBlocks dead = count > order.len ? pl_region_unreachable_blocks(region) : (PlBlocks){0};
    PL_EACH (i, dead) {
        PL_EACH_OP (op, dead.data[i]) {
            pl_rewriter_will_change(rw, op);
            pl_op_drop_references(op);
        }
    }
    PL_EACH (i, dead)
        pl_rewriter_erase_block(rw, dead.data[i]);
    return dead.len;
}

/* The operand group that is exactly what `edge` passes, or NULL if its op cannot pass fewer. */
static const PlField *passed_group(const PlEdge *edge)
{
    const PlOp *branch = edge->op;
    if (!branch->info->def->successor_operands)
        return NULL;
    uint32_t successor = pl_edge_index(edge);
    PlFields successors = branch->info->fields[PL_FIELD_SUCCESSOR];
    if (successor >= successors.len || successors.data[successor].arity != PL_ONE ||
        successors.data[successor].variable_before)
        return NULL;
    PlSpan passed = branch->info->def->successor_operands(branch, successor);
    PlFields groups = branch->info->fields[PL_FIELD_OPERAND];
    PL_EACH (i, groups) {
        PlSpan span = pl_op_field_span(branch, &groups.data[i]);
        if (groups.data[i].arity == PL_VARIADIC && span.start == passed.start &&
            span.len == passed.len)
            return &groups.data[i];
    }
    return NULL;
}

static bool can_drop_args(const PlBlock *block)
{
    for (const PlEdge *edge = block->edges; edge; edge = edge->next)
        if (!passed_group(edge))
            return false;
    return !pl_block_is_entry(block);
}

/* Which of a region's own values something observable depends on. */
typedef struct Liveness {
    const PlRegion *region;
    PlAddressMap live;
    PL_VEC(const PlValue *) pending;
} Liveness;

static void mark(Liveness *liveness, const PlValue *value)
{
    if (pl_value_block(value)->region == liveness->region && pl_address_add(&liveness->live, value))
        PL_VEC_PUSH(liveness->pending, value);
}

static bool is_passed_on(const PlOp *op, uint32_t operand)
{
    /* With many successors the search would be quadratic, and their arguments stay anyway. */
    for (uint32_t i = 0; op->num_successors <= 2 && i < op->num_successors; i++) {
        if (!op->info->def->successor_operands)
            break;
        PlSpan span = op->info->def->successor_operands(op, i);
        if (operand - span.start < span.len)
            return true;
    }
    return false;
}

static void mark_op(Liveness *liveness, const PlOp *op)
{
    if (!pl_address_add(&liveness->live, op))
        return;
    for (const PlOp *at = op; at; at = pl_op_next_nested(at, op))
        for (uint32_t i = 0; i < at->num_operands; i++)
            if (at != op || !is_passed_on(op, i))
                mark(liveness, pl_op_operand(at, i));
}

static void find_live(Liveness *liveness)
{
    PL_EACH_BLOCK (block, liveness->region) {
        if (block->args.len && !can_drop_args(block))
            PL_EACH (i, block->args)
                mark(liveness, block->args.data[i]);
        PL_EACH_OP (op, block)
            if (!pl_op_is_removable(op))
                mark_op(liveness, op);
    }
    while (liveness->pending.len) {
        const PlValue *value = PL_VEC_POP(liveness->pending);
        if (!value->is_argument) {
            mark_op(liveness, pl_value_def(value));
            continue;
        }
        for (const PlEdge *edge = pl_value_block(value)->edges; edge; edge = edge->next) {
            const PlOpDef *def = edge->op->info->def;
            if (!def->successor_operands)
                continue;
            PlSpan span = def->successor_operands(edge->op, pl_edge_index(edge));
            mark(liveness, pl_op_operand(edge->op, span.start + value->index));
        }
    }
}

static bool drop_dead_args(PlRewriter *rw, PlBlock *block, PlAddressMap *live)
{
    PL_SCRATCH_SCOPE;
    bool *is_dead = PL_SCRATCH(bool, block->args.len), any = false;
    PL_EACH (i, block->args)
        any |= is_dead[i] = !*pl_address_flag(live, block->args.data[i]);
    if (!any)
        return false;
    for (const PlEdge *edge = block->edges; edge; edge = edge->next) {
        PlValues passed = pl_op_successor_operands(edge->op, pl_edge_index(edge));
        pl_rewriter_will_change(rw, edge->op);
        pl_op_set_field(edge->op, passed_group(edge), PL_WITHOUT(passed, is_dead));
    }
    pl_block_drop_args(block, 0, is_dead);
    return true;
}

static bool erase_dead_values(PlRewriter *rw, PlRegion *region)
{
    Liveness liveness = {.region = region};
    find_live(&liveness);
    bool changed = false;
    PlOps dead = {0};
    PL_EACH_BLOCK (block, region) {
        changed |= drop_dead_args(rw, block, &liveness.live);
        PL_EACH_OP (op, block)
            if (!*pl_address_flag(&liveness.live, op))
                PL_PUSH(dead, op);
    }
    PL_EACH (i, dead) {
        pl_rewriter_will_change(rw, dead.data[i]);
        pl_op_drop_references(dead.data[i]);
    }
    PL_EACH (i, dead)
        pl_rewriter_erase(rw, dead.data[i]);
    pl_address_map_free(&liveness.live);
    pl_vec_free(&liveness.pending);
    return changed || dead.len;
}

static bool is_used_elsewhere(const PlValue *value, const PlBlock *block)
{
    PL_EACH_USE (use, value)
        if (pl_op_ancestor_in(use->op, block->region)->block != block)
            return true;
    return false;
}

/* A hash for a block whose values stay inside it; 0 for any other. */
static uint64_t hash_closed_block(const PlBlock *block)
{
    uint64_t hash = 0;
    PL_EACH (i, block->args)
        if (is_used_elsewhere(block->args.data[i], block))
            return 0;
    PL_EACH_OP (op, block) {
        hash = pl_hash_mix(hash, pl_op_shape_hash(op));
        for (uint32_t i = 0; i < op->num_results; i++)
            if (is_used_elsewhere(pl_op_result(op, i), block))
                return 0;
        for (uint32_t i = 0; i < op->num_operands; i++)
            if (pl_value_block(pl_op_operand(op, i)) != block)
                hash += pl_hash_pointer(0, pl_op_operand(op, i));
        for (uint32_t i = 0; i < op->num_successors; i++)
            hash = pl_hash_pointer(hash, pl_op_successor(op, i));
    }
    return hash | 1;
}

static bool blocks_match(const void *item, const void *key)
{
    PL_AUTO_MAP PlMap mapping = {0};
    return pl_blocks_equivalent(item, key, &mapping);
}

static bool merge_identical_blocks(PlRewriter *rw, PlRegion *region)
{
    bool changed = false;
    PlTable distinct = {0};
    for (PlBlock *block = region->first->next, *next; block; block = next) {
        next = block->next;
        uint64_t hash = hash_closed_block(block);
        PlBlock *twin = hash ? pl_table_find(&distinct, hash, blocks_match, block) : NULL;
        if (!twin) {
            if (hash)
                pl_table_insert(&distinct, hash, block);
            continue;
        }
        pl_block_replace_edges(block, twin);
        pl_rewriter_erase_block(rw, block);
        changed = true;
    }
    pl_table_free(&distinct);
    return changed;
}

bool pl_simplify_region(PlRewriter *rw, PlRegion *region, PlRegionSimplify level)
{
    PL_SCRATCH_SCOPE;
    bool changed = erase_unreachable(rw, region);
    if (level != PL_SIMPLIFY_DISABLED)
        changed |= erase_dead_values(rw, region);
    if (level == PL_SIMPLIFY_AGGRESSIVE)
        changed |= merge_identical_blocks(rw, region);
    return changed;
}
