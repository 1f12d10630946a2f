/* Expands the ops that make vectors or move their elements into shuffles of rows. */
#include "convert/vector/rows.h"
#include "dialect/ub/ub.h"

enum {
    /* Shuffles within this many bits are the cheap ones on most machines. */
    SEGMENT_BITS = 128,
    MAX_TILE = 16,
    LONG_ROW = 256,
};

/* Shuffle trees */

/* A lane of a row; poison if there is no row. */
typedef struct Lane {
    PlValue *row;
    int64_t index;
} Lane;

typedef PL_LIST(Lane) Lanes;

/* Numbers the rows of `lanes` from 0 as they first occur, in `numbers`. Poison gets -1. */
static PlValues distinct_rows(Lanes lanes, PlInts numbers)
{
    PL_AUTO_MAP PlMap first_use = {0};
    PlValues rows = {0};
    PL_EACH (i, lanes) {
        PlValue *row = lanes.data[i].row;
        const int64_t *known = row ? pl_map_get(&first_use, row) : NULL;
        numbers.data[i] = known ? *known : row ? (int64_t)rows.len : -1;
        if (row && !known) {
            pl_map_set(&first_use, row, &numbers.data[i]);
            PL_PUSH(rows, row);
        }
    }
    return rows;
}

/* A row of `lanes`, some of which is no poison. Each half of their rows is merged first, into just
 * the lanes that are needed of it, so all masks together have n log n entries. */
static PlValue *gather_lanes(PlBuilder *b, Lanes lanes)
{
    PlInts numbers = PL_ZEROS(PlInts, lanes.len), mask = PL_ZEROS(PlInts, lanes.len);
    PlValues rows = distinct_rows(lanes, numbers);
    int64_t middle = (rows.len + 1) / 2;
    bool merges[2] = {middle > 1, rows.len - middle > 1};
    /* Beside a very long row, the other would be widened to its length. */
    for (uint32_t side = 0; side < 2 && rows.len > 1; side++)
        merges[side] |= pl_row_length(rows.data[side ? rows.len - 1 : 0]->type) >
                        PL_MAX(LONG_ROW, (int64_t)2 * lanes.len);
    Lanes halves[2] = {0};
    PL_EACH (i, lanes) {
        int side = numbers.data[i] >= middle;
        if (numbers.data[i] < 0)
            continue;
        mask.data[i] = merges[side] ? halves[side].len : lanes.data[i].index;
        PL_PUSH(halves[side], lanes.data[i]);
    }
    PlValue *first = merges[0] ? gather_lanes(b, halves[0]) : rows.data[0];
    PlValue *second = merges[1] ? gather_lanes(b, halves[1]) : rows.data[rows.len - 1];
    PL_EACH (i, mask) {
        if (numbers.data[i] < 0)
            mask.data[i] = PL_POISON_LANE;
        else if (numbers.data[i] >= middle)
            mask.data[i] += pl_row_length(first->type);
    }
    return pl_build_vector_shuffle(b, first, second, mask);
}

/* The operands of a move, whose rows are extracted as they are needed. */
typedef struct Sources {
    PlBuilder *b;
    const PlOp *op;
    PlValues rows[2];
    /* If not NULL, where each element of the first operand is by now. */
    Lane *moved;
} Sources;

static Lane find_lane(Sources *sources, int64_t origin)
{
    if (origin == PL_POISON_LANE)
        return (Lane){0};
    if (sources->moved && sources->moved[origin].row)
        return sources->moved[origin];
    int64_t available = pl_shape_count(pl_op_operand_type(sources->op, 0)->shape);
    uint32_t side = origin >= available;
    PlValue *vector = pl_op_operand(sources->op, side);
    int64_t length = pl_row_length(vector->type), index = side ? origin - available : origin;
    if (!sources->rows[side].len)
        sources->rows[side] = PL_ZEROS(PlValues, pl_shape_count(pl_outer_shape(vector->type)));
    PlValue **row = &sources->rows[side].data[index / length];
    *row = *row ?: pl_build_row(sources->b, vector, index / length);
    return (Lane){*row, index % length};
}

