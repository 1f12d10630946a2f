/* Printing ops, blocks and regions. */
#include "support/lists.h"
#include "text/print.h"

#include "text/format.h"

#include <stdlib.h>

enum { INDENT = 2, SHORT_INDENT = 32 };

static void print_spaces(PlPrinter *printer, size_t count)
{
    char *at = pl_printer_room(printer, count + SHORT_INDENT);
    if (count <= SHORT_INDENT)
        memset(at, ' ', SHORT_INDENT);
    else
        memset(at, ' ', count);
    printer->buf.len += count;
}

void pl_print_newline(PlPrinter *printer, unsigned extra)
{
    pl_put(printer, "\n");
    print_spaces(printer, printer->indent + extra);
}

void pl_printer_indent(PlPrinter *printer, int spaces)
{
    printer->indent = (unsigned)((int)printer->indent + spaces);
}

void pl_print_values(PlPrinter *printer, PlValues values)
{
    PL_EACH (i, values) {
        pl_put_comma(printer, i);
        pl_print_value(printer, values.data[i]);
    }
}

void pl_print_mixed_list(PlPrinter *printer, const char *brackets, PlValues values, PlInts statics)
{
    uint32_t next = 0;
    pl_buf_char(&printer->buf, brackets[0]);
    PL_EACH (i, statics) {
        pl_put_comma(printer, i);
        if (statics.data[i] == PL_DYNAMIC)
            pl_print_value(printer, values.data[next++]);
        else
            pl_print_int(printer, statics.data[i]);
    }
    pl_buf_char(&printer->buf, brackets[1]);
}

void pl_print_assignments(PlPrinter *printer, PlValues arguments, PlValues inits)
{
    pl_put(printer, "(");
    PL_EACH (i, inits) {
        pl_put_comma(printer, i);
        pl_print_value(printer, arguments.data[i]);
        pl_put(printer, " = ");
        pl_print_value(printer, inits.data[i]);
    }
    pl_put(printer, ")");
}

static void print_block_number(PlPrinter *printer, uint32_t number)
{
    pl_put(printer, "^bb");
    pl_print_int(printer, number);
}

void pl_print_successor(PlPrinter *printer, const PlBlock *block, PlValues operands)
{
    print_block_number(printer, pl_block_number(printer, block));
    if (operands.len) {
        pl_put(printer, "(");
        pl_print_values(printer, operands);
        pl_put(printer, " : ");
        pl_print_types(printer, pl_value_types(operands));
        pl_put(printer, ")");
    }
}

void pl_print_argument(PlPrinter *printer, const PlValue *argument, bool typed, PlAttr *attrs)
{
    pl_print_value(printer, argument);
    if (typed) {
        pl_put(printer, ": ");
        pl_print_type(printer, argument->type);
    }
    /* As in MLIR, being among these attributes does not earn an alias. */
    if (!printer->is_survey)
        pl_print_optional_dict(printer, attrs);
    if (!printer->job->options.debug_info)
        return;
    PlAttr *location = pl_loc_attr(argument->type->ctx, pl_value_loc(argument));
    pl_put(printer, " ");
    if (printer->is_survey)
        pl_survey_attr(printer->job, location, false);
    else
        pl_print_attr_in_full(printer, location, PL_WITH_TYPE);
}

/* Attributes */

typedef struct Entry {
    PlStr key;
    PlAttr *value;
} Entry;

typedef PL_LIST(Entry) Entries;

static int compare_entries(const void *a, const void *b)
{
    return pl_str_compare(((const Entry *)a)->key, ((const Entry *)b)->key);
}

static void print_entries(PlPrinter *printer, const char *opening, Entries entries,
                          const char *closing)
{
    if (!entries.len)
        return;
    if (entries.len > 1)
        qsort(entries.data, entries.len, sizeof(Entry), compare_entries);
    pl_put(printer, opening);
    PL_EACH (i, entries) {
        pl_put_comma(printer, i);
        pl_print_dict_entry(printer, entries.data[i].key, entries.data[i].value);
    }
    pl_put(printer, closing);
}

static bool is_listed(const char *list, PlStr name)
{
    for (const char *at = list; at; at = strchr(at, ',')) {
        at += strspn(at, ", ");
        if (strncmp(at, name.data, name.len) == 0 && (at[name.len] == ',' || !at[name.len]))
            return true;
    }
    return false;
}

static void print_remaining_attrs(PlPrinter *printer, const PlOp *op, const bool *is_shown,
                                  const char *elided, bool keyword)
{
    Entries entries = {0};
    PlFields fields = op->info->fields[PL_FIELD_PROPERTY];
    PL_EACH (i, fields) {
        const PlField *field = &fields.data[i];
        PlAttr *value = pl_op_props(op)[i];
        if (value && !(is_shown && is_shown[i]) && value != field->default_value &&
            field != op->info->segments && !is_listed(elided, field->name))
            PL_PUSH(entries, (Entry){field->name, value});
    }
    for (uint32_t i = 0; op->attrs && i < op->attrs->keys.len; i++) {
        PlStr key = op->attrs->keys.data[i]->text;
        if (!is_listed(elided, key))
            PL_PUSH(entries, (Entry){key, op->attrs->items.data[i]});
    }
    print_entries(printer, keyword ? " attributes {" : " {", entries, "}");
}

