/* The custom forms of the vector dialect that no format string can say. */
#include "dialect/syntax.h"
#include "dialect/vector/hooks.h"
#include "plumb/affine.h"
#include "plumb/parser.h"
#include "plumb/printer.h"
#include "plumb/text.h"

/* The most results that the few bytes of a vector.to_elements may ask for. */
enum { MAX_ELEMENTS = 1 << 24 };

/* `{attrs} : type, type`, for two or more operands. */
static PlStatus parse_two_types(PlParser *parser, PlOpState *state, PlTypes *types)
{
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse(parser, ":"));
    PL_TRY(pl_parse_types(parser, types));
    if (types->len != 2)
        return pl_parser_error_at(parser, state->loc, "takes two types, not %u", types->len);
    return PL_OK;
}

static void print_two_types(PlPrinter *printer, PlType *first, PlType *second)
{
    pl_print(printer, " : ");
    pl_print_types(printer, PL_TYPES(first, second));
}

static void print_operands(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_values(printer, pl_op_operands(op));
}

static PlStatus require_vector(PlParser *parser, const PlOpState *state, PlType *type)
{
    if (pl_type_is_vector(type))
        return PL_OK;
    return pl_parser_error_at(parser, state->loc, "needs a vector type, not '%s'",
                              pl_type_text(type));
}

/* %source {attrs} : type */
PlStatus pl_vector_parse_to_elements(PlParser *parser, PlOpState *state)
{
    PlOperandRef source;
    PlType *type;
    PL_TRY(pl_parse_operand(parser, &source));
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse_colon_type(parser, &type));
    PL_TRY(require_vector(parser, state, type));
    uint64_t count = (uint64_t)pl_shape_count(type->shape);
    if (count > MAX_ELEMENTS)
        return pl_parser_error_at(parser, state->loc, "would have too many results");
    while (count--)
        PL_PUSH(state->results, type->element);
    return pl_resolve(parser, state, source, type);
}

void pl_vector_print_to_elements(PlPrinter *printer, const PlOp *op)
{
    print_operands(printer, op);
    pl_print_attrs(printer, op, NULL);
    pl_print(printer, " : ");
    pl_print_type(printer, pl_op_operand_type(op, 0));
}

/* %v1, %v2 [mask] {attrs} : type, type */
PlStatus pl_vector_parse_shuffle(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PlInts mask = {0};
    PlTypes types = {0};
    PL_TRY(pl_parse_operands(parser, &refs));
    PL_TRY(pl_parse_int_list(parser, &mask));
    pl_state_set_attr(state, "mask", pl_i64_array_attr(pl_parser_context(parser), mask));
    PL_TRY(parse_two_types(parser, state, &types));
    PL_TRY(require_vector(parser, state, types.data[0]));
    PL_PUSH(state->results, pl_shuffled_type(types.data[0], PL_MAX(mask.len, 1)));
    return pl_resolve_each(parser, state, refs, types);
}

void pl_vector_print_shuffle(PlPrinter *printer, const PlOp *op)
{
    print_operands(printer, op);
    pl_print(printer, " ");
    pl_print_int_list(printer, pl_op_props(op)[0]->ints);
    pl_print_attrs(printer, op, "mask");
    print_two_types(printer, pl_op_operand_type(op, 0), pl_op_operand_type(op, 1));
}

/* %lhs, %rhs (, %acc)? {attrs} : type, type */
PlStatus pl_vector_parse_outerproduct(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PlTypes types = {0};
    PL_TRY(pl_parse_operands(parser, &refs));
    PL_TRY(parse_two_types(parser, state, &types));
    PlType *result = pl_outer_product_type(types.data[0], types.data[1]);
    if (!result)
        return pl_parser_error_at(parser, state->loc,
                                  "takes a 1-D vector, then another or a scalar");
    if (refs.len < 2 || refs.len > 3)
        return pl_parser_error_at(parser, state->loc, "takes two or three operands");
    if (!pl_state_attr(state, "kind"))
        pl_state_set_attr(state, "kind",
                          pl_enum_attr(result->ctx, &pl_vector_kind, PL_COMBINE_ADD));
    if (refs.len == 3)
        PL_PUSH(types, result);
    PL_PUSH(state->results, result);
    return pl_resolve_each(parser, state, refs, types);
}

