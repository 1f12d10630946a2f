/* The greedy driver: sweeps over an isolated op, folding and applying patterns, until one sweep
 * changes nothing. */
#include "rewrite/isolated.h"
#include "rewrite/rewriter.h"
#include "support/hash.h"

#include <stdlib.h>

enum { DEFAULT_SWEEPS = 10, REWRITES_PER_OP = 100, SPARE_REWRITES = 10000 };
/* An op with more operands and results is not looked at again for each of them that changes. */
enum { MAX_EAGER_VALUES = 32 };

typedef struct Entry {
    const PlPattern *pattern;
    PlOpKind root;
    size_t position;
} Entry;

struct PlPatternIndex {
    /* Sorted by root, then benefit, then position. */
    PL_VEC(Entry) entries;
    /* By op kind, where its entries start, plus one. */
    PL_VEC(uint32_t) starts;
};

static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    if (a->root != b->root)
        return a->root < b->root ? -1 : 1;
    if (a->pattern->benefit != b->pattern->benefit)
        return a->pattern->benefit > b->pattern->benefit ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

PlPatternIndex *pl_pattern_index_create(PlContext *ctx, const PlPatternSet *sets, size_t count)
{
    PlPatternIndex *index = pl_alloc(1, sizeof *index);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < sets[i].count; j++) {
            const PlPattern *pattern = &sets[i].patterns[j];
            PlOpKind root =
                pattern->root_name ? pl_op_kind_named(ctx, pattern->root_name) : pattern->root;
            if (root || !pattern->root_name)
                PL_VEC_PUSH(index->entries, (Entry){pattern, root, index->entries.len});
        }
    }
    if (index->entries.len)
        qsort(index->entries.items, index->entries.len, sizeof(Entry), compare_entries);
    for (size_t i = index->entries.len; i-- > 0;)
        PL_VEC_AT(index->starts, index->entries.items[i].root) = (uint32_t)i + 1;
    return index;
}

void pl_pattern_index_destroy(PlPatternIndex *index)
{
    if (!index)
        return;
    pl_vec_free(&index->entries);
    pl_vec_free(&index->starts);
    free(index);
}

typedef struct Job {
    const PlPatternIndex *patterns;
    PlGreedyOptions options;
} Job;

/* A constant that has its place, among others with the same key. */
typedef struct Constant {
    PlOp *op;
    struct Constant *next;
} Constant;

typedef struct Sweep {
    PlMap constants;
    PL_VEC(PlOp *) ops;
    /* Where the run of gathered constants at the start of an entry block ends. */
    PlOp *last_gathered;
    bool changed, has_branches, may_have_cycles;
} Sweep;

/* Keeps one op per constant, at the start of `home`. Returns false if `op` was a duplicate. */
static bool gather_constant(Sweep *sweep, PlOp *op, PlBlock *home)
{
    PlAttr *value = pl_op_props(op)[0];
    PlType *type = pl_op_result_type(op, 0);
    uintptr_t hash = pl_hash_mix(pl_hash_mix((uintptr_t)value, (uintptr_t)type), (uintptr_t)home);
    const void *key = (const void *)(hash | 1);
    Constant *first = value ? pl_map_get(&sweep->constants, key) : NULL;
    for (const Constant *known = first; known; known = known->next) {
        if (known->op->block == home && known->op->kind == op->kind &&
            pl_op_props(known->op)[0] == value && known->op->attrs == op->attrs &&
            pl_op_result_type(known->op, 0) == type) {
            pl_op_replace(op, PL_VALUES(pl_op_result(known->op, 0)));
            sweep->changed = true;
            return false;
        }
    }
    if (!value)
        return true;
    Constant *constant = PL_SCRATCH(Constant, 1);
    *constant = (Constant){op, first};
    pl_map_set(&sweep->constants, key, constant);
    if (op->block == home && (!op->prev || op->prev == sweep->last_gathered)) {
        sweep->last_gathered = op;
    } else {
        if (!sweep->last_gathered || sweep->last_gathered->block != home)
            sweep->last_gathered = op;
        pl_op_move(op, home, home->first);
        sweep->changed = true;
    }
    return true;
}

/* Only a module or an unknown op allows this. */
static bool is_used_early(const PlOp *op)
{
    for (uint32_t i = 0; op->num_operands && i < op->num_results; i++) {
        PL_EACH_USE (use, pl_op_result(op, i)) {
            const PlOp *user = pl_op_ancestor_in(use->op, op->block->region);
            if (user && user->block == op->block && !pl_op_is_before(op, user))
                return true;
        }
    }
    return false;
}

/* Lists the ops in `parent`, parents first. An unknown op may be isolated, so constants stay. */
static void collect(Sweep *sweep, PlOp *parent, PlBlock *home)
{
    PlOp *outer_last = sweep->last_gathered;
    bool is_home = !home || !parent->info->dialect;
    bool is_graph = pl_op_has(parent, PL_GRAPH_REGIONS) || !parent->info->dialect;
    PL_EACH_REGION (region, parent) {
        sweep->has_branches |= region->first != region->last;
        PL_EACH_BLOCK (block, region) {
            PlBlock *target = is_home ? region->first : home;
            PL_EACH_OP_SAFE (op, block) {
                if (pl_op_has(op, PL_CONSTANT) && !gather_constant(sweep, op, target))
                    continue;
                PL_VEC_PUSH(sweep->ops, op);
                sweep->may_have_cycles |= is_graph && is_used_early(op);
                if (op->num_regions && !pl_op_has(op, PL_ISOLATED))
                    collect(sweep, op, target);
            }
        }
    }
    if (is_home)
        sweep->last_gathered = outer_last;
}

