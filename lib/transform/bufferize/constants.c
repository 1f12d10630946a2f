/* Constant tensors, which are read from globals that the functions of a module share. */
#include "dialect/arith/arith.h"
#include "plumb/symbol.h"
#include "plumb/text.h"
#include "transform/bufferize/private.h"

PlValue *pl_build_splat_element(PlBufferizer *b, const PlTensor *tensor)
{
    PlAttr *element = pl_attr_splat_value(tensor->constant);
    bool is_legal =
        element && element->type == tensor->type->element && !pl_constant_fault(element);
    return is_legal ? pl_build_constant(&b->builder, element) : NULL;
}

PlValue *pl_build_global_read(PlBufferizer *b, PlAttr *constant)
{
    PlOp *read = PL_BUILD(&b->builder, PL_MEMREF_GET_GLOBAL,
                          .results = PL_TYPES(pl_bufferized_type(constant->type)));
    PL_VEC_PUSH(b->job->global_reads, (PlGlobalRead){read, constant});
    return pl_op_result(read, 0);
}

static PlStr global_name(PlType *type)
{
    PL_AUTO_BUF PlBuf name = {0};
    pl_buf_text(&name, "__constant_");
    PL_EACH (i, type->shape) {
        pl_buf_int(&name, type->shape.data[i]);
        pl_buf_char(&name, 'x');
    }
    pl_buf_text(&name, pl_type_text(pl_number_type(type)));
    return pl_str(pl_scratch_cstr(pl_buf_str(&name)));
}

/* Puts a global for `read` before `function`, and returns a reference to it. */
static PlAttr *add_global(PlSymbols *symbols, PlOp *function, PlGlobalRead read, int64_t alignment)
{
    PL_SCRATCH_SCOPE;
    PlBuilder outside = pl_builder_before(function);
    PlContext *ctx = outside.ctx;
    outside.loc = read.op->loc;
    PlAttr *name =
        pl_symbols_unique_name(symbols, pl_op_parent(function), global_name(read.constant->type));
    PlAttrs props = PL_ATTRS(name, pl_string_attr(ctx, pl_str("private")),
                             pl_type_attr(pl_op_result_type(read.op, 0)), read.constant,
                             pl_unit_attr(ctx), pl_i64_attr(ctx, alignment));
    pl_symbols_add(symbols, PL_BUILD(&outside, PL_MEMREF_GLOBAL, .props = props));
    return pl_symbol_attr(ctx, name->text);
}

void pl_add_globals(const PlFunctionJob *jobs, size_t count, int64_t alignment)
{
    PlSymbols *symbols = pl_symbols_create();
    for (size_t i = 0; i < count;) {
        PL_AUTO_MAP PlMap references = {0};
        for (const PlBlock *module = jobs[i].function->block;
             i < count && jobs[i].function->block == module; i++)
            for (size_t j = 0; j < jobs[i].global_reads.len; j++) {
                PlGlobalRead read = jobs[i].global_reads.items[j];
                PlAttr *reference = pl_map_get(&references, read.constant)
                                        ?: add_global(symbols, jobs[i].function, read, alignment);
                pl_map_set(&references, read.constant, reference);
                pl_op_props(read.op)[0] = reference;
            }
    }
    pl_symbols_destroy(symbols);
}