void pl_print_attrs(PlPrinter *printer, const PlOp *op, const char *elided)
{
    print_remaining_attrs(printer, op, NULL, elided, false);
}

void pl_print_keyword_attrs(PlPrinter *printer, const PlOp *op, const char *elided)
{
    print_remaining_attrs(printer, op, NULL, elided, true);
}

void pl_print_other_attrs(PlPrinter *printer, const PlOp *op, const bool *is_shown, bool keyword)
{
    print_remaining_attrs(printer, op, is_shown, NULL, keyword);
}

/* Blocks and regions */

static void print_predecessors(PlPrinter *printer, const PlBlock *block)
{
    PlInts numbers = {0};
    for (const PlEdge *edge = block->edges; edge; edge = edge->next)
        PL_PUSH(numbers, pl_block_number(printer, edge->op->block));
    if (numbers.len > 1) {
        pl_sort_ints(numbers);
        pl_put(printer, "  // ");
        pl_print_int(printer, numbers.len);
        pl_put(printer, " preds: ");
    } else if (numbers.len) {
        pl_put(printer, "  // pred: ");
    } else if (block->prev) {
        pl_put(printer, "  // no predecessors");
    }
    PL_EACH (i, numbers) {
        pl_put_comma(printer, i);
        print_block_number(printer, (uint32_t)numbers.data[i]);
    }
}

static void print_block_header(PlPrinter *printer, const PlBlock *block)
{
    PL_SCRATCH_SCOPE;
    print_spaces(printer, printer->indent);
    print_block_number(printer, pl_block_number(printer, block));
    PL_EACH (i, block->args) {
        pl_put(printer, i ? ", " : "(");
        pl_print_argument(printer, pl_block_arg(block, i), true, NULL);
    }
    pl_put(printer, block->args.len ? "):" : ":");
    print_predecessors(printer, block);
    pl_put(printer, "\n");
}

static bool is_bare_terminator(const PlOp *op)
{
    return op && pl_op_has(op, PL_TERMINATOR) && !op->num_operands && !op->num_successors &&
           !op->attrs && !pl_op_next_nested(op, op);
}

/* A style of the generic form alone, in which an empty entry block differs from none. */
enum { SHOW_EMPTY_ENTRY = 1 << 8 };

void pl_print_region(PlPrinter *printer, const PlRegion *region, unsigned style)
{
    const char *outer_dialect = printer->default_dialect;
    const PlNameScope *outer_scope = printer->scope;
    printer->default_dialect = region->op->info->def->default_dialect;
    if (printer->region_scopes)
        printer->scope = &printer->region_scopes[region - pl_op_region(region->op, 0)];

    pl_put(printer, "{\n");
    PL_EACH_BLOCK (block, region) {
        if (block->prev || (block->args.len && !(style & PL_HIDE_ENTRY_ARGS)) ||
            (!block->first && (style & SHOW_EMPTY_ENTRY)))
            print_block_header(printer, block);
        bool hide_last = (style & PL_HIDE_BARE_TERMINATOR) && is_bare_terminator(block->last);
        printer->indent += INDENT;
        pl_print_ops(printer, block->first, hide_last ? block->last : NULL);
        printer->indent -= INDENT;
    }
    print_spaces(printer, printer->indent);
    pl_put(printer, "}");
    printer->default_dialect = outer_dialect;
    printer->scope = outer_scope;
}

/* Ops */

static Entries properties_of(const PlOp *op)
{
    Entries entries = {0};
    PlFields fields = op->info->fields[PL_FIELD_PROPERTY];
    for (uint32_t i = 0; op->kind && i < fields.len; i++)
        if (pl_op_props(op)[i])
            PL_PUSH(entries, (Entry){fields.data[i].name, pl_op_props(op)[i]});
    return entries;
}

/* An operand may be missing in IR that does not verify. */
static PlTypes operand_types(const PlOp *op)
{
    PlTypes types = PL_ZEROS(PlTypes, op->num_operands);
    PL_EACH (i, types)
        types.data[i] =
            pl_op_operand(op, i) ? pl_op_operand_type(op, i) : pl_none_type(pl_op_context(op));
    return types;
}

/* MLIR numbers the aliases of a generic op in this order, which is not the order of its text. */
static void survey_generic(PlPrinter *printer, const PlOp *op)
{
    PL_EACH_REGION (region, op)
        pl_print_region(printer, region, 0);
    pl_print_function_type(printer, operand_types(op), pl_op_result_types(op));
    Entries entries = properties_of(op);
    for (uint32_t i = 0; op->attrs && i < op->attrs->keys.len; i++)
        PL_PUSH(entries, (Entry){op->attrs->keys.data[i]->text, op->attrs->items.data[i]});
    print_entries(printer, "", entries, "");
}

