/* The legality test and distance vectors. Both ask whether two accesses, each in some turn of its
 * loops, can touch one element. */
#include "plumb/dependence.h"

#include "analysis/encode.h"
#include "dialect/vector/vector.h"

#include <isl/ilp.h>
#include <isl/set.h>
#include <isl/val.h>

/* A test may solve BUDGET simple systems, which takes about a quarter of a second. All tests on a
 * function may solve twice that and some for each op, so that no pass is worse than linear. */
enum {
    BUDGET = 60000,
    BUDGET_PER_OP = 40,
    THRIFTY_DIVISOR = 20,
    PAIR_BUDGET = 1000,
    PAIRS_PER_SYSTEM = 32,
    LIST_BUDGET = 8 * BUDGET,
    COST_OF_DISTANCE = 32,
    ISL_OPERATIONS = 200000
};

static PlAlias conflict(PlAliases *aliases, const PlAccess *a, const PlAccess *b)
{
    const uint32_t touches = PL_READS | PL_WRITES | PL_FREES;
    if (!(pl_access_writes(a) || pl_access_writes(b)) || !(a->effects & touches) ||
        !(b->effects & touches))
        return PL_APART;
    return pl_memrefs_alias(aliases, a->memref, b->memref);
}

/* The runs of `a`, as side 0, and of `b` that may touch one element. */
static PlEncoder encode_meeting(const PlOp *scope, const PlAccess *a, const PlAccess *b,
                                bool trusts_strides)
{
    PlEncoder encoder = {.scope = scope, .trusts_strides = trusts_strides};
    pl_encode_domain(&encoder, a->op, 0);
    pl_encode_domain(&encoder, b->op, 1);
    if (!a->memref || !b->memref)
        return encoder;

    /* Each turn allocates a buffer of its own. */
    const PlValue *base = pl_memref_base(a->memref);
    if (base == pl_memref_base(b->memref) && pl_base_is_fresh(base)) {
        for (const PlOp *op = pl_value_def(base); (op = pl_op_parent(op));) {
            PlValues variables = pl_loop_variables(op);
            PL_EACH (i, variables) {
                PlRow first = pl_encode_value(&encoder, variables.data[i], 0);
                pl_require_equal(&encoder, first, pl_encode_value(&encoder, variables.data[i], 1));
            }
        }
    }
    pl_require_same_element(&encoder, a, b);
    return encoder;
}

/* Legality */

static PlSolutions is_exchanged(PlAliases *aliases, const PlReordering *reordering,
                                const PlAccess *a, const PlAccess *b, bool trusts_strides,
                                int64_t *budget)
{
    PL_SCRATCH_SCOPE;
    PlEncoder meeting = encode_meeting(reordering->scope, a, b, trusts_strides);
    if (!reordering->exchanged.len)
        return pl_system_solve(aliases, &meeting.system, budget);

    PlRows inputs = pl_encode_values(&meeting, reordering->first.variables, 0);
    PL_EXTEND(inputs, pl_encode_values(&meeting, reordering->second.variables, 1));
    PL_EXTEND(inputs, pl_encode_values(&meeting, reordering->symbols, 0));
    PL_EACH (i, reordering->exchanged) {
        /* The copy only appends, so the next one starts afresh. */
        PlEncoder encoder = meeting;
        pl_encode_set(&encoder, reordering->exchanged.data[i], inputs);
        PlSolutions solutions = pl_system_solve(aliases, &encoder.system, budget);
        if (solutions != PL_NO_SOLUTION)
            return solutions;
    }
    return PL_NO_SOLUTION;
}

/* `alias` is that of the two memrefs. */
static PlVerdict check_pair(PlAliases *aliases, const PlReordering *reordering, const PlAccess *a,
                            const PlAccess *b, PlAlias alias, int64_t *budget)
{
    bool is_guarded = aliases->are_arguments_apart;
    PlSolutions solutions = is_exchanged(aliases, reordering, a, b, is_guarded, budget);
    if (solutions == PL_NO_SOLUTION)
        return (PlVerdict){PL_LEGAL};
    if (alias == PL_APART_IF_ARGS_ARE ||
        (!is_guarded && a->memref && pl_argument_may_overlap_itself(pl_memref_base(a->memref)) &&
         is_exchanged(aliases, reordering, a, b, true, budget) == PL_NO_SOLUTION))
        return (PlVerdict){PL_LEGAL_IF_ARGS_APART, a->op, b->op};
    return (PlVerdict){PL_ILLEGAL, a->op, b->op, solutions == PL_UNDECIDED};
}

