/* Frees the bulk of each accumulation from what surrounds it, so that it runs in register tiles.
 *
 * The bulk is the run of terms that all elements of a tile have, and that need nothing from the
 * tile itself. Where distribution sets it apart from all else, it becomes a blocked product. Where
 * it does not, as in a factorisation, every statement goes to the tile of the element that it
 * writes, and the bulk is set apart within each tile. */
#include "transform/optimise/steps.h"

/* Most tiles' heights and widths divide it. */
enum { STRIP_ROWS = 288 };

typedef PL_LIST(PlKernel) Kernels;

/* The heaviest comes first. */
static Kernels find_kernels(const PlNest *nest, PlNode *loop, PlVars outer)
{
    PlPlacedList all = pl_statements(PL_NODES(loop));
    Kernels kernels = {0};
    double heaviest = 0;
    PL_EACH (i, all) {
        PlKernel kernel;
        if (!pl_kernel_match(nest, all.data[i], outer, &kernel))
            continue;
        double weight = pl_estimate_runs(all.data[i], outer);
        PL_PUSH(kernels, kernel);
        if (weight > heaviest) {
            heaviest = weight;
            kernels.data[kernels.len - 1] = kernels.data[0];
            kernels.data[0] = kernel;
        }
    }
    return kernels;
}

/* The constraint for whichever corner of the tile makes it strictest. */
static PlForm for_whole_tile(const PlKernel *k, PlForm constraint)
{
    int64_t last = pl_form_factor(constraint, k->down) < 0 ? k->rows - 1 : 0;
    constraint = pl_form_replace(constraint, k->down, pl_form_offset(k->first_row, last));
    if (!k->across)
        return constraint;
    last = pl_form_factor(constraint, k->across) < 0 ? k->vectors * k->lanes - 1 : 0;
    return pl_form_replace(constraint, k->across, pl_form_offset(k->first_column, last));
}

static bool is_on_tile(const PlKernel *k, PlForm form)
{
    return pl_form_factor(form, k->down) || pl_form_factor(form, k->across);
}

/* The constraints on the outermost sum that vary within a tile: its bounds, and that a load from
 * the target's own buffer stays on its side of the target. Lower bounds come first. */
static PlForms find_cuts(const PlKernel *k)
{
    const PlNode *statement = k->statement;
    PlForms candidates = statement->domain, cuts[2] = {0};
    PlRefs refs = pl_statement_refs(statement);
    candidates.cap = 0;
    PL_EACH (i, refs)
        for (uint32_t d = 0;
             refs.data[i].buffer == statement->target.buffer && d < refs.data[i].subscripts.len;
             d++) {
            PlForm read = refs.data[i].subscripts.data[d],
                   own = statement->target.subscripts.data[d];
            PlForms sides = PL_FORMS(pl_form_less(read, own), pl_form_less(own, read));
            PL_EACH (j, sides)
                if (pl_forms_imply(statement->domain, sides.data[j]))
                    PL_PUSH(candidates, sides.data[j]);
        }
    PL_EACH (i, candidates) {
        PlForm candidate = candidates.data[i];
        int64_t factor = pl_form_factor(candidate, k->sums.data[0]);
        if (factor && is_on_tile(k, candidate) &&
            !pl_form_uses(candidate, PL_SLICE(k->sums, 1, k->sums.len - 1)))
            PL_PUSH(cuts[factor < 0], for_whole_tile(k, candidate));
    }
    return pl_forms_beyond(pl_forms_join(cuts[0], cuts[1]), (PlForms){0});
}

/* The tiles that `cuts` speak of, and the constraints that put the statement in them. */
static PlForms windows_for(const PlKernel *k, PlForms cuts)
{
    PlForms windows = {0};
    if (pl_forms_use(cuts, k->row_tile))
        PL_EXTEND(windows, pl_kernel_row_window(k, pl_form_of(k->down)));
    if (k->across && pl_forms_use(cuts, k->column_tile))
        PL_EXTEND(windows, pl_kernel_column_window(k, pl_form_of(k->across)));
    return windows;
}

