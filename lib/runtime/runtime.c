/* Looks up the runtime's functions, and defines those that take scalars. */
#include "runtime/runtime.h"

#include "plumb/number.h"
#include "support/clock.h"
#include "support/float_codes.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PRINTER(name, parameter, ...)                                                              \
    static void name(parameter)                                                                    \
    {                                                                                              \
        printf(__VA_ARGS__);                                                                       \
    }

static double decode(PlFloatKind kind, uint64_t bits)
{
    return pl_float_to_double(kind, pl_wide_from_uint(pl_float_width(kind), bits));
}

PRINTER(print_i64, int64_t value, "%" PRId64, value)
PRINTER(print_u64, uint64_t value, "%" PRIu64, value)
PRINTER(print_f32, float value, "%g", value)
PRINTER(print_f64, double value, "%g", value)
/* The caller passes an i16, and leaves the rest of the register undefined. */
PRINTER(print_f16, uint32_t bits, "%g", decode(PL_F16, bits & 0xffff))
PRINTER(print_bf16, uint32_t bits, "%g", decode(PL_BF16, bits & 0xffff))
PRINTER(print_string, const char *text, "%s", text)
PRINTER(print_open, void, "( ")
PRINTER(print_close, void, " )")
PRINTER(print_comma, void, ", ")
PRINTER(print_newline, void, "\n")

static void print_coded_float(int32_t code, uint64_t bits)
{
    for (PlFloatKind kind = 0; kind < PL_FLOAT_KIND_COUNT; kind++)
        if (pl_float_code(kind) == code && pl_float_width(kind) <= 64)
            print_f64(decode(kind, bits));
}

static void print_flops(double flops)
{
    fprintf(stderr, "%f GFLOPS\n", flops / 1e9);
}

static double seconds(void)
{
    return (double)pl_clock_nanoseconds() / 1e9;
}

/* A queued signal lets the child process tell a failed assertion from an abort inside libc. */
static void abort_at(void *loc)
{
    fflush(stdout);
    sigqueue(getpid(), SIGABRT, (union sigval){.sival_ptr = loc});
    abort();
}

static void abort_kernel(void)
{
    abort_at(NULL);
}

static void *allocate_aligned(uint64_t alignment, uint64_t bytes)
{
    void *memory;
    return posix_memalign(&memory, PL_MAX(alignment, sizeof memory), bytes) ? NULL : memory;
}

const PlRuntimeSymbol pl_runtime_scalar_symbols[] = {
    PL_RUNTIME_SYMBOL("printI64", print_i64),
    PL_RUNTIME_SYMBOL("printU64", print_u64),
    PL_RUNTIME_SYMBOL("printF32", print_f32),
    PL_RUNTIME_SYMBOL("printF64", print_f64),
    PL_RUNTIME_SYMBOL("printF16", print_f16),
    PL_RUNTIME_SYMBOL("printBF16", print_bf16),
    PL_RUNTIME_SYMBOL("printApFloat", print_coded_float),
    PL_RUNTIME_SYMBOL("printString", print_string),
    PL_RUNTIME_SYMBOL("printOpen", print_open),
    PL_RUNTIME_SYMBOL("printClose", print_close),
    PL_RUNTIME_SYMBOL("printComma", print_comma),
    PL_RUNTIME_SYMBOL("printNewline", print_newline),
    PL_RUNTIME_SYMBOL("printFlops", print_flops),
    PL_RUNTIME_SYMBOL("rtclock", seconds),
    PL_RUNTIME_SYMBOL("_mlir_ciface_nanoTime", pl_clock_nanoseconds),
    PL_RUNTIME_SYMBOL("abort", abort_kernel),
    PL_RUNTIME_SYMBOL(PL_ABORT_AT, abort_at),
    PL_RUNTIME_SYMBOL("mlirAlloc", malloc),
    PL_RUNTIME_SYMBOL("mlirAlignedAlloc", allocate_aligned),
    PL_RUNTIME_SYMBOL("mlirFree", free),
    PL_RUNTIME_SYMBOL("mlirAlignedFree", free),
    {0},
};

PlFunctionPointer pl_runtime_find(const char *name)
{
    const PlRuntimeSymbol *const tables[] = {pl_runtime_scalar_symbols, pl_runtime_memref_symbols,
                                             pl_runtime_random_symbols,
                                             pl_runtime_sanitizer_symbols};
    for (size_t i = 0; i < PL_COUNT(tables); i++)
        for (const PlRuntimeSymbol *symbol = tables[i]; symbol->name; symbol++)
            if (strcmp(symbol->name, name) == 0)
                return symbol->address;
    return NULL;
}
