/* Watching passes: printing the IR around them, and timing them. */
#pragma once

#include "command.h"
#include "plumb/text.h"

typedef struct Timing {
    const char *name;
    int64_t nanoseconds;
} Timing;

typedef struct Watch {
    const PlPrintOptions *print;
    bool before_all, after_all, after_change, after_failure, timing;
    /* Names of passes, with commas between. */
    PlStrs before, after;

    int64_t started;
    /* In scratch memory that the caller reserved with watch_start(). */
    PL_LIST(Timing) timings;
} Watch;

/* The flags that fill in `watch`, in scratch memory. */
const Flag *watch_flags(Watch *watch);
/* Reports a name that is no pass's. */
PlStatus watch_check(const Watch *watch, const Command *command);
/* Makes room for the timings of `pipeline`, and returns what observes it. */
PlPassObserver watch_start(Watch *watch, const PlPipeline *pipeline);
/* Charges the time since the last call to `name`. */
void watch_lap(Watch *watch, const char *name);
/* Prints the timings, if they were asked for. */
void watch_report(const Watch *watch);
