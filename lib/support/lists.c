#include "support/lists.h"

#include <stdlib.h>

PlInts pl_iota(int64_t start, int64_t count)
{
    PlInts numbers = PL_ZEROS(PlInts, count);
    PL_EACH (i, numbers)
        numbers.data[i] = start + i;
    return numbers;
}

PlInts pl_inverse_permutation(PlInts permutation)
{
    PlInts inverse = PL_ZEROS(PlInts, permutation.len);
    PL_EACH (i, permutation)
        inverse.data[permutation.data[i]] = i;
    return inverse;
}

bool pl_ints_contain(PlInts list, int64_t item)
{
    PL_EACH (i, list)
        if (list.data[i] == item)
            return true;
    return false;
}

static int compare_ints(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

void pl_sort_ints(PlInts list)
{
    if (list.len > 1)
        qsort(list.data, list.len, sizeof *list.data, compare_ints);
}

PlValues pl_values_prepend(PlValue *first, PlValues rest)
{
    PlValues values = {0};
    PL_PUSH(values, first);
    PL_EXTEND(values, rest);
    return values;
}
