/* MLIR's calling convention. A memref goes in as the fields of its descriptor, one argument each,
 * or as a bare pointer. Several results come back as one struct. */
#pragma once

#include "convert/llvm/descriptor.h"

typedef struct PlConvention {
    /* The function's source type. */
    PlType *source;
    bool is_bare;
    PlTypes inputs;
    /* How many of `inputs` each source input became. */
    PlInts input_counts;
    /* NULL if there is none. */
    PlType *result;
} PlConvention;

/* For a function of type `source`. `function`, if not NULL, may ask for bare pointers itself.
 * False, having declined, if there is no way to call it. */
bool pl_convention_for(PlConverter *cv, PlType *source, const PlOp *function, PlConvention *out);

/* The arguments that pass one converted value for each input. */
PlValues pl_convention_spread(PlConverter *cv, const PlConvention *convention, PlValues inputs);
/* The reverse. */
PlValues pl_convention_gather(PlConverter *cv, const PlConvention *convention, PlValues args);
/* What to return for one converted value for each result; NULL if there are none. */
PlValue *pl_convention_pack(PlConverter *cv, const PlConvention *convention, PlValues results);
/* The reverse, from the call that returns it, which is the lowering of `source`. */
PlValues pl_convention_unpack(PlConverter *cv, const PlConvention *convention, const PlOp *call,
                              const PlOp *source);

/* Adds the `_mlir_ciface_` twin of an llvm.func after it. If `function` has a body the twin calls
 * it, and otherwise it gets a body that calls the twin. */
void pl_build_c_interface(PlConverter *cv, const PlConvention *convention, PlOp *function);
