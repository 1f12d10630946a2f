/* Reading whole files, and replacing them whole or not at all. */
#pragma once

#include "plumb/memory.h"

/* Each returns false with errno set. The path "-" is standard input or output. */

bool pl_file_read(const char *path, PlBuf *out);
bool pl_file_write(const char *path, PlStr contents);

typedef struct PlFileText {
    const char *path;
    PlStr contents;
} PlFileText;

/* Replaces all of the files or none. Returns NULL, or with errno set the path that failed. */
const char *pl_files_write(const PlFileText *files, size_t count);

/* A path that opens the file of one of this process's descriptors, in scratch memory. */
const char *pl_descriptor_path(int fd);

/* An output that takes the place of `path` only when it is committed. It has no name until then, so
 * nothing is left however the process ends. A device or a pipe is written directly. */
typedef struct PlOutput {
    int fd;
    /* The first failure's errno. */
    int error;
    char *path;
    /* The name that it has for a moment, beside `path`; NULL if it is written directly. */
    char *temporary;
} PlOutput;

bool pl_output_open(PlOutput *output, const char *path);
/* A PlSink function. pl_output_commit() reports any failure. */
void pl_output_write(void *output, PlStr text);
/* One of these two ends every opened output. */
bool pl_output_commit(PlOutput *output);
void pl_output_discard(PlOutput *output);
