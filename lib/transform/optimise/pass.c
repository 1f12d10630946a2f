/* --optimise-loops: finds the nests of a function and takes each through the steps. */
#include "dialect/affine/affine.h"
#include "plumb/loops.h"
#include "plumb/text.h"
#include "support/integer.h"
#include "transform/loop/edit.h"
#include "transform/optimise/steps.h"

/* A nest's budget: about a second. Longer runs of loops are cut, so that the time stays linear. */
enum { FUEL = 40 * 1000 * 1000, MAX_OPS = 600 };
/* What the temporary arrays of all of a function's nests may take from the stack. */
enum { STACK_BYTES = 512 << 10 };

static const struct {
    const char *name;
    void (*run)(PlNest *nest);
} steps[] = {
    {"accumulations", pl_block_accumulations},
    {"interchange", pl_interchange_for_locality},
    {"sweeps", pl_tile_sweeps},
    {"lanes", pl_assign_lanes},
};

typedef struct Options {
    PlTuning tuning;
    PlStrs steps;
} Options;

/* The work on one function. */
typedef struct Job {
    const Options *options;
    PlAliases *aliases;
    int64_t stack_left;
} Job;

static void plan(const Options *options, PlNest *nest)
{
    pl_expand_temporaries(nest);
    for (size_t i = 0; i < PL_COUNT(steps); i++) {
        bool is_wanted = !options->steps.len;
        PL_EACH (j, options->steps)
            is_wanted |= pl_str_is(options->steps.data[j], steps[i].name);
        if (is_wanted && nest->pool.fuel >= 0)
            steps[i].run(nest);
    }
}

/* Returns why the nest stays as it is, or NULL. Sets `*tries_inside` if a part may fare better. */
static const char *optimise_nest(const Job *job, PlNest *nest, bool *tries_inside)
{
    const char *obstacle = pl_lift(nest, job->aliases);
    *tries_inside = obstacle != NULL;
    if (obstacle)
        return obstacle;
    if (pl_estimate_work(nest->body, (PlVars){0}) < nest->tuning->min_work)
        return "it is too small to gain";
    plan(job->options, nest);
    *tries_inside = !pl_assign_threads(nest);
    if (*tries_inside)
        return "it would lose its threads";
    if (!nest->notes.len && nest->pool.fuel >= 0)
        return "no other order is both legal and quicker";
    if (!pl_place_temporaries(nest) || nest->pool.fuel < 0)
        return "it is too intricate";
    if (nest->needs_arguments_apart && !pl_assume_arguments_apart(job->aliases))
        return "the function's arguments may overlap";
    if (!pl_emit_nest(nest))
        return "it is too intricate";
    for (uint32_t i = 0; pl_context_settings(nest->ctx)->remarks && i < nest->notes.len; i++)
        pl_report(nest->ctx, PL_REMARK, nest->notes.data[i].at, "%s", nest->notes.data[i].text);
    return NULL;
}

/* The last loop of the longest run from `first` that a nest can hold. */
static PlOp *find_last_loop(PlOp *first)
{
    PlOp *last = first;
    size_t count = pl_count_ops(first, MAX_OPS);
    for (PlOp *op = first->next;
         op->next && (count += pl_count_ops(op, MAX_OPS)) <= MAX_OPS && !pl_lift_obstacle(op);
         op = op->next)
        last = pl_is_nest_loop(op) ? op : last;
    return last;
}

static bool optimise_regions(Job *job, PlOp *parent);

/* If a run of loops cannot be taken whole, each is tried alone. */
static bool optimise_run(Job *job, PlOp *first, PlOp *last)
{
    PL_SCRATCH_SCOPE;
    PlNest nest = {.ctx = pl_op_context(first),
                   .tuning = &job->options->tuning,
                   .stack_left = &job->stack_left,
                   .pool.fuel = FUEL,
                   .first = first,
                   .last = last};
    bool tries_inside;
    const char *obstacle = optimise_nest(job, &nest, &tries_inside);
    if (!obstacle)
        return true;
    if (first == last) {
        pl_op_remark(first, "left to LLVM: %s", obstacle);
        return tries_inside && optimise_regions(job, first);
    }
    bool changed = false;
    for (PlOp *op = first, *end = last->next, *next; op != end; op = next) {
        next = op->next;
        if (pl_is_nest_loop(op))
            changed |= optimise_run(job, op, op);
    }
    return changed;
}

