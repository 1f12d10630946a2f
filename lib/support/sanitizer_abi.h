/* The memory that sanitized code shares with the sanitizer's runtime. */
#pragma once

#include <stdint.h>

/* The start of an allocation's record. An access from `low` up to its limit needs no other test:
 * the bytes are live, hold no poison, and are not being watched for races. */
typedef struct PlSanWindow {
    uintptr_t low, read_limit, write_limit;
} PlSanWindow;

enum { PL_SAN_MAX_PASSED_LANES = 1 << 16 };

/* The start of the sanitizer's state. */
typedef struct PlSanShared {
    int64_t fuel;
    /* PlRunEvent bits. */
    uint32_t events;
    /* Poison on its way into or out of a function, a byte for each lane. The reader clears it. */
    uint8_t arguments[PL_SAN_MAX_PASSED_LANES], results[PL_SAN_MAX_PASSED_LANES];
} PlSanShared;

/* A module that stands alone defines the whole state, zeroed, under this name. */
#define PL_SAN_STATE_SYMBOL "plumb.sanitizer"
enum { PL_SAN_STATE_BYTES = sizeof(PlSanShared) + 4096 };

/* In the `lane_bytes` of an access. */
enum { PL_SAN_ATOMIC = 1 << 30 };

typedef enum PlSanGlobalFlags { PL_SAN_CONSTANT = 1, PL_SAN_UNINITIALISED = 2 } PlSanGlobalFlags;
