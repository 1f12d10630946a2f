/* --mem2reg: turns stack slots of one element into values.
 *
 * First each op whose regions store to a slot is made to carry its value, with loads and stores at
 * its borders. Every load is then reached by a store in its own region or before that region, and
 * block arguments are added, on demand, where several meet. */
#include "dialect/affine/affine.h"
#include "dialect/builtin/builtin.h"
#include "dialect/cf/cf.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "dialect/ub/ub.h"
#include "rewrite/isolated.h"
#include "rewrite/rewriter.h"

#include <stdlib.h>

/* What gives a slot its contents: a store, the allocation, or else the start of a block. */
typedef struct Source {
    PlOp *op;
    PlBlock *block;
    /* What each edge to the block brings, and the one source that they all turn out to be. */
    PL_LIST(struct Source *) incoming;
    struct Source *same;
    uint32_t rank;
    PlValue *value;
} Source;

typedef PL_LIST(Source *) Sources;

typedef struct Slot {
    PlOp *alloca;
    PlType *type;
    /* Its allocation, loads and stores, with definitions before uses. */
    PlOps accesses;
    /* For each of them, what a load reads. */
    Source **sources;
} Slot;

typedef PL_LIST(Slot *) Slots;

typedef struct BlockState {
    /* For `slot`, the latest source seen in the block. */
    const Slot *slot;
    Source *latest;
    uint32_t rank;
    /* One for each new argument. */
    Sources joins;
} BlockState;

typedef struct Promoter {
    PlRewriter *rw;
    Slots slots;
    /* By value id, up to `num_values`. */
    Slot **by_value;
    uint32_t num_values;
    /* By op id: the slots that its regions store to. */
    Slots *written;
    PlOps writers;
    BlockState *blocks;
    uint32_t num_ranked;
    PlBlocks joined;
} Promoter;

/* Loads and stores at the borders of regions are casts, which take any type. */
static bool is_load(const PlOp *op)
{
    return op->num_results == 1;
}

static bool is_plain_access(const PlUse *use, PlType *type)
{
    const PlOp *op = use->op;
    switch (op->kind) {
    case PL_MEMREF_LOAD:
    case PL_AFFINE_LOAD:
        return true;
    case PL_MEMREF_STORE:
    case PL_AFFINE_STORE:
        return pl_use_index(use) == 1;
    case PL_LLVM_LOAD:
    case PL_LLVM_STORE:
        if (pl_op_attr(op, "volatile_") || pl_use_index(use) != op->num_operands - 1)
            return false;
        return (is_load(op) ? pl_op_result_type(op, 0) : pl_op_operand_type(op, 0)) == type;
    default:
        return false;
    }
}

/* NULL unless `op` allocates one element on the stack. */
static PlType *slot_type(const PlOp *op)
{
    if (op->kind == PL_LLVM_ALLOCA)
        return pl_op_attr(op, "elem_type")->type;
    if (op->kind != PL_MEMREF_ALLOCA || pl_shape_count(pl_op_result_type(op, 0)->shape) != 1)
        return NULL;
    return pl_op_result_type(op, 0)->element;
}

/* The op that keeps `alloca` in memory, or NULL. */
static const PlOp *find_obstacle(const PlOp *alloca, PlType *type)
{
    const PlOp *home = pl_op_parent(alloca);
    if (!home->info->dialect || pl_op_has(home, PL_GRAPH_REGIONS))
        return home;
    PL_EACH_USE (use, pl_op_result(alloca, 0)) {
        if (!is_plain_access(use, type))
            return use->op;
        for (const PlOp *op = pl_op_parent(use->op); op != home; op = pl_op_parent(op)) {
            /* Terminators are checked once, for the whole function. */
            bool is_understood = is_load(use->op) ? pl_op_has(op, PL_NESTED_EFFECTS) &&
                                                        !pl_op_has(op, PL_GRAPH_REGIONS)
                                                  : op->info->def->flow != NULL;
            if (!is_understood)
                return op;
        }
    }
    return NULL;
}

