/* The pieces that instrumentation is built from: runtime calls, slow paths and shadows. */
#include "convert/sanitize/private.h"

#include <stddef.h>

/* Runtime calls */

PlValue *pl_san_word(PlInstrumenter *in, int64_t value)
{
    return pl_build_llvm_int(in->b, in->i64, value);
}

PlValue *pl_san_resize(PlInstrumenter *in, PlValue *value, PlType *type)
{
    if (value->type == type)
        return value;
    bool widens = pl_type_scalar(value->type)->width < pl_type_scalar(type)->width;
    return pl_build_cast(in->b, widens ? PL_LLVM_ZEXT : PL_LLVM_TRUNC, value, type);
}

PlValue *pl_san_widen(PlInstrumenter *in, PlValue *value)
{
    if (!pl_llvm_is_ptr(value->type))
        return pl_san_resize(in, value, in->i64);
    return value->type == in->ptr ? value
                                  : pl_build_cast(in->b, PL_LLVM_ADDRSPACECAST, value, in->ptr);
}

PlValue *pl_san_host_address(PlInstrumenter *in, const void *address)
{
    return pl_build_cast(in->b, PL_LLVM_INTTOPTR, pl_san_word(in, (intptr_t)address), in->ptr);
}

PlValue *pl_san_offset(PlInstrumenter *in, PlValue *pointer, int64_t bytes)
{
    return bytes ? pl_build_llvm_element_ptr(in->b, in->i8, pointer, pl_san_word(in, bytes), 0)
                 : pointer;
}

PlValue *pl_san_state(PlInstrumenter *in, size_t offset)
{
    if (in->options.host)
        return pl_san_host_address(in, (char *)in->options.host + offset);
    return pl_san_offset(in, pl_build_llvm_addressof(in->b, pl_str(PL_SAN_STATE_SYMBOL), 0),
                         (int64_t)offset);
}

PlValue *pl_san_site(PlInstrumenter *in)
{
    PlLoc loc = in->b->loc;
    if (in->options.host)
        return pl_san_word(in, (int64_t)pl_loc_bits(loc));
    size_t place = (size_t)pl_map_get(&in->site_offsets, pl_loc_key(loc));
    if (!place) {
        place = in->site_texts.len + 1;
        pl_map_set(&in->site_offsets, pl_loc_key(loc), (void *)place);
        PlPosition position = pl_loc_position(in->ctx, loc);
        if (position.line)
            pl_buf_printf(&in->site_texts, "%.*s:%u:%u", PL_FMT(position.file), position.line,
                          position.column);
        else
            pl_buf_text(&in->site_texts, "<unknown>");
        pl_buf_char(&in->site_texts, '\0');
    }
    return pl_san_offset(in, pl_build_llvm_addressof(in->b, pl_str(PL_SAN_SITES_SYMBOL), 0),
                         (int64_t)place - 1);
}

PlValue *pl_san_size_of(PlInstrumenter *in, PlType *type)
{
    PlValue *second = pl_build_llvm_element_ptr(in->b, type, pl_build_llvm_zero(in->b, in->ptr),
                                                pl_san_word(in, 1), 0);
    return pl_build_cast(in->b, PL_LLVM_PTRTOINT, second, in->i64);
}

/* The first `fixed` arguments are the function's parameters. */
static PlOp *call_runtime(PlInstrumenter *in, const char *name, PlType *result, PlValues args,
                          uint32_t fixed, bool is_variadic)
{
    PlValues widened = {0};
    PL_EACH (i, args)
        PL_PUSH(widened, pl_san_widen(in, args.data[i]));
    PlStr symbol = pl_str(pl_scratch_format("pl_san_%s", name));
    PlOp *callee = pl_symbols_find(in->symbols, in->root, symbol);
    if (!callee) {
        PlBuilder end = pl_builder_at_end(pl_op_body(in->root, 0));
        PlTypes inputs = pl_value_types(PL_SLICE(widened, 0, fixed));
        callee = pl_build_llvm_func(&end, symbol,
                                    pl_llvm_func_type(in->ctx, result, inputs, is_variadic),
                                    PL_LINKAGE_EXTERNAL);
        pl_symbols_add(in->symbols, callee);
    }
    PlOp *call = pl_build_llvm_call(in->b, symbol, result, widened);
    if (is_variadic)
        pl_op_set_attr(call, "var_callee_type", pl_op_attr(callee, "function_type"));
    return call;
}

