/* Register tiles for accumulations, and the cache blocks and packed operands that feed them.
 *
 * A block of the operands that vary along the columns stays in the second cache. One tile's rows of
 * the others stay in the first, while the tile moves across the block. Each element still receives
 * its terms in the original order. */
#include "support/integer.h"
#include "transform/optimise/steps.h"

#include <math.h>
#include <stdlib.h>

enum { MIN_TERMS = 4, MAX_ROWS = 12, MAX_VECTORS = 4, NARROW_ROWS = 8, NARROW_COLUMNS = 24 };
/* Copying pays once it is read this often. */
enum { MIN_REUSE = 3, SHARES = 4 };

static bool calc_uses_any(const PlCalc *calc, PlVars vars)
{
    PL_EACH (i, vars)
        if (pl_calc_uses(calc, vars.data[i]))
            return true;
    return false;
}

static double range_of(const PlNode *statement, PlVar *var, PlVars fixed)
{
    return pl_estimate_range(statement->domain, pl_form_of(var), fixed);
}

static double count_terms(const PlNode *statement, PlVars sums, PlVars fixed)
{
    double terms = 1;
    PL_EACH (i, sums) {
        terms *= range_of(statement, sums.data[i], fixed);
        fixed = pl_vars_with(fixed, sums.data[i]);
    }
    return terms;
}

/* The factor of `var`, if it is in one subscript and no other of `loops` is there; otherwise 0. */
static int64_t factor_alone(PlRef ref, const PlVar *var, PlVars loops)
{
    int64_t found = 0;
    PL_EACH (d, ref.subscripts) {
        PlForm subscript = ref.subscripts.data[d];
        int64_t factor = pl_form_factor(subscript, var);
        if (factor &&
            (found || pl_form_uses(pl_form_replace(subscript, var, pl_form_int(0)), loops)))
            return 0;
        found += factor;
    }
    return found;
}

/* Whether some term's load varies with `with` and not with `without`. */
static bool has_operand(const PlKernel *k, const PlVar *with, const PlVar *without)
{
    PlRefs refs = pl_statement_refs(k->statement);
    PL_EACH (i, refs) {
        PlForms subscripts = refs.data[i].subscripts;
        if (pl_forms_use(subscripts, with) && !pl_forms_use(subscripts, without) &&
            calc_uses_any(pl_calc_load(refs.data[i]), k->sums))
            return true;
    }
    return false;
}

bool pl_kernel_match(const PlNest *nest, PlPlaced statement, PlVars outer, PlKernel *k)
{
    PlNode *node = statement.node;
    PlVars loops = pl_loop_vars(statement.loops), outputs = {0};
    *k = (PlKernel){.statement = node, .lanes = pl_statement_lanes(nest, node)};
    PL_EACH (i, loops) {
        if (pl_forms_use(node->target.subscripts, loops.data[i]))
            PL_PUSH(outputs, loops.data[i]);
        else
            PL_PUSH(k->sums, loops.data[i]);
    }
    if (!k->sums.len || !pl_statement_accumulates(node) ||
        count_terms(node, k->sums, outer) < MIN_TERMS)
        return false;
    PlForms subscripts = node->target.subscripts;
    PL_EACH (i, outputs) {
        /* Otherwise an element gets terms from more loops than its sums. */
        if (!factor_alone(node->target, outputs.data[i], loops))
            return false;
        if (pl_ref_stride(node->target, outputs.data[i]) == PL_CONTIGUOUS)
            k->across = outputs.data[i];
    }
    if (k->across && outputs.len == 1) {
        k->down = k->across;
        k->across = NULL;
        return k->sums.len == 1 && has_operand(k, k->sums.data[0], k->down);
    }
    if (!k->across || pl_form_factor(subscripts.data[subscripts.len - 1], k->across) < 0)
        return false;
    double longest = 1;
    PL_EACH (i, outputs) {
        PlVar *var = outputs.data[i];
        double range = PL_MIN(range_of(node, var, outer), 64);
        if (var != k->across && range >= longest && range > 1 &&
            llabs(factor_alone(node->target, var, loops)) == 1 && has_operand(k, k->across, var)) {
            k->down = var;
            longest = range;
        }
    }
    PL_EACH (i, outputs)
        if (outputs.data[i] != k->down && outputs.data[i] != k->across)
            PL_PUSH(k->others, outputs.data[i]);
    return k->down && range_of(node, k->across, outer) * 4 >= (double)k->lanes;
}

/* Operands: the largest parts of the terms that vary along one side of the tile only. */

typedef PL_LIST(const PlCalc *) Calcs;

