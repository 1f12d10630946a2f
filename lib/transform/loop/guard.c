/* The overlap guard. A pass edits a function in place. When it first needs the arguments apart,
 * the function is copied, and in the end the copy becomes the path for buffers that overlap. */
#include "analysis/alias.h"
#include "dialect/cf/cf.h"
#include "dialect/func/func.h"
#include "dialect/memref/layout.h"
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"
#include "plumb/symbol.h"
#include "transform/loop/bounds.h"

#define GUARDED "plumb.guarded"

/* The test has a term for each pair of buffers. */
enum { MAX_BUFFERS = 64 };

/* An argument or a global that the function touches. */
typedef struct Buffer {
    const PlValue *base;
    bool is_written;
    /* Its bytes, once the guard has computed them. */
    PlValue *start, *end;
} Buffer;

typedef struct Version {
    PlOp *function;
    PlPassResult result;
    /* Holds the copy, if there is one. */
    PlModule *holder;
    PlOp *copy;
    /* The copy's call to the function that does not exist yet. */
    PlOp *call;
    /* The attributes of that function's arguments, with what the guard finds of their strides. */
    PlAttr *arg_attrs;
} Version;

typedef PL_LIST(Buffer) Buffers;

bool pl_function_is_guarded(const PlOp *function)
{
    return pl_op_attr(function, GUARDED) != NULL;
}

/* Which buffers to test */

static bool has_known_range(PlType *type)
{
    if (type->kind != PL_TYPE_MEMREF || !pl_type_is_strided(type))
        return false;
    PlType *element = type->element, *number = pl_type_scalar(element);
    return !pl_type_is_memref(element) && !element->scalable &&
           (uint64_t)pl_shape_count(element->shape) <= INT32_MAX && number->kind >= PL_TYPE_INDEX &&
           number->kind <= PL_TYPE_COMPLEX;
}

/* Printing and assertions have unknown effects, but can reach no buffer that they are not given. */
static bool is_only_output(const PlOp *op)
{
    return op->kind == PL_CF_ASSERT || op->kind == PL_VECTOR_PRINT;
}

/* False if the access may reach memory that the guard cannot see. */
static bool add_buffer(Buffers *buffers, const PlAccess *access)
{
    if (!access->memref)
        return is_only_output(access->op);
    const PlValue *base = pl_memref_base(access->memref);
    if (pl_base_is_fresh(base))
        return true;
    PlAttr *name = pl_global_name(base);
    if ((!name && !pl_is_function_argument(base)) || !has_known_range(base->type) ||
        pl_access_may_leave_base(access))
        return false;
    uint32_t i = 0;
    while (i < buffers->len && buffers->data[i].base != base &&
           !(name && name == pl_global_name(buffers->data[i].base)))
        i++;
    if (i == buffers->len)
        PL_PUSH(*buffers, (Buffer){base});
    buffers->data[i].is_written |= pl_access_writes(access);
    return buffers->len <= MAX_BUFFERS;
}

/* Building the test */

/* The bytes between the lowest and the highest element, whatever the strides' signs. */
static void build_range(PlBuilder *b, Buffer *buffer)
{
    const PlOp *get = pl_value_def(buffer->base);
    PlValue *memref = get ? pl_op_result(pl_build_clone(b, get, NULL), 0)
                          : pl_block_arg(b->block, buffer->base->index);
    PlIndexMath math = pl_arith_index_math(b);
    PlLayout layout = pl_type_layout(memref->type);
    PL_EACH (i, layout.sizes)
        if (!pl_mixed_is_known(layout.sizes.data[i]))
            layout.sizes.data[i] = pl_mixed_opaque(pl_build_dim(b, memref, i));

    PlMixed low = pl_mixed_int(0), high;
    if (pl_memref_has_identity_layout(memref->type)) {
        high = pl_mixed_product(&math, layout.sizes);
    } else {
        PlOp *metadata = pl_build_metadata(b, memref);
        low = pl_mixed_opaque(pl_op_result(metadata, 1));
        high = pl_mixed_add(&math, low, pl_mixed_int(1));
        PlValue *zero = pl_build_index(b, 0);
        PL_EACH (i, layout.sizes) {
            PlMixed stride = pl_mixed_opaque(pl_op_result(metadata, 2 + layout.sizes.len + i));
            PlMixed last = pl_mixed_add(&math, layout.sizes.data[i], pl_mixed_int(-1));
            PlValue *reach = pl_mixed_value(&math, pl_mixed_mul(&math, last, stride));
            low = pl_mixed_add(&math, low,
                               pl_mixed_of(pl_build_binary(b, PL_ARITH_MINSI, reach, zero)));
            high = pl_mixed_add(&math, high,
                                pl_mixed_of(pl_build_binary(b, PL_ARITH_MAXSI, reach, zero)));
        }
    }
    PlMixed bytes = pl_mixed_int((int64_t)pl_element_bytes(memref->type->element));
    PlMixed pointer = pl_mixed_opaque(PL_BUILD_VALUE(b, PL_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                                                     .operands = PL_VALUES(memref)));
    buffer->start = pl_mixed_add(&math, pointer, pl_mixed_mul(&math, low, bytes)).value;
    buffer->end = pl_mixed_add(&math, pointer, pl_mixed_mul(&math, high, bytes)).value;
}

