/* Any valid module is compiled, or refused with an error. Nothing is executed. A first line such
 * as `// flags: -O3 aarch64 sanitize parallel` chooses how. */
#include "plumb/compile.h"
#include "fuzz.h"

void fuzz(Fuzzer *fuzzer, PlStr input)
{
    PlModule *module = fuzz_parse(fuzzer, input);
    if (!module)
        return;
    const char *flags = pl_scratch_cstr(fuzz_setting(input, "flags"));
    const PlCompileOptions options = {
        .level = strstr(flags, "-O3") ? 3 : 0,
        .target = strstr(flags, "aarch64") ? "aarch64-linux-gnu" : "x86_64-linux-gnu",
        .sanitize = strstr(flags, "sanitize"),
        .parallel = strstr(flags, "parallel"),
    };
    PL_AUTO_BUF PlBuf assembly = {0};
    fuzz_expect_reported(
        fuzzer, pl_module_compile(module, &options, PL_OUTPUT_ASSEMBLY, &assembly) != PL_OK);
    pl_module_destroy(module);
}
