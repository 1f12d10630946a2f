/* The common `flow` hooks, and the lists of values that an op's regions carry. */
#include "plumb/flow.h"

void pl_flow_choice(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out)
{
    out->passes_values = from != op;
    if (from != op)
        PL_PUSH(out->targets, PL_OUTSIDE);
    for (uint32_t i = 0; from == op && i < op->num_regions; i++)
        PL_PUSH(out->targets, i);
}

void pl_flow_loop(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out)
{
    out->passes_values = true;
    PL_PUSH(out->targets, 0);
    PL_PUSH(out->targets, PL_OUTSIDE);
}

void pl_flow_by_condition(PlAttr *const *constants, int64_t if_true, int64_t if_false, PlFlow *out)
{
    bool is_known = constants && pl_attr_is(constants[0], PL_ATTR_INT);
    if (!is_known || constants[0]->value)
        PL_PUSH(out->targets, if_true);
    if (!is_known || !constants[0]->value)
        PL_PUSH(out->targets, if_false);
}

bool pl_op_leaves_region(const PlOp *op)
{
    PlFields groups = op->info->fields[PL_FIELD_OPERAND];
    return pl_op_has(op, PL_TERMINATOR) && !op->num_successors && groups.len &&
           groups.data[groups.len - 1].arity == PL_VARIADIC;
}

bool pl_op_has_region_flow(const PlOp *op)
{
    if (!op->info->def->flow || !op->num_regions)
        return false;
    /* An unknown terminator might leave with any values. */
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            if (!block->last || !block->last->info->dialect)
                return false;
    return true;
}

static const PlField *passed_group(const PlOp *from)
{
    PlFields groups = from->info->fields[PL_FIELD_OPERAND];
    return &groups.data[groups.len - 1];
}

PlSpan pl_flow_passed(const PlOp *from)
{
    return pl_op_field_span(from, passed_group(from));
}

static PlOps sources_of(const PlOp *op)
{
    PlOps sources = {0};
    PL_PUSH(sources, (PlOp *)op);
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            if (pl_op_leaves_region(block->last))
                PL_PUSH(sources, block->last);
    return sources;
}

/* The targets of one op are numbered from 0, for PL_OUTSIDE, and kept in disjoint sets. */
static int64_t leader_of(PlInts leaders, int64_t target)
{
    int64_t at = target + 1;
    while (leaders.data[at] != at)
        at = leaders.data[at] = leaders.data[leaders.data[at]];
    return at;
}

PlBundles pl_op_bundles(const PlOp *op)
{
    PlOps sources = sources_of(op);
    PlFlow *flows = PL_SCRATCH(PlFlow, sources.len);
    PlInts leaders = PL_ZEROS(PlInts, op->num_regions + 1);
    PL_EACH (i, leaders)
        leaders.data[i] = i;
    PL_EACH (i, sources) {
        op->info->def->flow(op, sources.data[i], NULL, &flows[i]);
        PlInts targets = flows[i].targets;
        for (uint32_t j = 1; flows[i].passes_values && j < targets.len; j++)
            leaders.data[leader_of(leaders, targets.data[j])] = leader_of(leaders, targets.data[0]);
    }
    PlBundles bundles = PL_ZEROS(PlBundles, leaders.len);
    PlBundle **by_leader = PL_SCRATCH(PlBundle *, leaders.len);
    bundles.len = 0;
    PL_EACH (i, sources) {
        if (!flows[i].passes_values || !flows[i].targets.len)
            continue;
        PlBundle **bundle = &by_leader[leader_of(leaders, flows[i].targets.data[0])];
        *bundle = *bundle ?: &bundles.data[bundles.len++];
        (*bundle)->width = pl_flow_passed(sources.data[i]).len;
        PL_PUSH((*bundle)->sources, sources.data[i]);
    }
    PlBundle *results = by_leader[leader_of(leaders, PL_OUTSIDE)] ?: &bundles.data[bundles.len++];
    results->has_results = true;
    results->width = op->num_results;
    for (uint32_t i = 0; i < op->num_regions; i++) {
        PlBundle *bundle = by_leader[leader_of(leaders, i)];
        if (bundle && pl_op_body(op, i))
            PL_PUSH(bundle->blocks, pl_op_body(op, i));
    }
    return bundles;
}

/* Replaces `op` by one with its regions, without the flagged results and with `more`. */
static PlOp *rebuild(PlRewriter *rw, PlOp *op, const bool *is_dropped, PlTypes more)
{
    PlOpSpec spec = pl_op_spec(op);
    spec.results = PL_WITHOUT(spec.results, is_dropped);
    PL_EXTEND(spec.results, more);
    PL_EACH (i, spec.regions)
        spec.regions.data[i] = pl_op_region(op, i);
    PlBuilder *builder = pl_rewriter_builder(rw);
    pl_builder_set_before(builder, op);
    builder->loc = op->loc;
    PlOp *rebuilt = pl_build(builder, &spec);
    PlValues values = PL_ZEROS(PlValues, op->num_results);
    for (uint32_t i = 0, next = 0; i < values.len; i++)
        values.data[i] = is_dropped[i] ? NULL : pl_op_result(rebuilt, next++);
    pl_rewriter_replace(rw, op, values);
    return rebuilt;
}

PlOp *pl_op_drop_results(PlRewriter *rw, PlOp *op, const bool *is_dropped)
{
    return rebuild(rw, op, is_dropped, (PlTypes){0});
}

static PlValues passed_values(const PlOp *source)
{
    return pl_op_operands_in(source, pl_flow_passed(source));
}

static void set_passed(PlRewriter *rw, PlOp *source, PlValues values)
{
    pl_rewriter_will_change(rw, source);
    pl_op_set_field(source, passed_group(source), values);
}

PlOp *pl_bundle_drop(PlRewriter *rw, PlOp *op, const PlBundle *bundle, const bool *is_dropped)
{
    PL_EACH (i, bundle->sources) {
        PlValues passed = passed_values(bundle->sources.data[i]);
        set_passed(rw, bundle->sources.data[i], PL_WITHOUT(passed, is_dropped));
    }
    PL_EACH (i, bundle->blocks) {
        PlBlock *block = bundle->blocks.data[i];
        pl_block_drop_args(block, block->args.len - bundle->width, is_dropped);
    }
    return bundle->has_results ? pl_op_drop_results(rw, op, is_dropped) : op;
}

PlOp *pl_op_carry_more(PlRewriter *rw, PlOp *op, PlTypes types)
{
    PL_EACH_REGION (region, op)
        if (!region->first)
            pl_block_ensure_terminator(pl_region_add_block(region, (PlTypes){0}, op->loc), op->info,
                                       op->loc);
    PlBundles bundles = pl_op_bundles(op);
    PL_EACH (i, bundles)
        PL_EACH (j, bundles.data[i].blocks)
            PL_EACH (k, types)
                pl_block_add_arg(bundles.data[i].blocks.data[j], types.data[k], op->loc);
    return rebuild(rw, op, PL_SCRATCH(bool, op->num_results), types);
}

void pl_flow_pass_more(PlRewriter *rw, PlOp *source, PlValues values)
{
    PlValues passed = passed_values(source);
    PL_EXTEND(passed, values);
    set_passed(rw, source, passed);
}