static PlPlaced find_statement(PlNodes nodes, const PlNode *statement)
{
    PlPlacedList all = pl_statements(nodes);
    PL_EACH (i, all)
        if (all.data[i].node == statement)
            return all.data[i];
    return (PlPlaced){0};
}

/* Splits the kernel's statement, with the loops that hold only it from the sum inwards, into the
 * terms before the bulk, the bulk, and those after. Returns the bulk, or NULL if there is none. */
static PlNode *cut_out_bulk(const PlKernel *k, PlNodes *nodes)
{
    PlForms cuts = find_cuts(k);
    PlNodes loops = find_statement(*nodes, k->statement).loops;
    PlNode *whole = k->statement;
    for (uint32_t i = loops.len;
         i && loops.data[i - 1]->body.len == 1 && whole->var != k->sums.data[0]; i--)
        whole = loops.data[i - 1];
    PlNodes tiled = pl_nodes_restrict(PL_NODES(whole), windows_for(k, cuts));
    PlNodes bulk = pl_nodes_restrict(tiled, cuts), pieces = bulk;
    if (!bulk.len)
        return NULL;
    for (uint32_t i = cuts.len; i--;) {
        PlNodes rest =
            pl_nodes_exclude(pl_nodes_restrict(tiled, PL_SLICE(cuts, 0, i)), PL_SLICE(cuts, i, 1));
        bool is_before = pl_form_factor(cuts.data[i], k->sums.data[0]) > 0;
        PlNodes both = {0};
        PL_EXTEND(both, is_before ? rest : pieces);
        PL_EXTEND(both, is_before ? pieces : rest);
        pieces = both;
    }
    *nodes = pl_nodes_replace(*nodes, whole, pieces);
    return pl_statements(bulk).data[0].node;
}

/* Whether an operand may be an element that the statement writes. */
static bool feeds_itself(const PlNode *statement, PlVars outer)
{
    PlRefs refs = pl_statement_refs(statement);
    PL_EACH (i, refs)
        if (!pl_ref_equal(refs.data[i], statement->target) &&
            pl_refs_meet(statement, statement->target, statement, refs.data[i],
                         pl_runs_agree(outer)))
            return true;
    return false;
}

static PlVars tiles_in(const PlKernel *k, PlNodes nodes)
{
    PlVars tiles = {0};
    PlForms domain = pl_statements(nodes).data[0].node->domain;
    if (pl_forms_use(domain, k->column_tile))
        PL_PUSH(tiles, k->column_tile);
    if (pl_forms_use(domain, k->row_tile))
        PL_PUSH(tiles, k->row_tile);
    return tiles;
}

/* A statement that stands alone, with the terms that not all of a tile has before and after it. */
static PlNodes block_alone(PlNest *nest, PlNode *loop, PlVars outer, PlKernel *k)
{
    PlNodes nodes = pl_nodes_of(loop), result = {0}, none = {0};
    if (!k->across || pl_statements(nodes).len > 1 || feeds_itself(k->statement, outer))
        return none;
    pl_kernel_choose_tiles(nest, k, outer, false);
    PlNode *bulk = cut_out_bulk(k, &nodes);
    PlPlacedList pieces = pl_statements(nodes);
    for (uint32_t i = 0; bulk && i < pieces.len; i++) {
        PlNodes piece = pl_nodes_select(nodes, (uint64_t)1 << i);
        PL_EXTEND(result, pieces.data[i].node == bulk ? pl_kernel_block(nest, k, bulk, outer)
                                                      : pl_nodes_wrap(tiles_in(k, piece), piece));
    }
    return result;
}

/* In place */

