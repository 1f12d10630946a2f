#include "support/vec.h"

#include <stdlib.h>

/* Every PL_VEC has this layout. */
typedef struct __attribute__((may_alias)) AnyVec {
    char *items;
    size_t len, cap;
} AnyVec;

void pl_vec_reserve(void *vec, size_t count, size_t item_size)
{
    AnyVec *any = vec;
    if (count <= any->cap)
        return;
    any->cap = PL_MAX(count, any->cap * 2 + 16);
    any->items = pl_realloc(any->items, any->cap, item_size);
}

void pl_vec_cover(void *vec, size_t index, size_t item_size)
{
    AnyVec *any = vec;
    if (index < any->len)
        return;
    pl_vec_reserve(vec, index + 1, item_size);
    memset(any->items + any->len * item_size, 0, (index + 1 - any->len) * item_size);
    any->len = index + 1;
}

void pl_vec_free(void *vec)
{
    AnyVec *any = vec;
    free(any->items);
    *any = (AnyVec){0};
}
