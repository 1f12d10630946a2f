/* Separate contexts build, rewrite, compile and call on separate threads, through plumb.h alone. */
#include "expect.h"
#include "plumb/plumb.h"

#include <pthread.h>

enum { NUM_THREADS = 4 };

/* @scale(x) = x * factor, through a stack slot. */
static void build_scale(PlModule *module, int64_t factor)
{
    PlContext *ctx = pl_module_context(module);
    PlBuilder top = pl_builder_at_end(pl_module_body(module));
    PlType *i64 = pl_int_type(ctx, 64);
    PlOp *function =
        PL_EMIT(&top, "func.func",
                .attrs = PL_NAMED({"sym_name", "\"scale\""}, {"function_type", "(i64) -> i64"}));
    PlBuilder b = pl_emit_block(&top, function, 0, PL_TYPES(i64));
    PlValue *cell = PL_EMIT_VALUE(&b, "memref.alloca", .segments = PL_INTS(0, 0),
                                  .results = PL_TYPES(pl_type_parse(ctx, pl_str("memref<i64>"))));
    PlValue *constant = PL_EMIT_VALUE(
        &b, "arith.constant", .attrs = PL_NAMED({"value", .value = pl_int_attr(i64, factor)}));
    PL_EMIT(&b, "memref.store", PL_VALUES(constant, cell));
    PlValue *loaded = PL_EMIT_VALUE(&b, "memref.load", PL_VALUES(cell));
    PlValue *product = PL_EMIT_VALUE(&b, "arith.muli", PL_VALUES(pl_builder_arg(&b, 0), loaded));
    EXPECT(PL_EMIT(&b, "func.return", PL_VALUES(product)));
    EXPECT(pl_verify(pl_module_op(module)) == PL_OK);
}

static int64_t call_scale(PlModule *module, int64_t x)
{
    PlJit *jit = pl_jit_create(module, &(PlEntry){pl_str("scale")}, 1, NULL);
    EXPECT(jit);
    const PlKernel *kernel = pl_jit_kernel(jit, 0);
    PlArray *input =
        pl_array_create(kernel->inputs.data[0], (PlInts){0}, pl_kernel_argument(kernel, 0));
    pl_array_set(input, 0, pl_wide_from_int(64, x));
    PlCall *call = pl_call_create(kernel, &input);
    pl_call_run(call);
    int64_t result = pl_wide_to_int(pl_array_get(pl_call_result(call, 0), 0));
    pl_call_destroy(call);
    pl_array_destroy(input);
    pl_jit_destroy(jit);
    return result;
}

static void *work(void *data)
{
    int64_t factor = *(const int64_t *)data;
    for (int round = 0; round < 3; round++) {
        PL_SCRATCH_SCOPE;
        PlContext *ctx = pl_context_create();
        pl_context_set_handler(ctx, (PlHandler){pl_diagnostic_print, stderr});
        PlModule *module = pl_module_create(ctx);
        build_scale(module, factor);
        PlPipeline *passes = pl_pipeline_create(ctx);
        EXPECT(pl_pipeline_parse(passes, pl_str("any(mem2reg,canonicalize)")) == PL_OK);
        EXPECT(pl_pipeline_run(passes, module, NULL) == PL_OK);
        EXPECT(call_scale(module, 7) == 7 * factor);
        pl_pipeline_destroy(passes);
        pl_module_destroy(module);
        pl_context_destroy(ctx);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[NUM_THREADS];
    int64_t factors[NUM_THREADS] = {2, 3, 5, 11};
    for (int i = 0; i < NUM_THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, work, &factors[i]) == 0);
    for (int i = 0; i < NUM_THREADS; i++)
        EXPECT(pthread_join(threads[i], NULL) == 0);
}
