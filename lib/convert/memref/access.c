/* Lowering loads, stores, atomic updates and hints about memory. */
#include "convert/memref/parts.h"
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"

enum {
    MAX_ATOMIC_BITS = 128,
    /* The promise is made pair by pair, and is only a hint. */
    MAX_DISTINCT_OBJECTS = 32,
};

static PlValue *accessed_address(PlConverter *cv, const PlOp *op)
{
    uint32_t at = pl_memref_accessed_operand(op);
    PlValues indices = pl_op_operands_in(op, (PlSpan){at + 1, op->num_operands - at - 1});
    return pl_llvm_element_address(cv, pl_op_operand(op, at), indices);
}

/* The first two properties of llvm.load and llvm.store, from those of the memref op. */
static PlAttrs access_hints(const PlOp *op)
{
    PlAttr *nontemporal = pl_op_props(op)[0], *alignment = pl_op_props(op)[1];
    /* A vector.type_cast gives vectors that are only as aligned as their lanes. */
    PlType *element = pl_op_operand_type(op, pl_memref_accessed_operand(op))->element;
    if (!alignment && element->kind == PL_TYPE_VECTOR)
        alignment = pl_i64_attr(element->ctx, 1);
    PlAttrs hints = {0};
    if (alignment || nontemporal)
        PL_PUSH(hints, alignment);
    if (nontemporal && nontemporal->value)
        PL_PUSH(hints, pl_unit_attr(nontemporal->ctx));
    return hints;
}

static bool lower_load(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *address = accessed_address(cv, op);
    PlType *type = pl_convert_type(cv, pl_op_result_type(op, 0));
    return address &&
           pl_convert_replace_with(
               cv, PL_BUILD_VALUE(cv->builder, PL_LLVM_LOAD, .operands = PL_VALUES(address),
                                  .results = PL_TYPES(type), .props = access_hints(op)));
}

static bool lower_store(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *address = accessed_address(cv, op);
    return address && PL_BUILD(cv->builder, PL_LLVM_STORE, .props = access_hints(op),
                               .operands = PL_VALUES(operands.data[0], address));
}

/* Atomic updates */

/* An element takes a power of two of bytes, and atomic instructions work on all of them. */
static uint32_t storage_bits(PlType *element)
{
    uint32_t bits = 8;
    while (bits < element->width)
        bits *= 2;
    return bits;
}

static PlValue *from_storage(PlBuilder *builder, PlValue *word, PlType *element)
{
    PlValue *bits =
        pl_build_int_cast(builder, word, pl_int_type(builder->ctx, element->width), false);
    return bits->type == element ? bits : pl_build_cast(builder, PL_ARITH_BITCAST, bits, element);
}

static PlValue *to_storage(PlBuilder *builder, PlValue *value, PlType *word)
{
    PlType *bits = pl_int_type(builder->ctx, value->type->width);
    if (value->type != bits)
        value = pl_build_cast(builder, PL_ARITH_BITCAST, value, bits);
    return pl_build_int_cast(builder, value, word, false);
}

static PlAttr *ordering(PlConverter *cv, PlLlvmOrdering order)
{
    return pl_enum_value_attr(cv->ctx, &pl_llvm_ordering, order);
}

static PlValue *build_update(PlBuilder *builder, const PlOp *op, PlValue *old)
{
    if (op->kind == PL_MEMREF_ATOMIC_RMW)
        return pl_build_rmw(builder, (PlRmwKind)pl_op_props(op)[0]->value, old,
                            pl_op_operand(op, 0));
    const PlBlock *body = pl_op_body(op, 0);
    PL_AUTO_MAP PlMap mapping = {0};
    pl_map_set(&mapping, pl_block_arg(body, 0), old);
    for (const PlOp *step = body->first; step != body->last; step = step->next)
        pl_build_clone(builder, step, &mapping);
    return pl_mapped_value(&mapping, pl_op_operand(body->last, 0));
}

/* Retries until the element's bits, NaN or not, are still those that the update started from. */
static bool lower_to_exchange_loop(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *element = pl_op_result_type(op, 0), *word = pl_int_type(cv->ctx, storage_bits(element));
    if (word->width > MAX_ATOMIC_BITS)
        return pl_convert_decline(cv, "no atomic instruction is so wide");
    PlValue *address = accessed_address(cv, op);
    if (!address)
        return false;
    PlAttr *alignment = pl_i64_attr(cv->ctx, word->width / 8);
    PlValue *first = pl_build_llvm_load(cv->builder, word, address, alignment->value);
    pl_op_set_attr(pl_value_def(first), "ordering", ordering(cv, PL_ORDER_MONOTONIC));
    PlOp *loop = pl_build_scf_while(cv->builder, PL_VALUES(first), PL_TYPES(word));

    PlBuilder attempt = pl_builder_inside(cv->builder, loop, 0);
    PlValue *expected = pl_loop_argument(loop, 0);
    PlValue *updated = build_update(&attempt, op, from_storage(&attempt, expected, element));
    PlValue *outcome = PL_BUILD_VALUE(
        &attempt, PL_LLVM_CMPXCHG,
        .operands = PL_VALUES(address, expected, to_storage(&attempt, updated, word)),
        .props = PL_ATTRS(ordering(cv, PL_ORDER_ACQ_REL), ordering(cv, PL_ORDER_MONOTONIC)));
    PlValue *found = pl_build_llvm_extractvalue(&attempt, outcome, PL_INTS(0));
    pl_build_scf_condition(&attempt, pl_build_llvm_icmp(&attempt, PL_ICMP_NE, found, expected),
                           PL_VALUES(found));
    PlBuilder again = pl_builder_inside(cv->builder, loop, 1);
    pl_build_scf_yield(&again, again.block->args);
    return pl_convert_replace_with(cv, from_storage(cv->builder, pl_op_result(loop, 0), element));
}

