/* One input, run through a function before and after a rewrite, in a child process. */
#pragma once

#include "check/input.h"
#include "plumb/sanitize.h"

typedef struct PlPrograms {
    PlJit *jits[PL_SIDES];
    const PlKernel *kernels[PL_SIDES];
    /* They were optimised because they run long, so they get much more fuel. */
    bool are_heavy;
} PlPrograms;

enum { PL_NOTE_BYTES = 256 };

/* A PlWitness without its input, as plain data. */
typedef struct PlDiscrepancy {
    PlDifference kind;
    char place[PL_NOTE_BYTES], sides[PL_SIDES][PL_NOTE_BYTES];
    int64_t num_differing, num_elements;
    PlLoc loc;
    /* The name of a global, which is interned before the child starts. */
    const char *global;
    /* The program after ran out of fuel or time, so each try is slow. */
    bool is_endless;
    bool is_in_second_call;
} PlDiscrepancy;

/* What a trial writes where the parent can read it, however the child ends. */
typedef struct PlTrialLog {
    /* The side that is running, or PL_SIDES. */
    int side;
    bool is_second_call;
    double seconds_before;
    /* The latest that was found. */
    PlDiscrepancy discrepancy;
} PlTrialLog;

typedef enum PlTrialResult {
    PL_TRIAL_SAME,
    /* Both fail the same assertion. */
    PL_TRIAL_BOTH_FAIL,
    PL_TRIAL_DIFFERS,
    /* The program before is undefined. */
    PL_TRIAL_UNDEFINED,
    /* They differ where the program before leaves a choice. */
    PL_TRIAL_AMBIGUOUS,
    /* A run was cut short. */
    PL_TRIAL_CUT,
} PlTrialResult;

/* Set the first four fields, then call pl_trial_begin(). */
typedef struct PlTrial {
    const PlPlan *plan;
    const PlPrograms *programs;
    PlChild *child;
    PlTrialLog *log;

    const PlInput *input;
    PlArguments *copies[PL_SIDES];
    PlCall *calls[PL_SIDES];
    /* What both printed, one after the other. */
    PlBuf printed;
    FILE *previous_stdout;
    size_t printed_before;
    /* Of the latest run. */
    int64_t fuel[PL_SIDES];
    /* The work since the clock was restarted. */
    int64_t unclocked;
} PlTrial;

void pl_trial_begin(PlTrial *trial);
void pl_trial_end(PlTrial *trial);
/* `fuel` is for the program before. The one after gets many times what that used. */
PlTrialResult pl_trial_run(PlTrial *trial, const PlInput *input, int64_t fuel);
/* Judges a trial in which the child ended, and fills in the log if that is a difference. */
PlTrialResult pl_trial_judge_ending(PlTrialLog *log, PlOutcome outcome);

/* Compares what two runs left behind. Only text counts if `have_returned` is false. */
PlTrialResult pl_trial_compare(PlTrial *trial, bool have_returned);
PlTrialResult pl_trial_compare_text(PlTrial *trial);
/* Whether the input has no number so extreme that it excuses an output with fast-math flags. */
bool pl_trial_is_moderate(const PlTrial *trial);
/* `is_loose` says that the floats depend on such flags. `slack` adds to the relative tolerance. */
bool pl_are_close(const PlLeeway *leeway, bool is_loose, double a, double b, double slack);
/* Fills in the log. */
PlTrialResult pl_trial_differs(PlTrialLog *log, PlDifference kind, const char *place,
                               const char *before, const char *after);
