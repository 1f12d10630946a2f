/* Parses the expressions and statements of Python that TVMScript uses. */
#include "tvmscript/python.h"

typedef struct Parser {
    Reader *reader;
    const Token *token;
} Parser;

enum {
    LEVEL_OR = 1,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARE,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_SHIFT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
    LEVEL_POWER,
};

static const struct {
    const char *mark;
    int level;
    bool is_prefix;
} operators[] = {
    [OP_OR] = {"or", LEVEL_OR},
    [OP_AND] = {"and", LEVEL_AND},
    [OP_NOT] = {"not", LEVEL_NOT, true},
    [OP_EQ] = {"==", LEVEL_COMPARE},
    [OP_NE] = {"!=", LEVEL_COMPARE},
    [OP_LT] = {"<", LEVEL_COMPARE},
    [OP_LE] = {"<=", LEVEL_COMPARE},
    [OP_GT] = {">", LEVEL_COMPARE},
    [OP_GE] = {">=", LEVEL_COMPARE},
    [OP_BIT_OR] = {"|", LEVEL_BIT_OR},
    [OP_BIT_XOR] = {"^", LEVEL_BIT_XOR},
    [OP_BIT_AND] = {"&", LEVEL_BIT_AND},
    [OP_SHIFT_LEFT] = {"<<", LEVEL_SHIFT},
    [OP_SHIFT_RIGHT] = {">>", LEVEL_SHIFT},
    [OP_ADD] = {"+", LEVEL_SUM},
    [OP_SUBTRACT] = {"-", LEVEL_SUM},
    [OP_MULTIPLY] = {"*", LEVEL_PRODUCT},
    [OP_DIVIDE] = {"/", LEVEL_PRODUCT},
    [OP_FLOOR_DIVIDE] = {"//", LEVEL_PRODUCT},
    [OP_FLOOR_MODULO] = {"%", LEVEL_PRODUCT},
    [OP_PLUS] = {"+", LEVEL_SIGN, true},
    [OP_NEGATE] = {"-", LEVEL_SIGN, true},
    [OP_INVERT] = {"~", LEVEL_SIGN, true},
    [OP_POWER] = {"**", LEVEL_POWER},
};

static Node *parse_test(Parser *p);

/* The operator's level, or 0 if the token is none. */
static int find_operator(Token token, bool is_prefix, Operator *op)
{
    for (*op = 0; *op < PL_COUNT(operators); ++*op)
        if (operators[*op].is_prefix == is_prefix && token_is(&token, operators[*op].mark))
            return operators[*op].level;
    return 0;
}

static PlLoc here(const Parser *p)
{
    return loc_of_token(p->reader, p->token);
}

static _Noreturn void fail_expecting(const Parser *p, const char *what)
{
    if (p->token->kind == TOKEN_END)
        pl_py_fail(p->reader, here(p), "expected %s", what);
    pl_py_fail(p->reader, here(p), "expected %s, not '%.*s'", what, PL_FMT(p->token->text));
}

static bool accept(Parser *p, const char *text)
{
    bool is_next = token_is(p->token, text);
    p->token += is_next;
    return is_next;
}

static void expect(Parser *p, const char *text)
{
    if (!accept(p, text))
        fail_expecting(p, pl_scratch_format("'%s'", text));
}

static PlStr expect_name(Parser *p)
{
    if (p->token->kind != TOKEN_NAME)
        fail_expecting(p, "a name");
    return p->token++->text;
}

static void expect_end(const Parser *p)
{
    if (p->token->kind != TOKEN_END)
        fail_expecting(p, "the end of the statement");
}

static Node *new_node(const Parser *p, NodeKind kind)
{
    Node *node = PL_SCRATCH(Node, 1);
    node->kind = kind;
    node->loc = here(p);
    return node;
}

/* A node that starts where its first item does. */
static Node *wrap(const Parser *p, NodeKind kind, Node *first)
{
    Node *node = new_node(p, kind);
    node->loc = first->loc;
    PL_PUSH(node->items, first);
    return node;
}

static bool at_closer(const Parser *p)
{
    return p->token->kind == TOKEN_END ||
           (p->token->kind == TOKEN_MARK && pl_str_is_one_of(p->token->text, ")|]|}|=|:"));
}

static Node *unsupported(Node *node, const char *what)
{
    node->kind = NODE_UNSUPPORTED;
    node->text = pl_str(what);
    return node;
}

/* Goes to the bracket that closes the one we are in. */
static void skip_to_closer(Parser *p)
{
    for (int64_t depth = 0; p->token->kind != TOKEN_END; p->token++) {
        depth += pl_py_bracket_step(p->token);
        if (depth < 0)
            return;
    }
}

