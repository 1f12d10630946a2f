/* The ops that compute or move elements, and so become loops, copies or their own memref forms. */
#include "dialect/arith/arith.h"
#include "dialect/builtin/builtin.h"
#include "dialect/linalg/linalg.h"
#include "dialect/memref/layout.h"
#include "dialect/scf/scf.h"
#include "dialect/tensor/tensor.h"
#include "dialect/vector/vector.h"
#include "transform/bufferize/buffers.h"
#include "transform/bufferize/private.h"

/* Gives the result of `op` a new buffer, which it returns. */
static PlValue *allocate_result(PlBufferizer *b, const PlOp *op, PlMixedList sizes)
{
    PlTensor *result = pl_result_tensor(b, op, 0);
    pl_define_as(b, result, pl_fresh(b, result->type, sizes));
    return result->buffer;
}

static PlMixedList stated_sizes(const PlOp *op, const char *group)
{
    return pl_mixed_list(pl_op_result_type(op, 0)->shape, pl_op_group(op, group));
}

/* New tensors */

static bool rewrite_splat(PlBufferizer *b, PlOp *op)
{
    PlValue *buffer = allocate_result(b, op, stated_sizes(op, "dynamicSizes"));
    pl_build_fill(&b->builder, pl_op_operand(op, 0), buffer);
    return true;
}

static bool rewrite_from_elements(PlBufferizer *b, PlOp *op)
{
    PlInts shape = pl_op_result_type(op, 0)->shape, position = PL_ZEROS(PlInts, shape.len);
    PlValue *buffer = allocate_result(b, op, pl_mixed_list(shape, (PlValues){0}));
    PlValues constants = {0}, indices = PL_ZEROS(PlValues, shape.len);
    for (uint32_t i = 0; i < op->num_operands; i++, pl_next_position(position, shape)) {
        PL_EACH (d, shape) {
            if (position.data[d] == constants.len)
                PL_PUSH(constants, pl_build_index(&b->builder, constants.len));
            indices.data[d] = constants.data[position.data[d]];
        }
        pl_build_store(&b->builder, pl_op_operand(op, i), buffer, indices);
    }
    return true;
}

/* Moves the region of a generate or a pad to `inside`, and stores what it yields. */
static void store_yielded(PlBufferizer *b, PlOp *op, PlBuilder *inside, PlValues position)
{
    PlBuilder outside = b->builder;
    pl_bufferize_region(b, pl_op_region(op, 0));
    const PlOp *yield = pl_builder_take_ops(inside, pl_op_body(op, 0), position);
    pl_build_store(inside, pl_op_operand(yield, 0), pl_result_tensor(b, op, 0)->buffer, position);
    b->builder = outside;
}

static bool rewrite_generate(PlBufferizer *b, PlOp *op)
{
    PlValue *buffer = allocate_result(b, op, stated_sizes(op, "dynamicExtents"));
    PlBuilder inside;
    PlValues position = pl_build_position_loops(&b->builder, buffer, &inside);
    store_yielded(b, op, &inside, position);
    return true;
}

/* Copies `source` to where it starts at `offsets`. */
static void copy_at(PlBufferizer *b, PlTensor *source, PlValue *whole, PlMixedList offsets)
{
    PlIndexMath math = pl_arith_index_math(&b->builder);
    PlMixedList sizes = pl_sizes_of(b, source);
    PlSlice slice = {.strides = PL_ZEROS(PlMixedList, sizes.len)};
    PL_EXTEND(slice.offsets, offsets);
    PL_EACH (i, sizes) {
        bool is_static = source->type->shape.data[i] != PL_DYNAMIC;
        PL_PUSH(slice.sizes,
                is_static ? sizes.data[i] : pl_mixed_opaque(pl_mixed_value(&math, sizes.data[i])));
        slice.strides.data[i] = pl_mixed_int(1);
    }
    /* A subview may not state that it is out of bounds, as an empty one at the very end is. */
    bool overruns = pl_slice_overrun(slice, whole->type->shape) >= 0;
    PL_EACH (i, offsets)
        if (overruns || offsets.data[i].constant < 0)
            slice.offsets.data[i] = pl_mixed_opaque(pl_mixed_value(&math, offsets.data[i]));
    pl_copy_into(b, source, pl_build_subview(&b->builder, whole, slice));
}