static void add_slot(Promoter *promoter, PlOp *alloca, PlType *type)
{
    Slot *slot = PL_SCRATCH(Slot, 1);
    *slot = (Slot){alloca, type};
    PL_PUSH(promoter->slots, slot);
    promoter->by_value[pl_op_result(alloca, 0)->id] = slot;
    PL_EACH_USE (use, pl_op_result(alloca, 0)) {
        if (is_load(use->op))
            continue;
        for (PlOp *op = pl_op_parent(use->op); op != pl_op_parent(alloca); op = pl_op_parent(op)) {
            Slots *written = &promoter->written[op->id];
            if (written->len && written->data[written->len - 1] == slot)
                break;
            if (!written->len)
                PL_PUSH(promoter->writers, op);
            PL_PUSH(*written, slot);
        }
    }
}

/* Carrying slots through regions */

static void store_all(PlBuilder *builder, Slots slots, PlValues values)
{
    PL_EACH (i, slots)
        PL_BUILD(builder, PL_BUILTIN_UNREALIZED_CONVERSION_CAST,
                 .operands = PL_VALUES(values.data[values.len - slots.len + i],
                                       pl_op_result(slots.data[i]->alloca, 0)));
}

static void pass_all(PlRewriter *rw, PlOp *source, Slots slots)
{
    PlBuilder builder = pl_builder_before(source);
    PlValues values = PL_ZEROS(PlValues, slots.len);
    PL_EACH (i, slots)
        values.data[i] =
            PL_BUILD_VALUE(&builder, PL_BUILTIN_UNREALIZED_CONVERSION_CAST,
                           .operands = PL_VALUES(pl_op_result(slots.data[i]->alloca, 0)),
                           .results = PL_TYPES(slots.data[i]->type));
    pl_flow_pass_more(rw, source, values);
}

static void carry(PlRewriter *rw, PlOp *op, Slots slots)
{
    PL_SCRATCH_SCOPE;
    PlTypes types = PL_ZEROS(PlTypes, slots.len);
    PL_EACH (i, slots)
        types.data[i] = slots.data[i]->type;
    op = pl_op_carry_more(rw, op, types);
    PlBuilder builder = pl_builder_before(op);
    PlBundles bundles = pl_op_bundles(op);
    PL_EACH (i, bundles) {
        PL_EACH (j, bundles.data[i].sources)
            pass_all(rw, bundles.data[i].sources.data[j], slots);
        PL_EACH (j, bundles.data[i].blocks) {
            PlBlock *block = bundles.data[i].blocks.data[j];
            pl_builder_set_start(&builder, block);
            store_all(&builder, slots, block->args);
        }
    }
    pl_builder_set_after(&builder, op);
    store_all(&builder, slots, pl_op_results(op));
}

/* Finding what each load reads */

static void note_access(Promoter *promoter, PlOp *op, const PlValue *value)
{
    Slot *slot = value->id < promoter->num_values ? promoter->by_value[value->id] : NULL;
    if (slot)
        PL_PUSH(slot->accesses, op);
}

static void list_accesses(Promoter *promoter, const PlOp *parent)
{
    PL_EACH_REGION (region, parent) {
        PlBlocks blocks = pl_region_reachable_blocks(region);
        PL_EACH (i, blocks) {
            promoter->blocks[blocks.data[i]->id].rank = promoter->num_ranked++;
            PL_EACH_OP (op, blocks.data[i]) {
                if (op->num_results)
                    note_access(promoter, op, pl_op_result(op, 0));
                for (uint32_t j = 0; j < op->num_operands; j++)
                    note_access(promoter, op, pl_op_operand(op, j));
                if (op->num_regions && !pl_op_has(op, PL_ISOLATED))
                    list_accesses(promoter, op);
            }
        }
    }
}

static Source *set_latest(Promoter *promoter, const Slot *slot, const PlBlock *block,
                          Source *source)
{
    promoter->blocks[block->id].slot = slot;
    return promoter->blocks[block->id].latest = source;
}

/* What the slot holds after the accesses of `block` that have been seen. */
static Source *latest_in(Promoter *promoter, const Slot *slot, PlBlock *block, Sources *joins)
{
    const BlockState *state = &promoter->blocks[block->id];
    if (state->slot == slot)
        return state->latest;
    PlBlock *entry = block->region->first;
    if (block == entry)
        return set_latest(promoter, slot, block,
                          latest_in(promoter, slot, pl_block_parent(block)->block, joins));
    /* What the region starts with is known only now, while the walk is inside it. */
    if (block->region != slot->alloca->block->region)
        latest_in(promoter, slot, entry, joins);
    Source *join = PL_SCRATCH(Source, 1);
    *join = (Source){.block = block, .rank = state->rank};
    PL_PUSH(*joins, join);
    return set_latest(promoter, slot, block, join);
}

