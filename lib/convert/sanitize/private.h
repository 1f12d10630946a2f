/* What the stages of sanitizing share.
 *
 * Lowering leaves markers for what only the source knows, such as shapes. Then an analysis finds
 * the values that may be poison, and the llvm dialect is instrumented. Each such value gets a
 * shadow: a value of the same structure with an i1 for each lane, true for poison. A NULL shadow
 * stands for all false. */
#pragma once

#include "convert/sanitize/sanitize.h"
#include "dialect/llvm/llvm.h"
#include "plumb/symbol.h"

/* source.c */

typedef enum PlMarkerKind {
    /* The detail is a block's place in the coverage table. */
    PL_MARK_REACHED,
    /* The detail is an amount of fuel. */
    PL_MARK_FUEL,
    /* The detail is the PlFaultKind if the operand is true. */
    PL_MARK_FAULT_IF,
    /* The detail is a PlFaultKind, and the operands are as for pl_san_compare(). */
    PL_MARK_COMPARE,
    /* The operands are the two ends of an argument's buffer. */
    PL_MARK_BORROW,
    PL_MARK_PARALLEL_BEGIN,
    PL_MARK_PARALLEL_TURN,
    PL_MARK_PARALLEL_END,
} PlMarkerKind;

typedef struct PlMarker {
    PlMarkerKind kind;
    int64_t detail;
} PlMarker;

/* False if `op` is no marker. */
bool pl_marker_of(const PlOp *op, PlMarker *marker);

/* What lowering would lose of the source. */
typedef struct PlSourceFacts {
    /* The locations of its bitcasts and of its ops with overflow flags, but not lowering's. */
    PlMap own_ops;
    /* The names of its uninitialised globals. */
    PlMap uninitialised;
    /* It does more with memory than load and store the elements of its arguments, in order. */
    bool has_other_memory;
} PlSourceFacts;

PlStatus pl_lower_with_markers(PlOp *root, const PlSanitizeOptions *options, PlSourceFacts *facts);

/* For a PlMap. */
static inline const void *pl_loc_key(PlLoc loc)
{
    return (const void *)~pl_loc_bits(loc);
}

/* The whole instrumenter */

/* Which leaves of a value may be poison. A leaf is a number, a pointer or a vector, and the last
 * bit stands for all the leaves from there on. */
typedef uint64_t PlTaint;

typedef struct PlSanFunction PlSanFunction;

typedef struct PlOpIn {
    PlOp *op;
    PlSanFunction *function;
} PlOpIn;

typedef PL_VEC(PlOpIn) PlOpsIn;

struct PlSanFunction {
    PlOp *op;
    /* By value id. */
    PL_VEC(PlTaint) taints;
    PlTaint result;
    PlOpsIn calls;
    bool is_address_taken, takes_addresses;
};

/* Ops that need to run only if a condition holds, and the value that they yield or else zero. */
typedef struct PlSlowPath {
    PlValue *condition, *result;
    PlOp *before, *first, *last;
    bool is_fatal, is_outlined;
} PlSlowPath;

typedef struct PlInstrumenter {
    PlContext *ctx;
    PlOp *root;
    PlSanitizeOptions options;
    PlSourceFacts facts;
    PlSymbols *symbols;
    PlType *i1, *i8, *i64, *ptr;
    /* By op id. Only functions with a body have an `op`. */
    PL_VEC(PlSanFunction) functions;
    bool memory_may_hold_poison, has_globals;
    /* In a module that stands alone: the sites' texts, and one more than each one's offset. */
    PlBuf site_texts;
    PlMap site_offsets;

    /* The function being instrumented. */
    PlSanFunction *function;
    PlBuilder *b;
    /* By value id: shadows, and the records of the allocations that pointers come from. */
    PL_VEC(PlValue *) shadows, records;
    PL_VEC(PlSlowPath) slow_paths;
    /* The last op that must precede any look at an argument's allocation, or NULL. */
    PlOp *prologue_end;
    /* The height of the stack on entry, if it allocates there. */
    PlValue *stack_height;
} PlInstrumenter;

#define PL_SAN_SITES_SYMBOL PL_SAN_STATE_SYMBOL ".sites"

/* taint.c */

void pl_find_taints(PlInstrumenter *in);
/* The function with a body that a call or an addressof names, or NULL. */
PlSanFunction *pl_named_function(PlInstrumenter *in, const PlOp *op);

static inline PlTaint pl_taint(const PlSanFunction *function, const PlValue *value)
{
    return value->id < function->taints.len ? function->taints.items[value->id] : 0;
}

/* emit.c. These build at `in->b`. */

