/* The printer's state, shared by its parts.
 *
 * Aliases come before the IR that uses them, so printing takes two passes. The first is a survey:
 * the ops that mention something with an alias run their hooks, with the text thrown away. */
#pragma once

#include "plumb/printer.h"
#include "plumb/text.h"
#include "support/vec.h"

/* What one region's names leave for the regions inside it. */
typedef struct PlNameScope {
    uint32_t next_value, next_argument, next_suffix;
    /* The names that ops chose in it and around it, innermost first. */
    struct PlNameSet *taken;
} PlNameScope;

typedef struct PlValueName {
    /* Tells a value from one of another store with the same id, in IR that does not verify. */
    const PlValue *value;
    /* As an operand: `%0` or `%0#1`. */
    const char *text;
    uint32_t len;
    /* For the first result of a group, how many it has. */
    uint32_t group_size;
} PlValueName;

/* The names in one store, by id. */
typedef struct PlNames {
    PlValueName *values;
    uint32_t *blocks;
    PlIdLimits limits;
    /* Of the store around it, which has the operands of its isolated op. */
    const struct PlNames *outer;
} PlNames;

typedef struct PlAlias {
    PlType *type;
    PlAttr *attr;
    /* NULL for something that only holds aliases. */
    const char *stem;
    uint32_t suffix, order;
    /* Definitions go by depth, so that each follows those it uses. */
    uint32_t depth;
    /* A location that only ops have is defined after the IR. */
    bool is_deferred;
} PlAlias;

typedef struct PlAliasSlot {
    /* An index into `aliases`, plus one. */
    uint32_t alias : 30;
    uint32_t is_examined : 1, holds_alias : 1;
} PlAliasSlot;

/* What the printers of all threads share. They only read it, unless `is_sequential`. */
typedef struct PlPrintJob {
    PlPrintOptions options;
    PL_VEC(PlAlias) aliases;
    PL_VEC(PlAliasSlot) type_slots, attr_slots;
    /* Distinct attributes and resources are listed in the order in which they are printed. */
    bool is_sequential;
    PlMap distinct_numbers;
    PL_VEC(PlAttr *) resources;
    /* In the generic form, the PlNames of each store. */
    PlMap generic_names;
} PlPrintJob;

enum { PL_TYPE_CACHE_SIZE = 256 };

typedef struct PlCachedType {
    PlType *type;
    uint8_t len;
    char text[55];
} PlCachedType;

struct PlPrinter {
    PlBuf buf;
    /* Without `write`, the text stays in `buf`. */
    PlSink sink;
    size_t flushed;
    PlPrintJob *job;
    bool is_survey;
    unsigned indent;
    const char *default_dialect;
    const PlNames *names;
    /* Of the region being printed, and of each region of the op being printed. */
    const PlNameScope *scope, *region_scopes;
    /* PL_TYPE_CACHE_SIZE entries, or NULL. */
    PlCachedType *type_cache;
};

/* print_names.c. Names last as long as the scratch scope in which they are given. */

PlNames *pl_names_create(const PlStore *store);
void pl_name_results(const PlNames *names, PlNameScope *scope, const PlOp *op, bool generic);
/* Names the blocks and values directly in `region`, going on from `outer`. */
PlNameScope pl_name_region(const PlNames *names, const PlNameScope *outer, const PlRegion *region);
/* Numbers all that `op` holds with no number used twice, and fills in `job->generic_names`. */
void pl_name_generically(PlPrintJob *job, const PlNames *names, PlNameScope *scope, const PlOp *op);
/* `%a, %b:2 = `; nothing for no results. */
void pl_print_result_names(PlPrinter *printer, const PlOp *op);
uint32_t pl_block_number(const PlPrinter *printer, const PlBlock *block);

/* print_aliases.c */

/* Whether `op` itself mentions something that the survey has yet to meet. */
bool pl_needs_survey(PlPrintJob *job, const PlOp *op);
void pl_survey_type(PlPrintJob *job, PlType *type);
void pl_survey_attr(PlPrintJob *job, PlAttr *attr, bool may_defer);
/* Adds what a survey of the ops that come next has found. */
void pl_adopt_survey(PlPrintJob *job, const PlPrintJob *next);
/* Ends the survey. */
void pl_number_aliases(PlPrintJob *job);
void pl_print_alias_definitions(PlPrinter *printer, bool deferred);
/* These return false if there is no alias. */
bool pl_print_type_alias(PlPrinter *printer, PlType *type);
bool pl_print_attr_alias(PlPrinter *printer, PlAttr *attr);

/* print_type.c, print_attr.c, print_elements.c and print_affine.c */

typedef enum PlTypeSuffix {
    PL_WITH_TYPE,
    /* Left out where it is what the parser assumes: i64 or f64. */
    PL_WITH_UNUSUAL_TYPE,
    PL_WITHOUT_TYPE,
} PlTypeSuffix;

/* These two never use the alias of their argument itself. */
void pl_print_type_in_full(PlPrinter *printer, PlType *type);
void pl_print_attr_in_full(PlPrinter *printer, PlAttr *attr, PlTypeSuffix suffix);
void pl_print_attr_as(PlPrinter *printer, PlAttr *attr, PlTypeSuffix suffix);
/* `key = value`, or `key` for a unit. */
void pl_print_dict_entry(PlPrinter *printer, PlStr key, PlAttr *value);
/* `!dialect.text` or `!dialect<text>`. */
void pl_print_opaque(PlPrinter *printer, char sigil, PlStr dialect, PlStr text);
/* A location or its alias, without `loc()`. */
void pl_print_bare_location(PlPrinter *printer, PlAttr *location);
/* Two upper-case digits for each byte. */
void pl_print_hex(PlPrinter *printer, PlStr bytes);
/* A size, or `?`. */
void pl_print_size(PlPrinter *printer, int64_t size);
/* An integer or float of `type`. Returns false for a float in hexadecimal. */
bool pl_print_number(PlPrinter *printer, PlType *type, PlWide bits);
/* Without the type. */
void pl_print_elements(PlPrinter *printer, PlAttr *attr);
/* The numbers of `array<...>`, with commas between. */
void pl_print_dense_array_items(PlPrinter *printer, PlAttr *array);
void pl_print_resources(PlPrinter *printer, const PlModule *module);
void pl_print_set(PlPrinter *printer, PlAttr *set);

/* print_op.c */

/* Like pl_print_attrs(), without the properties whose entry in `is_shown` is set. */
void pl_print_other_attrs(PlPrinter *printer, const PlOp *op, const bool *is_shown, bool keyword);
/* With its indentation and its line end. */
void pl_print_op_line(PlPrinter *printer, const PlOp *op);

/* print.c */

/* Hands the text on once there is enough of it. Call it between lines. */
void pl_printer_drain(PlPrinter *printer);
/* Prints the ops from `first` up to `end`, on several threads if they are a module's. */
void pl_print_ops(PlPrinter *printer, const PlOp *first, const PlOp *end);

/* The printer's own pl_print(), which the compiler reduces to a few stores. */
static inline void pl_put(PlPrinter *printer, const char *text)
{
    pl_buf_text(&printer->buf, text);
}

static inline void pl_put_comma(PlPrinter *printer, uint64_t position)
{
    if (position)
        pl_put(printer, ", ");
}

/* Makes room for `count` bytes, of which the caller then adds to `buf.len` those it has written. */
static inline char *pl_printer_room(PlPrinter *printer, size_t count)
{
    if (printer->buf.cap - printer->buf.len <= count)
        pl_buf_grow(&printer->buf, count);
    return printer->buf.data + printer->buf.len;
}
