/* Where each element of a rearranged vector comes from, and the folds that follow from that. */
#include "dialect/ub/ub.h"
#include "dialect/vector/hooks.h"

enum {
    /* A fold makes a constant with more elements only out of one that is as large. */
    MAX_NEW_ELEMENTS = 256,
    /* An extract looks through no longer chain of inserts, of which there may be one per lane. */
    MAX_TRACED = 256,
};

/* Origins */

/* `start + position · strides` for each position in `shape`. */
static PlInts strided_indices(PlInts shape, int64_t start, PlInts strides)
{
    PlInts indices = PL_ZEROS(PlInts, pl_shape_count(shape));
    indices.data[0] = start;
    int64_t filled = 1;
    for (uint32_t dim = shape.len; dim-- > 0;) {
        int64_t inner = filled;
        for (; filled < inner * shape.data[dim]; filled++)
            indices.data[filled] = indices.data[filled - inner] + strides.data[dim];
    }
    return indices;
}

/* The elements of `whole` in a box of the shape `part`, which spans its last dimensions. */
static PlInts box_indices(PlInts whole, PlInts offsets, PlInts part)
{
    PlInts strides = pl_shape_strides(whole);
    return strided_indices(part, pl_flat_index(whole, offsets),
                           PL_SLICE(strides, whole.len - part.len, part.len));
}

PlInts pl_vector_origins(const PlOp *op, uint32_t result)
{
    PlInts from = pl_op_operand_type(op, 0)->shape, to = pl_op_result_type(op, result)->shape;
    int64_t available = pl_shape_count(from), count = pl_shape_count(to);
    PlInts strides = pl_shape_strides(from), steps = PL_ZEROS(PlInts, to.len);
    PlInts origins = pl_iota(0, count), listed = op->num_props ? pl_op_props(op)[0]->ints : steps;
    switch (op->kind) {
    case PL_VECTOR_BROADCAST:
        PL_EACH (i, from)
            steps.data[to.len - from.len + i] = from.data[i] == 1 ? 0 : strides.data[i];
        return strided_indices(to, 0, steps);
    case PL_VECTOR_TRANSPOSE:
        PL_EACH (i, steps)
            steps.data[i] = strides.data[listed.data[i]];
        return strided_indices(to, 0, steps);
    case PL_VECTOR_EXTRACT:
        return pl_iota(pl_flat_index(from, listed), count);
    case PL_VECTOR_EXTRACT_STRIDED_SLICE:
        return box_indices(from, pl_vector_int_array(op, "offsets"), to);
    case PL_VECTOR_INSERT:
    case PL_VECTOR_INSERT_STRIDED_SLICE: {
        PlInts offsets = op->kind == PL_VECTOR_INSERT ? listed : pl_vector_int_array(op, "offsets");
        PlInts box = box_indices(to, offsets, from);
        origins = pl_iota(available, count);
        PL_EACH (i, box)
            origins.data[box.data[i]] = i;
        return origins;
    }
    case PL_VECTOR_SHUFFLE:
        PL_EACH (i, origins) {
            int64_t inner = count / listed.len, pick = listed.data[i / inner];
            origins.data[i] = pick == PL_POISON_LANE ? pick : pick * inner + i % inner;
        }
        return origins;
    case PL_VECTOR_INTERLEAVE:
        PL_EACH (i, origins)
            origins.data[i] = i / 2 + i % 2 * available;
        return origins;
    case PL_VECTOR_DEINTERLEAVE:
        return strided_indices(PL_INTS(count), result, PL_INTS(2));
    default:
        return origins;
    }
}

/* Folds */

static PlAttr *constant_of(PlType *type, PlAttrs elements)
{
    return pl_type_is_vector(type) ? pl_dense_attr_of(type, elements) : elements.data[0];
}

