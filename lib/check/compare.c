/* Whether what the program after left behind refines what the program before did. */
#include "check/trial.h"
#include "exec/globals.h"
#include "exec/numbers.h"
#include "support/float.h"
#include "support/wide.h"

#include <math.h>

enum { MOST_POISONED_NUMBERS = 1 << 26 };

/* Outputs that may be rounded differently are compared only on inputs within these magnitudes, as
 * others can magnify one rounding without limit. */
static const double least_moderate = 1e-15, most_moderate_float = 4,
                    most_moderate_integer = 1 << 17;

/* Numbers */

static bool is_moderate(const PlLeeway *leeway, PlType *type, PlWide number)
{
    if (type->kind != PL_TYPE_FLOAT)
        return !leeway->may_round || fabs((double)pl_wide_to_int(number)) <= most_moderate_integer;
    double size = fabs(pl_float_to_double(type->float_kind, number));
    return size == 0 || (size >= least_moderate &&
                         size <= (leeway->may_round ? most_moderate_float : 1 / least_moderate));
}

bool pl_trial_is_moderate(const PlTrial *trial)
{
    const PlArguments *arguments = trial->input->arguments;
    PL_EACH (i, arguments->types) {
        const PlArgumentWord *pin = trial->plan->parameters.data[i].pin;
        PlNumbers numbers = pl_numbers_of(arguments->arrays[i]);
        for (int64_t at = 0; at < numbers.count && !(pin && pin->values); at++)
            if (!is_moderate(&trial->plan->leeway, numbers.layout.number,
                             pl_numbers_get(&numbers, at)))
                return false;
    }
    return true;
}

static bool are_within_ulps(PlFloatKind kind, PlWide a, PlWide b, uint64_t ulps)
{
    /* Magnitudes are ordered as their bits are. */
    uint32_t width = PL_MAX(a.width, 64) + 1;
    PlWide x = pl_wide_resize(pl_float_with_sign(kind, a, false), width, false);
    PlWide y = pl_wide_resize(pl_float_with_sign(kind, b, false), width, false);
    bool have_one_sign = pl_float_is_negative(kind, a) == pl_float_is_negative(kind, b);
    PlWide distance = have_one_sign ? pl_wide_abs(pl_wide_sub(x, y)) : pl_wide_add(x, y);
    return ulps && pl_wide_compare(distance, pl_wide_from_uint(width, ulps), false) <= 0;
}

bool pl_are_close(const PlLeeway *leeway, bool is_loose, double a, double b, double slack)
{
    if (is_loose && ((leeway->assumes_finite && !isfinite(a)) ||
                     (leeway->ignores_zero_signs && a == 0 && b == 0)))
        return true;
    PlTolerance tolerance = leeway->tolerance;
    if (pl_tolerance_is_exact(tolerance) || (leeway->is_implied && !is_loose) || !isfinite(a) ||
        !isfinite(b))
        return false;
    /* Wider floats may differ although their doubles do not. */
    return tolerance.absolute + tolerance.relative + slack > 0 &&
           fabs(a - b) <= tolerance.absolute + (tolerance.relative + slack) * fabs(a);
}

static bool numbers_match(const PlLeeway *leeway, bool is_loose, PlType *type, PlWide a, PlWide b)
{
    if (pl_wide_eq(a, b))
        return true;
    if (type->kind != PL_TYPE_FLOAT)
        return false;
    double x = pl_float_to_double(type->float_kind, a), y = pl_float_to_double(type->float_kind, b);
    return (isnan(x) && isnan(y)) || pl_are_close(leeway, is_loose, x, y, 0) ||
           (isfinite(x) && isfinite(y) &&
            are_within_ulps(type->float_kind, a, b, leeway->tolerance.ulps));
}

/* Arrays */

typedef struct Output {
    PlDifference kind;
    /* Its position, or a global's name. */
    uint32_t index;
    PlStr name;
    const PlArray *arrays[PL_SIDES];
    bool is_loose;
} Output;

