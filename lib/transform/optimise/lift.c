/* Reads affine loops into a tree of assignments.
 *
 * A value becomes part of the expression that uses it. It gets a scalar of its own only if a store
 * would change it before its last use, or if it would be costly to compute again. */
#include "dialect/affine/affine.h"
#include "dialect/memref/layout.h"
#include "dialect/memref/memref.h"
#include "transform/optimise/steps.h"

#include <stdlib.h>

enum { MAX_DEPTH = 10, MAX_RANK = 16, MAX_FACTOR = 1 << 12, MAX_REPEATED_COST = 8, MAX_COST = 200 };
static const int64_t max_size = (int64_t)1 << 36;

/* A value that has uses still to come. */
typedef struct Binding {
    PlValue *value;
    const PlCalc *calc;
    uint32_t uses;
    /* The list of nodes in which it was defined. */
    const PlNodes *body;
} Binding;

typedef struct Lifter {
    PlNest *nest;
    PlAliases *aliases;
    /* From values to a Binding, to a PlForm and to a PlBuffer. */
    PlMap bindings, forms, buffers;
    PL_LIST(Binding *) pending;
    PlVars sizes;
    const char *obstacle;
} Lifter;

/* Where statements are being added. */
typedef struct Place {
    PlNodes *body;
    PlForms domain, time;
    bool is_conditional;
} Place;

static bool is_number(PlType *type)
{
    if (type->kind == PL_TYPE_FLOAT)
        return type->float_kind == PL_F32 || type->float_kind == PL_F64;
    return type->kind == PL_TYPE_INDEX || pl_type_is_int(type, 8) || pl_type_is_int(type, 16) ||
           pl_type_is_int(type, 32) || pl_type_is_int(type, 64);
}

static bool is_scalar(PlType *type)
{
    return is_number(type) || pl_type_is_int(type, 1) ||
           (type->kind == PL_TYPE_FLOAT && type->width == 16);
}

static bool is_arithmetic(const PlOp *op)
{
    if (op->num_results != 1 || !is_scalar(pl_op_result_type(op, 0)))
        return false;
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (!is_scalar(pl_op_operand_type(op, i)))
            return false;
    PlDialectId dialect = pl_op_dialect(op);
    return (dialect == PL_DIALECT_ARITH || dialect == PL_DIALECT_MATH) &&
           pl_op_has(op, PL_ELEMENTWISE) && pl_op_is_speculatable(op);
}

static bool is_allocation(const PlOp *op)
{
    return pl_op_is(op, PL_MEMREF_ALLOC) || pl_op_is(op, PL_MEMREF_ALLOCA);
}

/* The dimension whose size a memref.dim yields, or -1 if that is not certain. Accepts NULL. */
static int64_t asked_dim(const PlOp *op)
{
    int64_t dim;
    return pl_op_is(op, PL_MEMREF_DIM) && pl_value_int(pl_op_operand(op, 1), &dim) &&
                   dim < pl_op_operand_type(op, 0)->shape.len
               ? dim
               : -1;
}

static const char *own_obstacle(const PlOp *op)
{
    if (op->kind == PL_AFFINE_LOAD || op->kind == PL_AFFINE_STORE) {
        PlType *type = pl_affine_access(op, 0).memref->type;
        if (!is_number(type->element) || type->space || type->shape.len > MAX_RANK)
            return "it accesses this kind of memory";
        return pl_type_is_strided(type) ? NULL : "a layout has no strides";
    }
    if (op->kind == PL_AFFINE_FOR) {
        for (uint32_t i = 0; i < op->num_results; i++)
            if (!is_number(pl_op_result_type(op, i)))
                return "a loop carries something other than a number";
        return NULL;
    }
    if (op->kind == PL_AFFINE_PARALLEL)
        return op->num_results ? "a parallel loop has reductions" : NULL;
    if (is_allocation(op) || op->kind == PL_MEMREF_DEALLOC)
        return is_allocation(op) && op->num_operands ? "it allocates with a dynamic size" : NULL;
    if (op->kind == PL_AFFINE_IF)
        return op->num_results ? "a condition has results" : NULL;
    return op->kind == PL_AFFINE_APPLY || asked_dim(op) >= 0 || op->kind == PL_AFFINE_YIELD ||
                   is_arithmetic(op)
               ? NULL
               : pl_scratch_format("it holds '%s'", pl_op_name(op));
}

