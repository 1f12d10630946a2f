/* Formats of a user's dialect: each element reads what it prints, and a fault is named. */
#include "plumb/parser.h"
#include "plumb/printer.h"
#include "plumb/text.h"

#include "expect.h"

/* `%a until %b`: two operand groups of type index. */
static PlStatus parse_range(PlParser *parser, PlOpState *state, const PlField *const *fields)
{
    for (int i = 0; i < 2; i++) {
        PlOperandRef ref;
        PL_TRY(i ? pl_parse(parser, "until") : PL_OK);
        PL_TRY(pl_parse_operand(parser, &ref));
        PL_TRY(pl_resolve(parser, state, ref, fields[i]->type));
        PL_PUSH(state->segments, 1);
    }
    return PL_OK;
}

static void print_range(PlPrinter *printer, const PlOp *op, const PlField *const *fields)
{
    for (int i = 0; i < 2; i++) {
        pl_print(printer, i ? " until " : "");
        pl_print_value(printer, pl_op_operand(op, pl_op_field_span(op, fields[i]).start));
    }
}

typedef struct Outcome {
    PlBuf text, errors;
} Outcome;

static void record(void *data, const PlDiagnostic *diagnostic)
{
    pl_buf_text(data, diagnostic->message);
}

/* Reads `line` as the op `t.op` in a function, and prints the op by itself. */
static Outcome reprint(const char *signature, const char *format, const char *line)
{
    PL_SCRATCH_SCOPE;
    const PlOpDef op = {.name = "t.op", .signature = signature, .format = format};
    const PlDialectDef dialect = {
        .name = "t",
        .ops = &op,
        .num_ops = 1,
        .directives = (const PlDirective[]){{"range", parse_range, print_range}, {0}},
    };
    Outcome outcome = {0};
    PlContext *ctx = pl_context_create();
    pl_context_set_handler(ctx, (PlHandler){record, &outcome.errors});
    EXPECT(pl_context_add_dialect(ctx, &dialect) == PL_OK);
    const char *source = pl_scratch_format(
        "func.func @f(%%arg0: index, %%arg1: f32, %%arg2: vector<2xf32>) { %s return }", line);
    PlModule *module = pl_module_parse(ctx, pl_str("test"), pl_str(source));
    if (module)
        pl_op_print(pl_op_body(pl_module_body(module)->first, 0)->first, NULL, &outcome.text);
    pl_module_destroy(module);
    pl_context_destroy(ctx);
    return outcome;
}

static void expect_outcome(Outcome outcome, const char *text, const char *error)
{
    EXPECT_THAT(strstr(pl_buf_cstr(&outcome.errors), error), "%s", pl_buf_cstr(&outcome.errors));
    EXPECT_THAT(pl_str_is(pl_str_trim(pl_buf_str(&outcome.text)), text), "expected %s, got %s%s",
                text, pl_buf_cstr(&outcome.text), pl_buf_cstr(&outcome.errors));
    pl_buf_free(&outcome.text);
    pl_buf_free(&outcome.errors);
}

static const struct {
    const char *signature, *format, *lines[2];
} round_trips[] = {
    {"(a: any, b: element(a)) -> (r: bool(a))",
     "{b} into {a} {attrs} : {a.type}",
     {"%0 = t.op %arg1 into %arg2 {note} : vector<2xf32>"}},
    {"(a: any, more*: same(a)) -> (r: same(a))",
     "({a} {? , {more}}) {attrs} -> {r.type}",
     {"%0 = t.op(%arg1) -> f32", "%0 = t.op(%arg1, %arg1, %arg1) -> f32"}},
    {"(a*: any) -> (r*: same(a))",
     "{a} {attrs} : {a.type}",
     {"%0:2 = t.op %arg0, %arg1 : index, f32"}},
    {"[value: typed] -> (r: same(value))", "{attrs} {value}", {"%0 = t.op 3 : i8"}},
    {"(a?: f32, b*: index) [sizes: i64_array, operandSegmentSizes: i32_array]",
     "{? with {a}} {mixed(b, sizes)} {attrs}",
     {"t.op []", "t.op with %arg1 [4, %arg0]"}},
    {"[n: i32 = 1, flag: unit, on?: bool_array, name: string, f: arith.fastmath = none]",
     "{name.name} {? times {n}} {? hard {flag}} {? {on}} {? math{f}} {attrs.keyword}",
     {"t.op @x", "t.op @x times -2 hard [true, false] math<nnan,nsz> attributes {note}"}},
    {"[p: arith.cmpi_predicate, f: arith.fastmath, text: string] -> (r: any)",
     "{p}, {f.case} {text} {attrs} : {r.type}",
     {"%0 = t.op ult, fast \"a\" : i1"}},
    {"(a: any, from: index, to: index) -> (r*: any)",
     "{range(from, to)} of {a} {attrs} : {function_type(a, r)}",
     {"t.op %arg0 until %arg0 of %arg1 : (f32) -> ()"}},
    {"{first, second}",
     "{? a {first}} {? b {second}} {attrs}",
     {"t.op", "t.op b {\n  t.op\n  cf.br ^bb1\n^bb1:  // 2 preds: ^bb0, ^bb1\n  cf.br ^bb1\n}"}},
};

static const struct {
    const char *signature, *format, *error;
} faults[] = {
    {"(a: f32)", "{b} {attrs}", "no field 'b'"},
    {"(a: f32)", "{a} {a} {attrs}", "'a' appears twice"},
    {"(a: f32)", "{attrs}", "leaves out 'a'"},
    {"(a: f32)", "{a}", "has no {attrs}"},
    {"(a: any)", "{a} {attrs}", "nothing gives the types of 'a'"},
    {"-> (r*: index)", "{attrs}", "nothing gives the types of 'r'"},
    {"(a: f32)", "{a {attrs}", "expected '}'"},
    {"(a: f32)", "{a}} {attrs}", "closes nothing"},
    {"(a: f32)", "{? word} {a} {attrs}", "group has no field"},
    {"(a: f32)", "{mixed(a)} {attrs}", "mixed takes"},
    {"(a: f32)", "{other(a)} {attrs}", "no directive 'other'"},
    {"{a, b}", "{b} {a} {attrs}", "out of the signature's order"},
};

int main(void)
{
    for (size_t i = 0; i < PL_COUNT(round_trips); i++) {
        for (int n = 0; n < 2 && round_trips[i].lines[n]; n++) {
            const char *line = round_trips[i].lines[n];
            expect_outcome(reprint(round_trips[i].signature, round_trips[i].format, line), line,
                           "");
        }
    }
    for (size_t i = 0; i < PL_COUNT(faults); i++)
        expect_outcome(reprint(faults[i].signature, faults[i].format, "t.op"), "", faults[i].error);

    const char *generic = "\"t.op\"(%arg1) : (f32) -> ()";
    expect_outcome(reprint("(a: f32)", "{b}", generic), generic, "");
    expect_outcome(reprint("[n: i64]", "{n} {attrs}", "t.op \"4\""), "", "'n' must be");
    return 0;
}
