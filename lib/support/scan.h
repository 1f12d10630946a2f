/* Stepping through the short texts that need no lexer, such as pipelines and array literals. */
#pragma once

#include "plumb/base.h"

/* Steps `*rest` past `prefix` if it starts with that. */
static inline bool pl_str_take(PlStr *rest, const char *prefix)
{
    if (!pl_str_starts_with(*rest, prefix))
        return false;
    *rest = pl_str_drop(*rest, strlen(prefix));
    return true;
}

/* The same after trimming `*rest`, which stays trimmed either way. */
static inline bool pl_str_accept(PlStr *rest, const char *token)
{
    *rest = pl_str_trim(*rest);
    return pl_str_take(rest, token);
}