bool pl_is_nest_loop(const PlOp *op)
{
    return op->kind == PL_AFFINE_FOR || op->kind == PL_AFFINE_PARALLEL;
}

const char *pl_lift_obstacle(const PlOp *op)
{
    const char *obstacle = own_obstacle(op);
    for (const PlOp *inner = op; !obstacle && (inner = pl_op_next_nested(inner, op));)
        obstacle = own_obstacle(inner);
    return obstacle;
}

bool pl_nest_holds(const PlNest *nest, const PlOp *op)
{
    while (op && op->block != nest->first->block)
        op = pl_op_parent(op);
    return op && !pl_op_is_before(op, nest->first) && !pl_op_is_before(nest->last, op);
}

/* Subscripts and bounds */

static PlForm refuse(Lifter *l, const char *obstacle)
{
    l->obstacle = l->obstacle ? l->obstacle : obstacle;
    return pl_form_int(0);
}

static PlForm checked(Lifter *l, PlForm form)
{
    bool fits = form.constant >= -max_size && form.constant <= max_size;
    PL_EACH (i, form)
        fits &= llabs(form.data[i].factor) <= MAX_FACTOR;
    return fits ? form : refuse(l, "a bound or subscript has a very large constant");
}

static PlForm size_form(Lifter *l, PlValue *memref, uint32_t dim)
{
    if (memref->type->shape.data[dim] != PL_DYNAMIC)
        return checked(l, pl_form_int(memref->type->shape.data[dim]));
    PL_EACH (i, l->sizes)
        if (l->sizes.data[i]->memref == memref && l->sizes.data[i]->dim == dim)
            return pl_form_of(l->sizes.data[i]);
    PlVar *var = pl_var_create(&l->nest->pool, true);
    var->memref = memref;
    var->dim = dim;
    PL_PUSH(l->sizes, var);
    return pl_form_of(var);
}

static void set_form(Lifter *l, PlValue *value, PlForm form)
{
    pl_map_set(&l->forms, value, pl_arena_copy(pl_scratch(), &form, sizeof form));
}

static PlForm value_form(Lifter *l, PlValue *value)
{
    const PlForm *known = pl_map_get(&l->forms, value);
    const PlOp *def = pl_value_def(value);
    int64_t number;
    if (known)
        return *known;
    if (pl_value_int(value, &number))
        return checked(l, pl_form_int(number));
    if (pl_map_get(&l->bindings, value))
        return refuse(l, "a bound or subscript is computed within it");
    if (asked_dim(def) >= 0)
        return size_form(l, pl_op_operand(def, 0), (uint32_t)asked_dim(def));
    PlVar *var = pl_var_create(&l->nest->pool, true);
    var->value = value;
    set_form(l, value, pl_form_of(var));
    return pl_form_of(var);
}

static PlForms applied_forms(Lifter *l, PlApplied applied)
{
    PlForms forms = PL_ZEROS(PlForms, applied.map->exprs.len);
    PL_EACH (i, forms) {
        PlLinear linear = {0};
        if (!pl_expr_flatten(applied.map->exprs.data[i], &linear))
            refuse(l, "a bound or subscript overflows");
        PlForm sum = checked(l, pl_form_int(linear.constant));
        for (uint32_t j = 0; j < linear.terms.len && !l->obstacle; j++) {
            PlLinearTerm term = linear.terms.data[j];
            if (!pl_expr_is_input(term.atom) || term.coefficient < -MAX_FACTOR ||
                term.coefficient > MAX_FACTOR) {
                sum = refuse(l, "a bound or subscript is not linear with small factors");
                break;
            }
            PlValue *input =
                applied.operands.data[pl_expr_input_index(term.atom, applied.map->num_dims)];
            sum = checked(l, pl_form_add(sum, term.coefficient, value_form(l, input)));
        }
        forms.data[i] = sum;
    }
    return forms;
}

/* Memory */

/* Whether its contents start and end with one run of the nest. */
static bool is_private(const PlNest *nest, PlValue *memref)
{
    const PlOp *def = pl_value_def(memref);
    if (!is_allocation(def) || (def->block != nest->first->block && !pl_nest_holds(nest, def)))
        return false;
    PL_EACH_USE (use, memref)
        if (!pl_nest_holds(nest, use->op) &&
            (use->op->kind != PL_MEMREF_DEALLOC || pl_nest_holds(nest, def)))
            return false;
    return true;
}

