/* Verifiers for the ops of the vector dialect that touch no memory. */
#include "dialect/vector/hooks.h"
#include "plumb/affine.h"
#include "plumb/text.h"

static PlStatus require_result(const PlOp *op, PlType *expected)
{
    PlType *type = pl_op_result_type(op, 0);
    if (type == expected)
        return PL_OK;
    return pl_op_error(op, "must yield '%s', not '%s'", pl_type_text(expected), pl_type_text(type));
}

static PlStatus require_same_element(const PlOp *op, PlType *a, PlType *b)
{
    if ((pl_type_is_vector(a) ? a->element : a) == (pl_type_is_vector(b) ? b->element : b))
        return PL_OK;
    return pl_op_error(op, "needs one element type in '%s' and '%s'", pl_type_text(a),
                       pl_type_text(b));
}

static PlStatus require_kind(const PlOp *op, PlType *type)
{
    PlCombiningKind kind = pl_op_combining_kind(op);
    if (pl_combining_op(kind, type))
        return PL_OK;
    return pl_op_error(op, "cannot combine '%s' by '%s'", pl_type_text(pl_type_scalar(type)),
                       pl_vector_kind.cases[kind].name);
}

static bool is_same_dim(PlType *a, uint32_t in_a, PlType *b, uint32_t in_b)
{
    return a->shape.data[in_a] == b->shape.data[in_b] &&
           pl_dim_is_scalable(a, in_a) == pl_dim_is_scalable(b, in_b);
}

/* Making vectors */

static bool can_broadcast(PlType *from, PlType *to)
{
    if (!pl_type_is_vector(from))
        return from == to->element;
    if (from->element != to->element || from->shape.len > to->shape.len)
        return false;
    PL_EACH (i, from->shape) {
        bool stretches = from->shape.data[i] == 1 && !pl_dim_is_scalable(from, i);
        if (!stretches && !is_same_dim(from, i, to, to->shape.len - from->shape.len + i))
            return false;
    }
    return true;
}

PlStatus pl_vector_verify_broadcast(const PlOp *op)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    if (can_broadcast(from, to))
        return PL_OK;
    return pl_op_error(op, "cannot stretch '%s' to '%s'", pl_type_text(from), pl_type_text(to));
}

PlStatus pl_vector_verify_elements(const PlOp *op)
{
    bool joins = op->kind == PL_VECTOR_FROM_ELEMENTS;
    PlType *vector = joins ? pl_op_result_type(op, 0) : pl_op_operand_type(op, 0);
    uint32_t count = joins ? op->num_operands : op->num_results;
    if (count != pl_shape_count(vector->shape))
        return pl_op_error(op, "has %u elements for '%s'", count, pl_type_text(vector));
    return PL_OK;
}

static PlStatus verify_mask_rank(const PlOp *op, uint32_t count)
{
    uint32_t rank = PL_MAX(pl_op_result_type(op, 0)->shape.len, 1);
    return count == rank ? PL_OK : pl_op_error(op, "needs %u sizes, but has %u", rank, count);
}

PlStatus pl_vector_verify_create_mask(const PlOp *op)
{
    return verify_mask_rank(op, op->num_operands);
}

PlStatus pl_vector_verify_constant_mask(const PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    PlInts sizes = pl_op_props(op)[0]->ints;
    PL_TRY(verify_mask_rank(op, sizes.len));
    PL_EACH (i, sizes) {
        int64_t size = sizes.data[i], limit = type->shape.len ? type->shape.data[i] : 1;
        if (size < 0 || size > limit)
            return pl_op_error(op, "size #%u must be from 0 to %lld", i, (long long)limit);
        if (pl_dim_is_scalable(type, i) && size != 0 && size != limit)
            return pl_op_error(op, "must set all or none of a scalable dimension");
        if ((size == 0) != (sizes.data[0] == 0))
            return pl_op_error(op, "has a size of 0, so all must be");
    }
    return PL_OK;
}

/* Moving elements */

static bool is_one_lane_of(PlType *vector, PlType *scalar)
{
    return vector->shape.len == 1 && pl_row_length(vector) == 1 && vector->element == scalar;
}