static bool needs_test(const Buffer *x, const Buffer *y)
{
    if (!x->base->is_argument)
        return y->base->is_argument && needs_test(y, x);
    if (!x->is_written && !y->is_written)
        return false;
    return y->base->is_argument ? !pl_argument_is_apart(x->base) && !pl_argument_is_apart(y->base)
                                : !pl_argument_is_noalias(x->base);
}

static bool needs_own_test(const Buffer *buffer)
{
    return buffer->is_written && pl_argument_may_overlap_itself(buffer->base);
}

/* `all` may be NULL. */
static PlValue *build_and(PlBuilder *b, PlValue *all, PlValue *one)
{
    return all ? pl_build_binary(b, PL_ARITH_ANDI, all, one) : one;
}

/* Of any two dimensions that are longer than 1, one steps over the whole of the other. */
static PlValue *build_own_test(PlBuilder *b, PlValue *all, PlValue *memref)
{
    uint32_t rank = memref->type->shape.len;
    PlValues numbers = pl_op_results(pl_build_metadata(b, memref)), steps = {0}, spans = {0};
    PlValue *zero = pl_build_index(b, 0), *one = pl_build_index(b, 1);
    for (uint32_t i = 0; i < rank; i++) {
        PlValue *size = numbers.data[2 + i], *stride = numbers.data[2 + rank + i];
        PlValue *step = pl_build_binary(b, PL_ARITH_MAXSI, stride,
                                        pl_build_binary(b, PL_ARITH_SUBI, zero, stride));
        PlValue *is_long = pl_build_cmpi(b, PL_CMPI_SGT, size, one);
        PL_PUSH(steps, pl_build_select(b, is_long, step, one));
        PL_PUSH(spans,
                pl_build_select(b, is_long, pl_build_binary(b, PL_ARITH_MULI, step, size), zero));
        all = build_and(b, all, pl_build_cmpi(b, PL_CMPI_NE, steps.data[i], zero));
        for (uint32_t j = 0; j < i; j++) {
            PlValue *inner = pl_build_cmpi(b, PL_CMPI_ULE, spans.data[i], steps.data[j]);
            PlValue *outer = pl_build_cmpi(b, PL_CMPI_ULE, spans.data[j], steps.data[i]);
            all = build_and(b, all, pl_build_binary(b, PL_ARITH_ORI, inner, outer));
        }
    }
    return all;
}

static PlValue *build_test(PlBuilder *b, Buffers buffers)
{
    PlValue *all = NULL;
    PL_EACH (i, buffers) {
        if (needs_own_test(&buffers.data[i]))
            all = build_own_test(b, all, pl_block_arg(b->block, buffers.data[i].base->index));
        for (uint32_t j = i + 1; j < buffers.len; j++) {
            Buffer *x = &buffers.data[i], *y = &buffers.data[j];
            if (!needs_test(x, y))
                continue;
            if (!x->start)
                build_range(b, x);
            if (!y->start)
                build_range(b, y);
            PlValue *below = pl_build_cmpi(b, PL_CMPI_ULE, x->end, y->start);
            PlValue *above = pl_build_cmpi(b, PL_CMPI_ULE, y->end, x->start);
            all = build_and(b, all, pl_build_binary(b, PL_ARITH_ORI, below, above));
        }
    }
    return all ?: pl_build_int(b, pl_int_type(b->ctx, 1), 1);
}

/* The old body stays in the function's own region, where its sizes are still affine symbols. */
static void copy_with_guard(Version *version, Buffers buffers)
{
    PlOp *function = version->function;
    version->holder = pl_module_create(pl_op_context(function));
    PlBuilder b = pl_builder_at_end(pl_module_body(version->holder));
    b.loc = function->loc;
    version->copy = pl_build_clone(&b, function, NULL);

    PlBlock *entry = pl_op_body(version->copy, 0);
    PlBlock *overlapping = pl_block_split(entry, entry->first);
    PlBlock *apart = pl_block_split(entry, NULL);
    pl_builder_set_end(&b, entry);
    pl_build_cond_br(&b, build_test(&b, buffers), (PlTarget){apart}, (PlTarget){overlapping});
    pl_builder_set_end(&b, apart);
    version->call =
        pl_build_call(&b, pl_symbol_name(function), entry->args, pl_func_type(function)->results);
    pl_build_return(&b, pl_op_results(version->call));
}

