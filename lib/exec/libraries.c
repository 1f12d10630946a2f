/* Where the JIT finds the functions and globals that a module leaves undefined. */
#include "exec/libraries.h"

#include "runtime/runtime.h"

#include <dlfcn.h>

static bool open_library(PlLibraries *libraries, PlStr path)
{
    /* Never unloaded, since threads that it started may outlive the kernel. */
    void *handle = dlopen(pl_scratch_cstr(path), RTLD_NOW | RTLD_NODELETE | RTLD_LOCAL);
    if (handle)
        PL_VEC_PUSH(libraries->handles, handle);
    return handle != NULL;
}

PlStatus pl_libraries_open(PlContext *ctx, PlLibraries *libraries, PlStrs paths)
{
    static const char *const system[] = {"libm.so.6", "libgcc_s.so.1", "libmvec.so.1",
                                         "libatomic.so.1", "libgomp.so.1"};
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

/* What a library itself defines, and not the C library that it depends on. */
static uintptr_t find_own(void *handle, const char *name)
{
    void *address = dlsym(handle, name), *library, *owner;
    Dl_info info;
    bool is_own = address && dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 &&
                  dladdr1(address, &info, &owner, RTLD_DL_LINKMAP) && owner == library;
    return is_own ? (uintptr_t)address : 0;
}

static uintptr_t find_preferred(const PlLibraries *libraries, const char *name)
{
    uintptr_t address = 0;
    for (size_t i = 0; i < libraries->num_preferred && !address; i++)
        address = find_own(libraries->handles.items[i], name);
    return address;
}

bool pl_libraries_is_repeatable(PlLibraries *libraries, const char *name, bool may_be_math)
{
    static const char clocks[] = "rtclock|_mlir_ciface_nanoTime|printFlops";
    static const char harmless[] =
        "malloc|calloc|realloc|aligned_alloc|posix_memalign|free|memcpy|memmove|memset|"
        "memcmp|strlen|strcmp|printf|puts|putchar|fflush|abs|labs|llabs|exit";
    if (find_preferred(libraries, name) || pl_str_is_one_of(pl_str(name), harmless))
        return true;
    if (pl_runtime_find(name))
        return !pl_str_is_one_of(pl_str(name), clocks);
    if (!may_be_math)
        return false;
    for (PlStrs *rest = &libraries->deferred; rest->len; rest->data++, rest->len--)
        open_library(libraries, rest->data[0]);
    for (size_t i = libraries->num_preferred; i < libraries->handles.len; i++)
        if (find_own(libraries->handles.items[i], name))
            return true;
    return false;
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
