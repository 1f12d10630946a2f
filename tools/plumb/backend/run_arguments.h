/* A kernel's arguments, from the words of a command line. */
#pragma once

#include "plumb/jit.h"

/* Fills in one array for each input. With no words, all are seeded. Dynamic dimensions that no word
 * settles are `size`. The caller destroys the arrays, even after a failure. */
PlStatus read_arguments(PlContext *ctx, const PlKernel *kernel, PlStrs words, uint64_t seed,
                        int64_t size, PlArray **arguments);
