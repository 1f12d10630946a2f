/* Where the JIT finds the functions and globals that a module leaves undefined. */
#include "exec/libraries.h"

#include "runtime/runtime.h"

#include <dlfcn.h>

static bool open_library(PlLibraries *libraries, PlStr path)
{
    void *handle = dlopen(pl_scratch_cstr(path), RTLD_NOW | RTLD_LOCAL);
    if (handle)
        PL_VEC_PUSH(libraries->handles, handle);
    return handle != NULL;
}

PlStatus pl_libraries_open(PlContext *ctx, PlLibraries *libraries, PlStrs paths)
{
    static const char *const system[] = {"libm.so.6", "libgcc_s.so.1", "libmvec.so.1",
                                         "libatomic.so.1"};
    for (size_t i = 0; i < PL_COUNT(system); i++)
        PL_PUSH(libraries->deferred, pl_str(system[i]));
    PL_EACH (i, paths) {
        /* MLIR's take longer to load than most runs last, and little of them is not built in. */
        if (pl_str_starts_with(pl_str(basename(pl_scratch_cstr(paths.data[i]))), "libmlir_"))
            PL_PUSH(libraries->deferred, paths.data[i]);
        else if (!open_library(libraries, paths.data[i]))
            return pl_error(ctx, (PlLoc){0}, "cannot open a shared library: %s", dlerror());
    }
    libraries->num_preferred = libraries->handles.len;
    return PL_OK;
}

/* What one of the user's libraries itself defines, and not the C library that it depends on. */
static uintptr_t find_preferred(const PlLibraries *libraries, const char *name)
{
    for (size_t i = 0; i < libraries->num_preferred; i++) {
        void *handle = libraries->handles.items[i], *address = dlsym(handle, name);
        void *library, *owner;
        Dl_info info;
        if (address && dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 &&
            dladdr1(address, &info, &owner, RTLD_DL_LINKMAP) && owner == library)
            return (uintptr_t)address;
    }
    return 0;
}

uintptr_t pl_libraries_find(PlLibraries *libraries, const char *name)
{
    uintptr_t address = find_preferred(libraries, name);
    if (!address)
        address = (uintptr_t)pl_runtime_find(name);
    if (!address)
        address = (uintptr_t)dlsym(RTLD_DEFAULT, name);
    for (size_t i = 0; i < libraries->handles.len && !address; i++)
        address = (uintptr_t)dlsym(libraries->handles.items[i], name);
    for (PlStrs *rest = &libraries->deferred; !address && rest->len; rest->data++, rest->len--)
        if (open_library(libraries, rest->data[0]))
            address = (uintptr_t)dlsym(PL_VEC_LAST(libraries->handles), name);
    return address;
}

void pl_libraries_close(PlLibraries *libraries)
{
    while (libraries->handles.len)
        dlclose(PL_VEC_POP(libraries->handles));
    pl_vec_free(&libraries->handles);
}