/* Why no nest can start at `loop`, or NULL. */
static const char *find_obstacle(const PlOp *loop)
{
    if (!pl_op_has(loop->block->last, PL_TERMINATOR))
        return "its block has no terminator";
    return pl_count_ops(loop, MAX_OPS) > MAX_OPS ? "it is too large" : pl_lift_obstacle(loop);
}

static bool optimise_regions(Job *job, PlOp *parent)
{
    bool changed = false;
    PL_EACH_REGION (region, parent)
        PL_EACH_BLOCK (block, region)
            for (PlOp *op = block->first, *next; op; op = next) {
                next = op->next;
                if (pl_is_nest_loop(op)) {
                    PL_SCRATCH_SCOPE;
                    const char *obstacle = find_obstacle(op);
                    if (!obstacle) {
                        PlOp *last = find_last_loop(op);
                        next = last->next;
                        changed |= optimise_run(job, op, last);
                        continue;
                    }
                    pl_op_remark(op, "left to LLVM: %s", obstacle);
                }
                if (!pl_op_has(op, PL_ISOLATED | PL_QUALIFIES_BODY))
                    changed |= optimise_regions(job, op);
            }
    return changed;
}

static PlPassResult optimise_function(const void *data, PlOp *function, PlAliases *aliases)
{
    if (pl_function_is_guarded(function))
        return PL_UNCHANGED;
    return optimise_regions(&(Job){data, aliases, STACK_BYTES}, function) ? PL_CHANGED
                                                                          : PL_UNCHANGED;
}

static bool is_power_of_two_in(int64_t value, int64_t least, int64_t greatest)
{
    return value >= least && value <= greatest && pl_is_power_of_two(value);
}

static PlPassResult run_optimise_loops(const PlPassRun *run, PlOps functions)
{
    if (!functions.len)
        return PL_UNCHANGED;
    PlContext *ctx = pl_op_context(functions.data[0]);
    Options options = {
        .tuning = {pl_pass_int(run, "vector-bytes"), pl_pass_int(run, "registers"),
                   pl_pass_int(run, "l1-bytes"), pl_pass_int(run, "l2-bytes"),
                   pl_pass_bool(run, "masks"), pl_pass_bool(run, "parallel"),
                   (double)pl_pass_int(run, "min-work"), PL_MAX(pl_pass_int(run, "small-size"), 0),
                   pl_attr_parse(ctx, pl_str("#llvm.loop_annotation<isVectorized = true>")),
                   pl_attr_parse(ctx,
                                 pl_str("#llvm.loop_annotation<interleave = <count = 1 : i32>>"))},
        .steps = pl_pass_strings(run, "steps"),
    };
    const PlTuning *t = &options.tuning;
    if (!is_power_of_two_in(t->vector_bytes, 16, 64) || !is_power_of_two_in(t->registers, 8, 64) ||
        t->l1_bytes < 1 || t->l2_bytes < t->l1_bytes || t->l2_bytes > INT32_MAX) {
        pl_error(
            ctx, (PlLoc){0},
            "--optimise-loops needs vector-bytes of 16, 32 or 64, registers of 8, 16, 32 or 64, "
            "and 0 < l1-bytes <= l2-bytes < 2^31");
        return PL_PASS_FAILED;
    }
    return pl_transform_functions(functions, optimise_function, &options);
}

static const PlPassOption options[] = {
    {"steps", PL_OPTION_STRING_LIST, NULL, "Run only these steps.",
     "accumulations|interchange|sweeps|lanes"},
    {"parallel", PL_OPTION_BOOL, NULL, "Make scf.parallel loops where they pay.", NULL},
    {"min-work", PL_OPTION_INT, "5000", "Leave alone nests that run fewer statements.", NULL},
    {"small-size", PL_OPTION_INT, "32", "Keep the original loops for dynamic sizes up to this.",
     NULL},
    {"vector-bytes", PL_OPTION_INT, "64", "The size of a vector register.", NULL},
    {"registers", PL_OPTION_INT, "32", "How many vector registers there are.", NULL},
    {"masks", PL_OPTION_BOOL, "true", "Masked loads and stores are cheap.", NULL},
    {"l1-bytes", PL_OPTION_INT, "32768", "The size of the first data cache.", NULL},
    {"l2-bytes", PL_OPTION_INT, "1048576", "The size of the second cache.", NULL},
    {0},
};

const PlPassDef pl_optimise_loops_pass = {
    .name = "optimise-loops",
    .summary = "Tile, pack, fuse and vectorise affine loop nests, with the same results.",
    .anchor = "func.func",
    .options = options,
    .run_all = run_optimise_loops,
};
