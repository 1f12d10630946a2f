/* The conversion driver's contract, on a dialect whose tuples become their members. */
#include "expect.h"
#include "plumb/convert.h"
#include "plumb/text.h"

#include <stdatomic.h>

enum { MAKE = PL_DIALECT_FIRST_USER * PL_OPS_PER_DIALECT, GET, SWAP, LOG, AGAIN, STUCK, TWICE };

static const PlOpDef ops[] = {
    {"pair.make", "Join values.", "(members*: any) -> (tuple: any)", PL_PURE},
    {"pair.get", "Take a member.", "(tuple: any) [at: i64] -> (member: any)", PL_PURE},
    {"pair.swap", "Exchange two members.", "(tuple: any) -> (swapped: any)", PL_PURE},
    {"pair.log", "Call a logger.", "(value: i32)"},
    {"pair.again", "Become another of itself.", "()"},
    {"pair.stuck", "Resist conversion.", "(values*: any) -> (results*: any)"},
    {"pair.twice", "Run a region twice.", "(value: any) {body: block}", PL_NO_TERMINATOR},
};

/* Every hook and pattern is a step, and the one at which this count runs out fails. */
static atomic_long steps_left;

static bool step(PlConverter *cv)
{
    return --steps_left != 0 || pl_convert_fail(cv, "fails on request");
}

static bool convert_type(PlConverter *cv, PlType *type, PlTypes *out)
{
    if (type->kind == PL_TYPE_TUPLE)
        return pl_convert_types(cv, type->inputs, out);
    PL_PUSH(*out, type);
    return !pl_type_is_tensor(type);
}

static bool convert_make(PlConverter *cv, PlOp *op, PlValues operands)
{
    return pl_convert_replace(cv, operands) && step(cv);
}

static bool convert_get(PlConverter *cv, PlOp *op, PlValues operands)
{
    int64_t at = pl_op_attr(op, "at")->value;
    PlTypes before = {0}, own = {0};
    pl_convert_types(cv, PL_SLICE(pl_op_operand_type(op, 0)->inputs, 0, at), &before);
    pl_convert_types(cv, pl_op_result_types(op), &own);
    return step(cv) && pl_convert_replace(cv, PL_SLICE(operands, before.len, own.len));
}

static bool expand_swap(PlConverter *cv, PlOp *op)
{
    PlValue *tuple = pl_op_operand(op, 0);
    PlValues members = {0};
    for (int64_t at = 1; at >= 0; at--)
        PL_PUSH(members, PL_BUILD_VALUE(cv->builder, GET, .operands = PL_VALUES(tuple),
                                        .results = PL_TYPES(tuple->type->inputs.data[at]),
                                        .props = PL_ATTRS(pl_i64_attr(cv->ctx, at))));
    PlValue *swapped =
        PL_BUILD_VALUE(cv->builder, MAKE, .operands = members, .results = pl_op_result_types(op));
    return step(cv) && pl_convert_replace_with(cv, swapped);
}

/* Calls the function that the pattern's data names. */
static bool convert_log(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlStr name = pl_str(cv->data);
    PlBuilder *declarer = pl_convert_declare(cv, name);
    if (declarer) {
        PlType *type = pl_function_type(cv->ctx, pl_value_types(operands), (PlTypes){0});
        PL_BUILD(declarer, pl_op_kind_named(cv->ctx, "func.func"),
                 .props = PL_ATTRS(pl_string_attr(cv->ctx, name), pl_type_attr(type),
                                   pl_string_attr(cv->ctx, pl_str("private"))));
    }
    PL_BUILD(cv->builder, pl_op_kind_named(cv->ctx, "func.call"), .operands = operands,
             .props = PL_ATTRS(pl_symbol_attr(cv->ctx, name)));
    return step(cv);
}

static bool expand_again(PlConverter *cv, PlOp *op)
{
    PL_BUILD(cv->builder, AGAIN);
    PL_BUILD(cv->builder, AGAIN);
    return true;
}

static bool decline(PlConverter *cv, PlOp *op)
{
    return pl_convert_decline(cv, "it is stubborn");
}

