/* Composing and tidying a map or a set together with its operands. */
#include "dialect/affine/hooks.h"
#include "ir/affine_summary.h"
#include "plumb/visit.h"
#include "support/address_map.h"

/* Shared applies make an expression grow exponentially, and simplifying one takes time in the
 * square of its depth. */
enum { MAX_COMPOSED_SIZE = 1000, MAX_COMPOSED_NESTING = 48 };
/* Passes compose at every access, so going all the way up a chain would be quadratic. */
enum { USUAL_DEPTH = 32 };

/* The operands of a map that is being built, each once. */
typedef struct Inputs {
    PlValues dims, symbols;
    /* The expression for each value, once there are too many to search. */
    PlMap dim_exprs, symbol_exprs;
} Inputs;

static PlExpr *input_for(Inputs *inputs, PlValue *value, bool is_symbol)
{
    enum { MAX_SEARCHED = 16 };
    PlValues *values = is_symbol ? &inputs->symbols : &inputs->dims;
    PlMap *exprs = is_symbol ? &inputs->symbol_exprs : &inputs->dim_exprs;
    uint32_t position = 0, searched = PL_MIN(values->len, MAX_SEARCHED);
    while (position < searched && values->data[position] != value)
        position++;
    if (position == searched) {
        PlExpr *known = pl_map_get(exprs, value);
        if (known)
            return known;
        position = values->len;
        PL_PUSH(*values, value);
    }
    PlExpr *expr = (is_symbol ? pl_expr_symbol : pl_expr_dim)(value->type->ctx, position);
    if (position >= MAX_SEARCHED)
        pl_map_set(exprs, value, expr);
    return expr;
}

/* Ends `inputs`. The result is of the same kind as `model`. */
static PlApplied finish(Inputs *inputs, PlAttr *model, PlExprs exprs)
{
    pl_map_free(&inputs->dim_exprs);
    pl_map_free(&inputs->symbol_exprs);
    PlApplied applied = {pl_system_with(model, inputs->dims.len, inputs->symbols.len, exprs),
                         inputs->dims};
    PL_EXTEND(applied.operands, inputs->symbols);
    return applied;
}

/* Appends the results of `map`, with `replacements` for its inputs. */
static void append_results(PlExprs *results, PlAttr *map, PlExprs replacements)
{
    PlExprs dims = PL_SLICE(replacements, 0, map->num_dims);
    PlExprs symbols = PL_SLICE(replacements, map->num_dims, map->num_symbols);
    PL_EACH (i, map->exprs)
        PL_PUSH(*results, pl_expr_replace(map->exprs.data[i], dims, symbols));
}

/* The same, with each operand in the role that it has. */
static void append_applied(PlExprs *results, Inputs *inputs, PlApplied applied)
{
    PlExprs replacements = PL_ZEROS(PlExprs, applied.operands.len);
    PL_EACH (i, replacements)
        replacements.data[i] =
            input_for(inputs, applied.operands.data[i], i >= applied.map->num_dims);
    append_results(results, applied.map, replacements);
}

PlApplied pl_affine_concat(PlContext *ctx, PlAppliedList parts)
{
    Inputs inputs = {0};
    PlExprs results = {0};
    PL_EACH (i, parts)
        append_applied(&results, &inputs, parts.data[i]);
    return finish(&inputs, pl_identity_map(ctx, 0), results);
}

static bool is_well_formed(PlExpr *expr)
{
    for (; expr->is_semi_affine; expr = expr->lhs) {
        if (expr->kind != PL_EXPR_ADD && expr->rhs->has_dims)
            return false;
        if (!is_well_formed(expr->rhs))
            return false;
    }
    return true;
}

bool pl_affine_is_well_formed(PlAttr *map)
{
    PL_EACH (i, map->exprs) {
        if (!is_well_formed(map->exprs.data[i]))
            return false;
    }
    return true;
}

static bool should_be_symbol(const PlValue *value, bool is_symbol, bool may_demote)
{
    if (is_symbol && !may_demote)
        return true;
    const PlRegion *scope = pl_affine_scope(pl_value_block(value));
    return pl_affine_is_symbol(value, scope, NULL) ||
           (is_symbol && !pl_affine_is_dim(value, scope, NULL));
}

/* Absorbs constants, and gives each other operand that occurs one place in the role that suits it.
 * Operands that change their role go last. */
