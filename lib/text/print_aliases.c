/* Aliases such as `#map1`: which attributes and types get one, and in what order. */
#include "text/print.h"

#include <stdlib.h>

/* A type or an attribute, or neither. */
typedef struct Item {
    PlType *type;
    PlAttr *attr;
} Item;

static const char *stem_of(Item item)
{
    if (item.type && item.type->kind == PL_TYPE_DIALECT)
        return item.type->def->alias;
    if (item.type)
        return item.type->kind == PL_TYPE_TUPLE && item.type->inputs.len > 16 ? "tuple" : NULL;
    switch (item.attr->kind) {
    case PL_ATTR_AFFINE_MAP:
        return "map";
    case PL_ATTR_INTEGER_SET:
        return "set";
    case PL_ATTR_DISTINCT:
        return item.attr->items.data[0]->kind == PL_ATTR_UNIT ? NULL : "distinct";
    case PL_ATTR_DIALECT:
        return item.attr->def->alias;
    default:
        return pl_attr_is_location(item.attr) ? "loc" : NULL;
    }
}

typedef PL_LIST(Item) Items;

/* What the text of `item` has directly inside it, in order, in scratch memory. */
static Items parts_of(Item item)
{
    Items parts = {0};
    PlType *type = item.type;
    PlAttr *attr = item.attr;
    if (type) {
        PL_PUSH(parts, (Item){.type = type->element});
        PL_EACH (i, type->inputs)
            PL_PUSH(parts, (Item){.type = type->inputs.data[i]});
        PL_EACH (i, type->results)
            PL_PUSH(parts, (Item){.type = type->results.data[i]});
        PL_PUSH(parts, (Item){.attr = type->layout});
        PL_PUSH(parts, (Item){.attr = type->space});
        return parts;
    }
    if (attr->kind == PL_ATTR_LOC_NAME && attr->items.data[0]->kind == PL_ATTR_LOC_UNKNOWN)
        return parts;
    PL_EACH (i, attr->keys)
        PL_PUSH(parts, (Item){.attr = attr->keys.data[i]});
    PL_EACH (i, attr->items)
        PL_PUSH(parts, (Item){.attr = attr->items.data[i]});
    PL_PUSH(parts, (Item){.type = attr->type});
    return parts;
}

/* Valid until the next call. */
static inline PlAliasSlot *slot_of(PlPrintJob *job, Item item)
{
    return item.type ? &PL_VEC_AT(job->type_slots, item.type->id)
                     : &PL_VEC_AT(job->attr_slots, item.attr->id);
}

static PlAliasSlot examine(PlPrintJob *job, Item item);

static inline PlAliasSlot examined_slot(PlPrintJob *job, Item item)
{
    if (!item.type && !item.attr)
        return (PlAliasSlot){0};
    PlAliasSlot slot = *slot_of(job, item);
    return slot.is_examined ? slot : examine(job, item);
}

static PlAliasSlot examine(PlPrintJob *job, Item item)
{
    PL_SCRATCH_SCOPE;
    if (pl_attr_is(item.attr, PL_ATTR_DISTINCT) || pl_attr_is(item.attr, PL_ATTR_DENSE_RESOURCE))
        job->is_sequential = true;
    bool holds_alias = stem_of(item) != NULL;
    Items parts = parts_of(item);
    PL_EACH (i, parts)
        holds_alias |= examined_slot(job, parts.data[i]).holds_alias;
    return *slot_of(job, item) = (PlAliasSlot){.is_examined = true, .holds_alias = holds_alias};
}

static inline bool is_news(PlPrintJob *job, Item item)
{
    PlAliasSlot slot = examined_slot(job, item);
    return slot.holds_alias && !slot.alias;
}

bool pl_needs_survey(PlPrintJob *job, const PlOp *op)
{
    /* Everything is examined, with no early return, since that also settles `is_sequential`. */
    bool found = is_news(job, (Item){.attr = op->attrs});
    for (uint32_t i = 0; i < op->num_props; i++)
        found |= is_news(job, (Item){.attr = pl_op_props(op)[i]});
    for (uint32_t i = 0; i < op->num_results; i++)
        found |= is_news(job, (Item){.type = pl_op_result_type(op, i)});
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_op_operand(op, i))
            found |= is_news(job, (Item){.type = pl_op_operand_type(op, i)});
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            PL_EACH (i, block->args)
                found |= is_news(job, (Item){.type = pl_block_arg(block, i)->type});
    return found;
}