PlVerdict pl_check_access_pair(PlAliases *aliases, const PlReordering *reordering,
                               const PlAccess *a, const PlAccess *b)
{
    PlAlias alias = conflict(aliases, a, b);
    return alias == PL_APART
               ? (PlVerdict){PL_LEGAL}
               : check_pair(aliases, reordering, a, b, alias, &(int64_t){PAIR_BUDGET});
}

static const PlOp *shared_carrier(const PlReordering *reordering)
{
    PL_EACH (i, reordering->first.variables) {
        const PlValue *variable = reordering->first.variables.data[i];
        const PlOp *loop = pl_block_parent(pl_value_block(variable));
        for (uint32_t j = 0; loop->num_results && j < reordering->second.variables.len; j++)
            if (reordering->second.variables.data[j] == variable)
                return loop;
    }
    return NULL;
}

static PlAccesses accesses_of(PlAliases *aliases, PlOps ops)
{
    PlAccesses accesses = {0};
    PL_EACH (i, ops)
        pl_op_accesses(aliases, ops.data[i], &accesses);
    return accesses;
}

/* What may be undefined in a run that the program would not have reached: the accesses, and one
 * without effects for each op that may trap. */
static PlRivals hazards_of(PlOps ops, PlAccesses accesses)
{
    PlAccesses all = PL_SLICE(accesses, 0, accesses.len);
    PL_EACH (i, ops)
        for (PlOp *op = ops.data[i]; op; op = pl_op_next_nested(op, ops.data[i]))
            if (!op->num_regions && pl_op_has(op, PL_MAY_TRAP | PL_CALL) &&
                !pl_op_is_speculatable(op))
                PL_PUSH(all, (PlAccess){op});
    PlRivals hazards = {0};
    PL_EACH (i, all)
        PL_PUSH(hazards, &all.data[i]);
    return hazards;
}

static bool may_end_program(const PlAccess *access)
{
    return (access->effects & PL_UNKNOWN_EFFECT) && access->op->kind != PL_VECTOR_PRINT;
}

static PlVerdict check_accesses(PlAliases *aliases, const PlReordering *reordering, int64_t *budget)
{
    PL_SCRATCH_SCOPE;
    PlAccesses first = accesses_of(aliases, reordering->first.ops);
    PlAccesses second = PL_LIST_EQ(reordering->first.ops, reordering->second.ops)
                            ? first
                            : accesses_of(aliases, reordering->second.ops);
    PL_AUTO_MAP PlMap groups = {0};
    pl_group_accesses(aliases, second, &groups);
    bool may_end = false;
    PL_EACH (i, first)
        may_end |= may_end_program(&first.data[i]);
    PlRivals hazards = may_end ? hazards_of(reordering->second.ops, second) : (PlRivals){0};

    PlVerdict verdict = {0};
    PL_EACH (i, first) {
        const PlAccess *a = &first.data[i];
        PlRivals rivals = may_end_program(a) ? hazards : pl_rivals_of(aliases, &groups, a);
        *budget -= rivals.len / PAIRS_PER_SYSTEM;
        PL_EACH (j, rivals) {
            const PlAccess *b = rivals.data[j];
            if (*budget < 0)
                return (PlVerdict){PL_ILLEGAL, a->op, b->op, .is_undecided = true};
            PlAlias alias = conflict(aliases, a, b);
            bool is_hazard = alias == PL_APART && may_end_program(a);
            if ((alias == PL_APART && !is_hazard) ||
                (alias == PL_APART_IF_ARGS_ARE && verdict.legality))
                continue;
            verdict =
                pl_worse_verdict(verdict, check_pair(aliases, reordering, a, b, alias, budget));
            if (verdict.legality == PL_ILLEGAL) {
                verdict.may_end_program = is_hazard;
                return verdict;
            }
        }
    }
    return verdict;
}

