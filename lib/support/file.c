#include "support/file.h"

#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool read_all(int fd, PlBuf *out)
{
    enum { SLACK = 4096 };
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        pl_buf_grow(out, (size_t)status.st_size + SLACK);
    for (;;) {
        pl_buf_grow(out, SLACK);
        ssize_t count = read(fd, out->data + out->len, out->cap - out->len - 1);
        if (count == 0)
            return true;
        if (count > 0)
            out->len += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
}

bool pl_file_read(const char *path, PlBuf *out)
{
    if (is_standard_stream(path))
        return read_all(STDIN_FILENO, out);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool done = read_all(fd, out);
    int error = errno;
    close(fd);
    errno = error;
    return done;
}

const char *pl_descriptor_path(int fd)
{
    return pl_scratch_format("/proc/%d/fd/%d", getpid(), fd);
}

/* Beside the target, since rename() stays within a file system. */
static void open_unnamed(PlOutput *output)
{
    PL_SCRATCH_SCOPE;
    int folder_len = (int)(basename(output->path) - output->path);
    const char *folder = pl_scratch_format("%.*s.", folder_len, output->path);
    uint64_t unique;
    if (getentropy(&unique, sizeof unique) != 0)
        return;
    output->temporary = strdup(pl_scratch_format("%s/.plumb-%016lx", folder, unique));
    output->fd = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
    /* NFS, for one, has no files without a name. */
    if (output->fd < 0 && errno == EOPNOTSUPP)
        output->fd = memfd_create("output", MFD_CLOEXEC);
}

bool pl_output_open(PlOutput *output, const char *path)
{
    *output = (PlOutput){.fd = STDOUT_FILENO};
    if (is_standard_stream(path))
        return true;
    output->fd = -1;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        output->path = strdup(path);
        output->fd = open(path, O_WRONLY | O_CLOEXEC);
    } else if (exists ? access(path, W_OK) == 0 : errno == ENOENT && *basename(path)) {
        /* A symbolic link stays one. */
        output->path = exists ? realpath(path, NULL) : strdup(path);
        if (output->path)
            open_unnamed(output);
    }
    if (output->fd >= 0)
        return true;
    pl_output_discard(output);
    return false;
}

void pl_output_write(void *output, PlStr text)
{
    PlOutput *self = output;
    while (text.len && !self->error) {
        ssize_t count = write(self->fd, text.data, text.len);
        if (count >= 0)
            text = pl_str_drop(text, (size_t)count);
        else if (errno != EINTR)
            self->error = errno;
    }
}

static bool copy_to_temporary(const PlOutput *output)
{
    int fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    off_t offset = 0;
    ssize_t count;
    do
        count = sendfile(fd, output->fd, &offset, INT32_MAX);
    while (count > 0);
    return close(fd) == 0 && count == 0;
}

/* Does all that a full disk could stop. */
static bool stage(const PlOutput *output)
{
    PL_SCRATCH_SCOPE;
    errno = output->error;
    if (output->error || !output->temporary)
        return !output->error;
    const char *unnamed = pl_scratch_format("/proc/self/fd/%d", output->fd);
    if (linkat(AT_FDCWD, unnamed, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) != 0 &&
        !copy_to_temporary(output))
        return false;
    struct stat old;
    if (stat(output->path, &old) == 0)
        chmod(output->temporary, old.st_mode & 0777);
    return true;
}

/* Ends all the outputs. Returns the index of the one that failed, or `count`. */
static size_t commit(PlOutput *outputs, size_t count)
{
    PL_DEFER_INTERRUPTS;
    size_t failed = count;
    for (size_t i = 0; i < count && failed == count; i++)
        if (!stage(&outputs[i]))
            failed = i;
    for (size_t i = 0; i < count && failed == count; i++)
        if (outputs[i].temporary && rename(outputs[i].temporary, outputs[i].path) != 0)
            failed = i;
    for (size_t i = 0; i < count; i++)
        pl_output_discard(&outputs[i]);
    return failed;
}

bool pl_output_commit(PlOutput *output)
{
    return commit(output, 1) == 1;
}

void pl_output_discard(PlOutput *output)
{
    int error = errno;
    if (output->path && output->fd >= 0)
        close(output->fd);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->path);
    *output = (PlOutput){.fd = -1};
    errno = error;
}

const char *pl_files_write(const PlFileText *files, size_t count)
{
    PL_SCRATCH_SCOPE;
    PlOutput *outputs = PL_SCRATCH(PlOutput, count);
    for (size_t i = 0; i < count; i++) {
        if (pl_output_open(&outputs[i], files[i].path))
            continue;
        for (size_t j = 0; j < i; j++)
            pl_output_discard(&outputs[j]);
        return files[i].path;
    }
    for (size_t i = 0; i < count; i++)
        pl_output_write(&outputs[i], files[i].contents);
    size_t failed = commit(outputs, count);
    return failed < count ? files[failed].path : NULL;
}

bool pl_file_write(const char *path, PlStr contents)
{
    return !pl_files_write(&(PlFileText){path, contents}, 1);
}
