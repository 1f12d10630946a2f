/* Hooks and patterns that the memref and tensor dialects share, for ops of one name and meaning. */
#pragma once

#include "dialect/mixed.h"
#include "dialect/reassociation.h"
#include "plumb/rewrite.h"

/* What differs between the two. It is the `data` of each row that uses a function below. */
typedef struct PlShapedFamily {
    PlOpKind cast, dim, expand, collapse;
    /* Whether a cast may join two types, and whether `a` then states all that `b` does. */
    bool (*can_cast)(PlType *a, PlType *b);
    bool (*says_no_less)(PlType *a, PlType *b);
    /* Whether reshapes of this ranked type can be reshaped, and can be merged. */
    bool (*is_strided)(PlType *type);
    bool (*is_row_major)(PlType *type);
    PlType *(*expanded_type)(PlType *source, PlGroups groups, PlInts shape);
    /* NULL if there is none. */
    PlType *(*collapsed_type)(PlType *source, PlGroups groups);
    /* A size that the type or the defining op states; otherwise unknown, with no value. */
    PlMixed (*stated_size)(const PlValue *shaped, uint32_t dimension);
} PlShapedFamily;

extern const PlShapedFamily pl_memref_family, pl_tensor_family;

static inline const PlShapedFamily *pl_op_family(const PlOp *op)
{
    return op->info->def->data;
}

/* shaped.c */

/* The size of a dimension of a ranked value. It builds an op only if nothing states the size. */
PlMixed pl_build_size(PlBuilder *builder, const PlShapedFamily *family, PlValue *shaped,
                      uint32_t dimension);
PlMixedList pl_build_sizes(PlBuilder *builder, const PlShapedFamily *family, PlValue *shaped);
/* The entries of `sizes` for which `shape` is dynamic, as values. */
PlValues pl_build_dynamic_sizes(PlBuilder *builder, PlMixedList sizes, PlInts shape);
/* The source of `value`, if that is a cast from a type which says no less; else `value`. */
PlValue *pl_uncast(const PlShapedFamily *family, PlValue *value);
/* Replaces `op` by `value`, cast to the type that it had. */
bool pl_replace_with_cast(PlRewriter *rw, const PlShapedFamily *family, PlOp *op, PlValue *value);
/* Whether a slice takes every element of `shaped`. */
bool pl_slice_is_whole(const PlShapedFamily *family, PlSlice slice, const PlValue *shaped);

/* Checks that `given` operands are one for each dynamic dimension of the result. */
PlStatus pl_verify_dynamic_sizes(const PlOp *op, uint32_t given);
PlStatus pl_verify_subscripts(const PlOp *op, PlType *shaped, uint32_t given);
/* Checks that the result has the elements of the first operand. */
PlStatus pl_verify_same_element(const PlOp *op);
PlStatus pl_verify_slice_inside(const PlOp *op, PlSlice slice, PlInts shape);
/* The checks on shapes alone. */
PlStatus pl_verify_expansion(const PlOp *op);
PlStatus pl_verify_collapse(const PlOp *op);

bool pl_dim_exists(const PlOp *dim);
/* Yields `value` if it has the result's type. */
bool pl_fold_to_same_type(const PlOp *op, PlValue *value, PlFolded *results);
bool pl_fold_dim(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_fold_rank(const PlOp *op, PlAttr *const *constants, PlFolded *results);
/* A cast that changes nothing, or undoes another of its kind. */
bool pl_fold_idle_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results);
bool pl_fold_reassociation(const PlOp *op, PlAttr *const *constants, PlFolded *results);

/* reshapes.c */

PlGroups pl_op_groups(const PlOp *reshape);
PlMixedList pl_op_output_shape(const PlOp *expand);
/* These infer the result's type. A collapse gives NULL if it has none. */
PlValue *pl_build_collapse(PlBuilder *builder, const PlShapedFamily *family, PlValue *source,
                           PlGroups groups);
PlValue *pl_build_expansion(PlBuilder *builder, const PlShapedFamily *family, PlValue *source,
                            PlGroups groups, PlMixedList sizes);
/* All the patterns rooted at a collapse, and at an expansion. */
bool pl_simplify_collapse(PlRewriter *rw, PlOp *op);
bool pl_simplify_expansion(PlRewriter *rw, PlOp *op);
