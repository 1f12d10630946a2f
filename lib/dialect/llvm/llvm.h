/* The llvm dialect: its op kinds, enums, types and builders. */
#pragma once

#include "dialect/op_table.h"
#include "plumb/builder.h"

enum {
    PL_FIRST_OP(LLVM),
#define PL_OP PL_OP_KIND
#include "dialect/llvm/ops.def"
#undef PL_OP
    PL_LLVM_END_OF_OPS
};

/* Enums, for pl_enum_value_attr(). The predicates are numbered as arith's are. */

extern const PlEnumDef pl_llvm_icmp_predicate, pl_llvm_fcmp_predicate, pl_llvm_fastmath,
    pl_llvm_overflow, pl_llvm_no_wrap, pl_llvm_ordering, pl_llvm_atomic_op, pl_llvm_linkage,
    pl_llvm_visibility, pl_llvm_unnamed_addr, pl_llvm_cconv, pl_llvm_tail_call;

typedef enum PlLlvmIcmp {
    PL_ICMP_EQ,
    PL_ICMP_NE,
    PL_ICMP_SLT,
    PL_ICMP_SLE,
    PL_ICMP_SGT,
    PL_ICMP_SGE,
    PL_ICMP_ULT,
    PL_ICMP_ULE,
    PL_ICMP_UGT,
    PL_ICMP_UGE,
} PlLlvmIcmp;

/* These bits differ from arith's. */
typedef enum PlLlvmFastMath {
    PL_LLVM_NNAN = 1 << 0,
    PL_LLVM_NINF = 1 << 1,
    PL_LLVM_NSZ = 1 << 2,
    PL_LLVM_ARCP = 1 << 3,
    PL_LLVM_CONTRACT = 1 << 4,
    PL_LLVM_AFN = 1 << 5,
    PL_LLVM_REASSOC = 1 << 6,
    PL_LLVM_FAST = (1 << 7) - 1,
} PlLlvmFastMath;

typedef enum PlLlvmOverflow { PL_LLVM_NSW = 1, PL_LLVM_NUW = 2 } PlLlvmOverflow;

typedef enum PlLlvmNoWrap { PL_GEP_NUSW = 2, PL_GEP_INBOUNDS = 3, PL_GEP_NUW = 4 } PlLlvmNoWrap;

enum { PL_LLVM_TO_NEAREST = 1, PL_LLVM_CURRENT_ROUNDING = 7 };

typedef enum PlLlvmOrdering {
    PL_ORDER_NOT_ATOMIC,
    PL_ORDER_UNORDERED,
    PL_ORDER_MONOTONIC,
    PL_ORDER_ACQUIRE = 4,
    PL_ORDER_RELEASE,
    PL_ORDER_ACQ_REL,
    PL_ORDER_SEQ_CST,
} PlLlvmOrdering;

typedef enum PlLlvmAtomicOp {
    PL_LLVM_RMW_XCHG,
    PL_LLVM_RMW_ADD,
    PL_LLVM_RMW_SUB,
    PL_LLVM_RMW_AND,
    PL_LLVM_RMW_NAND,
    PL_LLVM_RMW_OR,
    PL_LLVM_RMW_XOR,
    PL_LLVM_RMW_MAX,
    PL_LLVM_RMW_MIN,
    PL_LLVM_RMW_UMAX,
    PL_LLVM_RMW_UMIN,
    PL_LLVM_RMW_FADD,
    PL_LLVM_RMW_FSUB,
    PL_LLVM_RMW_FMAX,
    PL_LLVM_RMW_FMIN,
    PL_LLVM_RMW_UINC_WRAP,
    PL_LLVM_RMW_UDEC_WRAP,
    PL_LLVM_RMW_USUB_COND,
    PL_LLVM_RMW_USUB_SAT,
    PL_LLVM_RMW_FMAXIMUM,
    PL_LLVM_RMW_FMINIMUM,
} PlLlvmAtomicOp;

