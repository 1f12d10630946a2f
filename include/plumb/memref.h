/** Replacing one memref by another of any shape or rank, and re-indexing its accesses.
 *
 * An op dereferences a memref if pl_op_subscripts() says where. Everything given is borrowed for
 * the call. A call edits one function, so different threads may work on different functions.
 */
#pragma once

#include "plumb/dominance.h"

PL_BEGIN_API

/** `from[i...]` becomes `to[extra_indices..., index_map(extra_operands..., i...)]`. Leave out what
 * does not apply. For `%A[%i, %j]` to become `%buf[%t mod 2, %ii - %i, %j]`, the extra index is an
 * affine.apply of `%t mod 2`, the extra operand is `%ii`, and the map is
 * `(d0, d1, d2) -> (d0 - d1, d2)`. */
typedef struct PlMemRefReplacement {
    /** Ranked memrefs with one element type. They may be the same. */
    PlValue *from, *to;
    /** Instead of `to`, and with no filter: `from` itself gets this type. Its definition, and the
     * uses that do not dereference it, are then the caller's to keep valid. */
    PlType *new_type;
    PlValues extra_indices;
    /** Has no symbols. NULL stands for the identity. */
    PlAttr *index_map;
    PlValues extra_operands;

    /** A use is in range if it passes each of these filters that is not NULL. An op dominates and
     * post-dominates itself and what it holds. When both are ops of one block, the work depends on
     * the ops between them, and not on the other uses of `from`. */
    const PlOp *dominator, *post_dominator;
    /** If not NULL, it is asked, so that many calls share its trees. */
    PlDominance *dominance;
} PlMemRefReplacement;

/** Rewrites each use of `from` in range, in place: no op is erased. Ops that only free it are left
 * alone. Affine accesses get a composed map, and others get `affine.apply` ops before them.
 * An access loses its `alignment`. Dynamic sizes that a DMA runs across must be the same in both.
 *
 * Reports an error and changes nothing if the description does not fit the two types, or if a use
 * in range
 * - does not dereference `from`, as a call, a return or a view does not;
 * - is a vector access or a DMA whose elements would no longer be neighbours;
 * - is not dominated by `to` and the extra values, or is affine and one cannot be a dimension. */
PL_NODISCARD PlStatus pl_replace_memref(const PlMemRefReplacement *replacement);

/** Why pl_replace_memref() would fail, in scratch memory, or NULL if it would not. Reports and
 * changes nothing. `user`, unless NULL, gets the op at fault, or NULL if the description is. */
const char *pl_memref_replacement_fault(const PlMemRefReplacement *replacement, const PlOp **user);

/** Where the op of `use`, a memref operand, accesses it. False if it does not dereference it. This
 * asks the op's `subscripts` hook. Without one, an op dereferences an operand that has `@read` or
 * `@write` and is followed by a group `indices` of one index per dimension, unless one of its
 * properties is an affine map. Lists are in scratch memory. */
bool pl_op_subscripts(const PlUse *use, PlSubscripts *subscripts);

PL_END_API
