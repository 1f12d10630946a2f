/* The runner's random numbers: the same sequences as MLIR's libraries give on GNU/Linux. */
#include "plumb/memory.h"
#include "runtime/runtime.h"

#include <stdlib.h>

enum { WORDS = 624, SHIFT = 397 };

/* MT19937, of Matsumoto and Nishimura. */
typedef struct Twister {
    uint32_t state[WORDS];
    uint32_t at;
} Twister;

static Twister *create_twister(uint64_t seed)
{
    Twister *twister = pl_alloc(1, sizeof *twister);
    uint32_t word = twister->state[0] = (uint32_t)seed;
    for (uint32_t i = 1; i < WORDS; i++)
        word = twister->state[i] = 1812433253U * (word ^ word >> 30) + i;
    return twister;
}

static uint64_t next_word(Twister *twister)
{
    uint32_t *state = twister->state, at = twister->at;
    twister->at = (at + 1) % WORDS;
    uint32_t joined = (state[at] & 0x80000000) | (state[twister->at] & 0x7fffffff);
    uint32_t word = state[(at + SHIFT) % WORDS] ^ joined >> 1 ^ (joined & 1 ? 0x9908b0df : 0);
    state[at] = word;
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680;
    word ^= word << 15 & 0xefc60000;
    return word ^ word >> 18;
}

/* Uniform in [0, most], by rejection. */
static uint64_t draw(Twister *twister, uint64_t most)
{
    uint64_t value;
    if (most > UINT32_MAX) {
        do {
            value = draw(twister, most >> 32) << 32;
            value += next_word(twister);
        } while (value > most);
        return value;
    }
    uint64_t biased = (UINT64_C(1) << 32) % (most + 1);
    do
        value = next_word(twister) * (most + 1);
    while ((value & UINT32_MAX) < biased);
    return value >> 32;
}

/* Fills a memref<?xindex> with a permutation of its indices. */
static void shuffle(PlRawMemref *memref, Twister *twister)
{
    uint64_t *items = (uint64_t *)memref->aligned + memref->offset;
    uint64_t count = memref->dims[0], pending = 0;
    /* Where it can, one draw gives the places of two items. */
    bool in_pairs = count <= UINT16_MAX;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t place = pending;
        bool starts_pair = i > 0 && (count - i) % 2 == 0;
        if (in_pairs && starts_pair) {
            uint64_t both = draw(twister, (i + 1) * (i + 2) - 1);
            place = both / (i + 2);
            pending = both % (i + 2);
        } else if (i > 0 && (!in_pairs || i == 1)) {
            place = draw(twister, i);
        }
        items[i] = items[place];
        items[place] = i;
    }
}

const PlRuntimeSymbol pl_runtime_random_symbols[] = {
    PL_RUNTIME_SYMBOL("rtsrand", create_twister),
    PL_RUNTIME_SYMBOL("rtrand", draw),
    PL_RUNTIME_SYMBOL("rtdrand", free),
    PL_RUNTIME_SYMBOL("_mlir_ciface_shuffle", shuffle),
    {0},
};
