/* Stopping a run at a fault, and putting it into words. */
#include "runtime/sanitizer/sanitizer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* In `text`, @ stands for the fault's index, # for its shape, and $ for its shape as a list. */
static const struct {
    const char *text, *other;
} wordings[] = {
    [PL_FAULT_OUTSIDE_SHAPE] = {"index [@] is outside the shape #"},
    [PL_FAULT_OUTSIDE_ALLOCATION] = {"byte @ is outside an allocation of # bytes", "allocated"},
    [PL_FAULT_NULL_ACCESS] = {"access through a null pointer"},
    [PL_FAULT_USE_AFTER_FREE] = {"use of memory that has been freed", "freed"},
    [PL_FAULT_USE_AFTER_SCOPE] = {"use of stack memory after the end of its scope", "allocated"},
    [PL_FAULT_DOUBLE_FREE] = {"memory is freed twice", "first freed"},
    [PL_FAULT_BAD_FREE] = {"free of what is not a heap allocation", "allocated"},
    [PL_FAULT_STORE_TO_CONSTANT] = {"store to a constant global", "defined"},
    [PL_FAULT_NEGATIVE_SIZE] = {"allocation with a negative size"},
    [PL_FAULT_BAD_CAST] = {"failed cast: the memref has [@] where the type states [$]"},
    [PL_FAULT_COPY_SHAPES] = {"copy from the shape [@] to the shape [$]"},
    [PL_FAULT_LOOP_SIZES] = {"an operand has the sizes [@] where the loops have [$]"},
    [PL_FAULT_BAD_STEP] = {"the step of a loop is not positive"},
    [PL_FAULT_DIVISION_BY_ZERO] = {"division by zero"},
    [PL_FAULT_DIVISION_OVERFLOW] = {"signed division of the minimum by -1"},
    [PL_FAULT_POISON_BRANCH] = {"a condition or a loop bound is poison"},
    [PL_FAULT_POISON_ADDRESS] = {"an address, an index or a size is poison"},
    [PL_FAULT_POISON_DIVISOR] = {"a divisor is poison"},
    [PL_FAULT_POISON_ARGUMENT] = {"an argument of an external call is poison"},
    [PL_FAULT_UNREACHABLE] = {"what was promised never to happen has happened"},
    [PL_FAULT_RACE] = {"two turns of a parallel loop race for byte @ of an allocation of # bytes",
                       "the other turn accessed it"},
    [PL_FAULT_ASSERTION] = {"an assertion failed"},
    [PL_FAULT_OUT_OF_FUEL] = {"the run used up its fuel"},
    [PL_FAULT_OUT_OF_STACK] = {"the calls nest too deeply"},
    [PL_FAULT_OUT_OF_MEMORY] = {"there is no room for an allocation"},
    [PL_FAULT_PRINTED_POISON] = {"a printed value is poison"},
    [PL_FAULT_LEAK] = {"# bytes allocated here are never freed"},
};

const char *pl_san_describe(const PlFault *fault, char text[PL_SAN_TEXT_BYTES])
{
    size_t len = 0, room = PL_SAN_TEXT_BYTES;
    for (const char *at = wordings[fault->kind].text; *at && len < room; at++) {
        if (*at != '@' && *at != '#' && *at != '$') {
            len += snprintf(text + len, room - len, "%c", *at);
            continue;
        }
        const char *separator = *at == '#' ? "x" : ", ";
        for (uint32_t i = 0; i < fault->rank && len < room; i++)
            len += snprintf(text + len, room - len, "%s%" PRId64, i ? separator : "",
                            (*at == '@' ? fault->index : fault->shape)[i]);
    }
    return wordings[fault->kind].other;
}

static void print_fault(const PlFault *fault, const char *severity)
{
    char text[PL_SAN_TEXT_BYTES];
    const char *other = pl_san_describe(fault, text);
    fflush(NULL);
    fprintf(stderr, "%s: %s: %s\n", (const char *)fault->site, severity, text);
    if (other && fault->other_site)
        fprintf(stderr, "%s: note: %s here\n", (const char *)fault->other_site, other);
}

void pl_san_stop(PlSanitizer *s, PlFault fault)
{
    s->fault = fault;
    if (s->guard)
        _longjmp(*s->guard, 1);
    print_fault(&fault, "error");
    _exit(1);
}

void pl_san_stop_if(PlSanitizer *s, int64_t condition, int64_t kind, uint64_t site)
{
    if (condition)
        pl_san_stop(s, (PlFault){.kind = (PlFaultKind)kind, .site = site});
}

void pl_san_compare(PlSanitizer *s, int64_t kind, uint64_t site, int64_t rank, ...)
{
    PlFault *fault = &s->fault;
    bool holds = true;
    va_list pairs;
    va_start(pairs, rank);
    for (int64_t i = 0; i < rank; i++) {
        uint64_t found = va_arg(pairs, uint64_t), wanted = va_arg(pairs, uint64_t);
        holds &= kind == PL_FAULT_OUTSIDE_SHAPE ? found < wanted : found == wanted;
        if (i < PL_FAULT_MAX_RANK) {
            fault->index[i] = (int64_t)found;
            fault->shape[i] = (int64_t)wanted;
        }
    }
    va_end(pairs);
    if (holds)
        return;
    fault->kind = (PlFaultKind)kind;
    fault->site = site;
    fault->other_site = 0;
    fault->rank = rank < PL_FAULT_MAX_RANK ? (uint32_t)rank : PL_FAULT_MAX_RANK;
    pl_san_stop(s, *fault);
}

void pl_san_spend(PlSanitizer *s, int64_t fuel, uint64_t site)
{
    s->shared.fuel -= fuel;
    pl_san_stop_if(s, s->shared.fuel < 0, PL_FAULT_OUT_OF_FUEL, site);
    pl_san_stop_if(s, (uintptr_t)__builtin_frame_address(0) < s->stack_limit, PL_FAULT_OUT_OF_STACK,
                   site);
}

void pl_san_print_if(PlSanitizer *s, int64_t is_poison, uint64_t site)
{
    if (s->marks_numbers)
        fputs(is_poison ? PL_SAN_MARK "1" : PL_SAN_MARK "0", stdout);
    if (!is_poison || s->shared.events & PL_EVENT_PRINTED_POISON)
        return;
    if (!s->guard)
        print_fault(&(PlFault){PL_FAULT_PRINTED_POISON, site}, "warning");
    s->shared.events |= PL_EVENT_PRINTED_POISON;
    s->printed_poison_at = site;
}
