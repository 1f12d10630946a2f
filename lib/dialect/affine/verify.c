/* The verifiers of affine ops. */
#include "dialect/affine/hooks.h"
#include "dialect/memref/memref.h"

static PlStatus verify_operand_count(const PlOp *op, uint32_t given, uint32_t needed)
{
    if (given != needed)
        return pl_op_error(op, "has %u operands for %u dimensions and symbols", given, needed);
    return PL_OK;
}

/* For an op whose operands end with those of its last map. */
static PlStatus verify_maps_use_all_operands(const PlOp *op)
{
    uint32_t start = pl_affine_map_span(op, 0).start;
    PlSpan last = pl_affine_map_span(op, pl_affine_num_maps(op) - 1);
    return verify_operand_count(op, op->num_operands - start, last.start + last.len - start);
}

/* Checks that each operand of a map may have its role. Hints take a dimension for a symbol. */
static PlStatus verify_roles(const PlOp *op, uint32_t index)
{
    PlSpan span = pl_affine_map_span(op, index);
    uint32_t num_dims =
        op->kind >= PL_AFFINE_PREFETCH ? span.len : pl_affine_map(op, index)->num_dims;
    for (uint32_t i = 0; i < span.len; i++) {
        const PlValue *value = pl_op_operand(op, span.start + i);
        if (i < num_dims && pl_affine_loop_of(value))
            continue;
        const PlRegion *scope = pl_affine_scope(op->block);
        if (i < num_dims && !pl_affine_is_dim(value, scope, pl_verify_memo(op)))
            return pl_op_error(op,
                               "operand #%u is no valid dimension: it must be a symbol, an affine "
                               "induction variable, or an affine.apply of these",
                               span.start + i);
        if (i >= num_dims && !pl_affine_is_symbol(value, scope, pl_verify_memo(op)))
            return pl_op_error(op,
                               "operand #%u is no valid symbol: it must be defined at the top of "
                               "the function, or be computed from such values and constants",
                               span.start + i);
    }
    return PL_OK;
}

PlStatus pl_affine_verify_arithmetic(const PlOp *op)
{
    PL_TRY(verify_maps_use_all_operands(op));
    uint32_t count = pl_affine_map(op, 0)->exprs.len;
    if (op->kind != PL_AFFINE_APPLY)
        return count ? PL_OK : pl_op_error(op, "needs a map with at least one result");
    if (count != 1)
        return pl_op_error(op, "needs a map with one result, not %u", count);
    if (pl_affine_has_dim_as_symbol(pl_affine_applied(op, 0), pl_affine_scope(op->block),
                                    pl_verify_memo(op)))
        return pl_op_error(op, "takes as a symbol a value that depends on an induction variable");
    return PL_OK;
}

PlStatus pl_affine_verify_basis(const PlOp *op)
{
    PlInts basis = pl_op_props(op)[0]->ints;
    bool splits = op->kind == PL_AFFINE_DELINEARIZE_INDEX;
    PlSpan dynamic = pl_op_group_span(op, "dynamic_basis");
    uint32_t num_digits = splits ? op->num_results : dynamic.start;
    if (num_digits != basis.len && num_digits != basis.len + 1)
        return pl_op_error(op, "needs %u or %u indices for its basis, not %u", basis.len,
                           basis.len + 1, num_digits);
    if (pl_count_dynamic(basis) != dynamic.len)
        return pl_op_error(op, "has %u dynamic entries in its basis but %u operands for them",
                           pl_count_dynamic(basis), dynamic.len);
    for (uint32_t i = 0; splits && i < basis.len; i++) {
        if (basis.data[i] < 1 && basis.data[i] != PL_DYNAMIC)
            return pl_op_error(op, "needs a positive basis, which entry %u is not", i);
    }
    return PL_OK;
}

/* Control flow */

PlStatus pl_affine_verify_for(const PlOp *op)
{
    PlInts segments = pl_op_props(op)[PL_AFFINE_FOR_SEGMENTS]->ints;
    for (uint32_t side = PL_AFFINE_LOWER; side <= PL_AFFINE_UPPER; side++) {
        PlAttr *map = pl_affine_map(op, side);
        if (!map->exprs.len)
            return pl_op_error(op, "needs at least one result in each of its bounds");
        PL_TRY(verify_operand_count(op, (uint32_t)segments.data[side], pl_num_inputs(map)));
        PL_TRY(verify_roles(op, side));
    }
    PlValues args = pl_op_body(op, 0)->args;
    if (!args.len || args.data[0]->type->kind != PL_TYPE_INDEX)
        return pl_op_error(op, "needs an index as the first argument of its body");
    if (segments.data[2] != op->num_results || args.len - 1 != op->num_results)
        return pl_op_error(op, "needs one initial value and one body argument for each result");
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlType *type = pl_op_result_type(op, i);
        if (args.data[i + 1]->type != type ||
            pl_op_operand_type(op, op->num_operands - op->num_results + i) != type)
            return pl_op_error(op, "must carry value #%u with the type of its result", i);
    }
    return PL_OK;
}

static PlStatus verify_groups(const PlOp *op, uint32_t side, uint32_t num_variables)
{
    const char *name = side == PL_AFFINE_LOWER ? "lower" : "upper";
    PlAttr *groups = pl_op_props(op)[PL_AFFINE_PARALLEL_GROUPS + side];
    if (pl_shape_count(groups->type->shape) != num_variables)
        return pl_op_error(op, "needs one %s bound for each of its %u induction variables", name,
                           num_variables);
    int64_t total = 0;
    for (uint32_t i = 0; i < num_variables; i++) {
        if (pl_affine_group_size(groups, i) < 1)
            return pl_op_error(op, "has no %s bound for induction variable #%u", name, i);
        total += pl_affine_group_size(groups, i);
    }
    if (total != pl_affine_map(op, side)->exprs.len)
        return pl_op_error(op, "has groups that do not add up to its %s bounds", name);
    return PL_OK;
}

