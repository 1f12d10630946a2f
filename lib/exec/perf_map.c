#include "exec/perf_map.h"

#include "codegen/elf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* ORC knows only the global functions. The others lie at known distances from those. */
static void list_functions(PlBuf *lines, LLVMOrcLLJITRef orc, PlElfFunctions functions)
{
    uint64_t *section_addresses = PL_SCRATCH(uint64_t, UINT16_MAX + 1);
    PL_EACH (i, functions) {
        const PlElfFunction *function = &functions.data[i];
        if (!function->is_global || section_addresses[function->section])
            continue;
        LLVMOrcExecutorAddress address;
        LLVMErrorRef error = LLVMOrcLLJITLookup(orc, &address, function->name);
        if (error)
            LLVMConsumeError(error);
        else
            section_addresses[function->section] = address - function->offset;
    }
    PL_EACH (i, functions) {
        const PlElfFunction *function = &functions.data[i];
        uint64_t start = section_addresses[function->section];
        if (start)
            pl_buf_printf(lines, "%lx %lx %.*s\n", start + function->offset, function->size,
                          (int)strcspn(function->name, "\n"), function->name);
    }
}

PlStatus pl_perf_map_append(PlContext *ctx, LLVMOrcLLJITRef orc, const PlObjects *objects)
{
    PL_AUTO_BUF PlBuf lines = {0};
    for (size_t i = 0; i < objects->len; i++) {
        PL_SCRATCH_SCOPE;
        list_functions(&lines, orc, pl_object_functions(&objects->items[i]));
    }
    const char *path = pl_scratch_format("/tmp/perf-%d.map", getpid());
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0644);
    PlStatus status = PL_OK;
    if (fd < 0 || dprintf(fd, "%s", pl_buf_cstr(&lines)) < 0)
        status = pl_error(ctx, (PlLoc){0}, "cannot write '%s': %s", path, strerror(errno));
    close(fd);
    return status;
}
