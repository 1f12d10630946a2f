/* The custom forms of affine arithmetic and memory ops. */
#include "dialect/affine/hooks.h"
#include "dialect/memref/memref.h"

static PlType *index_type(const PlParser *parser)
{
    return pl_index_type(pl_parser_context(parser));
}

PlStatus pl_affine_parse_inputs(PlParser *parser, PlOpState *state, PlLoc loc, PlAttrKind kind,
                                PlAttr *map)
{
    const char *what = kind == PL_ATTR_AFFINE_MAP ? "map" : "set";
    if (map->kind != kind)
        return pl_parser_error_at(parser, loc, "expects an affine %s here", what);
    PlOperandRefs refs = {0};
    PL_TRY(pl_parse_operands_in(parser, "()", &refs));
    uint32_t num_dims = refs.len;
    if (pl_parser_at(parser, "["))
        PL_TRY(pl_parse_operands_in(parser, "[]", &refs));
    PL_TRY(pl_resolve_all(parser, state, refs, index_type(parser)));
    /* A minimum or maximum may write its symbols among its dimensions. */
    if (state->info->kind == PL_AFFINE_MIN || state->info->kind == PL_AFFINE_MAX)
        return PL_OK;
    if (num_dims != map->num_dims || refs.len != pl_num_inputs(map))
        return pl_parser_error_at(
            parser, loc, "gives %u dimensions and %u symbols to a %s that takes %u and %u",
            num_dims, refs.len - num_dims, what, map->num_dims, map->num_symbols);
    return PL_OK;
}

PlStatus pl_affine_parse_applied(PlParser *parser, PlOpState *state, PlAttrKind kind)
{
    PlLoc loc = pl_parser_loc(parser);
    PL_TRY(pl_parse_attr(parser, NULL, &state->props.data[0]));
    return pl_affine_parse_inputs(parser, state, loc, kind, state->props.data[0]);
}

void pl_affine_print_applied(PlPrinter *printer, PlApplied applied)
{
    PlAttr *map = applied.map;
    pl_print_attr(printer, map);
    pl_print(printer, "(");
    pl_print_values(printer, PL_SLICE(applied.operands, 0, map->num_dims));
    pl_print(printer, ")");
    if (map->num_symbols) {
        pl_print(printer, "[");
        pl_print_values(printer, PL_SLICE(applied.operands, map->num_dims, map->num_symbols));
        pl_print(printer, "]");
    }
}

/* `#map(%d)[%s] {attrs}` */
PlStatus pl_affine_parse_arithmetic(PlParser *parser, PlOpState *state)
{
    PL_TRY(pl_affine_parse_applied(parser, state, PL_ATTR_AFFINE_MAP));
    PL_PUSH(state->results, index_type(parser));
    return pl_parse_attrs(parser, state);
}

void pl_affine_print_arithmetic(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_affine_print_applied(printer, pl_affine_applied(op, 0));
    pl_print_attrs(printer, op, "map");
}

/* `(%n, 4) {attrs} : types` */
static PlStatus parse_basis_and_types(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PlInts statics = {0};
    PL_TRY(pl_parse_mixed_list(parser, "()", &refs, &statics));
    PL_TRY(pl_resolve_all(parser, state, refs, index_type(parser)));
    state->props.data[0] = pl_i64_array_attr(pl_parser_context(parser), statics);
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse(parser, ":"));
    return pl_parse_types(parser, &state->results);
}

static void print_basis_and_types(PlPrinter *printer, const PlOp *op)
{
    pl_print_mixed_list(printer, "()", pl_op_group(op, "dynamic_basis"), pl_op_props(op)[0]->ints);
    pl_print_attrs(printer, op, "static_basis,disjoint");
    pl_print(printer, " : ");
    pl_print_types(printer, pl_op_result_types(op));
}

/* `%x into` basis */
PlStatus pl_affine_parse_delinearize(PlParser *parser, PlOpState *state)
{
    PL_TRY(pl_parse_operand_of_type(parser, state, index_type(parser)));
    PL_TRY(pl_parse(parser, "into"));
    return parse_basis_and_types(parser, state);
}

void pl_affine_print_delinearize(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_value(printer, pl_op_operand(op, 0));
    pl_print(printer, " into ");
    print_basis_and_types(printer, op);
}

/* `disjoint`? `[%x, %y] by` basis */
PlStatus pl_affine_parse_linearize(PlParser *parser, PlOpState *state)
{
    if (pl_accept(parser, "disjoint"))
        pl_state_set_attr(state, "disjoint", pl_unit_attr(pl_parser_context(parser)));
    PlOperandRefs digits = {0};
    PL_TRY(pl_parse_operands_in(parser, "[]", &digits));
    PL_TRY(pl_resolve_all(parser, state, digits, index_type(parser)));
    PL_TRY(pl_parse(parser, "by"));
    PL_TRY(parse_basis_and_types(parser, state));
    PL_EXTEND(state->segments, PL_INTS(digits.len, state->operands.len - digits.len));
    return PL_OK;
}

void pl_affine_print_linearize(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, pl_affine_is_disjoint(op) ? " disjoint [" : " [");
    pl_print_values(printer, pl_op_group(op, "multi_index"));
    pl_print(printer, "] by ");
    print_basis_and_types(printer, op);
}

/* Memory */

typedef struct Subscripted {
    PlOperandRef memref;
    PlAttr *map;
    PlOperandRefs operands;
    PlType *type;
} Subscripted;

