/* --affine-scalrep: forwards stores and loads to later loads, and erases stores that nothing reads.
 * Each access looks up the earlier ones of its place, and looks for a conflict in between. */
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "plumb/loop_rewrites.h"
#include "support/hash.h"
#include "support/vec.h"
#include "transform/loop/rewrite.h"
#include "transform/loop/subscript.h"

/* How far to search, which keeps the time linear. */
enum { MAX_EARLIER = 16, MAX_BETWEEN = 4096 };
/* The searches of a function share an allowance of steps, to which each access adds. */
enum { FREE_STEPS = 1 << 21, STEPS_PER_ACCESS = 256, STEPS_PER_COMPARISON = 8 };

typedef struct Seen {
    /* NULL once erased. */
    PlOp *op;
    /* One more than the position of the one before with the same hash, or 0. */
    size_t previous;
} Seen;

typedef struct Replacer {
    PlAliases *aliases;
    PL_VEC(Seen) seen;
    /* From the hash of a place to what the next access of it has as `previous`. */
    PlMap latest;
    int64_t allowance;
    bool changed;
    /* Then a symbol may have become a dimension, and the IR is not valid until that is mended. */
    bool forwarded_index;
    /* Something was put off, because the guard cannot copy IR that is not valid. */
    bool awaits_guard;
} Replacer;

/* What a plain load yields or a plain store takes; NULL for any other op. */
static PlValue *moved_value(const PlOp *op)
{
    if (!pl_is_plain_access(op))
        return NULL;
    return op->num_results ? pl_op_result(op, 0) : pl_op_operand(op, 0);
}

static PlAccess access_of(PlAliases *aliases, const PlOp *op)
{
    PlAccesses accesses = {0};
    pl_op_own_accesses(aliases, op, &accesses);
    return accesses.data[0];
}

/* Equal subscripts have equal values at an arbitrary point, however they are spelt. */
static const void *hash_place(const PlAccess *access)
{
    PlApplied place = pl_affine_compose((PlApplied){access->map, access->operands});
    PlInts point = PL_ZEROS(PlInts, place.operands.len), subscripts;
    PL_EACH (i, point)
        point.data[i] = (int64_t)(pl_hash_mix(0, place.operands.data[i]->id) >> 44) + 1;
    uint64_t hash = pl_hash_mix(0, access->memref->id);
    if (pl_map_evaluate(place.map, point, &subscripts))
        PL_EACH (i, subscripts)
            hash = pl_hash_mix(hash, (uint64_t)subscripts.data[i]);
    return (const void *)(uintptr_t)(hash | 1);
}

/* The outermost op around `op` within `region` that may run it several times, or else `op`. NULL if
 * `region` does not hold `op`, or there is no telling when `op` runs. */
static PlOp *repeating_ancestor(PlOp *op, const PlRegion *region, PlBlock **block)
{
    PlOp *repeating = op;
    while (op->block->region != region) {
        bool has_branches = !pl_region_has_one_block(op->block->region);
        op = pl_op_parent(op);
        if (!pl_op_has(op, PL_NESTED_EFFECTS) ||
            pl_op_has(op, PL_ISOLATED | PL_GRAPH_REGIONS | PL_QUALIFIES_BODY))
            return NULL;
        if (has_branches || pl_op_has(op, PL_LOOP))
            repeating = op;
    }
    *block = op->block;
    return repeating;
}

/* The op after `op` on the way to `last`, which leads through one branch of a condition. */
static PlOp *next_towards(const PlOp *op, const PlOp *last, const PlOp *root)
{
    bool is_condition = op->kind == PL_AFFINE_IF || op->kind == PL_SCF_IF;
    PlOp *taken = is_condition && last ? pl_op_ancestor_in(last, pl_op_region(op, 1)) : NULL;
    return taken ? taken->block->first : pl_op_next_nested(op, root);
}

/* Whether any op from `first` up to `end` has one of `effects` on the elements of `access`. If
 * `last` is given, only those count that can run on the way to it. */
static PlVerdict check_between(Replacer *replacer, const PlAccess *access, PlOp *first,
                               const PlOp *end, const PlOp *last, uint32_t effects)
{
    PlAliases *aliases = replacer->aliases;
    const PlOp *root = pl_op_parent(access->op);
    PlOps suspects = {0};
    PlAccesses accesses = {0};
    int steps = 0;
    for (PlOp *op = first; op != end; op = next_towards(op, last, root)) {
        if (++steps > MAX_BETWEEN || --replacer->allowance < 0)
            return (PlVerdict){PL_ILLEGAL, access->op, op, .is_undecided = true};
        accesses.len = 0;
        pl_op_own_accesses(aliases, op, &accesses);
        PL_EACH (i, accesses) {
            if (!(accesses.data[i].effects & effects))
                continue;
            replacer->allowance -= STEPS_PER_COMPARISON;
            PlAlias alias = pl_accesses_alias(aliases, access, &accesses.data[i], PL_SAME_TURN);
            if (alias == PL_MUST_ALIAS)
                return (PlVerdict){PL_ILLEGAL, access->op, op};
            if (alias != PL_APART)
                PL_PUSH(suspects, op);
        }
    }
    if (!suspects.len)
        return (PlVerdict){PL_LEGAL};
    PlOp *anchor = access->op;
    return pl_check_reordering(aliases, &(PlReordering){anchor, {{&anchor, 1}}, {suspects}});
}

