/* Linear forms, and questions about systems of them. */
#include "transform/optimise/form.h"

#include "analysis/constraints.h"

#include <stdlib.h>

PlVar *pl_var_create(PlVarPool *pool, bool is_parameter)
{
    PlVar *var = PL_SCRATCH(PlVar, 2);
    for (int i = 0; i < 2; i++)
        var[i] = (PlVar){.pool = pool, .id = pool->count++, .is_parameter = is_parameter};
    var->twin = is_parameter ? var : var + 1;
    return var;
}

bool pl_vars_have(PlVars vars, const PlVar *var)
{
    PL_EACH (i, vars)
        if (vars.data[i] == var)
            return true;
    return false;
}

PlVars pl_vars_join(PlVars a, PlVars b)
{
    a.cap = 0;
    PL_EXTEND(a, b);
    return a;
}

PlVars pl_vars_with(PlVars vars, PlVar *var)
{
    return pl_vars_join(vars, PL_VARS(var));
}

PlForm pl_form_of(PlVar *var)
{
    PlTerm *term = PL_SCRATCH(PlTerm, 1);
    *term = (PlTerm){var, 1};
    return (PlForm){term, 1, 0};
}

PlForm pl_form_add(PlForm a, int64_t factor, PlForm b)
{
    if (!b.len)
        return pl_form_offset(a, factor * b.constant);
    PlTerm *terms = PL_SCRATCH(PlTerm, a.len + b.len);
    uint32_t len = 0;
    for (uint32_t i = 0, j = 0; i < a.len || j < b.len;) {
        bool is_left = j == b.len || (i < a.len && a.data[i].var->id < b.data[j].var->id);
        PlTerm term = {is_left ? a.data[i].var : b.data[j].var, 0};
        if (i < a.len && a.data[i].var == term.var)
            term.factor += a.data[i++].factor;
        if (!is_left)
            term.factor += factor * b.data[j++].factor;
        if (term.factor)
            terms[len++] = term;
    }
    return (PlForm){terms, len, a.constant + factor * b.constant};
}

int64_t pl_form_factor(PlForm form, const PlVar *var)
{
    PL_EACH (i, form)
        if (form.data[i].var == var)
            return form.data[i].factor;
    return 0;
}

bool pl_form_uses(PlForm form, PlVars vars)
{
    PL_EACH (i, form)
        if (pl_vars_have(vars, form.data[i].var))
            return true;
    return false;
}

bool pl_form_same_terms(PlForm a, PlForm b)
{
    return PL_LIST_EQ(a, b);
}

bool pl_form_equal(PlForm a, PlForm b)
{
    return a.constant == b.constant && pl_form_same_terms(a, b);
}

PlForm pl_form_replace(PlForm form, const PlVar *var, PlForm by)
{
    PL_EACH (i, form)
        if (form.data[i].var == var)
            return pl_form_add(pl_form_sub(form, (PlForm){&form.data[i], 1, 0}),
                               form.data[i].factor, by);
    return form;
}

/* A twin's id follows its variable's, so the order of the terms stays. */
PlForm pl_form_twin(PlForm form)
{
    PlTerm *terms = PL_SCRATCH(PlTerm, form.len);
    PL_EACH (i, form)
        terms[i] = (PlTerm){form.data[i].var->twin, form.data[i].factor};
    form.data = terms;
    return form;
}

PlForms pl_forms_join(PlForms a, PlForms b)
{
    PlForms both = PL_ZEROS(PlForms, a.len + b.len);
    PL_EACH (i, both)
        both.data[i] = i < a.len ? a.data[i] : b.data[i - a.len];
    return both;
}

PlForms pl_forms_replace(PlForms forms, const PlVar *var, PlForm by)
{
    PlForms replaced = PL_ZEROS(PlForms, forms.len);
    PL_EACH (i, forms)
        replaced.data[i] = pl_form_replace(forms.data[i], var, by);
    return replaced;
}

bool pl_forms_use(PlForms forms, const PlVar *var)
{
    PL_EACH (i, forms)
        if (pl_form_factor(forms.data[i], var))
            return true;
    return false;
}

bool pl_forms_equal(PlForms a, PlForms b)
{
    bool equal = a.len == b.len;
    for (uint32_t i = 0; equal && i < a.len; i++)
        equal = pl_form_equal(a.data[i], b.data[i]);
    return equal;
}

PlForms pl_forms_window(PlForm form, PlForm start, int64_t size)
{
    PlForms window = {0};
    PL_PUSH(window, pl_form_sub(form, start));
    PL_PUSH(window, pl_form_less(form, pl_form_offset(start, size)));
    return window;
}

