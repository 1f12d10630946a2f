/* Tokens of the text format. */
#pragma once

#include "plumb/memory.h"

/* A token of one punctuation character has that character as its kind. */
enum {
    TOKEN_END = 128,
    /* Text that is no token: see pl_token_fault(). */
    TOKEN_BAD,
    TOKEN_WORD,
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_STRING,
    /* Names, with their sigils: %, ^, @, # and !. */
    TOKEN_VALUE,
    TOKEN_BLOCK,
    TOKEN_SYMBOL,
    TOKEN_HASH,
    TOKEN_BANG,
    TOKEN_ARROW,
    TOKEN_ELLIPSIS,
    TOKEN_METADATA_BEGIN,
    TOKEN_METADATA_END,
};

typedef struct PlLexer {
    /* The next token. */
    int kind;
    const char *start, *end;
    /* Where the token before it ended. */
    const char *previous_end;
    /* The end of the text, which NULs follow. */
    const char *limit;
} PlLexer;

/* Makes the first token from `at` on the next one. */
void pl_lex_from(PlLexer *lexer, const char *at);
/* What is wrong with a TOKEN_BAD, and where. */
const char *pl_token_fault(const PlLexer *lexer, const char **at);
/* Scans the string whose quote is at `at`. Returns its closing quote, or where it goes wrong. */
const char *pl_lex_string(const char *at, const char *limit);
/* The contents of a string token: part of it, or scratch memory if it has escapes. */
PlStr pl_string_contents(PlStr token);
/* The bytes that a string token "0x..." spells, in scratch memory. */
bool pl_string_hex_bytes(PlStr token, PlStr *bytes);
/* False if an integer token needs more than 64 bits. */
bool pl_integer_value(PlStr token, uint64_t *value);

static inline bool pl_integer_is_hex(PlStr token)
{
    return token.len > 1 && token.data[1] == 'x';
}
