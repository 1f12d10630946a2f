/** Running kernels that track undefined behaviour and poison: see docs/sanitize.md.
 *
 * With `compile.sanitize`, pl_jit_create() instruments the module. Each pl_call_run() then restores
 * the globals, frees what the last run of that PlJit allocated, and takes the arguments' memory,
 * which may overlap, to be their allocations. A fault ends the run and not the process. All that
 * follows describes the PlJit's latest run, and lasts until its next.
 */
#pragma once

#include "plumb/fault.h"
#include "plumb/jit.h"

PL_BEGIN_API

/** For all later runs. */
void pl_jit_set_budget(PlJit *jit, PlRunBudget budget);
/** While it is set, a run starts from what the last one left in the globals. */
void pl_jit_keep_globals(PlJit *jit, bool keeps);

/** What stopped the run, or NULL if it returned. After a fault there are no results. */
const PlFault *pl_call_fault(const PlCall *call);
/** PlRunEvent bits. */
uint32_t pl_call_events(const PlCall *call);
/** The fuel that the run used. */
int64_t pl_call_fuel_used(const PlCall *call);
/** Sets `*fault` to one of those that stop nothing: the first poison printed, then each allocation
 * that is neither freed, returned nor held by a global. False past the last. */
bool pl_call_lapse(const PlCall *call, size_t index, PlFault *fault);

static inline bool pl_fault_is_undefined(const PlFault *fault)
{
    return fault->kind < PL_FAULT_ASSERTION;
}

/** Where one of a fault's sites is. */
PlLoc pl_fault_loc(uint64_t site);
/** Such as "index [2, 4] is outside the shape 3x4", in scratch memory. */
const char *pl_fault_text(const PlFault *fault);
/** Reports it as an error, or a warning if it stops nothing, with a note at the other site. */
void pl_fault_report(PlContext *ctx, const PlFault *fault);

/* Poison. `array` is an argument, a result, or a view of a global. Memory that is freed, or outside
 * its allocation, counts as poison and must not be read. */

/** False if no number of `array` is poison. Quick where none is. */
bool pl_call_may_hold_poison(const PlCall *call, const PlArray *array);
/** Whether the number that pl_array_get() finds at `position` is poison. */
bool pl_call_is_poison(const PlCall *call, const PlArray *array, int64_t position);

/** The memory of a global that the entries reach. NULL if there is none, or before any run. */
void *pl_jit_global(const PlJit *jit, PlStr name, size_t *bytes);

/** A block of the module as it was given. */
typedef struct PlBlockCoverage {
    /** The function around it, and its first op. */
    PlStr function;
    const char *op_name;
    PlLoc loc;
    /** Its own ops, less a terminator that just ends a region. */
    uint32_t num_ops;
} PlBlockCoverage;

typedef struct PlCoverage {
    size_t count;
    const PlBlockCoverage *blocks;
    /** Entering a block sets its byte to 1. Only the caller clears them. */
    uint8_t *reached;
} PlCoverage;

/** Empty unless the options asked for `coverage`. */
PlCoverage pl_jit_coverage(const PlJit *jit);

PL_END_API
