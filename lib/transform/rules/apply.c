/* --apply-rules: rewrites expressions until no rule matches, outermost first. Each function is
 * rewritten as a copy, which takes its place once all have settled. */
#include "dialect/affine/affine.h"
#include "plumb/pass.h"
#include "plumb/replace.h"
#include "plumb/symbol.h"
#include "plumb/text.h"
#include "rewrite/isolated.h"
#include "rewrite/prune.h"
#include "support/vec.h"
#include "transform/rules/rules.h"

/* A function may take this many rewrites, and so many more for each of its ops. */
enum { BASE_REWRITES = 1000, REWRITES_PER_OP = 16 };
enum { FEW_USES = 32 };

typedef struct Job {
    PlOp *function, *copy;
    bool changed;
} Job;

typedef struct Pass {
    PlRewriteRules rules;
    /* How far below a pattern's root a change can matter. */
    uint32_t depth;
    /* The first rule by a constant that its outermost op takes, or else by that op's PlOpInfo. */
    PlMap index;
    PL_LIST(Job) jobs;
} Pass;

typedef struct Rewriter {
    const Pass *pass;
    PlDominance *dominance;
    /* The ids of the ops to try, and each op by id for as long as it is listed and exists. */
    PL_VEC(uint32_t) work;
    PL_VEC(PlOp *) listed;
    size_t rewrites, limit;
    /* Its keys are the rules that have applied near the limit. */
    PlMap late_rules;
    /* The match at hand. */
    const PlRewriteRule *rule;
    PlValues wildcards;
} Rewriter;

static void list_op(Rewriter *rewriter, PlOp *op)
{
    PlOp **slot = &PL_VEC_AT(rewriter->listed, op->id);
    if (!*slot)
        PL_VEC_PUSH(rewriter->work, op->id);
    *slot = op;
}

static void list_all(Rewriter *rewriter, PlOp *root)
{
    for (PlOp *op = root; op; op = pl_op_next_nested(op, root))
        if (op->num_results && op->store == root->store)
            list_op(rewriter, op);
}

/* A PlMayErase that takes what is about to go off the list. */
static bool unlist(const void *data, const PlOp *root)
{
    Rewriter *rewriter = (Rewriter *)data;
    if (!pl_op_is_removable(root))
        return false;
    for (const PlOp *op = root; op; op = pl_op_next_nested(op, root))
        PL_VEC_AT(rewriter->listed, op->id) = NULL;
    return true;
}

/* Lists the ops that may match now that `value` is replaced, the outermost last. */
static void list_users(Rewriter *rewriter, PlValue *value)
{
    PL_AUTO_MAP PlMap seen = {0};
    PlValues level = PL_VALUES(value);
    for (uint32_t depth = 0; depth < rewriter->pass->depth; depth++) {
        PlValues next = {0};
        PL_EACH (i, level) {
            PL_EACH_USE (use, level.data[i]) {
                PlOp *user = pl_op_has(use->op, PL_TERMINATOR) ? pl_op_parent(use->op) : use->op;
                if (!user->num_results || pl_map_get(&seen, user))
                    continue;
                pl_map_set(&seen, user, user);
                list_op(rewriter, user);
                PL_EXTEND(next, pl_op_results(user));
            }
        }
        level = next;
    }
}

static bool is_root(void *data, PlValue *value)
{
    return true;
}

static PlValue *instantiate(void *data, PlBuilder *builder, PlValue *root)
{
    Rewriter *rewriter = data;
    const PlBlock *body = pl_op_body(rewriter->rule->replace, 0);
    PL_AUTO_MAP PlMap mapping = {0};
    PL_EACH (i, body->args)
        pl_map_set(&mapping, pl_block_arg(body, i), rewriter->wildcards.data[i]);
    for (const PlOp *op = body->first; op != body->last; op = op->next) {
        PlOp *copy = pl_build_clone(builder, op, &mapping);
        for (PlOp *at = copy; at; at = pl_op_next_nested(at, copy))
            at->loc = pl_value_loc(root);
    }
    return pl_mapped_value(&mapping, pl_rule_result(rewriter->rule->replace));
}

/* Whether `value` would not do for the affine ops that may depend on `root`. */
static bool loses_affine_role(const PlValue *root, const PlValue *value)
{
    const PlRegion *scope = pl_affine_scope(pl_value_block(root));
    if ((pl_affine_is_dim(value, scope, NULL) || !pl_affine_is_dim(root, scope, NULL)) &&
        (pl_affine_is_symbol(value, scope, NULL) || !pl_affine_is_symbol(root, scope, NULL)))
        return false;
    PL_EACH_USE (use, root)
        if (pl_op_dialect(use->op) == PL_DIALECT_AFFINE ||
            (use->op->num_results && pl_affine_is_dim(pl_op_result(use->op, 0), scope, NULL)))
            return true;
    return false;
}

