/* Selective replacement in expressions and statements. */
#include "plumb/replace.h"

#include "dialect/arith/arith.h"
#include "fixture.h"
#include "plumb/visit.h"
#include "support/random.h"
#include "toy_dialect.h"

static const char source[] = "func.func @f(%x: index, %y: index, %m: memref<9xindex>, %c: i1) -> "
                             "index attributes {tag = \"f\"} {\n"
                             "  %kept = arith.muli %y, %y {tag = \"kept\"} : index\n"
                             "  %a = arith.addi %x, %kept {tag = \"a\"} : index\n"
                             "  %load = memref.load %m[%a] {tag = \"load\"} : memref<9xindex>\n"
                             "  memref.store %x, %m[%a] {tag = \"store\"} : memref<9xindex>\n"
                             "  %let = \"toy.let\"(%x) {tag = \"let\"} : (index) -> index\n"
                             "  %b = arith.subi %load, %let {tag = \"b\"} : index\n"
                             "  %r = \"toy.reduce\"(%kept) ({\n"
                             "    %s = scf.if %c -> index {\n"
                             "      %t = arith.xori %a, %x {tag = \"t\"} : index\n"
                             "      scf.yield %t : index\n"
                             "    } else {\n"
                             "      scf.yield %x : index\n"
                             "    }\n"
                             "    \"toy.yield\"(%s) : (index) -> ()\n"
                             "  }) {tag = \"r\"} : (index) -> index\n"
                             "  scf.if %c {\n"
                             "    %d = arith.ori %a, %x {tag = \"d\"} : index\n"
                             "    %e = arith.andi %d, %d {tag = \"e\"} : index\n"
                             "    memref.store %d, %m[%e] {tag = \"inner\"} : memref<9xindex>\n"
                             "  } {tag = \"if\"}\n"
                             "  %late = arith.addi %b, %r {tag = \"late\"} : index\n"
                             "  return %late : index\n"
                             "}\n";

typedef struct Query {
    PlValue *selected, *closed, *result;
    size_t asked;
} Query;

static bool selects(void *data, PlValue *value)
{
    Query *query = data;
    query->asked++;
    return value == query->selected;
}

static bool may_descend(void *query, PlValue *value)
{
    return value != ((Query *)query)->closed;
}

static PlValue *build_square(void *data, PlBuilder *builder, PlValue *selected)
{
    PlValue *square =
        PL_BUILD_VALUE(builder, PL_ARITH_MULI, .operands = PL_VALUES(selected, selected));
    PlValue *result = ((Query *)data)->result;
    return result == selected ? NULL : result ?: square;
}

#define SELECT(...)                                                                                \
    (&(PlSelection){selects, .may_descend = may_descend, .data = &(Query){__VA_ARGS__}})

static PlSelection *with(PlSelection *selection, PlValue *replacement)
{
    selection->replacement = replacement;
    selection->replace = replacement ? NULL : build_square;
    return selection;
}

static PlValue *operand_of(const PlValue *value, uint32_t index)
{
    return pl_op_operand(pl_value_def(value), index);
}

static void test_expression(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlValue *x = argument(&f, 0), *y = argument(&f, 1), *b = tagged_value(&f, "b");
    PlValue *a = tagged_value(&f, "a"), *load = tagged_value(&f, "load");
    EXPECT(pl_replace_in_expr(b, with(SELECT(NULL), y)) == b);
    EXPECT(pl_replace_in_expr(b, with(SELECT(x), x)) == b);
    EXPECT(pl_replace_in_expr(b, with(SELECT(x, load), y)) == b);
    EXPECT(pl_replace_in_expr(b, with(SELECT(b), y)) == y);
    EXPECT_UNCHANGED(&f);

    PlValue *root = pl_replace_in_expr(b, with(SELECT(x), y));
    PlValue *new_load = operand_of(root, 0), *new_a = operand_of(new_load, 1);
    EXPECT(root != b && operand_of(root, 1) == tagged_value(&f, "let"));
    EXPECT(operand_of(new_a, 0) == y && operand_of(new_a, 1) == tagged_value(&f, "kept"));
    EXPECT(pl_value_def(new_load)->next == tagged(&f, "store"));
    EXPECT(operand_of(b, 0) == load && operand_of(load, 1) == a && operand_of(a, 0) == x);

    /* The replacement uses the selected value, and is not searched. */
    root = pl_replace_in_expr(a, with(SELECT(x), NULL));
    EXPECT(operand_of(operand_of(root, 0), 0) == x);
    fixture_close(&f);
}

