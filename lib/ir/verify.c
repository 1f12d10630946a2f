/* The verifier. Faults are found in the order that MLIR's tools find them, so that a file with
 * several gets its error on the same line. */
#include "ir/signature.h"
#include "ir/store.h"
#include "plumb/dominance.h"
#include "plumb/symbol.h"
#include "plumb/text.h"
#include "support/vec.h"

#include <stdlib.h>

typedef PL_VEC(const PlOp *) OpVec;

/* The state for one isolated op. */
typedef struct Verifier {
    PlDominance *dominance;
    /* The first use that its value does not dominate, which is reported last. */
    const PlUse *undominated;
    /* Nested isolated ops, which wait until their parent's other ops are done. */
    OpVec isolated;
    /* Ops whose references wait for the enclosing symbol table. */
    OpVec *symbol_users;
    /* The regions around the op in hand. */
    uint32_t depth;
} Verifier;

static PlStatus verify_parent(const PlOp *op, const char *allowed)
{
    const PlOp *parent = pl_op_parent(op);
    if (parent && pl_str_is_one_of(parent->info->name, allowed))
        return PL_OK;
    return pl_op_error(op, "expects parent op '%s'", allowed);
}

static PlStatus verify_elementwise(const PlOp *op)
{
    PlType *shaped = NULL;
    bool has_shaped_operand = false, has_scalar_operand = false, has_scalar_result = false;
    for (uint32_t i = 0; i < op->num_operands + op->num_results; i++) {
        bool is_operand = i < op->num_operands;
        PlType *type =
            is_operand ? pl_op_operand_type(op, i) : pl_op_result_type(op, i - op->num_operands);
        if (type->kind != PL_TYPE_VECTOR && !pl_type_is_tensor(type)) {
            *(is_operand ? &has_scalar_operand : &has_scalar_result) = true;
            continue;
        }
        has_shaped_operand |= is_operand;
        if (shaped && type != shaped &&
            (pl_type_is_tensor(type) != pl_type_is_tensor(shaped) ||
             !pl_shapes_compatible(type, shaped)))
            return pl_op_error(op, "requires one shape, but has '%s' and '%s'",
                               pl_type_text(shaped), pl_type_text(type));
        if (!shaped || pl_type_has_static_shape(type))
            shaped = type;
    }
    if (shaped && (!has_shaped_operand || has_scalar_result ||
                   (has_scalar_operand && pl_op_has(op, PL_SAME_SHAPE))))
        return pl_op_error(op, "cannot mix scalars with '%s'", pl_type_text(shaped));
    return PL_OK;
}

static PlStatus verify_symbol(const PlOp *op)
{
    if (!pl_op_attr(op, "sym_name"))
        return PL_OK;
    PlAttr *visibility = pl_op_attr(op, "sym_visibility");
    if (visibility && !pl_str_is_one_of(visibility->text, "public|private|nested"))
        return pl_op_error(op,
                           "visibility must be \"public\", \"private\" or \"nested\", but is %s",
                           pl_attr_text(visibility));
    const PlOp *parent = pl_op_parent(op);
    if (parent && parent->info->dialect && !pl_op_has(parent, PL_SYMBOL_TABLE))
        return pl_op_error(op, "is a symbol, but '%s' has no symbol table", pl_op_name(parent));
    return PL_OK;
}

static PlStatus verify_traits(const PlOp *op)
{
    if (op->info->def->parent)
        PL_TRY(verify_parent(op, op->info->def->parent));
    if (pl_op_has(op, PL_TERMINATOR) && op->next)
        return pl_op_error(op, "must be the last op in its block");
    if (pl_op_has(op, PL_ELEMENTWISE))
        PL_TRY(verify_elementwise(op));
    return pl_op_has(op, PL_SYMBOL) ? verify_symbol(op) : PL_OK;
}

static PlStatus verify_branch_operands(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_successors; i++) {
        PlSpan span = op->info->def->successor_operands(op, i);
        PlValues args = pl_op_successor(op, i)->args;
        if (span.len != args.len)
            return pl_op_error(op, "passes %u operands to successor #%u, which has %u arguments",
                               span.len, i, args.len);
        PL_EACH (j, args) {
            PlType *passed = pl_op_operand_type(op, span.start + j);
            if (passed != args.data[j]->type)
                return pl_op_error(op,
                                   "passes '%s' to argument #%u of successor #%u, which is '%s'",
                                   pl_type_text(passed), j, i, pl_type_text(args.data[j]->type));
        }
    }
    return PL_OK;
}

