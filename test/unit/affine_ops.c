/* The views and builders that loop passes use. */
#include "expect.h"

#include "dialect/affine/affine.h"
#include "plumb/text.h"

static const char source[] =
    "func.func @f(%A: memref<?xf32>, %B: memref<?x?xf32>, %tag: memref<1xi32>, %n: index) {\n"
    "  affine.for %i = 0 to %n {\n"
    "    %a = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%n]\n"
    "    %b = affine.apply affine_map<(d0, d1) -> (d0 * 2 - d1)>(%a, %i)\n"
    "    affine.for %j = affine_map<(d0) -> (d0)>(%i)\n"
    "        to min affine_map<(d0) -> (d0 + 7, d0 + 9)>(%i) step 2 {\n"
    "    }\n"
    "    affine.dma_start %A[%i], %A[%b], %tag[0], %n\n"
    "        : memref<?xf32>, memref<?xf32>, memref<1xi32>\n"
    "  }\n"
    "  return\n"
    "}\n";

static PlContext *ctx;

static PlApplied itself(PlValue *value)
{
    return pl_affine_compose_values(ctx, PL_VALUES(value));
}

static void test_loops(PlOp *outer, PlOp *inner)
{
    uint64_t count;
    EXPECT(!pl_affine_for_trip_count(outer, &count));
    EXPECT(pl_affine_for_trip_count(inner, &count) && count == 4);
    pl_affine_for_set_step(inner, 3);
    EXPECT(pl_affine_for_trip_count(inner, &count) && count == 3);
    pl_affine_set_applied(inner, PL_AFFINE_LOWER, pl_applied_int(ctx, 6));
    pl_affine_set_applied(inner, PL_AFFINE_UPPER, pl_applied_int(ctx, 14));
    PlBounds bounds = pl_affine_value_bounds(pl_affine_for(inner).variable);
    EXPECT(bounds.min == 6 && bounds.max == 12 && bounds.divisor == 3);
}

static void test_accesses(PlOp *dma, PlValues args, PlValue *variable)
{
    PlAffineAccess target = pl_affine_access(dma, 1);
    EXPECT(target.is_write && !pl_affine_access(dma, 0).is_write);
    PlValue *subscript = target.subscripts.operands.data[0];
    PlApplied both = pl_affine_compose_values(ctx, PL_VALUES(subscript, variable));
    EXPECT(!strcmp(pl_attr_text(both.map), "affine_map<(d0)[s0] -> (d0 + s0 * 2, d0)>"));
    EXPECT(PL_LIST_EQ(both.operands, PL_VALUES(variable, args.data[3])));
    pl_affine_set_access(dma, 1, args.data[1], both);
    EXPECT(pl_applied_equal(pl_affine_access(dma, 1).subscripts, both));
    EXPECT(pl_affine_access(dma, 2).memref == args.data[2]);
    EXPECT(PL_LIST_EQ(pl_affine_dma_sizes(dma), PL_VALUES(args.data[3])));
}

static PlBuilder enter(PlOp *op)
{
    PlBuilder builder = pl_builder_at_end(pl_op_body(op, 0));
    pl_builder_set_before(&builder, pl_build_affine_yield(&builder, (PlValues){0}));
    return builder;
}

static void test_builders(PlBuilder *builder, PlValue *memref, PlValue *size)
{
    PlApplied zero = pl_applied_int(ctx, 0);
    PlOp *loop = pl_build_affine_for(builder, zero, itself(size), 2, (PlValues){0});
    PlBuilder body = enter(loop);
    PlApplied at = itself(pl_affine_for(loop).variable);
    PlAffineRanges ranges = PL_LITERAL(PlAffineRanges, PlAffineRange, {zero, at, 1}, {at, at, 5});
    PlOp *parallel = pl_build_affine_parallel(&body, ranges, (PlTypes){0}, (PlInts){0});
    PlAffineRange second = pl_affine_parallel_ranges(parallel).data[1];
    EXPECT(pl_applied_equal(second.upper, at) && second.step == 5);
    body = enter(parallel);
    PlApplied always = {pl_universe_set(ctx, 0, 0), {0}};
    body = enter(pl_build_affine_if(&body, always, (PlTypes){0}, false));
    pl_build_affine_store(&body, pl_build_affine_load(&body, memref, at), memref, zero);

    /* Nothing is built for a number or an existing value. */
    PlExpr *product = pl_expr_mul(pl_expr_symbol(ctx, 0), pl_expr_symbol(ctx, 1));
    PlAttr *map = pl_map_attr(ctx, 0, 2, PL_EXPRS(product));
    PlMixedList inputs = PL_LITERAL(PlMixedList, PlMixed, pl_mixed_int(6), pl_mixed_int(7));
    EXPECT(pl_build_affine_folded(&body, PL_AFFINE_APPLY, map, inputs).constant == 42);
    inputs.data[0] = pl_mixed_int(1);
    inputs.data[1] = pl_mixed_of(at.operands.data[0]);
    EXPECT(pl_build_affine_folded(&body, PL_AFFINE_APPLY, map, inputs).value ==
           inputs.data[1].value);
    /* An induction variable may be given as a symbol, even twice. */
    PlMixed factors[] = {pl_mixed_of(size), inputs.data[1]};
    for (size_t i = 0; i < PL_COUNT(factors); i++) {
        inputs.data[0] = factors[i];
        PlValue *built = pl_build_affine_folded(&body, PL_AFFINE_APPLY, map, inputs).value;
        EXPECT(pl_value_def_if(built, i ? PL_AFFINE_MIN : PL_AFFINE_APPLY));
    }
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    ctx = pl_context_create();
    pl_context_set_handler(ctx, (PlHandler){pl_diagnostic_print, stderr});
    PlModule *module = pl_module_parse(ctx, pl_str("source"), pl_str(source));
    EXPECT(module);
    PlBlock *entry = pl_op_body(pl_module_body(module)->first, 0);
    PlAffineFor outer = pl_affine_for(entry->first);
    PlOp *dma = outer.body->last->prev;
    test_loops(entry->first, dma->prev);
    test_accesses(dma, entry->args, outer.variable);
    PlBuilder builder = pl_builder_before(entry->last);
    test_builders(&builder, pl_block_arg(entry, 0), pl_block_arg(entry, 3));
    EXPECT(pl_verify(pl_module_op(module)) == PL_OK);
    pl_module_destroy(module);
    pl_context_destroy(ctx);
    return 0;
}
