/* The functions that sanitized code calls, for the JIT. */
#include "runtime/runtime.h"
#include "runtime/sanitizer/sanitizer.h"

#define ROW(name) PL_RUNTIME_SYMBOL("pl_san_" #name, pl_san_##name)

const PlRuntimeSymbol pl_runtime_sanitizer_symbols[] = {
    ROW(stop_if),
    ROW(compare),
    ROW(spend),
    ROW(print_if),
    ROW(find),
    ROW(enter),
    ROW(leave),
    ROW(borrow),
    ROW(global),
    ROW(malloc),
    ROW(calloc),
    ROW(aligned_alloc),
    ROW(realloc),
    ROW(free),
    ROW(alloca),
    ROW(stack_save),
    ROW(stack_restore),
    ROW(load),
    ROW(store),
    ROW(copy),
    ROW(fill),
    ROW(renew),
    ROW(escape),
    ROW(print_memref),
    ROW(copy_memref),
    ROW(parallel_begin),
    ROW(parallel_turn),
    ROW(parallel_end),
    {0},
};
