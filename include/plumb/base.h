/** What every other header builds on: status codes, strings, and the handles' names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
#define PL_BEGIN_API                                                                               \
    extern "C" {                                                                                   \
    _Pragma("GCC visibility push(default)")
#define PL_END_API                                                                                 \
    _Pragma("GCC visibility pop")                                                                  \
    }
#else
#define PL_BEGIN_API _Pragma("GCC visibility push(default)")
#define PL_END_API _Pragma("GCC visibility pop")
#endif

#define PL_VERSION "0.1.0"

#define PL_NODISCARD __attribute__((warn_unused_result))
#define PL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
/** Marks a result that the caller must release. Every other pointer is borrowed. */
#define PL_OWNED

#define PL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PL_JOIN_TOKENS(a, b) a##b
#define PL_JOIN(a, b) PL_JOIN_TOKENS(a, b)

PL_BEGIN_API

/** PL_FAILED means that an error has already reached the context's diagnostic handler. */
typedef enum PlStatus { PL_OK, PL_FAILED } PlStatus;

#define PL_TRY(call)                                                                               \
    do {                                                                                           \
        if ((call) != PL_OK)                                                                       \
            return PL_FAILED;                                                                      \
    } while (0)

/** Borrowed bytes, not necessarily followed by a NUL. */
typedef struct PlStr {
    const char *data;
    size_t len;
} PlStr;

/** The two arguments that "%.*s" takes. */
#define PL_FMT(str) (int)(str).len, (str).data

static inline PlStr pl_str_of(const char *data, size_t len)
{
    PlStr str = {data, len};
    return str;
}

static inline PlStr pl_str(const char *text)
{
    return pl_str_of(text, strlen(text));
}

static inline bool pl_str_eq(PlStr a, PlStr b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static inline bool pl_str_is(PlStr str, const char *text)
{
    return pl_str_eq(str, pl_str(text));
}

static inline bool pl_str_starts_with(PlStr str, const char *prefix)
{
    size_t len = strlen(prefix);
    return str.len >= len && memcmp(str.data, prefix, len) == 0;
}

static inline PlStr pl_str_drop(PlStr str, size_t count)
{
    return pl_str_of(str.data + count, str.len - count);
}

/** Orders by bytes, as strcmp does. */
int pl_str_compare(PlStr a, PlStr b);
/** Removes blanks and line ends from both ends. */
PlStr pl_str_trim(PlStr str);
/** Returns what precedes the first `separator`, or all of `*rest`, and steps `*rest` past it. */
PlStr pl_str_split(PlStr *rest, char separator);
/** Reads a whole decimal or 0x integer with an optional sign. */
bool pl_str_to_int(PlStr str, int64_t *value);
/** Reads a whole number as C does, whatever the locale. */
bool pl_str_to_double(PlStr str, double *value);
/** Whether `str` is one of `choices`, which are written "a|b". */
bool pl_str_is_one_of(PlStr str, const char *choices);

typedef struct PlContext PlContext;
typedef struct PlModule PlModule;
typedef struct PlOp PlOp;
typedef struct PlValue PlValue;
typedef struct PlBlock PlBlock;
typedef struct PlRegion PlRegion;
typedef struct PlBuilder PlBuilder;
typedef struct PlRewriter PlRewriter;
typedef struct PlParser PlParser;
typedef struct PlPrinter PlPrinter;

/* Interned in a context: immutable, equal exactly when the pointers are, and valid for as long as
 * the context is. Any thread may create them. */
typedef const struct PlTypeStorage PlType;
typedef const struct PlAttrStorage PlAttr;
typedef const struct PlExprStorage PlExpr;

PL_END_API
