/* Lowers the ops that the expansions leave to the llvm dialect. */
#include "convert/arith/elementwise.h"
#include "convert/memref/address.h"
#include "convert/vector/rows.h"
#include "dialect/math/math.h"

/* Lanes */

static PlValue *build_shuffle(PlConverter *cv, PlValue *first, PlValue *second, PlInts mask)
{
    return PL_BUILD_VALUE(cv->builder, PL_LLVM_SHUFFLEVECTOR, .operands = PL_VALUES(first, second),
                          .props = PL_ATTRS(pl_dense_array_attr(pl_int_type(cv->ctx, 32), mask)),
                          .results =
                              PL_TYPES(pl_vector_type(PL_INTS(mask.len), first->type->element)));
}

static PlValue *widen(PlConverter *cv, PlValue *row, int64_t length)
{
    if (pl_row_length(row->type) == length)
        return row;
    PlInts mask = pl_iota(0, length);
    for (int64_t i = pl_row_length(row->type); i < length; i++)
        mask.data[i] = PL_POISON_LANE;
    return build_shuffle(cv, row, pl_llvm_poison(cv, row->type), mask);
}

/* LLVM shuffles rows of one length. */
static bool lower_shuffle(PlConverter *cv, PlOp *op, PlValues operands)
{
    if (pl_op_operand_type(op, 0)->shape.len != 1 || !pl_can_unroll(cv, op))
        return false;
    int64_t first = pl_row_length(operands.data[0]->type);
    int64_t length = PL_MAX(first, pl_row_length(operands.data[1]->type));
    PlInts picks = pl_op_props(op)[0]->ints, mask = PL_ZEROS(PlInts, picks.len);
    PL_EACH (i, mask)
        mask.data[i] = picks.data[i] + (picks.data[i] < first ? 0 : length - first);
    PlValue *left = widen(cv, operands.data[0], length),
            *right = widen(cv, operands.data[1], length);
    return pl_convert_replace_with(cv, build_shuffle(cv, left, right, mask));
}

static bool lower_splat(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *type = pl_op_result_type(op, 0);
    return type->shape.len < 2 && pl_can_unroll(cv, op) &&
           pl_convert_replace_with(
               cv, pl_build_llvm_splat(cv->builder, pl_convert_type(cv, type), operands.data[0]));
}

static bool lower_position(PlConverter *cv, PlOp *op, PlValues operands)
{
    bool inserts = op->kind == PL_VECTOR_INSERT;
    PlType *type = pl_op_operand_type(op, inserts);
    PlValue *whole = operands.data[inserts], *part = operands.data[0];
    PlInts position = pl_op_props(op)[0]->ints;
    PlInts outer = PL_SLICE(position, 0, PL_MIN(position.len, pl_outer_shape(type).len));
    if (pl_count_dynamic(outer))
        return false;
    if (position.len == type->shape.len) {
        int64_t index = position.len ? position.data[position.len - 1] : 0;
        PlValue *lane =
            index == PL_DYNAMIC ? operands.data[operands.len - 1] : pl_llvm_index(cv, index);
        PlValue *row = pl_llvm_extract(cv, whole, outer);
        part = inserts ? PL_BUILD_VALUE(cv->builder, PL_LLVM_INSERTELEMENT,
                                        .operands = PL_VALUES(row, part, lane))
                       : PL_BUILD_VALUE(cv->builder, PL_LLVM_EXTRACTELEMENT,
                                        .operands = PL_VALUES(row, lane));
    } else if (!inserts) {
        part = pl_llvm_extract(cv, whole, outer);
    }
    return pl_convert_replace_with(cv, inserts && outer.len ? pl_llvm_insert(cv, whole, part, outer)
                                                            : part);
}

/* Arithmetic */

static bool expand_fma(PlConverter *cv, PlOp *op)
{
    return pl_convert_replace_with(
        cv, PL_BUILD_VALUE(cv->builder, PL_MATH_FMA, .operands = pl_op_operands(op)));
}

