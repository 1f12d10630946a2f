/* The llvm dialect's types, their syntax, and the words that its signatures use for them. */
#include "dialect/llvm/hooks.h"
#include "plumb/text.h"

enum { MAX_ADDRESS_SPACE = (1 << 24) - 1 };

static PlType *make_type(PlContext *ctx, const PlParamDef *def, struct PlTypeStorage fields)
{
    fields.kind = PL_TYPE_DIALECT;
    fields.def = def;
    return pl_type_get(ctx, &fields);
}

static uint32_t foreign_flag(PlTypes members)
{
    PL_EACH (i, members)
        if (!pl_llvm_is_value_type(members.data[i]))
            return PL_STRUCT_FOREIGN;
    return 0;
}

static PlType *make_struct(PlContext *ctx, PlTypes members, uint32_t flags, PlStr name)
{
    return make_type(ctx, &pl_llvm_struct_def,
                     (struct PlTypeStorage){
                         .inputs = members, .width = flags | foreign_flag(members), .text = name});
}

PlType *pl_llvm_ptr_type(PlContext *ctx, uint32_t address_space)
{
    return make_type(ctx, &pl_llvm_ptr_def, (struct PlTypeStorage){.width = address_space});
}

PlType *pl_llvm_struct_type(PlContext *ctx, PlTypes members)
{
    return make_struct(ctx, members, 0, (PlStr){0});
}

PlType *pl_llvm_array_type(PlType *element, int64_t count)
{
    return make_type(element->ctx, &pl_llvm_array_def,
                     (struct PlTypeStorage){.element = element,
                                            .shape = PL_INTS(count),
                                            .width = foreign_flag(PL_TYPES(element))});
}

PlType *pl_llvm_func_type(PlContext *ctx, PlType *result, PlTypes inputs, bool is_variadic)
{
    PlTypes results = {&result, result && result->def != &pl_llvm_void_def};
    return make_type(
        ctx, &pl_llvm_func_def,
        (struct PlTypeStorage){.inputs = inputs, .results = results, .width = is_variadic});
}

PlType *pl_llvm_void_type(PlContext *ctx)
{
    return make_type(ctx, &pl_llvm_void_def, (struct PlTypeStorage){0});
}

int64_t pl_llvm_lanes(PlType *type)
{
    return type->kind == PL_TYPE_VECTOR ? type->shape.data[0] : 1;
}

PlType *pl_llvm_member_type(PlType *aggregate, PlInts position)
{
    PlType *type = aggregate;
    PL_EACH (i, position) {
        int64_t at = position.data[i];
        if (type->def == &pl_llvm_array_def && at >= 0 && at < type->shape.data[0])
            type = type->element;
        else if (type->def == &pl_llvm_struct_def && at >= 0 && at < type->inputs.len)
            type = type->inputs.data[at];
        else
            return NULL;
    }
    return type;
}

/* Constraints */

static bool is_int(PlType *type)
{
    return type->kind == PL_TYPE_INT && type->signedness == PL_SIGNLESS && type->width > 0;
}

static bool is_float(PlType *type)
{
    return type->kind == PL_TYPE_FLOAT && type->float_kind >= PL_BF16 &&
           type->float_kind != PL_TF32;
}

static bool is_scalar(PlType *type)
{
    return is_int(type) || is_float(type) || pl_llvm_is_ptr(type);
}

static bool is_vector(PlType *type)
{
    return type->kind == PL_TYPE_VECTOR && type->shape.len == 1 &&
           type->shape.data[0] <= PL_LLVM_MAX_LANES && is_scalar(type->element);
}

static PlType *lane_of(PlType *type)
{
    return is_vector(type) ? type->element : type;
}

static bool is_aggregate(PlType *type)
{
    return pl_llvm_is_aggregate(type) && !(type->width & (PL_STRUCT_FOREIGN | PL_STRUCT_OPAQUE));
}

bool pl_llvm_is_value_type(PlType *type)
{
    return is_scalar(lane_of(type)) || is_aggregate(type);
}

static bool is_ints(PlType *type)
{
    return is_int(lane_of(type));
}

static bool is_floats(PlType *type)
{
    return is_float(lane_of(type));
}

static bool is_pointers(PlType *type)
{
    return pl_llvm_is_ptr(lane_of(type));
}

static bool is_int_vector(PlType *type)
{
    return is_vector(type) && is_int(type->element);
}

static bool is_float_vector(PlType *type)
{
    return is_vector(type) && is_float(type->element);
}

static bool is_mask(PlType *type)
{
    return is_vector(type) && pl_type_is_int(type->element, 1);
}

