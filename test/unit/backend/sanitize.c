/* Sanitized calls through the C API: many runs in one process, whatever goes wrong in them. */
#include "plumb/sanitize.h"

#include "expect.h"
#include "int_reference.h"
#include "plumb/symbol.h"
#include "plumb/text.h"
#include "support/wide.h"

static const PlSubject subject = {"the test's array"};

static PlModule *parse(PlContext *ctx, const char *text)
{
    PlModule *module = pl_module_parse(ctx, pl_str("test"), pl_str(text));
    EXPECT(module);
    return module;
}

/* Every function of the module is an entry, in order. */
static PlJit *compile(PlContext *ctx, const char *text, unsigned level)
{
    PL_SCRATCH_SCOPE;
    PlModule *module = parse(ctx, text);
    PL_LIST(PlEntry) entries = {0};
    PL_EACH_OP (op, pl_module_body(module))
        if (pl_op_has(op, PL_FUNCTION))
            PL_PUSH(entries, (PlEntry){pl_symbol_name(op)});
    PlJitOptions options = {.compile = {.level = level, .sanitize = true}, .coverage = true};
    PlJit *jit = pl_jit_create(module, entries.data, entries.len, &options);
    EXPECT(jit);
    pl_module_destroy(module);
    return jit;
}

typedef struct Bound {
    PlArray *arguments[2];
    PlCall *call;
} Bound;

static Bound bind(const PlJit *jit, size_t entry)
{
    const PlKernel *kernel = pl_jit_kernel(jit, entry);
    Bound bound = {0};
    PL_EACH (i, kernel->inputs) {
        PlType *type = kernel->inputs.data[i];
        bound.arguments[i] = pl_array_create(type, type->shape, subject);
    }
    bound.call = pl_call_create(kernel, bound.arguments);
    return bound;
}

static void unbind(const Bound *bound)
{
    pl_call_destroy(bound->call);
    pl_array_destroy(bound->arguments[0]);
    pl_array_destroy(bound->arguments[1]);
}

/* Fills the arguments with these bits. */
static PlFaultKind run(const Bound *bound, uint64_t first, uint64_t second)
{
    for (int i = 0; i < 2 && bound->arguments[i]; i++)
        pl_array_set(bound->arguments[i], 0,
                     pl_wide_from_uint(bound->arguments[i]->element->width, i ? second : first));
    pl_call_run(bound->call);
    return pl_call_fault(bound->call) ? pl_call_fault(bound->call)->kind : PL_FAULT_NONE;
}

/* Integer ops are poison or undefined exactly where their definitions say. */

static const char *const binary_ops[][2] = {
    {"arith.addi", "overflow<nsw>"},
    {"arith.addi", "overflow<nuw>"},
    {"arith.subi", "overflow<nsw, nuw>"},
    {"arith.muli", "overflow<nsw>"},
    {"arith.muli", "overflow<nuw>"},
    {"arith.muli", ""},
    {"arith.shli", ""},
    {"arith.shrui", ""},
    {"arith.shrsi", ""},
    {"arith.divsi", ""},
    {"arith.divui", ""},
    {"arith.remsi", ""},
    {"arith.remui", ""},
    {"arith.floordivsi", ""},
    {"arith.ceildivsi", ""},
    {"arith.ceildivui", ""},
    {"math.ipowi", ""},
};

/* Half of the numbers are around zero and half around the signed extremes. */
static uint64_t sample(uint32_t width, uint64_t index)
{
    return index % 8 - 4 + (index / 8 << (width - 1));
}

static void test_op(const Bound *bound, const PlOp *op, uint32_t width)
{
    for (uint64_t i = 0; i < 256; i++) {
        uint64_t in[] = {sample(width, i / 16), sample(width, i % 16)}, out[2];
        const PlArray *result = pl_call_result(bound->call, 0);
        Outcome expected = reference_evaluate(op, in, out);
        Outcome found = run(bound, in[0], in[1])                    ? UNDEFINED
                        : pl_call_is_poison(bound->call, result, 0) ? POISON
                                                                    : DEFINED;
        EXPECT_THAT(found == expected &&
                        (found != DEFINED ||
                         pl_wide_eq(pl_array_get(result, 0), pl_wide_from_uint(width, out[0]))),
                    "%s on i%u of %ld and %ld", pl_op_name(op), width, in[0], in[1]);
    }
}

