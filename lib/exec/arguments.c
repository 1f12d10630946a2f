/* Lays the arguments of a call out in one piece of memory. */
#include "plumb/arguments.h"

#include "exec/numbers.h"

#include <stdlib.h>

/* Bytes from the `data` of the argument that owns the memory. */
typedef struct Extent {
    int64_t low, high;
} Extent;

typedef struct Position {
    /* The argument in whose memory it lies, and the bytes from that one's `data` to its own. */
    uint32_t owner;
    int64_t shift;
    /* For an owner: what it and its guests cover, and where its `data` is in the whole. */
    Extent extent;
    int64_t start;
} Position;

static PlInts keep_ints(PlArena *arena, PlInts ints)
{
    return ints.len
               ? (PlInts){pl_arena_copy(arena, ints.data, ints.len * sizeof *ints.data), ints.len}
               : (PlInts){0};
}

static bool lay_out(PlArguments *arguments, uint32_t index, const PlPlacement *given)
{
    PlType *type = arguments->types.data[index];
    PlPlacement *placement = &arguments->placements[index];
    *placement = *given;
    placement->shape = keep_ints(&arguments->arena, given->shape);
    placement->strides = keep_ints(&arguments->arena, given->strides);
    PlArray fields;
    if (!pl_array_default_layout(type, placement->shape, &fields))
        return false;
    fields.strides =
        given->strides.len ? placement->strides : keep_ints(&arguments->arena, fields.strides);
    fields.offset = given->offset ?: fields.offset;
    arguments->arrays[index] = pl_arena_copy(&arguments->arena, &fields, sizeof fields);
    return pl_array_fits(&fields, type);
}

static bool find_position(const PlArguments *arguments, uint32_t index, Position *positions)
{
    const PlPlacement *placement = &arguments->placements[index];
    const PlArray *array = arguments->arrays[index];
    int64_t element_bytes = (int64_t)pl_element_bytes(array->element), low, high;
    Position *position = &positions[index];
    position->owner = index;
    if (placement->is_guest) {
        uint32_t host = placement->host;
        if (host >= index || !pl_type_is_memref(arguments->types.data[host]) ||
            !pl_type_is_memref(arguments->types.data[index]) ||
            arguments->arrays[host]->element != array->element)
            return false;
        position->owner = positions[host].owner;
        position->shift =
            pl_size_add(positions[host].shift, pl_size_mul(placement->shift, element_bytes));
    }
    if (!pl_array_byte_range(array, &low, &high))
        return false;
    low = pl_size_add(low, position->shift);
    high = pl_size_add(high, position->shift);
    Extent *extent = &positions[position->owner].extent;
    *extent = (Extent){PL_MIN(extent->low, low), PL_MAX(extent->high, high)};
    return low != PL_DYNAMIC && high != PL_DYNAMIC;
}

/* A gap lies between unrelated arguments, so that the end of one is never the start of another. */
static bool allocate(PlArguments *arguments, Position *positions)
{
    int64_t bytes = 0, alignment = 1;
    PL_EACH (i, arguments->types) {
        if (positions[i].owner != i)
            continue;
        int64_t own = pl_array_alignment(arguments->arrays[i]->element);
        int64_t least = pl_size_add(pl_size_add(bytes, own), -positions[i].extent.low);
        if (least == PL_DYNAMIC)
            return false;
        positions[i].start = least & -own;
        bytes = pl_size_add(positions[i].start, pl_size_add(positions[i].extent.high, 1));
        alignment = PL_MAX(alignment, own);
    }
    int64_t padded = pl_size_add(bytes, alignment);
    arguments->allocation = padded == PL_DYNAMIC ? NULL : calloc(1, padded);
    if (!arguments->allocation)
        return false;
    arguments->bytes = bytes;
    arguments->memory =
        (char *)arguments->allocation + (-(uintptr_t)arguments->allocation & (alignment - 1));
    PL_EACH (i, arguments->types)
        arguments->arrays[i]->data =
            arguments->memory + positions[positions[i].owner].start + positions[i].shift;
    return true;
}

PlArguments *pl_arguments_create(PlTypes types, const PlPlacement *placements)
{
    PL_SCRATCH_SCOPE;
    size_t each = sizeof(PlPlacement) + sizeof(PlArray *);
    PlArguments *arguments = pl_alloc(1, sizeof *arguments + types.len * each);
    arguments->types = types;
    arguments->placements = (PlPlacement *)(arguments + 1);
    arguments->arrays = (PlArray **)(arguments->placements + types.len);
    Position *positions = PL_SCRATCH(Position, types.len);
    bool fits = true;
    PL_EACH (i, types)
        fits =
            fits && lay_out(arguments, i, &placements[i]) && find_position(arguments, i, positions);
    if (fits && allocate(arguments, positions))
        return arguments;
    pl_arguments_destroy(arguments);
    return NULL;
}

PlArguments *pl_arguments_clone(const PlArguments *arguments)
{
    PlArguments *clone = pl_arguments_create(arguments->types, arguments->placements);
    if (clone)
        memcpy(clone->memory, arguments->memory, arguments->bytes);
    return clone;
}

void pl_arguments_destroy(PlArguments *arguments)
{
    if (!arguments)
        return;
    free(arguments->allocation);
    pl_arena_free(&arguments->arena);
    free(arguments);
}

bool pl_arguments_are_placed(const PlArguments *arguments, const PlPlacement *placements)
{
    PL_EACH (i, arguments->types) {
        const PlPlacement *a = &arguments->placements[i], *b = &placements[i];
        if (!PL_LIST_EQ(a->shape, b->shape) || !PL_LIST_EQ(a->strides, b->strides) ||
            a->offset != b->offset || a->is_guest != b->is_guest ||
            (a->is_guest && (a->host != b->host || a->shift != b->shift)))
            return false;
    }
    return true;
}
