/* Lowering with markers: what has to be checked, or remembered, while the source is in sight. */
#include "convert/memref/parts.h"
#include "convert/sanitize/private.h"
#include "dialect/affine/affine.h"
#include "dialect/arith/arith.h"
#include "dialect/builtin/builtin.h"
#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "dialect/vector/vector.h"

/* On a marker it says which. On any other op it says that the op has been checked. */
static const char tag[] = "plumb.sanitize";

/* A loop of no more turns is paid for in advance, which keeps its body plain. */
enum { MOST_PREPAID_TURNS = 1 << 16 };

static PlOp *mark(PlBuilder *b, PlMarkerKind kind, int64_t detail, PlValues operands)
{
    PlAttr *no_bundles = pl_dense_array_attr(pl_int_type(b->ctx, 32), (PlInts){0});
    PlAttr *which = pl_i64_array_attr(b->ctx, PL_INTS(kind, detail));
    return PL_BUILD(b, PL_LLVM_CALL_INTRINSIC, .operands = operands,
                    .segments = PL_INTS(operands.len, 0),
                    .props = PL_ATTRS(pl_string_attr(b->ctx, pl_str(tag)), no_bundles),
                    .attrs = pl_dict_with(b->ctx, NULL, pl_str(tag), which));
}

bool pl_marker_of(const PlOp *op, PlMarker *marker)
{
    PlAttr *which = op->kind == PL_LLVM_CALL_INTRINSIC ? pl_op_attr(op, tag) : NULL;
    if (which)
        *marker = (PlMarker){(PlMarkerKind)which->ints.data[0], which->ints.data[1]};
    return which;
}

static void mark_start(PlBuilder builder, PlBlock *block, PlMarkerKind kind, int64_t detail)
{
    pl_builder_set_start(&builder, block);
    mark(&builder, kind, detail, (PlValues){0});
}

/* Checks. Each builds its markers before `op`. */

/* Pairs of source values, which must compare as the fault's kind says. */
static void compare(PlConverter *cv, PlFaultKind kind, PlValues pairs)
{
    PL_EACH (i, pairs)
        pairs.data[i] = pl_convert_value(cv, pairs.data[i]);
    if (pairs.len)
        mark(cv->builder, PL_MARK_COMPARE, kind, pairs);
}

/* The indices must be inside the shape, unless `applies` is given and false. */
static void check_indices(PlConverter *cv, PlElement element, PlValue *applies)
{
    PlBuilder *b = cv->builder;
    PlValues pairs = {0};
    PL_EACH (dim, element.indices) {
        PlValue *index = element.indices.data[dim], *size = pl_build_dim(b, element.memref, dim);
        PL_PUSH(pairs, applies ? pl_build_select(b, applies, index, pl_build_index(b, 0)) : index);
        PL_PUSH(pairs, applies ? pl_build_select(b, applies, size, pl_build_index(b, 1)) : size);
    }
    compare(cv, PL_FAULT_OUTSIDE_SHAPE, pairs);
}

static PlElement element_at(const PlOp *op, uint32_t operand)
{
    PlValue *memref = pl_op_operand(op, operand);
    return (PlElement){memref,
                       pl_op_operands_in(op, (PlSpan){operand + 1, memref->type->shape.len})};
}

static void check_access(PlConverter *cv, PlOp *op)
{
    check_indices(cv, element_at(op, pl_memref_accessed_operand(op)), NULL);
}

