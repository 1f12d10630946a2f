/* Running another program, so that an interrupt leaves nothing of it behind. */
#pragma once

#include "plumb/memory.h"

#include <signal.h>

/* Those of SIGINT, SIGTERM and SIGHUP that this process does not ignore. */
sigset_t pl_interrupts(void);
void pl_interrupts_handle(void (*handler)(int number));

/* Puts interrupts off, on this thread, until the enclosing block ends. */
#define PL_DEFER_INTERRUPTS                                                                        \
    __attribute__((cleanup(pl_interrupts_resume), unused)) const sigset_t mask_before_ =           \
        pl_interrupts_defer()

sigset_t pl_interrupts_defer(void);
void pl_interrupts_resume(const sigset_t *mask);

enum { PL_STANDARD_STREAMS = 3 };

typedef struct PlProcess {
    /* Ends with NULL. The program is looked for on the PATH. */
    const char *const *argv;
    /* The descriptors that become its standard input, output and error. */
    int streams[PL_STANDARD_STREAMS];
    /* Its TMPDIR, unless this is NULL. */
    const char *temporary_folder;
    /* It is killed after this long, unless that is 0. */
    double seconds;

    /* As waitpid() gives it. */
    int status;
    bool has_timed_out;
} PlProcess;

/* Waits for the program, then kills whatever it started. Returns false, with errno set, if it could
 * not start, or with EINTR if an interrupt ended it. The interrupt is delivered after that. */
bool pl_process_run(PlProcess *process);

/* "$TMPDIR/NAME-XXXXXX", newly made, in scratch memory; NULL with errno set. */
const char *pl_temporary_folder(const char *name);
/* With all that is in it. */
void pl_remove_folder(const char *path);
