/** What an op's, type's or attribute's `parse` hook calls.
 *
 * A pl_parse_ function requires its construct, and reports an error if it is absent. A pl_accept_
 * function consumes it only if it comes next. Lists that they fill are in scratch memory, which
 * lasts until the op is complete.
 *
 * Hooks may run on several threads at once, and more than once for the same text. In a large file,
 * the body of a PL_FUNCTION op may be filled in only after its hook has returned.
 */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

/** `%name` or `%name#2`, before its type is known. */
typedef struct PlOperandRef {
    PlStr name;
    uint32_t number;
    PlLoc loc;
    /** Private to the parser. */
    struct PlName *entry;
} PlOperandRef;

typedef PL_LIST(PlOperandRef) PlOperandRefs;

/** An argument that a custom form declares for a region's entry block. */
typedef struct PlArgument {
    PlOperandRef ref;
    PlType *type;
    PlAttr *attrs;
    /** A trailing `loc(...)`, private to the parser. */
    const struct PlWrittenLoc *written_loc;
} PlArgument;

typedef PL_LIST(PlArgument) PlBlockArguments;

/** The op being parsed. The hook appends to the lists in the signature's order. */
struct PlOpState {
    const PlOpInfo *info;
    PlLoc loc;
    PlValues operands;
    /** The size of each operand group, for an op with `operandSegmentSizes`. */
    PlInts segments;
    PlTypes results;
    /** One slot per property, NULL at first. */
    PlAttrs props;
    /** The dictionary of other attributes. */
    PlAttr *attrs;
    PlBlocks successors;
    /** Push NULL for a region that is left out. Blocks get the row's `terminator` if they lack one,
     * and an empty region that needs a block gets one. */
    PlRegions regions;
};

/** Sets a property or other attribute. */
void pl_state_set_attr(PlOpState *state, const char *name, PlAttr *value);
/** The same for each entry of a dictionary. */
void pl_state_add_attrs(PlOpState *state, PlAttr *dict);
PlAttr *pl_state_attr(const PlOpState *state, const char *name);

PlContext *pl_parser_context(const PlParser *parser);
/** For the regions that a hook builds itself, in an op that is not isolated. */
PlStore *pl_parser_store(const PlParser *parser);
/** Where the next token starts. */
PlLoc pl_parser_loc(const PlParser *parser);
/** Reports at the next token. Returns PL_FAILED. */
PlStatus pl_parser_error(PlParser *parser, const char *format, ...) PL_PRINTF(2);
/** Reports at `loc`, with the name of the op being parsed. Returns PL_FAILED. */
PlStatus pl_parser_error_at(PlParser *parser, PlLoc loc, const char *format, ...) PL_PRINTF(3);

/* `token` is punctuation, such as "(" or "->", or a keyword. */
bool pl_parser_at(const PlParser *parser, const char *token);
bool pl_accept(PlParser *parser, const char *token);
PlStatus pl_parse(PlParser *parser, const char *token);

typedef enum PlLookahead {
    PL_NEXT_OPERAND,
    PL_NEXT_BLOCK,
    PL_NEXT_SYMBOL,
    PL_NEXT_KEYWORD,
    PL_NEXT_STRING,
    /** With or without a minus sign. */
    PL_NEXT_INTEGER,
    PL_NEXT_TYPE,
    PL_NEXT_ATTR,
} PlLookahead;

/** Whether the next token can start such a construct. */
bool pl_parser_sees(const PlParser *parser, PlLookahead what);
/** The next token's text. */
PlStr pl_parser_peek(const PlParser *parser);

PlStatus pl_parse_keyword(PlParser *parser, PlStr *keyword);
/** With its escapes decoded. */
PlStatus pl_parse_string(PlParser *parser, PlStr *text);
PlStatus pl_parse_int(PlParser *parser, int64_t *value);
/** `[1, 2, 3]`. */
PlStatus pl_parse_int_list(PlParser *parser, PlInts *values);
/** `4x?x`, up to the element type. Either may be missing. */
PlStatus pl_parse_dimensions(PlParser *parser, bool allow_dynamic, PlInts *shape);
/** `@name`, as a string attribute. */
PlStatus pl_parse_symbol_name(PlParser *parser, PlAttr **name);
/** A case, bare or quoted, or several flags. */
PlStatus pl_parse_enum(PlParser *parser, const PlEnumDef *def, int64_t *value);

