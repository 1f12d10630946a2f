/* --hoist-common-exprs: moves an expression that every branch of an op computes above that op.
 *
 * Each expression of the first branch gets a trial copy above the op, which the other branches are
 * matched against. Only what is safe to run anywhere is tried, so nothing need be known about which
 * branch runs. Inner ops go first, so that an expression rises as far as it is common. */
#include "plumb/pass.h"
#include "plumb/replace.h"
#include "plumb/visit.h"
#include "rewrite/prune.h"
#include "support/hash.h"

typedef struct Trial {
    PlOp *copy;
    /* In how many branches it has been found, if it was in all before them. */
    uint32_t branches;
} Trial;

typedef struct Hoist {
    PlOp *choice;
    PlTable trials;
    /* From a value in a branch to that of a trial copy. */
    PlMap values;
    /* From each trial copy, and each op that matched one, to the Trial. */
    PlMap trial_of;
    PlOps copies, originals;
} Hoist;

typedef struct Pass {
    PlDominance *dominance;
    PlPassResult result;
} Pass;

static bool has_branches(const PlOp *op)
{
    if (op->num_regions < 2 || !pl_op_has(op, PL_NESTED_EFFECTS) ||
        pl_op_has(op, PL_LOOP | PL_ISOLATED))
        return false;
    PL_EACH_REGION (region, op)
        if (!region->first)
            return false;
    return true;
}

static bool can_rise(const Hoist *hoist, const PlOp *op)
{
    if (!op->num_results || !pl_op_is_speculatable(op))
        return false;
    for (const PlOp *at = op; at; at = pl_op_next_nested(at, op)) {
        if (pl_op_has(at, PL_BINDING))
            return false;
        for (uint32_t i = 0; i < at->num_operands; i++) {
            const PlValue *value = pl_op_operand(at, i);
            if (pl_value_block(value)->region == op->block->region &&
                !pl_map_get(&hoist->values, value))
                return false;
        }
    }
    return true;
}

static uint64_t hash_of(const Hoist *hoist, const PlOp *op)
{
    uint64_t hash = pl_op_shape_hash(op);
    for (const PlOp *at = op; at; at = pl_op_next_nested(at, op)) {
        for (uint32_t i = 0; i < at->num_operands; i++) {
            PlValue *value = pl_op_operand(at, i);
            if (at == op || !pl_value_is_inside(value, op))
                hash += pl_hash_pointer(0, pl_mapped_value(&hoist->values, value));
        }
    }
    return hash;
}

typedef struct Probe {
    Hoist *hoist;
    const PlOp *op;
} Probe;

static bool matches(const void *item, const void *key)
{
    const Probe *probe = key;
    if (pl_ops_equivalent(probe->op, ((const Trial *)item)->copy, &probe->hoist->values))
        return true;
    for (uint32_t i = 0; i < probe->op->num_results; i++)
        pl_map_set(&probe->hoist->values, pl_op_result(probe->op, i), NULL);
    return false;
}

static void match_op(Hoist *hoist, PlOp *op, uint32_t branch)
{
    uint64_t hash = hash_of(hoist, op);
    Trial *trial = pl_table_find(&hoist->trials, hash, matches, &(Probe){hoist, op});
    if (!trial && branch == 0) {
        PlBuilder builder = pl_builder_before(hoist->choice);
        trial = PL_SCRATCH(Trial, 1);
        trial->copy = pl_build_clone(&builder, op, &hoist->values);
        pl_table_insert(&hoist->trials, hash, trial);
        pl_map_set(&hoist->trial_of, trial->copy, trial);
        PL_PUSH(hoist->copies, trial->copy);
    }
    if (!trial)
        return;
    trial->branches += trial->branches == branch;
    pl_map_set(&hoist->trial_of, op, trial);
    PL_PUSH(hoist->originals, op);
}

/* A constant alone is not worth moving. */
static bool is_common(const Hoist *hoist, const PlOp *op)
{
    const Trial *trial = op ? pl_map_get(&hoist->trial_of, op) : NULL;
    return trial && trial->branches == hoist->choice->num_regions && !pl_op_has(op, PL_CONSTANT);
}

static bool selects(void *hoist, PlValue *value)
{
    return is_common(hoist, pl_value_def(value));
}

static bool is_in_branch(void *hoist, PlValue *value)
{
    return pl_value_is_inside(value, ((Hoist *)hoist)->choice);
}

static PlValue *hoisted(void *hoist, PlBuilder *builder, PlValue *value)
{
    return pl_mapped_value(&((Hoist *)hoist)->values, value);
}

static PlStatus use_copies(Hoist *hoist, PlDominance *dominance, bool *changed)
{
    PlOps common = {0};
    PL_EACH (i, hoist->originals)
        if (is_common(hoist, hoist->originals.data[i]))
            PL_PUSH(common, hoist->originals.data[i]);
    if (!common.len)
        return PL_OK;
    PlSelection selection = {selects, .replace = hoisted, .may_descend = is_in_branch,
                             .data = hoist, .dominance = dominance};
    PL_TRY(pl_replace_in_statement(hoist->choice, &selection, changed));
    if (*changed)
        pl_prune(common, pl_op_is_key, &hoist->trial_of);
    return PL_OK;
}

static PlWalkAction hoist_from(void *data, PlOp *choice)
{
    if (!has_branches(choice))
        return PL_WALK_ADVANCE;
    PL_SCRATCH_SCOPE;
    Pass *pass = data;
    Hoist hoist = {choice};
    for (uint32_t branch = 0; branch < choice->num_regions; branch++)
        PL_EACH_OP (op, pl_op_body(choice, branch))
            if (can_rise(&hoist, op))
                match_op(&hoist, op, branch);
    bool changed = false;
    if (use_copies(&hoist, pass->dominance, &changed) != PL_OK)
        pass->result = PL_PASS_FAILED;
    else if (changed)
        pass->result = PL_CHANGED;
    pl_prune(hoist.copies, pl_op_is_key, &hoist.trial_of);
    pl_table_free(&hoist.trials);
    pl_map_free(&hoist.values);
    pl_map_free(&hoist.trial_of);
    return pass->result == PL_PASS_FAILED ? PL_WALK_STOP : PL_WALK_ADVANCE;
}

static PlPassResult hoist_in_function(void *data, PlOp *function)
{
    Pass pass = {pl_dominance_create(), PL_UNCHANGED};
    pl_walk_post_order(function, hoist_from, &pass);
    pl_dominance_destroy(pass.dominance);
    return pass.result;
}

static PlPassResult run_hoist_common_exprs(const PlPassRun *run, PlOp *root)
{
    return pl_for_each_function(root, hoist_in_function, NULL);
}

const PlPassDef pl_hoist_common_exprs_pass = {
    .name = "hoist-common-exprs",
    .summary = "Move a pure expression that every branch of an if computes above it.",
    .run = run_hoist_common_exprs,
};
