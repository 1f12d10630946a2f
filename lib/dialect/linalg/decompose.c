/* Softmax, pack and unpack in terms of linalg.generic. */
#include "dialect/affine/affine.h"
#include "dialect/linalg/hooks.h"
#include "dialect/math/math.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/tensor/tensor.h"

#include <math.h>

/* A generic with one init, and a builder in its body. */
typedef struct Step {
    PlBuilder body;
    PlValues args;
    /* The tensor that it yields, or the memref that it updates. */
    PlValue *outcome;
} Step;

static Step begin_step(PlBuilder *builder, PlValues inputs, PlValue *init, PlAttrs maps)
{
    PlInts iterators = pl_linalg_iterators_for(maps.data[inputs.len]);
    PlOp *op = pl_build_generic(builder, &(PlStructured){inputs, PL_VALUES(init), maps, iterators});
    return (Step){pl_builder_inside(builder, op, 0), pl_op_body(op, 0)->args,
                  op->num_results ? pl_op_result(op, 0) : init};
}

static PlValue *end_step(Step *step, PlValue *element)
{
    PL_BUILD(&step->body, PL_LINALG_YIELD, .operands = PL_VALUES(element));
    return step->outcome;
}

static PlValue *combine_args(Step *step, PlOpKind kind)
{
    return pl_build_binary(&step->body, kind, step->args.data[0], step->args.data[1]);
}

/* Softmax */

/* A new array with one number for each row of `source`: `start`, combined with all of the row. */
static PlValue *reduce_rows(PlBuilder *builder, PlValue *source, PlAttr *row, PlOpKind kind,
                            double start)
{
    PlType *element = source->type->element;
    PlMixedList sizes = {0};
    PL_EACH (i, row->exprs)
        PL_PUSH(sizes,
                pl_build_extent(builder, (PlExtent){source, (uint32_t)row->exprs.data[i]->value}));
    PlInts shape = pl_mixed_statics(sizes);
    PlValue *totals = pl_type_is_tensor(source->type)
                          ? pl_build_empty(builder, sizes, element)
                          : pl_build_alloc(builder, pl_memref_type(shape, element, NULL, NULL),
                                           pl_mixed_dynamics(sizes));
    PlValue *first = pl_build_float(builder, element, start);
    Step fill = begin_step(builder, (PlValues){0}, totals,
                           PL_ATTRS(pl_identity_map(builder->ctx, sizes.len)));
    Step sweep = begin_step(builder, PL_VALUES(source), end_step(&fill, first),
                            PL_ATTRS(pl_identity_map(builder->ctx, row->num_dims), row));
    return end_step(&sweep, combine_args(&sweep, kind));
}

static PlValue *build_softmax(PlBuilder *builder, const PlOp *op)
{
    PlValue *input = pl_op_operand(op, 0);
    PlInts others = {0};
    PL_EACH (d, input->type->shape)
        if (d != pl_op_props(op)[0]->value)
            PL_PUSH(others, d);
    PlAttr *all = pl_identity_map(builder->ctx, others.len + 1);
    PlAttr *row = pl_projection_map(builder->ctx, others.len + 1, others);

    PlValue *peaks = reduce_rows(builder, input, row, PL_ARITH_MAXNUMF, -INFINITY);
    Step raise =
        begin_step(builder, PL_VALUES(input, peaks), pl_op_operand(op, 1), PL_ATTRS(all, row, all));
    PlValue *powers = end_step(
        &raise, pl_build_unary(&raise.body, PL_MATH_EXP, combine_args(&raise, PL_ARITH_SUBF)));
    PlValue *sums = reduce_rows(builder, powers, row, PL_ARITH_ADDF, 0);
    Step scale = begin_step(builder, PL_VALUES(sums), powers, PL_ATTRS(row, all));
    if (!op->num_results) {
        pl_build_dealloc(builder, peaks);
        pl_build_dealloc(builder, sums);
    }
    return end_step(&scale, pl_build_binary(&scale.body, PL_ARITH_DIVF, scale.args.data[1],
                                            scale.args.data[0]));
}

/* Pack and unpack */

/* The subscripts of the source at each point of the destination. A tile whose size is not known is
 * a symbol, in the order of the op's operands. */
