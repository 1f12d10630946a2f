/* --fold-memref-alias-ops: makes accesses through subviews and reshapes go to the source. */
#include "dialect/memref/layout.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"
#include "rewrite/isolated.h"
#include "rewrite/prune.h"
#include "transform/loop/edit.h"

/* An index into the source: (sum of terms) / divisor % modulus. A modulus of 0 stands for none. */
typedef struct Term {
    PlMixed index, factor;
} Term;

typedef struct Position {
    PL_LIST(Term) terms;
    PlMixed divisor, modulus;
} Position;

typedef struct Translation {
    Position *positions;
    /* For each dimension of the view, the one of the source along which it steps by 1, or -1. */
    PlInts runs_along;
} Translation;

static void add_term(Position *position, PlMixed index, PlMixed factor)
{
    PL_PUSH(position->terms, (Term){index, factor});
}

static void through_subview(const PlOp *view, PlMixedList indices, Translation *out)
{
    PlSlice slice = pl_op_slice(view);
    PlInts kept = {0};
    pl_slice_absorb_constants(slice);
    pl_subview_kept_dims(view, &kept);
    PL_EACH (i, slice.offsets)
        add_term(&out->positions[i], slice.offsets.data[i], pl_mixed_int(1));
    PL_EACH (i, kept) {
        PlMixed stride = slice.strides.data[kept.data[i]];
        add_term(&out->positions[kept.data[i]], indices.data[i], stride);
        out->runs_along.data[i] = pl_mixed_is(stride, 1) ? kept.data[i] : -1;
    }
}

static void through_expansion(const PlIndexMath *math, const PlOp *view, PlMixedList indices,
                              Translation *out)
{
    PlGroups groups = pl_reassociation_groups(pl_op_attr(view, "reassociation"));
    PlMixedList sizes = pl_mixed_list(pl_op_attr(view, "static_output_shape")->ints,
                                      pl_op_group(view, "output_shape"));
    PL_EACH (i, groups) {
        PlSpan group = groups.data[i];
        PlMixed factor = pl_mixed_int(1);
        out->runs_along.data[group.start + group.len - 1] = i;
        for (uint32_t dim = group.start + group.len; dim-- > group.start;) {
            add_term(&out->positions[i], indices.data[dim], factor);
            if (dim > group.start)
                factor = pl_mixed_mul(math, factor, sizes.data[dim]);
        }
    }
}

static void through_collapse(const PlIndexMath *math, const PlOp *view, PlMixedList indices,
                             Translation *out)
{
    PlGroups groups = pl_reassociation_groups(pl_op_attr(view, "reassociation"));
    PlValue *source = pl_op_operand(view, 0);
    PL_EACH (i, groups) {
        PlSpan group = groups.data[i];
        PlMixed divisor = pl_mixed_int(1);
        if (group.len == 1)
            out->runs_along.data[i] = group.start;
        for (uint32_t dim = group.start + group.len; dim-- > group.start;) {
            Position *position = &out->positions[dim];
            add_term(position, indices.data[i], pl_mixed_int(1));
            position->divisor = divisor;
            if (dim == group.start)
                break;
            position->modulus = pl_mixed_int(source->type->shape.data[dim]);
            if (!pl_mixed_is_known(position->modulus) && math->builder)
                position->modulus = pl_mixed_of(pl_build_dim(math->builder, source, dim));
            divisor = pl_mixed_mul(math, divisor, position->modulus);
        }
    }
}

/* With a zeroed `math` it builds nothing, and what is not known may have no value. */
static Translation translate(const PlIndexMath *math, const PlOp *view, PlMixedList indices)
{
    uint32_t rank = pl_op_operand_type(view, 0)->shape.len;
    Translation out = {PL_SCRATCH(Position, rank), PL_ZEROS(PlInts, indices.len)};
    for (uint32_t i = 0; i < rank; i++)
        out.positions[i].divisor = pl_mixed_int(1);
    PL_EACH (i, indices)
        out.runs_along.data[i] = -1;
    if (view->kind == PL_MEMREF_SUBVIEW)
        through_subview(view, indices, &out);
    else if (view->kind == PL_MEMREF_EXPAND_SHAPE)
        through_expansion(math, view, indices, &out);
    else
        through_collapse(math, view, indices, &out);
    return out;
}

