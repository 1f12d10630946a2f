/* Makes an input from a recipe: its shapes, layouts, overlaps and numbers. */
#include "check/input.h"

#include "exec/numbers.h"
#include "support/hash.h"

#include <stdlib.h>

enum { MOST_INDEX_LIMIT = 1 << 10, MOST_SPREAD_ELEMENTS = 1 << 18 };

/* Layouts */

static bool has_free_layout(PlType *type, PlInts *strides, int64_t *offset)
{
    return type->kind == PL_TYPE_MEMREF && type->layout &&
           pl_memref_strides(type, strides, offset) &&
           (pl_count_dynamic(*strides) || *offset == PL_DYNAMIC);
}

/* Each free stride steps over all that the others so far span, either way, so no two elements meet.
 * The exception is a stride of 0, which broadcasts what is only read. */
static PlInts draw_strides(PlRandom *random, PlInts shape, PlInts stated, bool is_read_only)
{
    PlInts strides = PL_ZEROS(PlInts, shape.len);
    int64_t span = 1;
    PL_EACH (dim, shape)
        if (stated.data[dim] != PL_DYNAMIC)
            span = pl_size_add(
                span, pl_size_mul(PL_MAX(shape.data[dim], 1) - 1, llabs(stated.data[dim])));
    bool is_column_major = pl_one_in(random, 3);
    PL_EACH (i, shape) {
        uint32_t dim = is_column_major ? i : shape.len - 1 - i;
        strides.data[dim] = stated.data[dim];
        if (stated.data[dim] != PL_DYNAMIC)
            continue;
        strides.data[dim] = pl_size_add(span, (int64_t)pl_random_below(random, 3));
        span = pl_size_mul(strides.data[dim], PL_MAX(shape.data[dim], 1));
        if (pl_one_in(random, 4))
            strides.data[dim] =
                pl_size_mul(strides.data[dim], is_read_only && pl_one_in(random, 2) ? 0 : -1);
    }
    return strides;
}

static void draw_layout(const PlPlan *plan, PlRandom *random, const PlParameter *parameter,
                        PlPlacement *placement)
{
    PlInts stated;
    int64_t offset;
    if (!has_free_layout(parameter->type, &stated, &offset) ||
        pl_shape_count(placement->shape) > MOST_SPREAD_ELEMENTS)
        return;
    if (pl_count_dynamic(stated) && !pl_one_in(random, 4))
        placement->strides =
            draw_strides(random, placement->shape, stated, parameter->is_read_only);
    if (offset == PL_DYNAMIC && !plan->needs_alignment && pl_one_in(random, 2))
        placement->offset = 1 + (int64_t)pl_random_below(random, 7);
}

/* The same place, a neighbouring element or row, or anywhere that the two still meet. */
static int64_t draw_shift(PlRandom *random, PlInts host, PlInts guest)
{
    bool is_backward = pl_one_in(random, 2);
    int64_t room = pl_shape_count(is_backward ? guest : host), shift = 0;
    int64_t row = host.len > 1 ? host.data[host.len - 1] : 2;
    uint64_t choice = pl_random_below(random, 6);
    if (choice == 1 || choice == 2)
        shift = 1 + (choice == 2 ? (int64_t)pl_random_below(random, 4) : 0);
    else if (choice == 3)
        shift = row + (int64_t)pl_random_below(random, 3) - 1;
    else if (choice == 4)
        shift = (int64_t)pl_random_below(random, PL_MAX(room, 1));
    else if (choice == 5)
        shift = pl_one_in(random, 2) ? room - 1 : 0;
    shift = shift > 0 && shift < room ? shift : 0;
    return is_backward ? -shift : shift;
}

/* One pair, or now and then a few, unless that could join two that have to stay apart. The plan
 * must have a pair that may share. */
static void draw_overlaps(const PlPlan *plan, PlRandom *random, PlPlacement *placements)
{
    do {
        uint32_t host = 0, guest = 0;
        while (host >= guest || !pl_plan_may_share(plan, host, guest)) {
            host = (uint32_t)pl_random_below(random, plan->parameters.len);
            guest = (uint32_t)pl_random_below(random, plan->parameters.len);
        }
        PlPlacement *placement = &placements[guest];
        placement->is_guest = true;
        placement->host = host;
        placement->shift = plan->needs_alignment
                               ? 0
                               : draw_shift(random, placements[host].shape, placement->shape);
    } while (!plan->keeps_pairs_apart && pl_one_in(random, 4));
}

static PlPlacement *draw_placements(const PlPlan *plan, const PlRecipe *recipe, PlInts sizes)
{
    PlPlacement *placements = PL_SCRATCH(PlPlacement, plan->parameters.len);
    PlRandom random = {recipe->layout_seed};
    PL_EACH (i, plan->parameters) {
        const PlParameter *parameter = &plan->parameters.data[i];
        if (parameter->pin) {
            placements[i] = parameter->pin->placement;
        } else if (pl_type_is_memref(parameter->type)) {
            uint32_t rank = parameter->sizes.len;
            if (parameter->has_any_rank)
                rank = pl_hash_mix(recipe->size_seed, i) % (rank + 1);
            placements[i].shape = PL_SLICE(sizes, parameter->sizes.start, rank);
            if (!recipe->is_plain)
                draw_layout(plan, &random, parameter, &placements[i]);
        }
    }
    if (recipe->overlaps)
        draw_overlaps(plan, &random, placements);
    return placements;
}

