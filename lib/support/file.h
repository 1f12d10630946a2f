/* Reading whole files, and replacing them whole or not at all. */
#pragma once

#include "plumb/memory.h"

/* Each returns false with errno set. The path "-" is standard input or output. */

bool pl_file_read(const char *path, PlBuf *out);
bool pl_file_write(const char *path, PlStr contents);

/* An output that takes the place of `path` only when it is committed. A device or a pipe is written
 * directly. */
typedef struct PlOutput {
    int fd;
    /* The first failed write's errno. */
    int error;
    char *path;
    /* The file being written, which another program may fill in instead; NULL if there is none. */
    char *temporary;
} PlOutput;

bool pl_output_open(PlOutput *output, const char *path);
/* A PlSink function. pl_output_commit() reports any failure. */
void pl_output_write(void *output, PlStr text);
/* One of these two ends every opened output. */
bool pl_output_commit(PlOutput *output);
void pl_output_discard(PlOutput *output);
