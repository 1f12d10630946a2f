/* Tells AddressSanitizer which arena memory is in use, so that stale pointers still get caught. */
#pragma once

#ifdef PLUMB_SANITIZE
#include <sanitizer/asan_interface.h>
#define PL_POISON(memory, bytes) __asan_poison_memory_region(memory, bytes)
#define PL_UNPOISON(memory, bytes) __asan_unpoison_memory_region(memory, bytes)
#define PL_RED_ZONE 8
#else
#define PL_POISON(memory, bytes) ((void)0)
#define PL_UNPOISON(memory, bytes) ((void)0)
#define PL_RED_ZONE 0
#endif
