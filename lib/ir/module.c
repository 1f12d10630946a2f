/* Modules, and the stores that hold their IR. */
#include "ir/context.h"
#include "ir/store.h"
#include "plumb/builder.h"
#include "support/poison.h"

#include <stdlib.h>

enum { OP_SIZE_STEP = 8, SMALLEST_OP = sizeof(PlOp) };

struct PlModule {
    PlStore *store;
    PlOp *op;
    PL_VEC(PlResource *) resources;
    /* From a key, as a string attribute, to a builtin blob. */
    PlMap blobs;
};

static void unlink_store(PlStore *store)
{
    if (!store->link)
        return;
    *store->link = store->next;
    if (store->next)
        store->next->link = store->link;
}

void pl_store_adopt(PlStore *parent, PlStore *store)
{
    if (store->parent == parent)
        return;
    pthread_mutex_lock(&store->ctx->lock);
    unlink_store(store);
    if (!parent->pack.is_lasting)
        parent->pack.is_lasting = true;
    store->parent = parent;
    store->next = parent->first_child;
    store->link = &parent->first_child;
    if (store->next)
        store->next->link = &store->next;
    parent->first_child = store;
    pthread_mutex_unlock(&store->ctx->lock);
}

PlStore *pl_store_create(PlStore *parent)
{
    PlStore *store = pl_alloc(1, sizeof *store);
    store->ctx = parent->ctx;
    pl_store_adopt(parent, store);
    return store;
}

static void free_stores(PlStore *store)
{
    for (PlStore *child = store->first_child, *next; child; child = next) {
        next = child->next;
        free_stores(child);
    }
    pl_pack_free(&store->pack);
    free(store);
}

void pl_store_destroy(PlStore *store)
{
    pthread_mutex_lock(&store->ctx->lock);
    unlink_store(store);
    pthread_mutex_unlock(&store->ctx->lock);
    free_stores(store);
}

PlIdLimits pl_store_limits(const PlStore *store)
{
    return store->limits;
}

PlOp *pl_store_alloc_op(PlStore *store, size_t bytes)
{
    size_t size_class = PL_MIN((bytes - SMALLEST_OP) / OP_SIZE_STEP, PL_OP_SIZE_CLASSES);
    PlOp *op = NULL;
    if (store->free_ops && size_class < PL_OP_SIZE_CLASSES && (op = store->free_ops[size_class]))
        store->free_ops[size_class] = op->next;
    else
        op = pl_pack_alloc(&store->pack, bytes);
    op->size_class = (uint16_t)size_class;
    return op;
}

void pl_store_free_op(PlOp *op)
{
#ifdef PLUMB_SANITIZE
    /* Reuse would hide a stale pointer. */
    PL_POISON(op, SMALLEST_OP + op->size_class * OP_SIZE_STEP);
#else
    PlStore *store = op->store;
    if (op->size_class == PL_OP_SIZE_CLASSES)
        return;
    if (!store->free_ops) {
        size_t bytes = PL_OP_SIZE_CLASSES * sizeof(PlOp *);
        store->free_ops = memset(pl_pack_alloc(&store->pack, bytes), 0, bytes);
    }
    op->next = store->free_ops[op->size_class];
    store->free_ops[op->size_class] = op;
#endif
}

static size_t store_weight(const PlStore *store)
{
    size_t weight = store->limits.ops;
    for (const PlStore *child = store->first_child; child; child = child->next)
        weight += store_weight(child);
    return weight;
}

size_t pl_op_weight(const PlOp *op)
{
    if (!pl_op_has(op, PL_ISOLATED) || !op->num_regions)
        return 1;
    return store_weight(pl_op_region(op, 0)->store);
}

void pl_op_prefetch(const PlOp *op)
{
    if (pl_op_has(op, PL_ISOLATED) && op->num_regions)
        pl_pack_prefetch(&pl_op_region(op, 0)->store->pack);
}

bool pl_op_holds_isolated(const PlOp *op)
{
    return op->num_regions && pl_op_region(op, 0)->store->first_child;
}

static PlModule *create_without_op(PlContext *ctx)
{
    PlModule *module = pl_alloc(1, sizeof *module);
    module->store = pl_alloc(1, sizeof(PlStore));
    module->store->ctx = ctx;
    module->store->module = module;
    return module;
}

PlModule *pl_module_create(PlContext *ctx)
{
    PlModule *module = create_without_op(ctx);
    PlOpSpec spec = {.info = pl_op_info_named(ctx, pl_str("builtin.module"))};
    module->op = pl_op_create(ctx, module->store, (PlLoc){0}, &spec);
    pl_region_add_block(pl_op_region(module->op, 0), (PlTypes){0}, (PlLoc){0});
    return module;
}

PlModule *pl_module_clone(const PlModule *module)
{
    PlModule *copy = create_without_op(pl_module_context(module));
    PlBuilder builder = {.ctx = copy->store->ctx, .block = pl_block_create(copy->store)};
    copy->op = pl_build_clone(&builder, module->op, NULL);
    pl_op_detach(copy->op);
    for (size_t i = 0; i < module->resources.len; i++)
        pl_module_add_resource(copy, module->resources.items[i]);
    return copy;
}

void pl_module_destroy(PlModule *module)
{
    if (!module)
        return;
    free_stores(module->store);
    pl_vec_free(&module->resources);
    pl_map_free(&module->blobs);
    free(module);
}

PlOp *pl_module_op(const PlModule *module)
{
    return module->op;
}

PlBlock *pl_module_body(const PlModule *module)
{
    return pl_op_body(module->op, 0);
}

PlContext *pl_module_context(const PlModule *module)
{
    return module->store->ctx;
}

void pl_module_promote(PlModule *module, PlOp *op)
{
    pl_op_detach(op);
    module->op = op;
}

PlModule *pl_op_module(const PlOp *op)
{
    const PlStore *store = op->store;
    while (store->parent)
        store = store->parent;
    return store->module;
}

void pl_module_add_resource(PlModule *module, const PlResource *resource)
{
    PlPack *pack = &module->store->pack;
    PlResource *copy = pl_pack_copy(pack, resource, sizeof *resource);
    PlStr *strings[] = {&copy->section, &copy->group, &copy->key, &copy->value};
    for (size_t i = 0; i < PL_COUNT(strings); i++)
        strings[i]->data = pl_pack_copy(pack, strings[i]->data, strings[i]->len);
    PL_VEC_PUSH(module->resources, copy);
    if (copy->alignment && pl_str_is(copy->section, "dialect_resources") &&
        pl_str_is(copy->group, "builtin"))
        pl_map_set(&module->blobs, pl_string_attr(module->store->ctx, copy->key), copy);
}

const PlResource *pl_module_resource_at(const PlModule *module, size_t index)
{
    return index < module->resources.len ? module->resources.items[index] : NULL;
}

const PlResource *pl_module_resource(const PlModule *module, PlStr key)
{
    return pl_map_get(&module->blobs, pl_string_attr(module->store->ctx, key));
}
