/* Linking with the system's C compiler. */
#include "codegen/link.h"

#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Files {
    /* `runtime` is NULL if the sanitizer's is not wanted. */
    const char *object, *runtime, *output, *log;
    bool is_library;
} Files;

static const unsigned char sanitizer_source[] = {
#include "sanitizer_source.inc"
};

/* Returns an errno, or 0 with the program's wait status. */
static int run_with_log(const char *const *argv, const char *log, int *status)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!error && waitpid(child, status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    return error;
}

static PlStatus link_files(PlContext *ctx, const PlMachine *machine, const Files *files)
{
    /* Debian and others name each compiler, native or cross, after its target. */
    const char *host = pl_take_message(LLVMGetDefaultTargetTriple());
    int arch_len = (int)strcspn(machine->triple, "-");
    const char *compiler = strncmp(host, machine->triple, (size_t)arch_len) == 0
                               ? "cc"
                               : pl_scratch_format("%.*s-linux-gnu-gcc", arch_len, machine->triple);
    PL_LIST(const char *) words = {0};
    PL_PUSH(words, compiler);
    PL_PUSH(words, "-o");
    PL_PUSH(words, files->output);
    PL_PUSH(words, files->object);
    if (files->runtime) {
        PL_PUSH(words, "-O2");
        PL_PUSH(words, "-fPIC");
        PL_PUSH(words, files->runtime);
    }
    PL_PUSH(words, files->is_library ? "-shared" : "-r");
    if (files->is_library) {
        PL_PUSH(words, "-static-libgcc");
        /* With -Bsymbolic, a kernel named like a function of libc still calls itself and its peers.
         */
        PL_PUSH(words, "-Wl,-Bsymbolic-functions,--as-needed");
        PL_PUSH(words, "-lm");
        if (machine->options.vector_library == PL_VECLIB_LIBMVEC)
            PL_PUSH(words, "-lmvec");
        if (machine->options.parallel)
            PL_PUSH(words, "-lgomp");
    }
    PL_PUSH(words, NULL);
    const char *what = files->is_library ? "a shared library" : "the sanitizer's runtime";
    int status = 0, error = run_with_log(words.data, files->log, &status);
    if (error)
        return pl_error(ctx, (PlLoc){0}, "cannot run '%s' to link %s: %s", compiler, what,
                        strerror(error));
    if (status == 0)
        return PL_OK;
    PL_AUTO_BUF PlBuf log = {0};
    pl_file_read(files->log, &log);
    return pl_error(ctx, (PlLoc){0}, "'%s' could not link %s:\n%s", compiler, what,
                    pl_buf_cstr(&log));
}

static PlStatus write_file(PlContext *ctx, const char *path, PlStr contents)
{
    if (!pl_file_write(path, contents))
        return pl_error(ctx, (PlLoc){0}, "cannot write '%s': %s", path, strerror(errno));
    return PL_OK;
}

static PlStatus link_in(PlContext *ctx, const PlMachine *machine, const Files *files, PlStr object,
                        PlBuf *out)
{
    PL_TRY(write_file(ctx, files->object, object));
    if (files->runtime)
        PL_TRY(write_file(ctx, files->runtime,
                          pl_str_of((const char *)sanitizer_source, sizeof sanitizer_source)));
    PL_TRY(link_files(ctx, machine, files));
    if (!pl_file_read(files->output, out))
        return pl_error(ctx, (PlLoc){0}, "cannot read '%s': %s", files->output, strerror(errno));
    return PL_OK;
}

PlStatus pl_link(PlContext *ctx, const PlMachine *machine, PlStr object, PlLinking linking,
                 PlBuf *out)
{
    const char *parent = getenv("TMPDIR");
    char *folder =
        (char *)pl_scratch_format("%s/plumb-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return pl_error(ctx, (PlLoc){0}, "cannot create '%s': %s", folder, strerror(errno));
    Files files = {pl_scratch_format("%s/module.o", folder),
                   linking.with_sanitizer ? pl_scratch_format("%s/sanitizer.c", folder) : NULL,
                   pl_scratch_format("%s/linked", folder), pl_scratch_format("%s/log", folder),
                   linking.is_library};
    PlStatus status = link_in(ctx, machine, &files, object, out);
    unlink(files.object);
    if (files.runtime)
        unlink(files.runtime);
    unlink(files.output);
    unlink(files.log);
    rmdir(folder);
    return status;
}
