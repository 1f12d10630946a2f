/* The vector dialect's table, its enums, and its words for signatures. */
#include "dialect/arith/arith.h"
#include "dialect/vector/hooks.h"

const PlEnumDef pl_vector_punctuation = {
    .name = "punctuation",
    .dialect = "vector",
    .mnemonic = "punctuation",
    .cases = (const PlEnumCase[]){{"no_punctuation", PL_PUNCTUATION_NONE},
                                  {"newline", PL_PUNCTUATION_NEWLINE},
                                  {"comma", PL_PUNCTUATION_COMMA},
                                  {"open", PL_PUNCTUATION_OPEN},
                                  {"close", PL_PUNCTUATION_CLOSE},
                                  {0}},
};

const PlEnumDef pl_vector_kind = {
    .name = "kind",
    .dialect = "vector",
    .mnemonic = "kind",
    .cases = (const PlEnumCase[]){{"add", PL_COMBINE_ADD},
                                  {"mul", PL_COMBINE_MUL},
                                  {"minui", PL_COMBINE_MINUI},
                                  {"minsi", PL_COMBINE_MINSI},
                                  {"minnumf", PL_COMBINE_MINNUMF},
                                  {"maxui", PL_COMBINE_MAXUI},
                                  {"maxsi", PL_COMBINE_MAXSI},
                                  {"maxnumf", PL_COMBINE_MAXNUMF},
                                  {"and", PL_COMBINE_AND},
                                  {"or", PL_COMBINE_OR},
                                  {"xor", PL_COMBINE_XOR},
                                  {"minimumf", PL_COMBINE_MINIMUMF},
                                  {"maximumf", PL_COMBINE_MAXIMUMF},
                                  {0}},
};

const PlEnumDef pl_vector_iterator = {
    .name = "iterator_type",
    .dialect = "vector",
    .mnemonic = "iterator_type",
    .cases = (const PlEnumCase[]){{"parallel", PL_VECTOR_ITER_PARALLEL},
                                  {"reduction", PL_VECTOR_ITER_REDUCTION},
                                  {0}},
};

static bool has_dims(PlType *type)
{
    return pl_type_is_vector(type) && type->shape.len;
}

static bool is_row(PlType *type)
{
    return pl_type_is_vector(type) && type->shape.len == 1;
}

static bool is_fixed(PlType *type)
{
    return pl_type_is_vector(type) && !type->scalable;
}

static bool is_mask(PlType *type)
{
    return has_dims(type) && pl_type_is_int(type->element, 1);
}

static bool holds_offsets(PlType *type)
{
    return has_dims(type) && pl_type_is_int_or_index(type->element);
}

static bool is_index_row(PlType *type)
{
    return is_row(type) && type->element->kind == PL_TYPE_INDEX;
}

static PlType *with_row_length(PlType *vector, int64_t length)
{
    PlInts shape = PL_SLICE(vector->shape, 0, PL_MAX(vector->shape.len, 1) - 1);
    PL_PUSH(shape, length);
    return pl_scalable_vector_type(shape, vector->scalable, vector->element);
}

static PlType *doubled(PlType *type)
{
    int64_t length = pl_size_mul(pl_row_length(type), 2);
    return pl_type_is_vector(type) && length != PL_DYNAMIC ? with_row_length(type, length) : NULL;
}

static PlType *halved(PlType *type)
{
    int64_t length = pl_row_length(type);
    return has_dims(type) && length % 2 == 0 ? with_row_length(type, length / 2) : NULL;
}

static const PlConstraint constraints[] = {
    {"nd_vector", "a vector of rank 1 or more", .accepts_type = has_dims},
    {"row", "a vector of rank 1", .accepts_type = is_row},
    {"fixed_vector", "a vector that is not scalable", .accepts_type = is_fixed},
    {"mask", "a vector of i1 of rank 1 or more", .accepts_type = is_mask},
    {"offsets", "a vector of integers of rank 1 or more", .accepts_type = holds_offsets},
    {"index_row", "a vector of index of rank 1", .accepts_type = is_index_row},
    {"doubled", .derive = doubled},
    {"halved", .derive = halved},
    {0},
};

#define ALIGNMENT " [alignment?: memref.alignment]"
#define PLAIN_PROPERTIES " [alignment?: memref.alignment, nontemporal?: bool = false]"
#define TRANSFER_PROPERTIES                                                                        \
    " [permutation_map: map, in_bounds: array<bool>, operandSegmentSizes: i32_array]"
#define MASKED_READ_SIGNATURE                                                                      \
    "(base: memref @read, indices*: index, mask: mask, pass_thru: nd_vector)" ALIGNMENT            \
    " -> (result: nd_vector)"
#define MASKED_READ_FORMAT                                                                         \
    "{base}[{indices}], {mask}, {pass_thru} {attrs} : {base.type}, {mask.type},"                   \
    " {pass_thru.type} into {result.type}"
#define MASKED_WRITE_SIGNATURE                                                                     \
    "(base: memref @write, indices*: index, mask: mask, valueToStore: nd_vector)" ALIGNMENT
#define MASKED_WRITE_FORMAT                                                                        \
    "{base}[{indices}], {mask}, {valueToStore} {attrs} : {base.type}, {mask.type},"                \
    " {valueToStore.type}"

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/vector/ops.def"
#undef PL_OP
};

const PlDialectDef pl_vector_dialect = {
    .name = "vector",
    .id = PL_DIALECT_VECTOR,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .enums = (const PlEnumDef *const[]){&pl_vector_punctuation, &pl_vector_kind,
                                        &pl_vector_iterator, NULL},
    .constraints = constraints,
    .canonical_patterns =
        (const PlPatternSet *const[]){&pl_vector_patterns, &pl_vector_memory_patterns, NULL},
    .build_constant = pl_arith_build_constant,
};
