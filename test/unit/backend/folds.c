/* Every elementwise op gives the same bits folded and executed, and an integer op those of the
 * reference too. Narrow integers take every value, and other types their special ones. */
#include "expect.h"
#include "float_samples.h"
#include "int_reference.h"
#include "plumb/jit.h"
#include "plumb/pass.h"
#include "plumb/text.h"

/* Functions that each apply one op along arrays. */
typedef struct Suite {
    PlContext *ctx;
    PlBuf text;
    PL_LIST(PlEntry) entries;
    /* What precedes the element type in a vector type, or NULL for scalars. */
    const char *lanes;
} Suite;

static const char *shaped(const Suite *suite, const char *element)
{
    return suite->lanes ? pl_scratch_format("vector<%s%s>", suite->lanes, element) : element;
}

/* `op` is the generic form up to its attributes, with operands %0, %1... `types` are element types
 * with spaces between, first those of `inputs` operands and then those of the results. */
static void add_case(Suite *suite, const char *op, const char *props, uint32_t inputs,
                     const char *types)
{
    const char *list[5];
    uint32_t count = 0;
    for (PlStr rest = pl_str(types); rest.len;)
        list[count++] = shaped(suite, pl_scratch_cstr(pl_str_split(&rest, ' ')));
    PlBuf *out = &suite->text;
    PlStr name = pl_str(pl_scratch_format("case%u", suite->entries.len));
    PL_PUSH(suite->entries, (PlEntry){name});

    pl_buf_printf(out, "func.func @%s(%%n: index", name.data);
    for (uint32_t i = 0; i < count; i++)
        pl_buf_printf(out, ", %%m%u: memref<?x%s>", i, list[i]);
    pl_buf_text(out, ") {\naffine.for %i = 0 to %n {\n");
    for (uint32_t i = 0; i < inputs; i++)
        pl_buf_printf(out, "%%%u = memref.load %%m%u[%%i] : memref<?x%s>\n", i, i, list[i]);
    pl_buf_printf(out, "%%r:%u = \"%s\"(%.*s) <{%s}> : (", count - inputs, op, (int)inputs * 3 - 1,
                  "%0,%1,%2", props);
    for (uint32_t i = 0; i < count; i++)
        pl_buf_printf(out, "%s%s", i == inputs ? ") -> (" : i ? ", " : "", list[i]);
    pl_buf_text(out, ")\n");
    for (uint32_t i = inputs; i < count; i++)
        pl_buf_printf(out, "memref.store %%r#%u, %%m%u[%%i] : memref<?x%s>\n", i - inputs, i,
                      list[i]);
    pl_buf_text(out, "}\nreturn\n}\n");
}

/* One case for each of `ops`, which have spaces between. A T in `types` stands for `type`. */
static void add_cases(Suite *suite, const char *ops, const char *props, uint32_t inputs,
                      const char *types, const char *type)
{
    PL_AUTO_BUF PlBuf spelt = {0};
    for (; *types; types++)
        *types == 'T' ? pl_buf_text(&spelt, type) : pl_buf_char(&spelt, *types);
    for (PlStr rest = pl_str(ops); rest.len;)
        add_case(suite, pl_scratch_cstr(pl_str_split(&rest, ' ')), props, inputs,
                 pl_buf_cstr(&spelt));
}

