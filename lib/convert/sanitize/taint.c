/* Finding the values of a lowered module that may be poison. The others need no shadow. */
#include "convert/sanitize/private.h"

enum { LAST_LEAF = 63 };

typedef struct Analysis {
    PlInstrumenter *in;
    PlOpsIn work, loads;
} Analysis;

/* Counts no further than the last bit. */
static int64_t leaf_count(PlType *type)
{
    if (!pl_llvm_is_aggregate(type))
        return 1;
    int64_t count = 0;
    if (type->element)
        count = PL_MIN(type->shape.data[0], LAST_LEAF + 1) * leaf_count(type->element);
    for (uint32_t i = 0; i < type->inputs.len && count <= LAST_LEAF; i++)
        count += leaf_count(type->inputs.data[i]);
    return PL_MIN(count, LAST_LEAF + 1);
}

static PlTaint all_of(PlType *type)
{
    int64_t count = leaf_count(type);
    return count > LAST_LEAF ? UINT64_MAX : ((PlTaint)1 << count) - 1;
}

static int64_t first_leaf(PlType *type, PlInts position)
{
    int64_t first = 0;
    PL_EACH (depth, position) {
        int64_t index = position.data[depth];
        if (type->element)
            first += PL_MIN(index, LAST_LEAF) * leaf_count(type->element);
        for (int64_t i = 0; !type->element && i < index && first < LAST_LEAF; i++)
            first += leaf_count(type->inputs.data[i]);
        type = pl_llvm_member_type(type, PL_INTS(index));
    }
    return PL_MIN(first, LAST_LEAF);
}

static PlTaint taint_of_member_access(const PlSanFunction *function, const PlOp *op)
{
    int64_t first = first_leaf(pl_op_operand_type(op, 0), pl_op_props(op)[0]->ints);
    PlTaint whole = pl_taint(function, pl_op_operand(op, 0)), last = (PlTaint)1 << LAST_LEAF;
    if (op->kind == PL_LLVM_EXTRACTVALUE)
        return (PlTaint)((int64_t)whole >> first) & all_of(pl_op_result_type(op, 0));
    PlTaint member = pl_taint(function, pl_op_operand(op, 1));
    PlTaint replaced = all_of(pl_op_operand_type(op, 1)) << first & ~last;
    return (whole & ~replaced) | member << first | (member >> (LAST_LEAF - first) ? last : 0);
}

static void taint_value(Analysis *a, PlSanFunction *function, const PlValue *value, PlTaint taint)
{
    if (!(taint & ~pl_taint(function, value)))
        return;
    PL_VEC_AT(function->taints, value->id) |= taint;
    PL_EACH_USE (use, value)
        PL_VEC_PUSH(a->work, (PlOpIn){use->op, function});
}

static void revisit(Analysis *a, const PlOpsIn *ops)
{
    for (size_t i = 0; i < ops->len; i++)
        PL_VEC_PUSH(a->work, ops->items[i]);
}

static void taint_memory(Analysis *a)
{
    if (!a->in->memory_may_hold_poison)
        revisit(a, &a->loads);
    a->in->memory_may_hold_poison = true;
}

static void taint_result(Analysis *a, PlSanFunction *function, PlTaint taint)
{
    if (taint & ~function->result)
        revisit(a, &function->calls);
    function->result |= taint;
}

PlSanFunction *pl_named_function(PlInstrumenter *in, const PlOp *op)
{
    PlAttr *name = pl_op_props(op)[0];
    PlOp *symbol = name ? pl_symbols_find(in->symbols, in->root, pl_symbol_attr_name(name)) : NULL;
    return symbol && symbol->id < in->functions.len && in->functions.items[symbol->id].op
               ? &in->functions.items[symbol->id]
               : NULL;
}

static bool has_tainted_operand(PlOpIn at)
{
    for (uint32_t i = 0; i < at.op->num_operands; i++)
        if (pl_taint(at.function, pl_op_operand(at.op, i)))
            return true;
    return false;
}

