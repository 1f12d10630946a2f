/* Cutting a run of loop nests into statements, and describing them to isl. */
#include "analysis/polyhedral.h"

#include "analysis/encode.h"

#include <isl/aff.h>
#include <isl/flow.h>
#include <isl/id.h>
#include <isl/space.h>

enum { ISL_OPERATIONS = 2000000, MAX_STATEMENTS = 1000, MAX_MEMREFS = 256 };

/* A memref that the run touches. */
typedef struct Memory {
    PlValue *memref;
    bool is_written, has_subscripts;
    /* The first of those that share its array, and that array. */
    uint32_t leader, array;
} Memory;

typedef struct Modeller {
    PlModel *model;
    PlAliases *aliases;
    PlOp *first, *last;
    const PlOp *obstacle;
    PL_LIST(Memory) memories;
    /* From each op that a statement lists to that statement. */
    PlMap owners;
    /* From a scalar to 1 plus the index of its array. */
    PlMap scalars;
} Modeller;

/* Statements */

static bool is_in_run(const Modeller *m, const PlValue *value)
{
    const PlOp *op = pl_value_def(value) ?: pl_block_parent(pl_value_block(value));
    op = pl_op_ancestor_in(op, m->first->block->region);
    return op && op->block == m->first->block && !pl_op_is_before(op, m->first) &&
           !pl_op_is_before(m->last, op);
}

bool pl_model_is_floating(const PlModel *model, const PlOp *op)
{
    return op && pl_map_get(&model->floating, op);
}

static bool floats(const Modeller *m, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++) {
        const PlValue *operand = pl_op_operand(op, i);
        if (!operand->is_argument && is_in_run(m, operand) &&
            !pl_model_is_floating(m->model, pl_value_def(operand)))
            return false;
    }
    return pl_op_is_formula(op);
}

/* Makes statements of `ops`, which no modelled loop or condition separates. */
static void add_statements(Modeller *m, PlOps ops, PlOps loops)
{
    const PlOp *reach = NULL;
    for (uint32_t i = 0, start = 0; i < ops.len; i++) {
        const PlOp *op = ops.data[i];
        reach = i == start ? op : reach;
        for (uint32_t r = 0; r < op->num_results; r++) {
            PL_EACH_USE (use, pl_op_result(op, r)) {
                const PlOp *user = pl_op_ancestor_in(use->op, op->block->region);
                if (user->block == op->block && pl_op_is_before(reach, user) &&
                    !pl_op_is_before(ops.data[ops.len - 1], user))
                    reach = user;
            }
        }
        if (reach == op) {
            PL_PUSH(m->model->statements,
                    (PlStatement){PL_SLICE(ops, start, i + 1 - start), loops});
            start = i + 1;
        }
    }
}

static void find_statements(Modeller *m, PlOp *first, const PlOp *end, PlOps loops)
{
    PlOps straight = {0};
    for (PlOp *op = first; op != end; op = op->next) {
        if ((op->kind != PL_AFFINE_FOR && op->kind != PL_AFFINE_IF) || op->num_results) {
            if (floats(m, op))
                pl_map_set(&m->model->floating, op, op);
            else
                PL_PUSH(straight, op);
            continue;
        }
        add_statements(m, straight, loops);
        straight = (PlOps){0};
        PlOps inner = PL_SLICE(loops, 0, loops.len);
        if (op->kind == PL_AFFINE_FOR)
            PL_PUSH(inner, op);
        PL_EACH_REGION (region, op)
            if (region->first)
                find_statements(m, region->first->first, region->first->last, inner);
    }
    add_statements(m, straight, loops);
}

/* Arrays */

static uint32_t add_array(PlModel *model, PlValue *value, bool is_scalar)
{
    const char *name = pl_scratch_format("A%u", model->arrays.len);
    PL_PUSH(model->arrays, (PlModelArray){value, is_scalar, isl_id_alloc(model->isl, name, value)});
    return model->arrays.len - 1;
}

