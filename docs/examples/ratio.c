/* A plugin: the `ratio` dialect of exact fractions, and its conversion to arith and scf. */
#include <plumb/plumb.h>

/* The type: !ratio.q */

static const PlParamDef ratio_def = {.dialect = "ratio", .mnemonic = "q", .is_type = true};

static PlType *ratio_type(PlContext *ctx)
{
    return pl_type_get(ctx, &(struct PlTypeStorage){.kind = PL_TYPE_DIALECT, .def = &ratio_def});
}

/* The ops */

static const PlOpDef ops[] = {
    {.name = "ratio.make",
     .summary = "The fraction with this numerator and this positive denominator.",
     .signature = "(top: i64, bottom: i64) -> (result: ratio)",
     .traits = PL_PURE,
     .format = "{top} over {bottom} {attrs}"},
    {.name = "ratio.add",
     .summary = "The sum of two fractions.",
     .signature = "(lhs: ratio, rhs: ratio) -> (result: ratio)",
     .traits = PL_PURE | PL_COMMUTATIVE,
     .format = "{lhs}, {rhs} {attrs}"},
    {.name = "ratio.mul",
     .summary = "The product of two fractions.",
     .signature = "(lhs: ratio, rhs: ratio) -> (result: ratio)",
     .traits = PL_PURE | PL_COMMUTATIVE,
     .format = "{lhs}, {rhs} {attrs}"},
    {.name = "ratio.parts",
     .summary = "The numerator and the denominator, in lowest terms.",
     .signature = "(value: ratio) -> (top: i64, bottom: i64)",
     .traits = PL_MAY_TRAP,
     .format = "{value} {attrs}",
     .result_names = "top,bottom"},
};

/* The conversion. A fraction becomes two integers, which patterns get side by side. */

static bool convert_type(PlConverter *cv, PlType *type, PlTypes *out)
{
    PlType *i64 = pl_int_type(cv->ctx, 64);
    PL_EXTEND(*out, type->def == &ratio_def ? PL_TYPES(i64, i64) : PL_TYPES(type));
    return true;
}

static PlValue *binary(PlBuilder *builder, const char *name, PlValue *lhs, PlValue *rhs)
{
    return PL_EMIT_VALUE(builder, name, .operands = PL_VALUES(lhs, rhs));
}

static bool convert_make(PlConverter *cv, PlOp *op, PlValues operands)
{
    return pl_convert_replace(cv, operands);
}

static bool convert_add(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *a = operands.data[0], *b = operands.data[1];
    PlValue *c = operands.data[2], *d = operands.data[3];
    PlValue *ad = binary(cv->builder, "arith.muli", a, d);
    PlValue *cb = binary(cv->builder, "arith.muli", c, b);
    PlValue *top = binary(cv->builder, "arith.addi", ad, cb);
    return pl_convert_replace(cv, PL_VALUES(top, binary(cv->builder, "arith.muli", b, d)));
}

static bool convert_mul(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *top = binary(cv->builder, "arith.muli", operands.data[0], operands.data[2]);
    PlValue *bottom = binary(cv->builder, "arith.muli", operands.data[1], operands.data[3]);
    return pl_convert_replace(cv, PL_VALUES(top, bottom));
}

/* Euclid's algorithm on the magnitudes. */
static PlValue *common_divisor(PlBuilder *builder, PlValue *top, PlValue *bottom)
{
    PlTypes pair = PL_TYPES(top->type, top->type);
    PlValue *zero = pl_emit_constant(builder, "0 : i64");
    PlValue *size = binary(builder, "arith.maxsi", top, binary(builder, "arith.subi", zero, top));
    PlOp *loop =
        PL_EMIT(builder, "scf.while", .operands = PL_VALUES(size, bottom), .results = pair);

    PlBuilder test = pl_emit_block(builder, loop, 0, pair);
    PlValue *a = pl_builder_arg(&test, 0), *b = pl_builder_arg(&test, 1);
    PlValue *goes_on = PL_EMIT_VALUE(&test, "arith.cmpi", .operands = PL_VALUES(b, zero),
                                     .attrs = PL_NAMED({"predicate", "ne"}));
    PL_EMIT(&test, "scf.condition", .operands = PL_VALUES(goes_on, a, b));

    PlBuilder step = pl_emit_block(builder, loop, 1, pair);
    a = pl_builder_arg(&step, 0);
    b = pl_builder_arg(&step, 1);
    PL_EMIT(&step, "scf.yield", .operands = PL_VALUES(b, binary(&step, "arith.remui", a, b)));
    return pl_op_value(loop);
}

static bool convert_parts(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *divisor = common_divisor(cv->builder, operands.data[0], operands.data[1]);
    PlValue *top = binary(cv->builder, "arith.divsi", operands.data[0], divisor);
    PlValue *bottom = binary(cv->builder, "arith.divsi", operands.data[1], divisor);
    return pl_convert_replace(cv, PL_VALUES(top, bottom));
}

static const PlConvertPattern patterns[] = {
    {.root_name = "ratio.make", .rewrite = convert_make},
    {.root_name = "ratio.add", .rewrite = convert_add},
    {.root_name = "ratio.mul", .rewrite = convert_mul},
    {.root_name = "ratio.parts", .rewrite = convert_parts},
};

/* Functions, calls, loops and branches carry fractions too. */
static const PlConvertSet all_patterns = {PL_PATTERNS(patterns), PL_INCLUDES(&pl_retype_patterns)};

static PlPassResult run_convert(const PlPassRun *run, PlOp *module)
{
    return pl_convert(module, &(PlConversion){&all_patterns, .convert_type = convert_type});
}

static const PlPassDef convert_pass = {
    .name = "convert-ratio",
    .summary = "Compute with fractions as pairs of integers.",
    .run = run_convert,
};

/* A rewrite for --canonicalize: x + x is x * 2/1, which keeps the denominator small. */

static bool double_by_product(PlRewriter *rw, PlOp *op)
{
    PlValue *x = pl_op_operand(op, 0);
    if (x != pl_op_operand(op, 1))
        return false;
    PlBuilder *builder = pl_rewriter_builder(rw);
    PlValue *two = pl_emit_constant(builder, "2 : i64"),
            *one = pl_emit_constant(builder, "1 : i64");
    PlValue *factor = binary(builder, "ratio.make", two, one);
    return pl_rewriter_replace_with(rw, op, binary(builder, "ratio.mul", x, factor));
}

static const PlPattern rewrites[] = {
    {.name = "double-by-product", .root_name = "ratio.add", .apply = double_by_product},
};

static const PlPatternSet rewrite_set = PL_PATTERN_SET(rewrites);

/* The plugin */

static const PlDialectDef dialect = {
    .name = "ratio",
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .params = (const PlParamDef *const[]){&ratio_def, NULL},
    .constraints = (const PlConstraint[]){{"ratio", "a fraction", .fixed = ratio_type}, {0}},
    .canonical_patterns = (const PlPatternSet *const[]){&rewrite_set, NULL},
    .lowering_pass = "convert-ratio",
};

static PlStatus add_to(PlContext *ctx)
{
    PL_TRY(pl_context_add_dialect(ctx, &dialect));
    return pl_context_add_pass(ctx, &convert_pass);
}

const PlPlugin pl_plugin = {PL_VERSION, add_to};
