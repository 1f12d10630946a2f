/* The child process that kernels run in, and the capture of what they print. */
#include "plumb/child.h"

#include "plumb/sanitize.h"
#include "support/file.h"
#include "support/process.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { SIGNAL_STACK_BYTES = 1 << 17, PENDING_BYTES = 1 << 13, RED_ZONE_BYTES = 1 << 16 };

/* Lives in memory that both processes share. */
struct PlChild {
    /* First, so that a signal handler finds the rest from its own stack. */
    char signal_stack[SIGNAL_STACK_BYTES];
    uintptr_t stack_top;
    double seconds;
    bool has_ending;
    PlEnding ending;
    PlLoc loc;
    int output_fd, output_error;
    bool writes_each_line;
    /* Some output has gone out because it did not fit, and not because it was flushed. */
    bool has_overflowed;
    /* Output that is not written yet. It is here so that it outlives the child. */
    size_t num_pending;
    char pending[PENDING_BYTES];
    max_align_t state[];
};

/* Output */

/* Makes `stdout` an unbuffered stream into `write`. Returns the previous one. */
static FILE *divert_stdout(void *cookie, cookie_write_function_t *write,
                           cookie_seek_function_t *seek)
{
    FILE *previous = stdout,
         *stream = fopencookie(cookie, "w", (cookie_io_functions_t){0, write, seek});
    if (!stream)
        abort(); /* Out of memory. */
    setvbuf(stream, NULL, _IONBF, 0);
    stdout = stream;
    return previous;
}

static ssize_t append_to_buffer(void *buffer, const char *data, size_t len)
{
    pl_buf_add(buffer, pl_str_of(data, len));
    return (ssize_t)len;
}

FILE *pl_capture_begin(PlBuf *text)
{
    return divert_stdout(text, append_to_buffer, NULL);
}

void pl_capture_end(FILE *previous)
{
    fclose(stdout);
    stdout = previous;
}

static void write_pending(PlChild *child)
{
    /* A stray store may have hit the count. */
    size_t len = PL_MIN(child->num_pending, sizeof child->pending);
    for (size_t done = 0; done < len && !child->output_error;) {
        ssize_t written = write(child->output_fd, child->pending + done, len - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            child->output_error = errno;
    }
    child->num_pending = 0;
}

/* With the clock stopped, a slow reader costs no time and a timeout cannot repeat any text. */
static void write_pending_untimed(PlChild *child)
{
    struct itimerval remaining;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, &remaining);
    write_pending(child);
    if (child->output_error)
        _exit(1);
    setitimer(ITIMER_REAL, &remaining, NULL);
}

static ssize_t append_to_pending(void *cookie, const char *data, size_t len)
{
    PlChild *child = cookie;
    for (size_t done = 0; done < len;) {
        size_t part = PL_MIN(len - done, sizeof child->pending - child->num_pending);
        memcpy(child->pending + child->num_pending, data + done, part);
        child->num_pending += part;
        done += part;
        if (child->num_pending == sizeof child->pending) {
            write_pending_untimed(child);
            child->has_overflowed = true;
        }
    }
    if (child->writes_each_line && memchr(data, '\n', len))
        write_pending_untimed(child);
    return (ssize_t)len;
}

/* A stream's own functions hear of a seek, which implies a flush, and not of fflush(). */
static int flush_pending(void *cookie, off64_t *position, int whence)
{
    PlChild *child = cookie;
    write_pending_untimed(child);
    child->has_overflowed = false;
    *position = 0;
    return 0;
}

void pl_child_print_ahead(PlChild *child, PlStr text)
{
    if (child->has_overflowed || text.len >= sizeof child->pending - child->num_pending) {
        append_to_pending(child, text.data, text.len);
        return;
    }
    size_t at = child->writes_each_line ? child->num_pending : 0;
    memmove(child->pending + at + text.len, child->pending + at, child->num_pending - at);
    memcpy(child->pending + at, text.data, text.len);
    child->num_pending += text.len;
}

