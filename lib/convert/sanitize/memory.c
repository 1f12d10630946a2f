/* Instrumenting the ops that allocate, read and write memory. */
#include "convert/sanitize/private.h"

#include <stddef.h>

enum { MASK_LANES = 64, POINTER_BITS = 64, LEAST_STACK_ALIGNMENT = 16 };

/* Where an op's operands are; 0 for none, and otherwise one more than the position. */
typedef struct AccessForm {
    PlOpKind kind;
    uint8_t address, value, mask, fallback;
    enum { CONSECUTIVE, GATHERED, PACKED, COLUMNS, ATOMIC_UPDATE } lanes;
} AccessForm;

static const AccessForm forms[] = {
    {PL_LLVM_LOAD, .address = 1},
    {PL_LLVM_STORE, .value = 1, .address = 2},
    {PL_LLVM_ATOMICRMW, .address = 1, .value = 2, .lanes = ATOMIC_UPDATE},
    {PL_LLVM_CMPXCHG, .address = 1, .value = 3, .lanes = ATOMIC_UPDATE},
    {PL_LLVM_INTR_MASKED_LOAD, .address = 1, .mask = 2, .fallback = 3},
    {PL_LLVM_INTR_MASKED_STORE, .value = 1, .address = 2, .mask = 3},
    {PL_LLVM_INTR_MASKED_GATHER, .address = 1, .mask = 2, .fallback = 3, .lanes = GATHERED},
    {PL_LLVM_INTR_MASKED_SCATTER, .value = 1, .address = 2, .mask = 3, .lanes = GATHERED},
    {PL_LLVM_INTR_MASKED_EXPANDLOAD, .address = 1, .mask = 2, .fallback = 3, .lanes = PACKED},
    {PL_LLVM_INTR_MASKED_COMPRESSSTORE, .value = 1, .address = 2, .mask = 3, .lanes = PACKED},
    {PL_LLVM_INTR_MATRIX_COLUMN_MAJOR_LOAD, .address = 1, .lanes = COLUMNS},
    {PL_LLVM_INTR_MATRIX_COLUMN_MAJOR_STORE, .value = 1, .address = 2, .lanes = COLUMNS},
};

static const AccessForm *form_of(const PlOp *op)
{
    for (size_t i = 0; i < PL_COUNT(forms); i++)
        if (forms[i].kind == op->kind)
            return &forms[i];
    return NULL;
}

static PlValue *operand_at(const PlOp *op, uint32_t place)
{
    return place && place <= op->num_operands ? pl_op_operand(op, place - 1) : NULL;
}

PlValue *pl_stored_value(const PlOp *op)
{
    const AccessForm *form = form_of(op);
    return op->kind == PL_LLVM_INTR_MEMSET ? pl_op_operand(op, 1)
           : form                          ? operand_at(op, form->value)
                                           : NULL;
}

bool pl_reads_memory(const PlOp *op)
{
    return op->num_results && form_of(op);
}

/* Allocations */

/* The pointer that `pointer` is derived from, or NULL. */
static PlValue *origin_of(const PlValue *pointer)
{
    const PlOp *def = pl_value_def(pointer);
    PlFolded folded = {0};
    if (pl_op_is(def, PL_LLVM_EXTRACTVALUE))
        return pl_op_fold(def, &folded) ? folded.value : NULL;
    return pl_op_is(def, PL_LLVM_GETELEMENTPTR) || pl_op_is(def, PL_LLVM_ADDRSPACECAST) ||
                   pl_op_is(def, PL_LLVM_INTR_PTRMASK)
               ? pl_op_operand(def, 0)
               : NULL;
}

static PlValue *look_up(PlInstrumenter *in, PlValue *pointer)
{
    return pl_san_call(in, "find", in->ptr, PL_VALUES(pl_san_state(in, 0), pointer));
}

/* The record of the allocation that a pointer comes from. It is looked up once, where the pointer's
 * origin is defined, so an access cannot stray into another. NULL if the origin is a vector. */
