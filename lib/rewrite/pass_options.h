/* A pass with the values of its options. */
#pragma once

#include "plumb/pass.h"

struct PlPassRun {
    const PlPassDef *def;
    /* One per option, in the order declared. */
    struct PlOptionValue *values;
};

/* Reads "key=value flag list=1,2". The values live in `arena`. */
PlStatus pl_pass_options_parse(PlContext *ctx, PlArena *arena, PlPassRun *run, PlStr text);
/* Appends "{key=value ...}" for the options that were given, if any were. */
void pl_pass_options_print(const PlPassRun *run, PlBuf *out);
/* The length of the text before the first of `stops` that is outside braces and quotes. */
size_t pl_span_until(PlStr text, const char *stops);
