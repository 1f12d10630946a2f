/* Edits that several loop transformations share. */
#include "transform/loop/rewrite.h"

#include <inttypes.h>

enum { MAX_COPIED_OPS = 1 << 17 };

PlStatus pl_require_at_least(PlOps functions, const char *option, PlInts values, int64_t least)
{
    for (uint32_t i = 0; functions.len && i < values.len; i++)
        if (values.data[i] < least)
            return pl_error(pl_op_context(functions.data[0]), (PlLoc){0},
                            "option '%s' must be at least %" PRId64 ", not %" PRId64, option, least,
                            values.data[i]);
    return PL_OK;
}

bool pl_loop_span(const PlOp *loop, int64_t factor, const char *action, int64_t *span)
{
    int64_t step = pl_affine_for_step(loop);
    if (step < 1 || factor < 1)
        return pl_refuse(loop, action, "the step or the factor is not positive");
    if (__builtin_mul_overflow(step, factor, span) ||
        *span > (int64_t)PL_MAX_LOOP_OPS * PL_MAX_LOOP_OPS)
        return pl_refuse(loop, action, "the new step would be too large");
    return true;
}

bool pl_loop_may_grow(const PlOp *loop, uint64_t copies, const char *action)
{
    uint64_t ops = pl_count_ops(loop, SIZE_MAX) - 1;
    if (copies <= MAX_COPIED_OPS / PL_MAX(ops, 1))
        return true;
    return pl_refuse(loop, action, "the result would have over 131,072 ops");
}

PlOp *pl_build_loop_like(PlBuilder *builder, const PlOp *loop, PlAffineRange range, PlValues inits)
{
    builder->loc = loop->loc;
    PlOp *like = pl_build_affine_for(builder, range.lower, range.upper, range.step, inits);
    like->attrs = loop->attrs;
    return like;
}

PlValue *pl_build_offset(PlBuilder *builder, PlValue *variable, int64_t offset)
{
    int64_t start;
    if (!offset)
        return variable;
    if (pl_value_int(variable, &start))
        return pl_build_index(builder, (int64_t)((uint64_t)start + (uint64_t)offset));
    PlExpr *sum = pl_expr_binary_int(PL_EXPR_ADD, pl_expr_dim(builder->ctx, 0), offset);
    return pl_build_affine(
        builder, PL_AFFINE_APPLY,
        (PlApplied){pl_map_attr(builder->ctx, 1, 0, PL_EXPRS(sum)), PL_VALUES(variable)});
}

void pl_loop_wrap(PlOp *loop, PlOp *wrapper, PlBlock *block)
{
    for (uint32_t i = 0; i < loop->num_results; i++)
        pl_value_replace_uses(pl_op_result(loop, i), pl_op_result(wrapper, i));
    pl_op_move(loop, block, NULL);
    PlBuilder builder = pl_builder_at_end(block);
    pl_build_affine_yield(&builder, pl_op_results(loop));
}

PlOp *pl_loop_version(PlOp *loop, PlApplied condition, uint32_t branch)
{
    PlBuilder builder = pl_builder_before(loop);
    PlOp *choice = pl_build_affine_if(&builder, condition, pl_op_result_types(loop), true);
    pl_loop_wrap(loop, choice, pl_op_body(choice, branch));
    pl_builder_set_end(&builder, pl_op_body(choice, !branch));
    PlOp *copy = pl_build_clone(&builder, loop, NULL);
    pl_build_affine_yield(&builder, pl_op_results(copy));
    return copy;
}

PlOps pl_plain_band(PlOp *loop)
{
    PlOps band = pl_perfect_band(loop);
    uint32_t len = 1;
    while (len < band.len && !loop->num_results && !band.data[len]->num_results)
        len++;
    return PL_SLICE(band, 0, len);
}

static void add_bands(const PlOp *root, PlBands *bands)
{
    PlOps loops = pl_outermost_loops(root);
    PL_EACH (i, loops) {
        PlOps band = pl_plain_band(loops.data[i]);
        PL_PUSH(*bands, band);
        add_bands(band.data[band.len - 1], bands);
    }
}

PlBands pl_all_bands(const PlOp *root)
{
    PlBands bands = {0};
    add_bands(root, &bands);
    return bands;
}

