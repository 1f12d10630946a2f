#include "support/pack.h"

#include "plumb/memory.h"
#include "support/poison.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { SLAB_BYTES = 64 * 1024, LARGEST_SHARED = SLAB_BYTES / 8 };

typedef struct Slab {
    /* Its pieces, and the thread that is filling it. */
    atomic_size_t holders;
    char bytes[];
} Slab;

/* A stretch of one slab that belongs to one pack. */
typedef struct PlPiece {
    struct PlPiece *previous;
    Slab *slab;
    char *end;
    char bytes[];
} Piece;

/* A slab that a thread is filling, and the last piece in it, which alone can grow. */
typedef struct Lane {
    Slab *slab;
    Piece *piece;
    char *next, *end;
} Lane;

/* A slab lasts as long as any of its pieces, so these should end together. What is added to a pack
 * after a break is often thrown away with it in favour of a fresh copy. */
static _Thread_local Lane lasting, fresh, resumed;
static pthread_key_t lanes_key;

static Slab *create_slab(size_t bytes, size_t holders)
{
    Slab *slab = pl_realloc(NULL, sizeof *slab + bytes, 1);
    atomic_init(&slab->holders, holders);
    PL_POISON(slab->bytes, bytes);
    return slab;
}

static void let_go(Slab *slab)
{
    if (slab && atomic_fetch_sub(&slab->holders, 1) == 1)
        free(slab);
}

static void close_lanes(void *unused)
{
    let_go(lasting.slab);
    let_go(fresh.slab);
    let_go(resumed.slab);
    lasting = fresh = resumed = (Lane){0};
}

static void create_lanes_key(void)
{
    pthread_key_create(&lanes_key, close_lanes);
}

static void fill_new_slab(Lane *lane)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_lanes_key);
    pthread_setspecific(lanes_key, lane);
    let_go(lane->slab);
    Slab *slab = create_slab(SLAB_BYTES, 1);
    *lane = (Lane){slab, NULL, slab->bytes, slab->bytes + SLAB_BYTES};
}

static size_t room_in(const Lane *lane)
{
    return (uintptr_t)lane->end - (uintptr_t)lane->next;
}

static Piece *add_piece(PlPack *pack, Slab *slab, char *start, size_t bytes)
{
    Piece *piece = (Piece *)start;
    PL_UNPOISON(piece, sizeof *piece);
    *piece = (Piece){pack->last, slab, piece->bytes + bytes};
    atomic_fetch_add(&slab->holders, 1);
    return pack->last = piece;
}

__attribute__((noinline)) static char *alloc_in_new_piece(PlPack *pack, Lane *lane, size_t bytes)
{
    if (bytes > LARGEST_SHARED) {
        Slab *own = create_slab(sizeof(Piece) + bytes, 0);
        return add_piece(pack, own, own->bytes, bytes)->bytes;
    }
    if (room_in(lane) < sizeof(Piece) + bytes)
        fill_new_slab(lane);
    lane->piece = add_piece(pack, lane->slab, lane->next, bytes);
    lane->next = lane->piece->end;
    return lane->piece->bytes;
}

void *pl_pack_alloc(PlPack *pack, size_t bytes)
{
    size_t rounded = (bytes + 7 + PL_RED_ZONE) & ~(size_t)7;
    bool is_fresh = !pack->last || pack->last == fresh.piece;
    Lane *lane = pack->is_lasting ? &lasting : is_fresh ? &fresh : &resumed;
    char *memory = lane->next;
    if (pack->last && pack->last == lane->piece && rounded < room_in(lane))
        lane->next = lane->piece->end = memory + rounded;
    else
        memory = alloc_in_new_piece(pack, lane, rounded);
    PL_UNPOISON(memory, bytes);
    return memory;
}

void *pl_pack_copy(PlPack *pack, const void *data, size_t bytes)
{
    char *copy = pl_pack_alloc(pack, bytes + 1);
    copy[bytes] = '\0';
    return bytes ? memcpy(copy, data, bytes) : copy;
}

void pl_pack_prefetch(const PlPack *pack)
{
    enum { CACHE_LINE = 64, FITS_IN_CACHE = 1 << 17 };
    size_t total = 0;
    for (const Piece *piece = pack->last; piece; piece = piece->previous) {
        size_t size = (size_t)(piece->end - (const char *)piece);
        if ((total += size) > FITS_IN_CACHE)
            return;
        for (size_t at = 0; at < size; at += CACHE_LINE)
            __builtin_prefetch((const char *)piece + at);
    }
}

void pl_pack_free(PlPack *pack)
{
    for (Piece *piece = pack->last, *previous; piece; piece = previous) {
        previous = piece->previous;
        PL_POISON(piece->bytes, (size_t)(piece->end - piece->bytes));
        let_go(piece->slab);
    }
    pack->last = NULL;
}
