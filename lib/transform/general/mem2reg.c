/* --mem2reg: turns stack slots of one element into values.
 *
 * First each op whose regions store to a slot is made to carry its value, with loads and stores at
 * its borders. Every load is then reached by a store in its own region or before that region, and
 * block arguments are added where several meet and a load needs the outcome. */
#include "dialect/affine/affine.h"
#include "dialect/builtin/builtin.h"
#include "dialect/cf/cf.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "dialect/ub/ub.h"
#include "rewrite/isolated.h"
#include "rewrite/rewriter.h"
#include "transform/general/joins.h"

/* What gives a slot its contents: a store, the allocation, or else the start of a block. */
typedef struct Source {
    PlOp *op;
    PlBlock *block;
    /* What each edge to the block brings, or else the one source that reaches it. */
    PL_LIST(struct Source *) incoming;
    struct Source *same;
    PlValue *value;
} Source;

typedef PL_LIST(Source *) Sources;

/* An allocation, a store, or a load with what it reads. */
typedef struct Access {
    PlOp *op;
    Source *read;
} Access;

typedef struct Slot {
    PlOp *alloca;
    PlType *type;
    /* Positions in the Promoter's `accesses`. */
    PlInts accesses;
    /* The blocks that give it a value, and the starts of those that need one. */
    PlBlocks writers;
    Sources starts;
} Slot;

typedef PL_LIST(Slot *) Slots;

typedef struct BlockState {
    /* For `slot`, the latest source seen in the block. */
    const Slot *slot;
    Source *latest;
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
    /* With definitions before uses. */
    PL_LIST(Access) accesses;
    PlDominance *dominance;
    PlJoins *joins;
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
    if (!slot)
        return;
    PL_PUSH(slot->accesses, promoter->accesses.len);
    PL_PUSH(promoter->accesses, (Access){op});
}

static void list_accesses(Promoter *promoter, const PlOp *parent)
{
    PL_EACH_REGION (region, parent) {
        PlBlocks blocks = pl_region_reachable_blocks(region);
        PL_EACH (i, blocks) {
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
static Source *latest_in(Promoter *promoter, Slot *slot, PlBlock *block)
{
    const BlockState *state = &promoter->blocks[block->id];
    if (state->slot == slot)
        return state->latest;
    PlBlock *entry = block->region->first;
    if (block == entry) {
        PL_PUSH(slot->writers, block);
        return set_latest(promoter, slot, block,
                          latest_in(promoter, slot, pl_block_parent(block)->block));
    }
    /* What the region starts with is known only now, while the walk is inside it. */
    if (block->region != slot->alloca->block->region)
        latest_in(promoter, slot, entry);
    Source *start = PL_SCRATCH(Source, 1);
    start->block = block;
    PL_PUSH(slot->starts, start);
    return set_latest(promoter, slot, block, start);
}

static Source *at_end_of(Promoter *promoter, Slot *slot, const PlBlock *block)
{
    return latest_in(promoter, slot, pl_joins_source(promoter->joins, block));
}

/* This may add further starts to the slot. */
static void trace_start(Promoter *promoter, Slot *slot, Source *start)
{
    PlBlock *block = start->block;
    if (!pl_is_join(promoter->joins, block)) {
        start->same =
            at_end_of(promoter, slot, pl_block_immediate_dominator(promoter->dominance, block));
        return;
    }
    for (const PlEdge *edge = block->edges; edge; edge = edge->next)
        PL_PUSH(start->incoming, at_end_of(promoter, slot, edge->op->block));
    start->value = pl_block_add_arg(block, slot->type, slot->alloca->loc);
    BlockState *state = &promoter->blocks[block->id];
    if (!state->joins.len)
        PL_PUSH(promoter->joined, block);
    PL_PUSH(state->joins, start);
}

static void find_sources(Promoter *promoter, PlOp *root, Slot *slot)
{
    PL_EACH (i, slot->accesses) {
        Access *access = &promoter->accesses.data[slot->accesses.data[i]];
        PlOp *op = access->op;
        if (op != slot->alloca && is_load(op)) {
            access->read = latest_in(promoter, slot, op->block);
        } else {
            set_latest(promoter, slot, op->block, PL_SCRATCH(Source, 1))->op = op;
            PL_PUSH(slot->writers, op->block);
        }
    }
    if (!slot->starts.len)
        return;
    PlBlocks readers = {0};
    PL_EACH (i, slot->starts)
        PL_PUSH(readers, slot->starts.data[i]->block);
    promoter->joins = promoter->joins ?: pl_joins_create(promoter->dominance, root);
    pl_joins_find(promoter->joins, slot->writers, readers);
    PL_EACH (i, slot->starts)
        trace_start(promoter, slot, slot->starts.data[i]);
}

/* Rewriting */

static PlValue *value_of(Source *source)
{
    while (source->same)
        source = source->same;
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
    promoter->dominance = pl_dominance_create();
    PL_EACH (i, promoter->slots)
        find_sources(promoter, root, promoter->slots.data[i]);
    pl_dominance_destroy(promoter->dominance);
    pass_to_joins(promoter);
    const Access *accesses = promoter->accesses.data;
    PL_EACH (i, promoter->accesses)
        if (accesses[i].read)
            pl_value_replace_uses(pl_op_result(accesses[i].op, 0), value_of(accesses[i].read));
    for (uint32_t i = promoter->accesses.len; i-- > 0;)
        pl_op_erase(accesses[i].op);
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
