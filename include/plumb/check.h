/** Checking a rewrite by running the program before and after it on the same inputs. The program
 * after must refine the one before: docs/checking.md has the rules. */
#pragma once

#include "plumb/arguments.h"
#include "plumb/child.h"
#include "plumb/pass.h"

PL_BEGIN_API

/** Each is the exit status of `plumb check`. */
typedef enum PlCheckVerdict {
    PL_CHECK_EQUAL,
    PL_CHECK_DIFFERS,
    /** An error has been reported. */
    PL_CHECK_ERROR,
    PL_CHECK_INCONCLUSIVE,
} PlCheckVerdict;

/** "equal", "differs" and so on. */
const char *pl_check_verdict_name(PlCheckVerdict verdict);

/** Floats `a` before and `b` after match if |a - b| <= absolute + relative * |a|, or if they are at
 * most `ulps` representable values apart. */
typedef struct PlTolerance {
    double relative, absolute;
    uint64_t ulps;
} PlTolerance;

static inline bool pl_tolerance_is_exact(PlTolerance tolerance)
{
    return tolerance.relative == 0 && tolerance.absolute == 0 && tolerance.ulps == 0;
}

/** Fixes one argument of every function that is compared. */
typedef struct PlPin {
    uint32_t index;
    /** An argument as `plumb run` takes it. `random:4x5` fixes the shape alone. */
    PlStr word;
} PlPin;

/** A zeroed struct compares every public function, at level 0, with no limits. */
typedef struct PlCheckOptions {
    PlJitOptions jit;
    /** For each call. */
    PlLimits limits;
    uint64_t seed;
    /** If not empty, the one function to compare. */
    PlStr entry;
    /** With `entry`, the function to compare it with, if that has another name. */
    PlStr after_entry;
    /** For functions that are lowered in both modules, the type that they had; may be NULL. */
    PlType *signature;
    PL_LIST(PlPin) pins;
    PlTolerance tolerance;
    /** Multiplies the work spent on each function. 0 stands for 1. Below 1, a function with
     * thousands of possible inputs no longer gets them all. */
    double effort;
    /** Stop at the first input that differs, without looking for a smaller one. */
    bool keeps_first_witness;
    /** If not NULL, called now and then during a long search, in a child process too, with the
     * share of the work done, and at last with 1. */
    void (*progress)(PlStr function, double share);
} PlCheckOptions;

typedef enum PlDifference {
    /** In an element, or in the shape. */
    PL_DIFFERS_IN_RESULT,
    PL_DIFFERS_IN_ARGUMENT,
    PL_DIFFERS_IN_GLOBAL,
    PL_DIFFERS_IN_OUTPUT,
    /** In the sequence of calls to external functions, or in their arguments. */
    PL_DIFFERS_IN_CALLS,
    /** One program fails an assertion or exits, and the other does not. */
    PL_DIFFERS_IN_ENDING,
    /** The program after is undefined, crashes or does not end. */
    PL_DIFFERS_IN_DEFINEDNESS,
} PlDifference;

/** An input that shows a difference, and the first difference that it shows. */
typedef struct PlWitness {
    PlDifference kind;
    /** Such as "argument 0 at [2]". */
    const char *place;
    /** What each program has there, or does. */
    const char *before, *after;
    /** How many of the array's elements differ, of how many. Both are 0 unless elements do. */
    int64_t num_differing, num_elements;
    /** The name of the global that differs; otherwise NULL. */
    const char *global;
    /** Where the program after is undefined; otherwise unknown. */
    PlLoc loc;
    /** The difference went away when the overlapping arguments were moved apart. */
    bool needs_overlap;
    /** The input; NULL if there was no room for it. */
    PlArguments *arguments;
    /** What the stand-ins were seeded with. */
    uint64_t seed;
    /** It shows in a second call, which finds the globals as the first left them. */
    bool is_in_second_call;
} PlWitness;

/** The first op of a block that no compared input entered. */
typedef struct PlUnreached {
    PlLoc loc;
    const char *op_name;
    uint32_t num_ops;
} PlUnreached;

