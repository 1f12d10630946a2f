/* The memref dialect's table, and the syntax that formats cannot express. */
#include "dialect/arith/arith.h"
#include "dialect/memref/hooks.h"
#include "dialect/syntax.h"
#include "plumb/flow.h"
#include "plumb/parser.h"
#include "plumb/printer.h"
#include "support/integer.h"

static PlType *index_type(PlParser *parser)
{
    return pl_index_type(pl_parser_context(parser));
}

/* (`->` types)? region attrs */
static PlStatus parse_alloca_scope(PlParser *parser, PlOpState *state)
{
    PL_TRY(pl_parse_optional_arrow_types(parser, &state->results));
    PL_TRY(pl_parse_region(parser, state, (PlBlockArguments){0}));
    return pl_parse_attrs(parser, state);
}

static void print_alloca_scope(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_result_list(printer, op);
    pl_print(printer, " ");
    pl_print_region(printer, pl_op_region(op, 0), PL_HIDE_ENTRY_ARGS | PL_HIDE_BARE_TERMINATOR);
    pl_print_attrs(printer, op, NULL);
}

/* `uninitialized` | elements without their type */
static PlStatus parse_initial_value(PlParser *parser, PlOpState *state, PlType *type)
{
    PlAttr *value = pl_unit_attr(type->ctx);
    if (!pl_accept(parser, "uninitialized")) {
        PlLoc loc = pl_parser_loc(parser);
        PL_TRY(pl_parse_attr(parser, pl_tensor_type(type->shape, type->element, NULL), &value));
        if (!value->type || !pl_type_is_shaped(value->type))
            return pl_parser_error_at(parser, loc, "expected elements or 'uninitialized'");
    }
    pl_state_set_attr(state, "initial_value", value);
    return PL_OK;
}

/* visibility? `constant`? symbol `:` type (`=` initial-value)? attrs */
static PlStatus parse_global(PlParser *parser, PlOpState *state)
{
    PlContext *ctx = pl_parser_context(parser);
    if (pl_parser_sees(parser, PL_NEXT_STRING)) {
        PlStr visibility;
        PL_TRY(pl_parse_string(parser, &visibility));
        pl_state_set_attr(state, "sym_visibility", pl_string_attr(ctx, visibility));
    }
    if (pl_accept(parser, "constant"))
        pl_state_set_attr(state, "constant", pl_unit_attr(ctx));
    PlAttr *name;
    PL_TRY(pl_parse_symbol_name(parser, &name));
    pl_state_set_attr(state, "sym_name", name);

    PlType *type;
    PL_TRY(pl_parse(parser, ":"));
    PlLoc loc = pl_parser_loc(parser);
    PL_TRY(pl_parse_type(parser, &type));
    if (!pl_type_is_static_memref(type))
        return pl_parser_error_at(parser, loc, "a global must be a memref of static shape");
    pl_state_set_attr(state, "type", pl_type_attr(type));
    if (pl_accept(parser, "="))
        PL_TRY(parse_initial_value(parser, state, type));
    return pl_parse_attrs(parser, state);
}

static void print_global(PlPrinter *printer, const PlOp *op)
{
    PlAttr *visibility = pl_op_attr(op, "sym_visibility"), *value = pl_op_attr(op, "initial_value");
    if (visibility) {
        pl_print(printer, " ");
        pl_print_string(printer, visibility->text);
    }
    pl_print(printer, pl_op_attr(op, "constant") ? " constant " : " ");
    pl_print_symbol_name(printer, pl_op_attr(op, "sym_name")->text);
    pl_print(printer, " : ");
    pl_print_type(printer, pl_op_attr(op, "type")->type);
    if (pl_attr_is(value, PL_ATTR_UNIT)) {
        pl_print(printer, " = uninitialized");
    } else if (value) {
        pl_print(printer, " = ");
        pl_print_attr_without_type(printer, value);
    }
    pl_print_attrs(printer, op, "sym_name,sym_visibility,type,initial_value,constant");
}

typedef struct ElementRef {
    PlOperandRef memref;
    PlOperandRefs indices;
} ElementRef;

/* operand `[` operands `]` */
static PlStatus parse_element(PlParser *parser, ElementRef *element)
{
    PL_TRY(pl_parse_operand(parser, &element->memref));
    return pl_parse_operands_in(parser, "[]", &element->indices);
}

static PlStatus resolve_element(PlParser *parser, PlOpState *state, ElementRef element,
                                PlType *type)
{
    PL_TRY(pl_resolve(parser, state, element.memref, type));
    return pl_resolve_all(parser, state, element.indices, index_type(parser));
}

