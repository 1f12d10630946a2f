/* Shared by the two halves of code emission: loops in emit.c, statements in emit_statement.c. */
#pragma once

#include "plumb/builder.h"
#include "transform/optimise/steps.h"

/* An element, or a vector of them, whose value is in a register. */
typedef struct PlCell {
    PlRef ref;
    PlValue *value;
    /* Where the value is the element's. For a cell that a loop holds, this is in the tree's
     * variables, and otherwise as one copy sees it. */
    PlForms guard;
} PlCell;

typedef PL_LIST(PlCell) PlCells;

/* What holds at one place in the code. Copy it to enter a region. */
typedef struct PlEmitter {
    PlNest *nest;
    PlBuilder b;
    /* The variables that have values, and what is known of them and of those in lockstep. */
    PlVars outer;
    PlForms known;
    /* The lockstep loops around, of which one may have lanes. */
    PlNodes together;
    /* Stands for the number of a lane, in the forms of one copy. */
    PlVar *lane;
    int64_t lanes;
    /* Cells that stand in for memory, and cells that repeat it. */
    PlCells held, recent;
    /* The statements of the parallel loop around, if there is one. */
    PlPlacedList threaded;
    /* LLVM should not vectorise the loops here. */
    bool is_settled;
} PlEmitter;

/* The value of a form in the variables that have one. */
PlValue *pl_emit_form(PlEmitter *e, PlForm form);
/* Whether all constraints hold, as an i1, or a mask if they use the lane. NULL if that is known. */
PlValue *pl_emit_condition(PlEmitter *e, PlForms constraints);

/* Copies are numbered with the outermost lockstep loop as the highest digit. */
int64_t pl_count_copies(const PlEmitter *e);
/* The forms as one copy sees them. */
PlForms pl_forms_in_copy(const PlEmitter *e, PlForms forms, int64_t copy);

/* `guard` holds the constraints on lockstep variables that may fail. Whatever they exclude is not
 * written, and reads as any value. */
PlValue *pl_emit_load(PlEmitter *e, PlRef ref, PlForms guard, int64_t copy);
void pl_emit_store(PlEmitter *e, PlRef ref, PlForms guard, int64_t copy, PlValue *value);
void pl_emit_assignment(PlEmitter *e, const PlNode *statement, PlForms guard);
void pl_emit_prefetches(PlEmitter *e, PlRefs refs);
