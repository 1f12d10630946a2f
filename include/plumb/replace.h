/** Selective replacement in an expression or a statement, as plumb/visit.h defines them.
 *
 * The search goes top down. A selected value is replaced, and neither it nor its replacement is
 * searched. For any other, `may_descend` decides whether the children of its op are. The results
 * of an op that does more than read memory are leaves, so no effect is ever repeated. An op that
 * has to be copied gets its copy right beside it, so a load never passes a store.
 *
 * No op that was there is erased. It is an error if a replacement is NULL, has another type, or
 * does not dominate an op that is to use it; then nothing has changed, and what `replace` built is
 * gone. That the operands of affine ops stay dimensions and symbols is for pl_verify() to check.
 */
#pragma once

#include "plumb/builder.h"
#include "plumb/dominance.h"

PL_BEGIN_API

/** Borrowed for the call. Each callback is asked at most once about a value, before any edit. */
typedef struct PlSelection {
    bool (*selects)(void *data, PlValue *value);
    /** What every selected value becomes. */
    PlValue *replacement;
    /** Instead of `replacement`. It may build with `builder`, which stands just after the
     * definition of `selected` and may be moved, and edits nothing else. */
    PlValue *(*replace)(void *data, PlBuilder *builder, PlValue *selected);
    /** NULL for always. */
    bool (*may_descend)(void *data, PlValue *value);
    void *data;
    /** If not NULL, it is asked, so that many calls share its trees. */
    PlDominance *dominance;
} PlSelection;

/** The root of the new expression, which is `root` itself if nothing was replaced; NULL after an
 * error. It shares all that did not change. The old nodes and their users stay as they were. */
PL_NODISCARD PlValue *pl_replace_in_expr(PlValue *root, const PlSelection *selection);

/** Searches the operands of `statement` and of every statement in it, which `may_descend` cannot
 * prevent. Those are the ops that do more than read, bind a name or have no used result, and the
 * ops that hold such. They are edited in place, and so is each op in `statement` that nothing needs
 * in its old form. `changed` may be NULL. */
PL_NODISCARD PlStatus pl_replace_in_statement(PlOp *statement, const PlSelection *selection,
                                              bool *changed);

PL_END_API
