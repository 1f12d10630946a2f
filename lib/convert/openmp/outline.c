/* --outline-parallel-loops: moves each outermost parallel loop into a function of its own. */
#include "convert/openmp/parallel_body.h"
#include "convert/patterns.h"
#include "dialect/affine/affine.h"
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/scf/trip_count.h"
#include "plumb/alias.h"
#include "plumb/symbol.h"

enum {
    /* Starting and joining threads costs about as much as running this many ops. */
    OPS_TO_REPAY_THREADS = 60000,
    ASSUMED_TURNS = 64,
    ASSUMED_CALL_OPS = 2000,
    /* A dimension with fewer turns does not share out well. */
    ENOUGH_TURNS = 16,
};

typedef struct Outliner {
    PlSymbols *symbols;
    PlAliases *aliases;
    PlOp *function;
} Outliner;

/* The loop being outlined. */
typedef struct Loop {
    PlOp *op;
    PlBlock *body;
    PlLoopBounds bounds;
    /* The dimension whose turns are shared out. */
    uint32_t split;
    /* For each result, its PlRmwKind and the cell in which the threads combine it. */
    PlInts kinds;
    PlValues cells;
} Loop;

static bool is_parallel(const PlOp *op)
{
    return op->kind == PL_SCF_PARALLEL || (op->kind == PL_SCF_FORALL && !op->num_results);
}

static bool known_turns(PlLoopBounds bounds, uint32_t dimension, uint64_t *count)
{
    int64_t lower, upper, step;
    return pl_value_int(bounds.lower.data[dimension], &lower) &&
           pl_value_int(bounds.upper.data[dimension], &upper) &&
           pl_value_int(bounds.steps.data[dimension], &step) &&
           pl_index_trip_count(lower, upper, step, count);
}

static double estimate_turns(PlLoopBounds bounds, uint32_t dimension)
{
    uint64_t count;
    return known_turns(bounds, dimension, &count) ? (double)count : ASSUMED_TURNS;
}

/* Roughly how many ops one pass through `block` runs. Sets `*is_uneven` if that is not fixed. */
static double estimate_ops(const PlBlock *block, const PlOp *loop, bool *is_uneven)
{
    double total = 0;
    PL_EACH_OP (op, block) {
        uint64_t count;
        double turns = pl_op_has(op, PL_LOOP) ? ASSUMED_TURNS : 1;
        if (op->kind == PL_SCF_FOR && pl_scf_for_trip_count(op, &count))
            turns = (double)count;
        else if (op->kind == PL_SCF_FOR)
            *is_uneven |= pl_value_is_inside(pl_op_operand(op, PL_FOR_LOWER), loop) ||
                          pl_value_is_inside(pl_op_operand(op, PL_FOR_UPPER), loop);
        else
            *is_uneven |= pl_op_has(op, PL_LOOP | PL_CALL);
        total += pl_op_has(op, PL_CALL) ? ASSUMED_CALL_OPS : 1;
        PL_EACH_REGION (region, op)
            PL_EACH_BLOCK (nested, region)
                total += turns * estimate_ops(nested, loop, is_uneven);
    }
    return total;
}

/* The first dimension with enough turns, or else the one with the most. */
static uint32_t choose_split(PlLoopBounds bounds)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < bounds.lower.len && estimate_turns(bounds, best) < ENOUGH_TURNS; i++)
        if (estimate_turns(bounds, i) > estimate_turns(bounds, best))
            best = i;
    return best;
}

/* The kind of a reduction that gives one result in any order and fits an atomic update, or -1. */
static int64_t reduction_kind(const PlBlock *combiner)
{
    const PlOp *op = combiner->first;
    PlType *type = pl_block_arg(combiner, 0)->type;
    if (op->next != combiner->last || op->num_operands != 2 ||
        pl_op_operand(op, 0) == pl_op_operand(op, 1) ||
        pl_value_block(pl_op_operand(op, 0)) != combiner ||
        pl_value_block(pl_op_operand(op, 1)) != combiner ||
        pl_value_def(pl_op_operand(combiner->last, 0)) != op)
        return -1;
    if (type->width != 8 && type->width != 16 && type->width != 32 && type->width != 64)
        return -1;
    PlAttr *flags = pl_op_attr(op, "fastmath");
    bool may_reorder = flags && (flags->value & PL_FAST_REASSOC) && type->width >= 32;
    for (PlRmwKind kind = 0; kind <= PL_RMW_XORI; kind++)
        if (kind != PL_RMW_ASSIGN && pl_rmw_op_kind(kind) == op->kind)
            return !pl_rmw_is_float(kind) || may_reorder ? (int64_t)kind : -1;
    return -1;
}

