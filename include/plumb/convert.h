/** Dialect conversion: patterns, a type converter, and a statement of which ops are legal.
 *
 * The driver works on a copy, which replaces the original only if all of it converts. It visits
 * definitions before their uses, and visits what a pattern emits in turn. docs/conversion.md has
 * examples.
 */
#pragma once

#include "plumb/builder.h"
#include "plumb/pass.h"

PL_BEGIN_API

/** What hooks and patterns get. Each thread has its own. */
typedef struct PlConverter {
    PlContext *ctx;
    /** Stands before the pattern's root op, with its location. */
    PlBuilder *builder;
    /** The `data` of the running pattern. */
    const void *data;
    /** The `options` of the conversion. */
    const void *options;
    /** The source, for its resources. The ops that patterns see are in a copy that has none. */
    const PlModule *module;
} PlConverter;

/** A way to get rid of one kind of op. Exactly one hook is set.
 *
 * A hook returns false, having changed nothing, if it does not apply. Otherwise it builds ops,
 * legal or not, names what replaces the results, and returns true; the driver erases `op`.
 *
 * New ops may use any value that `op` could, converted or not. The operands of `op` keep their
 * source types and their defining ops, so pl_value_int() works on them, but those ops may have left
 * their blocks. A hook may take apart the regions of `op`, add blocks to the region around it and,
 * if pl_convert_can_branch(), pl_block_split() at `op`. It touches no other existing op.
 */
typedef struct PlConvertPattern {
    PlOpKind root;
    /** Of the patterns that match, the highest benefit wins, then the first listed. */
    int benefit;
    /** Restates `op` with other ops on its own operands. Types stay as they are. */
    bool (*expand)(PlConverter *cv, PlOp *op);
    /** Runs only if the type of each operand and result converts. `operands` are the converted
     * ones; where a type becomes several, their values are side by side. */
    bool (*rewrite)(PlConverter *cv, PlOp *op, PlValues operands);
    /** The same for a branch. `operands` leaves out those that go to successors: `arguments[i]` is
     * for `successors.data[i]`, whose own arguments are converted if all branches to it can be. */
    bool (*rewrite_terminator)(PlConverter *cv, PlOp *op, PlValues operands, PlBlocks successors,
                               const PlValues *arguments);
    /** So that one hook can serve many rows. */
    const void *data;
    /** Instead of `root`, such as "arith.addi". */
    const char *root_name;
} PlConvertPattern;

/** Its own patterns, then those of the sets that it includes, of which any may be NULL. */
typedef struct PlConvertSet {
    const PlConvertPattern *patterns;
    size_t count;
    const struct PlConvertSet *const *includes;
    size_t num_includes;
} PlConvertSet;

/** const PlConvertSet set = {PL_PATTERNS(rows), PL_INCLUDES(&casts, &compares)}; */
#define PL_PATTERNS(array) .patterns = (array), .count = PL_COUNT(array)
#define PL_INCLUDES(...)                                                                           \
    .includes = (const PlConvertSet *const[]){__VA_ARGS__},                                        \
    .num_includes = sizeof((const PlConvertSet *[]){__VA_ARGS__}) / sizeof(PlConvertSet *)

/** A converted function signature, in scratch memory. */
typedef struct PlSignature {
    PlTypes inputs, results;
    /** How many of `inputs` each source input became. */
    PlInts input_counts;
} PlSignature;

/** Only `patterns` is required. Hooks and patterns may run on several threads at once. */
typedef struct PlConversion {
    const PlConvertSet *patterns;
    /** More patterns, for the ops that patterns emit and not for those of the source. */
    const PlConvertSet *emitted_patterns;
    /** PL_PUSHes what `type` becomes, which is `type` itself if it is legal, or returns false. The
     * answer is cached. Without this hook every type is legal. */
    bool (*convert_type)(PlConverter *cv, PlType *type, PlTypes *out);
    /** Without this hook, each input and result goes through `convert_type`. */
    bool (*convert_signature)(PlConverter *cv, PlType *function, PlSignature *out);
    /** A legal op is kept and no pattern is tried on it. Without this hook none is legal. */
    bool (*is_legal)(PlConverter *cv, const PlOp *op);
    /** An illegal op that no pattern matches is an error. Otherwise it is kept. */
    bool is_full;
    /** Erase every op that ends up unused and has no effect, legal or not, and not only casts and
     * shared constants. */
    bool erase_dead_ops;
    /** Spare the dead ops that may trap, such as divisions. */
    bool keeps_traps;
    const void *options;
} PlConversion;

