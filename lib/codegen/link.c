/* Linking a shared library with the system's C compiler. */
#include "codegen/link.h"

#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Files {
    const char *object, *library, *log;
} Files;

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
    bool uses_libmvec = machine->options.vector_library == PL_VECLIB_LIBMVEC;
    /* With -Bsymbolic, a kernel named like a function of libc still calls itself and its peers. */
    const char *const argv[] = {compiler,
                                "-shared",
                                "-static-libgcc",
                                "-o",
                                files->library,
                                files->object,
                                "-Wl,-Bsymbolic-functions,--as-needed",
                                "-lm",
                                uses_libmvec ? "-lmvec" : NULL,
                                NULL};
    int status = 0, error = run_with_log(argv, files->log, &status);
    if (error)
        return pl_error(ctx, (PlLoc){0}, "cannot run '%s' to link a shared library: %s", compiler,
                        strerror(error));
    if (status == 0)
        return PL_OK;
    PL_AUTO_BUF PlBuf log = {0};
    pl_file_read(files->log, &log);
    return pl_error(ctx, (PlLoc){0}, "'%s' could not link the shared library:\n%s", compiler,
                    pl_buf_cstr(&log));
}

static PlStatus link_in(PlContext *ctx, const PlMachine *machine, const Files *files, PlStr object,
                        PlBuf *out)
{
    if (!pl_file_write(files->object, object))
        return pl_error(ctx, (PlLoc){0}, "cannot write '%s': %s", files->object, strerror(errno));
    PL_TRY(link_files(ctx, machine, files));
    if (!pl_file_read(files->library, out))
        return pl_error(ctx, (PlLoc){0}, "cannot read '%s': %s", files->library, strerror(errno));
    return PL_OK;
}

PlStatus pl_link_shared_library(PlContext *ctx, const PlMachine *machine, PlStr object, PlBuf *out)
{
    const char *parent = getenv("TMPDIR");
    char *folder =
        (char *)pl_scratch_format("%s/plumb-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return pl_error(ctx, (PlLoc){0}, "cannot create '%s': %s", folder, strerror(errno));
    Files files = {pl_scratch_format("%s/module.o", folder),
                   pl_scratch_format("%s/module.so", folder), pl_scratch_format("%s/log", folder)};
    PlStatus status = link_in(ctx, machine, &files, object, out);
    unlink(files.object);
    unlink(files.library);
    unlink(files.log);
    rmdir(folder);
    return status;
}