static PlApplied rebind(PlApplied applied, bool may_demote)
{
    PlAttr *map = applied.map;
    const bool *used = pl_system_used_inputs(map);
    PlExprs replacements = PL_ZEROS(PlExprs, applied.operands.len);
    Inputs inputs = {0};
    PL_EACH (i, replacements) {
        PlValue *value = applied.operands.data[i];
        bool is_symbol = i >= map->num_dims;
        int64_t constant;
        if (used[i] && pl_value_int(value, &constant))
            replacements.data[i] = pl_expr_constant(map->ctx, constant);
        else if (used[i] && should_be_symbol(value, is_symbol, may_demote) == is_symbol)
            replacements.data[i] = input_for(&inputs, value, is_symbol);
    }
    PL_EACH (i, replacements) {
        if (used[i] && !replacements.data[i])
            replacements.data[i] = input_for(&inputs, applied.operands.data[i], i < map->num_dims);
    }
    PlExprs results = {0};
    append_results(&results, map, replacements);
    return finish(&inputs, map, results);
}

static const PlBounds *operand_bounds(PlValues operands)
{
    PlBounds *bounds = PL_SCRATCH(PlBounds, operands.len);
    PL_EACH (i, operands)
        bounds[i] = pl_affine_value_bounds(operands.data[i]);
    return bounds;
}

/* For a map that is `applied.map` with less in it. */
static PlApplied drop_unused_operands(PlApplied applied, PlAttr *map)
{
    if (map == applied.map)
        return applied;
    PlInts kept;
    PlApplied result = {pl_system_drop_unused(map, true, true, &kept), {0}};
    PL_EACH (i, kept)
        PL_PUSH(result.operands, applied.operands.data[kept.data[i]]);
    return result;
}

static PlApplied simplify(PlApplied applied)
{
    const PlBounds *bounds = operand_bounds(applied.operands);
    return drop_unused_operands(applied, applied.map->kind == PL_ATTR_INTEGER_SET
                                             ? pl_set_simplify(applied.map, bounds)
                                             : pl_map_simplify(applied.map, bounds));
}

PlApplied pl_affine_canonicalize(PlApplied applied)
{
    PlApplied bound = rebind(applied, true);
    if (!pl_affine_is_well_formed(bound.map))
        bound = rebind(applied, false);
    return simplify(bound);
}

/* An apply that has been composed: `base + offset`. With the offset kept apart, the links of a
 * chain share their bases, and do not each leave a map in the context. */
typedef struct Composed {
    PlApplied base;
    int64_t offset;
} Composed;

static Composed *composed_of(PlAddressMap *known, const PlValue *value)
{
    return pl_address_slot(known, value, sizeof(Composed));
}

/* Gives a value as a map with one result, or as no map. */
typedef PlApplied Definition(PlAddressMap *known, const PlValue *value);

static PlApplied definition_less_offset(PlAddressMap *known, const PlValue *value)
{
    return composed_of(known, value)->base;
}

static PlApplied with_result(PlApplied applied, PlExpr *result)
{
    PlAttr *map = applied.map;
    applied.map = pl_system_with(map, map->num_dims, map->num_symbols, PL_EXPRS(result));
    return applied;
}

static PlApplied definition_by_apply(PlAddressMap *known, const PlValue *value)
{
    Composed composed = known ? *composed_of(known, value) : (Composed){0};
    if (composed.offset) {
        PlExpr *base = composed.base.map->exprs.data[0];
        return with_result(composed.base, pl_expr_simplify(pl_expr_binary_int(PL_EXPR_ADD, base,
                                                                              composed.offset)));
    }
    if (composed.base.map)
        return composed.base;
    const PlOp *apply = pl_value_def_if(value, PL_AFFINE_APPLY);
    return apply ? pl_affine_applied(apply, 0) : (PlApplied){0};
}

/* The last digit of an affine.delinearize_index is the index less the other digits. */
static PlApplied definition_of_last_digit(PlAddressMap *known, const PlValue *value)
{
    const PlOp *split = pl_value_def_if(value, PL_AFFINE_DELINEARIZE_INDEX);
    if (!split || value->index + 1U != split->num_results)
        return (PlApplied){0};
    PlContext *ctx = pl_op_context(split);
    PlMixedList basis = pl_affine_basis(split);
    PlValues operands = pl_op_results(split);
    operands.data[value->index] = pl_op_operand(split, 0);
    PlExpr *rest = pl_expr_dim(ctx, value->index);
    int64_t weight = -1;
    for (uint32_t i = value->index; i > 0; i--) {
        weight = pl_size_mul(weight, basis.data[i].constant);
        if (weight == PL_DYNAMIC)
            return (PlApplied){0};
        rest = pl_expr_add(rest, pl_expr_binary_int(PL_EXPR_MUL, pl_expr_dim(ctx, i - 1), weight));
    }
    return (PlApplied){pl_map_attr(ctx, operands.len, 0, PL_EXPRS(rest)), operands};
}

