/* Runs passes, a tool or a script on a text, and puts what goes wrong into words. */
#include "symptom.h"

#include "plumb/text.h"
#include "tool.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The child prints the symptom's text and function, with a NUL after each. */
typedef struct Probe {
    PlContext *ctx;
    const Subject *subject;
    PlStr text;
    Symptom symptom;
    /* The pass that is running, in case it crashes or does not end. */
    const PlPassDef *pass;
    pid_t group;
    PlBuf diagnostics;
} Probe;

static void conclude(Probe *probe, bool is_fault, const char *text)
{
    probe->symptom.is_fault = is_fault;
    probe->symptom.text = text;
}

/* The first line that tells of an error, without the place, which moves as the file shrinks. */
static const char *first_error(const char *messages)
{
    static const char *const marks[] = {"error:", "Error:", "ERROR", "Assertion", "UNREACHABLE"};
    const char *first = NULL;
    for (size_t i = 0; i < PL_COUNT(marks); i++) {
        const char *found = strstr(messages, marks[i]);
        if (found && (!first || found < first))
            first = found;
    }
    return first;
}

static void conclude_failure(Probe *probe, const char *what, const char *messages)
{
    const char *match = probe->subject->match, *error = match ?: first_error(messages);
    if (match && !strstr(messages, match))
        conclude(probe, false, pl_scratch_format("%s, but does not say '%s'", what, match));
    else if (error)
        conclude(probe, true,
                 pl_scratch_format("%s: %.*s", what, (int)strcspn(error, "\n"), error));
    else
        conclude(probe, true, what);
}

static const char *difference_text(PlDifference kind)
{
    switch (kind) {
    case PL_DIFFERS_IN_CALLS:
        return "makes other calls";
    case PL_DIFFERS_IN_ENDING:
        return "ends in another way";
    case PL_DIFFERS_IN_DEFINEDNESS:
        return "becomes undefined";
    default:
        return "gives other values";
    }
}

static void conclude_check(Probe *probe, PlReport *report)
{
    conclude(probe, false,
             report->verdict == PL_CHECK_EQUAL ? "the check finds no difference"
                                               : "the check reaches no verdict");
    PL_EACH (i, report->findings) {
        const PlFinding *finding = &report->findings.data[i];
        if (finding->verdict != PL_CHECK_DIFFERS)
            continue;
        const char *after =
            report->culprit ? pl_scratch_format("--%s", report->culprit->name) : "the rewrite";
        probe->symptom = (Symptom){true,
                                   pl_scratch_format("@%.*s %s after %s", PL_FMT(finding->name),
                                                     difference_text(finding->witness.kind), after),
                                   pl_scratch_cstr(finding->name), finding->witness.needs_overlap,
                                   finding->num_discarded > 0};
        break;
    }
    pl_report_destroy(report);
}

static PlStatus note_pass(void *data, const PlPassDef *pass, PlModule *module)
{
    ((Probe *)data)->pass = pass;
    return PL_OK;
}

/* Saves the check where a candidate no longer gives the rewrite anything to do. */
static bool is_unchanged(Probe *probe, const PlModule *after)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_op_print(pl_module_op(after), NULL, &text);
    conclude(probe, false, "the rewrite changes nothing");
    return pl_str_eq(pl_buf_str(&text), probe->text);
}

static void probe_passes(Probe *probe, PlChild *child, const PlModule *before)
{
    const Subject *subject = probe->subject;
    PlModule *after = pl_module_clone(before);
    PlPassObserver observer = {note_pass, .data = probe};
    pl_child_restart_clock(child);
    PlStatus status = pl_pipeline_run(subject->pipeline, after,
                                      &(PlRunOptions){.observers = &observer, .num_observers = 1});
    pl_child_stop_clock(child);
    const char *name = probe->pass->name;
    probe->pass = NULL;
    if (status != PL_OK)
        conclude_failure(probe, pl_scratch_format("--%s fails", name),
                         pl_buf_cstr(&probe->diagnostics));
    else if (!is_unchanged(probe, after))
        conclude_check(probe, pl_check_passes(before, subject->pipeline, &subject->options));
    pl_module_destroy(after);
}

