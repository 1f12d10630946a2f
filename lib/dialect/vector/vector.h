/* The vector dialect. */
#pragma once

#include "dialect/op_table.h"
#include "plumb/ir.h"

enum {
    PL_FIRST_OP(VECTOR),
#define PL_OP PL_OP_KIND
#include "dialect/vector/ops.def"
#undef PL_OP
};

/* What vector.print writes after its operand. */
typedef enum PlPunctuation {
    PL_PUNCTUATION_NONE,
    PL_PUNCTUATION_NEWLINE,
    PL_PUNCTUATION_COMMA,
    PL_PUNCTUATION_OPEN,
    PL_PUNCTUATION_CLOSE,
} PlPunctuation;

extern const PlEnumDef pl_vector_punctuation;
extern const PlDialectDef pl_vector_dialect;
