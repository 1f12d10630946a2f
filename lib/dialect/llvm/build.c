/* Builders of the llvm dialect's ops. */
#include "dialect/llvm/hooks.h"
#include "support/lists.h"

PlValue *pl_build_llvm_constant(PlBuilder *b, PlAttr *value, PlType *type)
{
    return PL_BUILD_VALUE(b, PL_LLVM_MLIR_CONSTANT, .props = PL_ATTRS(value),
                          .results = PL_TYPES(type));
}

PlValue *pl_build_llvm_int(PlBuilder *b, PlType *type, int64_t value)
{
    PlAttr *scalar = pl_int_attr(pl_type_scalar(type), value);
    return pl_build_llvm_constant(b, pl_splat_attr(type, scalar), type);
}

PlValue *pl_build_llvm_poison(PlBuilder *b, PlType *type)
{
    return PL_BUILD_VALUE(b, PL_LLVM_MLIR_POISON, .results = PL_TYPES(type));
}

PlValue *pl_build_llvm_zero(PlBuilder *b, PlType *type)
{
    return PL_BUILD_VALUE(b, PL_LLVM_MLIR_ZERO, .results = PL_TYPES(type));
}

/* Follows insertions back to the innermost value that holds the member at `*position`. */
static PlValue *trace_member(PlValue *container, PlInts *position)
{
    /* The limit keeps reading every element of a long array linear. */
    enum { MAX_STEPS = 256 };
    for (int step = 0; step < MAX_STEPS && position->len; step++) {
        const PlOp *insert = pl_value_def_if(container, PL_LLVM_INSERTVALUE);
        if (!insert)
            break;
        PlInts written = pl_op_props(insert)[0]->ints;
        uint32_t common = 0, shorter = PL_MIN(written.len, position->len);
        while (common < shorter && written.data[common] == position->data[common])
            common++;
        if (common < shorter) {
            container = pl_op_operand(insert, 0);
        } else if (common == written.len) {
            container = pl_op_operand(insert, 1);
            *position = PL_SLICE(*position, common, position->len - common);
        } else {
            break;
        }
    }
    return container;
}

bool pl_llvm_fold_extractvalue(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlInts position = pl_op_props(op)[0]->ints;
    PlValue *source = trace_member(pl_op_operand(op, 0), &position);
    if (position.len)
        return false;
    results[0].value = source;
    return true;
}

PlValue *pl_build_llvm_extractvalue(PlBuilder *b, PlValue *container, PlInts position)
{
    container = trace_member(container, &position);
    if (!position.len)
        return container;
    PlType *type = pl_llvm_member_type(container->type, position);
    const PlOp *def = pl_value_def(container);
    if (pl_op_is(def, PL_LLVM_MLIR_POISON) || pl_op_is(def, PL_LLVM_MLIR_ZERO))
        return PL_BUILD_VALUE(b, def->kind, .results = PL_TYPES(type));
    return PL_BUILD_VALUE(b, PL_LLVM_EXTRACTVALUE, .operands = PL_VALUES(container),
                          .props = PL_ATTRS(pl_i64_array_attr(b->ctx, position)),
                          .results = PL_TYPES(type));
}

PlValue *pl_build_llvm_insertvalue(PlBuilder *b, PlValue *container, PlValue *value,
                                   PlInts position)
{
    return PL_BUILD_VALUE(b, PL_LLVM_INSERTVALUE, .operands = PL_VALUES(container, value),
                          .props = PL_ATTRS(pl_i64_array_attr(b->ctx, position)));
}

