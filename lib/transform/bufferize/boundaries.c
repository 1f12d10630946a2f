/* Where tensors meet other code: calls, the bufferization dialect, and ops that keep tensors. */
#include "dialect/bufferization/bufferization.h"
#include "dialect/builtin/builtin.h"
#include "dialect/func/func.h"
#include "dialect/memref/layout.h"
#include "transform/bufferize/buffers.h"
#include "transform/bufferize/private.h"

static bool rewrite_call(PlBufferizer *b, PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_operand_tensor(b, op, i))
            pl_op_set_operand(op, i, pl_dense(b, pl_operand_tensor(b, op, i))->buffer);
    pl_receive(b, pl_op_results(op));
    return false;
}

void pl_borrow(PlBufferizer *b, PlTensor *tensor)
{
    pl_define(b, tensor,
              PL_BUILD_VALUE(&b->builder, PL_BUFFERIZATION_TO_BUFFER,
                             .operands = PL_VALUES(tensor->value),
                             .props = PL_ATTRS(pl_unit_attr(b->builder.ctx)),
                             .results = PL_TYPES(pl_bufferized_type(tensor->type))),
              NULL);
}

static bool keep(PlBufferizer *b, PlOp *op)
{
    PlUses uses = pl_tensor_uses(b, op);
    PL_EACH (i, uses) {
        PlTensor *tensor = pl_tensor_of(b, uses.data[i]->value);
        const PlOp *lent = tensor->buffer ? pl_value_def(tensor->buffer) : NULL;
        if (!pl_op_is(lent, PL_BUFFERIZATION_TO_BUFFER) || pl_op_operand(lent, 0) != tensor->value)
            pl_use_set(uses.data[i],
                       PL_BUILD_VALUE(&b->builder, PL_BUFFERIZATION_TO_TENSOR,
                                      .operands = PL_VALUES(pl_readable(b, tensor)->buffer),
                                      .results = PL_TYPES(tensor->type)));
    }
    pl_builder_set_after(&b->builder, op);
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_result_tensor(b, op, i))
            pl_borrow(b, pl_result_tensor(b, op, i));
    return false;
}

const PlBufferizeRow pl_kept_row = {.rewrite = keep, .regions = PL_OPAQUE_REGIONS};

/* The bufferization dialect */

static bool rewrite_alloc_tensor(PlBufferizer *b, PlOp *op)
{
    PlTensor *result = pl_result_tensor(b, op, 0);
    PlValue *copy = pl_op_named_operand(op, "copy");
    PlTensor *source = copy ? pl_tensor_of(b, copy) : NULL;
    PlType *type = result->type;
    PlAttr *space = pl_op_attr(op, "memory_space");
    PlValue *buffer =
        source && source->buffer
            ? pl_build_buffer_like(&b->builder, source->buffer, type->element, space,
                                   b->options->alignment)
            : pl_build_buffer(&b->builder, pl_memref_type(type->shape, type->element, NULL, space),
                              source ? pl_sizes_of(b, source)
                                     : pl_mixed_list(type->shape, pl_op_group(op, "dynamic_sizes")),
                              b->options->alignment);
    if (source)
        pl_copy_into(b, source, buffer);
    pl_define_owned(b, result, buffer);
    return true;
}

/* Its buffer is freed after the last read in any case. */
static bool erase_dealloc_tensor(PlBufferizer *b, PlOp *op)
{
    return true;
}

/* Without `restrict`, the memref may change while the tensor must not. */
static bool rewrite_to_tensor(PlBufferizer *b, PlOp *op)
{
    PlTensor *result = pl_result_tensor(b, op, 0);
    PlValue *buffer = pl_op_operand(op, 0);
    bool has_strides = buffer->type->kind != PL_TYPE_MEMREF || pl_type_is_strided(buffer->type);
    if (!pl_op_attr(op, "restrict") || !has_strides) {
        pl_define_as(b, result, pl_copied(b, &(PlTensor){.type = result->type, .buffer = buffer}));
        return true;
    }
    if (pl_attr_is(buffer->type->layout, PL_ATTR_AFFINE_MAP))
        buffer = pl_build_memref_cast(&b->builder, buffer,
                                      pl_layout_type(pl_type_layout(buffer->type), buffer->type));
    PlRights rights = pl_op_attr(op, "writable") ? PL_WRITABLE : PL_READ_ONLY;
    pl_define(b, result, buffer, pl_new_storage(b, (PlStorage){.rights = rights}));
    return true;
}

/* What the program does with a memref and its views. */
typedef struct Fate {
    /* The last op in its block that uses it. */
    PlOp *last;
    /* It is used in another block; it is passed on or stored; it is freed; its address is taken. */
    bool is_used_elsewhere, escapes, is_freed, is_addressed;
} Fate;

static void note_use(Fate *fate, const PlUse *use)
{
    PlOp *user = use->op, *outer = pl_op_ancestor_in(user, fate->last->block->region);
    bool is_stored = pl_use_index(use) == 0 && user->num_operands > 1 &&
                     pl_op_operand_type(user, 1)->element == use->value->type;
    fate->escapes |= is_stored || pl_op_has(user, PL_TERMINATOR);
    fate->is_freed |= (user->info->effects & PL_FREES) != 0;
    if (!outer || outer->block != fate->last->block || pl_op_has(outer, PL_TERMINATOR))
        fate->is_used_elsewhere = true;
    else if (pl_op_is_before(fate->last, outer))
        fate->last = outer;
    /* A tensor made from it may outlive it, and so must be a copy. */
    if (user->kind == PL_BUFFERIZATION_TO_TENSOR)
        pl_op_set_attr(user, "restrict", NULL);
}