/* `*applied` is false if the replacement would not do. */
static PlStatus apply_match(Rewriter *rewriter, PlValue *root, bool *applied)
{
    PlOp *op = pl_value_def(root), *after = op->next;
    PlSelection selection = {is_root, .replace = instantiate, .data = rewriter,
                             .dominance = rewriter->dominance};
    PlValue *value = pl_replace_in_expr(root, &selection);
    if (!value)
        return PL_FAILED;
    PlOps spare = {0};
    for (PlOp *built = op->next; built != after; built = built->next)
        PL_PUSH(spare, built);
    /* Unreachable code may use its own result. */
    *applied = value != root && !loses_affine_role(root, value);
    if (!*applied) {
        pl_op_remark(op, "is not rewritten by rule '%.*s': a user could not take the result",
                     PL_FMT(rewriter->rule->name));
        while (spare.len)
            pl_op_erase(spare.data[--spare.len]);
        return PL_OK;
    }
    PL_EACH (i, spare)
        list_all(rewriter, spare.data[i]);
    list_users(rewriter, root);
    if (op->num_results > 1)
        list_op(rewriter, op);
    pl_value_replace_uses(root, value);
    PL_PUSH(spare, op);
    pl_prune(spare, unlist, rewriter);
    return PL_OK;
}

/* Leaves the match in `rewriter`. */
static bool rule_matches(Rewriter *rewriter, const PlRewriteRule *rule, PlOp *op, PlValue **root)
{
    uint32_t index = pl_rule_result(rule->match)->index;
    if (index >= op->num_results || pl_op_has(pl_op_parent(op), PL_QUALIFIES_BODY))
        return false;
    *root = pl_op_result(op, index);
    rewriter->rule = rule;
    return (*root)->uses && pl_rule_matches(rule, *root, rewriter->dominance, &rewriter->wildcards);
}

/* Where a match would only hand many uses to an op that has yet to be tried, that op goes first.
 * Otherwise they could move along a whole chain, one link at a time. */
static bool postpone(Rewriter *rewriter, PlValue *root)
{
    const PlValue *result = pl_rule_result(rewriter->rule->replace);
    PlOp *op = pl_value_def(root);
    PlOp *heir = result->is_argument ? pl_value_def(rewriter->wildcards.data[result->index]) : NULL;
    if (!heir || heir->id >= op->id || !PL_VEC_AT(rewriter->listed, heir->id))
        return false;
    const PlUse *use = root->uses;
    for (int count = 0; use && count < FEW_USES; count++)
        use = use->next;
    if (!use)
        return false;
    list_op(rewriter, op);
    PL_VEC_PUSH(rewriter->work, heir->id);
    return true;
}

static void index_rules(Pass *pass)
{
    for (uint32_t i = pass->rules.len; i-- > 0;) {
        PlRewriteRule *rule = &pass->rules.data[i];
        const PlOp *root = pl_value_def(pl_rule_result(rule->match));
        const void *key = root->info;
        for (uint32_t j = 0; j < root->num_operands; j++)
            key = (const void *)pl_value_constant(pl_op_operand(root, j)) ?: key;
        rule->next = pl_map_get(&pass->index, key);
        pl_map_set(&pass->index, key, rule);
        pass->depth = PL_MAX(pass->depth, rule->depth);
    }
}

typedef PL_LIST(const PlRewriteRule *) Chains;

/* Takes the earliest rule off the chains of the index that start at these; NULL if all are empty.
 */
static const PlRewriteRule *take_earliest(Chains chains)
{
    const PlRewriteRule *earliest = NULL;
    PL_EACH (i, chains)
        if (chains.data[i] && (!earliest || chains.data[i] < earliest))
            earliest = chains.data[i];
    PL_EACH (i, chains)
        if (earliest && chains.data[i] == earliest)
            chains.data[i] = earliest->next;
    return earliest;
}

static PlStatus try_rules(Rewriter *rewriter, PlOp *op)
{
    PL_SCRATCH_SCOPE;
    Chains chains = {0};
    PL_PUSH(chains, pl_map_get(&rewriter->pass->index, op->info));
    for (uint32_t i = 0; i < op->num_operands; i++) {
        PlAttr *constant = pl_value_constant(pl_op_operand(op, i));
        if (constant)
            PL_PUSH(chains, pl_map_get(&rewriter->pass->index, constant));
    }
    bool applied = false;
    for (const PlRewriteRule *rule; !applied && (rule = take_earliest(chains));) {
        PlValue *root;
        if (!rule_matches(rewriter, rule, op, &root))
            continue;
        if (postpone(rewriter, root))
            break;
        PL_TRY(apply_match(rewriter, root, &applied));
        if (applied && ++rewriter->rewrites + BASE_REWRITES / 2 > rewriter->limit)
            pl_map_set(&rewriter->late_rules, rule, rule);
    }
    return PL_OK;
}

