/* The accesses of ops, and whether two can touch the same element. */
#include "analysis/alias.h"
#include "dialect/affine/affine.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"

enum { ANYTHING = PL_UNKNOWN_EFFECT | PL_READS | PL_WRITES | PL_FREES };

/* A vector of elements spans the last dimensions. */
static PlInts vector_extents(PlType *memref, PlType *value)
{
    if (value == memref->element || value->shape.len > memref->shape.len)
        return (PlInts){0};
    PlInts extents = PL_ZEROS(PlInts, memref->shape.len);
    uint32_t leading = extents.len - value->shape.len;
    PL_EACH (i, extents)
        extents.data[i] = i < leading ? 1 : value->shape.data[i - leading];
    return extents;
}

static void locate_vector(PlAccess *access)
{
    PlVectorAccess vector = pl_vector_access(access->op);
    PlType *type = vector.base->type;
    bool is_whole = vector.type == type->element;
    /* Lanes of another type than the elements do not line up with them. */
    if (vector.offsets || vector.type->scalable ||
        (!is_whole && vector.type->element != type->element))
        return;
    bool is_certain =
        pl_mask_state(vector.mask) == PL_MASK_ALL_SET && !pl_vector_masking_op(access->op);
    if (vector.map) {
        PlInts dims = pl_transfer_dims(vector.map);
        access->extents = PL_ZEROS(PlInts, type->shape.len);
        PL_EACH (i, access->extents)
            access->extents.data[i] = 1;
        PL_EACH (i, dims) {
            if (dims.data[i] >= 0)
                access->extents.data[dims.data[i]] = vector.type->shape.data[i];
            is_certain &= pl_transfer_dim_in_bounds(&vector, i);
        }
    } else if (is_whole || (vector.type->shape.len <= type->shape.len &&
                            (!vector.mask || vector.type->shape.len == 1))) {
        access->extents = vector_extents(type, vector.type);
    } else {
        return;
    }
    access->operands = vector.indices;
    access->map = pl_identity_map(type->ctx, vector.indices.len);
    access->is_certain = is_certain;
}

/* Fills in where the access is, for the ops that say so. */
static void locate(PlAccess *access)
{
    const PlOp *op = access->op;
    PlType *type = access->memref->type;
    if (pl_affine_is_load_or_store(op)) {
        PlAffineAccess affine = pl_affine_access(op, 0);
        PlType *value = affine.value->type;
        if (value != type->element && (value->scalable || value->shape.len > type->shape.len))
            return;
        access->map = affine.subscripts.map;
        access->operands = affine.subscripts.operands;
        access->extents = vector_extents(type, value);
        access->is_certain = true;
    } else if (op->kind == PL_MEMREF_LOAD || op->kind == PL_MEMREF_STORE ||
               op->kind == PL_MEMREF_ATOMIC_RMW || op->kind == PL_MEMREF_GENERIC_ATOMIC_RMW) {
        access->operands = pl_op_group(op, "indices");
        access->map = pl_identity_map(type->ctx, access->operands.len);
        access->is_certain = true;
    } else if (pl_is_vector_access(op)) {
        locate_vector(access);
    }
}

static void add_stated(const PlOp *op, PlFieldKind kind, PlAccesses *out)
{
    PlFields fields = op->info->fields[kind];
    PL_EACH (i, fields) {
        uint32_t effects = fields.data[i].effects & ~(uint32_t)PL_VIEWS;
        PlSpan span = effects ? pl_op_field_span(op, &fields.data[i]) : (PlSpan){0};
        for (uint32_t at = span.start; at < span.start + span.len; at++) {
            PlValue *value =
                kind == PL_FIELD_OPERAND ? pl_op_operand(op, at) : pl_op_result(op, at);
            if (pl_type_is_int_or_index(value->type) || value->type->kind == PL_TYPE_FLOAT ||
                value->type->kind == PL_TYPE_VECTOR || pl_type_is_tensor(value->type))
                continue;
            PlAccess access = {(PlOp *)op, value, effects};
            locate(&access);
            PL_PUSH(*out, access);
        }
    }
}

