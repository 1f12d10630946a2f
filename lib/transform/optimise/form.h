/* Linear forms over a nest's variables, and systems of them. All are immutable, in scratch memory.
 *
 * A form that is a constraint says `form >= 0`. Questions about systems are answered by eliminating
 * variables, so they err on one side only: a system that is called empty has no integer point. */
#pragma once

#include "plumb/ir.h"

/* What the variables of one nest share. */
typedef struct PlVarPool {
    uint32_t count;
    /* Work that is left. Once it is negative, nothing more is proved. */
    int64_t fuel;
    /* What estimates take a parameter to be. */
    double typical_size;
} PlVarPool;

typedef struct PlVar {
    PlVarPool *pool;
    uint32_t id;
    /* Fixed throughout the nest: `value`, or else size `dim` of `memref`. */
    bool is_parameter;
    /* For a loop's variable, this is set only while code is emitted. */
    PlValue *value;
    PlValue *memref;
    uint32_t dim;
    /* The same variable in a second run of a statement. A parameter is its own. */
    struct PlVar *twin;
} PlVar;

typedef PL_LIST(PlVar *) PlVars;

typedef struct PlTerm {
    PlVar *var;
    int64_t factor;
} PlTerm;

/* Terms are in the order of their variables' ids, and no factor is 0. */
typedef struct PlForm {
    const PlTerm *data;
    uint32_t len;
    int64_t constant;
} PlForm;

typedef PL_LIST(PlForm) PlForms;

#define PL_FORMS(...) PL_LITERAL(PlForms, PlForm, __VA_ARGS__)
#define PL_VARS(...) PL_LITERAL(PlVars, PlVar *, __VA_ARGS__)

PlVar *pl_var_create(PlVarPool *pool, bool is_parameter);
bool pl_vars_have(PlVars vars, const PlVar *var);
/* These return new lists. */
PlVars pl_vars_with(PlVars vars, PlVar *var);
PlVars pl_vars_join(PlVars a, PlVars b);

static inline PlForm pl_form_int(int64_t constant)
{
    return (PlForm){.constant = constant};
}

static inline PlForm pl_form_offset(PlForm form, int64_t by)
{
    form.constant += by;
    return form;
}

PlForm pl_form_of(PlVar *var);
/* a + factor * b. */
PlForm pl_form_add(PlForm a, int64_t factor, PlForm b);

static inline PlForm pl_form_sub(PlForm a, PlForm b)
{
    return pl_form_add(a, -1, b);
}

static inline PlForm pl_form_scale(PlForm form, int64_t factor)
{
    return pl_form_add(pl_form_int(0), factor, form);
}

/* The constraint a < b. */
static inline PlForm pl_form_less(PlForm a, PlForm b)
{
    return pl_form_offset(pl_form_sub(b, a), -1);
}

/* The constraint that holds exactly where this one does not. */
static inline PlForm pl_form_negated(PlForm constraint)
{
    return pl_form_less(constraint, pl_form_int(0));
}

int64_t pl_form_factor(PlForm form, const PlVar *var);
bool pl_form_uses(PlForm form, PlVars vars);
/* Whether the two differ by a constant. */
bool pl_form_same_terms(PlForm a, PlForm b);
bool pl_form_equal(PlForm a, PlForm b);
PlForm pl_form_replace(PlForm form, const PlVar *var, PlForm by);
PlForm pl_form_twin(PlForm form);

/* These return new lists. */
PlForms pl_forms_join(PlForms a, PlForms b);
PlForms pl_forms_replace(PlForms forms, const PlVar *var, PlForm by);
bool pl_forms_use(PlForms forms, const PlVar *var);
bool pl_forms_equal(PlForms a, PlForms b);
/* The constraints start <= form < start + size. */
PlForms pl_forms_window(PlForm form, PlForm start, int64_t size);
PlForms pl_forms_twin(PlForms forms);
/* The relation of two runs that agree on `vars`. */
PlForms pl_runs_agree(PlVars vars);

bool pl_forms_are_empty(PlForms forms);
bool pl_forms_imply(PlForms system, PlForm constraint);
/* What follows from `forms` for the parameters and `kept` alone. */
PlForms pl_forms_project(PlForms forms, PlVars kept);
/* Drops the constraints that follow from the others and from `known`. */
PlForms pl_forms_beyond(PlForms system, PlForms known);
