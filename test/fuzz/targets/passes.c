/* On any valid module, a pass fails with an error or leaves a valid module. A first line such as
 * `// passes: builtin.module(cse)` chooses the passes. Without one, each is tried on its own. */
#include "fuzz.h"
#include "plumb/pass.h"

typedef struct Trial {
    Fuzzer *fuzzer;
    bool has_changed;
} Trial;

static PlStatus after_pass(void *data, const PlPassDef *pass, PlModule *module, PlPassResult result)
{
    Trial *trial = data;
    if (result == PL_UNCHANGED)
        return PL_OK;
    trial->has_changed = true;
    PlStatus status = pl_verify(pl_module_op(module));
    /* As docs/conversion.md says, such a step may have to follow --lower-affine. */
    bool came_too_soon = strstr(pass->name, "-to-llvm") &&
                         strstr(pl_buf_cstr(&trial->fuzzer->messages), "is no valid symbol");
    fuzz_expect(trial->fuzzer, status == PL_OK || came_too_soon,
                pl_scratch_format("--%s leaves a valid module", pass->name));
    return status;
}

/* Takes `pipeline`. Returns whether the module may have changed. */
static bool run(Fuzzer *fuzzer, PlPipeline *pipeline, PlModule *module)
{
    Trial trial = {fuzzer};
    const PlPassObserver observer = {.after = after_pass, .data = &trial};
    const PlRunOptions options = {.skip_verifier = true, &observer, 1};
    if (!pl_pipeline_executes(pipeline))
        fuzz_expect_reported(fuzzer, pl_pipeline_run(pipeline, module, &options) != PL_OK);
    pl_pipeline_destroy(pipeline);
    return trial.has_changed;
}

static void run_chosen(Fuzzer *fuzzer, PlStr passes, PlModule *module)
{
    PlPipeline *pipeline = pl_pipeline_create(fuzzer->ctx);
    fuzz_expect_reported(fuzzer, pl_pipeline_parse(pipeline, passes) != PL_OK);
    if (run(fuzzer, pipeline, module))
        fuzz_expect_readable(fuzzer, module, (PlPrintOptions){0});
}

static void run_each(Fuzzer *fuzzer, PlStr input, PlModule **module)
{
    const PlPassDef *pass;
    for (size_t i = 0; (pass = pl_context_pass_at(fuzzer->ctx, i)); i++) {
        PlPipeline *pipeline = pl_pipeline_create(fuzzer->ctx);
        PlStatus status = pl_pipeline_add(pipeline, pl_str(pass->name), pl_str(""));
        fuzz_expect_reported(fuzzer, status != PL_OK);
        if (run(fuzzer, pipeline, *module)) {
            pl_module_destroy(*module);
            *module = fuzz_parse(fuzzer, input);
        }
    }
}

void fuzz(Fuzzer *fuzzer, PlStr input)
{
    PlModule *module = fuzz_parse(fuzzer, input);
    if (!module)
        return;
    PlStr passes = fuzz_setting(input, "passes");
    if (passes.len)
        run_chosen(fuzzer, passes, module);
    else
        run_each(fuzzer, input, &module);
    pl_module_destroy(module);
}
