/* Structured control flow to blocks and branches. */
#include "convert/memref/parts.h"
#include "dialect/arith/arith.h"
#include "dialect/cf/cf.h"
#include "dialect/scf/scf.h"
#include "support/lists.h"

/* Returns the block in which the code after `op` goes on. The builder ends the block before. */
static PlBlock *split_at(PlConverter *cv, PlOp *op, PlTypes arg_types)
{
    PlBlock *head = op->block, *exit = pl_block_split(head, op);
    PL_EACH (i, arg_types)
        pl_block_add_arg(exit, arg_types.data[i], op->loc);
    pl_builder_set_end(cv->builder, head);
    return exit;
}

/* Erases a block's terminator and returns its operands. */
static PlValues take_terminator(PlBlock *block)
{
    PlValues operands = pl_op_operands(block->last);
    pl_op_erase(block->last);
    return operands;
}

static PlValues drop_first(PlValues values)
{
    return PL_SLICE(values, 1, values.len - 1);
}

/* Moves a region's blocks before `exit`, to which its yields then branch. Returns the first. */
static PlBlock *inline_region(PlConverter *cv, PlRegion *region, PlBlock *exit)
{
    PlBuilder builder = *cv->builder;
    PlBlock *entry = region->first;
    PL_EACH_BLOCK (block, region) {
        if (!pl_op_is(block->last, PL_SCF_YIELD))
            continue;
        pl_builder_set_end(&builder, block);
        pl_build_br(&builder, exit, take_terminator(block));
    }
    pl_region_splice(region, exit->region, exit);
    return entry;
}

/* scf.for */

typedef struct Counter {
    PlValue *lower, *upper, *step;
    bool is_unsigned;
} Counter;

static PlValue *is_below(PlBuilder *builder, const Counter *counter, PlValue *lhs, PlValue *rhs)
{
    return pl_build_cmpi(builder, counter->is_unsigned ? PL_CMPI_ULT : PL_CMPI_SLT, lhs, rhs);
}

static PlValue *advance(PlBuilder *builder, const Counter *counter, PlValue *iv)
{
    return pl_build_no_wrap(builder, PL_ARITH_ADDI, iv, counter->step,
                            counter->is_unsigned ? PL_OVERFLOW_NUW : PL_OVERFLOW_NSW);
}

/* Steps, and then compares with the upper bound. */
static bool lower_plain_for(PlConverter *cv, PlOp *op, const Counter *counter)
{
    PlBuilder *builder = cv->builder;
    PlBlock *exit = split_at(cv, op, (PlTypes){0});
    PlBlock *test = pl_op_body(op, 0), *body = pl_block_split(test, test->first);
    PlValue *iv = pl_block_arg(test, 0);
    pl_region_splice(pl_op_region(op, 0), exit->region, exit);
    pl_build_br(builder, test, pl_values_prepend(counter->lower, pl_scf_for_inits(op)));

    pl_builder_set_end(builder, test);
    pl_build_cond_br(builder, is_below(builder, counter, iv, counter->upper),
                     (PlTarget){.block = body}, (PlTarget){.block = exit});

    PlValues yielded = take_terminator(body);
    pl_builder_set_end(builder, body);
    pl_keep_loop_annotation(
        pl_build_br(builder, test, pl_values_prepend(advance(builder, counter, iv), yielded)), op);
    return pl_convert_replace(cv, drop_first(test->args));
}

/* Asks whether there is room for a step before taking it, so that the counter never wraps. */
static bool lower_guarded_for(PlConverter *cv, PlOp *op, const Counter *counter)
{
    PlBuilder *builder = cv->builder;
    PlBlock *exit = split_at(cv, op, pl_op_result_types(op)), *body = pl_op_body(op, 0);
    PlValue *iv = pl_block_arg(body, 0);
    pl_region_splice(pl_op_region(op, 0), exit->region, exit);

    /* If this difference wraps there is never room, and no counter is below the lower bound. */
    PlValue *limit = pl_build_binary(builder, PL_ARITH_SUBI, counter->upper, counter->step);
    limit = pl_build_select(builder, is_below(builder, counter, limit, counter->upper), limit,
                            counter->lower);
    PlValues inits = pl_scf_for_inits(op);
    pl_build_cond_br(builder, is_below(builder, counter, counter->lower, counter->upper),
                     (PlTarget){body, pl_values_prepend(counter->lower, inits)},
                     (PlTarget){exit, inits});

    PlValues yielded = take_terminator(body);
    pl_builder_set_end(builder, body);
    PlValue *has_room = is_below(builder, counter, iv, limit);
    PlTarget again = {body, pl_values_prepend(advance(builder, counter, iv), yielded)};
    pl_keep_loop_annotation(pl_build_cond_br(builder, has_room, again, (PlTarget){exit, yielded}),
                            op);
    return pl_convert_replace(cv, exit->args);
}