/* So many elements from `start` on, in row-major order, must be inside the shape. */
static void check_run(PlConverter *cv, PlElement start, PlValue *count)
{
    PlBuilder *b = cv->builder;
    PlValue *zero = pl_build_index(b, 0), *one = pl_build_index(b, 1);
    PlValue *has_any = pl_build_cmpi(b, PL_CMPI_SGT, count, zero);
    check_indices(cv, start, has_any);
    PlValue *carry =
        pl_build_select(b, has_any, pl_build_binary(b, PL_ARITH_SUBI, count, one), zero);
    for (uint32_t dim = start.indices.len; dim-- > 0;) {
        PlValue **index = &start.indices.data[dim];
        *index = pl_build_binary(b, PL_ARITH_ADDI, *index, carry);
        if (dim == 0)
            break;
        PlValue *size = pl_build_binary(b, PL_ARITH_MAXSI, pl_build_dim(b, start.memref, dim), one);
        carry = pl_build_binary(b, PL_ARITH_DIVUI, *index, size);
        *index = pl_build_binary(b, PL_ARITH_REMUI, *index, size);
    }
    check_indices(cv, start, has_any);
}

/* A strided transfer is made of shorter ones, whose ends are tested against the allocation. */
static void check_dma(PlConverter *cv, PlOp *op)
{
    PlDma dma = pl_memref_dma(op, pl_op_operands(op));
    PlValue *count = dma.count;
    if (dma.stride)
        count = pl_build_binary(cv->builder, PL_ARITH_MINSI, count, dma.per_stride);
    check_run(cv, dma.source, count);
    check_run(cv, dma.target, count);
    check_indices(cv, dma.tag, NULL);
}

/* The element so much further along the last dimension must be inside the shape too. */
static void check_along(PlConverter *cv, const PlVectorAccess *access, PlValue *distance,
                        PlValue *applies)
{
    PlValues indices = {0};
    PL_EXTEND(indices, access->indices);
    PlValue **last = &indices.data[indices.len - 1];
    *last = pl_build_binary(cv->builder, PL_ARITH_ADDI, *last, distance);
    check_indices(cv, (PlElement){access->base, indices}, applies);
}

/* The least and the greatest distance of a lane that the mask sets. */
static void masked_span(PlBuilder *b, const PlOp *op, const PlVectorAccess *access, PlValue **ends)
{
    PlType *type = pl_type_with_element(access->type, pl_index_type(b->ctx));
    if (op->kind == PL_VECTOR_EXPANDLOAD || op->kind == PL_VECTOR_COMPRESSSTORE) {
        PlValue *counts = pl_build_int_cast(b, access->mask, type, false);
        ends[0] = pl_build_index(b, 0);
        ends[1] = pl_build_vector_reduction(b, PL_COMBINE_ADD, counts, pl_build_index(b, -1), 0);
        return;
    }
    PlValue *distances = access->offsets ? pl_build_int_cast(b, access->offsets, type, true)
                                         : pl_build_vector_step(b, pl_row_length(type));
    for (int is_greatest = 0; is_greatest <= 1; is_greatest++) {
        PlValue *neutral = pl_build_int(b, type, is_greatest ? INT64_MIN : INT64_MAX);
        ends[is_greatest] = pl_build_vector_reduction(
            b, is_greatest ? PL_COMBINE_MAXSI : PL_COMBINE_MINSI,
            pl_build_select(b, access->mask, distances, neutral), NULL, 0);
    }
}

/* Accesses of higher rank, and transfers, become these. A gather may reach into other rows. */
static void check_vector_access(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlVectorAccess access = pl_vector_access(op);
    PlType *base = access.base->type;
    if (base->kind != PL_TYPE_MEMREF || !access.indices.len ||
        (access.offsets && base->shape.len > 1))
        return;
    if (pl_type_is_vector(base->element) || !access.type->shape.len) {
        check_indices(cv, (PlElement){access.base, access.indices}, NULL);
    } else if (access.type->shape.len == 1) {
        PlValue *ends[] = {pl_build_index(b, 0), pl_build_index(b, pl_row_length(access.type) - 1)};
        PlValue *any = NULL;
        if (access.mask) {
            any = pl_build_vector_reduction(b, PL_COMBINE_OR, access.mask, NULL, 0);
            masked_span(b, op, &access, ends);
        }
        check_along(cv, &access, ends[0], any);
        check_along(cv, &access, ends[1], any);
    }
}