static void add_int_cases(Suite *suite, const char *type)
{
    add_cases(suite,
              "arith.addi arith.subi arith.muli arith.divsi arith.divui arith.remsi arith.remui "
              "arith.ceildivsi arith.ceildivui arith.floordivsi arith.andi arith.ori arith.xori "
              "arith.shli arith.shrsi arith.shrui arith.maxsi arith.maxui arith.minsi arith.minui "
              "math.ipowi",
              "", 2, "T T T", type);
    add_cases(suite, "arith.mulsi_extended arith.mului_extended", "", 2, "T T T T", type);
    add_cases(suite, "arith.addui_extended", "", 2, "T T T i1", type);
    add_cases(suite, "math.absi math.ctlz math.cttz math.ctpop", "", 1, "T T", type);
    add_cases(suite, "arith.select", "", 3, "i1 T T T", type);
    for (int i = 0; i <= PL_CMPI_UGE; i++)
        add_cases(suite, "arith.cmpi", pl_scratch_format("predicate = %d", i), 2, "T T i1", type);
    add_cases(suite, "arith.index_cast arith.index_castui", "", 1,
              strcmp(type, "index") == 0 ? "index i8" : "T index", type);
}

static void add_index_cases(Suite *suite)
{
    add_cases(suite,
              "index.add index.sub index.mul index.divs index.divu index.rems index.remu "
              "index.ceildivs index.ceildivu index.floordivs index.and index.or index.xor "
              "index.shl index.shrs index.shru index.maxs index.maxu index.mins index.minu",
              "", 2, "T T T", "index");
    add_cases(suite, "index.casts index.castu", "", 1, "i8 T", "index");
    add_cases(suite, "index.casts index.castu", "", 1, "T i48", "index");
    add_cases(suite, "index.cmp", "pred = #index<cmp_predicate ult>", 2, "T T i1", "index");
}

static void add_float_cases(Suite *suite, const char *type)
{
    add_cases(suite,
              "arith.addf arith.subf arith.mulf arith.divf arith.remf arith.maximumf "
              "arith.minimumf arith.maxnumf arith.minnumf math.copysign",
              "", 2, "T T T", type);
    add_cases(suite,
              "arith.negf math.absf math.ceil math.floor math.round math.roundeven math.trunc "
              "math.sqrt math.rsqrt",
              "", 1, "T T", type);
    add_cases(suite, "math.fma math.clampf", "", 3, "T T T T", type);
    add_cases(suite, "math.isnan math.isinf math.isfinite math.isnormal", "", 1, "T i1", type);
    add_cases(suite, "arith.sitofp arith.uitofp", "", 1, "i64 T", type);
    add_cases(suite, "arith.fptosi arith.fptoui", "", 1, "T i8", type);
    add_cases(suite, "arith.cmpf", "predicate = 11", 2, "T T i1", type);
}

static void add_libm_cases(Suite *suite, const char *type)
{
    add_cases(suite,
              "math.acos math.acosh math.asin math.asinh math.atan math.atanh math.cbrt math.cos "
              "math.cosh math.erf math.erfc math.exp math.exp2 math.expm1 math.log math.log10 "
              "math.log1p math.log2 math.sin math.sinh math.tan math.tanh",
              "", 1, "T T", type);
    add_cases(suite, "math.atan2 math.powf", "", 2, "T T T", type);
    add_cases(suite, "math.sincos", "", 1, "T T T", type);
    for (int i = 0; i <= PL_CMPF_TRUE; i++)
        add_cases(suite, "arith.cmpf", pl_scratch_format("predicate = %d", i), 2, "T T i1", type);
}

static void add_conversions(Suite *suite, PlFloatKind narrow, PlFloatKind wide, bool with_modes)
{
    const char *from = pl_float_name(narrow), *to = pl_float_name(wide);
    add_case(suite, "arith.extf", "", 1, pl_scratch_format("%s %s", from, to));
    for (int mode = 0; mode <= (with_modes ? PL_ROUND_NEAREST_AWAY : 0); mode++)
        add_case(suite, "arith.truncf", pl_scratch_format("roundingmode = %d : i32", mode), 1,
                 pl_scratch_format("%s %s", to, from));
}

/* Inputs */

static uint64_t sample_count(PlType *type, uint32_t operands)
{
    if (type->width <= 4)
        return UINT64_C(1) << type->width;
    return operands == 1 ? 256 : operands == 2 ? SPECIAL_FLOATS + 4 : 8;
}

