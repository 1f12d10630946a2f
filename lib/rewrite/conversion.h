/* The state of a dialect conversion, shared by the files of its driver. */
#pragma once

#include "plumb/convert.h"
#include "plumb/symbol.h"
#include "support/vec.h"

typedef struct PlValueState {
    /* What stands for the value. Its `data` is NULL until the value is replaced. */
    PlValues replacement;
    /* The cast last made for it. */
    PlOp *cast;
} PlValueState;

typedef struct PlConvertedOp {
    /* The source op that it descends from, if a pattern emitted it. */
    PlOpKind origin;
    /* How many patterns lie between the two. */
    uint32_t generation;
    /* From 1, its place in the scope's `kept`. */
    uint32_t kept_at;
    bool is_erased;
} PlConvertedOp;

/* An error that counts only if its op is still there at the end. */
typedef struct PlRefusal {
    uint32_t op_id;
    PlLoc loc;
    const char *message;
} PlRefusal;

typedef struct PlBlockState {
    /* Holds ops that belong at its end and have yet to be visited. */
    PlBlock *rest;
    bool is_reached;
    /* It is decided whether its arguments are converted. */
    bool is_settled, has_converted_args;
} PlBlockState;

/* The conversion of one isolated op's contents. Tables are indexed by the ids of its store. */
typedef struct PlConvertScope {
    PlStore *store;
    PlArena arena;
    PL_VEC(PlValueState) values;
    PL_VEC(PlConvertedOp) ops;
    PL_VEC(PlBlockState) blocks;
    PL_VEC(PlBlock *) work;
    /* The ops that might be erased if unused, definitions first, with gaps. */
    PL_VEC(PlOp *) kept;
    PL_VEC(PlRefusal) refusals;
    /* Replaced ops and dropped blocks wait here until the end, because their values live on as
     * names for what replaced them. The first block holds the ops. */
    PlRegion *retired;
    uint32_t num_retired;
    /* How many ops the store may come to have made. */
    uint64_t most_ops;
    /* The shared constants, which join the entry block at the end, and a chain of them for each
     * attribute or type. */
    PlBlock *constants;
    PlMap shared;
    /* What patterns have found out about values, in `arena`. */
    PlMap memo;
    /* Of the region being visited. */
    bool can_branch, can_share;
    /* All of its ops count as emitted. */
    bool is_emitted;
} PlConvertScope;

/* NULL-terminated lists in the order to try; NULL until the op is first met. */
typedef struct PlCandidates {
    const PlConvertPattern **for_source, **for_emitted;
} PlCandidates;

typedef struct PlTypeState {
    /* NULL if the type does not convert. */
    const PlTypes *converted;
    bool is_known;
} PlTypeState;

/* One thread's share of a conversion. */
typedef struct PlConvertTask {
    PlConverter api;
    const PlConversion *conversion;
    PlOpKind cast_kind;
    PlArena arena;
    PL_VEC(PlCandidates) candidates;
    PL_VEC(PlTypeState) types;
    bool has_changed, has_failed;

    /* The source's symbol table, or NULL if the conversion runs on one function. */
    const PlOp *table;
    PlSymbols *symbols;
    /* From the empty stand-in for a nested table to the source's own. */
    PlMap originals;
    /* What pl_convert_declare() was asked for. */
    PlModule *declarations;
    PlMap declared;
    PlBuilder declarer;

    PlConvertScope *scope;
    uint32_t nesting;

    /* The running pattern's op, and why the last pattern was not for it. */
    PlOp *root;
    PlBuilder builder;
    bool is_expanding, is_replaced;
    const char *reason;
    PlType *refused_type;
} PlConvertTask;

static inline PlConvertTask *pl_task_of(PlConverter *cv)
{
    return (PlConvertTask *)cv;
}

static inline bool pl_task_is_legal(PlConvertTask *task, const PlOp *op)
{
    return task->conversion->is_legal && task->conversion->is_legal(&task->api, op);
}

static inline bool pl_task_erases_if_dead(const PlConvertTask *task, const PlOp *op)
{
    return op->num_results && !op->num_regions &&
           (task->conversion->erase_dead_ops || op->kind == task->cast_kind);
}

static inline bool pl_scope_is_emitted(PlConvertScope *scope, const PlOp *op)
{
    return scope->is_emitted || PL_VEC_AT(scope->ops, op->id).generation > 0;
}

static inline bool pl_values_have_types(PlValues values, PlTypes types)
{
    if (values.len != types.len)
        return false;
    PL_EACH (i, values)
        if (values.data[i]->type != types.data[i])
            return false;
    return true;
}

/* conversion.c */

/* Whether the op is converted in shares, with symbols of its own. */
static inline bool pl_is_convertible_table(const PlOp *op)
{
    return pl_op_has(op, PL_SYMBOL_TABLE) && pl_op_has(op, PL_ISOLATED) && op->num_regions == 1 &&
           pl_region_has_one_block(pl_op_region(op, 0));
}

/* Converts the contents of such an op, which the task has met. */
PlStatus pl_task_convert_table(PlConvertTask *task, PlOp *table);

/* conversion_patterns.c */

/* The patterns to try on `op`, NULL-terminated. */
const PlConvertPattern *const *pl_task_candidates(PlConvertTask *task, const PlOp *op,
                                                  bool is_emitted);
/* Tries them on the illegal `op`, and returns whether one matched. Sets `has_failed` on an error,
 * which in a full conversion includes that none did. */
bool pl_task_rewrite(PlConvertTask *task, PlOp *op);

/* conversion_values.c */

/* NULL if the type does not convert. */
const PlTypes *pl_task_types(PlConvertTask *task, PlType *type);
void pl_task_replace(PlConvertTask *task, PlValue *value, PlValues replacement);
/* Appends values of `types` that stand for `value`, cast if need be, for `user` to use. */
void pl_task_add_values(PlConvertTask *task, PlValue *value, PlTypes types, PlOp *user,
                        PlValues *out);
/* Points `use` at what stands for its value, as a `type`. */
void pl_task_update_use(PlConvertTask *task, PlUse *use, PlType *type);
/* Whether `values` lead back to the results of `op`, as they can in a graph region. */
bool pl_task_is_circular(PlConvertTask *task, PlValues values, const PlOp *op);
/* If a cast undoes earlier ones, replaces its results. */
bool pl_task_cancel_cast(PlConvertTask *task, PlOp *cast);
/* Gives `block` the inputs of `signature` as its arguments. */
void pl_task_replace_args(PlConvertTask *task, PlBlock *block, const PlSignature *signature);
/* False, with nothing changed, if a type does not convert. */
bool pl_task_convert_args(PlConvertTask *task, PlBlock *block);

/* conversion_walk.c */

/* Converts the contents of the isolated `op` in place. */
PlStatus pl_task_convert_scope(PlConvertTask *task, PlOp *op, bool is_emitted);
/* Notes an op that stays, after those that define its operands. */
void pl_scope_keep(PlConvertScope *scope, PlOp *op);