typedef enum PlLlvmLinkage {
    PL_LINKAGE_EXTERNAL,
    PL_LINKAGE_AVAILABLE_EXTERNALLY,
    PL_LINKAGE_LINKONCE,
    PL_LINKAGE_LINKONCE_ODR,
    PL_LINKAGE_WEAK,
    PL_LINKAGE_WEAK_ODR,
    PL_LINKAGE_APPENDING,
    PL_LINKAGE_INTERNAL,
    PL_LINKAGE_PRIVATE,
    PL_LINKAGE_EXTERN_WEAK,
    PL_LINKAGE_COMMON,
} PlLlvmLinkage;

/* Types. A pointer's `width` is its address space. A struct's members are its `inputs`, its `text`
 * is its name if it has one, and its `width` holds PlLlvmStructFlags. An array has an `element` and
 * a `shape` of one size. A function has `inputs`, `results` (none for void) and a `width` of 1 if
 * it is variadic. */

extern const PlParamDef pl_llvm_ptr_def, pl_llvm_struct_def, pl_llvm_array_def, pl_llvm_func_def,
    pl_llvm_void_def;

typedef enum PlLlvmStructFlags {
    PL_STRUCT_PACKED = 1 << 0,
    PL_STRUCT_NAMED = 1 << 1,
    PL_STRUCT_OPAQUE = 1 << 2,
    /* LLVM has no values of it, because of what it holds. An array's `width` may say so too. */
    PL_STRUCT_FOREIGN = 1 << 3,
} PlLlvmStructFlags;

PlType *pl_llvm_ptr_type(PlContext *ctx, uint32_t address_space);
PlType *pl_llvm_struct_type(PlContext *ctx, PlTypes members);
PlType *pl_llvm_array_type(PlType *element, int64_t count);
/* `result` is NULL or void for none. */
PlType *pl_llvm_func_type(PlContext *ctx, PlType *result, PlTypes inputs, bool is_variadic);
PlType *pl_llvm_void_type(PlContext *ctx);

static inline bool pl_llvm_is_ptr(PlType *type)
{
    return type->def == &pl_llvm_ptr_def;
}

static inline bool pl_llvm_is_aggregate(PlType *type)
{
    return type->def == &pl_llvm_struct_def || type->def == &pl_llvm_array_def;
}

static inline int64_t pl_llvm_member_count(PlType *aggregate)
{
    return aggregate->element ? aggregate->shape.data[0] : aggregate->inputs.len;
}

/* The type of an llvm.func or of what an llvm.mlir.global holds. */
static inline PlType *pl_llvm_symbol_type(const PlOp *symbol)
{
    return pl_op_props(symbol)[1]->type;
}

/* Lowerings and the sanitizer make lists of the lanes of a vector. */
enum { PL_LLVM_MAX_LANES = 1 << 18 };

/* Whether LLVM has values of this type. */
bool pl_llvm_is_value_type(PlType *type);
/* The lanes of a vector, or 1 for any other type. */
int64_t pl_llvm_lanes(PlType *type);
/* The type at `position` inside an aggregate, or NULL if there is none. */
PlType *pl_llvm_member_type(PlType *aggregate, PlInts position);

/* The operands of a call or an assume that are in no bundle. */
static inline PlSpan pl_llvm_call_operands(const PlOp *op)
{
    return pl_op_field_span(op, &op->info->fields[PL_FIELD_OPERAND].data[0]);
}

/* Records: attributes of the form `<key = value, ...>`. Their `items` are the values given, and
 * their `ints` say which entry each is for. */

typedef struct PlLlvmEntry {
    const char *key;
    enum { PL_ENTRY_BOOL, PL_ENTRY_INT, PL_ENTRY_WORD, PL_ENTRY_RECORD } kind;
    /* For a hint about a loop: the name of LLVM's metadata. */
    const char *metadata;
    const struct PlLlvmRecord *record;
    enum { PL_HINT_VALUE, PL_HINT_NEGATED, PL_HINT_IF_TRUE } form;
} PlLlvmEntry;

typedef struct PlLlvmRecord {
    PlParamDef def;
    /* Ends with an entry that has no key. */
    const PlLlvmEntry *entries;
} PlLlvmRecord;

