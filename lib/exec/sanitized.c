/* Running sanitized code, and reading what it found. */
#include "exec/call.h"
#include "exec/numbers.h"
#include "exec/raw_memref.h"

#include <stdlib.h>

/* Half of the usual stack. */
enum { FUELLED_STACK_BYTES = 4 << 20 };

PlStatus pl_sanitized_lower(PlSanitized *sanitized, PlModule *module, const PlJitOptions *options)
{
    return pl_sanitize(pl_module_op(module),
                       &(PlSanitizeOptions){&sanitized->state.shared,
                                            options->coverage ? &sanitized->coverage : NULL,
                                            options->compile.level > 0});
}

void pl_sanitized_destroy(PlSanitized *sanitized)
{
    if (!sanitized)
        return;
    pl_san_release(&sanitized->state);
    pl_vec_free(&sanitized->coverage.blocks);
    pl_vec_free(&sanitized->leaks);
    free(sanitized->coverage.reached);
    free(sanitized);
}

void pl_jit_set_budget(PlJit *jit, PlRunBudget budget)
{
    if (pl_jit_sanitized(jit))
        pl_jit_sanitized(jit)->state.budget = budget;
}

void pl_jit_keep_globals(PlJit *jit, bool keeps)
{
    if (pl_jit_sanitized(jit))
        pl_jit_sanitized(jit)->state.keeps_globals = keeps;
}

/* Running */

static int64_t initial_fuel(const PlSanitizer *s)
{
    return s->budget.fuel > 0 ? s->budget.fuel : INT64_MAX;
}

/* The lanes of a value once it is lowered. */
static size_t lowered_lanes(PlType *type)
{
    if (pl_type_is_memref(type))
        return type->kind == PL_TYPE_MEMREF ? 3 + 2 * type->shape.len : 2;
    return type->kind == PL_TYPE_VECTOR ? pl_shape_count(type->shape)
                                        : 1 + (type->kind == PL_TYPE_COMPLEX);
}

/* Where the poison of result `index` starts. */
static size_t first_lane(const PlKernel *kernel, uint32_t index)
{
    size_t lane = 0;
    for (uint32_t i = 0; i < index; i++)
        lane += lowered_lanes(kernel->results.data[i]);
    return PL_MIN(lane, PL_SAN_MAX_PASSED_LANES);
}

static void prepare(PlSanitized *sanitized, const PlCall *call)
{
    const PlKernel *kernel = &call->compiled->kernel;
    PlSanitizer *s = &sanitized->state;
    pl_san_reset(s, true);
    PL_EACH (i, kernel->inputs)
        if (call->buffers[i].low)
            pl_san_borrow(s, call->buffers[i].low, call->buffers[i].high);
    memset(s->shared.results, 0, sanitized->result_lanes);
    sanitized->result_lanes = first_lane(kernel, kernel->results.len);
    sanitized->has_leaks_listed = false;
    s->fault.kind = PL_FAULT_NONE;
    s->shared.events = 0;
    s->shared.fuel = initial_fuel(s);
    s->stack_limit =
        s->budget.fuel ? (uintptr_t)__builtin_frame_address(0) - FUELLED_STACK_BYTES : 0;
}

bool pl_sanitized_run(PlCall *call)
{
    PlSanitizer *s = &call->compiled->sanitized->state;
    jmp_buf guard;
    s->guard = &guard;
    if (_setjmp(guard) == 0) {
        prepare(call->compiled->sanitized, call);
        ffi_call(&call->cif, call->compiled->wrapper, NULL, call->values);
    }
    s->guard = NULL;
    return s->fault.kind == PL_FAULT_NONE;
}

const PlFault *pl_call_fault(const PlCall *call)
{
    const PlSanitized *sanitized = call->compiled->sanitized;
    return sanitized && sanitized->state.fault.kind ? &sanitized->state.fault : NULL;
}

uint32_t pl_call_events(const PlCall *call)
{
    return call->compiled->sanitized ? call->compiled->sanitized->state.shared.events : 0;
}

int64_t pl_call_fuel_used(const PlCall *call)
{
    const PlSanitized *sanitized = call->compiled->sanitized;
    return sanitized ? initial_fuel(&sanitized->state) - PL_MAX(sanitized->state.shared.fuel, 0)
                     : 0;
}

/* Leaks */

static void reach_from_result(PlSanitizer *s, const PlCall *call, uint32_t index)
{
    const PlKernel *kernel = &call->compiled->kernel;
    PlType *type = kernel->results.data[index];
    const PlArray *result = call->results[index];
    /* A returned pointer looks like a number. */
    if (type->width == 64)
        pl_san_reach(s, *(const uintptr_t *)result->data, SIZE_MAX);
    else if (pl_type_is_memref(type))
        pl_san_reach(s, (uintptr_t)result->data, SIZE_MAX);
    if (type->kind == PL_TYPE_UNRANKED_MEMREF)
        pl_san_reach(s,
                     (uintptr_t)pl_raw_memref_at(type, call->addresses[kernel->inputs.len + index])
                         .descriptor,
                     0);
}

