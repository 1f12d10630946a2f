/* --guard-overlap: an overlap guard for the sake of LLVM. Its vectoriser tests for overlap itself,
 * but nothing lets it keep an element in a register while the loop writes another argument.
 * Elsewhere a second copy of the body costs half as much compile time again, and gains little. */
#include "analysis/encode.h"
#include "plumb/loops.h"

/* A second copy of more than this is not worth compiling. */
enum { MAX_FUNCTION_OPS = 2000 };

static bool stays_in_place(const PlAccess *access, const PlOp *loop)
{
    PL_EACH (i, access->operands)
        if (!pl_value_is_fixed(access->operands.data[i], loop))
            return false;
    return access->map && pl_value_is_fixed(access->memref, loop);
}

/* Whether only the arguments' overlap makes each turn reload what the last one stored. */
static bool accumulates_in_memory(PlAliases *aliases, const PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    PlAccesses accesses = {0};
    pl_op_accesses(aliases, loop, &accesses);
    PL_EACH (i, accesses) {
        const PlAccess *store = &accesses.data[i];
        if (!pl_access_writes(store) || !stays_in_place(store, loop))
            continue;
        bool needs_apart = false, is_blocked = false;
        PL_EACH (j, accesses) {
            PlAlias alias = pl_accesses_alias(aliases, store, &accesses.data[j], PL_SAME_TURN);
            needs_apart |= alias == PL_APART_IF_ARGS_ARE && pl_access_writes(&accesses.data[j]);
            is_blocked |= alias == PL_MAY_ALIAS;
        }
        if (needs_apart && !is_blocked)
            return true;
    }
    return false;
}

static bool holds_loop(const PlOp *root)
{
    PL_EACH_NESTED_OP (op, root)
        if (pl_op_has(op, PL_LOOP))
            return true;
    return false;
}

static PlPassResult guard_function(const void *data, PlOp *function, PlAliases *aliases)
{
    if (pl_op_weight(function) > MAX_FUNCTION_OPS)
        return PL_UNCHANGED;
    PL_EACH_NESTED_OP (op, function)
        if (pl_op_has(op, PL_LOOP) && !holds_loop(op) && accumulates_in_memory(aliases, op))
            return pl_assume_arguments_apart(aliases) ? PL_CHANGED : PL_UNCHANGED;
    return PL_UNCHANGED;
}

static PlPassResult run_guard(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, guard_function, NULL);
}

const PlPassDef pl_guard_overlap_pass = {
    .name = "guard-overlap",
    .summary = "Add the overlap guard where it lets LLVM keep an accumulator in a register.",
    .anchor = "func.func",
    .run_all = run_guard,
};
