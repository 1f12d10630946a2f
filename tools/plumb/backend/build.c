/* `plumb build`: compiles a file to an object, a library, assembly or LLVM IR. */
#include "backend/check_flags.h"
#include "plumb/text.h"
#include "support/file.h"

static const char help[] =
    "Usage: plumb build [FILE] -o OUT [FLAGS] [PASSES]\n"
    "\n"
    "Compiles FILE for this machine. The suffix of OUT says what to write: an object (.o), a\n"
    "shared library (.so), assembly (.s), LLVM IR (.ll) or bitcode (.bc).\n"
    "\n"
    "Examples:\n"
    "  plumb build kernel.mlir -o kernel.o --header kernel.h\n"
    "  plumb build kernel.mlir -O3 --target=aarch64 --cpu=neoverse-v2 -o kernel.o\n"
    "  plumb build kernel.mlir -o - --emit=s\n";

static const char *const suffixes[] = {
    [PL_OUTPUT_OBJECT] = "o",   [PL_OUTPUT_SHARED_LIBRARY] = "so", [PL_OUTPUT_ASSEMBLY] = "s",
    [PL_OUTPUT_LLVM_IR] = "ll", [PL_OUTPUT_BITCODE] = "bc",
};

typedef struct Build {
    const Command *command;
    const char *output, *header, *emit, *target;
    PlOutputKind kind;
    PlCompileOptions options;
    bool sanitizes;
} Build;

static PlStatus choose_kind(Build *build)
{
    if (!build->output)
        return command_error(build->command, "name the output with -o, as in -o kernel.o");
    const char *dot = strrchr(build->output, '.');
    const char *suffix = build->emit ? build->emit : dot ? dot + 1 : "";
    for (build->kind = 0; build->kind < PL_COUNT(suffixes); build->kind++)
        if (strcmp(suffix, suffixes[build->kind]) == 0)
            return PL_OK;
    if (build->emit)
        return command_error(build->command, "--emit is o, so, s, ll or bc, not '%s'", build->emit);
    return command_error(build->command,
                         "'%s' does not end in .o, .so, .s, .ll or .bc: say which with --emit",
                         build->output);
}

static PlStatus build_module(const Build *build, PlModule *module)
{
    PL_AUTO_BUF PlBuf code = {0};
    PL_AUTO_BUF PlBuf declarations = {0};
    PL_TRY(pl_pipeline_run(build->command->pipeline, module, NULL));
    if (build->header)
        PL_TRY(pl_module_c_header(module, &declarations));
    PL_TRY(pl_module_compile(module, &build->options, build->kind, &code));
    const PlFileText files[] = {{build->output, pl_buf_str(&code)},
                                {build->header, pl_buf_str(&declarations)}};
    const char *unwritten = pl_files_write(files, build->header ? 2 : 1);
    return unwritten ? command_cannot_write(build->command, unwritten) : PL_OK;
}

static PlStatus build_file(Build *build, const CompileFlags *given)
{
    const Command *command = build->command;
    if (command->words.len > 1)
        return command_error(command, "give one file to build, not %u", command->words.len);
    PL_TRY(choose_kind(build));
    if (build->header && strcmp(build->header, build->output) == 0)
        return command_error(command, "the header and the output need different names");
    PL_TRY(compile_options(command, given, &build->options));
    build->options.target = build->target;
    build->options.sanitize = build->sanitizes;
    if (pl_pipeline_executes(command->pipeline))
        PL_TRY(default_check_options(command, &(PlCheckOptions){0}));

    PlModule *module =
        pl_module_read(command->ctx, command->words.len ? command->words.data[0].data : "-");
    if (!module)
        return PL_FAILED;
    PlStatus status = build_module(build, module);
    pl_module_destroy(module);
    return status;
}

int command_build(Command *command)
{
    Build build = {command};
    CompileFlags given;
    compile_flags_init(&given);
    const Flag flags[] = {
        {"o", FLAG_STRING, &build.output, "The file to write, or - for standard output"},
        {"emit", FLAG_STRING, &build.emit,
         "Write o, so, s, ll or bc, whatever the output's suffix"},
        {"header", FLAG_STRING, &build.header, "Also write a C header for the public functions"},
        {"sanitize", FLAG_BOOL, &build.sanitizes, "Stop at undefined behaviour, and say where"},
        {"target", FLAG_STRING, &build.target, "Compile for x86_64-linux-gnu or aarch64-linux-gnu"},
        {0},
    };
    const CommandSpec spec = {help, (const Flag *const[]){flags, given.flags, NULL}, true};
    Parsed parsed = command_parse(command, &spec);
    if (parsed != PARSED)
        return parsed == PARSE_FAILED;
    return build_file(&build, &given) != PL_OK;
}