static void list_leaks(PlSanitized *sanitized, const PlCall *call)
{
    PlSanitizer *s = &sanitized->state;
    sanitized->has_leaks_listed = true;
    sanitized->leaks.len = 0;
    if (s->fault.kind || !s->live_bytes)
        return;
    s->searches++;
    PL_EACH (i, call->compiled->kernel.results)
        reach_from_result(s, call, i);
    for (PlSanRecord *at = TAILQ_FIRST(&s->globals); at; at = TAILQ_NEXT(at, link))
        pl_san_reach(s, at->base, SIZE_MAX);
    for (PlSanRecord *at = TAILQ_FIRST(&s->live); at; at = TAILQ_NEXT(at, link))
        if (at->kind == PL_SAN_HEAP && at->size && at->reached_in != s->searches)
            PL_VEC_PUSH(sanitized->leaks, at);
}

bool pl_call_lapse(const PlCall *call, size_t index, PlFault *fault)
{
    PlSanitized *sanitized = call->compiled->sanitized;
    if (!sanitized)
        return false;
    if (sanitized->state.shared.events & PL_EVENT_PRINTED_POISON && index-- == 0) {
        *fault = (PlFault){PL_FAULT_PRINTED_POISON, sanitized->state.printed_poison_at};
        return true;
    }
    if (!sanitized->has_leaks_listed)
        list_leaks(sanitized, call);
    if (index >= sanitized->leaks.len)
        return false;
    const PlSanRecord *leak = sanitized->leaks.items[index];
    *fault = (PlFault){PL_FAULT_LEAK, leak->site, .rank = 1, .shape = {(int64_t)leak->size}};
    return true;
}

/* Faults */

PlLoc pl_fault_loc(uint64_t site)
{
    return (PlLoc){(uint32_t)(site >> 32), (uint32_t)site};
}

const char *pl_fault_text(const PlFault *fault)
{
    char *text = PL_SCRATCH(char, PL_SAN_TEXT_BYTES);
    pl_san_describe(fault, text);
    return text;
}

void pl_fault_report(PlContext *ctx, const PlFault *fault)
{
    char text[PL_SAN_TEXT_BYTES];
    const char *other = pl_san_describe(fault, text);
    pl_report(ctx, fault->kind >= PL_FAULT_PRINTED_POISON ? PL_WARNING : PL_ERROR,
              pl_fault_loc(fault->site), "%s", text);
    if (other && fault->other_site)
        pl_report(ctx, PL_NOTE, pl_fault_loc(fault->other_site), "%s here", other);
}

/* Poison */

/* Whether `array` is a result that came back with poison at `position`, or anywhere if that is
 * negative. For a memref that means anywhere in its descriptor. */
static bool was_returned_poison(const PlCall *call, const PlArray *array, int64_t position)
{
    const PlKernel *kernel = &call->compiled->kernel;
    const uint8_t *lanes = call->compiled->sanitized->state.shared.results;
    PL_EACH (i, kernel->results) {
        if (call->results[i] != array)
            continue;
        size_t first = first_lane(kernel, i), count = first_lane(kernel, i + 1) - first;
        if (position < 0 || pl_type_is_memref(kernel->results.data[i]))
            return memchr(lanes + first, 1, count);
        return (size_t)position < count && lanes[first + position];
    }
    return false;
}

static PlSanRecord *record_of(const PlCall *call, const PlArray *array)
{
    PlSanitizer *s = &call->compiled->sanitized->state;
    PlSanRecord *record = s->tree ? pl_san_find(s, (uintptr_t)array->data) : NULL;
    return record && record->kind != PL_SAN_FOREIGN ? record : NULL;
}

static bool bytes_hold_poison(const PlSanRecord *record, uintptr_t address, size_t bytes)
{
    return record->is_dead || !pl_san_holds(record, address, bytes) ||
           pl_san_holds_poison(record, address - record->base, bytes);
}

bool pl_call_may_hold_poison(const PlCall *call, const PlArray *array)
{
    if (!call->compiled->sanitized)
        return false;
    if (was_returned_poison(call, array, -1))
        return true;
    const PlSanRecord *record = record_of(call, array);
    int64_t low, high;
    return record && (!pl_array_byte_range(array, &low, &high) ||
                      bytes_hold_poison(record, (uintptr_t)array->data + low, high - low));
}

bool pl_call_is_poison(const PlCall *call, const PlArray *array, int64_t position)
{
    if (!call->compiled->sanitized)
        return false;
    if (was_returned_poison(call, array, position))
        return true;
    const PlSanRecord *record = record_of(call, array);
    if (!record)
        return false;
    PlNumbers numbers = pl_numbers_of(array);
    return bytes_hold_poison(record, (uintptr_t)pl_numbers_address(&numbers, position),
                             (numbers.layout.lane_bits + 7) / 8);
}

/* Globals and coverage */

void *pl_jit_global(const PlJit *jit, PlStr name, size_t *bytes)
{
    PlSanitized *sanitized = pl_jit_sanitized(jit);
    PlSanRecord *global = sanitized ? TAILQ_FIRST(&sanitized->state.globals) : NULL;
    while (global && !pl_str_is(name, global->name))
        global = TAILQ_NEXT(global, link);
    *bytes = global ? global->size : 0;
    if (!global)
        return NULL;
    /* Globals are asked for in the same order after each run, so the next one comes first. */
    TAILQ_REMOVE(&sanitized->state.globals, global, link);
    TAILQ_INSERT_TAIL(&sanitized->state.globals, global, link);
    return (void *)global->base;
}

PlCoverage pl_jit_coverage(const PlJit *jit)
{
    const PlSanitized *sanitized = pl_jit_sanitized(jit);
    if (!sanitized)
        return (PlCoverage){0};
    const PlCoverageTable *table = &sanitized->coverage;
    return (PlCoverage){table->blocks.len, table->blocks.items, table->reached};
}
