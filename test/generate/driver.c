/* Functions that call a program on fixed inputs and print what comes of it, under any runner. */
#include "generator.h"

#include <inttypes.h>

static void open_visit(Scope *scope, const char *type, const char *first)
{
    emit(scope, "%%c0 = arith.constant 0 : index");
    emit(scope, "%%c1 = arith.constant 1 : index");
    emit(scope, "%%size = memref.dim %%buffer, %%c0 : memref<?x%s>", type);
    emit(scope, "%%factor = arith.constant 6364136223846793005 : i64");
    emit(scope, "%%last = scf.for %%i = %%c0 to %%size step %%c1 iter_args(%%state = %s) -> i64 {",
         first);
    emit(scope, "%%mixed = arith.muli %%state, %%factor : i64");
}

/* @fill_T stores numbers from -64 to 63. */
static void emit_fill(Scope *scope, Type element)
{
    const char *type = type_name(element);
    emit(scope, "func.func private @fill_%s(%%buffer: memref<?x%s>, %%seed: i64) {", type, type);
    open_visit(scope, type, "%seed");
    const char *top =
        emit_op(scope, "arith.shrsi %%mixed, %s : i64", constant(scope, I64, 57).name);
    emit(scope, "memref.store %s, %%buffer[%%i] : memref<?x%s>",
         convert(scope, (Value){top, I64}, element).name, type);
    emit(scope, "scf.yield %s : i64", emit_op(scope, "arith.addi %%mixed, %%factor : i64"));
    emit(scope, "}");
    emit(scope, "return");
    emit(scope, "}");
}

/* An i64 that differs for different values, and is the same for every NaN. */
static const char *emit_bits(Scope *scope, Value value)
{
    if (!is_float(value.type))
        return convert(scope, value, I64).name;
    const char *wide = convert(scope, value, F64).name;
    const char *bits = emit_op(scope, "arith.bitcast %s : f64 to i64", wide);
    const char *is_nan = emit_op(scope, "arith.cmpf uno, %s, %s : f64", wide, wide);
    return emit_op(scope, "arith.select %s, %s, %s : i64", is_nan, constant(scope, I64, -1).name,
                   bits);
}

/* @show_T prints a hash of all elements. */
static void emit_show(Scope *scope, Type element)
{
    const char *type = type_name(element);
    emit(scope, "func.func private @show_%s(%%buffer: memref<?x%s>) {", type, type);
    open_visit(scope, type, "%factor");
    Value value = {emit_op(scope, "memref.load %%buffer[%%i] : memref<?x%s>", type), element};
    const char *sum = emit_op(scope, "arith.addi %%mixed, %s : i64", emit_bits(scope, value));
    const char *high =
        emit_op(scope, "arith.shrui %s, %s : i64", sum, constant(scope, I64, 29).name);
    emit(scope, "scf.yield %s : i64", emit_op(scope, "arith.xori %s, %s : i64", sum, high));
    emit(scope, "}");
    emit(scope, "vector.print %%last : i64");
    emit(scope, "return");
    emit(scope, "}");
}

void emit_driver_support(Scope *scope)
{
    for (Type element = I8; element < VECTOR; element++) {
        emit_fill(scope, element);
        emit_show(scope, element);
    }
}

/* Defines the argument, with `n` for each dynamic size, and returns the flat buffer under it. */
static const char *emit_argument(Scope *scope, const Array *array, int64_t n)
{
    Words sizes = PL_ZEROS(Words, array->rank), strides = PL_ZEROS(Words, array->rank);
    int64_t count = 1;
    bool is_stride_dynamic = false;
    for (int i = array->rank - 1; i >= 0; i--) {
        Size size = array->sizes[i];
        strides.data[i] = is_stride_dynamic ? index_value(scope, fixed_index((Size){0, count}))
                                            : FORMAT("%" PRId64, count);
        sizes.data[i] =
            size.n ? index_value(scope, fixed_index((Size){0, n})) : FORMAT("%" PRId64, size.c);
        count *= size.n ? n : size.c;
        is_stride_dynamic |= size.n != 0;
    }
    const char *type = type_name(array->element);
    const char *flat = emit_op(scope, "memref.alloc(%s) : memref<?x%s>",
                               index_value(scope, fixed_index((Size){0, count})), type);
    emit(scope, "func.call @fill_%s(%s, %s) : (memref<?x%s>, i64) -> ()", type, flat,
         constant(scope, I64, between(scope, 1, 9999)).name, type);
    emit(scope,
         "%s = memref.reinterpret_cast %s to offset: [0], sizes: [%s], strides: [%s] : "
         "memref<?x%s> to %s",
         array->name, flat, join(sizes, ", "), join(strides, ", "), type, array->type);
    return flat;
}

void emit_driver(Scope *scope)
{
    const Program *program = scope->program;
    emit(scope, "func.func private @run_%s() {", program->name);
    emit(scope, "vector.print str \"%s\\n\"", program->name);
    int64_t n = chance(scope, 70) ? program->size : between(scope, 0, program->size);
    Words buffers = {0}, operands = {0};
    PL_EACH (i, program->arguments) {
        PL_PUSH(buffers, emit_argument(scope, program->arguments.data[i], n));
        PL_PUSH(operands, program->arguments.data[i]->name);
    }
    PL_PUSH(operands, constant(scope, program->element, between(scope, -9, 9)).name);
    PL_PUSH(operands, constant(scope, I32, between(scope, -9, 9)).name);
    PL_PUSH(operands, constant(scope, I1, between(scope, 0, 1)).name);
    Value result = {emit_op(scope, "func.call @%s(%s) : %s", program->name, join(operands, ", "),
                            signature_text(program)),
                    program->element};
    emit(scope, "vector.print %s : i64", emit_bits(scope, result));
    PL_EACH (i, buffers) {
        const char *type = type_name(program->arguments.data[i]->element);
        emit(scope, "func.call @show_%s(%s) : (memref<?x%s>) -> ()", type, buffers.data[i], type);
        emit(scope, "memref.dealloc %s : memref<?x%s>", buffers.data[i], type);
    }
    emit(scope, "return");
    emit(scope, "}");
}