/* Returns the depth. */
static uint32_t survey(PlPrintJob *job, Item item, bool may_defer)
{
    PlAliasSlot slot = examined_slot(job, item);
    if (!slot.holds_alias)
        return 0;
    if (!slot.alias) {
        PL_VEC_PUSH(job->aliases, (PlAlias){item.type, item.attr, stem_of(item),
                                            .order = (uint32_t)job->aliases.len});
        slot.alias = (uint32_t)job->aliases.len;
        *slot_of(job, item) = slot;
    } else if (may_defer || !job->aliases.items[slot.alias - 1].is_deferred) {
        return job->aliases.items[slot.alias - 1].depth;
    }
    PL_SCRATCH_SCOPE;
    uint32_t deepest = 0;
    Items parts = parts_of(item);
    PL_EACH (i, parts) {
        uint32_t depth = survey(job, parts.data[i], may_defer);
        deepest = PL_MAX(deepest, depth);
    }
    PlAlias *alias = &job->aliases.items[slot.alias - 1];
    alias->is_deferred = may_defer;
    return alias->depth = deepest + 1;
}

void pl_survey_type(PlPrintJob *job, PlType *type)
{
    survey(job, (Item){.type = type}, false);
}

void pl_survey_attr(PlPrintJob *job, PlAttr *attr, bool may_defer)
{
    survey(job, (Item){.attr = attr}, may_defer);
}

void pl_adopt_survey(PlPrintJob *job, const PlPrintJob *next)
{
    job->is_sequential |= next->is_sequential;
    for (size_t i = 0; i < next->aliases.len; i++) {
        const PlAlias *alias = &next->aliases.items[i];
        survey(job, (Item){alias->type, alias->attr}, alias->is_deferred);
    }
}

static int compare_aliases(const void *left, const void *right)
{
    const PlAlias *a = left, *b = right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (!a->type != !b->type)
        return a->type ? -1 : 1;
    int by_stem = strcmp(a->stem, b->stem);
    return by_stem ? by_stem : (a->order > b->order) - (a->order < b->order);
}

void pl_number_aliases(PlPrintJob *job)
{
    size_t count = 0;
    for (size_t i = 0; i < job->aliases.len; i++) {
        PlAlias alias = job->aliases.items[i];
        slot_of(job, (Item){alias.type, alias.attr})->alias = 0;
        if (alias.stem)
            job->aliases.items[count++] = alias;
    }
    job->aliases.len = count;
    if (count)
        qsort(job->aliases.items, count, sizeof(PlAlias), compare_aliases);

    PL_SCRATCH_SCOPE;
    PL_LIST(const PlAlias *) last_of_stem = {0};
    for (size_t i = 0; i < count; i++) {
        PlAlias *alias = &job->aliases.items[i];
        uint32_t at = 0;
        while (at < last_of_stem.len && strcmp(last_of_stem.data[at]->stem, alias->stem) != 0)
            at++;
        if (at < last_of_stem.len)
            alias->suffix = last_of_stem.data[at]->suffix + 1;
        else
            PL_PUSH(last_of_stem, alias);
        last_of_stem.data[at] = alias;
        slot_of(job, (Item){alias->type, alias->attr})->alias = (uint32_t)i + 1;
    }
}

static void print_alias(PlPrinter *printer, const PlAlias *alias)
{
    pl_buf_char(&printer->buf, alias->type ? '!' : '#');
    pl_put(printer, alias->stem);
    if (alias->suffix)
        pl_print_int(printer, alias->suffix);
}

static bool print_slot(PlPrinter *printer, PlAliasSlot slot)
{
    if (slot.alias)
        print_alias(printer, &printer->job->aliases.items[slot.alias - 1]);
    return slot.alias != 0;
}

bool pl_print_type_alias(PlPrinter *printer, PlType *type)
{
    const PlPrintJob *job = printer->job;
    return type->id < job->type_slots.len && print_slot(printer, job->type_slots.items[type->id]);
}

bool pl_print_attr_alias(PlPrinter *printer, PlAttr *attr)
{
    const PlPrintJob *job = printer->job;
    return attr->id < job->attr_slots.len && print_slot(printer, job->attr_slots.items[attr->id]);
}

void pl_print_alias_definitions(PlPrinter *printer, bool deferred)
{
    for (size_t i = 0; i < printer->job->aliases.len; i++) {
        const PlAlias *alias = &printer->job->aliases.items[i];
        if (alias->is_deferred != deferred)
            continue;
        PL_SCRATCH_SCOPE;
        print_alias(printer, alias);
        pl_put(printer, " = ");
        if (alias->type)
            pl_print_type_in_full(printer, alias->type);
        else
            pl_print_attr_in_full(printer, alias->attr, PL_WITH_TYPE);
        pl_put(printer, "\n");
        pl_printer_drain(printer);
    }
}