/* Constants go to the right of a commutative op, so that folds and patterns look in one place. */
static bool move_constant_right(PlOp *op)
{
    if (!pl_op_has(op, PL_COMMUTATIVE) || op->num_operands != 2)
        return false;
    PlValue *lhs = pl_op_operand(op, 0), *rhs = pl_op_operand(op, 1);
    if (!pl_value_constant(lhs) || pl_value_constant(rhs))
        return false;
    pl_op_set_operand(op, 0, rhs);
    pl_op_set_operand(op, 1, lhs);
    return true;
}

static bool fold(PlRewriter *rw, PlOp *op)
{
    if (!op->info->def->fold || !op->num_results)
        return false;
    PlFolded *folded = PL_SCRATCH(PlFolded, op->num_results);
    if (!pl_op_fold(op, folded))
        return false;
    PlValues values = PL_ZEROS(PlValues, op->num_results);
    PL_EACH (i, values) {
        values.data[i] = pl_build_from_fold(&rw->builder, op->info->dialect, folded[i],
                                            pl_op_result_type(op, i));
        if (values.data[i])
            continue;
        while (i-- > 0)
            if (!folded[i].value)
                pl_rewriter_erase(rw, pl_value_def(values.data[i]));
        return false;
    }
    pl_rewriter_replace(rw, op, values);
    return true;
}

static bool simplify(PlRewriter *rw, const PlPatternIndex *index, PlOp *op, bool only_erase)
{
    if (op->num_operands + op->num_results > MAX_EAGER_VALUES && pl_rewriter_postpone(rw, op))
        return false;
    if (pl_op_is_unused(op) && pl_op_is_removable(op)) {
        pl_rewriter_erase(rw, op);
        return true;
    }
    if (only_erase)
        return false;
    PL_SCRATCH_SCOPE;
    PlBuilder at_op = pl_builder_before(op);
    at_op.listener = &rw->listener;
    rw->builder = at_op;
    bool swapped = move_constant_right(op);
    if (fold(rw, op))
        return true;
    size_t start = index && op->kind < index->starts.len ? index->starts.items[op->kind] : 0;
    for (size_t i = start - 1; start && i < index->entries.len; i++) {
        const PlPattern *pattern = index->entries.items[i].pattern;
        if (index->entries.items[i].root != op->kind)
            break;
        rw->builder = at_op;
        if (pattern->apply(rw, op))
            return true;
    }
    return swapped;
}

static bool simplify_regions(PlRewriter *rw, PlOp *parent, PlRegionSimplify level)
{
    bool changed = false;
    PL_EACH_REGION (region, parent) {
        if (region->first != region->last)
            changed |= pl_simplify_region(rw, region, level);
        PL_EACH_BLOCK (block, region)
            PL_EACH_OP (op, block)
                if (op->num_regions && !pl_op_has(op, PL_ISOLATED))
                    changed |= simplify_regions(rw, op, level);
    }
    return changed;
}

static bool sweep_once(PlRewriter *rw, PlOp *root, const Job *job)
{
    PL_SCRATCH_SCOPE;
    const PlGreedyOptions *options = &job->options;
    while (pl_rewriter_next(rw)) {
    }
    Sweep sweep = {0};
    collect(&sweep, root, NULL);
    for (size_t i = 0; i < sweep.ops.len; i++)
        pl_rewriter_queue(rw, sweep.ops.items[options->bottom_up ? i : sweep.ops.len - 1 - i]);
    int64_t budget =
        options->max_rewrites ?: (int64_t)sweep.ops.len * REWRITES_PER_OP + SPARE_REWRITES;
    pl_vec_free(&sweep.ops);
    pl_map_free(&sweep.constants);

    /* Folds and patterns need not expect cycles of values, which unreachable code may have too. */
    if (sweep.has_branches)
        sweep.changed |= simplify_regions(rw, root, PL_SIMPLIFY_DISABLED);
    for (PlOp *op; budget > 0 && (op = pl_rewriter_next(rw));) {
        if (simplify(rw, job->patterns, op, sweep.may_have_cycles)) {
            sweep.changed = true;
            budget--;
        }
    }
    if (sweep.has_branches)
        sweep.changed |= simplify_regions(rw, root, options->region_simplify);
    return sweep.changed;
}

static PlPassResult rewrite_isolated(void *data, PlOp *root)
{
    const Job *job = data;
    int64_t limit = job->options.max_iterations ?: DEFAULT_SWEEPS, sweeps = 0;
    PlRewriter rw;
    pl_rewriter_init(&rw, root);
    while (sweeps < limit && sweep_once(&rw, root, job))
        sweeps++;
    pl_rewriter_free(&rw);
    if (sweeps == limit && job->options.must_converge) {
        pl_op_error(root, "was still changing after %lld sweeps", (long long)limit);
        return PL_PASS_FAILED;
    }
    return sweeps ? PL_CHANGED : PL_UNCHANGED;
}

PlPassResult pl_rewrite_greedily(PlOp *root, const PlPatternIndex *patterns,
                                 const PlGreedyOptions *options)
{
    Job job = {patterns, options ? *options : (PlGreedyOptions){0}};
    return pl_for_each_isolated(root, rewrite_isolated, &job);
}