static PlStatus verify_dialect_attrs(const PlOp *op)
{
    PL_EACH (i, op->attrs->keys) {
        PlStr name = op->attrs->keys.data[i]->text, rest = name;
        PlStr prefix = pl_str_split(&rest, '.');
        const PlDialectDef *dialect =
            rest.len ? pl_context_find_dialect(pl_op_context(op), prefix) : NULL;
        if (dialect && dialect->verify_attr)
            PL_TRY(dialect->verify_attr(op, name, op->attrs->items.data[i]));
    }
    return PL_OK;
}

static PlStatus verify_operands(Verifier *verifier, const PlOp *op, bool is_reachable)
{
    for (uint32_t i = 0; i < op->num_operands; i++) {
        const PlValue *value = pl_op_operand(op, i);
        const PlBlock *block = value ? pl_value_block(value) : NULL;
        if (!block)
            return pl_op_error(op, "operand #%u has no definition", i);
        if (block->store != op->store)
            return pl_op_error(op, "operand #%u is defined outside the isolated op around it", i);
        if (verifier->undominated || pl_value_dominates(verifier->dominance, value, op))
            continue;
        if (is_reachable || !pl_op_ancestor_in(op, block->region))
            verifier->undominated = &op->operands[i];
    }
    return PL_OK;
}

/* All that can be checked before the op's regions. */
static PlStatus verify_entry(const PlOp *op)
{
    PL_SCRATCH_SCOPE;
    const PlOpDef *def = op->info->def;
    if (op->attrs)
        PL_TRY(verify_dialect_attrs(op));
    if (op->info->dialect) {
        PL_TRY(pl_signature_verify(op));
        PL_TRY(verify_traits(op));
        if (def->verify)
            PL_TRY(def->verify(op));
        if (def->successor_operands)
            PL_TRY(verify_branch_operands(op));
    }
    PL_EACH_REGION (region, op) {
        if (pl_op_has(op, PL_GRAPH_REGIONS) && region->first != region->last)
            return pl_op_error(op, "expects a graph region to have at most one block");
        if (region->first && region->first->edges)
            return pl_op_error(op, "has a branch to the entry block of a region");
    }
    return PL_OK;
}

static PlStatus verify_op(Verifier *verifier, const PlOp *op);

static bool needs_terminator(const PlBlock *block)
{
    const PlOp *parent = pl_block_parent(block);
    return !pl_region_has_one_block(block->region) ||
           (parent->info->dialect && !pl_op_has(parent, PL_NO_TERMINATOR));
}

static PlStatus verify_block(Verifier *verifier, const PlBlock *block)
{
    const PlOp *last = block->last;
    if (!last && needs_terminator(block))
        return pl_op_error(pl_block_parent(block), "has an empty block, which needs a terminator");
    bool is_reachable = pl_block_is_reachable(verifier->dominance, block);
    PL_EACH_OP (op, block) {
        if (op->num_successors && op->next)
            return pl_op_error(op, "has successors, so it must end its block");
        PL_TRY(verify_operands(verifier, op, is_reachable));
        if (pl_op_has(op, PL_ISOLATED) && op->num_regions)
            PL_VEC_PUSH(verifier->isolated, op);
        else
            PL_TRY(verify_op(verifier, op));
    }
    if (!last)
        return PL_OK;
    for (uint32_t i = 0; i < last->num_successors; i++)
        if (pl_op_successor(last, i)->region != block->region)
            return pl_op_error(last, "branches to a block of another region");
    if (last->info->dialect && !pl_op_has(last, PL_TERMINATOR) && needs_terminator(block))
        return pl_op_error(last, "ends a block, but is no terminator");
    return PL_OK;
}

static PlStatus verify_isolated(const PlOp *op, OpVec *symbol_users, uint32_t depth)
{
    pl_op_prefetch(op);
    Verifier verifier = {
        .dominance = pl_dominance_create(), .symbol_users = symbol_users, .depth = depth};
    PlStatus status = verify_op(&verifier, op);
    const PlUse *use = verifier.undominated;
    if (status == PL_OK && use) {
        PlContext *ctx = pl_op_context(op);
        status = pl_error(ctx, use->op->loc, "operand #%u does not dominate this use",
                          pl_use_index(use));
        pl_report(ctx, PL_NOTE, pl_value_loc(use->value), "operand defined here");
    }
    pl_dominance_destroy(verifier.dominance);
    pl_vec_free(&verifier.isolated);
    pl_map_free(&(op->num_regions ? pl_op_region(op, 0)->store : op->store)->verify_memo);
    return status;
}

