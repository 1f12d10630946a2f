/* Verifiers of the ops that allocate and access memory. */
#include "dialect/arith/arith.h"
#include "dialect/memref/hooks.h"
#include "plumb/symbol.h"
#include "plumb/text.h"

PlStatus pl_memref_verify_alloc(const PlOp *op)
{
    uint32_t sizes = pl_op_group_span(op, "dynamicSizes").len;
    PL_TRY(pl_verify_dynamic_sizes(op, sizes));
    uint32_t needed = pl_memref_num_symbols(pl_op_result_type(op, 0));
    if (op->num_operands - sizes != needed)
        return pl_op_error(op, "needs %u symbol operands for its layout, has %u", needed,
                           op->num_operands - sizes);
    return PL_OK;
}

PlStatus pl_memref_verify_alloca(const PlOp *op)
{
    if (!pl_op_enclosing(op, PL_ALLOCA_SCOPE))
        return pl_op_error(op, "must be inside a function or another allocation scope");
    return pl_memref_verify_alloc(op);
}

PlStatus pl_memref_verify_realloc(const PlOp *op)
{
    PlTypes types = PL_TYPES(pl_op_operand_type(op, 0), pl_op_result_type(op, 0));
    PL_EACH (i, types)
        if (types.data[i]->shape.len != 1 || !pl_memref_has_identity_layout(types.data[i]))
            return pl_op_error(op, "needs memrefs of rank 1 with the identity layout, not %s",
                               pl_type_text(types.data[i]));
    PL_TRY(pl_memref_verify_same_memory(op));
    return pl_verify_dynamic_sizes(op, op->num_operands - 1);
}

PlStatus pl_memref_verify_alloca_scope(const PlOp *op)
{
    return pl_op_body(op, 0)->args.len ? pl_op_error(op, "region must have no arguments") : PL_OK;
}

PlStatus pl_memref_verify_yield(const PlOp *op)
{
    const PlOp *parent = pl_op_parent(op);
    PlTypes given = pl_op_operand_types(op), needed = pl_op_result_types(parent);
    if (PL_LIST_EQ(given, needed))
        return PL_OK;
    /* As for other regions that branch back to their op, the scope is what is at fault. */
    return pl_op_error(parent->kind == PL_MEMREF_ALLOCA_SCOPE ? parent : op,
                       "yields values whose types are not those of the results of '%s'",
                       pl_op_name(parent));
}

PlStatus pl_memref_verify_global(const PlOp *op)
{
    PlType *type = pl_op_attr(op, "type")->type;
    if (!pl_type_is_static_memref(type))
        return pl_op_error(op, "must be a memref of static shape, not %s", pl_type_text(type));
    PlAttr *value = pl_op_attr(op, "initial_value");
    if (!value || value->kind == PL_ATTR_UNIT)
        return PL_OK;
    if (value->kind < PL_ATTR_DENSE || value->kind > PL_ATTR_SPARSE)
        return pl_op_error(op, "initial value must be elements or a unit attribute");
    if (value->type->element != type->element || !PL_LIST_EQ(value->type->shape, type->shape))
        return pl_op_error(op, "initial value of type %s does not fit %s",
                           pl_type_text(value->type), pl_type_text(type));
    return PL_OK;
}

PlStatus pl_memref_verify_get_global(const PlOp *op, PlSymbols *symbols)
{
    PlAttr *name = pl_op_props(op)[0];
    const PlOp *global = pl_symbols_resolve(symbols, op, name);
    if (!pl_op_is(global, PL_MEMREF_GLOBAL))
        return pl_op_error(op, "there is no 'memref.global' called @%.*s",
                           PL_FMT(pl_symbol_attr_name(name)));
    PlType *type = pl_op_attr(global, "type")->type;
    if (type != pl_op_result_type(op, 0))
        return pl_op_error(op, "result must be %s, as @%.*s is", pl_type_text(type),
                           PL_FMT(pl_symbol_attr_name(name)));
    return PL_OK;
}

