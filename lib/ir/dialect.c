/* A context's dialects, and their rows as they are compiled on first use. */
#include "ir/context.h"
#include "ir/signature.h"

const PlDialectDef *pl_context_dialect(PlContext *ctx, uint32_t id)
{
    return id < PL_MAX_DIALECTS ? ctx->dialects[id] : NULL;
}

/* PL_DIALECT_UNKNOWN if there is no such dialect. */
static uint32_t dialect_id(const PlContext *ctx, PlStr name)
{
    for (uint32_t id = 1; id < PL_MAX_DIALECTS; id++)
        if (ctx->dialects[id] && pl_str_is(name, ctx->dialects[id]->name))
            return id;
    return PL_DIALECT_UNKNOWN;
}

const PlDialectDef *pl_context_find_dialect(PlContext *ctx, PlStr name)
{
    return ctx->dialects[dialect_id(ctx, name)];
}

static PlStatus check_rows(PlContext *ctx, const PlDialectDef *dialect)
{
    for (size_t i = 0; i < dialect->num_ops; i++) {
        const PlOpDef *row = dialect->ops ? &dialect->ops[i] : NULL;
        PlStr rest = pl_str(row && row->name ? row->name : "");
        if (!row || !pl_str_is(pl_str_split(&rest, '.'), dialect->name) || !rest.len)
            return pl_error(ctx, (PlLoc){0}, "the name of row %zu must start with '%s.'", i,
                            dialect->name);
        if (!row->signature)
            return pl_error(ctx, (PlLoc){0}, "'%s' has no signature", row->name);
    }
    return PL_OK;
}

PlStatus pl_context_add_dialect(PlContext *ctx, const PlDialectDef *dialect)
{
    if (!dialect->name || !*dialect->name)
        return pl_error(ctx, (PlLoc){0}, "a dialect needs a name");
    if (!dialect->id)
        PL_TRY(check_rows(ctx, dialect));
    if (dialect_id(ctx, pl_str(dialect->name)))
        return pl_error(ctx, (PlLoc){0}, "there is already a dialect '%s'", dialect->name);
    if (dialect->num_ops > PL_OPS_PER_DIALECT)
        return pl_error(ctx, (PlLoc){0}, "dialect '%s' has more than %d ops", dialect->name,
                        PL_OPS_PER_DIALECT);
    uint32_t id = dialect->id ?: PL_DIALECT_FIRST_USER;
    while (!dialect->id && pl_context_dialect(ctx, id))
        id++;
    if (id >= PL_MAX_DIALECTS || ctx->dialects[id])
        return pl_error(ctx, (PlLoc){0}, "no id is free for dialect '%s'", dialect->name);
    ctx->dialects[id] = dialect;
    ctx->op_rows[id] = pl_context_keep(ctx, dialect->num_ops * sizeof(PlOpInfo *));
    return PL_OK;
}

static bool has_name(const void *info, const void *name)
{
    return pl_str_eq(((const PlOpInfo *)info)->name, *(const PlStr *)name);
}

static const PlOpInfo *find_info(PlContext *ctx, PlStr name)
{
    return pl_table_find(&ctx->op_names, pl_hash_bytes(0, name.data, name.len), has_name, &name);
}

/* Call with `op_lock` held. A `kind` of 0 is an unregistered op. */
static const PlOpInfo *create_info(PlContext *ctx, PlStr name, PlOpKind kind)
{
    static const PlOpDef unregistered = {.name = ""};
    static const PlField properties = {
        .name = {"", 0}, .kind = PL_FIELD_PROPERTY, .arity = PL_OPTIONAL, .class_name = "any"};

    const PlDialectDef *dialect = ctx->dialects[kind / PL_OPS_PER_DIALECT];
    const PlOpDef *def = dialect ? &dialect->ops[kind % PL_OPS_PER_DIALECT] : &unregistered;
    PlOpInfo *info = pl_context_keep(ctx, sizeof *info);
    *info = (PlOpInfo){.ctx = ctx,
                       .name = pl_string_attr(ctx, name)->text,
                       .kind = kind,
                       .traits = def->traits,
                       .id = (uint32_t)ctx->op_names.len,
                       .def = def,
                       .dialect = dialect};
    if (!dialect)
        info->fields[PL_FIELD_PROPERTY] = (PlFields){&properties, 1};
    else if (pl_signature_compile(info) != PL_OK)
        return NULL;
    pl_table_insert(&ctx->op_names, pl_hash_bytes(0, name.data, name.len), info);
    return info;
}

const PlOpInfo *pl_op_info(PlContext *ctx, PlOpKind kind)
{
    const PlDialectDef *dialect = pl_context_dialect(ctx, kind / PL_OPS_PER_DIALECT);
    uint32_t row = kind % PL_OPS_PER_DIALECT;
    if (!dialect || row >= dialect->num_ops)
        return NULL;
    const PlOpInfo **slot = &ctx->op_rows[kind / PL_OPS_PER_DIALECT][row];
    const PlOpInfo *info = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (info)
        return info;
    pthread_mutex_lock(&ctx->op_lock);
    info = *slot ?: create_info(ctx, pl_str(dialect->ops[row].name), kind);
    __atomic_store_n(slot, info, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&ctx->op_lock);
    return info;
}

static PlOpKind search_rows(const PlContext *ctx, PlStr name)
{
    PlStr rest = name;
    uint32_t id = dialect_id(ctx, pl_str_split(&rest, '.'));
    for (uint32_t row = 0; id && row < ctx->dialects[id]->num_ops; row++)
        if (pl_str_is(name, ctx->dialects[id]->ops[row].name))
            return id * PL_OPS_PER_DIALECT + row;
    return 0;
}

const PlOpInfo *pl_op_info_named(PlContext *ctx, PlStr name)
{
    const PlOpInfo *info = find_info(ctx, name);
    if (info)
        return info;
    PlOpKind kind = search_rows(ctx, name);
    if (kind)
        return pl_op_info(ctx, kind);
    pthread_mutex_lock(&ctx->op_lock);
    info = find_info(ctx, name) ?: create_info(ctx, name, 0);
    pthread_mutex_unlock(&ctx->op_lock);
    return info;
}

PlOpKind pl_op_kind_named(PlContext *ctx, const char *name)
{
    const PlOpInfo *info = find_info(ctx, pl_str(name));
    return info ? info->kind : search_rows(ctx, pl_str(name));
}

bool pl_op_info_is_allowed(const PlOpInfo *info)
{
    if (info->dialect)
        return true;
    PlStr rest = info->name;
    const PlDialectDef *dialect = pl_context_find_dialect(info->ctx, pl_str_split(&rest, '.'));
    return info->ctx->settings.allow_unregistered && (!dialect || dialect->is_partial);
}

PlAttr *pl_enum_value_attr(PlContext *ctx, const PlEnumDef *def, int64_t value)
{
    return def->mnemonic ? pl_enum_attr(ctx, def, value)
                         : pl_int_attr(pl_int_type(ctx, def->int_width), value);
}

const PlEnumCase *pl_enum_find(const PlEnumDef *def, PlStr name)
{
    for (const PlEnumCase *known = def->cases; known->name; known++)
        if (pl_str_is(name, known->name))
            return known;
    return NULL;
}
