/* The `plumb` command: picks the subcommand, and hands over to the twin when that needs LLVM. */
#include "command.h"
#include "support/suggest.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int command_hand_over(Command *command)
{
    /* From `check`, 1 would say that the programs differ. */
    int failure = strcmp(command->argv[1], "check") == 0 ? 2 : 1;
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self)) {
        command_error(command, "cannot find this program: %s", strerror(errno));
        return failure;
    }
    const char *twin = pl_scratch_format("%s-llvm", self);
    execv(twin, command->argv);
    command_error(command, "cannot run '%s': %s", twin, strerror(errno));
    return failure;
}

#ifdef PLUMB_HAS_BACKEND
#define WITH_BACKEND(function) function
#else
#define WITH_BACKEND(function) command_hand_over
#endif

const Subcommand subcommands[] = {
    {"opt", command_opt, "Read a file, run passes on it and print it"},
    {"build", WITH_BACKEND(command_build), "Compile a file to an object or a shared library"},
    {"run", WITH_BACKEND(command_run), "Compile a function and call it"},
    {"check", WITH_BACKEND(command_check),
     "Compare a file before and after a rewrite by running it"},
    {"reduce", WITH_BACKEND(command_reduce),
     "Shrink a file on which a check fails or a tool crashes"},
    {"describe", WITH_BACKEND(command_describe),
     "Print a reference, the manual page or shell completion"},
    {0},
};

static void print_usage(FILE *out)
{
    fputs("Usage: plumb COMMAND [FILE] [FLAGS]\n\nCommands:\n", out);
    for (size_t i = 0; subcommands[i].name; i++)
        fprintf(out, "  %-10s%s\n", subcommands[i].name, subcommands[i].summary);
    fputs(
        "\n`plumb COMMAND --help` lists a command's flags. `plumb --version` prints the version.\n",
        out);
}

static int dispatch(Command *command)
{
    char **argv = command->argv;
    if (strcmp(argv[1], "help") == 0 && argv[2]) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    PlStr word = pl_str(argv[1]);
    if (pl_str_is_one_of(word, "help|--help|-help|-h")) {
        print_usage(stdout);
        return 0;
    }
    if (pl_str_is_one_of(word, "--version|-version")) {
        puts("plumb " PL_VERSION);
        return 0;
    }
    PlSuggestion suggestion = {word};
    for (size_t i = 0; subcommands[i].name; i++) {
        if (pl_str_is(word, subcommands[i].name))
            return subcommands[i].run(command);
        pl_suggestion_offer(&suggestion, subcommands[i].name);
    }
    command_error(command, "there is no command '%s'%s", word.data,
                  pl_suggestion_text(&suggestion, ""));
    return 1;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return 1;
    }
    Command command = {.ctx = pl_context_create(), .argv = argv, .describe = command_print_help};
    command_start_reporting(&command);
    int status = dispatch(&command);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0)
        status = command_cannot_write(&command, "-");
#ifdef PLUMB_SANITIZE
    pl_module_destroy(command.module);
    pl_pipeline_destroy(command.pipeline);
    pl_context_destroy(command.ctx);
    return status;
#else
    /* Freeing everything, and LLVM's destructors, would be wasted time. */
    fflush(NULL);
    _exit(status);
#endif
}