void pl_op_own_accesses(PlAliases *aliases, const PlOp *op, PlAccesses *out)
{
    const PlCallee *callee = pl_callee_of(aliases->calls, op);
    if (callee) {
        for (uint32_t i = 0; i < op->num_operands; i++)
            if (callee->args[i].effects)
                PL_PUSH(*out,
                        (PlAccess){(PlOp *)op, pl_op_operand(op, i), callee->args[i].effects});
        if (callee->other_effects)
            PL_PUSH(*out, (PlAccess){(PlOp *)op, NULL, callee->other_effects});
    } else if (pl_op_own_effects(op) & PL_UNKNOWN_EFFECT) {
        PL_PUSH(*out, (PlAccess){(PlOp *)op, NULL, ANYTHING});
    } else if (op->info->effects) {
        add_stated(op, PL_FIELD_OPERAND, out);
        add_stated(op, PL_FIELD_RESULT, out);
    }
}

static PlBounds *bounds_of_results(PlApplied applied)
{
    PlBounds *inputs = PL_SCRATCH(PlBounds, applied.operands.len);
    PL_EACH (i, applied.operands)
        inputs[i] = pl_affine_value_bounds(applied.operands.data[i]);
    PlBounds *results = PL_SCRATCH(PlBounds, applied.map->exprs.len);
    PL_EACH (i, applied.map->exprs)
        results[i] = pl_expr_bounds(applied.map->exprs.data[i], applied.map->num_dims, inputs);
    return results;
}

/* Fills in the box of the source or the target of an affine.dma_start, if its elements form one. */
static void locate_transfer(PlAccess *access, uint32_t role)
{
    PlValues sizes = pl_affine_dma_sizes(access->op);
    PlType *type = access->memref->type;
    int64_t count;
    if (sizes.len > 1 || type->layout || !pl_value_int(sizes.data[0], &count) || count < 1)
        return;
    PlApplied start = pl_affine_compose(pl_affine_access(access->op, role).subscripts);
    const PlBounds *bounds = bounds_of_results(start);
    PlInts extents = PL_ZEROS(PlInts, type->shape.len);
    for (uint32_t i = extents.len; i-- > 0;) {
        int64_t size = type->shape.data[i];
        bool ends_here = i == 0 || count == 1 || (size > 0 && bounds[i].max <= size - count);
        if (!ends_here && (size < 1 || bounds[i].max > 0 || count % size))
            return;
        extents.data[i] = ends_here ? count : size;
        count /= extents.data[i];
    }
    access->map = start.map;
    access->operands = start.operands;
    access->extents = extents;
}

void pl_op_touched_memory(PlAliases *aliases, const PlOp *op, PlAccesses *out)
{
    bool starts = op->kind == PL_AFFINE_DMA_START || op->kind == PL_MEMREF_DMA_START;
    if (!starts && op->kind != PL_AFFINE_DMA_WAIT && op->kind != PL_MEMREF_DMA_WAIT) {
        pl_op_own_accesses(aliases, op, out);
        return;
    }
    for (uint32_t i = 0, role = 0; i < op->num_operands; i++) {
        if (!pl_type_is_memref(pl_op_operand_type(op, i)))
            continue;
        PlAccess access = {(PlOp *)op, pl_op_operand(op, i),
                           starts && i == 0 ? PL_READS : PL_WRITES};
        if (op->kind == PL_AFFINE_DMA_START && role < 2)
            locate_transfer(&access, role++);
        PL_PUSH(*out, access);
    }
}

void pl_op_accesses(PlAliases *aliases, const PlOp *op, PlAccesses *out)
{
    for (const PlOp *at = op; at; at = pl_op_next_nested(at, op))
        pl_op_own_accesses(aliases, at, out);
}

static int64_t extent(const PlAccess *access, uint32_t dimension)
{
    return access->extents.len ? access->extents.data[dimension] : 1;
}

/* The range of each subscript of `b` less that of `a`. */
static PlBounds *distances(const PlAccess *a, const PlAccess *b, PlTiming timing)
{
    PlContext *ctx = a->map->ctx;
    uint32_t rank = a->map->exprs.len;
    PlApplied parts[] = {pl_affine_compose((PlApplied){a->map, a->operands}),
                         pl_affine_compose((PlApplied){b->map, b->operands})};
    if (timing == PL_ANY_TURNS) {
        PlBounds *from = bounds_of_results(parts[0]), *to = bounds_of_results(parts[1]);
        for (uint32_t i = 0; i < rank; i++) {
            if (__builtin_sub_overflow(to[i].min, from[i].max, &to[i].min) ||
                __builtin_sub_overflow(to[i].max, from[i].min, &to[i].max))
                to[i] = PL_UNBOUNDED;
        }
        return to;
    }
    PlApplied both = pl_affine_canonicalize(pl_affine_concat(ctx, (PlAppliedList){parts, 2}));
    PlExprs differences = PL_ZEROS(PlExprs, rank), exprs = both.map->exprs;
    PL_EACH (i, differences)
        differences.data[i] = pl_expr_simplify(pl_expr_sub(exprs.data[rank + i], exprs.data[i]));
    both.map = pl_map_attr(ctx, both.map->num_dims, both.map->num_symbols, differences);
    return bounds_of_results(both);
}

