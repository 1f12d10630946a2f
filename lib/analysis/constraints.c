/* Deciding systems of constraints exactly, with isl where the cheap test cannot. */
#include "analysis/constraints.h"

#include <isl/mat.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

enum { MAX_COLUMNS = 160, MAX_CHOICES = 12, ISL_OPERATIONS = 50000, COST_OF_ISL = 100 };
/* isl multiplies the choices out, and pays for each case until its own budget ends. */
enum { COST_OF_CASE = 16, MAX_CASES = 512 };

isl_ctx *pl_isl(PlAliases *aliases, unsigned long operations)
{
    if (!aliases->isl) {
        aliases->isl = isl_ctx_alloc();
        isl_options_set_on_error(aliases->isl, ISL_ON_ERROR_CONTINUE);
    }
    isl_ctx_reset_error(aliases->isl);
    isl_ctx_reset_operations(aliases->isl);
    isl_ctx_set_max_operations(aliases->isl, operations);
    return aliases->isl;
}

static isl_mat *matrix_of(isl_ctx *isl, PlConditions conditions, uint32_t columns, bool equalities)
{
    int rows = 0;
    PL_EACH (i, conditions)
        rows += conditions.data[i].is_equality == equalities;
    isl_mat *matrix = isl_mat_add_zero_rows(isl_mat_alloc(isl, 0, columns + 1), (unsigned)rows);
    rows = 0;
    PL_EACH (i, conditions) {
        PlRow form = conditions.data[i].form;
        if (conditions.data[i].is_equality != equalities)
            continue;
        PL_EACH (c, form)
            if (form.data[c])
                matrix = isl_mat_set_element_val(matrix, rows, (int)c,
                                                 isl_val_int_from_si(isl, form.data[c]));
        rows++;
    }
    return matrix;
}

static isl_set *conjunction(isl_ctx *isl, PlConditions conditions, uint32_t columns)
{
    return isl_set_from_basic_set(isl_basic_set_from_constraint_matrices(
        isl_space_set_alloc(isl, 0, columns), matrix_of(isl, conditions, columns, true),
        matrix_of(isl, conditions, columns, false), isl_dim_cst, isl_dim_set, isl_dim_param,
        isl_dim_div));
}

static isl_set *solutions(isl_ctx *isl, const PlSystem *system)
{
    if (system->num_columns > MAX_COLUMNS || system->choices.len > MAX_CHOICES)
        return NULL;
    isl_set *set = conjunction(isl, system->all, system->num_columns);
    PL_EACH (i, system->choices) {
        PlConditions choice = system->choices.data[i];
        isl_set *any = isl_set_empty(isl_space_set_alloc(isl, 0, system->num_columns));
        PL_EACH (j, choice)
            any = isl_set_union(any, conjunction(isl, PL_SLICE(choice, j, 1), system->num_columns));
        set = isl_set_intersect(set, any);
    }
    return set;
}

isl_set *pl_system_image(isl_ctx *isl, const PlSystem *system, PlRows outputs)
{
    PL_SCRATCH_SCOPE;
    PlSystem extended = *system;
    extended.all.cap = 0;
    PL_EACH (i, outputs) {
        PlRow form = PL_ZEROS(PlRow, extended.num_columns + 2);
        PL_EACH (c, outputs.data[i])
            form.data[c] = outputs.data[i].data[c];
        form.data[++extended.num_columns] = -1;
        PL_PUSH(extended.all, (PlCondition){form, true});
    }
    return isl_set_project_out(solutions(isl, &extended), isl_dim_set, 0, system->num_columns);
}

PlSolutions pl_system_solve(PlAliases *aliases, const PlSystem *system, int64_t *budget)
{
    *budget -= 1 + (system->num_columns * system->num_columns / 256);
    if (*budget < 0 || system->num_columns > MAX_COLUMNS)
        return PL_UNDECIDED;
    PlSolutions cheap = pl_system_eliminate(system);
    if (cheap == PL_NO_SOLUTION || (cheap == PL_SOME_SOLUTION && !system->choices.len))
        return cheap;

    int64_t cases = 1;
    PL_EACH (i, system->choices)
        cases = PL_MIN(cases * system->choices.data[i].len, MAX_CASES);
    /* It pivots about once for each column, on a tableau of the square of their number. */
    int64_t columns = system->num_columns, size = 1 + (columns * columns * columns / 16384);
    *budget -= size * (COST_OF_ISL + (COST_OF_CASE * (cases - 1)));
    isl_set *set = solutions(pl_isl(aliases, ISL_OPERATIONS), system);
    isl_bool is_empty = isl_set_is_empty(set);
    isl_set_free(set);
    if (is_empty == isl_bool_error)
        return PL_UNDECIDED;
    return is_empty ? PL_NO_SOLUTION : PL_SOME_SOLUTION;
}