extern const PlLlvmRecord pl_llvm_loop_annotation, pl_llvm_vscale_range;

static inline const PlLlvmEntry *pl_llvm_record_entry(PlAttr *record, uint32_t item)
{
    return &((const PlLlvmRecord *)record->def)->entries[record->ints.data[item]];
}

/* Builders. Binary ops, casts and most intrinsics need none: see pl_build_binary(). */

PlValue *pl_build_llvm_constant(PlBuilder *b, PlAttr *value, PlType *type);
/* An integer, or a vector of equal ones. */
PlValue *pl_build_llvm_int(PlBuilder *b, PlType *type, int64_t value);
PlValue *pl_build_llvm_poison(PlBuilder *b, PlType *type);
PlValue *pl_build_llvm_zero(PlBuilder *b, PlType *type);
/* Folds, so reading what was just inserted creates nothing. */
PlValue *pl_build_llvm_extractvalue(PlBuilder *b, PlValue *container, PlInts position);
PlValue *pl_build_llvm_insertvalue(PlBuilder *b, PlValue *container, PlValue *value,
                                   PlInts position);
/* A vector with `scalar` in every lane. */
PlValue *pl_build_llvm_splat(PlBuilder *b, PlType *vector, PlValue *scalar);
PlValue *pl_build_llvm_icmp(PlBuilder *b, PlLlvmIcmp predicate, PlValue *lhs, PlValue *rhs);
PlValue *pl_build_llvm_select(PlBuilder *b, PlValue *condition, PlValue *if_true,
                              PlValue *if_false);

/* In a getelementptr's constant indices: the next of its dynamic ones. */
#define PL_GEP_DYNAMIC INT32_MIN

/* `flags` are PlLlvmNoWrap bits. */
PlValue *pl_build_llvm_gep(PlBuilder *b, PlType *element, PlValue *base, PlInts indices,
                           PlValues dynamic, unsigned flags);
/* `&base[index]`. */
PlValue *pl_build_llvm_element_ptr(PlBuilder *b, PlType *element, PlValue *base, PlValue *index,
                                   unsigned flags);
/* An `alignment` of 0 is the type's own. */
PlValue *pl_build_llvm_alloca(PlBuilder *b, PlType *element, PlValue *count, int64_t alignment);
PlValue *pl_build_llvm_load(PlBuilder *b, PlType *type, PlValue *address, int64_t alignment);
PlOp *pl_build_llvm_store(PlBuilder *b, PlValue *value, PlValue *address, int64_t alignment);
void pl_build_llvm_memcpy(PlBuilder *b, PlValue *to, PlValue *from, PlValue *bytes);
/* `tag` may be NULL. Otherwise its claim about `about` holds too, as in "align"(pointer, bytes). */
void pl_build_llvm_assume(PlBuilder *b, PlValue *condition, const char *tag, PlValues about);

PlValue *pl_build_llvm_addressof(PlBuilder *b, PlStr name, uint32_t address_space);
/* Calls a function that is not variadic. `result` is NULL or void for none. */
PlOp *pl_build_llvm_call(PlBuilder *b, PlStr callee, PlType *result, PlValues args);
PlOp *pl_build_llvm_call_indirect(PlBuilder *b, PlValue *callee, PlType *result, PlValues args);
void pl_build_llvm_br(PlBuilder *b, PlBlock *target, PlValues args);
void pl_build_llvm_cond_br(PlBuilder *b, PlValue *condition, PlBlock *if_true, PlValues true_args,
                           PlBlock *if_false, PlValues false_args);

/* A declaration, until its region gets a block. */
PlOp *pl_build_llvm_func(PlBuilder *b, PlStr name, PlType *type, PlLlvmLinkage linkage);
/* Without a `value`, it is a declaration until its region gets a block. */
PlOp *pl_build_llvm_global(PlBuilder *b, PlStr name, PlType *type, PlLlvmLinkage linkage,
                           bool is_constant, PlAttr *value);
