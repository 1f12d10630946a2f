/* The vector dialect: its op kinds, views of its ops, and builders. A row is a 1-D vector, or the
 * last dimension of another. Returned lists are in scratch memory. */
#pragma once

#include "dialect/mixed.h"
#include "dialect/op_table.h"
#include "support/lists.h"

enum {
    PL_FIRST_OP(VECTOR),
#define PL_OP PL_OP_KIND
#include "dialect/vector/ops.def"
#undef PL_OP
};

/* What vector.print writes after its operand. */
typedef enum PlPunctuation {
    PL_PUNCTUATION_NONE,
    PL_PUNCTUATION_NEWLINE,
    PL_PUNCTUATION_COMMA,
    PL_PUNCTUATION_OPEN,
    PL_PUNCTUATION_CLOSE,
} PlPunctuation;

/* How a reduction, a scan or a contraction combines two values. */
typedef enum PlCombiningKind {
    PL_COMBINE_ADD,
    PL_COMBINE_MUL,
    PL_COMBINE_MINUI,
    PL_COMBINE_MINSI,
    PL_COMBINE_MINNUMF,
    PL_COMBINE_MAXUI,
    PL_COMBINE_MAXSI,
    PL_COMBINE_MAXNUMF,
    PL_COMBINE_AND,
    PL_COMBINE_OR,
    PL_COMBINE_XOR,
    PL_COMBINE_MINIMUMF,
    PL_COMBINE_MAXIMUMF,
} PlCombiningKind;

/* The `iterator_types` of a contraction. */
typedef enum PlVectorIterator {
    PL_VECTOR_ITER_PARALLEL,
    PL_VECTOR_ITER_REDUCTION
} PlVectorIterator;

/* A position, or an entry of a shuffle's mask, that gives poison. */
enum { PL_POISON_LANE = -1 };

extern const PlEnumDef pl_vector_punctuation, pl_vector_kind, pl_vector_iterator;

/* Shapes */

static inline bool pl_type_is_vector(PlType *type)
{
    return type->kind == PL_TYPE_VECTOR;
}

static inline bool pl_dim_is_scalable(PlType *vector, uint64_t dim)
{
    return dim < 64 && (vector->scalable >> dim & 1);
}

/* The length of a vector's rows; 1 for a 0-D vector or a scalar. */
static inline int64_t pl_row_length(PlType *type)
{
    return type->shape.len ? type->shape.data[type->shape.len - 1] : 1;
}

/* The vector whose i-th dimension is dimension `dims[i]` of `vector`. */
PlType *pl_vector_with_dims(PlType *vector, PlInts dims);
/* What a position of `count` indices selects: a smaller vector or an element. */
PlType *pl_vector_part_type(PlType *vector, uint32_t count);
/* The same shape with i1 elements. */
PlType *pl_mask_type(PlType *vector);
/* The row-major index of a position, whose missing last entries are 0, and the reverse. */
int64_t pl_flat_index(PlInts shape, PlInts position);
PlInts pl_position_of(PlInts shape, int64_t index);
/* Steps to the next position in row-major order. After the last it is all zero, and this false. */
bool pl_next_position(PlInts position, PlInts shape);

/* Views */

/* The position of a vector.extract or vector.insert. */
PlMixedList pl_vector_position(const PlOp *op);
/* The integers of the array property `name`, such as a strided slice's offsets. */
PlInts pl_vector_int_array(const PlOp *op, const char *name);
/* For an op that only moves elements of fixed vectors, by no dynamic position: where each element
 * of a result comes from. It is an index into the first operand and then on into the second, or
 * PL_POISON_LANE. The caller bounds the result's size. */
PlInts pl_vector_origins(const PlOp *op, uint32_t result);
/* The vector.mask directly around `op`, or NULL. A pattern must leave a masked op alone. */
PlOp *pl_vector_masking_op(const PlOp *op);
/* The type of mask that a vector.mask around `op` takes; NULL if `op` cannot be masked. */
PlType *pl_vector_expected_mask(const PlOp *op);

typedef enum PlMaskState { PL_MASK_MIXED, PL_MASK_ALL_SET, PL_MASK_NONE_SET } PlMaskState;

/* What is certain about a mask. NULL is all set. */
PlMaskState pl_mask_state(const PlValue *mask);

/* Any of the ten ops that read or write memory. What an op lacks is NULL or empty. */
typedef struct PlVectorAccess {
    /* A memref; for transfers, gathers and scatters, perhaps a tensor. */
    PlValue *base;
    PlValues indices;
    /* The vector that is read or written, and for a write its value. */
    PlType *type;
    PlValue *stored;
    /* The op's own, not a vector.mask's. A transfer's has the type pl_transfer_mask_type(). */
    PlValue *mask;
    /* What lanes that are not read get: a vector, or for a transfer a scalar. */
    PlValue *pass_thru, *padding;
    /* What each lane of a gather or scatter adds to the last index. */
    PlValue *offsets;
    /* A transfer's permutation map, and a flag for each of its results. To build, they may be left
     * out for the last dimensions in order, and for none known to be in bounds. */
    PlAttr *map;
    PlInts in_bounds;
    PlAttr *alignment;
    bool is_nontemporal;
} PlVectorAccess;

