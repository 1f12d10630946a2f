/** Ops, values, blocks and regions. Read their fields directly; change them only through functions.
 *
 * Each isolated op, such as a function, owns the storage of everything inside it and numbers its
 * ops, values and blocks densely. So ops and blocks move freely within a function and are cloned
 * (plumb/builder.h) to get into another, and different threads may edit different functions.
 */
#pragma once

#include "plumb/dialect.h"

PL_BEGIN_API

/** The memory and the ids of one isolated op's contents. */
typedef struct PlStore PlStore;

/** An operand, linked into its value's list of uses. */
typedef struct PlUse {
    PlValue *value;
    PlOp *op;
    struct PlUse *next, **link;
} PlUse;

/** A successor, linked into its block's list of uses. */
typedef struct PlEdge {
    PlBlock *block;
    PlOp *op;
    struct PlEdge *next, **link;
} PlEdge;

struct PlValue {
    PlType *type;
    PlUse *uses;
    /** An op or a block: use pl_value_def() and pl_value_block(). */
    void *owner;
    uint32_t id;
    /** Its position among the results or the arguments. */
    uint32_t index : 31;
    uint32_t is_argument : 1;
};

/** Followed in memory by its results, properties, regions, successors and first operands. */
struct PlOp {
    const PlOpInfo *info;
    /** NULL while the op is detached. */
    PlBlock *block;
    PlOp *prev, *next;
    PlUse *operands;
    /** The dictionary of attributes that are not properties, or NULL. */
    PlAttr *attrs;
    PlStore *store;
    PlLoc loc;
    PlOpKind kind;
    uint32_t id;
    uint32_t num_operands, num_results;
    uint32_t num_regions, num_successors;
    /* Private. */
    uint32_t order;
    uint16_t num_props, size_class;
};

struct PlBlock {
    /** NULL while the block is detached. */
    PlRegion *region;
    PlBlock *prev, *next;
    PlOp *first, *last;
    PlValues args;
    /** The branches to it. */
    PlEdge *edges;
    PlStore *store;
    uint32_t id;
    /* Private. */
    uint32_t arg_capacity;
};

struct PlRegion {
    PlOp *op;
    PlBlock *first, *last;
    PlStore *store;
};