static void generate_padding(PlBufferizer *b, PlOp *op, PlValue *buffer, PlMixedList sizes)
{
    PlBuilder inside;
    PlValues position = pl_build_position_loops(&b->builder, buffer, &inside);
    PlIndexMath math = pl_arith_index_math(&inside);
    PlMixedList low = pl_pad_low(op);
    PlValue *is_new = pl_build_int(&inside, pl_int_type(inside.ctx, 1), 0);
    PL_EACH (i, position) {
        PlValue *index = pl_build_binary(&inside, PL_ARITH_SUBI, position.data[i],
                                         pl_mixed_value(&math, low.data[i]));
        PlValue *is_outside =
            pl_build_cmpi(&inside, PL_CMPI_UGE, index, pl_mixed_value(&math, sizes.data[i]));
        is_new = pl_build_binary(&inside, PL_ARITH_ORI, is_outside, is_new);
    }
    inside = pl_builder_inside(&inside, pl_build_scf_if(&inside, is_new, (PlTypes){0}, false), 0);
    store_yielded(b, op, &inside, position);
    pl_build_scf_yield(&inside, (PlValues){0});
}

static bool only_grows(const PlOp *pad)
{
    PlMixedList amounts = pl_pad_low(pad);
    PL_EXTEND(amounts, pl_pad_high(pad));
    PL_EACH (i, amounts)
        if (pl_mixed_is_known(amounts.data[i]) && amounts.data[i].constant < 0)
            return false;
    return true;
}

static bool rewrite_pad(PlBufferizer *b, PlOp *op)
{
    PlTensor *source = pl_operand_tensor(b, op, 0);
    PlIndexMath math = pl_arith_index_math(&b->builder);
    PlMixedList low = pl_pad_low(op), high = pl_pad_high(op), sizes = pl_sizes_of(b, source);
    PlMixedList padded = PL_ZEROS(PlMixedList, sizes.len);
    PL_EACH (i, sizes)
        padded.data[i] =
            pl_mixed_add(&math, sizes.data[i], pl_mixed_add(&math, low.data[i], high.data[i]));
    PlValue *buffer = allocate_result(b, op, padded), *element = pl_uniform_element(op);
    if (element && pl_value_is_inside(element, op))
        pl_op_move(pl_value_def(element), op->block, op);
    if (element)
        pl_build_fill(&b->builder, element, buffer);
    else
        generate_padding(b, op, buffer, sizes);
    copy_at(b, source, buffer, low);
    return true;
}

static bool rewrite_concat(PlBufferizer *b, PlOp *op)
{
    PlIndexMath math = pl_arith_index_math(&b->builder);
    int64_t along = pl_op_props(op)[0]->value;
    PlMixedList starts = {0}, sizes = {0};
    PL_EXTEND(sizes, pl_sizes_of(b, pl_operand_tensor(b, op, 0)));
    PL_PUSH(starts, pl_mixed_int(0));
    for (uint32_t i = 1; i < op->num_operands; i++) {
        PL_PUSH(starts, sizes.data[along]);
        sizes.data[along] = pl_mixed_add(&math, sizes.data[along],
                                         pl_sizes_of(b, pl_operand_tensor(b, op, i)).data[along]);
    }
    PlValue *buffer = allocate_result(b, op, sizes);
    PlMixedList offsets = PL_ZEROS(PlMixedList, sizes.len);
    PL_EACH (i, starts) {
        offsets.data[along] = starts.data[i];
        copy_at(b, pl_operand_tensor(b, op, i), buffer, offsets);
    }
    return true;
}

/* Gathers and scatters */