static void find_operands(const PlKernel *k, const PlCalc *calc, PlVar *side, Calcs *found)
{
    if (!pl_calc_uses(calc, side) || !calc_uses_any(calc, k->sums))
        return;
    if (!pl_calc_uses(calc, side == k->down ? k->across : k->down) && calc->type->width >= 8) {
        PL_PUSH(*found, calc);
        return;
    }
    PL_EACH (i, calc->operands)
        find_operands(k, calc->operands.data[i], side, found);
}

static Calcs operands_along(const PlKernel *k, const PlNode *part, PlVar *side)
{
    Calcs found = {0};
    find_operands(k, part->value, side, &found);
    return found;
}

static double used_fraction(double range, int64_t size)
{
    return range / (ceil(range / (double)size) * (double)size);
}

/* The fraction of the peak that a tile should reach: enough sums must be in flight, loads must not
 * outnumber the arithmetic, and tiles at the edge are partly idle. */
static double score_tile(const PlKernel *k, double height, double width)
{
    double cells = (double)(k->rows * k->vectors);
    return PL_MIN(cells / 10, 1) * cells / (cells + 0.3 * (double)(k->rows + k->vectors) + 1) *
           used_fraction(height, k->rows) * used_fraction(width, k->vectors * k->lanes);
}

static PlForm first_of_tile(const PlKernel *k, PlVar *var, PlVars outer, PlVar *tile, int64_t size)
{
    PlForm least = pl_form_int(0);
    PlForms bounds = pl_forms_project(k->statement->domain, pl_vars_with(outer, var));
    bool is_plain = true;
    PL_EACH (i, bounds)
        is_plain &= pl_form_factor(bounds.data[i], var) <= 0 || bounds.data[i].len > 1 ||
                    bounds.data[i].constant <= 0;
    PlForms target = k->statement->target.subscripts;
    PL_EACH (d, target)
        is_plain &= !pl_form_factor(target.data[d], var) ||
                    (target.data[d].len == 1 && target.data[d].constant >= 0);
    if (!is_plain)
        pl_find_bound(bounds, var, outer, false, &least);
    return pl_form_add(least, size, pl_form_of(tile));
}

void pl_kernel_choose_tiles(PlNest *nest, PlKernel *k, PlVars outer, bool is_narrow)
{
    k->rows = pl_strip_height(nest, k->statement);
    if (k->across) {
        double height = range_of(k->statement, k->down, outer), best = 0;
        double width = range_of(k->statement, k->across, outer);
        int64_t columns = operands_along(k, k->statement, k->across).len;
        int64_t free = nest->tuning->registers - 1 - operands_along(k, k->statement, k->down).len;
        PlKernel trial = *k;
        k->rows = k->vectors = 1;
        for (trial.vectors = 1; trial.vectors <= MAX_VECTORS; trial.vectors++)
            for (trial.rows = 1; trial.rows <= (is_narrow ? NARROW_ROWS : MAX_ROWS); trial.rows++) {
                double score = score_tile(&trial, height, width);
                if ((trial.rows + columns) * trial.vectors > free || score <= best ||
                    (is_narrow && trial.vectors > 1 && trial.vectors * k->lanes > NARROW_COLUMNS))
                    continue;
                best = score;
                *k = trial;
            }
        k->column_tile = pl_var_create(&nest->pool, false);
        k->first_column = first_of_tile(k, k->across, outer, k->column_tile, k->vectors * k->lanes);
    }
    k->row_tile = pl_var_create(&nest->pool, false);
    k->first_row = first_of_tile(k, k->down, outer, k->row_tile, k->rows);
}

PlForms pl_kernel_row_window(const PlKernel *k, PlForm row)
{
    return pl_forms_window(row, k->first_row, k->rows);
}

PlForms pl_kernel_column_window(const PlKernel *k, PlForm column)
{
    return pl_forms_window(column, k->first_column, k->vectors * k->lanes);
}

static PlNode *across_tile(const PlKernel *k, PlNodes body)
{
    return pl_loop_fixed(pl_loop_create(k->across, body), k->lanes, k->vectors, k->first_column);
}

static PlNode *down_tile(const PlKernel *k, PlNodes body)
{
    return pl_loop_fixed(pl_loop_create(k->down, body), 1, k->rows, k->first_row);
}

PlNode *pl_kernel_tile(const PlKernel *k, PlNode *part)
{
    PlNode *columns = across_tile(k, pl_nodes_wrap(k->sums, PL_NODES(part)));
    PlNode *tile = down_tile(k, PL_NODES(columns));
    tile->is_settled = true;
    return tile;
}

/* Packing */

typedef struct Exchange {
    const PlCalc *from, *to;
} Exchange;

static const PlCalc *exchange(void *data, const PlCalc *calc)
{
    const Exchange *x = data;
    return calc == x->from ? x->to : NULL;
}

