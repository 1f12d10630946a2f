/* Format strings, which give an op its custom form: see docs/dialects.md. */
#pragma once

#include "plumb/parser.h"
#include "plumb/printer.h"

/* Reads what follows the name of an op whose row has a `format`, as a `parse` hook does. */
PlStatus pl_format_parse(PlParser *parser, PlOpState *state);
/* The inverse. Prints nothing and returns false if the format is malformed. */
bool pl_format_print(PlPrinter *printer, const PlOp *op);

/* The rest is private to format*.c: a format once it is compiled. */

typedef enum PlElementKind {
    PL_ELEMENT_TOKEN,
    PL_ELEMENT_SPACE,
    PL_ELEMENT_GROUP,
    PL_ELEMENT_ATTRS,
    PL_ELEMENT_KEYWORD_ATTRS,
    /* From here on, each has a field. */
    PL_ELEMENT_OPERANDS,
    PL_ELEMENT_TYPES,
    PL_ELEMENT_REGIONS,
    PL_ELEMENT_SUCCESSORS,
    PL_ELEMENT_FUNCTION_TYPE,
    PL_ELEMENT_MIXED,
    PL_ELEMENT_BRANCH,
    PL_ELEMENT_DIRECTIVE,
    /* A property, by how it is spelt. */
    PL_ELEMENT_ATTR,
    PL_ELEMENT_UNIT,
    PL_ELEMENT_INTEGER,
    PL_ELEMENT_STRING,
    PL_ELEMENT_SYMBOL_NAME,
    PL_ELEMENT_DENSE_ARRAY,
    PL_ELEMENT_CASE,
    PL_ELEMENT_BRACKETED_CASE,
} PlElementKind;

enum { PL_MAX_ELEMENT_FIELDS = 7 };

typedef struct PlElement {
    PlElementKind kind;
    bool has_space_before;
    /* A token that no space precedes: `,`, `)` or `]`. */
    bool is_closing;
    /* How many of the elements after a group are in it. */
    uint32_t group_len;
    /* Followed by a NUL. */
    PlStr token;
    const PlDirective *directive;
    /* Ends with NULL. A group has the field that decides whether it is present. */
    const PlField *fields[PL_MAX_ELEMENT_FIELDS + 1];
} PlElement;

/* Gives `field` the type that its signature fixes, or else one that follows from `from`. */
typedef struct PlInference {
    const PlField *field, *from;
    const PlConstraint *derive;
} PlInference;

typedef struct PlFormat {
    /* What is wrong with the format, or NULL. */
    const char *fault;
    PL_LIST(PlElement) elements;
    /* In an order in which each `from` is known. */
    PL_LIST(PlInference) inferences;
    /* For each property, whether an element shows it. */
    bool *is_shown;
} PlFormat;

/* Compiles an op's format on first use. */
const PlFormat *pl_format_of(const PlOpInfo *info);