static PlValue *build_moved_row(Sources *sources, PlInts origins, PlType *type)
{
    Lanes lanes = PL_ZEROS(Lanes, origins.len);
    bool is_poison = true;
    PL_EACH (i, lanes) {
        lanes.data[i] = find_lane(sources, origins.data[i]);
        is_poison &= !lanes.data[i].row;
    }
    return is_poison ? pl_build_poison(sources->b, type) : gather_lanes(sources->b, lanes);
}

/* Transposes */

/* One stage of a transpose within each segment of `span` rows and lanes: a perfect shuffle. */
static void interleave_rows(PlBuilder *b, PlValues rows, int64_t span)
{
    PlValue *old[MAX_TILE];
    memcpy(old, rows.data, rows.len * sizeof *old);
    PlInts mask = PL_ZEROS(PlInts, rows.len);
    PL_EACH (i, rows) {
        PL_EACH (j, mask)
            mask.data[j] =
                j - j % span + i % 2 * span / 2 + j % span / 2 + j % 2 * (int64_t)rows.len;
        int64_t first = i - i % span + i % span / 2;
        rows.data[i] = pl_build_vector_shuffle(b, old[first], old[first + span / 2], mask);
    }
}

/* Swaps the two blocks of `span` rows and lanes that are off the diagonal of each larger one. */
static void exchange_blocks(PlBuilder *b, PlValues rows, int64_t span)
{
    PlInts low = PL_ZEROS(PlInts, rows.len), high = PL_ZEROS(PlInts, rows.len);
    PL_EACH (j, low) {
        low.data[j] = j & span ? rows.len + j - span : j;
        high.data[j] = low.data[j] + span;
    }
    PL_EACH (i, rows) {
        if (i & span)
            continue;
        PlValue *first = rows.data[i], *second = rows.data[i + span];
        rows.data[i] = pl_build_vector_shuffle(b, first, second, low);
        rows.data[i + span] = pl_build_vector_shuffle(b, first, second, high);
    }
}

/* Transposes the square tile at `corner`, whose rows are `stride` elements apart. */
static void transpose_tile(Sources *sources, int64_t corner, int64_t stride, int64_t size)
{
    PlValues rows = PL_ZEROS(PlValues, size);
    PL_EACH (i, rows) {
        Lane first = find_lane(sources, corner + i * stride);
        rows.data[i] =
            pl_build_vector_shuffle(sources->b, first.row, first.row, pl_iota(first.index, size));
    }
    int64_t segment = size;
    while (segment > 1 && segment * rows.data[0]->type->element->width > SEGMENT_BITS)
        segment /= 2;
    for (int64_t done = 1; done < segment; done *= 2)
        interleave_rows(sources->b, rows, segment);
    for (int64_t span = segment; span < size; span *= 2)
        exchange_blocks(sources->b, rows, span);
    PL_EACH (i, rows)
        PL_EACH (j, rows)
            sources->moved[corner + i * stride + j] = (Lane){rows.data[j], i};
}

/* Where a transpose changes the last dimension, square tiles take n log n shuffles each. */
static void transpose_tiles(Sources *sources)
{
    PlInts shape = pl_op_operand_type(sources->op, 0)->shape;
    PlInts permutation = pl_op_props(sources->op)[0]->ints;
    if (shape.len < 2 || permutation.data[shape.len - 1] == shape.len - 1)
        return;
    int64_t across = permutation.data[shape.len - 1], count = pl_shape_count(shape);
    int64_t stride = pl_shape_strides(shape).data[across];
    int64_t sizes = shape.data[across] | shape.data[shape.len - 1] | MAX_TILE,
            size = sizes & -sizes;
    if (size == 1)
        return;
    sources->moved = PL_SCRATCH(Lane, count);
    for (int64_t corner = 0; corner < count; corner += size)
        if (corner / stride % size == 0)
            transpose_tile(sources, corner, stride, size);
}

/* Patterns */

