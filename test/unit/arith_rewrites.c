/* --canonicalize and --arith-expand keep the meaning of random integer programs, on every input. */
#include "expect.h"
#include "int_reference.h"
#include "plumb/pass.h"
#include "plumb/text.h"
#include "support/random.h"

enum { PROGRAMS = 3000, STEPS = 5, MAX_VALUES = 256 };

typedef struct Program {
    PlRandom random;
    PlBuf text;
    /* The width of each value so far. */
    uint32_t widths[MAX_VALUES], count;
} Program;

static uint32_t below(Program *p, size_t limit)
{
    return (uint32_t)pl_random_below(&p->random, limit);
}

#define PICK(p, ...)                                                                               \
    ((const char *[]){__VA_ARGS__}[below(p, PL_COUNT(((const char *[]){__VA_ARGS__})))])

static uint32_t define(Program *p, uint32_t width, const char *op)
{
    pl_buf_printf(&p->text, "%%v%u = arith.%s\n", p->count, op);
    p->widths[p->count] = width;
    return p->count++;
}

static uint32_t resize(Program *p, uint32_t value, uint32_t width)
{
    uint32_t from = p->widths[value];
    if (from == width)
        return value;
    const char *cast = from > width ? "trunci" : PICK(p, "extsi", "extui");
    return define(p, width, pl_scratch_format("%s %%v%u : i%u to i%u", cast, value, from, width));
}

static uint32_t operand(Program *p, uint32_t width)
{
    if (below(p, 5) >= 2)
        return resize(p, below(p, p->count), width);
    int value = (int)as_signed((int)below(p, 8) - 4, width);
    return define(p, width, pl_scratch_format("constant %d : i%u", value, width));
}

/* Adds an op that uses the latest value. */
static void add_step(Program *p)
{
    uint32_t last = p->count - 1, shape = below(p, 10);
    if (shape == 0)
        last = resize(p, last, (uint32_t[]){1, 3, 6}[below(p, 3)]);
    uint32_t width = p->widths[last], other = operand(p, width);
    const char *pair = below(p, 3) ? pl_scratch_format("%%v%u, %%v%u", last, other)
                                   : pl_scratch_format("%%v%u, %%v%u", other, last);
    const char *op, *flags = "";
    if (shape <= 3) {
        op = PICK(p, "addi", "subi", "muli");
        flags = PICK(p, "", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>");
    } else if (shape <= 5) {
        op = PICK(p, "andi", "ori", "xori");
    } else if (shape == 6) {
        op = pl_scratch_format("cmpi %s,", pl_int_predicate_cases[below(p, 10)].name);
    } else if (shape == 7) {
        op = pl_scratch_format("select %%v%u,", resize(p, below(p, p->count), 1));
    } else {
        op = PICK(p, "divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi",
                  "shli", "shrsi", "shrui", "maxsi", "maxui", "minsi", "minui");
    }
    define(p, shape == 6 ? 1 : width, pl_scratch_format("%s %s %s : i%u", op, pair, flags, width));
}

static void generate(Program *p)
{
    pl_buf_text(&p->text, "func.func @f(%v0: i3, %v1: i3) -> i6 {\n");
    p->widths[0] = p->widths[1] = 3;
    p->count = 2;
    for (uint32_t steps = 2 + below(p, STEPS - 1); steps > 0; steps--)
        add_step(p);
    uint32_t result = resize(p, p->count - 1, 6);
    pl_buf_printf(&p->text, "return %%v%u : i6\n}\n", result);
}

static Outcome interpret(const PlModule *module, uint64_t input, uint64_t *result)
{
    const PlBlock *body = pl_op_body(pl_module_body(module)->first, 0);
    uint64_t values[MAX_VALUES] = {0};
    bool is_poison[MAX_VALUES] = {0};
    values[pl_block_arg(body, 0)->id] = input % 8;
    values[pl_block_arg(body, 1)->id] = input / 8;
    for (const PlOp *op = body->first; op != body->last; op = op->next) {
        uint64_t in[3] = {0}, out[2] = {0};
        bool tainted = false;
        for (uint32_t i = 0; i < op->num_operands; i++) {
            in[i] = values[pl_op_operand(op, i)->id];
            bool is_passed_over = op->kind == PL_ARITH_SELECT && i == 1 + (in[0] & 1);
            tainted |= is_poison[pl_op_operand(op, i)->id] && !is_passed_over;
        }
        Outcome outcome = DEFINED;
        if (op->kind == PL_ARITH_CONSTANT)
            out[0] = pl_op_props(op)[0]->value;
        else
            outcome = reference_evaluate(op, in, out);
        if (outcome == UNDEFINED || (tainted && pl_op_has(op, PL_MAY_TRAP)))
            return UNDEFINED;
        for (uint32_t i = 0; i < op->num_results; i++) {
            values[pl_op_result(op, i)->id] = out[i];
            is_poison[pl_op_result(op, i)->id] = tainted || outcome == POISON;
        }
    }
    *result = values[pl_op_operand(body->last, 0)->id] % 64;
    return is_poison[pl_op_operand(body->last, 0)->id] ? POISON : DEFINED;
}

int main(void)
{
    PlContext *ctx = pl_context_create();
    pl_context_set_handler(ctx, (PlHandler){pl_diagnostic_print, stderr});
    PlPipeline *pipeline = pl_pipeline_create(ctx);
    EXPECT(pl_pipeline_parse(pipeline, pl_str("builtin.module(canonicalize{test-convergence}, "
                                              "arith-expand, canonicalize{test-convergence})")) ==
           PL_OK);
    int compared = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        PL_SCRATCH_SCOPE;
        Program program = {.random = {seed}};
        generate(&program);
        PlModule *before = pl_module_parse(ctx, pl_str("program"), pl_buf_str(&program.text));
        EXPECT(before);
        PlModule *after = pl_module_clone(before);
        EXPECT_THAT(pl_pipeline_run(pipeline, after, NULL) == PL_OK, "%s",
                    pl_buf_cstr(&program.text));
        for (uint64_t input = 0, expected, actual; input < 64; input++) {
            if (interpret(before, input, &expected) != DEFINED)
                continue;
            EXPECT_THAT(interpret(after, input, &actual) == DEFINED && actual == expected,
                        "input %d, %d to %s", (int)input % 8, (int)input / 8,
                        pl_buf_cstr(&program.text));
            compared++;
        }
        pl_module_destroy(before);
        pl_module_destroy(after);
        pl_buf_free(&program.text);
    }
    EXPECT(compared > PROGRAMS * 32);
    pl_pipeline_destroy(pipeline);
    pl_context_destroy(ctx);
    return 0;
}
