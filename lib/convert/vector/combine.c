/* Expands contractions, outer products, reductions and scans.
 *
 * All but scans are one loop nest that combines terms into an accumulator, in row-major order of
 * the loops that the result lacks. One loop runs across lanes, and the others are unrolled. */
#include "convert/arith/elementwise.h"
#include "convert/vector/rows.h"

/* An operand of the nest, or none if it has no value. */
typedef struct Input {
    PlValue *value;
    /* The loop that indexes each dimension. */
    PlInts loops;
    /* Once it is split: a row for each position in `loops`, which then lack the lanes' loop. */
    PlValues rows;
} Input;

typedef struct Nest {
    PlBuilder *b;
    PlCombiningKind kind;
    PlInts sizes;
    /* The terms are `lhs`, or `lhs * rhs`. */
    Input lhs, rhs, mask, acc;
    PlType *result;
} Nest;

static PlValue *combine(PlBuilder *b, PlCombiningKind kind, PlValue *lhs, PlValue *rhs)
{
    return pl_build_binary(b, pl_combining_op(kind, lhs->type), lhs, rhs);
}

/* Splits an input into rows along the loop `across`. One that lacks it is repeated. */
static void split(const Nest *nest, Input *input, int64_t across)
{
    if (!input->value)
        return;
    PlInts order = {0}, others = {0};
    int64_t along = -1;
    PL_EACH (i, input->loops) {
        if (input->loops.data[i] == across) {
            along = i;
        } else {
            PL_PUSH(order, i);
            PL_PUSH(others, input->loops.data[i]);
        }
    }
    input->loops = others;
    if (along < 0) {
        input->rows = pl_build_scalars(nest->b, input->value);
        return;
    }
    PL_PUSH(order, along);
    input->rows = pl_build_rows(nest->b, pl_build_vector_transpose(nest->b, input->value, order));
}

static PlValue **slot_at(const Nest *nest, const Input *input, PlInts point)
{
    int64_t index = 0;
    PL_EACH (i, input->loops)
        index = index * nest->sizes.data[input->loops.data[i]] + point.data[input->loops.data[i]];
    return &input->rows.data[index];
}

/* A scalar is broadcast at its first use, which keeps few registers busy. */
static PlValue *row_at(const Nest *nest, const Input *input, PlInts point, int64_t lanes)
{
    if (!input->value)
        return NULL;
    PlValue **slot = slot_at(nest, input, point);
    if (!pl_type_is_vector((*slot)->type))
        *slot = pl_build_vector_broadcast(nest->b, *slot,
                                          pl_vector_type(PL_INTS(lanes), (*slot)->type));
    return *slot;
}

static bool fuses(const Nest *nest)
{
    return nest->rhs.value && nest->kind == PL_COMBINE_ADD &&
           pl_type_scalar(nest->result)->kind == PL_TYPE_FLOAT;
}

static PlValue *unless_masked(PlBuilder *b, PlCombiningKind kind, PlValue *terms, PlValue *mask)
{
    if (!mask)
        return terms;
    return pl_build_select(b, mask, terms,
                           pl_build_constant(b, pl_combining_identity(kind, terms->type)));
}

/* Combines the terms at `point` into `acc`: a row lane by lane, or a scalar in the lanes' order. */
static PlValue *accumulate(const Nest *nest, PlValue *acc, PlInts point, int64_t lanes)
{
    PlBuilder *b = nest->b;
    PlValue *terms = row_at(nest, &nest->lhs, point, lanes), *next;
    PlValue *rhs = row_at(nest, &nest->rhs, point, lanes),
            *mask = row_at(nest, &nest->mask, point, lanes);
    if (acc && pl_type_is_vector(acc->type) && fuses(nest)) {
        next = pl_build_vector_fma(b, terms, rhs, acc);
    } else {
        terms = rhs ? combine(b, PL_COMBINE_MUL, terms, rhs) : terms;
        if (!acc)
            return terms;
        if (!pl_type_is_vector(acc->type))
            return pl_build_vector_reduction(b, nest->kind,
                                             unless_masked(b, nest->kind, terms, mask), acc, 0);
        next = combine(b, nest->kind, acc, terms);
    }
    return mask ? pl_build_select(b, mask, next, acc) : next;
}