static bool is_affine(const Position *position)
{
    PL_EACH (i, position->terms)
        if (!pl_mixed_is_known(position->terms.data[i].factor))
            return false;
    return position->divisor.constant > 0 && position->modulus.constant >= 0;
}

/* Each index that is not known becomes a dimension, and is appended to `inputs`. */
static PlExpr *position_expr(PlContext *ctx, const Position *position, PlValues *inputs)
{
    PlExpr *sum = pl_expr_constant(ctx, 0);
    PL_EACH (i, position->terms) {
        Term term = position->terms.data[i];
        PlExpr *index = pl_expr_constant(ctx, term.index.constant);
        if (!pl_mixed_is_known(term.index)) {
            index = pl_expr_dim(ctx, inputs->len);
            PL_PUSH(*inputs, term.index.value);
        }
        sum = pl_expr_add(sum, pl_expr_binary_int(PL_EXPR_MUL, index, term.factor.constant));
    }
    sum = pl_expr_binary_int(PL_EXPR_FLOORDIV, sum, position->divisor.constant);
    int64_t modulus = position->modulus.constant;
    return modulus ? pl_expr_binary_int(PL_EXPR_MOD, sum, modulus) : sum;
}

static PlValue *build_position(const PlIndexMath *math, const Position *position)
{
    PlBuilder *builder = math->builder;
    if (is_affine(position)) {
        PlValues inputs = {0};
        PlExpr *expr = position_expr(builder->ctx, position, &inputs);
        PlAttr *map = pl_map_attr(builder->ctx, inputs.len, 0, PL_EXPRS(expr));
        return pl_build_extremum(builder, PL_AFFINE_APPLY, (PlApplied){map, inputs});
    }
    PlMixed sum = pl_mixed_int(0);
    PL_EACH (i, position->terms)
        sum = pl_mixed_add(
            math, sum,
            pl_mixed_mul(math, position->terms.data[i].index, position->terms.data[i].factor));
    PlValue *index = pl_mixed_value(math, sum);
    /* A size is 0 only where no access is in bounds. */
    if (!pl_mixed_is(position->divisor, 1))
        index = pl_build_binary(builder, PL_ARITH_DIVSI, index,
                                pl_mixed_value(math, position->divisor));
    if (!pl_mixed_is(position->modulus, 0))
        index = pl_build_binary(builder, PL_ARITH_REMSI, index,
                                pl_mixed_value(math, position->modulus));
    return index;
}

/* Whether the last `count` dimensions of the view are the last of the source, step for step. */
static bool keeps_last_dims(const Translation *translation, PlType *source, uint32_t count)
{
    PlInts along = translation->runs_along;
    for (uint32_t i = 1; i <= count; i++)
        if (i > along.len || i > source->shape.len ||
            along.data[along.len - i] != source->shape.len - i)
            return false;
    return !count || pl_memref_has_dense_rows(source);
}

/* The map of a transfer on the source, or NULL if it would not move the same lanes. */
static PlAttr *transfer_map(const PlOp *op, const Translation *translation, PlType *source)
{
    PlVectorAccess transfer = pl_vector_access(op);
    PlInts dims = pl_transfer_dims(transfer.map);
    PlExprs results = {0};
    PL_EACH (i, dims) {
        int64_t along = dims.data[i] < 0 ? 0 : translation->runs_along.data[dims.data[i]];
        /* Past the end of the view there is padding, and not the source's elements. */
        if (along < 0 || !pl_transfer_dim_in_bounds(&transfer, i))
            return NULL;
        PL_PUSH(results, dims.data[i] < 0 ? pl_expr_constant(source->ctx, 0)
                                          : pl_expr_dim(source->ctx, (uint32_t)along));
    }
    return pl_map_attr(source->ctx, source->shape.len, 0, results);
}

/* How many dimensions an access with plain indices spans; -1 for any other op. */
static int64_t spanned_dims(const PlOp *op)
{
    switch (op->kind) {
    case PL_MEMREF_LOAD:
    case PL_MEMREF_STORE:
    case PL_MEMREF_PREFETCH:
    case PL_MEMREF_ATOMIC_RMW:
    case PL_VECTOR_TRANSFER_READ:
    case PL_VECTOR_TRANSFER_WRITE:
        return 0;
    case PL_VECTOR_LOAD:
    case PL_VECTOR_STORE:
    case PL_VECTOR_MASKEDLOAD:
    case PL_VECTOR_MASKEDSTORE:
        return pl_vector_access(op).type->shape.len;
    default:
        return -1;
    }
}

