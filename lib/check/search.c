/* Decides which inputs to try, and how many. Budgets count work, which is about one turn of a loop
 * or one number copied, so the inputs never depend on the clock. */
#include "check/search.h"

#include "support/hash.h"
#include "support/integer.h"

#include <stdlib.h>

/* Sampling ends once it has both enough inputs and done its usual work, or at either limit. */
enum {
    ENOUGH_INPUTS = 480,
    INPUTS_PER_PAIR = 160,
    MOST_PAIRS = 12,
    MOST_INPUTS = 1 << 14,
    USUAL_WORK = 400000,
    MOST_WORK = 12000000,
    MOST_HEAVY_WORK = 300000000
};
enum { TRIAL_WORK = 40, OPS_PER_WORK = 4, PROGRESS_WORK = 1 << 18 };
enum { MOST_COUNTED_BITS = 24, MOST_COUNTED_WORK = 1 << 30 };
/* Until an input has been compared, fuel is FIRST_FUEL. Then each input that runs out halves it. */
enum { FIRST_FUEL = 1 << 20, USUAL_FUEL = 1 << 19, LEAST_FUEL = 1 << 9, FUEL_PER_NUMBER = 16 };
static const int64_t heavy_fuel = INT64_C(1) << 40;
enum {
    PLAIN_INPUTS = 4,
    SWEEP_PERIOD = 4,
    CUTS_BEFORE_HEAVY = 8,
    LARGE_INPUT = 1 << 16,
    REMEMBERED_BYTES = 1 << 10
};
enum { GOOD_RECIPES = 32, CAREFUL_GROWTHS = 10, MOST_GROWTHS = 24, MOST_CRASHES = 64 };

/* Overlap comes last, so that a witness with overlap means that there was none without. */
static const double overlap_share = 0.6;

/* All that a new child needs to go on where a crashed one stopped. */
typedef struct Search {
    const PlPlan *plan;
    const PlPrograms *programs;
    PlSearchResult result;
    PlRandom random;
    double effort;
    bool may_overlap, is_counting;
    /* The number of possible inputs, or 0 if there are too many to count through. */
    uint64_t space;
    uint64_t enough_inputs, attempts, crashes;
    int64_t work, last_cost, fuel, typical_fuel, work_shown;
    /* Recipes that gave valid inputs. */
    PlRecipe good[GOOD_RECIPES];
    uint64_t num_good;
    /* How often the current recipe has grown, and how growing has gone so far. */
    uint32_t growths, grown_valid, grown_in_vain;
    /* Those that are not yet reached come first. */
    uint32_t num_watched, num_unreached;
    PlWatched watched[];
} Search;

/* The budget */

static double share_done(const Search *search)
{
    if (search->is_counting)
        return (double)search->attempts / (double)search->space;
    const PlSearchResult *result = &search->result;
    double work = (double)search->work, attempts = (double)search->attempts;
    double enough =
        PL_MIN((double)result->tally.compared / (double)search->enough_inputs, work / USUAL_WORK);
    double most_work = search->programs->are_heavy ? MOST_HEAVY_WORK : MOST_WORK;
    /* The next input has to fit as well, unless nothing is known yet. */
    double limit = result->tally.compared ? (work + (double)search->last_cost) / most_work
                                          : work / most_work / 4;
    double share = PL_MAX(enough, PL_MAX(limit, attempts / MOST_INPUTS)) / search->effort;
    if (search->space && !result->has_stand_ins)
        share = PL_MAX(
            share, attempts / (double)(search->may_overlap ? 8 * search->space : search->space));
    return share;
}

static bool can_count(const Search *search)
{
    bool is_wanted = search->effort >= 1 || (double)search->space <= MOST_INPUTS * search->effort;
    return is_wanted && !search->is_counting && search->space > 1 &&
           !search->result.has_stand_ins &&
           (double)search->typical_fuel * (double)search->space <
               MOST_COUNTED_WORK * search->effort;
}

static int64_t fuel_for(const Search *search, int64_t numbers)
{
    if (!search->result.tally.compared && !search->is_counting)
        return search->programs->are_heavy ? heavy_fuel : FIRST_FUEL;
    return PL_MAX(search->fuel, LEAST_FUEL + 4 * search->typical_fuel + FUEL_PER_NUMBER * numbers);
}

/* Recipes */

static bool is_mostly_invalid(const PlTally *tally)
{
    return tally->undefined + tally->cut + tally->both_fail >
           2 * (tally->compared - tally->both_fail);
}