static const char *name_of(const Output *output)
{
    if (output->kind == PL_DIFFERS_IN_GLOBAL)
        return pl_scratch_format("@%.*s", PL_FMT(output->name));
    return pl_scratch_format("%s %u", output->kind == PL_DIFFERS_IN_RESULT ? "result" : "argument",
                             output->index);
}

static const char *number_text(const PlTrial *trial, const Output *output, int side,
                               int64_t position)
{
    const PlArray *array = output->arrays[side];
    if (pl_call_is_poison(trial->calls[side], array, position))
        return "poison";
    PL_AUTO_BUF PlBuf text = {0};
    pl_number_print(&text, pl_number_type(array->element), pl_array_get(array, position));
    return pl_scratch_cstr(pl_buf_str(&text));
}

static PlTrialResult report_elements(PlTrial *trial, const Output *output, PlMismatch mismatch)
{
    PL_AUTO_BUF PlBuf at = {0};
    pl_array_print_position(&at, output->arrays[PL_BEFORE], mismatch.first);
    pl_trial_differs(
        trial->log, output->kind,
        pl_scratch_format("%s%s%s", name_of(output), at.len ? " at " : "", pl_buf_cstr(&at)),
        number_text(trial, output, PL_BEFORE, mismatch.first),
        number_text(trial, output, PL_AFTER, mismatch.first));
    trial->log->discrepancy.global = output->name.data;
    trial->log->discrepancy.num_differing = mismatch.count;
    trial->log->discrepancy.num_elements = pl_array_count(output->arrays[PL_BEFORE]);
    return PL_TRIAL_DIFFERS;
}

static bool has_same_bytes(const PlNumbers *a, const PlNumbers *b)
{
    return a->packed && b->packed &&
           memcmp(a->packed, b->packed, a->count * (a->layout.lane_bits / 8)) == 0;
}

static bool is_absurd(const PlArray *array, bool may_leave_allocation)
{
    PL_EACH (dim, array->shape)
        if (array->shape.data[dim] < 0)
            return true;
    return may_leave_allocation && (uint64_t)pl_array_count(array) > MOST_POISONED_NUMBERS;
}

static PlTrialResult compare_output(PlTrial *trial, const Output *output)
{
    const PlArray *before = output->arrays[PL_BEFORE], *after = output->arrays[PL_AFTER];
    if (!PL_LIST_EQ(before->shape, after->shape))
        return pl_trial_differs(trial->log, output->kind,
                                pl_scratch_format("the shape of %s", name_of(output)),
                                pl_shape_text(before->shape), pl_shape_text(after->shape));
    bool poisons_before = pl_call_may_hold_poison(trial->calls[PL_BEFORE], before);
    /* A view can be given sizes that no memory has. */
    if (output->kind == PL_DIFFERS_IN_RESULT && is_absurd(before, poisons_before))
        return PL_TRIAL_UNDEFINED;
    bool poisons_after = pl_call_may_hold_poison(trial->calls[PL_AFTER], after);
    PlNumbers a = pl_numbers_of(before), b = pl_numbers_of(after);
    if (!poisons_before && !poisons_after && has_same_bytes(&a, &b))
        return PL_TRIAL_SAME;
    const PlLeeway *leeway = &trial->plan->leeway;
    PlMismatch mismatch = {0};
    for (int64_t i = 0; i < a.count; i++) {
        PL_SCRATCH_SCOPE;
        if (poisons_before && pl_call_is_poison(trial->calls[PL_BEFORE], before, i))
            continue;
        bool matches = !(poisons_after && pl_call_is_poison(trial->calls[PL_AFTER], after, i)) &&
                       numbers_match(leeway, output->is_loose, a.layout.number,
                                     pl_numbers_get(&a, i), pl_numbers_get(&b, i));
        if (!matches && mismatch.count++ == 0)
            mismatch.first = i;
    }
    if (!mismatch.count)
        return PL_TRIAL_SAME;
    if (output->is_loose && leeway->assumes_finite && !pl_trial_is_moderate(trial))
        return PL_TRIAL_AMBIGUOUS;
    return report_elements(trial, output, mismatch);
}

