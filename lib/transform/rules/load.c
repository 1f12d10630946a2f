/* Reading rules, and having each checked by execution. */
#include "plumb/builder.h"
#include "plumb/check.h"
#include "plumb/symbol.h"
#include "plumb/text.h"
#include "plumb/visit.h"
#include "transform/rules/rules.h"

static bool strip_suffix(PlStr *name, const char *suffix)
{
    size_t len = strlen(suffix);
    if (name->len <= len || !pl_str_is(pl_str_drop(*name, name->len - len), suffix))
        return false;
    name->len -= len;
    return true;
}

static PlStatus refuse(const PlRewriteRule *rule, const PlOp *at, const char *fault)
{
    return pl_error(pl_op_context(at), at->loc, "rule '%.*s' %s", PL_FMT(rule->name), fault);
}

static void note_user(void *data, const PlOp *user, PlAttr *reference)
{
    *(const PlOp **)data = user;
}

static PlStatus check_side(const PlRewriteRule *rule, const PlOp *function)
{
    const PlBlock *body = pl_op_body(function, 0);
    if (!body || body->next || !pl_op_has(body->last, PL_RETURN_LIKE) ||
        body->last->num_operands != 1)
        return refuse(rule, function, "needs a body of one block that returns one value");
    PL_EACH_NESTED_OP (op, function) {
        if (pl_op_own_effects(op))
            return refuse(rule, op, "has an op that touches memory or has other effects");
        if (op->num_successors)
            return refuse(rule, op, "has a branch");
    }
    const PlOp *user = NULL;
    pl_walk_symbol_references(function, true, note_user, (void *)&user);
    return user ? refuse(rule, user, "refers to a symbol") : PL_OK;
}

/* `depths` gains each node of the pattern, with the longest chain of operands above it plus one. */
static PlWalkAction measure(void *depths, PlNode node)
{
    uintptr_t depth = 1;
    for (const PlUse *use = NULL; node.op && (use = pl_op_next_child(node.op, use));) {
        const void *child = pl_value_def(use->value) ?: (void *)use->value;
        depth = PL_MAX(depth, 1 + (uintptr_t)pl_map_get(depths, child));
    }
    pl_map_set(depths, node.op ?: (void *)node.argument, (void *)depth);
    return PL_WALK_ADVANCE;
}

/* An op that is not matched could trap, and so keep the check from the inputs that need it. */
static PlStatus check_pattern(PlRewriteRule *rule)
{
    PlValue *root = pl_rule_result(rule->match);
    if (root->is_argument)
        return refuse(rule, rule->match, "would match every value, so it could never settle");
    PL_AUTO_MAP PlMap depths = {0};
    pl_walk_expr(root, (PlVisit){.leave = measure}, &depths);
    rule->depth = (uint32_t)(uintptr_t)pl_map_get(&depths, pl_value_def(root)) - 1;
    size_t operands = 0;
    PL_EACH_NESTED_OP (op, rule->match) {
        if (!pl_op_has(op, PL_TERMINATOR) && !pl_map_get(&depths, op))
            return refuse(rule, op, "has an op that is no part of the expression to match");
        operands += op->num_operands;
    }
    if (operands > PL_MAX_PATTERN_OPERANDS)
        return refuse(
            rule, rule->match,
            pl_scratch_format("has more than %d operands to match", PL_MAX_PATTERN_OPERANDS));
    PlValues matched = pl_op_body(rule->match, 0)->args, used = pl_op_body(rule->replace, 0)->args;
    PL_EACH (i, used)
        if (used.data[i]->uses && !matched.data[i]->uses)
            return refuse(
                rule, rule->replace,
                pl_scratch_format("uses argument %u, which its pattern does not match", i));
    return PL_OK;
}

static PlStatus check_form(PlRewriteRule *rule)
{
    if (pl_op_attr(rule->match, "function_type") != pl_op_attr(rule->replace, "function_type"))
        return refuse(rule, rule->replace, "needs one signature for both functions");
    PL_TRY(check_side(rule, rule->match));
    PL_TRY(check_side(rule, rule->replace));
    return check_pattern(rule);
}

static PlStatus check_by_execution(const PlRewriteRule *rule)
{
    const PlChecker *checker = pl_context_settings(pl_op_context(rule->match))->checker;
    if (!checker)
        return refuse(rule, rule->match, "cannot be checked, because the context has no checker");
    PL_AUTO_BUF PlBuf why = {0};
    /* A check takes time in proportion to the module, so each rule gets its own. */
    PlModule *alone = pl_module_create(pl_op_context(rule->match));
    PlBuilder builder = pl_builder_at_end(pl_module_body(alone));
    const PlOp *match = pl_build_clone(&builder, rule->match, NULL);
    PlCheckVerdict verdict =
        checker->compare(checker, match, pl_build_clone(&builder, rule->replace, NULL), &why);
    pl_module_destroy(alone);
    if (verdict == PL_CHECK_EQUAL)
        return PL_OK;
    return refuse(
        rule, rule->replace,
        pl_scratch_format("%s\n%.*s",
                          verdict == PL_CHECK_DIFFERS ? "is wrong:" : "could not be checked:",
                          PL_FMT(pl_str_trim(pl_buf_str(&why)))));
}

static PlStatus add_rule(PlSymbols *symbols, const PlOp *function, PlRewriteRules *rules)
{
    PlRewriteRule rule = {pl_symbol_name(function), function};
    bool is_match = strip_suffix(&rule.name, ".match");
    if (!pl_op_has(function, PL_FUNCTION) || (!is_match && !strip_suffix(&rule.name, ".replace")))
        return pl_op_error(
            function,
            "is no part of a rule, which is two functions, '@NAME.match' and '@NAME.replace'");
    const char *other =
        pl_scratch_format("%.*s.%s", PL_FMT(rule.name), is_match ? "replace" : "match");
    rule.replace = pl_symbols_find(symbols, pl_op_parent(function), pl_str(other));
    if (!rule.replace || !pl_op_has(rule.replace, PL_FUNCTION))
        return refuse(&rule, function, pl_scratch_format("has no function '@%s'", other));
    if (!is_match)
        return PL_OK;
    PL_TRY(check_form(&rule));
    PL_PUSH(*rules, rule);
    return PL_OK;
}

PlStatus pl_rules_load(const PlModule *module, PlRewriteRules *rules)
{
    PlSymbols *symbols = pl_symbols_create();
    PlStatus status = PL_OK;
    for (const PlOp *op = pl_module_body(module)->first; op && status == PL_OK; op = op->next)
        status = add_rule(symbols, op, rules);
    pl_symbols_destroy(symbols);
    PL_TRY(status);
    PL_EACH (i, *rules)
        if (check_by_execution(&rules->data[i]) != PL_OK)
            status = PL_FAILED;
    return status;
}
