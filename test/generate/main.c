/* plumb-generate: prints seeded programs that are well defined on every input. */
#include "generator.h"
#include "plumb/context.h"
#include "plumb/pass.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

static const char help[] =
    "Usage: plumb-generate [FLAGS] SEED...\n"
    "\n"
    "Prints a function @fSEED for each seed, or each of a range such as 0-99.\n"
    "\n"
    "  --style NAME  affine, scf, control or mixed. By default each program picks one\n"
    "  --size N      The greatest usual length of a dimension. Default: 12\n"
    "  --main        Add a @main that calls each function and prints what comes of it\n"
    "  --portable    Leave out DMAs and allocations with layouts, which MLIR cannot run\n"
    "  --passes      Instead, list each pass, and its options as NAME:KIND:CHOICES\n";

static const char *const style_names[NUM_STYLES] = {"affine", "scf", "control", "mixed"};

typedef struct Options {
    /* NUM_STYLES for any. */
    Style style;
    int64_t size;
    bool has_main, is_portable;
} Options;

const char *signature_text(const Program *program)
{
    Words types = {0};
    PL_EACH (i, program->arguments)
        PL_PUSH(types, program->arguments.data[i]->type);
    const char *element = type_name(program->element);
    return FORMAT("(%s, %s, i32, i1) -> %s", join(types, ", "), element, element);
}

/* %n is the least of the dynamic sizes, and of the program's size, which bounds the time taken. */
static void emit_size_symbol(Scope *scope)
{
    const char *least = index_value(scope, fixed_index((Size){0, scope->program->size}));
    PL_EACH (i, scope->program->arguments) {
        const Array *array = scope->program->arguments.data[i];
        for (int d = 0; d < array->rank; d++) {
            if (!array->sizes[d].n)
                continue;
            const char *size = emit_op(scope, "memref.dim %s, %s : %s", array->name,
                                       index_value(scope, fixed_index((Size){0, d})), array->type);
            least = emit_op(scope, "arith.minsi %s, %s : index", least, size);
        }
    }
    emit(scope, "%%n = arith.maxsi %s, %s : index", least, index_value(scope, (Index){0}));
}

static void emit_function(Program *program, const char *visibility, const char *name, int64_t count)
{
    Scope scope = {program, .turns = 1};
    Words arguments = {0};
    PL_EACH (i, program->arguments)
        PL_PUSH(arguments, FORMAT("%s: %s%s", program->arguments.data[i]->name,
                                  program->arguments.data[i]->type,
                                  program->are_apart ? " {llvm.noalias}" : ""));
    PL_EXTEND(scope.arrays, program->arguments);
    PL_PUSH(scope.values, (Value){"%x", program->element});
    PL_PUSH(scope.values, (Value){"%k", I32});
    PL_PUSH(scope.values, (Value){"%p", I1});
    emit(&scope, "func.func %s@%s(%s, %s) -> %s {", visibility, name, join(arguments, ", "),
         arguments_text(scope.values), type_name(program->element));
    if (program->is_dynamic)
        emit_size_symbol(&scope);
    const Variable *symbol = variable_from(&scope, scope.values.data[1], 4, SYMBOL);
    PL_PUSH(scope.other_variables, symbol);
    if (program->global) {
        emit(&scope, "%s = memref.get_global @%s_global : %s", program->global->name, program->name,
             program->global->type);
        PL_PUSH(scope.arrays, program->global);
    }
    add_statements(&scope, count);
    /* The latest values are observed, and the others are there to be found dead. */
    Value result = expression(&scope, program->element, 0);
    for (uint32_t i = PL_MAX(scope.values.len, 7) - 4; i < scope.values.len; i++)
        if (scope.values.data[i].type < VECTOR && scope.values.data[i].type != I1)
            result = combine(&scope, result, convert(&scope, scope.values.data[i], result.type));
    end_scope(&scope);
    emit(&scope, "return %s : %s", result.name, type_name(result.type));
    emit(&scope, "}");
}

static void emit_pure_callee(Program *program)
{
    Scope scope = {program};
    const char *type = type_name(program->element);
    program->pure_callee = FORMAT("%s_pure", program->name);
    PL_PUSH(scope.values, (Value){"%x", program->element});
    PL_PUSH(scope.values, (Value){"%y", program->element});
    emit(&scope, "func.func private @%s(%s) -> %s {", program->pure_callee,
         arguments_text(scope.values), type);
    emit(&scope, "return %s : %s", expression(&scope, program->element, 2).name, type);
    emit(&scope, "}");
}

static void emit_global(Scope *scope)
{
    Program *program = scope->program;
    Array *global = any_array(scope, 0);
    global->rank = 1;
    global->sizes[0].c = program->size;
    set_memref_type(global, NULL);
    emit(scope, "memref.global \"private\" @%s_global : %s = dense<3%s>", program->name,
         global->type, is_float(global->element) ? ".0" : "");
    program->global = global;
}

