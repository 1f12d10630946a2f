/* plumb check: compares two programs, or one before and after passes, by running them. */
#include "check/trial.h"

#include "codegen/codegen.h"
#include "plumb/text.h"
#include "run_flags.h"
#include "support/file.h"

#include <errno.h>

static const char help[] =
    "Usage: plumb check BEFORE AFTER [FLAGS]\n"
    "       plumb check FILE PASS-FLAGS... [FLAGS]\n"
    "\n"
    "Runs the public functions of two programs on the same seeded inputs, and names the first\n"
    "element that differs. Exits with 0 if they are equal, 1 if they differ, 2 after an error,\n"
    "and 3 if the check is inconclusive.\n"
    "\n"
    "Examples:\n"
    "  plumb check kernel.mlir --canonicalize --cse\n"
    "  mlir-opt kernel.mlir --affine-loop-fusion | plumb check kernel.mlir -\n";

static PlModule *rewritten(const Command *command, const PlModule *before)
{
    PlModule *after = pl_module_clone(before);
    if (pl_pipeline_run(command->pipeline, after, NULL) == PL_OK)
        return after;
    pl_module_destroy(after);
    return NULL;
}

static PlStatus check_words(const Command *command)
{
    PlStrs words = command->words;
    if (pl_pipeline_length(command->pipeline) ? words.len > 1 : words.len != 2)
        return command_error(command, "give two files, or one file and the passes to check");
    if (words.len == 2 && pl_str_is(words.data[0], "-") && pl_str_is(words.data[1], "-"))
        return command_error(command, "only one of the files can be standard input");
    return PL_OK;
}

static PlCheckVerdict check_files(const Command *command, const PlCheckOptions *options)
{
    PlStrs words = command->words;
    PlModule *before = pl_module_read(command->ctx, words.len ? words.data[0].data : "-");
    if (!before)
        return PL_CHECK_ERROR;
    PlModule *after = words.len == 2 ? pl_module_read(command->ctx, words.data[1].data)
                                     : rewritten(command, before);
    PL_AUTO_BUF PlBuf report = {0};
    PlCheckVerdict verdict =
        after ? pl_check_in_place(before, after, options, &report) : PL_CHECK_ERROR;
    pl_module_destroy(before);
    pl_module_destroy(after);
    if (pl_file_write("-", pl_buf_str(&report)))
        return verdict;
    command_error(command, "cannot write the report: %s", strerror(errno));
    return PL_CHECK_ERROR;
}

int command_check(Command *command)
{
    RunFlags given;
    run_flags_init(&given);
    given.compile.level = 0;
    CommandSpec spec = {help, (const Flag *const[]){given.flags, given.compile.flags, NULL}, true};
    Parsed parsed = command_parse(command, &spec);
    if (parsed != PARSED)
        return parsed == PARSED_HELP ? 0 : PL_CHECK_ERROR;
    PlCheckOptions options = {.seed = given.seed, .entry = run_entry(&given)};
    if (check_words(command) != PL_OK ||
        run_options(command, &given, &options.jit, &options.limits) != PL_OK)
        return PL_CHECK_ERROR;
    pl_codegen_exit_on_fatal_error(PL_CHECK_ERROR);
    return check_files(command, &options);
}
