/** Arenas, scratch memory, lists, text buffers and maps. Running out of memory aborts. */
#pragma once

#include "plumb/base.h"

#include <stdarg.h>

PL_BEGIN_API

/** Zeroed heap memory that is never NULL. Release it with free(). */
PL_OWNED void *pl_alloc(size_t count, size_t size);
PL_OWNED void *pl_realloc(void *memory, size_t count, size_t size);

/** A bump allocator. A zeroed arena is empty and ready. */
typedef struct PlArena {
    char *next, *end;
    struct PlArenaChunk *chunk, *spare;
} PlArena;

typedef struct PlArenaMark {
    struct PlArenaChunk *chunk;
    char *next;
} PlArenaMark;

/** Uninitialised memory, aligned to 8 bytes. */
void *pl_arena_alloc(PlArena *arena, size_t bytes);
/** A copy that is followed by a NUL. */
void *pl_arena_copy(PlArena *arena, const void *data, size_t bytes);
PlArenaMark pl_arena_mark(const PlArena *arena);
void pl_arena_rewind(PlArena *arena, PlArenaMark mark);
void pl_arena_free(PlArena *arena);

/** The calling thread's scratch arena.
 *
 * Scratch memory lasts until the innermost PL_SCRATCH_SCOPE ends. Plumb opens a scope around every
 * hook, pattern and pass that it calls, so these allocate freely and release nothing. A function
 * that returns scratch memory opens no scope; a loop that would pile it up opens one per turn.
 */
PlArena *pl_scratch(void);
void pl_scratch_rewind(const PlArenaMark *mark);
/** Zeroed scratch memory. */
void *pl_scratch_alloc(size_t count, size_t size);
const char *pl_scratch_format(const char *format, ...) PL_PRINTF(1);
const char *pl_scratch_vformat(const char *format, va_list args);
/** `str` with a NUL after it. */
const char *pl_scratch_cstr(PlStr str);

#define PL_SCRATCH_SCOPE                                                                           \
    __attribute__((cleanup(pl_scratch_rewind), unused)) const PlArenaMark PL_JOIN(                 \
        scratch_mark_, __LINE__) = pl_arena_mark(pl_scratch())
#define PL_SCRATCH(Type, count) ((Type *)pl_scratch_alloc(count, sizeof(Type)))

/** A list passed by value. With `cap` 0 it only views its items; PL_PUSH moves them to scratch
 * memory, so never push inside a scope that the list must outlive. */
#define PL_LIST(Type)                                                                              \
    struct {                                                                                       \
        Type *data;                                                                                \
        uint32_t len, cap;                                                                         \
    }

typedef PL_LIST(int64_t) PlInts;
typedef PL_LIST(PlStr) PlStrs;
typedef PL_LIST(PlType *) PlTypes;
typedef PL_LIST(PlAttr *) PlAttrs;
typedef PL_LIST(PlExpr *) PlExprs;
typedef PL_LIST(PlValue *) PlValues;
typedef PL_LIST(PlBlock *) PlBlocks;
typedef PL_LIST(PlRegion *) PlRegions;
typedef PL_LIST(PlOp *) PlOps;

void *pl_list_grow(const void *data, uint32_t len, uint32_t *cap, size_t item_size);

#define PL_PUSH(list, ...)                                                                         \
    do {                                                                                           \
        __typeof__(*(list).data) pushed_ = __VA_ARGS__;                                            \
        if ((list).len >= (list).cap)                                                              \
            (list).data = (__typeof__((list).data))pl_list_grow((list).data, (list).len,           \
                                                                &(list).cap, sizeof pushed_);      \
        (list).data[(list).len++] = pushed_;                                                       \
    } while (0)

#define PL_EXTEND(list, more)                                                                      \
    do {                                                                                           \
        const __typeof__(more) more_ = more;                                                       \
        for (uint32_t at_ = 0; at_ < more_.len; at_++)                                             \
            PL_PUSH(list, more_.data[at_]);                                                        \
    } while (0)

/** Counts `index` through a list. */
#define PL_EACH(index, list) for (uint32_t index = 0; index < (list).len; index++)

