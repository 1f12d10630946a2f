/* Finding races between the turns of parallel loops, which run one after another.
 *
 * A clock ticks at each turn. An earlier access could have run beside the present one exactly if it
 * was made after some loop under way began, and before that loop's current turn did. */
#include "runtime/sanitizer/sanitizer.h"

#include <stdlib.h>

enum { WIDEST_CELL_SHIFT = 6 };

/* For each PlSanAccess, one that is as likely as any to race with what comes later. */
typedef struct PlSanCell {
    uint32_t times[PL_SAN_ACCESSES];
    uint64_t sites[PL_SAN_ACCESSES];
} PlSanCell;

static uint32_t tick(PlSanitizer *s)
{
    if (s->clock == UINT32_MAX)
        s->shared.events |= PL_EVENT_RACES_SKIPPED;
    return ++s->clock;
}

void pl_san_parallel_begin(PlSanitizer *s)
{
    if (s->nest_depth < PL_SAN_MAX_NEST)
        s->nest[s->nest_depth].start = s->nest[s->nest_depth].turn = tick(s);
    s->nest_depth++;
    for (PlSanRecord *record; pl_san_is_watching(s) && (record = s->first_with_window);) {
        record->window = (PlSanWindow){0};
        record->has_window = false;
        s->first_with_window = record->next_with_window;
    }
}

void pl_san_parallel_turn(PlSanitizer *s)
{
    if (s->nest_depth <= PL_SAN_MAX_NEST)
        s->nest[s->nest_depth - 1].turn = tick(s);
}

void pl_san_parallel_end(PlSanitizer *s)
{
    s->nest_depth--;
}

static inline bool is_concurrent(const PlSanitizer *s, uint32_t time)
{
    for (uint32_t i = 0; i < s->nest_depth && i < PL_SAN_MAX_NEST && time >= s->nest[i].start; i++)
        if (time < s->nest[i].turn)
            return true;
    return false;
}

/* Makes the cells narrow enough that an access covers whole ones. */
static void fit_cells(PlSanRecord *record, size_t offset, size_t bytes, uint64_t site)
{
    unsigned shift = __builtin_ctzll(offset | bytes | 1U << WIDEST_CELL_SHIFT);
    if (record->cells && record->cell_shift <= shift)
        return;
    size_t count = record->size >> shift;
    PlSanCell *cells = pl_san_zeros(record->owner, count + 1, sizeof *cells, site);
    for (size_t i = 0; record->cells && i < count; i++)
        cells[i] = record->cells[i >> (record->cell_shift - shift)];
    free(record->cells);
    record->cells = cells;
    record->cell_shift = shift;
}

void pl_san_watch(PlSanRecord *record, size_t offset, size_t bytes, PlSanAccess access,
                  uint64_t site)
{
    PlSanitizer *s = record->owner;
    if (++s->watched_accesses == s->budget.race_accesses)
        s->shared.events |= PL_EVENT_RACES_SKIPPED;
    fit_cells(record, offset, bytes, site);
    for (size_t at = offset; at < offset + bytes; at += (size_t)1 << record->cell_shift) {
        PlSanCell *cell = &record->cells[at >> record->cell_shift];
        for (PlSanAccess other = 0; other < PL_SAN_ACCESSES; other++)
            if ((other != access || access == PL_SAN_WRITE) && is_concurrent(s, cell->times[other]))
                pl_san_stop(s, (PlFault){PL_FAULT_RACE, site, cell->sites[other], .rank = 1,
                                         .index = {(int64_t)at}, .shape = {(int64_t)record->size}});
        if (!is_concurrent(s, cell->times[access])) {
            cell->times[access] = s->clock;
            cell->sites[access] = site;
        }
    }
}