void pl_substitute_variable(PlOp *loop, PlValue *old, PlApplied value)
{
    PL_SCRATCH_SCOPE;
    PlOps users = {0};
    PL_EACH_USE (use, old)
        if (!users.len || users.data[users.len - 1] != use->op)
            PL_PUSH(users, use->op);
    if (!users.len)
        return;
    PlBuilder builder = pl_builder_before(pl_op_body(loop, 0)->first);
    PlValue *fresh = pl_build_affine(&builder, PL_AFFINE_APPLY, value);
    PlOp *apply = pl_value_def(fresh);
    for (PlUse *use = old->uses, *next; use; use = next) {
        next = use->next;
        if (use->op != apply)
            pl_use_set(use, fresh);
    }
    PL_EACH (i, users)
        for (uint32_t m = 0; m < pl_affine_num_maps(users.data[i]); m++)
            pl_affine_set_applied(users.data[i], m,
                                  pl_affine_compose(pl_affine_applied(users.data[i], m)));
    if (!fresh->uses) {
        pl_op_erase(apply);
        return;
    }
    for (PlOp *inner; (inner = apply->next)->kind == PL_AFFINE_FOR && !inner->next->next;) {
        PL_EACH_USE (use, fresh)
            if (use->op == inner || use->op == inner->next)
                return;
        pl_op_move(apply, pl_op_body(inner, 0), pl_op_body(inner, 0)->first);
    }
}

void pl_loop_inline(PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    PlBlock *body = pl_op_body(loop, 0);
    for (uint32_t i = 0; i < loop->num_results; i++)
        pl_value_replace_uses(pl_block_arg(body, i + 1),
                              pl_op_operand(loop, loop->num_operands - loop->num_results + i));
    PlValues results = pl_op_operands(body->last);
    pl_op_erase(body->last);
    pl_block_splice(body, loop->block, loop);
    pl_op_replace(loop, results);
}

bool pl_loop_may_regroup(const PlOp *loop, uint32_t index)
{
    PL_SCRATCH_SCOPE;
    PlOps chain = pl_loop_reduction_chain(loop, index, NULL);
    PL_EACH (i, chain)
        if (!pl_reduction_may_regroup(chain.data[i]))
            return false;
    return chain.len > 0;
}

void pl_drop_promises(PlOp *op)
{
    PlContext *ctx = pl_op_context(op);
    uint32_t kept = pl_op_fastmath(op) & ~(uint32_t)(PL_FAST_NNAN | PL_FAST_NINF);
    if (pl_op_overflow(op))
        pl_op_set_attr(op, "overflowFlags", pl_enum_value_attr(ctx, &pl_overflow_enum, 0));
    if (kept != pl_op_fastmath(op))
        pl_op_set_attr(op, "fastmath", pl_enum_value_attr(ctx, &pl_fastmath_enum, kept));
}

PlOp *pl_loop_isolate_reduction(PlOp *loop, uint32_t index)
{
    PL_SCRATCH_SCOPE;
    int64_t kind;
    PlOps chain = pl_loop_reduction_chain(loop, index, &kind);
    PL_EACH (i, chain)
        pl_drop_promises(chain.data[i]);
    PlBlock *body = pl_op_body(loop, 0);
    PlValue *carried = pl_block_arg(body, index + 1);
    PlOp *first = carried->uses->op;
    PlBuilder builder = pl_builder_before(body->last);
    PlOp *combiner = pl_build_clone(&builder, chain.data[0], NULL);
    pl_op_set_operands(combiner, (PlValues){0});

    if (first == chain.data[0]) {
        pl_op_replace(first, PL_VALUES(pl_op_operand(first, !pl_use_index(carried->uses))));
    } else {
        builder = pl_builder_before(loop);
        PlAttr *identity = pl_rmw_identity((PlRmwKind)kind, carried->type);
        pl_value_replace_uses(carried, pl_build_constant(&builder, identity));
    }
    pl_op_set_operands(combiner, PL_VALUES(carried, pl_op_operand(body->last, index)));
    pl_op_set_operand(body->last, index, pl_op_result(combiner, 0));
    return combiner;
}

bool pl_loop_split_groups(PlOp *loop, int64_t factor, const char *action, PlUnrolled *parts)
{
    int64_t span;
    if (!pl_loop_span(loop, factor, action, &span))
        return false;
    parts->main = loop;
    if (pl_loop_split_remainder(loop, factor, &parts->remainder))
        return true;
    /* Where the rest starts is no affine bound, so each group tests whether it is whole. */
    PlOps tiled;
    if (!pl_band_tile(NULL, PL_LITERAL(PlOps, PlOp *, loop), PL_INTS(factor), true, &tiled))
        return false;
    *parts = (PlUnrolled){tiled.data[1], tiled.data[1] == loop ? NULL : loop};
    return true;
}

void pl_promote_unrolled(PlUnrolled *parts)
{
    if (pl_loop_promote(parts->main))
        parts->main = NULL;
    if (parts->remainder && pl_loop_promote(parts->remainder))
        parts->remainder = NULL;
}
