/* Simplifies a witness, one try at a time. The child records only whether each try still differed.
 * From those answers a new child goes on after a crash, and the parent rebuilds the result. */
#include "check/search.h"
#include "exec/numbers.h"
#include "support/float.h"
#include "support/wide.h"

#include <math.h>

enum { MOST_TRIES = 1024, MOST_WORK = 6000000, MOST_CRASHES = 200, SIZE_ROUNDS = 12 };

typedef struct Record {
    const PlPlan *plan;
    const PlPrograms *programs;
    const PlInput *original;
    int64_t fuel;
    uint32_t limit, count;
    bool answers[MOST_TRIES];
    PlTrialLog log;
} Record;

typedef struct Shrinker {
    Record *record;
    /* NULL in the parent. */
    PlTrial *trial;
    uint32_t tries;
    PlInput input;
} Shrinker;

static bool is_spent(const Shrinker *shrinker)
{
    return shrinker->tries >= (shrinker->trial ? shrinker->record->limit : shrinker->record->count);
}

/* Keeps `candidate` if it differs too, and otherwise destroys it. */
static bool try(Shrinker *shrinker, PlArguments *candidate)
{
    Record *record = shrinker->record;
    bool differs = false;
    if (candidate && !is_spent(shrinker)) {
        if (shrinker->tries == record->count) {
            PlInput input = {candidate, shrinker->input.seed};
            record->answers[record->count] =
                pl_trial_run(shrinker->trial, &input, record->fuel) == PL_TRIAL_DIFFERS;
            record->count++;
            /* Nothing more is worth the wait. */
            if (record->log.discrepancy.is_endless)
                record->limit = record->count;
        }
        differs = record->answers[shrinker->tries++];
    }
    pl_arguments_destroy(differs ? shrinker->input.arguments : candidate);
    if (differs)
        shrinker->input.arguments = candidate;
    return differs;
}

static bool is_pinned(const Shrinker *shrinker, uint32_t index)
{
    return shrinker->record->plan->parameters.data[index].pin;
}

/* Placements */

static PlPlacement *copy_placements(const Shrinker *shrinker)
{
    const PlArguments *arguments = shrinker->input.arguments;
    PlPlacement *copies = PL_SCRATCH(PlPlacement, arguments->types.len);
    PL_EACH (i, arguments->types) {
        copies[i] = arguments->placements[i];
        copies[i].shape = (PlInts){0};
        PL_EXTEND(copies[i].shape, arguments->placements[i].shape);
    }
    return copies;
}

/* The leading numbers of the current input, placed anew. */
static PlArguments *rearrange(const Shrinker *shrinker, const PlPlacement *placements)
{
    const PlArguments *old = shrinker->input.arguments;
    PlArguments *moved = is_spent(shrinker) ? NULL : pl_arguments_create(old->types, placements);
    for (uint32_t i = 0; moved && i < old->types.len; i++) {
        PlArray corner = *old->arrays[i];
        if (!corner.map)
            corner.shape = placements[i].shape;
        pl_array_copy(moved->arrays[i], &corner);
    }
    return moved;
}

static void simplify_placement(Shrinker *shrinker, uint32_t index)
{
    enum { APART, DENSE, NO_OFFSET, NO_SHIFT, STEPS };
    for (int step = 0; step < STEPS && !is_pinned(shrinker, index); step++) {
        PL_SCRATCH_SCOPE;
        PlPlacement *placements = copy_placements(shrinker), *placement = &placements[index];
        placement->is_guest &= step != APART;
        placement->strides = step == DENSE ? (PlInts){0} : placement->strides;
        placement->offset = step == NO_OFFSET ? 0 : placement->offset;
        placement->shift = step == NO_SHIFT ? 0 : placement->shift;
        if (!pl_arguments_are_placed(shrinker->input.arguments, placements))
            try(shrinker, rearrange(shrinker, placements));
    }
}

static bool is_free_dim(const Shrinker *shrinker, uint32_t index, uint32_t dim)
{
    const PlPlan *plan = shrinker->record->plan;
    return plan->sizes.data[plan->parameters.data[index].sizes.start + dim].fixed == PL_DYNAMIC;
}

