/* Compiled signatures: the rules of fields, and the check of an op against them. */
#pragma once

#include "plumb/ir.h"

/* One alternative of a rule. Exactly one of the first three is set. */
typedef struct PlRule {
    const PlConstraint *constraint;
    const PlEnumDef *enum_def;
    /* The one type of a value, or of an integer property. */
    PlType *type;
    /* What the elements of a shaped type or an array must be, or NULL. */
    const struct PlRule *element;
    const struct PlRule *alternative;
} PlRule;

/* The words that every signature may use. Each list ends with a nameless entry. */
extern const PlConstraint pl_type_words[], pl_attr_words[];

/* Fills in the fields of `info` from its row. Reports a malformed one. */
PlStatus pl_signature_compile(PlOpInfo *info);
PlStatus pl_signature_verify(const PlOp *op);
