/* The heap of a short-lived process, whose time goes largely on page faults. */
#include "plumb/memory.h"
#include "support/integer.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifndef PLUMB_SANITIZE
enum { HUGE_PAGE = 2 << 20, LARGEST_ON_HEAP = 32 << 20 };

#ifdef PLUMB_HAS_BACKEND
/* Kernels share the heap, and may use what it has spare beyond their limit. */
enum { LARGEST_STEP = 16 << 20 };
#else
enum { LARGEST_STEP = 1 << 30 };
#endif

/* A step takes address space and no memory, but the system refuses one beyond either. */
static size_t heap_step(void)
{
    struct rlimit space;
    getrlimit(RLIMIT_AS, &space);
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return PL_MIN(PL_MIN(memory, space.rlim_cur) / 16, LARGEST_STEP);
}

/* It grows in large steps and gives nothing back. After the first megabytes, the first step is made
 * of huge pages. This runs before LLVM's constructors. */
__attribute__((constructor(101))) static void prepare_heap(void)
{
    size_t step = heap_step();
    mallopt(M_MMAP_THRESHOLD, LARGEST_ON_HEAP);
    mallopt(M_TOP_PAD, (int)step);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    char *start = pl_realloc(NULL, HUGE_PAGE, 1), *end = sbrk(0);
    size_t small_bytes = pl_round_up((uintptr_t)start + HUGE_PAGE, HUGE_PAGE) - (uintptr_t)start;
    uintptr_t huge_bytes = (uintptr_t)end - (uintptr_t)start - small_bytes;
    if (huge_bytes <= step + HUGE_PAGE)
        madvise(start + small_bytes, huge_bytes, MADV_HUGEPAGE);
#ifdef PLUMB_HAS_BACKEND
    /* Even the smallest job for LLVM fills a huge page, so the small ones stay taken. */
    pl_realloc(start, small_bytes, 1);
#else
    free(start);
#endif
}
#endif
