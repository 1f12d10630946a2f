/** Defining dialects. An op is one PlOpDef row; docs/dialects.md gives the grammar of its signature
 * and its format. Definitions are borrowed for the life of the context. */
#pragma once

#include "plumb/attr.h"
#include "plumb/context.h"

PL_BEGIN_API

/** A dialect's id times PL_OPS_PER_DIALECT, plus the op's row. */
typedef uint32_t PlOpKind;

enum { PL_OPS_PER_DIALECT = 512, PL_MAX_DIALECTS = 64 };

typedef enum PlDialectId {
    /** All unregistered ops have kind 0. In a PlDialectDef, this asks for a free id. */
    PL_DIALECT_UNKNOWN,
    PL_DIALECT_BUILTIN,
    PL_DIALECT_FUNC,
    PL_DIALECT_ARITH,
    PL_DIALECT_MATH,
    PL_DIALECT_INDEX,
    PL_DIALECT_UB,
    PL_DIALECT_MEMREF,
    PL_DIALECT_AFFINE,
    PL_DIALECT_SCF,
    PL_DIALECT_CF,
    PL_DIALECT_VECTOR,
    PL_DIALECT_LLVM,
    PL_DIALECT_TENSOR,
    PL_DIALECT_BUFFERIZATION,
    PL_DIALECT_LINALG,
    PL_DIALECT_TIR,
    PL_DIALECT_FIRST_USER,
} PlDialectId;

/** An op with none of the first three traits and no `@effect` in its signature may do anything. */
typedef enum PlTrait {
    /** Touches no memory and cannot trap, so it may be moved, merged or dropped. */
    PL_PURE = 1 << 0,
    /** Touches no memory, but is undefined on some operands: it may be merged or dropped, and moved
     * out of a condition only if `is_speculatable` says so. */
    PL_MAY_TRAP = 1 << 1,
    /** Has the effects of the ops in its regions. */
    PL_NESTED_EFFECTS = 1 << 2,
    PL_COMMUTATIVE = 1 << 3,
    /** Applies lane by lane. Its vector or tensor operands and its results have one shape. */
    PL_ELEMENTWISE = 1 << 4,
    /** With PL_ELEMENTWISE: no scalar operand stands beside a shaped one. */
    PL_SAME_SHAPE = 1 << 5,
    /** Its one result is the value of its first property. */
    PL_CONSTANT = 1 << 6,
    PL_TERMINATOR = 1 << 7,
    /** A terminator that hands all its operands to the parent op. */
    PL_RETURN_LIKE = 1 << 8,
    /** Its regions use no outside value. They have their own storage and ids. */
    PL_ISOLATED = 1 << 9,
    /** Its blocks need no terminator. */
    PL_NO_TERMINATOR = 1 << 10,
    /** Values in its regions may be used before they are defined. */
    PL_GRAPH_REGIONS = 1 << 11,
    /** Has a `sym_name` property, and may have `sym_visibility`. */
    PL_SYMBOL = 1 << 12,
    PL_SYMBOL_TABLE = 1 << 13,
    /** A symbol with a `function_type` property and one region, empty in a declaration. */
    PL_FUNCTION = 1 << 14,
    /** Calls the symbol in its `callee` property, or else its first operand. */
    PL_CALL = 1 << 15,
    /** Values defined directly in its regions are affine symbols. */
    PL_AFFINE_SCOPE = 1 << 16,
    /** Stack allocations in its regions end with them. */
    PL_ALLOCA_SCOPE = 1 << 17,
    /** May run its regions more than once. */
    PL_LOOP = 1 << 18,
    /** Has none of its stated effects when an operand is a tensor. */
    PL_ALSO_ON_TENSORS = 1 << 19,
    /** Changes what the ops in its regions mean, so they equal no op elsewhere and stay there. */
    PL_QUALIFIES_BODY = 1 << 20,
    /** Names a value: its results are leaves of the expressions that use them, and it equals no
     * op in another block. */
    PL_BINDING = 1 << 21,
} PlTrait;

/** A value or a constant, never both. */
typedef struct PlFolded {
    PlValue *value;
    PlAttr *constant;
} PlFolded;

/** Consecutive operands or results. */
typedef struct PlSpan {
    uint32_t start, len;
} PlSpan;