static void collect_output(int fd, PlBuf *output)
{
    char chunk[PENDING_BYTES];
    ssize_t len;
    for (off_t at = 0; (len = pread(fd, chunk, sizeof chunk, at)) > 0; at += len)
        pl_buf_add(output, pl_str_of(chunk, len));
}

/* Faults */

static uintptr_t stack_pointer(const ucontext_t *context)
{
#ifdef __aarch64__
    return context->uc_mcontext.sp;
#else
    return context->uc_mcontext.gregs[REG_RSP];
#endif
}

static PlEnding classify(const PlChild *child, const siginfo_t *info, const ucontext_t *context)
{
    uintptr_t address = (uintptr_t)info->si_addr;
    switch (info->si_signo) {
    case SIGFPE:
        return PL_END_BAD_DIVISION;
    case SIGILL:
    case SIGTRAP:
        return PL_END_TRAP;
    case SIGABRT:
        if (errno == ENOMEM)
            return PL_END_OUT_OF_MEMORY;
        return info->si_code == SI_QUEUE ? PL_END_ASSERTION : PL_END_ABORT;
    default:
        if (address < child->stack_top && address + RED_ZONE_BYTES >= stack_pointer(context))
            return PL_END_STACK_OVERFLOW;
        /* Code that MLIR lowered uses the result of malloc without looking at it. */
        return errno == ENOMEM ? PL_END_OUT_OF_MEMORY : PL_END_BAD_ACCESS;
    }
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    if (!(stack.ss_flags & SS_ONSTACK)) {
        raise(signal); /* On a thread that the kernel started. The handler has been reset. */
        return;
    }
    PlChild *child = stack.ss_sp;
    child->ending = classify(child, info, context);
    uint64_t loc = child->ending == PL_END_ASSERTION ? (uintptr_t)info->si_value.sival_ptr : 0;
    child->loc = pl_fault_loc(loc);
    child->has_ending = true;
    _exit(1);
}