PlStatus pl_parse_type(PlParser *parser, PlType **type);
/** The same, except that the types of `dialect`, which is registered, need no `!dialect.`. */
PlStatus pl_parse_type_in_dialect(PlParser *parser, const char *dialect, PlType **type);
PlStatus pl_parse_colon_type(PlParser *parser, PlType **type);
/** Appends one or more types with commas between. */
PlStatus pl_parse_types(PlParser *parser, PlTypes *types);
/** Appends the types of `-> type` or `-> (types)`, if an arrow comes next. */
PlStatus pl_parse_optional_arrow_types(PlParser *parser, PlTypes *types);

/** With a `type`, a number, string or elements attribute has that type and spells none. */
PlStatus pl_parse_attr(PlParser *parser, PlType *type, PlAttr **attr);
/** `(d0)[s0] -> (d0 + s0)`, with no `affine_map<>` around it. */
PlStatus pl_parse_map(PlParser *parser, PlAttr **map);
/** `{...}`, if it comes next; otherwise NULL. */
PlStatus pl_parse_optional_dict(PlParser *parser, PlAttr **dict);
/** The same, into the op's properties and attributes. */
PlStatus pl_parse_attrs(PlParser *parser, PlOpState *state);
/** The same for `attributes {...}`. */
PlStatus pl_parse_keyword_attrs(PlParser *parser, PlOpState *state);

PlStatus pl_parse_operand(PlParser *parser, PlOperandRef *ref);
/** Appends none or more operands with commas between. A comma that no operand follows is left. */
PlStatus pl_parse_operands(PlParser *parser, PlOperandRefs *refs);
/** The same between brackets: `brackets` is "()" or "[]". */
PlStatus pl_parse_operands_in(PlParser *parser, const char *brackets, PlOperandRefs *refs);
/** `[%a, 4]` or `(%a, 4)`: appends every entry to `statics`, with PL_DYNAMIC for an operand. */
PlStatus pl_parse_mixed_list(PlParser *parser, const char *brackets, PlOperandRefs *refs,
                             PlInts *statics);
/** `[%i + 1, symbol(%n)]` or the same in parentheses: a map, and its dimensions then symbols. */
PlStatus pl_parse_map_of_operands(PlParser *parser, const char *brackets, PlAttr **map,
                                  PlOperandRefs *refs);
/** One such expression, without brackets. Its operands are appended to `dims` and `symbols`, and
 * numbered by their positions there. */
PlStatus pl_parse_expr_of_operands(PlParser *parser, PlExpr **expr, PlOperandRefs *dims,
                                   PlOperandRefs *symbols);

/* These look operands up, check their types, and append them to the op's. */
PlStatus pl_resolve(PlParser *parser, PlOpState *state, PlOperandRef ref, PlType *type);
PlStatus pl_resolve_all(PlParser *parser, PlOpState *state, PlOperandRefs refs, PlType *type);
PlStatus pl_resolve_each(PlParser *parser, PlOpState *state, PlOperandRefs refs, PlTypes types);
/** pl_parse_operand() and then pl_resolve(). */
PlStatus pl_parse_operand_of_type(PlParser *parser, PlOpState *state, PlType *type);

/** Appends `^name` to the op's successors. */
PlStatus pl_parse_successor(PlParser *parser, PlOpState *state);
/** The same with an optional `(%a, %b : i32, f32)`, which is appended to `refs` and `types`. */
PlStatus pl_parse_successor_with_operands(PlParser *parser, PlOpState *state, PlOperandRefs *refs,
                                          PlTypes *types);

/** `%name`, then `: type {attrs}` if `typed`, then an optional location. */
PlStatus pl_parse_argument(PlParser *parser, bool typed, PlArgument *argument);
/** `(%arg = %init, ...)`. The caller gives the arguments their types. */
PlStatus pl_parse_assignments(PlParser *parser, PlBlockArguments *arguments, PlOperandRefs *inits);
/** Appends `{...}` to the op's regions. Its entry block has `arguments`, or declares its own. */
PlStatus pl_parse_region(PlParser *parser, PlOpState *state, PlBlockArguments arguments);

PL_END_API