static PlRef access_ref(Lifter *l, PlAffineAccess access)
{
    PlBuffer *buffer = pl_map_get(&l->buffers, access.memref);
    if (!buffer) {
        PlType *type = access.memref->type;
        PlInts strides;
        int64_t offset;
        pl_memref_strides(type, &strides, &offset);
        buffer = pl_temporary_create(l->nest, type->element, type->shape.len);
        buffer->memref = access.memref;
        buffer->is_temporary = is_private(l->nest, access.memref);
        buffer->is_dense =
            buffer->is_temporary || !strides.len || strides.data[strides.len - 1] == 1;
        for (uint32_t d = 0; d < buffer->rank; d++)
            PL_PUSH(buffer->sizes, size_form(l, access.memref, d));
        pl_map_set(&l->buffers, access.memref, buffer);
    }
    return (PlRef){buffer, applied_forms(l, access.subscripts)};
}

static void check_aliases(Lifter *l)
{
    PlPlacedList statements = pl_statements(l->nest->body);
    PL_EACH (i, statements) {
        PlValue *written = statements.data[i].node->target.buffer->memref;
        if (written && !pl_memref_is_injective(written))
            refuse(l, "a memref that it writes may repeat elements");
        for (uint32_t j = 0; written && j < l->nest->buffers.len; j++) {
            PlValue *other = l->nest->buffers.data[j]->memref;
            PlAlias alias =
                other && other != written ? pl_memrefs_alias(l->aliases, written, other) : PL_APART;
            l->nest->needs_arguments_apart |= alias == PL_APART_IF_ARGS_ARE;
            if (alias > PL_APART_IF_ARGS_ARE)
                refuse(l, "two of its memrefs may overlap");
        }
    }
}

/* Values */

static void bind(Lifter *l, const Place *at, PlValue *value, const PlCalc *calc)
{
    Binding *binding = PL_SCRATCH(Binding, 1);
    *binding = (Binding){.value = value, .calc = calc, .body = at->body};
    PL_EACH_USE (use, value)
        binding->uses++;
    pl_map_set(&l->bindings, value, binding);
    PL_PUSH(l->pending, binding);
}

static const PlCalc *index_calc(PlType *type, PlForm form)
{
    PlCalc *calc = PL_SCRATCH(PlCalc, 1);
    *calc = (PlCalc){.kind = PL_CALC_INDEX, .type = type};
    PL_PUSH(calc->ref.subscripts, form);
    return calc;
}

static const PlCalc *use_value(Lifter *l, PlValue *value)
{
    Binding *binding = pl_map_get(&l->bindings, value);
    const PlForm *form = pl_map_get(&l->forms, value);
    if (binding) {
        binding->uses--;
        return binding->calc;
    }
    if (form)
        return index_calc(value->type, *form);
    PlCalc *calc = PL_SCRATCH(PlCalc, 1);
    *calc = (PlCalc){.kind = PL_CALC_OUTSIDE, .type = value->type, .outside = value};
    return calc;
}

static void add_statement(const Place *at, const PlOp *source, PlRef target, const PlCalc *value)
{
    PlNode *statement =
        pl_statement_create(&(PlNode){.source = source->loc, .domain = at->domain}, target, value);
    statement->time = pl_forms_join(at->time, PL_FORMS(pl_form_int(at->body->len)));
    statement->is_conditional = at->is_conditional;
    PL_PUSH(*at->body, statement);
}

static PlRef new_scalar(Lifter *l, PlType *type)
{
    if (!is_number(type))
        refuse(l, "it would have to keep a truth value or a narrow float in memory");
    return (PlRef){.buffer = pl_temporary_create(l->nest, type, 0)};
}

static void spill(Lifter *l, const Place *at, const PlOp *source, Binding *binding)
{
    PlRef scalar = new_scalar(l, binding->calc->type);
    add_statement(at, source, scalar, binding->calc);
    binding->calc = pl_calc_load(scalar);
}

static bool reads(const PlCalc *calc, const PlBuffer *buffer)
{
    PL_EACH (i, calc->operands)
        if (reads(calc->operands.data[i], buffer))
            return true;
    return calc->ref.buffer == buffer;
}