static bool lower_for(PlConverter *cv, PlOp *op)
{
    if (!pl_branches_or_declines(cv))
        return false;
    pl_memref_note_turn_allocas(cv, op);
    Counter counter = {pl_op_operand(op, PL_FOR_LOWER), pl_op_operand(op, PL_FOR_UPPER),
                       pl_op_operand(op, PL_FOR_STEP), pl_scf_for_is_unsigned(op)};
    return pl_scf_for_last_step_fits(op) ? lower_plain_for(cv, op, &counter)
                                         : lower_guarded_for(cv, op, &counter);
}

/* The other sequential ops */

static bool lower_while(PlConverter *cv, PlOp *op)
{
    if (!pl_branches_or_declines(cv))
        return false;
    PlBuilder *builder = cv->builder;
    PlBlock *exit = split_at(cv, op, (PlTypes){0});
    PlBlock *before = pl_op_body(op, 0), *after = pl_op_body(op, 1);
    PL_EACH_REGION (region, op)
        pl_region_splice(region, exit->region, exit);
    pl_build_br(builder, before, pl_op_operands(op));

    PlValues condition = take_terminator(before), passed = drop_first(condition);
    pl_builder_set_end(builder, before);
    pl_build_cond_br(builder, condition.data[0], (PlTarget){after, passed},
                     (PlTarget){.block = exit});

    pl_builder_set_end(builder, after);
    pl_keep_loop_annotation(pl_build_br(builder, before, take_terminator(after)), op);
    return pl_convert_replace(cv, passed);
}

static bool lower_if(PlConverter *cv, PlOp *op)
{
    if (!pl_branches_or_declines(cv))
        return false;
    PlBlock *exit = split_at(cv, op, pl_op_result_types(op));
    PlBlock *if_true = inline_region(cv, pl_op_region(op, 0), exit);
    PlBlock *if_false = pl_op_body(op, 1) ? inline_region(cv, pl_op_region(op, 1), exit) : exit;
    pl_build_cond_br(cv->builder, pl_op_operand(op, 0), (PlTarget){.block = if_true},
                     (PlTarget){.block = if_false});
    return pl_convert_replace(cv, exit->args);
}

static bool lower_execute_region(PlConverter *cv, PlOp *op)
{
    if (!pl_branches_or_declines(cv))
        return false;
    PlBlock *exit = split_at(cv, op, pl_op_result_types(op));
    pl_build_br(cv->builder, inline_region(cv, pl_op_region(op, 0), exit), (PlValues){0});
    return pl_convert_replace(cv, exit->args);
}

static bool lower_index_switch(PlConverter *cv, PlOp *op)
{
    if (!pl_branches_or_declines(cv))
        return false;
    PlBlock *exit = split_at(cv, op, pl_op_result_types(op));
    PlInts cases = pl_scf_switch_cases(op);
    PlAttrs values = {0};
    PlTargets targets = PL_ZEROS(PlTargets, op->num_regions);
    PL_EACH (i, cases) {
        PL_PUSH(values, pl_i64_attr(cv->ctx, cases.data[i]));
        targets.data[i + 1].block = inline_region(cv, pl_op_region(op, i + 1), exit);
    }
    targets.data[0].block = inline_region(cv, pl_op_region(op, 0), exit);

    /* All 64 bits count: with fewer, a large index would be taken for a small case. */
    PlValue *flag =
        pl_build_int_cast(cv->builder, pl_op_operand(op, 0), pl_int_type(cv->ctx, 64), true);
    pl_build_switch(cv->builder, flag, values, targets);
    return pl_convert_replace(cv, exit->args);
}

/* Parallel loops, which run in order */

static bool lower_parallel(PlConverter *cv, PlOp *op)
{
    if (op->kind == PL_SCF_FORALL && op->num_results)
        return pl_convert_decline(cv, "it has shared output tensors");
    return pl_branches_or_declines(cv) &&
           pl_convert_replace(cv, pl_build_scf_nest(cv->builder, op));
}

static const PlConvertPattern patterns[] = {
    {PL_SCF_EXECUTE_REGION, .expand = lower_execute_region},
    {PL_SCF_FOR, .expand = lower_for},
    {PL_SCF_FORALL, .expand = lower_parallel},
    {PL_SCF_IF, .expand = lower_if},
    {PL_SCF_INDEX_SWITCH, .expand = lower_index_switch},
    {PL_SCF_PARALLEL, .expand = lower_parallel},
    {PL_SCF_WHILE, .expand = lower_while},
};

const PlConvertSet pl_scf_to_cf_patterns = {PL_PATTERNS(patterns)};

static PlPassResult run(const PlPassRun *pass, PlOp *root)
{
    return pl_expand(root, &pl_scf_to_cf_patterns);
}

const PlPassDef pl_convert_scf_to_cf_pass = {
    .name = "convert-scf-to-cf",
    .summary = "Turn structured loops and conditions into blocks and branches.",
    .options = (const PlPassOption[]){PL_PATTERN_ROLLBACK_OPTION, {0}},
    .run = run,
};
