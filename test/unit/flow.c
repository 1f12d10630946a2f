/* The general passes see through a user's op that has a `flow` hook. */
#include "fixture.h"
#include "plumb/plumb.h"

static const PlOpDef rows[] = {
    {"my.repeat", .signature = "(inits*: any) -> (results*: any) {body: block}",
     .traits = PL_NESTED_EFFECTS | PL_LOOP, .flow = pl_flow_loop},
    {"my.yield", .signature = "(values*: any)", .traits = PL_PURE | PL_TERMINATOR},
};

static const PlDialectDef dialect = {"my", .ops = rows, .num_ops = PL_COUNT(rows)};

static const char text[] = "func.func @f(%x: i32) -> (i32, i32) {\n"
                           "  %one = arith.constant 1 : i32\n"
                           "  %cell = memref.alloca() : memref<i32>\n"
                           "  memref.store %x, %cell[] : memref<i32>\n"
                           "  %r = \"my.repeat\"(%one) ({ ^body(%k: i32):\n"
                           "    %same = arith.muli %k, %k : i32\n"
                           "    %a = memref.load %cell[] : memref<i32>\n"
                           "    %b = arith.addi %a, %same : i32\n"
                           "    memref.store %b, %cell[] : memref<i32>\n"
                           "    \"my.yield\"(%same) : (i32) -> ()\n"
                           "  }) : (i32) -> i32\n"
                           "  %sum = memref.load %cell[] : memref<i32>\n"
                           "  return %r, %sum : i32, i32\n"
                           "}";

int main(void)
{
    PL_SCRATCH_SCOPE;
    Fixture f;
    fixture_open(&f, &dialect, text);
    PlPipeline *passes = pl_pipeline_create(f.ctx);
    EXPECT(pl_pipeline_parse(passes, pl_str("any(mem2reg,sccp,remove-dead-values)")) == PL_OK);
    EXPECT(pl_pipeline_run(passes, f.module, NULL) == PL_OK);
    EXPECT_TEXT(&f, "%0 = \"my.repeat\"(%arg0)");
    EXPECT_TEXT(&f, "arith.addi %arg1, %c1_i32");
    EXPECT_TEXT(&f, "return %c1_i32, %0");
    pl_pipeline_destroy(passes);
    fixture_close(&f);
}
