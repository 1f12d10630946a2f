/* --canonicalize: folds, and the patterns that each dialect lists. */
#include "plumb/rewrite.h"
#include "rewrite/isolated.h"

static bool is_listed(PlStrs names, const char *name)
{
    PL_EACH (i, names)
        if (pl_str_is(names.data[i], name))
            return true;
    return false;
}

static PlPatternIndex *index_patterns(PlContext *ctx, PlStrs enabled, PlStrs disabled)
{
    PL_LIST(PlPatternSet) chosen = {0};
    for (uint32_t id = 0; id < PL_MAX_DIALECTS; id++) {
        const PlDialectDef *dialect = pl_context_dialect(ctx, id);
        if (!dialect || !dialect->canonical_patterns)
            continue;
        for (const PlPatternSet *const *set = dialect->canonical_patterns; *set; set++) {
            for (size_t i = 0; i < (*set)->count; i++) {
                const PlPattern *pattern = &(*set)->patterns[i];
                if ((!enabled.len || is_listed(enabled, pattern->name)) &&
                    !is_listed(disabled, pattern->name))
                    PL_PUSH(chosen, (PlPatternSet){pattern, 1});
            }
        }
    }
    return pl_pattern_index_create(ctx, chosen.data, chosen.len);
}

typedef struct Job {
    const PlPatternIndex *patterns;
    const PlGreedyOptions *options;
} Job;

static PlPassResult canonicalize(void *data, PlOp *op)
{
    const Job *job = data;
    return pl_rewrite_greedily(op, job->patterns, job->options);
}

/* All at once, so that the patterns are indexed once. */
static PlPassResult run_canonicalize(const PlPassRun *run, PlOps ops)
{
    if (!ops.len)
        return PL_UNCHANGED;
    PlOp *root = pl_module_op(pl_op_module(ops.data[0]));
    const char *level = pl_pass_string(run, "region-simplify");
    int64_t sweeps = pl_pass_int(run, "max-iterations");
    PlGreedyOptions options = {
        .bottom_up = !pl_pass_bool(run, "top-down"),
        .region_simplify = strcmp(level, "disabled") == 0     ? PL_SIMPLIFY_DISABLED
                           : strcmp(level, "aggressive") == 0 ? PL_SIMPLIFY_AGGRESSIVE
                                                              : PL_SIMPLIFY_NORMAL,
        .max_iterations = sweeps < 0 ? INT32_MAX : sweeps,
        .max_rewrites = PL_MAX(pl_pass_int(run, "max-num-rewrites"), 0),
        .must_converge = pl_pass_bool(run, "test-convergence"),
    };
    PlPatternIndex *patterns =
        index_patterns(pl_op_context(root), pl_pass_strings(run, "enable-patterns"),
                       pl_pass_strings(run, "disable-patterns"));
    PlPassResult result = pl_for_each_op(root, ops, canonicalize, &(Job){patterns, &options});
    pl_pattern_index_destroy(patterns);
    return result;
}

static const PlPassOption options[] = {
    {"top-down", PL_OPTION_BOOL, "true", "Visit definitions before their users."},
    {"region-simplify", PL_OPTION_STRING, "normal",
     "Remove dead block arguments (normal), and merge identical blocks too (aggressive).",
     "disabled|normal|aggressive"},
    {"max-iterations", PL_OPTION_INT, "10", "The most sweeps over a function; -1 for no limit."},
    {"max-num-rewrites", PL_OPTION_INT, "-1",
     "The most rewrites in one sweep; -1 for the default."},
    {"test-convergence", PL_OPTION_BOOL, NULL, "Fail if the last sweep still changes something."},
    {"enable-patterns", PL_OPTION_STRING_LIST, NULL, "Apply only the patterns with these names."},
    {"disable-patterns", PL_OPTION_STRING_LIST, NULL, "Skip the patterns with these names."},
    {0},
};

const PlPassDef pl_canonicalize_pass = {
    .name = "canonicalize",
    .summary = "Fold constants, erase dead code and simplify ops.",
    .options = options,
    .run_all = run_canonicalize,
};