static PlStatus verify_position(const PlOp *op, PlType *whole, PlType *part)
{
    PlInts position = pl_op_props(op)[0]->ints;
    PL_TRY(pl_mixed_verify(op, "dynamic_position", pl_op_props(op)[0], position.len));
    PL_TRY(require_same_element(op, whole, part));
    if (position.len > whole->shape.len)
        return pl_op_error(op, "has %u indices into '%s'", position.len, pl_type_text(whole));
    PL_EACH (i, position) {
        int64_t index = position.data[i];
        if (index != PL_DYNAMIC && (index < PL_POISON_LANE || index >= whole->shape.data[i]))
            return pl_op_error(op, "index #%u must be from 0 to %lld, or -1 for poison", i,
                               (long long)whole->shape.data[i] - 1);
    }
    /* MLIR lets an extract yield a scalar for a row of one lane, and the reverse. */
    PlType *expected = pl_vector_part_type(whole, position.len);
    if (part == expected || (op->kind == PL_VECTOR_EXTRACT &&
                             (is_one_lane_of(part, expected) || is_one_lane_of(expected, part))))
        return PL_OK;
    return pl_op_error(op, "has a position that holds '%s', not '%s'", pl_type_text(expected),
                       pl_type_text(part));
}

PlStatus pl_vector_verify_extract(const PlOp *op)
{
    return verify_position(op, pl_op_operand_type(op, 0), pl_op_result_type(op, 0));
}

PlStatus pl_vector_verify_insert(const PlOp *op)
{
    return verify_position(op, pl_op_result_type(op, 0), pl_op_operand_type(op, 0));
}

/* Checks that a box of `sizes` at `offsets` lies in `whole`. The sizes before `first` are 1. */
static PlStatus verify_box(const PlOp *op, PlType *whole, PlInts offsets, PlInts sizes,
                           uint32_t first)
{
    PlInts strides = pl_vector_int_array(op, "strides");
    if (strides.len != sizes.len)
        return pl_op_error(op, "needs %u strides, but has %u", sizes.len, strides.len);
    PL_EACH (i, strides)
        if (strides.data[i] != 1)
            return pl_op_error(op, "supports only strides of 1");
    PL_EACH (i, offsets) {
        int64_t size = i < first ? 1 : sizes.data[i - first], limit = whole->shape.data[i];
        if (size < 1 || offsets.data[i] < 0 || offsets.data[i] > limit - size)
            return pl_op_error(op, "has a slice that is empty or leaves dimension %u of '%s'", i,
                               pl_type_text(whole));
        if (i >= first && pl_dim_is_scalable(whole, i) && size != limit)
            return pl_op_error(op, "must span all of the scalable dimension %u", i);
    }
    return PL_OK;
}

PlStatus pl_vector_verify_extract_slice(const PlOp *op)
{
    PlType *whole = pl_op_operand_type(op, 0);
    PlInts offsets = pl_vector_int_array(op, "offsets"), shape = pl_vector_int_array(op, "sizes");
    if (offsets.len != shape.len || shape.len > whole->shape.len)
        return pl_op_error(op, "needs as many offsets as sizes, and at most %u", whole->shape.len);
    PL_TRY(verify_box(op, whole, offsets, shape, 0));
    PL_EXTEND(shape, PL_SLICE(whole->shape, offsets.len, whole->shape.len - offsets.len));
    return require_result(op, pl_scalable_vector_type(shape, whole->scalable, whole->element));
}

PlStatus pl_vector_verify_insert_slice(const PlOp *op)
{
    PlType *part = pl_op_operand_type(op, 0), *whole = pl_op_operand_type(op, 1);
    PlInts offsets = pl_vector_int_array(op, "offsets");
    PL_TRY(require_same_element(op, part, whole));
    if (offsets.len != whole->shape.len)
        return pl_op_error(op, "needs %u offsets, but has %u", whole->shape.len, offsets.len);
    if (part->shape.len > whole->shape.len)
        return pl_op_error(op, "cannot insert a vector of higher rank");
    uint32_t first = whole->shape.len - part->shape.len;
    PL_EACH (i, part->shape)
        if (pl_dim_is_scalable(part, i) != pl_dim_is_scalable(whole, first + i))
            return pl_op_error(op, "has dimension %u scalable in only one vector", first + i);
    return verify_box(op, whole, offsets, part->shape, first);
}

PlStatus pl_vector_verify_shuffle(const PlOp *op)
{
    PlType *v1 = pl_op_operand_type(op, 0), *v2 = pl_op_operand_type(op, 1);
    PlInts mask = pl_op_props(op)[0]->ints;
    if (v1->shape.len != v2->shape.len || pl_shuffled_type(v1, 1) != pl_shuffled_type(v2, 1))
        return pl_op_error(op, "needs operands that differ only in their first dimension's size");
    if (mask.len == 0)
        return pl_op_error(op, "needs a mask that is not empty");
    uint64_t limit = v1->shape.len ? (uint64_t)v1->shape.data[0] + (uint64_t)v2->shape.data[0] : 2;
    PL_EACH (i, mask)
        if (mask.data[i] != PL_POISON_LANE && (uint64_t)mask.data[i] >= limit)
            return pl_op_error(op, "mask entry #%u must be below %llu, or -1 for poison", i,
                               (unsigned long long)limit);
    return require_result(op, pl_shuffled_type(v1, mask.len));
}

