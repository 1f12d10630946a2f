/* --loop-invariant-code-motion and --affine-loop-invariant-code-motion. */
#include "analysis/alias.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "plumb/loop_rewrites.h"
#include "transform/loop/rewrite.h"
#include "transform/loop/subscript.h"

/* How often each op that touches memory, and all that it holds, may be looked at in one loop. This
 * keeps the time linear. */
enum { MAX_VISITS = 256 };
/* The copies of a load in an unrolled body share one verdict. This many are remembered. */
enum { MAX_KNOWN_READS = 32 };
/* An op is looked at again in each loop that it leaves, and may gain a test each time. */
enum { MAX_LOOPS_AROUND = 32 };

typedef struct Rivals {
    PlOps ops;
    /* Their number, with all that they hold. */
    int64_t size;
} Rivals;

typedef struct KnownRead {
    const PlOp *op;
    PlVerdict verdict;
} KnownRead;

typedef struct Hoister {
    PlAliases *aliases;
    PlOp *loop;
    /* The ops of the body that touch memory, and those of them that write, once listed. */
    Rivals touching, writing;
    int64_t budget;
    KnownRead reads[MAX_KNOWN_READS];
    uint32_t num_reads;
    /* Whether the loop has a turn, once built. */
    PlValue *runs;
} Hoister;

static bool is_invariant(const PlOp *op, const PlOp *loop)
{
    for (const PlOp *at = op; at; at = pl_op_next_nested(at, op)) {
        for (uint32_t i = 0; i < at->num_operands; i++) {
            const PlValue *operand = pl_op_operand(at, i);
            if (pl_value_is_inside(operand, loop) && (at == op || !pl_value_is_inside(operand, op)))
                return false;
        }
    }
    return true;
}

/* Empty loops */

static PlLoopBounds scf_bounds(const PlOp *loop)
{
    if (loop->kind == PL_SCF_PARALLEL)
        return pl_scf_parallel_bounds(loop);
    if (loop->kind != PL_SCF_FOR)
        return (PlLoopBounds){0};
    return (PlLoopBounds){pl_op_operands_in(loop, (PlSpan){PL_FOR_LOWER, 1}),
                          pl_op_operands_in(loop, (PlSpan){PL_FOR_UPPER, 1})};
}

static bool is_counted(const PlOp *loop)
{
    return loop->kind == PL_AFFINE_FOR || loop->kind == PL_AFFINE_PARALLEL ||
           loop->kind == PL_SCF_FOR || loop->kind == PL_SCF_PARALLEL;
}

/* By the constant bounds of the loops around, as in a triangular nest. */
static bool is_never_empty(const PlOp *loop)
{
    PlAffineRange range = pl_loop_range(loop);
    PL_EACH (i, range.lower.map->exprs) {
        PlBounds start = pl_subscript_bounds(range.lower, i);
        if (start.min < INT32_MIN || start.max > INT32_MAX)
            return false;
    }
    PlApplied lengths = pl_bound_add(range.upper, -1, range.lower);
    PL_EACH (i, lengths.map->exprs)
        if (pl_subscript_bounds(lengths, i).min <= 0)
            return false;
    return true;
}

static bool surely_runs(const PlOp *loop, const PlRegion *region)
{
    uint64_t count;
    if (loop->kind == PL_AFFINE_FOR)
        return pl_affine_for_trip_count(loop, &count) ? count > 0 : is_never_empty(loop);
    if (loop->kind == PL_SCF_FOR)
        return pl_scf_for_trip_count(loop, &count) && count > 0;
    if (!is_counted(loop))
        return loop->kind == PL_SCF_WHILE && region == pl_op_region(loop, 0);
    PlAffineRanges ranges = pl_loop_ranges(loop);
    PlLoopBounds bounds = scf_bounds(loop);
    int64_t lower, upper;
    PL_EACH (i, ranges)
        if (!pl_map_constant(ranges.data[i].lower.map, &lower) ||
            !pl_map_constant(ranges.data[i].upper.map, &upper) || lower >= upper)
            return false;
    PL_EACH (i, bounds.lower)
        if (!pl_value_int(bounds.lower.data[i], &lower) ||
            !pl_value_int(bounds.upper.data[i], &upper) || lower >= upper)
            return false;
    return true;
}