static bool is_too_large(PlAttr *map)
{
    PL_EACH (i, map->exprs) {
        PlExpr *expr = map->exprs.data[i];
        if (expr->size > MAX_COMPOSED_SIZE || expr->depth > MAX_COMPOSED_NESTING)
            return true;
    }
    return false;
}

/* Puts definitions in place of the operands that have one, and simplifies. False if none has, or if
 * the result could not be used. */
static bool substitute(PlApplied applied, Definition *define, PlAddressMap *known,
                       PlApplied *result)
{
    const bool *used = pl_system_used_inputs(applied.map);
    PlApplied *definitions = PL_SCRATCH(PlApplied, applied.operands.len);
    bool has_any = false;
    PL_EACH (i, applied.operands) {
        if (used[i])
            definitions[i] = define(known, applied.operands.data[i]);
        has_any |= definitions[i].map != NULL;
    }
    if (!has_any)
        return false;
    PlExprs replacements = PL_ZEROS(PlExprs, applied.operands.len), results = {0};
    Inputs inputs = {0};
    PL_EACH (i, replacements) {
        if (used[i] && !definitions[i].map)
            replacements.data[i] =
                input_for(&inputs, applied.operands.data[i], i >= applied.map->num_dims);
    }
    PL_EACH (i, replacements) {
        if (!definitions[i].map)
            continue;
        PlExprs inner = {0};
        append_applied(&inner, &inputs, definitions[i]);
        replacements.data[i] = inner.data[0];
    }
    append_results(&results, applied.map, replacements);
    *result = finish(&inputs, applied.map, results);
    if (is_too_large(result->map))
        return false;
    *result = rebind(*result, true);
    if (!pl_affine_is_well_formed(result->map))
        return false;
    *result = simplify(*result);
    return true;
}

/* Whether the map is one of the common ones in which there is plainly nothing to do: its operands
 * are distinct induction variables that all occur, and no result exceeds one sum or product. */
static bool is_plain(PlApplied applied)
{
    enum { MAX_OPERANDS = 8 };
    PlAttr *map = applied.map;
    if (map->kind != PL_ATTR_AFFINE_MAP || map->num_symbols || map->num_dims > MAX_OPERANDS)
        return false;
    bool used[MAX_OPERANDS] = {0};
    PL_EACH (i, map->exprs) {
        if (!pl_expr_is_plain(map->exprs.data[i]))
            return false;
        pl_expr_mark_inputs(map->exprs.data[i], map->num_dims, used);
    }
    PL_EACH (i, applied.operands) {
        if (!used[i] || !pl_affine_loop_of(applied.operands.data[i]))
            return false;
        for (uint32_t j = 0; j < i; j++) {
            if (applied.operands.data[j] == applied.operands.data[i])
                return false;
        }
    }
    return true;
}

PlApplied pl_affine_compose_to_depth(PlApplied applied, uint32_t depth)
{
    if (is_plain(applied))
        return applied;
    PlApplied current = applied, next;
    uint32_t rounds = 0;
    for (; rounds < depth && substitute(current, definition_by_apply, NULL, &next); rounds++) {
        /* Only a cycle, which a graph region allows, is longer than there are ops. */
        if (next.operands.len &&
            rounds > pl_store_limits(pl_value_block(next.operands.data[0])->store).ops)
            return pl_affine_canonicalize(applied);
        current = next;
    }
    if (!rounds)
        current = pl_affine_canonicalize(current);
    bool rejoins_digits = substitute(current, definition_of_last_digit, NULL, &next) &&
                          next.operands.len < current.operands.len;
    return rejoins_digits ? next : current;
}

PlApplied pl_affine_compose(PlApplied applied)
{
    return pl_affine_compose_to_depth(applied, USUAL_DEPTH);
}

PlApplied pl_affine_compose_values(PlContext *ctx, PlValues values)
{
    PlApplied applied = {pl_identity_map(ctx, values.len), {0}};
    PL_EXTEND(applied.operands, values);
    return pl_affine_compose(applied);
}

static PlWalkAction enter_apply(void *known, PlNode node)
{
    bool is_new = pl_op_is(node.op, PL_AFFINE_APPLY) &&
                  !composed_of(known, pl_op_result(node.op, 0))->base.map;
    return is_new ? PL_WALK_ADVANCE : PL_WALK_SKIP;
}

