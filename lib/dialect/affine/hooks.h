/* What the files of the affine dialect share. */
#pragma once

#include "dialect/affine/affine.h"
#include "plumb/parser.h"
#include "plumb/printer.h"
#include "plumb/rewrite.h"

/* Positions among the properties. */
enum { PL_AFFINE_FOR_STEP = 2, PL_AFFINE_FOR_SEGMENTS };
enum { PL_AFFINE_PARALLEL_GROUPS = 2, PL_AFFINE_PARALLEL_STEPS = 4, PL_AFFINE_PARALLEL_REDUCTIONS };

/* The attribute that holds one of a DMA op's maps. */
const char *pl_affine_dma_map_name(PlOpKind kind, uint32_t index);
/* A `tensor<Nxi32>` of how many results each has. */
PlAttr *pl_affine_groups_attr(PlContext *ctx, PlAppliedList bounds);
/* `[1, 2]`, as an array of attributes. */
PlAttr *pl_affine_i64_list_attr(PlContext *ctx, PlInts values);
int64_t pl_affine_group_size(PlAttr *groups, uint32_t index);
/* Whether one of the symbols is a value that is only a dimension, which affine.apply forbids. */
bool pl_affine_has_dim_as_symbol(PlApplied applied, const PlRegion *scope, PlMap *memo);
/* `kind`, or for a map with one result the op that suits it, for use in `block`. */
PlOpKind pl_affine_arithmetic_kind(PlOpKind kind, PlApplied applied, const PlBlock *block);

/* `#map(%d)[%s]`, for a map or a set as `kind` says, into the op's first property and operands. */
PlStatus pl_affine_parse_applied(PlParser *parser, PlOpState *state, PlAttrKind kind);
/* The operands alone, for a `map` that was read at `loc`. */
PlStatus pl_affine_parse_inputs(PlParser *parser, PlOpState *state, PlLoc loc, PlAttrKind kind,
                                PlAttr *map);
void pl_affine_print_applied(PlPrinter *printer, PlApplied applied);

PlStatus pl_affine_parse_arithmetic(PlParser *parser, PlOpState *state);
PlStatus pl_affine_parse_delinearize(PlParser *parser, PlOpState *state);
PlStatus pl_affine_parse_linearize(PlParser *parser, PlOpState *state);
PlStatus pl_affine_parse_for(PlParser *parser, PlOpState *state);
PlStatus pl_affine_parse_parallel(PlParser *parser, PlOpState *state);
PlStatus pl_affine_parse_if(PlParser *parser, PlOpState *state);
PlStatus pl_affine_parse_access(PlParser *parser, PlOpState *state);
PlStatus pl_affine_parse_prefetch(PlParser *parser, PlOpState *state);
PlStatus pl_affine_parse_dma(PlParser *parser, PlOpState *state);

void pl_affine_print_arithmetic(PlPrinter *printer, const PlOp *op);
void pl_affine_print_delinearize(PlPrinter *printer, const PlOp *op);
void pl_affine_print_linearize(PlPrinter *printer, const PlOp *op);
void pl_affine_print_for(PlPrinter *printer, const PlOp *op);
void pl_affine_print_parallel(PlPrinter *printer, const PlOp *op);
void pl_affine_print_if(PlPrinter *printer, const PlOp *op);
void pl_affine_print_access(PlPrinter *printer, const PlOp *op);
void pl_affine_print_prefetch(PlPrinter *printer, const PlOp *op);
void pl_affine_print_dma(PlPrinter *printer, const PlOp *op);

PlStatus pl_affine_verify_arithmetic(const PlOp *op);
PlStatus pl_affine_verify_basis(const PlOp *op);
PlStatus pl_affine_verify_for(const PlOp *op);
PlStatus pl_affine_verify_parallel(const PlOp *op);
PlStatus pl_affine_verify_if(const PlOp *op);
PlStatus pl_affine_verify_yield(const PlOp *op);
PlStatus pl_affine_verify_access(const PlOp *op);
PlStatus pl_affine_verify_prefetch(const PlOp *op);
PlStatus pl_affine_verify_dma(const PlOp *op);

bool pl_affine_fold_arithmetic(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_affine_fold_delinearize(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_affine_fold_linearize(const PlOp *op, PlAttr *const *constants, PlFolded *results);

extern const PlPatternSet pl_affine_map_patterns, pl_affine_basis_patterns;

bool pl_affine_subscripts(const PlOp *op, uint32_t operand, PlSubscripts *out);
void pl_affine_set_subscripts(PlOp *op, uint32_t operand, PlAttr *map, PlValues inputs);
