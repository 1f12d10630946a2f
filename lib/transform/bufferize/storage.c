/* Which tensors hold which storage, and the allocations, copies and frees that follow from it. */
#include "transform/bufferize/buffers.h"
#include "transform/bufferize/private.h"

/* Holds */

/* Returns the storage that nothing refers to any more, or NULL. */
static PlStorage *flip(PlTensor *tensor)
{
    tensor->is_held = !tensor->is_held;
    for (PlStorage *storage = tensor->storage; storage; storage = storage->lender) {
        if (tensor->is_held ? storage->count++ : --storage->count)
            break;
        if (!tensor->is_held && !storage->lender)
            return storage;
    }
    return NULL;
}

static PlStorage *set_held(PlBufferizer *b, PlTensor *tensor, bool is_held)
{
    if (tensor->is_held == is_held || !tensor->storage)
        return NULL;
    PL_VEC_PUSH(b->flips, tensor);
    return flip(tensor);
}

void pl_hold(PlBufferizer *b, PlTensor *tensor)
{
    set_held(b, tensor, true);
}

void pl_forget(PlBufferizer *b, PlTensor *tensor)
{
    set_held(b, tensor, false);
}

void pl_release(PlBufferizer *b, PlTensor *tensor)
{
    const PlStorage *unused = set_held(b, tensor, false);
    if (unused && unused->allocation)
        pl_build_dealloc(&b->builder, unused->allocation);
}

void pl_rewind_holds(PlBufferizer *b, size_t mark)
{
    while (b->flips.len > mark)
        flip(PL_VEC_POP(b->flips));
}

bool pl_is_exclusive(const PlBufferizer *b, const PlTensor *tensor, uint32_t uses)
{
    return !b->options->always_copies && tensor->dies_here && tensor->uses_here == uses &&
           tensor->is_held && tensor->storage->count == 1 && tensor->storage->rights == PL_WRITABLE;
}

bool pl_is_owned(const PlTensor *tensor)
{
    return tensor->storage && tensor->storage->allocation && tensor->is_dense &&
           !tensor->buffer->type->space;
}

/* Definitions */

PlStorage *pl_new_storage(PlBufferizer *b, PlStorage fields)
{
    PlStorage *storage = pl_function_memory(b, 1, sizeof fields);
    *storage = fields;
    return storage;
}

void pl_define(PlBufferizer *b, PlTensor *tensor, PlValue *buffer, PlStorage *storage)
{
    tensor->buffer = buffer;
    tensor->storage = storage;
    tensor->is_dense = buffer->type->kind == PL_TYPE_MEMREF && !buffer->type->layout;
    pl_hold(b, tensor);
}

void pl_define_view(PlBufferizer *b, PlTensor *tensor, PlValue *buffer, const PlTensor *source)
{
    pl_define(b, tensor, buffer, source->storage);
    tensor->is_dense |= source->is_dense && !buffer->type->layout;
}

void pl_define_as(PlBufferizer *b, PlTensor *tensor, const PlTensor *source)
{
    pl_define_view(b, tensor, source->buffer, source);
}

void pl_define_owned(PlBufferizer *b, PlTensor *tensor, PlValue *buffer)
{
    pl_define(b, tensor, buffer, pl_new_storage(b, (PlStorage){buffer, PL_WRITABLE}));
    tensor->is_dense = true;
}

void pl_define_undefined(PlBufferizer *b, PlTensor *tensor, PlMixedList sizes)
{
    PlMixed *kept = pl_function_memory(b, sizes.len, sizeof *kept);
    PL_EACH (i, sizes) {
        int64_t stated = tensor->type->shape.data[i];
        kept[i] = stated == PL_DYNAMIC ? sizes.data[i] : pl_mixed_int(stated);
    }
    tensor->undefined_sizes = (PlMixedList){kept, sizes.len};
}

/* Temporaries */