/* Splits the block, and has the region converted into the gap as the body of a loop. */
static bool convert_twice(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlBlock *head = op->block, *body = pl_op_body(op, 0), *after = pl_block_split(head, op);
    EXPECT(pl_convert_can_branch(cv));
    EXPECT(pl_convert_region(cv, pl_op_region(op, 0), after->region, after));
    PlType *i1 = pl_int_type(cv->ctx, 1);
    PlOpKind constant = pl_op_kind_named(cv->ctx, "arith.constant");
    PlValue *again = pl_block_add_arg(body, i1, op->loc);
    PlValues first = operands, second = {0};
    PL_PUSH(second, again);
    PL_EXTEND(second, operands);
    PL_PUSH(first, pl_convert_constant(cv, constant, pl_bool_attr(cv->ctx, true), i1));
    PL_PUSH(second, pl_convert_constant(cv, constant, pl_bool_attr(cv->ctx, false), i1));

    pl_builder_set_end(cv->builder, head);
    PL_BUILD(cv->builder, pl_op_kind_named(cv->ctx, "cf.br"), .operands = first,
             .successors = PL_BLOCKS(body));
    pl_builder_set_end(cv->builder, body);
    PL_BUILD(cv->builder, pl_op_kind_named(cv->ctx, "cf.cond_br"), .operands = second,
             .segments = PL_INTS(1, first.len, 0), .successors = PL_BLOCKS(body, after));
    return step(cv);
}

static const PlConvertPattern rows[] = {
    {MAKE, .rewrite = convert_make},
    {GET, .rewrite = convert_get},
    {SWAP, .expand = expand_swap},
    {LOG, .benefit = 0, .rewrite = convert_log, .data = "low"},
    {LOG, .benefit = 1, .rewrite = convert_log, .data = "logger"},
    {LOG, .benefit = 1, .rewrite = convert_log, .data = "later"},
    {LOG, .benefit = 2, .expand = decline},
    {AGAIN, .expand = expand_again},
    {STUCK, .expand = decline},
    {TWICE, .rewrite = convert_twice},
};

static const PlConvertSet patterns = {PL_PATTERNS(rows), PL_INCLUDES(&pl_retype_patterns)};

static bool types_are_legal(PlConverter *cv, PlTypes types)
{
    PL_EACH (i, types)
        if (pl_convert_type(cv, types.data[i]) != types.data[i])
            return false;
    return true;
}

static bool is_legal(PlConverter *cv, const PlOp *op)
{
    PL_SCRATCH_SCOPE;
    if (pl_op_has(op, PL_FUNCTION)) {
        PlType *type = pl_op_attr(op, "function_type")->type;
        return types_are_legal(cv, type->inputs) && types_are_legal(cv, type->results);
    }
    return pl_op_dialect(op) != PL_DIALECT_FIRST_USER &&
           types_are_legal(cv, pl_op_operand_types(op)) &&
           types_are_legal(cv, pl_op_result_types(op));
}

static const PlConversion partial = {&patterns, .convert_type = convert_type};
static const PlConversion full = {&patterns, .convert_type = convert_type, .is_legal = is_legal,
                                  .is_full = true};

static const PlConvertPattern log_row[] = {{LOG, .rewrite = convert_log, .data = "logger"}};
static const PlConvertSet logging = {PL_PATTERNS(log_row)};
static const PlDialectDef dialect = {"pair", PL_DIALECT_FIRST_USER, ops, PL_COUNT(ops),
                                     .lowerings = &logging};

/* The harness */

typedef struct Outcome {
    PlPassResult result;
    PlBuf text, errors;
} Outcome;

static void record(void *data, const PlDiagnostic *diagnostic)
{
    pl_buf_printf(data, "%u: %s\n", diagnostic->position.line, diagnostic->message);
}

/* Whatever fails must leave the module as it was, and whatever succeeds must verify. Without a
 * `conversion`, it lowers to llvm. */
static Outcome convert(const char *source, const PlConversion *conversion, unsigned threads)
{
    Outcome outcome = {0};
    PlContext *ctx = pl_context_create();
    pl_context_settings(ctx)->threads = threads;
    pl_context_set_handler(ctx, (PlHandler){record, &outcome.errors});
    EXPECT(pl_context_add_dialect(ctx, &dialect) == PL_OK);
    PlModule *module = pl_module_parse(ctx, pl_str("test"), pl_str(source));
    EXPECT_THAT(module, "%s", pl_buf_cstr(&outcome.errors));
    PL_AUTO_BUF PlBuf before = {0};
    pl_op_print(pl_module_op(module), NULL, &before);
    const PlOp *first = pl_module_body(module)->first;

    PlOp *root = pl_module_op(module);
    outcome.result = conversion ? pl_convert(root, conversion) : pl_lower_to_llvm(root, NULL);
    EXPECT_THAT(pl_verify(pl_module_op(module)) == PL_OK, "%s", pl_buf_cstr(&outcome.errors));
    pl_op_print(pl_module_op(module), NULL, &outcome.text);
    EXPECT((outcome.result == PL_PASS_FAILED) == (outcome.errors.len > 0));
    if (outcome.result != PL_CHANGED) {
        EXPECT(pl_str_eq(pl_buf_str(&before), pl_buf_str(&outcome.text)));
        EXPECT(pl_module_body(module)->first == first);
    }
    pl_module_destroy(module);
    pl_context_destroy(ctx);
    return outcome;
}

static void release(Outcome *outcome)
{
    pl_buf_free(&outcome->text);
    pl_buf_free(&outcome->errors);
}

