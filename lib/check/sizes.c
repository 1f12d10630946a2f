/* Draws the dynamic sizes of an input, and enlarges those that prove too small. */
#include "check/input.h"
#include "support/hash.h"
#include "support/integer.h"

#include <stdlib.h>

enum {
    /* A size near a constant above this is drawn less often, as it costs more. */
    CHEAP_SIZE = 512,
    /* Smaller sizes come up often enough by chance. */
    LEAST_SWEPT_SIZE = 8,
    MOST_SWEPT_SIZE = 1 << 14,
    MOST_DRAWN_ELEMENTS = 1 << 17,
    MOST_GROWN_ELEMENTS = 1 << 20,
};

static int64_t notable_size(const PlPlan *plan, PlRandom *random)
{
    static const int64_t usual[] = {0,  0,  0,  1,  1,  7,  8,  9,  11, 12, 13,
                                    15, 16, 17, 23, 31, 32, 33, 37, 64, 67};
    static const int64_t rare[] = {100, 127, 128, 131, 256, 257, 1031};
    if (plan->integers.len && pl_one_in(random, 2)) {
        int64_t constant = plan->integers.data[pl_random_below(random, plan->integers.len)]->value;
        uint64_t size = pl_magnitude(constant);
        if (size > 1 && size < MOST_DRAWN_ELEMENTS &&
            pl_random_below(random, size) < CHEAP_SIZE * 4) {
            uint64_t multiple =
                size < CHEAP_SIZE && pl_one_in(random, 3) ? 2 + pl_random_below(random, 2) : 1;
            return (int64_t)(size * multiple + pl_random_below(random, 3)) - 1;
        }
    }
    return pl_one_in(random, 12) ? PL_PICK(random, rare) : PL_PICK(random, usual);
}

typedef enum Relation { AS_GUESSED, UNRELATED, ALL_EQUAL } Relation;

typedef struct Draw {
    const PlPlan *plan;
    PlRandom random;
    bool is_plain;
    Relation relation;
    /* One size in this many is notable. The others are small, which keeps deep nests quick. */
    uint64_t odds;
} Draw;

static int64_t draw_size(Draw *draw, int64_t ceiling)
{
    PlRandom *random = &draw->random;
    int64_t size = draw->is_plain                  ? 3 + (int64_t)pl_random_below(random, 5)
                   : pl_one_in(random, draw->odds) ? notable_size(draw->plan, random)
                                                   : 1 + (int64_t)pl_random_below(random, 6);
    if (ceiling >= MOST_DRAWN_ELEMENTS || (!draw->is_plain && pl_one_in(random, 4)))
        return size;
    /* It is what a static dimension can take, and a program may take that for granted. */
    int64_t below = (int64_t)pl_random_below(random, ceiling + 1);
    return pl_one_in(random, 4) ? ceiling : size > ceiling || pl_one_in(random, 2) ? below : size;
}

static void draw_all(Draw *draw, PlInts values)
{
    const PlSize *sizes = draw->plan->sizes.data;
    PlInts shared = PL_ZEROS(PlInts, values.len);
    PL_EACH (i, values)
        shared.data[i] =
            draw->relation == ALL_EQUAL && i ? shared.data[0] : draw_size(draw, sizes[i].ceiling);
    PL_EACH (i, values)
        if (sizes[i].fixed >= 0 && sizes[i].fixed <= MOST_GROWN_ELEMENTS &&
            draw->relation == AS_GUESSED)
            shared.data[sizes[i].leader] = sizes[i].fixed;
    PL_EACH (i, values)
        values.data[i] = sizes[i].fixed != PL_DYNAMIC
                             ? sizes[i].fixed
                             : shared.data[draw->relation == AS_GUESSED ? sizes[i].leader : i];
}

/* Sets one group of sizes to a constant or next to it. False once `step` is past the last. */
static bool sweep(Draw *draw, uint64_t step, PlInts values)
{
    static const int64_t distances[] = {1, 0, -1};
    const PlPlan *plan = draw->plan;
    const PlSize *sizes = plan->sizes.data;
    PlInts leaders = {0}, constants = {0};
    PL_EACH (i, plan->sizes)
        if (sizes[i].leader == i && sizes[i].fixed == PL_DYNAMIC && sizes[i].is_extent)
            PL_PUSH(leaders, i);
    for (uint32_t i = 0; leaders.len && i < plan->integers.len; i++) {
        int64_t value = plan->integers.data[i]->value;
        if (value >= -MOST_SWEPT_SIZE && value <= MOST_SWEPT_SIZE &&
            llabs(value) >= LEAST_SWEPT_SIZE)
            PL_PUSH(constants, llabs(value));
    }
    uint64_t pairs = (uint64_t)leaders.len * constants.len;
    if (step >= pairs * PL_COUNT(distances))
        return false;
    int64_t size = constants.data[step % pairs / leaders.len] + distances[step / pairs];
    PL_EACH (i, values) {
        uint32_t leader = sizes[i].leader;
        values.data[i] = sizes[i].fixed != PL_DYNAMIC ? sizes[i].fixed
                         : leader != i                ? values.data[leader]
                         : i == leaders.data[step % leaders.len]
                             ? size
                             : 1 + (int64_t)pl_random_below(&draw->random, 3);
    }
    return true;
}

static PlInts sizes_of(const PlParameter *parameter, PlInts values)
{
    return PL_SLICE(values, parameter->sizes.start, parameter->sizes.len);
}

static bool has_more_elements(PlInts shape, int64_t most)
{
    int64_t count = 1;
    PL_EACH (dim, shape)
        count = pl_size_mul(count, PL_MAX(shape.data[dim], 1));
    return count == PL_DYNAMIC || count > most;
}

