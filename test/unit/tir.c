/* The visitor reaches every part of the tir ops, and stops at a binding. */
#include "fixture.h"
#include "plumb/visit.h"

static const char source[] =
    "func.func @f(%x: i32) attributes {tag = \"f\"} {\n"
    "  %a = arith.addi %x, %x {tag = \"a\"} : i32\n"
    "  %l = tir.let \"l\" = %a {tag = \"l\"} : i32\n"
    "  %m = tir.floormod %l, %l {tag = \"m\"} : i32\n"
    "  %r = tir.reduce from(%l) extent(%m) : i32 identity(%l : i32) source {\n"
    "  ^bb0(%i: i32):\n"
    "    %c = arith.cmpi ne, %i, %l {tag = \"c\"} : i32\n"
    "    %s = arith.muli %i, %i {tag = \"s\"} : i32\n"
    "    tir.yield %c, %s : i1, i32\n"
    "  } combiner {\n"
    "  ^bb0(%total: i32, %next: i32):\n"
    "    %t = arith.addi %total, %next {tag = \"t\"} : i32\n"
    "    tir.yield %t : i32\n"
    "  } {tag = \"r\"}\n"
    "  tir.block \"b\" axes \"S\" at(%r) from(%l) extent(%m) : i32 {\n"
    "  ^bb0(%v: i32, %is_first: i1):\n"
    "    tir.attr \"key\" = %v : i32 {\n"
    "      %p = tir.ramp %v, %l {tag = \"p\"} : vector<4xi32>\n"
    "    } {tag = \"k\"}\n"
    "  } {tag = \"b\"}\n"
    "  return\n"
    "}\n";

static PlWalkAction record(void *trace, PlNode node)
{
    PlAttr *tag = node.op ? pl_op_attr(node.op, "tag") : NULL;
    if (tag)
        pl_buf_add(trace, tag->text);
    return PL_WALK_ADVANCE;
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    Fixture f;
    fixture_open(&f, NULL, source);
    PL_AUTO_BUF PlBuf expression = {0};
    PL_AUTO_BUF PlBuf statement = {0};
    pl_walk_expr(tagged_value(&f, "r"), (PlVisit){.leave = record}, &expression);
    EXPECT_THAT(!strcmp(pl_buf_cstr(&expression), "lmcstr"), "%s", pl_buf_cstr(&expression));
    pl_walk_statement(tagged(&f, "f"), (PlVisit){.leave = record}, &statement);
    EXPECT_THAT(!strcmp(pl_buf_cstr(&statement), "almcstrpkbf"), "%s", pl_buf_cstr(&statement));
    fixture_close(&f);
    return 0;
}
