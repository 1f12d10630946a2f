/* Lowering copies and DMAs to memmove or to loops, so that they need no runtime library. */
#include "convert/memref/parts.h"
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"

/* A copy of higher rank is one flat loop, to bound the nesting. */
enum { MAX_COPY_NEST = 16 };

PlOp *pl_memref_begin_loop(PlConverter *cv, PlValue *count, PlValues inits)
{
    PlValue *zero = pl_build_int(cv->builder, count->type, 0);
    PlOp *loop = pl_build_scf_for(cv->builder, zero, count,
                                  pl_build_int(cv->builder, count->type, 1), inits);
    pl_builder_set_end(cv->builder, pl_op_body(loop, 0));
    return loop;
}

void pl_memref_end_loop(PlConverter *cv, PlOp *loop, PlValues next)
{
    pl_build_scf_yield(cv->builder, next);
    pl_builder_set_after(cv->builder, loop);
}

static void move_elements(PlConverter *cv, PlType *memref, PlValue *to, PlValue *from,
                          PlValue *count)
{
    PlValue *each = pl_llvm_size_of(cv, pl_convert_type(cv, memref->element));
    PL_BUILD(cv->builder, PL_LLVM_INTR_MEMMOVE,
             .operands = PL_VALUES(to, from, pl_llvm_mul(cv, pl_convert_value(cv, count), each)),
             .props = PL_ATTRS(pl_bool_attr(cv->ctx, false)));
}

/* Copies of ranked memrefs. These work on source values. */

static PlValues sizes_of(PlConverter *cv, PlValue *memref)
{
    PlValues sizes = {0};
    PL_EACH (i, memref->type->shape)
        PL_PUSH(sizes, pl_build_dim(cv->builder, memref, i));
    return sizes;
}

/* The indices of the element that is at `position` in row-major order. */
static PlValues indices_at(PlConverter *cv, PlValue *position, PlValues sizes)
{
    PlValues indices = PL_ZEROS(PlValues, sizes.len);
    for (uint32_t i = sizes.len; i-- > 1;) {
        indices.data[i] = pl_build_binary(cv->builder, PL_ARITH_REMUI, position, sizes.data[i]);
        position = pl_build_binary(cv->builder, PL_ARITH_DIVUI, position, sizes.data[i]);
    }
    if (sizes.len)
        indices.data[0] = position;
    return indices;
}

/* The row-major position of an element, plus `skip`. */
static PlValue *position_of(PlConverter *cv, PlElement element, PlValues sizes, PlValue *skip)
{
    PlValue *position = pl_build_index(cv->builder, 0);
    PL_EACH (i, sizes) {
        position = pl_build_binary(cv->builder, PL_ARITH_MULI, position, sizes.data[i]);
        position = pl_build_binary(cv->builder, PL_ARITH_ADDI, position, element.indices.data[i]);
    }
    return pl_build_binary(cv->builder, PL_ARITH_ADDI, position, skip);
}

/* Elements that follow each other in row-major order, from `skip` past `start` on. */
typedef struct Run {
    PlElement start;
    PlValue *skip;
} Run;

static PlValue *run_address(PlConverter *cv, Run run)
{
    PlValue *memref = run.start.memref;
    PlValue *position = position_of(cv, run.start, sizes_of(cv, memref), run.skip);
    PlValue *first = pl_llvm_first_address(cv, memref);
    return pl_llvm_advance(cv, first, pl_convert_type(cv, memref->type->element),
                           pl_convert_value(cv, position));
}

static PlValues run_indices(PlConverter *cv, Run run, PlValue *step)
{
    PlValues sizes = sizes_of(cv, run.start.memref);
    PlValue *skip = pl_build_binary(cv->builder, PL_ARITH_ADDI, run.skip, step);
    return indices_at(cv, position_of(cv, run.start, sizes, skip), sizes);
}

static void copy_run(PlConverter *cv, Run from, Run to, PlValue *count)
{
    PlValue *source = from.start.memref, *target = to.start.memref;
    if (pl_memref_is_contiguous(source->type) && pl_memref_is_contiguous(target->type)) {
        PlValue *source_address = run_address(cv, from);
        move_elements(cv, source->type, run_address(cv, to), source_address, count);
        return;
    }
    PlOp *loop = pl_memref_begin_loop(cv, count, (PlValues){0});
    PlValue *step = pl_loop_argument(loop, 0);
    PlValue *value = pl_build_load(cv->builder, source, run_indices(cv, from, step));
    pl_build_store(cv->builder, value, target, run_indices(cv, to, step));
    pl_memref_end_loop(cv, loop, (PlValues){0});
}