static bool is_contiguous(const PlCalc *calc, const PlVar *var)
{
    PlRefs loads = {0};
    pl_calc_loads(calc, &loads);
    PL_EACH (i, loads)
        if (pl_ref_stride(loads.data[i], var) > PL_CONTIGUOUS)
            return false;
    return true;
}

/* A statement that copies `operand` to a buffer, which `*part` then reads. The subscripts are
 * `outer`, then the sums, with the position along `side` last or, for `by_rows`, before those. */
static PlNode *pack(PlNest *nest, const PlKernel *k, PlNode **part, const PlCalc *operand,
                    PlVar *side, PlVars outer, bool by_rows)
{
    PlRef ref = {0};
    PlVars vars = pl_vars_join(by_rows ? pl_vars_with(outer, side) : outer, k->sums);
    vars = by_rows ? vars : pl_vars_with(vars, side);
    ref.buffer = pl_temporary_create(nest, operand->type, vars.len);
    ref.buffer->is_padded = true;
    ref.buffer->sizes = PL_ZEROS(PlForms, vars.len);
    PL_EACH (d, vars) {
        PL_PUSH(ref.subscripts, pl_form_of(vars.data[d]));
        if (vars.data[d] != side)
            continue;
        ref.subscripts.data[d] =
            pl_form_sub(ref.subscripts.data[d], side == k->down ? k->first_row : k->first_column);
        ref.buffer->sizes.data[d] = pl_form_int(side == k->down ? k->rows : k->vectors * k->lanes);
    }
    /* Projecting the tiles' constraints may gain points, but projecting the source's does not. */
    PlNode *copy = pl_statement_create(*part, ref, operand);
    copy->domain = pl_forms_join(pl_forms_project(copy->domain, vars),
                                 pl_forms_project(k->statement->domain, vars));
    *part = pl_node_copy(*part);
    (*part)->value = pl_calc_map((*part)->value, exchange, &(Exchange){operand, pl_calc_load(ref)});
    return copy;
}

/* `tiles` is the loop over column tiles, if the copy holds several. */
static PlNodes pack_columns(PlNest *nest, const PlKernel *k, PlNode **part, const PlCalc *operand,
                            PlVars outer, PlVars tiles)
{
    PlNode *copy = pack(nest, k, part, operand, k->across, pl_vars_join(outer, tiles), false);
    PlNodes body = pl_nodes_of(across_tile(k, PL_NODES(copy)));
    PlVar *last = k->sums.data[k->sums.len - 1];
    if (is_contiguous(operand, k->across)) {
        body = pl_nodes_wrap(pl_vars_join(k->sums, tiles), body);
    } else {
        bool transposes =
            is_contiguous(operand, last) && range_of(copy, last, outer) >= (double)k->lanes;
        PlNode *loop = pl_loop_create(last, body);
        body = pl_nodes_of(transposes ? pl_loop_sliding(loop, 1, k->lanes) : loop);
        body = pl_nodes_wrap(pl_vars_join(tiles, PL_SLICE(k->sums, 0, k->sums.len - 1)), body);
    }
    body.data[0]->is_settled = true;
    return body;
}

PlNodes pl_kernel_pack_columns(PlNest *nest, const PlKernel *k, PlNode **part, PlVars outer)
{
    PlNodes copies = {0};
    Calcs operands = operands_along(k, *part, k->across);
    PL_EACH (i, operands)
        PL_EXTEND(copies, pack_columns(nest, k, part, operands.data[i], outer, (PlVars){0}));
    return copies;
}

static PlNodes pack_rows(PlNest *nest, const PlKernel *k, PlNode **part, const PlCalc *operand,
                         PlVars outer)
{
    PlVar *last = k->sums.data[k->sums.len - 1];
    bool by_rows = is_contiguous(operand, last);
    PlNode *copy = pack(nest, k, part, operand, k->down, outer, by_rows);
    PlNode *loop = pl_loop_create(last, PL_NODES(copy));
    if (by_rows && range_of(copy, last, outer) >= (double)k->lanes)
        loop = pl_loop_sliding(loop, k->lanes, 1);
    PlNode *rows =
        down_tile(k, pl_nodes_wrap(PL_SLICE(k->sums, 0, k->sums.len - 1), PL_NODES(loop)));
    rows->is_settled = true;
    return pl_nodes_of(rows);
}

/* Cache blocks */

