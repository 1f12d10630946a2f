/* The canonicalization patterns of the vector ops that touch no memory. */
#include "dialect/arith/arith.h"
#include "dialect/vector/hooks.h"
#include "plumb/rewrite.h"

static PlOp *source_op(const PlOp *op, PlOpKind kind)
{
    return pl_value_def_if(pl_op_operand(op, 0), kind);
}

static bool replace_by_broadcast(PlRewriter *rw, PlOp *op, PlValue *source)
{
    return pl_rewriter_replace_with(
        rw, op,
        pl_build_vector_broadcast(pl_rewriter_builder(rw), source, pl_op_result_type(op, 0)));
}

/* The scalar in every lane of `value`, if it is the broadcast of one. */
static PlValue *splat_source(PlValue *value)
{
    if (!pl_type_is_vector(value->type))
        return value;
    const PlOp *broadcast = pl_value_def_if(value, PL_VECTOR_BROADCAST);
    return broadcast && !pl_type_is_vector(pl_op_operand_type(broadcast, 0))
               ? pl_op_operand(broadcast, 0)
               : NULL;
}

/* Whichever way the lanes move, a splat stays one. */
static bool keep_splat(PlRewriter *rw, PlOp *op)
{
    PlValue *scalar = splat_source(pl_op_operand(op, 0));
    uint32_t num_sources = op->kind == PL_VECTOR_INSERT ? 2 : op->num_operands;
    for (uint32_t i = 1; scalar && i < num_sources; i++)
        if (splat_source(pl_op_operand(op, i)) != scalar)
            return false;
    return scalar && replace_by_broadcast(rw, op, scalar);
}

/* A broadcast, or a shape_cast, of the same. */
static bool skip_same_kind(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = source_op(op, op->kind);
    if (!inner || inner == op)
        return false;
    pl_rewriter_set_operand(rw, op, 0, pl_op_operand(inner, 0));
    return true;
}

static bool compose_transposes(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = source_op(op, PL_VECTOR_TRANSPOSE);
    if (!inner)
        return false;
    PlInts outer = pl_op_props(op)[0]->ints, both = PL_ZEROS(PlInts, outer.len);
    PL_EACH (i, both)
        both.data[i] = pl_op_props(inner)[0]->ints.data[outer.data[i]];
    return pl_rewriter_replace_with(
        rw, op, pl_build_vector_transpose(pl_rewriter_builder(rw), pl_op_operand(inner, 0), both));
}

/* A transpose that moves only dimensions of size 1 keeps the elements' order. */
static bool cast_of_trivial_transpose(PlRewriter *rw, PlOp *op)
{
    const PlOp *transpose = source_op(op, PL_VECTOR_TRANSPOSE);
    if (!transpose || pl_op_result_type(op, 0)->scalable)
        return false;
    PlInts permutation = pl_op_props(transpose)[0]->ints,
           shape = pl_op_result_type(transpose, 0)->shape;
    int64_t last = -1;
    PL_EACH (i, permutation) {
        if (shape.data[i] != 1 && permutation.data[i] < last)
            return false;
        last = shape.data[i] == 1 ? last : permutation.data[i];
    }
    pl_rewriter_set_operand(rw, op, 0, pl_op_operand(transpose, 0));
    return true;
}

static bool compose_slices(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = source_op(op, op->kind);
    if (!inner)
        return false;
    PlInts shape = pl_op_result_type(op, 0)->shape, offsets = PL_ZEROS(PlInts, shape.len);
    const PlOp *slices[] = {op, inner};
    for (size_t i = 0; i < PL_COUNT(slices); i++) {
        PlInts added = pl_vector_int_array(slices[i], "offsets");
        PL_EACH (dim, added)
            offsets.data[dim] += added.data[dim];
    }
    return pl_rewriter_replace_with(rw, op,
                                    pl_build_vector_extract_slice(pl_rewriter_builder(rw),
                                                                  pl_op_operand(inner, 0), offsets,
                                                                  shape));
}

/* Positions */