static size_t ops_in(const PlOp *root)
{
    size_t count = 0;
    PL_EACH_NESTED_OP (op, root)
        count++;
    return count;
}

static PlWalkAction stop_at(void *value, PlNode node)
{
    return node.argument == value ? PL_WALK_STOP : PL_WALK_ADVANCE;
}

static void test_regions(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlValue *x = argument(&f, 0), *old = tagged_value(&f, "r");
    PlValue *root = pl_replace_in_expr(old, with(SELECT(x), argument(&f, 1)));
    EXPECT(pl_walk_expr(root, (PlVisit){stop_at}, x) && !pl_walk_expr(old, (PlVisit){stop_at}, x));
    EXPECT(ops_in(pl_value_def(root)) == 5 && ops_in(pl_value_def(old)) == 5);
    fixture_close(&f);
}

static void test_statement(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlValue *x = argument(&f, 0), *y = argument(&f, 1);
    size_t count = ops_in(f.root);
    bool changed;
    EXPECT(pl_replace_in_statement(tagged(&f, "f"), with(SELECT(NULL), y), &changed) == PL_OK);
    EXPECT(!changed);
    EXPECT(pl_replace_in_statement(tagged(&f, "f"), with(SELECT(x), y), &changed) == PL_OK);
    EXPECT(changed && !x->uses && ops_in(f.root) == count);
    fixture_close(&f);
}

/* `a` is used outside the statement, and `d` below a value that may not be searched. */
static void test_shared_nodes(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlValue *x = argument(&f, 0), *y = argument(&f, 1), *a = tagged_value(&f, "a");
    PlValue *d = tagged_value(&f, "d"), *e = tagged_value(&f, "e");
    EXPECT(pl_replace_in_statement(tagged(&f, "if"), with(SELECT(x, e), y), NULL) == PL_OK);
    PlValue *stored = pl_op_operand(tagged(&f, "inner"), 0);
    EXPECT(operand_of(stored, 1) == y && operand_of(operand_of(stored, 0), 0) == y);
    EXPECT(operand_of(e, 0) == d && operand_of(d, 0) == a && operand_of(d, 1) == x);
    EXPECT(operand_of(a, 0) == x && pl_op_operand(tagged(&f, "store"), 0) == x);
    fixture_close(&f);
}

static void test_failures(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlValue *x = argument(&f, 0), *b = tagged_value(&f, "b"), *late = tagged_value(&f, "late");
    PlOp *function = tagged(&f, "f");
    EXPECT_REFUSED(&f, !pl_replace_in_expr(b, with(SELECT(x), argument(&f, 3))), "one of type i1");
    EXPECT_REFUSED(&f, !pl_replace_in_expr(b, with(SELECT(x), late)), "does not dominate");
    EXPECT_REFUSED(&f, !pl_replace_in_expr(b, with(SELECT(b), late)), "does not dominate");
    EXPECT_REFUSED(&f, !pl_replace_in_expr(b, with(SELECT(x, .result = x), NULL)),
                   "no replacement");
    EXPECT_REFUSED(&f, !pl_replace_in_expr(b, SELECT(x)), "a selection needs");
    EXPECT_REFUSED(&f,
                   pl_replace_in_statement(function, with(SELECT(x), tagged_value(&f, "t")), NULL),
                   "does not dominate");
    EXPECT_REFUSED(&f,
                   pl_replace_in_statement(function, with(SELECT(x, .result = late), NULL), NULL),
                   "does not dominate");
    fixture_close(&f);
}

