/* Linking with the system's C compiler. */
#pragma once

#include "codegen/machine.h"

typedef struct PlLinking {
    /* A shared library, and not another object. */
    bool is_library;
    /* Compile the sanitizer's runtime into it. */
    bool with_sanitizer;
} PlLinking;

/* Appends the file that holds `object` to `out`. */
PlStatus pl_link(PlContext *ctx, const PlMachine *machine, PlStr object, PlLinking linking,
                 PlBuf *out);
