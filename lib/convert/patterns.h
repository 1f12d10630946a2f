/* The pattern sets that make up --lower-to-llvm. Each includes all that its dialect needs. */
#pragma once

#include "plumb/convert.h"

/* Expansions into other source dialects. */
extern const PlConvertSet pl_lower_affine_patterns;
extern const PlConvertSet pl_linalg_to_loops_patterns;
extern const PlConvertSet pl_scf_to_cf_patterns;
extern const PlConvertSet pl_tir_expansions;
extern const PlConvertSet pl_bufferization_to_memref_patterns;
/* Leaves the core of the vector dialect, which docs/vectors.md lists. */
extern const PlConvertSet pl_vector_expansions;

/* These use the types and options of convert/llvm/lowering.h. */
extern const PlConvertSet pl_arith_to_llvm_patterns;
extern const PlConvertSet pl_cf_to_llvm_patterns;
extern const PlConvertSet pl_func_to_llvm_patterns;
extern const PlConvertSet pl_index_to_llvm_patterns;
extern const PlConvertSet pl_math_to_llvm_patterns;
extern const PlConvertSet pl_memref_to_llvm_patterns;
extern const PlConvertSet pl_ub_to_llvm_patterns;
extern const PlConvertSet pl_vector_to_llvm_patterns;

/* Listed after pl_math_to_llvm_patterns, so it gets the ops that those leave. */
extern const PlConvertSet pl_math_to_libm_patterns;

static inline bool pl_branches_or_declines(PlConverter *cv)
{
    return pl_convert_can_branch(cv) ||
           pl_convert_decline(cv, "the region around it cannot hold several blocks");
}

/* Hands a loop's hints for LLVM on to the loop or the back edge that it becomes. */
static inline void pl_keep_loop_annotation(PlOp *lowered, const PlOp *loop)
{
    if (loop->attrs)
        pl_op_set_attr(lowered, "loop_annotation", pl_op_attr(loop, "loop_annotation"));
}

#define PL_PATTERN_ROLLBACK_OPTION                                                                 \
    {"allow-pattern-rollback", PL_OPTION_BOOL, "true",                                             \
     .summary = "No effect: conversion works on a copy, and has nothing to roll back."}
