/* What the command says on standard error: diagnostics, its own errors, and interrupts. */
#include "command.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BOLD "\033[1m"
#define PLAIN "\033[0m"

static const char *const colours[] = {
    [PL_ERROR] = "\033[31m",
    [PL_WARNING] = "\033[35m",
    [PL_REMARK] = "\033[34m",
    [PL_NOTE] = "\033[36m",
};

static bool shows_colour(void)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0 &&
           isatty(STDERR_FILENO);
}

/* In `text`, the severity's name starts after `place_len` bytes. */
static void print_report(const char *text, size_t place_len, PlSeverity severity)
{
    const char *name = pl_severity_name(severity);
    if (shows_colour())
        fprintf(stderr, BOLD "%.*s%s%s:" PLAIN "%s", (int)place_len, text, colours[severity], name,
                text + place_len + strlen(name) + 1);
    else
        fputs(text, stderr);
}

static void print_diagnostic(void *unused, const PlDiagnostic *diagnostic)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_diagnostic_format(&text, diagnostic);
    size_t file_len = strnlen(pl_buf_cstr(&text), diagnostic->position.file.len);
    const char *name = strstr(text.data + file_len, pl_severity_name(diagnostic->severity));
    print_report(text.data, (size_t)(name - text.data), diagnostic->severity);
}

PlStatus command_error(const Command *command, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_report(pl_scratch_format("plumb: error: %s\n", pl_scratch_vformat(format, args)),
                 strlen("plumb: "), PL_ERROR);
    va_end(args);
    return PL_FAILED;
}

PlStatus command_cannot_write(const Command *command, const char *path)
{
    if (strcmp(path, "-") == 0)
        return command_error(command, "cannot write to standard output: %s", strerror(errno));
    return command_error(command, "cannot write '%s': %s", path, strerror(errno));
}

/* There is nothing to clean up: outputs have no name yet, kernels die with their parent, and code
 * that starts a program puts interrupts off. Dying by the signal tells a shell to stop as well. */
static void report_interrupt(int number)
{
    static const char message[] = "plumb: error: interrupted\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    signal(number, SIG_DFL);
    raise(number);
}

/* Unlike SIG_IGN, this is not handed on to other programs. */
static void let_the_write_fail(int number)
{
}

/* Otherwise an output could get the number of a closed stream, and messages would go into it. The
 * placeholder can be neither read nor written. */
static void hold_closed_streams(void)
{
    int fd;
    do
        fd = open("/", O_PATH);
    while (fd >= 0 && fd < PL_STANDARD_STREAMS);
    close(fd);
}

void command_start_reporting(const Command *command)
{
    hold_closed_streams();
    pl_context_set_handler(command->ctx, (PlHandler){print_diagnostic});
    pl_interrupts_handle(report_interrupt);
    signal(SIGPIPE, let_the_write_fail);
    signal(SIGXFSZ, let_the_write_fail);
}
