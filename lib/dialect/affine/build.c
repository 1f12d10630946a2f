/* Builders for affine ops. */
#include "dialect/affine/hooks.h"

PlValue *pl_build_affine(PlBuilder *builder, PlOpKind kind, PlApplied applied)
{
    return PL_BUILD_VALUE(builder, kind, .operands = applied.operands,
                          .props = PL_ATTRS(applied.map));
}

PlOpKind pl_affine_arithmetic_kind(PlOpKind kind, PlApplied applied, const PlBlock *block)
{
    if (applied.map->exprs.len > 1)
        return kind;
    if (!pl_affine_has_dim_as_symbol(applied, pl_affine_scope(block), NULL))
        return PL_AFFINE_APPLY;
    /* A product of two induction variables, say. Only a minimum or maximum may hold that. */
    return kind == PL_AFFINE_APPLY ? PL_AFFINE_MIN : kind;
}

PlMixed pl_build_affine_folded(PlBuilder *builder, PlOpKind kind, PlAttr *map, PlMixedList inputs)
{
    PL_SCRATCH_SCOPE;
    PlExprs known = PL_ZEROS(PlExprs, inputs.len);
    PlApplied applied = {.operands = PL_ZEROS(PlValues, inputs.len)};
    PL_EACH (i, inputs) {
        if (pl_mixed_is_known(inputs.data[i]))
            known.data[i] = pl_expr_constant(builder->ctx, inputs.data[i].constant);
        /* An input that no longer occurs is never looked at, so it may lack a value. */
        applied.operands.data[i] = inputs.data[i].value;
    }
    applied.map = pl_system_replace(map, known, map->num_dims, map->num_symbols);
    applied = pl_affine_prune(pl_affine_compose(applied), kind == PL_AFFINE_MAX);
    int64_t constant;
    if (pl_map_constant(applied.map, &constant) && constant != PL_DYNAMIC)
        return pl_mixed_int(constant);
    kind = pl_affine_arithmetic_kind(kind, applied, builder->block);
    return pl_mixed_opaque(PL_BUILD_FOLDED(builder, kind, .operands = applied.operands,
                                           .props = PL_ATTRS(applied.map)));
}

PlOp *pl_build_affine_for(PlBuilder *builder, PlApplied lower, PlApplied upper, int64_t step,
                          PlValues inits)
{
    PL_SCRATCH_SCOPE;
    PlValues operands = {0};
    PL_EXTEND(operands, lower.operands);
    PL_EXTEND(operands, upper.operands);
    PL_EXTEND(operands, inits);
    PlTypes results = pl_value_types(inits), arguments = PL_TYPES(pl_index_type(builder->ctx));
    PL_EXTEND(arguments, results);
    PlOp *loop =
        PL_BUILD(builder, PL_AFFINE_FOR, .operands = operands, .results = results,
                 .segments = PL_INTS(lower.operands.len, upper.operands.len, inits.len),
                 .props = PL_ATTRS(lower.map, upper.map, pl_index_attr(builder->ctx, step)));
    pl_region_add_block(pl_op_region(loop, 0), arguments, builder->loc);
    return loop;
}

PlAttr *pl_affine_groups_attr(PlContext *ctx, PlAppliedList bounds)
{
    PL_SCRATCH_SCOPE;
    PlAttrs sizes = PL_ZEROS(PlAttrs, bounds.len);
    PL_EACH (i, bounds)
        sizes.data[i] = pl_i32_attr(ctx, bounds.data[i].map->exprs.len);
    return pl_dense_attr_of(pl_tensor_type(PL_INTS(sizes.len), pl_int_type(ctx, 32), NULL), sizes);
}

PlAttr *pl_affine_i64_list_attr(PlContext *ctx, PlInts values)
{
    PL_SCRATCH_SCOPE;
    PlAttrs items = PL_ZEROS(PlAttrs, values.len);
    PL_EACH (i, values)
        items.data[i] = pl_i64_attr(ctx, values.data[i]);
    return pl_array_attr(ctx, items);
}