/* It compares the bounds, as their difference could overflow. */
static PlValue *build_runs(PlBuilder *builder, const PlOp *loop)
{
    PlAffineRanges ranges = pl_loop_ranges(loop);
    PlLoopBounds bounds = scf_bounds(loop);
    PL_EACH (i, ranges) {
        PL_PUSH(bounds.lower, pl_build_extremum(builder, PL_AFFINE_MAX, ranges.data[i].lower));
        PL_PUSH(bounds.upper, pl_build_extremum(builder, PL_AFFINE_MIN, ranges.data[i].upper));
    }
    bool is_unsigned = loop->kind == PL_SCF_FOR && pl_scf_for_is_unsigned(loop);
    PlValue *runs = NULL;
    PL_EACH (i, bounds.lower) {
        PlValue *one = pl_build_cmpi(builder, is_unsigned ? PL_CMPI_ULT : PL_CMPI_SLT,
                                     bounds.lower.data[i], bounds.upper.data[i]);
        runs = runs ? pl_build_binary(builder, PL_ARITH_ANDI, runs, one) : one;
    }
    return runs;
}

/* Plain arithmetic is not worth a test, and an index that it yields may have to stay a symbol. */
static bool suits_test(const PlOp *op, uint32_t effects)
{
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlType *type = pl_op_result_type(op, i);
        if (!pl_zero_attr(type) || (!effects && type->kind == PL_TYPE_INDEX))
            return false;
    }
    return effects || op->num_regions;
}

/* Where the loop is empty, the results are poison that nothing looks at. */
static void hoist_under_test(Hoister *hoister, PlOp *op)
{
    PlBuilder builder = pl_builder_before(hoister->loop);
    builder.loc = op->loc;
    if (!hoister->runs)
        hoister->runs = build_runs(&builder, hoister->loop);
    PlOp *test = pl_build_scf_if(&builder, hoister->runs, pl_op_result_types(op), op->num_results);
    for (uint32_t i = 0; i < op->num_results; i++)
        pl_value_replace_uses(pl_op_result(op, i), pl_op_result(test, i));
    PlBuilder branch = pl_builder_inside(&builder, test, 0);
    pl_op_move(op, branch.block, NULL);
    pl_build_scf_yield(&branch, pl_op_results(op));
    if (!op->num_results)
        return;
    branch = pl_builder_inside(&builder, test, 1);
    PlValues poison = {0};
    for (uint32_t i = 0; i < op->num_results; i++)
        PL_PUSH(poison, pl_build_poison(&branch, pl_op_result_type(op, i)));
    pl_build_scf_yield(&branch, poison);
}

/* Memory */

static void add_rival(Rivals *rivals, PlOp *op)
{
    PL_PUSH(rivals->ops, op);
    rivals->size += (int64_t)pl_count_ops(op, SIZE_MAX);
}

static void list_memory_ops(Hoister *hoister)
{
    PL_EACH_REGION (region, hoister->loop) {
        PL_EACH_OP (op, region->first) {
            uint32_t effects = pl_op_effects(op);
            if (effects)
                add_rival(&hoister->touching, op);
            if (effects & ~(uint32_t)(PL_READS | PL_ALLOCATES))
                add_rival(&hoister->writing, op);
        }
    }
    hoister->budget = hoister->touching.size * MAX_VISITS;
}

static PlVerdict check_against(const Hoister *hoister, PlOp *op, PlOps rivals)
{
    PL_SCRATCH_SCOPE;
    PlOps others = {0};
    PL_EACH (i, rivals)
        if (rivals.data[i] != op && pl_op_parent(rivals.data[i]) == hoister->loop)
            PL_PUSH(others, rivals.data[i]);
    if (!others.len)
        return (PlVerdict){PL_LEGAL};
    PlReordering reordering = {hoister->loop, {.ops = {&op, 1}}, {.ops = others}};
    return pl_check_reordering(hoister->aliases, &reordering);
}

/* Whether `op` may run before every other op of every turn, and only once. */
static bool may_pass_accesses(Hoister *hoister, PlOp *op, uint32_t effects)
{
    const char *action = "hoist";
    if ((effects & PL_READS) && (effects & PL_WRITES))
        return pl_refuse(op, action, "it may read what it wrote in the turn before");
    bool is_plain_read = !(effects & PL_WRITES) && !op->num_regions;
    for (uint32_t i = 0; is_plain_read && i < PL_MIN(hoister->num_reads, MAX_KNOWN_READS); i++)
        if (pl_ops_equivalent(hoister->reads[i].op, op, NULL))
            return pl_verdict_allows(hoister->aliases, hoister->reads[i].verdict, op, action);
    if (!hoister->touching.size)
        list_memory_ops(hoister);
    Rivals rivals = effects & PL_WRITES ? hoister->touching : hoister->writing;
    hoister->budget -= rivals.size;
    if (hoister->budget < 0)
        return pl_refuse(op, action, "the loop has too many accesses to compare");
    PlVerdict verdict = check_against(hoister, op, rivals.ops);
    if (is_plain_read)
        hoister->reads[hoister->num_reads++ % MAX_KNOWN_READS] = (KnownRead){op, verdict};
    return pl_verdict_allows(hoister->aliases, verdict, op, action);
}

