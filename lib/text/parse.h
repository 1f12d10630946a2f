/* The parser's state, and what its files share. */
#pragma once

#include "plumb/parser.h"
#include "support/hash.h"
#include "support/vec.h"
#include "text/lexer.h"

/* One spelling may mean something in each of these. */
typedef enum PlNameSpace { NAME_LOCAL, NAME_ALIAS_OR_TYPE, NAME_OP } PlNameSpace;

/* What `%name` or `^name` stands for. Zeroed while it is undefined. */
typedef struct PlBinding {
    /* The first of `count` adjacent values; a block. */
    void *target;
    union {
        uint32_t count;
        /* The serial number of the region that the block belongs to. */
        uint32_t region;
    };
    /* Where the name is defined; for a block that is not yet, where it is first used. */
    uint32_t offset;
} PlBinding;

/* A spelling in the source and its present meaning. Entries last for the whole parse, so functions
 * that use the same names share them. */
typedef struct PlName {
    PlStr text;
    /* The first and the last 8 bytes of the text, which are all of most names. */
    uint64_t head, tail;
    PlNameSpace space;
    /* What the name stands for in the affine map with this serial number. */
    uint32_t map;
    PlExpr *expr;
    union {
        struct {
            PlBinding binding;
            struct PlForwardUse *forward_uses;
        };
        /* An alias, or a type's spelling. `depth` is how deeply its meaning nests, and `bytes` what
         * it adds to the text when aliases are written out. */
        struct {
            PlType *type;
            PlAttr *attr;
            uint32_t depth;
            uint64_t bytes;
            const char *defined_at;
        };
        /* An op's name, and the default dialect that completed it. */
        struct {
            const PlOpInfo *info;
            const char *dialect;
        };
    };
} PlName;

/* `loc(...)` after an op or an argument. */
typedef struct PlWrittenLoc {
    /* The location; with an `alias`, where that is used. */
    PlLoc loc;
    /* An alias that is defined later. */
    PlName *alias;
} PlWrittenLoc;

/* An op or an argument that waits for a location alias. */
typedef struct PlDeferredLoc {
    PlWrittenLoc written;
    PlOp *op;
    PlValue *argument;
} PlDeferredLoc;

/* What a name meant before the present region bound it. */
typedef struct PlShadowed {
    PlName *name;
    PlBinding binding;
} PlShadowed;

/* The op being parsed. */
typedef struct PlOpFrame {
    const PlOpInfo *info;
    PlLoc loc;
    /* The store of an isolated op's regions, once it has one. */
    PlStore *store;
} PlOpFrame;

enum { PL_RECENT_NAMES = 1024, PL_RECENT_MAPS = 64, PL_KNOWN_DIMS = 8 };

struct PlParser {
    PlLexer lexer;
    PlContext *ctx;
    const PlSource *source;
    PlModule *module;
    /* Holds names and forward uses. */
    PlArena arena;
    PlTable names;
    /* The present nesting, and the most since pl_depth_begin(). */
    uint32_t depth, deepest;
    /* The bytes that the text so far stands for beyond its own, through aliases and in integers
     * of over 64 bits. */
    uint64_t alias_bytes, wide_bytes;
    /* Serial numbers, from 1: the present region's, and the last given to a region and a map. */
    uint32_t region, last_region, last_map;
    /* Where new ops and blocks are allocated. */
    PlStore *store;
    PlOpFrame *op;
    const char *default_dialect;
    PL_VEC(PlShadowed) shadowed;
    PL_VEC(struct PlForwardUse *) forward_uses;
    PL_VEC(PlDeferredLoc) deferred_locs;
    /* From 1 + the number in `distinct[...]`. */
    PlMap distinct;

    /* See parse_parallel.c. A parser either `postpones` bodies or works for a `main` that did. */
    bool postpones;
    PL_VEC(struct PlPostponedBody) postponed;
    const PlParser *main;

    /* Caches in front of `names` and of the context's tables. */
    PlName *recent_names[PL_RECENT_NAMES];
    PlAttr *recent_maps[PL_RECENT_MAPS];
    PlExpr *dims[PL_KNOWN_DIMS];
};

