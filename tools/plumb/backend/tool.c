/* Runs another program with its three streams in memory files, which cannot fill up and block. */
#include "tool.h"

#include "support/file.h"
#include "support/process.h"
#include "support/shell.h"

#include <ctype.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_SIGNAL_BASE = 128 };

/* The next `{}` from `at` on that is a word of its own, unlike the one in `cse{}`. */
static const char *find_placeholder(const char *command, const char *at)
{
    for (; (at = strstr(at, "{}")); at++)
        if ((at == command || isspace((unsigned char)at[-1])) && strchr(" \t\n;|&)", at[2]))
            return at;
    return NULL;
}

static void substitute(PlBuf *line, const char *command, const char *path)
{
    const char *rest = command;
    for (const char *at; (at = find_placeholder(command, rest)); rest = at + strlen("{}")) {
        pl_buf_add(line, pl_str_of(rest, at - rest));
        pl_buf_text(line, path[0] == '-' ? "./" : "");
        pl_shell_quote(line, pl_str(path));
    }
    pl_buf_text(line, rest);
}

static bool fill(int fd, PlStr text)
{
    for (size_t done = 0; done < text.len;) {
        ssize_t written = pwrite(fd, text.data + done, text.len - done, (off_t)done);
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

bool tool_run(const char *command, const char *path, PlStr input, double seconds, ToolRun *run)
{
    PL_SCRATCH_SCOPE;
    PlProcess shell = {.seconds = seconds};
    int *streams = shell.streams, opened = 0;
    while (opened < PL_STANDARD_STREAMS &&
           (streams[opened] = memfd_create("stream", MFD_CLOEXEC)) >= 0)
        opened++;
    PL_AUTO_BUF PlBuf line = {0};
    substitute(&line, command, path ?: pl_descriptor_path(streams[STDIN_FILENO]));
    shell.argv = (const char *[]){"/bin/sh", "-c", pl_buf_cstr(&line), NULL};
    bool has_run = opened == PL_STANDARD_STREAMS && fill(streams[STDIN_FILENO], input) &&
                   pl_process_run(&shell) &&
                   pl_file_read(pl_descriptor_path(streams[STDOUT_FILENO]), &run->output) &&
                   pl_file_read(pl_descriptor_path(streams[STDERR_FILENO]), &run->errors);
    run->status = shell.status;
    run->has_timed_out = shell.has_timed_out;
    while (opened)
        close(streams[--opened]);
    return has_run;
}

const char *tool_ending_text(const ToolRun *run)
{
    if (run->has_timed_out)
        return "did not finish in time; see --timeout";
    int code = WEXITSTATUS(run->status);
    int signal = WIFSIGNALED(run->status) ? WTERMSIG(run->status) : code - SHELL_SIGNAL_BASE;
    if (signal > 0 && signal < SIGRTMIN)
        return pl_scratch_format("was ended by signal %d (%s)", signal, strsignal(signal));
    return pl_scratch_format("exited with status %d", code);
}

void tool_run_free(ToolRun *run)
{
    pl_buf_free(&run->output);
    pl_buf_free(&run->errors);
}