/* `pieces` ends with NULL. They must come in order, in the errors or else in the output. */
static void expect(const char *source, const PlConversion *conversion, PlPassResult result,
                   const char *const *pieces)
{
    steps_left = 0;
    Outcome outcome = convert(source, conversion, 1);
    const char *text = pl_buf_cstr(outcome.errors.len ? &outcome.errors : &outcome.text);
    EXPECT_THAT(outcome.result == result, "unexpected outcome:\n%s", text);
    for (const char *at = text; *pieces; at += strlen(*pieces++))
        EXPECT_THAT(at = strstr(at, *pieces), "no '%s' in\n%s", *pieces, text);
    release(&outcome);
}

#define EXPECT_TEXT(source, conversion, result, ...)                                               \
    expect(source, &conversion, result, (const char *[]){__VA_ARGS__, NULL})

/* The tests */

#define P "tuple<i32, f32>"
#define Q "tuple<f32, i32>"

static const char program[] =
    "func.func @swap(%p: " P " {a.b}, %none: tuple<>) -> " Q " {\n"
    "  %q = \"pair.swap\"(%p) : (" P ") -> " Q "\n"
    "  return %q : " Q "\n"
    "}\n"
    "func.func @main(%a: i32, %b: f32, %c: i1, %n: index) {\n"
    "  cf.br ^define\n"
    "^use(%arg: " P "):\n"
    "  %i = \"pair.get\"(%q) <{at = 1}> : (" Q ") -> i32\n"
    "  \"pair.twice\"(%arg) ({\n"
    "  ^body(%inner: " P "):\n"
    "    \"pair.log\"(%i) : (i32) -> ()\n"
    "  }) : (" P ") -> ()\n"
    "  return\n"
    "^unreachable:\n"
    "  \"pair.stuck\"() : () -> ()\n"
    "  cf.br ^use(%p : " P ")\n"
    "^define:\n"
    "  %p = \"pair.make\"(%a, %b) : (i32, f32) -> " P "\n"
    "  %none = \"pair.make\"() : () -> tuple<>\n"
    "  %r = scf.for %iv = %n to %n step %n iter_args(%x = %p) -> " P " {\n"
    "    %y = arith.select %c, %x, %p : " P "\n"
    "    scf.yield %y : " P "\n"
    "  }\n"
    "  %q = call @swap(%r, %none) : (" P ", tuple<>) -> " Q "\n"
    "  cf.cond_br %c, ^use(%p : " P "), ^switch\n"
    "^switch:\n"
    "  cf.switch %a : i32, [default: ^use(%p : " P "), 3: ^use(%r : " P ")]\n"
    "}\n";

static void test_types_become_several(void)
{
    EXPECT_TEXT(program, full, PL_CHANGED, "func.func private @logger(i32)",
                "@swap(%arg0: i32 {a.b}, %arg1: f32 {a.b}) -> (f32, i32)",
                "return %arg1, %arg0 : f32, i32", "call @logger(", "-> (i32, f32) {",
                "arith.select", "arith.select", "call @swap(", ": (i32, f32) -> (f32, i32)",
                "(%arg0, %arg1 : i32, f32)", "3: ^bb1(");
}

static void test_failure_at_every_step(void)
{
    for (long steps = 1;; steps++) {
        steps_left = steps;
        Outcome outcome = convert(program, &full, 1);
        release(&outcome);
        EXPECT((outcome.result == PL_PASS_FAILED) == (steps_left <= 0));
        if (outcome.result != PL_PASS_FAILED) {
            EXPECT(steps > 9);
            return;
        }
    }
}

static const char stubborn[] = "func.func @f(%p: " P ") -> " P " {\n"
                               "  %q = \"pair.stuck\"(%p, %p) : (" P ", " P ") -> " P "\n"
                               "  return %q : " P "\n"
                               "}\n";

static void test_illegal_ops(void)
{
    EXPECT_TEXT(stubborn, full, PL_PASS_FAILED,
                "2: 'pair.stuck' op cannot be lowered: it is stubborn");
    EXPECT_TEXT(stubborn, partial, PL_CHANGED,
                "%0 = builtin.unrealized_conversion_cast %arg0, %arg1 : i32, f32 to " P,
                "%1 = \"pair.stuck\"(%0, %0)",
                "%2:2 = builtin.unrealized_conversion_cast %1 : " P " to i32, f32",
                "return %2#0, %2#1");
    EXPECT_TEXT("func.func private @f(tensor<1xi8>)", full, PL_PASS_FAILED,
                "1: 'func.func' op cannot be lowered: type 'tensor<1xi8>' does not convert");
    EXPECT_TEXT("func.func private @f(tensor<1xi8>)", partial, PL_UNCHANGED, "tensor");
    EXPECT_TEXT("\"pair.again\"() : () -> ()", partial, PL_PASS_FAILED, "1: 'pair.again' op",
                "never settle");
}

