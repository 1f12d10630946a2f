/* Small arithmetic on machine integers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t pl_magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static inline uint64_t pl_gcd(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static inline bool pl_is_power_of_two(int64_t value)
{
    return value > 0 && (value & (value - 1)) == 0;
}

/* The least multiple of `unit` that is at least `size`. A unit of 0 counts as 1. */
static inline uint64_t pl_round_up(uint64_t size, uint64_t unit)
{
    return unit > 1 ? (size + unit - 1) / unit * unit : size;
}