/* The constant result of an op whose first `num_sources` operands provide its elements. */
static PlAttr *moved_constant(const PlOp *op, PlAttr *const *constants, uint32_t num_sources,
                              uint32_t result)
{
    PlAttr *first = constants[0], *last = constants[num_sources - 1];
    PlType *type = pl_op_result_type(op, result);
    if (!first || !last)
        return NULL;
    if (pl_attr_is_poison(first) && pl_attr_is_poison(last))
        return first;
    PlAttr *splat = pl_attr_splat_value(first);
    if (splat && splat == pl_attr_splat_value(last))
        return pl_splat_attr(type, splat);

    uint64_t count = (uint64_t)pl_shape_count(type->shape);
    int64_t available = pl_shape_count(pl_op_operand_type(op, 0)->shape);
    for (uint32_t i = 0; i < num_sources; i++) {
        PlType *source = pl_op_operand_type(op, i);
        if ((!pl_attr_is_number(constants[i]) && constants[i]->kind != PL_ATTR_DENSE) ||
            source->scalable || (uint64_t)pl_shape_count(source->shape) > UINT32_MAX)
            return NULL;
    }
    if (type->scalable || (count > MAX_NEW_ELEMENTS && (splat || count > (uint64_t)available)))
        return NULL;
    PlInts origins = pl_vector_origins(op, result);
    PlAttrs elements = PL_ZEROS(PlAttrs, count);
    PL_EACH (i, elements) {
        /* Any number will do for poison. */
        int64_t origin = PL_MAX(origins.data[i], 0);
        PlAttr *source = origin < available ? first : last;
        elements.data[i] =
            pl_attr_is_number(source)
                ? source
                : pl_dense_element(source, origin < available ? origin : origin - available);
    }
    return constant_of(type, elements);
}

static bool counts_from(PlInts numbers, int64_t start)
{
    PL_EACH (i, numbers)
        if (numbers.data[i] - i != start)
            return false;
    return true;
}