PlStatus pl_memref_verify_access(const PlOp *op)
{
    uint32_t at = pl_memref_accessed_operand(op);
    return pl_verify_subscripts(op, pl_op_operand_type(op, at), op->num_operands - at - 1);
}

PlStatus pl_memref_verify_copy(const PlOp *op)
{
    PlType *source = pl_op_operand_type(op, 0), *target = pl_op_operand_type(op, 1);
    if (source->element != target->element || !pl_shapes_compatible(source, target))
        return pl_op_error(op, "cannot copy %s to %s, which differs in shape or element type",
                           pl_type_text(source), pl_type_text(target));
    return PL_OK;
}

PlStatus pl_memref_verify_atomic_rmw(const PlOp *op)
{
    PL_TRY(pl_memref_verify_access(op));
    PlRmwKind kind = (PlRmwKind)pl_op_props(op)[0]->value;
    bool is_float = pl_op_operand_type(op, 0)->kind == PL_TYPE_FLOAT;
    if (kind != PL_RMW_ASSIGN && pl_rmw_is_float(kind) != is_float)
        return pl_op_error(op, "this kind of update needs %s", is_float ? "integers" : "floats");
    return PL_OK;
}

PlStatus pl_memref_verify_atomic_body(const PlOp *op)
{
    const PlBlock *body = pl_op_body(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    if (body->args.len != 1 || pl_block_arg(body, 0)->type != type)
        return pl_op_error(op, "region needs one argument of type %s", pl_type_text(type));
    PL_EACH_OP (nested, body)
        if (pl_op_effects(nested))
            return pl_op_error(nested, "may touch memory, which an atomic update's body must not");
    return PL_OK;
}

PlStatus pl_verify_prefetch_hints(const PlOp *op)
{
    int64_t locality = pl_op_attr(op, "localityHint")->value;
    return locality < 0 || locality > 3 ? pl_op_error(op, "locality must be 0, 1, 2 or 3") : PL_OK;
}

PlStatus pl_memref_verify_prefetch(const PlOp *op)
{
    PL_TRY(pl_verify_prefetch_hints(op));
    return pl_memref_verify_access(op);
}

/* Steps `*next` over `count` operands of type index. */
static PlStatus verify_dma_indices(const PlOp *op, uint32_t *next, uint32_t count, const char *role)
{
    for (; count; count--, ++*next) {
        if (*next == op->num_operands)
            return pl_op_error(op, "has too few operands for its %s", role);
        if (pl_op_operand_type(op, *next)->kind != PL_TYPE_INDEX)
            return pl_op_error(op, "operand %u, for its %s, must be an index", *next, role);
    }
    return PL_OK;
}

static PlStatus verify_dma_element(const PlOp *op, uint32_t *next, const char *role)
{
    if (*next == op->num_operands || pl_op_operand_type(op, *next)->kind != PL_TYPE_MEMREF)
        return pl_op_error(op, "needs a ranked memref as operand %u, its %s", *next, role);
    uint32_t rank = pl_op_operand_type(op, (*next)++)->shape.len;
    return verify_dma_indices(op, next, rank, role);
}

PlStatus pl_memref_verify_dma_start(const PlOp *op)
{
    uint32_t next = 0;
    PL_TRY(verify_dma_element(op, &next, "source"));
    PL_TRY(verify_dma_element(op, &next, "destination"));
    PL_TRY(verify_dma_indices(op, &next, 1, "element count"));
    PL_TRY(verify_dma_element(op, &next, "tag"));
    if (next < op->num_operands)
        PL_TRY(verify_dma_indices(op, &next, 2, "stride and elements per stride"));
    return next < op->num_operands ? pl_op_error(op, "has too many operands") : PL_OK;
}

PlStatus pl_memref_verify_dma_wait(const PlOp *op)
{
    return pl_verify_subscripts(op, pl_op_operand_type(op, 0), op->num_operands - 2);
}