PlVerdict pl_check_reordering(PlAliases *aliases, const PlReordering *reordering)
{
    const PlOp *carrier = reordering->keeps_carried_values ? NULL : shared_carrier(reordering);
    if (carrier)
        return (PlVerdict){PL_ILLEGAL, carrier, carrier};

    const PlOp *scope = reordering->scope;
    /* By the size at the first test: a pass must not earn more by the copies that it makes. */
    if (!aliases->allowance) {
        const PlStore *store = scope->num_regions ? pl_op_region(scope, 0)->store : scope->store;
        int64_t ops = pl_store_limits(store).ops;
        aliases->allowance = ((2 * (int64_t)BUDGET) + (BUDGET_PER_OP * ops)) /
                             (aliases->is_thrifty ? THRIFTY_DIVISOR : 1);
    }
    int64_t allowed = PL_MIN(BUDGET, aliases->allowance - aliases->spent);
    int64_t left = allowed;
    PlVerdict verdict = check_accesses(aliases, reordering, &left);
    aliases->spent += PL_MAX(allowed, 0) - PL_MAX(left, 0);
    return verdict;
}

static const char *cause_of(PlVerdict verdict)
{
    if (verdict.is_undecided)
        return "the dependence analysis ran out of its budget";
    if (verdict.may_end_program)
        return "an op that may trap would overtake one that may end the program";
    if (verdict.legality == PL_LEGAL_IF_ARGS_APART)
        return "two arguments may overlap, and no guard can be added to test for it";
    if (verdict.first == verdict.second && pl_op_has(verdict.first, PL_LOOP))
        return "a loop carries a value from turn to turn";
    return "it would exchange two accesses that may touch the same memory";
}

bool pl_verdict_refuse(PlVerdict verdict, const PlOp *at, const char *action)
{
    PlContext *ctx = pl_op_context(at);
    if (!pl_context_settings(ctx)->remarks)
        return false;
    pl_op_remark(at, "cannot %s: %s", action, cause_of(verdict));
    pl_report(ctx, PL_NOTE, verdict.first->loc, "this '%s' comes first", pl_op_name(verdict.first));
    pl_report(ctx, PL_NOTE, verdict.second->loc, "this '%s' must follow it",
              pl_op_name(verdict.second));
    return false;
}

bool pl_verdict_allows(PlAliases *aliases, PlVerdict verdict, const PlOp *at, const char *action)
{
    return verdict.legality == PL_LEGAL ||
           (verdict.legality == PL_LEGAL_IF_ARGS_APART && pl_assume_arguments_apart(aliases)) ||
           pl_verdict_refuse(verdict, at, action);
}

/* Distances */

/* Those of the loops in or at `root` that are around both ops, outermost first. */
static PlValues common_variables(const PlOp *root, const PlOp *a, const PlOp *b)
{
    PlOps loops = {0};
    for (const PlOp *op = a; op != root && (op = pl_op_parent(op));)
        if (op != b && pl_op_is_within(b, op))
            PL_PUSH(loops, (PlOp *)op);
    PlValues variables = {0};
    for (uint32_t i = loops.len; i-- > 0;)
        PL_EXTEND(variables, pl_loop_variables(loops.data[i]));
    return variables;
}

static int64_t take_limit(isl_val *value, int64_t otherwise)
{
    bool fits = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, INT64_MAX) < 0 &&
                isl_val_cmp_si(value, INT64_MIN) > 0;
    int64_t limit = fits ? isl_val_get_num_si(value) : otherwise;
    isl_val_free(value);
    return limit;
}