static PlAttr *source_map(const PlOp *op, const PlRelayout *view)
{
    PlContext *ctx = pl_op_context(op);
    bool is_pack = op->kind == PL_LINALG_PACK;
    uint32_t rank = view->outer.len, num_symbols = 0;
    PlExprs from = PL_ZEROS(PlExprs, is_pack ? rank : rank + view->inner.len);
    uint32_t *position = PL_SCRATCH(uint32_t, rank);
    PL_EACH (i, view->outer) {
        uint32_t d = (uint32_t)view->outer.data[i];
        position[d] = is_pack ? d : i;
        from.data[position[d]] = pl_expr_dim(ctx, is_pack ? i : d);
    }
    PL_EACH (i, view->inner) {
        PlMixed size = view->tiles.data[i];
        PlExpr *tile = pl_mixed_is_known(size) ? pl_expr_constant(ctx, size.constant)
                                               : pl_expr_symbol(ctx, num_symbols++);
        PlExpr **outer = &from.data[position[view->inner.data[i]]];
        if (is_pack) {
            *outer = pl_expr_add(pl_expr_mul(*outer, tile), pl_expr_dim(ctx, rank + i));
        } else {
            from.data[rank + i] = pl_expr_binary(PL_EXPR_MOD, *outer, tile);
            *outer = pl_expr_binary(PL_EXPR_FLOORDIV, *outer, tile);
        }
    }
    return pl_map_attr(ctx, pl_op_operand_type(op, 1)->shape.len, num_symbols, from);
}

/* Not an affine.apply, as the size of a tile need not be a valid symbol. */
static PlValue *build_subscript(PlBuilder *body, PlExpr *expr, PlValues tiles)
{
    static const PlOpKind kinds[] = {[PL_EXPR_ADD] = PL_ARITH_ADDI,
                                     [PL_EXPR_MUL] = PL_ARITH_MULI,
                                     [PL_EXPR_MOD] = PL_ARITH_REMUI,
                                     [PL_EXPR_FLOORDIV] = PL_ARITH_DIVUI};
    if (expr->kind == PL_EXPR_CONSTANT)
        return pl_build_index(body, expr->value);
    if (expr->kind == PL_EXPR_DIM)
        return pl_build_linalg_index(body, expr->value);
    if (expr->kind == PL_EXPR_SYMBOL)
        return tiles.data[expr->value];
    PlValue *lhs = build_subscript(body, expr->lhs, tiles);
    return pl_build_binary(body, kinds[expr->kind], lhs, build_subscript(body, expr->rhs, tiles));
}

/* Whether the subscripts are inside the source, or NULL if they always are. */
static PlValue *build_is_inside(PlBuilder *before, PlBuilder *body, const PlRelayout *view,
                                PlValues subscripts)
{
    PlIndexMath math = pl_arith_index_math(before);
    PlValue *all = NULL;
    for (uint32_t i = 0; view->padding && i < view->inner.len; i++) {
        uint32_t d = (uint32_t)view->inner.data[i];
        PlValue *size = pl_mixed_value(&math, pl_build_extent(before, (PlExtent){view->plain, d}));
        PlValue *inside = pl_build_cmpi(body, PL_CMPI_ULT, subscripts.data[d], size);
        all = all ? pl_build_binary(body, PL_ARITH_ANDI, all, inside) : inside;
    }
    return all;
}

static PlValue *build_relayout(PlBuilder *builder, const PlOp *op)
{
    PlRelayout view = pl_linalg_relayout(op);
    PlValue *source = pl_op_operand(op, 0), *dest = pl_op_operand(op, 1);
    PlAttr *from = source_map(op, &view), *to = pl_identity_map(builder->ctx, from->num_dims);
    if (!from->num_symbols && !view.padding) {
        Step copy = begin_step(builder, PL_VALUES(source), dest, PL_ATTRS(from, to));
        return end_step(&copy, copy.args.data[0]);
    }

    Step gather = begin_step(builder, (PlValues){0}, dest, PL_ATTRS(to));
    PlValues subscripts = {0}, tiles = pl_mixed_dynamics(view.tiles);
    PL_EACH (d, from->exprs)
        PL_PUSH(subscripts, build_subscript(&gather.body, from->exprs.data[d], tiles));
    PlBuilder before = *builder;
    pl_builder_set_before(&before, pl_value_def(gather.outcome));
    PlValue *is_inside = build_is_inside(&before, &gather.body, &view, subscripts);
    if (!is_inside)
        return end_step(&gather, pl_build_extract(&gather.body, source, subscripts));
    PlOp *choice = pl_build_scf_if(&gather.body, is_inside, PL_TYPES(view.padding->type), true);
    PlBuilder inside = pl_builder_inside(builder, choice, 0);
    PlBuilder outside = pl_builder_inside(builder, choice, 1);
    pl_build_scf_yield(&inside, PL_VALUES(pl_build_extract(&inside, source, subscripts)));
    pl_build_scf_yield(&outside, PL_VALUES(view.padding));
    return end_step(&gather, pl_op_result(choice, 0));
}

bool pl_can_decompose(const PlOp *op)
{
    return op->kind == PL_LINALG_PACK || op->kind == PL_LINALG_UNPACK ||
           (op->kind == PL_LINALG_SOFTMAX &&
            pl_op_operand_type(op, 0)->element->kind == PL_TYPE_FLOAT);
}

PlValues pl_build_decomposed(PlBuilder *builder, const PlOp *op)
{
    PlValues results = {0};
    PL_PUSH(results, (op->kind == PL_LINALG_SOFTMAX ? build_softmax : build_relayout)(builder, op));
    return PL_SLICE(results, 0, op->num_results);
}