PlParser pl_parser_open(PlContext *ctx, const PlSource *source);
void pl_parser_close(PlParser *parser);

#define AUTO_PARSER __attribute__((cleanup(pl_parser_close)))

enum { USUAL_LIST_LENGTH = 6 };

/* An empty list that keeps its first items in an array. */
#define LIST_IN(array) {array, 0, PL_COUNT(array)}

/* Tokens */

static inline PlStr token_text(const PlParser *parser)
{
    return pl_str_of(parser->lexer.start, parser->lexer.end - parser->lexer.start);
}

static inline PlLoc loc_of(const PlParser *parser, const char *at)
{
    return (PlLoc){parser->source->id, (uint32_t)(at - parser->source->text.data)};
}

static inline PlLoc token_loc(const PlParser *parser)
{
    return loc_of(parser, parser->lexer.start);
}

static inline void advance(PlParser *parser)
{
    pl_lex_from(&parser->lexer, parser->lexer.end);
}

static inline bool at_token(const PlParser *parser, int kind)
{
    return parser->lexer.kind == kind;
}

static inline bool at_word(const PlParser *parser, const char *word)
{
    return pl_str_is(token_text(parser), word);
}

static inline bool accept_token(PlParser *parser, int kind)
{
    if (!at_token(parser, kind))
        return false;
    advance(parser);
    return true;
}

static inline bool accept_word(PlParser *parser, const char *word)
{
    return at_word(parser, word) && accept_token(parser, TOKEN_WORD);
}

/* The kind of the token after the next. */
static inline int second_token(const PlParser *parser)
{
    PlLexer ahead = parser->lexer;
    pl_lex_from(&ahead, ahead.end);
    return ahead.kind;
}

/* Reports "expected ..." where the previous token ends, which is where something is missing. */
PlStatus pl_parser_expected(PlParser *parser, const char *format, ...) PL_PRINTF(2);
/* Reports at `loc`, without naming the op being parsed. */
PlStatus pl_parser_fail(PlParser *parser, PlLoc loc, const char *format, ...) PL_PRINTF(3);

static inline PlStatus expect_char(PlParser *parser, char punctuation)
{
    return accept_token(parser, punctuation) ? PL_OK
                                             : pl_parser_expected(parser, "'%c'", punctuation);
}

/* Ends a list in which a comma could also have come. */
static inline PlStatus expect_list_end(PlParser *parser, char bracket)
{
    return accept_token(parser, bracket) ? PL_OK
                                         : pl_parser_expected(parser, "',' or '%c'", bracket);
}

/* Runs the next statement for each item of `open (item (, item)*)? close`. Returns on an error. */
#define EACH_ITEM(parser, open, close)                                                             \
    PL_TRY(expect_char(parser, open));                                                             \
    for (bool more_ = !accept_token(parser, close); more_; more_ = CONTINUES_LIST(parser, close))
#define CONTINUES_LIST(parser, close)                                                              \
    (accept_token(parser, ',') || ({                                                               \
         PL_TRY(expect_list_end(parser, close));                                                   \
         false;                                                                                    \
     }))

/* An integer without a sign, up to `limit`. `what` names it in errors. */
PlStatus pl_parse_unsigned(PlParser *parser, uint64_t limit, const char *what, uint64_t *value);
/* A word, or a string's contents. */
PlStatus pl_parse_word_or_string(PlParser *parser, const char *what, PlStr *text);

/* Nesting */

/* Notes that something `levels` deep stands here, and fails if that is too deep. */
PlStatus pl_depth_reach(PlParser *parser, uint32_t levels);

/* Goes one level down. Errors end the parse, so only success needs to call leave(). */
static inline PlStatus enter(PlParser *parser)
{
    parser->depth++;
    return parser->depth <= parser->deepest ? PL_OK : pl_depth_reach(parser, 0);
}

static inline PlStatus leave(PlParser *parser)
{
    parser->depth--;
    return PL_OK;
}

/* Measures how deeply the text between the two calls nests. The second takes the first's result. */
uint32_t pl_depth_begin(PlParser *parser);
uint32_t pl_depth_end(PlParser *parser, uint32_t outer_deepest);