/* Until the arrays are known, an access's `array` is its place among the memories. */
static void find_accesses(Modeller *m, PlStatement *statement)
{
    PlAccesses accesses = {0};
    PL_EACH (i, statement->ops) {
        pl_map_set(&m->owners, statement->ops.data[i], statement);
        pl_op_accesses(m->aliases, statement->ops.data[i], &accesses);
    }
    for (uint32_t i = 0; i < accesses.len && !m->obstacle; i++) {
        PlAccess access = accesses.data[i];
        if (access.memref && is_in_run(m, pl_memref_base(access.memref)) &&
            pl_memref_is_local(m->aliases, access.memref))
            continue;
        uint32_t at = 0;
        while (at < m->memories.len && m->memories.data[at].memref != access.memref &&
               !pl_memrefs_share_subscripts(m->memories.data[at].memref, access.memref, m->first))
            at++;
        if (at == m->memories.len) {
            bool has_subscripts =
                pl_memrefs_share_subscripts(access.memref, access.memref, m->first);
            PL_PUSH(m->memories, (Memory){access.memref, false, has_subscripts, at});
        }
        m->memories.data[at].is_written |= pl_access_writes(&access);
        PL_PUSH(statement->accesses, (PlModelAccess){access, at});
        m->obstacle = at == MAX_MEMREFS ? access.op : NULL;
    }
}

static bool may_overlap(Modeller *m, const Memory *a, const Memory *b)
{
    PlAlias alias = pl_memrefs_alias(m->aliases, a->memref, b->memref);
    if (alias == PL_APART || !(a->is_written || b->is_written))
        return false;
    bool can_be_guarded = alias == PL_APART_IF_ARGS_ARE && m->aliases->grant_apart;
    m->model->needs_arguments_apart |= can_be_guarded;
    return !can_be_guarded;
}

static void find_arrays(Modeller *m)
{
    Memory *all = m->memories.data;
    PL_EACH (i, m->memories) {
        for (uint32_t j = 0; j < i; j++) {
            uint32_t kept = PL_MIN(all[i].leader, all[j].leader);
            uint32_t dropped = PL_MAX(all[i].leader, all[j].leader);
            if (kept == dropped || !may_overlap(m, &all[i], &all[j]))
                continue;
            for (uint32_t k = 0; k <= i; k++)
                all[k].leader = all[k].leader == dropped ? kept : all[k].leader;
            all[i].has_subscripts = all[j].has_subscripts = false;
        }
    }
    PL_EACH (i, m->memories) {
        all[i].array = all[i].leader == i ? add_array(m->model, all[i].memref, false)
                                          : all[all[i].leader].array;
        if (!all[i].memref)
            m->model->arrays.data[all[i].array].value = NULL;
    }
}

/* Sets and relations */

static bool is_parameter(const void *data, const PlValue *value)
{
    const Modeller *m = data;
    const PlOp *def = pl_value_def(value);
    return !is_in_run(m, value) ||
           (pl_model_is_floating(m->model, def) && pl_value_is_fixed(value, m->first));
}

static PlEncoder encode_runs(const Modeller *m, const PlOp *op)
{
    PlEncoder encoder = {.scope = m->first, .is_parameter = is_parameter, .data = m};
    pl_encode_domain(&encoder, op, pl_op_parent(m->first), 0);
    return encoder;
}

static PlForms encode_variables(PlEncoder *encoder, PlOps loops)
{
    PlForms forms = {0};
    PL_EACH (i, loops)
        PL_EXTEND(forms, pl_encode_values(encoder, pl_loop_variables(loops.data[i]), 0));
    return forms;
}

static isl_id *parameter_id(PlModel *model, PlValue *value)
{
    uint32_t at = 0;
    while (at < model->parameters.len && model->parameters.data[at] != value)
        at++;
    if (at == model->parameters.len)
        PL_PUSH(model->parameters, value);
    return isl_id_alloc(model->isl, pl_scratch_format("p%u", at), value);
}

/* From the runs of `statement` that `encoder` describes to `subscripts`. */
static isl_map *relation_of(PlModel *model, PlEncoder *encoder, PlStatement *statement,
                            PlForms subscripts)
{
    PlForms variables = encode_variables(encoder, statement->loops);
    PlValues parameters = encoder->parameters;
    PlForms outputs = pl_encode_values(encoder, parameters, 0);
    PL_EXTEND(outputs, variables);
    PL_EXTEND(outputs, subscripts);
    isl_map *map = isl_map_from_range(pl_system_image(model->isl, &encoder->system, outputs));
    map = isl_map_move_dims(map, isl_dim_param, 0, isl_dim_out, 0, parameters.len);
    map = isl_map_move_dims(map, isl_dim_in, 0, isl_dim_out, 0, variables.len);
    PL_EACH (i, parameters)
        map = isl_map_set_dim_id(map, isl_dim_param, i, parameter_id(model, parameters.data[i]));
    const char *name = pl_scratch_format("S%td", statement - model->statements.data);
    return isl_map_set_tuple_id(map, isl_dim_in, isl_id_alloc(model->isl, name, statement));
}

