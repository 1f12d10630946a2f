#include "plumb/plugin.h"

#include <dlfcn.h>

PlStatus pl_context_load_plugin(PlContext *ctx, const char *path)
{
    PL_SCRATCH_SCOPE;
    /* Without a slash, dlopen() would search the system's folders. */
    void *library = dlopen(strchr(path, '/') ? path : pl_scratch_format("./%s", path), RTLD_NOW);
    if (!library)
        return pl_error(ctx, (PlLoc){0}, "cannot load a plugin: %s", dlerror());
    const PlPlugin *plugin = dlsym(library, "pl_plugin");
    if (!plugin)
        return pl_error(ctx, (PlLoc){0}, "'%s' is no plugin: it does not define pl_plugin", path);
    if (!plugin->version || !plugin->add_to)
        return pl_error(ctx, (PlLoc){0}, "'%s' has an incomplete pl_plugin", path);
    if (strcmp(plugin->version, PL_VERSION) != 0)
        return pl_error(ctx, (PlLoc){0}, "'%s' was built for Plumb %s, and this is " PL_VERSION,
                        path, plugin->version);
    return plugin->add_to(ctx);
}
