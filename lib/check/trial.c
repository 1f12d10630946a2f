/* Runs one input through both programs, and judges how they end. */
#include "check/trial.h"

#include "exec/call.h"
#include "support/clock.h"

#include <inttypes.h>

enum {
    /* What the program after may use at first, and then once more before it counts as endless. */
    SPARE_FUEL = 1 << 16,
    FUEL_FACTOR = 64,
    LAST_SPARE_FUEL = 1 << 26,
    LAST_FUEL_FACTOR = 1024,
    /* Memory goes with fuel, as it takes time to track. */
    SPARE_BYTES = 1 << 20,
    BYTES_PER_FUEL = 16,
    RACE_ACCESSES = 1 << 22,
    /* Setting the clock is a system call, which costs more than a small trial. */
    WORK_PER_CLOCK = 1 << 12,
};

/* A timeout after a rewrite is a difference only if the call was this much quicker before it. */
static const double timeout_margin = 10;

void pl_trial_begin(PlTrial *trial)
{
    trial->previous_stdout = pl_capture_begin(&trial->printed);
    pl_child_restart_clock(trial->child);
    for (int side = PL_BEFORE; side < PL_SIDES; side++)
        pl_jit_sanitized(trial->programs->jits[side])->state.marks_numbers = true;
}

void pl_trial_end(PlTrial *trial)
{
    pl_capture_end(trial->previous_stdout);
    pl_buf_free(&trial->printed);
    for (int side = PL_BEFORE; side < PL_SIDES; side++) {
        pl_call_destroy(trial->calls[side]);
        pl_arguments_destroy(trial->copies[side]);
    }
}

PlTrialResult pl_trial_differs(PlTrialLog *log, PlDifference kind, const char *place,
                               const char *before, const char *after)
{
    PlDiscrepancy *found = &log->discrepancy;
    *found = (PlDiscrepancy){kind, .is_in_second_call = log->is_second_call};
    snprintf(found->place, PL_NOTE_BYTES, "%s", place);
    snprintf(found->sides[PL_BEFORE], PL_NOTE_BYTES, "%s", before);
    snprintf(found->sides[PL_AFTER], PL_NOTE_BYTES, "%s", after);
    return PL_TRIAL_DIFFERS;
}

static bool load_input(PlTrial *trial, int side)
{
    const PlArguments *given = trial->input->arguments;
    if (trial->calls[side] && pl_arguments_are_placed(trial->copies[side], given->placements)) {
        memcpy(trial->copies[side]->memory, given->memory, given->bytes);
        return true;
    }
    pl_call_destroy(trial->calls[side]);
    pl_arguments_destroy(trial->copies[side]);
    trial->copies[side] = pl_arguments_clone(given);
    trial->calls[side] = trial->copies[side] ? pl_call_create(trial->programs->kernels[side],
                                                              trial->copies[side]->arrays)
                                             : NULL;
    return trial->calls[side] != NULL;
}

static PlFaultKind run_side(PlTrial *trial, int side, int64_t fuel)
{
    trial->fuel[side] = 0;
    if (!load_input(trial, side))
        return PL_FAULT_OUT_OF_MEMORY;
    PlJit *jit = trial->programs->jits[side];
    int64_t bytes = SPARE_BYTES + 4 * (int64_t)trial->copies[side]->bytes + BYTES_PER_FUEL * fuel;
    pl_jit_set_budget(jit, (PlRunBudget){fuel, bytes, RACE_ACCESSES});
    pl_jit_keep_globals(jit, trial->log->is_second_call);
    pl_jit_seed_stand_ins(jit, trial->input->seed);
    if (++trial->unclocked > WORK_PER_CLOCK) {
        pl_child_restart_clock(trial->child);
        trial->unclocked = 0;
    }
    trial->printed.len = side == PL_BEFORE ? 0 : trial->printed_before;
    trial->log->side = side;
    pl_call_run(trial->calls[side]);
    trial->log->side = PL_SIDES;
    trial->fuel[side] = pl_call_fuel_used(trial->calls[side]);
    trial->unclocked += trial->fuel[side];
    const PlFault *fault = pl_call_fault(trial->calls[side]);
    return fault ? fault->kind : PL_FAULT_NONE;
}

static PlFaultKind run_before(PlTrial *trial, int64_t fuel)
{
    bool is_timed = trial->programs->are_heavy;
    int64_t start = is_timed ? pl_clock_nanoseconds() : 0;
    PlFaultKind ending = run_side(trial, PL_BEFORE, fuel);
    trial->log->seconds_before = is_timed ? (double)(pl_clock_nanoseconds() - start) / 1e9 : 0;
    trial->printed_before = trial->printed.len;
    return ending;
}

static PlFaultKind run_after(PlTrial *trial)
{
    int64_t used = trial->fuel[PL_BEFORE];
    /* A second call cannot start over, as it changes the globals. */
    PlFaultKind ending = trial->log->is_second_call
                             ? PL_FAULT_OUT_OF_FUEL
                             : run_side(trial, PL_AFTER, SPARE_FUEL + FUEL_FACTOR * used);
    if (ending > PL_FAULT_ASSERTION)
        ending = run_side(trial, PL_AFTER, LAST_SPARE_FUEL + LAST_FUEL_FACTOR * used);
    return ending;
}

static const char *ending_text(PlFaultKind kind)
{
    return kind == PL_FAULT_ASSERTION ? "fails an assertion" : "returns";
}