/* Composes a weighted sum of operands, whose offsets simply add up. False for any other map. */
static bool compose_sum(PlAddressMap *known, PlApplied own, Composed *composed)
{
    PlLinear sum;
    if (!pl_expr_flatten(own.map->exprs.data[0], &sum))
        return false;
    int64_t offset = sum.constant, part;
    PL_EACH (i, sum.terms) {
        PlLinearTerm term = sum.terms.data[i];
        if (!pl_expr_is_input(term.atom))
            return false;
        const PlValue *input = own.operands.data[pl_expr_input_index(term.atom, own.map->num_dims)];
        if (__builtin_mul_overflow(composed_of(known, input)->offset, term.coefficient, &part) ||
            __builtin_add_overflow(offset, part, &offset))
            return false;
    }
    sum.constant = 0;
    composed->offset = offset;
    return substitute(with_result(own, pl_linear_expr(own.map->ctx, &sum)), definition_less_offset,
                      known, &composed->base);
}

static PlWalkAction compose_apply(void *data, PlNode node)
{
    PL_SCRATCH_SCOPE;
    PlAddressMap *known = data;
    PlApplied own = pl_affine_applied(node.op, 0);
    Composed composed;
    if (!compose_sum(known, own, &composed)) {
        composed.offset = 0;
        if (!substitute(own, definition_by_apply, known, &composed.base))
            composed.base = own;
    }
    PlValues *operands = &composed.base.operands;
    operands->data =
        pl_arena_copy(&known->arena, operands->data, operands->len * sizeof(PlValue *));
    operands->cap = 0;
    *composed_of(known, pl_op_result(node.op, 0)) = composed;
    return PL_WALK_ADVANCE;
}

PlAppliedList pl_affine_compose_each(PlValues values)
{
    PlAddressMap known = {0};
    PlAppliedList composed = PL_ZEROS(PlAppliedList, values.len);
    PL_EACH (i, values) {
        pl_walk_expr(values.data[i], (PlVisit){enter_apply, compose_apply}, &known);
        PlApplied one = definition_by_apply(&known, values.data[i]);
        composed.data[i].map = one.map;
        PL_EXTEND(composed.data[i].operands, one.operands);
    }
    pl_address_map_free(&known);
    return composed;
}

/* A result of a minimum or maximum, as `base + offset`. */
typedef struct Candidate {
    PlExpr *expr, *base;
    int64_t offset;
    PlBounds bounds;
} Candidate;

static Candidate candidate_of(PlExpr *expr, uint32_t num_dims, const PlBounds *inputs)
{
    bool has_offset = expr->kind == PL_EXPR_ADD && pl_expr_is_constant(expr->rhs);
    return (Candidate){expr, has_offset ? expr->lhs : expr, has_offset ? expr->rhs->value : 0,
                       pl_expr_bounds(expr, num_dims, inputs)};
}

static bool is_at_most(const Candidate *a, const Candidate *b)
{
    if (a->base == b->base)
        return a->offset <= b->offset;
    return a->bounds.max <= b->bounds.min;
}

PlApplied pl_affine_prune(PlApplied applied, bool is_max)
{
    /* Each result is compared with this many others, which keeps the time linear. */
    enum { MAX_RIVALS = 64 };
    PlAttr *map = applied.map;
    if (map->exprs.len < 2)
        return applied;
    const PlBounds *inputs = operand_bounds(applied.operands);
    PL_LIST(Candidate) kept = {0};
    PL_EACH (i, map->exprs) {
        Candidate next = candidate_of(map->exprs.data[i], map->num_dims, inputs);
        bool is_needed = true;
        uint32_t end = kept.len > MAX_RIVALS ? kept.len - MAX_RIVALS : 0;
        for (uint32_t j = end; j < kept.len; j++) {
            const Candidate *rival = &kept.data[j];
            const Candidate *low = is_max ? &next : rival, *high = is_max ? rival : &next;
            is_needed = is_needed && !is_at_most(low, high);
            if (!is_needed || !is_at_most(high, low))
                kept.data[end++] = *rival;
        }
        kept.len = end;
        if (is_needed)
            PL_PUSH(kept, next);
    }
    PlExprs results = {0};
    PL_EACH (i, kept)
        PL_PUSH(results, kept.data[i].expr);
    return drop_unused_operands(applied,
                                pl_system_with(map, map->num_dims, map->num_symbols, results));
}