static PlStatus verify_reductions(const PlOp *op)
{
    if (pl_op_props(op)[PL_AFFINE_PARALLEL_REDUCTIONS]->items.len != op->num_results)
        return pl_op_error(op, "needs one reduction for each of its %u results", op->num_results);
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlRmwKind kind = pl_affine_parallel_reduction(op, i);
        bool is_float = pl_rmw_is_float(kind);
        if (kind != PL_RMW_ASSIGN &&
            pl_op_result_type(op, i)->kind != (is_float ? PL_TYPE_FLOAT : PL_TYPE_INT))
            return pl_op_error(op, "result #%u must be %s to suit its reduction", i,
                               is_float ? "a float" : "an integer");
    }
    return PL_OK;
}

PlStatus pl_affine_verify_parallel(const PlOp *op)
{
    PlValues variables = pl_op_body(op, 0)->args;
    PL_EACH (i, variables) {
        if (variables.data[i]->type->kind != PL_TYPE_INDEX)
            return pl_op_error(op, "needs an index as induction variable #%u", i);
    }
    if (pl_op_props(op)[PL_AFFINE_PARALLEL_STEPS]->items.len != variables.len)
        return pl_op_error(op, "needs one step for each of its %u induction variables",
                           variables.len);
    PL_TRY(verify_maps_use_all_operands(op));
    for (uint32_t side = PL_AFFINE_LOWER; side <= PL_AFFINE_UPPER; side++) {
        PL_TRY(verify_groups(op, side, variables.len));
        PL_TRY(verify_roles(op, side));
    }
    return verify_reductions(op);
}

PlStatus pl_affine_verify_if(const PlOp *op)
{
    PL_EACH_REGION (region, op) {
        if (region->first && region->first->args.len)
            return pl_op_error(op, "takes no arguments in its regions");
    }
    if (op->num_results && !pl_op_body(op, 1))
        return pl_op_error(op, "has results, so it needs an else region");
    PL_TRY(verify_maps_use_all_operands(op));
    return verify_roles(op, 0);
}

PlStatus pl_affine_verify_yield(const PlOp *op)
{
    const PlOp *parent = pl_op_parent(op);
    if (op->num_operands != parent->num_results)
        return pl_op_error(op, "has %u operands, but the op around it has %u results",
                           op->num_operands, parent->num_results);
    for (uint32_t i = 0; i < op->num_operands; i++) {
        if (pl_op_operand_type(op, i) != pl_op_result_type(parent, i))
            return pl_op_error(op, "operand #%u differs in type from the result that it gives", i);
    }
    return PL_OK;
}

/* Memory */

PlStatus pl_affine_verify_access(const PlOp *op)
{
    PlSpan span = pl_affine_map_span(op, 0);
    PlType *memref = pl_op_operand_type(op, span.start - 1);
    uint32_t count = pl_affine_map(op, 0)->exprs.len;
    if (count != memref->shape.len)
        return pl_op_error(op, "has %u subscripts for a memref of rank %u", count,
                           memref->shape.len);
    PL_TRY(verify_operand_count(op, op->num_operands - span.start, span.len));
    if (op->kind == PL_AFFINE_VECTOR_LOAD || op->kind == PL_AFFINE_VECTOR_STORE) {
        PlType *vector = pl_affine_access(op, 0).value->type;
        if (!vector->shape.len)
            return pl_op_error(op, "needs a vector with at least one dimension");
        if (vector->element != memref->element)
            return pl_op_error(op, "needs a vector of the memref's elements");
    }
    return verify_roles(op, 0);
}

PlStatus pl_affine_verify_prefetch(const PlOp *op)
{
    PL_TRY(pl_verify_prefetch_hints(op));
    return pl_affine_verify_access(op);
}

PlStatus pl_affine_verify_dma(const PlOp *op)
{
    uint32_t next = 0;
    for (uint32_t i = 0; i < pl_affine_num_maps(op); i++) {
        const char *name = pl_affine_dma_map_name(op->kind, i);
        if (!pl_attr_is(pl_affine_map(op, i), PL_ATTR_AFFINE_MAP))
            return pl_op_error(op, "needs an affine map as '%s'", name);
        PlSpan span = pl_affine_map_span(op, i);
        next = span.start + span.len;
        if (next > op->num_operands)
            return pl_op_error(op, "has too few operands for '%s'", name);
        if (pl_op_operand_type(op, span.start - 1)->kind != PL_TYPE_MEMREF)
            return pl_op_error(op, "needs a ranked memref as operand #%u", span.start - 1);
        PL_TRY(verify_roles(op, i));
    }
    uint32_t count = op->num_operands - next;
    bool may_stride = op->kind == PL_AFFINE_DMA_START;
    if (count != 1 && !(count == 3 && may_stride))
        return pl_op_error(op, "must end with a count of elements%s",
                           may_stride ? ", alone or with a stride and a count per stride" : "");
    for (; next < op->num_operands; next++) {
        if (pl_op_operand_type(op, next)->kind != PL_TYPE_INDEX)
            return pl_op_error(op, "needs an index as operand #%u", next);
    }
    return PL_OK;
}