static void check_dim(PlConverter *cv, PlOp *op)
{
    PlValue *memref = pl_op_operand(op, 0), *index = pl_op_operand(op, 1);
    int64_t known;
    if (!pl_value_int(index, &known) || (uint64_t)known >= memref->type->shape.len)
        compare(cv, PL_FAULT_OUTSIDE_SHAPE,
                PL_VALUES(index, PL_BUILD_FOLDED(cv->builder, PL_MEMREF_RANK,
                                                 .operands = PL_VALUES(memref))));
}

static void check_copy(PlConverter *cv, PlOp *op)
{
    PlValue *source = pl_op_operand(op, 0), *target = pl_op_operand(op, 1);
    if (!pl_type_is_ranked(source->type) || !pl_type_is_ranked(target->type) ||
        (pl_type_has_static_shape(source->type) && pl_type_has_static_shape(target->type)))
        return;
    PlValues pairs = {0};
    PL_EACH (dim, source->type->shape) {
        PL_PUSH(pairs, pl_build_dim(cv->builder, source, dim));
        PL_PUSH(pairs, pl_build_dim(cv->builder, target, dim));
    }
    compare(cv, PL_FAULT_COPY_SHAPES, pairs);
}

/* Compares converted values with the numbers that a type states. */
static void check_stated(PlConverter *cv, PlValues found, PlMixedList stated)
{
    PlValues pairs = {0};
    bool may_differ = false;
    PL_EACH (i, found) {
        bool is_stated = pl_mixed_is_known(stated.data[i]);
        may_differ |= is_stated && !pl_mixed_equal(pl_mixed_of(found.data[i]), stated.data[i]);
        PL_PUSH(pairs, found.data[i]);
        PL_PUSH(pairs, is_stated ? pl_llvm_index(cv, stated.data[i].constant) : found.data[i]);
    }
    if (may_differ)
        compare(cv, PL_FAULT_BAD_CAST, pairs);
}

/* The descriptor that a cast to the ranked type `to` starts from. */
static PlDescriptor cast_source(PlConverter *cv, PlValue *source, PlType *to)
{
    PlValue *descriptor = pl_convert_value(cv, source);
    if (pl_type_is_ranked(source->type))
        return pl_descriptor_read(cv, source->type, descriptor);
    PlMixed rank = pl_mixed_int(to->shape.len), unknown = pl_mixed_int(PL_DYNAMIC);
    check_stated(cv, PL_VALUES(pl_unranked_rank(cv, descriptor)), (PlMixedList){&rank, 1});
    PlLayout any = {unknown};
    PL_EACH (dim, to->shape)
        PL_PUSH(any.sizes, unknown);
    any.strides = any.sizes;
    descriptor = pl_llvm_load(cv, pl_convert_type(cv, to), pl_unranked_descriptor(cv, descriptor));
    return pl_descriptor_read(cv, pl_layout_type(any, to), descriptor);
}

static void check_cast(PlConverter *cv, PlOp *op)
{
    PlType *to = pl_op_result_type(op, 0);
    if (!pl_type_is_ranked(to))
        return;
    PlDescriptor found = cast_source(cv, pl_op_operand(op, 0), to);
    PlLayout stated = pl_type_layout(to);
    check_stated(cv, found.sizes, stated.sizes);
    if (!pl_type_is_strided(to))
        return;
    /* A dimension with one index never uses its stride. */
    PL_EACH (dim, found.strides) {
        PlMixed stride = stated.strides.data[dim];
        PlValue **actual = &found.strides.data[dim];
        if (!pl_mixed_is_known(stride) || pl_mixed_equal(pl_mixed_of(*actual), stride))
            continue;
        PlValue *matters = pl_build_llvm_icmp(cv->builder, PL_ICMP_SGT, found.sizes.data[dim],
                                              pl_llvm_index(cv, 1));
        *actual =
            pl_build_llvm_select(cv->builder, matters, *actual, pl_llvm_index(cv, stride.constant));
    }
    check_stated(cv, found.strides, stated.strides);
    check_stated(cv, PL_VALUES(found.offset), (PlMixedList){&stated.offset, 1});
}