static void judge_tool(Probe *probe, const PlModule *before, ToolRun *run)
{
    if (run->status != 0) {
        conclude_failure(probe, pl_scratch_format("the tool %s", tool_ending_text(run)),
                         pl_buf_cstr(&run->errors));
        return;
    }
    PlModule *after = pl_module_parse(probe->ctx, pl_str("output"), pl_buf_str(&run->output));
    if (!after)
        conclude_failure(probe, "the tool's output is invalid", pl_buf_cstr(&probe->diagnostics));
    else if (!is_unchanged(probe, after))
        conclude_check(probe, pl_check(before, after, &probe->subject->options));
    pl_module_destroy(after);
}

static void probe_command(Probe *probe, const PlModule *before)
{
    const Subject *subject = probe->subject;
    ToolRun run = {0};
    bool has_run = tool_run(subject->tool ?: subject->script, NULL, probe->text,
                            subject->options.limits.seconds, &run);
    if (!has_run)
        conclude(probe, false, pl_scratch_format("the command cannot run: %s", strerror(errno)));
    else if (subject->tool)
        judge_tool(probe, before, &run);
    else
        conclude(probe, run.status == 0,
                 pl_scratch_format("the script %s", tool_ending_text(&run)));
    tool_run_free(&run);
}

static void end_own_group(int signal)
{
    kill(0, SIGKILL);
}

/* Whatever a command starts then ends with the test, or with this program. */
static void lead_own_group(Probe *probe)
{
    if (setpgid(0, 0) != 0)
        return;
    probe->group = getpid();
    signal(SIGHUP, end_own_group);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
}

static void keep_diagnostic(void *buffer, const PlDiagnostic *diagnostic)
{
    pl_diagnostic_format(buffer, diagnostic);
}

static void run_probe(PlChild *child, void *state)
{
    Probe *probe = state;
    pl_child_stop_clock(child);
    lead_own_group(probe);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    pl_context_set_handler(probe->ctx, (PlHandler){keep_diagnostic, &probe->diagnostics});
    PlModule *before = pl_module_parse(probe->ctx, pl_str("input"), probe->text);
    if (!before)
        conclude(probe, false, "the text does not read back");
    else if (probe->subject->pipeline)
        probe_passes(probe, child, before);
    else
        probe_command(probe, before);
    printf("%s%c%s%c", probe->symptom.text, 0, probe->symptom.function ?: "", 0);
}

Symptom symptom_of(PlContext *ctx, const Subject *subject, PlStr text)
{
    Probe probe = {ctx, subject, text};
    PL_AUTO_BUF PlBuf output = {0};
    PlLimits limits = {subject->options.limits.seconds};
    PlOutcome outcome =
        pl_child_run(&(PlChildSpec){run_probe, &probe, sizeof probe, limits, &output});
    if (probe.group)
        kill(-probe.group, SIGKILL);
    if (outcome.ending != PL_END_RETURNED) {
        const char *who = probe.pass ? pl_scratch_format("--%s", probe.pass->name) : "the test";
        return (Symptom){probe.pass != NULL,
                         pl_scratch_format("%s %s", who, pl_outcome_text(outcome)), ""};
    }
    PlStr rest = pl_buf_str(&output);
    probe.symptom.text = pl_scratch_cstr(pl_str_split(&rest, '\0'));
    probe.symptom.function = pl_scratch_cstr(pl_str_split(&rest, '\0'));
    return probe.symptom;
}

/* Sizes and positions in a message change as the file shrinks. The message follows a colon. */
static bool are_alike(const char *a, const char *b)
{
    for (bool is_in_message = false;; a++, b++) {
        while (is_in_message && isdigit((unsigned char)*a))
            a++;
        while (is_in_message && isdigit((unsigned char)*b))
            b++;
        if (*a != *b || !*a)
            return *a == *b;
        is_in_message |= *a == ':';
    }
}

bool symptom_recurs(const Symptom *original, const Symptom *later)
{
    return later->is_fault && are_alike(original->text, later->text) &&
           later->needs_overlap <= original->needs_overlap &&
           later->has_undefined_inputs <= original->has_undefined_inputs;
}
