#include "support/lists.h"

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

PlValues pl_values_prepend(PlValue *first, PlValues rest)
{
    PlValues values = {0};
    PL_PUSH(values, first);
    PL_EXTEND(values, rest);
    return values;
}