/* Halves the largest size of a large argument wherever it occurs, which keeps relations. */
static void rein_in(const PlPlan *plan, const PlParameter *parameter, PlInts values)
{
    while (has_more_elements(sizes_of(parameter, values), MOST_DRAWN_ELEMENTS)) {
        int64_t largest = 0;
        for (uint32_t i = parameter->sizes.start; i < parameter->sizes.start + parameter->sizes.len;
             i++)
            if (plan->sizes.data[i].fixed == PL_DYNAMIC &&
                plan->sizes.data[plan->sizes.data[i].leader].fixed == PL_DYNAMIC)
                largest = PL_MAX(largest, values.data[i]);
        if (largest <= 2)
            return;
        PL_EACH (i, values)
            if (values.data[i] == largest && plan->sizes.data[i].fixed == PL_DYNAMIC)
                values.data[i] = (largest + 1) / 2;
    }
}

/* An integer that goes with a size may be a count, or a position below it. */
static int64_t vary_integer(Draw *draw, const PlSize *size, int64_t value)
{
    PlRandom *random = &draw->random;
    if (!size->is_extent || (!draw->is_plain && pl_one_in(random, 3)))
        return PL_DYNAMIC;
    if (!draw->is_plain && pl_one_in(random, 8))
        return -(int64_t)pl_random_below(random, 8);
    return pl_one_in(random, 3) ? (int64_t)pl_random_below(random, value) : value;
}

PlInts pl_draw_sizes(const PlPlan *plan, const PlRecipe *recipe)
{
    static const Relation relations[] = {AS_GUESSED, AS_GUESSED, AS_GUESSED,
                                         AS_GUESSED, UNRELATED,  ALL_EQUAL};
    static const uint64_t odds[] = {2, 3, 3, 3, 5, 5, 8, 8};
    Draw draw = {plan, {recipe->size_seed}, recipe->is_plain};
    draw.relation = recipe->is_plain ? AS_GUESSED : PL_PICK(&draw.random, relations);
    draw.odds = PL_PICK(&draw.random, odds);
    PlInts values = PL_ZEROS(PlInts, plan->sizes.len);
    if (!recipe->sweep || !sweep(&draw, recipe->sweep - 1, values))
        draw_all(&draw, values);
    PL_EACH (i, plan->parameters)
        if (pl_type_is_memref(plan->parameters.data[i].type))
            rein_in(plan, &plan->parameters.data[i], values);
    PL_EACH (i, values)
        if (i < PL_GROWABLE_SIZES && recipe->least[i])
            values.data[i] = PL_MAX(values.data[i], recipe->least[i]);
    PL_EACH (i, plan->parameters) {
        const PlParameter *parameter = &plan->parameters.data[i];
        uint32_t at = parameter->sizes.start;
        if (pl_type_is_int_or_index(parameter->type) && plan->sizes.data[at].fixed == PL_DYNAMIC)
            values.data[at] = vary_integer(&draw, &plan->sizes.data[at], values.data[at]);
    }
    return values;
}

/* Growing */

typedef struct Growth {
    uint32_t size;
    int32_t to;
} Growth;

typedef PL_LIST(Growth) Growths;

/* `wanted` is a size for each dimension, which counts where it is larger. */
static void add_growths(const PlPlan *plan, uint32_t index, PlInts shape, PlInts wanted,
                        Growths *growths)
{
    PL_EACH (dim, shape) {
        uint32_t size = plan->parameters.data[index].sizes.start + dim;
        PlInts grown = {0};
        PL_EXTEND(grown, shape);
        grown.data[dim] = wanted.data[dim];
        if (wanted.data[dim] > shape.data[dim] && size < PL_GROWABLE_SIZES &&
            plan->sizes.data[size].fixed == PL_DYNAMIC &&
            !has_more_elements(grown, MOST_GROWN_ELEMENTS))
            PL_PUSH(*growths, (Growth){size, (int32_t)wanted.data[dim]});
    }
}

bool pl_recipe_grow(const PlPlan *plan, PlRecipe *recipe, const PlInput *input,
                    const PlFault *fault, bool is_hasty)
{
    PL_SCRATCH_SCOPE;
    if (fault->kind != PL_FAULT_OUTSIDE_SHAPE && fault->kind != PL_FAULT_OUTSIDE_ALLOCATION)
        return false;
    PlInts faulty = {(int64_t *)fault->shape, PL_MIN(fault->rank, (uint32_t)PL_FAULT_MAX_RANK)};
    Growths aimed = {0}, blind = {0};
    bool is_in_argument = false;
    uint64_t hash = recipe->size_seed;
    PL_EACH (i, plan->parameters) {
        PlInts shape = input->arguments->placements[i].shape, wanted = PL_ZEROS(PlInts, shape.len);
        bool is_faulty = fault->kind == PL_FAULT_OUTSIDE_SHAPE && PL_LIST_EQ(shape, faulty);
        PL_EACH (dim, shape) {
            int64_t index = is_faulty ? fault->index[dim] : shape.data[dim];
            bool is_outside = index >= shape.data[dim];
            wanted.data[dim] =
                pl_size_add(pl_size_mul(index, is_outside && (is_hasty || !is_faulty) ? 2 : 1), 1);
            hash = pl_hash_mix(hash, shape.data[dim]);
        }
        is_in_argument |= is_faulty;
        add_growths(plan, i, shape, wanted, is_faulty ? &aimed : &blind);
    }
    Growths growths = is_in_argument ? aimed : blind;
    if (!growths.len)
        return false;
    /* One at a time, as another of the same shape may be what bounds the loop. */
    Growth growth = growths.data[hash % growths.len];
    recipe->least[growth.size] = growth.to;
    return true;
}
