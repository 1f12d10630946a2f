/* Prints the IR around passes, and times them. */
#include "watch.h"

#include "support/clock.h"

#include <stdio.h>

const Flag *watch_flags(Watch *watch)
{
    const Flag flags[] = {
        {"mlir-print-ir-before-all", FLAG_BOOL, &watch->before_all,
         "Print the IR before each pass"},
        {"mlir-print-ir-after-all", FLAG_BOOL, &watch->after_all, "Print the IR after each pass"},
        {"mlir-print-ir-before", FLAG_LIST, &watch->before, "Print the IR before these passes"},
        {"mlir-print-ir-after", FLAG_LIST, &watch->after, "Print the IR after these passes"},
        {"mlir-print-ir-after-change", FLAG_BOOL, &watch->after_change,
         "Of those, print it only after a pass that changed it"},
        {"mlir-print-ir-after-failure", FLAG_BOOL, &watch->after_failure,
         "Print the IR after a pass that fails"},
        {"mlir-timing", FLAG_BOOL, &watch->timing, "Report how long each step took"},
        {0},
    };
    return pl_arena_copy(pl_scratch(), flags, sizeof flags);
}

void watch_lap(Watch *watch, const char *name)
{
    if (!watch->timing)
        return;
    int64_t now = pl_clock_nanoseconds();
    uint32_t at = 0;
    while (at < watch->timings.len && strcmp(watch->timings.data[at].name, name) != 0)
        at++;
    if (at == watch->timings.len)
        PL_PUSH(watch->timings, (Timing){name});
    watch->timings.data[at].nanoseconds += now - watch->started;
    watch->started = now;
}

static PlStatus check_names(const Command *command, PlStrs lists)
{
    PL_EACH (i, lists) {
        for (PlStr rest = lists.data[i]; rest.len;) {
            PlStr name = pl_str_split(&rest, ',');
            /* The pipeline refuses it, and suggests another. */
            if (!pl_context_find_pass(command->ctx, name))
                return pl_pipeline_add(command->pipeline, name, pl_str(""));
        }
    }
    return PL_OK;
}

PlStatus watch_check(const Watch *watch, const Command *command)
{
    PL_TRY(check_names(command, watch->before));
    return check_names(command, watch->after);
}

static bool is_named(PlStrs lists, const PlPassDef *pass)
{
    PL_EACH (i, lists)
        for (PlStr rest = lists.data[i]; rest.len;)
            if (pl_str_is(pl_str_split(&rest, ','), pass->name))
                return true;
    return false;
}

static void dump(Watch *watch, const char *when, const PlPassDef *pass, PlModule *module,
                 bool failed)
{
    PlPrintOptions options = *watch->print;
    options.generic |= failed;
    PL_AUTO_BUF PlBuf text = {0};
    pl_buf_printf(&text, "// -----// IR Dump %s %s%s (%s) //----- //\n", when, pass->name,
                  failed ? " Failed" : "", pass->name);
    pl_op_print(pl_module_op(module), &options, &text);
    fwrite(text.data, 1, text.len, stderr);
    watch_lap(watch, "Output");
}

static PlStatus before_pass(void *data, const PlPassDef *pass, PlModule *module)
{
    Watch *watch = data;
    if (watch->before_all || is_named(watch->before, pass))
        dump(watch, "Before", pass, module, false);
    return PL_OK;
}

static PlStatus after_pass(void *data, const PlPassDef *pass, PlModule *module, PlPassResult result)
{
    Watch *watch = data;
    watch_lap(watch, pass->name);
    bool failed = result == PL_PASS_FAILED;
    bool is_wanted = (watch->after_all || is_named(watch->after, pass)) &&
                     (result != PL_UNCHANGED || !watch->after_change);
    if (is_wanted || (failed && watch->after_failure))
        dump(watch, "After", pass, module, failed);
    return PL_OK;
}

PlPassObserver watch_start(Watch *watch, const PlPipeline *pipeline)
{
    enum { OTHER_STEPS = 2 }; /* Parser and Output. */
    watch->timings.cap = (uint32_t)pl_pipeline_length(pipeline) + OTHER_STEPS;
    watch->timings.data = PL_SCRATCH(Timing, watch->timings.cap);
    watch->started = pl_clock_nanoseconds();
    return (PlPassObserver){before_pass, after_pass, watch};
}

void watch_report(const Watch *watch)
{
    if (!watch->timing)
        return;
    double total = 0;
    PL_EACH (i, watch->timings)
        total += (double)watch->timings.data[i].nanoseconds * 1e-9;
    fprintf(stderr, "Execution time report\n  Total Execution Time: %.4f seconds\n\n", total);
    fputs("  ----Wall Time----  ----Name----\n", stderr);
    PL_EACH (i, watch->timings) {
        double seconds = (double)watch->timings.data[i].nanoseconds * 1e-9;
        fprintf(stderr, "  %8.4f (%5.1f%%)  %s\n", seconds, 100 * seconds / total,
                watch->timings.data[i].name);
    }
    fprintf(stderr, "  %8.4f (100.0%%)  Total\n", total);
}