PlForms pl_forms_twin(PlForms forms)
{
    PlForms twins = PL_ZEROS(PlForms, forms.len);
    PL_EACH (i, forms)
        twins.data[i] = pl_form_twin(forms.data[i]);
    return twins;
}

PlForms pl_runs_agree(PlVars vars)
{
    PlForms relation = {0};
    PL_EACH (i, vars)
        PL_EXTEND(relation,
                  pl_forms_window(pl_form_of(vars.data[i]), pl_form_of(vars.data[i]->twin), 1));
    return relation;
}

/* Systems */

/* Keeps every later sum and product of forms far from overflow. */
static const int64_t max_factor = (int64_t)1 << 20, max_constant = (int64_t)1 << 41;

/* In the order of their ids. */
static PlVars vars_in(PlForms forms)
{
    PlVars vars = {0};
    PL_EACH (i, forms)
        PL_EACH (j, forms.data[i]) {
            PlVar *var = forms.data[i].data[j].var;
            if (pl_vars_have(vars, var))
                continue;
            uint32_t at = vars.len;
            PL_PUSH(vars, var);
            for (; at && vars.data[at - 1]->id > var->id; at--)
                vars.data[at] = vars.data[at - 1];
            vars.data[at] = var;
        }
    return vars;
}

static bool are_opposite(PlForm a, PlForm b)
{
    bool are = a.len == b.len && a.constant == -b.constant;
    for (uint32_t i = 0; are && i < a.len; i++)
        are = a.data[i].var == b.data[i].var && a.data[i].factor == -b.data[i].factor;
    return are;
}

/* False once the fuel has run out. With `pairs`, neighbours that make an equality become one. */
static bool to_system(PlForms forms, PlVars vars, bool pairs, PlSystem *system)
{
    if (vars.len && (vars.data[0]->pool->fuel -= (int64_t)forms.len * vars.len) < 0)
        return false;
    *system = (PlSystem){.num_columns = vars.len};
    PL_EACH (i, forms) {
        PlForm form = forms.data[i];
        PlCondition condition = {PL_ZEROS(PlRow, vars.len + 1),
                                 pairs && i + 1 < forms.len &&
                                     are_opposite(form, forms.data[i + 1])};
        condition.form.data[0] = form.constant;
        for (uint32_t j = 0, column = 0; j < form.len; column++)
            if (vars.data[column] == form.data[j].var)
                condition.form.data[column + 1] = form.data[j++].factor;
        PL_PUSH(system->all, condition);
        i += condition.is_equality;
    }
    return true;
}

bool pl_forms_are_empty(PlForms forms)
{
    PL_SCRATCH_SCOPE;
    PlSystem system;
    return to_system(forms, vars_in(forms), true, &system) &&
           pl_system_eliminate(&system) == PL_NO_SOLUTION;
}

bool pl_forms_imply(PlForms system, PlForm constraint)
{
    PL_EACH (i, system)
        if (system.data[i].constant <= constraint.constant &&
            pl_form_same_terms(system.data[i], constraint))
            return true;
    PL_SCRATCH_SCOPE;
    return pl_forms_are_empty(pl_forms_join(system, PL_FORMS(pl_form_negated(constraint))));
}

/* Leaving out a constraint only makes the answer weaker. */
PlForms pl_forms_project(PlForms forms, PlVars kept)
{
    PlVars vars = vars_in(forms);
    bool *stays = PL_SCRATCH(bool, vars.len + 1);
    PL_EACH (i, vars)
        stays[i + 1] = vars.data[i]->is_parameter || pl_vars_have(kept, vars.data[i]);
    PlSystem system;
    PlRows rows = {0};
    PlForms result = {0};
    if (to_system(forms, vars, false, &system) &&
        pl_system_project(&system, stays, &rows) == PL_NO_SOLUTION)
        return pl_forms_join(result, PL_FORMS(pl_form_int(-1)));
    PL_EACH (r, rows) {
        const int64_t *row = rows.data[r].data;
        PL_LIST(PlTerm) terms = {0};
        bool fits = llabs(row[0]) <= max_constant;
        PL_EACH (i, vars) {
            fits &= llabs(row[i + 1]) <= max_factor;
            if (row[i + 1])
                PL_PUSH(terms, (PlTerm){vars.data[i], row[i + 1]});
        }
        if (fits)
            PL_PUSH(result, (PlForm){terms.data, terms.len, row[0]});
    }
    return result;
}

PlForms pl_forms_beyond(PlForms system, PlForms known)
{
    PlForms all = pl_forms_join(known, system);
    for (uint32_t i = all.len; i-- > known.len;) {
        PlForm constraint = all.data[i];
        all.data[i] = all.data[--all.len];
        if (!pl_forms_imply(all, constraint))
            all.data[all.len++] = constraint;
    }
    return PL_SLICE(all, known.len, all.len - known.len);
}
