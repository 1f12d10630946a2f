/* The allocations of sanitized code: making, finding and ending them. */
#include "runtime/sanitizer/sanitizer.h"

#include <search.h>
#include <stdlib.h>

enum {
    /* Keeps the end of one allocation from being the start of the next. */
    GAP_BYTES = 16,
    MALLOC_ALIGNMENT = 16,
    QUARANTINE_BYTES = 32 << 20,
    /* What an allocation counts for in quarantine, besides its own bytes. */
    OVERHEAD_BYTES = 1024,
};

static const size_t most_allocated_bytes = (size_t)1 << 39;
/* What lowered code takes to be the allocation of a global. */
static const uintptr_t global_allocation = 0xdeadbeef;

void *pl_san_zeros(PlSanitizer *s, size_t count, size_t size, uint64_t site)
{
    void *memory = calloc(count ? count : 1, size);
    pl_san_stop_if(s, !memory, PL_FAULT_OUT_OF_MEMORY, site);
    return memory;
}

/* Finding */

static uintptr_t end_of(const PlSanRecord *record)
{
    return record->base + (record->size ? record->size : 1);
}

/* Records that overlap are equal. */
static int compare_records(const void *left, const void *right)
{
    const PlSanRecord *a = left, *b = right;
    return a->base >= end_of(b) ? 1 : b->base >= end_of(a) ? -1 : 0;
}

static PlSanRecord *overlapping(PlSanitizer *s, uintptr_t base, size_t size)
{
    PlSanRecord key;
    key.base = base;
    key.size = size;
    PlSanRecord **found = tfind(&key, &s->tree, compare_records);
    return found ? *found : NULL;
}

PlSanRecord *pl_san_find(PlSanitizer *s, uintptr_t address)
{
    PlSanRecord **cached = &s->cache[(address >> 4 ^ address >> 10) % PL_SAN_CACHED];
    if (*cached && pl_san_holds(*cached, address, 1))
        return *cached;
    PlSanRecord *record = overlapping(s, address, 1);
    if (!record)
        record = overlapping(s, address - 1, 1);
    return *cached = record ? record : &s->foreign;
}

static PlSanRecord **add_reached(PlSanitizer *s, uintptr_t address, PlSanRecord **tail)
{
    PlSanRecord *record = pl_san_find(s, address);
    if (record->kind == PL_SAN_FOREIGN || record->is_dead || record->reached_in == s->searches)
        return tail;
    record->reached_in = s->searches;
    record->next_reached = NULL;
    *tail = record;
    return &record->next_reached;
}

PlSanRecord *pl_san_reach(PlSanitizer *s, uintptr_t address, size_t most_bytes)
{
    PlSanRecord *first = NULL, **tail = add_reached(s, address, &first);
    for (PlSanRecord *record = first; record; record = record->next_reached) {
        size_t bytes = record->size <= most_bytes ? record->size : 0;
        for (size_t at = 0; at + sizeof address <= bytes; at += sizeof address) {
            memcpy(&address, (char *)record->base + at, sizeof address);
            tail = add_reached(s, address, tail);
        }
    }
    return first;
}

/* Beginning and ending */

static void move_to(PlSanRecords *list, PlSanRecord *record)
{
    if (record->list)
        TAILQ_REMOVE(record->list, record, link);
    TAILQ_INSERT_TAIL(list, record, link);
    record->list = list;
}

static void drop_shadows(PlSanRecord *record)
{
    free(record->defined);
    free(record->cells);
    record->defined = NULL;
    record->cells = NULL;
    record->window = (PlSanWindow){0};
}

static bool is_owned(const PlSanRecord *record)
{
    return record->kind == PL_SAN_HEAP || record->kind == PL_SAN_STACK;
}

/* Stops tracking it. Live heap memory of a module that stands alone now belongs to the caller. */
static void forget(PlSanitizer *s, PlSanRecord *record, bool frees)
{
    tdelete(record, &s->tree, compare_records);
    if (is_owned(record)) {
        if (record->is_dead)
            s->quarantined_bytes -= record->size + OVERHEAD_BYTES;
        else
            s->live_bytes -= record->size;
        if (frees)
            free((void *)record->base);
    }
    drop_shadows(record);
    free(record->initial);
    record->initial = NULL;
    record->kind = PL_SAN_FOREIGN;
    record->base = record->size = 0;
    move_to(&s->spare, record);
}