static void copy_in_nest(PlConverter *cv, PlValue *source, PlValue *target, PlValues sizes)
{
    PlOps loops = {0};
    PlValues indices = {0};
    PL_EACH (i, sizes) {
        PL_PUSH(loops, pl_memref_begin_loop(cv, sizes.data[i], (PlValues){0}));
        PL_PUSH(indices, pl_loop_argument(loops.data[i], 0));
    }
    pl_build_store(cv->builder, pl_build_load(cv->builder, source, indices), target, indices);
    for (uint32_t i = loops.len; i-- > 0;)
        pl_memref_end_loop(cv, loops.data[i], (PlValues){0});
}

static void copy_ranked(PlConverter *cv, PlValue *source, PlValue *target)
{
    PlValues sizes = {0}, origin = {0};
    PlValue *zero = pl_build_index(cv->builder, 0), *count = pl_build_index(cv->builder, 1);
    PL_EACH (i, source->type->shape) {
        bool is_static = target->type->shape.data[i] != PL_DYNAMIC;
        PL_PUSH(sizes, pl_build_dim(cv->builder, is_static ? target : source, i));
        PL_PUSH(origin, zero);
    }
    bool is_flat = pl_memref_is_contiguous(source->type) && pl_memref_is_contiguous(target->type);
    if (!is_flat && sizes.len <= MAX_COPY_NEST) {
        copy_in_nest(cv, source, target, sizes);
        return;
    }
    PL_EACH (i, sizes)
        count = pl_build_binary(cv->builder, PL_ARITH_MULI, count, sizes.data[i]);
    copy_run(cv, (Run){{source, origin}, zero}, (Run){{target, origin}, zero}, count);
}

/* Copies of unranked memrefs. These work on converted values. */

typedef struct Side {
    PlUnranked at;
    PlValue *aligned, *offset;
} Side;

static Side read_side(PlConverter *cv, PlValue *memref)
{
    Side side = {pl_llvm_unranked_fields(cv, memref->type, pl_convert_value(cv, memref))};
    side.aligned = pl_llvm_pointers(cv, memref).aligned;
    side.offset = pl_llvm_load(cv, pl_llvm_index_type(cv), side.at.offset);
    return side;
}

/* `offset`, moved `count` steps along dimension `dim`. */
static PlValue *step_along(PlConverter *cv, const Side *side, PlValue *offset, PlValue *dim,
                           PlValue *count)
{
    return pl_llvm_add(cv, offset,
                       pl_llvm_mul(cv, count, pl_llvm_load_word(cv, side->at.strides, dim)));
}

static PlValue *count_rows(PlConverter *cv, PlValue *sizes, PlValue *last)
{
    PlOp *loop = pl_memref_begin_loop(cv, last, PL_VALUES(pl_llvm_index(cv, 1)));
    PlValue *size = pl_llvm_load_word(cv, sizes, pl_loop_argument(loop, 0));
    pl_memref_end_loop(cv, loop, PL_VALUES(pl_llvm_mul(cv, pl_loop_argument(loop, 1), size)));
    return pl_op_result(loop, 0);
}

/* The offsets in the two memrefs at which a row starts. */
static PlValues find_row(PlConverter *cv, const Side *from, const Side *to, PlValue *row,
                         PlValue *last)
{
    PlOp *loop = pl_memref_begin_loop(cv, last, PL_VALUES(from->offset, to->offset, row));
    PlValue *inner = pl_llvm_add(cv, last, pl_llvm_index(cv, -1)),
            *rest = pl_loop_argument(loop, 3);
    PlValue *dim = pl_build_binary(cv->builder, PL_LLVM_SUB, inner, pl_loop_argument(loop, 0));
    PlValue *size = pl_llvm_load_word(cv, from->at.sizes, dim);
    PlValue *index = pl_build_binary(cv->builder, PL_LLVM_UREM, rest, size);
    PlValues next = {0};
    PL_PUSH(next, step_along(cv, from, pl_loop_argument(loop, 1), dim, index));
    PL_PUSH(next, step_along(cv, to, pl_loop_argument(loop, 2), dim, index));
    PL_PUSH(next, pl_build_binary(cv->builder, PL_LLVM_UDIV, rest, size));
    pl_memref_end_loop(cv, loop, next);
    return pl_op_results(loop);
}