/* Where `statement` is along `axis` of the kernel's target. */
static bool find_coordinate(const PlKernel *k, PlPlaced statement, PlVar *axis, PlForm *coordinate)
{
    PlRef own = statement.node->target, main = k->statement->target;
    *coordinate = pl_form_of(axis);
    if (own.buffer != main.buffer && pl_vars_have(pl_loop_vars(statement.loops), axis))
        return true;
    for (uint32_t d = 0; own.subscripts.len == main.subscripts.len && d < main.subscripts.len;
         d++) {
        int64_t sign = pl_form_factor(main.subscripts.data[d], axis);
        *coordinate = pl_form_add(*coordinate, sign,
                                  pl_form_sub(own.subscripts.data[d], main.subscripts.data[d]));
    }
    return own.subscripts.len == main.subscripts.len;
}

typedef struct Tiling {
    PlNest *nest;
    PlVars outer, inside;
    /* Those that share the tiles of the first, and the bulk of each. */
    Kernels kernels;
    PlNodes bulks;
} Tiling;

/* Puts each statement in the tile of its target, and keeps the kernels that fit those tiles. */
static bool confine_to_tiles(Tiling *t, PlNodes *nodes, Kernels kernels)
{
    const PlKernel *k = &kernels.data[0];
    PlPlacedList all = pl_statements(*nodes);
    PL_EACH (i, all) {
        PlForm row, column = {0};
        if (!find_coordinate(k, all.data[i], k->down, &row) ||
            (k->across && !find_coordinate(k, all.data[i], k->across, &column)))
            return false;
        PlNode *confined = pl_node_copy(all.data[i].node);
        PL_EXTEND(confined->domain, pl_kernel_row_window(k, row));
        if (k->across)
            PL_EXTEND(confined->domain, pl_kernel_column_window(k, column));
        *nodes = pl_nodes_replace(*nodes, all.data[i].node, PL_NODES(confined));
        PL_EACH (j, kernels) {
            PlKernel own = kernels.data[j], shared = *k;
            if (own.statement != all.data[i].node || own.others.len || own.lanes != k->lanes ||
                !own.across != !k->across || !pl_form_equal(row, pl_form_of(own.down)) ||
                (own.across && !pl_form_equal(column, pl_form_of(own.across))))
                continue;
            shared.statement = confined;
            shared.down = own.down;
            shared.across = own.across;
            shared.sums = own.sums;
            PL_PUSH(t->kernels, shared);
        }
    }
    return t->kernels.len > 0;
}

/* In tiles that the diagonal does not cross, the rows of what remains are often independent. */
static PlNodes jam_rows_off_diagonal(const Tiling *t, PlNodes rest)
{
    const PlKernel *k = &t->kernels.data[0];
    if (!k->across || rest.len != 1 || rest.data[0]->var != k->down || !pl_holds_loop(rest.data[0]))
        return rest;
    PlForm past = pl_form_offset(k->first_column, k->vectors * k->lanes);
    PlForms below = PL_FORMS(pl_form_sub(k->first_row, past));
    PlNodes jammed = pl_nodes_restrict(rest, below);
    bool has_recurrence = false;
    for (uint32_t i = 0; jammed.len && i < jammed.data[0]->body.len; i++) {
        const PlNode *inner = jammed.data[0]->body.data[i];
        has_recurrence |= inner->var && pl_holds_loop(inner) &&
                          pl_loop_carries(inner, pl_vars_with(t->inside, k->down), NULL);
    }
    if (!has_recurrence || pl_loop_carries(jammed.data[0], t->inside, NULL))
        return rest;
    jammed.data[0] = pl_loop_sliding(jammed.data[0], 1, k->rows);
    jammed.data[0]->is_settled = true;
    PL_EXTEND(jammed, pl_nodes_exclude(rest, below));
    return jammed;
}