/* Numbers */

static bool is_free(const PlParameter *parameter)
{
    return !parameter->pin || !parameter->pin->values;
}

static void count_to(const PlPlan *plan, PlArguments *arguments, uint64_t bits)
{
    PL_EACH (i, plan->parameters) {
        PlNumbers numbers = pl_numbers_of(arguments->arrays[i]);
        uint32_t width = numbers.layout.number->width;
        for (int64_t at = 0; at < numbers.count && is_free(&plan->parameters.data[i]);
             at++, bits >>= width)
            pl_numbers_set(&numbers, at, pl_wide_from_uint(width, bits));
    }
}

static void draw_numbers(const PlPlan *plan, const PlRecipe *recipe, PlInts sizes,
                         PlArguments *arguments)
{
    PlFill fill = {
        plan, {recipe->value_seed}, pl_hash_mix(recipe->value_seed, 0), MOST_INDEX_LIMIT};
    PL_EACH (i, plan->parameters)
        PL_EACH (dim, arguments->placements[i].shape)
            fill.index_limit =
                PL_MIN(fill.index_limit, PL_MAX(arguments->placements[i].shape.data[dim], 1));
    PL_EACH (i, plan->parameters) {
        const PlParameter *parameter = &plan->parameters.data[i];
        PlStyle style = recipe->style;
        if (pl_type_is_int_or_index(parameter->type)) {
            int64_t value = sizes.data[parameter->sizes.start];
            if (value != PL_DYNAMIC) {
                pl_array_set(arguments->arrays[i], 0,
                             pl_wide_from_int(parameter->type->width, value));
                continue;
            }
        }
        /* A scalar is often what a program branches on, and there are few of them. */
        if (!pl_type_is_shaped(parameter->type) && !recipe->is_plain && style != PL_STYLE_PALETTE &&
            pl_one_in(&fill.random, 2))
            style = PL_STYLE_EDGES;
        pl_fill_array(&fill, style, arguments->arrays[i]);
    }
}

static void copy_pins(const PlPlan *plan, PlArguments *arguments)
{
    PL_EACH (i, plan->parameters)
        if (!is_free(&plan->parameters.data[i]))
            pl_array_copy(arguments->arrays[i], plan->parameters.data[i].pin->values);
}

bool pl_input_make(const PlPlan *plan, const PlRecipe *recipe, PlInput *input)
{
    PL_SCRATCH_SCOPE;
    bool is_counted = recipe->style == PL_STYLE_COUNTED;
    PlInts sizes = {0};
    if (!is_counted || !input->arguments || pl_input_overlaps(input)) {
        sizes = pl_draw_sizes(plan, recipe);
        const PlPlacement *placements = draw_placements(plan, recipe, sizes);
        if (!input->arguments || !pl_arguments_are_placed(input->arguments, placements)) {
            pl_arguments_destroy(input->arguments);
            input->arguments = pl_arguments_create(plan->type->inputs, placements);
        }
    }
    if (!input->arguments)
        return false;
    input->seed = recipe->value_seed % 1000;
    if (is_counted)
        count_to(plan, input->arguments, recipe->value_seed);
    else
        draw_numbers(plan, recipe, sizes, input->arguments);
    copy_pins(plan, input->arguments);
    return true;
}

int64_t pl_input_bits(const PlPlan *plan)
{
    PL_SCRATCH_SCOPE;
    int64_t bits = 0;
    PL_EACH (i, plan->parameters) {
        const PlParameter *parameter = &plan->parameters.data[i];
        PlType *type = parameter->type;
        PlInts strides;
        int64_t offset;
        if (!is_free(parameter))
            continue;
        bool has_symbols = type->layout && type->layout->num_symbols;
        if (!parameter->pin && (type->kind == PL_TYPE_UNRANKED_MEMREF || has_symbols ||
                                has_free_layout(type, &strides, &offset)))
            return INT64_MAX;
        PlElementLayout layout = pl_element_layout(pl_array_element_of(type));
        int64_t count =
            pl_shape_count(parameter->pin ? parameter->pin->placement.shape : parameter->shape);
        bits = pl_size_add(bits,
                           pl_size_mul(count, layout.rows * layout.lanes * layout.number->width));
    }
    return bits == PL_DYNAMIC ? INT64_MAX : bits;
}

int64_t pl_input_count(const PlInput *input)
{
    int64_t count = 0;
    PL_EACH (i, input->arguments->types)
        count += pl_array_count(input->arguments->arrays[i]);
    return count;
}

bool pl_input_overlaps(const PlInput *input)
{
    PL_EACH (i, input->arguments->types)
        if (input->arguments->placements[i].is_guest)
            return true;
    return false;
}