/* Changes one dimension, or with it each dimension and integer that has the same value. */
static bool try_size(Shrinker *shrinker, uint32_t index, uint32_t dim, int64_t size, bool is_shared)
{
    PL_SCRATCH_SCOPE;
    PlTypes types = shrinker->input.arguments->types;
    PlPlacement *placements = copy_placements(shrinker);
    int64_t old = placements[index].shape.data[dim];
    placements[index].shape.data[dim] = size;
    for (uint32_t i = 0; is_shared && i < types.len; i++)
        PL_EACH (other, placements[i].shape)
            if (placements[i].shape.data[other] == old && is_free_dim(shrinker, i, other))
                placements[i].shape.data[other] = size;
    PlArguments *candidate = rearrange(shrinker, placements);
    for (uint32_t i = 0; candidate && is_shared && i < types.len; i++)
        if (pl_type_is_int_or_index(types.data[i]) && !is_pinned(shrinker, i) &&
            pl_wide_is(pl_array_get(candidate->arrays[i], 0), old))
            pl_array_set(candidate->arrays[i], 0, pl_wide_from_int(types.data[i]->width, size));
    return try(shrinker, candidate);
}

static bool shrink_dim(Shrinker *shrinker, uint32_t index, uint32_t dim)
{
    int64_t size = shrinker->input.arguments->placements[index].shape.data[dim], tried = 0;
    const int64_t smaller[] = {1, 2, 3, size / 2, size - size / 4, size - 1};
    for (size_t i = 0; i < PL_COUNT(smaller); i++) {
        if (smaller[i] <= tried || smaller[i] >= size)
            continue;
        tried = smaller[i];
        if (try_size(shrinker, index, dim, tried, true) ||
            try_size(shrinker, index, dim, tried, false))
            return true;
    }
    return false;
}

static void shrink_shapes(Shrinker *shrinker)
{
    bool has_shrunk = true;
    for (int round = 0; round < SIZE_ROUNDS && has_shrunk; round++) {
        has_shrunk = false;
        PL_EACH (i, shrinker->record->plan->parameters)
            PL_EACH (dim, shrinker->input.arguments->placements[i].shape)
                has_shrunk |= is_free_dim(shrinker, i, dim) && shrink_dim(shrinker, i, dim);
    }
}

/* Numbers */

/* Sets a run of numbers to `value`. True if they now have it. */
static bool try_numbers(Shrinker *shrinker, uint32_t index, int64_t start, int64_t end,
                        PlWide value)
{
    PlNumbers numbers = pl_numbers_of(shrinker->input.arguments->arrays[index]);
    while (start < end && pl_wide_eq(pl_numbers_get(&numbers, start), value))
        start++;
    if (start == end || is_spent(shrinker))
        return start == end;
    PlArguments *candidate = pl_arguments_clone(shrinker->input.arguments);
    if (!candidate)
        return false;
    numbers = pl_numbers_of(candidate->arrays[index]);
    for (int64_t i = start; i < end; i++)
        pl_numbers_set(&numbers, i, value);
    return try(shrinker, candidate);
}

static PlWide whole_number(PlType *type, int64_t value)
{
    return type->kind == PL_TYPE_FLOAT ? pl_float_from_double(type->float_kind, (double)value)
                                       : pl_wide_from_int(type->width, value);
}

static void zero_runs(Shrinker *shrinker, uint32_t index, int64_t start, int64_t end, PlWide zero)
{
    if (is_spent(shrinker) || try_numbers(shrinker, index, start, end, zero) || end - start == 1)
        return;
    zero_runs(shrinker, index, start + (end - start) / 2, end, zero);
    zero_runs(shrinker, index, start, start + (end - start) / 2, zero);
}

