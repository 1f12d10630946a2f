/* What the fuzz targets share. Each defines fuzz(), which ends the program if it finds a fault. */
#pragma once

#include "plumb/text.h"

typedef struct Fuzzer {
    PlContext *ctx;
    /* The diagnostics since the last fuzz_expect_reported(). */
    PlBuf messages;
    size_t errors;
} Fuzzer;

void fuzz(Fuzzer *fuzzer, PlStr input);

/* libFuzzer's entry point, which calls fuzz() with a new context. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts with `claim` and the diagnostics, unless it `holds`. */
void fuzz_expect(Fuzzer *fuzzer, bool holds, const char *claim);
/* A call that failed has reported an error, and one that succeeded has not. */
void fuzz_expect_reported(Fuzzer *fuzzer, bool failed);
/* NULL if `text` is not valid MLIR. */
PL_OWNED PlModule *fuzz_parse(Fuzzer *fuzzer, PlStr text);
/* What is printed of `module` can be read again. */
void fuzz_expect_readable(Fuzzer *fuzzer, const PlModule *module, PlPrintOptions options);
/* What follows `// KEY: ` on the first line, or an empty string. */
PlStr fuzz_setting(PlStr input, const char *key);