static void test_long_chain(void)
{
    enum { LENGTH = 200000 };
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlBuilder builder = pl_builder_before(tagged(&f, "late"));
    PlValue *value = argument(&f, 0);
    for (size_t i = 0; i < LENGTH; i++) {
        PL_SCRATCH_SCOPE;
        value = PL_BUILD_VALUE(&builder, PL_ARITH_XORI, .operands = PL_VALUES(value, value));
    }
    PlSelection *selection = with(SELECT(argument(&f, 0)), argument(&f, 1));
    value = pl_replace_in_expr(value, selection);
    EXPECT(((Query *)selection->data)->asked == LENGTH + 1);
    for (size_t i = 0; i < LENGTH; i++) {
        EXPECT(operand_of(value, 0) == operand_of(value, 1));
        value = operand_of(value, 0);
    }
    EXPECT(value == argument(&f, 1));
    fixture_close(&f);
}

/* Random expressions, against a recursive definition of what replacement means. */

static uint64_t text_hash(PlValue *value, const Query *query, PlValue *replacement)
{
    if (query && value == query->selected)
        return text_hash(replacement, NULL, NULL);
    uint64_t hash = value->is_argument ? value->index : pl_value_def(value)->kind;
    const Query *below = query && value != query->closed ? query : NULL;
    for (PlUse *use = NULL;
         !value->is_argument && (use = pl_op_next_child(pl_value_def(value), use));)
        hash = pl_random_next(&(PlRandom){hash}) + text_hash(use->value, below, replacement);
    return hash;
}

/* Returns the last value built. `visible` is the caller's to keep, and `all` gains every value. */
static PlValue *build_random(PlBuilder *builder, PlRandom *random, PlValues visible, PlValues *all,
                             int depth)
{
    visible.cap = 0;
    for (int i = 0; i < 4; i++) {
        PlValue *a = visible.data[visible.len - 1],
                *b = visible.data[pl_random_below(random, visible.len)];
        PlOp *op;
        if (depth < 2 && pl_random_below(random, 4) == 0) {
            op = PL_BUILD(builder, pl_op_kind_named(builder->ctx, "toy.reduce"),
                          .operands = PL_VALUES(b));
            PlBuilder inside =
                pl_builder_at_end(pl_region_add_block(pl_op_region(op, 0), (PlTypes){0}, op->loc));
            PlValue *last = build_random(&inside, random, visible, all, depth + 1);
            PL_BUILD(&inside, pl_op_kind_named(builder->ctx, "toy.yield"),
                     .operands = PL_VALUES(last));
        } else {
            op = PL_BUILD(builder, i % 2 ? PL_ARITH_SUBI : PL_ARITH_XORI,
                          .operands = PL_VALUES(a, b));
        }
        PL_PUSH(visible, pl_op_result(op, 0));
        PL_PUSH(*all, pl_op_result(op, 0));
    }
    return visible.data[visible.len - 1];
}

static void test_random(uint64_t seed)
{
    PL_SCRATCH_SCOPE;
    Fixture f;
    fixture_open(&f, &toy_dialect, "func.func @f(%x: i32, %y: i32) -> i32 { return %x : i32 }");
    PlRandom random = {seed};
    PlOp *function = pl_module_body(f.module)->first, *end = pl_op_body(function, 0)->last;
    PlBuilder builder = pl_builder_before(end);
    PlValues all = PL_VALUES(argument(&f, 0));
    PlValue *root = build_random(&builder, &random, all, &all, 0), *y = argument(&f, 1);
    pl_op_set_operand(end, 0, root);
    PlValue *selected = all.data[pl_random_below(&random, all.len / 2)];
    PlSelection *selection = with(SELECT(selected, all.data[pl_random_below(&random, all.len)]), y);
    uint64_t before = text_hash(root, NULL, NULL), after = text_hash(root, selection->data, y);
    if (seed % 2) {
        EXPECT(text_hash(pl_replace_in_expr(root, selection), NULL, NULL) == after);
        EXPECT(text_hash(root, NULL, NULL) == before);
    } else {
        EXPECT(pl_replace_in_statement(function, selection, NULL) == PL_OK);
        EXPECT(text_hash(pl_op_operand(end, 0), NULL, NULL) == after);
    }
    fixture_close(&f);
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    test_expression();
    test_regions();
    test_statement();
    test_shared_nodes();
    test_failures();
    test_long_chain();
    for (uint64_t seed = 0; seed < 1000; seed++)
        test_random(seed);
    return 0;
}
