/* MLIR text is refused with an error, or can be printed and read again in both forms. */
#include "fuzz.h"

void fuzz(Fuzzer *fuzzer, PlStr input)
{
    PlModule *module = fuzz_parse(fuzzer, input);
    if (!module)
        return;
    fuzz_expect_readable(fuzzer, module, (PlPrintOptions){0});
    fuzz_expect_readable(fuzzer, module, (PlPrintOptions){.generic = true, .debug_info = true});
    pl_module_destroy(module);
}
