/* Making and searching short lists. Results are in scratch memory. */
#pragma once

#include "plumb/memory.h"

/* `count` numbers from `start` up. */
PlInts pl_iota(int64_t start, int64_t count);
PlInts pl_inverse_permutation(PlInts permutation);
bool pl_ints_contain(PlInts list, int64_t item);
void pl_sort_ints(PlInts list);
PlValues pl_values_prepend(PlValue *first, PlValues rest);
