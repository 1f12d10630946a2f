/* Splitting a module into parts that LLVM compiles separately. */
#include "codegen/partition.h"

#include "codegen/translate.h"
#include "support/disjoint.h"

enum {
    /* Each part costs about a millisecond to set up. */
    MAX_PARTS = 64,
    /* LLVM is unlikely to inline a function with more ops than this. */
    MAX_INLINED_OPS = 400,
};

/* Symbols that must share a part form a disjoint set. */
typedef struct Group {
    struct Group *leader;
    size_t own_ops, total_ops;
    /* For a leader: one more than the index of its part, once it has one. */
    uint32_t part;
} Group;

static void join(Group *a, Group *b)
{
    a = PL_LEADER_OF(a);
    b = PL_LEADER_OF(b);
    if (a != b) {
        b->leader = a;
        a->total_ops += b->total_ops;
    }
}

static PlStatus check_symbol(const PlOp *op)
{
    if (op->kind != PL_LLVM_FUNC && op->kind != PL_LLVM_MLIR_GLOBAL)
        return pl_op_error(op, "cannot be compiled: a module may hold only functions and globals");
    PlStr name = pl_symbol_name(op);
    if (!name.len || strlen(name.data) != name.len)
        return pl_op_error(op, "has a name that an object file cannot hold");
    return PL_OK;
}

/* Joins `symbol` with what it refers to, where that is local or could be inlined. Returns whether
 * its code may have sections that pl_merge_objects() does not expect. */
static bool join_references(const PlOp *symbol, PlSymbols *symbols, bool inlines, Group *groups)
{
    bool is_irregular = pl_op_attr(symbol, "section");
    bool is_wrapper = pl_str_starts_with(pl_symbol_name(symbol), "_mlir_ciface_");
    PL_EACH_NESTED_OP (op, symbol) {
        is_irregular |= op->kind == PL_LLVM_INLINE_ASM;
        if ((op->kind != PL_LLVM_CALL && op->kind != PL_LLVM_MLIR_ADDRESSOF) || !pl_op_props(op)[0])
            continue;
        const PlOp *target = pl_symbols_resolve(symbols, op, pl_op_props(op)[0]);
        if (!target || target->block != symbol->block || !pl_symbol_is_defined(target))
            continue;
        bool may_inline = inlines && target->kind == PL_LLVM_FUNC && !is_wrapper &&
                          groups[target->id].own_ops <= MAX_INLINED_OPS;
        if (may_inline || pl_op_attr(target, "linkage")->value != PL_LINKAGE_EXTERNAL)
            join(&groups[symbol->id], &groups[target->id]);
    }
    return is_irregular;
}

PlStatus pl_partition(const PlOp *root, PlSymbols *symbols, size_t grain, bool inlines,
                      PlParts *parts)
{
    const PlBlock *body = pl_op_body(root, 0);
    Group *groups = PL_SCRATCH(Group, pl_store_limits(body->store).ops);
    PlOps defined = {0};
    size_t total_ops = 0;
    PL_EACH_OP (op, body) {
        PL_TRY(check_symbol(op));
        if (!pl_symbol_is_defined(op))
            continue;
        PL_PUSH(defined, op);
        size_t count = 1;
        PL_EACH_NESTED_OP (inner, op)
            count++;
        groups[op->id] = (Group){.own_ops = count, .total_ops = count};
        total_ops += count;
    }
    *parts = (PlParts){0};
    bool stays_whole = total_ops / 2 < grain;
    for (uint32_t i = 0; i < defined.len && !stays_whole; i++)
        stays_whole = join_references(defined.data[i], symbols, inlines, groups);
    if (stays_whole) {
        PL_PUSH(*parts, defined);
        return PL_OK;
    }

    /* An even number of equal parts suits most core counts. */
    size_t share = total_ops / (PL_MIN(total_ops / grain, MAX_PARTS) & ~(size_t)1), placed = 0;
    PL_EACH (i, defined) {
        Group *leader = PL_LEADER_OF(&groups[defined.data[i]->id]);
        if (!leader->part) {
            if (placed >= share * parts->len || leader->total_ops > 2 * share)
                PL_PUSH(*parts, (PlOps){0});
            leader->part = parts->len;
            placed += leader->total_ops;
        }
        PL_PUSH(parts->data[leader->part - 1], defined.data[i]);
    }
    return PL_OK;
}