/* What one tile runs. False if no bulk comes free. */
static bool order_tile(Tiling *t, PlNodes *nodes)
{
    PlParts parts = pl_distribute(*nodes, t->inside, false);
    PlNodes tile = {0};
    bool frees = false;
    PL_EACH (i, parts) {
        PlNodes part = pl_nodes_select(*nodes, parts.data[i]);
        PlPlacedList members = pl_statements(part);
        uint32_t at = 0;
        while (at < t->bulks.len && (members.len > 1 || t->bulks.data[at] != members.data[0].node))
            at++;
        frees |= at < t->bulks.len;
        if (at == t->bulks.len)
            PL_EXTEND(tile, jam_rows_off_diagonal(t, part));
        else if (t->kernels.data[at].across)
            PL_PUSH(tile, pl_kernel_tile(&t->kernels.data[at], t->bulks.data[at]));
        else
            PL_EXTEND(tile, part);
    }
    *nodes = tile;
    return frees;
}

/* Whether the operands along the columns are final when a column of tiles begins. */
static bool can_pack(const Tiling *t, const PlKernel *k, const PlNode *bulk, PlNodes tile)
{
    PlRefs refs = pl_statement_refs(bulk);
    PL_EACH (i, refs)
        if (pl_forms_use(refs.data[i].subscripts, k->across) &&
            !pl_forms_use(refs.data[i].subscripts, k->down) &&
            pl_is_written_before(tile, pl_vars_with(t->outer, k->column_tile), bulk, refs.data[i]))
            return false;
    return true;
}

/* The loops over tiles, a column at a time, with the copies that each column can use. */
static PlNodes pack_tiles(const Tiling *t, PlNodes tile)
{
    const PlKernel *first = &t->kernels.data[0];
    PlNodes column = {0}, packed = tile;
    PL_EACH (i, t->kernels) {
        const PlKernel *k = &t->kernels.data[i];
        PlNode *bulk = t->bulks.data[i];
        PlNodes loops = bulk ? find_statement(tile, bulk).loops : (PlNodes){0};
        if (!loops.len || !loops.data[0]->lockstep.is_fixed || !can_pack(t, k, bulk, tile))
            continue;
        PL_EXTEND(column, pl_kernel_pack_columns(t->nest, k, &bulk,
                                                 pl_vars_with(t->outer, k->column_tile)));
        packed = pl_nodes_replace(packed, t->bulks.data[i], PL_NODES(bulk));
    }
    pl_nest_note(t->nest, first->statement,
                 "updates in place in tiles of %d by %d, with %u operands packed", (int)first->rows,
                 (int)(first->vectors * first->lanes), column.len);
    PL_EXTEND(column, pl_nodes_wrap(PL_VARS(first->row_tile), packed));
    return pl_nodes_wrap(PL_VARS(first->column_tile), column);
}

static PlNodes block_in_place(PlNest *nest, PlNode *loop, PlVars outer, Kernels kernels)
{
    PlKernel *k = &kernels.data[0];
    PlNodes tile = pl_nodes_of(loop), none = {0};
    pl_kernel_choose_tiles(nest, k, outer, false);
    PlForms cuts = find_cuts(k);
    if (!cuts.len)
        return none;
    if (k->across && pl_forms_use(cuts, k->column_tile))
        pl_kernel_choose_tiles(nest, k, outer, true);
    PlVars tiles = k->across ? pl_vars_with(PL_VARS(k->column_tile), k->row_tile)
                             : pl_vars_with((PlVars){0}, k->row_tile);
    Tiling t = {.nest = nest, .outer = outer, .inside = pl_vars_with(outer, k->row_tile)};
    if (k->across)
        t.inside = pl_vars_with(t.inside, k->column_tile);
    if (!confine_to_tiles(&t, &tile, kernels))
        return none;
    PL_EACH (i, t.kernels)
        PL_PUSH(t.bulks, cut_out_bulk(&t.kernels.data[i], &tile));
    if (!order_tile(&t, &tile) || !pl_keeps_order(pl_nodes_wrap(tiles, tile), outer))
        return none;
    if (k->across)
        return pack_tiles(&t, tile);
    pl_nest_note(nest, k->statement, "takes the terms that %d rows have in common first",
                 (int)k->rows);
    return pl_nodes_wrap(tiles, tile);
}