PlValue *pl_build_llvm_splat(PlBuilder *b, PlType *vector, PlValue *scalar)
{
    PlType *i32 = pl_int_type(b->ctx, 32);
    PlValue *poison = pl_build_llvm_poison(b, vector);
    PlValue *first =
        PL_BUILD_VALUE(b, PL_LLVM_INSERTELEMENT,
                       .operands = PL_VALUES(poison, scalar, pl_build_llvm_int(b, i32, 0)));
    PlAttr *mask = pl_dense_array_attr(i32, PL_ZEROS(PlInts, pl_llvm_lanes(vector)));
    return PL_BUILD_VALUE(b, PL_LLVM_SHUFFLEVECTOR, .operands = PL_VALUES(first, poison),
                          .props = PL_ATTRS(mask), .results = PL_TYPES(vector));
}

PlValue *pl_build_llvm_icmp(PlBuilder *b, PlLlvmIcmp predicate, PlValue *lhs, PlValue *rhs)
{
    return PL_BUILD_VALUE(b, PL_LLVM_ICMP, .operands = PL_VALUES(lhs, rhs),
                          .props = PL_ATTRS(pl_i64_attr(b->ctx, predicate)));
}

PlValue *pl_build_llvm_select(PlBuilder *b, PlValue *condition, PlValue *if_true, PlValue *if_false)
{
    return PL_BUILD_VALUE(b, PL_LLVM_SELECT, .operands = PL_VALUES(condition, if_true, if_false));
}

PlValue *pl_build_llvm_gep(PlBuilder *b, PlType *element, PlValue *base, PlInts indices,
                           PlValues dynamic, unsigned flags)
{
    PlType *result = base->type;
    PL_EACH (i, dynamic)
        if (dynamic.data[i]->type->kind == PL_TYPE_VECTOR)
            result = pl_type_with_element(dynamic.data[i]->type, pl_type_scalar(base->type));
    return PL_BUILD_VALUE(b, PL_LLVM_GETELEMENTPTR, .operands = pl_values_prepend(base, dynamic),
                          .props = PL_ATTRS(pl_type_attr(element),
                                            pl_dense_array_attr(pl_int_type(b->ctx, 32), indices),
                                            pl_i32_attr(b->ctx, flags)),
                          .results = PL_TYPES(result));
}

PlValue *pl_build_llvm_element_ptr(PlBuilder *b, PlType *element, PlValue *base, PlValue *index,
                                   unsigned flags)
{
    return pl_build_llvm_gep(b, element, base, PL_INTS(PL_GEP_DYNAMIC), PL_VALUES(index), flags);
}

static PlAttr *alignment_attr(PlBuilder *b, int64_t alignment)
{
    return alignment ? pl_i64_attr(b->ctx, alignment) : NULL;
}

PlValue *pl_build_llvm_alloca(PlBuilder *b, PlType *element, PlValue *count, int64_t alignment)
{
    return PL_BUILD_VALUE(b, PL_LLVM_ALLOCA, .operands = PL_VALUES(count),
                          .props = PL_ATTRS(pl_type_attr(element), alignment_attr(b, alignment)),
                          .results = PL_TYPES(pl_llvm_ptr_type(b->ctx, 0)));
}

PlValue *pl_build_llvm_load(PlBuilder *b, PlType *type, PlValue *address, int64_t alignment)
{
    return PL_BUILD_VALUE(b, PL_LLVM_LOAD, .operands = PL_VALUES(address),
                          .props = PL_ATTRS(alignment_attr(b, alignment)),
                          .results = PL_TYPES(type));
}

PlOp *pl_build_llvm_store(PlBuilder *b, PlValue *value, PlValue *address, int64_t alignment)
{
    return PL_BUILD(b, PL_LLVM_STORE, .operands = PL_VALUES(value, address),
                    .props = PL_ATTRS(alignment_attr(b, alignment)));
}

void pl_build_llvm_memcpy(PlBuilder *b, PlValue *to, PlValue *from, PlValue *bytes)
{
    PL_BUILD(b, PL_LLVM_INTR_MEMCPY, .operands = PL_VALUES(to, from, bytes),
             .props = PL_ATTRS(pl_bool_attr(b->ctx, false)));
}

