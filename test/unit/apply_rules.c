/* --apply-rules through the C API, with a checker that answers as it is told. */
#include "fixture.h"
#include "plumb/check.h"
#include "toy_dialect.h"

#include <unistd.h>

/* Only the second function has what the last rule matches. */
static const char source[] = "func.func @f(%x: i32) -> (i32, i32) {\n"
                             "  %d = arith.subi %x, %x : i32\n"
                             "  %named = \"toy.let\"(%d) : (i32) -> i32\n"
                             "  %kept = arith.muli %named, %x : i32\n"
                             "  %gone = arith.muli %d, %x : i32\n"
                             "  return %kept, %gone : i32, i32\n"
                             "}\n"
                             "func.func @g(%x: i32) -> i32 {\n"
                             "  %r = arith.andi %x, %x : i32\n"
                             "  return %r : i32\n"
                             "}\n";

#define SIDE(name, ops) "func.func @" name "(%x: i32) -> i32 {" ops " return %r : i32 }\n"
#define GOOD_RULE                                                                                  \
    SIDE("zero.match", "%d = arith.subi %x, %x : i32 %r = arith.muli %x, %d : i32")                \
    SIDE("zero.replace", "%r = arith.constant 0 : i32")
#define GROWING_RULE                                                                               \
    SIDE("grow.match", "%r = arith.andi %x, %x : i32")                                             \
    SIDE("grow.replace", "%a = arith.andi %x, %x : i32 %r = arith.andi %a, %a : i32")

typedef struct Mock {
    PlChecker checker;
    PlCheckVerdict verdict;
} Mock;

static PlCheckVerdict answer(const PlChecker *checker, const PlOp *before, const PlOp *after,
                             PlBuf *why)
{
    EXPECT(before->next == after);
    pl_buf_text(why, "the witness");
    return ((const Mock *)checker)->verdict;
}

static PlStatus apply(const Fixture *f, const char *rules)
{
    FILE *file = tmpfile();
    EXPECT(file && fputs(rules, file) >= 0 && fseek(file, 0, SEEK_SET) == 0);
    EXPECT(dup2(fileno(file), STDIN_FILENO) == STDIN_FILENO && fclose(file) == 0);
    PlPipeline *pipeline = pl_pipeline_create(f->ctx);
    EXPECT(!pl_pipeline_executes(pipeline));
    EXPECT(pl_pipeline_add(pipeline, pl_str("apply-rules"), pl_str("file=-")) == PL_OK);
    EXPECT(pl_pipeline_executes(pipeline));
    PlStatus status = pl_pipeline_run(pipeline, f->module, NULL);
    pl_pipeline_destroy(pipeline);
    return status;
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    Fixture f;
    fixture_open(&f, &toy_dialect, source);
    EXPECT_REFUSED(&f, apply(&f, GOOD_RULE), "has no checker");

    Mock mock = {{answer}, PL_CHECK_DIFFERS};
    pl_context_settings(f.ctx)->checker = &mock.checker;
    EXPECT_REFUSED(&f, apply(&f, GOOD_RULE), "rule 'zero' is wrong:\nthe witness");
    mock.verdict = PL_CHECK_INCONCLUSIVE;
    EXPECT_REFUSED(&f, apply(&f, GOOD_RULE), "could not be checked");

    mock.verdict = PL_CHECK_EQUAL;
    EXPECT_REFUSED(&f, apply(&f, GOOD_RULE GROWING_RULE), "rule 'grow' still applies");
    EXPECT(apply(&f, GOOD_RULE) == PL_OK);
    EXPECT_TEXT(&f, "return %2, %c0_i32");
    fixture_close(&f);
    return 0;
}