static void check_sizes(PlConverter *cv, PlOp *op)
{
    for (uint32_t i = 0; i < pl_count_dynamic(pl_op_result_type(op, 0)->shape); i++) {
        PlValue *is_negative = pl_build_cmpi(cv->builder, PL_CMPI_SLT, pl_op_operand(op, i),
                                             pl_build_index(cv->builder, 0));
        mark(cv->builder, PL_MARK_FAULT_IF, PL_FAULT_NEGATIVE_SIZE, PL_VALUES(is_negative));
    }
}

/* A loop that has no turn to make may have any step. */
static void check_step(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValue *step = pl_op_operand(op, PL_FOR_STEP);
    bool is_unsigned = pl_scf_for_is_unsigned(op);
    int64_t known;
    if (pl_value_int(step, &known) && known > 0)
        return;
    PlValue *runs = pl_build_cmpi(b, is_unsigned ? PL_CMPI_ULT : PL_CMPI_SLT,
                                  pl_op_operand(op, PL_FOR_LOWER), pl_op_operand(op, PL_FOR_UPPER));
    PlValue *is_stuck = pl_build_cmpi(b, is_unsigned ? PL_CMPI_EQ : PL_CMPI_SLE, step,
                                      pl_build_int(b, step->type, 0));
    mark(b, PL_MARK_FAULT_IF, PL_FAULT_BAD_STEP,
         PL_VALUES(pl_build_binary(b, PL_ARITH_ANDI, runs, is_stuck)));
}

static void check_loop(PlConverter *cv, PlOp *op)
{
    uint64_t turns;
    if (op->kind == PL_SCF_FOR)
        check_step(cv, op);
    if (op->kind == PL_SCF_FOR && pl_scf_for_trip_count(op, &turns) && turns <= MOST_PREPAID_TURNS)
        mark(cv->builder, PL_MARK_FUEL, (int64_t)turns, (PlValues){0});
    else
        mark_start(*cv->builder, pl_op_body(op, 0), PL_MARK_FUEL, 1);
}

static void check_turns(PlConverter *cv, PlOp *op)
{
    mark(cv->builder, PL_MARK_PARALLEL_BEGIN, 0, (PlValues){0});
    mark_start(*cv->builder, pl_op_body(op, 0), PL_MARK_PARALLEL_TURN, 0);
}

static void check_loop_sizes(PlConverter *cv, PlOp *op)
{
    if (!pl_op_is_structured(op) || op->num_results)
        return;
    PlStructured view = pl_structured(op);
    const PlExtent *extents = pl_structured_extents(&view);
    PL_EACH (i, view.maps) {
        PlValue *operand = pl_op_operand(op, i);
        PlExprs subscripts = view.maps.data[i]->exprs;
        PlValues pairs = {0};
        for (uint32_t dim = 0; pl_type_is_memref(operand->type) && dim < subscripts.len; dim++) {
            if (subscripts.data[dim]->kind != PL_EXPR_DIM)
                continue;
            PlExtent loop = extents[subscripts.data[dim]->value];
            PL_PUSH(pairs, pl_build_dim(cv->builder, operand, dim));
            PL_PUSH(pairs, pl_build_dim(cv->builder, loop.operand, loop.dimension));
        }
        compare(cv, PL_FAULT_LOOP_SIZES, pairs);
    }
}

typedef struct Check {
    void (*build)(PlConverter *cv, PlOp *op);
} Check;

