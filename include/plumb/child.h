/** Running code in a child process, so that a crash or an endless loop becomes a report. This
 * contains accidents. It is no security boundary. */
#pragma once

#include "plumb/context.h"

#include <stdio.h>

PL_BEGIN_API

/** Zero means no limit. */
typedef struct PlLimits {
    /** Wall time, less the time spent waiting for the output's reader. */
    double seconds;
    /** Address space, beyond what the child starts with. */
    uint64_t bytes;
} PlLimits;

/** Half of the machine's memory. */
uint64_t pl_default_memory_limit(void);

typedef enum PlEnding {
    PL_END_RETURNED,
    PL_END_BAD_ACCESS,
    PL_END_BAD_DIVISION,
    PL_END_TRAP,
    /** Compiled code called `abort`, as a failed `cf.assert` does. */
    PL_END_ASSERTION,
    /** A library aborted, as the allocator does on a double free. */
    PL_END_ABORT,
    PL_END_STACK_OVERFLOW,
    PL_END_TIMEOUT,
    PL_END_OUT_OF_MEMORY,
    /** `code` is the status that was passed to `exit`. */
    PL_END_EXIT,
    /** `code` is the signal. */
    PL_END_SIGNAL,
    /** There was no child, or its output could not be written. `code` is the errno. */
    PL_END_SYSTEM_ERROR,
} PlEnding;

typedef struct PlOutcome {
    PlEnding ending;
    int code;
    PlLimits limits;
    /** Of the assertion that failed; otherwise unknown. */
    PlLoc loc;
} PlOutcome;

/** Completes "the function ...", in scratch memory. */
const char *pl_outcome_text(PlOutcome outcome);

typedef struct PlChild PlChild;

typedef struct PlChildSpec {
    /** Runs on a copy of the caller's memory, with only the calling thread. */
    void (*task)(PlChild *child, void *state);
    /** The task gets a copy of these bytes, and the caller gets them back however it ends. */
    void *state;
    size_t state_bytes;
    PlLimits limits;
    /** Gains what the task writes to `stdout`. If NULL, that goes to standard output. */
    PlBuf *output;
} PlChildSpec;

/** Returns once the child is gone. Nothing that it printed is lost, and it dies with its parent. */
PlOutcome pl_child_run(const PlChildSpec *spec);
/** Gives the task its whole time limit again. */
void pl_child_restart_clock(PlChild *child);
/** Lifts the time limit until the clock is restarted. */
void pl_child_stop_clock(PlChild *child);

/** Prints `text` ahead of output that has not been flushed, unless there is much of that or it goes
 * to a terminal. This is where mlir-runner's result appears. */
void pl_child_print_ahead(PlChild *child, PlStr text);

/** Appends whatever is written to `stdout` to `text`, until pl_capture_end() is given the result.
 * It affects the whole process, so it is meant for a child's task. Captures may nest. */
FILE *pl_capture_begin(PlBuf *text);
void pl_capture_end(FILE *previous);

PL_END_API