static void test_integers(PlContext *ctx, uint32_t width, unsigned level)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_buf_printf(&text, "!t = i%u\n", width);
    for (size_t i = 0; i < PL_COUNT(binary_ops); i++)
        pl_buf_printf(&text,
                      "func.func @f%zu(%%a: !t, %%b: !t) -> !t {\n"
                      "  %%r = %s %%a, %%b %s : !t\n  return %%r : !t\n}\n",
                      i, binary_ops[i][0], binary_ops[i][1]);
    PlJit *jit = compile(ctx, pl_buf_cstr(&text), level);
    PlModule *module = parse(ctx, pl_buf_cstr(&text));
    size_t entry = 0;
    PL_EACH_OP (function, pl_module_body(module)) {
        Bound bound = bind(jit, entry++);
        test_op(&bound, pl_op_body(function, 0)->first, width);
        unbind(&bound);
    }
    pl_module_destroy(module);
    pl_jit_destroy(jit);
}

/* Budgets, globals, events and coverage */

enum { SPIN, RECURSE, COUNT, LARGER, BITS, HOARD, RACE };

static const char program[] =
    "memref.global @total : memref<i32> = dense<40>\n"
    "func.func @spin(%forever: i1) {\n"
    "  cf.br ^again\n"
    "^again:\n"
    "  cf.cond_br %forever, ^again, ^done\n"
    "^done:\n"
    "  return\n"
    "}\n"
    "func.func @recurse(%x: i32) -> i32 {\n"
    "  %y = call @recurse(%x) : (i32) -> i32\n"
    "  %z = arith.divui %x, %y : i32\n"
    "  return %z : i32\n"
    "}\n"
    "func.func @count(%x: i32, %shift: i32) {\n"
    "  %total = memref.get_global @total : memref<i32>\n"
    "  %more = arith.shli %x, %shift : i32\n"
    "  %old = memref.atomic_rmw addi %more, %total[] : (i32, memref<i32>) -> i32\n"
    "  return\n"
    "}\n"
    "func.func @larger(%a: f32, %b: f32) -> f32 {\n"
    "  %r = arith.maxnumf %a, %b : f32\n"
    "  return %r : f32\n"
    "}\n"
    "func.func @bits(%a: f32) -> i32 {\n"
    "  %zero = arith.subf %a, %a : f32\n"
    "  %r = arith.bitcast %zero : f32 to i32\n"
    "  return %r : i32\n"
    "}\n"
    "func.func @hoard(%n: index) {\n"
    "  affine.for %i = 0 to %n {\n"
    "    %m = memref.alloc() : memref<100xi8>\n"
    "  }\n"
    "  return\n"
    "}\n"
    "func.func @race(%m: memref<index>, %quiet: index) {\n"
    "  scf.forall (%i) in (%quiet) {\n"
    "    %v = memref.load %m[] : memref<index>\n"
    "  }\n"
    "  scf.forall (%i) in (2) {\n"
    "    memref.store %i, %m[] : memref<index>\n"
    "  }\n"
    "  return\n"
    "}\n";