/* Builds the checks, and then the op again with a tag, so that its own lowering gets it. */
static bool add_checks(PlConverter *cv, PlOp *op, PlValues operands)
{
    if (pl_op_attr(op, tag))
        return false;
    const Check *check = cv->data;
    const PlOp *previous = op->prev;
    check->build(cv, op);
    if (op->prev == previous && !op->num_regions)
        return false;
    PlOpSpec spec = pl_op_spec(op);
    spec.attrs = pl_dict_with(cv->ctx, op->attrs, pl_str(tag), pl_unit_attr(cv->ctx));
    spec.regions = (PlRegions){0};
    PL_EACH_REGION (region, op)
        PL_PUSH(spec.regions, region);
    PlOp *checked = pl_build(cv->builder, &spec);
    if (check->build == check_turns)
        mark(cv->builder, PL_MARK_PARALLEL_END, 0, (PlValues){0});
    return pl_convert_replace(cv, pl_op_results(checked));
}

/* A tagged `memref.rank` stands for the wish to borrow an argument's buffer. */
static bool mark_borrow(PlConverter *cv, PlOp *op, PlValues operands)
{
    if (!pl_op_attr(op, tag))
        return false;
    PlBuilder *b = cv->builder;
    PlType *type = pl_op_operand_type(op, 0), *element = pl_convert_type(cv, type->element);
    PlDescriptor fields = pl_descriptor_read(cv, type, operands.data[0]);
    PlValue *zero = pl_llvm_index(cv, 0), *low = fields.offset;
    PlValue *high = pl_llvm_add(cv, low, pl_llvm_index(cv, 1)), *least_size = pl_llvm_index(cv, 1);
    PL_EACH (dim, fields.sizes) {
        PlValue *last = pl_llvm_add(cv, fields.sizes.data[dim], pl_llvm_index(cv, -1));
        PlValue *reach = pl_llvm_mul(cv, last, fields.strides.data[dim]);
        low = pl_llvm_add(cv, low, pl_build_binary(b, PL_LLVM_INTR_SMIN, reach, zero));
        high = pl_llvm_add(cv, high, pl_build_binary(b, PL_LLVM_INTR_SMAX, reach, zero));
        least_size = pl_build_binary(b, PL_LLVM_INTR_SMIN, least_size, fields.sizes.data[dim]);
    }
    low = pl_build_binary(b, PL_LLVM_INTR_SMIN, low, zero);
    high = pl_build_binary(b, PL_LLVM_INTR_SMAX, pl_llvm_mul(cv, high, least_size), zero);
    mark(b, PL_MARK_BORROW, 0,
         PL_VALUES(pl_llvm_advance(cv, fields.aligned, element, low),
                   pl_llvm_advance(cv, fields.aligned, element, high)));
    return pl_convert_replace_with(cv, pl_llvm_index(cv, type->shape.len));
}

enum { FIRST = 1000 };

// clang-format off
#define CHECK(kind, function) {kind, FIRST, .rewrite = add_checks, .data = &(const Check){function}}
// clang-format on

static const PlConvertPattern patterns[] = {
    CHECK(PL_MEMREF_LOAD, check_access),
    CHECK(PL_MEMREF_STORE, check_access),
    CHECK(PL_MEMREF_ATOMIC_RMW, check_access),
    CHECK(PL_MEMREF_GENERIC_ATOMIC_RMW, check_access),
    CHECK(PL_MEMREF_DMA_START, check_dma),
    CHECK(PL_MEMREF_DIM, check_dim),
    CHECK(PL_MEMREF_COPY, check_copy),
    CHECK(PL_MEMREF_CAST, check_cast),
    CHECK(PL_MEMREF_ALLOC, check_sizes),
    CHECK(PL_MEMREF_ALLOCA, check_sizes),
    CHECK(PL_VECTOR_LOAD, check_vector_access),
    CHECK(PL_VECTOR_STORE, check_vector_access),
    CHECK(PL_VECTOR_MASKEDLOAD, check_vector_access),
    CHECK(PL_VECTOR_MASKEDSTORE, check_vector_access),
    CHECK(PL_VECTOR_EXPANDLOAD, check_vector_access),
    CHECK(PL_VECTOR_COMPRESSSTORE, check_vector_access),
    CHECK(PL_VECTOR_GATHER, check_vector_access),
    CHECK(PL_VECTOR_SCATTER, check_vector_access),
    CHECK(PL_SCF_FOR, check_loop),
    CHECK(PL_SCF_WHILE, check_loop),
    CHECK(PL_SCF_PARALLEL, check_turns),
    CHECK(PL_SCF_FORALL, check_turns),
#define PL_OP(ID, ...) CHECK(PL_##ID, check_loop_sizes),
#include "dialect/linalg/ops.def"
#undef PL_OP
    {PL_MEMREF_RANK, FIRST, .rewrite = mark_borrow},
};

