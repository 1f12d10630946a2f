/* Lowering a module so that it tracks undefined behaviour and poison: see docs/sanitize.md. */
#pragma once

#include "plumb/sanitize.h"
#include "support/sanitizer_abi.h"
#include "support/vec.h"

typedef struct PlCoverageTable {
    PL_VEC(PlBlockCoverage) blocks;
    /* A byte for each, from the heap. */
    uint8_t *reached;
} PlCoverageTable;

typedef struct PlSanitizeOptions {
    /* The state that code for this process uses, or NULL for a module that stands alone. */
    PlSanShared *host;
    /* Gains the module's blocks, unless it is NULL. It needs a host. */
    PlCoverageTable *coverage;
    /* Test the common case in line. That runs faster and compiles more slowly. */
    bool has_fast_paths;
} PlSanitizeOptions;

/* Lowers all that the module `root` holds to the llvm dialect. */
PlStatus pl_sanitize(PlOp *root, const PlSanitizeOptions *options);
/* Whether the module has been through that, and stands alone. */
bool pl_is_sanitized(const PlOp *root);

/* How running code names a place. pl_fault_loc() is the inverse. */
static inline uint64_t pl_loc_bits(PlLoc loc)
{
    return (uint64_t)loc.source << 32 | loc.offset;
}