PlValue *pl_san_word(PlInstrumenter *in, int64_t value);
/* An integer as an i64, or a pointer as one of address space 0. */
PlValue *pl_san_widen(PlInstrumenter *in, PlValue *value);
PlValue *pl_san_resize(PlInstrumenter *in, PlValue *value, PlType *type);
/* The address of a place in this process. */
PlValue *pl_san_host_address(PlInstrumenter *in, const void *address);
/* The address of a byte of the sanitizer's state. */
PlValue *pl_san_state(PlInstrumenter *in, size_t offset);
PlValue *pl_san_site(PlInstrumenter *in);
PlValue *pl_san_offset(PlInstrumenter *in, PlValue *pointer, int64_t bytes);
PlValue *pl_san_size_of(PlInstrumenter *in, PlType *type);
/* Calls `pl_san_NAME` with widened arguments. `result` may be NULL, and then so is the value. */
PlValue *pl_san_call(PlInstrumenter *in, const char *name, PlType *result, PlValues args);
/* The same with the state before the arguments and the site after them. */
PlValue *pl_san_call_here(PlInstrumenter *in, const char *name, PlType *result, PlValues args);
/* The same as pl_san_call() where all but the first `fixed` arguments are variadic. */
void pl_san_call_variadic(PlInstrumenter *in, const char *name, uint32_t fixed, PlValues args);

/* What is built between these two must be harmless where `condition` is false, and may be skipped
 * there. Without fast paths it always runs, and `condition` may be NULL. */
PlSlowPath pl_slow_path_begin(PlInstrumenter *in, PlValue *condition, bool is_fatal);
void pl_slow_path_end(PlInstrumenter *in, PlSlowPath path, PlValue *result);
/* Gives each slow path of the function its own block. */
void pl_outline_slow_paths(PlInstrumenter *in);
/* Stops if any lane of `flags`, which may be NULL, is true. */
void pl_san_fault_if(PlInstrumenter *in, PlValue *flags, PlFaultKind kind);
/* Notes a PlRunEvent likewise. */
void pl_san_note_if(PlInstrumenter *in, PlValue *flags, PlRunEvent event);

PlType *pl_shadow_type(PlType *type);
PlValue *pl_shadow(PlInstrumenter *in, const PlValue *value);
/* Never NULL. */
PlValue *pl_shadow_or_zero(PlInstrumenter *in, const PlValue *value);
void pl_set_shadow(PlInstrumenter *in, const PlValue *value, PlValue *shadow);
/* These three accept NULL. */
PlValue *pl_flags_or(PlInstrumenter *in, PlValue *a, PlValue *b);
PlValue *pl_flags_any(PlInstrumenter *in, PlValue *flags);
/* A shadow for `type`: lane by lane where the lanes match, and otherwise all true if any is. */
PlValue *pl_flags_spread(PlInstrumenter *in, PlValue *flags, PlType *type);
/* Puts `value` in place of the op's result, and erases the op. `value` is NULL if it has none. */
void pl_san_replace(PlInstrumenter *in, PlOp *op, PlValue *value);

/* Each pl_instrument_ function is called with the builder before `op`. Those that return a bool
 * say whether they know the op. */

/* values.c */

/* Whether the op may yield poison although no operand is. */
bool pl_may_create_poison(const PlOp *op);
void pl_instrument_value(PlInstrumenter *in, PlOp *op);
/* Notes it if the lanes of two floats are zeros of opposite signs. */
void pl_note_zero_choice(PlInstrumenter *in, PlValue *a, PlValue *b);

/* memory.c */

/* The operand that the op writes to memory, or NULL. */
PlValue *pl_stored_value(const PlOp *op);
bool pl_reads_memory(const PlOp *op);
bool pl_instrument_memory(PlInstrumenter *in, PlOp *op);
/* These take the operands of a memmove and of a memset. */
void pl_instrument_copy(PlInstrumenter *in, const PlOp *op);
void pl_instrument_fill(PlInstrumenter *in, const PlOp *op);

/* calls.c */

typedef enum PlExternalKind {
    PL_EXTERNAL_UNKNOWN,
    PL_EXTERNAL_PURE,
    PL_EXTERNAL_ALLOCATOR,
    PL_EXTERNAL_ABORT,
    PL_EXTERNAL_COPY,
    PL_EXTERNAL_FILL,
    PL_EXTERNAL_COPY_MEMREF,
    PL_EXTERNAL_PRINT,
    PL_EXTERNAL_PRINT_MEMREF,
} PlExternalKind;

/* For a call of a function that has no body here. */
PlExternalKind pl_external_kind(const PlOp *call);
void pl_instrument_call(PlInstrumenter *in, PlOp *call);
/* Gives the function's arguments their shadows, and hands on that of what it returns. */
void pl_receive_arguments(PlInstrumenter *in);
void pl_send_result(PlInstrumenter *in, const PlOp *return_op);