/* Before lowering */

static bool has_memref(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_type_is_memref(pl_op_operand_type(op, i)))
            return true;
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_type_is_memref(pl_op_result_type(op, i)))
            return true;
    return false;
}

static bool uses_other_memory(const PlOp *op)
{
    switch (op->kind) {
    case PL_AFFINE_LOAD:
    case PL_AFFINE_STORE:
    case PL_MEMREF_LOAD:
    case PL_MEMREF_STORE:
    case PL_MEMREF_DIM:
        return false;
    case PL_AFFINE_PARALLEL:
    case PL_SCF_PARALLEL:
    case PL_SCF_FORALL:
        return true;
    default:
        break;
    }
    PlDialectId dialect = pl_op_dialect(op);
    bool is_known = dialect == PL_DIALECT_AFFINE || dialect == PL_DIALECT_ARITH ||
                    dialect == PL_DIALECT_CF || dialect == PL_DIALECT_FUNC ||
                    dialect == PL_DIALECT_INDEX || dialect == PL_DIALECT_MATH ||
                    dialect == PL_DIALECT_SCF;
    return !is_known || has_memref(op);
}

static void gather_facts(PlOp *op, PlSourceFacts *facts)
{
    if (op->attrs && pl_op_attr(op, tag))
        pl_op_set_attr(op, tag, NULL);
    facts->has_other_memory |= uses_other_memory(op);
    PlAttr *overflow = op->num_props ? pl_op_attr(op, "overflowFlags") : NULL;
    if ((overflow && overflow->value) || (op->num_results && strstr(pl_op_name(op), ".bitcast")) ||
        strstr(pl_op_name(op), ".copysign"))
        pl_map_set(&facts->own_ops, pl_loc_key(op->loc), op);
    if (op->kind == PL_MEMREF_GLOBAL && pl_attr_is(pl_op_attr(op, "initial_value"), PL_ATTR_UNIT))
        pl_map_set(&facts->uninitialised, pl_op_attr(op, "sym_name"), op);
}

/* Each cycle of blocks has a branch that does not go forward. */
static void mark_cycles(const PlRegion *region, PlBuilder builder)
{
    if (!region->first || region->first == region->last)
        return;
    PL_SCRATCH_SCOPE;
    PL_AUTO_MAP PlMap seen = {0};
    PlBlocks blocks = pl_region_reachable_blocks(region);
    PL_EACH (i, blocks) {
        PlBlock *block = blocks.data[i];
        const PlEdge *edge = block->edges;
        while (edge && pl_map_get(&seen, edge->op->block))
            edge = edge->next;
        pl_map_set(&seen, block, block);
        builder.loc = block->first->loc;
        if (edge)
            mark_start(builder, block, PL_MARK_FUEL, 1);
    }
}

static void list_block(PlCoverageTable *table, PlStr function, PlBlock *block, PlBuilder builder)
{
    uint32_t count = 0;
    PL_EACH_OP (op, block)
        count += !pl_op_has(op, PL_TERMINATOR) || op->num_successors ||
                 pl_op_has(pl_op_parent(op), PL_FUNCTION);
    if (!count)
        return;
    PL_VEC_PUSH(table->blocks,
                (PlBlockCoverage){function, pl_op_name(block->first), block->first->loc, count});
    mark_start(builder, block, PL_MARK_REACHED, (int64_t)table->blocks.len - 1);
}

