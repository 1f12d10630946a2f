/* plumb run: calls one function, and prints or saves what it produced. */
#include "exec/globals.h"
#include "plumb/arguments.h"
#include "plumb/sanitize.h"
#include "plumb/symbol.h"
#include "plumb/text.h"
#include "run_flags.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/lists.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: plumb run FILE [-e NAME] [FLAGS] [ARG...]\n"
    "\n"
    "Compiles a function and calls it: by default @main, or the only public one. Prints its\n"
    "results, and the arguments that it changed. Give one ARG for each input, or none to make\n"
    "them all random:\n"
    "\n"
    "  3  -1.5  true  '(1, 2)'    a number; for a memref or vector, every element\n"
    "  '[[1, 2], [3, 4]]'         a memref or vector\n"
    "  data.npy                   a NumPy file\n"
    "  random                     seeded data\n"
    "  random:4x5  0:4x5          either fill, with a shape\n"
    "  ARG@strides=2x1@offset=3   any of these, with a layout\n"
    "  ARG@arg0+2                 or in memory that starts 2 elements after argument 0's\n"
    "\n"
    "Examples:\n"
    "  plumb run program.mlir\n"
    "  plumb run matmul.mlir a.npy b.npy 0:64x64 -o c.npy\n"
    "  plumb run matmul.mlir --size 512 --bench\n";

enum { NUMBERS_PRINTED = 1000, LEAST_TIMED_RUNS = 3, MOST_TIMED_RUNS = 10000 };

static const int64_t bench_nanoseconds = 500000000;

typedef struct Run {
    const Command *command;
    RunFlags shared;
    const char *signature, *result_type, *output, *global;
    int64_t size;
    bool is_bench, calls_twice, writes_perf_map, prints_all, has_stand_ins, sanitizes;

    PlJit *jit;
    const PlKernel *kernel;
    PlArguments *placed;
    /* `originals` has a copy of each memref argument. */
    PlArray **arguments, **originals;
    PlCall *call;
    PlType *global_type;
    /* The entry's `res_attrs` and `arg_attrs`, or NULL. */
    PlAttr *value_attrs[2];
    /* The child's verdict on its own work, once the kernel has returned. */
    PlStatus status;
} Run;

/* What the call produced */

typedef struct Product {
    const PlArray *array;
    bool is_argument;
    uint32_t index;
} Product;

typedef PL_LIST(Product) Products;

static Products list_products(const Run *run)
{
    Products products = {0};
    if (!run->result_type || strcmp(run->result_type, "void") != 0)
        PL_EACH (i, run->kernel->results)
            PL_PUSH(products, (Product){pl_call_result(run->call, i), false, i});
    PL_EACH (i, run->kernel->inputs)
        if (run->originals[i] && (pl_array_compare(run->originals[i], run->arguments[i]).count ||
                                  pl_call_may_hold_poison(run->call, run->arguments[i])))
            PL_PUSH(products, (Product){run->arguments[i], true, i});
    return products;
}

/* The result's type, if mlir-runner could run the kernel too and would print one. */
static PlType *runner_result(const PlKernel *kernel)
{
    if (kernel->inputs.len || kernel->results.len != 1)
        return NULL;
    PlType *type = kernel->results.data[0];
    bool is_f32 = type->kind == PL_TYPE_FLOAT && type->float_kind == PL_F32;
    return is_f32 || pl_type_is_int(type, 32) || pl_type_is_int(type, 64) ? type : NULL;
}

/* As mlir-runner spells it. */
static void print_runner_float(PlBuf *out, const PlArray *result)
{
    double value = pl_float_to_double(PL_F32, pl_array_get(result, 0));
    if (isnan(value))
        pl_buf_text(out, "nan");
    else
        pl_buf_printf(out, isinf(value) ? "%E" : "%e", value);
}

/* A view with the unsigned elements that a TVM function declares, if it does. */
static PlArray as_declared(const Run *run, Product product)
{
    PlArray view = *product.array;
    PlAttr *list = run->value_attrs[product.is_argument];
    bool is_listed = list && product.index < list->items.len;
    PlAttr *dtype =
        is_listed ? pl_dict_find(list->items.data[product.index], pl_str("tir.dtype")) : NULL;
    PlType *number = pl_type_scalar(view.element);
    if (pl_attr_is(dtype, PL_ATTR_TYPE) && dtype->type->kind == PL_TYPE_INT &&
        pl_type_is_int(number, dtype->type->width))
        view.element = pl_type_with_element(view.element, dtype->type);
    return view;
}