static Source *resolve(Source *source)
{
    Source *root = source;
    while (root->same)
        root = root->same;
    for (Source *next; source != root; source = next) {
        next = source->same;
        source->same = root;
    }
    return root;
}

static bool bypass_if_trivial(Source *join)
{
    Source *only = NULL;
    PL_EACH (i, join->incoming) {
        Source *source = resolve(join->incoming.data[i]);
        if (source == join || source == only)
            continue;
        if (only)
            return false;
        only = source;
    }
    join->same = only;
    return true;
}

static int compare_ranks(const void *a, const void *b)
{
    uint32_t left = (*(Source *const *)a)->rank, right = (*(Source *const *)b)->rank;
    return (left > right) - (left < right);
}

static void add_arguments(Promoter *promoter, const Slot *slot, Sources joins)
{
    qsort(joins.data, joins.len, sizeof *joins.data, compare_ranks);
    for (bool changed = true; changed;) {
        changed = false;
        PL_EACH (i, joins)
            changed |= !joins.data[i]->same && bypass_if_trivial(joins.data[i]);
    }
    PL_EACH (i, joins) {
        Source *join = joins.data[i];
        if (join->same)
            continue;
        join->value = pl_block_add_arg(join->block, slot->type, slot->alloca->loc);
        BlockState *state = &promoter->blocks[join->block->id];
        if (!state->joins.len)
            PL_PUSH(promoter->joined, join->block);
        PL_PUSH(state->joins, join);
    }
}

static void find_sources(Promoter *promoter, Slot *slot)
{
    Sources joins = {0};
    slot->sources = PL_SCRATCH(Source *, slot->accesses.len);
    PL_EACH (i, slot->accesses) {
        PlOp *op = slot->accesses.data[i];
        if (op != slot->alloca && is_load(op)) {
            slot->sources[i] = latest_in(promoter, slot, op->block, &joins);
            continue;
        }
        set_latest(promoter, slot, op->block, PL_SCRATCH(Source, 1))->op = op;
    }
    PL_EACH (i, joins) {
        Source *join = joins.data[i];
        for (const PlEdge *edge = join->block->edges; edge; edge = edge->next)
            PL_PUSH(join->incoming, latest_in(promoter, slot, edge->op->block, &joins));
    }
    if (joins.len)
        add_arguments(promoter, slot, joins);
}

/* Rewriting */

static PlValue *value_of(Source *source)
{
    source = resolve(source);
    PlType *type = source->op ? slot_type(source->op) : NULL;
    if (type && !source->value) {
        PlBuilder builder = pl_builder_before(source->op);
        source->value =
            source->op->kind == PL_LLVM_ALLOCA
                ? PL_BUILD_VALUE(&builder, PL_LLVM_MLIR_UNDEF, .results = PL_TYPES(type))
                : pl_build_poison(&builder, type);
    }
    return source->value ?: pl_op_operand(source->op, 0);
}

static void pass_to_joins(Promoter *promoter)
{
    PL_AUTO_MAP PlMap targets_by_branch = {0};
    PlOps branches = {0};
    PL_EACH (i, promoter->joined) {
        const PlBlock *block = promoter->joined.data[i];
        Sources joins = promoter->blocks[block->id].joins;
        uint32_t at = 0;
        for (const PlEdge *edge = block->edges; edge; edge = edge->next, at++) {
            PlTarget *targets = pl_map_get(&targets_by_branch, edge->op);
            if (!targets) {
                targets = pl_branch_targets(edge->op).data;
                pl_map_set(&targets_by_branch, edge->op, targets);
                PL_PUSH(branches, edge->op);
            }
            PL_EACH (j, joins)
                PL_PUSH(targets[pl_edge_index(edge)].operands,
                        value_of(joins.data[j]->incoming.data[at]));
        }
    }
    PL_EACH (i, branches) {
        PlOp *branch = branches.data[i];
        pl_branch_set_operands(
            branch, (PlTargets){pl_map_get(&targets_by_branch, branch), branch->num_successors});
    }
}

