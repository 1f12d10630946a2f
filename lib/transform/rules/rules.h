/* Rewrite rules that are written as pairs of functions. */
#pragma once

#include "plumb/dominance.h"

/* Matching recurses once for each operand in a pattern. */
enum { PL_MAX_PATTERN_OPERANDS = 256 };

typedef struct PlRewriteRule {
    PlStr name;
    /* The functions. Each has one block, which returns one value. */
    const PlOp *match, *replace;
    /* The longest chain of operands in `match`. */
    uint32_t depth;
    /* For an index of rules: the next that is filed with it. */
    const struct PlRewriteRule *next;
} PlRewriteRule;

typedef PL_LIST(PlRewriteRule) PlRewriteRules;

static inline PlValue *pl_rule_result(const PlOp *function)
{
    return pl_op_operand(pl_op_body(function, 0)->last, 0);
}

/* The rules of a module in its order, in scratch memory. Fails unless each is well formed and the
 * context's checker finds it right. */
PlStatus pl_rules_load(const PlModule *module, PlRewriteRules *rules);

/* Whether the expression at `root` has the rule's pattern. `wildcards` then gets what each argument
 * stands for, or NULL if it is unused, in scratch memory. */
bool pl_rule_matches(const PlRewriteRule *rule, PlValue *root, PlDominance *dominance,
                     PlValues *wildcards);