/* The position in `whole` that corresponds to `position` among the slices. */
static PlValues indexed_position(PlBuilder *inside, const PlOp *op, PlType *whole, PlValue *indices,
                                 PlValues position)
{
    PlInts dims = pl_op_props(op)[0]->ints;
    uint32_t batch = indices->type->shape.len - 1, next = batch, indexed = 0;
    bool has_units = position.len == batch + whole->shape.len;
    PlValues found = {0};
    PL_EACH (d, whole->shape) {
        if (indexed == dims.len || dims.data[indexed] != d) {
            PL_PUSH(found, position.data[next++]);
            continue;
        }
        PlValues row = PL_SLICE(position, 0, batch);
        PL_PUSH(row, pl_build_index(inside, indexed++));
        PlValue *index = pl_build_load(inside, indices, row);
        PL_PUSH(found, pl_build_int_cast(inside, index, pl_index_type(inside->ctx), true));
        next += has_units;
    }
    return found;
}

static bool rewrite_gather(PlBufferizer *b, PlOp *op)
{
    PlValue *source = pl_readable(b, pl_operand_tensor(b, op, 0))->buffer;
    PlValue *indices = pl_readable(b, pl_operand_tensor(b, op, 1))->buffer;
    PlInts dims = pl_op_props(op)[0]->ints;
    PlMixedList sizes = pl_build_sizes(&b->builder, &pl_memref_family, indices);
    bool has_units = pl_op_result_type(op, 0)->shape.len == --sizes.len + source->type->shape.len;
    uint32_t indexed = 0;
    PL_EACH (d, source->type->shape) {
        bool is_indexed = indexed < dims.len && dims.data[indexed] == d;
        indexed += is_indexed;
        if (!is_indexed)
            PL_PUSH(sizes, pl_build_size(&b->builder, &pl_memref_family, source, d));
        else if (has_units)
            PL_PUSH(sizes, pl_mixed_int(1));
    }
    PlBuilder inside;
    PlValue *buffer = allocate_result(b, op, sizes);
    PlValues position = pl_build_position_loops(&b->builder, buffer, &inside);
    PlValues from = indexed_position(&inside, op, source->type, indices, position);
    pl_build_store(&inside, pl_build_load(&inside, source, from), buffer, position);
    return true;
}

static bool yields_dest_type(const PlOp *scatter)
{
    return pl_op_result_type(scatter, 0) == pl_op_operand_type(scatter, 1);
}

static bool rewrite_scatter(PlBufferizer *b, PlOp *op)
{
    PlValue *source = pl_readable(b, pl_operand_tensor(b, op, 0))->buffer;
    PlValue *indices = pl_readable(b, pl_operand_tensor(b, op, 2))->buffer;
    const PlTensor *dest = pl_writable(b, pl_operand_tensor(b, op, 1), true);
    PlBuilder inside;
    PlValues position = pl_build_position_loops(&b->builder, source, &inside);
    PlValues to = indexed_position(&inside, op, dest->type, indices, position);
    pl_build_store(&inside, pl_build_load(&inside, source, position), dest->buffer, to);
    pl_define_as(b, pl_result_tensor(b, op, 0), dest);
    return true;
}

/* Element by element */

/* Whether the op may put a result of `type` where `input` is, as it reads each element first. */
static bool can_reuse(const PlBufferizer *b, const PlTensor *input, uint32_t uses, PlType *type)
{
    return input && input->type == type && pl_is_exclusive(b, input, uses) && pl_is_owned(input);
}

static PlValue *with_type(PlBuilder *builder, PlValue *value, PlType *type)
{
    if (value->type == type)
        return value;
    return pl_build_cast(builder, PL_BUILTIN_UNREALIZED_CONVERSION_CAST, value, type);
}

static PlType *signless(PlType *type)
{
    return type->kind == PL_TYPE_INT ? pl_int_type(type->ctx, type->width) : type;
}

/* What `op` does to one element of each operand. */
static PlValues build_on_elements(PlBuilder *inside, const PlOp *op, PlValues elements)
{
    PlOpSpec spec = pl_op_spec(op);
    PL_EACH (i, spec.results)
        spec.results.data[i] = spec.results.data[i]->element;
    spec.operands = elements;
    if (op->kind != PL_TENSOR_BITCAST)
        return pl_op_results(pl_build(inside, &spec));
    PlValue *bits = with_type(inside, elements.data[0], signless(elements.data[0]->type));
    bits = pl_build_cast(inside, PL_ARITH_BITCAST, bits, signless(spec.results.data[0]));
    elements.data[0] = with_type(inside, bits, spec.results.data[0]);
    return elements;
}

