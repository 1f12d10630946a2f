/* Stack memory that a loop does not pile up. What an op takes from the stack lasts until its
 * function returns, but one slot serves every turn if no turn can reach the memory of another. */
#include "convert/memref/parts.h"
#include "dialect/affine/affine.h"
#include "dialect/func/func.h"
#include "dialect/scf/scf.h"

enum {
    /* How far views and calls are followed, and how many uses behind them are looked at. */
    MAX_DEPTH = 8,
    MAX_INDIRECT_USES = 1024,
    /* A descriptor of unknown rank has a slot for so many dimensions. */
    SLOT_RANK = 16,
    /* No stack holds two of these, and one is not to be taken by a call that never needs it. */
    MAX_SHARED_BYTES = 4 << 20,
};

typedef struct Search {
    PlConverter *cv;
    /* Of an unranked memref. By the calling convention an external function does not keep it. */
    bool is_descriptor;
    /* MLIR frees it as the loop's turn ends, so only a way out that is in plain sight counts. */
    bool ends_with_turn;
    uint32_t indirect_uses;
} Search;

/* Whether an op has a way to hand a memref back. */
static bool may_return_memref(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_type_is_memref(pl_op_result_type(op, i)))
            return true;
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_type_is_memref(pl_type_scalar(pl_op_operand_type(op, i))))
            return true;
    return false;
}

static bool may_escape(Search *search, const PlValue *memref, unsigned depth);

static bool callee_may_keep(Search *search, const PlUse *use, unsigned depth)
{
    const PlOp *call = use->op, *callee = NULL;
    if (call->kind == PL_FUNC_CALL)
        callee = pl_convert_symbol(search->cv, pl_func_callee(call));
    if (!pl_op_is(callee, PL_FUNC_FUNC) || pl_function_is_declaration(callee))
        return !(search->is_descriptor || search->ends_with_turn) || may_return_memref(call);
    PlValues parameters = pl_op_body(callee, 0)->args;
    return may_escape(search, parameters.data[pl_use_index(use)], depth + 1);
}

static bool use_may_escape(Search *search, const PlUse *use, unsigned depth)
{
    const PlOp *user = use->op;
    if (pl_op_has(user, PL_CALL))
        return callee_may_keep(search, use, depth);
    if (user->kind == PL_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX)
        return !search->ends_with_turn;
    if (!user->info->effects)
        return user->kind != PL_MEMREF_DIM && user->kind != PL_MEMREF_RANK;
    if (!(user->info->effects & PL_VIEWS))
        return may_return_memref(user);
    for (uint32_t i = 0; i < user->num_results; i++) {
        PlType *view = pl_op_result_type(user, i);
        bool shares =
            search->is_descriptor ? view->kind == PL_TYPE_UNRANKED_MEMREF : pl_type_is_memref(view);
        if (shares && may_escape(search, pl_op_result(user, i), depth + 1))
            return true;
    }
    return false;
}

/* Whether the memory might still be reached once the op that yields `memref` has run again. */
static bool may_escape(Search *search, const PlValue *memref, unsigned depth)
{
    PL_EACH_USE (use, memref) {
        if (depth > MAX_DEPTH || (depth && ++search->indirect_uses > MAX_INDIRECT_USES))
            return !search->ends_with_turn;
        if (use_may_escape(search, use, depth))
            return true;
    }
    return false;
}

void pl_memref_note_turn_allocas(PlConverter *cv, const PlOp *loop)
{
    for (const PlOp *op = pl_op_next_nested(loop, loop); op;) {
        if (op->kind == PL_MEMREF_ALLOCA)
            pl_map_set(pl_convert_memo(cv), pl_op_result(op, 0), op);
        bool is_condition = op->kind == PL_SCF_IF || op->kind == PL_AFFINE_IF;
        op = is_condition ? pl_op_next_nested(op, loop) : pl_op_next_outside(op, loop);
    }
}

/* The entry block of the function around `block`, if only sequential control flow lies between. */
static PlBlock *function_entry(const PlBlock *block)
{
    for (const PlOp *op = pl_block_parent(block); op; op = pl_op_parent(op)) {
        if (pl_op_has(op, PL_FUNCTION))
            return pl_op_body(op, 0);
        if (op->kind != PL_SCF_FOR && op->kind != PL_SCF_WHILE && op->kind != PL_SCF_IF &&
            op->kind != PL_AFFINE_FOR && op->kind != PL_AFFINE_IF)
            break;
    }
    return NULL;
}

/* Puts `entry` where one slot for `owner` can be taken for the whole call, if there is such a place
 * and the converter is not there already. */
static bool find_shared_place(PlConverter *cv, const PlValue *owner, PlBuilder *entry)
{
    PlBlock *start = function_entry(cv->builder->block);
    Search search = {cv, owner->type->kind == PL_TYPE_UNRANKED_MEMREF,
                     pl_map_get(pl_convert_memo(cv), owner) != NULL};
    /* An op that the sanitizer has built again does not have the uses of the first. */
    bool has_hidden_uses = !owner->uses && pl_llvm_options(cv)->is_for_sanitizer;
    if (!start || start == cv->builder->block || has_hidden_uses || may_escape(&search, owner, 0))
        return false;
    *entry = *cv->builder;
    pl_builder_set_start(entry, start);
    return true;
}

static bool is_too_large_to_share(const PlValue *owner, int64_t count)
{
    return pl_value_def_if(owner, PL_MEMREF_ALLOCA) &&
           (double)count * (double)pl_element_bytes(owner->type->element) > MAX_SHARED_BYTES;
}

PlValue *pl_memref_stack_slot(PlConverter *cv, const PlValue *owner, PlType *element,
                              PlValue *count, int64_t alignment)
{
    PlBuilder entry;
    int64_t constant;
    if (!pl_value_int(count, &constant) || is_too_large_to_share(owner, constant) ||
        !find_shared_place(cv, owner, &entry))
        return pl_build_llvm_alloca(cv->builder, element, count, alignment);
    PlValue *slot = pl_build_llvm_alloca(
        &entry, element, pl_build_llvm_int(&entry, count->type, constant), alignment);
    /* It is as good as new each time. */
    if (pl_llvm_options(cv)->is_for_sanitizer)
        PL_BUILD(cv->builder, PL_LLVM_INTR_LIFETIME_START, .operands = PL_VALUES(slot));
    return slot;
}

PlValue *pl_memref_descriptor_slot(PlConverter *cv, const PlValue *owner, PlValue *rank)
{
    PlBuilder *b = cv->builder, entry;
    PlType *byte = pl_int_type(cv->ctx, 8);
    PlValue *bytes = pl_descriptor_bytes(cv, rank);
    if (pl_value_int(bytes, &(int64_t){0}) || !find_shared_place(cv, owner, &entry))
        return pl_memref_stack_slot(cv, owner, byte, bytes, _Alignof(void *));
    PlValue *room = pl_descriptor_bytes(cv, pl_llvm_index(cv, SLOT_RANK));
    PlValue *shared = pl_memref_stack_slot(cv, owner, byte, room, _Alignof(void *));
    PlValue *fits = pl_build_llvm_icmp(b, PL_ICMP_SLE, bytes, room);
    PlValue *needed = pl_build_llvm_select(b, fits, pl_llvm_index(cv, 0), bytes);
    return pl_build_llvm_select(b, fits, shared,
                                pl_build_llvm_alloca(b, byte, needed, _Alignof(void *)));
}
