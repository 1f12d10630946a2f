/* The hooks that ops.def names, and what the files of this dialect share. */
#pragma once

#include "dialect/vector/vector.h"

PlStatus pl_vector_parse_to_elements(PlParser *parser, PlOpState *state);
PlStatus pl_vector_parse_shuffle(PlParser *parser, PlOpState *state);
PlStatus pl_vector_parse_outerproduct(PlParser *parser, PlOpState *state);
PlStatus pl_vector_parse_contract(PlParser *parser, PlOpState *state);
PlStatus pl_vector_parse_transfer(PlParser *parser, PlOpState *state);
PlStatus pl_vector_parse_mask(PlParser *parser, PlOpState *state);
PlStatus pl_vector_parse_print(PlParser *parser, PlOpState *state);

void pl_vector_print_to_elements(PlPrinter *printer, const PlOp *op);
void pl_vector_print_shuffle(PlPrinter *printer, const PlOp *op);
void pl_vector_print_outerproduct(PlPrinter *printer, const PlOp *op);
void pl_vector_print_contract(PlPrinter *printer, const PlOp *op);
void pl_vector_print_transfer(PlPrinter *printer, const PlOp *op);
void pl_vector_print_mask(PlPrinter *printer, const PlOp *op);
void pl_vector_print_print(PlPrinter *printer, const PlOp *op);

PlStatus pl_vector_verify_broadcast(const PlOp *op);
PlStatus pl_vector_verify_elements(const PlOp *op);
PlStatus pl_vector_verify_constant_mask(const PlOp *op);
PlStatus pl_vector_verify_create_mask(const PlOp *op);
PlStatus pl_vector_verify_extract(const PlOp *op);
PlStatus pl_vector_verify_insert(const PlOp *op);
PlStatus pl_vector_verify_extract_slice(const PlOp *op);
PlStatus pl_vector_verify_insert_slice(const PlOp *op);
PlStatus pl_vector_verify_shuffle(const PlOp *op);
PlStatus pl_vector_verify_transpose(const PlOp *op);
PlStatus pl_vector_verify_shape_cast(const PlOp *op);
PlStatus pl_vector_verify_bitcast(const PlOp *op);
PlStatus pl_vector_verify_reduction(const PlOp *op);
PlStatus pl_vector_verify_multi_reduction(const PlOp *op);
PlStatus pl_vector_verify_scan(const PlOp *op);
PlStatus pl_vector_verify_outerproduct(const PlOp *op);
PlStatus pl_vector_verify_contract(const PlOp *op);
PlStatus pl_vector_verify_access(const PlOp *op);
PlStatus pl_vector_verify_transfer(const PlOp *op);
PlStatus pl_vector_verify_type_cast(const PlOp *op);
PlStatus pl_vector_verify_mask(const PlOp *op);
PlStatus pl_vector_verify_scalable_part(const PlOp *op);
PlStatus pl_vector_verify_print(const PlOp *op);

bool pl_vector_fold_move(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_vector_fold_from_elements(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_vector_fold_to_elements(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_vector_fold_constant_mask(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_vector_fold_extract(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_vector_fold_insert(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_vector_fold_bitcast(const PlOp *op, PlAttr *const *constants, PlFolded *results);

extern const PlPatternSet pl_vector_patterns, pl_vector_memory_patterns;

/* The result of an op on vectors of these types; NULL if there is none. */
PlType *pl_shuffled_type(PlType *v1, uint32_t count);
PlType *pl_outer_product_type(PlType *lhs, PlType *rhs);
/* The source of an extract, before the inserts that are elsewhere unless those are very many. */
PlValue *pl_vector_skip_inserts(const PlOp *extract);
