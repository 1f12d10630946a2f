/* The files that a report refers to: programs that have none of their own, and large arrays. */
#pragma once

#include "command.h"
#include "plumb/check.h"

/* Set `command`, and `folder` unless it should be a new temporary one. It is made when needed. */
typedef struct Evidence {
    const Command *command;
    const char *folder;
    PlArena paths;
    bool has_failed;
} Evidence;

/* Returns the file's path, which lasts until evidence_free(); NULL from the first failure on, which
 * it reports. */
const char *evidence_save(Evidence *evidence, const char *name, PlStr contents);
/* Saves the modules that the report holds, if any, and has `replay` save arrays here too. */
void evidence_attach(Evidence *evidence, const PlReport *report, PlReplay *replay);
void evidence_free(Evidence *evidence);