PlOp *pl_build_affine_parallel(PlBuilder *builder, PlAffineRanges ranges, PlTypes results,
                               PlInts reductions)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = builder->ctx;
    PlAppliedList lower_groups = {0}, upper_groups = {0};
    PlInts steps = {0};
    PlTypes arguments = {0};
    PL_EACH (i, ranges) {
        PL_PUSH(lower_groups, ranges.data[i].lower);
        PL_PUSH(upper_groups, ranges.data[i].upper);
        PL_PUSH(steps, ranges.data[i].step);
        PL_PUSH(arguments, pl_index_type(ctx));
    }
    PlApplied lower = pl_affine_concat(ctx, lower_groups);
    PlApplied upper = pl_affine_concat(ctx, upper_groups);
    PlValues operands = {0};
    PL_EXTEND(operands, lower.operands);
    PL_EXTEND(operands, upper.operands);
    PlOp *loop =
        PL_BUILD(builder, PL_AFFINE_PARALLEL, .operands = operands, .results = results,
                 .props = PL_ATTRS(lower.map, upper.map, pl_affine_groups_attr(ctx, lower_groups),
                                   pl_affine_groups_attr(ctx, upper_groups),
                                   pl_affine_i64_list_attr(ctx, steps),
                                   pl_affine_i64_list_attr(ctx, reductions)));
    pl_region_add_block(pl_op_region(loop, 0), arguments, builder->loc);
    return loop;
}

PlOp *pl_build_affine_if(PlBuilder *builder, PlApplied condition, PlTypes results, bool with_else)
{
    PlOp *op = PL_BUILD(builder, PL_AFFINE_IF, .operands = condition.operands, .results = results,
                        .props = PL_ATTRS(condition.map));
    for (uint32_t i = 0; i <= with_else; i++)
        pl_region_add_block(pl_op_region(op, i), (PlTypes){0}, builder->loc);
    return op;
}

PlOp *pl_build_affine_yield(PlBuilder *builder, PlValues operands)
{
    return PL_BUILD(builder, PL_AFFINE_YIELD, .operands = operands);
}

PlValue *pl_build_affine_load(PlBuilder *builder, PlValue *memref, PlApplied subscripts)
{
    PL_SCRATCH_SCOPE;
    PlValues operands = PL_VALUES(memref);
    PL_EXTEND(operands, subscripts.operands);
    return PL_BUILD_VALUE(builder, PL_AFFINE_LOAD, .operands = operands,
                          .props = PL_ATTRS(subscripts.map));
}

PlOp *pl_build_affine_store(PlBuilder *builder, PlValue *value, PlValue *memref,
                            PlApplied subscripts)
{
    PL_SCRATCH_SCOPE;
    PlValues operands = PL_VALUES(value, memref);
    PL_EXTEND(operands, subscripts.operands);
    return PL_BUILD(builder, PL_AFFINE_STORE, .operands = operands,
                    .props = PL_ATTRS(subscripts.map));
}

/* The part of a basis that an op stores. */
static PlMixedList stored_basis(PlMixedList basis)
{
    bool lacks_bound = basis.len && !pl_mixed_is_known(basis.data[0]) && !basis.data[0].value;
    return PL_SLICE(basis, lacks_bound, basis.len - lacks_bound);
}

PlValue *pl_build_linearize(PlBuilder *builder, PlValues digits, PlMixedList basis, bool disjoint)
{
    PL_SCRATCH_SCOPE;
    PlMixedList stored = stored_basis(basis);
    PlValues operands = {0};
    PL_EXTEND(operands, digits);
    PL_EXTEND(operands, pl_mixed_dynamics(stored));
    return PL_BUILD_FOLDED(builder, PL_AFFINE_LINEARIZE_INDEX, .operands = operands,
                           .segments = PL_INTS(digits.len, operands.len - digits.len),
                           .props =
                               PL_ATTRS(pl_i64_array_attr(builder->ctx, pl_mixed_statics(stored)),
                                        disjoint ? pl_unit_attr(builder->ctx) : NULL));
}

PlValues pl_build_delinearize(PlBuilder *builder, PlValue *index, PlMixedList basis)
{
    PlValues operands = {0};
    PL_PUSH(operands, index);
    if (basis.len == 1)
        return operands;
    PlMixedList stored = stored_basis(basis);
    PL_EXTEND(operands, pl_mixed_dynamics(stored));
    PlTypes results = PL_ZEROS(PlTypes, basis.len);
    PL_EACH (i, results)
        results.data[i] = index->type;
    return pl_op_results(
        PL_BUILD(builder, PL_AFFINE_DELINEARIZE_INDEX, .operands = operands, .results = results,
                 .props = PL_ATTRS(pl_i64_array_attr(builder->ctx, pl_mixed_statics(stored)))));
}