PlValue *pl_san_call(PlInstrumenter *in, const char *name, PlType *result, PlValues args)
{
    PlOp *call = call_runtime(in, name, result, args, args.len, false);
    return result ? pl_op_result(call, 0) : NULL;
}

PlValue *pl_san_call_here(PlInstrumenter *in, const char *name, PlType *result, PlValues args)
{
    PlValues all = {0};
    PL_PUSH(all, pl_san_state(in, 0));
    PL_EXTEND(all, args);
    PL_PUSH(all, pl_san_site(in));
    return pl_san_call(in, name, result, all);
}

void pl_san_call_variadic(PlInstrumenter *in, const char *name, uint32_t fixed, PlValues args)
{
    call_runtime(in, name, NULL, args, fixed, true);
}

/* Slow paths */

PlSlowPath pl_slow_path_begin(PlInstrumenter *in, PlValue *condition, bool is_fatal)
{
    return (PlSlowPath){condition, .before = in->b->before->prev, .is_fatal = is_fatal,
                        .is_outlined = in->options.has_fast_paths};
}

void pl_slow_path_end(PlInstrumenter *in, PlSlowPath path, PlValue *result)
{
    if (!path.is_outlined)
        return;
    path.first = path.before ? path.before->next : in->b->block->first;
    path.last = in->b->before->prev;
    path.result = result;
    PL_VEC_PUSH(in->slow_paths, path);
}

static void outline(PlInstrumenter *in, const PlSlowPath *path)
{
    PL_SCRATCH_SCOPE;
    PlBuilder b = pl_builder_before(path->first);
    PlBlock *head = b.block, *rest = pl_block_split(head, path->last->next);
    PlBlock *slow = pl_block_split(head, path->first);
    pl_block_move(slow, head->region, NULL);
    PlValues if_slow = {0}, if_fast = {0};
    pl_builder_set_end(&b, head);
    if (path->result) {
        pl_value_replace_uses(path->result, pl_block_add_arg(rest, path->result->type, b.loc));
        PL_PUSH(if_slow, path->result);
        PL_PUSH(if_fast, pl_build_llvm_zero(&b, path->result->type));
    }
    pl_build_llvm_cond_br(&b, path->condition, slow, (PlValues){0}, rest, if_fast);
    pl_op_set_attr(head->last, "branch_weights",
                   pl_dense_array_attr(pl_int_type(in->ctx, 32), PL_INTS(1, 1 << 20)));
    pl_builder_set_end(&b, slow);
    if (path->is_fatal)
        PL_BUILD(&b, PL_LLVM_UNREACHABLE);
    else
        pl_build_llvm_br(&b, rest, if_slow);
}

/* Backwards, so that each split moves only what no other has. */
void pl_outline_slow_paths(PlInstrumenter *in)
{
    while (in->slow_paths.len)
        outline(in, &PL_VEC_POP(in->slow_paths));
}

void pl_san_fault_if(PlInstrumenter *in, PlValue *flags, PlFaultKind kind)
{
    if (!flags)
        return;
    PlValue *any = pl_flags_any(in, flags);
    PlSlowPath path = pl_slow_path_begin(in, any, true);
    pl_san_call_here(in, "stop_if", NULL, PL_VALUES(any, pl_san_word(in, kind)));
    pl_slow_path_end(in, path, NULL);
}