/** Converts all that the isolated op `root` holds, but not `root` itself. A kept op gets an
 * `unrealized_conversion_cast` wherever types now disagree, casts that undo each other cancel, and
 * unreachable blocks are dropped. On success, handles into `root` are stale unless nothing changed.
 * On failure an error has been reported and the IR is exactly as it was. */
PlPassResult pl_convert(PlOp *root, const PlConversion *conversion);
/** A partial conversion that changes no type. */
PlPassResult pl_expand(PlOp *root, const PlConvertSet *patterns);

/* Ending a pattern. Other hooks may not call these. */

/** Replaces the root's results by `values`, of their source types or their converted ones. Returns
 * true, for the pattern to return. */
bool pl_convert_replace(PlConverter *cv, PlValues values);
bool pl_convert_replace_with(PlConverter *cv, PlValue *value);
/** Returns false. If no other pattern matches either, the error or the remark gives `reason`,
 * which is a literal or in scratch memory. */
bool pl_convert_decline(PlConverter *cv, const char *reason);
/** Reports an error at the root and stops the conversion, whatever the pattern has done so far and
 * goes on to return. Returns false. */
bool pl_convert_fail(PlConverter *cv, const char *format, ...) PL_PRINTF(2);

/* Types and values */

/** The one type that `type` becomes; NULL if it becomes none or several, or does not convert. */
PlType *pl_convert_type(PlConverter *cv, PlType *type);
/** Appends all that `types` become to `out`, in scratch memory. False if one does not convert. */
bool pl_convert_types(PlConverter *cv, PlTypes types, PlTypes *out);
bool pl_convert_signature(PlConverter *cv, PlType *function, PlSignature *out);
/** What stands for `value`, whose type must convert. The pattern may have just built it. */
PlValues pl_convert_values(PlConverter *cv, PlValue *value);
/** The same for a type that becomes one. */
PlValue *pl_convert_value(PlConverter *cv, PlValue *value);
/** The converted operands of the root's group `name`, in scratch memory. */
PlValues pl_convert_group(PlConverter *cv, const char *name);
/** The result of a legal op with no operand and `value`, if not NULL, as its first property. Equal
 * ones are shared, at the start of the function. */
PlValue *pl_convert_constant(PlConverter *cv, PlOpKind kind, PlAttr *value, PlType *type);

/** A table and memory for patterns' own use, which last until the root's function is converted. */
PlMap *pl_convert_memo(PlConverter *cv);
void *pl_convert_alloc(PlConverter *cv, size_t bytes);

/* Blocks and regions. Blocks that a pattern just moves keep the types of their arguments. */

/** Whether the region around the root may have more than one block. */
bool pl_convert_can_branch(PlConverter *cv);
/** Moves the blocks of `from` into `to` before `before`, or to the end if that is NULL, and
 * converts the arguments of the first. Their ops are converted once the pattern returns. False,
 * with nothing changed, if the type of an argument does not convert. */
bool pl_convert_region(PlConverter *cv, PlRegion *from, PlRegion *to, PlBlock *before);
/** Makes `values` stand for an argument that the pattern has taken out of `block`, a block of the
 * root's regions, with pl_block_remove_args(). They are its arguments or are built at its start. */
void pl_convert_replace_argument(PlConverter *cv, PlBlock *block, PlValue *argument,
                                 PlValues values);

/* Symbols */

/** What `reference` names in the source module, for reading only. NULL if there is no such symbol,
 * or if the conversion runs on a single function. */
const PlOp *pl_convert_symbol(PlConverter *cv, PlAttr *reference);
/** Asks for the symbol `name` in the module around the root. Returns a builder with which to create
 * it, or NULL if that has been done. Whatever the threads, the module gets one, at its start. If it
 * has that symbol already, the two must agree once converted: in type for functions, and otherwise
 * in all. A conversion that runs on a single function fails here. */
PlBuilder *pl_convert_declare(PlConverter *cv, PlStr name);

/* Hooks for ops that take any type, such as calls, loops and branches. Each builds its root again
 * with converted types, and declines if none changes. */

bool pl_retype_op(PlConverter *cv, PlOp *op, PlValues operands);
/** For a branch whose own operands come before those of its successors. */
bool pl_retype_branch(PlConverter *cv, PlOp *op, PlValues operands, PlBlocks successors,
                      const PlValues *arguments);
bool pl_retype_function(PlConverter *cv, PlOp *op, PlValues operands);
/** Those hooks on the ops of func, cf and scf, and on arith.select. */
extern const PlConvertSet pl_retype_patterns;

/** Lowers all that the module `root` holds to the llvm dialect, as --lower-to-llvm does. `more` may
 * be NULL; its patterns are listed first, then each dialect's `lowerings`, then Plumb's own. */
PlPassResult pl_lower_to_llvm(PlOp *root, const PlConvertSet *more);

PL_END_API
