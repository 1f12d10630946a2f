#pragma once

#include <stdint.h>

/* From a clock that never steps back. */
int64_t pl_clock_nanoseconds(void);