/* The value that `op` leaves as it is or restores, or NULL. */
static PlValue *unmoved_value(const PlOp *op)
{
    PlValue *source = pl_op_operand(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    const PlOp *def = pl_value_def(source);
    bool keeps_type = source->type == type;
    switch (op->kind) {
    case PL_VECTOR_TRANSPOSE: {
        PlInts permutation = pl_op_props(op)[0]->ints,
               inverse = pl_inverse_permutation(permutation);
        if (pl_op_is(def, op->kind) && PL_LIST_EQ(pl_op_props(def)[0]->ints, inverse))
            return pl_op_operand(def, 0);
        return counts_from(permutation, 0) ? source : NULL;
    }
    case PL_VECTOR_SHUFFLE: {
        PlInts mask = pl_op_props(op)[0]->ints;
        if (pl_op_operand_type(op, 1) == type && counts_from(mask, source->type->shape.data[0]))
            return pl_op_operand(op, 1);
        return keeps_type && counts_from(mask, 0) ? source : NULL;
    }
    case PL_VECTOR_SHAPE_CAST:
        if ((pl_op_is(def, op->kind) || pl_op_is(def, PL_VECTOR_BROADCAST)) &&
            pl_op_operand_type(def, 0) == type)
            return pl_op_operand(def, 0);
        break;
    case PL_VECTOR_EXTRACT_STRIDED_SLICE:
        if (pl_op_is(def, PL_VECTOR_INSERT_STRIDED_SLICE) && pl_op_operand_type(def, 0) == type &&
            pl_op_props(def)[0] == pl_op_props(op)[0])
            return pl_op_operand(def, 0);
        break;
    case PL_VECTOR_INSERT_STRIDED_SLICE:
        if (pl_op_is(def, PL_VECTOR_EXTRACT_STRIDED_SLICE) &&
            pl_op_operand(def, 0) == pl_op_operand(op, 1) &&
            pl_op_props(def)[0] == pl_op_props(op)[0])
            return pl_op_operand(op, 1);
        break;
    default:
        break;
    }
    return keeps_type ? source : NULL;
}

bool pl_vector_fold_move(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    results[0].value = unmoved_value(op);
    for (uint32_t i = 0; i < op->num_results && !results[0].value; i++) {
        results[i].constant = moved_constant(op, constants, op->num_operands, i);
        if (!results[i].constant)
            return false;
    }
    return true;
}

static bool yield_value(PlFolded *results, PlValue *value, PlType *type)
{
    results[0].value = value->type == type ? value : NULL;
    return results[0].value != NULL;
}

static bool yield_constant(PlFolded *results, PlAttr *constant)
{
    results[0].constant = constant;
    return constant != NULL;
}

static bool has_poison_index(const PlOp *op)
{
    return pl_ints_contain(pl_op_props(op)[0]->ints, PL_POISON_LANE);
}

static bool is_same_position(const PlOp *a, const PlOp *b)
{
    if (pl_op_props(a)[0] != pl_op_props(b)[0])
        return false;
    uint32_t count = pl_count_dynamic(pl_op_props(a)[0]->ints);
    for (uint32_t i = 1; i <= count; i++)
        if (pl_op_operand(a, a->num_operands - i) != pl_op_operand(b, b->num_operands - i))
            return false;
    return true;
}

static bool are_apart(PlInts a, PlInts b)
{
    for (uint32_t i = 0; i < PL_MIN(a.len, b.len); i++)
        if (a.data[i] >= 0 && b.data[i] >= 0 && a.data[i] != b.data[i])
            return true;
    return false;
}

PlValue *pl_vector_skip_inserts(const PlOp *extract)
{
    PlValue *source = pl_op_operand(extract, 0);
    for (int steps = 0; steps < MAX_TRACED; steps++) {
        const PlOp *insert = pl_value_def_if(source, PL_VECTOR_INSERT);
        if (!insert || !are_apart(pl_op_props(extract)[0]->ints, pl_op_props(insert)[0]->ints))
            return source;
        source = pl_op_operand(insert, 1);
    }
    return pl_op_operand(extract, 0);
}

bool pl_vector_fold_extract(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlType *type = pl_op_result_type(op, 0);
    PlInts position = pl_op_props(op)[0]->ints;
    bool is_static = op->num_operands == 1;
    if (has_poison_index(op))
        return yield_constant(results, pl_poison_attr(type->ctx));
    if (constants[0] && (is_static || pl_attr_splat_value(constants[0])))
        return yield_constant(results, moved_constant(op, constants, 1, 0));
    PlValue *source = pl_vector_skip_inserts(op);
    const PlOp *def = pl_value_def(source);
    if (position.len == 0 && source->type == type)
        return yield_value(results, source, type);
    if (pl_op_is(def, PL_VECTOR_BROADCAST) ||
        (pl_op_is(def, PL_VECTOR_INSERT) && is_same_position(op, def)))
        return yield_value(results, pl_op_operand(def, 0), type);
    if (is_static && pl_op_is(def, PL_VECTOR_FROM_ELEMENTS))
        return yield_value(
            results, pl_op_operand(def, (uint32_t)pl_flat_index(source->type->shape, position)),
            type);
    return false;
}

bool pl_vector_fold_insert(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *part = pl_op_operand(op, 0), *dest = pl_op_operand(op, 1);
    const PlOp *extract = pl_value_def_if(part, PL_VECTOR_EXTRACT);
    if (has_poison_index(op))
        return yield_constant(results, pl_poison_attr(dest->type->ctx));
    if (extract && pl_op_operand(extract, 0) == dest && is_same_position(op, extract))
        return yield_value(results, dest, dest->type);
    return yield_value(results, part, dest->type) ||
           (op->num_operands == 2 && yield_constant(results, moved_constant(op, constants, 2, 0)));
}

bool pl_vector_fold_from_elements(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlType *type = pl_op_result_type(op, 0);
    const PlOp *parts = pl_value_def_if(pl_op_operand(op, 0), PL_VECTOR_TO_ELEMENTS);
    bool is_constant = true, restores = parts && pl_op_operand_type(parts, 0) == type;
    for (uint32_t i = 0; i < op->num_operands; i++) {
        is_constant &= pl_attr_is_number(constants[i]);
        restores = restores && pl_op_operand(op, i) == pl_op_result(parts, i);
    }
    if (restores)
        return yield_value(results, pl_op_operand(parts, 0), type);
    return is_constant &&
           yield_constant(
               results, pl_dense_attr_of(type, (PlAttrs){(PlAttr **)constants, op->num_operands}));
}

bool pl_vector_fold_to_elements(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    const PlOp *def = pl_value_def(pl_op_operand(op, 0));
    bool is_constant = pl_attr_is(constants[0], PL_ATTR_DENSE);
    bool is_splat =
        pl_op_is(def, PL_VECTOR_BROADCAST) && !pl_type_is_vector(pl_op_operand_type(def, 0));
    if (!is_constant && !is_splat && !pl_op_is(def, PL_VECTOR_FROM_ELEMENTS))
        return false;
    for (uint32_t i = 0; i < op->num_results; i++) {
        if (is_constant)
            results[i].constant = pl_dense_element(constants[0], i);
        else
            results[i].value = pl_op_operand(def, is_splat ? 0 : i);
    }
    return true;
}

bool pl_vector_fold_constant_mask(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlType *type = pl_op_result_type(op, 0);
    PlMaskState state = pl_mask_state(pl_op_result(op, 0));
    return state != PL_MASK_MIXED &&
           yield_constant(results,
                          pl_splat_attr(type, pl_bool_attr(type->ctx, state == PL_MASK_ALL_SET)));
}

bool pl_vector_fold_bitcast(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *source = pl_op_operand(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    const PlOp *def = pl_value_def_if(source, PL_VECTOR_BITCAST);
    PlAttr *splat = pl_attr_splat_value(constants[0]);
    if (splat && splat->type->width == type->element->width)
        return yield_constant(results,
                              pl_splat_attr(type, pl_bits_attr(type->element, splat->bits)));
    return yield_value(results, source, type) ||
           (def && yield_value(results, pl_op_operand(def, 0), type));
}