static void test_budgets(PlJit *jit, const Bound *calls)
{
    pl_jit_set_budget(jit, (PlRunBudget){.fuel = 1 << 20, .bytes = 1000, .race_accesses = 10});
    EXPECT(run(&calls[SPIN], true, 0) == PL_FAULT_OUT_OF_FUEL);
    EXPECT(run(&calls[SPIN], false, 0) == PL_FAULT_NONE);
    EXPECT(pl_call_fuel_used(calls[SPIN].call) == 1);
    EXPECT(run(&calls[RECURSE], 1, 0) == PL_FAULT_OUT_OF_STACK);
    EXPECT(run(&calls[HOARD], 11, 0) == PL_FAULT_OUT_OF_MEMORY);
    EXPECT(run(&calls[HOARD], 10, 0) == PL_FAULT_NONE);
    PlFault leak;
    EXPECT(!pl_call_lapse(calls[HOARD].call, 10, &leak));
    EXPECT(pl_call_lapse(calls[HOARD].call, 9, &leak) && leak.kind == PL_FAULT_LEAK);
    EXPECT(run(&calls[RACE], 0, 10) == PL_FAULT_NONE);
    EXPECT(pl_call_events(calls[RACE].call) == PL_EVENT_RACES_SKIPPED);
    EXPECT(run(&calls[RACE], 0, 5) == PL_FAULT_RACE);
}

static void test_globals(const PlJit *jit, const Bound *count)
{
    size_t bytes;
    for (uint64_t shift = 30; shift < 34; shift++) {
        EXPECT(run(count, 1, shift % 33) == PL_FAULT_NONE);
        PlArray total = {count->arguments[0]->element,
                         .data = pl_jit_global(jit, pl_str("total"), &bytes)};
        EXPECT(bytes == 4 && pl_call_is_poison(count->call, &total, 0) == (shift == 32));
        EXPECT(shift == 32 || *(uint32_t *)total.data == 40 + (1U << shift % 33));
    }
    EXPECT(!pl_jit_global(jit, pl_str("other"), &bytes));
}

static void expect_events(const Bound *bound, uint32_t a, uint32_t b, uint32_t events)
{
    EXPECT(run(bound, a, b) == PL_FAULT_NONE);
    EXPECT_THAT(pl_call_events(bound->call) == events, "for %x and %x", a, b);
}

static void test_coverage(PlContext *ctx, const PlJit *jit, const Bound *hoard)
{
    PlCoverage coverage = pl_jit_coverage(jit);
    for (uint64_t turns = 0; turns < 2; turns++) {
        memset(coverage.reached, 0, coverage.count);
        run(hoard, turns, 0);
        uint32_t ops = 0, last_line = 0;
        for (size_t i = 0; i < coverage.count; i++) {
            if (coverage.reached[i]) {
                EXPECT(pl_str_is(coverage.blocks[i].function, "hoard"));
                ops += coverage.blocks[i].num_ops;
                last_line = pl_loc_position(ctx, coverage.blocks[i].loc).line;
            }
        }
        EXPECT(ops == 2 + turns && last_line == 30 + turns);
    }
}

static void test_program(PlContext *ctx, unsigned level)
{
    const uint32_t minus_zero = 0x80000000, one = 0x3f800000, infinity = 0x7f800000;
    PlJit *jit = compile(ctx, program, level);
    Bound calls[RACE + 1];
    for (size_t i = 0; i < PL_COUNT(calls); i++)
        calls[i] = bind(jit, i);
    test_budgets(jit, calls);
    test_globals(jit, &calls[COUNT]);
    expect_events(&calls[LARGER], 0, minus_zero, PL_EVENT_ZERO_CHOICE);
    expect_events(&calls[LARGER], minus_zero, minus_zero, 0);
    expect_events(&calls[LARGER], one, one | minus_zero, 0);
    expect_events(&calls[BITS], infinity, 0, PL_EVENT_NAN_BITS);
    expect_events(&calls[BITS], one, 0, 0);
    test_coverage(ctx, jit, &calls[HOARD]);
    for (size_t i = 0; i < PL_COUNT(calls); i++)
        unbind(&calls[i]);
    pl_jit_destroy(jit);
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = pl_context_create();
    for (unsigned level = 0; level <= 2; level += 2) {
        test_integers(ctx, 4, level);
        test_integers(ctx, level ? 63 : 32, level);
        test_program(ctx, level);
    }
    pl_context_destroy(ctx);
    return 0;
}