static void print_product(const Run *run, PlChild *child, Product product)
{
    PlType *shared = runner_result(run->kernel);
    PL_AUTO_BUF PlBuf text = {0};
    PlArray view = as_declared(run, product);
    if (product.is_argument)
        pl_buf_printf(&text, "%%arg%u = ", product.index);
    if (shared && shared->kind == PL_TYPE_FLOAT)
        print_runner_float(&text, product.array);
    else
        pl_array_print(&text, &view, run->prints_all ? INT64_MAX : NUMBERS_PRINTED);
    pl_buf_char(&text, '\n');
    if (shared)
        pl_child_print_ahead(child, pl_buf_str(&text));
    else
        fputs(pl_buf_cstr(&text), stdout);
}

static void print_global(const Run *run)
{
    PL_AUTO_BUF PlBuf text = {0};
    PlArray view;
    if (pl_jit_view_global(run->jit, pl_str(run->global), run->global_type, &view))
        pl_array_print(&text, &view, run->prints_all ? INT64_MAX : NUMBERS_PRINTED);
    printf("@%s = %s\n", run->global, pl_buf_cstr(&text));
}

/* Replaces all the files or none. */
static PlStatus save_arrays(const Run *run, Products products, bool is_folder)
{
    PlFileText *files = PL_SCRATCH(PlFileText, products.len);
    PlBuf *contents = PL_SCRATCH(PlBuf, products.len);
    PL_EACH (i, products) {
        Product product = products.data[i];
        PlArray view = as_declared(run, product);
        pl_npy_encode(&contents[i], &view);
        files[i] = (PlFileText){run->output, pl_buf_str(&contents[i])};
        if (is_folder)
            files[i].path = pl_scratch_format(
                "%s/%s%u.npy", run->output, product.is_argument ? "arg" : "result", product.index);
    }
    const char *unwritten = pl_files_write(files, products.len);
    PlStatus status = unwritten ? command_cannot_write(run->command, unwritten) : PL_OK;
    PL_EACH (i, products)
        pl_buf_free(&contents[i]);
    return status;
}

static PlStatus save_products(const Run *run, Products products)
{
    const char *suffix = strrchr(run->output, '.');
    bool is_folder = !suffix || strcmp(suffix, ".npy") != 0;
    if (!is_folder && products.len != 1)
        return command_error(run->command,
                             "'%s' can hold one array, but there are %u results and changed "
                             "arguments%s",
                             run->output, products.len, products.len ? "; name a folder" : "");
    bool is_new = is_folder && mkdir(run->output, 0777) == 0;
    if (is_folder && !is_new && errno != EEXIST)
        return command_cannot_write(run->command, run->output);
    PlStatus status = save_arrays(run, products, is_folder);
    if (status != PL_OK && is_new)
        remove(run->output);
    return status;
}

/* What the sanitizer found that stopped nothing */

static void warn_of_poison(const Run *run, Product product)
{
    if (!pl_call_may_hold_poison(run->call, product.array))
        return;
    int64_t total = pl_array_count(product.array), count = 0, first = 0;
    for (int64_t i = total; i-- > 0;) {
        if (pl_call_is_poison(run->call, product.array, i)) {
            count++;
            first = i;
        }
    }
    if (!count)
        return;
    PL_AUTO_BUF PlBuf where = {0};
    if (total > 1) {
        pl_buf_printf(&where, " in %ld of its %ld elements, from ", count, total);
        pl_array_print_position(&where, product.array, first);
    }
    pl_report(run->command->ctx, PL_WARNING, run->kernel->loc, "%s %u is poison%s",
              product.is_argument ? "argument" : "result", product.index, pl_buf_cstr(&where));
}

/* One warning for each op. */
static void warn_of_lapses(const Run *run)
{
    PL_AUTO_MAP PlMap reported = {0};
    PlFault lapse;
    for (size_t i = 0; pl_call_lapse(run->call, i, &lapse); i++) {
        const void *key = (const void *)(uintptr_t)~lapse.site;
        if (!pl_map_get(&reported, key))
            pl_fault_report(run->command->ctx, &lapse);
        pl_map_set(&reported, key, key);
    }
}

/* Timing */

static void restore_arguments(const Run *run)
{
    PL_EACH (i, run->kernel->inputs)
        if (run->originals[i])
            pl_array_copy(run->arguments[i], run->originals[i]);
}

/* Each run starts from the same arguments, and what it prints is dropped. */
static int64_t time_one_run(const Run *run, PlChild *child)
{
    restore_arguments(run);
    PL_AUTO_BUF PlBuf printed = {0};
    FILE *previous = pl_capture_begin(&printed);
    pl_child_restart_clock(child);
    int64_t start = pl_clock_nanoseconds();
    pl_call_run(run->call);
    int64_t elapsed = pl_clock_nanoseconds() - start;
    pl_child_stop_clock(child);
    pl_capture_end(previous);
    return elapsed;
}

static const char *time_text(int64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)nanoseconds;
    size_t unit = 0;
    for (; value >= 1000 && unit + 1 < PL_COUNT(units); unit++)
        value /= 1000;
    return pl_scratch_format("%.4g %s", value, units[unit]);
}