/** Where an op accesses one of its memref operands. */
typedef struct PlSubscripts {
    /** The inputs of `map`, or without one the indices themselves. They follow the memref. */
    PlSpan operands;
    PlAttr *map;
    /** How many elements it spans in each of the last dimensions; empty for a single element. */
    PlInts extents;
    /** It goes on through memory from there, whatever the shape, as a DMA does. */
    bool is_flat;
} PlSubscripts;

/** In a PlFlow: past the op, to its results. */
enum { PL_OUTSIDE = -1 };

/** Where control may go from an op, or from a terminator that leaves one of its regions. */
typedef struct PlFlow {
    /** Region numbers and PL_OUTSIDE, or a branch's successors. An empty region leads outside. */
    PlInts targets;
    /** Its last operand group, which is variadic, becomes the last arguments of each of those
     * regions, or all of the results. Passes may lengthen and shorten these lists together. */
    bool passes_values;
} PlFlow;

typedef struct PlOpState PlOpState;
typedef struct PlSymbols PlSymbols;

typedef struct PlOpDef {
    const char *name;
    const char *summary;
    const char *signature;
    uint32_t traits;
    /** The ops that may hold this one, such as "scf.for|scf.if"; NULL for any. */
    const char *parent;
    /** The op that ends each block of its regions. The custom form leaves it out if bare. */
    const char *terminator;
    /** The dialect whose prefix the custom form leaves out directly inside its regions. */
    const char *default_dialect;

    /** The custom form is `format`, or else `parse` with `print`. Without any, it is generic. */
    const char *format;
    PlStatus (*parse)(PlParser *parser, PlOpState *state);
    void (*print)(PlPrinter *printer, const PlOp *op);
    /** What to call the results, without the %: "alloc", or one name each, "base,offset". A name
     * covers a whole group of the signature. */
    const char *result_names;
    /** The same, computed for one result. Appending nothing leaves the result numbered. */
    void (*name_result)(const PlOp *op, uint32_t index, PlBuf *name);
    /** What to call an argument of the entry block of any of its regions. */
    const char *(*name_argument)(const PlOp *op, uint32_t index);

    /** Runs once the signature and the traits hold, before nested ops are verified. */
    PlStatus (*verify)(const PlOp *op);
    /** Runs after nested ops are verified. */
    PlStatus (*verify_regions)(const PlOp *op);
    /** Checks references to symbols, once all of the enclosing symbol table is verified. */
    PlStatus (*verify_symbols)(const PlOp *op, PlSymbols *symbols);

    /** `constants[i]` is operand i's value or NULL. Fills in every result and returns true, or
     * returns false. It creates and changes nothing. */
    bool (*fold)(const PlOp *op, PlAttr *const *constants, PlFolded *results);
    bool (*is_speculatable)(const PlOp *op);
    /** The operands that become the arguments of a successor. */
    PlSpan (*successor_operands)(const PlOp *op, uint32_t successor);
    /** Fills in the zeroed `out` for `from`: the op itself, or a terminator that leaves one of its
     * regions. `constants` has the value or NULL for each operand of `from`; if it is NULL itself,
     * every target counts. plumb/flow.h has ready hooks. Without one, anything may happen. */
    void (*flow)(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out);
    /** Fills in the zeroed `out` if the op dereferences its memref operand number `operand`. Most
     * accesses need neither hook: see pl_op_subscripts() in plumb/memref.h. */
    bool (*subscripts)(const PlOp *op, uint32_t operand, PlSubscripts *out);
    /** For an op whose subscripts have a map: gives that operand another, with its inputs. */
    void (*set_subscripts)(PlOp *op, uint32_t operand, PlAttr *map, PlValues inputs);
    /** For a symbol that holds its name in more than `sym_name`: called once that has changed. */
    void (*renamed)(PlOp *op, PlStr old_name);
    /** For the dialect's own use, so that one hook can serve many rows. */
    const void *data;
} PlOpDef;

/** A rewrite. `apply` finishes matching before it changes anything, edits only through `rw`, whose
 * builder stands before `op`, and returns whether it did. */
typedef struct PlPattern {
    const char *name;
    PlOpKind root;
    /** Of the patterns that match, the highest benefit wins, then the first listed. */
    int benefit;
    bool (*apply)(PlRewriter *rw, PlOp *op);
    /** Instead of `root`, such as "arith.addi". */
    const char *root_name;
} PlPattern;

