/* Guesses which sizes belong together: a dimension goes with the one size that its subscripts range
 * over. A wrong guess costs only some discarded inputs. It also notes which arguments are only
 * read. */
#include "analysis/alias.h"
#include "check/plan.h"
#include "dialect/affine/affine.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "plumb/alias.h"
#include "support/vec.h"

/* What a value depends on: no size, several, or the one numbered `source - FIRST_SIZE`. */
typedef uint32_t Source;
enum { NO_SIZE, SEVERAL_SIZES, FIRST_SIZE };

typedef struct Relations {
    PlPlan *plan;
    PlAliases *aliases;
    /* By the id of a value. */
    PL_VEC(Source) sources;
    bool may_write_any;
} Relations;

static uint32_t leader_of(const PlPlan *plan, uint32_t size)
{
    while (plan->sizes.data[size].leader != size)
        size = plan->sizes.data[size].leader;
    return size;
}

static void relate(PlPlan *plan, uint32_t a, uint32_t b)
{
    a = leader_of(plan, a);
    b = leader_of(plan, b);
    PlSize *first = &plan->sizes.data[PL_MIN(a, b)], *second = &plan->sizes.data[PL_MAX(a, b)];
    second->leader = first->leader;
    first->ceiling = PL_MIN(first->ceiling, second->ceiling);
}

static Source combine(Source a, Source b)
{
    return a == NO_SIZE || a == b ? b : b == NO_SIZE ? a : SEVERAL_SIZES;
}

static Source source_of(Relations *relations, const PlValue *value)
{
    return PL_VEC_AT(relations->sources, value->id);
}

static Source source_of_expr(Relations *relations, PlApplied applied, PlExpr *expr)
{
    bool *is_used = PL_SCRATCH(bool, applied.operands.len);
    pl_expr_mark_inputs(expr, applied.map->num_dims, is_used);
    Source source = NO_SIZE;
    PL_EACH (i, applied.operands)
        if (is_used[i])
            source = combine(source, source_of(relations, applied.operands.data[i]));
    return source;
}

static Source source_of_bound(Relations *relations, PlApplied bound)
{
    Source source = NO_SIZE;
    PL_EACH (i, bound.map->exprs)
        source = combine(source, source_of_expr(relations, bound, bound.map->exprs.data[i]));
    return source;
}

static void note_extent(Relations *relations, Source source)
{
    if (source >= FIRST_SIZE)
        relations->plan->sizes.data[source - FIRST_SIZE].is_extent = true;
}

/* The size that is dimension `dim` of `memref`, if that is an argument or a cast of one. */
static Source source_of_dim(const Relations *relations, const PlValue *memref, int64_t dim)
{
    const PlOp *def;
    while ((def = pl_value_def(memref)) && pl_op_dialect(def) == PL_DIALECT_MEMREF &&
           def->num_operands == def->num_results &&
           pl_type_is_memref(pl_op_operand_type(def, memref->index)) &&
           pl_op_has(def, PL_PURE | PL_MAY_TRAP) &&
           (def->kind == PL_MEMREF_CAST || pl_op_operand_type(def, memref->index) == memref->type))
        memref = pl_op_operand(def, memref->index);
    if (def || memref->owner != pl_op_body(pl_plan_source(relations->plan), 0))
        return NO_SIZE;
    PlSpan sizes = relations->plan->parameters.data[memref->index].sizes;
    return dim >= 0 && dim < sizes.len ? FIRST_SIZE + sizes.start + (uint32_t)dim : NO_SIZE;
}

/* Dimension `dim` of `memref` has to be about as large as `source`. */
static void cover(Relations *relations, const PlValue *memref, uint32_t dim, Source source)
{
    PlPlan *plan = relations->plan;
    note_extent(relations, source);
    if (source < FIRST_SIZE)
        return;
    int64_t stated = memref->type->shape.data[dim];
    Source own = source_of_dim(relations, memref, dim);
    PlSize *leader = &plan->sizes.data[leader_of(plan, source - FIRST_SIZE)];
    if (stated != PL_DYNAMIC)
        leader->ceiling = PL_MIN(leader->ceiling, stated);
    else if (own != NO_SIZE)
        relate(plan, own - FIRST_SIZE, source - FIRST_SIZE);
}

static void note_write(Relations *relations, const PlValue *memref)
{
    const PlValue *base = memref ? pl_memref_base(memref) : NULL;
    if (base && pl_is_function_argument(base))
        relations->plan->parameters.data[base->index].is_read_only = false;
    else if (!base || !pl_base_is_fresh(base))
        relations->may_write_any = true;
}

