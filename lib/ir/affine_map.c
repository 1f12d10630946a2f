/* Affine maps, and what they have in common with integer sets. */
#include "plumb/affine.h"

PlAttr *pl_map_attr(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols, PlExprs results)
{
    return pl_attr_get(ctx, &(struct PlAttrStorage){.kind = PL_ATTR_AFFINE_MAP,
                                                    .num_dims = num_dims,
                                                    .num_symbols = num_symbols,
                                                    .exprs = results});
}

PlAttr *pl_system_with(PlAttr *system, uint32_t num_dims, uint32_t num_symbols, PlExprs exprs)
{
    if (num_dims == system->num_dims && num_symbols == system->num_symbols &&
        PL_LIST_EQ(exprs, system->exprs))
        return system;
    if (system->kind == PL_ATTR_INTEGER_SET)
        return pl_set_attr(system->ctx, num_dims, num_symbols, exprs, system->ints);
    return pl_map_attr(system->ctx, num_dims, num_symbols, exprs);
}

PlAttr *pl_system_replace(PlAttr *system, PlExprs inputs, uint32_t num_dims, uint32_t num_symbols)
{
    PL_SCRATCH_SCOPE;
    PlExprs dims = PL_SLICE(inputs, 0, system->num_dims);
    PlExprs symbols = PL_SLICE(inputs, system->num_dims, system->num_symbols);
    PlExprs exprs = PL_ZEROS(PlExprs, system->exprs.len);
    PL_EACH (i, exprs)
        exprs.data[i] = pl_expr_replace(system->exprs.data[i], dims, symbols);
    return pl_system_with(system, num_dims, num_symbols, exprs);
}

PlAttr *pl_system_compose(PlAttr *system, PlAttr *inner)
{
    PL_SCRATCH_SCOPE;
    PlExprs shifted = PL_ZEROS(PlExprs, inner->num_symbols);
    PL_EACH (i, shifted)
        shifted.data[i] = pl_expr_symbol(system->ctx, system->num_symbols + i);
    PlExprs inputs = PL_ZEROS(PlExprs, pl_num_inputs(system));
    for (uint32_t i = 0; i < system->num_dims; i++)
        inputs.data[i] = pl_expr_replace(inner->exprs.data[i], (PlExprs){0}, shifted);
    return pl_system_replace(system, inputs, inner->num_dims,
                             system->num_symbols + inner->num_symbols);
}

bool *pl_system_used_inputs(PlAttr *system)
{
    bool *used = PL_SCRATCH(bool, pl_num_inputs(system));
    PL_EACH (i, system->exprs)
        pl_expr_mark_inputs(system->exprs.data[i], system->num_dims, used);
    return used;
}

PlAttr *pl_system_drop_unused(PlAttr *system, bool drop_dims, bool drop_symbols, PlInts *kept)
{
    const bool *used = pl_system_used_inputs(system);
    PlExprs inputs = PL_ZEROS(PlExprs, pl_num_inputs(system));
    PlInts indices = {0};
    uint32_t num_dims = 0, num_symbols = 0;
    PL_EACH (i, inputs) {
        bool is_dim = i < system->num_dims;
        if (!used[i] && (is_dim ? drop_dims : drop_symbols))
            continue;
        inputs.data[i] = is_dim ? pl_expr_dim(system->ctx, num_dims++)
                                : pl_expr_symbol(system->ctx, num_symbols++);
        PL_PUSH(indices, i);
    }
    if (kept)
        *kept = indices;
    return pl_system_replace(system, inputs, num_dims, num_symbols);
}

PlAttr *pl_constant_map(PlContext *ctx, int64_t value)
{
    return pl_map_attr(ctx, 0, 0, PL_EXPRS(pl_expr_constant(ctx, value)));
}

PlAttr *pl_symbol_map(PlContext *ctx)
{
    return pl_map_attr(ctx, 0, 1, PL_EXPRS(pl_expr_symbol(ctx, 0)));
}

PlAttr *pl_projection_map(PlContext *ctx, uint32_t num_dims, PlInts dims)
{
    PL_SCRATCH_SCOPE;
    PlExprs results = PL_ZEROS(PlExprs, dims.len);
    PL_EACH (i, dims)
        results.data[i] = pl_expr_dim(ctx, (uint32_t)dims.data[i]);
    return pl_map_attr(ctx, num_dims, 0, results);
}

PlAttr *pl_minor_identity_map(PlContext *ctx, uint32_t num_dims, uint32_t num_results)
{
    PL_SCRATCH_SCOPE;
    PlInts dims = PL_ZEROS(PlInts, num_results);
    PL_EACH (i, dims)
        dims.data[i] = num_dims - num_results + i;
    return pl_projection_map(ctx, num_dims, dims);
}

PlAttr *pl_identity_map(PlContext *ctx, uint32_t num_dims)
{
    return pl_minor_identity_map(ctx, num_dims, num_dims);
}