static bool fold_plain(PlUse *use, const PlOp *view)
{
    PlOp *op = use->op;
    PlValue *source = pl_op_operand(view, 0);
    PlValues values = pl_op_group(op, "indices");
    PlMixedList indices = {0};
    PL_EACH (i, values)
        PL_PUSH(indices, pl_mixed_of(values.data[i]));
    Translation translation = translate(&(PlIndexMath){0}, view, indices);
    PlAttr *map = pl_is_transfer(op) ? transfer_map(op, &translation, source->type) : NULL;
    if ((pl_is_transfer(op) && !map) ||
        !keeps_last_dims(&translation, source->type, (uint32_t)spanned_dims(op))) {
        pl_op_remark(op, "keeps its view: the source has other elements in its lanes");
        return false;
    }
    PlBuilder builder = pl_builder_before(op);
    PlIndexMath math = pl_arith_index_math(&builder);
    translation = translate(&math, view, indices);
    values = PL_ZEROS(PlValues, source->type->shape.len);
    PL_EACH (i, values)
        values.data[i] = build_position(&math, &translation.positions[i]);
    pl_use_set(use, source);
    pl_op_set_group(op, "indices", values);
    if (map)
        pl_op_set_attr(op, "permutation_map", map);
    return true;
}

static bool fold_affine(PlOp *op, const PlOp *view)
{
    PlContext *ctx = pl_op_context(op);
    PlValue *source = pl_op_operand(view, 0);
    PlAffineAccess access = pl_affine_access(op, 0);
    PlAttr *old = access.subscripts.map;
    /* Placeholders stand for the old subscripts. */
    PlValue *placeholders = PL_SCRATCH(PlValue, old->exprs.len);
    PlMixedList indices = {0};
    PL_EACH (i, old->exprs)
        PL_PUSH(indices, pl_mixed_opaque(&placeholders[i]));
    Translation translation = translate(&(PlIndexMath){0}, view, indices);
    bool is_vector = op->kind == PL_AFFINE_VECTOR_LOAD || op->kind == PL_AFFINE_VECTOR_STORE;
    if (is_vector && !keeps_last_dims(&translation, source->type, access.value->type->shape.len))
        return false;
    PlValues inputs = {0}, operands = {0};
    PlExprs results = {0}, dims = {0};
    PL_EACH (i, source->type->shape) {
        if (!is_affine(&translation.positions[i]))
            return false;
        PL_PUSH(results, position_expr(ctx, &translation.positions[i], &inputs));
    }
    PL_EXTEND(operands, PL_SLICE(access.subscripts.operands, 0, old->num_dims));
    PL_EACH (i, inputs) {
        PlValue *input = inputs.data[i];
        if (!input->type) {
            PL_PUSH(dims, old->exprs.data[input - placeholders]);
            continue;
        }
        if (!pl_affine_is_dim(input, pl_affine_scope(op->block), NULL))
            return false;
        PL_PUSH(dims, pl_expr_dim(ctx, operands.len));
        PL_PUSH(operands, input);
    }
    PL_EACH (i, results)
        results.data[i] = pl_expr_replace(results.data[i], dims, (PlExprs){0});
    PlAttr *map = pl_map_attr(ctx, operands.len, old->num_symbols, results);
    PL_EXTEND(operands, PL_SLICE(access.subscripts.operands, old->num_dims, old->num_symbols));
    pl_affine_set_access(op, 0, source, pl_affine_canonicalize((PlApplied){map, operands}));
    return true;
}