static void bench(const Run *run, PlChild *child)
{
    PlInts times = {0};
    int64_t end = pl_clock_nanoseconds() + bench_nanoseconds;
    while (times.len < LEAST_TIMED_RUNS ||
           (times.len < MOST_TIMED_RUNS && pl_clock_nanoseconds() < end))
        PL_PUSH(times, time_one_run(run, child));
    pl_sort_ints(times);
    printf("@%.*s: min %s, median %s, max %s over %u runs\n", PL_FMT(run->kernel->name),
           time_text(times.data[0]), time_text(times.data[times.len / 2]),
           time_text(times.data[times.len - 1]), times.len);
}

/* Everything that touches what the kernel produced happens here, where a crash is contained. */
static void run_in_child(PlChild *child, void *state)
{
    Run *run = state;
    pl_call_run(run->call);
    if (run->calls_twice && !pl_call_fault(run->call)) {
        restore_arguments(run);
        pl_jit_keep_globals(run->jit, true);
        pl_child_restart_clock(child);
        pl_call_run(run->call);
    }
    pl_child_stop_clock(child);
    if (pl_call_fault(run->call)) {
        pl_fault_report(run->command->ctx, pl_call_fault(run->call));
        run->status = PL_FAILED;
        return;
    }
    Products products = list_products(run);
    PL_EACH (i, products)
        warn_of_poison(run, products.data[i]);
    warn_of_lapses(run);
    if (run->output)
        run->status = save_products(run, products);
    else if (!run->is_bench)
        PL_EACH (i, products)
            print_product(run, child, products.data[i]);
    if (run->global)
        print_global(run);
    if (run->is_bench && run->status == PL_OK)
        bench(run, child);
}

/* Setting up */

static PlStatus choose_entry(const Run *run, const PlModule *module, PlStr *name)
{
    *name = run_entry(&run->shared);
    if (name->len)
        return PL_OK;
    PlStrs candidates = {0};
    PL_EACH_OP (op, pl_module_body(module)) {
        *name = pl_symbol_name(op);
        if (pl_str_is(*name, "main"))
            return PL_OK;
        if (pl_op_has(op, PL_FUNCTION) && pl_op_body(op, 0) && !pl_symbol_is_private(op) &&
            !pl_str_starts_with(*name, "_mlir_ciface_"))
            PL_PUSH(candidates, *name);
    }
    if (candidates.len == 0)
        return command_error(run->command, "there is no @main, and no public function to run");
    *name = candidates.data[0];
    if (candidates.len == 1)
        return PL_OK;
    return command_error(run->command,
                         "there is no @main; choose one of the %u public functions, as in -e %.*s",
                         candidates.len, PL_FMT(*name));
}

static void note_value_attrs(Run *run, const PlModule *module, PlStr entry)
{
    PL_EACH_OP (op, pl_module_body(module)) {
        if (pl_op_has(op, PL_FUNCTION) && pl_str_eq(pl_symbol_name(op), entry)) {
            run->value_attrs[false] = pl_op_attr(op, "res_attrs");
            run->value_attrs[true] = pl_op_attr(op, "arg_attrs");
        }
    }
}

static PlStatus choose_global(Run *run, const PlModule *module, PlJitOptions *options)
{
    if (!run->global)
        return PL_OK;
    PL_EACH_OP (op, pl_module_body(module))
        if (pl_str_is(pl_symbol_name(op), run->global))
            run->global_type = pl_mutable_global_type(op);
    if (!run->global_type)
        return command_error(run->command, "there is no mutable global @%s of numbers",
                             run->global);
    PL_PUSH(options->globals, pl_str(run->global));
    options->compile.sanitize = true;
    return PL_OK;
}

static PlStatus compile(Run *run, PlJitOptions *options)
{
    const Command *command = run->command;
    PlEntry entry = {0};
    PL_TRY(run_signature(command, run->signature, &entry.signature));
    PlModule *module =
        pl_module_read(command->ctx, command->words.len ? command->words.data[0].data : "-");
    if (module && choose_entry(run, module, &entry.name) == PL_OK &&
        choose_global(run, module, options) == PL_OK) {
        note_value_attrs(run, module, entry.name);
        run->jit = pl_jit_create(module, &entry, 1, options);
    }
    pl_module_destroy(module);
    if (!run->jit)
        return PL_FAILED;
    run->kernel = pl_jit_kernel(run->jit, 0);
    return PL_OK;
}

