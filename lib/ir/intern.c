/* Interning types, attributes and affine expressions. Finding one takes no lock. */
#include "ir/affine_summary.h"
#include "ir/context.h"
#include "ir/segments.h"

typedef void *Copy(PlContext *ctx, const void *key);

static void *intern(PlContext *ctx, PlTable *table, uint64_t hash, PlTableMatch *matches,
                    Copy *copy, const void *key)
{
    void *item = pl_table_find(table, hash, matches, key);
    if (item)
        return item;
    pthread_mutex_lock(&ctx->lock);
    item = pl_table_find(table, hash, matches, key);
    if (!item) {
        item = copy(ctx, key);
        pl_table_insert(table, hash, item);
    }
    pthread_mutex_unlock(&ctx->lock);
    return item;
}

#define LIST_BYTES(list) ((list).len * sizeof *(list).data)
#define HASH_LIST(hash, list)                                                                      \
    ((list).len ? pl_hash_bytes(hash, (list).data, LIST_BYTES(list)) : (hash))
#define KEEP_LIST(ctx, list)                                                                       \
    ((list).data =                                                                                 \
         (list).len ? pl_arena_copy(&(ctx)->arena, (list).data, LIST_BYTES(list)) : NULL,          \
     (list).cap = 0)

static PlStr keep_str(PlContext *ctx, PlStr str)
{
    return pl_str_of(str.len ? pl_arena_copy(&ctx->arena, str.data, str.len) : "", str.len);
}

static bool types_match(const void *item, const void *key)
{
    PlType *a = item, *b = key;
    return a->kind == b->kind && a->width == b->width && a->signedness == b->signedness &&
           a->float_kind == b->float_kind && a->element == b->element &&
           a->scalable == b->scalable && a->layout == b->layout && a->space == b->space &&
           a->def == b->def && PL_LIST_EQ(a->shape, b->shape) && PL_LIST_EQ(a->inputs, b->inputs) &&
           PL_LIST_EQ(a->results, b->results) && pl_str_eq(a->dialect, b->dialect) &&
           pl_str_eq(a->text, b->text);
}

static void *copy_type(PlContext *ctx, const void *key)
{
    struct PlTypeStorage *type = pl_arena_alloc(&ctx->arena, sizeof *type);
    *type = *(PlType *)key;
    type->ctx = ctx;
    type->id = (uint32_t)ctx->types.len;
    KEEP_LIST(ctx, type->shape);
    KEEP_LIST(ctx, type->inputs);
    KEEP_LIST(ctx, type->results);
    type->dialect = keep_str(ctx, type->dialect);
    type->text = keep_str(ctx, type->text);
    return type;
}

PlType *pl_type_get(PlContext *ctx, const struct PlTypeStorage *fields)
{
    uint64_t hash = pl_hash_pointer((uint64_t)fields->width << 32 | fields->kind, fields->element);
    hash = pl_hash_pointer(hash + fields->scalable, fields->layout);
    hash = pl_hash_pointer(hash + (uintptr_t)fields->def, fields->space);
    hash = HASH_LIST(hash, fields->shape);
    hash = HASH_LIST(hash, fields->inputs);
    hash = HASH_LIST(hash, fields->results);
    hash = HASH_LIST(hash, fields->text);
    if (pl_type_is_tensor(fields) && !pl_context_has_tensors(ctx))
        __atomic_store_n(&ctx->has_tensors, true, __ATOMIC_RELAXED);
    return intern(ctx, &ctx->types, hash, types_match, copy_type, fields);
}

bool pl_context_has_tensors(PlContext *ctx)
{
    return __atomic_load_n(&ctx->has_tensors, __ATOMIC_RELAXED);
}

static size_t wide_bytes(PlWide wide)
{
    return ((size_t)wide.width + 63) / 64 * 8;
}

static bool bits_match(PlWide a, PlWide b)
{
    return a.width == b.width &&
           (a.width <= 64 ? a.word == b.word : memcmp(a.words, b.words, wide_bytes(a)) == 0);
}