/** A view of `count` items from `start` on. */
#define PL_SLICE(list, start, count)                                                               \
    ((__typeof__(list)){(count) ? (list).data + (start) : NULL, (uint32_t)(count), 0})
/** `count` zeroed items in scratch memory: PL_ZEROS(PlValues, rank). */
#define PL_ZEROS(List, count)                                                                      \
    ((List){(__typeof__(((List *)0)->data))pl_scratch_alloc(count, sizeof *((List *)0)->data),     \
            (uint32_t)(count), 0})

/** The items whose flag is not set, in scratch memory. */
#define PL_WITHOUT(list, is_dropped)                                                               \
    __extension__({                                                                                \
        const __typeof__(list) all_ = list;                                                        \
        __auto_type kept_ = PL_SLICE(all_, 0, 0);                                                  \
        PL_EACH (at_, all_)                                                                        \
            if (!(is_dropped)[at_])                                                                \
                PL_PUSH(kept_, all_.data[at_]);                                                    \
        kept_;                                                                                     \
    })

/* Literal lists, which last until the enclosing block ends. */
#define PL_LITERAL(List, Type, ...)                                                                \
    ((List){(Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}) / sizeof(Type), 0})
#define PL_INTS(...) PL_LITERAL(PlInts, int64_t, __VA_ARGS__)
#define PL_TYPES(...) PL_LITERAL(PlTypes, PlType *, __VA_ARGS__)
#define PL_ATTRS(...) PL_LITERAL(PlAttrs, PlAttr *, __VA_ARGS__)
#define PL_EXPRS(...) PL_LITERAL(PlExprs, PlExpr *, __VA_ARGS__)
#define PL_VALUES(...) PL_LITERAL(PlValues, PlValue *, __VA_ARGS__)
#define PL_BLOCKS(...) PL_LITERAL(PlBlocks, PlBlock *, __VA_ARGS__)

/** Whether two lists of integers or handles hold the same items. */
#define PL_LIST_EQ(a, b)                                                                           \
    ((a).len == (b).len &&                                                                         \
     ((a).len == 0 || memcmp((a).data, (b).data, (a).len * sizeof *(a).data) == 0))

/** Growable text on the heap. A zeroed buffer is empty and ready. */
typedef struct PlBuf {
    char *data;
    size_t len, cap;
} PlBuf;

/** Makes room for `extra` more bytes. */
void pl_buf_grow(PlBuf *buf, size_t extra);
void pl_buf_printf(PlBuf *buf, const char *format, ...) PL_PRINTF(2);
void pl_buf_int(PlBuf *buf, int64_t value);
/** The text, NUL-terminated, until the buffer next changes. */
const char *pl_buf_cstr(PlBuf *buf);
void pl_buf_free(PlBuf *buf);

/** Frees a local buffer when it goes out of scope: `PL_AUTO_BUF PlBuf text = {0};` */
#define PL_AUTO_BUF __attribute__((cleanup(pl_buf_free)))

static inline void pl_buf_add(PlBuf *buf, PlStr text)
{
    if (buf->cap - buf->len <= text.len)
        pl_buf_grow(buf, text.len);
    if (text.len)
        memcpy(buf->data + buf->len, text.data, text.len);
    buf->len += text.len;
}

static inline void pl_buf_text(PlBuf *buf, const char *text)
{
    pl_buf_add(buf, pl_str(text));
}

static inline void pl_buf_char(PlBuf *buf, char c)
{
    pl_buf_add(buf, pl_str_of(&c, 1));
}

static inline PlStr pl_buf_str(const PlBuf *buf)
{
    return pl_str_of(buf->data, buf->len);
}

/** A hash table from addresses to addresses. A zeroed one is empty and ready. It cannot be
 * iterated, so that addresses never influence output. */
typedef struct PlMap {
    struct PlMapEntry *entries;
    size_t len, cap;
} PlMap;

/** NULL if `key` is absent. */
void *pl_map_get(const PlMap *map, const void *key);
void pl_map_set(PlMap *map, const void *key, const void *value);
void pl_map_free(PlMap *map);

/** Frees a local map when it goes out of scope: `PL_AUTO_MAP PlMap mapping = {0};` */
#define PL_AUTO_MAP __attribute__((cleanup(pl_map_free)))

PL_END_API
