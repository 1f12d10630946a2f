/* The runtime of sanitized code. Built objects embed this folder, so it uses only the C library.
 *
 * A site is a PlLoc under the JIT, and otherwise the address of the text "file:line:column". */
#pragma once

#include "plumb/fault.h"
#include "support/sanitizer_abi.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/queue.h>

/* Weak when embedded, so that several objects can be linked together. */
#ifndef PL_SAN
#define PL_SAN
#endif

typedef enum PlSanKind {
    /* Memory of which nothing is known, and in which nothing is tracked. */
    PL_SAN_FOREIGN,
    PL_SAN_HEAP,
    PL_SAN_STACK,
    PL_SAN_GLOBAL,
    /* An argument's buffer. */
    PL_SAN_BORROWED,
} PlSanKind;

typedef enum PlSanAccess { PL_SAN_READ, PL_SAN_WRITE, PL_SAN_UPDATE, PL_SAN_ACCESSES } PlSanAccess;

typedef struct PlSanitizer PlSanitizer;
typedef TAILQ_HEAD(PlSanRecords, PlSanRecord) PlSanRecords;

/* An allocation. Records are reused and never freed in a run, as code may hold a stale one. */
typedef struct PlSanRecord {
    PlSanWindow window;
    PlSanitizer *owner;
    uintptr_t base;
    size_t size;
    /* A byte for each of its own, which is 0 for poison. NULL if none is. */
    uint8_t *defined;
    PlSanKind kind;
    bool is_dead, has_window;
    uint64_t site, death_site;
    /* For each run of `1 << cell_shift` bytes, who touched it in a parallel loop. */
    struct PlSanCell *cells;
    unsigned cell_shift;
    /* For a global: its PlSanGlobalFlags, and under the JIT its name and first contents. */
    unsigned flags;
    const char *name;
    void *initial;
    PlSanRecords *list;
    TAILQ_ENTRY(PlSanRecord) link;
    struct PlSanRecord *next_with_window, *next_reached;
    uint64_t reached_in;
} PlSanRecord;

enum { PL_SAN_CACHED = 64, PL_SAN_MAX_NEST = 64, PL_SAN_TEXT_BYTES = 1024 };

/* A mark is these bytes, which no UTF-8 has, and then '1' for poison or else '0'. */
#define PL_SAN_MARK "\xf5\xfe\xf7"

struct PlSanitizer {
    PlSanShared shared;
    /* Where a fault goes. Without it, a fault is printed and ends the process. */
    jmp_buf *guard;
    PlFault fault;
    PlRunBudget budget;
    uintptr_t stack_limit;
    uint64_t printed_poison_at;
    /* Ahead of a call that may print poison, print a mark for each of its numbers. */
    bool marks_numbers;
    /* No reset gives them their first contents back. */
    bool keeps_globals;
    /* How many calls of public functions are under way. Only the first that has buffers borrows
     * them: `borrower` is its depth, 0 before it and -1 after it. */
    int64_t depth, borrower;

    /* Records by address, as a tsearch() tree with a cache before it. */
    void *tree;
    PlSanRecord *cache[PL_SAN_CACHED], foreign, *first_with_window;
    /* Dead allocations wait in quarantine, so that their addresses stay recognisable. */
    PlSanRecords live, stack, globals, quarantine, spare;
    size_t stack_height, live_bytes, quarantined_bytes;
    uint64_t searches;

    /* The parallel loops under way: when each began, and when its current turn did. */
    struct {
        uint32_t start, turn;
    } nest[PL_SAN_MAX_NEST];
    uint32_t nest_depth, clock;
    int64_t watched_accesses;
};

_Static_assert(sizeof(PlSanitizer) <= PL_SAN_STATE_BYTES, "modules must reserve enough");

/* faults.c */

PL_SAN _Noreturn void pl_san_stop(PlSanitizer *s, PlFault fault);
/* Writes what happened into `text`, and returns what happened at the other site. */
PL_SAN const char *pl_san_describe(const PlFault *fault, char text[PL_SAN_TEXT_BYTES]);
PL_SAN void pl_san_stop_if(PlSanitizer *s, int64_t condition, int64_t kind, uint64_t site);
/* `rank` pairs of int64_t follow: an index and a size, or else two numbers that must be equal. */
PL_SAN void pl_san_compare(PlSanitizer *s, int64_t kind, uint64_t site, int64_t rank, ...);
PL_SAN void pl_san_spend(PlSanitizer *s, int64_t fuel, uint64_t site);
PL_SAN void pl_san_print_if(PlSanitizer *s, int64_t is_poison, uint64_t site);