static inline bool pl_is_vector_access(const PlOp *op)
{
    return op->kind >= PL_VECTOR_LOAD && op->kind <= PL_VECTOR_TRANSFER_WRITE;
}

static inline bool pl_is_transfer(const PlOp *op)
{
    return op->kind == PL_VECTOR_TRANSFER_READ || op->kind == PL_VECTOR_TRANSFER_WRITE;
}

PlVectorAccess pl_vector_access(const PlOp *op);
/* Whether a memref has strides, of which the last, if any, is 1. */
bool pl_memref_has_dense_rows(PlType *memref);
/* The map of a transfer that spells none; NULL if the ranks allow none. */
PlAttr *pl_transfer_default_map(PlType *base, PlType *vector);
/* The dimension of the base that each result of a transfer's map runs along; -1 for a broadcast. */
PlInts pl_transfer_dims(PlAttr *map);
/* The vector's dimensions that are no broadcast, in the order of the base's. */
PlInts pl_transfer_memory_order(PlAttr *map);
/* A transfer's mask has those dimensions, or one lane if there are none. */
PlType *pl_transfer_mask_type(PlType *vector, PlAttr *map);
/* Whether dimension `dim` of a transfer's vector is declared or known to stay inside the base. */
bool pl_transfer_dim_in_bounds(const PlVectorAccess *transfer, uint32_t dim);

/* A vector.contract. `dims[i][j]` is the loop that indexes dimension j of lhs, rhs or acc. */
typedef struct PlContraction {
    PlValue *operands[3];
    PlInts dims[3];
    /* For each loop: its size, and its PlVectorIterator. */
    PlInts sizes, iterators;
    PlCombiningKind kind;
} PlContraction;

PlContraction pl_vector_contraction(const PlOp *op);

/* The `kind` of a reduction, scan, outer product or contraction. */
PlCombiningKind pl_op_combining_kind(const PlOp *op);
/* The arith op that does `kind` on scalars or vectors of `type`; 0 if there is none. */
PlOpKind pl_combining_op(PlCombiningKind kind, PlType *type);
/* The kind that a binary arith op does. False if there is none. */
bool pl_combining_kind_of(PlOpKind op, PlCombiningKind *kind);
/* The scalar or splat of `type` that changes nothing with which it is combined. */
PlAttr *pl_combining_identity(PlCombiningKind kind, PlType *type);

/* Builders. Those that yield a value and touch no memory fold. */

/* `source` itself if it has `type`. */
PlValue *pl_build_vector_broadcast(PlBuilder *b, PlValue *source, PlType *type);
PlValue *pl_build_vector_extract(PlBuilder *b, PlValue *source, PlInts position);
PlValue *pl_build_vector_insert(PlBuilder *b, PlValue *part, PlValue *dest, PlInts position);
PlValue *pl_build_vector_extract_at(PlBuilder *b, PlValue *source, PlMixedList position);
PlValue *pl_build_vector_insert_at(PlBuilder *b, PlValue *part, PlValue *dest,
                                   PlMixedList position);
PlValue *pl_build_vector_extract_slice(PlBuilder *b, PlValue *source, PlInts offsets, PlInts sizes);
PlValue *pl_build_vector_shuffle(PlBuilder *b, PlValue *v1, PlValue *v2, PlInts mask);
PlValue *pl_build_vector_transpose(PlBuilder *b, PlValue *source, PlInts permutation);
PlValue *pl_build_vector_shape_cast(PlBuilder *b, PlValue *source, PlType *type);
PlValue *pl_build_vector_step(PlBuilder *b, int64_t lanes);
PlValue *pl_build_vector_create_mask(PlBuilder *b, PlInts shape, PlValues sizes);
PlValue *pl_build_vector_fma(PlBuilder *b, PlValue *lhs, PlValue *rhs, PlValue *acc);
/* `acc` may be NULL. `fastmath` holds PlFastMath bits. */
PlValue *pl_build_vector_reduction(PlBuilder *b, PlCombiningKind kind, PlValue *vector,
                                   PlValue *acc, uint32_t fastmath);
/* Ignores `sizes`. */
PlValue *pl_build_vector_contract(PlBuilder *b, const PlContraction *contraction);

/* Any access, transfers included. The fields that `kind` lacks are ignored. */
PlOp *pl_build_vector_access(PlBuilder *b, PlOpKind kind, const PlVectorAccess *access);
/* PL_BUILD_ACCESS(b, PL_VECTOR_MASKEDSTORE, .base = m, .indices = at, .mask = k, .stored = v) */
#define PL_BUILD_ACCESS(b, kind, ...)                                                              \
    pl_build_vector_access(b, kind, &(PlVectorAccess){__VA_ARGS__})