static void note_accesses(Relations *relations, const PlOp *op)
{
    PlAccesses accesses = {0};
    pl_op_own_accesses(relations->aliases, op, &accesses);
    PL_EACH (i, accesses) {
        const PlAccess *access = &accesses.data[i];
        if (pl_access_writes(access))
            note_write(relations, access->memref);
        for (uint32_t dim = 0; access->map && dim < access->map->exprs.len; dim++)
            cover(relations, access->memref, dim,
                  source_of_expr(relations, (PlApplied){access->map, access->operands},
                                 access->map->exprs.data[dim]));
    }
    if (op->kind == PL_MEMREF_COPY)
        PL_EACH (dim, pl_op_operand_type(op, 1)->shape)
            cover(relations, pl_op_operand(op, 1), dim,
                  source_of_dim(relations, pl_op_operand(op, 0), dim));
}

static void set_variable(Relations *relations, const PlOp *loop, uint32_t index, Source upper)
{
    note_extent(relations, upper);
    PL_VEC_AT(relations->sources, pl_block_arg(pl_op_body(loop, 0), index)->id) = upper;
}

static void note_loop(Relations *relations, const PlOp *op)
{
    if (op->kind == PL_SCF_FOR) {
        set_variable(relations, op, 0, source_of(relations, pl_op_operand(op, PL_FOR_UPPER)));
    } else if (op->kind == PL_AFFINE_FOR) {
        set_variable(relations, op, 0, source_of_bound(relations, pl_affine_for(op).upper));
    } else if (op->kind == PL_SCF_PARALLEL) {
        PlValues upper = pl_scf_parallel_bounds(op).upper;
        PL_EACH (i, upper)
            set_variable(relations, op, i, source_of(relations, upper.data[i]));
    } else if (op->kind == PL_AFFINE_PARALLEL) {
        PlAffineRanges ranges = pl_affine_parallel_ranges(op);
        PL_EACH (i, ranges)
            set_variable(relations, op, i, source_of_bound(relations, ranges.data[i].upper));
    }
}

static void note_result(Relations *relations, const PlOp *op)
{
    Source source = NO_SIZE;
    int64_t dim;
    for (uint32_t i = 0; i < op->num_operands; i++)
        source = combine(source, source_of(relations, pl_op_operand(op, i)));
    if (op->kind == PL_MEMREF_DIM && pl_value_int(pl_op_operand(op, 1), &dim))
        source = source_of_dim(relations, pl_op_operand(op, 0), dim);
    if (pl_type_is_memref(pl_op_result_type(op, 0)))
        note_extent(relations, source);
    else if (pl_op_has(op, PL_PURE | PL_MAY_TRAP))
        PL_VEC_AT(relations->sources, pl_op_result(op, 0)->id) = source;
}

static void add_sizes(PlPlan *plan, PlParameter *parameter)
{
    const PlArgumentWord *pin = parameter->pin;
    PlInts sizes = pin ? pin->placement.shape : parameter->shape;
    PlInts number = PL_INTS(PL_DYNAMIC);
    if (pl_type_is_int_or_index(parameter->type)) {
        sizes = number;
        if (pin && pin->values)
            number.data[0] = pl_wide_to_int(pl_array_get(pin->values, 0));
    }
    parameter->sizes = (PlSpan){plan->sizes.len, sizes.len};
    PL_EACH (i, sizes)
        PL_PUSH(plan->sizes, (PlSize){plan->sizes.len, sizes.data[i], INT64_MAX,
                                      parameter->type->kind != PL_TYPE_INT});
}

void pl_plan_relate_sizes(PlPlan *plan)
{
    PL_EACH (i, plan->parameters)
        add_sizes(plan, &plan->parameters.data[i]);
    const PlOp *function = pl_plan_source(plan);
    if (!function)
        return;
    Relations relations = {plan, pl_aliases_create(NULL)};
    PL_EACH (i, plan->parameters) {
        plan->parameters.data[i].is_read_only = function == plan->functions[PL_BEFORE];
        if (pl_type_is_int_or_index(plan->parameters.data[i].type))
            PL_VEC_AT(relations.sources, pl_block_arg(pl_op_body(function, 0), i)->id) =
                FIRST_SIZE + plan->parameters.data[i].sizes.start;
    }
    PL_EACH_NESTED_OP (op, function) {
        PL_SCRATCH_SCOPE;
        note_loop(&relations, op);
        note_accesses(&relations, op);
        if (op->num_results == 1)
            note_result(&relations, op);
    }
    PL_EACH (i, plan->sizes)
        plan->sizes.data[i].leader = leader_of(plan, i);
    PL_EACH (i, plan->parameters)
        plan->parameters.data[i].is_read_only &= !relations.may_write_any;
    pl_aliases_destroy(relations.aliases);
    pl_vec_free(&relations.sources);
}