static PlTensor *new_tensor(PlBufferizer *b, PlType *type)
{
    PlTensor *tensor = pl_function_memory(b, 1, sizeof *tensor);
    tensor->type = type;
    PL_VEC_PUSH(b->temporaries, tensor);
    return tensor;
}

PlTensor *pl_new_temporary(PlBufferizer *b, PlType *type, PlValue *allocation)
{
    PlTensor *tensor = new_tensor(b, type);
    pl_define_owned(b, tensor, allocation);
    return tensor;
}

PlTensor *pl_fresh(PlBufferizer *b, PlType *type, PlMixedList sizes)
{
    return pl_new_temporary(
        b, type,
        pl_build_buffer(&b->builder, pl_bufferized_type(type), sizes, b->options->alignment));
}

PlMixedList pl_sizes_of(PlBufferizer *b, PlTensor *tensor)
{
    if (tensor->buffer)
        return pl_build_sizes(&b->builder, &pl_memref_family, tensor->buffer);
    return tensor->constant ? pl_mixed_list(tensor->type->shape, (PlValues){0})
                            : tensor->undefined_sizes;
}

PlTensor *pl_fresh_like(PlBufferizer *b, PlTensor *like, PlType *element)
{
    PlType *type = pl_type_with_element(like->type, element);
    if (!like->buffer)
        return pl_fresh(b, type, pl_sizes_of(b, like));
    return pl_new_temporary(
        b, type,
        pl_build_buffer_like(&b->builder, like->buffer, element, NULL, b->options->alignment));
}

void pl_copy_into(PlBufferizer *b, PlTensor *source, PlValue *target)
{
    if (pl_is_undefined(source) || source->buffer == target)
        return;
    PlValue *element = pl_build_splat_element(b, source);
    if (element)
        pl_build_fill(&b->builder, element, target);
    else
        pl_build_copy(&b->builder, pl_readable(b, source)->buffer, target);
}

PlTensor *pl_copied(PlBufferizer *b, PlTensor *tensor)
{
    PlTensor *copy = pl_fresh_like(b, tensor, tensor->type->element);
    pl_copy_into(b, tensor, copy->buffer);
    return copy;
}

PlTensor *pl_readable(PlBufferizer *b, PlTensor *tensor)
{
    if (!tensor->constant)
        return tensor->buffer ? tensor : pl_copied(b, tensor);
    PlTensor *global = new_tensor(b, tensor->type);
    pl_define(b, global, pl_build_global_read(b, tensor->constant), NULL);
    return global;
}

PlTensor *pl_dense(PlBufferizer *b, PlTensor *tensor)
{
    tensor = pl_readable(b, tensor);
    return tensor->is_dense && !tensor->buffer->type->space ? tensor : pl_copied(b, tensor);
}

/* After its last use is served by a copy, a tensor is out of the way of the op's other operands. */
static void finish_use(PlBufferizer *b, PlTensor *tensor)
{
    if (!--tensor->uses_here && tensor->dies_here)
        pl_release(b, tensor);
}

PlTensor *pl_writable(PlBufferizer *b, PlTensor *tensor, bool keeps_elements)
{
    if (pl_is_exclusive(b, tensor, 1))
        return tensor;
    if (keeps_elements && !pl_is_undefined(tensor) && !tensor->constant &&
        !b->options->always_copies)
        pl_op_remark(b->builder.before, "copies a tensor that %s",
                     tensor->storage && tensor->storage->rights == PL_WRITABLE
                         ? "is still needed as it is"
                         : "is not its to write to");
    PlTensor *copy =
        keeps_elements ? pl_copied(b, tensor) : pl_fresh_like(b, tensor, tensor->type->element);
    finish_use(b, tensor);
    return copy;
}

PlValue *pl_hand_over(PlBufferizer *b, PlTensor *tensor)
{
    PlTensor *given = tensor;
    if (!pl_is_exclusive(b, tensor, 1) || !pl_is_owned(tensor)) {
        given = pl_copied(b, tensor);
        finish_use(b, tensor);
    }
    pl_forget(b, given);
    return given->buffer;
}
