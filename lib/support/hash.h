/* Hashing, and a table of items that carry their own keys. */
#pragma once

#include "plumb/base.h"

static inline uint64_t pl_hash_mix(uint64_t hash, uint64_t word)
{
    __uint128_t product = (__uint128_t)(hash ^ word ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t pl_hash_pointer(uint64_t hash, const void *pointer)
{
    return pl_hash_mix(hash, (uintptr_t)pointer);
}

uint64_t pl_hash_bytes(uint64_t hash, const void *data, size_t len);

/* A zeroed table is empty and ready. Lookups may run on any thread while one thread inserts. */
typedef struct PlTable {
    struct PlTableSlots *slots;
    size_t len;
} PlTable;

typedef bool PlTableMatch(const void *item, const void *key);

void *pl_table_find(const PlTable *table, uint64_t hash, PlTableMatch *matches, const void *key);
/* The item must not be there yet. */
void pl_table_insert(PlTable *table, uint64_t hash, void *item);
void pl_table_free(PlTable *table);
