/* Puts every dialect and pass into a new context. Registry.cmake lists them. */
#include "ir/context.h"
#include "plumb/pass.h"
#include "plumb/tvmscript.h"

#define PL_DIALECT(name) extern const PlDialectDef name;
#define PL_PASS(name) extern const PlPassDef name;
#include "registry.def"
#undef PL_DIALECT
#undef PL_PASS

PlContext *pl_context_create(void)
{
    PlContext *ctx = pl_context_create_empty();
    ctx->read_python = pl_tvmscript_read;
#define PL_DIALECT(name) pl_context_add_dialect(ctx, &name);
#define PL_PASS(name) PL_VEC_PUSH(ctx->passes, &name);
#include "registry.def" // NOLINT(readability-duplicate-include)
    return ctx;
}