void pl_vector_print_outerproduct(PlPrinter *printer, const PlOp *op)
{
    bool is_plain = op->num_operands == 2 && pl_op_combining_kind(op) == PL_COMBINE_ADD;
    print_operands(printer, op);
    pl_print_attrs(printer, op, is_plain ? "kind" : NULL);
    print_two_types(printer, pl_op_operand_type(op, 0), pl_op_operand_type(op, 1));
}

/* dictionary %lhs, %rhs, %acc {attrs} : type, type into type */
PlStatus pl_vector_parse_contract(PlParser *parser, PlOpState *state)
{
    PlAttr *traits;
    PlOperandRefs refs = {0};
    PlTypes types = {0};
    PlType *result;
    PL_TRY(pl_parse_attr(parser, NULL, &traits));
    if (traits->kind != PL_ATTR_DICT)
        return pl_parser_error_at(parser, state->loc, "starts with a dictionary");
    pl_state_add_attrs(state, traits);
    PL_TRY(pl_parse_operands(parser, &refs));
    PL_TRY(parse_two_types(parser, state, &types));
    PL_TRY(pl_parse(parser, "into"));
    PL_TRY(pl_parse_type(parser, &result));
    PL_PUSH(types, result);
    PL_PUSH(state->results, result);
    PL_TRY(pl_decode_iterators(parser, state, &pl_vector_iterator));
    return pl_resolve_each(parser, state, refs, types);
}

void pl_vector_print_contract(PlPrinter *printer, const PlOp *op)
{
    PlAttr **props = pl_op_props(op);
    pl_print(printer, " {indexing_maps = ");
    pl_print_attr(printer, props[0]);
    pl_print(printer, ", ");
    pl_print_iterators(printer, op);
    pl_print(printer, ", kind = ");
    pl_print_attr(printer, props[2]);
    pl_print(printer, "}");
    print_operands(printer, op);
    pl_print_attrs(printer, op, "indexing_maps,iterator_types,kind");
    print_two_types(printer, pl_op_operand_type(op, 0), pl_op_operand_type(op, 1));
    pl_print(printer, " into ");
    pl_print_type(printer, pl_op_result_type(op, 0));
}

/* Gives a transfer the map and the flags that it leaves out. */
static PlStatus complete_transfer(PlParser *parser, PlOpState *state, PlType *base, PlType *vector)
{
    if (base->kind != PL_TYPE_MEMREF && base->kind != PL_TYPE_TENSOR)
        return pl_parser_error_at(parser, state->loc, "needs a ranked memref or tensor, not '%s'",
                                  pl_type_text(base));
    PL_TRY(require_vector(parser, state, vector));
    PlAttr *map = pl_state_attr(state, "permutation_map") ?: pl_transfer_default_map(base, vector);
    if (!pl_attr_is(map, PL_ATTR_AFFINE_MAP))
        return pl_parser_error_at(parser, state->loc, "needs an affine map as 'permutation_map'");
    pl_state_set_attr(state, "permutation_map", map);
    if (!pl_state_attr(state, "in_bounds")) {
        PlAttrs flags = PL_ZEROS(PlAttrs, map->exprs.len);
        PL_EACH (i, flags)
            flags.data[i] = pl_bool_attr(map->ctx, false);
        pl_state_set_attr(state, "in_bounds", pl_array_attr(map->ctx, flags));
    }
    return PL_OK;
}

static PlStatus resolve_transfer_mask(PlParser *parser, PlOpState *state, PlOperandRef mask,
                                      PlType *vector)
{
    PlAttr *map = pl_state_attr(state, "permutation_map");
    if (map->exprs.len != vector->shape.len)
        return pl_parser_error_at(
            parser, state->loc, "with a mask needs a map result for each dimension of its vector");
    return pl_resolve(parser, state, mask, pl_transfer_mask_type(vector, map));
}