/* item ::= `*` test | name `=` test | test (`for` ...)? */
static Node *parse_item(Parser *p)
{
    if (token_is(p->token, "*") || token_is(p->token, "**")) {
        Node *starred = new_node(p, NODE_STARRED);
        bool is_double = p->token++->text.len == 2;
        PL_PUSH(starred->items, parse_test(p));
        return is_double ? unsupported(starred, "'**' before a dictionary") : starred;
    }
    Node *item = parse_test(p);
    if (!token_is(p->token, "for"))
        return item;
    skip_to_closer(p);
    return unsupported(item, "a comprehension");
}

/* argument ::= name `=` test | item */
static Node *parse_argument(Parser *p)
{
    if (p->token->kind != TOKEN_NAME || !token_is(p->token + 1, "="))
        return parse_item(p);
    Node *keyword = new_node(p, NODE_KEYWORD);
    keyword->text = p->token->text;
    p->token += 2;
    PL_PUSH(keyword->items, parse_test(p));
    return keyword;
}

/* index ::= item | test? `:` test? (`:` test?)? */
static Node *parse_index(Parser *p)
{
    Node *slice = new_node(p, NODE_SLICE);
    Node *start = token_is(p->token, ":") ? NULL : parse_item(p);
    if (!token_is(p->token, ":"))
        return start;
    PL_PUSH(slice->items, start);
    for (int i = 0; i < 2; i++) {
        bool is_given = accept(p, ":") && !at_closer(p) && !token_is(p->token, ",");
        PL_PUSH(slice->items, is_given ? parse_test(p) : NULL);
    }
    return slice;
}

/* (item (`,` item)* `,`?)? closer */
static void parse_items(Parser *p, Node *(*parse)(Parser *), const char *closer, Nodes *items)
{
    while (!token_is(p->token, closer)) {
        PL_PUSH(*items, parse(p));
        if (!accept(p, ","))
            break;
    }
    expect(p, closer);
}

/* One item, or a tuple of them if there is a comma. */
static Node *parse_bare_tuple(Parser *p, Node *(*parse)(Parser *))
{
    Node *first = parse(p);
    if (!token_is(p->token, ","))
        return first;
    Node *tuple = wrap(p, NODE_TUPLE, first);
    while (accept(p, ",") && !token_is(p->token, "in") &&
           (!at_closer(p) || token_is(p->token, ":")))
        PL_PUSH(tuple->items, parse(p));
    return tuple;
}

static Node *parse_dict(Parser *p, Node *dict)
{
    dict->kind = NODE_DICT;
    while (!token_is(p->token, "}")) {
        PL_PUSH(dict->items, parse_item(p));
        if (!accept(p, ":")) {
            skip_to_closer(p);
            unsupported(dict, "a set");
            break;
        }
        PL_PUSH(dict->items, parse_item(p));
        if (!accept(p, ","))
            break;
    }
    expect(p, "}");
    return dict;
}

static Node *parse_strings(Parser *p, Node *node)
{
    bool is_formatted = false;
    PL_AUTO_BUF PlBuf joined = {0};
    const Token *first = p->token;
    for (; p->token->kind == TOKEN_STRING; p->token++) {
        const char *prefix = p->token->text.data;
        is_formatted |= strcspn(prefix, "fF\"'") < strcspn(prefix, "\"'");
        node->text = pl_py_read_string(p->token);
        pl_buf_add(&joined, node->text);
    }
    node->kind = NODE_STRING;
    if (p->token > first + 1)
        node->text = pl_str_of(pl_scratch_cstr(pl_buf_str(&joined)), joined.len);
    return is_formatted ? unsupported(node, "a formatted string") : node;
}

/* atom ::= name | number | string+ | `(` tuple? `)` | `[` items `]` | `{` pairs `}` */
static Node *parse_atom(Parser *p)
{
    Node *node = new_node(p, NODE_TUPLE);
    if (p->token->kind == TOKEN_STRING)
        return parse_strings(p, node);
    if (accept(p, "{"))
        return parse_dict(p, node);
    if (p->token->kind == TOKEN_NAME || token_is(p->token, "...")) {
        node->kind = NODE_NAME;
        node->text = p->token++->text;
    } else if (p->token->kind == TOKEN_NUMBER) {
        pl_py_read_number(p->reader, p->token++, node);
    } else if (accept(p, "[")) {
        parse_items(p, parse_item, "]", &node->items);
    } else if (accept(p, "(")) {
        node = token_is(p->token, ")") ? node : parse_bare_tuple(p, parse_item);
        expect(p, ")");
    } else {
        fail_expecting(p, "an expression");
    }
    return node;
}

