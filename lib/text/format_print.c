/* Printing an op by its format. */
#include "text/format.h"

#include "text/print.h"

static inline PlSpan span_of(const PlOp *op, const PlField *field)
{
    /* Most ops start with a single operand or result. */
    if (field->index == 0 && field->arity == PL_ONE)
        return (PlSpan){0, 1};
    return pl_op_field_span(op, field);
}

static PlType *type_at(const PlOp *op, const PlField *field, uint32_t index)
{
    return field->kind == PL_FIELD_OPERAND ? pl_op_operand_type(op, index)
                                           : pl_op_result_type(op, index);
}

static PlTypes types_of(const PlOp *op, const PlField *field)
{
    PlSpan span = span_of(op, field);
    PlTypes types = PL_ZEROS(PlTypes, span.len);
    PL_EACH (i, types)
        types.data[i] = type_at(op, field, span.start + i);
    return types;
}

static bool is_present(const PlOp *op, const PlField *field)
{
    if (field->kind == PL_FIELD_PROPERTY) {
        PlAttr *value = pl_op_props(op)[field->index];
        return value && value != field->default_value;
    }
    PlSpan span = span_of(op, field);
    return span.len &&
           (field->kind != PL_FIELD_REGION || field->arity != PL_ONE || pl_op_body(op, span.start));
}

static void print_list(PlPrinter *printer, const PlOp *op, const PlElement *element)
{
    const PlField *field = element->fields[0];
    PlSpan span = span_of(op, field);
    for (uint32_t i = span.start; i < span.start + span.len; i++) {
        pl_put_comma(printer, i - span.start);
        if (element->kind == PL_ELEMENT_OPERANDS)
            pl_print_value(printer, pl_op_operand(op, i));
        else if (element->kind == PL_ELEMENT_TYPES)
            pl_print_type(printer, type_at(op, field, i));
        else if (element->kind == PL_ELEMENT_SUCCESSORS)
            pl_print_successor(printer, pl_op_successor(op, i), (PlValues){0});
        else
            pl_print_region(printer, pl_op_region(op, i),
                            op->info->def->terminator ? PL_HIDE_BARE_TERMINATOR : 0);
    }
}

static void print_property(PlPrinter *printer, const PlElement *element, PlAttr *value)
{
    switch (element->kind) {
    case PL_ELEMENT_UNIT:
        break;
    case PL_ELEMENT_INTEGER:
    case PL_ELEMENT_STRING:
        pl_print_attr_without_type(printer, value);
        break;
    case PL_ELEMENT_SYMBOL_NAME:
        pl_print_symbol_name(printer, value->text);
        break;
    case PL_ELEMENT_DENSE_ARRAY:
        pl_put(printer, "[");
        pl_print_dense_array_items(printer, value);
        pl_put(printer, "]");
        break;
    case PL_ELEMENT_CASE:
        pl_print_enum(printer, element->fields[0]->enum_def, value->value);
        break;
    case PL_ELEMENT_BRACKETED_CASE:
        pl_put(printer, "<");
        pl_print_enum(printer, element->fields[0]->enum_def, value->value);
        pl_put(printer, ">");
        break;
    default:
        pl_print_attr(printer, value);
    }
}

static void print_fields(PlPrinter *printer, const PlOp *op, const PlElement *element)
{
    const PlField *first = element->fields[0], *second = element->fields[1];
    switch (element->kind) {
    case PL_ELEMENT_OPERANDS:
    case PL_ELEMENT_TYPES:
    case PL_ELEMENT_REGIONS:
    case PL_ELEMENT_SUCCESSORS:
        print_list(printer, op, element);
        break;
    case PL_ELEMENT_FUNCTION_TYPE:
        pl_print_function_type(printer, types_of(op, first), types_of(op, second));
        break;
    case PL_ELEMENT_MIXED:
        pl_print_mixed_list(printer, "[]", pl_op_operands_in(op, span_of(op, first)),
                            pl_op_props(op)[second->index]->ints);
        break;
    case PL_ELEMENT_BRANCH:
        pl_print_successor(printer, pl_op_successor(op, span_of(op, first).start),
                           pl_op_operands_in(op, span_of(op, second)));
        break;
    case PL_ELEMENT_DIRECTIVE:
        element->directive->print(printer, op, element->fields);
        break;
    default:
        if (pl_op_props(op)[first->index])
            print_property(printer, element, pl_op_props(op)[first->index]);
    }
}

static size_t position(const PlPrinter *printer)
{
    return printer->flushed + printer->buf.len;
}

bool pl_format_print(PlPrinter *printer, const PlOp *op)
{
    const PlFormat *format = pl_format_of(op->info);
    if (format->fault)
        return false;
    bool owes_space = false;
    for (uint32_t i = 0; i < format->elements.len; i++) {
        const PlElement *element = &format->elements.data[i];
        owes_space |= element->has_space_before;
        size_t start = position(printer);
        if (element->kind >= PL_ELEMENT_OPERANDS) {
            if (owes_space)
                pl_put(printer, " ");
            print_fields(printer, op, element);
            if (owes_space && position(printer) == start + 1)
                printer->buf.len--;
        } else if (element->kind == PL_ELEMENT_TOKEN) {
            if (owes_space && !element->is_closing)
                pl_put(printer, " ");
            if (element->token.len == 1)
                pl_buf_char(&printer->buf, element->token.data[0]);
            else
                pl_buf_add(&printer->buf, element->token);
        } else if (element->kind == PL_ELEMENT_GROUP) {
            i += is_present(op, element->fields[0]) ? 0 : element->group_len;
        } else if (element->kind == PL_ELEMENT_SPACE) {
            pl_put(printer, " ");
        } else {
            pl_print_other_attrs(printer, op, format->is_shown,
                                 element->kind == PL_ELEMENT_KEYWORD_ATTRS);
        }
        owes_space &= position(printer) == start;
    }
    return true;
}
