/* Runs one input through a function before and after a rewrite, and finds the first difference. */
#include "check/trial.h"

#include "exec/numbers.h"
#include "support/clock.h"

#include <ctype.h>

enum { BEFORE, AFTER, SIDES };
enum { NUMBERS_SHOWN = 16, LINE_BYTES_SHOWN = 100 };

/* A timeout after a rewrite is a difference only if the call was this much quicker before it. */
static const double timeout_margin = 10;

typedef struct Experiment {
    const PlKernel *kernel;
    PlArray **arguments[SIDES];
    PlCall *calls[SIDES];
    /* How far the child got. */
    int side;
    double seconds_before;
    bool differs;
} Experiment;

/* Comparing, in the child. What differs goes to its output. */

static bool report_array(const char *noun, uint32_t index, const PlArray *before,
                         const PlArray *after)
{
    if (!PL_LIST_EQ(before->shape, after->shape)) {
        printf("%s %u has shape %s before and %s after", noun, index, pl_shape_text(before->shape),
               pl_shape_text(after->shape));
        return true;
    }
    PlMismatch mismatch = pl_array_compare(before, after);
    if (!mismatch.count)
        return false;
    PL_AUTO_BUF PlBuf text = {0};
    pl_array_print_position(&text, before, mismatch.first);
    printf("%s %u%s%s is ", noun, index, text.len ? " at " : "", pl_buf_cstr(&text));
    text.len = 0;
    pl_number_print(&text, pl_number_type(before->element), pl_array_get(before, mismatch.first));
    pl_buf_text(&text, " before and ");
    pl_number_print(&text, pl_number_type(after->element), pl_array_get(after, mismatch.first));
    printf("%s after", pl_buf_cstr(&text));
    if (pl_array_count(before) > 1)
        printf(" (%ld of %ld elements differ)", mismatch.count, pl_array_count(before));
    return true;
}

/* Drops what may vary between correct runs: a memref's address, and the sign of a NaN. */
static PlStr without_accidents(PlBuf *printed)
{
    static const char address[] = "base@ = ";
    size_t kept = 0;
    for (PlStr rest = pl_buf_str(printed); rest.len;) {
        if (pl_str_starts_with(rest, address)) {
            rest = pl_str_drop(rest, strlen(address));
            while (rest.len && isalnum((unsigned char)rest.data[0]))
                rest = pl_str_drop(rest, 1);
            continue;
        }
        if (!pl_str_starts_with(rest, "-nan"))
            printed->data[kept++] = rest.data[0];
        rest = pl_str_drop(rest, 1);
    }
    return pl_str_of(printed->data, kept);
}

/* The part of a line around `column`, or that there is no line. */
static const char *quote_line(PlStr rest, size_t column)
{
    if (!rest.len)
        return "missing";
    size_t skipped = column > LINE_BYTES_SHOWN / 2 ? column - LINE_BYTES_SHOWN / 2 : 0;
    rest = pl_str_drop(rest, skipped);
    PlStr line = pl_str_split(&rest, '\n');
    return pl_scratch_format("'%s%.*s%s'", skipped ? "..." : "",
                             (int)PL_MIN(line.len, LINE_BYTES_SHOWN), line.data,
                             line.len > LINE_BYTES_SHOWN ? "..." : "");
}

static bool report_text(PlStr before, PlStr after)
{
    if (pl_str_eq(before, after))
        return false;
    size_t line = 1, start = 0, at = 0;
    for (; at < before.len && at < after.len && before.data[at] == after.data[at]; at++) {
        if (before.data[at] == '\n') {
            line++;
            start = at + 1;
        }
    }
    printf("printed line %zu is %s before and %s after", line,
           quote_line(start ? pl_str_drop(before, start) : before, at - start),
           quote_line(start ? pl_str_drop(after, start) : after, at - start));
    return true;
}

static bool report_difference(const Experiment *experiment, PlBuf *printed)
{
    PL_EACH (i, experiment->kernel->results)
        if (report_array("result", i, pl_call_result(experiment->calls[BEFORE], i),
                         pl_call_result(experiment->calls[AFTER], i)))
            return true;
    PL_EACH (i, experiment->kernel->inputs)
        if (report_array("argument", i, experiment->arguments[BEFORE][i],
                         experiment->arguments[AFTER][i]))
            return true;
    return report_text(without_accidents(&printed[BEFORE]), without_accidents(&printed[AFTER]));
}