static void emit_program(PlBuf *out, const Options *options, int64_t seed)
{
    PL_SCRATCH_SCOPE;
    Program program = {{seed}, out, FORMAT("f%" PRId64, seed)};
    Scope scope = {&program};
    program.is_portable = options->is_portable;
    program.style =
        ONE_OF(&scope, Style, STYLE_AFFINE, STYLE_AFFINE, STYLE_SCF, STYLE_CONTROL, STYLE_MIXED);
    if (options->style != NUM_STYLES)
        program.style = options->style;
    program.element = ONE_OF(&scope, Type, I32, I32, I32, F32, F32, F64, I64, I8);
    program.size = between(&scope, options->size / 3 + 1, options->size);
    program.is_dynamic = chance(&scope, 25);
    program.are_apart = chance(&scope, 60);
    int rank = ONE_OF(&scope, int, 1, 2, 2);
    for (int64_t count = between(&scope, 2, 4); count > 0; count--) {
        Array *array = any_array(&scope, chance(&scope, 70) ? rank : (int)between(&scope, 1, 3));
        if (!program.are_apart)
            array->buffer = 1;
        PL_PUSH(program.arguments, array);
    }
    if (program.style >= STYLE_CONTROL) {
        if (chance(&scope, 20))
            emit_global(&scope);
        if (chance(&scope, 50))
            emit_pure_callee(&program);
        if (chance(&scope, 40)) {
            const char *callee = FORMAT("%s_callee", program.name);
            emit_function(&program, "private ", callee, 1);
            program.callee = callee;
        }
    }
    emit_function(&program, "", program.name,
                  between(&scope, 2, program.style >= STYLE_CONTROL ? 6 : 4));
    if (options->has_main)
        emit_driver(&scope);
}

static void emit_main(PlBuf *out, PlInts seeds)
{
    Scope scope = {&(Program){.out = out}};
    emit_driver_support(&scope);
    emit(&scope, "func.func @main() {");
    PL_EACH (i, seeds)
        emit(&scope, "func.call @run_f%" PRId64 "() : () -> ()", seeds.data[i]);
    emit(&scope, "return");
    emit(&scope, "}");
}

static void list_passes(void)
{
    static const char *const kinds[] = {
        [PL_OPTION_BOOL] = "bool",     [PL_OPTION_INT] = "int",
        [PL_OPTION_FLOAT] = "float",   [PL_OPTION_STRING] = "string",
        [PL_OPTION_INT_LIST] = "ints", [PL_OPTION_STRING_LIST] = "strings",
    };
    PlContext *ctx = pl_context_create();
    const PlPassDef *pass;
    for (size_t i = 0; (pass = pl_context_pass_at(ctx, i)); i++) {
        printf("%s", pass->name);
        for (const PlPassOption *option = pass->options; option && option->name; option++)
            printf(" %s:%s:%s", option->name, kinds[option->kind], option->choices ?: "");
        putchar('\n');
    }
    pl_context_destroy(ctx);
}

static bool read_seeds(char **words, PlInts *seeds)
{
    for (; *words; words++) {
        PlStr rest = pl_str(*words);
        int64_t first, last;
        if (!pl_str_to_int(pl_str_split(&rest, '-'), &first) ||
            !pl_str_to_int(rest.len ? rest : pl_str(*words), &last))
            return false;
        for (uint64_t seed = first; last >= 0 && seed <= (uint64_t)last; seed++)
            PL_PUSH(*seeds, (int64_t)seed);
    }
    return seeds->len > 0;
}

static bool read_style(const char *name, Style *style)
{
    for (*style = 0; *style < NUM_STYLES; ++*style)
        if (!strcmp(name, style_names[*style]))
            return true;
    return false;
}

int main(int argc, char **argv)
{
    static const struct option flags[] = {
        {"style", required_argument, NULL, 's'},
        {"size", required_argument, NULL, 'n'},
        {"main", no_argument, NULL, 'm'},
        {"passes", no_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {"portable", no_argument, NULL, 'o'},
        {0},
    };
    Options options = {NUM_STYLES, .size = 12};
    bool is_valid = true;
    for (int flag; is_valid && (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'p') {
            list_passes();
            return 0;
        }
        if (flag == 's')
            is_valid = read_style(optarg, &options.style);
        else if (flag == 'n')
            is_valid = pl_str_to_int(pl_str(optarg), &options.size) && options.size >= 1 &&
                       options.size <= 4096;
        else if (flag == 'o')
            options.is_portable = true;
        else
            is_valid = options.has_main = flag == 'm';
    }
    PlInts seeds = {0};
    if (!is_valid || !read_seeds(argv + optind, &seeds)) {
        fputs(help, stderr);
        return 1;
    }
    PL_AUTO_BUF PlBuf out = {0};
    PL_EACH (i, seeds)
        emit_program(&out, &options, seeds.data[i]);
    if (options.has_main)
        emit_main(&out, seeds);
    return fwrite(out.data, 1, out.len, stdout) != out.len;
}
