/* Linking a shared library with the system's C compiler. */
#pragma once

#include "codegen/machine.h"

/* Appends the library that holds `object` to `out`. */
PlStatus pl_link_shared_library(PlContext *ctx, const PlMachine *machine, PlStr object, PlBuf *out);