static void simplify_number(Shrinker *shrinker, uint32_t index, int64_t at)
{
    PL_SCRATCH_SCOPE;
    static const int64_t simple[] = {0, 1, 2, -1, 3};
    PlType *type = pl_number_type(shrinker->input.arguments->types.data[index]);
    for (size_t i = 0; i < PL_COUNT(simple); i++)
        if (try_numbers(shrinker, index, at, at + 1, whole_number(type, simple[i])))
            return;
    PlWide value = pl_array_get(shrinker->input.arguments->arrays[index], at);
    if (type->kind != PL_TYPE_FLOAT) {
        for (PlWide half = pl_wide_shr(value, 1, true);
             !pl_wide_eq(half, value) && try_numbers(shrinker, index, at, at + 1, half);
             half = pl_wide_shr(half, 1, true))
            value = half;
        return;
    }
    double exact = pl_float_to_double(type->float_kind, value);
    for (int digits = 0; digits <= 2 && isfinite(exact); digits++) {
        double rounded = round(exact * pow(10, digits)) / pow(10, digits);
        if (try_numbers(shrinker, index, at, at + 1,
                        pl_float_from_double(type->float_kind, rounded)))
            return;
    }
}

static int64_t free_numbers(const Shrinker *shrinker, uint32_t index)
{
    const PlArgumentWord *pin = shrinker->record->plan->parameters.data[index].pin;
    return pin && pin->values ? 0 : pl_array_count(shrinker->input.arguments->arrays[index]);
}

static void shrink_numbers(Shrinker *shrinker)
{
    PlTypes types = shrinker->input.arguments->types;
    PL_EACH (i, types)
        if (free_numbers(shrinker, i))
            zero_runs(shrinker, i, 0, free_numbers(shrinker, i),
                      whole_number(pl_number_type(types.data[i]), 0));
    PL_EACH (i, types)
        for (int64_t at = 0, count = free_numbers(shrinker, i); at < count && !is_spent(shrinker);
             at++)
            simplify_number(shrinker, i, at);
}

static PlArguments *shrink(Record *record, PlTrial *trial)
{
    PL_SCRATCH_SCOPE;
    Shrinker shrinker = {
        record, trial,
        .input = {pl_arguments_clone(record->original->arguments), record->original->seed}};
    if (!shrinker.input.arguments)
        return NULL;
    PL_EACH (i, record->plan->parameters)
        simplify_placement(&shrinker, i);
    shrink_shapes(&shrinker);
    shrink_numbers(&shrinker);
    shrink_shapes(&shrinker);
    return shrinker.input.arguments;
}

static void shrink_in_child(PlChild *child, void *state)
{
    Record *record = state;
    PlTrial trial = {record->plan, record->programs, child, &record->log};
    pl_trial_begin(&trial);
    shrink(record, &trial);
}

/* The tries that the work allows, and at least those that tell whether the overlap matters. */
static uint32_t affordable_tries(const PlSearchResult *found, const PlInput *input)
{
    uint32_t guests = 0;
    PL_EACH (i, input->arguments->types)
        guests += input->arguments->placements[i].is_guest;
    return (uint32_t)PL_MIN(PL_MAX(MOST_WORK / found->cost, guests), MOST_TRIES);
}

void pl_shrink(const PlPlan *plan, const PlPrograms *programs, PlSearchResult *found,
               PlInput *input)
{
    Record record = {plan,
                     programs,
                     input,
                     PL_MIN(found->fuel, 4 * found->cost),
                     affordable_tries(found, input),
                     .log = found->log};
    for (int crashes = 0; crashes < MOST_CRASHES && record.count < record.limit &&
                          !record.log.discrepancy.is_endless;
         crashes++) {
        PL_SCRATCH_SCOPE;
        PL_AUTO_BUF PlBuf stray_output = {0};
        record.log.side = PL_SIDES;
        PlOutcome outcome = pl_child_run(&(PlChildSpec){shrink_in_child, &record, sizeof record,
                                                        plan->options->limits, &stray_output});
        if (outcome.ending == PL_END_RETURNED || record.log.side == PL_SIDES)
            break;
        record.answers[record.count++] =
            pl_trial_judge_ending(&record.log, outcome) == PL_TRIAL_DIFFERS;
    }
    PlArguments *smaller = record.count ? shrink(&record, NULL) : NULL;
    if (!smaller)
        return;
    pl_arguments_destroy(input->arguments);
    input->arguments = smaller;
    found->log = record.log;
}
