/* Numbers are read and written alike, whatever locale the host program has set. */
#pragma once

#include "plumb/base.h"

#include <locale.h>

static inline void pl_locale_restore(const locale_t *previous)
{
    freelocale(uselocale(*previous));
}

/* The calling thread has the "C" locale until the enclosing block ends. */
#define PL_C_LOCALE_SCOPE                                                                          \
    __attribute__((cleanup(pl_locale_restore), unused)) const locale_t PL_JOIN(                    \
        outer_locale_, __LINE__) = uselocale(newlocale(LC_ALL_MASK, "C", NULL))