static PlStatus report_unsettled(const Rewriter *rewriter, const PlOp *function)
{
    PlContext *ctx = pl_op_context(function);
    pl_error(ctx, function->loc, "the rules do not settle in '@%.*s', after %zu rewrites",
             PL_FMT(pl_symbol_name(function)), rewriter->rewrites);
    PlRewriteRules rules = rewriter->pass->rules;
    PL_EACH (i, rules)
        if (pl_map_get(&rewriter->late_rules, &rules.data[i]))
            pl_report(ctx, PL_NOTE, rules.data[i].match->loc, "rule '%.*s' still applies",
                      PL_FMT(rules.data[i].name));
    return PL_FAILED;
}

static PlStatus settle(Rewriter *rewriter, const PlOp *function)
{
    PL_EACH_BLOCK (block, pl_op_region(function, 0))
        PL_EACH_OP (op, block)
            list_all(rewriter, op);
    rewriter->limit = BASE_REWRITES + REWRITES_PER_OP * rewriter->work.len;
    while (rewriter->work.len) {
        PlOp **slot = &rewriter->listed.items[PL_VEC_POP(rewriter->work)], *op = *slot;
        *slot = NULL;
        if (op)
            PL_TRY(try_rules(rewriter, op));
        if (rewriter->rewrites >= rewriter->limit)
            return report_unsettled(rewriter, function);
    }
    return PL_OK;
}

static PlStatus run_job(void *data, size_t index)
{
    PL_SCRATCH_SCOPE;
    const Pass *pass = data;
    Job *job = &pass->jobs.data[index];
    Rewriter rewriter = {pass, pl_dominance_create()};
    PlStatus status = settle(&rewriter, job->copy);
    job->changed = rewriter.rewrites > 0;
    pl_dominance_destroy(rewriter.dominance);
    pl_vec_free(&rewriter.work);
    pl_vec_free(&rewriter.listed);
    pl_map_free(&rewriter.late_rules);
    return status;
}

static PlPassResult apply_rules(Pass *pass, PlOps functions)
{
    size_t weight = 0;
    PL_EACH (i, functions) {
        PlBuilder builder = pl_builder_before(functions.data[i]);
        PL_PUSH(pass->jobs,
                (Job){functions.data[i], pl_build_clone(&builder, functions.data[i], NULL)});
        weight += pl_op_weight(functions.data[i]);
    }
    PlStatus status =
        pl_parallel_for(pl_op_context(functions.data[0]), functions.len, weight, run_job, pass);
    PlPassResult result = status == PL_OK ? PL_UNCHANGED : PL_PASS_FAILED;
    PL_EACH (i, pass->jobs) {
        const Job *job = &pass->jobs.data[i];
        if (status == PL_OK && job->changed) {
            pl_op_swap_bodies(job->function, job->copy);
            result = PL_CHANGED;
        }
        pl_op_erase(job->copy);
    }
    return result;
}

/* The rules are read and checked once, whatever the pass is nested in. */
static PlPassResult run_apply_rules(const PlPassRun *run, PlOps roots)
{
    if (!roots.len)
        return PL_UNCHANGED;
    PlContext *ctx = pl_op_context(roots.data[0]);
    const char *path = pl_pass_string(run, "file");
    if (!path || !*path) {
        pl_error(ctx, (PlLoc){0}, "pass 'apply-rules' needs the option 'file'");
        return PL_PASS_FAILED;
    }
    PlModule *module = pl_module_read(ctx, path);
    Pass pass = {0};
    PlPassResult result = PL_PASS_FAILED;
    if (module && pl_rules_load(module, &pass.rules) == PL_OK) {
        PlOps functions = {0};
        PL_EACH (i, roots)
            PL_EXTEND(functions, pl_functions_in(roots.data[i]));
        index_rules(&pass);
        result = functions.len ? apply_rules(&pass, functions) : PL_UNCHANGED;
    }
    pl_map_free(&pass.index);
    pl_module_destroy(module);
    return result;
}

const PlPassDef pl_apply_rules_pass = {
    .name = "apply-rules",
    .summary = "Rewrite expressions by the rules of a file, each checked by execution first.",
    .options = (const PlPassOption[]){{"file", PL_OPTION_STRING,
                                       .summary = "The functions @NAME.match and @NAME.replace."},
                                      {0}},
    .run_all = run_apply_rules,
    .executes = true,
};