static void run_both(PlChild *child, void *state)
{
    Experiment *experiment = state;
    PlBuf printed[SIDES] = {0};
    for (int side = BEFORE; side < SIDES; side++) {
        experiment->side = side;
        FILE *previous = pl_capture_begin(&printed[side]);
        pl_child_restart_clock(child);
        int64_t start = pl_clock_nanoseconds();
        pl_call_run(experiment->calls[side]);
        if (side == BEFORE)
            experiment->seconds_before = (double)(pl_clock_nanoseconds() - start) / 1e9;
        pl_capture_end(previous);
    }
    pl_child_stop_clock(child);
    experiment->differs = report_difference(experiment, printed);
}

/* In the parent */

static PlStatus prepare_side(Experiment *experiment, const PlTrial *trial, int side)
{
    const PlKernel *kernel = side == BEFORE ? trial->before : trial->after;
    PlArray **arguments = experiment->arguments[side];
    PL_EACH (i, kernel->inputs) {
        PlType *type = kernel->inputs.data[i];
        arguments[i] = pl_array_create(type, pl_default_shape(type, trial->size),
                                       pl_kernel_argument(kernel, i));
        if (!arguments[i])
            return PL_FAILED;
        if (side == AFTER)
            pl_array_copy(arguments[i], experiment->arguments[BEFORE][i]);
    }
    if (side == BEFORE)
        pl_seed_arguments(arguments, kernel->inputs.len, NULL, trial->seed);
    experiment->calls[side] = pl_call_create(kernel, arguments);
    return experiment->calls[side] ? PL_OK : PL_FAILED;
}

/* The parent's copies still hold the input. */
static void describe_input(const Experiment *experiment, const PlTrial *trial, PlBuf *finding)
{
    PL_EACH (i, experiment->kernel->inputs) {
        const PlArray *argument = experiment->arguments[BEFORE][i];
        pl_buf_printf(finding, "\n  argument %u: ", i);
        if (pl_array_count(argument) <= NUMBERS_SHOWN)
            pl_array_print(finding, argument, NUMBERS_SHOWN);
        else
            pl_buf_printf(finding, "random:%s", pl_shape_text(pl_array_extents(argument)));
    }
    if (experiment->kernel->inputs.len)
        pl_buf_printf(finding, "\n  plumb run makes the same arguments with --seed %ld --size %ld",
                      (int64_t)trial->seed, trial->size);
}

static PlCheckVerdict judge(Experiment *experiment, const PlTrial *trial, PlBuf *finding,
                            bool *is_slow)
{
    PlOutcome outcome = pl_child_run(
        &(PlChildSpec){run_both, experiment, sizeof *experiment, trial->limits, finding});
    *is_slow = outcome.ending == PL_END_TIMEOUT;
    if (outcome.ending == PL_END_RETURNED && !experiment->differs)
        return PL_CHECK_EQUAL;
    if (outcome.ending != PL_END_RETURNED)
        pl_buf_printf(finding, "%s the rewrite, it %s", experiment->side ? "after" : "before",
                      pl_outcome_text(outcome));
    if (experiment->side == BEFORE || outcome.ending == PL_END_SYSTEM_ERROR ||
        (*is_slow && experiment->seconds_before * timeout_margin > trial->limits.seconds))
        return PL_CHECK_INCONCLUSIVE;
    describe_input(experiment, trial, finding);
    return PL_CHECK_DIFFERS;
}

PlCheckVerdict pl_trial_run(const PlTrial *trial, PlBuf *finding, bool *is_slow)
{
    PL_SCRATCH_SCOPE;
    uint32_t count = trial->before->inputs.len;
    Experiment experiment = {trial->before,
                             {PL_SCRATCH(PlArray *, count), PL_SCRATCH(PlArray *, count)}};
    PlCheckVerdict verdict = PL_CHECK_ERROR;
    if (prepare_side(&experiment, trial, BEFORE) == PL_OK &&
        prepare_side(&experiment, trial, AFTER) == PL_OK)
        verdict = judge(&experiment, trial, finding, is_slow);
    for (int side = BEFORE; side < SIDES; side++) {
        pl_call_destroy(experiment.calls[side]);
        for (uint32_t i = 0; i < count; i++)
            pl_array_destroy(experiment.arguments[side][i]);
    }
    return verdict;
}
