/* Works out what the fast-math flags of the program before allow, and in which of its outputs. */
#include "check/plan.h"
#include "dialect/arith/arith.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "plumb/alias.h"

/* If looseness is still spreading after this many walks, it is taken to be everywhere. */
enum { MOST_WALKS = 8 };

static const uint32_t rounding_flags = ~(uint32_t)(PL_FAST_NSZ | PL_FAST_NNAN | PL_FAST_NINF);

static uint32_t flags_of(const PlOp *op)
{
    PlAttr *attr = pl_op_dialect(op) == PL_DIALECT_LLVM ? pl_op_attr(op, "fastmathFlags") : NULL;
    if (!attr)
        return pl_op_fastmath(op);
    return (attr->value & PL_LLVM_NSZ ? PL_FAST_NSZ : 0) |
           (attr->value & (PL_LLVM_NNAN | PL_LLVM_NINF) ? PL_FAST_NNAN : 0) |
           (attr->value & ~(PL_LLVM_NSZ | PL_LLVM_NNAN | PL_LLVM_NINF) ? PL_FAST_REASSOC : 0);
}

static uint32_t flags_of_options(const PlCompileOptions *options)
{
    return (options->fast_math ? PL_FAST_ALL : 0) | (options->fp_contract ? PL_FAST_CONTRACT : 0) |
           (options->vector_library ? PL_FAST_AFN : 0);
}

static bool holds_floats(const PlValue *value)
{
    return pl_number_type(value->type)->kind == PL_TYPE_FLOAT;
}

/* Which values depend on an op with flags, whatever the order in which ops run. */
typedef struct Spread {
    PlLeeway *leeway;
    bool callees_have_flags, is_everywhere, has_grown;
    PlMap loose;
} Spread;

static const PlValue *key_of(const PlValue *value)
{
    return pl_type_is_memref(value->type) ? pl_memref_base(value) : value;
}

static bool is_loose(const Spread *spread, const PlValue *value)
{
    return pl_map_get(&spread->loose, key_of(value));
}

static void mark(Spread *spread, PlValues values)
{
    PL_EACH (i, values) {
        if (holds_floats(values.data[i]) && !is_loose(spread, values.data[i])) {
            pl_map_set(&spread->loose, key_of(values.data[i]), values.data[i]);
            spread->has_grown = true;
        }
    }
}

static void mark_all_defined_by(Spread *spread, const PlOp *op)
{
    mark(spread, pl_op_results(op));
    PL_EACH_REGION (region, op)
        if (region->first)
            mark(spread, region->first->args);
    for (uint32_t i = 0; i < op->num_successors; i++)
        mark(spread, pl_op_successor(op, i)->args);
}

static void mark_written(Spread *spread, PlValue *memref)
{
    const PlValue *base = pl_memref_base(memref);
    const PlOp *def = pl_value_def(base);
    bool is_known = def ? def->kind == PL_MEMREF_ALLOC || def->kind == PL_MEMREF_ALLOCA
                        : pl_block_is_entry(base->owner) &&
                              pl_op_has(pl_block_parent(base->owner), PL_FUNCTION);
    spread->is_everywhere |= !is_known;
    mark(spread, PL_VALUES(memref));
}

static void spread_through(Spread *spread, const PlOp *op)
{
    bool has_loose_input = flags_of(op) || (spread->callees_have_flags && pl_op_has(op, PL_CALL));
    for (uint32_t i = 0; i < op->num_operands; i++)
        has_loose_input |= is_loose(spread, pl_op_operand(op, i));
    if (!has_loose_input)
        return;
    if (pl_op_has(op, PL_RETURN_LIKE) && pl_op_has(pl_op_parent(op), PL_FUNCTION)) {
        for (uint32_t i = 0; i < op->num_operands; i++)
            spread->leeway->is_loose_result[i] |= is_loose(spread, pl_op_operand(op, i));
        return;
    }
    mark_all_defined_by(spread, op);
    if (pl_op_has(op, PL_TERMINATOR) && !op->num_successors)
        mark_all_defined_by(spread, pl_op_parent(op));
    /* A comparison or a conversion to an integer may decide anything. */
    if (pl_op_has(op, PL_ELEMENTWISE | PL_CALL) && op->num_results &&
        !holds_floats(pl_op_result(op, 0)))
        spread->is_everywhere = true;
    if (pl_op_own_effects(op) & (PL_WRITES | PL_UNKNOWN_EFFECT))
        for (uint32_t i = 0; i < op->num_operands; i++)
            if (pl_type_is_memref(pl_op_operand_type(op, i)))
                mark_written(spread, pl_op_operand(op, i));
}