void pl_san_note_if(PlInstrumenter *in, PlValue *flags, PlRunEvent event)
{
    PlType *i32 = pl_int_type(in->ctx, 32);
    PlValue *any = pl_flags_any(in, flags);
    PlSlowPath path = pl_slow_path_begin(in, any, false);
    PlValue *address = pl_san_state(in, offsetof(PlSanShared, events));
    PlValue *events = pl_build_llvm_load(in->b, i32, address, 0);
    PlValue *added = pl_build_binary(in->b, PL_LLVM_MUL, pl_san_resize(in, any, i32),
                                     pl_build_llvm_int(in->b, i32, event));
    pl_build_llvm_store(in->b, pl_build_binary(in->b, PL_LLVM_OR, events, added), address, 0);
    pl_slow_path_end(in, path, NULL);
}

/* Shadows */

PlType *pl_shadow_type(PlType *type)
{
    if (!pl_llvm_is_aggregate(type))
        return pl_type_with_element(type, pl_int_type(type->ctx, 1));
    if (type->element)
        return pl_llvm_array_type(pl_shadow_type(type->element), type->shape.data[0]);
    PlTypes members = {0};
    PL_EACH (i, type->inputs)
        PL_PUSH(members, pl_shadow_type(type->inputs.data[i]));
    return pl_llvm_struct_type(type->ctx, members);
}

PlValue *pl_shadow(PlInstrumenter *in, const PlValue *value)
{
    return PL_VEC_AT(in->shadows, value->id);
}

PlValue *pl_shadow_or_zero(PlInstrumenter *in, const PlValue *value)
{
    PlValue *shadow = pl_shadow(in, value);
    return shadow ? shadow : pl_build_llvm_zero(in->b, pl_shadow_type(value->type));
}

void pl_set_shadow(PlInstrumenter *in, const PlValue *value, PlValue *shadow)
{
    PL_VEC_AT(in->shadows, value->id) = shadow;
}

PlValue *pl_flags_or(PlInstrumenter *in, PlValue *a, PlValue *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    if (!pl_llvm_is_aggregate(a->type))
        return pl_build_binary(in->b, PL_LLVM_OR, a, b);
    PlValue *result = a;
    for (int64_t i = 0; i < pl_llvm_member_count(a->type); i++) {
        PlValue *left = pl_build_llvm_extractvalue(in->b, a, PL_INTS(i));
        PlValue *member = pl_flags_or(in, left, pl_build_llvm_extractvalue(in->b, b, PL_INTS(i)));
        result = pl_build_llvm_insertvalue(in->b, result, member, PL_INTS(i));
    }
    return result;
}

PlValue *pl_flags_any(PlInstrumenter *in, PlValue *flags)
{
    if (!flags || flags->type == in->i1)
        return flags;
    if (flags->type->kind == PL_TYPE_VECTOR)
        return pl_build_unary(in->b, PL_LLVM_INTR_VECTOR_REDUCE_OR, flags);
    PlValue *any = pl_build_llvm_zero(in->b, in->i1);
    for (int64_t i = 0; i < pl_llvm_member_count(flags->type); i++)
        any = pl_flags_or(in, any,
                          pl_flags_any(in, pl_build_llvm_extractvalue(in->b, flags, PL_INTS(i))));
    return any;
}

PlValue *pl_flags_spread(PlInstrumenter *in, PlValue *flags, PlType *type)
{
    if (!flags)
        return NULL;
    PlType *wanted = pl_shadow_type(type);
    if (flags->type == wanted)
        return flags;
    if (!pl_llvm_is_aggregate(type)) {
        PlValue *any = pl_flags_any(in, flags);
        return wanted == in->i1 ? any : pl_build_llvm_splat(in->b, wanted, any);
    }
    PlValue *result = pl_build_llvm_zero(in->b, wanted), *member = NULL;
    for (int64_t i = 0; i < pl_llvm_member_count(type); i++) {
        if (!member || !type->element)
            member = pl_flags_spread(in, flags, pl_llvm_member_type(type, PL_INTS(i)));
        result = pl_build_llvm_insertvalue(in->b, result, member, PL_INTS(i));
    }
    return result;
}

void pl_san_replace(PlInstrumenter *in, PlOp *op, PlValue *value)
{
    if (op->num_results)
        pl_value_replace_uses(pl_op_result(op, 0), value);
    pl_builder_set_after(in->b, op);
    pl_op_erase(op);
}