static PlValue *build_moved(Sources *sources, uint32_t result)
{
    PlType *type = pl_op_result_type(sources->op, result), *row = pl_row_type(type);
    PlInts origins = pl_vector_origins(sources->op, result), previous = {0};
    int64_t length = pl_row_length(type);
    PlValues rows = PL_ZEROS(PlValues, origins.len / length);
    PL_EACH (i, rows) {
        PlInts wanted = PL_SLICE(origins, i * length, length);
        rows.data[i] =
            PL_LIST_EQ(wanted, previous) ? rows.data[i - 1] : build_moved_row(sources, wanted, row);
        previous = wanted;
    }
    return pl_build_from_rows(sources->b, type, rows);
}

static bool expand_move(PlConverter *cv, PlOp *op)
{
    bool is_core = op->kind == PL_VECTOR_SHUFFLE && pl_op_operand_type(op, 0)->shape.len == 1;
    if (is_core || !pl_can_unroll(cv, op))
        return false;
    Sources sources = {cv->builder, op};
    if (op->kind == PL_VECTOR_TRANSPOSE)
        transpose_tiles(&sources);
    PlValues results = PL_ZEROS(PlValues, op->num_results);
    PL_EACH (i, results)
        results.data[i] = build_moved(&sources, i);
    return pl_convert_replace(cv, results);
}

