/* Matching an expression against a rule's pattern, with both orders of each commutative op. */
#include "plumb/visit.h"
#include "transform/rules/rules.h"

/* The orders multiply, so a match that needs more steps than this is given up. */
enum { MAX_STEPS = 16 * PL_MAX_PATTERN_OPERANDS };

/* A stack of pairs that have yet to match. */
typedef struct Goal {
    const PlValue *pattern;
    PlValue *value;
    const struct Goal *next;
} Goal;

typedef struct Matcher {
    const PlBlock *body;
    PlOp *root;
    PlDominance *dominance;
    /* By the ids in the pattern's function: the op for each op, and the value for each wildcard. */
    PlOp **ops;
    PlValue **wildcards;
    uint32_t steps;
} Matcher;

static bool solve(Matcher *matcher, const Goal *goal);

/* The block that stands for one in a region of an op that has been matched. */
static PlBlock *block_for(const Matcher *matcher, const PlBlock *block)
{
    const PlOp *parent = pl_block_parent(block);
    return pl_op_body(matcher->ops[parent->id],
                      (uint32_t)(block->region - pl_op_region(parent, 0)));
}

/* What the pattern computes outside a region must not match what runs only inside one. */
static bool is_in_place(const Matcher *matcher, const PlValue *pattern, const PlValue *value)
{
    const PlBlock *block = pl_value_block(pattern);
    const PlOp *user = block == matcher->body ? matcher->root : block_for(matcher, block)->last;
    return pl_value_def(value) == user || pl_value_dominates(matcher->dominance, value, user);
}

static bool have_same_regions(const PlOp *pattern, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_regions; i++) {
        const PlBlock *a = pl_op_body(pattern, i), *b = pl_op_body(op, i);
        if (!a && !b)
            continue;
        if (!a || !b || b->next || !a->last || !b->last || a->args.len != b->args.len ||
            !pl_ops_have_same_form(a->last, b->last))
            return false;
    }
    return !op->num_regions || !pl_op_effects(op);
}

static bool is_same_value(const PlValue *a, const PlValue *b)
{
    return a == b || (pl_value_constant(a) && pl_value_constant(a) == pl_value_constant(b));
}

static bool match_wildcard(Matcher *matcher, const Goal *goal)
{
    PlValue **bound = &matcher->wildcards[goal->pattern->index];
    if (*bound)
        return is_same_value(*bound, goal->value) && solve(matcher, goal->next);
    *bound = goal->value;
    if (solve(matcher, goal->next))
        return true;
    *bound = NULL;
    return false;
}

static bool match_children(Matcher *matcher, const PlOp *pattern, const PlOp *op, const Goal *rest)
{
    PL_LIST(Goal) goals = {0};
    const PlUse *use = NULL;
    for (const PlUse *child = NULL; (child = pl_op_next_child(pattern, child));) {
        use = pl_op_next_child(op, use);
        PL_PUSH(goals, (Goal){child->value, use->value});
    }
    PL_EACH (i, goals)
        goals.data[i].next = i + 1 < goals.len ? &goals.data[i + 1] : rest;
    if (solve(matcher, goals.len ? goals.data : rest))
        return true;
    if (!pl_op_has(op, PL_COMMUTATIVE) || goals.len != 2)
        return false;
    goals.data[0].value = pl_op_operand(op, 1);
    goals.data[1].value = pl_op_operand(op, 0);
    return solve(matcher, goals.data);
}

static bool match_op(Matcher *matcher, const Goal *goal)
{
    const PlOp *pattern = pl_value_def(goal->pattern);
    PlOp *op = pl_value_def(goal->value), **bound = &matcher->ops[pattern->id];
    if (*bound)
        return is_same_value(pl_op_result(*bound, goal->pattern->index), goal->value) &&
               solve(matcher, goal->next);
    if (!op || goal->value->index != goal->pattern->index || !pl_ops_have_same_form(pattern, op) ||
        !have_same_regions(pattern, op))
        return false;
    *bound = op;
    if (match_children(matcher, pattern, op, goal->next))
        return true;
    *bound = NULL;
    return false;
}

static bool solve(Matcher *matcher, const Goal *goal)
{
    if (!goal)
        return true;
    const PlValue *pattern = goal->pattern;
    if (++matcher->steps > MAX_STEPS || pattern->type != goal->value->type)
        return false;
    if (!pl_value_constant(pattern) && !is_in_place(matcher, pattern, goal->value))
        return false;
    if (!pattern->is_argument)
        return match_op(matcher, goal);
    if (pl_value_block(pattern) == matcher->body)
        return match_wildcard(matcher, goal);
    return goal->value ==
               pl_block_arg(block_for(matcher, pl_value_block(pattern)), pattern->index) &&
           solve(matcher, goal->next);
}

bool pl_rule_matches(const PlRewriteRule *rule, PlValue *root, PlDominance *dominance,
                     PlValues *wildcards)
{
    const PlValue *pattern = pl_rule_result(rule->match);
    if (!pl_value_def_if(root, pl_value_def(pattern)->kind))
        return false;
    const PlBlock *body = pl_op_body(rule->match, 0);
    *wildcards = PL_ZEROS(PlValues, body->args.len);
    Matcher matcher = {body, pl_value_def(root), dominance,
                       PL_SCRATCH(PlOp *, pl_store_limits(body->store).ops), wildcards->data};
    return solve(&matcher, &(Goal){pattern, root});
}