/** What was found for one function. */
typedef struct PlFinding {
    PlStr name, after_name;
    PlCheckVerdict verdict;
    /** Why it is inconclusive; otherwise NULL. */
    const char *reason;
    /** The inputs compared, and those set aside because the program before is undefined on them, or
     * runs too long. */
    uint64_t num_compared, num_discarded;
    /** Every possible input was tried. */
    bool is_exhaustive;
    /** What floats were allowed; all zero if they were compared exactly. */
    PlTolerance tolerance;
    /** It comes from fast-math flags, and not from the options. */
    bool is_tolerance_implied;
    /** For an equal function: in the program before, and in the one after. */
    PL_LIST(PlUnreached) unreached[2];
    /** For one that differs. */
    PlWitness witness;
    /** Private. */
    struct PlFindingDetail *detail;
} PlFinding;

/** Owns all that it points to, and must not outlive the context. */
typedef struct PlReport {
    /** The gravest of the findings' verdicts: error, then differs, then inconclusive. */
    PlCheckVerdict verdict;
    /** Why it is inconclusive, if there are no findings. */
    const char *reason;
    PL_LIST(PlFinding) findings;
    /** For passes that change the result: the first that does, its position from 0, and the text of
     * the module on both sides of it. If no single pass does, NULL and the text at both ends. */
    const PlPassDef *culprit;
    size_t culprit_position;
    PlStr text_before, text_after;
    /* Private. */
    PlContext *ctx;
    PlArena arena;
} PlReport;

/** Runs the functions that two modules have in common, in child processes. The modules share a
 * context, may be one and the same, and are left as they are. Never returns NULL. */
PL_NODISCARD PL_OWNED PlReport *pl_check(const PlModule *before, const PlModule *after,
                                         const PlCheckOptions *options);
/** Checks what `pipeline` makes of `module`, and if that differs, finds the pass to blame. */
PL_NODISCARD PL_OWNED PlReport *pl_check_passes(const PlModule *module, const PlPipeline *pipeline,
                                                const PlCheckOptions *options);
/** Accepts NULL. */
void pl_report_destroy(PlReport *report);

/** Checks each pass of a pipeline that changes the module, as it runs. Set `options` alone. */
typedef struct PlPassChecker {
    const PlCheckOptions *options;
    /** After a pass changed the result, which is an error that stops the pipeline. */
    PlReport *report;
    /* Private. */
    PlModule *previous, *source;
    size_t position;
} PlPassChecker;

PlPassObserver pl_pass_checker_observer(PlPassChecker *checker);
/** Call after each run of a pipeline. It releases the report too. */
void pl_pass_checker_reset(PlPassChecker *checker);

/** What the `plumb run` lines of a report refer to. */
typedef struct PlReplay {
    /** The programs' files. There is no line for one that is NULL. */
    const char *before, *after;
    /** More words for those lines. */
    PlStrs flags;
    /** Saves an array that is too large for a line as a file called `name`, and returns its path,
     * or NULL. Without it, a witness that has such an array gets no lines. */
    const char *(*save)(void *data, const char *name, PlStr contents);
    void *data;
} PlReplay;

/** Appends a few lines about each function. `replay` may be NULL. */
void pl_report_print(const PlReport *report, const PlReplay *replay, PlBuf *out);
/** The same as one JSON object. */
void pl_report_json(const PlReport *report, const PlReplay *replay, PlBuf *out);

/** How code without the back end, such as a pass, has two functions compared: see PlSettings. */
typedef struct PlChecker {
    /** Compares the function `before` with `after`, each directly in a module of one context.
     * Appends the report to `why` unless they are equal. Call it from one thread only. */
    PlCheckVerdict (*compare)(const struct PlChecker *checker, const PlOp *before,
                              const PlOp *after, PlBuf *why);
    PlCheckOptions options;
} PlChecker;

/** A checker that calls pl_check() with a copy of `options`. */
PlChecker pl_checker(const PlCheckOptions *options);

PL_END_API
