/** Building any op by its name, with its attributes as text.
 *
 * A mistake is reported at the builder's location, builds nothing and gives NULL. A NULL given back
 * as an operand or an op fails in turn, so a run of calls needs one check, of its last result or by
 * pl_verify(), which also checks types and dominance. Arguments are borrowed for the call.
 */
#pragma once

#include "plumb/builder.h"

PL_BEGIN_API

/** A property or another attribute. */
typedef struct PlNamedAttr {
    const char *name;
    /** An attribute as it is spelt, such as "4 : i32", or the case of an enum, such as "slt". */
    const char *text;
    /** Instead of `text`. */
    PlAttr *value;
} PlNamedAttr;

typedef PL_LIST(PlNamedAttr) PlNamedAttrs;

#define PL_NAMED(...) PL_LITERAL(PlNamedAttrs, PlNamedAttr, __VA_ARGS__)

/** Leave out what does not apply. Fields have MLIR's names and order, as in the generic form. */
typedef struct PlOpParts {
    PlValues operands;
    /** Needed only where the signature does not settle them. */
    PlTypes results;
    PlNamedAttrs attrs;
    /** The size of each operand group, for an op with `operandSegmentSizes`. */
    PlInts segments;
    PlBlocks successors;
    /** Needed only for more regions than the op must have. They start empty. */
    uint32_t num_regions;
} PlOpParts;

PlOp *pl_emit(PlBuilder *builder, const char *name, const PlOpParts *parts);

/** PL_EMIT(b, "arith.cmpi", .operands = values, .attrs = PL_NAMED({"predicate", "slt"})) */
#define PL_EMIT(builder, name, ...) pl_emit(builder, name, &(PlOpParts){__VA_ARGS__})
#define PL_EMIT_VALUE(builder, name, ...) pl_op_value(PL_EMIT(builder, name, __VA_ARGS__))

/** An `arith.constant`, from text such as "1.5 : f32". */
PlValue *pl_emit_constant(PlBuilder *builder, const char *text);
/** Adds a block to a region of `op`, and returns a copy of `builder` that stands in it. After a
 * failure that has no block. */
PlBuilder pl_emit_block(const PlBuilder *builder, PlOp *op, uint32_t region, PlTypes arguments);
/** An argument of the block that `builder` stands in. */
PlValue *pl_builder_arg(const PlBuilder *builder, uint32_t index);

PL_END_API
