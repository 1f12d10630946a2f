/* PlTable and PlMap, both with linear probing and at most half full. */
#include "support/hash.h"

#include "plumb/memory.h"

#include <stdlib.h>

uint64_t pl_hash_bytes(uint64_t hash, const void *data, size_t len)
{
    const unsigned char *bytes = data;
    uint64_t word = 0;
    hash += len;
    /* Each step waits for the last, so long texts take several chains of steps at once. */
    enum { CHAINS = 4, LONG_TEXT = 256 };
    if (len >= LONG_TEXT) {
        uint64_t chains[CHAINS] = {0};
        for (; len >= sizeof chains; len -= sizeof chains)
            for (int i = 0; i < CHAINS; i++, bytes += 8) {
                memcpy(&word, bytes, 8);
                chains[i] = pl_hash_mix(chains[i], word);
            }
        hash = pl_hash_bytes(hash, chains, sizeof chains);
    }
    for (; len >= 8; len -= 8, bytes += 8) {
        memcpy(&word, bytes, 8);
        hash = pl_hash_mix(hash, word);
    }
    if (!len)
        return hash;
    for (word = 0; len; len--)
        word = word << 8 | bytes[len - 1];
    return pl_hash_mix(hash, word);
}

typedef struct Slot {
    uint64_t hash;
    void *item;
} Slot;

typedef struct PlTableSlots {
    /* Outgrown slots stay, because another thread may be reading them. */
    struct PlTableSlots *outgrown;
    size_t mask;
    Slot at[];
} Slots;

void *pl_table_find(const PlTable *table, uint64_t hash, PlTableMatch *matches, const void *key)
{
    const Slots *slots = __atomic_load_n(&table->slots, __ATOMIC_ACQUIRE);
    if (!slots)
        return NULL;
    for (size_t i = hash & slots->mask;; i = (i + 1) & slots->mask) {
        void *item = __atomic_load_n(&slots->at[i].item, __ATOMIC_ACQUIRE);
        if (!item || (slots->at[i].hash == hash && matches(item, key)))
            return item;
    }
}

static void place(Slots *slots, Slot slot)
{
    size_t i = slot.hash & slots->mask;
    while (slots->at[i].item)
        i = (i + 1) & slots->mask;
    slots->at[i].hash = slot.hash;
    __atomic_store_n(&slots->at[i].item, slot.item, __ATOMIC_RELEASE);
}

void pl_table_insert(PlTable *table, uint64_t hash, void *item)
{
    Slots *old = table->slots;
    size_t old_size = old ? old->mask + 1 : 0;
    if (++table->len * 2 > old_size) {
        size_t size = old ? old_size * 2 : 32;
        Slots *grown = pl_alloc(sizeof(Slots) + size * sizeof(Slot), 1);
        grown->outgrown = old;
        grown->mask = size - 1;
        for (size_t i = 0; i < old_size; i++)
            if (old->at[i].item)
                place(grown, old->at[i]);
        __atomic_store_n(&table->slots, grown, __ATOMIC_RELEASE);
    }
    place(table->slots, (Slot){hash, item});
}

void pl_table_free(PlTable *table)
{
    for (Slots *slots = table->slots, *next; slots; slots = next) {
        next = slots->outgrown;
        free(slots);
    }
    *table = (PlTable){0};
}

typedef struct PlMapEntry {
    const void *key, *value;
} Entry;

static Entry *entry_for(const PlMap *map, const void *key)
{
    size_t mask = map->cap - 1;
    size_t i = pl_hash_pointer(0, key) & mask;
    while (map->entries[i].key && map->entries[i].key != key)
        i = (i + 1) & mask;
    return &map->entries[i];
}

void *pl_map_get(const PlMap *map, const void *key)
{
    return map->len ? (void *)entry_for(map, key)->value : NULL;
}

void pl_map_set(PlMap *map, const void *key, const void *value)
{
    if (map->len * 2 >= map->cap) {
        PlMap old = *map;
        map->cap = old.cap ? old.cap * 2 : 32;
        map->entries = pl_alloc(map->cap, sizeof(Entry));
        for (size_t i = 0; i < old.cap; i++)
            if (old.entries[i].key)
                *entry_for(map, old.entries[i].key) = old.entries[i];
        free(old.entries);
    }
    Entry *entry = entry_for(map, key);
    map->len += !entry->key;
    *entry = (Entry){key, value};
}

void pl_map_free(PlMap *map)
{
    free(map->entries);
    *map = (PlMap){0};
}
