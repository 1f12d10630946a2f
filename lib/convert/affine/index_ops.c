/* --affine-expand-index-ops and --affine-expand-index-ops-as-affine. */
#include "convert/affine/expand.h"
#include "plumb/rewrite.h"

/* `expr` of the symbols in `inputs`. */
static PlMixed apply(PlBuilder *builder, PlExpr *expr, PlMixedList inputs)
{
    PlAttr *map = pl_map_attr(builder->ctx, 0, inputs.len, PL_EXPRS(expr));
    return pl_build_affine_folded(builder, PL_AFFINE_APPLY, map, inputs);
}

static bool expand_as_affine(PlRewriter *rw, PlOp *op)
{
    PlBuilder *builder = pl_rewriter_builder(rw);
    PlIndexMath math = pl_arith_index_math(builder);
    PlMixedList basis = pl_affine_basis(op);
    PlExpr *s0 = pl_expr_symbol(builder->ctx, 0), *s1 = pl_expr_symbol(builder->ctx, 1);
    PlValues results = PL_ZEROS(PlValues, op->num_results);
    PlMixed index = basis.len ? pl_mixed_of(pl_op_operand(op, 0)) : pl_mixed_int(0);
    for (uint32_t i = 1; i < basis.len; i++) {
        if (op->kind == PL_AFFINE_DELINEARIZE_INDEX) {
            PlMixedList inputs = PL_LITERAL(PlMixedList, PlMixed, index, basis.data[basis.len - i]);
            results.data[basis.len - i] =
                pl_mixed_value(&math, apply(builder, pl_expr_binary(PL_EXPR_MOD, s0, s1), inputs));
            index = apply(builder, pl_expr_binary(PL_EXPR_FLOORDIV, s0, s1), inputs);
        } else {
            PlMixed digit = pl_mixed_of(pl_op_operand(op, i));
            index = apply(builder, pl_expr_add(pl_expr_mul(s0, s1), pl_expr_symbol(s0->ctx, 2)),
                          PL_LITERAL(PlMixedList, PlMixed, index, basis.data[i], digit));
        }
    }
    if (results.len)
        results.data[0] = pl_mixed_value(&math, index);
    pl_rewriter_replace(rw, op, results);
    return true;
}

static bool feeds_map(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_results; i++) {
        PL_EACH_USE (use, pl_op_result(op, i)) {
            if (pl_affine_num_maps(use->op))
                return true;
        }
    }
    return false;
}

/* What arith computes from an induction variable is no dimension, so maps keep affine operands. */
static bool expand_as_arith(PlRewriter *rw, PlOp *op)
{
    if (feeds_map(op))
        return expand_as_affine(rw, op);
    pl_rewriter_replace(rw, op, pl_expand_index_op(pl_rewriter_builder(rw), op));
    return true;
}

static PlPassResult expand_all(PlOp *root, bool (*expand)(PlRewriter *rw, PlOp *op))
{
    const PlPattern patterns[] = {
        {.name = "expand-delinearize", .root = PL_AFFINE_DELINEARIZE_INDEX, .apply = expand},
        {.name = "expand-linearize", .root = PL_AFFINE_LINEARIZE_INDEX, .apply = expand},
    };
    PlPatternIndex *index =
        pl_pattern_index_create(pl_op_context(root), &(PlPatternSet)PL_PATTERN_SET(patterns), 1);
    /* Users first, so that feeds_map() sees what they become. */
    PlPassResult result = pl_rewrite_greedily(root, index, &(PlGreedyOptions){.bottom_up = true});
    pl_pattern_index_destroy(index);
    return result;
}

static PlPassResult run_as_arith(const PlPassRun *run, PlOp *root)
{
    return expand_all(root, expand_as_arith);
}

static PlPassResult run_as_affine(const PlPassRun *run, PlOp *root)
{
    return expand_all(root, expand_as_affine);
}

const PlPassDef pl_affine_expand_index_ops_pass = {
    .name = "affine-expand-index-ops",
    .summary = "Replace linearize_index and delinearize_index by arith ops.",
    .run = run_as_arith,
};

const PlPassDef pl_affine_expand_index_ops_as_affine_pass = {
    .name = "affine-expand-index-ops-as-affine",
    .summary = "Replace linearize_index and delinearize_index by affine.apply.",
    .run = run_as_affine,
};