/* Saves the values that a write to `buffer` could change. Those from outer loops are safe. */
static void protect(Lifter *l, const Place *at, const PlOp *source, const PlBuffer *buffer)
{
    PL_EACH (i, l->pending) {
        Binding *binding = l->pending.data[i];
        if (binding->uses && binding->body == at->body && reads(binding->calc, buffer))
            spill(l, at, source, binding);
    }
}

/* Later uses of the value read it back, which lets the statements be parted. */
static void assign(Lifter *l, const Place *at, const PlOp *source, PlRef target, PlValue *value)
{
    const PlCalc *calc = use_value(l, value);
    Binding *binding = pl_map_get(&l->bindings, value);
    bool reads_back = binding && binding->body == at->body && !at->is_conditional &&
                      (calc->kind == PL_CALC_OP || reads(calc, target.buffer));
    if (reads_back)
        binding->body = NULL;
    protect(l, at, source, target.buffer);
    if (binding && !reads_back)
        calc = binding->calc;
    add_statement(at, source, target, calc);
    if (reads_back) {
        binding->body = at->body;
        binding->calc = pl_calc_load(target);
    }
}

static void lift_arithmetic(Lifter *l, const Place *at, PlOp *op)
{
    PlCalc *calc = PL_SCRATCH(PlCalc, 1);
    *calc = (PlCalc){.kind = PL_CALC_OP, .type = pl_op_result_type(op, 0), .op = op};
    for (uint32_t i = 0; i < op->num_operands; i++) {
        Binding *shared = pl_map_get(&l->bindings, pl_op_operand(op, i));
        if (shared && shared->uses > 1 && shared->body == at->body && !at->is_conditional &&
            is_number(shared->calc->type) && pl_calc_cost(shared->calc) > MAX_REPEATED_COST)
            spill(l, at, op, shared);
        PL_PUSH(calc->operands, use_value(l, pl_op_operand(op, i)));
    }
    bind(l, at, pl_op_result(op, 0), calc);
    if (pl_calc_cost(calc) > MAX_COST)
        spill(l, at, op, l->pending.data[l->pending.len - 1]);
}

/* Regions */

static void lift_ops(Lifter *l, const Place *at, PlOp *first, const PlOp *end);

static void prepare_for_region(Lifter *l, const Place *at, const PlOp *op)
{
    PL_EACH_NESTED_OP (inner, op)
        if (inner->kind == PL_AFFINE_STORE) {
            const PlBuffer *buffer = pl_map_get(&l->buffers, pl_affine_access(inner, 0).memref);
            if (buffer)
                protect(l, at, op, buffer);
        }
    PL_EACH (i, l->pending) {
        Binding *binding = l->pending.data[i];
        if (binding->uses && binding->body == at->body && is_number(binding->calc->type) &&
            pl_calc_cost(binding->calc) > MAX_REPEATED_COST)
            spill(l, at, op, binding);
    }
}

/* The domain gains the loop's bounds. Returns the induction variable, for a `var` that counts in
 * steps of 1. */
static PlForm enter_bounds(Lifter *l, Place *inside, const PlAffineRange *loop, PlVar *var)
{
    PlForms lower = applied_forms(l, loop->lower), upper = applied_forms(l, loop->upper);
    PlForm variable = pl_form_of(var);
    if (loop->step < 1 || loop->step > MAX_FACTOR || (loop->step > 1 && lower.len != 1))
        return refuse(l, "a loop has an awkward step");
    if (loop->step > 1)
        variable = checked(l, pl_form_add(lower.data[0], loop->step, variable));
    PL_EACH (i, lower)
        PL_PUSH(inside->domain,
                loop->step > 1 ? pl_form_of(var) : pl_form_sub(variable, lower.data[i]));
    PL_EACH (i, upper)
        PL_PUSH(inside->domain, pl_form_less(variable, upper.data[i]));
    return variable;
}