/* %base[indices], %padding (, %mask)? {attrs} : base, vector
 * %value, %base[indices] (, %mask)? {attrs} : vector, base */
PlStatus pl_vector_parse_transfer(PlParser *parser, PlOpState *state)
{
    bool writes = state->info->kind == PL_VECTOR_TRANSFER_WRITE;
    PlOperandRef data, source, mask;
    PlOperandRefs indices = {0};
    PlTypes types = {0};
    if (writes) {
        PL_TRY(pl_parse_operand(parser, &data));
        PL_TRY(pl_parse(parser, ","));
    }
    PL_TRY(pl_parse_operand(parser, &source));
    PL_TRY(pl_parse_operands_in(parser, "[]", &indices));
    if (!writes) {
        PL_TRY(pl_parse(parser, ","));
        PL_TRY(pl_parse_operand(parser, &data));
    }
    bool has_mask = pl_accept(parser, ",");
    if (has_mask)
        PL_TRY(pl_parse_operand(parser, &mask));
    PL_TRY(parse_two_types(parser, state, &types));
    PlType *base = types.data[writes], *vector = types.data[!writes];
    PL_TRY(complete_transfer(parser, state, base, vector));

    if (writes)
        PL_TRY(pl_resolve(parser, state, data, vector));
    PL_TRY(pl_resolve(parser, state, source, base));
    PL_TRY(pl_resolve_all(parser, state, indices, pl_index_type(base->ctx)));
    if (!writes)
        PL_TRY(pl_resolve(parser, state, data, base->element));
    if (has_mask)
        PL_TRY(resolve_transfer_mask(parser, state, mask, vector));
    PL_EXTEND(state->segments,
              writes ? PL_INTS(1, 1, indices.len, has_mask) : PL_INTS(1, indices.len, 1, has_mask));
    if (!writes || base->kind == PL_TYPE_TENSOR)
        PL_PUSH(state->results, writes ? base : vector);
    return PL_OK;
}

void pl_vector_print_transfer(PlPrinter *printer, const PlOp *op)
{
    static const char *const elided[2][2] = {{"in_bounds", NULL},
                                             {"permutation_map,in_bounds", "permutation_map"}};
    PlVectorAccess transfer = pl_vector_access(op);
    pl_print(printer, " ");
    if (transfer.stored) {
        pl_print_value(printer, transfer.stored);
        pl_print(printer, ", ");
    }
    pl_print_value(printer, transfer.base);
    pl_print(printer, "[");
    pl_print_values(printer, transfer.indices);
    pl_print(printer, "]");
    PlValues rest = PL_VALUES(transfer.padding, transfer.mask);
    PL_EACH (i, rest) {
        if (rest.data[i]) {
            pl_print(printer, ", ");
            pl_print_value(printer, rest.data[i]);
        }
    }
    bool any_in_bounds = false;
    PL_EACH (i, transfer.in_bounds)
        any_in_bounds |= transfer.in_bounds.data[i] != 0;
    pl_print_attrs(printer, op, elided[pl_map_is_minor_identity(transfer.map)][any_in_bounds]);
    if (transfer.stored)
        print_two_types(printer, transfer.type, transfer.base->type);
    else
        print_two_types(printer, transfer.base->type, transfer.type);
}

/* Unless it is spelt, the terminator yields the results of the one op. */
static void end_mask_region(PlRegion *region, PlContext *ctx, PlLoc loc)
{
    PlBlock *block = region->first;
    if (!block) {
        block = pl_block_create(region->store);
        pl_block_move(block, region, NULL);
    }
    if (block->last && pl_op_has(block->last, PL_TERMINATOR))
        return;
    PlValues results = block->last ? pl_op_results(block->last) : (PlValues){0};
    PlOpSpec yield = {PL_VECTOR_YIELD, .operands = results};
    pl_op_move(pl_op_create(ctx, region->store, loc, &yield), block, NULL);
}