#define PL_EACH_OP(op, block) for (PlOp *op = (block)->first; op; op = op->next)
/** The same, for a body that may erase or move `op`. */
#define PL_EACH_OP_SAFE(op, block)                                                                 \
    for (PlOp *op = (block)->first, *op##_next; op && (op##_next = op->next, true); op = op##_next)
#define PL_EACH_BLOCK(block, region)                                                               \
    for (PlBlock *block = (region)->first; block; block = block->next)
#define PL_EACH_REGION(region, op)                                                                 \
    for (PlRegion *region = pl_op_region(op, 0), *region##_end = region + (op)->num_regions;       \
         region != region##_end; region++)
#define PL_EACH_USE(use, value) for (PlUse *use = (value)->uses; use; use = use->next)
/** Every op inside `root`, parents first. The body must not erase or move `op`. */
#define PL_EACH_NESTED_OP(op, root)                                                                \
    for (PlOp *op = pl_op_next_nested(root, root); op; op = pl_op_next_nested(op, root))

/* Modules */

/** A module with an empty `builtin.module` op. */
PL_OWNED PlModule *pl_module_create(PlContext *ctx);
PL_OWNED PlModule *pl_module_clone(const PlModule *module);
/** Releases all of its IR. Accepts NULL. */
void pl_module_destroy(PlModule *module);
PlOp *pl_module_op(const PlModule *module);
PlBlock *pl_module_body(const PlModule *module);
PlContext *pl_module_context(const PlModule *module);
/** Makes `op`, a `builtin.module` that stands alone in the body, the module's own op. */
void pl_module_promote(PlModule *module, PlOp *op);
PlModule *pl_op_module(const PlOp *op);

/** An entry of the `{-# ... #-}` section: `section: { group: { key: value } }`. */
typedef struct PlResource {
    /** "dialect_resources" or "external_resources". */
    PlStr section;
    PlStr group, key;
    /** Non-zero for a blob, whose bytes are `value`. Otherwise `value` is the source spelling. */
    uint32_t alignment;
    PlStr value;
} PlResource;

/** Copies the strings. */
void pl_module_add_resource(PlModule *module, const PlResource *resource);
/** The resources in the order added; NULL past the last. */
const PlResource *pl_module_resource_at(const PlModule *module, size_t index);
/** The blob that `dense_resource<key>` names, or NULL. */
const PlResource *pl_module_resource(const PlModule *module, PlStr key);

/** Checks `op` and all that it holds. Reports the first fault. */
PL_NODISCARD PlStatus pl_verify(const PlOp *op);
/** For verify hooks only: where they keep answers while the isolated op around `op` is verified. */
PlMap *pl_verify_memo(const PlOp *op);

/* Stores */

/** Every id in the store is below the limit for its kind. Ids are never reused. */
typedef struct PlIdLimits {
    uint32_t ops, values, blocks;
} PlIdLimits;

PlIdLimits pl_store_limits(const PlStore *store);
/** A store for an isolated op that does not exist yet: see PlOpSpec. It ends with `parent` unless
 * an op takes it first or it is destroyed. */
PlStore *pl_store_create(PlStore *parent);
void pl_store_destroy(PlStore *store);

/* Ops */

static inline PlContext *pl_op_context(const PlOp *op)
{
    return op->info->ctx;
}

static inline const char *pl_op_name(const PlOp *op)
{
    return op->info->name.data;
}

/** Whether the op has any of `traits`. */
static inline bool pl_op_has(const PlOp *op, uint32_t traits)
{
    return (op->info->traits & traits) != 0;
}

/** Accepts NULL. */
static inline bool pl_op_is(const PlOp *op, PlOpKind kind)
{
    return op && op->kind == kind;
}

static inline PlDialectId pl_op_dialect(const PlOp *op)
{
    return (PlDialectId)(op->kind / PL_OPS_PER_DIALECT);
}

static inline PlValue *pl_op_operand(const PlOp *op, uint32_t index)
{
    return op->operands[index].value;
}

static inline PlValue *pl_op_result(const PlOp *op, uint32_t index)
{
    return (PlValue *)(op + 1) + index;
}

static inline PlType *pl_op_operand_type(const PlOp *op, uint32_t index)
{
    return pl_op_operand(op, index)->type;
}

static inline PlType *pl_op_result_type(const PlOp *op, uint32_t index)
{
    return pl_op_result(op, index)->type;
}

/** The properties in the signature's order, NULL where absent. Assigning to one is allowed. */
static inline PlAttr **pl_op_props(const PlOp *op)
{
    return (PlAttr **)pl_op_result(op, op->num_results);
}

static inline PlRegion *pl_op_region(const PlOp *op, uint32_t index)
{
    return (PlRegion *)(pl_op_props(op) + op->num_props) + index;
}

/** The entry block of a region, or NULL. */
static inline PlBlock *pl_op_body(const PlOp *op, uint32_t region)
{
    return pl_op_region(op, region)->first;
}

static inline PlEdge *pl_op_edge(const PlOp *op, uint32_t index)
{
    return (PlEdge *)pl_op_region(op, op->num_regions) + index;
}

static inline PlBlock *pl_op_successor(const PlOp *op, uint32_t index)
{
    return pl_op_edge(op, index)->block;
}

static inline PlOp *pl_block_parent(const PlBlock *block)
{
    return block->region ? block->region->op : NULL;
}

static inline PlOp *pl_op_parent(const PlOp *op)
{
    return op->block ? pl_block_parent(op->block) : NULL;
}

static inline uint32_t pl_use_index(const PlUse *use)
{
    return (uint32_t)(use - use->op->operands);
}

static inline uint32_t pl_edge_index(const PlEdge *edge)
{
    return (uint32_t)(edge - pl_op_edge(edge->op, 0));
}

/* These return lists in scratch memory. */
PlValues pl_op_operands(const PlOp *op);
PlValues pl_op_operands_in(const PlOp *op, PlSpan span);
PlValues pl_op_results(const PlOp *op);
PlTypes pl_op_operand_types(const PlOp *op);
PlTypes pl_op_result_types(const PlOp *op);
PlTypes pl_value_types(PlValues values);
PlBlocks pl_op_successors(const PlOp *op);
/** What a branch passes to one of its successors. */
PlValues pl_op_successor_operands(const PlOp *op, uint32_t successor);

/** Where a field's operands, results, regions or successors are. */
PlSpan pl_op_field_span(const PlOp *op, const PlField *field);
/** Where the operand group `name` is; empty if the signature has none. */
PlSpan pl_op_group_span(const PlOp *op, const char *name);
/** The operands of the group `name`, in scratch memory. */
PlValues pl_op_group(const PlOp *op, const char *name);
/** The first operand of the group `name`, or NULL. */
PlValue *pl_op_named_operand(const PlOp *op, const char *name);

/** The property or other attribute called `name`, or NULL. */
PlAttr *pl_op_find_attr(const PlOp *op, PlStr name);

static inline PlAttr *pl_op_attr(const PlOp *op, const char *name)
{
    return pl_op_find_attr(op, pl_str(name));
}

/** The `value` of that attribute, or 0 if the op has none. */
static inline int64_t pl_op_int_or_zero(const PlOp *op, const char *name)
{
    PlAttr *attr = pl_op_attr(op, name);
    return attr ? attr->value : 0;
}

/** The type of a PL_FUNCTION op of any dialect. */
static inline PlType *pl_op_function_type(const PlOp *function)
{
    return pl_op_attr(function, "function_type")->type;
}

/** Sets a property or other attribute, or removes it if `value` is NULL. */
void pl_op_set_attr(PlOp *op, const char *name, PlAttr *value);

void pl_use_set(PlUse *use, PlValue *value);
void pl_op_set_operand(PlOp *op, uint32_t index, PlValue *value);
/** Replaces all operands. Segment sizes, if the op has them, are the caller's to keep right. */
void pl_op_set_operands(PlOp *op, PlValues values);
/** Replaces the operands of the group `name`, and keeps the segment sizes right. */
void pl_op_set_group(PlOp *op, const char *name, PlValues values);
void pl_op_set_field(PlOp *op, const PlField *field, PlValues values);
void pl_op_set_successor(PlOp *op, uint32_t index, PlBlock *block);

/** Puts `op`, detached or not, in `block` before `before`, or at the end if that is NULL. */
void pl_op_move(PlOp *op, PlBlock *block, PlOp *before);
void pl_op_detach(PlOp *op);
/** Releases `op` and all that it holds. Nothing outside it may still use its results. */
void pl_op_erase(PlOp *op);
/** The same, once `values` have taken the place of its results. */
void pl_op_replace(PlOp *op, PlValues values);
/** Unlinks the operands and successors of `op` and of all that it holds, so that ops which use
 * each other can then be erased in any order. */
void pl_op_drop_references(PlOp *op);
/** Exchanges the regions' contents, with their storage, between two isolated ops. */
void pl_op_swap_bodies(PlOp *a, PlOp *b);

/** Whether `a` precedes `b` in their common block. Amortised constant time. */
bool pl_op_is_before(const PlOp *a, const PlOp *b);
/** Whether `op` is `ancestor` or lies inside it. */
bool pl_op_is_within(const PlOp *op, const PlOp *ancestor);
/** `op`, or the op around it, that lies directly in `region`; NULL if there is none. */
PlOp *pl_op_ancestor_in(const PlOp *op, const PlRegion *region);
/** The nearest op around `op` with any of `traits`, or NULL. */
PlOp *pl_op_enclosing(const PlOp *op, uint32_t traits);
bool pl_op_is_unused(const PlOp *op);
/** The op after `op` in a parents-first walk of what `root` holds, or NULL. */
PlOp *pl_op_next_nested(const PlOp *op, const PlOp *root);
/** The same, past all that `op` holds. */
PlOp *pl_op_next_outside(const PlOp *op, const PlOp *root);
/** Roughly how many ops an isolated op holds, in time linear in the isolated ops among them. */
size_t pl_op_weight(const PlOp *op);
/** Call before walking an isolated op that is not in the cache: it saves a wait at each link. */
void pl_op_prefetch(const PlOp *op);
/** False if the isolated op surely holds no other. Constant time. */
bool pl_op_holds_isolated(const PlOp *op);

/** Reports "'op.name' op ..." at the op. Returns PL_FAILED. */
PlStatus pl_op_error(const PlOp *op, const char *format, ...) PL_PRINTF(2);
/** Reports a remark at the op if the context's settings ask for remarks. */
void pl_op_remark(const PlOp *op, const char *format, ...) PL_PRINTF(2);

/** Whether two ops differ at most in which operands and successors they have, in what their regions
 * hold, and in location. */
bool pl_ops_have_same_form(const PlOp *a, const PlOp *b);
/** Whether two ops do the same with the same operands, locations aside. `mapping`, which may be
 * NULL, pairs the values and blocks of `a` with those of `b`, and gains those that `a` defines. */
bool pl_ops_equivalent(const PlOp *a, const PlOp *b, PlMap *mapping);
/** The same for the arguments and ops of two blocks. `mapping` is required. */
bool pl_blocks_equivalent(const PlBlock *a, const PlBlock *b, PlMap *mapping);
/** A hash of all but the operands and successors, equal for equivalent ops. It varies by run. */
uint64_t pl_op_shape_hash(const PlOp *op);

/* Effects */

/** The PlEffect bits of `op` and, where they count, of the ops that it holds. */
uint32_t pl_op_effects(const PlOp *op);
/** The same without the ops that it holds. */
uint32_t pl_op_own_effects(const PlOp *op);
/** Whether erasing `op` would change nothing but its results. */
bool pl_op_is_removable(const PlOp *op);
/** Whether `op` touches no memory and may run where it otherwise would not. */
bool pl_op_is_speculatable(const PlOp *op);

/* Values */

/** The op that yields `value`, or NULL for a block argument. */
static inline PlOp *pl_value_def(const PlValue *value)
{
    return value->is_argument ? NULL : (PlOp *)value->owner;
}

static inline PlOp *pl_value_def_if(const PlValue *value, PlOpKind kind)
{
    return pl_op_is(pl_value_def(value), kind) ? (PlOp *)value->owner : NULL;
}

static inline PlBlock *pl_value_block(const PlValue *value)
{
    return value->is_argument ? (PlBlock *)value->owner : ((PlOp *)value->owner)->block;
}

static inline PlStore *pl_value_store(const PlValue *value)
{
    return value->is_argument ? ((PlBlock *)value->owner)->store : ((PlOp *)value->owner)->store;
}

static inline bool pl_value_has_one_use(const PlValue *value)
{
    return value->uses && !value->uses->next;
}

/** A number as the integer `type`, as llvm.mlir.constant reads it; NULL for anything else. */
PlAttr *pl_constant_as(PlAttr *constant, PlType *type);

/** The attribute of the constant op that yields `value`, or NULL. If it has a type, that is the
 * value's. */
static inline PlAttr *pl_value_constant(const PlValue *value)
{
    const PlOp *def = pl_value_def(value);
    PlAttr *constant = def && pl_op_has(def, PL_CONSTANT) ? pl_op_props(def)[0] : NULL;
    bool is_as_written = !constant || !constant->type || constant->type == value->type;
    return is_as_written ? constant : pl_constant_as(constant, value->type);
}

/** Whether `value` is a scalar integer constant that fits in 64 bits, sign-extended to `*out`. */
bool pl_value_int(const PlValue *value, int64_t *out);
/** Whether `value` is the integer `expected`, or a splat of it. */
bool pl_value_is_int(const PlValue *value, int64_t expected);
/** Whether `value` is defined in one of the regions of `op`, at any depth. */
bool pl_value_is_inside(const PlValue *value, const PlOp *op);
PlLoc pl_value_loc(const PlValue *value);
void pl_value_set_type(PlValue *value, PlType *type);
void pl_value_replace_uses(PlValue *from, PlValue *to);

/* Blocks */

/** A detached block. */
PlBlock *pl_block_create(PlStore *store);
/** A new block with arguments at the end of `region`. */
PlBlock *pl_region_add_block(PlRegion *region, PlTypes arg_types, PlLoc loc);
/** Puts `block`, detached or not, in `region` before `before`, or at the end if that is NULL. */
void pl_block_move(PlBlock *block, PlRegion *region, PlBlock *before);
/** Releases `block` and its ops. Nothing outside may still use it or its values. */
void pl_block_erase(PlBlock *block);
PlValue *pl_block_add_arg(PlBlock *block, PlType *type, PlLoc loc);
PlValue *pl_block_insert_arg(PlBlock *block, uint32_t index, PlType *type, PlLoc loc);
/** Takes arguments out of the block. They keep their type, id and uses until the function ends. */
void pl_block_remove_args(PlBlock *block, uint32_t start, uint32_t count);
/** The same for each argument from `start` on whose flag, counted from there, is set. */
void pl_block_drop_args(PlBlock *block, uint32_t start, const bool *is_dropped);
/** Sends every branch to `from` to `to` instead. */
void pl_block_replace_edges(PlBlock *from, PlBlock *to);
void pl_argument_set_loc(PlValue *argument, PlLoc loc);
/** Moves `first` and the ops after it, none if it is NULL, to a new block after `block`. */
PlBlock *pl_block_split(PlBlock *block, PlOp *first);
/** Moves all ops of `from` into `to` before `before`, or to the end if that is NULL. */
void pl_block_splice(PlBlock *from, PlBlock *to, PlOp *before);

static inline PlValue *pl_block_arg(const PlBlock *block, uint32_t index)
{
    return block->args.data[index];
}

static inline bool pl_block_is_entry(const PlBlock *block)
{
    return block->region && block->region->first == block;
}

/* Regions */

/** A region that belongs to no op, in scratch memory: see PlOpSpec. */
PlRegion *pl_region_create(PlStore *store);
/** Moves all blocks of `from` into `to` before `before`, or to the end if that is NULL. */
void pl_region_splice(PlRegion *from, PlRegion *to, PlBlock *before);
/** The blocks that the entry reaches, in reverse post-order, in scratch memory. */
PlBlocks pl_region_reachable_blocks(const PlRegion *region);
/** The others, in the region's order, in scratch memory. */
PlBlocks pl_region_unreachable_blocks(const PlRegion *region);
/** Erases blocks that may refer to one another, but to which nothing else does. */
void pl_blocks_erase(PlBlocks blocks);

static inline bool pl_region_has_one_block(const PlRegion *region)
{
    return region->first && region->first == region->last;
}

PL_END_API
