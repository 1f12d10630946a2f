/* Calls through the C API, in process, where the sanitizers see who frees what. */
#include "plumb/jit.h"

#include "expect.h"
#include "plumb/child.h"
#include "plumb/text.h"

#include <errno.h>
#include <sys/wait.h>

static const char program[] =
    "memref.global @table : memref<2xi32> = dense<[7, 8]>\n"
    "!view = memref<?xi32, strided<[?], offset: ?>>\n"
    "func.func @owners(%a: !view) -> (!view, memref<2xi32>, memref<2xi32>, memref<*xi32>) {\n"
    "  %global = memref.get_global @table : memref<2xi32>\n"
    "  %fresh = memref.alloc() {alignment = 256} : memref<2xi32>\n"
    "  memref.copy %global, %fresh : memref<2xi32> to memref<2xi32>\n"
    "  %again = memref.cast %fresh : memref<2xi32> to memref<*xi32>\n"
    "  return %a, %global, %fresh, %again : !view, memref<2xi32>, memref<2xi32>, memref<*xi32>\n"
    "}\n"
    "func.func @say(%x: i32) {\n"
    "  vector.print %x : i32\n"
    "  return\n"
    "}\n";

static const PlSubject subject = {"the test's array"};

static void expect_text(const PlArray *array, const char *expected)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_array_print(&text, array, INT64_MAX);
    EXPECT_THAT(pl_str_is(pl_buf_str(&text), expected), "%s", pl_buf_cstr(&text));
}

static void test_returned_memrefs(const PlKernel *kernel)
{
    PlArray *whole = pl_array_parse(kernel->inputs.data[0], pl_str("[1, 2, 3, 4, 5]"), subject);
    PlArray backwards = {whole->element, PL_INTS(3), PL_INTS(-2), 4, NULL, whole->data};
    PlArray *arguments[] = {&backwards, whole};
    const char *expected[] = {"[5, 3, 1]", "[1, 2, 3, 4, 5]"};
    for (size_t i = 0; i < PL_COUNT(arguments); i++) {
        PlCall *call = pl_call_create(kernel, &arguments[i]);
        pl_call_run(call);
        pl_call_run(call);
        expect_text(pl_call_result(call, 0), expected[i]);
        for (uint32_t result = 1; result < 4; result++) {
            expect_text(pl_call_result(call, result), "[7, 8]");
            EXPECT((pl_call_result(call, result)->allocation != NULL) == (result == 2));
        }
        pl_call_destroy(call);
    }
    backwards.element = pl_float_type(whole->element->ctx, PL_F32);
    EXPECT(!pl_call_create(kernel, arguments));
    pl_array_destroy(whole);
}

typedef struct Chatter {
    PlCall *call;
    PlArray *argument;
    int runs;
} Chatter;

enum { RUNS = 5000 };

static void chatter_then_abort(PlChild *child, void *state)
{
    Chatter *chatter = state;
    for (; chatter->runs < RUNS; chatter->runs++) {
        pl_array_set(chatter->argument, 0, pl_wide_from_int(32, chatter->runs));
        pl_call_run(chatter->call);
    }
    abort();
}

static void test_output_and_state_outlive_the_child(const PlKernel *kernel)
{
    Chatter chatter = {.argument = pl_array_create(kernel->inputs.data[0], (PlInts){0}, subject)};
    chatter.call = pl_call_create(kernel, &chatter.argument);
    PL_AUTO_BUF PlBuf output = {0};
    PlOutcome outcome = pl_child_run(
        &(PlChildSpec){chatter_then_abort, &chatter, sizeof chatter, .output = &output});
    EXPECT(outcome.ending == PL_END_ABORT && chatter.runs == RUNS);
    EXPECT(wait(NULL) == -1 && errno == ECHILD);

    PL_AUTO_BUF PlBuf expected = {0};
    FILE *previous = pl_capture_begin(&expected);
    for (int i = 0; i < RUNS; i++)
        printf("%d\n", i);
    pl_capture_end(previous);
    EXPECT(expected.len > RUNS && pl_str_eq(pl_buf_str(&output), pl_buf_str(&expected)));
    pl_call_destroy(chatter.call);
    pl_array_destroy(chatter.argument);
}

int main(void)
{
    PlContext *ctx = pl_context_create();
    PlModule *module = pl_module_parse(ctx, pl_str("program"), pl_str(program));
    EXPECT(module);
    PlEntry entries[] = {{pl_str("owners")}, {pl_str("say")}};
    PlJit *jit = pl_jit_create(module, entries, PL_COUNT(entries), NULL);
    EXPECT(jit);
    pl_module_destroy(module);
    test_returned_memrefs(pl_jit_kernel(jit, 0));
    test_output_and_state_outlive_the_child(pl_jit_kernel(jit, 1));
    pl_jit_destroy(jit);
    pl_context_destroy(ctx);
}