static bool absorb_constant_indices(PlRewriter *rw, PlOp *op)
{
    PlMixedList position = pl_vector_position(op);
    PlType *whole = pl_op_operand_type(op, op->kind == PL_VECTOR_INSERT);
    bool changed = false;
    PL_EACH (i, position) {
        int64_t index;
        if (pl_mixed_is_known(position.data[i]) || !pl_value_int(position.data[i].value, &index))
            continue;
        bool is_inside = index >= 0 && index < whole->shape.data[i];
        if (!is_inside && pl_dim_is_scalable(whole, i))
            continue;
        position.data[i] = pl_mixed_int(is_inside ? index : PL_POISON_LANE);
        changed = true;
    }
    if (changed) {
        pl_rewriter_will_change(rw, op);
        pl_op_set_group(op, "dynamic_position", pl_mixed_dynamics(position));
        pl_op_props(op)[0] = pl_i64_array_attr(whole->ctx, pl_mixed_statics(position));
    }
    return changed;
}

static bool yields_exact_part(const PlOp *extract)
{
    return pl_op_result_type(extract, 0) ==
           pl_vector_part_type(pl_op_operand_type(extract, 0), pl_op_props(extract)[0]->ints.len);
}

static bool is_plain_position(PlMixedList position)
{
    PL_EACH (i, position)
        if (position.data[i].constant < 0)
            return false;
    return true;
}

/* Where the element at a constant `position` in the result of `def` is in its first operand. */
static bool trace_element(const PlOp *def, PlMixedList *position)
{
    PlType *from = pl_op_operand_type(def, 0), *to = pl_op_result_type(def, 0);
    if (position->len != to->shape.len || !is_plain_position(*position) || to->scalable ||
        pl_shape_count(to->shape) == PL_DYNAMIC)
        return false;
    PlInts at = pl_mixed_statics(*position), before = PL_ZEROS(PlInts, at.len);
    if (def->kind == PL_VECTOR_SHAPE_CAST) {
        before = pl_position_of(from->shape, pl_flat_index(to->shape, at));
    } else if (def->kind == PL_VECTOR_TRANSPOSE) {
        PL_EACH (i, at)
            before.data[pl_op_props(def)[0]->ints.data[i]] = at.data[i];
    } else {
        PlInts offsets = pl_vector_int_array(def, "offsets");
        PL_EACH (i, at)
            before.data[i] = at.data[i] + (i < offsets.len ? offsets.data[i] : 0);
    }
    *position = pl_mixed_list(before, (PlValues){0});
    return true;
}

static bool extract_from_broadcast(PlRewriter *rw, PlOp *op, PlValue *source)
{
    PlMixedList position = pl_vector_position(op);
    uint32_t added = pl_op_operand_type(op, 0)->shape.len - source->type->shape.len;
    position =
        position.len > added ? PL_SLICE(position, added, position.len - added) : (PlMixedList){0};
    PL_EACH (i, position)
        if (source->type->shape.data[i] == 1 && !pl_dim_is_scalable(source->type, i))
            position.data[i] = pl_mixed_int(0);
    if (pl_type_is_vector(source->type))
        source = pl_build_vector_extract_at(pl_rewriter_builder(rw), source, position);
    return replace_by_broadcast(rw, op, source);
}

/* Extracts from the operand of the op that yields the source. */
static bool extract_earlier(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_vector_skip_inserts(op);
    const PlOp *def = pl_value_def(source);
    if (source != pl_op_operand(op, 0)) {
        pl_rewriter_set_operand(rw, op, 0, source);
        return true;
    }
    if (!def || def == op || !yields_exact_part(op))
        return false;
    PlMixedList position = pl_vector_position(op), outer;
    switch (def->kind) {
    case PL_VECTOR_BROADCAST:
        return extract_from_broadcast(rw, op, pl_op_operand(def, 0));
    case PL_VECTOR_EXTRACT:
        if (!yields_exact_part(def))
            return false;
        outer = pl_vector_position(def);
        PL_EXTEND(outer, position);
        position = outer;
        break;
    case PL_VECTOR_INSERT:
        outer = pl_vector_position(def);
        if (outer.len >= position.len)
            return false;
        PL_EACH (i, outer)
            if (!pl_mixed_equal(outer.data[i], position.data[i]))
                return false;
        position = PL_SLICE(position, outer.len, position.len - outer.len);
        break;
    case PL_VECTOR_SHAPE_CAST:
    case PL_VECTOR_TRANSPOSE:
    case PL_VECTOR_EXTRACT_STRIDED_SLICE:
        if (!trace_element(def, &position))
            return false;
        break;
    default:
        return false;
    }
    return pl_rewriter_replace_with(
        rw, op,
        pl_build_vector_extract_at(pl_rewriter_builder(rw), pl_op_operand(def, 0), position));
}

