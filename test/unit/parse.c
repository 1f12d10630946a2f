/* The reader on input that is cut short, damaged, very deep or very long. */
#include "expect.h"
#include "plumb/text.h"

static const char sample[] =
    "#map = affine_map<(i)[n] -> (i floordiv 2 + n)>\n"
    "!cell = memref<4x?xf32, strided<[?, 1], offset: 2>, 1>\n"
    "module @m attributes {t.a = [dense<[(1, 2)]> : tensor<1xcomplex<i8>>, array<i8: 1>, @a::@b,\n"
    "    sparse<[[1]], [2.0]> : tensor<2xf32>, distinct[0]<\"s\\n\">, #t.x<(->)>]} {\n"
    "  func.func @f(%a: !cell loc(#l), %n: index) -> vector<[2]xi1> {\n"
    "    cf.br ^b\n"
    "  ^a(%v: vector<[2]xi1>):\n"
    "    \"t.use\"(%p#1) <{k}> ({ \"t.end\"() : () -> () }) : (i1) -> ()\n"
    "    return %v : vector<[2]xi1>\n"
    "  ^b:\n"
    "    %p:2 = \"t.two\"() {s = affine_set<(i) : (i <= 3)>} : () -> (vector<[2]xi1>, i1)\n"
    "    affine.for %i = 0 to #map(%n)[%n] {\n"
    "      %x = affine.load %a[%i, symbol(%n) - 1] : !cell loc(fused[\"f\":1:2, unknown])\n"
    "    }\n"
    "    cf.br ^a(%p#0 : vector<[2]xi1>)\n"
    "  }\n"
    "}\n"
    "#l = loc(callsite(\"a\" at \"b\"))\n"
    "{-# dialect_resources: { builtin: { r: \"0x0100000007\" } } #-}";

typedef struct Reader {
    PlContext *ctx;
    int errors;
    char message[200];
} Reader;

static void record(void *data, const PlDiagnostic *diagnostic)
{
    Reader *reader = data;
    if (diagnostic->severity != PL_ERROR)
        return;
    EXPECT_THAT(diagnostic->position.line > 0, "no position: %s", diagnostic->message);
    reader->errors++;
    snprintf(reader->message, sizeof reader->message, "%s", diagnostic->message);
}

/* Whatever the text, there is a module or exactly one located error. */
static bool reads(Reader *reader, PlStr text)
{
    reader->errors = 0;
    PlModule *module = pl_module_parse(reader->ctx, pl_str("input"), text);
    EXPECT_THAT(reader->errors == !module, "%d errors in:\n%.*s", reader->errors, PL_FMT(text));
    pl_module_destroy(module);
    return reader->errors == 0;
}

static void test_damage(Reader *reader)
{
    PlStr whole = pl_str(sample);
    EXPECT_THAT(reads(reader, whole), "%s", reader->message);
    for (size_t at = 0; at < whole.len; at++) {
        reads(reader, pl_str_of(sample, at));
        PL_AUTO_BUF PlBuf text = {0};
        pl_buf_add(&text, pl_str_of(sample, at));
        pl_buf_add(&text, pl_str_drop(whole, at + 1));
        reads(reader, pl_buf_str(&text));
    }
}

/* before (open)* middle (close)* after */
typedef struct Repeat {
    const char *before, *open, *middle, *close, *after;
} Repeat;

static bool reads_repeated(Reader *reader, Repeat repeat, int count)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_buf_text(&text, repeat.before);
    for (int i = 0; i < count; i++)
        pl_buf_text(&text, repeat.open);
    pl_buf_text(&text, repeat.middle);
    for (int i = 0; i < count; i++)
        pl_buf_text(&text, repeat.close);
    pl_buf_text(&text, repeat.after);
    return reads(reader, pl_buf_str(&text));
}

static void test_nesting(Reader *reader)
{
    static const Repeat nests[] = {
        {"", "module {", "", "}", ""},
        {"", "\"t.op\"() ({", "", "}) : () -> ()", ""},
        {"!t = ", "tuple<", "i1", ">", ""},
        {"!t = ", "(", "i1", ") -> ()", ""},
        {"!t = ", "tensor<f32, ", "1", ">", ""},
        {"!t = !llvm.", "array<1 x ", "i1", ">", ""},
        {"#a = ", "[", "", "]", ""},
        {"#a = ", "{a = ", "1", "}", ""},
        {"#a = loc(", "\"n\"(", "unknown", ")", ")"},
        {"#a = affine_map<(i) -> (", "(", "i", ")", ")>"},
        {"#a = affine_map<(i) -> (", "-", "i", "", ")>"},
        {"#a = affine_map<(i)[n] -> (i", " floordiv n", "", "", ")>"},
    };
    for (size_t i = 0; i < PL_COUNT(nests); i++) {
        EXPECT_THAT(reads_repeated(reader, nests[i], PL_MAX_NESTING - 2), "%s", reader->message);
        EXPECT_THAT(!reads_repeated(reader, nests[i], 20 * PL_MAX_NESTING), "%s", nests[i].open);
        EXPECT_THAT(strstr(reader->message, "deep"), "%s", reader->message);
    }
}

/* An alias counts for as much as what it stands for. */
static void test_nesting_through_aliases(Reader *reader)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_buf_text(&text, "!t0 = i1\n");
    for (int i = 0; i < PL_MAX_NESTING; i++)
        pl_buf_printf(&text, "!t%d = tuple<!t%d>\n", i + 1, i);
    EXPECT(reads(reader, pl_buf_str(&text)));
    pl_buf_printf(&text, "#a = [tuple<!t%d>]\n", PL_MAX_NESTING - 1);
    EXPECT(!reads(reader, pl_buf_str(&text)));
}

static void test_length_is_not_depth(Reader *reader)
{
    static const Repeat lists[] = {
        {"#a = affine_map<(i, j)[n] -> (i", " + j mod n + i floordiv n", "", "", ")>"},
        {"!t = tuple<", "i1, ", "f32", "", ">"},
        {"!t = !t.opaque<", "(", "", ")", ">"},
    };
    for (size_t i = 0; i < PL_COUNT(lists); i++)
        EXPECT_THAT(reads_repeated(reader, lists[i], 20 * PL_MAX_NESTING), "%s", reader->message);
}

static void test_fragments(Reader *reader)
{
    PlContext *ctx = reader->ctx;
    PlType *i8 = pl_int_type(ctx, 8);
    EXPECT(pl_type_parse(ctx, pl_str(" vector<2xi8> ")) == pl_vector_type(PL_INTS(2), i8));
    EXPECT(pl_attr_parse(ctx, pl_str("-3 : i8")) == pl_int_attr(i8, -3));
    EXPECT(!pl_type_parse(ctx, pl_str("i8 i8")));
    EXPECT(!pl_attr_parse(ctx, pl_str("")));
}

int main(void)
{
    Reader reader = {.ctx = pl_context_create()};
    pl_context_settings(reader.ctx)->allow_unregistered = true;
    pl_context_set_handler(reader.ctx, (PlHandler){record, &reader});
    test_damage(&reader);
    test_nesting(&reader);
    test_nesting_through_aliases(&reader);
    test_length_is_not_depth(&reader);
    test_fragments(&reader);
    pl_context_destroy(reader.ctx);
    return 0;
}