typedef struct PlPatternSet {
    const PlPattern *patterns;
    size_t count;
} PlPatternSet;

#define PL_PATTERN_SET(array) {array, PL_COUNT(array)}

typedef struct PlEnumCase {
    const char *name;
    int64_t value;
} PlEnumCase;

typedef struct PlEnumDef {
    /** What signatures call it. */
    const char *name;
    /** With a mnemonic it is stored as `#dialect.mnemonic<case>`, a PL_ATTR_ENUM. Without, as an
     * integer attribute of `int_width` bits. */
    const char *dialect, *mnemonic;
    uint32_t int_width;
    /** Spelt `#dialect<mnemonic case>` instead. */
    bool is_spaced;
    /** Non-NULL for a set of flags: what is printed between two. A case may cover several. */
    const char *separator;
    /** Ends with a case that has no name. */
    const PlEnumCase *cases;
} PlEnumDef;

/** A type `!dialect.mnemonic...` or an attribute `#dialect.mnemonic...`. The hooks read and write
 * what follows the mnemonic, and may be NULL if nothing does. */
typedef struct PlParamDef {
    const char *dialect, *mnemonic;
    bool is_type;
    /** If set, attributes are printed once, at the top, as `#alias`, `#alias1` and so on. */
    const char *alias;
    /** Memrefs may hold values of this type. */
    bool is_memref_element;
    /** Vectors may hold values of this type. */
    bool is_vector_element;
    /** These return NULL after reporting an error. */
    PlType *(*parse_type)(PlParser *parser);
    PlAttr *(*parse_attr)(PlParser *parser);
    void (*print_type)(PlPrinter *printer, PlType *type);
    void (*print_attr)(PlPrinter *printer, PlAttr *attr);
} PlParamDef;

/** A word for signatures. Exactly one hook is set. */
typedef struct PlConstraint {
    const char *name;
    /** Completes "must be ...". */
    const char *description;
    bool (*accepts_type)(PlType *type);
    bool (*accepts_attr)(PlAttr *attr);
    /** `name(other)`: the type that follows from another's, or NULL if none does. */
    PlType *(*derive)(PlType *other);
    /** The one type that is allowed. */
    PlType *(*fixed)(PlContext *ctx);
} PlConstraint;

/** `{name(field, ...)}` in a format: a piece of irregular syntax. `fields` are the arguments'
 * entries in the signature. */
typedef struct PlField PlField;
typedef struct PlDirective {
    const char *name;
    PlStatus (*parse)(PlParser *parser, PlOpState *state, const PlField *const *fields);
    void (*print)(PlPrinter *printer, const PlOp *op, const PlField *const *fields);
} PlDirective;

/** Lists other than `ops` may be NULL, and end with a NULL or nameless entry. */
typedef struct PlDialectDef {
    const char *name;
    PlDialectId id;
    const PlOpDef *ops;
    size_t num_ops;
    const PlEnumDef *const *enums;
    const PlParamDef *const *params;
    const PlConstraint *constraints;
    const PlDirective *directives;
    /** What --canonicalize applies besides folds. */
    const PlPatternSet *const *canonical_patterns;
    /** Builds the op for a constant that a fold of this dialect yields, or returns NULL. */
    PlValue *(*build_constant)(PlBuilder *builder, PlAttr *value, PlType *type);
    /** What --lower-to-llvm adds to its own patterns for a user's dialect: see plumb/convert.h. */
    const struct PlConvertSet *lowerings;
    /** The name of a pass to run on a module before it is compiled, for a dialect that has its own
     * types or is better lowered first. */
    const char *lowering_pass;
    /** Checks an attribute `dialect.name` on any op. */
    PlStatus (*verify_attr)(const PlOp *op, PlStr name, PlAttr *value);
    /** The dialect covers part of its namesake in MLIR: other ops, types and attributes with its
     * prefix count as unregistered, and are not errors in themselves. */
    bool is_partial;
} PlDialectDef;

/** Fails if the name is taken, or if a row of a dialect that asks for a free id lacks a signature
 * or the dialect's prefix. A malformed signature or format is reported when its op is first met. */
PlStatus pl_context_add_dialect(PlContext *ctx, const PlDialectDef *dialect);
const PlDialectDef *pl_context_find_dialect(PlContext *ctx, PlStr name);
/** NULL for an id that is not in use. */
const PlDialectDef *pl_context_dialect(PlContext *ctx, uint32_t id);

