/* Affine expressions, maps and integer sets, over named dimensions or over operands. */
#include "plumb/affine.h"
#include "text/parse.h"

/* The map or set being read. A name belongs to it if it bears its serial number. */
typedef struct Space {
    PlParser *parser;
    uint32_t serial;
    uint32_t num_dims, num_symbols;
    /* NULL unless the leaves are operands. */
    PlOperandRefs *dims, *symbols;
} Space;

static Space open_space(PlParser *parser, PlOperandRefs *dims, PlOperandRefs *symbols)
{
    return (Space){.parser = parser,
                   .serial = ++parser->last_map,
                   .num_dims = dims ? dims->len : 0,
                   .num_symbols = symbols ? symbols->len : 0,
                   .dims = dims,
                   .symbols = symbols};
}

static PlExpr *dim(PlParser *parser, uint32_t position)
{
    if (position >= PL_KNOWN_DIMS)
        return pl_expr_dim(parser->ctx, position);
    if (!parser->dims[position])
        parser->dims[position] = pl_expr_dim(parser->ctx, position);
    return parser->dims[position];
}

static void declare(Space *space, PlName *name, bool is_symbol)
{
    name->map = space->serial;
    name->expr = is_symbol ? pl_expr_symbol(space->parser->ctx, space->num_symbols++)
                           : dim(space->parser, space->num_dims++);
}

/* An operand that comes again is the same leaf again. */
static PlStatus parse_operand_leaf(Space *space, bool is_symbol, PlExpr **expr)
{
    PlParser *parser = space->parser;
    PlOperandRef ref;
    PL_TRY(pl_parse_operand(parser, &ref));
    PlName *name = ref.entry;
    if (ref.number)
        name = pl_name(parser, NAME_LOCAL,
                       pl_str_of(ref.name.data, parser->lexer.previous_end - ref.name.data));
    if (name->map != space->serial) {
        declare(space, name, is_symbol);
        PlOperandRefs *refs = is_symbol ? space->symbols : space->dims;
        PL_PUSH(*refs, ref);
    }
    *expr = name->expr;
    return PL_OK;
}

static PlStatus parse_word_leaf(Space *space, PlExpr **expr)
{
    PlParser *parser = space->parser;
    if (space->dims && accept_word(parser, "symbol")) {
        PL_TRY(expect_char(parser, '('));
        PL_TRY(parse_operand_leaf(space, true, expr));
        return expect_char(parser, ')');
    }
    const PlName *name = pl_name(parser, NAME_LOCAL, token_text(parser));
    if (name->map != space->serial)
        return pl_parser_expected(parser, space->dims ? "an operand or an integer"
                                                      : "a declared dimension or symbol");
    *expr = name->expr;
    advance(parser);
    return PL_OK;
}

static PlStatus combine(PlParser *parser, PlExprKind kind, PlExpr *lhs, PlExpr *rhs, PlExpr **expr)
{
    *expr = pl_expr_binary(kind, lhs, rhs);
    if ((*expr)->depth > PL_MAX_NESTING)
        return pl_parser_fail(parser, token_loc(parser),
                              "the affine expression is more than %d operations deep",
                              PL_MAX_NESTING);
    return PL_OK;
}

static PlStatus negate(PlParser *parser, PlExpr **expr)
{
    return combine(parser, PL_EXPR_MUL, *expr, pl_expr_constant(parser->ctx, -1), expr);
}

static PlStatus parse_sum(Space *space, PlExpr **expr);