/* The intrinsic for each kind on integers and on floats. */
static const PlOpKind reducers[][2] = {
    [PL_COMBINE_ADD] = {PL_LLVM_INTR_VECTOR_REDUCE_ADD, PL_LLVM_INTR_VECTOR_REDUCE_FADD},
    [PL_COMBINE_MUL] = {PL_LLVM_INTR_VECTOR_REDUCE_MUL, PL_LLVM_INTR_VECTOR_REDUCE_FMUL},
    [PL_COMBINE_MINUI] = {PL_LLVM_INTR_VECTOR_REDUCE_UMIN},
    [PL_COMBINE_MINSI] = {PL_LLVM_INTR_VECTOR_REDUCE_SMIN},
    [PL_COMBINE_MINNUMF] = {0, PL_LLVM_INTR_VECTOR_REDUCE_FMIN},
    [PL_COMBINE_MAXUI] = {PL_LLVM_INTR_VECTOR_REDUCE_UMAX},
    [PL_COMBINE_MAXSI] = {PL_LLVM_INTR_VECTOR_REDUCE_SMAX},
    [PL_COMBINE_MAXNUMF] = {0, PL_LLVM_INTR_VECTOR_REDUCE_FMAX},
    [PL_COMBINE_AND] = {PL_LLVM_INTR_VECTOR_REDUCE_AND},
    [PL_COMBINE_OR] = {PL_LLVM_INTR_VECTOR_REDUCE_OR},
    [PL_COMBINE_XOR] = {PL_LLVM_INTR_VECTOR_REDUCE_XOR},
    [PL_COMBINE_MINIMUMF] = {0, PL_LLVM_INTR_VECTOR_REDUCE_FMINIMUM},
    [PL_COMBINE_MAXIMUMF] = {0, PL_LLVM_INTR_VECTOR_REDUCE_FMAXIMUM},
};

/* Whether the intrinsic takes the accumulator, and goes through the lanes in order. */
static bool is_ordered(const PlOp *op)
{
    return pl_op_result_type(op, 0)->kind == PL_TYPE_FLOAT &&
           pl_op_combining_kind(op) <= PL_COMBINE_MUL;
}

/* Gives a reduction an accumulator exactly if its intrinsic takes one. Floats other than f32 and
 * f64 go lane by lane, so that each step rounds as arith's do. */
static bool fit_reduction(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlCombiningKind kind = pl_op_combining_kind(op);
    PlType *type = pl_op_result_type(op, 0);
    PlValue *row = pl_op_operand(op, 0), *acc = pl_op_named_operand(op, "acc");
    bool is_native =
        type->kind != PL_TYPE_FLOAT || type->float_kind == PL_F32 || type->float_kind == PL_F64;
    if ((is_native && is_ordered(op) == (acc != NULL)) || !pl_can_unroll(cv, op))
        return false;
    if (!acc && is_ordered(op)) {
        acc = pl_build_float(b, type, kind == PL_COMBINE_MUL);
        return pl_convert_replace_with(
            cv, pl_build_vector_reduction(b, kind, row, acc, pl_op_fastmath(op)));
    }
    PlValues terms = pl_build_scalars(
        b, is_native ? pl_build_vector_reduction(b, kind, row, NULL, pl_op_fastmath(op)) : row);
    PL_EACH (i, terms)
        acc = acc ? pl_build_binary(b, pl_combining_op(kind, type), acc, terms.data[i])
                  : terms.data[i];
    return pl_convert_replace_with(cv, acc);
}

static bool lower_reduction(PlConverter *cv, PlOp *op, PlValues operands)
{
    if (!pl_can_unroll(cv, op))
        return false;
    bool is_float = pl_op_result_type(op, 0)->kind == PL_TYPE_FLOAT;
    PlOpSpec spec = {reducers[pl_op_combining_kind(op)][is_float],
                     .operands =
                         is_ordered(op) ? PL_VALUES(operands.data[1], operands.data[0]) : operands};
    uint32_t flags =
        pl_op_fastmath(op) | (pl_llvm_options(cv)->reassociate_reductions ? PL_FAST_REASSOC : 0);
    if (is_float) {
        const PlField *field = pl_op_info(cv->ctx, spec.kind)->fields[PL_FIELD_PROPERTY].data;
        PL_PUSH(spec.props,
                pl_lower_property(cv->ctx, pl_enum_attr(cv->ctx, &pl_fastmath_enum, flags), field));
    }
    return pl_convert_replace(cv, pl_op_results(pl_build(cv->builder, &spec)));
}

/* Memory */

/* LLVM packs lanes such as i1 or f80 tightly, and a memref does not: it holds a row of these. */
static PlType *row_in_memory(PlType *row)
{
    uint32_t pitch = (uint32_t)pl_element_bytes(row->element) * 8;
    bool is_padded = pitch != row->element->width && !pl_llvm_is_ptr(row->element);
    return is_padded ? pl_type_with_element(row, pl_int_type(row->ctx, pitch)) : row;
}

