/* A call's insides, and what sanitized code adds to a PlJit. */
#pragma once

#include "convert/sanitize/sanitize.h"
#include "exec/wrapper.h"
#include "runtime/sanitizer/sanitizer.h"

/* Some bytes of the arguments. */
typedef struct PlByteRange {
    uintptr_t low, high;
} PlByteRange;

struct PlCall {
    const PlCompiledKernel *compiled;
    PlArray **results;
    /* For each parameter of the wrapper: the address that it takes, unless it takes a value, and
     * where libffi reads what it takes. */
    void **addresses, **values;
    /* For each input, its buffer; zero if it is no memref. */
    PlByteRange *buffers;
    ffi_cif cif;
    PlArena arena;
};

typedef struct PlSanitized {
    PlSanitizer state;
    PlCoverageTable coverage;
    /* How much of the state's `results` the latest run may have set. */
    size_t result_lanes;
    /* What the latest run leaked, once that has been asked. */
    PL_VEC(const PlSanRecord *) leaks;
    bool has_leaks_listed;
} PlSanitized;

/* Lowers and instruments the module for a zeroed `sanitized`. */
PlStatus pl_sanitized_lower(PlSanitized *sanitized, PlModule *module, const PlJitOptions *options);
/* Accepts NULL. */
void pl_sanitized_destroy(PlSanitized *sanitized);
/* Calls the wrapper. False if a fault stopped it. */
bool pl_sanitized_run(PlCall *call);
/* NULL if its code is not sanitized. */
PlSanitized *pl_jit_sanitized(const PlJit *jit);
