/* Memref replacement. */
#include "fixture.h"
#include "plumb/memref.h"
#include "toy_dialect.h"

static const char source[] =
    "func.func @f(%A: memref<8x8xf32>, %buf: memref<2x8x8xf32>, %flat: memref<64xf32>,\n"
    "             %ints: memref<64xi32>, %tags: memref<1xi32>, %p: i1) -> memref<8x8xf32> {\n"
    "  %c = arith.constant 1 : index\n"
    "  %x = affine.load %A[0, 1] {tag = \"first\"} : memref<8x8xf32>\n"
    "  affine.for %t = 0 to 4 {\n"
    "    %parity = affine.apply affine_map<(t) -> (t mod 2)>(%t) {tag = \"parity\"}\n"
    "    affine.for %i = 0 to 4 {\n"
    "      %loose = arith.addi %i, %i {tag = \"loose\"} : index\n"
    "      affine.store %x, %A[%i, %t + 1] {tag = \"store\"} : memref<8x8xf32>\n"
    "      %y = memref.load %A[%loose, %i] {alignment = 16} : memref<8x8xf32>\n"
    "      %z = \"toy.load\"(%A, %i, %c, %p) <{operandSegmentSizes = array<i32: 1, 2, 1>}>\n"
    "          : (memref<8x8xf32>, index, index, i1) -> f32\n"
    "    } {tag = \"inner\"}\n"
    "  } {tag = \"outer\"}\n"
    "  %v = affine.vector_load %A[2, 0] {tag = \"vector\"} : memref<8x8xf32>, vector<4xf32>\n"
    "  affine.dma_start %A[1, 0], %A[2, 0], %tags[0], %c : memref<8x8xf32>, memref<8x8xf32>, "
    "memref<1xi32>\n"
    "  memref.dma_start %A[%c, %c], %A[%c, %c], %c, %tags[%c] : memref<8x8xf32>, memref<8x8xf32>, "
    "memref<1xi32>\n"
    "  memref.dealloc %A {tag = \"dealloc\"} : memref<8x8xf32>\n"
    "  %late = memref.alloc() {tag = \"late\"} : memref<8x8xf32>\n"
    "  cf.br ^end\n"
    "^end:\n"
    "  %w = affine.load %A[7, 7] {tag = \"last\"} : memref<8x8xf32>\n"
    "  return %A : memref<8x8xf32>\n"
    "}\n";

#define REPLACE(f, ...) pl_replace_memref(&(PlMemRefReplacement){argument(f, 0), __VA_ARGS__})

static PlAttr *map(const Fixture *f, const char *text)
{
    return pl_attr_parse(f->ctx, pl_str(pl_scratch_format("affine_map<%s>", text)));
}

static void test_extra_indices_and_operands(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlOp *inner = tagged(&f, "inner");
    PlValue *t = pl_block_arg(inner->block, 0);
    EXPECT(REPLACE(&f, argument(&f, 1), .extra_indices = PL_VALUES(tagged_value(&f, "parity")),
                   .index_map = map(&f, "(t, i, j) -> (t - i, j)"), .extra_operands = PL_VALUES(t),
                   .dominator = inner, .post_dominator = inner) == PL_OK);
    EXPECT_TEXT(&f, "%arg1[%arg6 mod 2, %arg6 - %arg7, %arg6 + 1]");
    EXPECT_TEXT(&f, "memref.load %arg1[%3, %5, %arg7] : ");
    EXPECT_TEXT(&f, "array<i32: 1, 3, 1>");
    EXPECT_TEXT(&f, "%arg0[0, 1]");
    EXPECT_TEXT(&f, "%arg0[2, 0]");
    fixture_close(&f);
}

static void test_lower_rank(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    EXPECT(REPLACE(&f, argument(&f, 2), .index_map = map(&f, "(i, j) -> (i * 8 + j)"),
                   .dominator = tagged(&f, "outer"),
                   .post_dominator = tagged(&f, "last")) == PL_OK);
    EXPECT_TEXT(&f, "affine.load %arg0[0, 1]");
    EXPECT_TEXT(&f, "affine.vector_load %arg2[16]");
    EXPECT_TEXT(&f, "affine.dma_start %arg2[8], %arg2[16], %arg4[0]");
    EXPECT_TEXT(&f, "memref.dma_start %arg2[%c9");
    EXPECT_TEXT(&f, "memref.dealloc %arg0");
    EXPECT_TEXT(&f, "affine.load %arg2[63]");
    fixture_close(&f);
}

static void test_bad_descriptions(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlValue *buffer = argument(&f, 1), *flat = argument(&f, 2), *flag = argument(&f, 5);
    EXPECT_REFUSED(&f, REPLACE(&f, NULL), "either the new one or a new type");
    EXPECT_REFUSED(&f, REPLACE(&f, argument(&f, 3)), "of one element type");
    EXPECT_REFUSED(&f, REPLACE(&f, flag), "not ranked memrefs");
    EXPECT_REFUSED(&f, REPLACE(&f, buffer), "needs 3 indices, gets 2");
    EXPECT_REFUSED(&f, REPLACE(&f, buffer, .extra_indices = PL_VALUES(flag)), "of type index");
    EXPECT_REFUSED(&f, REPLACE(&f, flat, .index_map = map(&f, "(i) -> (i)")), "needs 2 inputs");
    EXPECT_REFUSED(&f, REPLACE(&f, flat, .index_map = map(&f, "(i, j)[s] -> (s)")),
                   "without symbols");
    EXPECT_REFUSED(&f, REPLACE(&f, .new_type = flat->type, .dominator = f.root),
                   "allows no filter");
    fixture_close(&f);
}

static void test_bad_uses(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlValue *same = argument(&f, 0), *buffer = argument(&f, 1);
    const PlOp *store = tagged(&f, "store"), *vector = tagged(&f, "vector"), *user;
    PlAttr *transpose = map(&f, "(i, j) -> (j, i)");
    EXPECT_REFUSED(&f, REPLACE(&f, same), "without being dereferenced");
    EXPECT_REFUSED(&f, REPLACE(&f, tagged_value(&f, "late"), .post_dominator = vector),
                   "the new memref does not dominate");
    EXPECT_REFUSED(&f,
                   REPLACE(&f, buffer, .extra_indices = PL_VALUES(tagged_value(&f, "parity")),
                           .post_dominator = vector),
                   "operand does not dominate");
    EXPECT_REFUSED(&f,
                   REPLACE(&f, buffer, .extra_indices = PL_VALUES(tagged_value(&f, "loose")),
                           .dominator = store),
                   "would not be affine");
    EXPECT_REFUSED(&f, REPLACE(&f, same, .index_map = transpose, .post_dominator = vector),
                   "neighbours");
    EXPECT_REFUSED(&f,
                   REPLACE(&f, same, .index_map = transpose, .dominator = vector->next,
                           .post_dominator = vector->next),
                   "neighbours");

    EXPECT(pl_memref_replacement_fault(&(PlMemRefReplacement){same, same}, &user));
    EXPECT(user == tagged(&f, "last")->next);
    EXPECT(!pl_memref_replacement_fault(&(PlMemRefReplacement){same, same, .dominator = store},
                                        &user));
    EXPECT(!user);
    EXPECT_UNCHANGED(&f);
    fixture_close(&f);
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    test_extra_indices_and_operands();
    test_lower_rank();
    test_bad_descriptions();
    test_bad_uses();
    return 0;
}
