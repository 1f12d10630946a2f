/* The linalg dialect's table and its enums. */
#include "dialect/arith/arith.h"
#include "dialect/linalg/hooks.h"

// clang-format off
#define LINALG_ENUM(word, ...)                                                                     \
    {.name = word, .dialect = "linalg", .mnemonic = word,                                          \
     .cases = (const PlEnumCase[]){__VA_ARGS__, {0}}}
#define UNARY_CASES                                                                                \
    {"exp", PL_FN_EXP}, {"log", PL_FN_LOG}, {"abs", PL_FN_ABS}, {"ceil", PL_FN_CEIL},              \
    {"floor", PL_FN_FLOOR}, {"negf", PL_FN_NEGF}, {"reciprocal", PL_FN_RECIPROCAL},                \
    {"round", PL_FN_ROUND}, {"sqrt", PL_FN_SQRT}, {"rsqrt", PL_FN_RSQRT},                          \
    {"square", PL_FN_SQUARE}, {"tanh", PL_FN_TANH}, {"erf", PL_FN_ERF}
#define BINARY_CASES                                                                               \
    {"add", PL_FN_ADD}, {"sub", PL_FN_SUB}, {"mul", PL_FN_MUL}, {"div", PL_FN_DIV},                \
    {"div_unsigned", PL_FN_DIV_UNSIGNED}, {"max_signed", PL_FN_MAX}, {"min_signed", PL_FN_MIN},    \
    {"max_unsigned", PL_FN_MAX_UNSIGNED}, {"min_unsigned", PL_FN_MIN_UNSIGNED}, {"powf", PL_FN_POWF}
// clang-format on

const PlEnumDef pl_linalg_iterator_enum =
    LINALG_ENUM("iterator_type", {"parallel", PL_PARALLEL}, {"reduction", PL_REDUCTION});

static const PlEnumDef *const enums[] = {
    &pl_linalg_iterator_enum,
    &(const PlEnumDef)LINALG_ENUM("type_fn", {"cast_signed", 0}, {"cast_unsigned", 1}),
    &(const PlEnumDef)LINALG_ENUM("unary_fn", UNARY_CASES),
    &(const PlEnumDef)LINALG_ENUM("binary_fn", BINARY_CASES),
    &(const PlEnumDef)LINALG_ENUM("ternary_fn", {"select", PL_FN_SELECT}),
    &(const PlEnumDef)LINALG_ENUM("elementwise_kind", UNARY_CASES, BINARY_CASES,
                                  {"select", PL_FN_SELECT}),
    &(const PlEnumDef){
        .name = "fmr",
        .int_width = 32,
        .cases = (const PlEnumCase[]){{"F_2_3", 0}, {"F_4_3", 1}, {"F_2_5", 2}, {0}},
    },
    NULL,
};

static const char *name_argument(const PlOp *op, uint32_t index)
{
    if (index < pl_linalg_num_inputs(op))
        return "in";
    return op->kind == PL_LINALG_GENERIC ? "out" : "init";
}

static bool stays_in_place(const PlOp *op)
{
    return false;
}

static bool fold_index(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    const PlOp *parent = pl_op_parent(op);
    if (!parent || !pl_op_is_structured(parent))
        return false;
    PlStructured view = pl_structured(parent);
    results[0].constant = pl_index_attr(pl_op_context(op), 0);
    return pl_extent_size(pl_structured_extents(&view)[pl_op_props(op)[0]->value]) == 1;
}

#define OPERANDS "(inputs*: any @read, outputs*: shaped @read @write) "
#define SEGMENTS "operandSegmentSizes: i32_array] -> (result_tensors*: tensor) {region: block}"
#define MAPS "indexing_maps?: array<map>, "
#define CAST "cast?: type_fn, "
#define STEPS "strides?: elements, dilations?: elements, "
#define STRUCTURED                                                                                 \
    .traits = PL_NESTED_EFFECTS | PL_LOOP | PL_ALSO_ON_TENSORS,                                    \
    .verify = pl_linalg_verify_structured
#define TILING                                                                                     \
    "{outer_order(outer_dims_perm)} inner_dims_pos = {inner_dims_pos} "                            \
    "inner_tiles = {mixed(inner_tiles, static_inner_tiles)} into {dest} {attrs} : "                \
    "{source.type} -> {dest.type}"

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/linalg/ops.def"
#undef PL_OP
};

const PlDialectDef pl_linalg_dialect = {
    .name = "linalg",
    .id = PL_DIALECT_LINALG,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .enums = enums,
    .directives = pl_linalg_directives,
    .canonical_patterns = (const PlPatternSet *const[]){&pl_linalg_patterns, NULL},
    .build_constant = pl_arith_build_constant,
};
