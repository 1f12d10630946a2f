/* Canonical forms of tensor ops. Each pattern makes an operand static, moves a cast from an op's
 * source to its result, or steps up a chain of definitions, so they terminate. */
#include "dialect/arith/arith.h"
#include "dialect/tensor/hooks.h"

static const PlShapedFamily *const family = &pl_tensor_family;

/* Gives the result of `op` a type that says more, and its users a cast back. */
static void sharpen_result(PlRewriter *rw, PlOp *op, PlType *type)
{
    PlValue *result = pl_op_result(op, 0);
    if (result->type == type)
        return;
    PlBuilder after = *pl_rewriter_builder(rw);
    pl_builder_set_after(&after, op);
    PlOp *cast = PL_BUILD(&after, PL_TENSOR_CAST, .operands = PL_VALUES(result),
                          .results = PL_TYPES(result->type));
    pl_rewriter_replace_uses(rw, result, pl_op_result(cast, 0));
    pl_op_set_operand(cast, 0, result);
    pl_value_set_type(result, type);
}

/* empty(%c4) : tensor<?xf32> -> cast(empty() : tensor<4xf32>), and so for splat and generate. */
static bool absorb_constant_sizes(PlRewriter *rw, PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    const char *group = op->kind == PL_TENSOR_GENERATE ? "dynamicExtents" : "dynamicSizes";
    PlMixedList sizes = pl_mixed_list(type->shape, pl_op_group(op, group));
    if (!pl_mixed_absorb_constants(sizes, 0))
        return false;
    pl_rewriter_will_change(rw, op);
    pl_op_set_group(op, group, pl_mixed_dynamics(sizes));
    sharpen_result(rw, op, pl_type_with_shape(type, pl_mixed_statics(sizes)));
    return true;
}

/* The cast between two others can go if it checks nothing that they do not. */
static bool merge_casts(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), op->kind);
    if (!inner)
        return false;
    PlValue *source = pl_op_operand(inner, 0);
    PlType *middle = pl_op_operand_type(op, 0), *result = pl_op_result_type(op, 0);
    if (!pl_shapes_compatible(source->type, result))
        return false;
    bool is_implied = middle->kind != PL_TYPE_TENSOR ||
                      family->says_no_less(source->type, middle) ||
                      family->says_no_less(result, middle);
    return is_implied && pl_rewriter_change_operand(rw, op, 0, source);
}

/* A cast or a reshape of an empty tensor to a static shape is an empty one of that shape. */
static bool rearranged_empty(PlRewriter *rw, PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    return pl_value_def_if(pl_op_operand(op, 0), PL_TENSOR_EMPTY) &&
           pl_type_has_static_shape(type) &&
           pl_rewriter_replace_with(
               rw, op, pl_build_empty_of(pl_rewriter_builder(rw), type, (PlMixedList){0}));
}

static bool reshaped_elements(PlRewriter *rw, PlOp *op)
{
    const PlOp *def = pl_value_def(pl_op_operand(op, 0));
    PlType *type = pl_op_result_type(op, 0);
    if (!pl_op_is(def, PL_TENSOR_FROM_ELEMENTS) && !pl_op_is(def, PL_TENSOR_SPLAT))
        return false;
    if (!pl_type_has_static_shape(type) || !pl_type_has_static_shape(pl_op_operand_type(op, 0)) ||
        !pl_value_has_one_use(pl_op_operand(op, 0)))
        return false;
    return pl_rewriter_replace_with(rw, op,
                                    PL_BUILD_VALUE(pl_rewriter_builder(rw), def->kind,
                                                   .operands = pl_op_operands(def),
                                                   .results = PL_TYPES(type)));
}

static bool merge_reshapes(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), PL_TENSOR_RESHAPE);
    return inner && !pl_type_has_static_shape(pl_op_operand_type(inner, 0)) &&
           pl_rewriter_change_operand(rw, op, 0, pl_op_operand(inner, 0));
}

static bool query_of_cast(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_uncast(family, pl_op_operand(op, 0));
    return (source->type->shape.len || op->kind != PL_TENSOR_DIM) &&
           pl_rewriter_change_operand(rw, op, 0, source);
}

static bool extract_of_generate(PlRewriter *rw, PlOp *op)
{
    const PlOp *generate = pl_value_def_if(pl_op_operand(op, 0), PL_TENSOR_GENERATE);
    if (!generate || !pl_value_has_one_use(pl_op_operand(op, 0)) || generate->block != op->block ||
        pl_op_effects(generate))
        return false;
    const PlBlock *body = pl_op_body(generate, 0);
    PL_AUTO_MAP PlMap mapping = {0};
    PL_EACH (i, body->args)
        pl_map_set(&mapping, pl_block_arg(body, i), pl_op_operand(op, 1 + i));
    for (const PlOp *step = body->first; step != body->last; step = step->next)
        pl_build_clone(pl_rewriter_builder(rw), step, &mapping);
    return pl_rewriter_replace_with(rw, op,
                                    pl_mapped_value(&mapping, pl_op_operand(body->last, 0)));
}

/* The type of the part, with the static sizes of `slice`. */
static PlType *part_type(const PlOp *op, PlSlice slice)
{
    PlInts shape;
    pl_slice_kept_dims(op, &shape);
    PL_EACH (i, shape)
        shape.data[i] = slice.sizes.data[shape.data[i]].constant;
    return pl_type_with_shape(pl_slice_part_type(op), shape);
}

