#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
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

bool pl_file_write(const char *path, PlStr contents)
{
    PlOutput output;
    if (!pl_output_open(&output, path))
        return false;
    pl_output_write(&output, contents);
    return pl_output_commit(&output);
}

/* Beside the target, since rename() stays within a file system. mkstemp() would ignore the umask.
 */
static bool open_temporary(PlOutput *output)
{
    uint64_t unique;
    if (getentropy(&unique, sizeof unique) != 0)
        return false;
    const char *slash = strrchr(output->path, '/');
    PlBuf name = {0};
    pl_buf_add(&name, pl_str_of(output->path, slash ? (size_t)(slash + 1 - output->path) : 0));
    pl_buf_printf(&name, ".plumb-%016llx", (unsigned long long)unique);
    output->fd = open(pl_buf_cstr(&name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (output->fd < 0)
        pl_buf_free(&name);
    output->temporary = name.data;
    return output->fd >= 0;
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
    } else if (!exists || access(path, W_OK) == 0) {
        /* A symbolic link stays one, and a file keeps its permissions. */
        output->path = exists ? realpath(path, NULL) : strdup(path);
        if (output->path && open_temporary(output) && exists)
            fchmod(output->fd, status.st_mode & 0777);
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

bool pl_output_commit(PlOutput *output)
{
    if (output->path && close(output->fd) != 0 && !output->error)
        output->error = errno;
    output->fd = -1;
    if (output->temporary && !output->error) {
        if (rename(output->temporary, output->path) == 0) {
            free(output->temporary);
            output->temporary = NULL;
        } else {
            output->error = errno;
        }
    }
    int error = output->error;
    pl_output_discard(output);
    errno = error;
    return error == 0;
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
