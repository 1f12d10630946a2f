/* Memrefs as the llvm dialect sees them, for every lowering that accesses one.
 *
 * A layout without strides is stored as dialect/memref/storage.h says. Its descriptor keeps the
 * layout's symbols in place of the strides. If there are more, the rest follow the elements, from
 * the position that stands in place of the offset. */
#pragma once

#include "convert/llvm/descriptor.h"
#include "dialect/memref/layout.h"

/* The address of an element of a ranked memref of any layout. The arguments are source values.
 * Returns NULL, having failed the conversion, if the layout is too large to bound. */
PlValue *pl_llvm_element_address(PlConverter *cv, PlValue *memref, PlValues indices);
/* The address of the element whose indices are all zero. */
PlValue *pl_llvm_first_address(PlConverter *cv, PlValue *memref);
/* pl_memref_storage_map(), which fails the conversion where that gives NULL. */
PlAttr *pl_llvm_storage_map(PlConverter *cv, PlType *memref);
/* Where the layout symbols that do not fit in a descriptor are, from the first on. */
PlValue *pl_llvm_spilt_symbol(PlConverter *cv, PlType *memref, const PlDescriptor *fields,
                              uint32_t index);

PlIndexMath pl_llvm_index_math(PlConverter *cv);
/* What the descriptor of a strided memref holds. */
PlLayout pl_llvm_layout(const PlDescriptor *fields);
void pl_llvm_set_layout(PlConverter *cv, PlDescriptor *fields, PlLayout layout);
/* The strides of `map`'s one result, which is linear in its dims. `symbols` are source values. */
void pl_llvm_set_linear_layout(PlConverter *cv, PlDescriptor *fields, PlAttr *map,
                               PlValues symbols);
/* The sizes and the layout symbols of a memref, as source values. */
PlValues pl_llvm_storage_symbols(PlConverter *cv, PlType *memref, const PlDescriptor *fields);

/* Where the fields of an unranked memref's descriptor are. */
typedef struct PlUnranked {
    PlValue *rank, *allocated, *aligned, *offset, *sizes, *strides;
} PlUnranked;

/* `unranked` is a converted value of the source type `memref`. */
PlUnranked pl_llvm_unranked_fields(PlConverter *cv, PlType *memref, PlValue *unranked);
/* The two pointers of a source value, ranked or not. */
PlDescriptor pl_llvm_pointers(PlConverter *cv, PlValue *memref);
/* `array[index]`, in an array of index values. */
PlValue *pl_llvm_load_word(PlConverter *cv, PlValue *array, PlValue *index);
void pl_llvm_store_word(PlConverter *cv, PlValue *word, PlValue *array, PlValue *index);
