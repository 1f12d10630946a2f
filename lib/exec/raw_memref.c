#include "exec/raw_memref.h"

#include "dialect/memref/storage.h"

void pl_raw_memref_describe(PlRawMemref *descriptor, const PlArray *array)
{
    descriptor->aligned = array->data;
    descriptor->offset = array->offset;
    PL_EACH (dim, array->shape) {
        descriptor->dims[dim] = array->shape.data[dim];
        descriptor->dims[array->shape.len + dim] = array->strides.data[dim];
    }
}

PlRawUnranked pl_raw_memref_at(PlType *type, void *address)
{
    return type->kind == PL_TYPE_MEMREF ? (PlRawUnranked){type->shape.len, address}
                                        : *(PlRawUnranked *)address;
}

/* What the type states wins, as compiled code may leave those fields unset. */
static void prefer_stated(PlInts values, PlInts stated)
{
    PL_EACH (i, stated)
        if (stated.data[i] != PL_DYNAMIC)
            values.data[i] = stated.data[i];
}

PlArray pl_raw_memref_view(PlType *type, PlRawUnranked memref)
{
    PL_SCRATCH_SCOPE;
    PlRawMemref *descriptor = memref.descriptor;
    PlArray fields = {.element = type->element,
                      .shape = {descriptor->dims, memref.rank},
                      .strides = {descriptor->dims + memref.rank, memref.rank},
                      .offset = descriptor->offset};
    prefer_stated(fields.shape, type->shape);
    PlInts stated;
    int64_t offset;
    if (type->kind == PL_TYPE_MEMREF && pl_memref_strides(type, &stated, &offset)) {
        prefer_stated(fields.strides, stated);
        fields.offset = offset == PL_DYNAMIC ? fields.offset : offset;
    } else if (type->kind == PL_TYPE_MEMREF) {
        fields.map = pl_memref_storage_map(type);
    }
    fields.data = descriptor->aligned;
    return fields;
}