static bool sharpen_extract_slice(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_uncast(family, pl_op_operand(op, 0));
    PlSlice slice = pl_op_slice(op);
    if ((!pl_slice_absorb_constants(slice) && source == pl_op_operand(op, 0)) ||
        pl_slice_overrun(slice, source->type->shape) >= 0)
        return false;
    PlValue *part =
        pl_build_slice_op(pl_rewriter_builder(rw), op->kind, source, slice, part_type(op, slice));
    return pl_replace_with_cast(rw, family, op, part);
}

static bool sharpen_insert_slice(PlRewriter *rw, PlOp *op)
{
    PlValue *dest = pl_op_operand(op, 1);
    if (op->num_results)
        dest = pl_uncast(family, dest);
    PlSlice slice = pl_op_slice(op);
    if ((!pl_slice_absorb_constants(slice) && dest == pl_op_operand(op, 1)) ||
        pl_slice_overrun(slice, dest->type->shape) >= 0)
        return false;
    PlBuilder *builder = pl_rewriter_builder(rw), outside = *builder;
    if (!op->num_results)
        pl_builder_set_before(&outside, pl_op_parent(op));
    PlValue *source = pl_build_tensor_cast(&outside, pl_op_operand(op, 0), part_type(op, slice));
    PlOp *sharper = pl_build_with_slice(builder, op->kind, PL_VALUES(source, dest), slice,
                                        (PlTypes){&dest->type, op->num_results});
    if (op->num_results)
        return pl_replace_with_cast(rw, family, op, pl_op_result(sharper, 0));
    pl_rewriter_erase(rw, op);
    return true;
}

static bool overwritten_slice(PlRewriter *rw, PlOp *op)
{
    const PlOp *earlier = pl_value_def_if(pl_op_operand(op, 1), op->kind);
    return earlier && pl_slices_equal(pl_op_slice(op), pl_op_slice(earlier)) &&
           pl_rewriter_change_operand(rw, op, 1, pl_op_operand(earlier, 1));
}

static bool sharpen_pad(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_uncast(family, pl_op_operand(op, 0));
    PlMixedList low = pl_pad_low(op), high = pl_pad_high(op);
    bool absorbs = pl_mixed_absorb_constants(low, 0);
    if (!pl_mixed_absorb_constants(high, 0) && !absorbs && source == pl_op_operand(op, 0))
        return false;
    PlType *type = pl_op_result_type(op, 0);
    PlInts before = pl_mixed_statics(low), after = pl_mixed_statics(high);
    PlInts shape = pl_padded_shape(source->type->shape, before, after);
    PL_EACH (i, shape) {
        int64_t stated = type->shape.data[i];
        if (shape.data[i] == PL_DYNAMIC)
            shape.data[i] = stated;
        else if (shape.data[i] < 0 || (stated != PL_DYNAMIC && stated != shape.data[i]))
            return false;
    }
    pl_rewriter_set_operand(rw, op, 0, source);
    pl_op_set_group(op, "low", pl_mixed_dynamics(low));
    pl_op_set_group(op, "high", pl_mixed_dynamics(high));
    pl_op_props(op)[0] = pl_i64_array_attr(type->ctx, before);
    pl_op_props(op)[1] = pl_i64_array_attr(type->ctx, after);
    sharpen_result(rw, op, pl_type_with_shape(type, shape));
    return true;
}

static const PlPattern patterns[] = {
    {"empty-of-constants", PL_TENSOR_EMPTY, 0, absorb_constant_sizes},
    {"splat-of-constants", PL_TENSOR_SPLAT, 0, absorb_constant_sizes},
    {"generate-of-constants", PL_TENSOR_GENERATE, 0, absorb_constant_sizes},
    {"merge-casts", PL_TENSOR_CAST, 0, merge_casts},
    {"merge-bitcasts", PL_TENSOR_BITCAST, 0, merge_casts},
    {"cast-of-empty", PL_TENSOR_CAST, 0, rearranged_empty},
    {"dim-of-cast", PL_TENSOR_DIM, 0, query_of_cast},
    {"rank-of-cast", PL_TENSOR_RANK, 0, query_of_cast},
    {"extract-of-cast", PL_TENSOR_EXTRACT, 0, query_of_cast},
    {"extract-of-generate", PL_TENSOR_EXTRACT, 0, extract_of_generate},
    {"sharpen-extract-slice", PL_TENSOR_EXTRACT_SLICE, 0, sharpen_extract_slice},
    {"sharpen-insert-slice", PL_TENSOR_INSERT_SLICE, 0, sharpen_insert_slice},
    {"sharpen-parallel-insert-slice", PL_TENSOR_PARALLEL_INSERT_SLICE, 0, sharpen_insert_slice},
    {"overwritten-slice", PL_TENSOR_INSERT_SLICE, 0, overwritten_slice},
    {"sharpen-pad", PL_TENSOR_PAD, 0, sharpen_pad},
    {"simplify-collapse", PL_TENSOR_COLLAPSE_SHAPE, 0, pl_simplify_collapse},
    {"collapse-of-empty", PL_TENSOR_COLLAPSE_SHAPE, 0, rearranged_empty},
    {"collapse-of-elements", PL_TENSOR_COLLAPSE_SHAPE, 0, reshaped_elements},
    {"simplify-expansion", PL_TENSOR_EXPAND_SHAPE, 0, pl_simplify_expansion},
    {"expansion-of-empty", PL_TENSOR_EXPAND_SHAPE, 0, rearranged_empty},
    {"expansion-of-elements", PL_TENSOR_EXPAND_SHAPE, 0, reshaped_elements},
    {"merge-reshapes", PL_TENSOR_RESHAPE, 0, merge_reshapes},
};

const PlPatternSet pl_tensor_patterns = PL_PATTERN_SET(patterns);