typedef struct Children {
    const PlOp *const *ops;
    OpVec *symbol_users;
    uint32_t depth;
} Children;

static PlStatus verify_child(void *data, size_t index)
{
    Children *children = data;
    return verify_isolated(children->ops[index], &children->symbol_users[index], children->depth);
}

/* Verifies the isolated ops of `parent`, which wait from `start` on. */
static PlStatus verify_children(Verifier *verifier, const PlOp *parent, size_t start)
{
    size_t count = verifier->isolated.len - start;
    Children children = {verifier->isolated.items + start, pl_alloc(count, sizeof(OpVec)),
                         verifier->depth};
    PlStatus status = pl_parallel_for(pl_op_context(parent), count, pl_op_weight(parent),
                                      verify_child, &children);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < children.symbol_users[i].len; j++)
            PL_VEC_PUSH(*verifier->symbol_users, children.symbol_users[i].items[j]);
        pl_vec_free(&children.symbol_users[i]);
    }
    free(children.symbol_users);
    verifier->isolated.len = start;
    return status;
}

static PlStatus verify_unique_symbols(const PlOp *table, PlSymbols *symbols)
{
    PL_EACH_BLOCK (block, pl_op_region(table, 0)) {
        PL_EACH_OP (op, block) {
            PlAttr *name = pl_symbol_name_attr(op);
            const PlOp *first =
                name && name->text.len ? pl_symbols_find_attr(symbols, table, name) : op;
            if (first == op)
                continue;
            pl_error(pl_op_context(op), op->loc, "redefinition of symbol '%.*s'",
                     PL_FMT(name->text));
            pl_report(pl_op_context(op), PL_NOTE, first->loc, "the first definition is here");
            return PL_FAILED;
        }
    }
    return PL_OK;
}

/* Checks the references that wait from `start` on, and the names in `table` unless it is NULL. */
static PlStatus verify_symbols(const PlOp *table, OpVec *users, size_t start)
{
    PlSymbols *symbols = pl_symbols_create();
    PlStatus status = table ? verify_unique_symbols(table, symbols) : PL_OK;
    for (size_t i = start; i < users->len && status == PL_OK; i++) {
        PL_SCRATCH_SCOPE;
        status = users->items[i]->info->def->verify_symbols(users->items[i], symbols);
    }
    users->len = start;
    pl_symbols_destroy(symbols);
    return status;
}

static PlStatus verify_terminators(const PlOp *op, const char *name)
{
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            if (block->last && !pl_str_is(block->last->info->name, name))
                return pl_op_error(op, "expects its regions to end with '%s', found '%s'", name,
                                   pl_op_name(block->last));
    return PL_OK;
}

static PlStatus verify_op(Verifier *verifier, const PlOp *op)
{
    const PlOpDef *def = op->info->def;
    PL_TRY(verify_entry(op));
    if (def->verify_symbols)
        PL_VEC_PUSH(*verifier->symbol_users, op);

    size_t first_isolated = verifier->isolated.len, first_user = verifier->symbol_users->len;
    /* Passes can nest deeper than any reader allows. A module may be implied in the text. */
    if (verifier->depth++ > PL_MAX_NESTING && op->num_regions)
        return pl_op_error(op, "is nested more than %d levels deep", PL_MAX_NESTING);
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            PL_TRY(verify_block(verifier, block));
    if (verifier->isolated.len > first_isolated)
        PL_TRY(verify_children(verifier, op, first_isolated));
    verifier->depth--;
    if (pl_op_has(op, PL_SYMBOL_TABLE))
        PL_TRY(verify_symbols(op, verifier->symbol_users, first_user));
    if (def->terminator)
        PL_TRY(verify_terminators(op, def->terminator));
    if (!def->verify_regions)
        return PL_OK;
    PL_SCRATCH_SCOPE;
    return def->verify_regions(op);
}

PlMap *pl_verify_memo(const PlOp *op)
{
    return &op->store->verify_memo;
}

PlStatus pl_verify(const PlOp *op)
{
    PL_AUTO_VEC OpVec symbol_users = {0};
    PL_TRY(verify_isolated(op, &symbol_users, 0));
    return symbol_users.len ? verify_symbols(NULL, &symbol_users, 0) : PL_OK;
}