/* Whether a result of the op of `use` may refer to the memory that its operand does. */
static bool passes_on(const PlUse *use, const PlValue *result)
{
    const PlOp *user = use->op;
    if (pl_type_is_memref(result->type))
        return !(user->info->effects & PL_ALLOCATES);
    if (!pl_type_is_memref(use->value->type))
        return !pl_op_own_effects(user) && !pl_type_is_int(result->type, 1);
    return user->kind == PL_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX ||
           user->kind == PL_BUILTIN_UNREALIZED_CONVERSION_CAST;
}

static Fate fate_of(PlValue *memref)
{
    Fate fate = {pl_value_def(memref)};
    PL_AUTO_MAP PlMap seen = {0};
    PlValues work = PL_VALUES(memref);
    for (uint32_t at = 0; at < work.len; at++) {
        fate.is_addressed |= !pl_type_is_memref(work.data[at]->type);
        PL_EACH_USE (use, work.data[at]) {
            note_use(&fate, use);
            if (pl_map_get(&seen, use->op))
                continue;
            pl_map_set(&seen, use->op, use->op);
            for (uint32_t i = 0; i < use->op->num_results; i++)
                if (passes_on(use, pl_op_result(use->op, i)))
                    PL_PUSH(work, pl_op_result(use->op, i));
        }
    }
    /* An address can be put anywhere, and used from there. */
    if (fate.is_addressed)
        fate.last = fate.last->block->last->prev;
    return fate;
}

/* Frees `buffer` once the program is done with `memref`, unless it is the program's to free. */
static void free_later(PlBufferizer *b, const PlValue *memref, PlValue *buffer, Fate fate)
{
    if (fate.escapes || fate.is_freed)
        return;
    if (fate.is_used_elsewhere)
        pl_report(b->builder.ctx, PL_WARNING, pl_value_loc(memref),
                  "this buffer is used beyond its block, so it is the program's to free");
    else
        PL_VEC_PUSH(b->late_frees, (PlLateFree){fate.last, buffer});
}

static bool fits(PlType *buffer, PlType *asked)
{
    return buffer == asked || (pl_memref_can_cast(buffer, asked) &&
                               pl_memref_says_no_less(buffer, asked) && pl_type_is_strided(asked));
}

static bool has_allocatable_result(const PlOp *op)
{
    PlType *asked = pl_op_result_type(op, 0);
    return fits(pl_bufferized_type(pl_op_operand_type(op, 0)), asked) ||
           (asked->kind == PL_TYPE_MEMREF && !pl_memref_num_symbols(asked));
}

static bool rewrite_to_buffer(PlBufferizer *b, PlOp *op)
{
    PlTensor *tensor = pl_operand_tensor(b, op, 0);
    PlValue *result = pl_op_result(op, 0), *buffer = NULL;
    Fate fate = fate_of(result);
    bool is_lasting = !tensor->storage && !pl_is_undefined(tensor);
    if (is_lasting && !fate.is_freed && !fate.escapes && pl_op_attr(op, "read_only"))
        buffer = pl_readable(b, tensor)->buffer;
    if (!buffer || !fits(buffer->type, result->type)) {
        if (fits(pl_bufferized_type(tensor->type), result->type)) {
            buffer = pl_hand_over(b, tensor);
        } else {
            buffer = pl_build_buffer(&b->builder, result->type, pl_sizes_of(b, tensor),
                                     b->options->alignment);
            pl_copy_into(b, tensor, buffer);
        }
        free_later(b, result, buffer, fate);
    }
    /* Its users are still to be walked, and must not take a retyped tensor for a tensor. This is
     * the one cast that may change nothing even without a rank. */
    if (pl_tensor_of(b, buffer))
        buffer = PL_BUILD_VALUE(&b->builder, PL_MEMREF_MEMORY_SPACE_CAST,
                                .operands = PL_VALUES(buffer), .results = PL_TYPES(buffer->type));
    if (buffer->type != result->type)
        buffer = PL_BUILD_VALUE(&b->builder, PL_MEMREF_CAST, .operands = PL_VALUES(buffer),
                                .results = PL_TYPES(result->type));
    pl_value_replace_uses(result, buffer);
    return true;
}

static bool rewrite_materialize(PlBufferizer *b, PlOp *op)
{
    PlTensor *source = pl_operand_tensor(b, op, 0), *dest = pl_operand_tensor(b, op, 1);
    if (dest && (!dest->buffer || dest->buffer != source->buffer))
        dest = pl_writable(b, dest, false);
    pl_copy_into(b, source, dest ? dest->buffer : pl_op_operand(op, 1));
    if (dest)
        pl_define_as(b, pl_result_tensor(b, op, 0), dest);
    return true;
}

const PlBufferizeRow pl_boundary_rows[] = {
    {PL_FUNC_CALL, rewrite_call},
    {PL_FUNC_CALL_INDIRECT, rewrite_call},
    {PL_BUFFERIZATION_ALLOC_TENSOR, rewrite_alloc_tensor},
    {PL_BUFFERIZATION_DEALLOC_TENSOR, erase_dealloc_tensor, .reads_only_shapes = true},
    {PL_BUFFERIZATION_TO_TENSOR, rewrite_to_tensor},
    {PL_BUFFERIZATION_TO_BUFFER, rewrite_to_buffer, .accepts = has_allocatable_result},
    {PL_BUFFERIZATION_MATERIALIZE_IN_DESTINATION, rewrite_materialize, pl_second_operand},
    {0},
};