/* factor ::= integer | name | operand | `symbol(` operand `)` | `-` factor | `(` sum `)` */
static PlStatus parse_factor(Space *space, PlExpr **expr)
{
    PlParser *parser = space->parser;
    if (at_token(parser, TOKEN_VALUE) && space->dims)
        return parse_operand_leaf(space, false, expr);
    if (at_token(parser, TOKEN_WORD))
        return parse_word_leaf(space, expr);
    if (at_token(parser, TOKEN_INTEGER)) {
        int64_t value;
        PL_TRY(pl_parse_int(parser, &value));
        *expr = pl_expr_constant(parser->ctx, value);
        return PL_OK;
    }
    PL_TRY(enter(parser));
    if (accept_token(parser, '-')) {
        PL_TRY(parse_factor(space, expr));
        PL_TRY(negate(parser, expr));
    } else if (accept_token(parser, '(')) {
        PL_TRY(parse_sum(space, expr));
        PL_TRY(expect_char(parser, ')'));
    } else {
        return pl_parser_fail(parser, token_loc(parser), "expected an affine expression");
    }
    return leave(parser);
}

static bool accept_product_operator(PlParser *parser, PlExprKind *kind)
{
    *kind = PL_EXPR_MUL;
    if (!at_token(parser, TOKEN_WORD))
        return accept_token(parser, '*');
    if (at_word(parser, "floordiv"))
        *kind = PL_EXPR_FLOORDIV;
    else if (at_word(parser, "ceildiv"))
        *kind = PL_EXPR_CEILDIV;
    else if (at_word(parser, "mod"))
        *kind = PL_EXPR_MOD;
    return *kind != PL_EXPR_MUL && accept_token(parser, TOKEN_WORD);
}

/* product ::= factor ((`*` | `floordiv` | `ceildiv` | `mod`) factor)* */
static PlStatus parse_product(Space *space, PlExpr **expr)
{
    PlParser *parser = space->parser;
    PL_TRY(parse_factor(space, expr));
    for (;;) {
        PlLoc loc = token_loc(parser);
        PlExprKind kind;
        if (!accept_product_operator(parser, &kind))
            return PL_OK;
        PlExpr *rhs = NULL;
        PL_TRY(parse_factor(space, &rhs));
        if (rhs->has_dims && kind != PL_EXPR_MUL)
            return pl_parser_fail(parser, loc, "not affine: the divisor depends on a dimension");
        if (rhs->has_dims && (*expr)->has_dims)
            return pl_parser_fail(parser, loc, "not affine: both factors depend on dimensions");
        PL_TRY(combine(parser, kind, *expr, rhs, expr));
    }
}

/* sum ::= product ((`+` | `-`) product)* */
static PlStatus parse_sum(Space *space, PlExpr **expr)
{
    PlParser *parser = space->parser;
    PL_TRY(parse_product(space, expr));
    for (;;) {
        bool subtracts = accept_token(parser, '-');
        if (!subtracts && !accept_token(parser, '+'))
            return PL_OK;
        PlExpr *rhs;
        PL_TRY(parse_product(space, &rhs));
        if (subtracts)
            PL_TRY(negate(parser, &rhs));
        PL_TRY(combine(parser, PL_EXPR_ADD, *expr, rhs, expr));
    }
}

/* Most loads and stores use one of a few maps. */
static PlAttr *map_of(const Space *space, PlExprs results)
{
    uint64_t hash = space->num_dims;
    PL_EACH (i, results)
        hash = pl_hash_pointer(hash, results.data[i]);
    PlAttr **recent = &space->parser->recent_maps[hash % PL_RECENT_MAPS], *map = *recent;
    if (map && map->num_dims == space->num_dims && map->num_symbols == space->num_symbols &&
        PL_LIST_EQ(map->exprs, results))
        return map;
    return *recent = pl_map_attr(space->parser->ctx, space->num_dims, space->num_symbols, results);
}

static PlStatus parse_results(Space *space, const char *brackets, PlAttr **map)
{
    PlExpr *first_results[USUAL_LIST_LENGTH];
    PlExprs results = LIST_IN(first_results);
    EACH_ITEM (space->parser, brackets[0], brackets[1]) {
        PlExpr *expr;
        PL_TRY(parse_sum(space, &expr));
        PL_PUSH(results, expr);
    }
    *map = map_of(space, results);
    return PL_OK;
}

