/* A pass pipeline is refused with an error, or prints as text that means the same. */
#include "fuzz.h"
#include "plumb/pass.h"

static bool reprint(Fuzzer *fuzzer, PlStr text, PlBuf *out)
{
    PlPipeline *pipeline = pl_pipeline_create(fuzzer->ctx);
    bool is_valid = pl_pipeline_parse(pipeline, text) == PL_OK;
    pl_pipeline_print(pipeline, out);
    pl_pipeline_destroy(pipeline);
    return is_valid;
}

void fuzz(Fuzzer *fuzzer, PlStr input)
{
    PL_AUTO_BUF PlBuf once = {0}, twice = {0};
    fuzz_expect_reported(fuzzer, !reprint(fuzzer, input, &once));
    fuzz_expect(fuzzer, reprint(fuzzer, pl_buf_str(&once), &twice), "what is printed can be read");
    fuzz_expect(fuzzer, pl_str_eq(pl_buf_str(&once), pl_buf_str(&twice)), "it reads back the same");
}
