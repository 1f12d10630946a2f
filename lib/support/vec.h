/* Growable arrays on the heap, for work lists and tables that outlive a scratch scope. */
#pragma once

#include "plumb/memory.h"

/* A zeroed vector is empty and ready. */
#define PL_VEC(Type)                                                                               \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t len, cap;                                                                           \
    }

/* Both take the address of any PL_VEC. */
void pl_vec_reserve(void *vec, size_t count, size_t item_size);
void pl_vec_free(void *vec);

/* Frees a local vector when it goes out of scope: `PL_AUTO_VEC PL_VEC(PlOp *) work = {0};` */
#define PL_AUTO_VEC __attribute__((cleanup(pl_vec_free)))

#define PL_VEC_PUSH(vec, ...)                                                                      \
    do {                                                                                           \
        __typeof__(*(vec).items) pushed_ = __VA_ARGS__;                                            \
        if ((vec).len == (vec).cap)                                                                \
            pl_vec_reserve(&(vec), (vec).len + 1, sizeof pushed_);                                 \
        (vec).items[(vec).len++] = pushed_;                                                        \
    } while (0)

#define PL_VEC_POP(vec) ((vec).items[--(vec).len])
#define PL_VEC_LAST(vec) ((vec).items[(vec).len - 1])

/* Lengthens the vector with zeroed items until it has `index`. */
void pl_vec_cover(void *vec, size_t index, size_t item_size);

/* The item at `index` of a side table keyed by dense ids, which grows with zeroes as needed. */
#define PL_VEC_AT(vec, index)                                                                      \
    (*({                                                                                           \
        size_t slot_ = (index);                                                                    \
        if (slot_ >= (vec).len)                                                                    \
            pl_vec_cover(&(vec), slot_, sizeof *(vec).items);                                      \
        &(vec).items[slot_];                                                                       \
    }))