/* primary ::= atom (`.` name | `(` arguments `)` | `[` indices `]`)* */
static Node *parse_primary(Parser *p)
{
    uint32_t depth = p->reader->depth;
    Node *node = parse_atom(p);
    for (;; pl_py_descend(p->reader, here(p))) {
        if (accept(p, ".")) {
            node = wrap(p, NODE_ATTRIBUTE, node);
            node->text = expect_name(p);
        } else if (accept(p, "(")) {
            node = wrap(p, NODE_CALL, node);
            parse_items(p, parse_argument, ")", &node->items);
        } else if (accept(p, "[")) {
            node = wrap(p, NODE_SUBSCRIPT, node);
            PL_PUSH(node->items, parse_bare_tuple(p, parse_index));
            expect(p, "]");
        } else {
            p->reader->depth = depth;
            return node;
        }
    }
}

/* Operators that bind at least as tightly as `least`, with their operands. */
static Node *parse_operators(Parser *p, int least)
{
    Operator op;
    Node *node;
    pl_py_descend(p->reader, here(p));
    int level = find_operator(*p->token, true, &op);
    if (level >= least) {
        node = new_node(p, NODE_UNARY);
        node->op = op;
        p->token++;
        PL_PUSH(node->items, parse_operators(p, level));
    } else {
        node = parse_primary(p);
    }
    for (int chained = 0; (level = find_operator(*p->token, false, &op)) >= least;) {
        if (level != chained)
            node = wrap(p, NODE_CHAIN, node);
        chained = level;
        Node *link = new_node(p, NODE_LINK);
        link->op = op;
        p->token++;
        PL_PUSH(link->items, parse_operators(p, op == OP_POWER ? LEVEL_SIGN : level + 1));
        PL_PUSH(node->items, link);
    }
    p->reader->depth--;
    return node;
}

/* test ::= `lambda` parameters `:` test | operators (`if` operators `else` test)? */
static Node *parse_test(Parser *p)
{
    Node *node = NULL;
    if (token_is(p->token, "lambda")) {
        node = unsupported(new_node(p, NODE_UNSUPPORTED), "a lambda");
        while (p->token->kind != TOKEN_END && !accept(p, ":"))
            p->token++;
    } else {
        Node *value = parse_operators(p, LEVEL_OR);
        if (!accept(p, "if"))
            return value;
        node = wrap(p, NODE_CONDITIONAL, parse_operators(p, LEVEL_OR));
        PL_PUSH(node->items, value);
        expect(p, "else");
    }
    pl_py_descend(p->reader, here(p));
    PL_PUSH(node->items, parse_test(p));
    p->reader->depth--;
    return node;
}

Node *pl_py_parse_expression(Reader *reader, const Token *tokens)
{
    Parser p = {reader, tokens};
    Node *node = parse_bare_tuple(&p, parse_item);
    expect_end(&p);
    return node;
}

/* Statements */

static Nodes parse_suite(Reader *reader, Lines lines)
{
    Nodes statements = {0};
    /* The `if` or `elif` that an `else` would belong to. */
    Node *open = NULL;
    uint32_t depth = reader->depth;
    PL_EACH (i, lines) {
        const Line *line = &lines.data[i];
        bool is_else = token_is(line->tokens, "else"), is_elif = token_is(line->tokens, "elif");
        PlLoc loc = loc_of_token(reader, line->tokens);
        if ((is_else || is_elif) && !open)
            pl_py_fail(reader, loc, "this branch follows no 'if'");
        reader->depth = is_else || is_elif ? reader->depth : depth;
        pl_py_descend(reader, loc);
        if (is_else) {
            open->otherwise = parse_suite(reader, line->body);
            open = NULL;
            continue;
        }
        Node *statement = pl_py_parse_statement(reader, line);
        Nodes *list = is_elif ? &open->otherwise : &statements;
        PL_PUSH(*list, statement);
        open = statement->kind == NODE_IF ? statement : NULL;
    }
    reader->depth = depth;
    return statements;
}

/* parameter ::= name (`:` test)? (`=` test)? */
static Node *parse_parameter(Parser *p)
{
    Node *parameter = new_node(p, NODE_PARAMETER);
    parameter->text = expect_name(p);
    PL_PUSH(parameter->items, accept(p, ":") ? parse_test(p) : NULL);
    PL_PUSH(parameter->items, accept(p, "=") ? parse_test(p) : NULL);
    return parameter;
}

