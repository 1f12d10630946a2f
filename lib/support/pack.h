/* Memory for owners that are many and mostly small, such as the functions of a module. Unlike
 * arenas, packs leave no room unused: those that a thread fills in turn lie end to end in slabs. */
#pragma once

#include "plumb/base.h"

/* A zeroed pack is empty and ready. One thread uses it at a time. */
typedef struct PlPack {
    struct PlPiece *last;
    /* It will outlast packs that are filled at the same time, as a module does its functions. */
    bool is_lasting;
} PlPack;

/* Uninitialised memory, aligned to 8 bytes. */
void *pl_pack_alloc(PlPack *pack, size_t bytes);
/* A copy that is followed by a NUL. */
void *pl_pack_copy(PlPack *pack, const void *data, size_t bytes);
/* Starts loading a small pack into the cache. */
void pl_pack_prefetch(const PlPack *pack);
void pl_pack_free(PlPack *pack);