/* `may_stop` says that an earlier op of the body might never return. */
static bool hoist_op(Hoister *hoister, PlOp *op, bool may_stop)
{
    PlOp *loop = hoister->loop;
    if (pl_op_has(op, PL_TERMINATOR | PL_SYMBOL) || !is_invariant(op, loop))
        return false;
    uint32_t effects = pl_op_effects(op);
    if (effects & ~(uint32_t)(PL_READS | PL_WRITES))
        return false;
    /* An op with regions branches, which is undefined on poison. */
    bool is_harmless = !op->num_regions && pl_op_is_speculatable(op);
    if (!is_harmless && may_stop)
        return pl_refuse(op, "hoist", "an op before it may not return");
    bool needs_test = !is_harmless && !surely_runs(loop, op->block->region);
    if (needs_test && !(is_counted(loop) && suits_test(op, effects)))
        return pl_refuse(op, "hoist", "it may trap, and the loop may be empty");
    if (effects && !may_pass_accesses(hoister, op, effects))
        return false;
    if (needs_test)
        hoist_under_test(hoister, op);
    else
        pl_op_move(op, loop->block, loop);
    return true;
}

bool pl_loop_hoist_invariants(PlAliases *aliases, PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    if (pl_op_has(loop, PL_ISOLATED) || !pl_op_has(loop, PL_NESTED_EFFECTS))
        return pl_refuse(loop, "hoist", "the loop does more than run its body");
    PL_EACH_REGION (region, loop)
        if (!pl_region_has_one_block(region))
            return pl_refuse(loop, "hoist", "the body is not a single block");
    Hoister hoister = {aliases, loop};
    bool changed = false, may_stop = false;
    PL_EACH_REGION (region, loop) {
        PL_EACH_OP_SAFE (op, region->first) {
            if (hoist_op(&hoister, op, may_stop))
                changed = true;
            else
                may_stop = may_stop || (pl_op_effects(op) & PL_UNKNOWN_EFFECT);
        }
    }
    return changed;
}

static bool is_shallow(const PlOp *loop)
{
    unsigned around = 0;
    for (const PlOp *op = pl_op_parent(loop); op; op = pl_op_parent(op))
        around += pl_op_has(op, PL_LOOP);
    return around < MAX_LOOPS_AROUND || pl_refuse(loop, "hoist", "the loop is nested too deeply");
}

static PlPassResult hoist_in(PlOp *function, PlAliases *aliases, bool only_affine)
{
    aliases->is_thrifty = true;
    PlOps loops = {0};
    PL_EACH_NESTED_OP (op, function)
        if (pl_op_has(op, PL_LOOP) && (!only_affine || pl_op_dialect(op) == PL_DIALECT_AFFINE) &&
            is_shallow(op))
            PL_PUSH(loops, op);
    bool changed = false;
    while (loops.len)
        changed |= pl_loop_hoist_invariants(aliases, loops.data[--loops.len]);
    return pl_changed_if(changed);
}

static PlPassResult hoist_from_affine(const void *data, PlOp *function, PlAliases *aliases)
{
    return hoist_in(function, aliases, true);
}

static PlPassResult hoist_from_any(void *data, PlOp *function, PlAliases *aliases)
{
    return hoist_in(function, aliases, false);
}

static PlPassResult run_affine(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, hoist_from_affine, run);
}

static PlPassResult run_general(const PlPassRun *run, PlOp *root)
{
    return pl_for_each_analysed_function(root, hoist_from_any, NULL);
}

const PlPassDef pl_affine_loop_invariant_code_motion_pass = {
    .name = "affine-loop-invariant-code-motion",
    .summary = "Move what is the same in every turn out of affine loops.",
    .anchor = "func.func",
    .run_all = run_affine,
};

const PlPassDef pl_loop_invariant_code_motion_pass = {
    .name = "loop-invariant-code-motion",
    .summary = "Move what is the same in every turn out of any loop, with no test for overlap.",
    .run = run_general,
};
