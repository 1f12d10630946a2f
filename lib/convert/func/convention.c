/* Passing values into and out of lowered functions. */
#include "convert/func/convention.h"

#include "convert/memref/parts.h"
#include "dialect/llvm/llvm.h"
#include "plumb/text.h"

static bool has_static_layout(PlType *memref)
{
    PlInts strides;
    int64_t offset;
    return memref->kind == PL_TYPE_MEMREF && pl_type_has_static_shape(memref) &&
           pl_memref_strides(memref, &strides, &offset) && offset != PL_DYNAMIC &&
           pl_count_dynamic(strides) == 0;
}

/* The one type in which a value of `type` can cross a call, or NULL, having declined. */
static PlType *passed_type(PlConverter *cv, const PlConvention *convention, PlType *type)
{
    PlTypes converted = {0};
    if (!pl_convert_types(cv, PL_TYPES(type), &converted))
        return NULL;
    if (!convention->is_bare || !pl_type_is_memref(type))
        return converted.data[0];
    if (has_static_layout(type))
        return pl_llvm_memref_pointer_type(cv, type);
    pl_convert_decline(
        cv, pl_scratch_format("a bare pointer cannot stand for '%s'", pl_type_text(type)));
    return NULL;
}

static bool is_spread(const PlConvention *convention, PlType *type)
{
    return pl_type_is_memref(type) && !convention->is_bare;
}

static void add_field_types(PlTypes *types, PlType *descriptor)
{
    PL_EACH (i, descriptor->inputs) {
        PlType *member = descriptor->inputs.data[i];
        bool is_array = pl_llvm_is_aggregate(member);
        for (int64_t left = is_array ? member->shape.data[0] : 1; left > 0; left--)
            PL_PUSH(*types, is_array ? member->element : member);
    }
}

bool pl_convention_for(PlConverter *cv, PlType *source, const PlOp *function, PlConvention *out)
{
    *out = (PlConvention){
        .source = source,
        .is_bare = pl_llvm_options(cv)->bare_pointers ||
                   (function && pl_dict_find(function->attrs, pl_str("llvm.bareptr"))),
    };
    PL_EACH (i, source->inputs) {
        PlType *type = passed_type(cv, out, source->inputs.data[i]);
        if (!type)
            return false;
        uint32_t before = out->inputs.len;
        if (is_spread(out, source->inputs.data[i]))
            add_field_types(&out->inputs, type);
        else
            PL_PUSH(out->inputs, type);
        PL_PUSH(out->input_counts, out->inputs.len - before);
    }

    PlTypes results = {0};
    PL_EACH (i, source->results) {
        out->result = passed_type(cv, out, source->results.data[i]);
        if (!out->result)
            return false;
        PL_PUSH(results, out->result);
    }
    if (results.len > 1)
        out->result = pl_llvm_struct_type(cv->ctx, results);
    return true;
}

/* Arguments */

PlValues pl_convention_spread(PlConverter *cv, const PlConvention *convention, PlValues inputs)
{
    PlValues args = {0};
    PL_EACH (i, inputs) {
        PlType *type = convention->source->inputs.data[i];
        PlValue *value = inputs.data[i];
        if (!pl_type_is_memref(type)) {
            PL_PUSH(args, value);
        } else if (convention->is_bare) {
            PL_PUSH(args, pl_descriptor_aligned(cv, value));
        } else if (type->kind == PL_TYPE_UNRANKED_MEMREF) {
            PL_PUSH(args, pl_unranked_rank(cv, value));
            PL_PUSH(args, pl_unranked_descriptor(cv, value));
        } else {
            PlDescriptor fields = pl_descriptor_read(cv, type, value);
            PL_EXTEND(args, PL_VALUES(fields.allocated, fields.aligned, fields.offset));
            PL_EXTEND(args, fields.sizes);
            PL_EXTEND(args, fields.strides);
        }
    }
    return args;
}

static PlValue *gather(PlConverter *cv, const PlConvention *convention, PlType *type, PlValues args)
{
    if (!pl_type_is_memref(type))
        return args.data[0];
    if (convention->is_bare)
        return pl_descriptor_build_static(cv, type, args.data[0], args.data[0]);
    if (type->kind == PL_TYPE_UNRANKED_MEMREF)
        return pl_unranked_build(cv, args.data[0], args.data[1]);
    uint32_t rank = type->shape.len;
    PlDescriptor fields = {args.data[0], args.data[1], args.data[2],
                           PL_SLICE(args, PL_DESCRIPTOR_SIZES, rank),
                           PL_SLICE(args, PL_DESCRIPTOR_SIZES + rank, rank)};
    return pl_descriptor_build(cv, type, &fields);
}

PlValues pl_convention_gather(PlConverter *cv, const PlConvention *convention, PlValues args)
{
    PlValues inputs = {0};
    int64_t at = 0;
    PL_EACH (i, convention->input_counts) {
        int64_t count = convention->input_counts.data[i];
        PL_PUSH(inputs, gather(cv, convention, convention->source->inputs.data[i],
                               PL_SLICE(args, at, count)));
        at += count;
    }
    return inputs;
}

/* Results. An unranked memref points into the stack, so it returns by way of the heap. */

static PlValue *copy_to_heap(PlConverter *cv, PlValue *unranked)
{
    PlValue *rank = pl_unranked_rank(cv, unranked), *bytes = pl_descriptor_bytes(cv, rank);
    PlValue *heap = pl_llvm_malloc(cv, bytes);
    pl_llvm_memcpy(cv, heap, pl_unranked_descriptor(cv, unranked), bytes);
    return pl_unranked_build(cv, rank, heap);
}

static PlValue *move_to_stack(PlConverter *cv, const PlValue *owner, PlValue *unranked)
{
    PlValue *rank = pl_unranked_rank(cv, unranked), *bytes = pl_descriptor_bytes(cv, rank);
    PlValue *heap = pl_unranked_descriptor(cv, unranked);
    PlValue *stack = pl_memref_descriptor_slot(cv, owner, rank);
    pl_llvm_memcpy(cv, stack, heap, bytes);
    pl_llvm_free(cv, heap);
    return pl_unranked_build(cv, rank, stack);
}

PlValue *pl_convention_pack(PlConverter *cv, const PlConvention *convention, PlValues results)
{
    PlValues members = {0};
    PL_EACH (i, results) {
        PlType *type = convention->source->results.data[i];
        PlValue *value = results.data[i];
        if (type->kind == PL_TYPE_UNRANKED_MEMREF)
            value = copy_to_heap(cv, value);
        else if (type->kind == PL_TYPE_MEMREF && convention->is_bare)
            value = pl_descriptor_aligned(cv, value);
        PL_PUSH(members, value);
    }
    if (members.len > 1)
        return pl_llvm_pack(cv, convention->result, members);
    return members.len ? members.data[0] : NULL;
}

PlValues pl_convention_unpack(PlConverter *cv, const PlConvention *convention, const PlOp *call,
                              const PlOp *source)
{
    PlTypes types = convention->source->results;
    PlValues results = {0};
    PL_EACH (i, types) {
        PlValue *value = pl_op_result(call, 0);
        if (types.len > 1)
            value = pl_llvm_extract(cv, value, PL_INTS(i));
        if (types.data[i]->kind == PL_TYPE_UNRANKED_MEMREF)
            value = move_to_stack(cv, pl_op_result(source, i), value);
        else if (types.data[i]->kind == PL_TYPE_MEMREF && convention->is_bare)
            value = pl_descriptor_build_static(cv, types.data[i], value, value);
        PL_PUSH(results, value);
    }
    return results;
}