static bool lower_to_instruction(PlConverter *cv, PlOp *op, PlValues operands)
{
    static const PlLlvmAtomicOp instructions[] = {
        [PL_RMW_ADDF] = PL_LLVM_RMW_FADD,
        [PL_RMW_ADDI] = PL_LLVM_RMW_ADD,
        [PL_RMW_ANDI] = PL_LLVM_RMW_AND,
        [PL_RMW_ASSIGN] = PL_LLVM_RMW_XCHG,
        [PL_RMW_MAXIMUMF] = PL_LLVM_RMW_FMAXIMUM,
        [PL_RMW_MAXNUMF] = PL_LLVM_RMW_FMAX,
        [PL_RMW_MAXS] = PL_LLVM_RMW_MAX,
        [PL_RMW_MAXU] = PL_LLVM_RMW_UMAX,
        [PL_RMW_MINIMUMF] = PL_LLVM_RMW_FMINIMUM,
        [PL_RMW_MINNUMF] = PL_LLVM_RMW_FMIN,
        [PL_RMW_MINS] = PL_LLVM_RMW_MIN,
        [PL_RMW_MINU] = PL_LLVM_RMW_UMIN,
        [PL_RMW_ORI] = PL_LLVM_RMW_OR,
        [PL_RMW_XORI] = PL_LLVM_RMW_XOR,
    };
    PlRmwKind kind = (PlRmwKind)pl_op_props(op)[0]->value;
    PlType *element = pl_op_result_type(op, 0);
    if (kind == PL_RMW_MULF || kind == PL_RMW_MULI || operands.data[0]->type != element ||
        element->width != storage_bits(element) || element->width > MAX_ATOMIC_BITS)
        return false;
    PlValue *address = accessed_address(cv, op);
    PlAttr *instruction = pl_enum_value_attr(cv->ctx, &pl_llvm_atomic_op, instructions[kind]);
    return address &&
           pl_convert_replace_with(
               cv, PL_BUILD_VALUE(cv->builder, PL_LLVM_ATOMICRMW,
                                  .operands = PL_VALUES(address, operands.data[0]),
                                  .props = PL_ATTRS(instruction, ordering(cv, PL_ORDER_ACQ_REL))));
}

/* Hints */

static bool lower_prefetch(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *address = accessed_address(cv, op);
    PlAttr *writes = pl_i32_attr(cv->ctx, pl_op_attr(op, "isWrite")->value != 0);
    PlAttr *is_data = pl_i32_attr(cv->ctx, pl_op_attr(op, "isDataCache")->value != 0);
    return address && PL_BUILD(cv->builder, PL_LLVM_INTR_PREFETCH, .operands = PL_VALUES(address),
                               .props = PL_ATTRS(writes, pl_op_attr(op, "localityHint"), is_data));
}

static void assume(PlConverter *cv, const char *claim, PlValue *a, PlValue *b)
{
    pl_build_llvm_assume(cv->builder, pl_llvm_int(cv, pl_int_type(cv->ctx, 1), 1), claim,
                         PL_VALUES(a, b));
}

static bool lower_assume_alignment(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *first = pl_llvm_first_address(cv, pl_op_operand(op, 0));
    if (!first)
        return false;
    assume(cv, "align", first, pl_llvm_index(cv, pl_stated_alignment(op)));
    return pl_convert_replace(cv, operands);
}

static bool lower_distinct_objects(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValues pointers = PL_ZEROS(PlValues, PL_MIN(operands.len, MAX_DISTINCT_OBJECTS));
    PL_EACH (i, pointers) {
        pointers.data[i] = pl_descriptor_aligned(cv, operands.data[i]);
        for (uint32_t j = 0; j < i; j++)
            assume(cv, "separate_storage", pointers.data[j], pointers.data[i]);
    }
    return pl_convert_replace(cv, operands);
}

static const PlConvertPattern patterns[] = {
    {PL_MEMREF_LOAD, .rewrite = lower_load},
    {PL_MEMREF_STORE, .rewrite = lower_store},
    {PL_MEMREF_ATOMIC_RMW, .benefit = 1, .rewrite = lower_to_instruction},
    {PL_MEMREF_ATOMIC_RMW, .rewrite = lower_to_exchange_loop},
    {PL_MEMREF_GENERIC_ATOMIC_RMW, .rewrite = lower_to_exchange_loop},
    {PL_MEMREF_PREFETCH, .rewrite = lower_prefetch},
    {PL_MEMREF_ASSUME_ALIGNMENT, .rewrite = lower_assume_alignment},
    {PL_MEMREF_DISTINCT_OBJECTS, .rewrite = lower_distinct_objects},
};

const PlConvertSet pl_memref_access_patterns = {PL_PATTERNS(patterns)};
