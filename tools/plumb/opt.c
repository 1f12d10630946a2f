/* `plumb opt`: reads a file, runs passes on it and prints it. */
#include "command.h"
#include "expectations.h"
#include "support/file.h"
#include "watch.h"

#ifdef PLUMB_HAS_BACKEND
#include "backend/check_each.h"
#endif

#include <stdio.h>

#define DEFAULT_MARKER "// -----"

typedef struct Opt {
    Command *command;
    const char *output_path, *split_marker, *output_marker, *verify_diagnostics, *save_folder;
    bool check_each, verify_each, verify_roundtrip, dump_pipeline, show_dialects;
    PlPrintOptions print;
    Watch watch;
    /* The watch's, then the one for --check-each. */
    PlPassObserver observers[2];
    /* With --check-each, called after each run of the pipeline. */
    void (*report_checks)(void *checks);
    void *checks;
    PlOutput output;
} Opt;

/* Checks that what is printed, in either form, reads back as the same module. */
static PlStatus verify_roundtrip(const PlModule *module, bool generic)
{
    const PlPrintOptions exact = {.generic = true};
    PL_AUTO_BUF PlBuf text = {0}, before = {0}, after = {0};
    const PlOp *op = pl_module_op(module);
    pl_op_print(op, &(PlPrintOptions){.generic = generic}, &text);
    PlModule *again = pl_module_parse(pl_op_context(op), pl_str("<round trip>"), pl_buf_str(&text));
    if (again) {
        pl_op_print(op, &exact, &before);
        pl_op_print(pl_module_op(again), &exact, &after);
        pl_module_destroy(again);
    }
    if (again && pl_str_eq(pl_buf_str(&before), pl_buf_str(&after)))
        return PL_OK;
    return pl_op_error(op, "does not read back the same from its %s form",
                       generic ? "generic" : "custom");
}

static PlStatus transform(Opt *opt, PlModule *module)
{
    if (opt->verify_roundtrip) {
        PL_TRY(verify_roundtrip(module, false));
        PL_TRY(verify_roundtrip(module, true));
    }
    watch_lap(&opt->watch, "Parser");
    PlRunOptions options = {!opt->verify_each, opt->observers, PL_COUNT(opt->observers)};
    PlStatus status = pl_pipeline_run(opt->command->pipeline, module, &options);
    if (opt->report_checks)
        opt->report_checks(opt->checks);
    PL_TRY(status);
    if (!opt->verify_each)
        PL_TRY(pl_verify(pl_module_op(module)));
    pl_op_write(pl_module_op(module), &opt->print, (PlSink){pl_output_write, &opt->output});
    if (!opt->print.local_scope)
        pl_output_write(&opt->output, pl_str("\n"));
    watch_lap(&opt->watch, "Output");
    return PL_OK;
}

static PlStatus process(Opt *opt, const PlSource *source)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = opt->command->ctx;
    Expectations *expectations = NULL;
    if (opt->verify_diagnostics)
        expectations =
            expectations_start(ctx, source, strcmp(opt->verify_diagnostics, "only-expected") == 0);
    pl_module_destroy(opt->command->module);
    PlModule *module = opt->command->module = pl_module_parse_source(ctx, source);
    PlStatus status = module ? transform(opt, module) : PL_FAILED;
    return expectations ? expectations_finish(expectations) : status;
}

/* The first `marker` in `text` that is not the start of a longer rule, such as `// ------`. */
static const char *find_marker(PlStr text, PlStr marker)
{
    const char *end = text.data + text.len;
    for (const char *at = text.data;
         (at = memmem(at, (size_t)(end - at), marker.data, marker.len));) {
        at += marker.len;
        if (at == end || (*at != marker.data[marker.len - 1] && *at != '/'))
            return at - marker.len;
    }
    return NULL;
}

/* Every chunk is processed, also after one fails. */
static PlStatus process_chunks(Opt *opt, const PlSource *source)
{
    PlStr marker = pl_str(*opt->split_marker ? opt->split_marker : DEFAULT_MARKER);
    PlStatus status = PL_OK;
    uint32_t line = 1;
    for (PlStr rest = source->text;;) {
        const char *end = find_marker(rest, marker);
        PlStr chunk = end ? pl_str_of(rest.data, (size_t)(end - rest.data)) : rest;
        if (process(opt, pl_source_create(opt->command->ctx, source->name, chunk, line)) != PL_OK)
            status = PL_FAILED;
        if (!end)
            return status;
        pl_output_write(&opt->output, pl_str(opt->output_marker));
        pl_output_write(&opt->output, pl_str("\n"));
        for (size_t i = 0; i < chunk.len; i++)
            line += chunk.data[i] == '\n';
        rest = pl_str_drop(rest, chunk.len + marker.len);
    }
}

