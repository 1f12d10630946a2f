#include "support/process.h"

#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

sigset_t pl_interrupts(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < PL_COUNT(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, signals[i]);
    }
    return set;
}

void pl_interrupts_handle(void (*handler)(int number))
{
    struct sigaction action = {.sa_handler = handler, .sa_mask = pl_interrupts()};
    for (size_t i = 0; i < PL_COUNT(signals); i++)
        if (sigismember(&action.sa_mask, signals[i]))
            sigaction(signals[i], &action, NULL);
}

sigset_t pl_interrupts_defer(void)
{
    sigset_t interrupts = pl_interrupts(), before;
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    return before;
}

void pl_interrupts_resume(const sigset_t *mask)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

static char *const *environment_of(const PlProcess *process)
{
    if (!process->temporary_folder)
        return environ;
    PL_LIST(const char *) variables = {0};
    PL_PUSH(variables, pl_scratch_format("TMPDIR=%s", process->temporary_folder));
    for (char **variable = environ; *variable; variable++)
        if (!pl_str_starts_with(pl_str(*variable), "TMPDIR="))
            PL_PUSH(variables, *variable);
    PL_PUSH(variables, NULL);
    return (char *const *)variables.data;
}

/* The program leads a process group of its own. Returns an errno. */
static int start(const PlProcess *process, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < PL_STANDARD_STREAMS; fd++)
        posix_spawn_file_actions_adddup2(&actions, process->streams[fd], fd);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, process->argv[0], &actions, &attributes,
                             (char *const *)process->argv, environment_of(process));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Until the child ends, its time is up or an interrupt is pending. Returns an errno. */
static int watch(PlProcess *process, pid_t child)
{
    sigset_t interrupts = pl_interrupts();
    struct pollfd events[] = {{pidfd_open(child, 0), POLLIN},
                              {signalfd(-1, &interrupts, SFD_CLOEXEC), POLLIN}};
    int limit = process->seconds > 0 ? (int)fmin(ceil(process->seconds * 1e3), INT32_MAX) : -1;
    long ready = events[0].fd < 0 ? -1 : TEMP_FAILURE_RETRY(poll(events, PL_COUNT(events), limit));
    int error = ready < 0 ? errno : events[1].revents ? EINTR : 0;
    process->has_timed_out = ready == 0;
    close(events[0].fd);
    close(events[1].fd);
    return error;
}

bool pl_process_run(PlProcess *process)
{
    PL_SCRATCH_SCOPE;
    PL_DEFER_INTERRUPTS;
    pid_t child;
    int error = start(process, &child);
    if (!error) {
        error = watch(process, child);
        kill(-child, SIGKILL);
        if (TEMP_FAILURE_RETRY(waitpid(child, &process->status, 0)) < 0)
            error = errno;
    }
    errno = error;
    return !error;
}

const char *pl_temporary_folder(const char *name)
{
    const char *parent = getenv("TMPDIR");
    return mkdtemp(
        (char *)pl_scratch_format("%s/%s-XXXXXX", parent && *parent ? parent : "/tmp", name));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    remove(path);
    return 0;
}

void pl_remove_folder(const char *path)
{
    enum { OPEN_FOLDERS = 4 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
