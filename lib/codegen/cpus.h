/* The names of CPUs. */
#pragma once

#include "codegen/machine.h"

/* Gives the widest vector unit of an x86-64 or AArch64 CPU, or reports an unknown CPU. */
PlStatus pl_cpu_find(PlContext *ctx, const char *name, bool is_x86, PlVectorUnit *vectors);
