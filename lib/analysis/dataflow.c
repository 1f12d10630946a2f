/* The solver always visits the earliest op that waits, so a loop settles before what follows it. */
#include "analysis/dataflow.h"

enum { TURNS_BEFORE_WIDENING = 3 };

struct PlDataflow {
    const PlLattice *lattice;
    uint32_t num_values;
    /* By value id. `states` is 0 without a fact, and then counts the changes along back edges. */
    char *facts;
    uint8_t *states;
    bool *is_reached, *has_flow;
    /* The ops with definitions before uses, and by op id, the position there. */
    PlOp **ops;
    uint32_t num_ops, *ranks;
    /* A bit for each position, and the first word that may have one set. */
    uint64_t *waiting;
    uint32_t cursor;
};

const void *pl_dataflow_fact(const PlDataflow *flow, const PlValue *value)
{
    bool is_known = value->id < flow->num_values && flow->states[value->id];
    return is_known ? flow->facts + value->id * flow->lattice->size : NULL;
}

PlAttr **pl_dataflow_operands(const PlDataflow *flow, const PlOp *op)
{
    PlAttr **constants = PL_SCRATCH(PlAttr *, op->num_operands);
    for (uint32_t i = 0; i < op->num_operands; i++) {
        const PlValue *operand = pl_op_operand(op, i);
        constants[i] = flow->lattice->constant(pl_dataflow_fact(flow, operand), operand->type);
    }
    return constants;
}

static void number_ops(PlDataflow *flow, const PlOp *parent)
{
    PL_EACH_REGION (region, parent) {
        PL_SCRATCH_SCOPE;
        PlBlocks blocks = pl_region_reachable_blocks(region);
        PL_EACH (i, blocks) {
            PL_EACH_OP (op, blocks.data[i]) {
                flow->ranks[op->id] = flow->num_ops;
                flow->ops[flow->num_ops++] = op;
                if (!op->num_regions || pl_op_has(op, PL_ISOLATED))
                    continue;
                flow->has_flow[op->id] = pl_op_has_region_flow(op);
                number_ops(flow, op);
            }
        }
    }
}

static void queue(PlDataflow *flow, const PlOp *op)
{
    uint32_t rank = flow->ranks[op->id];
    flow->waiting[rank / 64] |= UINT64_C(1) << rank % 64;
    flow->cursor = PL_MIN(flow->cursor, rank / 64);
}

static void reach(PlDataflow *flow, const PlBlock *block)
{
    if (flow->is_reached[block->id])
        return;
    flow->is_reached[block->id] = true;
    PL_EACH_OP (op, block)
        queue(flow, op);
}

static void learn(PlDataflow *flow, const PlValue *value, const void *fact, bool is_back_edge)
{
    void *known = flow->facts + value->id * flow->lattice->size;
    uint8_t *state = &flow->states[value->id];
    if (!*state) {
        memcpy(known, fact, flow->lattice->size);
        *state = 1;
    } else if (flow->lattice->join(known, fact, is_back_edge && *state > TURNS_BEFORE_WIDENING)) {
        *state += is_back_edge && *state <= TURNS_BEFORE_WIDENING;
    } else {
        return;
    }
    PL_EACH_USE (use, value)
        if (flow->is_reached[use->op->block->id])
            queue(flow, use->op);
}

static void assume(PlDataflow *flow, const PlValue *value)
{
    void *fact = pl_scratch_alloc(1, flow->lattice->size);
    flow->lattice->assume(flow, value, fact);
    learn(flow, value, fact, false);
}

/* The operands of `from` in `passed` become the last of `receivers`. */
static void pass(PlDataflow *flow, const PlOp *from, PlSpan passed, PlValues receivers,
                 bool is_back)
{
    for (uint32_t i = 0; i < passed.len; i++)
        learn(flow, receivers.data[receivers.len - passed.len + i],
              pl_dataflow_fact(flow, pl_op_operand(from, passed.start + i)), is_back);
}

static void enter(PlDataflow *flow, const PlOp *from, PlSpan passed, const PlBlock *block)
{
    reach(flow, block);
    for (uint32_t i = 0; i + passed.len < block->args.len; i++)
        assume(flow, pl_block_arg(block, i));
    if (passed.len)
        pass(flow, from, passed, block->args,
             flow->ranks[block->first->id] <= flow->ranks[from->id]);
}