static PlValue *record_of(PlInstrumenter *in, PlValue *pointer)
{
    PlValue *origin = pointer;
    for (PlValue *next; !PL_VEC_AT(in->records, origin->id) && (next = origin_of(origin));)
        origin = next;
    PlValue *record = PL_VEC_AT(in->records, origin->id);
    if (!record && pl_llvm_is_ptr(origin->type)) {
        PlBuilder saved = *in->b;
        PlBlock *block = pl_value_block(origin);
        PlOp *after = origin->is_argument && pl_block_is_entry(block) ? in->prologue_end
                                                                      : pl_value_def(origin);
        if (after)
            pl_builder_set_after(in->b, after);
        else
            pl_builder_set_start(in->b, block);
        record = look_up(in, origin);
        *in->b = saved;
    }
    PL_VEC_AT(in->records, origin->id) = record;
    return PL_VEC_AT(in->records, pointer->id) = record;
}

static int64_t scalar_bits(PlType *type)
{
    return pl_llvm_is_ptr(pl_type_scalar(type)) ? POINTER_BITS : pl_type_scalar(type)->width;
}

/* No type is aligned to more than the size of its widest leaf, rounded up to a power of two. */
static int64_t widest_alignment(PlType *type)
{
    int64_t alignment = LEAST_STACK_ALIGNMENT;
    if (!pl_llvm_is_aggregate(type))
        while (alignment * 8 < scalar_bits(type) * pl_llvm_lanes(type))
            alignment *= 2;
    else if (type->element)
        alignment = widest_alignment(type->element);
    PL_EACH (i, type->inputs) {
        int64_t member = widest_alignment(type->inputs.data[i]);
        alignment = PL_MAX(alignment, member);
    }
    return alignment;
}

static void replace_with_pointer(PlInstrumenter *in, PlOp *op, PlValue *pointer)
{
    PlType *type = pl_op_result_type(op, 0);
    pl_san_replace(in, op,
                   type == in->ptr ? pointer
                                   : pl_build_cast(in->b, PL_LLVM_ADDRSPACECAST, pointer, type));
}

static void instrument_alloca(PlInstrumenter *in, PlOp *op)
{
    PlType *element = pl_op_attr(op, "elem_type")->type;
    PlAttr *stated = pl_op_attr(op, "alignment");
    int64_t alignment = widest_alignment(element);
    pl_san_fault_if(in, pl_shadow(in, pl_op_operand(op, 0)), PL_FAULT_POISON_ADDRESS);
    PlValue *size = pl_san_size_of(in, element);
    PlValue *aligned_to = pl_san_word(in, stated ? PL_MAX(stated->value, alignment) : alignment);
    replace_with_pointer(
        in, op,
        pl_san_call_here(in, "alloca", in->ptr, PL_VALUES(pl_op_operand(op, 0), size, aligned_to)));
}

/* Accesses */

typedef struct Access {
    PlValue *record;
    bool writes;
    /* 0 or PL_SAN_ATOMIC. */
    int64_t atomic;
} Access;

static PlValue *window_field(PlInstrumenter *in, const Access *access, size_t offset)
{
    return pl_build_llvm_load(in->b, in->ptr, pl_san_offset(in, access->record, (int64_t)offset),
                              0);
}

static PlValue *leaves_window(PlInstrumenter *in, const Access *access, PlValue *address,
                              int64_t bytes)
{
    address = pl_san_widen(in, address);
    PlValue *low = window_field(in, access, offsetof(PlSanWindow, low));
    PlValue *limit = window_field(in, access,
                                  access->writes ? offsetof(PlSanWindow, write_limit)
                                                 : offsetof(PlSanWindow, read_limit));
    PlValue *is_below = pl_build_llvm_icmp(in->b, PL_ICMP_ULT, address, low);
    return pl_flags_or(
        in, is_below,
        pl_build_llvm_icmp(in->b, PL_ICMP_UGT, pl_san_offset(in, address, bytes), limit));
}

/* Up to 64 lanes. `active` and `poison` are integers with a bit for each, or NULL for all and for
 * none. Returns such an integer for a read. */