bool pl_map_is_minor_identity(PlAttr *map)
{
    if (map->exprs.len > map->num_dims)
        return false;
    PL_EACH (i, map->exprs) {
        PlExpr *result = map->exprs.data[i];
        if (result->kind != PL_EXPR_DIM || result->value != map->num_dims - map->exprs.len + i)
            return false;
    }
    return true;
}

bool pl_map_is_identity(PlAttr *map)
{
    return map->exprs.len == map->num_dims && pl_map_is_minor_identity(map);
}

bool pl_map_is_projected_permutation(PlAttr *map, bool allow_zeros)
{
    if (map->num_symbols || map->exprs.len > map->num_dims)
        return false;
    PL_SCRATCH_SCOPE;
    bool *seen = PL_SCRATCH(bool, map->num_dims);
    PL_EACH (i, map->exprs) {
        PlExpr *result = map->exprs.data[i];
        if (allow_zeros && pl_expr_is_int(result, 0))
            continue;
        if (result->kind != PL_EXPR_DIM || seen[result->value])
            return false;
        seen[result->value] = true;
    }
    return true;
}

bool pl_map_is_permutation(PlAttr *map)
{
    return map->exprs.len == map->num_dims && pl_map_is_projected_permutation(map, false);
}

bool pl_map_constant(PlAttr *map, int64_t *value)
{
    if (map->exprs.len != 1 || !pl_expr_is_constant(map->exprs.data[0]))
        return false;
    *value = map->exprs.data[0]->value;
    return true;
}

PlAttr *pl_map_inverse(PlAttr *map, bool zero_missing)
{
    PL_SCRATCH_SCOPE;
    PlExprs results = PL_ZEROS(PlExprs, map->num_dims);
    PL_EACH (i, map->exprs) {
        PlExpr *result = map->exprs.data[i];
        if (result->kind == PL_EXPR_DIM && !results.data[result->value])
            results.data[result->value] = pl_expr_dim(map->ctx, i);
    }
    PL_EACH (i, results) {
        if (results.data[i])
            continue;
        if (!zero_missing)
            return NULL;
        results.data[i] = pl_expr_constant(map->ctx, 0);
    }
    return pl_map_attr(map->ctx, map->exprs.len, 0, results);
}

bool pl_map_evaluate(PlAttr *map, PlInts inputs, PlInts *results)
{
    *results = PL_ZEROS(PlInts, map->exprs.len);
    PL_EACH (i, map->exprs) {
        if (!pl_expr_evaluate(map->exprs.data[i], map->num_dims, inputs, &results->data[i]))
            return false;
    }
    return true;
}

/* Adds `scale * expr` to the strides and the offset. */
static bool add_strides(PlExpr *expr, int64_t scale, PlInts strides, int64_t *offset)
{
    for (; expr->kind == PL_EXPR_ADD; expr = expr->lhs) {
        if (!add_strides(expr->rhs, scale, strides, offset))
            return false;
    }
    switch (expr->kind) {
    case PL_EXPR_DIM:
        strides.data[expr->value] = pl_size_add(strides.data[expr->value], scale);
        return true;
    case PL_EXPR_SYMBOL:
        *offset = PL_DYNAMIC;
        return true;
    case PL_EXPR_CONSTANT:
        *offset = pl_size_add(*offset, pl_size_mul(expr->value, scale));
        return true;
    case PL_EXPR_MUL:
        scale = pl_size_mul(scale, pl_expr_is_constant(expr->rhs) ? expr->rhs->value : PL_DYNAMIC);
        return !expr->rhs->has_dims && add_strides(expr->lhs, scale, strides, offset);
    default:
        return false;
    }
}

bool pl_map_strides(PlAttr *map, PlInts shape, PlInts *strides, int64_t *offset)
{
    *offset = 0;
    if (map->num_dims != shape.len)
        return false;
    if (pl_map_is_identity(map)) {
        *strides = pl_shape_strides(shape);
        return true;
    }
    *strides = PL_ZEROS(PlInts, shape.len);
    return map->exprs.len == 1 &&
           add_strides(pl_expr_simplify(map->exprs.data[0]), 1, *strides, offset);
}

static PlExpr *size_expr(PlContext *ctx, int64_t size, uint32_t *num_symbols)
{
    return size == PL_DYNAMIC ? pl_expr_symbol(ctx, (*num_symbols)++) : pl_expr_constant(ctx, size);
}

PlAttr *pl_strided_map(PlContext *ctx, PlInts strides, int64_t offset)
{
    uint32_t num_symbols = 0;
    PlExpr *sum = size_expr(ctx, offset, &num_symbols);
    PL_EACH (i, strides) {
        PlExpr *stride = size_expr(ctx, strides.data[i], &num_symbols);
        sum = pl_expr_add(sum, pl_expr_mul(pl_expr_dim(ctx, i), stride));
    }
    return pl_map_attr(ctx, strides.len, num_symbols, PL_EXPRS(sum));
}
