/* What the files of the linalg dialect share. */
#pragma once

#include "dialect/linalg/linalg.h"
#include "plumb/affine.h"
#include "plumb/parser.h"
#include "plumb/printer.h"
#include "plumb/text.h"

/* The cases of `elementwise_kind`, by number of operands. */
typedef enum PlFunction {
    PL_FN_EXP,
    PL_FN_LOG,
    PL_FN_ABS,
    PL_FN_CEIL,
    PL_FN_FLOOR,
    PL_FN_NEGF,
    PL_FN_RECIPROCAL,
    PL_FN_ROUND,
    PL_FN_SQRT,
    PL_FN_RSQRT,
    PL_FN_SQUARE,
    PL_FN_TANH,
    PL_FN_ERF,
    PL_FN_ADD,
    PL_FN_SUB,
    PL_FN_MUL,
    PL_FN_DIV,
    PL_FN_DIV_UNSIGNED,
    PL_FN_MAX,
    PL_FN_MIN,
    PL_FN_MAX_UNSIGNED,
    PL_FN_MIN_UNSIGNED,
    PL_FN_POWF,
    PL_FN_SELECT,
} PlFunction;

/* What a named op's body yields. Casts are to the type of `out`. */
typedef enum PlScalarBody {
    PL_SCALAR_FILL,     /* a */
    PL_SCALAR_COPY,     /* cast(a) */
    PL_SCALAR_FUNCTION, /* function(a, ...) */
    PL_SCALAR_PRODUCT,  /* out + cast(a) * cast(b), each less its zero point if it has one */
    PL_SCALAR_POOL,     /* function(out, cast(a)) */
    PL_SCALAR_RANDOM,
} PlScalarBody;

/* The `data` of a named op's row. */
typedef struct PlRecipe {
    PlScalarBody scalar;
    /* A letter for each loop, and the subscripts of each operand with commas between: "mnk" and
     * "mk,kn,mn". The n-th window `(hy)` is h * strides[n] + y * dilations[n]. Loops that the init
     * does not name are reductions. Without these, each operand is a scalar or has every loop. */
    const char *loops, *maps;
    PlFunction function;
} PlRecipe;

static inline const PlRecipe *pl_linalg_recipe(const PlOpInfo *info)
{
    return info->def->data;
}

/* What the body sees of an operand. */
static inline PlType *pl_linalg_element(PlType *type)
{
    return pl_type_is_array(type) ? type->element : type;
}

static inline PlInts pl_linalg_shape(PlType *type)
{
    return pl_type_is_array(type) ? type->shape : (PlInts){0};
}

extern const PlEnumDef pl_linalg_iterator_enum;
extern const PlPatternSet pl_linalg_patterns;

/* structured.c */
uint32_t pl_linalg_num_inputs(const PlOp *op);
uint32_t pl_linalg_num_windows(const PlRecipe *recipe);
/* The loops that the map of an init does not name are reductions. */
PlInts pl_linalg_iterators_for(PlAttr *init_map);
/* The maps that the row of a named op gives. `strides` and `dilations` may be NULL. */
PlAttrs pl_linalg_recipe_maps(const PlOpInfo *info, PlTypes operands, PlAttr *strides,
                              PlAttr *dilations);

/* bodies.c. `kind` and `cast` are those properties, or NULL. */
uint32_t pl_linalg_arity(const PlOpInfo *info, PlAttr *kind);
/* Fills a body that has its arguments, or reports why their types do not allow it. */
PlStatus pl_linalg_build_body(PlBuilder *builder, const PlOpInfo *info, PlAttr *kind, PlAttr *cast);

/* syntax.c */
PlStatus pl_linalg_parse_generic(PlParser *parser, PlOpState *state);
PlStatus pl_linalg_parse_named(PlParser *parser, PlOpState *state);
PlStatus pl_linalg_parse_with_payload(PlParser *parser, PlOpState *state);
PlStatus pl_linalg_parse_rearrangement(PlParser *parser, PlOpState *state);
void pl_linalg_print_generic(PlPrinter *printer, const PlOp *op);
void pl_linalg_print_named(PlPrinter *printer, const PlOp *op);
void pl_linalg_print_with_payload(PlPrinter *printer, const PlOp *op);
void pl_linalg_print_rearrangement(PlPrinter *printer, const PlOp *op);
extern const PlDirective pl_linalg_directives[];

/* verify.c */
PlStatus pl_linalg_verify_structured(const PlOp *op);
PlStatus pl_linalg_verify_yield(const PlOp *op);
PlStatus pl_linalg_verify_index(const PlOp *op);
PlStatus pl_linalg_verify_softmax(const PlOp *op);
PlStatus pl_linalg_verify_relayout(const PlOp *op);
PlStatus pl_linalg_verify_winograd(const PlOp *op);

/* A pack or an unpack. */
typedef struct PlRelayout {
    PlValue *plain, *packed, *padding;
    /* The dimension of `plain` that each outer dimension of `packed` counts, and that each inner
     * one is a tile of. */
    PlInts outer, inner;
    PlMixedList tiles;
} PlRelayout;

PlRelayout pl_linalg_relayout(const PlOp *op);
