/* Inputs, and the recipes that they are made from. */
#pragma once

#include "check/plan.h"
#include "plumb/fault.h"
#include "support/random.h"

typedef struct PlInput {
    PlArguments *arguments;
    /* For stand-ins. */
    uint64_t seed;
} PlInput;

typedef enum PlStyle {
    /* Positive, with square matrices diagonally dominant, so that solvers stay finite. */
    PL_STYLE_TAME,
    PL_STYLE_SIGNED,
    /* Integers that are valid subscripts, and floats near zero. */
    PL_STYLE_NARROW,
    /* A few small whole numbers, so that many are equal. */
    PL_STYLE_TIES,
    /* Of any magnitude. */
    PL_STYLE_SPREAD,
    /* Signed, with an edge value here and there. */
    PL_STYLE_SPRINKLED,
    PL_STYLE_EDGES,
    /* A few edge values that all arguments share. */
    PL_STYLE_PALETTE,
    /* Each argument has a style of its own. */
    PL_STYLE_MIXED,
    PL_STYLE_COUNT,
    /* The bits of all numbers, in order, spell `value_seed`. */
    PL_STYLE_COUNTED,
} PlStyle;

enum { PL_GROWABLE_SIZES = 32 };

/* Plain data, so that it outlives a child process. One plan and recipe give one input. */
typedef struct PlRecipe {
    uint64_t size_seed, layout_seed, value_seed;
    PlStyle style;
    /* Small related sizes and dense layouts, which are the most likely to be valid. */
    bool is_plain;
    bool overlaps;
    /* From 1, a step in trying each size at each constant, with the others small; otherwise 0. */
    uint64_t sweep;
    /* What faults have shown of the first sizes. */
    int32_t least[PL_GROWABLE_SIZES];
} PlRecipe;

/* Replaces `*input`, and reuses its memory where it can. False if there is no room. */
bool pl_input_make(const PlPlan *plan, const PlRecipe *recipe, PlInput *input);
/* The bits of all that varies in an input; INT64_MAX if shapes or layouts do. */
int64_t pl_input_bits(const PlPlan *plan);
int64_t pl_input_count(const PlInput *input);
bool pl_input_overlaps(const PlInput *input);

/* One value for each of the plan's sizes, in scratch memory. For an integer argument it is
 * PL_DYNAMIC if any value will do. */
PlInts pl_draw_sizes(const PlPlan *plan, const PlRecipe *recipe);
/* Enlarges a dimension of `input`, so that the access in `fault` may fit next time. `is_hasty`
 * takes a long step. False if none can grow. */
bool pl_recipe_grow(const PlPlan *plan, PlRecipe *recipe, const PlInput *input,
                    const PlFault *fault, bool is_hasty);

typedef struct PlFill {
    const PlPlan *plan;
    PlRandom random;
    uint64_t palette_seed;
    /* The least dimension among the arguments. */
    int64_t index_limit;
} PlFill;

void pl_fill_array(PlFill *fill, PlStyle style, PlArray *array);

static inline bool pl_one_in(PlRandom *random, uint64_t count)
{
    return pl_random_below(random, count) == 0;
}

#define PL_PICK(random, array) ((array)[pl_random_below(random, PL_COUNT(array))])
