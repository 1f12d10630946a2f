/* The vector dialect's table, and the syntax of vector.print. */
#include "dialect/vector/vector.h"

#include "plumb/parser.h"
#include "plumb/printer.h"

const PlEnumDef pl_vector_punctuation = {
    .name = "punctuation",
    .dialect = "vector",
    .mnemonic = "punctuation",
    .cases = (const PlEnumCase[]){{"no_punctuation", PL_PUNCTUATION_NONE},
                                  {"newline", PL_PUNCTUATION_NEWLINE},
                                  {"comma", PL_PUNCTUATION_COMMA},
                                  {"open", PL_PUNCTUATION_OPEN},
                                  {"close", PL_PUNCTUATION_CLOSE},
                                  {0}},
};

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
static PlStatus parse_print(PlParser *parser, PlOpState *state)
{
    if (pl_parser_sees(parser, PL_NEXT_OPERAND)) {
        PlOperandRef source;
        PlType *type;
        PL_TRY(pl_parse_operand(parser, &source));
        PL_TRY(pl_parse_colon_type(parser, &type));
        PL_TRY(pl_resolve(parser, state, source, type));
    }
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

static void print_print(PlPrinter *printer, const PlOp *op)
{
    if (op->num_operands) {
        pl_print(printer, " ");
        pl_print_value(printer, pl_op_operand(op, 0));
        pl_print(printer, " : ");
        pl_print_type(printer, pl_op_operand_type(op, 0));
    }
    PlAttr *text = pl_op_attr(op, "stringLiteral");
    if (text) {
        pl_print(printer, " str ");
        pl_print_attr(printer, text);
    }
    int64_t punctuation = pl_op_attr(op, "punctuation")->value;
    if (punctuation != PL_PUNCTUATION_NEWLINE) {
        pl_print(printer, " punctuation <");
        pl_print_enum(printer, &pl_vector_punctuation, punctuation);
        pl_print(printer, ">");
    }
    pl_print_attrs(printer, op, "stringLiteral,punctuation");
}

static PlStatus verify_print(const PlOp *op)
{
    bool has_more =
        op->num_operands || pl_op_attr(op, "punctuation")->value != PL_PUNCTUATION_NEWLINE;
    if (pl_op_attr(op, "stringLiteral") && has_more)
        return pl_op_error(op, "prints a string alone, with no operand and no punctuation");
    return PL_OK;
}

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/vector/ops.def"
#undef PL_OP
};

const PlDialectDef pl_vector_dialect = {
    .name = "vector",
    .id = PL_DIALECT_VECTOR,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .enums = (const PlEnumDef *const[]){&pl_vector_punctuation, NULL},
    .is_partial = true,
};
