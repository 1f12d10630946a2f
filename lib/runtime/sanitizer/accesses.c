/* Testing accesses against their allocations, and keeping track of which bytes are poison. */
#include "runtime/sanitizer/sanitizer.h"

#include <stdlib.h>

enum {
    UNMAPPED_BYTES = 1 << 16,
    /* How far one access moves each side of a window, which bounds what it costs. */
    WINDOW_GROWTH = 256,
    /* No descriptor is larger, so pointers are not looked for in what is. */
    DESCRIPTOR_BYTES = 512,
    /* What an external function sees of poison. Not zero, so that a lost initialisation shows. */
    ESCAPED_POISON = 0x5a,
};

static _Noreturn void refuse(const PlSanRecord *record, uintptr_t address, uint64_t site)
{
    PlFault fault = {PL_FAULT_OUTSIDE_ALLOCATION, site, record->site};
    if (!record->is_dead) {
        fault.rank = 1;
        fault.index[0] =
            (int64_t)(pl_san_holds(record, address, 0) ? record->size : address - record->base);
        fault.shape[0] = (int64_t)record->size;
    } else if (record->kind == PL_SAN_STACK) {
        fault.kind = PL_FAULT_USE_AFTER_SCOPE;
    } else {
        fault.kind = PL_FAULT_USE_AFTER_FREE;
        fault.other_site = record->death_site;
    }
    pl_san_stop(record->owner, fault);
}

/* Stops unless the access is allowed. Returns its allocation, or NULL if that is unknown. */
static inline PlSanRecord *admit(PlSanRecord *record, uintptr_t address, size_t bytes, bool writes,
                                 uint64_t site)
{
    PlSanitizer *s = record->owner;
    if (record->kind == PL_SAN_FOREIGN) {
        pl_san_stop_if(s, address < UNMAPPED_BYTES, PL_FAULT_NULL_ACCESS, site);
        record = pl_san_find(s, address);
        if (!pl_san_holds(record, address, 1))
            return NULL;
    }
    if (record->is_dead || !pl_san_holds(record, address, bytes))
        refuse(record, address, site);
    if (writes && record->flags & PL_SAN_CONSTANT)
        pl_san_stop(s, (PlFault){PL_FAULT_STORE_TO_CONSTANT, site, record->site});
    return record;
}

/* Windows */

static void set_window(PlSanRecord *record, size_t low, size_t high)
{
    uintptr_t limit = low < high ? record->base + high : 0;
    record->window =
        (PlSanWindow){record->base + low, limit, record->flags & PL_SAN_CONSTANT ? 0 : limit};
    if (record->has_window)
        return;
    record->has_window = true;
    record->next_with_window = record->owner->first_with_window;
    record->owner->first_with_window = record;
}

/* Grows the window over defined bytes, starting at `offset` if there is none yet. */
static void widen_window(PlSanRecord *record, size_t offset)
{
    if (pl_san_is_watching(record->owner))
        return;
    size_t low = 0, high = record->size;
    const uint8_t *defined = record->defined;
    if (defined) {
        low = high = offset;
        if (record->window.read_limit) {
            low = record->window.low - record->base;
            high = record->window.read_limit - record->base;
        }
        for (size_t end = high + WINDOW_GROWTH; high < end && high < record->size && defined[high];)
            high++;
        for (size_t steps = WINDOW_GROWTH; steps && low && defined[low - 1]; steps--)
            low--;
    }
    set_window(record, low, high);
}

/* Keeps the larger of the window's parts on the two sides of some bytes. */
static void cut_window(PlSanRecord *record, size_t offset, size_t bytes)
{
    uintptr_t start = record->base + offset, end = start + bytes;
    PlSanWindow window = record->window;
    if (end <= window.low || start >= window.read_limit)
        return;
    if ((intptr_t)(start - window.low) > (intptr_t)(window.read_limit - end))
        set_window(record, window.low - record->base, offset);
    else
        set_window(record, offset + bytes, window.read_limit - record->base);
}

/* Poison */

/* Returns the shadows of bytes that are about to hold poison. */
static uint8_t *make_room_for_poison(PlSanRecord *record, size_t offset, size_t bytes,
                                     uint64_t site)
{
    if (!record->defined)
        record->defined =
            memset(pl_san_zeros(record->owner, record->size, 1, site), 1, record->size);
    cut_window(record, offset, bytes);
    return record->defined + offset;
}

static inline void mark(PlSanRecord *record, size_t offset, size_t bytes, bool is_poison,
                        uint64_t site)
{
    if (is_poison)
        memset(make_room_for_poison(record, offset, bytes, site), 0, bytes);
    else if (record->defined)
        memset(record->defined + offset, 1, bytes);
}

/* Accesses */

static inline void watch(PlSanRecord *record, size_t offset, size_t bytes, PlSanAccess access,
                         uint64_t site)
{
    if (pl_san_is_watching(record->owner))
        pl_san_watch(record, offset, bytes, access, site);
}

