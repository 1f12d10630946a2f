/* Finding loops and bands, and copying the body of a loop. */
#include "transform/loop/rewrite.h"

/* Isolated ops belong to other threads, and have values of their own. */
static PlOp *next_op(const PlOp *op, const PlOp *root)
{
    bool is_foreign = op != root && pl_op_has(op, PL_ISOLATED);
    return is_foreign ? pl_op_next_outside(op, root) : pl_op_next_nested(op, root);
}

PlOps pl_outermost_loops(const PlOp *root)
{
    PlOps loops = {0};
    for (PlOp *op = next_op(root, root); op;) {
        if (op->kind == PL_AFFINE_FOR)
            PL_PUSH(loops, op);
        op = op->kind == PL_AFFINE_FOR ? pl_op_next_outside(op, root) : next_op(op, root);
    }
    return loops;
}

static void add_inside_out(const PlOp *root, PlOps *loops)
{
    PlOps outermost = pl_outermost_loops(root);
    PL_EACH (i, outermost) {
        add_inside_out(outermost.data[i], loops);
        PL_PUSH(*loops, outermost.data[i]);
    }
}

PlOps pl_loops_inside_out(const PlOp *root)
{
    PlOps loops = {0};
    add_inside_out(root, &loops);
    return loops;
}

bool pl_loop_is_innermost(const PlOp *loop)
{
    PL_EACH_NESTED_OP (op, loop)
        if (op->kind == PL_AFFINE_FOR)
            return false;
    return true;
}

PlOps pl_perfect_band(PlOp *loop)
{
    PlOps band = {0};
    for (PlOp *next = loop;;) {
        PL_PUSH(band, next);
        const PlBlock *body = pl_op_body(next, 0);
        next = body->first;
        if (next->kind != loop->kind || next->next != body->last)
            return band;
    }
}

PlValues pl_band_variables(PlOps band)
{
    PlValues variables = PL_ZEROS(PlValues, band.len);
    PL_EACH (i, band)
        variables.data[i] = pl_block_arg(pl_op_body(band.data[i], 0), 0);
    return variables;
}

PlValues pl_clone_loop_body(PlBuilder *builder, const PlOp *loop, PlValue *variable,
                            PlValues carried, PlMap *mapping)
{
    PL_AUTO_MAP PlMap local = {0};
    mapping = mapping ?: &local;
    const PlBlock *body = pl_op_body(loop, 0);
    PL_EACH (i, body->args)
        pl_map_set(mapping, pl_block_arg(body, i), i ? carried.data[i - 1] : variable);
    for (const PlOp *op = body->first; op != body->last; op = op->next)
        pl_build_clone(builder, op, mapping);
    return pl_mapped_values(mapping, pl_op_operands(body->last));
}

bool pl_loop_promote(PlOp *loop)
{
    uint64_t count;
    if (!pl_affine_for_trip_count(loop, &count) || count != 1)
        return false;
    PL_SCRATCH_SCOPE;
    PlAffineFor view = pl_affine_for(loop);
    if (view.variable->uses) {
        if (!pl_bound_is_index(view.lower, loop->block))
            return false;
        PlBuilder builder = pl_builder_before(loop);
        pl_value_replace_uses(view.variable, pl_build_lower_bound(&builder, view.lower));
    }
    pl_loop_inline(loop);
    return true;
}