/* Adds a node for each induction variable from `level` on, around the body. */
static void lift_levels(Lifter *l, const Place *at, PlOp *op, uint32_t level, PlRefs carried)
{
    PlBlock *body = pl_op_body(op, 0);
    if (level + carried.len == body->args.len) {
        PL_EACH (i, carried)
            bind(l, at, pl_block_arg(body, level + i), pl_calc_load(carried.data[i]));
        lift_ops(l, at, body->first, body->last);
        for (uint32_t i = 0; i < carried.len && !l->obstacle; i++)
            assign(l, at, op, carried.data[i], pl_op_operand(body->last, i));
        return;
    }
    if (at->time.len >= 2 * MAX_DEPTH) {
        refuse(l, "it is too deep");
        return;
    }
    PlNode *node = pl_loop_create(pl_var_create(&l->nest->pool, false), (PlNodes){0});
    node->source = op->loc;
    PlForms when = PL_FORMS(pl_form_int(at->body->len), pl_form_of(node->var));
    Place inside = {&node->body, pl_forms_join(at->domain, (PlForms){0}),
                    pl_forms_join(at->time, when), at->is_conditional};
    PlAffineRange range = pl_affine_range(op, level);
    set_form(l, pl_block_arg(body, level), enter_bounds(l, &inside, &range, node->var));
    lift_levels(l, &inside, op, level + 1, carried);
    l->nest->is_stencil |= !l->obstacle && !pl_holds_loop(node) && pl_reads_beside(node);
    if (node->body.len)
        PL_PUSH(*at->body, node);
}

static void lift_loop(Lifter *l, const Place *at, PlOp *op)
{
    PlValues inits = op->kind == PL_AFFINE_FOR ? pl_affine_for(op).inits : (PlValues){0};
    PlRefs carried = {0};
    PL_EACH (i, inits) {
        PL_PUSH(carried, new_scalar(l, inits.data[i]->type));
        add_statement(at, op, carried.data[i], use_value(l, inits.data[i]));
    }
    l->nest->asks_for_threads |= op->kind == PL_AFFINE_PARALLEL;
    prepare_for_region(l, at, op);
    lift_levels(l, at, op, 0, carried);
    PL_EACH (i, carried)
        bind(l, at, pl_op_result(op, i), pl_calc_load(carried.data[i]));
}

static void lift_condition(Lifter *l, const Place *at, PlOp *op)
{
    PlApplied set = pl_affine_applied(op, 0);
    PlForms constraints = applied_forms(l, set);
    PL_EACH (i, set.map->ints)
        if (set.map->ints.data[i])
            PL_PUSH(constraints, pl_form_scale(constraints.data[i], -1));
    prepare_for_region(l, at, op);
    Place inside = {at->body, pl_forms_join(at->domain, constraints), at->time, true};
    lift_ops(l, &inside, pl_op_body(op, 0)->first, pl_op_body(op, 0)->last);
    const PlBlock *otherwise = pl_op_body(op, 1);
    for (uint32_t i = 0; otherwise && i < constraints.len; i++) {
        inside.domain = pl_forms_join(at->domain, PL_SLICE(constraints, 0, i));
        PL_PUSH(inside.domain, pl_form_negated(constraints.data[i]));
        lift_ops(l, &inside, otherwise->first, otherwise->last);
    }
}

/* Lifting the `else` of a condition more than once would miscount the uses of outer values, so
 * these are counted down only in the block that defines them. */
static void settle_uses(Lifter *l, const PlOp *op, const uint32_t *before, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        Binding *binding = l->pending.data[i];
        binding->uses = before[i];
        PL_EACH_USE (use, binding->value)
            binding->uses -= before[i] && pl_op_is_within(use->op, op);
    }
}