static PlValue *as_integers(PlConverter *cv, PlValue *row)
{
    PlType *type = pl_type_with_element(row->type, pl_int_type(cv->ctx, row->type->element->width));
    return type == row->type ? row : pl_build_cast(cv->builder, PL_LLVM_BITCAST, row, type);
}

static PlValue *to_memory(PlConverter *cv, PlValue *row, PlType *stored)
{
    return row->type == stored ? row : pl_llvm_resize(cv, as_integers(cv, row), stored, false);
}

static PlValue *from_memory(PlConverter *cv, PlValue *stored, PlType *row)
{
    if (stored->type == row)
        return stored;
    PlValue *bits = pl_llvm_resize(
        cv, stored, pl_type_with_element(row, pl_int_type(cv->ctx, row->element->width)), false);
    return bits->type == row ? bits : pl_build_cast(cv->builder, PL_LLVM_BITCAST, bits, row);
}

/* A masked access may start outside its memref, so its address promises nothing. */
static PlValue *start_address(PlConverter *cv, const PlVectorAccess *access)
{
    PlType *type = access->base->type;
    if (!access->mask || !pl_type_is_strided(type))
        return pl_llvm_element_address(cv, access->base, access->indices);
    PlValue *descriptor = pl_convert_value(cv, access->base), *distance = pl_llvm_index(cv, 0);
    PL_EACH (dim, access->indices)
        distance =
            pl_llvm_add_product(cv, distance, pl_convert_value(cv, access->indices.data[dim]),
                                pl_descriptor_stride(cv, type, descriptor, dim), 0);
    return pl_llvm_advance(cv, pl_llvm_first_address(cv, access->base),
                           pl_convert_type(cv, type->element), distance);
}

static PlValue *lane_addresses(PlConverter *cv, const PlVectorAccess *access, PlValue *start)
{
    PlType *memref = access->base->type, *given = access->offsets->type;
    PlValue *offsets = pl_convert_value(cv, access->offsets);
    PlValue *stride = memref->shape.len
                          ? pl_descriptor_stride(cv, memref, pl_convert_value(cv, access->base),
                                                 memref->shape.len - 1)
                          : pl_llvm_index(cv, 1);
    PlType *wide = pl_type_with_element(offsets->type, stride->type);
    bool is_signed = given->element->signedness != PL_UNSIGNED;
    if (!pl_value_is_int(stride, 1) || !is_signed)
        offsets =
            pl_build_binary(cv->builder, PL_LLVM_MUL, pl_llvm_resize(cv, offsets, wide, is_signed),
                            pl_build_llvm_splat(cv->builder, wide, stride));
    return pl_build_llvm_element_ptr(cv->builder, pl_convert_type(cv, memref->element), start,
                                     offsets, 0);
}

/* Why an access that the expansions have left cannot be lowered, or NULL. */
static const char *access_fault(const PlVectorAccess *access)
{
    PlType *memref = access->base->type;
    if (access->offsets)
        return pl_type_is_strided(memref) ? NULL : "its memref has no strides";
    bool is_one_element = access->type == memref->element || pl_row_length(access->type) == 1;
    return is_one_element || pl_memref_has_dense_rows(memref)
               ? NULL
               : "the last stride of its memref is not 1";
}

/* `data` is what is stored or passed through, as it is in memory. */
static PlOpSpec access_spec(PlConverter *cv, const PlVectorAccess *access, PlValue *address,
                            PlValue *data)
{
    enum { MAX_NATURAL_ALIGNMENT = 8, MAX_ALIGNMENT = 1 << 30 };
    PlOpSpec spec = {*(const PlOpKind *)cv->data};
    if (access->stored)
        PL_PUSH(spec.operands, data);
    PL_PUSH(spec.operands, address);
    if (access->mask)
        PL_PUSH(spec.operands, pl_convert_value(cv, access->mask));
    if (access->pass_thru)
        PL_PUSH(spec.operands, data);
    if (spec.kind == PL_LLVM_INTR_MASKED_EXPANDLOAD ||
        spec.kind == PL_LLVM_INTR_MASKED_COMPRESSSTORE)
        return spec;

    int64_t alignment =
        PL_MIN((int64_t)pl_element_bytes(pl_convert_type(cv, access->type->element)),
               MAX_NATURAL_ALIGNMENT);
    /* That of a gather or scatter is the alignment of its start alone. */
    if (access->alignment && !access->offsets)
        alignment = PL_MIN(access->alignment->value, MAX_ALIGNMENT);
    PL_PUSH(spec.props, pl_int_attr(pl_int_type(cv->ctx, access->mask ? 32 : 64), alignment));
    if (access->is_nontemporal)
        PL_PUSH(spec.props, pl_unit_attr(cv->ctx));
    return spec;
}

