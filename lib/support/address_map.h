/* A side table for objects of at least 32 bytes, such as ops and values, that costs in proportion
 * to the entries used. Neighbours in memory get neighbouring slots, so that a long stretch of IR is
 * marked without a cache miss for each op, as a PlMap would have. */
#pragma once

#include "plumb/memory.h"

/* A zeroed map is empty and ready. */
typedef struct PlAddressMap {
    PlMap pages;
    PlArena arena;
} PlAddressMap;

/* The object's slot, which is zeroed at first and stays where it is. All have the same `size`. */
void *pl_address_slot(PlAddressMap *map, const void *object, size_t size);
void pl_address_map_free(PlAddressMap *map);

#define PL_AUTO_ADDRESS_MAP __attribute__((cleanup(pl_address_map_free)))

/* For a map that is used as a set. */
static inline bool *pl_address_flag(PlAddressMap *set, const void *object)
{
    return pl_address_slot(set, object, sizeof(bool));
}

/* Whether the object is new to the set. */
static inline bool pl_address_add(PlAddressMap *set, const void *object)
{
    bool *flag = pl_address_flag(set, object), is_new = !*flag;
    *flag = true;
    return is_new;
}