static PlStatus parse_declarations(Space *space, bool are_symbols)
{
    PlParser *parser = space->parser;
    EACH_ITEM (parser, are_symbols ? '[' : '(', are_symbols ? ']' : ')') {
        if (!at_token(parser, TOKEN_WORD))
            return pl_parser_expected(parser, "a name");
        PlName *name = pl_name(parser, NAME_LOCAL, token_text(parser));
        if (name->map == space->serial)
            return pl_parser_fail(parser, token_loc(parser), "redefinition of '%.*s'",
                                  PL_FMT(name->text));
        declare(space, name, are_symbols);
        advance(parser);
    }
    return PL_OK;
}

/* header ::= `(` names? `)` (`[` names? `]`)? */
static PlStatus parse_header(Space *space, const char *separator)
{
    PL_TRY(parse_declarations(space, false));
    if (at_token(space->parser, '['))
        PL_TRY(parse_declarations(space, true));
    return pl_parse(space->parser, separator);
}

/* map ::= header `->` `(` sums? `)` */
PlStatus pl_parse_map(PlParser *parser, PlAttr **map)
{
    Space space = open_space(parser, NULL, NULL);
    PL_TRY(parse_header(&space, "->"));
    return parse_results(&space, "()", map);
}

PlStatus pl_parse_affine_map(PlParser *parser, PlType *type, PlAttr **attr)
{
    PL_TRY(expect_char(parser, '<'));
    PL_TRY(pl_parse_map(parser, attr));
    return expect_char(parser, '>');
}

/* constraint ::= sum (`>=` | `<=` | `==`) sum, which is stored as a comparison with 0 */
static PlStatus parse_constraint(Space *space, PlExprs *constraints, PlInts *is_equality)
{
    PlParser *parser = space->parser;
    PlExpr *sides[2], *difference;
    PL_TRY(parse_sum(space, &sides[0]));
    int relation = parser->lexer.kind;
    if ((relation != '>' && relation != '<' && relation != '=') || second_token(parser) != '=')
        return pl_parser_fail(parser, token_loc(parser), "expected '>=', '<=' or '=='");
    advance(parser);
    advance(parser);
    PL_TRY(parse_sum(space, &sides[1]));
    int greater = relation == '<';
    PL_TRY(negate(parser, &sides[!greater]));
    PL_TRY(combine(parser, PL_EXPR_ADD, sides[greater], sides[!greater], &difference));
    PL_PUSH(*constraints, difference);
    PL_PUSH(*is_equality, relation == '=');
    return PL_OK;
}

/* set ::= `affine_set<` header `:` `(` constraints? `)` `>` */
PlStatus pl_parse_affine_set(PlParser *parser, PlType *type, PlAttr **attr)
{
    Space space = open_space(parser, NULL, NULL);
    PlExprs constraints = {0};
    PlInts is_equality = {0};
    PL_TRY(expect_char(parser, '<'));
    PL_TRY(parse_header(&space, ":"));
    EACH_ITEM (parser, '(', ')')
        PL_TRY(parse_constraint(&space, &constraints, &is_equality));
    if (constraints.len == 0) {
        PL_PUSH(constraints, pl_expr_constant(parser->ctx, 0));
        PL_PUSH(is_equality, 1);
    }
    *attr = pl_set_attr(parser->ctx, space.num_dims, space.num_symbols, constraints, is_equality);
    return expect_char(parser, '>');
}

PlStatus pl_parse_map_of_operands(PlParser *parser, const char *brackets, PlAttr **map,
                                  PlOperandRefs *refs)
{
    PlOperandRefs symbols = {0};
    Space space = open_space(parser, refs, &symbols);
    space.num_dims = 0;
    PL_TRY(parse_results(&space, brackets, map));
    PL_EXTEND(*refs, symbols);
    return PL_OK;
}

PlStatus pl_parse_expr_of_operands(PlParser *parser, PlExpr **expr, PlOperandRefs *dims,
                                   PlOperandRefs *symbols)
{
    Space space = open_space(parser, dims, symbols);
    return parse_sum(&space, expr);
}
