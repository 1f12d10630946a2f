/** What sanitized code can find. This header needs no other, as built objects embed it too. */
#pragma once

#include <stdint.h>

typedef enum PlFaultKind {
    PL_FAULT_NONE,

    /* Undefined behaviour. */
    PL_FAULT_OUTSIDE_SHAPE,
    PL_FAULT_OUTSIDE_ALLOCATION,
    PL_FAULT_NULL_ACCESS,
    PL_FAULT_USE_AFTER_FREE,
    PL_FAULT_USE_AFTER_SCOPE,
    PL_FAULT_DOUBLE_FREE,
    PL_FAULT_BAD_FREE,
    PL_FAULT_STORE_TO_CONSTANT,
    PL_FAULT_NEGATIVE_SIZE,
    PL_FAULT_BAD_CAST,
    PL_FAULT_COPY_SHAPES,
    PL_FAULT_LOOP_SIZES,
    PL_FAULT_BAD_STEP,
    PL_FAULT_DIVISION_BY_ZERO,
    PL_FAULT_DIVISION_OVERFLOW,
    PL_FAULT_POISON_BRANCH,
    PL_FAULT_POISON_ADDRESS,
    PL_FAULT_POISON_DIVISOR,
    PL_FAULT_POISON_ARGUMENT,
    PL_FAULT_UNREACHABLE,
    PL_FAULT_RACE,

    /** Defined, and observable: `abort` or a trap, as after a failed `cf.assert` has printed. */
    PL_FAULT_ASSERTION,

    /* The run was cut short, which says nothing about the program. */
    PL_FAULT_OUT_OF_FUEL,
    PL_FAULT_OUT_OF_STACK,
    PL_FAULT_OUT_OF_MEMORY,

    /* These never stop a call. */
    PL_FAULT_PRINTED_POISON,
    PL_FAULT_LEAK,
} PlFaultKind;

enum { PL_FAULT_MAX_RANK = 16 };

typedef struct PlFault {
    PlFaultKind kind;
    /** The op, and a related one or 0: the allocation, the first free, or the other access of a
     * race. See pl_fault_loc(). */
    uint64_t site, other_site;
    /** Outside a shape: the first index that is, and the shape. For a cast or a copy: the sizes or
     * strides found, and those expected. Outside an allocation: a byte's offset, and the size. */
    uint32_t rank;
    int64_t index[PL_FAULT_MAX_RANK], shape[PL_FAULT_MAX_RANK];
} PlFault;

/** What else happened in a run. */
typedef enum PlRunEvent {
    /** `maxnumf`, `minnumf` or their reduction chose between zeros of either sign. */
    PL_EVENT_ZERO_CHOICE = 1 << 0,
    /** A bitcast or a copysign read the sign or payload of a NaN that may have been computed. */
    PL_EVENT_NAN_BITS = 1 << 1,
    /** Some printed number was poison, so the text has arbitrary digits in its place. */
    PL_EVENT_PRINTED_POISON = 1 << 2,
    /** Races were looked for in only the first part of the run. */
    PL_EVENT_RACES_SKIPPED = 1 << 3,
} PlRunEvent;

/** Limits on each run. Zero means none. */
typedef struct PlRunBudget {
    /** Turns of loops, and calls of functions that call others. It also bounds the stack. */
    int64_t fuel;
    /** Bytes allocated and not freed. */
    int64_t bytes;
    /** Accesses in parallel loops that are tested for races, which makes them ten times slower. */
    int64_t race_accesses;
} PlRunBudget;
