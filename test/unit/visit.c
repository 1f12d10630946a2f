/* Walks, visits and tables of callbacks. */
#include "plumb/visit.h"

#include "dialect/arith/arith.h"
#include "fixture.h"
#include "toy_dialect.h"

static const char source[] =
    "func.func @f(%x: i32, %m: memref<i32>) -> i32 attributes {tag = \"f\"} {\n"
    "  %a = arith.addi %x, %x {tag = \"a\"} : i32\n"
    "  %l = \"toy.let\"(%a) {tag = \"l\"} : (i32) -> i32\n"
    "  %b = arith.muli %l, %l {tag = \"b\"} : i32\n"
    "  %r = \"toy.reduce\"(%b) ({\n"
    "    %d = arith.subi %x, %x {tag = \"d\"} : i32\n"
    "    %c = arith.muli %b, %x {tag = \"c\"} : i32\n"
    "    \"toy.yield\"(%c) {tag = \"y\"} : (i32) -> ()\n"
    "  }) {tag = \"r\"} : (i32) -> i32\n"
    "  return {tag = \"t\"} %r : i32\n"
    "}\n";

/* The nodes met, each as its tag or as `x` for an argument. */
typedef struct Trace {
    char skips, stops, erases;
    char text[32];
} Trace;

static PlWalkAction record(void *data, PlNode node)
{
    Trace *trace = data;
    const char *tag = node.op ? pl_op_attr(node.op, "tag")->text.data : "x";
    trace->text[strlen(trace->text)] = *tag;
    if (*tag == trace->erases)
        pl_op_erase(node.op);
    return *tag == trace->stops   ? PL_WALK_STOP
           : *tag == trace->skips ? PL_WALK_SKIP
                                  : PL_WALK_ADVANCE;
}

static PlWalkAction record_op(void *trace, PlOp *op)
{
    return record(trace, (PlNode){op});
}

static PlWalkAction record_star(void *data, PlNode node)
{
    Trace *trace = data;
    trace->text[strlen(trace->text)] = node.op ? '*' : '?';
    return PL_WALK_ADVANCE;
}

/* `call` passes `&trace`, whose first fields follow. */
#define EXPECT_TRACE(call, expected, ...)                                                          \
    do {                                                                                           \
        Trace trace = {__VA_ARGS__};                                                               \
        EXPECT((call) == !trace.stops);                                                            \
        EXPECT_THAT(!strcmp(trace.text, expected), "met %s, not %s", trace.text, expected);        \
    } while (0)

static void test_walks(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlOp *function = tagged(&f, "f");
    EXPECT_TRACE(pl_walk_pre_order(function, record_op, &trace), "falbrdcyt", 0);
    EXPECT_TRACE(pl_walk_pre_order(function, record_op, &trace), "falbrt", .skips = 'r');
    EXPECT_TRACE(pl_walk_pre_order(function, record_op, &trace), "falbrd", .stops = 'd');
    EXPECT_TRACE(pl_walk_post_order(tagged(&f, "r"), record_op, &trace), "dcyr", 0);
    EXPECT_TRACE(pl_walk_post_order(function, record_op, &trace), "albdcyr", .stops = 'r');
    EXPECT_TRACE(pl_walk_post_order(function, record_op, &trace), "albdcyrtf", .erases = 'd');
    EXPECT_TRACE(pl_walk_pre_order(function, record_op, &trace), "falbrcyt", 0);
    fixture_close(&f);
}

static void test_visits(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlValue *root = tagged_value(&f, "r");
    PlVisit up = {.leave = record}, down = {record};
    EXPECT_TRACE(pl_walk_expr(root, up, &trace), "lbxcr", 0);
    EXPECT_TRACE(pl_walk_expr(root, down, &trace), "rblcx", 0);
    EXPECT_TRACE(pl_walk_expr(root, down, &trace), "rbcx", .skips = 'b');
    EXPECT_TRACE(pl_walk_expr(root, up, &trace), "lbx", .stops = 'x');
    EXPECT_TRACE(pl_walk_expr(argument(&f, 0), up, &trace), "x", 0);
    EXPECT_TRACE(pl_walk_statement(tagged(&f, "r"), up, &trace), "lbxdcyr", 0);
    EXPECT_TRACE(pl_walk_statement(tagged(&f, "l"), up, &trace), "xal", 0);
    EXPECT_TRACE(pl_walk_statement(tagged(&f, "f"), up, &trace), "xalbdcyrtf", 0);
    fixture_close(&f);
}

static void test_tables(void)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlOp *function = tagged(&f, "f");
    PlVisitor *base = pl_visitor_create(NULL);
    EXPECT(pl_visitor_set(base, PL_ARITH_MULI, (PlVisit){record}));
    PlVisitor *derived = pl_visitor_create(base);
    EXPECT(pl_visitor_set_dialect(derived, pl_op_dialect(tagged(&f, "l")), (PlVisit){record_star}));
    EXPECT(
        pl_visitor_set(derived, pl_op_kind_named(f.ctx, "toy.reduce"), (PlVisit){.leave = record}));
    EXPECT(!pl_visitor_set(derived, UINT32_MAX, (PlVisit){record}));
    EXPECT(!pl_visitor_set_dialect(derived, PL_MAX_DIALECTS, (PlVisit){record}));
    EXPECT_TRACE(pl_visit_ops(base, function, &trace), "bc", 0);
    EXPECT_TRACE(pl_visit_statement(derived, function, &trace), "*bc*r", 0);
    pl_visitor_set_default(derived, (PlVisit){record_star});
    EXPECT_TRACE(pl_visit_expr(derived, tagged_value(&f, "r"), &trace), "b*c?r", 0);
    EXPECT_TRACE(pl_visit_ops(derived, tagged(&f, "r"), &trace), "*c*r", 0);
    EXPECT(pl_visitor_entry(base, (PlNode){tagged(&f, "b")}).enter == record);
    EXPECT(!pl_visitor_entry(base, (PlNode){tagged(&f, "r")}).leave);
    pl_visitor_destroy(derived);
    pl_visitor_destroy(base);
    fixture_close(&f);
}

typedef struct Chain {
    const PlValue *last;
    size_t count;
} Chain;

static PlWalkAction follow_chain(void *data, PlNode node)
{
    Chain *chain = data;
    EXPECT(node.op ? pl_op_operand(node.op, 0) == chain->last : !chain->count);
    *chain = (Chain){node.op ? pl_op_result(node.op, 0) : node.argument, chain->count + 1};
    return PL_WALK_ADVANCE;
}

/* Each op uses the last one twice, which doubles the number of paths. */
static void test_chain(size_t length)
{
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    PlBuilder builder = pl_builder_before(tagged(&f, "t"));
    PlValue *value = argument(&f, 0);
    for (size_t i = 0; i < length; i++) {
        PL_SCRATCH_SCOPE;
        value = PL_BUILD_VALUE(&builder, PL_ARITH_XORI, .operands = PL_VALUES(value, value));
    }
    Chain chain = {0};
    EXPECT(pl_walk_expr(value, (PlVisit){.leave = follow_chain}, &chain));
    EXPECT(chain.count == length + 1 && chain.last == value);
    fixture_close(&f);
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    test_walks();
    test_visits();
    test_tables();
    test_chain(60);
    test_chain(1000000);
    return 0;
}
