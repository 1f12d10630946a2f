/* Folds and canonical forms of the affine ops that have maps. */
#include "dialect/affine/hooks.h"
#include "dialect/choices.h"
#include "dialect/memref/memref.h"
#include "rewrite/rewriter.h"

#include <stdlib.h>

bool pl_affine_fold_arithmetic(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlAttr *map = pl_affine_map(op, 0);
    if (map->exprs.len == 1 && pl_expr_is_input(map->exprs.data[0])) {
        results->value = pl_op_operand(op, pl_expr_input_index(map->exprs.data[0], map->num_dims));
        return true;
    }
    PlInts inputs = {0}, values;
    for (uint32_t i = 0; i < op->num_operands; i++) {
        if (!pl_attr_is(constants[i], PL_ATTR_INT))
            return false;
        PL_PUSH(inputs, constants[i]->value);
    }
    if (!pl_map_evaluate(map, inputs, &values))
        return false;
    int64_t best = values.data[0];
    PL_EACH (i, values)
        best =
            op->kind == PL_AFFINE_MAX ? PL_MAX(best, values.data[i]) : PL_MIN(best, values.data[i]);
    results->constant = pl_index_attr(pl_op_context(op), best);
    return true;
}

static bool update_map(PlRewriter *rw, PlOp *op, uint32_t index, PlApplied before, PlApplied after)
{
    if (pl_applied_equal(before, after))
        return false;
    pl_rewriter_will_change(rw, op);
    pl_affine_set_applied(op, index, after);
    return true;
}

/* A chain is composed from its start, or each link would go through all the links before it. */
static bool waits_for_applies(PlRewriter *rw, PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++) {
        PlOp *apply = pl_value_def_if(pl_op_operand(op, i), PL_AFFINE_APPLY);
        if (apply && pl_rewriter_wait_for(rw, op, apply))
            return true;
    }
    return false;
}

/* Terminates: composing moves operands up their chains, and the rest only takes away. */
static bool compose_maps(PlRewriter *rw, PlOp *op)
{
    if (waits_for_applies(rw, op))
        return false;
    bool changed = false;
    for (uint32_t i = 0; i < pl_affine_num_maps(op); i++) {
        PlApplied before = pl_affine_applied(op, i), after = pl_affine_compose(before);
        if (op->kind == PL_AFFINE_FOR)
            after = pl_affine_prune(after, i == PL_AFFINE_LOWER);
        changed |= update_map(rw, op, i, before, after);
    }
    return changed;
}

/* min(a, min(b, c)) is min(a, b, c). It stops at a size that keeps a chain of them linear. */
static PlApplied merge_nested(PlOpKind kind, PlApplied applied)
{
    enum { MAX_MERGED = 32 };
    PlAttr *map = applied.map;
    PlExprs own = {0};
    PlAppliedList parts = PL_LITERAL(PlAppliedList, PlApplied, applied);
    uint32_t total = map->exprs.len;
    PL_EACH (i, map->exprs) {
        PlExpr *expr = map->exprs.data[i];
        const PlOp *inner = NULL;
        if (pl_expr_is_input(expr))
            inner = pl_value_def_if(applied.operands.data[pl_expr_input_index(expr, map->num_dims)],
                                    kind);
        if (inner && (total += pl_affine_map(inner, 0)->exprs.len) <= MAX_MERGED)
            PL_PUSH(parts, pl_affine_applied(inner, 0));
        else
            PL_PUSH(own, expr);
    }
    if (parts.len == 1)
        return applied;
    parts.data[0].map = pl_system_with(map, map->num_dims, map->num_symbols, own);
    return pl_affine_concat(map->ctx, parts);
}

typedef struct FlatResult {
    PlExpr *expr;
    PlLinear linear;
} FlatResult;

/* Compares coefficients input by input, then the constants. */
static int compare_results(const void *left, const void *right)
{
    const PlLinear *a = &((const FlatResult *)left)->linear;
    const PlLinear *b = &((const FlatResult *)right)->linear;
    static const PlLinearTerm none = {.rank = UINT64_MAX};
    for (uint32_t i = 0; i < a->terms.len || i < b->terms.len; i++) {
        const PlLinearTerm *x = i < a->terms.len ? &a->terms.data[i] : &none;
        const PlLinearTerm *y = i < b->terms.len ? &b->terms.data[i] : &none;
        int64_t p = x->rank <= y->rank ? x->coefficient : 0;
        int64_t q = y->rank <= x->rank ? y->coefficient : 0;
        if (p != q)
            return p < q ? -1 : 1;
    }
    return (a->constant > b->constant) - (a->constant < b->constant);
}