static void draw_recipe(Search *search, double share)
{
    PlRandom *random = &search->random;
    PlRecipe *recipe = &search->result.recipe;
    uint64_t number = search->attempts;
    *recipe = (PlRecipe){.size_seed = pl_random_next(random), .is_plain = number < PLAIN_INPUTS};
    recipe->style = number < PL_STYLE_COUNT ? number : pl_random_below(random, PL_STYLE_COUNT);
    recipe->sweep =
        number >= PLAIN_INPUTS && number % SWEEP_PERIOD == 0 ? number / SWEEP_PERIOD : 0;
    if (search->num_good && is_mostly_invalid(&search->result.tally) && pl_one_in(random, 2)) {
        PlStyle style = recipe->style;
        *recipe = search->good[pl_random_below(random, PL_MIN(search->num_good, GOOD_RECIPES))];
        recipe->style = pl_one_in(random, 2) ? style : recipe->style;
    }
    recipe->layout_seed = pl_random_next(random);
    recipe->value_seed = pl_random_next(random);
    recipe->overlaps =
        search->may_overlap && share >= overlap_share && search->result.tally.compared;
}

static void start_counting(Search *search)
{
    PlTally *tally = &search->result.tally;
    *tally = (PlTally){.compared = tally->overlapping, .overlapping = tally->overlapping};
    search->is_counting = true;
    search->attempts = search->work = search->work_shown = 0;
    search->fuel = FIRST_FUEL;
    search->result.recipe = (PlRecipe){.style = PL_STYLE_COUNTED};
}

static void finish(Search *search, bool has_tried_all)
{
    PlSearchResult *result = &search->result;
    result->end = PL_SEARCH_DONE;
    result->is_exhaustive = has_tried_all && !search->may_overlap && !result->has_stand_ins &&
                            !result->tally.cut && !result->tally.ambiguous;
}

/* Sets the next recipe, or ends the search. */
static void advance(Search *search)
{
    double share = share_done(search);
    if (search->work - search->work_shown > PROGRESS_WORK && search->plan->options->progress) {
        search->plan->options->progress(search->programs->kernels[PL_BEFORE]->name,
                                        PL_MIN(share, 0.99));
        search->work_shown = search->work;
    }
    if (share >= 1 && can_count(search)) {
        start_counting(search);
    } else if (share >= 1 && search->attempts) {
        finish(search, search->is_counting || search->space == 1);
        return;
    }
    if (search->is_counting)
        search->result.recipe.value_seed = search->attempts;
    else if (!search->growths)
        draw_recipe(search, share);
    if (search->is_counting && (double)search->work > 2.0 * MOST_COUNTED_WORK * search->effort)
        finish(search, false);
    search->attempts++;
}

/* Learning from a trial */

static void note_cut(Search *search, int64_t numbers)
{
    PlTally *tally = &search->result.tally;
    tally->cut++;
    search->fuel /= 2;
    bool is_hopeless =
        tally->cut >= CUTS_BEFORE_HEAVY || numbers > LARGE_INPUT || search->space == 1;
    if (!tally->compared && is_hopeless && !search->is_counting)
        search->result.end = search->programs->are_heavy ? PL_SEARCH_DONE : PL_SEARCH_TOO_HEAVY;
}

static void count(Search *search, PlTrialResult result, int64_t numbers)
{
    PlTally *tally = &search->result.tally;
    tally->compared += result <= PL_TRIAL_DIFFERS;
    tally->overlapping += result <= PL_TRIAL_DIFFERS && search->result.recipe.overlaps;
    tally->both_fail += result == PL_TRIAL_BOTH_FAIL;
    tally->undefined += result == PL_TRIAL_UNDEFINED;
    tally->ambiguous += result == PL_TRIAL_AMBIGUOUS;
    if (result == PL_TRIAL_CUT)
        note_cut(search, numbers);
    if (result == PL_TRIAL_DIFFERS)
        search->result.end = PL_SEARCH_DIFFERS;
    if (result == PL_TRIAL_SAME && !search->is_counting)
        search->good[search->num_good++ % GOOD_RECIPES] = search->result.recipe;
}

static void excuse(Search *search, const char *text, PlLoc loc)
{
    snprintf(search->result.excuse, PL_NOTE_BYTES, "%s", text);
    search->result.excuse_loc = loc;
}