/* Cuts the values of `var` into even blocks of at most `limit`, if there are more. */
static void add_block(PlNest *nest, PlNode *part, PlVar *var, PlVars *outer, double limit,
                      int64_t unit)
{
    PlForms bounds = pl_forms_project(part->domain, pl_vars_with(*outer, var));
    double range = range_of(part, var, *outer);
    bool is_known = true;
    PL_EACH (i, bounds)
        is_known &= !pl_form_factor(bounds.data[i], var) || bounds.data[i].len == 1;
    limit = PL_MAX(floor(limit), 1);
    if (is_known && range <= limit * 1.15)
        return;
    double size = is_known ? ceil(range / ceil(range / limit)) : limit;
    PlVar *block = pl_var_create(&nest->pool, false);
    int64_t rounded =
        (int64_t)pl_round_up((uint64_t)size, size > (double)unit ? (uint64_t)unit : 1);
    PL_EXTEND(part->domain,
              pl_forms_window(pl_form_of(var), pl_form_scale(pl_form_of(block), rounded), rounded));
    *outer = pl_vars_with(*outer, block);
}

static double bytes_of(Calcs operands)
{
    double bytes = 0;
    PL_EACH (i, operands)
        bytes += operands.data[i]->type->width / 8.0;
    return PL_MAX(bytes, 1);
}

/* Threads take whole blocks, so they get a number that shares out evenly. */
static double tiles_per_block(const PlNest *nest, const PlNode *part, const PlKernel *k,
                              PlVars outer, double fitting)
{
    double limit = PL_MAX(floor(fitting), 1);
    double tiles = range_of(part, k->column_tile, outer);
    if (!nest->tuning->uses_threads || tiles < MIN_REUSE * SHARES)
        return limit;
    return ceil(tiles / (ceil(tiles / limit / SHARES) * SHARES));
}

PlNodes pl_kernel_block(PlNest *nest, const PlKernel *k, PlNode *part, PlVars outer)
{
    part = pl_node_copy(part);
    PL_EXTEND(part->domain, pl_kernel_row_window(k, pl_form_of(k->down)));
    PL_EXTEND(part->domain, pl_kernel_column_window(k, pl_form_of(k->across)));
    Calcs columns = operands_along(k, part, k->across), rows = operands_along(k, part, k->down);
    /* Loops that the column operands do not use go inside the block, where they share its copy. */
    PlVars blocks = outer, sharing = {0};
    PL_EACH (i, k->others) {
        bool is_used = false;
        PL_EACH (j, columns)
            is_used |= pl_calc_uses(columns.data[j], k->others.data[i]);
        PlVars *list = is_used ? &blocks : &sharing;
        *list = pl_vars_with(*list, k->others.data[i]);
    }
    sharing = pl_vars_with(sharing, k->row_tile);
    double reuse = count_terms(part, sharing, blocks);
    double inner = count_terms(part, PL_SLICE(k->sums, 1, k->sums.len - 1), blocks);
    /* Small operands are near anyway, and do as well with a small block. */
    double cache = (double)nest->tuning->l2_bytes;
    double room =
        count_terms(part, pl_vars_with(k->sums, k->across), blocks) * bytes_of(columns) / 16;
    room = PL_MIN(PL_MAX(room, cache / 8), cache / 2);
    double depth =
        (double)nest->tuning->l1_bytes / 2 / ((double)PL_MAX(k->rows, 8) * bytes_of(rows));
    depth = PL_MIN(depth, room / SHARES / ((double)(k->vectors * k->lanes) * bytes_of(columns)));
    depth = PL_MIN(depth, count_terms(part, k->sums, blocks));
    double tile_bytes = depth * (double)(k->vectors * k->lanes) * bytes_of(columns);
    add_block(nest, part, k->column_tile, &blocks,
              tiles_per_block(nest, part, k, blocks, room / tile_bytes), 1);
    add_block(nest, part, k->sums.data[0], &blocks, depth / inner, k->sums.len == 1 ? k->lanes : 1);
    PlNodes body = {0}, row_body = {0};
    PL_EACH (i, columns)
        if (reuse >= MIN_REUSE || !is_contiguous(columns.data[i], k->across))
            PL_EXTEND(body, pack_columns(nest, k, &part, columns.data[i], blocks,
                                         PL_VARS(k->column_tile)));
    if (range_of(part, k->column_tile, blocks) >= MIN_REUSE)
        PL_EACH (i, rows)
            PL_EXTEND(row_body,
                      pack_rows(nest, k, &part, rows.data[i], pl_vars_join(blocks, sharing)));
    pl_nest_note(
        nest, part,
        "accumulates in tiles of %d by %d, in %u levels of blocks, with %u operands packed",
        (int)k->rows, (int)(k->vectors * k->lanes), blocks.len - outer.len,
        body.len + row_body.len);
    PL_EXTEND(row_body, pl_nodes_wrap(PL_VARS(k->column_tile), PL_NODES(pl_kernel_tile(k, part))));
    PL_EXTEND(body, pl_nodes_wrap(sharing, row_body));
    body = pl_nodes_wrap(PL_SLICE(blocks, outer.len, blocks.len - outer.len), body);
    PL_EACH (i, body)
        body.data[i]->is_settled = true;
    return body;
}