static void catch_faults(PlChild *child)
{
    sigaltstack(&(stack_t){.ss_sp = child, .ss_size = sizeof child->signal_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < PL_COUNT(faults); i++)
        sigaction(faults[i], &action, NULL);
    signal(SIGALRM, SIG_DFL);
    pl_interrupts_handle(SIG_DFL); /* They are for the parent to report. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Limits */

uint64_t pl_default_memory_limit(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
}

static void limit_memory(uint64_t bytes)
{
    /* The file starts with the pages in use. */
    PL_AUTO_BUF PlBuf usage = {0};
    struct rlimit limit;
    if (!pl_file_read("/proc/self/statm", &usage) || getrlimit(RLIMIT_AS, &limit) != 0)
        return;
    uint64_t used = strtoull(pl_buf_cstr(&usage), NULL, 10) * sysconf(_SC_PAGESIZE), total;
    if (!__builtin_add_overflow(used, bytes, &total) && total < limit.rlim_cur) {
        limit.rlim_cur = total;
        setrlimit(RLIMIT_AS, &limit);
    }
}

static void set_alarm(double seconds)
{
    int64_t micros = (int64_t)ceil(fmin(seconds, INT32_MAX) * 1e6);
    struct itimerval timer = {.it_value = {micros / 1000000, micros % 1000000}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

void pl_child_restart_clock(PlChild *child)
{
    set_alarm(child->seconds);
}

void pl_child_stop_clock(PlChild *child)
{
    set_alarm(0);
}

/* The two processes */

static _Noreturn void run_task(PlChild *child, const PlChildSpec *spec, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    child->stack_top = (uintptr_t)__builtin_frame_address(0);
    child->writes_each_line = isatty(child->output_fd);
    if (spec->output)
        dup2(child->output_fd, STDOUT_FILENO);
    divert_stdout(child, append_to_pending, flush_pending);
    catch_faults(child);
    if (spec->limits.bytes)
        limit_memory(spec->limits.bytes);
    pl_child_restart_clock(child);
    errno = 0;
    spec->task(child, child->state);
    pl_child_stop_clock(child);
    fflush(NULL);
    child->ending = PL_END_RETURNED;
    child->has_ending = true;
    _exit(0);
}

static PlOutcome fork_and_wait(PlChild *child, const PlChildSpec *spec)
{
    fflush(NULL);
    int output_fd = child->output_fd, status = 0;
    pid_t parent = getpid(), pid = fork();
    if (pid < 0)
        return (PlOutcome){PL_END_SYSTEM_ERROR, errno};
    if (pid == 0)
        run_task(child, spec, parent);
    int wait_error;
    do
        wait_error = waitpid(pid, &status, 0) < 0 ? errno : 0;
    while (wait_error == EINTR);
    child->output_fd = output_fd;
    write_pending(child);
    if (child->output_error)
        return (PlOutcome){PL_END_SYSTEM_ERROR, child->output_error};
    if (child->has_ending)
        return (PlOutcome){child->ending, .loc = child->loc};
    if (wait_error) /* A program that ignores SIGCHLD gets no status. */
        return (PlOutcome){PL_END_SYSTEM_ERROR, wait_error};
    if (WIFEXITED(status))
        return (PlOutcome){PL_END_EXIT, WEXITSTATUS(status)};
    int signal = WTERMSIG(status);
    return (PlOutcome){signal == SIGALRM ? PL_END_TIMEOUT : PL_END_SIGNAL, signal};
}

static PlOutcome run_with_output(const PlChildSpec *spec, int output_fd)
{
    size_t bytes = sizeof(PlChild) + spec->state_bytes;
    PlChild *child = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (child == MAP_FAILED)
        return (PlOutcome){PL_END_SYSTEM_ERROR, errno};
    child->output_fd = output_fd;
    child->seconds = fmax(spec->limits.seconds, 0);
    if (spec->state_bytes)
        memcpy(child->state, spec->state, spec->state_bytes);
    PlOutcome outcome = fork_and_wait(child, spec);
    if (spec->state_bytes)
        memcpy(spec->state, child->state, spec->state_bytes);
    munmap(child, bytes);
    outcome.limits = spec->limits;
    return outcome;
}

PlOutcome pl_child_run(const PlChildSpec *spec)
{
    if (!spec->output)
        return run_with_output(spec, STDOUT_FILENO);
    int fd = memfd_create("output", MFD_CLOEXEC);
    if (fd < 0)
        return (PlOutcome){PL_END_SYSTEM_ERROR, errno};
    PlOutcome outcome = run_with_output(spec, fd);
    collect_output(fd, spec->output);
    close(fd);
    return outcome;
}

const char *pl_outcome_text(PlOutcome outcome)
{
    switch (outcome.ending) {
    case PL_END_RETURNED:
        return "returned";
    case PL_END_BAD_ACCESS:
        return "crashed on an invalid memory access";
    case PL_END_BAD_DIVISION:
        return "crashed on an integer division by zero, or one that overflows";
    case PL_END_TRAP:
        return "hit a trap or an illegal instruction";
    case PL_END_ASSERTION:
        return "failed an assertion";
    case PL_END_ABORT:
        return "was aborted by a library, as happens on a double free or a damaged heap";
    case PL_END_STACK_OVERFLOW:
        return "overflowed the stack";
    case PL_END_TIMEOUT:
        return pl_scratch_format("did not finish within %g s", outcome.limits.seconds);
    case PL_END_OUT_OF_MEMORY:
        if (!outcome.limits.bytes)
            return "ran out of memory";
        return pl_scratch_format("ran out of memory, with a limit of %lu MiB",
                                 outcome.limits.bytes >> 20);
    case PL_END_EXIT:
        return pl_scratch_format("called exit(%d)", outcome.code);
    case PL_END_SIGNAL:
        return pl_scratch_format("was ended by signal %d (%s)", outcome.code,
                                 strsignal(outcome.code));
    default:
        return pl_scratch_format("could not run or write its output: %s", strerror(outcome.code));
    }
}