static void record(PlModel *model, PlModelAccess *access, isl_map *relation)
{
    isl_id *array = isl_id_copy(model->arrays.data[access->array].id);
    access->relation = relation = isl_map_set_tuple_id(relation, isl_dim_out, array);
    if (access->access.effects & PL_READS)
        model->reads = isl_union_map_add_map(model->reads, isl_map_copy(relation));
    if (pl_access_writes(&access->access))
        model->writes = isl_union_map_add_map(model->writes, isl_map_copy(relation));
    if (pl_access_writes(&access->access) && access->is_exact)
        model->must_writes = isl_union_map_add_map(model->must_writes, isl_map_copy(relation));
}

static void describe_access(Modeller *m, PlStatement *statement, PlModelAccess *access)
{
    const Memory *memory = &m->memories.data[access->array];
    bool is_located = memory->has_subscripts && access->access.map;
    PlEncoder encoder = encode_runs(m, access->access.op);
    PlForms subscripts =
        is_located ? pl_encode_element(&encoder, &access->access, 0) : (PlForms){0};
    isl_map *relation = relation_of(m->model, &encoder, statement, subscripts);
    if (memory->has_subscripts && !is_located)
        relation = isl_map_add_dims(relation, isl_dim_out, memory->memref->type->shape.len);
    access->array = memory->array;
    access->is_exact = is_located && access->access.is_certain && !encoder.is_relaxed;
    record(m->model, access, relation);
}

static void add_scalar_access(Modeller *m, PlStatement *statement, PlModelAccess access,
                              const PlStatement *definer)
{
    PlEncoder encoder = encode_runs(m, statement->ops.data[0]);
    PlForms subscripts = encode_variables(&encoder, definer->loops);
    record(m->model, &access, relation_of(m->model, &encoder, statement, subscripts));
    PL_PUSH(statement->accesses, access);
}

static void describe_scalar_uses(Modeller *m, PlStatement *statement, PlOp *user)
{
    for (uint32_t i = 0; i < user->num_operands; i++) {
        PlValue *value = pl_op_operand(user, i);
        PlOp *def = pl_value_def(value);
        PlStatement *definer = def ? pl_map_get(&m->owners, def) : NULL;
        if (!definer || definer == statement)
            continue;
        if (pl_type_is_memref(value->type))
            m->obstacle = def;
        uint32_t known = (uint32_t)(uintptr_t)pl_map_get(&m->scalars, value);
        uint32_t array = known ? known - 1 : add_array(m->model, value, true);
        PlModelAccess access = {{def, .effects = PL_WRITES}, array, .is_exact = true};
        if (!known) {
            pl_map_set(&m->scalars, value, (void *)(uintptr_t)(array + 1));
            add_scalar_access(m, definer, access, definer);
        }
        access.access = (PlAccess){user, .effects = PL_READS};
        add_scalar_access(m, statement, access, definer);
    }
}

static void describe_statement(Modeller *m, PlStatement *statement)
{
    PlModel *model = m->model;
    PlEncoder encoder = encode_runs(m, statement->ops.data[0]);
    statement->domain = isl_map_domain(relation_of(model, &encoder, statement, (PlForms){0}));
    model->domain = isl_union_set_add_set(model->domain, isl_set_copy(statement->domain));
    if (encoder.is_relaxed || !model->domain)
        m->obstacle = statement->ops.data[0];
    PL_EACH (i, statement->accesses)
        describe_access(m, statement, &statement->accesses.data[i]);
    PL_EACH (i, statement->ops)
        for (PlOp *root = statement->ops.data[i], *op = root; op; op = pl_op_next_nested(op, root))
            describe_scalar_uses(m, statement, op);
}

/* Puts a loop around the `count` statements of `body`. */
static isl_schedule *add_band(isl_schedule *body, const PlStatement *statements, uint32_t count,
                              uint32_t depth)
{
    isl_union_pw_aff *time = NULL;
    for (uint32_t i = 0; i < count; i++) {
        isl_local_space *space =
            isl_local_space_from_space(isl_set_get_space(statements[i].domain));
        isl_union_pw_aff *own =
            isl_union_pw_aff_from_pw_aff(isl_pw_aff_var_on_domain(space, isl_dim_set, depth));
        time = i ? isl_union_pw_aff_union_add(time, own) : own;
    }
    return isl_schedule_insert_partial_schedule(body,
                                                isl_multi_union_pw_aff_from_union_pw_aff(time));
}

