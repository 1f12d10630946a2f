/** Plugins: shared libraries that add dialects and passes to a context. A plugin links to nothing,
 * and finds this API in the program that loads it, whose version it must be compiled against. */
#pragma once

#include "plumb/context.h"

PL_BEGIN_API

typedef struct PlPlugin {
    /** PL_VERSION. */
    const char *version;
    /** Calls pl_context_add_dialect() and pl_context_add_pass(). */
    PlStatus (*add_to)(PlContext *ctx);
} PlPlugin;

/** What a plugin defines: `const PlPlugin pl_plugin = {PL_VERSION, add_to};` */
extern const PlPlugin pl_plugin;

/** Loads the file at `path`, which stays loaded until the program ends. Reports a file that is
 * no plugin of this version. */
PL_NODISCARD PlStatus pl_context_load_plugin(PlContext *ctx, const char *path);

PL_END_API
