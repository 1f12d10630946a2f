/* Immutable sets of tensors: binary tries over their numbers, with 64 of them in each leaf.
 *
 * A set shares every node that it can with those that it was made from, and shared nodes are never
 * entered. So an operation costs in proportion to how its operands differ, not to their sizes. */
#include "transform/bufferize/private.h"

enum { LEAF_SPAN = 64 };

struct PlSetNode {
    PlTensorSet *halves[2];
    uint64_t bits;
};

/* How many numbers a whole set covers. */
static uint64_t whole_span(const PlBufferizer *b)
{
    return UINT64_C(1) << (64 - __builtin_clzll(b->limits.values | (LEAF_SPAN - 1)));
}

static PlTensorSet *half(PlTensorSet *set, bool side)
{
    return set ? set->halves[side] : NULL;
}

/* A node with these fields: `first` or else `second`, if one has them. */
static PlTensorSet *node(PlBufferizer *b, struct PlSetNode fields, PlTensorSet *first,
                         PlTensorSet *second)
{
    if (!fields.halves[0] && !fields.halves[1] && !fields.bits)
        return NULL;
    if (first && !memcmp(first, &fields, sizeof fields))
        return first;
    if (second && !memcmp(second, &fields, sizeof fields))
        return second;
    return pl_arena_copy(&b->arena, &fields, sizeof fields);
}

static PlTensorSet *with(PlBufferizer *b, PlTensorSet *set, uint64_t span, uint32_t number)
{
    struct PlSetNode fields = set ? *set : (struct PlSetNode){0};
    bool side = number & span / 2;
    if (span == LEAF_SPAN)
        fields.bits |= UINT64_C(1) << number % LEAF_SPAN;
    else
        fields.halves[side] = with(b, fields.halves[side], span / 2, number);
    return node(b, fields, set, NULL);
}

PlTensorSet *pl_tensor_set_with(PlBufferizer *b, PlTensorSet *set, uint32_t number)
{
    return with(b, set, whole_span(b), number);
}

static PlTensorSet *join(PlBufferizer *b, PlTensorSet *set, PlTensorSet *more, uint64_t span,
                         uint64_t limit)
{
    if (!more || more == set || !limit)
        return set;
    if (!set && limit >= span)
        return more;
    struct PlSetNode fields = set ? *set : (struct PlSetNode){0};
    if (span == LEAF_SPAN) {
        fields.bits |= limit < span ? more->bits & ((UINT64_C(1) << limit) - 1) : more->bits;
    } else {
        span /= 2;
        fields.halves[0] = join(b, fields.halves[0], more->halves[0], span, limit);
        fields.halves[1] =
            join(b, fields.halves[1], more->halves[1], span, limit - PL_MIN(limit, span));
    }
    return node(b, fields, set, more);
}

PlTensorSet *pl_tensor_set_join(PlBufferizer *b, PlTensorSet *set, PlTensorSet *more,
                                uint32_t limit)
{
    return join(b, set, more, whole_span(b), limit);
}

static void subtract(const PlBufferizer *b, PlTensorSet *set, PlTensorSet *other, uint64_t start,
                     uint64_t span, PlTensors *out)
{
    if (!set || set == other)
        return;
    subtract(b, set->halves[0], half(other, 0), start, span / 2, out);
    subtract(b, set->halves[1], half(other, 1), start + span / 2, span / 2, out);
    for (uint64_t bits = set->bits & ~(other ? other->bits : 0); bits; bits &= bits - 1)
        PL_PUSH(*out, b->numbered.items[start + __builtin_ctzll(bits)]);
}

PlTensors pl_tensor_set_less(const PlBufferizer *b, PlTensorSet *set, PlTensorSet *other)
{
    PlTensors rest = {0};
    subtract(b, set, other, 0, whole_span(b), &rest);
    return rest;
}