static void print_element(PlPrinter *printer, const char *before, PlElement element)
{
    pl_print(printer, before);
    pl_print_value(printer, element.memref);
    pl_print(printer, "[");
    pl_print_values(printer, element.indices);
    pl_print(printer, "]");
}

/* `,` (yes | no) */
static PlStatus parse_choice(PlParser *parser, PlOpState *state, const char *property,
                             const char *yes, const char *no)
{
    PL_TRY(pl_parse(parser, ","));
    bool chosen = pl_accept(parser, yes);
    if (!chosen && !pl_accept(parser, no))
        return pl_parser_error(parser, "expected '%s' or '%s'", no, yes);
    pl_state_set_attr(state, property, pl_bool_attr(pl_parser_context(parser), chosen));
    return PL_OK;
}

/* `,` (`read` | `write`) `,` `locality` `<` integer `>` `,` (`data` | `instr`) attrs */
PlStatus pl_parse_prefetch_hints(PlParser *parser, PlOpState *state)
{
    PlAttr *locality;
    PL_TRY(parse_choice(parser, state, "isWrite", "write", "read"));
    PL_TRY(pl_parse(parser, ","));
    PL_TRY(pl_parse(parser, "locality"));
    PL_TRY(pl_parse(parser, "<"));
    PL_TRY(pl_parse_attr(parser, pl_int_type(pl_parser_context(parser), 32), &locality));
    pl_state_set_attr(state, "localityHint", locality);
    PL_TRY(pl_parse(parser, ">"));
    PL_TRY(parse_choice(parser, state, "isDataCache", "data", "instr"));
    return pl_parse_attrs(parser, state);
}

void pl_print_prefetch_hints(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, pl_op_attr(op, "isWrite")->value ? ", write" : ", read");
    pl_print(printer, ", locality<");
    pl_print_int(printer, pl_op_attr(op, "localityHint")->value);
    pl_print(printer, pl_op_attr(op, "isDataCache")->value ? ">, data" : ">, instr");
    pl_print_attrs(printer, op, "isWrite,localityHint,isDataCache,map");
}

/* element hints `:` type */
static PlStatus parse_prefetch(PlParser *parser, PlOpState *state)
{
    ElementRef element = {0};
    PlType *type;
    PL_TRY(parse_element(parser, &element));
    PL_TRY(pl_parse_prefetch_hints(parser, state));
    PL_TRY(pl_parse_colon_type(parser, &type));
    return resolve_element(parser, state, element, type);
}

static void print_prefetch(PlPrinter *printer, const PlOp *op)
{
    print_element(printer, " ", (PlElement){pl_op_operand(op, 0), pl_op_group(op, "indices")});
    pl_print_prefetch_hints(printer, op);
    pl_print(printer, " : ");
    pl_print_type(printer, pl_op_operand_type(op, 0));
}

/* element `,` element `,` count `,` element (`,` stride `,` count)? attrs `:` three types */
static PlStatus parse_dma_start(PlParser *parser, PlOpState *state)
{
    ElementRef source = {0}, target = {0}, tag = {0};
    PlOperandRef count;
    PlOperandRefs striding = {0};
    PlTypes types = {0};
    PL_TRY(parse_element(parser, &source));
    PL_TRY(pl_parse(parser, ","));
    PL_TRY(parse_element(parser, &target));
    PL_TRY(pl_parse(parser, ","));
    PL_TRY(pl_parse_operand(parser, &count));
    PL_TRY(pl_parse(parser, ","));
    PL_TRY(parse_element(parser, &tag));
    if (pl_accept(parser, ",")) {
        PL_TRY(pl_parse_operands(parser, &striding));
        if (striding.len != 2)
            return pl_parser_error_at(parser, state->loc,
                                      "needs both a stride and the elements per stride");
    }
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse(parser, ":"));
    PL_TRY(pl_parse_types(parser, &types));
    if (types.len != 3)
        return pl_parser_error_at(parser, state->loc, "needs 3 types, has %u", types.len);

    PL_TRY(resolve_element(parser, state, source, types.data[0]));
    PL_TRY(resolve_element(parser, state, target, types.data[1]));
    PL_TRY(pl_resolve(parser, state, count, index_type(parser)));
    PL_TRY(resolve_element(parser, state, tag, types.data[2]));
    return pl_resolve_all(parser, state, striding, index_type(parser));
}

static void print_dma_start(PlPrinter *printer, const PlOp *op)
{
    PlDma dma = pl_memref_dma(op, pl_op_operands(op));
    print_element(printer, " ", dma.source);
    print_element(printer, ", ", dma.target);
    pl_print(printer, ", ");
    pl_print_value(printer, dma.count);
    print_element(printer, ", ", dma.tag);
    if (dma.stride) {
        pl_print(printer, ", ");
        pl_print_values(printer, PL_VALUES(dma.stride, dma.per_stride));
    }
    pl_print_attrs(printer, op, NULL);
    pl_print(printer, " : ");
    pl_print_types(printer,
                   pl_value_types(PL_VALUES(dma.source.memref, dma.target.memref, dma.tag.memref)));
}

