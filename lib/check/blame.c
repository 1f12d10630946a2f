/* Checks a pipeline pass by pass, to name the first that changes the result. */
#include "check/finding.h"
#include "dialect/llvm/llvm.h"
#include "plumb/text.h"

static PlStr keep_text(PlReport *report, const PlModule *module)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_op_print(pl_module_op(module), NULL, &text);
    return pl_str_of(pl_arena_copy(&report->arena, pl_buf_cstr(&text), text.len), text.len);
}

static void blame(PlReport *report, const PlPassDef *pass, size_t position, const PlModule *before,
                  const PlModule *after)
{
    report->culprit = pass;
    report->culprit_position = position;
    report->text_before = keep_text(report, before);
    report->text_after = keep_text(report, after);
    /* A replay starts from that text, which may be further lowered than what was compared. */
    PlSymbols *symbols = pl_symbols_create();
    PL_EACH (i, report->findings) {
        const PlFinding *finding = &report->findings.data[i];
        if (finding->detail)
            finding->detail->is_lowered[PL_BEFORE] = pl_op_is(
                pl_symbols_find(symbols, pl_module_op(before), finding->name), PL_LLVM_FUNC);
    }
    pl_symbols_destroy(symbols);
}

static size_t count_lowered(const PlModule *module)
{
    size_t count = 0;
    PL_EACH_OP (op, pl_module_body(module))
        count += op->kind == PL_LLVM_FUNC && pl_op_body(op, 0);
    return count;
}

static void warn_of_doubts(const PlReport *report, const PlPassDef *pass)
{
    if (report->reason)
        pl_report(report->ctx, PL_WARNING, (PlLoc){0}, "--%s is not checked: %s", pass->name,
                  report->reason);
    PL_EACH (i, report->findings) {
        const PlFinding *finding = &report->findings.data[i];
        if (finding->verdict == PL_CHECK_INCONCLUSIVE)
            pl_report(report->ctx, PL_WARNING, (PlLoc){0}, "--%s is not checked on @%.*s: %s",
                      pass->name, PL_FMT(finding->name), finding->reason);
    }
}

static PlStatus before_pass(void *data, const PlPassDef *pass, PlModule *module)
{
    PlPassChecker *checker = data;
    if (!checker->previous)
        checker->previous = pl_module_clone(module);
    return PL_OK;
}

/* Once functions are lowered, passes are compared with the last module that has their types. */
static void move_on(PlPassChecker *checker, const PlModule *module)
{
    if (!checker->source && count_lowered(module) > count_lowered(checker->previous))
        checker->source = checker->previous;
    else
        pl_module_destroy(checker->previous);
    checker->previous = NULL;
}

static PlStatus after_pass(void *data, const PlPassDef *pass, PlModule *module, PlPassResult result)
{
    PlPassChecker *checker = data;
    size_t position = checker->position++;
    if (result != PL_CHANGED)
        return PL_OK;
    PL_TRY(pl_verify(pl_module_op(module)));
    PlReport *report = pl_check(checker->source ?: checker->previous, module, checker->options);
    PlCheckVerdict verdict = report->verdict;
    if (verdict == PL_CHECK_DIFFERS) {
        blame(report, pass, position, checker->previous, module);
        checker->report = report;
        return pl_error(report->ctx, (PlLoc){0}, "--%s changes the result", pass->name);
    }
    if (verdict == PL_CHECK_INCONCLUSIVE)
        warn_of_doubts(report, pass);
    pl_report_destroy(report);
    move_on(checker, module);
    return verdict == PL_CHECK_ERROR ? PL_FAILED : PL_OK;
}

PlPassObserver pl_pass_checker_observer(PlPassChecker *checker)
{
    return (PlPassObserver){before_pass, after_pass, checker};
}

void pl_pass_checker_reset(PlPassChecker *checker)
{
    pl_report_destroy(checker->report);
    pl_module_destroy(checker->previous);
    pl_module_destroy(checker->source);
    *checker = (PlPassChecker){checker->options};
}

/* The whole pipeline first */

typedef struct Changes {
    size_t position, count, last_position;
    const PlPassDef *last;
} Changes;

static PlStatus note_change(void *data, const PlPassDef *pass, PlModule *module,
                            PlPassResult result)
{
    Changes *changes = data;
    if (result == PL_CHANGED)
        *changes = (Changes){changes->position, changes->count + 1, changes->position, pass};
    changes->position++;
    return PL_OK;
}

/* Quietly, as the passes have had their say. NULL if no single pass shows a difference. */
static PlReport *find_culprit(const PlModule *module, const PlPipeline *pipeline,
                              const PlCheckOptions *options)
{
    PlContext *ctx = pl_module_context(module);
    PlHandler handler = pl_context_set_handler(ctx, (PlHandler){0});
    PlPassChecker checker = {options};
    PlPassObserver observer = pl_pass_checker_observer(&checker);
    PlModule *copy = pl_module_clone(module);
    PlReport *report = NULL;
    if (pl_pipeline_run(pipeline, copy,
                        &(PlRunOptions){.observers = &observer, .num_observers = 1}) != PL_OK) {
        report = checker.report;
        checker.report = NULL;
    }
    pl_pass_checker_reset(&checker);
    pl_module_destroy(copy);
    pl_context_set_handler(ctx, handler);
    return report;
}

PlReport *pl_check_passes(const PlModule *module, const PlPipeline *pipeline,
                          const PlCheckOptions *options)
{
    Changes changes = {0};
    PlPassObserver observer = {.after = note_change, .data = &changes};
    PlModule *after = pl_module_clone(module);
    bool has_run =
        pl_pipeline_run(pipeline, after,
                        &(PlRunOptions){.observers = &observer, .num_observers = 1}) == PL_OK;
    PlReport *report =
        has_run ? pl_check(module, after, options) : pl_report_create(pl_module_context(module));
    if (report->verdict == PL_CHECK_DIFFERS) {
        PlReport *narrower = changes.count > 1 ? find_culprit(module, pipeline, options) : NULL;
        if (narrower) {
            pl_report_destroy(report);
            report = narrower;
        } else {
            blame(report, changes.count == 1 ? changes.last : NULL, changes.last_position, module,
                  after);
        }
    }
    pl_module_destroy(after);
    return report;
}
