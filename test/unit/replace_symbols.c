/* Symbol replacement, the walk over references, and attribute remapping. */
#include "fixture.h"
#include "plumb/symbol.h"
#include "toy_dialect.h"

static const char source[] =
    "module attributes {t.entry = @a} {\n"
    "  func.func private @a() attributes {global_symbol = \"a\", tag = \"a\"}\n"
    "  llvm.func @b() attributes {global_symbol = \"custom\"}\n"
    "  \"toy.global\"() <{sym_name = \"g\"}> : () -> ()\n"
    "  \"unknown.global\"() <{sym_name = \"u\"}> : () -> ()\n"
    "  module @inner {\n"
    "    func.func private @a() attributes {self = @a, tag = \"inner a\"}\n"
    "  }\n"
    "  func.func @f() attributes {refs = [@b, {k = [@inner::@a, @g, @u, 1]}], tag = \"f\"} {\n"
    "    call @a() {n = 1, tag = \"call\"} : () -> ()\n"
    "    llvm.call @b() : () -> ()\n"
    "    return\n"
    "  }\n"
    "}\n";

#define NAMED(from, to) {NULL, pl_str(from), pl_str(to)}
#define RENAME(table, ...)                                                                         \
    pl_replace_symbols(table, (PlRenaming[]){__VA_ARGS__}, PL_COUNT(((PlRenaming[]){__VA_ARGS__})))

static void test_every_kind(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    EXPECT(pl_replace_symbols(f.root, NULL, 0) == PL_OK);
    EXPECT_UNCHANGED(&f);
    EXPECT(RENAME(f.root, NAMED("a", "b"), NAMED("b", "g"), NAMED("g", "u"), NAMED("u", "a"),
                  {pl_op_parent(tagged(&f, "inner a")), .to = pl_str("nested")}) == PL_OK);
    EXPECT_TEXT(&f, "t.entry = @b");
    EXPECT_TEXT(&f, "func.func private @b() attributes {global_symbol = \"b\"");
    EXPECT_TEXT(&f, "llvm.func @g() attributes {global_symbol = \"custom\"}");
    EXPECT_TEXT(&f, "<{sym_name = \"u\"}> {was = \"g\"}");
    EXPECT_TEXT(&f, "\"unknown.global\"() <{sym_name = \"a\"}>");
    EXPECT_TEXT(&f, "@a() attributes {self = @a");
    EXPECT_TEXT(&f, "[@g, {k = [@nested::@a, @u, @a, 1]}]");
    EXPECT_TEXT(&f, " call @b()");
    EXPECT_TEXT(&f, "llvm.call @g()");

    EXPECT(RENAME(pl_op_parent(tagged(&f, "inner a")), NAMED("a", "z")) == PL_OK);
    EXPECT_TEXT(&f, "@z() attributes {self = @z");
    EXPECT_TEXT(&f, "[@nested::@z, @u, @a, 1]");
    fixture_close(&f);
}

static void test_failures(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    EXPECT_REFUSED(&f, RENAME(f.root, NAMED("a", "x"), NAMED("none", "y")), "no symbol '@none'");
    EXPECT_REFUSED(&f, RENAME(f.root, NAMED("a", "b")), "both be called 'b'");
    EXPECT_REFUSED(&f, RENAME(f.root, NAMED("a", "x"), NAMED("b", "x")), "both be called 'x'");
    EXPECT_REFUSED(&f, RENAME(f.root, NAMED("a", "custom")), "both be exported as 'custom'");
    EXPECT_REFUSED(&f, RENAME(f.root, NAMED("a", "x"), NAMED("a", "y")), "two new names");
    EXPECT_REFUSED(&f, RENAME(f.root, NAMED("a", "")), "is empty");
    EXPECT_REFUSED(&f, RENAME(f.root, {tagged(&f, "inner a"), .to = pl_str("x")}),
                   "not a symbol of");
    EXPECT_REFUSED(&f, RENAME(tagged(&f, "f"), NAMED("a", "x")), "no symbol table");
    fixture_close(&f);
}

static void append_reference(void *text, const PlOp *user, PlAttr *reference)
{
    EXPECT(user);
    pl_buf_text(text, pl_attr_text(reference));
}

static void test_references(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PL_AUTO_BUF PlBuf text = {0};
    pl_walk_symbol_references(f.root, false, append_reference, &text);
    EXPECT(!strcmp(pl_buf_cstr(&text), "@a@b@inner::@a@g@u@a@b"));
    text.len = 0;
    pl_walk_symbol_references(f.root, true, append_reference, &text);
    EXPECT(!strcmp(pl_buf_cstr(&text), "@a@a@b@inner::@a@g@u@a@b"));

    /* This array holds 2^60 references. */
    PlAttr *shared = pl_symbol_attr(f.ctx, pl_str("a"));
    for (int i = 0; i < 60; i++)
        shared = pl_array_attr(f.ctx, PL_ATTRS(shared, shared));
    pl_op_set_attr(tagged(&f, "a"), "shared", shared);
    EXPECT(RENAME(f.root, NAMED("a", "x")) == PL_OK);
    text.len = 0;
    pl_walk_symbol_references(tagged(&f, "a"), true, append_reference, &text);
    EXPECT(!strcmp(pl_buf_cstr(&text), "@x@x"));
    pl_op_set_attr(tagged(&f, "a"), "shared", NULL);
    fixture_close(&f);
}

static PlAttr *increment(void *data, const PlOp *op, PlAttr *attr)
{
    bool is_counter = attr->kind == PL_ATTR_INT && pl_op_attr(op, "tag");
    return is_counter ? pl_int_attr(attr->type, attr->value + 1) : NULL;
}

static void test_remapping(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    EXPECT(!pl_remap_attrs(pl_op_parent(tagged(&f, "inner a")), increment, NULL));
    EXPECT(pl_op_remap_attrs(tagged(&f, "f"), increment, NULL));
    EXPECT_TEXT(&f, "@u, 2]");
    EXPECT_TEXT(&f, "n = 1 ");
    EXPECT(pl_remap_attrs(tagged(&f, "f"), increment, NULL) &&
           pl_remap_attrs(f.root, increment, NULL));
    EXPECT_TEXT(&f, "@u, 4]");
    EXPECT_TEXT(&f, "n = 3 ");
    fixture_close(&f);
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    test_every_kind();
    test_failures();
    test_references();
    test_remapping();
    return 0;
}
