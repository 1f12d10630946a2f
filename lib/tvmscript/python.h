/* Python's syntax. A whole file is split into an outline of statements, which any Python passes.
 * Only the statements that matter are then parsed. Everything is in scratch memory. */
#pragma once

#include "plumb/context.h"

#include <setjmp.h>

/* The reader holds only scratch memory and IR, so an error leaves it in one jump. */
typedef struct Reader {
    PlContext *ctx;
    const PlSource *source;
    jmp_buf *escape;
    /* Set while trying code that may be outside the language, whose errors do not count. */
    bool is_quiet;
    uint32_t depth;
} Reader;

_Noreturn void pl_py_fail(const Reader *reader, PlLoc loc, const char *format, ...) PL_PRINTF(3);
/* Counts one level of nesting, which the caller takes off `depth` again. */
void pl_py_descend(Reader *reader, PlLoc loc);
/* Runs `step`, and returns false if it fails. */
bool pl_py_attempt(Reader *reader, void (*step)(void *data), void *data);

typedef enum TokenKind { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK } TokenKind;

typedef struct Token {
    TokenKind kind;
    /* In the source. A string has its prefix and quotes. */
    PlStr text;
} Token;

typedef PL_LIST(struct Line) Lines;

/* A simple statement, or the head of a compound one without its colon. */
typedef struct Line {
    /* Up to a TOKEN_END. */
    const Token *tokens;
    Lines body;
} Line;

static inline PlLoc loc_of_token(const Reader *reader, const Token *token)
{
    return (PlLoc){reader->source->id, (uint32_t)(token->text.data - reader->source->text.data)};
}

static inline bool token_is(const Token *token, const char *text)
{
    return token->kind != TOKEN_END && *token->text.data == *text && pl_str_is(token->text, text);
}

/* 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
int pl_py_bracket_step(const Token *token);
/* `text` is part of the source. */
Lines pl_py_outline(Reader *reader, PlStr text);

typedef enum Operator {
    OP_OR,
    OP_AND,
    OP_NOT,
    OP_EQ,
    OP_NE,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_BIT_AND,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_FLOOR_MODULO,
    OP_PLUS,
    OP_NEGATE,
    OP_INVERT,
    OP_POWER,
    /* These are spelt only as calls. */
    OP_TRUNCATED_DIVIDE,
    OP_TRUNCATED_MODULO,
    OP_MIN,
    OP_MAX,
} Operator;

static inline bool is_comparison(Operator op)
{
    return op >= OP_EQ && op <= OP_GE;
}

/* Each kind's comment lists its `items`. One with a question mark may be NULL. */
typedef enum NodeKind {
    NODE_NAME,
    NODE_INT,
    NODE_FLOAT,
    NODE_STRING,
    /* The members. A list is a tuple too. */
    NODE_TUPLE,
    /* Keys and values in turn. */
    NODE_DICT,
    /* The object. `text` is the name. */
    NODE_ATTRIBUTE,
    /* The object, the index. */
    NODE_SUBSCRIPT,
    /* Start?, stop?, step?. */
    NODE_SLICE,
    /* The callee, the arguments. */
    NODE_CALL,
    /* The value. `text` is the name. */
    NODE_KEYWORD,
    NODE_STARRED,
    NODE_UNARY,
    /* An operand, then NODE_LINKs of one precedence, so that a long sum is not deep. */
    NODE_CHAIN,
    /* The right operand of `op`. */
    NODE_LINK,
    /* The condition, the two values. */
    NODE_CONDITIONAL,
    /* Python that has no meaning here. `text` says what it is. */
    NODE_UNSUPPORTED,

    /* Statements. Any expression is one too. */
    /* The target, the value?, the annotation?, then the other targets of `a = b = value`. */
    NODE_ASSIGN,
    /* The target, the right operand of `op`. */
    NODE_UPDATE,
    /* The target, the range. */
    NODE_FOR,
    NODE_WHILE,
    NODE_IF,
    /* The context, the target?. */
    NODE_WITH,
    /* The condition, the message?. */
    NODE_ASSERT,
    /* The value?. */
    NODE_RETURN,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_PASS,
    /* The result's annotation?, a tuple of type parameters, then a NODE_PARAMETER for each. */
    NODE_DEF,
    /* The annotation?, the default?. `text` is the name. */
    NODE_PARAMETER,
} NodeKind;

/* Holds any literal from the least int64 to the greatest uint64. */
typedef __int128_t Integer __attribute__((aligned(8)));

typedef PL_LIST(struct Node *) Nodes;

typedef struct Node {
    NodeKind kind;
    Operator op;
    PlLoc loc;
    union {
        PlStr text;
        Integer integer;
        double real;
    };
    Nodes items;
    /* Of a compound statement. */
    Nodes body, otherwise;
} Node;

static inline Nodes pl_py_parameters(const Node *def)
{
    return PL_SLICE(def->items, 2, def->items.len - 2);
}

/* The expression that runs from `tokens` to the end of their line. */
Node *pl_py_parse_expression(Reader *reader, const Token *tokens);
Node *pl_py_parse_statement(Reader *reader, const Line *line);
/* The value of a number token, or of a string token. */
void pl_py_read_number(const Reader *reader, const Token *token, Node *node);
PlStr pl_py_read_string(const Token *token);
