/* The inside of a store. */
#pragma once

#include "plumb/ir.h"
#include "support/pack.h"

enum { PL_OP_SIZE_CLASSES = 48 };

struct PlStore {
    PlContext *ctx;
    PlPack pack;
    PlIdLimits limits;
    /* The stores form a tree that follows the nesting of isolated ops. Its root has the module. */
    PlModule *module;
    PlStore *parent, *first_child, *next, **link;
    /* Erased ops by size class, linked through `next`. Allocated at the first erasure. */
    PlOp **free_ops;
    PlMap verify_memo;
};

/* Makes `store` a child of `parent`. */
void pl_store_adopt(PlStore *parent, PlStore *store);
/* Memory for an op, with only `size_class` set. */
PlOp *pl_store_alloc_op(PlStore *store, size_t bytes);
void pl_store_free_op(PlOp *op);

/* An op with room for these. Its operands and successors are NULL, and its results lack types. */
PlOp *pl_op_allocate(PlStore *store, const PlOpInfo *info, uint32_t operands, uint32_t results,
                     uint32_t regions, uint32_t successors);
/* The type that the signature gives to the `index`th value of `field`, or NULL. */
PlType *pl_op_settled_type(const PlOp *op, const PlField *field, uint32_t index);
/* The type that the `index`th value of `field`, or its only one, has; NULL if there is none. */
PlType *pl_op_field_type(const PlOp *op, const PlField *field, uint32_t index);
/* How many operands, results, regions or successors the op has. */
uint32_t pl_op_count(const PlOp *op, PlFieldKind kind);

/* What a property holds when none is given. An optional one stays unset despite a default. */
static inline PlAttr *pl_field_filler(const PlField *field)
{
    return field->arity == PL_OPTIONAL ? NULL : field->default_value;
}
