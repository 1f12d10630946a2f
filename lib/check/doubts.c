/* Finds what a rewrite has done that may be wrong although no run would show it. */
#include "check/plan.h"
#include "dialect/affine/affine.h"
#include "dialect/arith/arith.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "exec/reach.h"
#include "plumb/alias.h"

static bool adds_noalias(const PlPlan *plan)
{
    const PlOp *after = plan->functions[PL_AFTER];
    PlValues arguments = pl_op_body(after, 0)->args;
    bool is_lowered = after->kind == PL_LLVM_FUNC, promises = pl_has_apart_argument(after);
    PL_EACH (i, plan->parameters)
        promises &= !(is_lowered && plan->parameters.data[i].is_apart);
    for (uint32_t guest = 0; promises && guest < plan->parameters.len; guest++)
        for (uint32_t host = 0; host < guest; host++)
            if (pl_plan_may_share(plan, host, guest) &&
                (is_lowered || pl_argument_is_apart(arguments.data[host]) ||
                 pl_argument_is_apart(arguments.data[guest])))
                return true;
    return false;
}

static bool combines_in_order(int64_t kind, bool is_exact)
{
    return kind == PL_RMW_ASSIGN || (is_exact && (kind == PL_RMW_ADDF || kind == PL_RMW_MULF));
}

/* For a parallel loop, or an op that runs in one. */
static bool depends_on_order(const PlOp *op, bool is_exact)
{
    switch (op->kind) {
    case PL_AFFINE_PARALLEL:
        for (uint32_t i = 0; i < op->num_results; i++)
            if (combines_in_order(pl_affine_parallel_reduction(op, i), is_exact))
                return true;
        return false;
    case PL_ARITH_ADDF:
    case PL_ARITH_MULF:
        return is_exact && pl_op_parent(op)->kind == PL_SCF_REDUCE;
    case PL_ARITH_SUBF:
    case PL_ARITH_SUBI:
        return pl_op_parent(op)->kind == PL_SCF_REDUCE;
    case PL_MEMREF_ATOMIC_RMW:
        return !pl_op_is_unused(op) || combines_in_order(pl_op_attr(op, "kind")->value, is_exact);
    case PL_MEMREF_GENERIC_ATOMIC_RMW:
    case PL_VECTOR_PRINT:
        return true;
    default:
        return pl_op_has(op, PL_FUNCTION) && !pl_op_body(op, 0);
    }
}

/* Runs take the turns of a parallel loop in order, and find only races for memory. */
static bool has_unordered_effect(const PlPlan *plan, int side, PlSymbols *symbols)
{
    PlOps loops = {0};
    PL_EACH (i, plan->reached[side])
        PL_EACH_NESTED_OP (op, plan->reached[side].data[i])
            if (op->kind == PL_AFFINE_PARALLEL || op->kind == PL_SCF_PARALLEL ||
                op->kind == PL_SCF_FORALL)
                PL_PUSH(loops, op);
    PlOps reached = pl_reachable(pl_op_parent(plan->functions[side]), symbols, loops);
    bool is_exact = pl_tolerance_is_exact(plan->leeway.tolerance);
    PL_EACH (i, reached)
        for (const PlOp *op = reached.data[i]; op; op = pl_op_next_nested(op, reached.data[i]))
            if (depends_on_order(op, is_exact))
                return true;
    return false;
}

const char *pl_plan_doubt(const PlPlan *plan, PlSymbols *symbols)
{
    if (plan->lost_global)
        return pl_scratch_format("the public global @%.*s is gone, constant or of another type",
                                 PL_FMT(pl_symbol_name(plan->lost_global)));
    if (plan->leeway.is_exceeded)
        return "it has new fast-math flags, which --rtol or --fast-math would allow";
    if (adds_noalias(plan))
        return "it has a new llvm.noalias, which --assume-no-overlap would allow";
    if (has_unordered_effect(plan, PL_AFTER, symbols) &&
        !has_unordered_effect(plan, PL_BEFORE, symbols))
        return "a parallel loop prints, calls an external function, or combines values in a way "
               "that depends on the order of its turns";
    return NULL;
}
