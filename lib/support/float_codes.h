/* The numbers by which the runner's printApFloat knows the float formats. */
#pragma once

#include "plumb/number.h"

enum { PL_FLOAT_CODE_COUNT = 20 };

static inline int32_t pl_float_code(PlFloatKind kind)
{
    static const int8_t codes[PL_FLOAT_KIND_COUNT] = {
        [PL_F16] = 0,         [PL_BF16] = 1,           [PL_F32] = 2,
        [PL_F64] = 3,         [PL_F128] = 4,           [PL_F8E5M2] = 7,
        [PL_F8E5M2FNUZ] = 8,  [PL_F8E4M3] = 9,         [PL_F8E4M3FN] = 10,
        [PL_F8E4M3FNUZ] = 11, [PL_F8E4M3B11FNUZ] = 12, [PL_F8E3M4] = 13,
        [PL_TF32] = 14,       [PL_F8E8M0FNU] = 15,     [PL_F6E2M3FN] = 17,
        [PL_F6E3M2FN] = 16,   [PL_F4E2M1FN] = 18,      [PL_F80] = 19,
    };
    return codes[kind];
}
