/* Side tables by address. */
#include "support/address_map.h"

enum { OBJECT_BYTES = 32, PAGE_BYTES = 4096, SLOTS = PAGE_BYTES / OBJECT_BYTES };

void *pl_address_slot(PlAddressMap *map, const void *object, size_t size)
{
    size_t offset = (uintptr_t)object % PAGE_BYTES;
    const void *page = (const void *)((uintptr_t)object - offset);
    char *slots = pl_map_get(&map->pages, page);
    if (!slots) {
        slots = memset(pl_arena_alloc(&map->arena, SLOTS * size), 0, SLOTS * size);
        pl_map_set(&map->pages, page, slots);
    }
    return slots + offset / OBJECT_BYTES * size;
}

void pl_address_map_free(PlAddressMap *map)
{
    pl_map_free(&map->pages);
    pl_arena_free(&map->arena);
}
