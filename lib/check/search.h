/* Looking for an input on which two functions differ, and then for a smaller one. */
#pragma once

#include "check/trial.h"

/* A block, and whether a compared input has entered it. */
typedef struct PlWatched {
    int side;
    uint32_t block;
    bool is_reached;
} PlWatched;

typedef PL_LIST(PlWatched) PlWatchList;

typedef enum PlSearchEnd {
    PL_SEARCH_RUNNING,
    PL_SEARCH_DONE,
    PL_SEARCH_DIFFERS,
    /* Every input ran out of fuel: try again with optimised programs. */
    PL_SEARCH_TOO_HEAVY,
    /* An error has been reported. */
    PL_SEARCH_FAILED,
} PlSearchEnd;

typedef struct PlTally {
    uint64_t compared, overlapping, both_fail, undefined, ambiguous, cut;
} PlTally;

typedef struct PlSearchResult {
    PlSearchEnd end;
    PlTally tally;
    bool is_exhaustive, has_stand_ins, skips_races;
    /* Why the first input that was set aside was, and where. */
    char excuse[PL_NOTE_BYTES];
    PlLoc excuse_loc;
    /* For a difference: its input, the fuel that the program before needs, and a trial's cost. */
    PlRecipe recipe;
    int64_t fuel, cost;
    PlTrialLog log;
} PlSearchResult;

typedef struct PlSearchJob {
    const PlPlan *plan;
    PlPrograms programs;
    PlWatchList watched;
    PlSearchResult result;
} PlSearchJob;

/* Sets each job's `result`, and `is_reached` in its `watched`. The jobs share a child process, as
 * starting one takes time in proportion to the whole program. */
void pl_search(PlSearchJob *jobs, size_t num_jobs);
/* Replaces `*input`, which `found` is about, by a simpler one that differs. Updates the log. */
void pl_shrink(const PlPlan *plan, const PlPrograms *programs, PlSearchResult *found,
               PlInput *input);