/* The loop across the lanes: the result's last, or the last reduced one if its rows are longer. */
static int64_t choose_lanes(const Nest *nest, PlInts reduced)
{
    PlInts kept = nest->acc.loops, terms = nest->lhs.loops;
    int64_t inner = reduced.len ? reduced.data[reduced.len - 1] : -1;
    if (!kept.len)
        return inner;
    bool is_longer =
        inner == terms.data[terms.len - 1] && nest->sizes.data[inner] > pl_row_length(nest->result);
    return is_longer && !fuses(nest) ? inner : kept.data[kept.len - 1];
}

static bool expand_nest(PlConverter *cv, Nest *nest)
{
    PlInts loops = {0};
    PL_EACH (loop, nest->sizes)
        if (!pl_ints_contain(nest->acc.loops, loop))
            PL_PUSH(loops, loop);
    int64_t across = choose_lanes(nest, loops), lanes = nest->sizes.data[across];
    bool yields_rows = pl_ints_contain(nest->acc.loops, across);
    PL_EXTEND(loops, nest->acc.loops);
    PlInts shape = PL_ZEROS(PlInts, loops.len), position = PL_ZEROS(PlInts, loops.len);
    PL_EACH (i, loops)
        shape.data[i] = loops.data[i] == across ? 1 : nest->sizes.data[loops.data[i]];
    if ((uint64_t)pl_shape_count(shape) > PL_MAX_UNROLLED)
        return pl_convert_decline(cv, "it has too many steps to unroll");

    Input *inputs[] = {&nest->lhs, &nest->rhs, &nest->mask, &nest->acc};
    for (size_t i = 0; i < PL_COUNT(inputs); i++)
        split(nest, inputs[i], across);
    if (!nest->acc.value) {
        nest->acc.loops.len--;
        nest->acc.rows = PL_ZEROS(PlValues, pl_shape_count(shape));
    }
    PlInts point = PL_ZEROS(PlInts, loops.len);
    do {
        PL_EACH (i, loops)
            point.data[loops.data[i]] = position.data[i];
        PlValue **acc = slot_at(nest, &nest->acc, point);
        *acc = accumulate(nest, *acc, point, lanes);
    } while (pl_next_position(position, shape));
    return pl_convert_replace_with(cv, (yields_rows ? pl_build_from_rows : pl_build_from_scalars)(
                                           nest->b, nest->result, nest->acc.rows));
}

static bool expand_contraction(PlConverter *cv, const PlOp *op, Nest *nest)
{
    PlContraction view = pl_vector_contraction(op);
    PlType *element = pl_type_scalar(nest->result), *factor = view.operands[0]->type->element;
    bool is_float = element->kind == PL_TYPE_FLOAT;
    if (is_float ? factor->kind != PL_TYPE_FLOAT : !pl_type_is_int_or_index(factor))
        return pl_convert_decline(cv, "it mixes integers and floats");
    Input *factors[] = {&nest->lhs, &nest->rhs};
    for (int i = 0; i < 2; i++) {
        PlValue *value = view.operands[i];
        PlType *wide = pl_type_with_element(value->type, element);
        factors[i]->value = is_float ? pl_build_float_cast(nest->b, value, wide)
                                     : pl_build_int_cast(nest->b, value, wide, true);
        factors[i]->loops = view.dims[i];
    }
    nest->sizes = view.sizes;
    nest->acc = (Input){view.operands[2], view.dims[2]};
    return expand_nest(cv, nest);
}