static bool names_value_type(PlAttr *attr)
{
    return attr->kind == PL_ATTR_TYPE && pl_llvm_is_value_type(attr->type);
}

static bool names_func_type(PlAttr *attr)
{
    return attr->kind == PL_ATTR_TYPE && attr->type->def == &pl_llvm_func_def &&
           !foreign_flag(attr->type->inputs) && !foreign_flag(attr->type->results);
}

static bool is_loop_annotation(PlAttr *attr)
{
    return attr->def == &pl_llvm_loop_annotation.def;
}

static bool is_vscale_range(PlAttr *attr)
{
    return attr->def == &pl_llvm_vscale_range.def && attr->items.len == 2 &&
           attr->items.data[0]->kind == PL_ATTR_INT && attr->items.data[1]->kind == PL_ATTR_INT;
}

static PlType *with_flag(PlType *type)
{
    PlType *flag = pl_type_with_element(type, pl_int_type(type->ctx, 1));
    return pl_llvm_struct_type(type->ctx, PL_TYPES(type, flag));
}

static PlType *twice(PlType *type)
{
    return pl_llvm_struct_type(type->ctx, PL_TYPES(type, type));
}

static PlType *doubled(PlType *type)
{
    if (!is_vector(type))
        return NULL;
    return pl_type_with_shape(type, PL_INTS(2 * pl_llvm_lanes(type)));
}

static PlType *halves(PlType *type)
{
    if (!is_vector(type) || pl_llvm_lanes(type) % 2)
        return NULL;
    return twice(pl_type_with_shape(type, PL_INTS(pl_llvm_lanes(type) / 2)));
}

const PlConstraint pl_llvm_constraints[] = {
    {"value", "a type that LLVM has values of", pl_llvm_is_value_type},
    {"ints", "a signless integer or a 1-D vector of them", is_ints},
    {"floats", "a float that LLVM has, or a 1-D vector of them", is_floats},
    {"pointer", "a pointer", pl_llvm_is_ptr},
    {"pointers", "a pointer or a 1-D vector of them", is_pointers},
    {"aggregate", "a struct or an array of LLVM's types", is_aggregate},
    {"lanes", "a 1-D vector of LLVM's types", is_vector},
    {"int_lanes", "a 1-D vector of signless integers", is_int_vector},
    {"float_lanes", "a 1-D vector of floats that LLVM has", is_float_vector},
    {"mask", "a 1-D vector of i1", is_mask},
    {"value_type", "a type that LLVM has values of", .accepts_attr = names_value_type},
    {"func_type", "an !llvm.func of types that LLVM has", .accepts_attr = names_func_type},
    {"loop_annotation", "an #llvm.loop_annotation", .accepts_attr = is_loop_annotation},
    {"vscale_range", "an #llvm.vscale_range with both bounds", .accepts_attr = is_vscale_range},
    {"with_flag", "a struct of the value and an i1 for each lane", .derive = with_flag},
    {"twice", "a struct of two such values", .derive = twice},
    {"doubled", "a vector twice as long", .derive = doubled},
    {"halves", "a struct of two vectors half as long", .derive = halves},
    {0},
};

/* Syntax. Inside one of these types, another leaves out `!llvm.`. */

static PlStatus parse_inner(PlParser *parser, bool allow_void, PlType **type)
{
    PlLoc loc = pl_parser_loc(parser);
    PL_TRY(pl_parse_type_in_dialect(parser, "llvm", type));
    if ((*type)->def == &pl_llvm_func_def || ((*type)->def == &pl_llvm_void_def && !allow_void))
        return pl_parser_error_at(parser, loc, "%s has no values, so it cannot stand here",
                                  pl_type_text(*type));
    return PL_OK;
}

static void print_inner(PlPrinter *printer, PlType *type)
{
    if (!type->def || strcmp(type->def->dialect, "llvm") != 0) {
        pl_print_type(printer, type);
        return;
    }
    pl_print(printer, type->def->mnemonic);
    if (type->def->print_type)
        type->def->print_type(printer, type);
}

/* `(a, b)`, or with `is_variadic` also `(a, ...)`. */
static PlStatus parse_list(PlParser *parser, PlTypes *types, bool *is_variadic)
{
    PL_TRY(pl_parse(parser, "("));
    if (pl_accept(parser, ")"))
        return PL_OK;
    do {
        if (is_variadic && (*is_variadic = pl_accept(parser, "...")))
            break;
        PlType *type;
        PL_TRY(parse_inner(parser, false, &type));
        PL_PUSH(*types, type);
    } while (pl_accept(parser, ","));
    return pl_parse(parser, ")");
}

