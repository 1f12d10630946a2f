/* The entry point of every fuzz target, and the claims that they share. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

static void note(void *data, const PlDiagnostic *diagnostic)
{
    Fuzzer *fuzzer = data;
    pl_diagnostic_format(&fuzzer->messages, diagnostic);
    fuzzer->errors += diagnostic->severity == PL_ERROR;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    PL_SCRATCH_SCOPE;
    Fuzzer fuzzer = {pl_context_create()};
    *pl_context_settings(fuzzer.ctx) =
        (PlSettings){.allow_unregistered = true, .remarks = true, .threads = 1};
    pl_context_set_handler(fuzzer.ctx, (PlHandler){note, &fuzzer});
    fuzz(&fuzzer, pl_str_of((const char *)data, size));
    pl_context_destroy(fuzzer.ctx);
    pl_buf_free(&fuzzer.messages);
    return 0;
}

void fuzz_expect(Fuzzer *fuzzer, bool holds, const char *claim)
{
    if (holds)
        return;
    fprintf(stderr, "untrue: %s\n%s", claim, pl_buf_cstr(&fuzzer->messages));
    abort();
}

void fuzz_expect_reported(Fuzzer *fuzzer, bool failed)
{
    fuzz_expect(fuzzer, failed == (fuzzer->errors > 0), "there is an error exactly on failure");
    fuzzer->errors = fuzzer->messages.len = 0;
}

PlModule *fuzz_parse(Fuzzer *fuzzer, PlStr text)
{
    PlModule *module = pl_module_parse(fuzzer->ctx, pl_str("input"), text);
    fuzz_expect_reported(fuzzer, !module);
    return module;
}

void fuzz_expect_readable(Fuzzer *fuzzer, const PlModule *module, PlPrintOptions options)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_op_print(pl_module_op(module), &options, &text);
    PlModule *again = pl_module_parse(fuzzer->ctx, pl_str("printed"), pl_buf_str(&text));
    /* Aliases and defaults can keep an input within a limit that its printed form passes. */
    fuzz_expect(fuzzer, again || strstr(pl_buf_cstr(&fuzzer->messages), "levels"),
                "what is printed can be read");
    fuzz_expect_reported(fuzzer, !again);
    pl_module_destroy(again);
}

PlStr fuzz_setting(PlStr input, const char *key)
{
    const char *prefix = pl_scratch_format("// %s: ", key);
    PlStr line = pl_str_split(&input, '\n');
    return pl_str_starts_with(line, prefix) ? pl_str_drop(line, strlen(prefix)) : pl_str("");
}
