/* plumb reduce: shrinks a file while it still shows a fault. */
#include "plumb/reduce.h"

#include "check_flags.h"
#include "plumb/text.h"
#include "support/file.h"
#include "support/process.h"
#include "symptom.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: plumb reduce FILE PASSES [FLAGS]\n"
    "       plumb reduce FILE --tool COMMAND [FLAGS]\n"
    "       plumb reduce FILE --test COMMAND [FLAGS]\n"
    "\n"
    "Shrinks a file for as long as the passes or the tool still change what it computes, crash or\n"
    "fail in the same way. An interrupt keeps the smallest file so far.\n"
    "\n"
    "Examples:\n"
    "  plumb reduce kernel.mlir --tool 'mlir-opt-22 --affine-loop-fusion' -o small.mlir\n"
    "  plumb reduce kernel.mlir --test 'mlir-opt-22 --canonicalize | grep -q arith.select'\n";

typedef struct Reducer {
    const Command *command;
    Subject subject;
    Symptom original;
    /* They stay blocked, and are looked for between tests. */
    sigset_t interrupts;
    bool is_interrupted, shows_progress;
    size_t num_tests, num_lines;
} Reducer;

static size_t count_lines(PlStr text)
{
    size_t count = 0;
    while (text.len)
        count += pl_str_split(&text, '\n').len > 0;
    return count;
}

static PlReduceAnswer test_candidate(void *data, PlStr text)
{
    Reducer *reducer = data;
    reducer->is_interrupted = sigtimedwait(&reducer->interrupts, NULL, &(struct timespec){0}) > 0;
    if (reducer->is_interrupted)
        return PL_REDUCE_STOP;
    if (reducer->shows_progress)
        fprintf(stderr, "\r%zu lines after %zu tests\033[K", reducer->num_lines,
                reducer->num_tests);
    Symptom symptom = symptom_of(reducer->command->ctx, &reducer->subject, text);
    reducer->num_tests++;
    if (!symptom_recurs(&reducer->original, &symptom))
        return PL_REDUCE_FAULT_GONE;
    reducer->num_lines = count_lines(text);
    return PL_REDUCE_FAULT_KEPT;
}

/* Finds the fault in the file as Plumb prints it, which is how every candidate will look. */
static PlStatus find_fault(Reducer *reducer, const PlModule *module)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_op_print(pl_module_op(module), NULL, &text);
    reducer->num_lines = count_lines(pl_buf_str(&text));
    reducer->original = symptom_of(reducer->command->ctx, &reducer->subject, pl_buf_str(&text));
    if (!reducer->original.is_fault)
        return command_error(reducer->command, "there is no fault to keep: %s",
                             reducer->original.text);
    /* A tool that is misspelt, or has a wrong flag, fails in the same way on anything. */
    Symptom empty = symptom_of(reducer->command->ctx, &reducer->subject, pl_str("module {\n}\n"));
    if (symptom_recurs(&reducer->original, &empty))
        return command_error(reducer->command, "even on an empty file, %s", empty.text);
    if (*reducer->original.function)
        reducer->subject.options.entry = pl_str(reducer->original.function);
    fprintf(stderr, "Keeping this fault: %s\n", reducer->original.text);
    return PL_OK;
}

static void shrink(Reducer *reducer, const PlModule *module, PlBuf *out)
{
    reducer->interrupts = pl_interrupts();
    sigprocmask(SIG_BLOCK, &reducer->interrupts, NULL);
    size_t num_lines = reducer->num_lines;
    pl_reduce(module, test_candidate, reducer, out);
    fprintf(stderr, "%s%s from %zu lines to %zu in %zu tests\n",
            reducer->shows_progress ? "\r\033[K" : "",
            reducer->is_interrupted ? "Interrupted on the way" : "Reduced", num_lines,
            reducer->num_lines, reducer->num_tests);
}

/* The output is opened first, so that a wrong path does not cost a whole reduction. */
static PlStatus reduce(Reducer *reducer, const PlModule *module, const char *path)
{
    PL_TRY(find_fault(reducer, module));
    PlOutput output;
    if (pl_output_open(&output, path)) {
        PL_AUTO_BUF PlBuf text = {0};
        shrink(reducer, module, &text);
        pl_output_write(&output, pl_buf_str(&text));
        if (pl_output_commit(&output))
            return PL_OK;
    }
    return command_cannot_write(reducer->command, path);
}

static PlStatus prepare(Reducer *reducer, const CheckFlags *given)
{
    const Command *command = reducer->command;
    Subject *subject = &reducer->subject;
    if (pl_pipeline_length(command->pipeline))
        subject->pipeline = command->pipeline;
    if (!!subject->pipeline + !!subject->tool + !!subject->script != 1)
        return command_error(command, "give one of: passes, --tool or --test");
    if (command->words.len > 1)
        return command_error(command, "give one file");
    PL_TRY(check_options(command, given, &subject->options));
    subject->options.keeps_first_witness = true;
    subject->options.progress = NULL;
    /* Naming the functions in a stack trace takes a tool built on LLVM far longer than crashing. */
    if (subject->tool && !subject->match)
        setenv("LLVM_DISABLE_SYMBOLIZATION", "1", false);
    return PL_OK;
}

int command_reduce(Command *command)
{
    Reducer reducer = {command, .shows_progress = isatty(STDERR_FILENO)};
    Subject *subject = &reducer.subject;
    const char *output = "-";
    CheckFlags given;
    check_flags_init(&given);
    const Flag flags[] = {
        {"o", FLAG_STRING, &output, "Write to this file"},
        {"tool", FLAG_STRING, &subject->tool,
         "A shell command that rewrites the file: it gets it on standard input, or as {}"},
        {"test", FLAG_STRING, &subject->script,
         "A shell command that exits with 0 while the file has the fault"},
        {"match", FLAG_STRING, &subject->match, "Keep any failure whose messages have this text"},
        {0},
    };
    const Flag *lists[] = {flags, given.flags, given.run.flags, given.run.compile.flags, NULL};
    Parsed parsed = command_parse(command, &(CommandSpec){help, lists, true});
    if (parsed != PARSED || prepare(&reducer, &given) != PL_OK)
        return parsed != PARSED_HELP;
    PlModule *module =
        pl_module_read(command->ctx, command->words.len ? command->words.data[0].data : "-");
    PlStatus status = module ? reduce(&reducer, module, output) : PL_FAILED;
    pl_module_destroy(module);
    return status != PL_OK;
}
