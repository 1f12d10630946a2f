/* The ub dialect. */
#include "dialect/ub/ub.h"
#include "plumb/parser.h"
#include "plumb/printer.h"

static const PlParamDef poison_def = {.dialect = "ub", .mnemonic = "poison"};

PlAttr *pl_poison_attr(PlContext *ctx)
{
    return pl_attr_get(ctx, &(struct PlAttrStorage){.kind = PL_ATTR_DIALECT, .def = &poison_def});
}

bool pl_attr_is_poison(PlAttr *attr)
{
    return attr && attr->def == &poison_def;
}

PlValue *pl_build_poison(PlBuilder *builder, PlType *type)
{
    return PL_BUILD_VALUE(builder, PL_UB_POISON, .results = PL_TYPES(type),
                          .props = PL_ATTRS(pl_poison_attr(builder->ctx)));
}

static PlValue *build_constant(PlBuilder *builder, PlAttr *value, PlType *type)
{
    return pl_attr_is_poison(value) ? pl_build_poison(builder, type) : NULL;
}

/* {attrs} (< attribute >)? : type */
static PlStatus parse_poison(PlParser *parser, PlOpState *state)
{
    PlType *type;
    PL_TRY(pl_parse_attrs(parser, state));
    if (pl_accept(parser, "<")) {
        PL_TRY(pl_parse_attr(parser, NULL, &state->props.data[0]));
        PL_TRY(pl_parse(parser, ">"));
    }
    PL_TRY(pl_parse_colon_type(parser, &type));
    PL_PUSH(state->results, type);
    return PL_OK;
}

static void print_poison(PlPrinter *printer, const PlOp *op)
{
    pl_print_attrs(printer, op, "value");
    pl_print(printer, " : ");
    pl_print_type(printer, pl_op_result_type(op, 0));
}

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/ub/ops.def"
#undef PL_OP
};

const PlDialectDef pl_ub_dialect = {
    .name = "ub",
    .id = PL_DIALECT_UB,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .params = (const PlParamDef *const[]){&poison_def, NULL},
    .constraints =
        (const PlConstraint[]){
            {.name = "poison", .description = "#ub.poison", .accepts_attr = pl_attr_is_poison},
            {0},
        },
    .build_constant = build_constant,
};