static PlStatus run(Opt *opt)
{
    Command *command = opt->command;
    if (command->words.len > 1)
        return command_error(command, "expected one file, but also got '%s'",
                             command->words.data[1].data);
    if (opt->verify_diagnostics && *opt->verify_diagnostics &&
        !pl_str_is_one_of(pl_str(opt->verify_diagnostics), "all|only-expected"))
        return command_error(command, "--verify-diagnostics takes 'all' or 'only-expected'");
    PL_TRY(watch_check(&opt->watch, command));
    if (opt->dump_pipeline) {
        PL_AUTO_BUF PlBuf text = {0};
        pl_pipeline_print(command->pipeline, &text);
        fprintf(stderr, "%s\n", pl_buf_cstr(&text));
    }

    opt->observers[0] = watch_start(&opt->watch, command->pipeline);
    const PlSource *source =
        pl_source_read(command->ctx, command->words.len ? command->words.data[0].data : "-");
    if (!source)
        return PL_FAILED;
    if (pl_output_open(&opt->output, opt->output_path)) {
        PlStatus status = opt->split_marker ? process_chunks(opt, source) : process(opt, source);
        watch_report(&opt->watch);
        if (status != PL_OK) {
            pl_output_discard(&opt->output);
            return PL_FAILED;
        }
        if (pl_output_commit(&opt->output))
            return PL_OK;
    }
    return command_cannot_write(command, opt->output_path);
}

/* Returns the exit status. */
static int run_executing(Opt *opt)
{
#ifdef PLUMB_HAS_BACKEND
    CheckEach each;
    if (check_each_start(&each, opt->command, opt->save_folder) != PL_OK)
        return 1;
    if (opt->check_each) {
        opt->observers[1] = pl_pass_checker_observer(&each.passes);
        opt->report_checks = check_each_report;
        opt->checks = &each;
    }
    PlStatus status = run(opt);
    evidence_free(&each.evidence);
    return status != PL_OK;
#else
    return command_hand_over(opt->command);
#endif
}

static void show_dialects(PlContext *ctx)
{
    const char *before = "Available Dialects: ";
    for (uint32_t id = 0; id < PL_MAX_DIALECTS; id++) {
        if (pl_context_dialect(ctx, id)) {
            printf("%s%s", before, pl_context_dialect(ctx, id)->name);
            before = ",";
        }
    }
    putchar('\n');
}

static const char help[] = "Usage: plumb opt [FILE] [FLAGS] [PASSES]\n"
                           "\n"
                           "Reads FILE or standard input, runs the passes and prints the result.\n"
                           "\n"
                           "Examples:\n"
                           "  plumb opt kernel.mlir --canonicalize --cse\n"
                           "  plumb opt kernel.mlir --lower-to-llvm -o lowered.mlir\n"
                           "  plumb opt errors.mlir --split-input-file --verify-diagnostics\n";

int command_opt(Command *command)
{
    Opt opt = {.command = command,
               .output_path = "-",
               .output_marker = DEFAULT_MARKER,
               .verify_each = true,
               .watch.print = &opt.print};
    const Flag flags[] = {
        {"o", FLAG_STRING, &opt.output_path, "Write to this file"},
        {"split-input-file", FLAG_OPTIONAL_STRING, &opt.split_marker,
         "Process each piece between '" DEFAULT_MARKER "' lines on its own"},
        {"output-split-marker", FLAG_STRING, &opt.output_marker, "Print this between the pieces"},
        {"verify-diagnostics", FLAG_OPTIONAL_STRING, &opt.verify_diagnostics,
         "Match diagnostics with expected-* comments: all or only-expected"},
        {"verify-each", FLAG_BOOL, &opt.verify_each,
         "With =false, verify only after the last pass"},
        {"check-each", FLAG_BOOL, &opt.check_each,
         "Run the functions around each pass, and stop at one that changes a result"},
        {"save", FLAG_STRING, &opt.save_folder,
         "The folder for the IR on both sides of that pass (default: a new temporary one)"},
        {"verify-roundtrip", FLAG_BOOL, &opt.verify_roundtrip,
         "Check that the input reads back the same once printed"},
        {"mlir-print-op-generic", FLAG_BOOL, &opt.print.generic, "Print the generic form"},
        {"mlir-print-local-scope", FLAG_BOOL, &opt.print.local_scope, "Print no aliases"},
        {"mlir-print-debuginfo", FLAG_BOOL, &opt.print.debug_info, "Print locations"},
        {"mlir-elide-elementsattrs-if-larger", FLAG_INT, &opt.print.elide_elements_over,
         "Leave out constants with more than N elements"},
        {"dump-pass-pipeline", FLAG_BOOL, &opt.dump_pipeline, "Print the pipeline that will run"},
        {"show-dialects", FLAG_BOOL, &opt.show_dialects, "List the dialects"},
        {0},
    };
    const Flag *lists[] = {flags, watch_flags(&opt.watch), NULL};
    Parsed parsed = command_parse(command, &(CommandSpec){help, lists, .takes_passes = true});
    if (parsed != PARSED)
        return parsed == PARSE_FAILED;
    if (opt.show_dialects) {
        show_dialects(command->ctx);
        return 0;
    }
    return opt.check_each || pl_pipeline_executes(command->pipeline) ? run_executing(&opt)
                                                                     : run(&opt) != PL_OK;
}