/* One flag for each dimension of `vector`; NULL if `dims` repeat one or name another. */
static bool *listed_dims(PlType *vector, PlInts dims)
{
    bool *is_listed = PL_SCRATCH(bool, vector->shape.len + 1);
    PL_EACH (i, dims) {
        if ((uint64_t)dims.data[i] >= vector->shape.len || is_listed[dims.data[i]])
            return NULL;
        is_listed[dims.data[i]] = true;
    }
    return is_listed;
}

PlStatus pl_vector_verify_transpose(const PlOp *op)
{
    PlType *source = pl_op_operand_type(op, 0);
    PlInts permutation = pl_op_props(op)[0]->ints;
    if (permutation.len != source->shape.len || !listed_dims(source, permutation))
        return pl_op_error(op, "must list each dimension of '%s' once", pl_type_text(source));
    return require_result(op, pl_vector_with_dims(source, permutation));
}

PlStatus pl_vector_verify_shape_cast(const PlOp *op)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    PL_TRY(require_same_element(op, from, to));
    if (pl_shape_count(from->shape) != pl_shape_count(to->shape) ||
        __builtin_popcountll(from->scalable) != __builtin_popcountll(to->scalable))
        return pl_op_error(op, "must keep the number of elements and of scalable dimensions");
    return PL_OK;
}

PlStatus pl_vector_verify_bitcast(const PlOp *op)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    if (from->shape.len != to->shape.len)
        return pl_op_error(op, "must keep the rank");
    for (uint32_t i = 0; i + 1 < from->shape.len; i++)
        if (from->shape.data[i] != to->shape.data[i])
            return pl_op_error(op, "may change only the last dimension");
    if (pl_size_mul(pl_row_length(from), from->element->width) !=
        pl_size_mul(pl_row_length(to), to->element->width))
        return pl_op_error(op, "must keep the number of bits in a row");
    return PL_OK;
}

PlStatus pl_vector_verify_scalable_part(const PlOp *op)
{
    PlType *part = pl_op_operand_type(op, 0), *whole = pl_op_result_type(op, 0);
    if (op->kind == PL_VECTOR_SCALABLE_EXTRACT) {
        part = whole;
        whole = pl_op_operand_type(op, 0);
    }
    PL_TRY(require_same_element(op, part, whole));
    if (!whole->scalable)
        return pl_op_error(op, "needs a scalable vector, not '%s'", pl_type_text(whole));
    if (pl_op_props(op)[0]->value % pl_row_length(part))
        return pl_op_error(op, "needs a position that is a multiple of the part's length");
    return PL_OK;
}

/* Arithmetic */

PlStatus pl_vector_verify_reduction(const PlOp *op)
{
    if (pl_op_operand_type(op, 0)->shape.len > 1)
        return pl_op_error(op, "takes a vector of rank 0 or 1: see vector.multi_reduction");
    return require_kind(op, pl_op_result_type(op, 0));
}

/* `source` without `dims`; NULL, after an error, if they are not among its own. */
static PlType *reduced_type(const PlOp *op, PlType *source, PlInts dims)
{
    const bool *is_reduced = listed_dims(source, dims);
    if (!is_reduced) {
        pl_op_error(op, "must reduce distinct dimensions of '%s'", pl_type_text(source));
        return NULL;
    }
    PlInts kept = {0};
    PL_EACH (i, source->shape)
        if (!is_reduced[i])
            PL_PUSH(kept, i);
    return pl_vector_with_dims(source, kept);
}

PlStatus pl_vector_verify_multi_reduction(const PlOp *op)
{
    PlType *type = reduced_type(op, pl_op_operand_type(op, 0), pl_op_props(op)[1]->ints);
    return type ? require_result(op, type->shape.len ? type : type->element) : PL_FAILED;
}

PlStatus pl_vector_verify_scan(const PlOp *op)
{
    PlType *initial = pl_op_operand_type(op, 1);
    PlType *type = reduced_type(op, pl_op_operand_type(op, 0), PL_INTS(pl_op_props(op)[1]->value));
    if (!type)
        return PL_FAILED;
    if (!PL_LIST_EQ(type->shape, initial->shape) || type->element != initial->element)
        return pl_op_error(op, "needs an initial value of type '%s'", pl_type_text(type));
    return require_kind(op, type);
}

PlStatus pl_vector_verify_outerproduct(const PlOp *op)
{
    PlType *lhs = pl_op_operand_type(op, 0), *rhs = pl_op_operand_type(op, 1);
    PlType *type = pl_outer_product_type(lhs, rhs);
    if (!type)
        return pl_op_error(op, "takes a 1-D vector, then another or a scalar");
    if (lhs->scalable && pl_type_is_vector(rhs) && !rhs->scalable)
        return pl_op_error(op, "may have a scalable first operand only with a scalable second");
    PL_TRY(require_same_element(op, lhs, rhs));
    PL_TRY(require_result(op, type));
    return require_kind(op, type);
}