static bool allows(Replacer *replacer, PlVerdict verdict, const PlOp *op, const char *action)
{
    bool must_wait = verdict.legality == PL_LEGAL_IF_ARGS_APART && replacer->forwarded_index;
    replacer->awaits_guard |= must_wait;
    return !must_wait && pl_verdict_allows(replacer->aliases, verdict, op, action);
}

typedef enum Outcome { UNRELATED, BLOCKED, DONE } Outcome;

/* Replaces `load` by the value of an earlier access of its place, if that runs before it. */
static Outcome forward(Replacer *replacer, const PlAccess *earlier, PlOp *load)
{
    const PlBlock *home = earlier->op->block;
    PlBlock *block;
    PlOp *last = repeating_ancestor(load, home->region, &block);
    if (!last || (block != home && !pl_block_is_entry(home)))
        return UNRELATED;
    if (block != home)
        last = home->region->last->last;
    const PlOp *end = pl_op_next_outside(last, pl_block_parent(home));
    PlVerdict verdict =
        check_between(replacer, earlier, earlier->op->next, end, last, PL_WRITES | PL_FREES);
    if (!allows(replacer, verdict, load, "forward a value to this load"))
        return BLOCKED;
    PlValue *value = moved_value(earlier->op);
    replacer->forwarded_index |= value->type->kind == PL_TYPE_INDEX;
    pl_op_replace(load, PL_VALUES(value));
    return DONE;
}

/* Erases an earlier store to the place of `later`, if that always runs after it. */
static Outcome overwrite(Replacer *replacer, PlOp *store, const PlAccess *later)
{
    PlBlock *block;
    PlOp *first = repeating_ancestor(store, later->op->block->region, &block);
    if (!first || block != later->op->block)
        return UNRELATED;
    PlVerdict verdict = check_between(replacer, later, first, later->op, NULL, PL_READS);
    if (!allows(replacer, verdict, store, "erase this store"))
        return BLOCKED;
    pl_op_erase(store);
    return DONE;
}

static void visit_access(Replacer *replacer, PlOp *op)
{
    PL_SCRATCH_SCOPE;
    PlAccess access = access_of(replacer->aliases, op);
    if (!access.map || pl_op_has(pl_op_parent(op), PL_GRAPH_REGIONS | PL_QUALIFIES_BODY))
        return;
    replacer->allowance += STEPS_PER_ACCESS;
    const void *hash = hash_place(&access);
    size_t latest = (uintptr_t)pl_map_get(&replacer->latest, hash), at = latest;
    Outcome outcome = UNRELATED;
    for (int steps = 0; at && steps < MAX_EARLIER && outcome != BLOCKED; steps++) {
        Seen *seen = &replacer->seen.items[at - 1];
        at = seen->previous;
        if (!seen->op || moved_value(seen->op)->type != moved_value(op)->type ||
            (seen->op->num_results && !op->num_results))
            continue;
        PlAccess earlier = access_of(replacer->aliases, seen->op);
        if (pl_accesses_alias(replacer->aliases, &earlier, &access, PL_SAME_TURN) != PL_MUST_ALIAS)
            continue;
        bool is_load = op->num_results;
        outcome =
            is_load ? forward(replacer, &earlier, op) : overwrite(replacer, seen->op, &access);
        if (outcome != DONE)
            continue;
        replacer->changed = true;
        if (is_load)
            return;
        seen->op = NULL;
    }
    PL_VEC_PUSH(replacer->seen, (Seen){op, latest});
    pl_map_set(&replacer->latest, hash, (void *)(uintptr_t)replacer->seen.len);
}

static bool erase_if_only_written(PlOp *alloc)
{
    PlValue *buffer = pl_op_result(alloc, 0);
    PL_EACH_USE (use, buffer) {
        bool is_store = moved_value(use->op) && !use->op->num_results && pl_use_index(use) == 1;
        if (!is_store && use->op->kind != PL_MEMREF_DEALLOC)
            return false;
    }
    while (buffer->uses)
        pl_op_erase(buffer->uses->op);
    pl_op_erase(alloc);
    return true;
}

bool pl_replace_scalars(PlAliases *aliases, PlOp *root)
{
    PL_SCRATCH_SCOPE;
    Replacer replacer = {aliases, .allowance = FREE_STEPS};
    PlOps buffers = {0};
    for (PlOp *op = pl_op_next_nested(root, root), *next; op; op = next) {
        next = (pl_op_has(op, PL_ISOLATED) ? pl_op_next_outside : pl_op_next_nested)(op, root);
        if (op->kind == PL_MEMREF_ALLOC || op->kind == PL_MEMREF_ALLOCA)
            PL_PUSH(buffers, op);
        else if (moved_value(op))
            visit_access(&replacer, op);
    }
    PL_EACH (i, buffers)
        replacer.changed |= erase_if_only_written(buffers.data[i]);
    if (replacer.forwarded_index)
        pl_demote_symbols(root);
    pl_vec_free(&replacer.seen);
    pl_map_free(&replacer.latest);
    if (replacer.awaits_guard && pl_assume_arguments_apart(aliases))
        pl_replace_scalars(aliases, root);
    return replacer.changed;
}

static PlPassResult replace_in(const void *data, PlOp *function, PlAliases *aliases)
{
    return pl_changed_if(pl_replace_scalars(aliases, function));
}

static PlPassResult run_scalrep(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, replace_in, run);
}

const PlPassDef pl_affine_scalrep_pass = {
    .name = "affine-scalrep",
    .summary = "Forward stores and loads to later loads, and erase stores that nothing reads.",
    .anchor = "func.func",
    .run_all = run_scalrep,
};
