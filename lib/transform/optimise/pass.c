/* --optimise-loops: finds the nests of a function and takes each through the steps. */
#include "dialect/affine/affine.h"
#include "plumb/loops.h"
#include "support/integer.h"
#include "transform/optimise/steps.h"

/* A nest's budget: about a second. Longer runs of loops are cut, so that the time stays linear. */
enum { FUEL = 40 * 1000 * 1000, MAX_OPS = 600 };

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
    pl_assign_threads(nest);
}

/* Returns why the nest stays as it is, or NULL. */
static const char *optimise_nest(const Options *options, PlNest *nest, PlAliases *aliases)
{
    const char *obstacle = pl_lift(nest, aliases);
    if (obstacle)
        return obstacle;
    if (pl_estimate_work(nest->body, (PlVars){0}) < options->tuning.min_work)
        return "it is too small to gain";
    plan(options, nest);
    if (!nest->notes.len && nest->pool.fuel >= 0)
        return "no other order is both legal and quicker";
    if (!pl_place_temporaries(nest) || nest->pool.fuel < 0)
        return "it is too intricate";
    if (nest->needs_arguments_apart && !pl_assume_arguments_apart(aliases))
        return "the function's arguments may overlap";
    if (!pl_emit_nest(nest))
        return "it is too intricate";
    for (uint32_t i = 0; pl_context_settings(nest->ctx)->remarks && i < nest->notes.len; i++)
        pl_report(nest->ctx, PL_REMARK, nest->notes.data[i].at, "%s", nest->notes.data[i].text);
    return NULL;
}

static size_t count_ops(const PlOp *root)
{
    size_t count = 1;
    for (const PlOp *op = root; count <= MAX_OPS && (op = pl_op_next_nested(op, root));)
        count++;
    return count;
}

/* The last loop of the longest run from `first` that a nest can hold. */
static PlOp *find_last_loop(PlOp *first)
{
    PlOp *last = first;
    size_t count = count_ops(first);
    for (PlOp *op = first->next;
         op->next && (count += count_ops(op)) <= MAX_OPS && !pl_lift_obstacle(op);
         op = op->next)
        last = op->kind == PL_AFFINE_FOR ? op : last;
    return last;
}

/* If a run of loops cannot be taken whole, each is tried alone. */
static bool optimise_run(const Options *options, PlOp *first, PlOp *last, PlAliases *aliases)
{
    PL_SCRATCH_SCOPE;
    PlNest nest = {.ctx = pl_op_context(first),
                   .tuning = &options->tuning,
                   .pool.fuel = FUEL,
                   .first = first,
                   .last = last};
    const char *obstacle = optimise_nest(options, &nest, aliases);
    if (!obstacle)
        return true;
    if (first == last) {
        pl_op_remark(first, "left to LLVM: %s", obstacle);
        return false;
    }
    bool changed = false;
    for (PlOp *op = first, *end = last->next, *next; op != end; op = next) {
        next = op->next;
        if (op->kind == PL_AFFINE_FOR)
            changed |= optimise_run(options, op, op, aliases);
    }
    return changed;
}

static bool optimise_regions(const Options *options, PlOp *parent, PlAliases *aliases)
{
    bool changed = false;
    PL_EACH_REGION (region, parent)
        PL_EACH_BLOCK (block, region)
            for (PlOp *op = block->first, *next; op; op = next) {
                PL_SCRATCH_SCOPE;
                const char *obstacle = NULL;
                next = op->next;
                if (op->kind == PL_AFFINE_FOR)
                    obstacle = count_ops(op) > MAX_OPS ? "it is too large"
                                                       : pl_lift_obstacle(op);
                if (op->kind == PL_AFFINE_FOR && !obstacle) {
                    PlOp *last = find_last_loop(op);
                    next = last->next;
                    changed |= optimise_run(options, op, last, aliases);
                    continue;
                }
                if (obstacle)
                    pl_op_remark(op, "left to LLVM: %s", obstacle);
                if (!pl_op_has(op, PL_ISOLATED | PL_QUALIFIES_BODY))
                    changed |= optimise_regions(options, op, aliases);
            }
    return changed;
}

static PlPassResult optimise_function(const void *data, PlOp *function, PlAliases *aliases)
{
    if (pl_function_is_guarded(function))
        return PL_UNCHANGED;
    return optimise_regions(data, function, aliases) ? PL_CHANGED : PL_UNCHANGED;
}

static bool is_power_of_two_in(int64_t value, int64_t least, int64_t greatest)
{
    return value >= least && value <= greatest && pl_is_power_of_two(value);
}

static PlPassResult run_optimise_loops(const PlPassRun *run, PlOps functions)
{
    Options options = {
        .tuning = {pl_pass_int(run, "vector-bytes"), pl_pass_int(run, "registers"),
                   pl_pass_int(run, "l1-bytes"), pl_pass_int(run, "l2-bytes"),
                   pl_pass_bool(run, "masks"), pl_pass_bool(run, "parallel"),
                   (double)pl_pass_int(run, "min-work"), PL_MAX(pl_pass_int(run, "small-size"), 0)},
        .steps = pl_pass_strings(run, "steps"),
    };
    const PlTuning *t = &options.tuning;
    if (functions.len &&
        (!is_power_of_two_in(t->vector_bytes, 16, 64) || !is_power_of_two_in(t->registers, 8, 64) ||
         t->l1_bytes < 1 || t->l2_bytes < t->l1_bytes || t->l2_bytes > INT32_MAX)) {
        pl_error(
            pl_op_context(functions.data[0]), (PlLoc){0},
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