/* Tries the same recipe again with a larger dimension, for as long as that has tended to help. */
static void consider_growing(Search *search, const PlInput *input, const PlFault *fault)
{
    bool has_grown = search->growths;
    bool is_promising =
        search->growths < MOST_GROWTHS && search->grown_in_vain < 8 + 2 * search->grown_valid;
    if (fault && is_promising &&
        pl_recipe_grow(search->plan, &search->result.recipe, input, fault,
                       search->growths >= CAREFUL_GROWTHS)) {
        search->growths++;
        return;
    }
    search->growths = 0;
    search->grown_valid += has_grown && !fault;
    search->grown_in_vain += has_grown && fault;
}

static void collect_coverage(Search *search, uint8_t *const *reached, bool is_compared)
{
    for (uint32_t i = 0; i < search->num_unreached;) {
        PlWatched watched = search->watched[i];
        uint8_t *mark = &reached[watched.side][watched.block];
        if (*mark && is_compared) {
            search->watched[i] = search->watched[--search->num_unreached];
            search->watched[search->num_unreached] = (PlWatched){watched.side, watched.block, true};
            continue;
        }
        *mark = 0;
        i++;
    }
}

/* In the child */

typedef struct Runner {
    Search *search;
    PlTrial trial;
    PlInput input;
    uint8_t *reached[PL_SIDES];
    /* The hashes of the small inputs so far. */
    PlMap tried;
} Runner;

static bool is_repeat(Runner *runner)
{
    const PlArguments *arguments = runner->input.arguments;
    if (runner->search->is_counting || runner->search->growths ||
        arguments->bytes > REMEMBERED_BYTES)
        return false;
    uint64_t hash = pl_hash_bytes(runner->search->result.has_stand_ins ? runner->input.seed : 0,
                                  arguments->memory, arguments->bytes);
    PL_EACH (i, arguments->types) {
        const PlArray *array = arguments->arrays[i];
        hash = pl_hash_mix(pl_hash_mix(hash, array->offset), array->data - arguments->memory);
        PL_EACH (dim, array->shape)
            hash = pl_hash_mix(pl_hash_mix(hash, array->shape.data[dim]), array->strides.data[dim]);
    }
    const void *key = (const void *)(uintptr_t)(hash | 1);
    bool is_known = pl_map_get(&runner->tried, key);
    pl_map_set(&runner->tried, key, key);
    return is_known;
}

static void learn(Runner *runner, PlTrialResult result)
{
    Search *search = runner->search;
    const PlTrial *trial = &runner->trial;
    const PlCall *call = trial->calls[PL_BEFORE];
    const PlFault *fault = call && result >= PL_TRIAL_UNDEFINED ? pl_call_fault(call) : NULL;
    if (fault && !search->result.excuse[0])
        excuse(search, pl_fault_text(fault), pl_fault_loc(fault->site));
    if (!search->is_counting && result != PL_TRIAL_DIFFERS)
        consider_growing(search, &runner->input, fault);
    if (result == PL_TRIAL_SAME && !search->num_good)
        search->typical_fuel = trial->fuel[PL_BEFORE];
    collect_coverage(search, runner->reached, result <= PL_TRIAL_DIFFERS);
    search->result.has_stand_ins |= pl_jit_called_stand_in(search->programs->jits[PL_BEFORE]);
    search->result.skips_races |= call && pl_call_events(call) & PL_EVENT_RACES_SKIPPED;
}

static void try_recipe(Runner *runner)
{
    Search *search = runner->search;
    if (!pl_input_make(search->plan, &search->result.recipe, &runner->input)) {
        excuse(search, "there is no room for its arguments", (PlLoc){0});
        search->growths = 0;
        search->result.tally.cut++;
        return;
    }
    if (is_repeat(runner))
        return;
    int64_t numbers = search->is_counting ? 0 : pl_input_count(&runner->input);
    search->result.fuel = fuel_for(search, numbers);
    search->result.cost = TRIAL_WORK + 2 * numbers + (int64_t)search->plan->num_ops / OPS_PER_WORK;
    PlTrialResult result = pl_trial_run(&runner->trial, &runner->input, search->result.fuel);
    search->result.cost += runner->trial.fuel[PL_BEFORE] + runner->trial.fuel[PL_AFTER];
    /* The few inputs that burn much fuel in vain must not use up the budget. */
    bool is_excused =
        result == PL_TRIAL_CUT && search->result.fuel == search->fuel && !search->is_counting;
    search->work += is_excused ? TRIAL_WORK : search->result.cost;
    if (!search->result.tally.compared)
        search->last_cost = search->result.cost;
    learn(runner, result);
    count(search, result, numbers);
}