/* def ::= name (`[` parameters `]`)? `(` parameters `)` (`->` test)? */
static void parse_def(Parser *p, Node *def)
{
    def->loc = here(p);
    def->text = expect_name(p);
    Node *generics = new_node(p, NODE_TUPLE);
    PL_PUSH(def->items, NULL);
    PL_PUSH(def->items, generics);
    if (accept(p, "["))
        parse_items(p, parse_parameter, "]", &generics->items);
    expect(p, "(");
    parse_items(p, parse_parameter, ")", &def->items);
    if (accept(p, "->"))
        def->items.data[0] = parse_test(p);
}

/* with ::= test (`as` primary)? (`,` with)?. Returns the innermost. */
static Node *parse_with(Parser *p, Node *with)
{
    for (;; pl_py_descend(p->reader, here(p))) {
        PL_PUSH(with->items, parse_test(p));
        PL_PUSH(with->items, accept(p, "as") ? parse_primary(p) : NULL);
        if (!accept(p, ","))
            return with;
        Node *inner = new_node(p, NODE_WITH);
        PL_PUSH(with->body, inner);
        with = inner;
    }
}

/* simple ::= tuple (`:` test)? (`=` tuple)* | tuple operator`=` tuple */
static Node *parse_simple_statement(Parser *p)
{
    Node *target = parse_bare_tuple(p, parse_item);
    Token mark = *p->token;
    if (mark.kind != TOKEN_MARK)
        return target;
    Node *node = wrap(p, NODE_UPDATE, target);
    if (mark.text.data[--mark.text.len] == '=' && find_operator(mark, false, &node->op)) {
        p->token++;
        PL_PUSH(node->items, parse_bare_tuple(p, parse_item));
        return node;
    }
    node->kind = NODE_ASSIGN;
    Node *annotation = accept(p, ":") ? parse_test(p) : NULL;
    PL_PUSH(node->items, accept(p, "=") ? parse_bare_tuple(p, parse_item) : NULL);
    PL_PUSH(node->items, annotation);
    while (accept(p, "=")) {
        PL_PUSH(node->items, node->items.data[1]);
        node->items.data[1] = parse_bare_tuple(p, parse_item);
    }
    return node;
}

static Node *parse_keyword_statement(Parser *p, const Line *line, NodeKind kind)
{
    Node *node = new_node(p, kind), *holder = node;
    uint32_t depth = p->reader->depth;
    p->token++;
    if (kind == NODE_DEF) {
        parse_def(p, node);
    } else if (kind == NODE_WITH) {
        holder = parse_with(p, node);
    } else if (kind == NODE_FOR) {
        PL_PUSH(node->items, parse_bare_tuple(p, parse_primary));
        expect(p, "in");
        PL_PUSH(node->items, parse_test(p));
    } else if (kind == NODE_RETURN) {
        PL_PUSH(node->items, at_closer(p) ? NULL : parse_bare_tuple(p, parse_item));
    } else if (kind == NODE_IF || kind == NODE_WHILE || kind == NODE_ASSERT) {
        PL_PUSH(node->items, parse_test(p));
        if (kind == NODE_ASSERT)
            PL_PUSH(node->items, accept(p, ",") ? parse_test(p) : NULL);
    }
    expect_end(p);
    holder->body = parse_suite(p->reader, line->body);
    p->reader->depth = depth;
    return node;
}

Node *pl_py_parse_statement(Reader *reader, const Line *line)
{
    static const struct {
        const char *word;
        NodeKind kind;
    } keywords[] = {
        {"for", NODE_FOR},       {"while", NODE_WHILE},       {"if", NODE_IF},
        {"elif", NODE_IF},       {"with", NODE_WITH},         {"assert", NODE_ASSERT},
        {"return", NODE_RETURN}, {"continue", NODE_CONTINUE}, {"break", NODE_BREAK},
        {"pass", NODE_PASS},     {"def", NODE_DEF},
    };
    Parser p = {reader, line->tokens};
    for (size_t i = 0; i < PL_COUNT(keywords); i++)
        if (token_is(p.token, keywords[i].word))
            return parse_keyword_statement(&p, line, keywords[i].kind);
    if (line->body.len || token_is(p.token, "@") ||
        pl_str_is_one_of(p.token->text, "import|from|raise|del|global|nonlocal|yield"))
        pl_py_fail(reader, here(&p), "Python's '%.*s' is not supported in a TVM function",
                   PL_FMT(p.token->text));
    Node *node = parse_simple_statement(&p);
    expect_end(&p);
    return node;
}