static PlStatus verify_indexing_maps(const PlOp *op)
{
    PlAttrs maps = pl_op_props(op)[0]->items;
    uint32_t num_loops = pl_op_props(op)[1]->items.len;
    if (maps.len != 3)
        return pl_op_error(op, "needs 3 indexing maps, but has %u", maps.len);
    PL_EACH (i, maps) {
        PlType *type = pl_op_operand_type(op, i);
        if (pl_type_is_shaped(type) && !pl_type_is_vector(type))
            return pl_op_error(op, "accumulates into a vector or a scalar");
        if (maps.data[i]->num_dims != num_loops || maps.data[i]->exprs.len != type->shape.len ||
            !pl_map_is_projected_permutation(maps.data[i], false))
            return pl_op_error(op,
                               "map #%u must pick %u distinct dimensions of %u, with no symbols", i,
                               type->shape.len, num_loops);
    }
    return PL_OK;
}

PlStatus pl_vector_verify_contract(const PlOp *op)
{
    PlType *lhs = pl_op_operand_type(op, 0), *result = pl_op_result_type(op, 0);
    PL_TRY(require_same_element(op, lhs, pl_op_operand_type(op, 1)));
    if (lhs->element->signedness != PL_SIGNLESS)
        return pl_op_error(op, "takes only signless integers");
    PL_TRY(verify_indexing_maps(op));

    PlContraction view = pl_vector_contraction(op);
    PlInts factors = PL_ZEROS(PlInts, view.sizes.len);
    for (uint32_t side = 0; side < 3; side++) {
        PL_EACH (i, view.dims[side]) {
            int64_t loop = view.dims[side].data[i];
            if (view.operands[side]->type->shape.data[i] != view.sizes.data[loop])
                return pl_op_error(op, "has operands that disagree on the size of d%lld",
                                   (long long)loop);
            factors.data[loop] += side < 2;
        }
    }
    uint32_t contracted = 0;
    PL_EACH (loop, factors) {
        if (!factors.data[loop])
            return pl_op_error(op, "indexes neither factor by d%u", loop);
        contracted +=
            factors.data[loop] == 2 && view.iterators.data[loop] == PL_VECTOR_ITER_REDUCTION;
    }
    if (!contracted)
        return pl_op_error(op, "needs a reduction that indexes both factors");
    if (pl_type_is_vector(result) == (contracted == factors.len))
        return pl_op_error(op, "yields a scalar exactly when it contracts every dimension");
    return require_kind(op, result);
}

/* Masking and output */

PlStatus pl_vector_verify_mask(const PlOp *op)
{
    const PlBlock *body = pl_op_body(op, 0);
    const PlOp *yield = body->last, *masked = body->first;
    if (body->args.len || !pl_op_is(yield, PL_VECTOR_YIELD) ||
        (masked != yield && masked->next != yield))
        return pl_op_error(op, "holds at most one op and a vector.yield, with no arguments");
    PlTypes yielded = pl_op_operand_types(yield), results = pl_op_result_types(op);
    if (!PL_LIST_EQ(yielded, results))
        return pl_op_error(op, "must have results of the types that it yields");
    if (op->num_operands > 1 && (results.len != 1 || results.data[0] != pl_op_operand_type(op, 1)))
        return pl_op_error(op, "needs a pass-through of the type of its one result");
    if (masked == yield)
        return PL_OK;

    PlType *expected = pl_vector_expected_mask(masked);
    if (!expected)
        return pl_op_error(op, "cannot mask '%s'", pl_op_name(masked));
    PlValues produced = pl_op_results(masked), passed = pl_op_operands(yield);
    if (!PL_LIST_EQ(produced, passed))
        return pl_op_error(op, "must yield the results of the op that it masks");
    if (pl_op_operand_type(op, 0) != expected)
        return pl_op_error(op, "needs a mask of type '%s'", pl_type_text(expected));
    if (op->num_operands > 1 && masked->kind != PL_VECTOR_TRANSFER_READ &&
        masked->kind != PL_VECTOR_GATHER)
        return pl_op_error(op, "takes no pass-through for '%s'", pl_op_name(masked));
    return PL_OK;
}

PlStatus pl_vector_verify_print(const PlOp *op)
{
    bool has_more =
        op->num_operands || pl_op_attr(op, "punctuation")->value != PL_PUNCTUATION_NEWLINE;
    if (pl_op_attr(op, "stringLiteral") && has_more)
        return pl_op_error(op, "prints a string alone, with no operand and no punctuation");
    return PL_OK;
}
