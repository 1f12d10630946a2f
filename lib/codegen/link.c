/* Linking with the system's C compiler. */
#include "codegen/link.h"

#include "support/file.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct Link {
    const PlMachine *machine;
    PlLinking linking;
    const char *folder, *object, *runtime, *output, *log;
} Link;

static const unsigned char sanitizer_source[] = {
#include "sanitizer_source.inc"
};

/* Debian and others name each compiler, native or cross, after its target. */
static const char *compiler_for(const PlMachine *machine)
{
    const char *host = pl_take_message(LLVMGetDefaultTargetTriple());
    int arch_len = (int)strcspn(machine->triple, "-");
    if (strncmp(host, machine->triple, (size_t)arch_len) == 0)
        return "cc";
    return pl_scratch_format("%.*s-linux-gnu-gcc", arch_len, machine->triple);
}

static const char *const *command_line(const Link *link)
{
    PL_LIST(const char *) words = {0};
    PL_PUSH(words, compiler_for(link->machine));
    PL_PUSH(words, "-o");
    PL_PUSH(words, link->output);
    PL_PUSH(words, link->object);
    if (link->linking.with_sanitizer) {
        PL_PUSH(words, "-O2");
        PL_PUSH(words, "-fPIC");
        PL_PUSH(words, link->runtime);
    }
    PL_PUSH(words, link->linking.is_library ? "-shared" : "-r");
    if (link->linking.is_library) {
        PL_PUSH(words, "-static-libgcc");
        /* So that a kernel named like a function of libc still calls itself and its peers. */
        PL_PUSH(words, "-Wl,-Bsymbolic-functions,--as-needed");
        PL_PUSH(words, "-lm");
        if (link->machine->options.vector_library == PL_VECLIB_LIBMVEC)
            PL_PUSH(words, "-lmvec");
        if (link->machine->options.parallel)
            PL_PUSH(words, "-lgomp");
    }
    PL_PUSH(words, NULL);
    return words.data;
}

/* This and the next two return NULL, or what went wrong. */
static const char *run_compiler(const Link *link)
{
    int log = open(link->log, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    PlProcess compiler = {command_line(link), {log, log, log}, link->folder};
    int error = log >= 0 && pl_process_run(&compiler) ? 0 : errno;
    close(log);
    const char *name = compiler.argv[0];
    const char *what = link->linking.is_library ? "a shared library" : "the sanitizer's runtime";
    if (error)
        return pl_scratch_format("cannot run '%s' to link %s: %s", name, what, strerror(error));
    if (compiler.status == 0)
        return NULL;
    PL_AUTO_BUF PlBuf messages = {0};
    pl_file_read(link->log, &messages);
    return pl_scratch_format("'%s' could not link %s:\n%.*s", name, what,
                             PL_FMT(pl_str_trim(pl_str(pl_buf_cstr(&messages)))));
}

static const char *link_in_folder(Link *link, PlStr object, PlBuf *out)
{
    link->object = pl_scratch_format("%s/module.o", link->folder);
    link->runtime = pl_scratch_format("%s/sanitizer.c", link->folder);
    link->output = pl_scratch_format("%s/linked", link->folder);
    link->log = pl_scratch_format("%s/log", link->folder);
    const PlFileText inputs[] = {
        {link->object, object},
        {link->runtime, pl_str_of((const char *)sanitizer_source, sizeof sanitizer_source)},
    };
    const char *unwritten = pl_files_write(inputs, link->linking.with_sanitizer ? 2 : 1);
    if (unwritten)
        return pl_scratch_format("cannot write '%s': %s", unwritten, strerror(errno));
    const char *failure = run_compiler(link);
    if (!failure && !pl_file_read(link->output, out))
        return pl_scratch_format("cannot read '%s': %s", link->output, strerror(errno));
    return failure;
}

static const char *link_and_clean_up(Link *link, PlStr object, PlBuf *out)
{
    PL_DEFER_INTERRUPTS;
    link->folder = pl_temporary_folder("plumb");
    if (!link->folder)
        return pl_scratch_format("cannot create a folder to link in: %s; see TMPDIR",
                                 strerror(errno));
    const char *failure = link_in_folder(link, object, out);
    pl_remove_folder(link->folder);
    return failure;
}

PlStatus pl_link(PlContext *ctx, const PlMachine *machine, PlStr object, PlLinking linking,
                 PlBuf *out)
{
    const char *failure = link_and_clean_up(&(Link){machine, linking}, object, out);
    return failure ? pl_error(ctx, (PlLoc){0}, "%s", failure) : PL_OK;
}