static PlNodes block_nodes(PlNest *nest, PlNodes nodes, PlVars outer);

/* No nodes if nothing inside changes. */
static PlNodes block_inside(PlNest *nest, PlNode *loop, PlVars outer)
{
    PlNode *copy = pl_node_copy(loop);
    copy->body = block_nodes(nest, loop->body, pl_vars_with(outer, loop->var));
    return PL_LIST_EQ(copy->body, loop->body) ? (PlNodes){0} : pl_nodes_of(copy);
}

static PlNodes block_part(void *data, PlNode *part, PlVars outer)
{
    Kernels kernels = find_kernels(data, part, outer);
    PlNodes result = {0};
    if (!kernels.len)
        return result;
    result = block_alone(data, part, outer, &kernels.data[0]);
    if (!result.len && !kernels.data[0].others.len)
        result = block_in_place(data, part, outer, kernels);
    return result.len ? result : block_inside(data, part, outer);
}

/* Whether distributing the loop could leave an expanded temporary that outgrows the caches, and
 * perhaps the memory: a matrix whose rows are the loop's turns. */
static bool has_large_temporary(const PlNest *nest, const PlNode *loop, PlVars outer)
{
    PlPlacedList all = pl_statements(loop->body);
    PL_EACH (i, all) {
        const PlNode *statement = all.data[i].node;
        PlRef target = statement->target;
        if (target.buffer->memref || !pl_forms_use(target.subscripts, loop->var) ||
            !all.data[i].loops.len)
            continue;
        double bytes = target.buffer->element->width / 8.0;
        PL_EACH (d, target.subscripts)
            bytes *= pl_estimate_range(statement->domain, target.subscripts.data[d], outer);
        if (nest->parameters.len || bytes > 4.0 * (double)nest->tuning->l2_bytes)
            return true;
    }
    return false;
}

static PlNodes block_in_strips(PlNest *nest, PlNode *loop, PlVars outer)
{
    PlVar *strip = pl_var_create(&nest->pool, false);
    PlForms window = pl_forms_window(pl_form_of(loop->var),
                                     pl_form_scale(pl_form_of(strip), STRIP_ROWS), STRIP_ROWS);
    PlNode *part = pl_nodes_restrict(PL_NODES(loop), window).data[0];
    return pl_nodes_wrap(
        PL_VARS(strip), pl_change_parts(part, pl_vars_with(outer, strip), false, block_part, nest));
}

/* No nodes if it stays as it is. */
static PlNodes block_loop(PlNest *nest, PlNode *loop, PlVars outer)
{
    Kernels kernels = find_kernels(nest, loop, outer);
    if (!kernels.len)
        return (PlNodes){0};
    /* A loop over separate problems keeps each one's data together. */
    if (pl_vars_have(kernels.data[0].others, loop->var) && pl_statements(loop->body).len > 1)
        return block_inside(nest, loop, outer);
    if (!has_large_temporary(nest, loop, outer))
        return pl_change_parts(loop, outer, false, block_part, nest);
    PL_EACH (i, kernels)
        if (loop->var == kernels.data[i].down || loop->var == kernels.data[i].across)
            return block_in_strips(nest, loop, outer);
    return block_inside(nest, loop, outer);
}

static PlNodes block_nodes(PlNest *nest, PlNodes nodes, PlVars outer)
{
    PlNodes result = {0};
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        PlNodes blocked = node->var ? block_loop(nest, node, outer) : (PlNodes){0};
        PL_EXTEND(result, blocked.len ? blocked : PL_SLICE(nodes, i, 1));
    }
    return result;
}

void pl_block_accumulations(PlNest *nest)
{
    nest->body = block_nodes(nest, nest->body, (PlVars){0});
}
