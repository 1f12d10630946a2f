/* The `plumb` command: picks the subcommand, and hands over to the twin when that needs LLVM. */
#include "command.h"
#include "support/suggest.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int command_hand_over(Command *command)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self)) {
        command_error(command, "cannot find this program: %s", strerror(errno));
        return 1;
    }
    const char *twin = pl_scratch_format("%s-llvm", self);
    execv(twin, command->argv);
    command_error(command, "cannot run '%s': %s", twin, strerror(errno));
    return 1;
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

/* A short-lived process gains nothing by growing its heap in small steps or giving it back. */
static void tune_heap(void)
{
#ifdef PLUMB_HAS_BACKEND
    mallopt(M_TOP_PAD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#else
    /* Without LLVM, threads allocate seldom enough to share one heap. Past the first megabytes,
     * which are all that a small job touches, huge pages for it save a quarter of the time. */
    enum { HUGE_PAGE = 2 << 20, LARGEST_ON_HEAP = 32 << 20, HEAP_STEP = 1 << 29 };
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_ON_HEAP);
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
    char *start = pl_realloc(NULL, HUGE_PAGE, 1), *end = sbrk(0);
    uintptr_t len = (uintptr_t)end - ((uintptr_t)start / HUGE_PAGE + 2) * HUGE_PAGE;
    if (len <= HEAP_STEP)
        madvise(end - len, len, MADV_HUGEPAGE);
    free(start);
#endif
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return 1;
    }
    tune_heap();
    Command command = {.ctx = pl_context_create(), .argv = argv, .describe = command_print_help};
    command_start_reporting(&command);
    int status = dispatch(&command);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0)
        status = command_cannot_write(&command, "-");
    pl_pipeline_destroy(command.pipeline);
    pl_context_destroy(command.ctx);
    return status;
}
