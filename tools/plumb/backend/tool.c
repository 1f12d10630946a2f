/* Runs another program with its three streams in memory files, which cannot fill up and block. */
#include "tool.h"

#include "support/file.h"
#include "support/shell.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, SHELL_SIGNAL_BASE = 128 };

/* The next `{}` from `at` on that is a word of its own, unlike the one in `cse{}`. */
static const char *find_placeholder(const char *command, const char *at)
{
    for (; (at = strstr(at, "{}")); at++)
        if ((at == command || isspace((unsigned char)at[-1])) && strchr(" \t\n;|&)", at[2]))
            return at;
    return NULL;
}

bool tool_takes_file(const char *command)
{
    return find_placeholder(command, command) != NULL;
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

static const char *path_of(int fd)
{
    return pl_scratch_format("/proc/self/fd/%d", fd);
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

static bool ends_within(pid_t child, double seconds)
{
    struct pollfd ending = {pidfd_open(child, 0), POLLIN};
    int ready = ending.fd < 0 ? -1 : poll(&ending, 1, (int)fmin(ceil(seconds * 1e3), INT32_MAX));
    close(ending.fd);
    return ready != 0;
}

static bool run_shell(const char *line, const int *streams, double seconds, ToolRun *run)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < STREAMS; fd++)
        posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    pid_t child;
    errno = posix_spawn(&child, "/bin/sh", &actions, NULL,
                        (char *[]){"sh", "-c", (char *)line, NULL}, environ);
    bool has_started = errno == 0;
    posix_spawn_file_actions_destroy(&actions);
    run->has_timed_out = has_started && seconds > 0 && !ends_within(child, seconds);
    if (run->has_timed_out)
        kill(child, SIGKILL);
    return has_started && TEMP_FAILURE_RETRY(waitpid(child, &run->status, 0)) == child;
}

bool tool_run(const char *command, const char *path, PlStr input, double seconds, ToolRun *run)
{
    PL_SCRATCH_SCOPE;
    PL_AUTO_BUF PlBuf line = {0};
    substitute(&line, command, path);
    int streams[STREAMS], opened = 0;
    while (opened < STREAMS && (streams[opened] = memfd_create("stream", MFD_CLOEXEC)) >= 0)
        opened++;
    bool has_run = opened == STREAMS && fill(streams[STDIN_FILENO], input) &&
                   run_shell(pl_buf_cstr(&line), streams, seconds, run) &&
                   pl_file_read(path_of(streams[STDOUT_FILENO]), &run->output) &&
                   pl_file_read(path_of(streams[STDERR_FILENO]), &run->errors);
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