static PlSanRecord *add_record(PlSanitizer *s, PlSanKind kind, uintptr_t base, size_t size,
                               uint64_t site)
{
    PlSanRecord *record = TAILQ_FIRST(&s->spare);
    if (!record)
        record = pl_san_zeros(s, 1, sizeof *record, site);
    record->owner = s;
    record->base = base;
    record->size = size;
    record->kind = kind;
    record->site = site;
    record->is_dead = false;
    record->flags = 0;
    move_to(kind == PL_SAN_STACK    ? &s->stack
            : kind == PL_SAN_GLOBAL ? &s->globals
                                    : &s->live,
            record);
    pl_san_stop_if(s, !tsearch(record, &s->tree, compare_records), PL_FAULT_OUT_OF_MEMORY, site);
    return record;
}

static void end_life(PlSanitizer *s, PlSanRecord *record, uint64_t site)
{
    drop_shadows(record);
    record->is_dead = true;
    record->death_site = site;
    if (!is_owned(record))
        return;
    while (s->quarantined_bytes > QUARANTINE_BYTES)
        forget(s, TAILQ_FIRST(&s->quarantine), true);
    s->live_bytes -= record->size;
    s->quarantined_bytes += record->size + OVERHEAD_BYTES;
    move_to(&s->quarantine, record);
}

static void forget_all(PlSanitizer *s, PlSanRecords *list, bool frees)
{
    while (!TAILQ_EMPTY(list))
        forget(s, TAILQ_FIRST(list), frees);
}

static void restore_global(PlSanitizer *s, PlSanRecord *global)
{
    drop_shadows(global);
    if (global->initial)
        memcpy((void *)global->base, global->initial, global->size);
    if (global->flags & PL_SAN_UNINITIALISED)
        global->defined = pl_san_zeros(s, global->size, 1, global->site);
}

void pl_san_reset(PlSanitizer *s, bool restores)
{
    if (!s->foreign.owner) {
        s->foreign.owner = s;
        PlSanRecords *lists[] = {&s->live, &s->stack, &s->globals, &s->quarantine, &s->spare};
        for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
            TAILQ_INIT(lists[i]);
    }
    forget_all(s, &s->live, restores);
    forget_all(s, &s->stack, true);
    forget_all(s, &s->quarantine, true);
    s->stack_height = s->nest_depth = 0;
    s->watched_accesses = 0;
    if (!restores || s->keeps_globals)
        return;
    s->clock = 0;
    for (PlSanRecord *global = TAILQ_FIRST(&s->globals); global; global = TAILQ_NEXT(global, link))
        restore_global(s, global);
}

void pl_san_release(PlSanitizer *s)
{
    if (!s->foreign.owner)
        return;
    forget_all(s, &s->globals, false);
    pl_san_reset(s, true);
    for (PlSanRecord *record = TAILQ_FIRST(&s->spare), *next; record; record = next) {
        next = TAILQ_NEXT(record, link);
        free(record);
    }
}

void pl_san_enter(PlSanitizer *s)
{
    if (s->depth++ == 0)
        pl_san_reset(s, false);
}

void pl_san_leave(PlSanitizer *s)
{
    if (s->depth == s->borrower)
        s->borrower = -1;
    if (--s->depth)
        return;
    s->borrower = 0;
    pl_san_reset(s, false);
    memset(s->shared.results, 0, sizeof s->shared.results);
}

/* Buffers that overlap become one allocation. */
void pl_san_borrow(PlSanitizer *s, uintptr_t low, uintptr_t high)
{
    if (!s->borrower)
        s->borrower = s->depth;
    if (s->depth != s->borrower || !low || high < low)
        return;
    for (PlSanRecord *other; (other = overlapping(s, low, high - low)); forget(s, other, false)) {
        if (other->kind != PL_SAN_BORROWED)
            return;
        high = high > other->base + other->size ? high : other->base + other->size;
        low = low < other->base ? low : other->base;
    }
    add_record(s, PL_SAN_BORROWED, low, high - low, 0);
}

void pl_san_global(PlSanitizer *s, void *address, size_t size, int64_t flags, const char *name,
                   uint64_t site)
{
    /* Equal constants may have been merged. */
    if (!size || overlapping(s, (uintptr_t)address, size))
        return;
    PlSanRecord *global = add_record(s, PL_SAN_GLOBAL, (uintptr_t)address, size, site);
    global->flags = (unsigned)flags;
    global->name = name;
    restore_global(s, global);
    if (s->guard && !(flags & PL_SAN_CONSTANT))
        global->initial = memcpy(pl_san_zeros(s, size, 1, site), address, size);
}