/* Adds to `alias_bytes` and `wide_bytes`, and fails once they are out of proportion to the file. */
PlStatus pl_parser_expand(PlParser *parser, uint64_t alias_bytes, uint64_t wide_bytes);
/* The same for `count` numbers of `type` that are about to be stored. */
PlStatus pl_parser_expand_numbers(PlParser *parser, PlType *type, size_t count);

/* Names (parse_names.c) */

/* The entry for `text`, which must be part of the source. */
PlName *pl_name(PlParser *parser, PlNameSpace space, PlStr text);
/* The entry for the next token, an alias. */
PlName *pl_alias(PlParser *parser);
/* Binds `name` to `count` adjacent values. */
PlStatus pl_define_values(PlParser *parser, PlName *name, PlLoc loc, PlValue *first,
                          uint32_t count);
/* The block of the present region that the next token names. With `defines`, it must be new or only
 * referred to so far. */
PlStatus pl_parse_block_name(PlParser *parser, bool defines, PlBlock **block);

typedef struct PlScope {
    size_t num_shadowed;
    uint32_t outer_region;
} PlScope;

PlScope pl_scope_open(PlParser *parser);
/* Forgets the region's names. Fails if it refers to a block that it does not define. */
PlStatus pl_scope_close(PlParser *parser, PlScope scope);
/* Substitutes the values that an op's own regions have defined since it looked its operands up. */
void pl_refresh_operands(PlValues operands);
/* Fails if a value was used and never defined. */
PlStatus pl_check_forward_uses(PlParser *parser);

/* Types and attributes */

bool pl_parser_sees_type(const PlParser *parser);
bool pl_parser_sees_attr(const PlParser *parser);
/* `!alias` or `!dialect...`. */
PlStatus pl_parse_bang_type(PlParser *parser, PlType **type);
/* `#alias` or `#dialect...`. */
PlStatus pl_parse_hash_attr(PlParser *parser, PlType *type, PlAttr **attr);
/* Whether the next token, which starts with # or !, is an alias and not part of a dialect. */
bool pl_parser_sees_alias(const PlParser *parser);

/* The type of a string or an opaque attribute: `given`, or else an optional `: type`. */
PlStatus pl_parse_optional_attr_type(PlParser *parser, PlType *given, PlType **type);

/* A number as written, before its type is known. */
typedef struct PlLiteral {
    /* TOKEN_INTEGER, TOKEN_FLOAT, or TOKEN_WORD for `true` and `false`. */
    int kind;
    bool is_negative;
    PlStr text;
} PlLiteral;

PlStatus pl_parse_literal(PlParser *parser, PlLiteral *literal);
PlStatus pl_literal_bits(PlParser *parser, PlLiteral literal, PlType *type, PlWide *bits);

/* Each of these starts after its keyword. `type` is as in pl_parse_attr(). */
typedef PlStatus PlKeywordAttrParser(PlParser *parser, PlType *type, PlAttr **attr);
PlKeywordAttrParser pl_parse_dense, pl_parse_dense_resource, pl_parse_sparse, pl_parse_dense_array,
    pl_parse_affine_map, pl_parse_affine_set, pl_parse_location;

/* Locations (parse_location.c) */

/* `loc(...)`, in scratch memory, if it comes next; otherwise NULL. */
PlStatus pl_parse_trailing_loc(PlParser *parser, const PlWrittenLoc **written);
/* Gives the location to `op` or to `argument`, now or once its alias is defined. */
void pl_apply_written_loc(PlParser *parser, const PlWrittenLoc *written, PlOp *op,
                          PlValue *argument);
PlStatus pl_resolve_deferred_locs(PlParser *parser);

/* Ops and files */

/* Appends an op to `block`. */
PlStatus pl_parse_op(PlParser *parser, PlBlock *block);
/* The rest of a region, with its closing brace. */
PlStatus pl_parse_blocks(PlParser *parser, PlRegion *region);
/* Skips that instead, if the region is a function's body that another thread may read later. */
bool pl_postpone_body(PlParser *parser, PlScope scope, PlBlock *entry, PlBlockArguments arguments);
/* May fail without an error. */
PlStatus pl_parse_postponed_bodies(const PlParser *parser);
/* `{-# ... #-}`. */
PlStatus pl_parse_metadata(PlParser *parser);