static PlAttr *tested_arg_attrs(const PlOp *function, Buffers buffers)
{
    PlContext *ctx = pl_op_context(function);
    PlAttrs dicts = PL_ZEROS(PlAttrs, pl_func_type(function)->inputs.len);
    PL_EACH (i, dicts)
        dicts.data[i] = pl_function_arg_attrs(function, i);
    PL_EACH (i, buffers) {
        if (!needs_own_test(&buffers.data[i]))
            continue;
        PlAttr **dict = &dicts.data[buffers.data[i].base->index];
        *dict = pl_dict_with(ctx, *dict, pl_str(PL_INJECTIVE), pl_unit_attr(ctx));
    }
    return pl_function_attr_list(ctx, dicts);
}

static bool grant_apart(PlAliases *aliases, void *data)
{
    Version *version = data;
    PlOp *function = version->function;
    if (function->kind != PL_FUNC_FUNC || pl_function_is_guarded(function) ||
        !pl_op_has(pl_op_parent(function), PL_SYMBOL_TABLE))
        return false;
    PL_SCRATCH_SCOPE;
    PlAccesses accesses = {0};
    PL_EACH_NESTED_OP (op, function)
        pl_op_touched_memory(aliases, op, &accesses);
    Buffers buffers = {0};
    PL_EACH (i, accesses)
        if (!add_buffer(&buffers, &accesses.data[i]))
            return pl_refuse(accesses.data[i].op, "guard against overlap",
                             "the memory that this op may reach is not known");
    copy_with_guard(version, buffers);
    version->arg_attrs = tested_arg_attrs(function, buffers);
    return true;
}

/* The driver */

void pl_function_mark_apart(PlOp *function)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = pl_op_context(function);
    PlTypes inputs = pl_func_type(function)->inputs;
    PlAttrs dicts = PL_ZEROS(PlAttrs, inputs.len);
    PL_EACH (i, inputs) {
        dicts.data[i] = pl_function_arg_attrs(function, i);
        if (inputs.data[i]->kind == PL_TYPE_MEMREF)
            dicts.data[i] =
                pl_dict_with(ctx, dicts.data[i], pl_str("llvm.noalias"), pl_unit_attr(ctx));
    }
    pl_op_set_attr(function, "arg_attrs", pl_function_attr_list(ctx, dicts));
}

/* Moves the changed body to a new function, and gives the old one its guarded copy. */
static void install(const Version *version, PlSymbols *symbols)
{
    PL_SCRATCH_SCOPE;
    PlOp *function = version->function;
    PlStr name = pl_str(pl_scratch_format("%.*s_apart", PL_FMT(pl_symbol_name(function))));
    name = pl_symbols_unique_name(symbols, pl_op_parent(function), name)->text;
    PlBuilder b = pl_builder_before(function);
    pl_builder_set_after(&b, function);
    PlOp *apart = pl_build_func(&b, name, pl_func_type(function), true);
    pl_symbols_add(symbols, apart);
    pl_op_set_attr(apart, "arg_attrs", version->arg_attrs);
    pl_op_set_attr(apart, "res_attrs", pl_op_attr(function, "res_attrs"));
    pl_function_mark_apart(apart);

    pl_op_set_attr(version->call, "callee", pl_symbol_attr(b.ctx, name));
    pl_op_swap_bodies(function, apart);
    pl_op_swap_bodies(function, version->copy);
    pl_op_set_attr(function, GUARDED, pl_unit_attr(b.ctx));
}

typedef struct Work {
    PlTransformFunction *transform;
    const void *data;
    const PlCallEffects *calls;
    Version *versions;
} Work;

static PlStatus transform_one(void *data, size_t index)
{
    const Work *work = data;
    Version *version = &work->versions[index];
    PlAliases *aliases = pl_aliases_create(work->calls);
    aliases->grant_apart = grant_apart;
    aliases->grant_data = version;
    version->result = work->transform(work->data, version->function, aliases);
    pl_aliases_destroy(aliases);
    return version->result == PL_PASS_FAILED ? PL_FAILED : PL_OK;
}

PlPassResult pl_transform_functions(PlOps functions, PlTransformFunction *transform,
                                    const void *data)
{
    if (!functions.len)
        return PL_UNCHANGED;
    PL_SCRATCH_SCOPE;
    PlOp *root = pl_module_op(pl_op_module(functions.data[0]));
    PlCallEffects *calls = pl_call_effects_create(root);
    Work work = {transform, data, calls, PL_SCRATCH(Version, functions.len)};
    PL_EACH (i, functions)
        work.versions[i].function = functions.data[i];
    PlStatus status = pl_parallel_for(pl_op_context(root), functions.len, pl_op_weight(root),
                                      transform_one, &work);
    pl_call_effects_destroy(calls);

    PlPassResult result = PL_UNCHANGED;
    PlSymbols *symbols = pl_symbols_create();
    PL_EACH (i, functions) {
        const Version *version = &work.versions[i];
        if (version->holder && version->result != PL_UNCHANGED)
            install(version, symbols);
        pl_module_destroy(version->holder);
        result = result ?: version->result;
    }
    pl_symbols_destroy(symbols);
    return status == PL_OK ? result : PL_PASS_FAILED;
}
