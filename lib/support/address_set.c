/* Sets of addresses. */
#include "support/address_set.h"

enum { ALIGNMENT = 8, WORDS_PER_PAGE = 32, PAGE_BYTES = ALIGNMENT * 64 * WORDS_PER_PAGE };

bool pl_address_set_add(PlAddressSet *set, const void *address)
{
    size_t offset = (uintptr_t)address % PAGE_BYTES, bit = offset / ALIGNMENT;
    const void *page = (const void *)((uintptr_t)address - offset + 1);
    size_t end = (uintptr_t)pl_map_get(&set->pages, page);
    if (!end) {
        end = set->words.len + WORDS_PER_PAGE;
        PL_VEC_AT(set->words, end - 1) = 0;
        pl_map_set(&set->pages, page, (void *)end);
    }
    uint64_t *word = &set->words.items[end - WORDS_PER_PAGE + bit / 64], mask = 1ULL << bit % 64;
    bool is_new = !(*word & mask);
    *word |= mask;
    return is_new;
}

void pl_address_set_free(PlAddressSet *set)
{
    pl_map_free(&set->pages);
    pl_vec_free(&set->words);
}