static PlValue *access_lanes(PlInstrumenter *in, const Access *access, PlValue *address,
                             int64_t lane_bytes, int64_t lanes, PlValue *active, PlValue *poison)
{
    PlType *mask = pl_int_type(in->ctx, (uint32_t)lanes);
    PlValue *is_unusual = NULL;
    if (in->options.has_fast_paths) {
        is_unusual = leaves_window(in, access, address, lane_bytes * lanes);
        if (poison)
            is_unusual = pl_flags_or(
                in, is_unusual,
                pl_build_llvm_icmp(in->b, PL_ICMP_NE, poison, pl_build_llvm_zero(in->b, mask)));
    }
    PlSlowPath path = pl_slow_path_begin(in, is_unusual, false);
    PlValues args = {0};
    PL_PUSH(args, access->record);
    PL_PUSH(args, address);
    PL_PUSH(args, pl_san_word(in, lane_bytes | access->atomic));
    PL_PUSH(args, active ? active : pl_san_word(in, (int64_t)(UINT64_MAX >> (MASK_LANES - lanes))));
    if (access->writes)
        PL_PUSH(args, poison ? poison : pl_san_word(in, 0));
    PL_PUSH(args, pl_san_site(in));
    PlValue *found = access->writes
                         ? pl_san_call(in, "store", NULL, args)
                         : pl_san_resize(in, pl_san_call(in, "load", in->i64, args), mask);
    pl_slow_path_end(in, path, found);
    return found;
}

/* The flags of `count` lanes from `first` on, as an integer. Accepts NULL. */
static PlValue *lane_bits(PlInstrumenter *in, PlValue *flags, int64_t first, int64_t count)
{
    if (!flags)
        return NULL;
    PlType *all = pl_int_type(in->ctx, (uint32_t)pl_llvm_lanes(flags->type));
    flags = pl_build_cast(in->b, PL_LLVM_BITCAST, flags, all);
    if (first)
        flags = pl_build_binary(in->b, PL_LLVM_LSHR, flags, pl_build_llvm_int(in->b, all, first));
    return pl_san_resize(in, flags, pl_int_type(in->ctx, (uint32_t)count));
}

/* A number or a vector. Lanes that share bytes are tracked as one. */
static PlValue *access_leaf(PlInstrumenter *in, const Access *access, PlValue *address,
                            PlType *type, PlValue *mask, PlValue *shadow)
{
    int64_t lanes = pl_llvm_lanes(type), bits = scalar_bits(type);
    if (type->kind != PL_TYPE_VECTOR || bits % 8) {
        mask = pl_flags_any(in, mask);
        PlValue *found = access_lanes(in, access, address, (bits * lanes + 7) / 8, 1, mask,
                                      pl_flags_any(in, shadow));
        return pl_flags_spread(in, found, type);
    }
    PlType *all = pl_int_type(in->ctx, (uint32_t)lanes);
    PlValue *result = NULL;
    for (int64_t first = 0; first < lanes; first += MASK_LANES) {
        int64_t count = PL_MIN(lanes - first, MASK_LANES);
        PlValue *start = pl_san_offset(in, address, first * bits / 8);
        PlValue *active = lane_bits(in, mask, first, count);
        PlValue *found = access_lanes(in, access, start, bits / 8, count, active,
                                      lane_bits(in, shadow, first, count));
        if (!found)
            continue;
        found = pl_san_resize(in, found, all);
        if (first)
            found =
                pl_build_binary(in->b, PL_LLVM_SHL, found, pl_build_llvm_int(in->b, all, first));
        result = pl_flags_or(in, result, found);
    }
    return result ? pl_build_cast(in->b, PL_LLVM_BITCAST, result, pl_shadow_type(type)) : NULL;
}

/* Takes the shadow of what is written, or returns that of what is read. */
static PlValue *access_value(PlInstrumenter *in, const Access *access, PlValue *address,
                             PlType *type, PlValue *mask, PlValue *shadow)
{
    if (!pl_llvm_is_aggregate(type))
        return access_leaf(in, access, address, type, mask, shadow);
    PlValue *result = access->writes ? NULL : pl_build_llvm_zero(in->b, pl_shadow_type(type));
    for (int64_t i = 0; i < pl_llvm_member_count(type); i++) {
        PlValue *at = pl_build_llvm_gep(in->b, type, address, PL_INTS(0, i), (PlValues){0}, 0);
        PlValue *part = shadow ? pl_build_llvm_extractvalue(in->b, shadow, PL_INTS(i)) : NULL;
        part = access_value(in, access, at, pl_llvm_member_type(type, PL_INTS(i)), NULL, part);
        if (result)
            result = pl_build_llvm_insertvalue(in->b, result, part, PL_INTS(i));
    }
    return result;
}