static PlWide int_sample(uint32_t width, uint64_t index)
{
    PlRandom random = {index};
    if (index < 16)
        return pl_wide_from_int(width, (int64_t)index - 7);
    if (index < 20)
        return pl_wide_add(pl_wide_min_value(width, true),
                           pl_wide_from_int(width, (int64_t)index - 18));
    /* Just past a tie of bf16 and of tf32, where rounding in two steps goes wrong. */
    if (index < 23)
        return pl_wide_from_int(
            width, (int64_t[]){0x40400001, 0x4040000000000001, 0x4008000000000001}[index - 20]);
    uint64_t words[] = {pl_random_next(&random), pl_random_next(&random)};
    return pl_wide_shr(pl_wide_from_words(width, words, 2), pl_random_below(&random, width), true);
}

/* The operands at a position, which counts through all combinations. */
static void choose_operands(const PlOp *op, uint64_t position, PlWide *in)
{
    for (uint32_t i = 0, salt = (uint32_t)position; i < op->num_operands; i++) {
        PlType *type = pl_type_scalar(pl_op_operand_type(op, i));
        uint64_t count = sample_count(type, op->num_operands), index = position % count;
        position /= count;
        if (type->width <= 4 || (type->width <= 8 && count == 256))
            in[i] = pl_wide_from_uint(type->width, index);
        else if (type->kind != PL_TYPE_FLOAT)
            in[i] = int_sample(type->width, index);
        else
            in[i] =
                float_sample(type->float_kind,
                             count == 8 ? pl_random_next(&(PlRandom){salt * 3 + i}) % 64 : index);
    }
}

/* Checking */

typedef struct Lane {
    PlWide in[3], out[2];
} Lane;

static bool fold(const PlOp *op, Lane *lane)
{
    PlAttr *constants[3];
    PlFolded results[2] = {0};
    for (uint32_t i = 0; i < op->num_operands; i++) {
        PlType *type = pl_op_operand_type(op, i);
        constants[i] = pl_splat_attr(type, pl_bits_attr(pl_type_scalar(type), lane->in[i]));
    }
    if (!op->info->def->fold(op, constants, results))
        return false;
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlAttr *result = results[i].constant;
        for (uint32_t j = 0; j < op->num_operands && !result; j++)
            result = results[i].value == pl_op_operand(op, j) ? constants[j] : NULL;
        lane->out[i] = pl_attr_splat_value(result)->bits;
    }
    return true;
}

/* Fills in what execution must give. False if that is open, or if the op may trap. */
static bool predict(const PlOp *op, Lane *lane)
{
    PlType *from = pl_type_scalar(pl_op_operand_type(op, 0));
    PlType *to = pl_type_scalar(pl_op_result_type(op, 0));
    bool folded = fold(op, lane);
    if (op->kind == PL_ARITH_TRUNCF && !folded) {
        lane->out[0] = pl_float_convert(to->float_kind, from->float_kind, lane->in[0],
                                        (PlRounding)pl_op_props(op)[0]->value, NULL);
        return true;
    }
    if (from->kind == PL_TYPE_FLOAT || to->kind == PL_TYPE_FLOAT || from->width > 64 ||
        to->width > 64)
        return folded;

    uint64_t in[3] = {lane->in[0].word, lane->in[1].word, lane->in[2].word}, out[2];
    bool is_defined = reference_evaluate(op, in, out) == DEFINED;
    /* The index dialect leaves alone what would differ at 32 bits. */
    EXPECT_THAT(folded == is_defined || (is_defined && pl_op_dialect(op) == PL_DIALECT_INDEX),
                "whether %s folds on %lx, %lx", pl_op_name(op), in[0], in[1]);
    for (uint32_t i = 0; is_defined && i < op->num_results; i++) {
        PlWide expected =
            pl_wide_from_uint(pl_type_scalar(pl_op_result_type(op, i))->width, out[i]);
        EXPECT_THAT(!folded || pl_wide_eq(lane->out[i], expected), "%s folds wrongly on %lx, %lx",
                    pl_op_name(op), in[0], in[1]);
        lane->out[i] = expected;
    }
    return is_defined;
}

