/* What the files of the memref lowering share. */
#pragma once

#include "convert/memref/address.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"

extern const PlConvertSet pl_memref_access_patterns, pl_memref_allocation_patterns,
    pl_memref_copy_patterns, pl_memref_global_patterns, pl_memref_reshape_expansion,
    pl_memref_realloc_expansion, pl_memref_view_lowering;

/* Stack memory for what the memref `owner` refers to. It is taken once per call where that cannot
 * be observed, so that loops do not pile it up and LLVM can keep it in registers. */
PlValue *pl_memref_stack_slot(PlConverter *cv, const PlValue *owner, PlType *element,
                              PlValue *count, int64_t alignment);
/* Call before taking an scf.for apart: its allocas need last for only one turn. */
void pl_memref_note_turn_allocas(PlConverter *cv, const PlOp *loop);
/* pl_memref_stack_slot() for the descriptor of the unranked memref `owner`. */
PlValue *pl_memref_descriptor_slot(PlConverter *cv, const PlValue *owner, PlValue *rank);
/* `pointer` in the address space of `memref`. */
PlValue *pl_memref_pointer_in_space(PlConverter *cv, PlValue *pointer, PlType *memref);
/* Gives a static memref's or an allocation's descriptor, which has its pointers and sizes, the rest
 * of its fields. `symbols` are the sizes and then the layout's symbols, as source values. */
void pl_memref_lay_out(PlConverter *cv, PlType *type, PlDescriptor *fields, PlValues symbols);

/* Builds an `scf.for` from 0 to `count`, and moves the converter's builder into it. */
PlOp *pl_memref_begin_loop(PlConverter *cv, PlValue *count, PlValues inits);
/* Ends its body and moves the builder past it. */
void pl_memref_end_loop(PlConverter *cv, PlOp *loop, PlValues next);

static inline PlValue *pl_loop_argument(const PlOp *loop, uint32_t index)
{
    return pl_block_arg(pl_op_body(loop, 0), index);
}

static inline int64_t pl_stated_alignment(const PlOp *op)
{
    return pl_op_int_or_zero(op, "alignment");
}