static PlValue *lane_of(PlInstrumenter *in, PlValue *vector, int64_t lane)
{
    return vector ? pl_build_binary(in->b, PL_LLVM_EXTRACTELEMENT, vector, pl_san_word(in, lane))
                  : NULL;
}

/* How many elements after a lane of `op` the next one is. */
static PlValue *step_after(PlInstrumenter *in, const PlOp *op, int64_t lane, PlValue *is_active)
{
    if (is_active)
        return pl_san_widen(in, is_active);
    int64_t rows = pl_op_attr(op, "rows")->value;
    if ((lane + 1) % rows)
        return pl_san_word(in, 1);
    PlValue *stride = pl_san_widen(in, pl_op_operand(op, op->num_operands - 1));
    return pl_build_binary(in->b, PL_LLVM_SUB, stride, pl_san_word(in, rows - 1));
}

static PlValue *access_each_lane(PlInstrumenter *in, Access access, const PlOp *op, PlType *type,
                                 PlValue *shadow)
{
    const AccessForm *form = form_of(op);
    PlValue *address = operand_at(op, form->address), *record = access.record;
    PlValue *result = access.writes ? NULL : pl_build_llvm_zero(in->b, pl_shadow_type(type));
    for (int64_t lane = 0; lane < pl_llvm_lanes(type); lane++) {
        PlValue *is_active = lane_of(in, operand_at(op, form->mask), lane);
        PlValue *at = form->lanes == GATHERED ? lane_of(in, address, lane) : address;
        access.record = record ? record : look_up(in, at);
        PlValue *found =
            access_leaf(in, &access, at, type->element, is_active, lane_of(in, shadow, lane));
        if (result)
            result = PL_BUILD_VALUE(in->b, PL_LLVM_INSERTELEMENT,
                                    .operands = PL_VALUES(result, found, pl_san_word(in, lane)));
        if (form->lanes != GATHERED)
            address = pl_build_llvm_element_ptr(in->b, type->element, address,
                                                step_after(in, op, lane, is_active), 0);
    }
    return result;
}

/* Poison stays in memory through an update, unless that is an exchange. What a compare-and-exchange
 * yields counts as defined, since a loop around it must branch on that. */
static void instrument_update(PlInstrumenter *in, PlOp *op, Access access, PlValue *value)
{
    PlValue *address = pl_op_operand(op, 0);
    access.writes = false;
    PlValue *old = access_leaf(in, &access, address, value->type, NULL, NULL);
    int64_t update = op->kind == PL_LLVM_ATOMICRMW ? pl_op_attr(op, "bin_op")->value : -1;
    access.writes = true;
    access_leaf(in, &access, address, value->type, NULL,
                pl_flags_or(in, update == PL_LLVM_RMW_XCHG ? NULL : old, pl_shadow(in, value)));
    if (op->kind == PL_LLVM_ATOMICRMW)
        pl_set_shadow(in, pl_op_result(op, 0), old);
    pl_builder_set_after(in->b, op);
    if (update == PL_LLVM_RMW_FMAX || update == PL_LLVM_RMW_FMIN)
        pl_note_zero_choice(in, pl_op_result(op, 0), value);
}

static void check_addresses(PlInstrumenter *in, PlValue *address, PlValue *mask)
{
    PlValue *shadow = pl_shadow(in, address);
    if (mask)
        pl_san_fault_if(in, pl_shadow(in, mask), PL_FAULT_POISON_BRANCH);
    if (shadow && mask)
        shadow = pl_build_binary(in->b, PL_LLVM_AND, pl_flags_spread(in, shadow, mask->type), mask);
    pl_san_fault_if(in, shadow, PL_FAULT_POISON_ADDRESS);
}

/* Lanes that are masked off come from the fallback, and are poison if there is none. */
static PlValue *with_fallback(PlInstrumenter *in, PlValue *found, PlValue *mask, PlValue *fallback)
{
    PlValue *rest =
        fallback ? pl_shadow_or_zero(in, fallback) : pl_build_llvm_int(in->b, found->type, 1);
    return pl_build_llvm_select(in->b, mask, found, rest);
}

