/* A set of addresses that are multiples of 8. It keeps one bit for each, by page, so that ops which
 * were created together are marked without a cache miss each. */
#pragma once

#include "support/vec.h"

/* A zeroed set is empty and ready. */
typedef struct PlAddressSet {
    /* From a page to the end of its words. */
    PlMap pages;
    PL_VEC(uint64_t) words;
} PlAddressSet;

/* False if it was there already. */
bool pl_address_set_add(PlAddressSet *set, const void *address);
void pl_address_set_free(PlAddressSet *set);
