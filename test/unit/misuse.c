/* Likely mistakes with the C API are errors that change nothing. */
#include "fixture.h"
#include "plumb/plumb.h"

static const char text[] =
    "func.func @other(%y: i32) { %z = arith.addi %y, %y {tag = \"z\"} : i32\n"
    "return }\n"
    "func.func @f(%x: i32) { return {tag = \"end\"} }";

static void test_emit(Fixture *f, const Fixture *foreign)
{
    PlBuilder at = pl_builder_before(tagged(f, "end")), *b = &at;
    PlValue *x = argument(f, 0);
    PlValues twice = PL_VALUES(x, x);
    EXPECT_REFUSED(f, !PL_EMIT(b, "arith.add", twice), "there is no op 'arith.add'");
    EXPECT_REFUSED(f, !PL_EMIT(b, "arith.addi", PL_VALUES(x)), "takes 2 operands, but got 1");
    EXPECT_REFUSED(f, !PL_EMIT(b, "arith.addi", PL_VALUES(x, NULL)), "#1 of 'arith.addi' is NULL");
    EXPECT_REFUSED(f, !PL_EMIT(b, "arith.addi", PL_VALUES(x, tagged_value(f, "z"))),
                   "from another function");
    EXPECT_REFUSED(f, !PL_EMIT(b, "arith.addi", PL_VALUES(x, argument(foreign, 0))),
                   "from another context");
    EXPECT_REFUSED(f, !PL_EMIT(b, "arith.extsi", PL_VALUES(x)), "needs its result types");
    EXPECT_REFUSED(
        f, !PL_EMIT(b, "arith.extsi", PL_VALUES(x), PL_TYPES(pl_int_type(foreign->ctx, 64))),
        "from another context");
    EXPECT_REFUSED(f, !PL_EMIT(b, "arith.cmpi", twice, .attrs = PL_NAMED({"predicate", "1.5"})),
                   "property 'predicate'");
    EXPECT_REFUSED(f, !PL_EMIT(b, "memref.alloc", twice), "needs 2 segments");
    EXPECT_REFUSED(f, !PL_EMIT(b, "cf.br", .successors = PL_BLOCKS(NULL)), "is no block");
    EXPECT_REFUSED(f, !pl_emit_constant(b, "1 :"), "expected");
    EXPECT_REFUSED(f, !pl_builder_arg(b, 1), "no argument #1");
    PlBuilder nowhere = pl_emit_block(b, NULL, 0, (PlTypes){0});
    EXPECT_REFUSED(f, !pl_emit_constant(&nowhere, "1"), "there is no block");
}

static void test_build(Fixture *f)
{
    PlBuilder b = pl_builder_before(tagged(f, "end"));
    PlValue *x = argument(f, 0);
    EXPECT_REFUSED(f, !pl_build_binary(&b, pl_op_kind_named(f->ctx, "arith.add"), x, x), "kind 0");
    EXPECT_REFUSED(f, !PL_BUILD_VALUE(&b, UINT32_MAX), "no usable op");
    PlValue *sum = pl_build_binary(&b, pl_op_kind_named(f->ctx, "arith.addi"), NULL, x);
    PlStatus status = pl_verify(f->root);
    pl_op_erase(pl_value_def(sum));
    EXPECT_REFUSED(f, status != PL_OK, "has no definition");
}

static void test_definitions(Fixture *f)
{
    static const PlOpDef rows[] = {
        {"my.signature", .signature = "(x: nonsense"},
        {"my.format", .signature = "(x: i32)", .format = "{y}"},
        {"my.bare"},
    };
    static const PlDialectDef nameless = {0}, misnamed = {"your", .ops = rows, .num_ops = 1},
                              bare = {"my", .ops = rows, .num_ops = 3},
                              malformed = {"my", .ops = rows, .num_ops = 2};
    EXPECT_REFUSED(f, pl_context_add_dialect(f->ctx, &nameless), "needs a name");
    EXPECT_REFUSED(f, pl_context_add_dialect(f->ctx, &misnamed), "must start with 'your.'");
    EXPECT_REFUSED(f, pl_context_add_dialect(f->ctx, &bare), "has no signature");
    EXPECT(pl_context_add_dialect(f->ctx, &malformed) == PL_OK);
    PlBuilder b = pl_builder_before(tagged(f, "end"));
    EXPECT_REFUSED(f, !pl_emit(&b, "my.signature", NULL), "my.signature");
    EXPECT_REFUSED(f, !pl_module_parse(f->ctx, pl_str(""), pl_str("my.format %x")), "format");
    EXPECT_REFUSED(f, pl_context_add_pass(f->ctx, &(PlPassDef){"idle", "Nothing."}), "`run`");
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    Fixture f, foreign;
    fixture_open(&f, NULL, text);
    fixture_open(&foreign, NULL, text);
    test_emit(&f, &foreign);
    test_build(&f);
    test_definitions(&f);
    fixture_close(&foreign);
    fixture_close(&f);
}