/* Puts linear results in a fixed order, so that equal minima and maxima look alike. */
static PlAttr *sort_results(PlAttr *map)
{
    if (map->exprs.len < 2)
        return map;
    FlatResult *results = PL_SCRATCH(FlatResult, map->exprs.len);
    PL_EACH (i, map->exprs) {
        PlLinear *linear = &results[i].linear;
        results[i].expr = map->exprs.data[i];
        if (!pl_expr_flatten(results[i].expr, linear) ||
            (linear->terms.len && linear->terms.data[linear->terms.len - 1].atom->lhs))
            return map;
    }
    qsort(results, map->exprs.len, sizeof *results, compare_results);
    PlExprs sorted = {0};
    PL_EACH (i, map->exprs)
        PL_PUSH(sorted, results[i].expr);
    return pl_system_with(map, map->num_dims, map->num_symbols, sorted);
}

/* Composes an apply, a minimum or a maximum, which becomes an apply if one result remains. */
static bool compose_arithmetic(PlRewriter *rw, PlOp *op)
{
    if (waits_for_applies(rw, op))
        return false;
    PlApplied before = pl_affine_applied(op, 0);
    PlApplied after = op->kind == PL_AFFINE_APPLY ? before : merge_nested(op->kind, before);
    after = pl_affine_prune(pl_affine_compose(after), op->kind == PL_AFFINE_MAX);
    after.map = sort_results(after.map);
    PlOpKind kind = pl_affine_arithmetic_kind(op->kind, after, op->block);
    if (kind == op->kind)
        return update_map(rw, op, 0, before, after);
    return pl_rewriter_replace_with(rw, op, pl_build_affine(pl_rewriter_builder(rw), kind, after));
}

/* The results of a loop whose body only yields, if they do not depend on an unknown trip count.
 * All carried values change at once, so one that takes another's is known after one turn only. */
static bool idle_loop_results(const PlOp *op, const uint64_t *count, PlValues *results)
{
    PlAffineFor loop = pl_affine_for(op);
    *results = pl_op_operands(loop.body->last);
    PL_EACH (i, *results) {
        PlValue *value = results->data[i];
        if (pl_value_block(value) != loop.body) {
            if (!count && value != loop.inits.data[i])
                return false;
        } else if (value == loop.carried.data[i] ||
                   (value != loop.variable && count && *count == 1)) {
            results->data[i] = loop.inits.data[value->index - 1];
        } else {
            return false;
        }
    }
    return true;
}

static bool remove_idle_loop(PlRewriter *rw, PlOp *op)
{
    uint64_t count;
    bool is_counted = pl_affine_for_trip_count(op, &count);
    const PlBlock *body = pl_op_body(op, 0);
    PlValues results;
    if (is_counted && count == 0)
        results = pl_affine_for(op).inits;
    else if (body->first != body->last ||
             !idle_loop_results(op, is_counted ? &count : NULL, &results))
        return false;
    pl_rewriter_replace(rw, op, results);
    return true;
}

static bool take_known_branch(PlRewriter *rw, PlOp *op)
{
    bool holds;
    return pl_set_constant(pl_affine_map(op, 0), &holds) && pl_replace_with_region(rw, op, !holds);
}

#define ACCESS_PATTERNS(kind)                                                                      \
    {.name = "compose-subscripts", .root = (kind), .apply = compose_maps},                         \
    {                                                                                              \
        .name = "bypass-casts", .root = (kind), .apply = pl_memref_bypass_casts                    \
    }

static const PlPattern patterns[] = {
    {.name = "compose-apply", .root = PL_AFFINE_APPLY, .apply = compose_arithmetic},
    {.name = "compose-min", .root = PL_AFFINE_MIN, .apply = compose_arithmetic},
    {.name = "compose-max", .root = PL_AFFINE_MAX, .apply = compose_arithmetic},
    {.name = "compose-bounds", .root = PL_AFFINE_FOR, .apply = compose_maps},
    {.name = "remove-idle-loop", .root = PL_AFFINE_FOR, .apply = remove_idle_loop},
    {.name = "compose-bounds", .root = PL_AFFINE_PARALLEL, .apply = compose_maps},
    {.name = "take-known-branch", .root = PL_AFFINE_IF, .apply = take_known_branch},
    {.name = "compose-condition", .root = PL_AFFINE_IF, .apply = compose_maps},
    {.name = "remove-empty-else", .root = PL_AFFINE_IF, .apply = pl_drop_empty_else},
    ACCESS_PATTERNS(PL_AFFINE_LOAD),
    ACCESS_PATTERNS(PL_AFFINE_STORE),
    ACCESS_PATTERNS(PL_AFFINE_VECTOR_LOAD),
    ACCESS_PATTERNS(PL_AFFINE_VECTOR_STORE),
    ACCESS_PATTERNS(PL_AFFINE_PREFETCH),
    ACCESS_PATTERNS(PL_AFFINE_DMA_START),
    ACCESS_PATTERNS(PL_AFFINE_DMA_WAIT),
};

const PlPatternSet pl_affine_map_patterns = PL_PATTERN_SET(patterns);