static bool expand_broadcast(PlConverter *cv, PlOp *op)
{
    PlValue *source = pl_op_operand(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    if (pl_type_is_vector(source->type))
        return expand_move(cv, op);
    if (type->shape.len < 2 || !pl_can_unroll(cv, op))
        return false;
    PlValue *row = pl_build_vector_broadcast(cv->builder, source, pl_row_type(type));
    return pl_convert_replace_with(cv, pl_build_vector_broadcast(cv->builder, row, type));
}

/* Touches only the rows that the slice does, since a large vector is often filled by many. */
static bool expand_insert_slice(PlConverter *cv, PlOp *op)
{
    if (!pl_can_unroll(cv, op))
        return false;
    PlBuilder *b = cv->builder;
    PlValue *part = pl_op_operand(op, 0), *whole = pl_op_operand(op, 1);
    PlInts offsets = pl_vector_int_array(op, "offsets"), outer = pl_outer_shape(part->type);
    int64_t length = pl_row_length(whole->type), start = offsets.data[offsets.len - 1];
    PlInts mask = pl_iota(0, length);
    for (int64_t lane = 0; lane < pl_row_length(part->type); lane++)
        mask.data[start + lane] = length + lane;

    PlValues rows = pl_build_rows(b, part);
    PL_EACH (i, rows) {
        PlInts within = pl_position_of(outer, i), position = PL_ZEROS(PlInts, offsets.len - 1);
        uint32_t first = position.len - within.len;
        PL_EACH (dim, position)
            position.data[dim] = offsets.data[dim] + (dim < first ? 0 : within.data[dim - first]);
        PlValue *row = rows.data[i];
        if (pl_row_length(row->type) != length)
            row =
                pl_build_vector_shuffle(b, pl_build_vector_extract(b, whole, position), row, mask);
        whole = pl_build_vector_insert(b, row, whole, position);
    }
    return pl_convert_replace_with(cv, whole);
}

/* Whether `position` is `candidate`, as an i1; NULL if it certainly is not. */
static PlValue *build_is_at(PlBuilder *b, PlMixedList position, PlInts candidate)
{
    PL_EACH (i, candidate)
        if (pl_mixed_is_known(position.data[i]) && position.data[i].constant != candidate.data[i])
            return NULL;
    PlValue *is_at = pl_build_int(b, pl_int_type(b->ctx, 1), 1);
    PL_EACH (i, candidate) {
        if (pl_mixed_is_known(position.data[i]))
            continue;
        PlValue *index = pl_build_index(b, candidate.data[i]);
        is_at = pl_build_binary(b, PL_ARITH_ANDI,
                                pl_build_cmpi(b, PL_CMPI_EQ, position.data[i].value, index), is_at);
    }
    return is_at;
}

/* A row at a dynamic position is one of a chain of selects, so that all stay in registers. */
static PlValue *build_dynamic_access(PlBuilder *b, PlValue *whole, PlMixedList position,
                                     PlValue *inserted)
{
    PlInts outer = pl_outer_shape(whole->type);
    PlInts shape = PL_SLICE(outer, 0, PL_MIN(position.len, outer.len));
    PlMixedList lane = PL_SLICE(position, shape.len, position.len - shape.len);
    PlValues rows = pl_build_rows(b, whole);
    PlValues parts = inserted && !lane.len ? pl_build_rows(b, inserted) : (PlValues){0};
    PlValues picked = PL_ZEROS(PlValues, rows.len / pl_shape_count(shape));
    for (uint32_t first = 0; first < rows.len; first += picked.len) {
        PlValue *is_at = build_is_at(b, position, pl_position_of(shape, first / picked.len));
        for (uint32_t i = 0; is_at && i < picked.len; i++) {
            PlValue **row = &rows.data[first + i];
            if (!inserted) {
                picked.data[i] =
                    picked.data[i] ? pl_build_select(b, is_at, *row, picked.data[i]) : *row;
                continue;
            }
            PlValue *changed =
                lane.len ? pl_build_vector_insert_at(b, inserted, *row, lane) : parts.data[i];
            *row = pl_build_select(b, is_at, changed, *row);
        }
    }
    if (inserted)
        return pl_build_from_rows(b, whole->type, rows);
    return lane.len ? pl_build_vector_extract_at(b, picked.data[0], lane)
                    : pl_build_from_rows(b, pl_vector_part_type(whole->type, position.len), picked);
}

/* Leaves the extracts and inserts that are dynamic in at most the lane. */
static bool expand_position(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    bool inserts = op->kind == PL_VECTOR_INSERT, picks_row = false;
    PlValue *whole = pl_op_operand(op, inserts);
    PlType *type = pl_op_result_type(op, 0);
    PlInts position = pl_op_props(op)[0]->ints;
    PL_EACH (i, position) {
        if (position.data[i] == PL_POISON_LANE)
            return pl_convert_replace_with(cv, pl_build_poison(b, type));
        picks_row |= position.data[i] == PL_DYNAMIC && i + 1 < whole->type->shape.len;
    }
    bool is_exact = inserts || pl_type_is_vector(type) == (position.len < whole->type->shape.len);
    if ((is_exact && !picks_row) || !pl_can_unroll(cv, op))
        return false;
    if (is_exact)
        return pl_convert_replace_with(cv,
                                       build_dynamic_access(b, whole, pl_vector_position(op),
                                                            inserts ? pl_op_operand(op, 0) : NULL));
    PlValue *part = pl_build_vector_extract_at(b, whole, pl_vector_position(op));
    return pl_convert_replace_with(cv, pl_build_from_scalars(b, type, pl_build_scalars(b, part)));
}

static bool expand_from_elements(PlConverter *cv, PlOp *op)
{
    return pl_can_unroll(cv, op) &&
           pl_convert_replace_with(cv, pl_build_from_scalars(cv->builder, pl_op_result_type(op, 0),
                                                             pl_op_operands(op)));
}

static bool expand_to_elements(PlConverter *cv, PlOp *op)
{
    return pl_can_unroll(cv, op) &&
           pl_convert_replace(cv, pl_build_scalars(cv->builder, pl_op_operand(op, 0)));
}

static const PlConvertPattern patterns[] = {
    {PL_VECTOR_BROADCAST, .expand = expand_broadcast},
    {PL_VECTOR_FROM_ELEMENTS, .expand = expand_from_elements},
    {PL_VECTOR_TO_ELEMENTS, .expand = expand_to_elements},
    {PL_VECTOR_EXTRACT, .expand = expand_position},
    {PL_VECTOR_INSERT, .expand = expand_position},
    {PL_VECTOR_EXTRACT_STRIDED_SLICE, .expand = expand_move},
    {PL_VECTOR_INSERT_STRIDED_SLICE, .expand = expand_insert_slice},
    {PL_VECTOR_SHUFFLE, .expand = expand_move},
    {PL_VECTOR_INTERLEAVE, .expand = expand_move},
    {PL_VECTOR_DEINTERLEAVE, .expand = expand_move},
    {PL_VECTOR_TRANSPOSE, .expand = expand_move},
    {PL_VECTOR_SHAPE_CAST, .expand = expand_move},
};

const PlConvertSet pl_vector_move_expansions = {PL_PATTERNS(patterns)};