/* Atomics take no index. */
static PlValue *to_cell_type(PlBuilder *builder, PlValue *value)
{
    bool is_index = value->type->kind == PL_TYPE_INDEX;
    return is_index ? pl_build_int_cast(builder, value, pl_int_type(builder->ctx, 64), true)
                    : value;
}

static void capture(PlValue *value, const PlOp *loop, PlMap *seen, PlValues *captured)
{
    if (pl_map_get(seen, value) || pl_value_is_inside(value, loop))
        return;
    pl_map_set(seen, value, value);
    PL_PUSH(*captured, value);
}

/* The outside values that the outlined function needs, in the order of their first use. */
static PlValues find_captured(const Loop *loop)
{
    PL_AUTO_MAP PlMap seen = {0};
    PlValues outside = {0}, captured = {0};
    PL_EXTEND(outside, loop->bounds.lower);
    PL_EXTEND(outside, loop->bounds.upper);
    PL_EXTEND(outside, loop->bounds.steps);
    PL_EXTEND(outside, loop->cells);
    PL_EACH (i, outside)
        capture(outside.data[i], loop->op, &seen, &captured);
    PL_EACH_NESTED_OP (op, loop->op)
        for (uint32_t i = 0; i < op->num_operands; i++)
            capture(pl_op_operand(op, i), loop->op, &seen, &captured);
    return captured;
}

/* Whether the loop reaches the memory of `memref` through no other captured value. */
static bool is_sole_route(PlAliases *aliases, const PlValue *memref, PlAccesses accesses,
                          PlValues captured)
{
    PL_EACH (i, captured)
        if (captured.data[i] != memref && pl_type_is_memref(captured.data[i]->type) &&
            pl_memrefs_alias(aliases, memref, captured.data[i]) != PL_APART)
            return false;
    PL_EACH (i, accesses) {
        const PlValue *other = accesses.data[i].memref;
        if ((!other || pl_memref_base(other) != pl_memref_base(memref) ||
             pl_value_def_if(pl_memref_base(other), PL_MEMREF_GET_GLOBAL)) &&
            other != memref && pl_memrefs_alias(aliases, memref, other) != PL_APART)
            return false;
    }
    return true;
}

/* Declares the function for `loop`, keeping what is known of overlap for LLVM's vectoriser. */
static PlOp *declare_body(Outliner *outliner, const Loop *loop, PlValues arguments)
{
    enum { MAX_ANALYSED_ARGUMENTS = 64 };
    PlBuilder builder = pl_builder_before(loop->op);
    PlContext *ctx = builder.ctx;
    PlAccesses accesses = {0};
    pl_op_accesses(outliner->aliases, loop->op, &accesses);
    PlAttrs attrs = PL_ZEROS(PlAttrs, arguments.len);
    for (uint32_t i = 0; i < arguments.len && arguments.len <= MAX_ANALYSED_ARGUMENTS; i++)
        if (arguments.data[i]->type->kind == PL_TYPE_MEMREF &&
            is_sole_route(outliner->aliases, arguments.data[i], accesses, arguments))
            attrs.data[i] = pl_dict_with(ctx, NULL, pl_str("llvm.noalias"), pl_unit_attr(ctx));

    const char *name = pl_scratch_format("%s.parallel", pl_symbol_name(outliner->function).data);
    PlAttr *unique =
        pl_symbols_unique_name(outliner->symbols, pl_op_parent(outliner->function), pl_str(name));
    pl_builder_set_before(&builder, outliner->function);
    PlType *type = pl_function_type(ctx, pl_value_types(arguments), (PlTypes){0});
    PlOp *function = pl_build_func(&builder, unique->text, type, true);
    pl_op_set_attr(function, "arg_attrs", pl_function_attr_list(ctx, attrs));
    pl_op_set_attr(function, "llvm.linkage",
                   pl_enum_value_attr(ctx, &pl_llvm_linkage, PL_LINKAGE_INTERNAL));
    pl_symbols_add(outliner->symbols, function);
    return function;
}