static PlTrialResult compare_global(PlTrial *trial, PlGlobal global)
{
    PlArray arrays[PL_SIDES];
    for (int side = PL_BEFORE; side < PL_SIDES; side++)
        if (!pl_jit_view_global(trial->programs->jits[side], global.name, global.type,
                                &arrays[side]))
            return PL_TRIAL_SAME;
    return compare_output(
        trial, &(Output){PL_DIFFERS_IN_GLOBAL, 0, global.name, {&arrays[0], &arrays[1]}, true});
}

/* What lies between a strided argument's elements is its caller's. It destroys the copy after. */
static PlTrialResult compare_gaps(PlTrial *trial)
{
    PlArguments *before = trial->copies[PL_BEFORE], *after = trial->copies[PL_AFTER];
    bool has_gaps = false;
    PL_EACH (i, before->types) {
        const PlArray *array = before->arrays[i];
        PlElementLayout layout = pl_element_layout(array->element);
        if (!pl_type_is_memref(before->types.data[i]))
            continue;
        if (layout.lanes * layout.lane_bits != layout.row_bytes * 8)
            return PL_TRIAL_SAME; /* Padding may hold anything. */
        has_gaps |= array->offset || !pl_numbers_of(array).packed;
    }
    if (!has_gaps)
        return PL_TRIAL_SAME;
    PL_EACH (i, before->types)
        pl_array_copy(after->arrays[i], before->arrays[i]);
    const char *original = trial->input->arguments->memory;
    for (size_t i = 0; i < before->bytes; i++)
        if (before->memory[i] != after->memory[i] && before->memory[i] == original[i])
            return pl_trial_differs(trial->log, PL_DIFFERS_IN_ARGUMENT,
                                    "memory between the arguments' elements", "unchanged",
                                    "overwritten");
    return PL_TRIAL_SAME;
}

/* Everything */

static bool has_loose_argument(const PlPlan *plan)
{
    return memchr(plan->leeway.is_loose_argument, true, plan->parameters.len);
}

/* Returns whether to stop. */
static bool merge(PlTrialResult *result, PlTrialResult part)
{
    if (part != PL_TRIAL_SAME)
        *result = part;
    return part == PL_TRIAL_DIFFERS;
}

PlTrialResult pl_trial_compare(PlTrial *trial, bool have_returned)
{
    const PlPlan *plan = trial->plan;
    PlTrialResult result = have_returned ? PL_TRIAL_SAME : PL_TRIAL_BOTH_FAIL;
    /* Text comes first, as another call to a stand-in changes all that follows. */
    if (merge(&result, pl_trial_compare_text(trial)) || !have_returned)
        return result;
    bool is_all_loose = pl_input_overlaps(trial->input) && has_loose_argument(plan);
    PL_EACH (i, plan->type->results) {
        Output output = {PL_DIFFERS_IN_RESULT, i,
                         .is_loose = is_all_loose || plan->leeway.is_loose_result[i]};
        for (int side = PL_BEFORE; side < PL_SIDES; side++)
            output.arrays[side] = pl_call_result(trial->calls[side], i);
        if (merge(&result, compare_output(trial, &output)))
            return result;
    }
    bool has_memrefs = false;
    PL_EACH (i, plan->type->inputs) {
        if (!pl_type_is_memref(plan->type->inputs.data[i]) || plan->parameters.data[i].is_tensor)
            continue;
        has_memrefs = true;
        Output output = {PL_DIFFERS_IN_ARGUMENT, i,
                         .is_loose = is_all_loose || plan->leeway.is_loose_argument[i]};
        for (int side = PL_BEFORE; side < PL_SIDES; side++)
            output.arrays[side] = trial->copies[side]->arrays[i];
        if (merge(&result, compare_output(trial, &output)))
            return result;
    }
    PL_EACH (i, plan->globals)
        if (merge(&result, compare_global(trial, plan->globals.data[i])))
            return result;
    if (has_memrefs)
        merge(&result, compare_gaps(trial));
    return result;
}