static bool extract_from_shuffle(PlRewriter *rw, PlOp *op)
{
    const PlOp *shuffle = source_op(op, PL_VECTOR_SHUFFLE);
    PlMixedList position = pl_vector_position(op);
    if (!shuffle || !position.len || position.data[0].constant < 0 || !yields_exact_part(op) ||
        !pl_op_operand_type(shuffle, 0)->shape.len)
        return false;
    int64_t pick = pl_op_props(shuffle)[0]->ints.data[position.data[0].constant];
    int64_t first = pl_op_operand_type(shuffle, 0)->shape.data[0];
    position.data[0] = pl_mixed_int(pick < first ? pick : pick - first);
    return pl_rewriter_replace_with(
        rw, op,
        pl_build_vector_extract_at(pl_rewriter_builder(rw), pl_op_operand(shuffle, pick >= first),
                                   position));
}

/* Masks */

static bool make_constant_mask(PlRewriter *rw, PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    PlInts sizes = PL_ZEROS(PlInts, op->num_operands);
    bool is_empty = pl_mask_state(pl_op_result(op, 0)) == PL_MASK_NONE_SET;
    for (uint32_t i = 0; i < sizes.len && !is_empty; i++) {
        if (!pl_value_int(pl_op_operand(op, i), &sizes.data[i]) || pl_dim_is_scalable(type, i))
            return false;
        sizes.data[i] = PL_MIN(sizes.data[i], type->shape.len ? type->shape.data[i] : 1);
    }
    return pl_rewriter_replace_with(
        rw, op,
        PL_BUILD_VALUE(pl_rewriter_builder(rw), PL_VECTOR_CONSTANT_MASK, .results = PL_TYPES(type),
                       .props = PL_ATTRS(pl_i64_array_attr(type->ctx, sizes))));
}

static bool transpose_box_mask(PlRewriter *rw, PlOp *op)
{
    const PlOp *mask = source_op(op, PL_VECTOR_CREATE_MASK);
    PlInts permutation = pl_op_props(op)[0]->ints;
    if (!mask || !permutation.len)
        return false;
    PlValues sizes = PL_ZEROS(PlValues, permutation.len);
    PL_EACH (i, sizes)
        sizes.data[i] = pl_op_operand(mask, (uint32_t)permutation.data[i]);
    return pl_rewriter_replace_with(rw, op,
                                    PL_BUILD_VALUE(pl_rewriter_builder(rw), PL_VECTOR_CREATE_MASK,
                                                   .operands = sizes,
                                                   .results = pl_op_result_types(op)));
}

static bool drop_idle_mask(PlRewriter *rw, PlOp *op)
{
    PlBlock *body = pl_op_body(op, 0);
    bool is_empty = body->first == body->last && op->num_operands == 1;
    if (!is_empty && pl_mask_state(pl_op_operand(op, 0)) != PL_MASK_ALL_SET)
        return false;
    pl_rewriter_replace_with_block(rw, op, body, (PlValues){0});
    return true;
}

/* Arithmetic */

/* With one term for each result there is nothing to reduce, only to combine. */
static bool combine_single_terms(PlRewriter *rw, PlOp *op)
{
    PlBuilder *b = pl_rewriter_builder(rw);
    PlValue *terms = pl_op_operand(op, 0), *acc = pl_op_named_operand(op, "acc");
    PlType *type = pl_op_result_type(op, 0);
    PlOpKind combiner = pl_combining_op(pl_op_combining_kind(op), type);
    int64_t count = pl_shape_count(terms->type->shape);
    if (!combiner || pl_vector_masking_op(op) || terms->type->scalable || count == PL_DYNAMIC ||
        count != pl_shape_count(type->shape) || pl_type_scalar(type)->signedness != PL_SIGNLESS)
        return false;
    terms = pl_type_is_vector(type)
                ? pl_build_vector_shape_cast(b, terms, type)
                : pl_build_vector_extract(b, terms, PL_ZEROS(PlInts, terms->type->shape.len));
    /* A sum starts from +0, which makes a difference to -0. */
    if (!acc && combiner == PL_ARITH_ADDF)
        acc = pl_build_float(b, type, 0);
    return pl_rewriter_replace_with(rw, op, acc ? pl_build_binary(b, combiner, acc, terms) : terms);
}

