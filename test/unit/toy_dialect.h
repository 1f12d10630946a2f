/* A dialect that the utilities know nothing about. */
#pragma once

#include "plumb/ir.h"

static void toy_renamed(PlOp *op, PlStr old_name)
{
    pl_op_set_attr(op, "was", pl_string_attr(pl_op_context(op), old_name));
}

static const PlOpDef toy_ops[] = {
    {"toy.let", "Name a value.", "(value: any) -> (result: same(value))", PL_PURE | PL_BINDING},
    {"toy.reduce", "Sum what a region yields.",
     "(init: any) -> (result: same(init)) {source: block}", PL_NESTED_EFFECTS | PL_LOOP},
    {"toy.yield", "End a region.", "(values*: any)", PL_PURE | PL_TERMINATOR | PL_RETURN_LIKE},
    {"toy.load", "Read an element.",
     "(buffer: memref @read, indices*: index, mask?: i1) [operandSegmentSizes: i32_array]"
     " -> (result: element(buffer))"},
    {"toy.global", "A symbol.", "() [sym_name: string]", PL_SYMBOL, .renamed = toy_renamed},
};

static const PlDialectDef toy_dialect = {"toy", .ops = toy_ops, .num_ops = PL_COUNT(toy_ops)};
