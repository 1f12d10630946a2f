/* The heap, arenas and scratch memory. */
#include "plumb/memory.h"
#include "support/c_locale.h"
#include "support/poison.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_CHUNK = 1000, FIRST_SCRATCH_CHUNK = 64 * 1024, LARGEST_CHUNK = 1024 * 1024 };

typedef struct PlArenaChunk {
    struct PlArenaChunk *previous;
    /* Its own bytes, and those of all chunks up to it. */
    size_t size, total;
    char bytes[];
} Chunk;

static void *or_abort(void *memory)
{
    if (!memory) {
        fputs("plumb: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *pl_alloc(size_t count, size_t size)
{
    return or_abort(calloc(count ? count : 1, size));
}

void *pl_realloc(void *memory, size_t count, size_t size)
{
    return or_abort(reallocarray(memory, count ? count : 1, size));
}

static Chunk *take_spare(PlArena *arena, size_t bytes)
{
    while (arena->spare) {
        Chunk *chunk = arena->spare;
        arena->spare = chunk->previous;
        if (chunk->size >= bytes)
            return chunk;
        free(chunk);
    }
    return NULL;
}

__attribute__((noinline)) static void add_chunk(PlArena *arena, size_t bytes)
{
    size_t total = arena->chunk ? arena->chunk->total : 0;
    Chunk *chunk = take_spare(arena, bytes);
    if (!chunk) {
        size_t usual = SMALLEST_CHUNK + total / 16 * 8;
        size_t size = PL_MAX(bytes, PL_MIN(usual, LARGEST_CHUNK));
        chunk = pl_realloc(NULL, sizeof(Chunk) + size, 1);
        chunk->size = size;
        PL_POISON(chunk->bytes, size);
    }
    chunk->previous = arena->chunk;
    chunk->total = total + chunk->size;
    arena->chunk = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + chunk->size;
}

void *pl_arena_alloc(PlArena *arena, size_t bytes)
{
    size_t rounded = (bytes + 7 + PL_RED_ZONE) & ~(size_t)7;
    if ((uintptr_t)arena->end - (uintptr_t)arena->next <= rounded)
        add_chunk(arena, rounded);
    char *memory = arena->next;
    arena->next += rounded;
    PL_UNPOISON(memory, bytes);
    return memory;
}

void *pl_arena_copy(PlArena *arena, const void *data, size_t bytes)
{
    char *copy = pl_arena_alloc(arena, bytes + 1);
    if (bytes)
        memcpy(copy, data, bytes);
    copy[bytes] = '\0';
    return copy;
}

PlArenaMark pl_arena_mark(const PlArena *arena)
{
    return (PlArenaMark){arena->chunk, arena->next};
}

void pl_arena_rewind(PlArena *arena, PlArenaMark mark)
{
    if (arena->chunk == mark.chunk) {
        PL_POISON(mark.next, (uintptr_t)arena->next - (uintptr_t)mark.next);
        arena->next = mark.next;
        return;
    }
    while (arena->chunk != mark.chunk) {
        Chunk *chunk = arena->chunk;
        arena->chunk = chunk->previous;
        if (chunk->size > LARGEST_CHUNK) {
            free(chunk);
            continue;
        }
        PL_POISON(chunk->bytes, chunk->size);
        chunk->previous = arena->spare;
        arena->spare = chunk;
    }
    arena->next = mark.next;
    arena->end = mark.chunk ? mark.chunk->bytes + mark.chunk->size : NULL;
    PL_POISON(arena->next, (uintptr_t)arena->end - (uintptr_t)arena->next);
}

static void free_chunks(Chunk *chunk)
{
    while (chunk) {
        Chunk *previous = chunk->previous;
        free(chunk);
        chunk = previous;
    }
}

void pl_arena_free(PlArena *arena)
{
    free_chunks(arena->chunk);
    free_chunks(arena->spare);
    *arena = (PlArena){0};
}

static _Thread_local PlArena scratch;
static pthread_key_t scratch_key;

static void free_scratch(void *arena)
{
    pl_arena_free(arena);
}

static void create_scratch_key(void)
{
    pthread_key_create(&scratch_key, free_scratch);
}

__attribute__((noinline)) static void start_scratch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_scratch_key);
    pthread_setspecific(scratch_key, &scratch);
    add_chunk(&scratch, FIRST_SCRATCH_CHUNK);
}

PlArena *pl_scratch(void)
{
    if (!scratch.chunk)
        start_scratch();
    return &scratch;
}

void pl_scratch_rewind(const PlArenaMark *mark)
{
    pl_arena_rewind(&scratch, *mark);
}

void *pl_scratch_alloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        or_abort(NULL);
    return memset(pl_arena_alloc(pl_scratch(), bytes), 0, bytes);
}

const char *pl_scratch_vformat(const char *format, va_list args)
{
    PL_C_LOCALE_SCOPE;
    va_list again;
    va_copy(again, args);
    int len = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = (size_t)PL_MAX(len, 0) + 1;
    char *text = pl_scratch_alloc(size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

const char *pl_scratch_format(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = pl_scratch_vformat(format, args);
    va_end(args);
    return text;
}

const char *pl_scratch_cstr(PlStr str)
{
    return pl_arena_copy(pl_scratch(), str.data, str.len);
}

void *pl_list_grow(const void *data, uint32_t len, uint32_t *cap, size_t item_size)
{
    if (len > UINT32_MAX / 2)
        or_abort(NULL);
    *cap = PL_MAX(len * 2, 6);
    void *grown = pl_arena_alloc(pl_scratch(), *cap * item_size);
    return len ? memcpy(grown, data, len * item_size) : grown;
}