/* `contract(a, b, 0) + c` is `contract(a, b, c)`, but floats would be summed in another order. */
static bool accumulate_addend(PlRewriter *rw, PlOp *op)
{
    PlValue *result = pl_op_result(op, 0);
    if (pl_op_combining_kind(op) != PL_COMBINE_ADD || !pl_value_is_int(pl_op_operand(op, 2), 0) ||
        !pl_value_has_one_use(result) || result->uses->op->kind != PL_ARITH_ADDI)
        return false;
    PlOp *sum = result->uses->op;
    PlContraction contraction = pl_vector_contraction(op);
    contraction.operands[2] = pl_op_operand(sum, !pl_use_index(result->uses));
    if (sum->block != op->block)
        return false;
    PlBuilder *b = pl_rewriter_builder(rw);
    pl_builder_set_before(b, sum);
    pl_rewriter_replace_with(rw, sum, pl_build_vector_contract(b, &contraction));
    pl_rewriter_erase(rw, op);
    return true;
}

static const PlPattern patterns[] = {
    {"broadcast-of-broadcast", PL_VECTOR_BROADCAST, 0, skip_same_kind},
    {"cast-of-cast", PL_VECTOR_SHAPE_CAST, 0, skip_same_kind},
    {"bitcast-of-bitcast", PL_VECTOR_BITCAST, 0, skip_same_kind},
    {"cast-of-trivial-transpose", PL_VECTOR_SHAPE_CAST, 0, cast_of_trivial_transpose},
    {"transpose-of-transpose", PL_VECTOR_TRANSPOSE, 0, compose_transposes},
    {"transpose-of-mask", PL_VECTOR_TRANSPOSE, 0, transpose_box_mask},
    {"slice-of-slice", PL_VECTOR_EXTRACT_STRIDED_SLICE, 0, compose_slices},
    {"cast-of-splat", PL_VECTOR_SHAPE_CAST, 0, keep_splat},
    {"transpose-of-splat", PL_VECTOR_TRANSPOSE, 0, keep_splat},
    {"slice-of-splat", PL_VECTOR_EXTRACT_STRIDED_SLICE, 0, keep_splat},
    {"slice-into-splat", PL_VECTOR_INSERT_STRIDED_SLICE, 0, keep_splat},
    {"insert-into-splat", PL_VECTOR_INSERT, 0, keep_splat},
    {"shuffle-of-splat", PL_VECTOR_SHUFFLE, 0, keep_splat},
    {"interleave-of-splat", PL_VECTOR_INTERLEAVE, 0, keep_splat},
    {"equal-elements", PL_VECTOR_FROM_ELEMENTS, 0, keep_splat},
    {"extract-at-constant", PL_VECTOR_EXTRACT, 0, absorb_constant_indices},
    {"insert-at-constant", PL_VECTOR_INSERT, 0, absorb_constant_indices},
    {"extract-earlier", PL_VECTOR_EXTRACT, 0, extract_earlier},
    {"extract-from-shuffle", PL_VECTOR_EXTRACT, 0, extract_from_shuffle},
    {"mask-of-constants", PL_VECTOR_CREATE_MASK, 0, make_constant_mask},
    {"idle-mask", PL_VECTOR_MASK, 0, drop_idle_mask},
    {"reduction-of-one", PL_VECTOR_REDUCTION, 0, combine_single_terms},
    {"multi-reduction-of-one", PL_VECTOR_MULTI_REDUCTION, 0, combine_single_terms},
    {"contract-then-add", PL_VECTOR_CONTRACT, 0, accumulate_addend},
};

const PlPatternSet pl_vector_patterns = PL_PATTERN_SET(patterns);
