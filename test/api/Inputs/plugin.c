/* A plugin with an op that lowers by itself. Macros make it faulty. */
#include <plumb/plumb.h>

#ifndef VERSION
#define VERSION PL_VERSION
#endif

static bool expand_twice(PlConverter *cv, PlOp *op)
{
    PlValue *x = pl_op_operand(op, 0);
    return pl_convert_replace_with(
        cv, PL_EMIT_VALUE(cv->builder, "arith.addi", .operands = PL_VALUES(x, x)));
}

static const PlConvertPattern patterns[] = {{.root_name = "my.twice", .expand = expand_twice}};
static const PlConvertSet lowerings = {PL_PATTERNS(patterns)};

static const PlOpDef ops[] = {
    {"my.twice", "Double.", "(x: i32) -> (y: i32)", PL_PURE, .format = "{x} {attrs}"},
};

static const PlDialectDef dialect = {"my", .ops = ops, .num_ops = 1, .lowerings = &lowerings};

static PlStatus add_to(PlContext *ctx)
{
    return pl_context_add_dialect(ctx, &dialect);
}

const PlPlugin pl_plugin = {VERSION, add_to};
