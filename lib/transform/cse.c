/* --cse: replaces an op by an equivalent one that dominates it, and erases dead ops. */
#include "plumb/dominance.h"
#include "rewrite/isolated.h"
#include "support/hash.h"
#include "support/vec.h"

typedef struct Known {
    PlOp *op;
    uint64_t hash;
    /* The previous entry in the same bucket, plus one. */
    uint32_t older;
    /* How many writes had been seen. A read is good until the next one. */
    uint32_t writes;
} Known;

/* A hash table that forgets in the reverse of the order it learnt. */
typedef struct Cse {
    PlDominance *dominance;
    uint32_t *buckets;
    uint64_t mask;
    PL_VEC(Known) known;
    /* Entries below this are out of sight, inside an op that may be isolated. */
    size_t visible_from;
    uint32_t writes;
    bool changed;
} Cse;

static void forget_from(Cse *cse, size_t count)
{
    while (cse->known.len > count) {
        Known entry = PL_VEC_POP(cse->known);
        cse->buckets[entry.hash & cse->mask] = entry.older;
    }
}

static uint64_t hash_op(const PlOp *op)
{
    uint64_t hash = pl_op_shape_hash(op);
    for (const PlOp *at = op; at;
         at = at == op ? pl_op_next_nested(at, op) : pl_op_next_outside(at, op)) {
        for (uint32_t i = 0; i < at->num_operands; i++) {
            const PlValue *value = pl_op_operand(at, i);
            if (at == op || pl_block_parent(pl_value_block(value)) != op)
                hash += pl_hash_pointer(pl_op_has(at, PL_COMMUTATIVE) ? 0 : i, value);
        }
    }
    return hash;
}

static void merge(Cse *cse, PlOp *op, bool reads)
{
    uint32_t writes = reads ? cse->writes : 0;
    uint64_t hash = hash_op(op);
    if (reads)
        hash = pl_hash_pointer(hash + writes, op->block);
    uint32_t *bucket = &cse->buckets[hash & cse->mask];
    for (uint32_t at = *bucket; at > cse->visible_from; at = cse->known.items[at - 1].older) {
        const Known *entry = &cse->known.items[at - 1];
        if (entry->hash != hash || entry->writes != writes ||
            (reads && entry->op->block != op->block) || !pl_ops_equivalent(entry->op, op, NULL))
            continue;
        for (uint32_t i = 0; i < op->num_results; i++)
            pl_value_replace_uses(pl_op_result(op, i), pl_op_result(entry->op, i));
        pl_op_erase(op);
        cse->changed = true;
        return;
    }
    PL_VEC_PUSH(cse->known, (Known){op, hash, *bucket, writes});
    *bucket = (uint32_t)cse->known.len;
}

static void visit_region(Cse *cse, const PlRegion *region);

static void visit_op(Cse *cse, PlOp *op)
{
    if (pl_op_is_unused(op) && pl_op_is_removable(op)) {
        pl_op_erase(op);
        cse->changed = true;
        return;
    }
    if (!pl_op_has(op, PL_ISOLATED | PL_QUALIFIES_BODY)) {
        size_t visible_from = cse->visible_from;
        if (!op->info->dialect)
            cse->visible_from = cse->known.len;
        PL_EACH_REGION (region, op)
            visit_region(cse, region);
        cse->visible_from = visible_from;
    }
    /* The writes of nested ops are counted already. */
    if (!op->num_results && pl_op_has(op, PL_NESTED_EFFECTS) && !pl_op_has(op, PL_QUALIFIES_BODY) &&
        !op->info->effects)
        return;
    uint32_t effects = pl_op_effects(op);
    if (effects & (PL_WRITES | PL_FREES | PL_UNKNOWN_EFFECT))
        cse->writes++;
    else if (op->num_results && !(effects & PL_ALLOCATES))
        merge(cse, op, effects != 0 || pl_op_has(op, PL_BINDING));
}

static void visit_block(Cse *cse, const PlBlock *block)
{
    PL_EACH_OP_SAFE (op, block)
        visit_op(cse, op);
}

static void visit_dominator_tree(Cse *cse, const PlRegion *region)
{
    typedef struct {
        const PlBlock *block;
        size_t known_at_end;
    } Scope;

    PL_AUTO_VEC PL_VEC(Scope) scopes = {0};
    cse->dominance = cse->dominance ?: pl_dominance_create();
    PlBlocks order = pl_dominator_order(cse->dominance, region);
    PL_EACH (i, order) {
        const PlBlock *dominator = pl_block_immediate_dominator(cse->dominance, order.data[i]);
        while (scopes.len && PL_VEC_LAST(scopes).block != dominator)
            scopes.len--;
        if (scopes.len)
            forget_from(cse, PL_VEC_LAST(scopes).known_at_end);
        visit_block(cse, order.data[i]);
        PL_VEC_PUSH(scopes, (Scope){order.data[i], cse->known.len});
    }
}

static void visit_region(Cse *cse, const PlRegion *region)
{
    size_t outer = cse->known.len;
    if (pl_region_has_one_block(region))
        visit_block(cse, region->first);
    else if (region->first)
        visit_dominator_tree(cse, region);
    forget_from(cse, outer);
}

static PlPassResult eliminate_in(void *data, PlOp *root)
{
    size_t size = 16;
    while (size < pl_store_limits(pl_op_region(root, 0)->store).ops)
        size *= 2;
    Cse cse = {.buckets = PL_SCRATCH(uint32_t, size), .mask = size - 1};
    PL_EACH_REGION (region, root)
        visit_region(&cse, region);
    pl_vec_free(&cse.known);
    pl_dominance_destroy(cse.dominance);
    return cse.changed ? PL_CHANGED : PL_UNCHANGED;
}

static PlPassResult run_cse(const PlPassRun *run, PlOp *op)
{
    return pl_for_each_isolated(op, eliminate_in, NULL);
}

const PlPassDef pl_cse_pass = {
    .name = "cse",
    .summary = "Compute each repeated expression once.",
    .run = run_cse,
};