/* `%A[%i + 1, symbol(%n)]` */
static PlStatus parse_subscripted(PlParser *parser, Subscripted *access)
{
    *access = (Subscripted){0};
    PL_TRY(pl_parse_operand(parser, &access->memref));
    return pl_parse_map_of_operands(parser, "[]", &access->map, &access->operands);
}

static PlStatus parse_memref_type(PlParser *parser, const char *separator, PlType **type)
{
    PL_TRY(pl_parse(parser, separator));
    PlLoc loc = pl_parser_loc(parser);
    PL_TRY(pl_parse_type(parser, type));
    if ((*type)->kind != PL_TYPE_MEMREF)
        return pl_parser_error_at(parser, loc, "expects a ranked memref type here");
    return PL_OK;
}

static PlStatus resolve_subscripted(PlParser *parser, PlOpState *state, const Subscripted *access)
{
    PL_TRY(pl_resolve(parser, state, access->memref, access->type));
    return pl_resolve_all(parser, state, access->operands, index_type(parser));
}

static void print_subscripted(PlPrinter *printer, const PlAffineAccess *access)
{
    pl_print(printer, " ");
    pl_print_value(printer, access->memref);
    pl_print(printer, "[");
    pl_print_map_of_operands(printer, access->subscripts.map, access->subscripts.operands);
    pl_print(printer, "]");
}

static bool moves_vector(PlOpKind kind)
{
    return kind == PL_AFFINE_VECTOR_LOAD || kind == PL_AFFINE_VECTOR_STORE;
}

/* (`%value,`)? subscripted `{attrs} : memref-type` (`, vector-type`)? */
PlStatus pl_affine_parse_access(PlParser *parser, PlOpState *state)
{
    PlOpKind kind = state->info->kind;
    bool is_store = kind == PL_AFFINE_STORE || kind == PL_AFFINE_VECTOR_STORE;
    PlOperandRef value = {0};
    if (is_store) {
        PL_TRY(pl_parse_operand(parser, &value));
        PL_TRY(pl_parse(parser, ","));
    }
    Subscripted access;
    PL_TRY(parse_subscripted(parser, &access));
    state->props.data[0] = access.map;
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(parse_memref_type(parser, ":", &access.type));
    PlType *type = access.type->element;
    if (moves_vector(kind)) {
        PL_TRY(pl_parse(parser, ","));
        PL_TRY(pl_parse_type(parser, &type));
    }
    if (is_store)
        PL_TRY(pl_resolve(parser, state, value, type));
    else
        PL_PUSH(state->results, type);
    return resolve_subscripted(parser, state, &access);
}

void pl_affine_print_access(PlPrinter *printer, const PlOp *op)
{
    PlAffineAccess access = pl_affine_access(op, 0);
    if (access.is_write) {
        pl_print(printer, " ");
        pl_print_value(printer, access.value);
        pl_print(printer, ",");
    }
    print_subscripted(printer, &access);
    pl_print_optional_dict(printer, op->attrs);
    pl_print(printer, " : ");
    pl_print_type(printer, access.memref->type);
    if (moves_vector(op->kind)) {
        pl_print(printer, ", ");
        pl_print_type(printer, access.value->type);
    }
}

/* subscripted `, read, locality<3>, data {attrs} : memref-type` */
PlStatus pl_affine_parse_prefetch(PlParser *parser, PlOpState *state)
{
    Subscripted access;
    PL_TRY(parse_subscripted(parser, &access));
    state->props.data[0] = access.map;
    PL_TRY(pl_parse_prefetch_hints(parser, state));
    PL_TRY(parse_memref_type(parser, ":", &access.type));
    return resolve_subscripted(parser, state, &access);
}

void pl_affine_print_prefetch(PlPrinter *printer, const PlOp *op)
{
    PlAffineAccess access = pl_affine_access(op, 0);
    print_subscripted(printer, &access);
    pl_print_prefetch_hints(printer, op);
    pl_print(printer, " : ");
    pl_print_type(printer, access.memref->type);
}

/* (subscripted `,`)+ `%count` (`, %stride, %per_stride`)? `: memref-types` */
PlStatus pl_affine_parse_dma(PlParser *parser, PlOpState *state)
{
    PlOpKind kind = state->info->kind;
    Subscripted accesses[3];
    uint32_t count = kind == PL_AFFINE_DMA_START ? 3 : 1;
    for (uint32_t i = 0; i < count; i++) {
        PL_TRY(parse_subscripted(parser, &accesses[i]));
        PL_TRY(pl_parse(parser, ","));
        pl_state_set_attr(state, pl_affine_dma_map_name(kind, i), accesses[i].map);
    }
    PlOperandRefs sizes = {0};
    PL_TRY(pl_parse_operands(parser, &sizes));
    /* MLIR lets a comma stand where the stride would be. */
    if (kind == PL_AFFINE_DMA_START && sizes.len == 1)
        pl_accept(parser, ",");
    for (uint32_t i = 0; i < count; i++) {
        PL_TRY(parse_memref_type(parser, i ? "," : ":", &accesses[i].type));
        PL_TRY(resolve_subscripted(parser, state, &accesses[i]));
    }
    return pl_resolve_all(parser, state, sizes, index_type(parser));
}

void pl_affine_print_dma(PlPrinter *printer, const PlOp *op)
{
    PlTypes types = {0};
    for (uint32_t i = 0; i < pl_affine_num_maps(op); i++) {
        PlAffineAccess access = pl_affine_access(op, i);
        print_subscripted(printer, &access);
        pl_print(printer, ",");
        PL_PUSH(types, access.memref->type);
    }
    pl_print(printer, " ");
    pl_print_values(printer, pl_affine_dma_sizes(op));
    pl_print(printer, " : ");
    pl_print_types(printer, types);
}