static void instrument_access(PlInstrumenter *in, PlOp *op, const AccessForm *form)
{
    PlValue *address = operand_at(op, form->address), *value = operand_at(op, form->value);
    PlValue *mask = operand_at(op, form->mask);
    check_addresses(in, address, mask);
    /* Then the shapes have been tested, and nothing else can go wrong. */
    if (!in->facts.has_other_memory && !in->memory_may_hold_poison)
        return;
    PlAttr *ordering = pl_op_attr(op, "ordering");
    bool is_atomic = form->lanes == ATOMIC_UPDATE || (ordering && ordering->value);
    Access access = {record_of(in, address), value != NULL, is_atomic ? PL_SAN_ATOMIC : 0};
    if (form->lanes == ATOMIC_UPDATE) {
        instrument_update(in, op, access, value);
        return;
    }
    PlType *type = value ? value->type : pl_op_result_type(op, 0);
    PlValue *shadow = value ? pl_shadow(in, value) : NULL;
    shadow = form->lanes == CONSECUTIVE ? access_value(in, &access, address, type, mask, shadow)
                                        : access_each_lane(in, access, op, type, shadow);
    if (value || is_atomic || !pl_taint(in->function, pl_op_result(op, 0)))
        return;
    pl_set_shadow(in, pl_op_result(op, 0),
                  mask ? with_fallback(in, shadow, mask, operand_at(op, form->fallback)) : shadow);
}

/* The record of operand `index`, after testing that it and the length are no poison. */
static PlValue *run_record(PlInstrumenter *in, const PlOp *op, uint32_t index)
{
    PlValue *address = pl_op_operand(op, index);
    pl_san_fault_if(in,
                    pl_flags_or(in, pl_shadow(in, address), pl_shadow(in, pl_op_operand(op, 2))),
                    PL_FAULT_POISON_ADDRESS);
    return record_of(in, address);
}

void pl_instrument_copy(PlInstrumenter *in, const PlOp *op)
{
    PlValue *to = run_record(in, op, 0), *from = run_record(in, op, 1);
    pl_san_call(in, "copy", NULL,
                PL_VALUES(to, pl_op_operand(op, 0), from, pl_op_operand(op, 1),
                          pl_op_operand(op, 2), pl_san_site(in)));
}

void pl_instrument_fill(PlInstrumenter *in, const PlOp *op)
{
    PlValue *record = run_record(in, op, 0),
            *is_poison = pl_shadow_or_zero(in, pl_op_operand(op, 1));
    pl_san_call(
        in, "fill", NULL,
        PL_VALUES(record, pl_op_operand(op, 0), pl_op_operand(op, 2), is_poison, pl_san_site(in)));
}

bool pl_instrument_memory(PlInstrumenter *in, PlOp *op)
{
    const AccessForm *form = form_of(op);
    switch (op->kind) {
    case PL_LLVM_ALLOCA:
        instrument_alloca(in, op);
        return true;
    case PL_LLVM_INTR_MEMCPY:
    case PL_LLVM_INTR_MEMMOVE:
        pl_instrument_copy(in, op);
        return true;
    case PL_LLVM_INTR_MEMSET:
        pl_instrument_fill(in, op);
        return true;
    case PL_LLVM_INTR_STACKSAVE:
        replace_with_pointer(
            in, op, pl_san_call(in, "stack_save", in->ptr, PL_VALUES(pl_san_state(in, 0))));
        return true;
    case PL_LLVM_INTR_STACKRESTORE:
        pl_san_call_here(in, "stack_restore", NULL, pl_op_operands(op));
        pl_san_replace(in, op, NULL);
        return true;
    case PL_LLVM_INTR_LIFETIME_START:
    case PL_LLVM_INTR_LIFETIME_END: {
        PlValue *record = record_of(in, pl_op_operand(op, 0));
        pl_san_call(in, "renew", NULL, PL_VALUES(record, pl_san_site(in)));
        pl_san_replace(in, op, NULL);
        return true;
    }
    default:
        if (form)
            instrument_access(in, op, form);
        return form;
    }
}
