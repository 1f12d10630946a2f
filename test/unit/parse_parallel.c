/* A large file reads the same on one thread and on several, errors included. */
#include "expect.h"
#include "plumb/text.h"

enum { NUM_FUNCTIONS = 400, COMMENT_BYTES = 1000 };

static void append_diagnostic(void *out, const PlDiagnostic *diagnostic)
{
    pl_diagnostic_format(out, diagnostic);
}

/* The diagnostics, and then the module if there is one. */
static void read_and_print(PlStr text, unsigned threads, PlBuf *out)
{
    PlContext *ctx = pl_context_create();
    *pl_context_settings(ctx) = (PlSettings){.allow_unregistered = true, .threads = threads};
    pl_context_set_handler(ctx, (PlHandler){append_diagnostic, out});
    PlModule *module = pl_module_parse(ctx, pl_str("input"), text);
    if (module)
        pl_op_print(pl_module_op(module), &(PlPrintOptions){.debug_info = true}, out);
    pl_module_destroy(module);
    pl_context_destroy(ctx);
}

typedef struct Case {
    /* Text at the top of the file, inside its first and last function, and at the bottom. */
    const char *top, *inside, *bottom;
    /* Part of the output. */
    const char *expected;
} Case;

static void write_file(const Case *test, PlBuf *text)
{
    pl_buf_printf(text, "!word = i32\n%s\n", test->top);
    for (int i = 0; i < NUM_FUNCTIONS; i++)
        pl_buf_printf(text,
                      "func.func @f%d(%%a: i32 loc(#late)) -> i32 { // } \"%*s\n"
                      "  %s\n"
                      "  cf.br ^define\n"
                      "^use:\n"
                      "  return %%b : !word loc(#late)\n"
                      "^define:\n"
                      "  %%b = arith.addi %%a, %%a {text = \"}\\\"{{\"} : i32\n"
                      "  cf.br ^use\n"
                      "}\n",
                      i, COMMENT_BYTES, "", i % (NUM_FUNCTIONS - 1) ? "" : test->inside);
    pl_buf_printf(text, "#late = loc(\"late\")\n%s", test->bottom);
}

static const Case cases[] = {
    {"", "", "", "func.func @f399("},
    {"", "\"t.op\"() {a = distinct[5]<>} : () -> ()", "", "distinct[0]<>"},
    {"", "\"t.op\"() {a = #t.x<//>} : () -> ()", "", "#t.x<//>"},
    {"", "\"t.op\"() : () -> !next", "!next = i1", "undefined alias '!next'"},
    {"", "\"t.op\"() : () -> () loc(#never)", "", "undefined alias '#never'"},
    {"", "\"t.op\"(%c) : (i1) -> ()", "garbage", "unknown op 'garbage'"},
    {"", "\"t.op\"(%c) : (i1) -> ()", "", "undefined value '%c'"},
    {"", "\"t.op\"(%c) : (i1) -> ()", "%c = arith.constant true", "across the boundary"},
    {"", "\"t.op\"() {a = 1 2} : () -> ()", "garbage", "expected ',' or '}'"},
    {"", "\"arith.constant\"() <{value = 1, x}> : () -> i64", "", "warning: "},
    {"%c = arith.constant true", "%c = arith.constant true", "", "redefinition of '%c'"},
    {"module {", "", "", "expected an op"},
    {"", "", "func.func @g() { return", "the file ends early"},
};

int main(void)
{
    for (size_t i = 0; i < PL_COUNT(cases); i++) {
        PL_AUTO_BUF PlBuf text = {0};
        PL_AUTO_BUF PlBuf serial = {0};
        PL_AUTO_BUF PlBuf parallel = {0};
        write_file(&cases[i], &text);
        read_and_print(pl_buf_str(&text), 1, &serial);
        read_and_print(pl_buf_str(&text), 3, &parallel);
        EXPECT_THAT(strstr(pl_buf_cstr(&serial), cases[i].expected), "case %zu: %.300s", i,
                    serial.data);
        EXPECT_THAT(pl_str_eq(pl_buf_str(&serial), pl_buf_str(&parallel)), "case %zu differs", i);
    }
    return 0;
}
