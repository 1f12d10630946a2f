/* The shapes and values that arguments get when none are given. */
#include "plumb/jit.h"
#include "support/hash.h"

PlInts pl_default_shape(PlType *type, int64_t size)
{
    PlInts shape = {0};
    if (type->kind == PL_TYPE_UNRANKED_MEMREF)
        PL_PUSH(shape, size);
    if (type->kind == PL_TYPE_MEMREF)
        PL_EACH (dim, type->shape)
            PL_PUSH(shape, type->shape.data[dim] == PL_DYNAMIC ? size : type->shape.data[dim]);
    return shape;
}

void pl_seed_arguments(PlArray *const *arguments, uint32_t count, const bool *chosen, uint64_t seed)
{
    int64_t index_limit = 16;
    for (uint32_t i = 0; i < count; i++)
        PL_EACH (dim, arguments[i]->shape)
            index_limit = PL_MIN(index_limit, arguments[i]->shape.data[dim]);
    for (uint32_t i = 0; i < count; i++)
        if (!chosen || chosen[i])
            pl_array_randomize(arguments[i], pl_hash_mix(pl_hash_mix(0, seed), i), index_limit);
}
