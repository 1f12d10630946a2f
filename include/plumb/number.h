/** Integers of any width and the float formats, as constants hold them. */
#pragma once

#include "plumb/base.h"

PL_BEGIN_API

/** `width` bits, passed by value. Bits past the width are zero. Beyond 64 bits the words are
 * borrowed, least significant first, from an attribute or from scratch memory. */
typedef struct PlWide {
    uint32_t width;
    union {
        uint64_t word;
        const uint64_t *words;
    };
} PlWide;

typedef enum PlFloatKind {
    PL_F4E2M1FN,
    PL_F6E2M3FN,
    PL_F6E3M2FN,
    PL_F8E5M2,
    PL_F8E4M3,
    PL_F8E4M3FN,
    PL_F8E5M2FNUZ,
    PL_F8E4M3FNUZ,
    PL_F8E4M3B11FNUZ,
    PL_F8E3M4,
    PL_F8E8M0FNU,
    PL_BF16,
    PL_F16,
    PL_TF32,
    PL_F32,
    PL_F64,
    PL_F80,
    PL_F128,
    PL_FLOAT_KIND_COUNT
} PlFloatKind;

/** `value`, sign-extended or truncated to `width` bits. */
PlWide pl_wide_from_int(uint32_t width, int64_t value);
PlWide pl_wide_from_uint(uint32_t width, uint64_t value);
/** Reads ceil(width / 8) bytes, least significant first. */
PlWide pl_wide_from_bytes(uint32_t width, const void *bytes);
void pl_wide_to_bytes(PlWide value, void *bytes);
/** The low 64 bits, sign-extended if there are fewer. */
int64_t pl_wide_to_int(PlWide value);
uint64_t pl_wide_to_uint(PlWide value);

/** The type's spelling: "f32". */
const char *pl_float_name(PlFloatKind kind);
uint32_t pl_float_width(PlFloatKind kind);
/** Both round to nearest, ties to even. */
PlWide pl_float_from_double(PlFloatKind kind, double value);
double pl_float_to_double(PlFloatKind kind, PlWide bits);

PL_END_API
