/* The edits that a reduction tries. They may leave invalid IR, which is then thrown away. */
#pragma once

#include "plumb/builder.h"

/* An edit numbers the places where it could act as it meets them, and acts on those in a range. */
typedef struct PlEditor {
    size_t start, count, num_met;
    /* Tells apart the rows of the table of edits that share a function. */
    int variant;
} PlEditor;

/* Counts one more place, and says whether to act on it. */
static inline bool pl_edit_here(PlEditor *editor)
{
    return editor->num_met++ - editor->start < editor->count;
}

/* Ops are offered from last to first, inner ones before the op that holds them. So an edit may
 * erase `op`, what it holds and what follows it, and no other op. */
typedef void PlOpEdit(PlEditor *editor, PlOp *op);
/* Appends an edited copy of `text`. */
typedef void PlTextEdit(PlEditor *editor, PlStr text, PlBuf *out);

/* reduce_ops.c */

/* The variant is the op's depth, from 0. The deepest stands for all that are deeper too. */
enum { PL_ERASE_DEEPEST = 4, PL_ERASE_ANY };
PlOpEdit pl_edit_erase;
typedef enum PlSubstitute {
    PL_BY_FIRST_OPERAND,
    PL_BY_LAST_OPERAND,
    PL_BY_ARGUMENT,
    PL_BY_NEW_ARGUMENT,
    PL_BY_ZERO,
    PL_BY_ONE,
} PlSubstitute;
/* The variant is a PlSubstitute for the op's results. */
PlOpEdit pl_edit_replace;
/* Replaces a constant by an earlier one, which is less by the variant: 0 or 1. */
PlOpEdit pl_edit_share_constant;
/* Replaces an op by one of its regions. The variant is how many turns of a loop to skip. */
PlOpEdit pl_edit_inline_region;
PlOpEdit pl_edit_clear_region;
PlOpEdit pl_edit_drop_attribute;
PlOpEdit pl_edit_simplify_map;
/* The variant is the successor that is always taken. */
PlOpEdit pl_edit_take_branch;
PlOpEdit pl_edit_merge_blocks;

/* A constant at the builder, or NULL if the type has none. */
PlValue *pl_edit_constant(PlBuilder *builder, PlType *type, int64_t number);

/* reduce_signatures.c */

PlOpEdit pl_edit_drop_function_result;
/* The variant is PL_BY_ARGUMENT or PL_BY_ZERO, for an argument that is in use. */
PlOpEdit pl_edit_drop_function_argument;
PlOpEdit pl_edit_drop_carried_value;
PlOpEdit pl_edit_drop_block_argument;

/* A new last argument of the func.func, or NULL if something refers to the function. */
PlValue *pl_edit_add_argument(PlOp *function, PlType *type);

/* reduce_numbers.c */

typedef enum PlLowering {
    PL_TO_ZERO,
    PL_TO_ONE,
    PL_TO_FOUR,
    PL_TO_HALF,
    PL_BY_ONE_LESS
} PlLowering;
/* The variant of each is a PlLowering. */
PlTextEdit pl_edit_lower_number;
/* Lowers a size in every type at once, and the bounds that go with it. */
PlTextEdit pl_edit_lower_size;
