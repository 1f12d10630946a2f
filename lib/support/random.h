/* Seeded random numbers that are the same on every machine. */
#pragma once

#include <stdint.h>

/* SplitMix64. Any seed is a good state. */
typedef struct PlRandom {
    uint64_t state;
} PlRandom;

static inline uint64_t pl_random_next(PlRandom *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/* In [0, limit). */
static inline uint64_t pl_random_below(PlRandom *random, uint64_t limit)
{
    return (uint64_t)(((__uint128_t)pl_random_next(random) * limit) >> 64);
}

/* In [0, 1). */
static inline double pl_random_unit(PlRandom *random)
{
    return (double)(pl_random_next(random) >> 11) * 0x1p-53;
}