static bool is_same_place(const PlAccess *a, const PlAccess *b)
{
    return a->map == b->map && PL_LIST_EQ(a->operands, b->operands) &&
           PL_LIST_EQ(a->extents, b->extents);
}

PlAlias pl_accesses_alias(PlAliases *aliases, const PlAccess *a, const PlAccess *b, PlTiming timing)
{
    PlAlias alias = pl_memrefs_alias(aliases, a->memref, b->memref);
    if (alias != PL_MUST_ALIAS)
        return alias;
    if (!a->map || !b->map)
        return PL_MAY_ALIAS;
    if (timing == PL_SAME_TURN && is_same_place(a, b))
        return PL_MUST_ALIAS;
    /* In another turn, a view that is defined in a loop may be another view. */
    const PlOp *def = pl_value_def(a->memref);
    if (timing == PL_ANY_TURNS && !pl_is_function_argument(a->memref) &&
        !pl_base_is_fresh(a->memref) && !pl_op_is(def, PL_MEMREF_GET_GLOBAL) &&
        !(pl_block_is_entry(pl_value_block(a->memref)) && def &&
          pl_op_has(pl_op_parent(def), PL_FUNCTION)))
        return PL_MAY_ALIAS;

    PL_SCRATCH_SCOPE;
    const PlBounds *distance = distances(a, b, timing);
    bool is_same = timing == PL_SAME_TURN;
    PL_EACH (i, a->map->exprs) {
        if (distance[i].min >= extent(a, i) || distance[i].max <= -extent(b, i))
            return pl_memref_is_injective(a->memref) ? PL_APART : PL_MAY_ALIAS;
        is_same &= distance[i].min == 0 && distance[i].max == 0 && extent(a, i) == extent(b, i);
    }
    return is_same ? PL_MUST_ALIAS : PL_MAY_ALIAS;
}

PlAlias pl_accesses_conflict(PlAliases *aliases, const PlAccess *a, const PlAccess *b,
                             PlTiming timing)
{
    if (!pl_access_writes(a) && !pl_access_writes(b))
        return PL_APART;
    return pl_accesses_alias(aliases, a, b, timing);
}

bool pl_access_covers(const PlAccess *outer, const PlAccess *inner)
{
    if (!outer->is_certain || outer->memref != inner->memref || !inner->map)
        return false;
    if (is_same_place(outer, inner))
        return true;
    PL_SCRATCH_SCOPE;
    const PlBounds *distance = distances(outer, inner, PL_SAME_TURN);
    PL_EACH (i, outer->map->exprs)
        if (distance[i].min < 0 || distance[i].max > extent(outer, i) - extent(inner, i))
            return false;
    return true;
}

typedef struct Group {
    PlRivals all, writing;
} Group;

/* Each local buffer has a group, and all other memory shares one. */
static const void *group_key(PlAliases *aliases, const PlAccess *access)
{
    bool is_local = access->memref && pl_memref_is_local(aliases, access->memref);
    return is_local ? (const void *)pl_memref_base(access->memref) : aliases;
}

void pl_group_accesses(PlAliases *aliases, PlAccesses accesses, PlMap *groups)
{
    PL_EACH (i, accesses) {
        const PlAccess *access = &accesses.data[i];
        const void *key = group_key(aliases, access);
        Group *group = pl_map_get(groups, key);
        if (!group) {
            group = PL_SCRATCH(Group, 1);
            pl_map_set(groups, key, group);
        }
        PL_PUSH(group->all, access);
        if (pl_access_writes(access))
            PL_PUSH(group->writing, access);
    }
}

PlRivals pl_rivals_of(PlAliases *aliases, const PlMap *groups, const PlAccess *access)
{
    const Group *group = pl_map_get(groups, group_key(aliases, access));
    return !group ? (PlRivals){0} : pl_access_writes(access) ? group->all : group->writing;
}