/* Returns the taint of the result. */
static PlTaint visit_call(Analysis *a, PlOpIn call)
{
    PlSanFunction *callee = pl_named_function(a->in, call.op);
    if (callee) {
        PlValues parameters = pl_op_body(callee->op, 0)->args;
        PL_EACH (i, parameters)
            taint_value(a, callee, parameters.data[i],
                        pl_taint(call.function, pl_op_operand(call.op, i)));
        return callee->result;
    }
    if (!pl_op_props(call.op)[0])
        return UINT64_MAX;
    PlExternalKind kind = pl_external_kind(call.op);
    if (kind == PL_EXTERNAL_ALLOCATOR || (kind == PL_EXTERNAL_FILL && has_tainted_operand(call)))
        taint_memory(a);
    return kind == PL_EXTERNAL_PURE && has_tainted_operand(call) ? UINT64_MAX : 0;
}

static void visit_branch(Analysis *a, PlOpIn branch)
{
    for (uint32_t i = 0; i < branch.op->num_successors; i++) {
        PlValues passed = pl_op_successor_operands(branch.op, i);
        PL_EACH (j, passed)
            taint_value(a, branch.function, pl_block_arg(pl_op_successor(branch.op, i), j),
                        pl_taint(branch.function, passed.data[j]));
    }
}

static void visit(Analysis *a, PlOpIn at)
{
    PL_SCRATCH_SCOPE;
    const PlOp *op = at.op;
    const PlValue *stored = pl_stored_value(op);
    if (op->kind == PL_LLVM_ALLOCA || (stored && pl_taint(at.function, stored)))
        taint_memory(a);
    visit_branch(a, at);
    PlTaint taint = 0;
    if (op->kind == PL_LLVM_CALL)
        taint = visit_call(a, at);
    else if (op->kind == PL_LLVM_RETURN && op->num_operands)
        taint_result(a, at.function, pl_taint(at.function, pl_op_operand(op, 0)));
    else if (op->kind == PL_LLVM_EXTRACTVALUE || op->kind == PL_LLVM_INSERTVALUE)
        taint = taint_of_member_access(at.function, op);
    else if (op->num_results && op->kind != PL_LLVM_FREEZE && op->kind != PL_LLVM_ALLOCA &&
             (has_tainted_operand(at) || pl_may_create_poison(op) ||
              (a->in->memory_may_hold_poison && pl_reads_memory(op))))
        taint = UINT64_MAX;
    if (taint && op->num_results)
        taint_value(a, at.function, pl_op_result(op, 0), taint & all_of(pl_op_result_type(op, 0)));
}

/* Anything may call it, with anything. */
static void take_address(Analysis *a, PlSanFunction *function)
{
    function->is_address_taken = true;
    PlValues parameters = pl_op_body(function->op, 0)->args;
    PL_EACH (i, parameters)
        taint_value(a, function, parameters.data[i], all_of(parameters.data[i]->type));
}

static void index_op(Analysis *a, PlOp *op, PlSanFunction *function)
{
    bool refers = op->kind == PL_LLVM_CALL || op->kind == PL_LLVM_MLIR_ADDRESSOF;
    PlSanFunction *named = refers ? pl_named_function(a->in, op) : NULL;
    if (named && op->kind == PL_LLVM_CALL)
        PL_VEC_PUSH(named->calls, (PlOpIn){op, function});
    else if (named)
        take_address(a, named);
    function->takes_addresses |= op->kind == PL_LLVM_MLIR_ADDRESSOF;
    if (pl_reads_memory(op))
        PL_VEC_PUSH(a->loads, (PlOpIn){op, function});
}

void pl_find_taints(PlInstrumenter *in)
{
    Analysis a = {in};
    PL_EACH_OP (symbol, pl_op_body(in->root, 0))
        PL_EACH_NESTED_OP (op, symbol)
            index_op(&a, op, &in->functions.items[symbol->id]);
    PL_EACH_OP (symbol, pl_op_body(in->root, 0)) {
        PlSanFunction *function = &in->functions.items[symbol->id];
        if (function->op)
            PL_EACH_NESTED_OP (op, symbol)
                visit(&a, (PlOpIn){op, function});
    }
    while (a.work.len) {
        PlOpIn at = PL_VEC_POP(a.work);
        if (at.function->op)
            visit(&a, at);
    }
    pl_vec_free(&a.work);
    pl_vec_free(&a.loads);
}
