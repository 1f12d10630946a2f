/* plumb check: compares two programs, or one before and after a rewrite, by running them. */
#include "check_flags.h"
#include "evidence.h"
#include "plumb/text.h"
#include "support/file.h"
#include "tool.h"

#include <errno.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: plumb check BEFORE AFTER [FLAGS]\n"
    "       plumb check FILE PASSES [FLAGS]\n"
    "       plumb check FILE --tool COMMAND [FLAGS]\n"
    "\n"
    "Runs the public functions of two programs on the same inputs, and shows a small one on which\n"
    "they differ. Exits with 0 if they are equal, 1 if they differ, 2 after an error, and 3 if "
    "the\n"
    "check is inconclusive.\n"
    "\n"
    "Examples:\n"
    "  plumb check kernel.mlir --canonicalize --cse\n"
    "  plumb check kernel.mlir --tool 'mlir-opt-22 --affine-loop-fusion'\n"
    "  plumb check matmul.mlir tiled.mlir --assume-no-overlap --arg 0=random:100x70\n";

typedef struct Program {
    PlModule *module;
    /* The file that holds it, if that can be read again. */
    const char *path;
    /* Its text, where that is known. */
    PlStr text;
} Program;

typedef struct Check {
    const Command *command;
    CheckFlags given;
    const char *tool;
    bool is_json;
    PlCheckOptions options;
    Evidence evidence;
    Program before, after;
} Check;

/* The programs */

static const char *word_or_stdin(const Command *command, uint32_t index)
{
    return index < command->words.len ? command->words.data[index].data : "-";
}

static PlStatus parse_program(PlContext *ctx, const PlSource *source, Program *program)
{
    if (!source)
        return PL_FAILED;
    program->text = source->text;
    program->module = pl_module_parse_source(ctx, source);
    return program->module ? PL_OK : PL_FAILED;
}

static PlStatus read_program(const Check *check, uint32_t word, Program *program)
{
    const char *path = word_or_stdin(check->command, word);
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        program->path = path;
    return parse_program(check->command->ctx, pl_source_read(check->command->ctx, path), program);
}

static const char *file_of(Check *check, Program *program, const char *name)
{
    if (!program->path)
        program->path = evidence_save(&check->evidence, name, program->text);
    return program->path;
}

static PlStatus take_tool_output(Check *check, ToolRun *run)
{
    PlContext *ctx = check->command->ctx;
    fputs(pl_buf_cstr(&run->errors), stderr);
    if (run->status != 0) {
        fputs(pl_buf_cstr(&run->output), stderr);
        return command_error(check->command, "the tool %s", tool_ending_text(run));
    }
    if (!pl_str_trim(pl_str(pl_buf_cstr(&run->output))).len)
        return command_error(check->command, "the tool printed no program on standard output");
    return parse_program(ctx, pl_source_create(ctx, pl_str("<tool>"), pl_buf_str(&run->output), 1),
                         &check->after);
}

static PlStatus run_tool(Check *check)
{
    ToolRun run = {0};
    PlStatus status =
        tool_run(check->tool, check->before.path, check->before.text, check->options.limits.seconds,
                 &run)
            ? take_tool_output(check, &run)
            : command_error(check->command, "cannot run the tool: %s", strerror(errno));
    tool_run_free(&run);
    return status;
}

/* NULL after an error in the programs. */
static PlReport *compare(Check *check)
{
    if (read_program(check, 0, &check->before) != PL_OK)
        return NULL;
    if (pl_pipeline_length(check->command->pipeline))
        return pl_check_passes(check->before.module, check->command->pipeline, &check->options);
    if ((check->tool ? run_tool(check) : read_program(check, 1, &check->after)) != PL_OK)
        return NULL;
    return pl_check(check->before.module, check->after.module, &check->options);
}

/* The report */

/* The flags of the check that change what a run computes. */
static PlStrs replay_flags(const PlJitOptions *options)
{
    PlStrs flags = {0};
    PL_PUSH(flags, pl_str(pl_scratch_format("-O%u", options->compile.level)));
    PL_EACH (i, options->libraries)
        PL_PUSH(flags, pl_str(pl_scratch_format("--shared-libs=%.*s",
                                                PL_FMT(options->libraries.data[i]))));
    if (options->compile.fp_contract)
        PL_PUSH(flags, pl_str("--fp-contract=fast"));
    if (options->compile.fast_math)
        PL_PUSH(flags, pl_str("--fast-math"));
    if (options->compile.vector_library)
        PL_PUSH(flags, pl_str("--veclib=libmvec"));
    return flags;
}

static PlCheckVerdict write_report(Check *check, const PlReport *report)
{
    PlReplay replay = {.flags = replay_flags(&check->options.jit)};
    if (report->verdict == PL_CHECK_DIFFERS && check->after.module) {
        replay.before = file_of(check, &check->before, "before.mlir");
        replay.after = file_of(check, &check->after, "after.mlir");
    }
    evidence_attach(&check->evidence, report, &replay);
    PL_AUTO_BUF PlBuf text = {0};
    (check->is_json ? pl_report_json : pl_report_print)(report, &replay, &text);
    if (pl_file_write("-", pl_buf_str(&text)))
        return report->verdict;
    command_cannot_write(check->command, "-");
    return PL_CHECK_ERROR;
}

static PlStatus check_words(const Check *check)
{
    const Command *command = check->command;
    PlStrs words = command->words;
    int rewrites =
        (words.len == 2) + (pl_pipeline_length(command->pipeline) != 0) + (check->tool != NULL);
    if (rewrites != 1 || words.len > 2)
        return command_error(command, "give two files, or one file and either passes or --tool");
    if (words.len == 2 && pl_str_is(words.data[0], "-") && pl_str_is(words.data[1], "-"))
        return command_error(command, "only one of the files can be standard input");
    return PL_OK;
}

static PlCheckVerdict run_check(Check *check)
{
    if (check_words(check) != PL_OK ||
        check_options(check->command, &check->given, &check->options) != PL_OK)
        return PL_CHECK_ERROR;
    PlReport *report = compare(check);
    PlCheckVerdict verdict = write_report(check, report ?: &(PlReport){PL_CHECK_ERROR});
    pl_report_destroy(report);
    return verdict;
}

int command_check(Command *command)
{
    Check check = {command, .evidence.command = command};
    CheckFlags *given = &check.given;
    check_flags_init(given);
    const Flag flags[] = {
        {"tool", FLAG_STRING, &check.tool,
         "A shell command that rewrites the file: it gets it on standard input, or as {}"},
        {"json", FLAG_BOOL, &check.is_json, "Print the report as JSON"},
        {"save", FLAG_STRING, &check.evidence.folder,
         "The folder for the files of a witness (default: a new temporary one)"},
        {0},
    };
    const Flag *lists[] = {flags, given->flags, given->run.flags, given->run.compile.flags, NULL};
    Parsed parsed = command_parse(command, &(CommandSpec){help, lists, true});
    if (parsed != PARSED)
        return parsed == PARSED_HELP ? 0 : PL_CHECK_ERROR;
    PlCheckVerdict verdict = run_check(&check);
    pl_module_destroy(check.before.module);
    pl_module_destroy(check.after.module);
    evidence_free(&check.evidence);
    return verdict;
}