/* Builds the loop over the turns in [begin, end), and adds what it reduces to the cells. */
static void build_share(PlBuilder *builder, const Loop *loop, PlValue *begin, PlValue *end,
                        PlMap *mapping)
{
    PlLoopBounds bounds = {pl_mapped_values(mapping, loop->bounds.lower),
                           pl_mapped_values(mapping, loop->bounds.upper),
                           pl_mapped_values(mapping, loop->bounds.steps)};
    PlValue *lower = bounds.lower.data[loop->split], *step = bounds.steps.data[loop->split];
    bounds.lower.data[loop->split] = begin;
    bounds.upper.data[loop->split] = end;
    bounds.steps.data[loop->split] = pl_build_index(builder, 1);
    PlValues identities = {0};
    PL_EACH (i, loop->kinds)
        PL_PUSH(identities,
                pl_build_constant(
                    builder, pl_rmw_identity(loop->kinds.data[i], pl_op_result_type(loop->op, i))));
    PlOp *share = pl_build_scf_parallel(builder, bounds, identities);

    PlBuilder inside = pl_builder_inside(builder, share, 0);
    PL_EACH (i, loop->body->args) {
        PlValue *variable = pl_block_arg(inside.block, i);
        if (i == loop->split)
            variable =
                pl_build_binary(&inside, PL_ARITH_ADDI,
                                pl_build_binary(&inside, PL_ARITH_MULI, variable, step), lower);
        pl_map_set(mapping, pl_block_arg(loop->body, i), variable);
    }
    PL_EACH_OP (op, loop->body) {
        if (op->next || op->kind == PL_SCF_REDUCE)
            pl_build_clone(&inside, op, mapping);
        else
            pl_build_scf_reduce(&inside, (PlValues){0});
    }
    PL_EACH (i, loop->kinds) {
        PlValue *part = to_cell_type(builder, pl_op_result(share, i));
        PL_BUILD(builder, PL_MEMREF_ATOMIC_RMW,
                 .operands = PL_VALUES(part, pl_mapped_value(mapping, loop->cells.data[i])),
                 .props = PL_ATTRS(pl_enum_value_attr(builder->ctx, &pl_atomic_rmw_kind_enum,
                                                      loop->kinds.data[i])));
    }
}

static void define_body(PlOp *function, const Loop *loop, PlValues captured)
{
    PlBuilder builder = pl_builder_at_end(pl_func_add_body(function));
    PL_AUTO_MAP PlMap mapping = {0};
    uint32_t next = 2;
    PL_EACH (i, captured) {
        if (pl_value_constant(captured.data[i]))
            pl_build_clone(&builder, pl_value_def(captured.data[i]), &mapping);
        else
            pl_map_set(&mapping, captured.data[i], pl_block_arg(builder.block, next++));
    }
    build_share(&builder, loop, pl_block_arg(builder.block, 0), pl_block_arg(builder.block, 1),
                &mapping);
    pl_build_return(&builder, (PlValues){0});
}

/* The span may not fit a signed index, so the division is unsigned. */
static PlValue *build_turn_count(PlBuilder *builder, PlLoopBounds bounds, uint32_t dimension)
{
    PlValue *lower = bounds.lower.data[dimension];
    PlValue *upper = pl_build_binary(builder, PL_ARITH_MAXSI, bounds.upper.data[dimension], lower);
    return pl_build_binary(builder, PL_ARITH_CEILDIVUI,
                           pl_build_binary(builder, PL_ARITH_SUBI, upper, lower),
                           bounds.steps.data[dimension]);
}

/* Replaces the loop by a call, and returns the function called. */
static PlOp *outline(Outliner *outliner, Loop *loop)
{
    PlBuilder builder = pl_builder_before(loop->op), entry = builder;
    pl_builder_set_start(&entry, pl_op_body(outliner->function, 0));
    PL_EACH (i, loop->kinds) {
        PlValue *init = to_cell_type(&builder, pl_op_group(loop->op, "initVals").data[i]);
        PlType *type = pl_memref_type((PlInts){0}, init->type, NULL, NULL);
        PL_PUSH(loop->cells, pl_build_alloca(&entry, type, (PlValues){0}));
        pl_build_store(&builder, init, loop->cells.data[i], (PlValues){0});
    }
    PlValues captured = find_captured(loop), arguments = {0};
    PL_PUSH(arguments, pl_build_index(&builder, 0));
    PL_PUSH(arguments, build_turn_count(&builder, loop->bounds, loop->split));
    PL_EACH (i, captured)
        if (!pl_value_constant(captured.data[i]))
            PL_PUSH(arguments, captured.data[i]);

    PlOp *function = declare_body(outliner, loop, arguments);
    define_body(function, loop, captured);
    pl_build_call(&builder, pl_symbol_name(function), arguments, (PlTypes){0});
    PL_EACH (i, loop->cells) {
        PlValue *result = pl_op_result(loop->op, i);
        PlValue *total = pl_build_load(&builder, loop->cells.data[i], (PlValues){0});
        if (total->type != result->type)
            total = pl_build_int_cast(&builder, total, result->type, true);
        pl_value_replace_uses(result, total);
    }
    pl_op_erase(loop->op);
    return function;
}