static PlTrialResult judge(PlTrial *trial, PlFaultKind before, PlFaultKind after)
{
    PlTrialLog *log = trial->log;
    if (after == before)
        return pl_trial_compare(trial, before == PL_FAULT_NONE);
    if (after == PL_FAULT_OUT_OF_MEMORY)
        return PL_TRIAL_CUT;
    if (after == PL_FAULT_NONE || after == PL_FAULT_ASSERTION)
        return pl_trial_differs(log, PL_DIFFERS_IN_ENDING, "the call", ending_text(before),
                                ending_text(after));
    if (after == PL_FAULT_OUT_OF_STACK &&
        trial->fuel[PL_BEFORE] * FUEL_FACTOR > trial->fuel[PL_AFTER])
        return PL_TRIAL_CUT;
    const PlFault *fault = pl_call_fault(trial->calls[PL_AFTER]);
    bool is_endless = !pl_fault_is_undefined(fault);
    const char *text =
        is_endless ? pl_scratch_format("has not returned after %" PRId64
                                       " loop turns and calls, where %" PRId64 " were enough",
                                       trial->fuel[PL_AFTER], trial->fuel[PL_BEFORE])
                   : pl_scratch_format("is undefined: %s", pl_fault_text(fault));
    pl_trial_differs(log, PL_DIFFERS_IN_DEFINEDNESS, "the call", ending_text(before), text);
    log->discrepancy.loc = pl_fault_loc(fault->site);
    log->discrepancy.is_endless = is_endless;
    return PL_TRIAL_DIFFERS;
}

static PlTrialResult run_both(PlTrial *trial, int64_t fuel)
{
    trial->fuel[PL_AFTER] = 0;
    PlFaultKind before = run_before(trial, fuel);
    if (before > PL_FAULT_ASSERTION)
        return PL_TRIAL_CUT;
    if (before != PL_FAULT_NONE && before != PL_FAULT_ASSERTION)
        return PL_TRIAL_UNDEFINED;
    PlFaultKind after = run_after(trial);
    if (!(pl_call_events(trial->calls[PL_BEFORE]) & (PL_EVENT_ZERO_CHOICE | PL_EVENT_NAN_BITS)))
        return judge(trial, before, after);
    PlDiscrepancy earlier = trial->log->discrepancy;
    PlTrialResult result = judge(trial, before, after);
    trial->log->discrepancy = earlier;
    return result == PL_TRIAL_DIFFERS ? PL_TRIAL_AMBIGUOUS : result;
}

/* A second call shows what a program makes of the globals that the first one left. */
static PlTrialResult run_calls(PlTrial *trial, int64_t fuel)
{
    const PlPlan *plan = trial->plan;
    trial->log->is_second_call = false;
    PlTrialResult result = run_both(trial, fuel);
    if (result != PL_TRIAL_SAME || !plan->has_state || plan->has_opaque_state ||
        !pl_tolerance_is_exact(plan->leeway.tolerance))
        return result;
    trial->log->is_second_call = true;
    return run_both(trial, fuel) == PL_TRIAL_DIFFERS ? PL_TRIAL_DIFFERS : PL_TRIAL_SAME;
}

/* Gives each side the other's memory. */
static void exchange_copies(PlTrial *trial)
{
    PlArguments *copies[PL_SIDES] = {trial->copies[PL_AFTER], trial->copies[PL_BEFORE]};
    for (int side = PL_BEFORE; side < PL_SIDES; side++) {
        pl_call_destroy(trial->calls[side]);
        trial->copies[side] = copies[side];
        trial->calls[side] = pl_call_create(trial->programs->kernels[side], copies[side]->arrays);
    }
}

PlTrialResult pl_trial_run(PlTrial *trial, const PlInput *input, int64_t fuel)
{
    PL_SCRATCH_SCOPE;
    trial->input = input;
    if (!trial->plan->reads_addresses)
        return run_calls(trial, fuel);
    /* What changes with the arguments' addresses is no difference between the programs. */
    PlDiscrepancy *found = &trial->log->discrepancy, earlier = *found;
    PlTrialResult result = run_calls(trial, fuel);
    if (result != PL_TRIAL_DIFFERS || found->is_endless)
        return result;
    PlDiscrepancy first = *found;
    exchange_copies(trial);
    if (run_calls(trial, fuel) == PL_TRIAL_DIFFERS &&
        strcmp(found->sides[PL_BEFORE], first.sides[PL_BEFORE]) == 0)
        return PL_TRIAL_DIFFERS;
    *found = earlier;
    return PL_TRIAL_AMBIGUOUS;
}

PlTrialResult pl_trial_judge_ending(PlTrialLog *log, PlOutcome outcome)
{
    bool is_timeout = outcome.ending == PL_END_TIMEOUT;
    bool is_limit = is_timeout || outcome.ending == PL_END_OUT_OF_MEMORY ||
                    outcome.ending == PL_END_STACK_OVERFLOW || outcome.ending == PL_END_EXIT ||
                    outcome.ending == PL_END_SIGNAL;
    if (log->side == PL_BEFORE)
        return is_limit ? PL_TRIAL_CUT : PL_TRIAL_UNDEFINED;
    if (log->side != PL_AFTER || outcome.ending == PL_END_OUT_OF_MEMORY ||
        outcome.ending == PL_END_SIGNAL ||
        (is_timeout && log->seconds_before * timeout_margin > outcome.limits.seconds))
        return PL_TRIAL_CUT;
    pl_trial_differs(
        log, outcome.ending == PL_END_EXIT ? PL_DIFFERS_IN_ENDING : PL_DIFFERS_IN_DEFINEDNESS,
        "the call", "ends", pl_outcome_text(outcome));
    log->discrepancy.is_endless = is_timeout;
    return PL_TRIAL_DIFFERS;
}