/* operand `:` type `->` types attrs */
static PlStatus parse_metadata(PlParser *parser, PlOpState *state)
{
    PL_TRY(pl_parse_typed_operand(parser, state));
    PL_TRY(pl_parse(parser, "->"));
    PL_TRY(pl_parse_types(parser, &state->results));
    return pl_parse_attrs(parser, state);
}

/* ` : source-type` separator result-types */
static void print_conversion(PlPrinter *printer, const PlOp *op, const char *separator)
{
    pl_print(printer, " : ");
    pl_print_type(printer, pl_op_operand_type(op, 0));
    pl_print(printer, separator);
    pl_print_types(printer, pl_op_result_types(op));
}

static void print_metadata(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_value(printer, pl_op_operand(op, 0));
    print_conversion(printer, op, " -> ");
    pl_print_attrs(printer, op, NULL);
}

/* operand map attrs `:` type `to` type */
static PlStatus parse_transpose(PlParser *parser, PlOpState *state)
{
    PlOperandRef source;
    PlAttr *permutation;
    PlType *from, *to;
    PL_TRY(pl_parse_operand(parser, &source));
    PL_TRY(pl_parse_map(parser, &permutation));
    pl_state_set_attr(state, "permutation", permutation);
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse_colon_type(parser, &from));
    PL_TRY(pl_parse(parser, "to"));
    PL_TRY(pl_parse_type(parser, &to));
    PL_PUSH(state->results, to);
    return pl_resolve(parser, state, source, from);
}

static void print_transpose(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_value(printer, pl_op_operand(op, 0));
    pl_print(printer, " ");
    pl_print_map(printer, pl_op_props(op)[0]);
    pl_print_attrs(printer, op, "permutation");
    print_conversion(printer, op, " to ");
}

static bool has_dims(PlType *type)
{
    return type->kind == PL_TYPE_MEMREF ? type->shape.len != 0 : pl_type_is_memref(type);
}

static bool dma_subscripts(const PlOp *op, uint32_t operand, PlSubscripts *out)
{
    out->operands = (PlSpan){operand + 1, pl_op_operand_type(op, operand)->shape.len};
    out->is_flat =
        op->kind == PL_MEMREF_DMA_START && operand <= 1 + pl_op_operand_type(op, 0)->shape.len;
    return true;
}

static bool is_alignment(PlAttr *attr)
{
    return attr->kind == PL_ATTR_INT && pl_type_is_int(attr->type, 64) &&
           pl_is_power_of_two(attr->value);
}

const PlShapedFamily pl_memref_family = {
    .cast = PL_MEMREF_CAST,
    .dim = PL_MEMREF_DIM,
    .expand = PL_MEMREF_EXPAND_SHAPE,
    .collapse = PL_MEMREF_COLLAPSE_SHAPE,
    .can_cast = pl_memref_can_cast,
    .says_no_less = pl_memref_says_no_less,
    .is_strided = pl_type_is_strided,
    .is_row_major = pl_memref_has_identity_layout,
    .expanded_type = pl_expanded_type,
    .collapsed_type = pl_collapsed_type,
    .stated_size = pl_memref_stated_size,
};

static const PlConstraint constraints[] = {
    {"strided_memref", "a memref with a strided layout", .accepts_type = pl_type_is_strided},
    {"static_memref", "a memref of static shape", .accepts_type = pl_type_is_static_memref},
    {"memref_with_dims", "an unranked memref, or one of rank 1 or more", .accepts_type = has_dims},
    {"alignment", "a power of two of type i64", .accepts_attr = is_alignment},
    {0},
};

#define ALLOCATION_SIGNATURE                                                                       \
    "(dynamicSizes*: index, symbolOperands*: index)"                                               \
    " [alignment?: alignment, operandSegmentSizes: i32_array] -> (memref: memref @alloc)"
#define ALLOCATION_FORMAT "({dynamicSizes}){?[{symbolOperands}]} {attrs} : {memref.type}"
#define ACCESS_PROPERTIES " [nontemporal?: bool = false, alignment?: alignment]"

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/memref/ops.def"
#undef PL_OP
};

static const PlPatternSet *const patterns[] = {&pl_memref_patterns, &pl_memref_view_patterns, NULL};

const PlDialectDef pl_memref_dialect = {
    .name = "memref",
    .id = PL_DIALECT_MEMREF,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .constraints = constraints,
    .canonical_patterns = patterns,
    .build_constant = pl_arith_build_constant,
};