static void find_loose_outputs(PlPlan *plan, Spread *spread)
{
    const PlOp *function = plan->functions[PL_BEFORE];
    spread->is_everywhere |= pl_plan_source(plan) != function;
    spread->has_grown = true;
    for (int walk = 0; walk < MOST_WALKS && spread->has_grown && !spread->is_everywhere; walk++) {
        spread->has_grown = false;
        PL_EACH_NESTED_OP (op, function)
            spread_through(spread, op);
    }
    bool is_everywhere = spread->is_everywhere || spread->has_grown;
    PL_EACH (i, plan->type->inputs)
        plan->leeway.is_loose_argument[i] =
            is_everywhere || is_loose(spread, pl_block_arg(pl_op_body(function, 0), i));
    PL_EACH (i, plan->type->results)
        plan->leeway.is_loose_result[i] |= is_everywhere;
    pl_map_free(&spread->loose);
}

/* About half the digits of the narrowest float that is computed. */
static double implied_tolerance(uint32_t width)
{
    return width >= 64 ? 1e-8 : width >= 32 ? 1e-3 : 0.1;
}

/* Runs show what `nnan` and `ninf` do, as poison, but not what a compiler may make of the rest. */
static bool adds_flags(const PlPlan *plan, uint32_t given)
{
    if (given & rounding_flags || !pl_tolerance_is_exact(plan->options->tolerance))
        return false;
    PL_EACH (i, plan->reached[PL_AFTER])
        PL_EACH_NESTED_OP (op, plan->reached[PL_AFTER].data[i])
            if (flags_of(op) & (rounding_flags | PL_FAST_NSZ) & ~given)
                return true;
    return false;
}

void pl_plan_leeway(PlPlan *plan)
{
    PlLeeway *leeway = &plan->leeway;
    leeway->is_loose_argument = PL_SCRATCH(bool, plan->type->inputs.len);
    leeway->is_loose_result = PL_SCRATCH(bool, plan->type->results.len);
    leeway->tolerance = plan->options->tolerance;
    uint32_t flags = flags_of_options(&plan->options->jit.compile), narrowest = UINT32_MAX;
    Spread spread = {leeway, .is_everywhere = flags != 0};
    PL_EACH (i, plan->reached[PL_BEFORE]) {
        const PlOp *symbol = plan->reached[PL_BEFORE].data[i];
        PL_EACH_NESTED_OP (op, symbol) {
            flags |= flags_of(op);
            spread.callees_have_flags |= flags_of(op) && symbol != plan->functions[PL_BEFORE];
            if (op->num_results && holds_floats(pl_op_result(op, 0)))
                narrowest = PL_MIN(narrowest, pl_number_type(pl_op_result_type(op, 0))->width);
        }
    }
    leeway->is_exceeded = adds_flags(plan, flags);
    if (!flags || narrowest == UINT32_MAX)
        return;
    leeway->ignores_zero_signs = flags & (PL_FAST_NSZ | PL_FAST_REASSOC);
    leeway->assumes_finite = flags & ~(uint32_t)PL_FAST_NSZ;
    leeway->may_round = flags & rounding_flags;
    if (leeway->may_round && pl_tolerance_is_exact(leeway->tolerance)) {
        leeway->tolerance =
            (PlTolerance){implied_tolerance(narrowest), implied_tolerance(narrowest)};
        leeway->is_implied = true;
    }
    find_loose_outputs(plan, &spread);
}