static bool attrs_match(const void *item, const void *key)
{
    PlAttr *a = item, *b = key;
    return a->kind == b->kind && a->type == b->type && a->value == b->value &&
           a->num_dims == b->num_dims && a->num_symbols == b->num_symbols &&
           a->enum_def == b->enum_def && a->def == b->def && bits_match(a->bits, b->bits) &&
           pl_str_eq(a->text, b->text) && pl_str_eq(a->dialect, b->dialect) &&
           PL_LIST_EQ(a->keys, b->keys) && PL_LIST_EQ(a->items, b->items) &&
           PL_LIST_EQ(a->ints, b->ints) && PL_LIST_EQ(a->exprs, b->exprs);
}

static void *copy_attr(PlContext *ctx, const void *key)
{
    struct PlAttrStorage *attr = pl_arena_alloc(&ctx->arena, sizeof *attr);
    *attr = *(PlAttr *)key;
    attr->ctx = ctx;
    attr->id = (uint32_t)ctx->attrs.len;
    if (attr->bits.width > 64)
        attr->bits.words = pl_arena_copy(&ctx->arena, attr->bits.words, wide_bytes(attr->bits));
    attr->text = keep_str(ctx, attr->text);
    attr->dialect = keep_str(ctx, attr->dialect);
    KEEP_LIST(ctx, attr->keys);
    KEEP_LIST(ctx, attr->items);
    KEEP_LIST(ctx, attr->ints);
    KEEP_LIST(ctx, attr->exprs);
    return attr;
}

PlAttr *pl_attr_get(PlContext *ctx, const struct PlAttrStorage *fields)
{
    uint64_t hash = (uint64_t)fields->num_dims << 40 ^ (uint64_t)fields->num_symbols << 16;
    hash = pl_hash_pointer(hash + fields->kind, fields->type);
    hash =
        fields->bits.width > 64
            ? pl_hash_bytes(hash, fields->bits.words, wide_bytes(fields->bits))
            : pl_hash_mix(hash, fields->bits.width ? fields->bits.word : (uint64_t)fields->value);
    hash = HASH_LIST(hash, fields->text);
    hash = HASH_LIST(hash, fields->keys);
    hash = HASH_LIST(hash, fields->items);
    hash = HASH_LIST(hash, fields->ints);
    hash = HASH_LIST(hash, fields->exprs);
    return intern(ctx, &ctx->attrs, hash, attrs_match, copy_attr, fields);
}

static bool exprs_match(const void *item, const void *key)
{
    PlExpr *a = item, *b = key;
    return a->kind == b->kind && a->value == b->value && a->lhs == b->lhs && a->rhs == b->rhs;
}

static void *copy_expr(PlContext *ctx, const void *key)
{
    struct PlExprStorage *expr = pl_arena_alloc(&ctx->arena, sizeof *expr);
    *expr = *(PlExpr *)key;
    expr->ctx = ctx;
    pl_expr_summarize(expr);
    return expr;
}

PlExpr *pl_expr_get(PlContext *ctx, PlExprKind kind, int64_t value, PlExpr *lhs, PlExpr *rhs)
{
    PlExpr key = {.kind = kind, .value = value, .lhs = lhs, .rhs = rhs};
    uint64_t hash = pl_hash_mix(pl_hash_pointer(kind, lhs), (uint64_t)value + (uintptr_t)rhs);
    return intern(ctx, &ctx->exprs, hash, exprs_match, copy_expr, &key);
}

typedef struct SegmentStarts {
    PlAttr *sizes;
    uint32_t at[];
} SegmentStarts;

static bool starts_match(const void *item, const void *sizes)
{
    return ((const SegmentStarts *)item)->sizes == sizes;
}

static void *add_up_sizes(PlContext *ctx, const void *key)
{
    PlAttr *sizes = key;
    SegmentStarts *starts =
        pl_arena_alloc(&ctx->arena, sizeof *starts + sizes->ints.len * sizeof *starts->at);
    starts->sizes = sizes;
    uint32_t total = 0;
    PL_EACH (i, sizes->ints) {
        starts->at[i] = total;
        total += (uint32_t)sizes->ints.data[i];
    }
    return starts;
}

PlSpan pl_segment_span(PlAttr *sizes, uint32_t index)
{
    PlContext *ctx = sizes->ctx;
    const SegmentStarts *starts = intern(ctx, &ctx->segment_starts, pl_hash_pointer(0, sizes),
                                         starts_match, add_up_sizes, sizes);
    return (PlSpan){starts->at[index], (uint32_t)sizes->ints.data[index]};
}
