/* Telling which assertion a kernel failed. */
#include "exec/aborts.h"

#include "convert/sanitize/sanitize.h"
#include "dialect/llvm/llvm.h"
#include "plumb/symbol.h"
#include "plumb/text.h"
#include "runtime/runtime.h"

/* Whether the call of abort is in the test that lowering gives the result of an allocator. */
static bool follows_failed_allocation(const PlOp *call)
{
    const PlEdge *edge = call->block->edges;
    if (!edge || edge->op->kind != PL_LLVM_COND_BR)
        return false;
    const PlOp *test = pl_value_def_if(pl_op_operand(edge->op, 0), PL_LLVM_ICMP);
    const PlOp *allocator = test ? pl_value_def_if(pl_op_operand(test, 0), PL_LLVM_CALL) : NULL;
    return allocator && pl_loc_bits(allocator->loc) == pl_loc_bits(call->loc) &&
           pl_op_props(allocator)[0] && strstr(pl_attr_text(pl_op_props(allocator)[0]), "alloc");
}

/* The run ends with an error that says so, which makes the message meant for built code a second.
 */
static void drop_message(const PlOp *call)
{
    PL_EACH_OP_SAFE (op, call->block)
        if (op->kind == PL_LLVM_CALL && pl_op_is_unused(op) &&
            pl_op_props(op)[0] == pl_symbol_attr(pl_op_context(op), pl_str("puts")))
            pl_op_erase(op);
}

static void locate(PlOp *call)
{
    PL_SCRATCH_SCOPE;
    if (follows_failed_allocation(call))
        drop_message(call);
    PlBuilder builder = pl_builder_before(call);
    PlValue *loc = pl_build_llvm_int(&builder, pl_int_type(pl_op_context(call), 64),
                                     (int64_t)pl_loc_bits(call->loc));
    pl_build_llvm_call(&builder, pl_str(PL_ABORT_AT), NULL, PL_VALUES(loc));
}

void pl_locate_aborts(PlOp *module)
{
    PlContext *ctx = pl_op_context(module);
    PlSymbols *symbols = pl_symbols_create();
    PlOp *declaration = pl_symbols_find(symbols, module, pl_str("abort"));
    bool is_taken = pl_symbols_find(symbols, module, pl_str(PL_ABORT_AT));
    pl_symbols_destroy(symbols);
    if (!pl_op_is(declaration, PL_LLVM_FUNC) || pl_op_body(declaration, 0) || is_taken)
        return;

    PlBuilder builder = pl_builder_before(declaration);
    PlType *type = pl_llvm_func_type(ctx, NULL, PL_TYPES(pl_int_type(ctx, 64)), false);
    pl_build_llvm_func(&builder, pl_str(PL_ABORT_AT), type, PL_LINKAGE_EXTERNAL);
    PlAttr *callee = pl_symbol_attr(ctx, pl_str("abort"));
    PL_EACH_NESTED_OP (op, module)
        if (op->kind == PL_LLVM_CALL && pl_op_props(op)[0] == callee)
            locate(op);
}
