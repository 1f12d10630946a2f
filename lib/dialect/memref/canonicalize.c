/* Canonical forms of the ops that allocate, access and query memrefs. Each pattern erases an op,
 * drops an operand or steps past a cast, so they terminate. */
#include "dialect/arith/arith.h"
#include "dialect/choices.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/hooks.h"
#include "rewrite/rewriter.h"
#include "support/lists.h"

bool pl_memref_bypass_casts(PlRewriter *rw, PlOp *op)
{
    /* A memref that is itself being stored must keep its type. */
    bool stores_first =
        op->num_operands > 1 && pl_op_operand_type(op, 1)->element == pl_op_operand_type(op, 0);
    bool changed = false;
    for (uint32_t i = stores_first; i < op->num_operands; i++)
        changed |= pl_rewriter_change_operand(rw, op, i, pl_memref_uncast(pl_op_operand(op, i)));
    return changed;
}

/* alloc(%c4) : memref<?xf32> -> cast(alloc() : memref<4xf32>), and the same for alloca and view. */
static bool absorb_constant_sizes(PlRewriter *rw, PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    if (pl_type_has_static_shape(type))
        return false;
    const char *group = op->kind == PL_MEMREF_VIEW ? "sizes" : "dynamicSizes";
    PlMixedList sizes = pl_mixed_list(type->shape, pl_op_group(op, group));
    if (!pl_mixed_absorb_constants(sizes, 0))
        return false;

    PlOpSpec spec = pl_op_spec(op);
    spec.results = PL_TYPES(pl_type_with_shape(type, pl_mixed_statics(sizes)));
    PlOp *sharper = pl_build(pl_rewriter_builder(rw), &spec);
    pl_op_set_group(sharper, group, pl_mixed_dynamics(sizes));
    return pl_memref_replace_with_cast(rw, op, pl_op_result(sharper, 0));
}

/* A buffer that is only stored to and released need not exist. */
static bool erase_unread_allocation(PlRewriter *rw, PlOp *op)
{
    enum { MANY_USES = 32 };
    PlValue *buffer = pl_op_result(op, 0);
    uint32_t count = 0;
    PL_EACH_USE (use, buffer) {
        bool is_store = use->op->kind == PL_MEMREF_STORE && pl_use_index(use) == 1;
        if ((!is_store && use->op->kind != PL_MEMREF_DEALLOC) ||
            (++count == MANY_USES && pl_rewriter_postpone(rw, op)))
            return false;
    }
    while (buffer->uses)
        pl_rewriter_erase(rw, buffer->uses->op);
    if (op->kind == PL_MEMREF_REALLOC)
        pl_build_dealloc(pl_rewriter_builder(rw), pl_op_operand(op, 0));
    pl_rewriter_erase(rw, op);
    return true;
}

static bool may_use_stack(const PlOp *scope)
{
    for (const PlOp *op = pl_op_next_nested(scope, scope); op;) {
        bool is_opaque =
            !op->num_regions && !pl_op_has(op, PL_CALL) && (pl_op_effects(op) & PL_UNKNOWN_EFFECT);
        if (op->kind == PL_MEMREF_ALLOCA || op->kind == PL_LLVM_ALLOCA || is_opaque)
            return true;
        /* Loops are allocation scopes too, but do not give their stack back. */
        op = op->kind == scope->kind ? pl_op_next_outside(op, scope) : pl_op_next_nested(op, scope);
    }
    return false;
}

/* A scope is idle if it allocates nothing, or ends where the one around it does. */
static bool inline_idle_scope(PlRewriter *rw, PlOp *op)
{
    const PlOp *parent = pl_op_parent(op);
    bool ends_with_parent = (parent->kind == op->kind || pl_op_has(parent, PL_FUNCTION)) &&
                            op->next && pl_op_has(op->next, PL_RETURN_LIKE);
    return (ends_with_parent || !may_use_stack(op)) && pl_replace_with_region(rw, op, 0);
}

static bool simplify_copy(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_memref_uncast(pl_op_operand(op, 0));
    PlValue *target = pl_memref_uncast(pl_op_operand(op, 1));
    if (source == target || pl_ints_contain(source->type->shape, 0) ||
        pl_ints_contain(target->type->shape, 0)) {
        pl_rewriter_erase(rw, op);
        return true;
    }
    return pl_shapes_compatible(source->type, target->type) && pl_memref_bypass_casts(rw, op);
}

/* A size that a cast makes static has been folded by now, so any ranked source will do. */
static bool dim_of_cast(PlRewriter *rw, PlOp *op)
{
    const PlOp *cast = pl_value_def_if(pl_op_operand(op, 0), PL_MEMREF_CAST);
    return cast && pl_op_operand_type(cast, 0)->shape.len &&
           pl_rewriter_change_operand(rw, op, 0, pl_op_operand(cast, 0));
}

