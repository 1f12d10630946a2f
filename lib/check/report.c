/* A report's lifetime, and its text. */
#include "check/finding.h"

#include <inttypes.h>
#include <stdlib.h>

enum { UNREACHED_SHOWN = 10 };

PlReport *pl_report_create(PlContext *ctx)
{
    PlReport *report = pl_alloc(1, sizeof *report);
    *report = (PlReport){PL_CHECK_ERROR, .ctx = ctx};
    return report;
}

void pl_report_destroy(PlReport *report)
{
    if (!report)
        return;
    PL_EACH (i, report->findings)
        pl_arguments_destroy(report->findings.data[i].witness.arguments);
    pl_arena_free(&report->arena);
    free(report);
}

const char *pl_report_keep(PlReport *report, const char *text)
{
    return pl_arena_copy(&report->arena, text, strlen(text));
}

const char *pl_check_verdict_name(PlCheckVerdict verdict)
{
    static const char *const names[] = {[PL_CHECK_EQUAL] = "equal",
                                        [PL_CHECK_DIFFERS] = "differs",
                                        [PL_CHECK_ERROR] = "error",
                                        [PL_CHECK_INCONCLUSIVE] = "inconclusive"};
    return names[verdict];
}

const char *pl_place_text(PlContext *ctx, PlLoc loc)
{
    PlPosition position = pl_loc_position(ctx, loc);
    if (!position.line)
        return "an unknown place";
    return pl_scratch_format("%.*s:%u:%u", PL_FMT(position.file), position.line, position.column);
}

static void print_count(PlBuf *out, uint64_t count, const char *what)
{
    if (count)
        pl_buf_printf(out, "  %" PRIu64 " %s\n", count, what);
}

static void print_leeway(PlBuf *out, const PlFinding *finding)
{
    PlTolerance tolerance = finding->tolerance;
    if (!pl_tolerance_is_exact(tolerance)) {
        pl_buf_text(out, "  floats may differ within");
        if (tolerance.relative > 0)
            pl_buf_printf(out, " --rtol %g", tolerance.relative);
        if (tolerance.absolute > 0)
            pl_buf_printf(out, " --atol %g", tolerance.absolute);
        if (tolerance.ulps)
            pl_buf_printf(out, " --ulps %" PRIu64, tolerance.ulps);
        pl_buf_text(out, finding->is_tolerance_implied ? " where they depend on fast-math flags\n"
                                                       : "\n");
    } else if (finding->detail->has_fast_math) {
        pl_buf_text(out, "  floats may differ as their fast-math flags allow\n");
    }
}

static void print_unreached(PlBuf *out, PlContext *ctx, const PlFinding *finding, int side)
{
    PL_EACH (i, finding->unreached[side]) {
        const PlUnreached *place = &finding->unreached[side].data[i];
        pl_buf_printf(out, "  not reached %s: ", side == PL_BEFORE ? "before" : "after");
        if (i == UNREACHED_SHOWN) {
            pl_buf_printf(out, "%u more, which --json lists\n", finding->unreached[side].len - i);
            return;
        }
        pl_buf_printf(out, "%s at %s", place->op_name, pl_place_text(ctx, place->loc));
        if (place->num_ops > 1)
            pl_buf_printf(out, ", and the %u op%s after it", place->num_ops - 1,
                          place->num_ops == 2 ? "" : "s");
        pl_buf_char(out, '\n');
    }
}

