/* Saves the files that a report refers to. */
#include "evidence.h"

#include "support/file.h"
#include "support/process.h"

#include <errno.h>
#include <sys/stat.h>

static const char *keep_path(Evidence *evidence, const char *path)
{
    return path ? pl_arena_copy(&evidence->paths, path, strlen(path)) : NULL;
}

static bool make_folder(Evidence *evidence)
{
    if (evidence->folder)
        return mkdir(evidence->folder, 0777) == 0 || errno == EEXIST;
    evidence->folder = keep_path(evidence, pl_temporary_folder("plumb-check"));
    return evidence->folder != NULL;
}

const char *evidence_save(Evidence *evidence, const char *name, PlStr contents)
{
    if (evidence->has_failed)
        return NULL;
    const char *path = make_folder(evidence)
                           ? keep_path(evidence, pl_scratch_format("%s/%s", evidence->folder, name))
                           : NULL;
    if (path && pl_file_write(path, contents))
        return path;
    evidence->has_failed = true;
    command_error(evidence->command, "cannot save %s in '%s': %s", name,
                  evidence->folder ?: "a temporary folder", strerror(errno));
    return NULL;
}

static const char *save_array(void *evidence, const char *name, PlStr contents)
{
    return evidence_save(evidence, name, contents);
}

void evidence_attach(Evidence *evidence, const PlReport *report, PlReplay *replay)
{
    replay->save = save_array;
    replay->data = evidence;
    if (pl_context_settings(evidence->command->ctx)->allow_unregistered)
        PL_PUSH(replay->flags, pl_str("--allow-unregistered-dialect"));
    if (report->text_before.data) {
        replay->before = evidence_save(evidence, "pass-input.mlir", report->text_before);
        replay->after = evidence_save(evidence, "pass-output.mlir", report->text_after);
    }
}

void evidence_free(Evidence *evidence)
{
    pl_arena_free(&evidence->paths);
}
