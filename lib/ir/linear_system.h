/* Systems of linear constraints on integers, in scratch memory. */
#pragma once

#include "plumb/affine.h"

/* A constant, then a coefficient for each column from 1 on. Those past the end are zero. */
typedef PlInts PlRow;
typedef PL_LIST(PlRow) PlRows;

/* `form` is zero, or else at least zero. */
typedef struct PlCondition {
    PlRow form;
    bool is_equality;
} PlCondition;

typedef PL_LIST(PlCondition) PlConditions;

typedef struct PlSystem {
    uint32_t num_columns;
    PlConditions all;
    /* At least one condition of each of these holds too. */
    PL_LIST(PlConditions) choices;
} PlSystem;

typedef enum PlSolutions { PL_NO_SOLUTION, PL_SOME_SOLUTION, PL_UNDECIDED } PlSolutions;

/* Tries `system->all` by elimination, which is enough for most loops. */
PlSolutions pl_system_eliminate(const PlSystem *system);
/* Eliminates the columns for which `stays` is false from a system of inequalities. `rows` gets
 * inequalities that follow, and that may allow more. They count only with PL_SOME_SOLUTION. */
PlSolutions pl_system_project(const PlSystem *system, const bool *stays, PlRows *rows);