static void run_search(PlChild *child, Search *search)
{
    Runner runner = {search, {search->plan, search->programs, child, &search->result.log}};
    for (int side = PL_BEFORE; side < PL_SIDES; side++)
        runner.reached[side] = pl_jit_coverage(search->programs->jits[side]).reached;
    collect_coverage(search, runner.reached, false);
    pl_trial_begin(&runner.trial);
    while (search->result.end == PL_SEARCH_RUNNING) {
        PL_SCRATCH_SCOPE;
        advance(search);
        if (search->result.end == PL_SEARCH_RUNNING)
            try_recipe(&runner);
    }
    pl_trial_end(&runner.trial);
    pl_arguments_destroy(runner.input.arguments);
    pl_map_free(&runner.tried);
}

static size_t search_bytes(uint32_t num_watched)
{
    return pl_round_up(sizeof(Search) + num_watched * sizeof(PlWatched), _Alignof(Search));
}

static Search *next_search(Search *search)
{
    return (Search *)((char *)search + search_bytes(search->num_watched));
}

/* Searches lie end to end, and the last has no plan. */
static Search *first_running(Search *search)
{
    while (search->result.end != PL_SEARCH_RUNNING)
        search = next_search(search);
    return search->plan ? search : NULL;
}

static void run_searches(PlChild *child, void *state)
{
    for (Search *search = state; (search = first_running(search));)
        run_search(child, search);
}

/* In the parent */

static void note_crash(Search *search, PlOutcome outcome)
{
    PL_SCRATCH_SCOPE;
    if (outcome.ending == PL_END_SYSTEM_ERROR) {
        pl_error(search->plan->ctx, (PlLoc){0}, "the check %s", pl_outcome_text(outcome));
        search->result.end = PL_SEARCH_FAILED;
        return;
    }
    PlTrialResult result = pl_trial_judge_ending(&search->result.log, outcome);
    if (result != PL_TRIAL_DIFFERS)
        excuse(search, pl_scratch_format("it %s", pl_outcome_text(outcome)), (PlLoc){0});
    search->result.log.side = PL_SIDES;
    search->growths = 0;
    count(search, result, 0);
    if (result != PL_TRIAL_DIFFERS &&
        (outcome.ending == PL_END_TIMEOUT || ++search->crashes == MOST_CRASHES))
        finish(search, false);
}

static void start_search(Search *search, const PlSearchJob *job)
{
    const PlPlan *plan = job->plan;
    int64_t bits = pl_input_bits(plan);
    uint64_t pairs = pl_plan_count_sharing(plan);
    *search = (Search){plan,
                       &job->programs,
                       .result.log.side = PL_SIDES,
                       .random = {plan->options->seed},
                       .effort = plan->options->effort > 0 ? plan->options->effort : 1,
                       .may_overlap = pairs != 0,
                       .space = bits <= MOST_COUNTED_BITS ? UINT64_C(1) << bits : 0,
                       .enough_inputs = ENOUGH_INPUTS + INPUTS_PER_PAIR * PL_MIN(pairs, MOST_PAIRS),
                       .fuel = USUAL_FUEL,
                       .num_watched = job->watched.len,
                       .num_unreached = job->watched.len};
    PL_EACH (i, job->watched)
        search->watched[i] = job->watched.data[i];
}

void pl_search(PlSearchJob *jobs, size_t num_jobs)
{
    size_t bytes = search_bytes(0);
    for (size_t i = 0; i < num_jobs; i++)
        bytes += search_bytes(jobs[i].watched.len);
    Search *all = pl_alloc(1, bytes), *search = all;
    for (size_t i = 0; i < num_jobs; i++, search = next_search(search))
        start_search(search, &jobs[i]);
    while (first_running(all)) {
        PL_AUTO_BUF PlBuf stray_output = {0};
        PlOutcome outcome = pl_child_run(
            &(PlChildSpec){run_searches, all, bytes, all->plan->options->limits, &stray_output});
        search = first_running(all);
        if (search)
            note_crash(search, outcome);
        if (search && search->result.end == PL_SEARCH_FAILED)
            break;
    }
    search = all;
    for (size_t i = 0; i < num_jobs; i++, search = next_search(search)) {
        PL_EACH (j, jobs[i].watched)
            jobs[i].watched.data[j] = search->watched[j];
        jobs[i].result = search->result;
    }
    free(all);
}
