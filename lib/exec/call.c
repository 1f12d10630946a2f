/* Calls a kernel's wrapper through libffi, and takes over the memrefs that it returns. */
#include "exec/call.h"

#include "exec/numbers.h"
#include "exec/raw_memref.h"
#include "exec/stand_in.h"
#include "plumb/text.h"
#include "support/c_locale.h"

#include <stdlib.h>

PlSubject pl_kernel_argument(const PlKernel *kernel, uint32_t index)
{
    const char *name = pl_scratch_format("argument %u of @%.*s", index, PL_FMT(kernel->name));
    return (PlSubject){name, kernel->loc};
}

static void *allocate_zeroed(PlCall *call, size_t count, size_t size)
{
    size_t bytes = PL_MAX(count * size, 1);
    return memset(pl_arena_alloc(&call->arena, bytes), 0, bytes);
}

static PlRawMemref *allocate_descriptor(PlCall *call, uint32_t rank)
{
    return allocate_zeroed(call, 1, pl_raw_memref_bytes(rank));
}

/* `allocated` stays NULL, so a kernel that frees or returns its argument takes nothing away. The
 * sanitizer only notes such a free. */
static void *describe(PlCall *call, const PlArray *array, PlType *type)
{
    uint32_t rank = array->shape.len;
    PlRawMemref *descriptor = allocate_descriptor(call, rank);
    pl_raw_memref_describe(descriptor, array);
    if (call->compiled->sanitized)
        descriptor->allocated = array->data;
    if (type->kind == PL_TYPE_MEMREF)
        return descriptor;
    return pl_arena_copy(&call->arena, &(PlRawUnranked){rank, descriptor}, sizeof(PlRawUnranked));
}

static PlStatus bind_argument(PlCall *call, uint32_t index, PlArray *array, ffi_type **passed)
{
    const PlKernel *kernel = &call->compiled->kernel;
    PlType *type = kernel->inputs.data[index];
    if (!pl_array_fits(array, type))
        return pl_subject_error(type->ctx, pl_kernel_argument(kernel, index),
                                "this array of %s with shape %s does not fit %s",
                                pl_type_text(array->element), pl_shape_text(array->shape),
                                pl_type_text(type));
    call->addresses[index] = pl_type_is_memref(type) ? describe(call, array, type) : array->data;
    int64_t low, high;
    if (pl_type_is_memref(type) && pl_array_byte_range(array, &low, &high))
        call->buffers[index] =
            (PlByteRange){(uintptr_t)array->data + low,
                          (uintptr_t)array->data + (pl_array_count(array) ? high : 0)};
    if (pl_direct_ffi_type(type)) {
        *passed = pl_direct_ffi_type(type);
        call->values[index] = array->data;
    }
    return PL_OK;
}

static PlStatus bind_result(PlCall *call, uint32_t index)
{
    const PlKernel *kernel = &call->compiled->kernel;
    PlType *type = kernel->results.data[index];
    void **address = &call->addresses[kernel->inputs.len + index];
    if (pl_type_is_memref(type)) {
        /* That is room for an unranked one too. */
        *address = allocate_descriptor(call, type->shape.len);
        return PL_OK;
    }
    call->results[index] = pl_array_create(type, (PlInts){0}, (PlSubject){"a result", kernel->loc});
    if (!call->results[index])
        return PL_FAILED;
    *address = call->results[index]->data;
    return PL_OK;
}

static PlStatus bind(PlCall *call, PlArray *const *arguments)
{
    PL_SCRATCH_SCOPE;
    const PlKernel *kernel = &call->compiled->kernel;
    uint32_t count = kernel->inputs.len + kernel->results.len;
    call->results = allocate_zeroed(call, kernel->results.len, sizeof(PlArray *));
    call->addresses = allocate_zeroed(call, count, sizeof(void *));
    call->values = allocate_zeroed(call, count, sizeof(void *));
    call->buffers = allocate_zeroed(call, kernel->inputs.len, sizeof(PlByteRange));
    ffi_type **types = allocate_zeroed(call, count, sizeof(ffi_type *));
    for (uint32_t i = 0; i < count; i++) {
        types[i] = &ffi_type_pointer;
        call->values[i] = &call->addresses[i];
    }
    PL_EACH (i, kernel->inputs)
        PL_TRY(bind_argument(call, i, arguments[i], &types[i]));
    PL_EACH (i, kernel->results)
        PL_TRY(bind_result(call, i));
    if (ffi_prep_cif(&call->cif, FFI_DEFAULT_ABI, count, &ffi_type_void, types) != FFI_OK)
        return pl_error(call->compiled->ctx, kernel->loc, "libffi cannot make this call");
    return PL_OK;
}

PlCall *pl_call_create(const PlKernel *kernel, PlArray *const *arguments)
{
    PlCall *call = pl_alloc(1, sizeof *call);
    call->compiled = (const PlCompiledKernel *)kernel;
    if (bind(call, arguments) == PL_OK)
        return call;
    pl_call_destroy(call);
    return NULL;
}

/* Whether a returned allocation is a new one, which nothing else of this call will free. */
static bool is_fresh(const PlCall *call, const char *allocation)
{
    const PlKernel *kernel = &call->compiled->kernel;
    PL_EACH (i, kernel->results)
        if (call->results[i] && allocation == call->results[i]->allocation)
            return false;
    return !call->compiled->sanitized && (uintptr_t)allocation != PL_GLOBAL_ALLOCATION;
}

static PlArray *adopt_memref(const PlCall *call, PlType *type, PlRawUnranked memref)
{
    PlArray fields = pl_raw_memref_view(type, memref);
    char *allocation = memref.descriptor->allocated;
    fields.allocation = is_fresh(call, allocation) ? allocation : NULL;
    return pl_array_adopt(&fields);
}

void pl_call_run(PlCall *call)
{
    PL_C_LOCALE_SCOPE;
    const PlKernel *kernel = &call->compiled->kernel;
    PL_EACH (i, kernel->results) {
        if (pl_type_is_memref(kernel->results.data[i])) {
            pl_array_destroy(call->results[i]);
            call->results[i] = NULL;
        }
    }
    pl_stand_ins_restart(call->compiled->stand_ins);
    if (!call->compiled->sanitized)
        ffi_call(&call->cif, call->compiled->wrapper, NULL, call->values);
    else if (!pl_sanitized_run(call))
        return;
    PL_EACH (i, kernel->results) {
        PlType *type = kernel->results.data[i];
        void *address = call->addresses[kernel->inputs.len + i];
        if (type->kind == PL_TYPE_MEMREF) {
            call->results[i] = adopt_memref(call, type, (PlRawUnranked){type->shape.len, address});
        } else if (type->kind == PL_TYPE_UNRANKED_MEMREF) {
            PlRawUnranked *unranked = address;
            call->results[i] = adopt_memref(call, type, *unranked);
            if (!call->compiled->sanitized)
                free(unranked->descriptor);
        }
    }
}

const PlArray *pl_call_result(const PlCall *call, uint32_t index)
{
    return call->results[index];
}

void pl_call_destroy(PlCall *call)
{
    if (!call)
        return;
    PL_EACH (i, call->compiled->kernel.results)
        pl_array_destroy(call->results[i]);
    pl_arena_free(&call->arena);
    free(call);
}