static void lift_op(Lifter *l, const Place *at, PlOp *op)
{
    if (pl_is_nest_loop(op)) {
        lift_loop(l, at, op);
    } else if (op->kind == PL_AFFINE_IF) {
        uint32_t count = l->pending.len, *before = PL_SCRATCH(uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            before[i] = l->pending.data[i]->uses;
        lift_condition(l, at, op);
        settle_uses(l, op, before, count);
    } else if (op->kind == PL_AFFINE_APPLY) {
        set_form(l, pl_op_result(op, 0), applied_forms(l, pl_affine_applied(op, 0)).data[0]);
    } else if (op->kind == PL_MEMREF_DIM) {
        set_form(l, pl_op_result(op, 0), value_form(l, pl_op_result(op, 0)));
    } else if (op->kind == PL_AFFINE_LOAD) {
        bind(l, at, pl_op_result(op, 0), pl_calc_load(access_ref(l, pl_affine_access(op, 0))));
    } else if (op->kind == PL_AFFINE_STORE) {
        PlAffineAccess access = pl_affine_access(op, 0);
        assign(l, at, op, access_ref(l, access), access.value);
    } else if (is_allocation(op) || op->kind == PL_MEMREF_DEALLOC) {
        /* Both go with the nest, whose temporaries are allocated anew. */
        PlValue *memref = is_allocation(op) ? pl_op_result(op, 0) : pl_op_operand(op, 0);
        if (!pl_nest_holds(l->nest, pl_value_def(memref)) || !is_private(l->nest, memref))
            refuse(l, "a buffer begins or ends within it, but not both");
    } else {
        lift_arithmetic(l, at, op);
    }
}

static void lift_ops(Lifter *l, const Place *at, PlOp *first, const PlOp *end)
{
    for (PlOp *op = first; op != end && !l->obstacle; op = op->next) {
        if ((l->nest->pool.fuel -= 16 + l->pending.len) < 0)
            refuse(l, "it is too large");
        else
            lift_op(l, at, op);
    }
}

static void find_results(Lifter *l)
{
    PlNest *nest = l->nest;
    for (PlOp *op = nest->first; op != nest->last->next; op = op->next)
        for (uint32_t i = 0; i < op->num_results; i++) {
            bool escapes = false;
            PL_EACH_USE (use, pl_op_result(op, i))
                escapes |= !pl_nest_holds(nest, use->op);
            if (!escapes)
                continue;
            if (pl_op_result_type(op, i)->kind == PL_TYPE_INDEX)
                refuse(l, "later ops use an index from it, which may have to stay a symbol");
            const PlCalc *calc = use_value(l, pl_op_result(op, i));
            PlRef kept = new_scalar(l, calc->type);
            add_statement(&(Place){.body = &nest->body}, op, kept, calc);
            PL_PUSH(nest->results, pl_op_result(op, i));
            PL_PUSH(nest->result_scalars, kept.buffer);
        }
}

/* The more dimensions an array has, the shorter each tends to be. */
static double guess_size(const PlNest *nest)
{
    static const double by_rank[] = {1000, 50000, 1000, 128, 64};
    uint32_t rank = 0;
    PL_EACH (i, nest->buffers)
        rank = PL_MAX(rank, nest->buffers.data[i]->rank);
    return by_rank[PL_MIN(rank, PL_COUNT(by_rank) - 1)];
}

/* Whether a loop around the statement only runs it again on the same data, as a time loop does. */
static bool only_repeats(PlPlaced statement, uint32_t level)
{
    PlRefs refs = pl_statement_refs(statement.node);
    PL_EACH (i, refs)
        if ((i == 0 || refs.data[i].buffer->rank > 1) &&
            pl_forms_use(refs.data[i].subscripts, statement.loops.data[level]->var))
            return false;
    return level == 0 && statement.loops.len > 1;
}

static void add_parameters(PlVars *parameters, PlForm constraint)
{
    PL_EACH (i, constraint)
        if (constraint.data[i].var->is_parameter &&
            !pl_vars_have(*parameters, constraint.data[i].var))
            PL_PUSH(*parameters, constraint.data[i].var);
}

static void find_parameters(PlNest *nest)
{
    PlPlacedList all = pl_statements(nest->body);
    bool may_be_small = true;
    nest->pool.typical_size = 1;
    PL_EACH (i, all) {
        PlForms domain = all.data[i].node->domain;
        PlVars loops = pl_loop_vars(all.data[i].loops), across = {0};
        PL_EACH (j, loops) {
            if (only_repeats(all.data[i], j))
                continue;
            PL_PUSH(across, loops.data[j]);
            may_be_small &= pl_estimate_range(domain, pl_form_of(loops.data[j]), (PlVars){0}) <=
                            (double)nest->tuning->small_size;
        }
        PL_EACH (j, domain) {
            add_parameters(&nest->parameters, domain.data[j]);
            if (pl_form_uses(domain.data[j], across))
                add_parameters(&nest->sizes, domain.data[j]);
        }
    }
    if (!may_be_small)
        nest->sizes.len = 0;
}

const char *pl_lift(PlNest *nest, PlAliases *aliases)
{
    Lifter l = {.nest = nest, .aliases = aliases};
    lift_ops(&l, &(Place){.body = &nest->body}, nest->first, nest->last->next);
    if (!l.obstacle) {
        find_results(&l);
        check_aliases(&l);
        find_parameters(nest);
        nest->pool.typical_size = guess_size(nest);
        nest->body = pl_nodes_restrict(nest->body, (PlForms){0});
    }
    pl_map_free(&l.bindings);
    pl_map_free(&l.forms);
    pl_map_free(&l.buffers);
    return l.obstacle;
}