/* `differences` has one form for each distance. */
static void measure(PlAliases *aliases, const PlSystem *system, PlRows differences,
                    PlDependence *dependence)
{
    isl_set *set = NULL;
    if (dependence->level < differences.len)
        set = pl_system_image(pl_isl(aliases, ISL_OPERATIONS), system, differences);
    for (int i = (int)dependence->level; i < (int)differences.len; i++) {
        int64_t least = i == (int)dependence->level ? 1 : INT64_MIN;
        dependence->distances.data[i] = (PlDistance){
            take_limit(isl_set_dim_min_val(isl_set_copy(set), i), least),
            take_limit(isl_set_dim_max_val(isl_set_copy(set), i), INT64_MAX),
        };
    }
    isl_set_free(set);
}

/* Completes `dependence`, and says whether it exists at its level. */
static bool exists(PlAliases *aliases, const PlOp *root, PlValues variables,
                   PlDependence *dependence, int64_t *budget)
{
    dependence->distances = PL_ZEROS(__typeof__(dependence->distances), variables.len);
    PL_SCRATCH_SCOPE;
    PlEncoder encoder = encode_meeting(root, &dependence->source, &dependence->target, false);
    PlRows from = pl_encode_values(&encoder, variables, 0);
    PlRows to = pl_encode_values(&encoder, variables, 1);
    PL_EACH (i, variables) {
        if (i <= dependence->level)
            (i < dependence->level ? pl_require_equal : pl_require_less)(&encoder, from.data[i],
                                                                         to.data[i]);
        to.data[i] = pl_encode_difference(&encoder, to.data[i], from.data[i]);
    }
    if (pl_system_solve(aliases, &encoder.system, budget) == PL_NO_SOLUTION)
        return false;
    *budget -= COST_OF_DISTANCE * (int64_t)(variables.len - dependence->level);
    measure(aliases, &encoder.system, to, dependence);
    return true;
}

/* Whether something other than a counted loop, in or at `root`, may run both ops again. */
static bool repeats_uncounted(const PlOp *root, const PlOp *a, const PlOp *b)
{
    for (const PlOp *op = a; op != root; op = pl_op_parent(op)) {
        const PlOp *around = pl_op_parent(op);
        if (pl_op_is_within(b, around) &&
            (!pl_region_has_one_block(op->block->region) ||
             (pl_op_has(around, PL_LOOP) && !pl_loop_variables(around).len)))
            return true;
    }
    return false;
}

/* Appends the dependences from `pair->source` to its target. Once the budget is spent, that is one
 * with any distances. */
static void add_dependences(PlAliases *aliases, const PlOp *root, PlDependence pair,
                            bool is_forward, int64_t *budget, PlDependences *found)
{
    const PlOp *a = pair.source.op, *b = pair.target.op;
    PlValues variables = common_variables(root, a, b);
    uint32_t levels = variables.len + ((is_forward && a != b) || repeats_uncounted(root, a, b));
    if (levels && *budget < 0) {
        PL_EACH (i, variables)
            PL_PUSH(pair.distances, (PlDistance){INT64_MIN, INT64_MAX});
        PL_PUSH(*found, pair);
        return;
    }
    int64_t left = BUDGET;
    for (; pair.level < levels; pair.level++)
        if (exists(aliases, root, variables, &pair, &left))
            PL_PUSH(*found, pair);
    *budget -= BUDGET - left;
}

PlDependences pl_dependences(PlAliases *aliases, const PlOp *root)
{
    PlDependences found = {0};
    PlAccesses accesses = {0};
    pl_op_accesses(aliases, root, &accesses);
    PL_AUTO_MAP PlMap groups = {0};
    pl_group_accesses(aliases, accesses, &groups);
    int64_t budget = LIST_BUDGET + (PAIR_BUDGET * (int64_t)accesses.len);
    PL_EACH (i, accesses) {
        PlRivals rivals = pl_rivals_of(aliases, &groups, &accesses.data[i]);
        PL_EACH (j, rivals) {
            const PlAccess *a = &accesses.data[i], *b = rivals.data[j];
            PlAlias alias = conflict(aliases, a, b);
            PlDependence pair = {*a, *b, .needs_overlap = alias == PL_APART_IF_ARGS_ARE};
            if (alias != PL_APART)
                add_dependences(aliases, root, pair, a < b, &budget, &found);
        }
    }
    return found;
}