static void print_generic(PlPrinter *printer, const PlOp *op)
{
    pl_print_string(printer, op->info->name);
    pl_put(printer, "(");
    pl_print_values(printer, pl_op_operands(op));
    pl_put(printer, ")");
    for (uint32_t i = 0; i < op->num_successors; i++) {
        pl_put(printer, i ? ", " : "[");
        pl_print_successor(printer, pl_op_successor(op, i), (PlValues){0});
    }
    pl_put(printer, op->num_successors ? "]" : "");
    print_entries(printer, " <{", properties_of(op), "}>");
    if (!op->kind && op->num_props && pl_op_props(op)[0]) {
        pl_put(printer, " <");
        pl_print_attr(printer, pl_op_props(op)[0]);
        pl_put(printer, ">");
    }
    for (uint32_t i = 0; i < op->num_regions; i++) {
        pl_put(printer, i ? ", " : " (");
        pl_print_region(printer, pl_op_region(op, i), SHOW_EMPTY_ENTRY);
    }
    pl_put(printer, op->num_regions ? ")" : "");
    pl_print_optional_dict(printer, op->attrs);
    pl_put(printer, " : ");
    pl_print_function_type(printer, operand_types(op), pl_op_result_types(op));
}

static void print_op_name(PlPrinter *printer, const PlOp *op)
{
    PlStr name = op->info->name;
    const char *dialect = printer->default_dialect;
    if (dialect && dialect[0] == name.data[0] && strcmp(dialect, op->info->dialect->name) == 0) {
        PlStr bare = pl_str_drop(name, strlen(dialect) + 1);
        if (!memchr(bare.data, '.', bare.len))
            name = bare;
    }
    pl_buf_add(&printer->buf, name);
}

static void print_op_body(PlPrinter *printer, const PlOp *op)
{
    const PlOpDef *def = op->info->def;
    if (!printer->job->options.generic && (def->format || def->print)) {
        size_t start = printer->buf.len;
        print_op_name(printer, op);
        if (!def->format) {
            def->print(printer, op);
            return;
        }
        if (pl_format_print(printer, op))
            return;
        printer->buf.len = start;
    }
    if (printer->is_survey)
        survey_generic(printer, op);
    else
        print_generic(printer, op);
}

static void survey_op(PlPrinter *printer, const PlOp *op)
{
    PlPrintJob *job = printer->job;
    if (op->num_regions)
        pl_op_prefetch(op);
    if (job->options.debug_info)
        pl_survey_attr(job, pl_loc_attr(pl_op_context(op), op->loc), true);
    if (pl_needs_survey(job, op) || job->options.debug_info) {
        PL_SCRATCH_SCOPE;
        print_op_body(printer, op);
        pl_printer_drain(printer);
        return;
    }
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            pl_print_ops(printer, block->first, NULL);
}

/* Names what is directly in the regions of `op`, since its hook may print their arguments. */
static void print_op_with_regions(PlPrinter *printer, const PlOp *op)
{
    const PlNames *outer_names = printer->names;
    const PlNameScope *outer_scopes = printer->region_scopes;
    bool generic = printer->job->options.generic;
    if (pl_op_has(op, PL_ISOLATED)) {
        pl_op_prefetch(op);
        const PlStore *store = pl_op_region(op, 0)->store;
        PlNames *names =
            generic ? pl_map_get(&printer->job->generic_names, store) : pl_names_create(store);
        names->outer = outer_names;
        printer->names = names;
    }
    if (!generic) {
        PlNameScope *scopes = PL_SCRATCH(PlNameScope, op->num_regions);
        for (uint32_t i = 0; i < op->num_regions; i++)
            scopes[i] = pl_name_region(printer->names, printer->scope, pl_op_region(op, i));
        printer->region_scopes = scopes;
    }
    print_op_body(printer, op);
    printer->names = outer_names;
    printer->region_scopes = outer_scopes;
}

void pl_print_op_without_results(PlPrinter *printer, const PlOp *op)
{
    print_op_body(printer, op);
}

void pl_print_op_line(PlPrinter *printer, const PlOp *op)
{
    if (printer->is_survey) {
        survey_op(printer, op);
        return;
    }
    PL_SCRATCH_SCOPE;
    print_spaces(printer, printer->indent);
    pl_print_result_names(printer, op);
    if (op->num_regions)
        print_op_with_regions(printer, op);
    else
        print_op_body(printer, op);
    if (printer->job->options.debug_info) {
        pl_put(printer, " loc(");
        pl_print_bare_location(printer, pl_loc_attr(pl_op_context(op), op->loc));
        pl_put(printer, ")");
    }
    pl_put(printer, "\n");
    pl_printer_drain(printer);
}