/* A memref with the elements of `tensor` that loops can index. */
static PlValue *indexable(PlBufferizer *b, PlTensor *tensor, bool is_flat)
{
    return is_flat ? pl_build_flattened(&b->builder, pl_dense(b, tensor)->buffer)
                   : pl_readable(b, tensor)->buffer;
}

static void define_elementwise_result(PlBufferizer *b, const PlOp *op, PlTensor *result)
{
    PlTensor *like = NULL;
    for (uint32_t i = 0; i < op->num_operands; i++) {
        PlTensor *input = pl_operand_tensor(b, op, i);
        if (input && can_reuse(b, input, input->uses_here, result->type)) {
            pl_define_as(b, result, input);
            return;
        }
        if (input && (!like || input->type->kind == PL_TYPE_TENSOR))
            like = input;
    }
    PlTensor *fresh = pl_fresh_like(b, like, result->type->element);
    PlType *type = pl_bufferized_type(result->type);
    pl_define_view(b, result, pl_build_memref_cast(&b->builder, fresh->buffer, type), fresh);
}

static bool rewrite_elementwise(PlBufferizer *b, PlOp *op)
{
    PlValues inputs = pl_op_operands(op), outputs = pl_op_results(op);
    bool is_flat = outputs.data[0]->type->kind != PL_TYPE_TENSOR;
    PL_EACH (i, inputs)
        is_flat |= inputs.data[i]->type->kind == PL_TYPE_UNRANKED_TENSOR;
    PlInts is_loaded = PL_ZEROS(PlInts, inputs.len);
    PL_EACH (i, inputs) {
        PlTensor *tensor = pl_operand_tensor(b, op, i);
        PlValue *element = tensor ? pl_build_splat_element(b, tensor) : inputs.data[i];
        is_loaded.data[i] = !element;
        inputs.data[i] = element ?: indexable(b, tensor, is_flat);
    }
    PL_EACH (i, outputs) {
        define_elementwise_result(b, op, pl_result_tensor(b, op, i));
        outputs.data[i] = indexable(b, pl_result_tensor(b, op, i), is_flat);
    }

    PlBuilder inside;
    PlValues position = pl_build_position_loops(&b->builder, outputs.data[0], &inside);
    PL_EACH (i, inputs)
        if (is_loaded.data[i])
            inputs.data[i] = pl_build_load(&inside, inputs.data[i], position);
    PlValues elements = build_on_elements(&inside, op, inputs);
    PL_EACH (i, outputs)
        pl_build_store(&inside, elements.data[i], outputs.data[i], position);
    return true;
}

const PlBufferizeRow pl_elementwise_row = {.rewrite = rewrite_elementwise};

/* linalg */

static PlTensor *updated_init(PlBufferizer *b, const PlOp *op, uint32_t result)
{
    return pl_operand_tensor(b, op, op->num_operands - op->num_results + result);
}

/* An input that dies here and whose buffer can take what is written to the operand `init`. */
static PlTensor *reusable_input(PlBufferizer *b, const PlStructured *view, uint32_t init)
{
    PlType *type = pl_tensor_of(b, pl_structured_operand(view, init))->type;
    PL_EACH (i, view->inputs) {
        PlTensor *input = pl_tensor_of(b, view->inputs.data[i]);
        uint32_t in_step = 0;
        for (uint32_t j = 0; input && j <= init; j++)
            in_step +=
                pl_structured_operand(view, j) == input->value &&
                (j == init || (j < view->inputs.len && pl_structured_in_step(view, j, init)));
        if (in_step && can_reuse(b, input, in_step, type))
            return input;
    }
    return NULL;
}

static PlTensor *structured_target(PlBufferizer *b, const PlStructured *view, uint32_t operand)
{
    PlTensor *init = pl_tensor_of(b, pl_structured_operand(view, operand));
    uint32_t in_step = 1;
    PL_EACH (i, view->inputs)
        in_step += view->inputs.data[i] == init->value && pl_structured_in_step(view, i, operand);
    if (pl_is_exclusive(b, init, in_step))
        return init;
    bool is_read = pl_structured_reads(view, operand);
    return (is_read ? NULL : reusable_input(b, view, operand)) ?: pl_writable(b, init, is_read);
}