/* Ops whose regions are run as they stand, so that a marker may go in. */
static bool is_control_flow(const PlOp *op)
{
    return pl_op_has(op, PL_FUNCTION | PL_LOOP) || op->kind == PL_AFFINE_IF ||
           op->kind == PL_MEMREF_ALLOCA_SCOPE ||
           (pl_op_dialect(op) == PL_DIALECT_SCF && !pl_op_has(op, PL_TERMINATOR));
}

static void mark_hosted_function(PlOp *function, PlCoverageTable *coverage)
{
    PlBuilder builder = pl_builder_before(function);
    bool has_calls = false;
    for (PlOp *op = function; op; op = pl_op_next_nested(op, function)) {
        has_calls |= pl_op_has(op, PL_CALL);
        if (!op->num_regions || !is_control_flow(op))
            continue;
        PL_EACH_REGION (region, op) {
            for (PlBlock *block = region->first; coverage && block; block = block->next)
                list_block(coverage, pl_symbol_name(function), block, builder);
            mark_cycles(region, builder);
        }
    }
    if (has_calls)
        mark_start(builder, pl_op_body(function, 0), PL_MARK_FUEL, 1);
}

static void ask_to_borrow(PlOp *function, PlAttr *tagged)
{
    PlBlock *entry = pl_op_body(function, 0);
    PlBuilder b = pl_builder_before(function);
    pl_builder_set_start(&b, entry);
    PL_EACH (i, entry->args) {
        PlValue *argument = entry->args.data[i];
        if (argument->type->kind == PL_TYPE_MEMREF && pl_type_is_strided(argument->type))
            PL_BUILD(&b, PL_MEMREF_RANK, .operands = PL_VALUES(argument), .attrs = tagged);
    }
}

/* Lowering folds what it builds, and a fold may put any value in place of visible poison. */
static void hide_poison(PlOp *op, PlAttr *tagged)
{
    PlBuilder b = pl_builder_before(op);
    pl_builder_set_after(&b, op);
    PlValue *poison = pl_op_result(op, 0);
    PlOp *cast = PL_BUILD(&b, PL_BUILTIN_UNREALIZED_CONVERSION_CAST, .operands = PL_VALUES(poison),
                          .results = PL_TYPES(poison->type), .attrs = tagged);
    pl_value_replace_uses(poison, pl_op_result(cast, 0));
    pl_op_set_operand(cast, 0, poison);
}

/* A failed lowering may leave a copy of the program, so what was added is known by its tag. */
static void erase_tagged(PlOp *root)
{
    PlOps added = {0};
    PL_EACH_NESTED_OP (op, root)
        if ((op->kind == PL_MEMREF_RANK || op->kind == PL_BUILTIN_UNREALIZED_CONVERSION_CAST) &&
            pl_op_attr(op, tag))
            PL_PUSH(added, op);
    PL_EACH (i, added)
        pl_op_replace(added.data[i], pl_op_operands(added.data[i]));
}

PlStatus pl_lower_with_markers(PlOp *root, const PlSanitizeOptions *options, PlSourceFacts *facts)
{
    PL_SCRATCH_SCOPE;
    PL_EACH_NESTED_OP (op, root)
        gather_facts(op, facts);
    PlContext *ctx = pl_op_context(root);
    PlAttr *tagged = pl_dict_with(ctx, NULL, pl_str(tag), pl_unit_attr(ctx));
    PL_EACH_OP (op, pl_op_body(root, 0)) {
        if (!pl_op_has(op, PL_FUNCTION) || !pl_op_body(op, 0))
            continue;
        if (options->host)
            mark_hosted_function(op, options->coverage);
        else if (op->kind == PL_FUNC_FUNC)
            ask_to_borrow(op, tagged);
    }
    PL_EACH_NESTED_OP (op, root)
        if (op->kind == PL_UB_POISON)
            hide_poison(op, tagged);
    static const PlConvertSet checks = {PL_PATTERNS(patterns)};
    if (pl_lower_for_sanitizer(root, &checks) != PL_PASS_FAILED)
        return PL_OK;
    erase_tagged(root);
    return PL_FAILED;
}