/* %mask (, %passthru)? { op } {attrs} : type (-> types)? */
PlStatus pl_vector_parse_mask(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PlTypes types = PL_ZEROS(PlTypes, 1);
    PL_TRY(pl_parse_operands(parser, &refs));
    PL_TRY(pl_parse_region(parser, state, (PlBlockArguments){0}));
    end_mask_region(state->regions.data[0], pl_parser_context(parser), state->loc);
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse_colon_type(parser, &types.data[0]));
    PL_TRY(pl_parse_optional_arrow_types(parser, &state->results));
    if (refs.len == 2 && state->results.len)
        PL_PUSH(types, state->results.data[0]);
    if (refs.len != types.len)
        return pl_parser_error_at(parser, state->loc,
                                  "takes a mask and, if it has a result, perhaps a pass-through");
    return pl_resolve_each(parser, state, refs, types);
}

void pl_vector_print_mask(PlPrinter *printer, const PlOp *op)
{
    print_operands(printer, op);
    pl_print(printer, " { ");
    pl_print_op_without_results(printer, pl_op_body(op, 0)->first);
    pl_print(printer, " }");
    pl_print_attrs(printer, op, NULL);
    pl_print(printer, " : ");
    pl_print_type(printer, pl_op_operand_type(op, 0));
    pl_print_optional_arrow_types(printer, pl_op_result_types(op));
}

/* `<comma>` or `#vector.punctuation<comma>` */
static PlStatus parse_punctuation(PlParser *parser, PlAttr **attr)
{
    if (!pl_accept(parser, "<"))
        return pl_parse_attr(parser, NULL, attr);
    int64_t value;
    PL_TRY(pl_parse_enum(parser, &pl_vector_punctuation, &value));
    *attr = pl_enum_attr(pl_parser_context(parser), &pl_vector_punctuation, value);
    return pl_parse(parser, ">");
}

/* (`%value : type`)? then `str "text"` and `punctuation <case>`, each optional, in either order */
PlStatus pl_vector_parse_print(PlParser *parser, PlOpState *state)
{
    if (pl_parser_sees(parser, PL_NEXT_OPERAND))
        PL_TRY(pl_parse_typed_operand(parser, state));
    for (;;) {
        bool is_string = pl_parser_at(parser, "str");
        if (!is_string && !pl_parser_at(parser, "punctuation"))
            return pl_parse_attrs(parser, state);
        const char *clause = is_string ? "str" : "punctuation";
        const char *property = is_string ? "stringLiteral" : "punctuation";
        if (pl_state_attr(state, property))
            return pl_parser_error(parser, "'%s' may be given only once", clause);
        PlAttr *value;
        PL_TRY(pl_parse(parser, clause));
        PL_TRY(is_string ? pl_parse_attr(parser, NULL, &value) : parse_punctuation(parser, &value));
        pl_state_set_attr(state, property, value);
    }
}

void pl_vector_print_print(PlPrinter *printer, const PlOp *op)
{
    if (op->num_operands)
        pl_print_typed_operand(printer, pl_op_operand(op, 0));
    PlAttr *text = pl_op_attr(op, "stringLiteral");
    if (text) {
        pl_print(printer, " str ");
        pl_print_attr(printer, text);
    }
    int64_t punctuation = pl_op_attr(op, "punctuation")->value;
    /* After a bare `vector.print`, the next op's result would read as its operand. */
    bool is_ambiguous = !op->num_operands && !text && op->next && op->next->num_results;
    if (punctuation != PL_PUNCTUATION_NEWLINE || is_ambiguous) {
        pl_print(printer, " punctuation <");
        pl_print_enum(printer, &pl_vector_punctuation, punctuation);
        pl_print(printer, ">");
    }
    pl_print_attrs(printer, op, "stringLiteral,punctuation");
}