/* Allocating. Poison reads as zero, so that runs repeat exactly. */

static PlSanRecord *allocate(PlSanitizer *s, PlSanKind kind, size_t count, size_t size,
                             size_t alignment, uint64_t site)
{
    bool is_too_large = __builtin_mul_overflow(count, size, &size) || size > most_allocated_bytes ||
                        (s->budget.bytes && s->live_bytes + size > (size_t)s->budget.bytes);
    pl_san_stop_if(s, is_too_large, PL_FAULT_OUT_OF_MEMORY, site);
    void *memory;
    if (alignment <= MALLOC_ALIGNMENT) {
        memory = pl_san_zeros(s, size + GAP_BYTES, 1, site);
    } else {
        pl_san_stop_if(s, posix_memalign(&memory, alignment, size + GAP_BYTES),
                       PL_FAULT_OUT_OF_MEMORY, site);
        memset(memory, 0, size);
    }
    /* An external function has freed whatever was here. */
    for (PlSanRecord *stale; (stale = overlapping(s, (uintptr_t)memory, size));)
        forget(s, stale, false);
    s->live_bytes += size;
    PlSanRecord *record = add_record(s, kind, (uintptr_t)memory, size, site);
    record->defined = pl_san_zeros(s, size, 1, site);
    return record;
}

void *pl_san_aligned_alloc(PlSanitizer *s, size_t alignment, size_t size, uint64_t site)
{
    return (void *)allocate(s, PL_SAN_HEAP, 1, size, alignment, site)->base;
}

void *pl_san_malloc(PlSanitizer *s, size_t size, uint64_t site)
{
    return pl_san_aligned_alloc(s, 1, size, site);
}

void *pl_san_calloc(PlSanitizer *s, size_t count, size_t size, uint64_t site)
{
    PlSanRecord *record = allocate(s, PL_SAN_HEAP, count, size, 1, site);
    drop_shadows(record);
    return (void *)record->base;
}

void pl_san_free(PlSanitizer *s, void *memory, uint64_t site)
{
    if (!memory)
        return;
    PlSanRecord *record = pl_san_find(s, (uintptr_t)memory);
    if (record->kind == PL_SAN_FOREIGN && (uintptr_t)memory != global_allocation) {
        free(memory);
        return;
    }
    if (record->kind != PL_SAN_BORROWED &&
        (record->kind != PL_SAN_HEAP || record->base != (uintptr_t)memory))
        pl_san_stop(s, (PlFault){PL_FAULT_BAD_FREE, site, record->site});
    if (record->is_dead)
        pl_san_stop(s, (PlFault){PL_FAULT_DOUBLE_FREE, site, record->death_site});
    end_life(s, record, site);
    /* The caller of a module that stands alone has handed its buffer over. */
    if (record->kind == PL_SAN_BORROWED && !s->guard)
        free(memory);
}

void *pl_san_realloc(PlSanitizer *s, void *memory, size_t size, uint64_t site)
{
    PlSanRecord *old = pl_san_find(s, (uintptr_t)memory);
    if (memory && old->kind == PL_SAN_FOREIGN)
        return realloc(memory, size);
    PlSanRecord *record = allocate(s, PL_SAN_HEAP, 1, size, 1, site);
    size_t kept = old->size < size ? old->size : size;
    pl_san_copy(record, record->base, old, (uintptr_t)memory, kept, site);
    if (memory)
        memcpy((void *)record->base, memory, kept);
    pl_san_free(s, memory, site);
    return (void *)record->base;
}

/* Stack memory comes from the heap too, so that its address outlives its scope. */
void *pl_san_alloca(PlSanitizer *s, size_t count, size_t size, size_t alignment, uint64_t site)
{
    PlSanRecord *record = allocate(s, PL_SAN_STACK, count, size, alignment, site);
    s->stack_height++;
    return (void *)record->base;
}

uintptr_t pl_san_stack_save(PlSanitizer *s)
{
    return s->stack_height;
}

void pl_san_stack_restore(PlSanitizer *s, uintptr_t height, uint64_t site)
{
    for (; s->stack_height > height; s->stack_height--)
        end_life(s, TAILQ_LAST(&s->stack, PlSanRecords), site);
}