static inline uint64_t access_lanes(PlSanRecord *record, uintptr_t address, uint64_t lane_bytes,
                                    uint64_t active, uint64_t poison, bool writes, uint64_t site)
{
    if (!active)
        return 0;
    PlSanAccess access = lane_bytes & PL_SAN_ATOMIC ? PL_SAN_UPDATE
                         : writes                   ? PL_SAN_WRITE
                                                    : PL_SAN_READ;
    lane_bytes &= ~(uint64_t)PL_SAN_ATOMIC;
    uintptr_t start = address + __builtin_ctzll(active) * lane_bytes;
    uintptr_t end = address + (64 - __builtin_clzll(active)) * lane_bytes;
    if (!poison && start >= record->window.low && start < end &&
        end <= (writes ? record->window.write_limit : record->window.read_limit))
        return 0;
    record = admit(record, start, end - start, writes, site);
    if (!record)
        return 0;
    for (; active; active &= active - 1) {
        uint64_t lane = __builtin_ctzll(active);
        size_t offset = address + lane * lane_bytes - record->base;
        watch(record, offset, lane_bytes, access, site);
        if (writes)
            mark(record, offset, lane_bytes, poison >> lane & 1, site);
        else
            poison |= (uint64_t)pl_san_holds_poison(record, offset, lane_bytes) << lane;
    }
    widen_window(record, start - record->base);
    return poison;
}

uint64_t pl_san_load(PlSanRecord *record, uintptr_t address, uint64_t lane_bytes, uint64_t active,
                     uint64_t site)
{
    return access_lanes(record, address, lane_bytes, active, 0, false, site);
}

void pl_san_store(PlSanRecord *record, uintptr_t address, uint64_t lane_bytes, uint64_t active,
                  uint64_t poison, uint64_t site)
{
    access_lanes(record, address, lane_bytes, active, poison, true, site);
}

static PlSanRecord *access_run(PlSanRecord *record, uintptr_t address, size_t bytes,
                               PlSanAccess access, uint64_t site)
{
    record = bytes ? admit(record, address, bytes, access == PL_SAN_WRITE, site) : NULL;
    if (record)
        watch(record, address - record->base, bytes, access, site);
    return record;
}

void pl_san_copy(PlSanRecord *to_record, uintptr_t to, PlSanRecord *from_record, uintptr_t from,
                 size_t bytes, uint64_t site)
{
    from_record = access_run(from_record, from, bytes, PL_SAN_READ, site);
    to_record = access_run(to_record, to, bytes, PL_SAN_WRITE, site);
    if (!to_record)
        return;
    size_t offset = to - to_record->base;
    if (from_record && pl_san_holds_poison(from_record, from - from_record->base, bytes))
        memmove(make_room_for_poison(to_record, offset, bytes, site),
                from_record->defined + (from - from_record->base), bytes);
    else
        mark(to_record, offset, bytes, false, site);
}

void pl_san_fill(PlSanRecord *record, uintptr_t address, size_t bytes, int64_t is_poison,
                 uint64_t site)
{
    record = access_run(record, address, bytes, PL_SAN_WRITE, site);
    if (record)
        mark(record, address - record->base, bytes, is_poison, site);
}

void pl_san_renew(PlSanRecord *record, uint64_t site)
{
    if (record->kind != PL_SAN_STACK || record->is_dead)
        return;
    mark(record, 0, record->size, true, site);
    free(record->cells);
    record->cells = NULL;
}

/* External functions */

void pl_san_escape(PlSanitizer *s, uintptr_t address)
{
    s->searches++;
    PlSanRecord *record = pl_san_reach(s, address, DESCRIPTOR_BYTES);
    for (; record; record = record->next_reached) {
        for (size_t i = 0; record->defined && i < record->size; i++)
            if (!record->defined[i] && !(record->flags & PL_SAN_CONSTANT))
                ((char *)record->base)[i] = ESCAPED_POISON;
        free(record->defined);
        record->defined = NULL;
    }
}

/* The words of a ranked descriptor, and of an unranked one. */
enum { ALIGNED = 1, OFFSET, SIZES };
enum { RANK, RANKED };

static uint64_t count_elements(int64_t rank, const int64_t *descriptor)
{
    uint64_t count = 1;
    for (int64_t dim = 0; dim < rank; dim++)
        count *= descriptor[SIZES + dim] > 0 ? (uint64_t)descriptor[SIZES + dim] : 0;
    return count;
}

/* The element of `descriptor` that is at `position` in the row-major order of `shaped`. */
static uintptr_t element_at(int64_t rank, const int64_t *shaped, const int64_t *descriptor,
                            uint64_t position, size_t element_bytes)
{
    uint64_t offset = descriptor[OFFSET];
    for (int64_t dim = rank; dim-- > 0; position /= shaped[SIZES + dim])
        offset += position % shaped[SIZES + dim] * descriptor[SIZES + rank + dim];
    return descriptor[ALIGNED] + offset * element_bytes;
}

void pl_san_print_memref(PlSanitizer *s, size_t element_bytes, int64_t rank,
                         const int64_t *descriptor, uint64_t site)
{
    if (rank < 0) {
        rank = descriptor[RANK];
        descriptor = (const int64_t *)descriptor[RANKED];
    }
    PlSanRecord *record = pl_san_find(s, descriptor[ALIGNED]);
    for (uint64_t i = 0, count = count_elements(rank, descriptor); i < count; i++) {
        uintptr_t element = element_at(rank, descriptor, descriptor, i, element_bytes);
        pl_san_print_if(s, pl_san_load(record, element, element_bytes, 1, site) != 0, site);
    }
}

void pl_san_copy_memref(PlSanitizer *s, size_t element_bytes, const int64_t *from,
                        const int64_t *to, uint64_t site)
{
    int64_t rank = from[RANK];
    from = (const int64_t *)from[RANKED];
    to = (const int64_t *)to[RANKED];
    PlSanRecord *to_record = pl_san_find(s, to[ALIGNED]);
    PlSanRecord *from_record = pl_san_find(s, from[ALIGNED]);
    for (uint64_t i = 0, count = count_elements(rank, from); i < count; i++)
        pl_san_copy(to_record, element_at(rank, from, to, i, element_bytes), from_record,
                    element_at(rank, from, from, i, element_bytes), element_bytes, site);
}