static bool agrees(const PlOp *op, const Lane *lane, uint32_t result, PlWide actual)
{
    PlType *type = pl_type_scalar(pl_op_result_type(op, result));
    if (type->kind != PL_TYPE_FLOAT)
        return pl_wide_eq(actual, lane->out[result]);
    PlFloatKind kind = type->float_kind;
    if ((op->kind == PL_ARITH_MAXNUMF || op->kind == PL_ARITH_MINNUMF) &&
        pl_float_compare(kind, lane->in[0], lane->in[1]) == PL_FLOAT_EQUAL)
        return pl_float_compare(kind, actual, lane->in[0]) == PL_FLOAT_EQUAL;
    return same_float(kind, actual, lane->out[result]);
}

static const char *describe(const PlOp *op, const Lane *lane, uint32_t result, PlWide actual)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_op_print(op, NULL, &text);
    for (uint32_t i = 0; i < op->num_operands + 2; i++) {
        bool is_last = i > op->num_operands;
        pl_buf_text(&text, i < op->num_operands ? " 0x" : is_last ? " and not 0x" : " gives 0x");
        pl_wide_print_hex(&text, i < op->num_operands ? lane->in[i]
                                 : is_last            ? lane->out[result]
                                                      : actual);
    }
    return pl_scratch_cstr(pl_buf_str(&text));
}

static void check_case(const PlOp *op, const PlKernel *kernel)
{
    uint64_t combinations = 1;
    for (uint32_t i = 0; i < op->num_operands; i++)
        combinations *= sample_count(pl_type_scalar(pl_op_operand_type(op, i)), op->num_operands);
    PL_LIST(Lane) lanes = {0};
    for (uint64_t position = 0; position < combinations; position++) {
        Lane lane = {0};
        choose_operands(op, position, lane.in);
        if (predict(op, &lane))
            PL_PUSH(lanes, lane);
    }
    if (lanes.len == 0) {
        EXPECT_THAT(op->kind == PL_MATH_FMA, "%s never folds", pl_op_name(op));
        return;
    }

    int64_t rows = 1 + lanes.len / pl_shape_count(pl_op_result_type(op, 0)->shape);
    PlArray *arrays[6], **inputs = arrays + 1, **outputs = inputs + op->num_operands;
    PL_EACH (i, kernel->inputs)
        arrays[i] = pl_array_create(kernel->inputs.data[i], PL_INTS(rows), (PlSubject){"array"});
    pl_array_set(arrays[0], 0, pl_wide_from_int(64, rows));
    for (uint32_t i = 0; i < op->num_operands; i++)
        for (int64_t at = pl_array_count(inputs[i]); at-- > 0;)
            pl_array_set(inputs[i], at, lanes.data[at % lanes.len].in[i]);
    PlCall *call = pl_call_create(kernel, arrays);
    EXPECT(call);
    pl_call_run(call);
    for (uint32_t i = 0; i < op->num_results; i++)
        PL_EACH (at, lanes) {
            PlWide actual = pl_array_get(outputs[i], at);
            EXPECT_THAT(agrees(op, &lanes.data[at], i, actual), "%s",
                        describe(op, &lanes.data[at], i, actual));
        }
    pl_call_destroy(call);
    PL_EACH (i, kernel->inputs)
        pl_array_destroy(arrays[i]);
}