/* The order of statements that share their first `depth` loops. */
static isl_schedule *schedule_of(const PlStatement *statements, uint32_t count, uint32_t depth)
{
    isl_schedule *whole = NULL;
    for (uint32_t start = 0, end; start < count; start = end) {
        const PlStatement *head = &statements[start];
        isl_schedule *part;
        end = start + 1;
        if (head->loops.len == depth) {
            part = isl_schedule_from_domain(isl_union_set_from_set(isl_set_copy(head->domain)));
        } else {
            while (end < count && statements[end].loops.len > depth &&
                   statements[end].loops.data[depth] == head->loops.data[depth])
                end++;
            part = add_band(schedule_of(head, end - start, depth + 1), head, end - start, depth);
        }
        whole = start ? isl_schedule_sequence(whole, part) : part;
    }
    return whole;
}

PlModel *pl_model_create(PlAliases *aliases, PlOp *first, PlOp *last, const PlOp **obstacle)
{
    PlModel *model = PL_SCRATCH(PlModel, 1);
    model->isl = pl_isl(aliases, ISL_OPERATIONS);
    model->domain = isl_union_set_empty_ctx(model->isl);
    model->reads = isl_union_map_empty_ctx(model->isl);
    model->writes = isl_union_map_empty_ctx(model->isl);
    model->must_writes = isl_union_map_empty_ctx(model->isl);

    Modeller m = {model, aliases, first, last};
    find_statements(&m, first, last->next, (PlOps){0});
    PlStatement *statements = model->statements.data;
    uint32_t count = model->statements.len;
    m.obstacle = count > MAX_STATEMENTS ? first : NULL;
    for (uint32_t i = 0; i < count && !m.obstacle; i++)
        find_accesses(&m, &statements[i]);
    find_arrays(&m);
    for (uint32_t i = 0; i < count && !m.obstacle; i++)
        describe_statement(&m, &statements[i]);
    pl_map_free(&m.owners);
    pl_map_free(&m.scalars);
    if (!m.obstacle)
        model->schedule = count ? schedule_of(statements, count, 0)
                                : isl_schedule_from_domain(isl_union_set_copy(model->domain));
    if (model->schedule && model->reads && model->writes && model->must_writes)
        return model;
    *obstacle = m.obstacle ?: first;
    pl_model_destroy(model);
    return NULL;
}

void pl_model_destroy(PlModel *model)
{
    if (!model)
        return;
    PL_EACH (i, model->statements) {
        const PlStatement *statement = &model->statements.data[i];
        isl_set_free(statement->domain);
        PL_EACH (j, statement->accesses)
            isl_map_free(statement->accesses.data[j].relation);
    }
    PL_EACH (i, model->arrays)
        isl_id_free(model->arrays.data[i].id);
    isl_union_set_free(model->domain);
    isl_union_map_free(model->reads);
    isl_union_map_free(model->writes);
    isl_union_map_free(model->must_writes);
    isl_schedule_free(model->schedule);
    pl_map_free(&model->floating);
}

static isl_union_map *ordered_pairs(const PlModel *model, isl_union_map *earlier,
                                    __isl_take isl_union_map *later)
{
    isl_union_access_info *info = isl_union_access_info_from_sink(later);
    info = isl_union_access_info_set_may_source(info, isl_union_map_copy(earlier));
    info = isl_union_access_info_set_schedule(info, isl_schedule_copy(model->schedule));
    isl_union_flow *flow = isl_union_access_info_compute_flow(info);
    isl_union_map *pairs = isl_union_flow_get_may_dependence(flow);
    isl_union_flow_free(flow);
    return pairs;
}

isl_union_map *pl_model_dependences(const PlModel *model)
{
    isl_union_map *all =
        isl_union_map_union(isl_union_map_copy(model->reads), isl_union_map_copy(model->writes));
    isl_union_map *after_writes = ordered_pairs(model, model->writes, all);
    isl_union_map *after_reads =
        ordered_pairs(model, model->reads, isl_union_map_copy(model->writes));
    return isl_union_map_coalesce(isl_union_map_union(after_writes, after_reads));
}