static void print_list(PlPrinter *printer, PlTypes types, bool is_variadic)
{
    pl_print(printer, "(");
    PL_EACH (i, types) {
        pl_print(printer, i ? ", " : "");
        print_inner(printer, types.data[i]);
    }
    if (is_variadic)
        pl_print(printer, types.len ? ", ..." : "...");
    pl_print(printer, ")");
}

static PlType *parse_ptr(PlParser *parser)
{
    int64_t space = 0;
    PlLoc loc = pl_parser_loc(parser);
    if (pl_accept(parser, "<") && (pl_parse_int(parser, &space) || pl_parse(parser, ">")))
        return NULL;
    if (space < 0 || space > MAX_ADDRESS_SPACE) {
        pl_parser_error_at(parser, loc, "an address space is from 0 to %d", MAX_ADDRESS_SPACE);
        return NULL;
    }
    return pl_llvm_ptr_type(pl_parser_context(parser), (uint32_t)space);
}

static void print_ptr(PlPrinter *printer, PlType *type)
{
    if (type->width)
        pl_buf_printf(pl_printer_buffer(printer), "<%u>", type->width);
}

static PlType *parse_struct(PlParser *parser)
{
    PlTypes members = {0};
    PlStr name = {0};
    uint32_t flags = 0;
    if (pl_parse(parser, "<"))
        return NULL;
    if (pl_parser_sees(parser, PL_NEXT_STRING)) {
        if (pl_parse_string(parser, &name) || pl_parse(parser, ","))
            return NULL;
        flags = PL_STRUCT_NAMED | (pl_accept(parser, "opaque") ? PL_STRUCT_OPAQUE : 0);
    }
    if (!(flags & PL_STRUCT_OPAQUE)) {
        flags |= pl_accept(parser, "packed") ? PL_STRUCT_PACKED : 0;
        if (parse_list(parser, &members, NULL))
            return NULL;
    }
    if (pl_parse(parser, ">"))
        return NULL;
    return make_struct(pl_parser_context(parser), members, flags, name);
}

static void print_struct(PlPrinter *printer, PlType *type)
{
    pl_print(printer, "<");
    if (type->width & PL_STRUCT_NAMED) {
        pl_print_string(printer, type->text);
        pl_print(printer, ", ");
    }
    if (type->width & PL_STRUCT_PACKED)
        pl_print(printer, "packed ");
    if (type->width & PL_STRUCT_OPAQUE)
        pl_print(printer, "opaque");
    else
        print_list(printer, type->inputs, false);
    pl_print(printer, ">");
}

static PlType *parse_array(PlParser *parser)
{
    PlInts shape = {0};
    PlType *element;
    if (pl_parse(parser, "<") || pl_parse_dimensions(parser, false, &shape))
        return NULL;
    if (shape.len != 1) {
        pl_parser_error(parser, "an array has one size, as in array<4 x f32>");
        return NULL;
    }
    if (parse_inner(parser, false, &element) || pl_parse(parser, ">"))
        return NULL;
    return pl_llvm_array_type(element, shape.data[0]);
}

static void print_array(PlPrinter *printer, PlType *type)
{
    pl_print(printer, "<");
    pl_print_int(printer, type->shape.data[0]);
    pl_print(printer, " x ");
    print_inner(printer, type->element);
    pl_print(printer, ">");
}

static PlType *parse_func(PlParser *parser)
{
    PlType *result;
    PlTypes inputs = {0};
    bool is_variadic = false;
    if (pl_parse(parser, "<") || parse_inner(parser, true, &result) ||
        parse_list(parser, &inputs, &is_variadic) || pl_parse(parser, ">"))
        return NULL;
    return pl_llvm_func_type(pl_parser_context(parser), result, inputs, is_variadic);
}

static void print_func(PlPrinter *printer, PlType *type)
{
    pl_print(printer, "<");
    print_inner(printer, type->results.len ? type->results.data[0] : pl_llvm_void_type(type->ctx));
    pl_print(printer, " ");
    print_list(printer, type->inputs, type->width);
    pl_print(printer, ">");
}

static PlType *parse_void(PlParser *parser)
{
    return pl_llvm_void_type(pl_parser_context(parser));
}

#define TYPE(name) "llvm", #name, .is_type = true, .parse_type = parse_##name

const PlParamDef pl_llvm_ptr_def = {TYPE(ptr), .print_type = print_ptr, .is_memref_element = true,
                                    .is_vector_element = true};
const PlParamDef pl_llvm_struct_def = {TYPE(struct), .print_type = print_struct};
const PlParamDef pl_llvm_array_def = {TYPE(array), .print_type = print_array};
const PlParamDef pl_llvm_func_def = {TYPE(func), .print_type = print_func};
const PlParamDef pl_llvm_void_def = {TYPE(void)};