/* At rank 0 the "last" size and stride are the offset field, which is there to read and unused. */
static void copy_unranked(PlConverter *cv, PlValue *source, PlValue *target)
{
    PlType *element = pl_convert_type(cv, source->type->element);
    Side from = read_side(cv, source), to = read_side(cv, target);
    PlValue *last = pl_llvm_add(cv, from.at.rank, pl_llvm_index(cv, -1));
    PlValue *has_dims = pl_build_llvm_icmp(cv->builder, PL_ICMP_SGE, last, pl_llvm_index(cv, 0));
    PlValue *length = pl_build_llvm_select(
        cv->builder, has_dims, pl_llvm_load_word(cv, from.at.sizes, last), pl_llvm_index(cv, 1));

    PlOp *rows = pl_memref_begin_loop(cv, count_rows(cv, from.at.sizes, last), (PlValues){0});
    PlValues starts = find_row(cv, &from, &to, pl_loop_argument(rows, 0), last);
    PlOp *row = pl_memref_begin_loop(cv, length, (PlValues){0});
    PlValue *read_at = step_along(cv, &from, starts.data[0], last, pl_loop_argument(row, 0));
    PlValue *write_at = step_along(cv, &to, starts.data[1], last, pl_loop_argument(row, 0));
    PlValue *value = pl_llvm_load(cv, element, pl_llvm_advance(cv, from.aligned, element, read_at));
    pl_llvm_store(cv, value, pl_llvm_advance(cv, to.aligned, element, write_at));
    pl_memref_end_loop(cv, row, (PlValues){0});
    pl_memref_end_loop(cv, rows, (PlValues){0});
}

/* `memref` with the shape of the ranked type `like` and any strides, if it is unranked. */
static PlValue *with_rank_of(PlConverter *cv, PlValue *memref, PlType *like)
{
    if (memref->type->kind == PL_TYPE_MEMREF)
        return memref;
    PlLayout layout = pl_type_layout(like);
    layout.offset = pl_mixed_int(PL_DYNAMIC);
    PL_EACH (i, layout.strides)
        layout.strides.data[i] = layout.offset;
    return pl_build_memref_cast(cv->builder, memref, pl_layout_type(layout, memref->type));
}

static bool lower_copy(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *source = pl_op_operand(op, 0), *target = pl_op_operand(op, 1);
    PlType *ranked = source->type->kind == PL_TYPE_MEMREF ? source->type : target->type;
    if (ranked->kind != PL_TYPE_MEMREF) {
        copy_unranked(cv, source, target);
    } else {
        source = with_rank_of(cv, source, ranked);
        copy_ranked(cv, source, with_rank_of(cv, target, ranked));
    }
    return true;
}

static int64_t space_number(const PlValue *memref)
{
    return memref->type->space ? memref->type->space->value : 0;
}

/* The stride applies in the slower memory, which has the lower number, or else to the source. */
static void copy_chunks(PlConverter *cv, const PlDma *dma)
{
    PlBuilder *b = cv->builder;
    PlValue *chunks = pl_build_binary(b, PL_ARITH_CEILDIVSI, dma->count, dma->per_stride);
    PlOp *loop = pl_memref_begin_loop(cv, chunks, (PlValues){0});
    PlValue *packed = pl_build_binary(b, PL_ARITH_MULI, pl_loop_argument(loop, 0), dma->per_stride);
    PlValue *spread = pl_build_binary(b, PL_ARITH_MULI, pl_loop_argument(loop, 0), dma->stride);
    PlValue *left = pl_build_binary(b, PL_ARITH_SUBI, dma->count, packed);
    bool spreads_target = space_number(dma->target.memref) < space_number(dma->source.memref);
    copy_run(cv, (Run){dma->source, spreads_target ? packed : spread},
             (Run){dma->target, spreads_target ? spread : packed},
             pl_build_binary(b, PL_ARITH_MINSI, left, dma->per_stride));
    pl_memref_end_loop(cv, loop, (PlValues){0});
}

static bool lower_dma_start(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlDma dma = pl_memref_dma(op, pl_op_operands(op));
    if (dma.source.memref->type->element != dma.target.memref->type->element)
        return pl_convert_decline(cv, "its source and destination differ in element type");
    if (dma.stride) {
        copy_chunks(cv, &dma);
    } else {
        PlValue *zero = pl_build_index(cv->builder, 0);
        copy_run(cv, (Run){dma.source, zero}, (Run){dma.target, zero},
                 pl_build_binary(cv->builder, PL_ARITH_MAXSI, dma.count, zero));
    }
    return true;
}

/* The transfer was done when it started. */
static bool lower_dma_wait(PlConverter *cv, PlOp *op)
{
    return true;
}

static const PlConvertPattern patterns[] = {
    {PL_MEMREF_COPY, .rewrite = lower_copy},
    {PL_MEMREF_DMA_START, .rewrite = lower_dma_start},
    {PL_MEMREF_DMA_WAIT, .expand = lower_dma_wait},
};

const PlConvertSet pl_memref_copy_patterns = {PL_PATTERNS(patterns)};
