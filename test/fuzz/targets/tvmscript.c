/* TVMScript is refused with an error, or gives a module that can be printed and lowered. */
#include "plumb/tvmscript.h"
#include "fuzz.h"
#include "plumb/compile.h"

void fuzz(Fuzzer *fuzzer, PlStr input)
{
    const PlSource *source = pl_source_create(fuzzer->ctx, pl_str("input.py"), input, 1);
    PlModule *module = pl_tvmscript_read(fuzzer->ctx, source);
    fuzz_expect_reported(fuzzer, !module);
    if (!module)
        return;
    fuzz_expect_readable(fuzzer, module, (PlPrintOptions){0});
    PlStatus status = pl_module_lower(module, &(PlCompileOptions){0});
    fuzz_expect(fuzzer, pl_verify(pl_module_op(module)) == PL_OK, "lowering leaves a valid module");
    fuzz_expect_reported(fuzzer, status != PL_OK);
    pl_module_destroy(module);
}