static void print_equal(PlBuf *out, PlContext *ctx, const PlFinding *finding)
{
    const PlFindingDetail *detail = finding->detail;
    const PlTally *tally = &detail->tally;
    if (finding->is_exhaustive)
        pl_buf_printf(out, " on all inputs%s (%" PRIu64 ")",
                      detail->has_pins ? " that the pinned arguments leave" : "", tally->compared);
    else
        pl_buf_printf(out, " on %" PRIu64 " input%s", tally->compared,
                      tally->compared == 1 ? "" : "s");
    if (tally->overlapping)
        pl_buf_printf(out, ", %" PRIu64 " with overlapping arguments", tally->overlapping);
    else if (detail->may_overlap)
        pl_buf_text(out, ", none with overlapping arguments");
    pl_buf_char(out, '\n');
    print_count(out, tally->both_fail, "of them failed an assertion in both programs");
    print_count(out, tally->undefined, "more set aside: the program before is undefined");
    print_count(out, tally->cut, "more set aside: too much time or memory");
    print_count(out, tally->ambiguous, "more set aside: the program before leaves a choice");
    print_leeway(out, finding);
    if (detail->has_stand_ins)
        pl_buf_text(out, "  external functions had stand-ins\n");
    if (detail->has_state)
        pl_buf_text(out, "  each input started from the globals' initial values\n");
    if (detail->skips_races)
        pl_buf_text(out, "  races were looked for in only the first part of each run\n");
    for (int side = PL_BEFORE; side < PL_SIDES; side++)
        print_unreached(out, ctx, finding, side);
}

static void print_difference(PlBuf *out, PlContext *ctx, const PlWitness *witness)
{
    if (witness->kind == PL_DIFFERS_IN_DEFINEDNESS) {
        pl_buf_printf(out, ": after the rewrite, it %s\n", witness->after);
        if (pl_loc_position(ctx, witness->loc).line)
            pl_buf_printf(out, "  at %s\n", pl_place_text(ctx, witness->loc));
        return;
    }
    pl_buf_printf(out, ": %s %s%s before and %s after", witness->place,
                  witness->kind == PL_DIFFERS_IN_ENDING ? "" : "is ", witness->before,
                  witness->after);
    if (witness->num_elements > 1)
        pl_buf_printf(out, " (%" PRId64 " of %" PRId64 " elements differ%s)",
                      witness->num_differing, witness->num_elements,
                      witness->num_differing == 1 ? "s" : "");
    pl_buf_char(out, '\n');
}

static void print_witness(PlBuf *out, const PlReport *report, uint32_t number,
                          const PlReplay *replay)
{
    const PlFinding *finding = &report->findings.data[number];
    const PlArguments *arguments = finding->witness.arguments;
    print_difference(out, report->ctx, &finding->witness);
    for (uint32_t i = 0; arguments && i < arguments->types.len; i++)
        pl_buf_printf(out, "  argument %u: %s\n", i, pl_argument_text(arguments, i));
    if (finding->witness.is_in_second_call)
        pl_buf_text(out, "  it needs a second call with these arguments\n");
    if (finding->witness.needs_overlap)
        pl_buf_text(out,
                    "  it needs arguments that overlap, which --assume-no-overlap rules out\n");
    print_leeway(out, finding);
    PlStrs words = {0};
    if (!replay || !pl_witness_words(finding, number, replay, &words))
        return;
    for (int side = PL_BEFORE; side < PL_SIDES; side++) {
        const char *line = pl_replay_line(finding, side, replay, words);
        if (line)
            pl_buf_printf(out, "  %s %s\n", side == PL_BEFORE ? "before:" : "after: ", line);
    }
}

void pl_report_print(const PlReport *report, const PlReplay *replay, PlBuf *out)
{
    if (report->verdict == PL_CHECK_ERROR)
        return;
    if (report->reason)
        pl_buf_printf(out, "inconclusive: %s\n", report->reason);
    if (report->culprit) {
        pl_buf_printf(out, "pass %zu, --%s, is the first to change the result\n",
                      report->culprit_position + 1, report->culprit->name);
        if (replay && replay->before && replay->after)
            pl_buf_printf(out, "  its input:  %s\n  its output: %s\n", replay->before,
                          replay->after);
    }
    PL_EACH (i, report->findings) {
        PL_SCRATCH_SCOPE;
        const PlFinding *finding = &report->findings.data[i];
        pl_buf_printf(out, "@%.*s: %s", PL_FMT(finding->name),
                      pl_check_verdict_name(finding->verdict));
        if (finding->verdict == PL_CHECK_EQUAL)
            print_equal(out, report->ctx, finding);
        else if (finding->verdict == PL_CHECK_DIFFERS)
            print_witness(out, report, i, replay);
        else
            pl_buf_printf(out, ": %s\n", finding->reason);
    }
}