/* Returns the view that `op` no longer goes through, or NULL. */
static PlOp *fold_view(PlOp *op)
{
    bool is_affine_op = pl_affine_is_load_or_store(op);
    if ((!is_affine_op && spanned_dims(op) < 0) || pl_op_has(pl_op_parent(op), PL_QUALIFIES_BODY))
        return NULL;
    PlSpan span = pl_op_group_span(op, pl_is_vector_access(op) ? "base" : "memref");
    PlUse *use = &op->operands[span.start];
    PlOp *view = pl_value_def(use->value);
    if (!pl_op_is(view, PL_MEMREF_SUBVIEW) && !pl_op_is(view, PL_MEMREF_EXPAND_SHAPE) &&
        !pl_op_is(view, PL_MEMREF_COLLAPSE_SHAPE))
        return NULL;
    PL_SCRATCH_SCOPE;
    return (is_affine_op ? fold_affine(op, view) : fold_plain(use, view)) ? view : NULL;
}

/* The slice of the source of `view` that `op`, a subview of `view`, shows, and its type. */
static PlType *compose_subviews(const PlIndexMath *math, const PlOp *view, const PlOp *op,
                                PlSlice *slice)
{
    PlSlice inner = pl_op_slice(op);
    PlInts through, kept;
    *slice = pl_op_slice(view);
    pl_subview_kept_dims(view, &through);
    pl_subview_kept_dims(op, &kept);
    PL_EACH (i, through) {
        int64_t dim = through.data[i];
        PlMixed *offset = &slice->offsets.data[dim], *stride = &slice->strides.data[dim];
        *offset = pl_mixed_add(math, *offset, pl_mixed_mul(math, inner.offsets.data[i], *stride));
        *stride = pl_mixed_mul(math, *stride, inner.strides.data[i]);
        slice->sizes.data[dim] = inner.sizes.data[i];
    }
    PL_EACH (i, kept)
        kept.data[i] = through.data[kept.data[i]];
    return pl_memref_with_dims(pl_subview_type(pl_op_operand_type(view, 0), *slice), kept);
}

/* Gives the users of a subview of a subview one of that one's source. Returns whether it did. */
static bool merge_subviews(PlOp *op)
{
    PlOp *view =
        op->kind == PL_MEMREF_SUBVIEW ? pl_value_def_if(pl_op_operand(op, 0), op->kind) : NULL;
    if (!view || view == op)
        return false;
    PL_SCRATCH_SCOPE;
    PlValue *source = pl_op_operand(view, 0), *result = pl_op_result(op, 0);
    PlSlice slice;
    PlType *type = compose_subviews(&(PlIndexMath){0}, view, op, &slice);
    PL_EACH (i, slice.offsets)
        if (pl_mixed_is_known(slice.offsets.data[i]) && slice.offsets.data[i].constant < 0)
            return false;
    if (pl_slice_overrun(slice, source->type->shape) >= 0 ||
        !pl_memref_can_cast(type, result->type))
        return false;
    PlBuilder builder = pl_builder_before(op);
    PlIndexMath math = pl_arith_index_math(&builder);
    type = compose_subviews(&math, view, op, &slice);
    PlValue *direct = pl_build_slice_op(&builder, op->kind, source, slice, type);
    pl_value_replace_uses(result, pl_build_memref_cast(&builder, direct, result->type));
    return true;
}

static PlPassResult fold_in(void *data, PlOp *root)
{
    /* In a graph, views may form a cycle. */
    enum { MAX_VIEWS_PER_ACCESS = 64 };
    PL_SCRATCH_SCOPE;
    PlOps bypassed = {0};
    PL_EACH_OWN_OP (op, root) {
        PlOp *view;
        for (int i = 0; i < MAX_VIEWS_PER_ACCESS && (view = fold_view(op)); i++)
            PL_PUSH(bypassed, view);
    }
    pl_prune(bypassed, pl_op_has_no_regions, NULL);
    PlOps merged = {0};
    PL_EACH_OWN_OP (op, root)
        if (merge_subviews(op))
            PL_PUSH(merged, op);
    pl_prune(merged, pl_op_has_no_regions, NULL);
    return bypassed.len || merged.len ? PL_CHANGED : PL_UNCHANGED;
}

static PlPassResult run_fold(const PlPassRun *run, PlOp *root)
{
    return pl_for_each_isolated(root, fold_in, NULL);
}

const PlPassDef pl_fold_memref_alias_ops_pass = {
    .name = "fold-memref-alias-ops",
    .summary = "Make loads and stores through subviews and reshapes access the source directly.",
    .run = run_fold,
};