static PlStatus check_result_type(const Run *run)
{
    const char *stated = run->result_type;
    PlTypes results = run->kernel->results;
    if (!stated || strcmp(stated, "void") == 0)
        return PL_OK;
    /* Lowering makes an index an i64. */
    if (results.len == 1 &&
        strcmp(stated,
               results.data[0]->kind == PL_TYPE_INDEX ? "i64" : pl_type_text(results.data[0])) == 0)
        return PL_OK;
    return pl_error(run->command->ctx, run->kernel->loc,
                    "@%.*s does not return the %s that --entry-point-result states",
                    PL_FMT(run->kernel->name), stated);
}

static PlStatus bind_arguments(Run *run)
{
    PlContext *ctx = run->command->ctx;
    PlStrs words = run->command->words;
    words = PL_SLICE(words, 1, words.len ? words.len - 1 : 0);
    run->placed = pl_arguments_read(ctx, run->kernel, words, run->shared.seed, run->size);
    if (!run->placed)
        return PL_FAILED;
    run->arguments = run->placed->arrays;
    pl_jit_seed_stand_ins(run->jit, run->shared.seed);
    run->originals = PL_SCRATCH(PlArray *, run->kernel->inputs.len);
    PL_EACH (i, run->kernel->inputs) {
        if (!pl_type_is_memref(run->kernel->inputs.data[i]))
            continue;
        run->originals[i] = pl_array_clone(run->arguments[i]);
        if (!run->originals[i])
            return pl_error(ctx, run->kernel->loc, "there is no room to copy argument %u", i);
    }
    run->call = pl_call_create(run->kernel, run->arguments);
    return run->call ? PL_OK : PL_FAILED;
}

static PlStatus execute(Run *run)
{
    PlJitOptions options;
    PlChildSpec child = {.task = run_in_child, .state = run, .state_bytes = sizeof *run};
    PL_TRY(run_options(run->command, &run->shared, &options, &child.limits));
    options.compile.sanitize = run->sanitizes;
    if (run->size < 0)
        return command_error(run->command, "--size cannot be negative");
    options.stand_ins = run->has_stand_ins;
    options.perf_map = run->writes_perf_map;
    PL_TRY(compile(run, &options));
    PL_TRY(check_result_type(run));
    PL_TRY(bind_arguments(run));
    PlOutcome outcome = pl_child_run(&child);
    if (outcome.ending == PL_END_RETURNED || (outcome.ending == PL_END_EXIT && outcome.code == 0))
        return run->status;
    const char *hint = outcome.ending == PL_END_TIMEOUT         ? "; see --timeout"
                       : outcome.ending == PL_END_OUT_OF_MEMORY ? "; see --memory-limit"
                                                                : "";
    PlLoc loc = outcome.loc.source ? outcome.loc : run->kernel->loc;
    return pl_error(run->command->ctx, loc, "@%.*s %s%s", PL_FMT(run->kernel->name),
                    pl_outcome_text(outcome), hint);
}

static void release(Run *run)
{
    pl_call_destroy(run->call);
    for (uint32_t i = 0; run->arguments && i < run->kernel->inputs.len; i++)
        pl_array_destroy(run->originals[i]);
    pl_arguments_destroy(run->placed);
    pl_jit_destroy(run->jit);
}

int command_run(Command *command)
{
    Run run = {.command = command, .size = 8};
    run_flags_init(&run.shared);
    const Flag flags[] = {
        {"o", FLAG_STRING, &run.output,
         "Save results and changed arguments: one as FILE.npy, or all in a folder"},
        {"print-all", FLAG_BOOL, &run.prints_all, "Do not shorten large arrays"},
        {"print-global", FLAG_STRING, &run.global,
         "Print this global after the call; implies --sanitize"},
        {"size", FLAG_INT, &run.size, "Each dynamic dimension that no ARG gives (default 8)"},
        {"sanitize", FLAG_BOOL, &run.sanitizes,
         "Stop at undefined behaviour, and warn of poison and leaks"},
        {"bench", FLAG_BOOL, &run.is_bench, "Time repeated calls, and print no results"},
        {"twice", FLAG_BOOL, &run.calls_twice,
         "Call again with the same arguments, and with the globals as they were left"},
        {"perf-map", FLAG_BOOL, &run.writes_perf_map,
         "Name the compiled functions for perf, in /tmp/perf-PID.map"},
        {"stand-ins", FLAG_BOOL, &run.has_stand_ins,
         "Print calls to external functions and make up their results, as check does"},
        {"signature", FLAG_STRING, &run.signature,
         "The type that an llvm.func had before it was lowered"},
        {"entry-point-result", FLAG_STRING, &run.result_type,
         "Insist on a result of this type, or with 'void' print none"},
        {0},
    };
    CommandSpec spec = {
        help, (const Flag *const[]){run.shared.flags, flags, run.shared.compile.flags, NULL}};
    Parsed parsed = command_parse(command, &spec);
    if (parsed != PARSED)
        return parsed == PARSE_FAILED;
    PlStatus status = execute(&run);
    release(&run);
    return status != PL_OK;
}