static void test_graph_regions(void)
{
    EXPECT_TEXT("\"pair.stuck\"(%p) : (" P ") -> ()\n"
                "%v:2 = \"pair.stuck\"() : () -> (i32, f32)\n"
                "%p = \"pair.make\"(%v#0, %v#1) : (i32, f32) -> " P "\n",
                partial, PL_CHANGED, "\"pair.stuck\"(%1)",
                "%1 = unrealized_conversion_cast %0#0, %0#1");
    EXPECT_TEXT("%a = \"pair.make\"(%b) : (i32) -> i32\n"
                "%b = \"pair.make\"(%a) : (i32) -> i32\n",
                partial, PL_PASS_FAILED, "its own result");
}

#define LOGS "func.func @f(%a: i32) {\n \"pair.log\"(%a) : (i32) -> ()\n return\n}\n"

static void test_declarations(void)
{
    EXPECT_TEXT(LOGS "func.func private @logger(tuple<i32>)", full, PL_CHANGED,
                "module {\n  func.func @f", "func.func private @logger(i32)");
    EXPECT_TEXT(LOGS "func.func private @logger(f32)", full, PL_PASS_FAILED,
                "2: converting this op needs the symbol 'logger'", "5: here");
    EXPECT_TEXT("module @a {}\nmodule @b {\n" LOGS "}", full, PL_CHANGED, "module {\n  module @a {",
                "module @b {\n    func.func private @logger");
}

static void test_dialect_lowerings(void)
{
    expect(LOGS, NULL, PL_CHANGED,
           (const char *[]){"llvm.func @logger(i32)", "llvm.call @logger(%arg0)", NULL});
}

/* Lists the members of each tuple in reverse. */
static bool reverse_signature(PlConverter *cv, PlType *function, PlSignature *out)
{
    PL_EACH (i, function->inputs) {
        PlTypes members = function->inputs.data[i]->inputs;
        for (uint32_t at = members.len; at-- > 0;)
            PL_PUSH(out->inputs, members.data[at]);
        PL_PUSH(out->input_counts, members.len);
    }
    return function->inputs.data[0]->kind == PL_TYPE_TUPLE;
}

static void test_own_signature(void)
{
    PlConversion reversing = partial;
    reversing.convert_signature = reverse_signature;
    EXPECT_TEXT("func.func private @f(" P ", tuple<i1>)", reversing, PL_CHANGED,
                "@f(f32, i32, i1)");
}

static void test_emitted_patterns(void)
{
    const PlConvertPattern swap_row[] = {{SWAP, .expand = expand_swap}};
    const PlConvertSet swap = {PL_PATTERNS(swap_row)};
    const PlConversion conversion = {&swap, &patterns, convert_type};
    EXPECT_TEXT("func.func @f(%p: " P ") -> f32 {\n"
                "  %q = \"pair.swap\"(%p) : (" P ") -> " Q "\n"
                "  %x = \"pair.get\"(%q) <{at = 0}> : (" Q ") -> f32\n"
                "  return %x : f32\n"
                "}\n",
                conversion, PL_CHANGED, "cast %arg0 : " P " to i32, f32",
                "cast %0#1, %0#0 : f32, i32 to " Q, "\"pair.get\"(%1)");
}

static void test_threads(void)
{
    enum { FUNCTIONS = 150, LOGS_EACH = 100 };
    PL_AUTO_BUF PlBuf source = {0};
    for (int i = 0; i < FUNCTIONS; i++) {
        pl_buf_printf(&source, "func.func @f%d(%%a: i32, %%p: " P ") {\n", i);
        for (int j = 0; j < LOGS_EACH; j++)
            pl_buf_text(&source, "\"pair.log\"(%a) : (i32) -> ()\n");
        pl_buf_text(&source, "return\n}\n");
    }
    steps_left = 0;
    Outcome serial = convert(pl_buf_cstr(&source), &full, 1);
    Outcome parallel = convert(pl_buf_cstr(&source), &full, 4);
    EXPECT(serial.result == PL_CHANGED);
    EXPECT(pl_str_eq(pl_buf_str(&serial.text), pl_buf_str(&parallel.text)));
    release(&serial);
    release(&parallel);

    steps_left = FUNCTIONS * LOGS_EACH;
    Outcome late = convert(pl_buf_cstr(&source), &full, 4);
    EXPECT(late.result == PL_PASS_FAILED);
    release(&late);
}

int main(void)
{
    test_types_become_several();
    test_failure_at_every_step();
    test_illegal_ops();
    test_graph_regions();
    test_declarations();
    test_dialect_lowerings();
    test_own_signature();
    test_emitted_patterns();
    test_threads();
    return 0;
}