/* Runs and empties the suite, after a pipeline if one is given. */
static void run_suite(Suite *suite, const char *passes)
{
    PlModule *module = pl_module_parse(suite->ctx, pl_str("cases"), pl_buf_str(&suite->text));
    EXPECT(module);
    PlModule *lowered = pl_module_clone(module);
    if (passes) {
        PlPipeline *pipeline = pl_pipeline_create(suite->ctx);
        EXPECT(pl_pipeline_parse(pipeline, pl_str(passes)) == PL_OK);
        EXPECT(pl_pipeline_run(pipeline, lowered, NULL) == PL_OK);
        pl_pipeline_destroy(pipeline);
    }
    PlJit *jit = pl_jit_create(lowered, suite->entries.data, suite->entries.len, NULL);
    EXPECT(jit);
    size_t index = 0;
    PL_EACH_OP (function, pl_module_body(module)) {
        PL_SCRATCH_SCOPE;
        const PlOp *op = pl_op_body(pl_op_body(function, 0)->first, 0)->first;
        while (pl_op_dialect(op) == PL_DIALECT_MEMREF)
            op = op->next;
        check_case(op, pl_jit_kernel(jit, index++));
    }
    pl_jit_destroy(jit);
    pl_module_destroy(lowered);
    pl_module_destroy(module);
    pl_buf_free(&suite->text);
    suite->entries.len = 0;
}

static void test_integers(Suite *suite)
{
    for (PlStr types = pl_str("i1 i2 i3 i4 i64 index i128"); types.len;)
        add_int_cases(suite, pl_scratch_cstr(pl_str_split(&types, ' ')));
    add_cases(suite, "arith.extsi arith.extui", "", 1, "i4 T", "i7");
    add_cases(suite, "arith.trunci", "", 1, "i8 T", "i3");
    add_index_cases(suite);
    run_suite(suite, NULL);
}

static void test_floats(Suite *suite)
{
    for (PlStr types = pl_str("f4E2M1FN f8E4M3FNUZ f8E8M0FNU bf16 f16 tf32 f32 f64 f128");
         types.len;)
        add_float_cases(suite, pl_scratch_cstr(pl_str_split(&types, ' ')));
    for (PlStr types = pl_str("bf16 f16 f32 f64"); types.len;)
        add_cases(suite, "arith.sitofp arith.uitofp", "", 1, "i200 T",
                  pl_scratch_cstr(pl_str_split(&types, ' ')));
    add_libm_cases(suite, "f32");
    add_libm_cases(suite, "f64");
    for (PlFloatKind kind = 0; kind < PL_F32; kind++)
        add_conversions(suite, kind, PL_F32, true);
    add_conversions(suite, PL_F4E2M1FN, PL_F8E5M2, false);
    add_conversions(suite, PL_F8E4M3FN, PL_F16, false);
    add_conversions(suite, PL_BF16, PL_F64, false);
    add_conversions(suite, PL_F32, PL_F64, true);
    add_conversions(suite, PL_F64, PL_F128, true);
#ifdef __x86_64__
    add_float_cases(suite, "f80");
    add_conversions(suite, PL_F64, PL_F80, true);
    add_conversions(suite, PL_F80, PL_F128, true);
#endif
    run_suite(suite, NULL);
}

static void test_expansions(Suite *suite)
{
    add_int_cases(suite, "i4");
    add_float_cases(suite, "f32");
    add_conversions(suite, PL_BF16, PL_F32, true);
    run_suite(suite, "builtin.module(arith-expand{include-bf16}, convert-math-to-libm)");
}

static void test_vectors(Suite *suite)
{
    suite->lanes = "2x2x";
    add_int_cases(suite, "i8");
    add_float_cases(suite, "f32");
    add_cases(suite, "math.erf math.exp", "", 1, "T T", "f32");
    add_conversions(suite, PL_F8E4M3FN, PL_F32, false);
    run_suite(suite, NULL);
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    Suite suite = {.ctx = pl_context_create()};
    pl_context_set_handler(suite.ctx, (PlHandler){pl_diagnostic_print, stderr});
    test_integers(&suite);
    test_floats(&suite);
    test_expansions(&suite);
    test_vectors(&suite);
    pl_context_destroy(suite.ctx);
    return 0;
}