void pl_build_llvm_assume(PlBuilder *b, PlValue *condition, const char *tag, PlValues about)
{
    PlInts sizes = {(int64_t[]){about.len}, tag != NULL};
    PlAttr *tags =
        tag ? pl_array_attr(b->ctx, PL_ATTRS(pl_string_attr(b->ctx, pl_str(tag)))) : NULL;
    PL_BUILD(b, PL_LLVM_INTR_ASSUME, .operands = pl_values_prepend(condition, about),
             .props = PL_ATTRS(pl_dense_array_attr(pl_int_type(b->ctx, 32), sizes), tags));
}

PlValue *pl_build_llvm_addressof(PlBuilder *b, PlStr name, uint32_t address_space)
{
    return PL_BUILD_VALUE(b, PL_LLVM_MLIR_ADDRESSOF,
                          .props = PL_ATTRS(pl_symbol_attr(b->ctx, name)),
                          .results = PL_TYPES(pl_llvm_ptr_type(b->ctx, address_space)));
}

static PlOp *build_call(PlBuilder *b, PlAttr *callee, PlType *result, PlValues operands)
{
    PlAttr *no_bundles = pl_dense_array_attr(pl_int_type(b->ctx, 32), (PlInts){0});
    return PL_BUILD(b, PL_LLVM_CALL, .operands = operands, .segments = PL_INTS(operands.len, 0),
                    .props = PL_ATTRS(callee, no_bundles),
                    .results = {&result, result && result->def != &pl_llvm_void_def});
}

PlOp *pl_build_llvm_call(PlBuilder *b, PlStr callee, PlType *result, PlValues args)
{
    return build_call(b, pl_symbol_attr(b->ctx, callee), result, args);
}

PlOp *pl_build_llvm_call_indirect(PlBuilder *b, PlValue *callee, PlType *result, PlValues args)
{
    return build_call(b, NULL, result, pl_values_prepend(callee, args));
}

void pl_build_llvm_br(PlBuilder *b, PlBlock *target, PlValues args)
{
    PL_BUILD(b, PL_LLVM_BR, .operands = args, .successors = PL_BLOCKS(target));
}

void pl_build_llvm_cond_br(PlBuilder *b, PlValue *condition, PlBlock *if_true, PlValues true_args,
                           PlBlock *if_false, PlValues false_args)
{
    PlValues operands = pl_values_prepend(condition, true_args);
    PL_EXTEND(operands, false_args);
    PL_BUILD(b, PL_LLVM_COND_BR, .operands = operands,
             .segments = PL_INTS(1, true_args.len, false_args.len),
             .successors = PL_BLOCKS(if_true, if_false));
}

static PlOp *build_symbol(PlBuilder *b, PlOpKind kind, PlStr name, PlType *type,
                          PlLlvmLinkage linkage)
{
    PlOp *op =
        PL_BUILD(b, kind, .props = PL_ATTRS(pl_string_attr(b->ctx, name), pl_type_attr(type)));
    pl_op_set_attr(op, "linkage", pl_enum_attr(b->ctx, &pl_llvm_linkage, linkage));
    return op;
}

PlOp *pl_build_llvm_func(PlBuilder *b, PlStr name, PlType *type, PlLlvmLinkage linkage)
{
    return build_symbol(b, PL_LLVM_FUNC, name, type, linkage);
}

PlOp *pl_build_llvm_global(PlBuilder *b, PlStr name, PlType *type, PlLlvmLinkage linkage,
                           bool is_constant, PlAttr *value)
{
    PlOp *op = build_symbol(b, PL_LLVM_MLIR_GLOBAL, name, type, linkage);
    pl_op_set_attr(op, "value", value);
    pl_op_set_attr(op, "constant", is_constant ? pl_unit_attr(b->ctx) : NULL);
    pl_op_set_attr(op, "addr_space", pl_i32_attr(b->ctx, 0));
    return op;
}