/* A row once its signature is compiled, which happens when a context first meets the op. */

typedef enum PlFieldKind {
    PL_FIELD_OPERAND,
    PL_FIELD_RESULT,
    PL_FIELD_PROPERTY,
    PL_FIELD_REGION,
    PL_FIELD_SUCCESSOR,
    PL_FIELD_KIND_COUNT
} PlFieldKind;

typedef enum PlArity { PL_ONE, PL_OPTIONAL, PL_VARIADIC } PlArity;

typedef enum PlEffect {
    PL_READS = 1 << 0,
    PL_WRITES = 1 << 1,
    PL_ALLOCATES = 1 << 2,
    PL_FREES = 1 << 3,
    /** No access: the op's memref results refer to this operand's memory. */
    PL_VIEWS = 1 << 4,
    /** Anything at all, to any memory. Never on a field. */
    PL_UNKNOWN_EFFECT = 1 << 5,
} PlEffect;

/** One entry of a signature: a group of operands or results, a property, a region or successors. */
struct PlField {
    PlStr name;
    PlFieldKind kind;
    /** Its position among the fields of its kind. */
    uint32_t index;
    /** How many of those before it are optional or variadic. */
    uint32_t variable_before;
    PlArity arity;
    uint32_t effects;
    /** Accepted alternatives, private to the verifier. */
    const struct PlRule *rule;
    /** The values' type if only one is allowed; the type of an integer property, or of a dense
     * array property's elements. */
    PlType *type;
    /** The type is `derive(source's type)`, or with no `derive` the same. Two variadic groups
     * correspond value by value. */
    const PlField *source;
    const PlConstraint *derive;
    /** For a property: the first word of its rule, such as "symbol"; its enum; its default. */
    const char *class_name;
    const PlEnumDef *enum_def;
    PlAttr *default_value;
    /** For a region: the least and the most blocks. */
    uint32_t min_blocks, max_blocks;
};

typedef PL_LIST(const PlField) PlFields;

typedef struct PlOpInfo {
    PlContext *ctx;
    PlStr name;
    PlOpKind kind;
    uint32_t traits;
    /** Dense within the context, for side tables. */
    uint32_t id;
    /** Every effect that a field has. */
    uint32_t effects;
    /** For an unregistered op: an empty row and no dialect. Its one property, if set, is the
     * attribute between its angle brackets. */
    const PlOpDef *def;
    const PlDialectDef *dialect;
    PlFields fields[PL_FIELD_KIND_COUNT];
    /** How many of each kind are optional or variadic. */
    uint32_t num_variable[PL_FIELD_KIND_COUNT];
    /** The `operandSegmentSizes` property, or NULL if the operand count settles the groups. */
    const PlField *segments;
    /** The compiled format, which lib/text publishes atomically. It lives in pl_context_keep(). */
    const struct PlFormat *format;
} PlOpInfo;

/** The op of this name, registered or not. NULL, after an error, if its row is malformed. */
const PlOpInfo *pl_op_info_named(PlContext *ctx, PlStr name);
/** Whether input may name it: it is registered, or the settings and its dialect allow others. */
bool pl_op_info_is_allowed(const PlOpInfo *info);
/** NULL if there is no such op. */
const PlOpInfo *pl_op_info(PlContext *ctx, PlOpKind kind);
/** The kind of a registered op, or 0. */
PlOpKind pl_op_kind_named(PlContext *ctx, const char *name);
/** NULL if there is no such field. */
const PlField *pl_info_field(const PlOpInfo *info, PlFieldKind kind, PlStr name);
/** Whether a field's rule allows a type or an attribute, and what it allows, in scratch memory. */
bool pl_field_accepts_type(const PlField *field, PlType *type);
bool pl_field_accepts_attr(const PlField *field, PlAttr *attr);
const char *pl_field_description(const PlField *field);
/** An enum's value as it is stored: a PL_ATTR_ENUM or an integer. Either has it in `value`. */
PlAttr *pl_enum_value_attr(PlContext *ctx, const PlEnumDef *def, int64_t value);
const PlEnumCase *pl_enum_find(const PlEnumDef *def, PlStr name);

/** Zeroed memory that lasts as long as the context. Any thread may ask. */
void *pl_context_keep(PlContext *ctx, size_t bytes);

PL_END_API