/* records.c */

/* Forgets all but the globals, which get their first contents back if `restores`. */
PL_SAN void pl_san_reset(PlSanitizer *s, bool restores);
PL_SAN void pl_san_release(PlSanitizer *s);
/* The allocation that holds `address` or ends there, or else the foreign record. */
PL_SAN PlSanRecord *pl_san_find(PlSanitizer *s, uintptr_t address);
/* Lists, through `next_reached`, the allocations that `address` leads to and that the current
 * search has not met. Pointers are looked for in those of at most `most_bytes`. */
PL_SAN PlSanRecord *pl_san_reach(PlSanitizer *s, uintptr_t address, size_t most_bytes);
PL_SAN void *pl_san_zeros(PlSanitizer *s, size_t count, size_t size, uint64_t site);
/* Around each call from outside a module that stands alone. */
PL_SAN void pl_san_enter(PlSanitizer *s);
PL_SAN void pl_san_leave(PlSanitizer *s);
PL_SAN void pl_san_borrow(PlSanitizer *s, uintptr_t low, uintptr_t high);
PL_SAN void pl_san_global(PlSanitizer *s, void *address, size_t size, int64_t flags,
                          const char *name, uint64_t site);
PL_SAN void *pl_san_malloc(PlSanitizer *s, size_t size, uint64_t site);
PL_SAN void *pl_san_calloc(PlSanitizer *s, size_t count, size_t size, uint64_t site);
PL_SAN void *pl_san_aligned_alloc(PlSanitizer *s, size_t alignment, size_t size, uint64_t site);
PL_SAN void *pl_san_realloc(PlSanitizer *s, void *memory, size_t size, uint64_t site);
PL_SAN void pl_san_free(PlSanitizer *s, void *memory, uint64_t site);
PL_SAN void *pl_san_alloca(PlSanitizer *s, size_t count, size_t size, size_t alignment,
                           uint64_t site);
PL_SAN uintptr_t pl_san_stack_save(PlSanitizer *s);
PL_SAN void pl_san_stack_restore(PlSanitizer *s, uintptr_t height, uint64_t site);

/* accesses.c. Bit i of a mask is for the lane at `address + i * lane_bytes`. */

/* Returns the mask of the active lanes that are poison. */
PL_SAN uint64_t pl_san_load(PlSanRecord *record, uintptr_t address, uint64_t lane_bytes,
                            uint64_t active, uint64_t site);
PL_SAN void pl_san_store(PlSanRecord *record, uintptr_t address, uint64_t lane_bytes,
                         uint64_t active, uint64_t poison, uint64_t site);
PL_SAN void pl_san_copy(PlSanRecord *to_record, uintptr_t to, PlSanRecord *from_record,
                        uintptr_t from, size_t bytes, uint64_t site);
PL_SAN void pl_san_fill(PlSanRecord *record, uintptr_t address, size_t bytes, int64_t is_poison,
                        uint64_t site);
/* Makes stack memory as good as newly allocated. */
PL_SAN void pl_san_renew(PlSanRecord *record, uint64_t site);
/* An external function gets this pointer, and may write whatever it leads to. */
PL_SAN void pl_san_escape(PlSanitizer *s, uintptr_t address);
/* What runner functions do with memrefs. A negative rank means an unranked memref's address. */
PL_SAN void pl_san_print_memref(PlSanitizer *s, size_t element_bytes, int64_t rank,
                                const int64_t *descriptor, uint64_t site);
PL_SAN void pl_san_copy_memref(PlSanitizer *s, size_t element_bytes, const int64_t *from,
                               const int64_t *to, uint64_t site);

/* races.c */

PL_SAN void pl_san_parallel_begin(PlSanitizer *s);
PL_SAN void pl_san_parallel_turn(PlSanitizer *s);
PL_SAN void pl_san_parallel_end(PlSanitizer *s);
PL_SAN void pl_san_watch(PlSanRecord *record, size_t offset, size_t bytes, PlSanAccess access,
                         uint64_t site);

static inline bool pl_san_is_watching(const PlSanitizer *s)
{
    return s->nest_depth && !(s->shared.events & PL_EVENT_RACES_SKIPPED);
}

/* Whether the bytes are all inside the allocation. */
static inline bool pl_san_holds(const PlSanRecord *record, uintptr_t address, size_t bytes)
{
    size_t offset = address - record->base;
    return offset <= record->size && bytes <= record->size - offset;
}

static inline bool pl_san_holds_poison(const PlSanRecord *record, size_t offset, size_t bytes)
{
    return record->defined && memchr(record->defined + offset, 0, bytes);
}