static void enter_regions(PlDataflow *flow, const PlOp *op)
{
    PL_EACH_REGION (region, op)
        if (region->first)
            enter(flow, op, (PlSpan){0}, region->first);
}

static void follow_branch(PlDataflow *flow, const PlOp *op)
{
    const PlOpDef *def = op->info->def;
    PlFlow next = {0};
    if (def->flow)
        def->flow(op, op, pl_dataflow_operands(flow, op), &next);
    for (uint32_t i = 0; i < (def->flow ? next.targets.len : op->num_successors); i++) {
        uint32_t successor = def->flow ? (uint32_t)next.targets.data[i] : i;
        PlSpan passed =
            def->successor_operands ? def->successor_operands(op, successor) : (PlSpan){0};
        enter(flow, op, passed, pl_op_successor(op, successor));
    }
}

static void follow_flow(PlDataflow *flow, const PlOp *op, const PlOp *from)
{
    PlFlow next = {0};
    op->info->def->flow(op, from, pl_dataflow_operands(flow, from), &next);
    PlSpan passed = next.passes_values ? pl_flow_passed(from) : (PlSpan){0};
    PL_EACH (i, next.targets) {
        int64_t target = next.targets.data[i];
        const PlBlock *block = target == PL_OUTSIDE ? NULL : pl_op_body(op, (uint32_t)target);
        if (block)
            enter(flow, from, passed, block);
        else
            pass(flow, from, passed, pl_op_results(op), false);
    }
}

static bool has_operands(PlDataflow *flow, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++) {
        const PlValue *operand = pl_op_operand(op, i);
        if (flow->states[operand->id])
            continue;
        /* In a graph, to wait for the definition might be to wait for ever. */
        const PlOp *holder = pl_block_parent(pl_value_block(operand));
        if (holder->info->dialect && !pl_op_has(holder, PL_GRAPH_REGIONS))
            return false;
        assume(flow, operand);
    }
    return true;
}

static void visit(PlDataflow *flow, const PlOp *op)
{
    PL_SCRATCH_SCOPE;
    if (!has_operands(flow, op))
        return;
    if (flow->has_flow[op->id]) {
        follow_flow(flow, op, op);
        return;
    }
    const PlOp *parent = pl_op_parent(op);
    if (op->num_successors)
        follow_branch(flow, op);
    else if (parent->store == op->store && flow->has_flow[parent->id] && pl_op_leaves_region(op))
        follow_flow(flow, parent, op);
    if (!pl_op_has(op, PL_ISOLATED))
        enter_regions(flow, op);
    if (!op->num_results)
        return;
    char *facts = pl_scratch_alloc(op->num_results, flow->lattice->size);
    bool is_computed = !op->num_regions && !pl_op_has(parent, PL_QUALIFIES_BODY) &&
                       flow->lattice->transfer(flow, op, facts);
    for (uint32_t i = 0; i < op->num_results; i++) {
        if (is_computed)
            learn(flow, pl_op_result(op, i), facts + i * flow->lattice->size, false);
        else
            assume(flow, pl_op_result(op, i));
    }
}

PlDataflow *pl_dataflow_solve(PlOp *root, const PlLattice *lattice)
{
    PlIdLimits limits = pl_store_limits(pl_op_region(root, 0)->store);
    uint32_t words = limits.ops / 64 + 1;
    PlDataflow *flow = PL_SCRATCH(PlDataflow, 1);
    *flow = (PlDataflow){.lattice = lattice,
                         .num_values = limits.values,
                         .facts = pl_arena_alloc(pl_scratch(), limits.values * lattice->size),
                         .states = PL_SCRATCH(uint8_t, limits.values),
                         .is_reached = PL_SCRATCH(bool, limits.blocks),
                         .has_flow = PL_SCRATCH(bool, limits.ops),
                         .ops = PL_SCRATCH(PlOp *, limits.ops),
                         .ranks = PL_SCRATCH(uint32_t, limits.ops),
                         .waiting = PL_SCRATCH(uint64_t, words)};
    number_ops(flow, root);
    enter_regions(flow, root);
    while (flow->cursor < words) {
        uint64_t *word = &flow->waiting[flow->cursor];
        if (!*word) {
            flow->cursor++;
            continue;
        }
        uint32_t rank = flow->cursor * 64 + (uint32_t)__builtin_ctzll(*word);
        *word &= *word - 1;
        visit(flow, flow->ops[rank]);
    }
    return flow;
}