static void promote(Promoter *promoter, PlOp *root)
{
    PL_EACH (i, promoter->writers)
        carry(promoter->rw, promoter->writers.data[i],
              promoter->written[promoter->writers.data[i]->id]);
    promoter->blocks = PL_SCRATCH(BlockState, pl_store_limits(promoter->rw->store).blocks);
    list_accesses(promoter, root);
    PL_EACH (i, promoter->slots)
        find_sources(promoter, promoter->slots.data[i]);
    pass_to_joins(promoter);
    PL_EACH (i, promoter->slots) {
        const Slot *slot = promoter->slots.data[i];
        PL_EACH (j, slot->accesses)
            if (slot->sources[j])
                pl_value_replace_uses(pl_op_result(slot->accesses.data[j], 0),
                                      value_of(slot->sources[j]));
    }
    PL_EACH (i, promoter->slots)
        PL_EACH (j, promoter->slots.data[i]->accesses)
            pl_op_drop_references(promoter->slots.data[i]->accesses.data[j]);
    PL_EACH (i, promoter->slots)
        PL_EACH (j, promoter->slots.data[i]->accesses)
            pl_op_erase(promoter->slots.data[i]->accesses.data[j]);
}

static bool simplify_regions(PlRewriter *rw, PlOp *root, PlRegionSimplify level)
{
    bool changed = false;
    for (PlOp *op = root; op; op = pl_op_next_nested(op, root))
        PL_EACH_REGION (region, op)
            if (region->first != region->last && region->store == rw->store)
                changed |= pl_simplify_region(rw, region, level);
    return changed;
}

/* Whether `root` has a slot, and no control flow that is not understood. */
static bool is_worth_trying(PlOp *root, bool *has_branches)
{
    bool has_slot = false;
    PL_EACH_OWN_OP (op, root) {
        if (op->num_successors
                ? !pl_is_known_branch(op)
                : op->num_regions && op->info->def->flow && !pl_op_has_region_flow(op))
            return false;
        has_slot |= slot_type(op) != NULL;
        *has_branches |= op->block->next != NULL;
    }
    return has_slot;
}

/* A promoted slot that held the address of another may let that one be promoted in turn. */
static bool promote_all(PlRewriter *rw, PlOp *root, bool *may_free_more)
{
    PL_SCRATCH_SCOPE;
    PlIdLimits limits = pl_store_limits(rw->store);
    Promoter promoter = {.rw = rw,
                         .by_value = PL_SCRATCH(Slot *, limits.values),
                         .num_values = limits.values,
                         .written = PL_SCRATCH(Slots, limits.ops)};
    bool is_address_stored = false;
    PL_EACH_OWN_OP (op, root) {
        PlType *type = slot_type(op);
        const PlOp *obstacle = type ? find_obstacle(op, type) : NULL;
        if (obstacle) {
            pl_op_remark(op, "stays in memory because of a '%s'", pl_op_name(obstacle));
            is_address_stored |=
                obstacle->kind == PL_LLVM_STORE || obstacle->kind == PL_MEMREF_STORE;
        } else if (type) {
            add_slot(&promoter, op, type);
        }
    }
    *may_free_more = is_address_stored && promoter.slots.len;
    if (promoter.slots.len)
        promote(&promoter, root);
    return promoter.slots.len;
}

static PlPassResult promote_in(void *data, PlOp *root)
{
    enum { MAX_ROUNDS = 8 };
    bool has_branches = false, may_free_more = true;
    if (!is_worth_trying(root, &has_branches))
        return PL_UNCHANGED;
    PlRewriter rw;
    pl_rewriter_init(&rw, root);
    bool changed = has_branches && simplify_regions(&rw, root, PL_SIMPLIFY_DISABLED);
    for (int round = 0; may_free_more && round < MAX_ROUNDS; round++)
        changed |= promote_all(&rw, root, &may_free_more);
    pl_rewriter_free(&rw);
    if (changed && has_branches && pl_pass_bool(data, "region-simplify")) {
        pl_rewriter_init(&rw, root);
        simplify_regions(&rw, root, PL_SIMPLIFY_NORMAL);
        pl_rewriter_free(&rw);
    }
    return changed ? PL_CHANGED : PL_UNCHANGED;
}

static PlPassResult run_mem2reg(const PlPassRun *run, PlOp *root)
{
    return pl_for_each_isolated(root, promote_in, (void *)run);
}

static const PlPassOption options[] = {
    {"region-simplify", PL_OPTION_BOOL, "true", "Then erase the block arguments that are dead."},
    {0},
};

const PlPassDef pl_mem2reg_pass = {
    .name = "mem2reg",
    .summary = "Turn stack slots of one element into values, across branches and regions.",
    .options = options,
    .run = run_mem2reg,
};