/* Returns false, with the reason as a remark, if the loop stays. */
static bool outline_if_it_pays(Outliner *outliner, PlOp *op)
{
    PL_SCRATCH_SCOPE;
    Loop loop = {op, pl_op_body(op, 0)};
    for (uint32_t i = 0; i < op->num_results; i++) {
        PL_PUSH(loop.kinds, reduction_kind(pl_op_body(loop.body->last, i)));
        if (loop.kinds.data[i] < 0) {
            pl_op_remark(op, "stays serial: the result of reduction #%u may depend on the order",
                         i);
            return false;
        }
    }
    PlBuilder builder = pl_builder_before(op);
    loop.bounds = op->kind == PL_SCF_FORALL ? pl_build_forall_bounds(&builder, op)
                                            : pl_scf_parallel_bounds(op);
    if (!loop.bounds.lower.len)
        return false;
    loop.split = choose_split(loop.bounds);
    bool is_uneven = false;
    double ops_per_turn = estimate_ops(loop.body, op, &is_uneven);
    PL_EACH (i, loop.bounds.lower)
        ops_per_turn *= i == loop.split ? 1 : estimate_turns(loop.bounds, i);
    int64_t min_turns = 2 + (int64_t)(OPS_TO_REPAY_THREADS / (ops_per_turn > 1 ? ops_per_turn : 1));
    uint64_t turns;
    if (known_turns(loop.bounds, loop.split, &turns) && turns < (uint64_t)min_turns) {
        pl_op_remark(op, "stays serial: it is too short to repay starting threads");
        return false;
    }

    pl_op_remark(op, "runs on several threads");
    PlOp *function = outline(outliner, &loop);
    pl_op_set_attr(function, PL_PARALLEL_MIN_TURNS, pl_i64_attr(builder.ctx, min_turns));
    if (is_uneven)
        pl_op_set_attr(function, PL_PARALLEL_UNEVEN, pl_unit_attr(builder.ctx));
    return true;
}

/* Whether any loop was outlined. */
static bool outline_in(Outliner *outliner)
{
    const PlOp *root = outliner->function;
    bool changed = false;
    for (PlOp *op = pl_op_next_nested(root, root); op;) {
        if (!is_parallel(op)) {
            op = pl_op_next_nested(op, root);
            continue;
        }
        PlOp *before = op->prev, *after = pl_op_next_outside(op, root);
        if (outline_if_it_pays(outliner, op)) {
            changed = true;
            op = after;
            continue;
        }
        while (op->prev != before) /* The constants that an scf.forall's bounds became. */
            pl_op_erase(op->prev);
        op = pl_op_next_nested(op, root);
    }
    return changed;
}

static bool holds_parallel_loop(const PlOp *function)
{
    PL_EACH_NESTED_OP (op, function)
        if (is_parallel(op) || op->kind == PL_AFFINE_PARALLEL)
            return true;
    return false;
}

/* Whether a function is among those that `names` has. */
static bool is_chosen(const PlMap *names, const PlOp *function)
{
    return pl_op_is(function, PL_FUNC_FUNC) && pl_map_get(names, pl_op_props(function)[0]);
}

static bool may_stay_affine(PlConverter *cv, const PlOp *op)
{
    return pl_op_dialect(op) == PL_DIALECT_AFFINE &&
           !is_chosen(cv->options, pl_op_enclosing(op, PL_FUNCTION));
}

static PlPassResult run_outline(const PlPassRun *run, PlOp *module)
{
    PL_AUTO_MAP PlMap names = {0};
    PL_EACH_OP (op, pl_op_body(module, 0))
        if (op->kind == PL_FUNC_FUNC && !pl_op_attr(op, PL_PARALLEL_MIN_TURNS) &&
            holds_parallel_loop(op))
            pl_map_set(&names, pl_op_props(op)[0], op);
    if (!names.len)
        return PL_UNCHANGED;
    /* Bounds and subscripts that are plain arithmetic can move to any function. */
    PlPassResult result =
        pl_convert(module, &(PlConversion){&pl_lower_affine_patterns, .is_legal = may_stay_affine,
                                           .options = &names});
    if (result == PL_PASS_FAILED)
        return result;
    PlCallEffects *calls = pl_call_effects_create(module);
    PlSymbols *symbols = pl_symbols_create();
    PL_EACH_OP (op, pl_op_body(module, 0)) {
        if (!is_chosen(&names, op))
            continue;
        Outliner outliner = {symbols, pl_aliases_create(calls), op};
        if (outline_in(&outliner))
            result = PL_CHANGED;
        pl_aliases_destroy(outliner.aliases);
    }
    pl_symbols_destroy(symbols);
    pl_call_effects_destroy(calls);
    return result;
}

const PlPassDef pl_outline_parallel_loops_pass = {
    .name = "outline-parallel-loops",
    .summary =
        "Move each parallel loop that repays threads into a function, lowering affine around it.",
    .anchor = "builtin.module",
    .run = run_outline,
};