/* Whether `value`, which dominates some use of `op`'s result, is certainly defined before `op`. */
static bool is_defined_before(const PlValue *value, const PlOp *op)
{
    const PlBlock *block = pl_value_block(value);
    const PlOp *holder = pl_op_ancestor_in(op, block->region);
    return holder && holder->block == block &&
           (value->is_argument || pl_op_is_before(pl_value_def(value), holder));
}

/* dim(reshape(%a, %shape), %i) -> %shape[%i], read before anything can change it. The load is
 * earlier than the dim and perhaps outside its conditions, so its index must be in bounds. */
static bool dim_of_reshape(PlRewriter *rw, PlOp *op)
{
    PlOp *reshape = pl_value_def_if(pl_op_operand(op, 0), PL_MEMREF_RESHAPE);
    PlValue *index = pl_op_operand(op, 1);
    if (!reshape || !is_defined_before(index, reshape) ||
        (op->block != reshape->block && !pl_op_is_speculatable(op)))
        return false;
    PlBuilder *builder = pl_rewriter_builder(rw);
    pl_builder_set_after(builder, reshape);
    PlValue *size = pl_build_load(builder, pl_op_operand(reshape, 1), PL_VALUES(index));
    return pl_rewriter_replace_with(rw, op, pl_build_int_cast(builder, size, index->type, true));
}

/* Users of a number that the source's type states get a constant. A cast then adds nothing. */
static bool publish_static_metadata(PlRewriter *rw, PlOp *op)
{
    bool changed = false;
    PlMixedList numbers = pl_layout_numbers(pl_type_layout(pl_op_operand_type(op, 0)));
    PL_EACH (i, numbers) {
        PlValue *result = pl_op_result(op, 1 + i);
        if (result->uses && pl_mixed_is_known(numbers.data[i])) {
            PlValue *constant = pl_build_index(pl_rewriter_builder(rw), numbers.data[i].constant);
            pl_rewriter_replace_uses(rw, result, constant);
            changed = true;
        }
    }
    const PlOp *cast = pl_value_def_if(pl_op_operand(op, 0), PL_MEMREF_CAST);
    if (cast && pl_type_is_strided(pl_op_operand_type(cast, 0)))
        changed |= pl_rewriter_change_operand(rw, op, 0, pl_op_operand(cast, 0));
    return changed;
}

/* cast(cast(x)) -> cast(x), for either kind of cast. */
static bool merge_casts(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), op->kind);
    if (!inner || (op->kind == PL_MEMREF_CAST &&
                   !pl_memref_can_cast(pl_op_operand_type(inner, 0), pl_op_result_type(op, 0))))
        return false;
    return pl_rewriter_change_operand(rw, op, 0, pl_op_operand(inner, 0));
}

static const PlPattern patterns[] = {
    {"alloc-of-constant-size", PL_MEMREF_ALLOC, 0, absorb_constant_sizes},
    {"alloca-of-constant-size", PL_MEMREF_ALLOCA, 0, absorb_constant_sizes},
    {"view-of-constant-size", PL_MEMREF_VIEW, 0, absorb_constant_sizes},
    {"unread-alloc", PL_MEMREF_ALLOC, 0, erase_unread_allocation},
    {"unread-alloca", PL_MEMREF_ALLOCA, 0, erase_unread_allocation},
    {"unread-realloc", PL_MEMREF_REALLOC, 0, erase_unread_allocation},
    {"idle-alloca-scope", PL_MEMREF_ALLOCA_SCOPE, 0, inline_idle_scope},
    {"simplify-copy", PL_MEMREF_COPY, 0, simplify_copy},
    {"dim-of-cast", PL_MEMREF_DIM, 0, dim_of_cast},
    {"dim-of-reshape", PL_MEMREF_DIM, 0, dim_of_reshape},
    {"static-metadata", PL_MEMREF_EXTRACT_STRIDED_METADATA, 0, publish_static_metadata},
    {"merge-memref-casts", PL_MEMREF_CAST, 0, merge_casts},
    {"merge-memory-space-casts", PL_MEMREF_MEMORY_SPACE_CAST, 0, merge_casts},
    {"dealloc-of-cast", PL_MEMREF_DEALLOC, 0, pl_memref_bypass_casts},
    {"load-of-cast", PL_MEMREF_LOAD, 0, pl_memref_bypass_casts},
    {"store-to-cast", PL_MEMREF_STORE, 0, pl_memref_bypass_casts},
    {"atomic-rmw-of-cast", PL_MEMREF_ATOMIC_RMW, 0, pl_memref_bypass_casts},
    {"prefetch-of-cast", PL_MEMREF_PREFETCH, 0, pl_memref_bypass_casts},
    {"dma-start-of-cast", PL_MEMREF_DMA_START, 0, pl_memref_bypass_casts},
    {"dma-wait-of-cast", PL_MEMREF_DMA_WAIT, 0, pl_memref_bypass_casts},
};

const PlPatternSet pl_memref_patterns = PL_PATTERN_SET(patterns);