static bool rewrite_structured(PlBufferizer *b, PlOp *op)
{
    PlStructured view = pl_structured(op);
    PlValues operands = pl_op_operands(op);
    PL_EACH (i, operands) {
        PlTensor *tensor = pl_operand_tensor(b, op, i);
        if (tensor && i >= view.inputs.len) {
            tensor = structured_target(b, &view, i);
            pl_define_as(b, pl_result_tensor(b, op, i - view.inputs.len), tensor);
        }
        if (tensor)
            operands.data[i] = pl_readable(b, tensor)->buffer;
    }
    pl_bufferize_region(b, view.body->region);
    b->builder = pl_builder_before(op);
    pl_build_structured_like(&b->builder, op, operands);
    return true;
}

const PlBufferizeRow pl_structured_row = {.rewrite = rewrite_structured, .updated = updated_init};

/* vector. The op that a vector.mask holds is rewritten as the mask's own. */

static const PlOp *access_of(const PlOp *op)
{
    return op->kind == PL_VECTOR_MASK ? pl_op_body(op, 0)->first : op;
}

static bool masks_access(const PlOp *mask)
{
    return pl_is_vector_access(access_of(mask));
}

static PlTensor *updated_base(PlBufferizer *b, const PlOp *op, uint32_t result)
{
    return pl_tensor_of(b, pl_vector_access(access_of(op)).base);
}

static bool rewrite_vector_access(PlBufferizer *b, PlOp *op)
{
    PlOp *access = op->kind == PL_VECTOR_MASK ? pl_op_body(op, 0)->first : op;
    PlVectorAccess parts = pl_vector_access(access);
    PlTensor *base = pl_tensor_of(b, parts.base);
    if (!base)
        return false;
    if (parts.stored && !op->num_results)
        return true;
    PlTensor *home = parts.stored ? pl_writable(b, base, true) : pl_readable(b, base);
    /* Offsets often run on into the next rows, which must then be where they are in the tensor. */
    if (parts.offsets && parts.indices.len > 1 && !home->is_dense &&
        !pl_memref_is_contiguous(home->buffer->type))
        home = pl_copied(b, home);
    parts.base = home->buffer;
    if (!parts.stored) {
        pl_op_set_group(access, "base", PL_VALUES(parts.base));
        return false;
    }
    PlBuilder inside = b->builder;
    if (op != access) {
        PlOp *mask = PL_BUILD(&inside, op->kind, .operands = pl_op_operands(op));
        pl_builder_set_end(&inside,
                           pl_region_add_block(pl_op_region(mask, 0), (PlTypes){0}, op->loc));
        pl_builder_set_before(&inside, PL_BUILD(&inside, PL_VECTOR_YIELD));
    }
    pl_build_vector_access(&inside, access->kind, &parts);
    pl_define_as(b, pl_result_tensor(b, op, 0), home);
    return true;
}

const PlBufferizeRow pl_element_rows[] = {
    {PL_TENSOR_SPLAT, rewrite_splat},
    {PL_TENSOR_FROM_ELEMENTS, rewrite_from_elements},
    {PL_TENSOR_GENERATE, rewrite_generate},
    {PL_TENSOR_PAD, rewrite_pad, .accepts = only_grows},
    {PL_TENSOR_CONCAT, rewrite_concat},
    {PL_TENSOR_GATHER, rewrite_gather},
    {PL_TENSOR_SCATTER, rewrite_scatter, pl_second_operand, yields_dest_type},
    {PL_TENSOR_BITCAST, rewrite_elementwise},
    {PL_VECTOR_TRANSFER_READ, rewrite_vector_access},
    {PL_VECTOR_TRANSFER_WRITE, rewrite_vector_access, updated_base},
    {PL_VECTOR_GATHER, rewrite_vector_access},
    {PL_VECTOR_SCATTER, rewrite_vector_access, updated_base},
    {PL_VECTOR_MASK, rewrite_vector_access, updated_base, masks_access, PL_OPAQUE_REGIONS},
    {0},
};
