/* Affine composition and computation slices. */
#include "plumb/compose.h"

#include "fixture.h"

static const char source[] =
    "func.func @f(%n: index, %m: memref<?x?xf32>, %x: f32) {\n"
    "  affine.for %i = 0 to %n {\n"
    "    %a = affine.apply affine_map<(i)[n] -> (i + n)>(%i)[%n] {tag = \"a\"}\n"
    "    %b = affine.apply affine_map<(a) -> (a * 2)>(%a) {tag = \"b\"}\n"
    "    %c = affine.apply affine_map<(a, b) -> (b - a + 1)>(%a, %b) {tag = \"c\"}\n"
    "    %own = affine.apply affine_map<(i) -> (i + 7)>(%i)\n"
    "    memref.store %x, %m[%i, %n] {tag = \"none\"} : memref<?x?xf32>\n"
    "    memref.store %x, %m[%own, %own] {tag = \"private\"} : memref<?x?xf32>\n"
    "    memref.store %x, %m[%c, %b] {tag = \"shared\"} : memref<?x?xf32>\n"
    "  }\n"
    "  return\n"
    "}\n";

static bool is_map(const PlOp *apply, const char *text)
{
    return !strcmp(pl_attr_text(pl_op_attr(apply, "map")),
                   pl_scratch_format("affine_map<%s>", text));
}

static void test_system(void)
{
    Fixture f;
    fixture_open(&f, NULL, source);
    PlValue *i = pl_block_arg(tagged(&f, "a")->block, 0);
    PlAttr *set = pl_attr_parse(f.ctx, pl_str("affine_set<(b, c) : (b - c >= 0)>")),
           *other = pl_unit_attr(f.ctx);
    PlValues operands = PL_VALUES(tagged_value(&f, "b"), tagged_value(&f, "c"));
    EXPECT_REFUSED(&f, pl_compose_system(&other, &operands), "only an affine map");
    EXPECT_REFUSED(&f, pl_compose_system(&set, &PL_VALUES(i)), "needs 2 operands");
    EXPECT_REFUSED(&f, pl_compose_system(&set, &PL_VALUES(i, argument(&f, 2))), "not an index");
    EXPECT(pl_compose_system(&set, &operands) == PL_OK);
    EXPECT(!strcmp(pl_attr_text(set), "affine_set<(d0)[s0] : (d0 + s0 - 1 >= 0)>"));
    EXPECT(PL_LIST_EQ(operands, PL_VALUES(i, argument(&f, 0))));
    EXPECT_UNCHANGED(&f);
    fixture_close(&f);
}

static void test_applies(void)
{
    Fixture f;
    fixture_open(&f, NULL, source);
    PlValue *c = tagged_value(&f, "c"), *x = argument(&f, 2);
    PlValues composed;
    PlBuilder early = pl_builder_before(tagged(&f, "b")),
              builder = pl_builder_before(tagged(&f, "none"));
    EXPECT_REFUSED(&f, pl_compose_applies(&early, PL_VALUES(tagged_value(&f, "a"), c), &composed),
                   "operand 1 to compose does not dominate");
    EXPECT(pl_compose_applies(&builder, PL_VALUES(c, x, c), &composed) == PL_OK);
    PlOp *apply = tagged(&f, "none")->prev;
    EXPECT(PL_LIST_EQ(composed, PL_VALUES(pl_op_result(apply, 0), x, pl_op_result(apply, 0))));
    EXPECT(is_map(apply, "(d0)[s0] -> (d0 + s0 + 1)") && pl_op_operand(apply, 0)->is_argument);
    fixture_close(&f);
}

static void test_slices(void)
{
    Fixture f;
    fixture_open(&f, NULL, source);
    PlOps slice;
    EXPECT(pl_slice_computation(tagged(&f, "none"), &slice) == PL_OK && !slice.len);
    EXPECT(pl_slice_computation(tagged(&f, "private"), &slice) == PL_OK && !slice.len);
    EXPECT_REFUSED(&f, pl_slice_computation(f.root, NULL), "is detached");

    PlOp *store = tagged(&f, "shared");
    EXPECT(pl_slice_computation(store, &slice) == PL_OK && slice.len == 2);
    EXPECT(is_map(slice.data[0], "(d0)[s0] -> (d0 + s0 + 1)"));
    EXPECT(is_map(slice.data[1], "(d0)[s0] -> (d0 * 2 + s0 * 2)"));
    PL_EACH (i, slice) {
        PlValue *result = pl_op_result(slice.data[i], 0);
        EXPECT(pl_op_operand(store, 2 + i) == result && pl_value_has_one_use(result));
    }
    EXPECT(pl_op_operand(tagged(&f, "c"), 1) == tagged_value(&f, "b"));
    EXPECT(pl_slice_computation(store, &slice) == PL_OK && !slice.len);
    fixture_close(&f);
}

/* Offsets add up through sums, and go into a remainder or a quotient. */
static void test_offsets(void)
{
    Fixture f;
    fixture_open(&f, NULL,
                 "func.func @f(%n: index) -> (index, index) {\n"
                 "  %a = affine.apply affine_map<(n) -> (n + 1)>(%n)\n"
                 "  %b = affine.apply affine_map<(a) -> (a + 2)>(%a)\n"
                 "  %c = affine.apply affine_map<(a, b) -> (b * 3 - a - 4)>(%a, %b)\n"
                 "  %d = affine.apply affine_map<(b) -> (b mod 5)>(%b)\n"
                 "  %e = affine.apply affine_map<(d) -> (d + 7)>(%d)\n"
                 "  return {tag = \"end\"} %c, %e : index, index\n"
                 "}\n");
    PlOps slice;
    EXPECT(pl_slice_computation(tagged(&f, "end"), &slice) == PL_OK && slice.len == 2);
    EXPECT(is_map(slice.data[0], "()[s0] -> (s0 * 2 + 4)"));
    EXPECT(is_map(slice.data[1], "()[s0] -> ((s0 + 3) mod 5 + 7)"));
    fixture_close(&f);
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    test_system();
    test_applies();
    test_slices();
    test_offsets();
    return 0;
}