bool pl_expand_combining(PlConverter *cv, const PlOp *op, PlValue *mask)
{
    PlBuilder *b = cv->builder;
    PlValue *first = pl_op_operand(op, 0), *acc = pl_op_named_operand(op, "acc");
    Nest nest = {b, pl_op_combining_kind(op), .result = pl_op_result_type(op, 0)};
    if (!pl_combining_op(nest.kind, nest.result))
        return pl_convert_decline(cv, "its kind does not apply to its elements");
    if (mask)
        nest.mask = (Input){mask, pl_iota(0, mask->type->shape.len)};
    switch (op->kind) {
    case PL_VECTOR_REDUCTION:
        first = unless_masked(b, nest.kind, first, mask);
        return pl_convert_replace_with(
            cv, pl_build_vector_reduction(b, nest.kind, first, acc, pl_op_fastmath(op)));
    case PL_VECTOR_CONTRACT:
        return expand_contraction(cv, op, &nest);
    case PL_VECTOR_OUTERPRODUCT:
        nest.sizes = nest.result->shape;
        nest.lhs = (Input){first, pl_iota(0, 1)};
        nest.rhs = (Input){pl_op_operand(op, 1), pl_iota(1, nest.sizes.len - 1)};
        nest.acc = (Input){acc, pl_iota(0, nest.sizes.len)};
        return expand_nest(cv, &nest);
    default:
        nest.sizes = first->type->shape;
        nest.lhs = (Input){first, pl_iota(0, nest.sizes.len)};
        nest.acc.value = acc;
        PL_EACH (dim, nest.sizes)
            if (!pl_ints_contain(pl_op_props(op)[1]->ints, dim))
                PL_PUSH(nest.acc.loops, dim);
        return expand_nest(cv, &nest);
    }
}

static bool expand_unmasked(PlConverter *cv, PlOp *op)
{
    return pl_can_unroll(cv, op) && pl_expand_combining(cv, op, NULL);
}

/* An inclusive scan ignores its initial value. Either kind also yields its last output. */
static bool expand_scan(PlConverter *cv, PlOp *op)
{
    if (!pl_can_unroll(cv, op))
        return false;
    PlBuilder *b = cv->builder;
    PlValue *source = pl_op_operand(op, 0), *initial = pl_op_operand(op, 1);
    int64_t along = pl_op_attr(op, "reduction_dim")->value;
    bool is_inclusive = pl_op_attr(op, "inclusive")->value, is_row = source->type->shape.len == 1;
    PlInts order = pl_iota(0, source->type->shape.len);
    PL_EACH (i, order)
        order.data[i] = i == 0 ? along : i - (i <= along);
    source = pl_build_vector_transpose(b, source, order);

    PlValues (*take_apart)(PlBuilder *, PlValue *) = is_row ? pl_build_scalars : pl_build_rows;
    PlValue *(*join)(PlBuilder *, PlType *, PlValues) =
        is_row ? pl_build_from_scalars : pl_build_from_rows;
    PlValues inputs = take_apart(b, source), outputs = take_apart(b, initial);
    uint32_t width = outputs.len;
    if (is_inclusive)
        outputs = PL_SLICE(inputs, 0, width);
    for (uint32_t i = width; i < inputs.len; i++)
        PL_PUSH(outputs, combine(b, pl_op_combining_kind(op), outputs.data[i - width],
                                 inputs.data[is_inclusive ? i : i - width]));
    PlValue *all =
        pl_build_vector_transpose(b, join(b, source->type, outputs), pl_inverse_permutation(order));
    PlValue *last = join(b, initial->type, PL_SLICE(outputs, outputs.len - width, width));
    return pl_convert_replace(cv, PL_VALUES(all, last));
}

static const PlConvertPattern reductions[] = {
    {PL_VECTOR_MULTI_REDUCTION, .expand = expand_unmasked}};

const PlConvertSet pl_vector_multi_reduction_expansions = {PL_PATTERNS(reductions)};

static const PlConvertPattern patterns[] = {
    {PL_VECTOR_OUTERPRODUCT, .expand = expand_unmasked},
    {PL_VECTOR_CONTRACT, .expand = expand_unmasked},
    {PL_VECTOR_SCAN, .expand = expand_scan},
};

const PlConvertSet pl_vector_combining_expansions = {
    PL_PATTERNS(patterns), PL_INCLUDES(&pl_vector_multi_reduction_expansions)};
