/* What the lowerings to the llvm dialect share: options, types, and builders of common ops.
 *
 * index becomes an integer, signed and unsigned integers become signless, floats that LLVM lacks
 * become integers of their width, an n-D vector becomes arrays of 1-D vectors (a 0-D one has one
 * lane), a complex number a pair, a function a pointer, a memref a descriptor (descriptor.h). */
#pragma once

#include "convert/patterns.h"

/* A zeroed struct gives the defaults. */
typedef struct PlLLVMOptions {
    /* The width of index, or 0 for 64. */
    int64_t index_bits;
    /* Functions take and return a memref as one pointer. */
    bool bare_pointers;
    /* Allocate with aligned_alloc. */
    bool aligned_alloc;
    /* Allocate with _mlir_memref_to_llvm_alloc and its kin. */
    bool generic_alloc;
    /* A vector.reduction of floats may take any order. */
    bool reassociate_reductions;
    /* Keep unused ops that may trap, and say when a stack slot is used afresh. */
    bool is_for_sanitizer;
} PlLLVMOptions;

static inline const PlLLVMOptions *pl_llvm_options(const PlConverter *cv)
{
    return cv->options;
}

/* The body of a --convert-X-to-llvm pass. Whatever `patterns` emit, in any dialect, is lowered all
 * the way, so the steps work in any order. */
PlPassResult pl_llvm_step(PlOp *root, const PlConvertSet *patterns, PlLLVMOptions options);
/* The same for a pass whose options are pl_index_bitwidth_options. */
PlPassResult pl_llvm_index_step(const PlPassRun *run, PlOp *root, const PlConvertSet *patterns);

/* pl_lower_to_llvm() with `is_for_sanitizer`. */
PlPassResult pl_lower_for_sanitizer(PlOp *root, const PlConvertSet *more);

#define PL_INDEX_BITWIDTH_OPTION                                                                   \
    {.name = "index-bitwidth", .kind = PL_OPTION_INT, .summary = "The width of index; 0 for 64."}
extern const PlPassOption pl_index_bitwidth_options[];
/* That, and use-bare-ptr-memref-call-conv. */
extern const PlPassOption pl_calling_convention_options[];
/* The options of a pass that has those two. */
PlLLVMOptions pl_calling_convention_of(const PlPassRun *run);

/* Types */

/* The conversion's hook. Patterns call pl_convert_type(). */
bool pl_llvm_convert_type(PlConverter *cv, PlType *type, PlTypes *out);

/* The integer type that index becomes. */
PlType *pl_llvm_index_type(PlConverter *cv);
/* The pointer type for a memref's memory space, or NULL if that is no integer. */
PlType *pl_llvm_memref_pointer_type(PlConverter *cv, PlType *memref);

/* Values. All types and operands from here on are converted ones. */

/* A shared llvm.mlir.constant. */
PlValue *pl_llvm_constant(PlConverter *cv, PlAttr *value, PlType *type);
/* An integer, or a 1-D vector with it in each lane. */
PlValue *pl_llvm_int(PlConverter *cv, PlType *type, int64_t value);
PlValue *pl_llvm_index(PlConverter *cv, int64_t value);
PlValue *pl_llvm_poison(PlConverter *cv, PlType *type);
PlValue *pl_llvm_zero(PlConverter *cv, PlType *type);

/* Wrapping arithmetic on scalar integers. These fold constants, zeros and ones. */
PlValue *pl_llvm_add(PlConverter *cv, PlValue *lhs, PlValue *rhs);
PlValue *pl_llvm_mul(PlConverter *cv, PlValue *lhs, PlValue *rhs);
/* `sum + lhs * rhs`, with PlLlvmOverflow flags on both steps. */
PlValue *pl_llvm_add_product(PlConverter *cv, PlValue *sum, PlValue *lhs, PlValue *rhs,
                             unsigned flags);
/* Extends or truncates an integer, or a vector of them, if `type` has another width. */
PlValue *pl_llvm_resize(PlConverter *cv, PlValue *value, PlType *type, bool is_signed);

/* A member of nested structs and arrays. If it was inserted in sight, no op is built. */
PlValue *pl_llvm_extract(PlConverter *cv, PlValue *aggregate, PlInts position);
PlValue *pl_llvm_insert(PlConverter *cv, PlValue *aggregate, PlValue *member, PlInts position);
/* The struct or array of `type` that holds `members`. */
PlValue *pl_llvm_pack(PlConverter *cv, PlType *type, PlValues members);

/* The address `count` elements past `pointer`. */
PlValue *pl_llvm_advance(PlConverter *cv, PlValue *pointer, PlType *element, PlValue *count);
/* The bytes from one element of an array to the next, as an index. */
PlValue *pl_llvm_size_of(PlConverter *cv, PlType *element);
/* Room for `count` elements on the stack. */
PlValue *pl_llvm_alloca(PlConverter *cv, PlType *element, PlValue *count);
PlValue *pl_llvm_load(PlConverter *cv, PlType *type, PlValue *pointer);
void pl_llvm_store(PlConverter *cv, PlValue *value, PlValue *pointer);
void pl_llvm_memcpy(PlConverter *cv, PlValue *to, PlValue *from, PlValue *bytes);

/* Copies the attributes of `from` that are not properties. One named like one of `to` sets it. */
void pl_llvm_copy_attrs(PlOp *to, const PlOp *from);

/* Declares the external function `name` and calls it. `result` is NULL if it returns nothing, and
 * then so is the value returned. */
PlValue *pl_llvm_call_runtime(PlConverter *cv, const char *name, PlType *result, PlValues args);
/* The address of a constant global that holds `text` and a NUL. */
PlValue *pl_llvm_string(PlConverter *cv, PlStr text);
/* Heap memory from the allocator that the options choose. `bytes` is an index. */
PlValue *pl_llvm_malloc(PlConverter *cv, PlValue *bytes);
void pl_llvm_free(PlConverter *cv, PlValue *pointer);