static bool lower_access(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlVectorAccess access = pl_vector_access(op);
    bool is_element = access.type == access.base->type->element;
    if (!is_element && (access.type->shape.len > 1 || !pl_can_unroll(cv, op)))
        return false;
    const char *fault = access_fault(&access);
    if (fault)
        return pl_convert_decline(cv, fault);
    PlValue *address = start_address(cv, &access), *data = access.stored ?: access.pass_thru;
    if (!address)
        return false;
    if (access.offsets)
        address = lane_addresses(cv, &access, address);
    PlType *type = pl_convert_type(cv, access.type),
           *stored = is_element ? type : row_in_memory(type);
    PlOpSpec spec = access_spec(cv, &access, address,
                                data ? to_memory(cv, pl_convert_value(cv, data), stored) : NULL);
    if (!access.stored)
        PL_PUSH(spec.results, stored);
    PlOp *lowered = pl_build(cv->builder, &spec);
    return access.stored ||
           pl_convert_replace_with(cv, from_memory(cv, pl_op_result(lowered, 0), type));
}

static bool lower_type_cast(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    if (pl_type_is_vector(from->element) != pl_type_is_vector(to->element)) {
        PlType *vectors = pl_type_is_vector(from->element) ? from : to;
        PlType *row = pl_convert_type(cv, pl_row_type(vectors->element));
        int64_t length = pl_row_length(row);
        bool is_alone = pl_shape_count(vectors->shape) == 1 &&
                        pl_shape_count(vectors->element->shape) == length;
        if (row_in_memory(row) != row || (!is_alone && (length & (length - 1))))
            return pl_convert_decline(
                cv, "its vectors are padded or packed in memory, unlike its scalars");
    }
    PlValue *allocated = pl_descriptor_allocated(cv, operands.data[0]);
    PlValue *aligned = pl_descriptor_aligned(cv, operands.data[0]);
    return pl_convert_replace_with(cv, pl_descriptor_build_static(cv, to, allocated, aligned));
}

#define ACCESS(from, to) {(from), .rewrite = lower_access, .data = (&(const PlOpKind){to})}

static const PlConvertPattern patterns[] = {
    {PL_VECTOR_BROADCAST, .rewrite = lower_splat},
    {PL_VECTOR_EXTRACT, .rewrite = lower_position},
    {PL_VECTOR_INSERT, .rewrite = lower_position},
    {PL_VECTOR_SHUFFLE, .rewrite = lower_shuffle},
    PL_DIRECT(PL_VECTOR_BITCAST, PL_LLVM_BITCAST),
    {PL_VECTOR_FMA, .expand = expand_fma},
    {PL_VECTOR_REDUCTION, .expand = fit_reduction},
    {PL_VECTOR_REDUCTION, .rewrite = lower_reduction},
    ACCESS(PL_VECTOR_LOAD, PL_LLVM_LOAD),
    ACCESS(PL_VECTOR_STORE, PL_LLVM_STORE),
    ACCESS(PL_VECTOR_MASKEDLOAD, PL_LLVM_INTR_MASKED_LOAD),
    ACCESS(PL_VECTOR_MASKEDSTORE, PL_LLVM_INTR_MASKED_STORE),
    ACCESS(PL_VECTOR_EXPANDLOAD, PL_LLVM_INTR_MASKED_EXPANDLOAD),
    ACCESS(PL_VECTOR_COMPRESSSTORE, PL_LLVM_INTR_MASKED_COMPRESSSTORE),
    ACCESS(PL_VECTOR_GATHER, PL_LLVM_INTR_MASKED_GATHER),
    ACCESS(PL_VECTOR_SCATTER, PL_LLVM_INTR_MASKED_SCATTER),
    {PL_VECTOR_TYPE_CAST, .rewrite = lower_type_cast},
};

const PlConvertSet pl_vector_core_to_llvm_patterns = {PL_PATTERNS(patterns)};
