/* The names of values and blocks: their scopes, their uses, and uses that precede a definition.
 *
 * A value's name is visible in its region and the regions inside, and may not be reused there. A
 * block's name is visible in its region alone. */
#include "plumb/text.h"
#include "text/parse.h"

#include <endian.h>

/* A use that precedes its definition. Until then the op holds `stand_in`, which has no owner. */
typedef struct PlForwardUse {
    PlValue stand_in;
    PlOperandRef ref;
    const PlStore *store;
    PlOpFrame user;
    /* NULL until it is defined. */
    PlValue *value;
    /* The name's previous one. */
    struct PlForwardUse *next;
} PlForwardUse;

static uint64_t load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static inline bool name_matches(const void *item, const void *key)
{
    const PlName *a = item, *b = key;
    return a->head == b->head && a->tail == b->tail && a->text.len == b->text.len &&
           a->space == b->space && (a->text.len <= 16 || pl_str_eq(a->text, b->text));
}

/* Names are mostly numbered in order, so those that differ in the last byte get adjacent slots. */
static uint64_t hash_name(const PlName *key)
{
    size_t last = key->text.len - 1;
    return pl_hash_bytes(key->space, key->text.data, last) + (uint8_t)key->text.data[last];
}

__attribute__((noinline)) static PlName *find_or_add(PlParser *parser, PlNameSpace space,
                                                     PlStr text, uint64_t head, uint64_t tail)
{
    PlName key;
    memset(&key, 0, sizeof key); /* An initialiser clears only one member of a union. */
    key.text = text;
    key.space = space;
    key.head = head;
    key.tail = tail;
    uint64_t hash = hash_name(&key);
    PlName *name = pl_table_find(&parser->names, hash, name_matches, &key);
    if (!name) {
        name = memcpy(pl_arena_alloc(&parser->arena, sizeof key), &key, sizeof key);
        pl_table_insert(&parser->names, hash, name);
    }
    return name;
}

PlName *pl_name(PlParser *parser, PlNameSpace space, PlStr text)
{
    /* The source's padding allows reading past a short name. */
    uint64_t head = load_word(text.data), tail = 0;
    if (text.len < 8)
        head = le64toh(head) << (64 - 8 * text.len);
    else
        tail = load_word(text.data + text.len - 8);
    PlName **recent = &parser->recent_names[pl_hash_mix(head, tail * 3) % PL_RECENT_NAMES];
    PlName key = {.text = text, .space = space, .head = head, .tail = tail};
    if (!*recent || !name_matches(*recent, &key))
        *recent = find_or_add(parser, space, text, head, tail);
    return *recent;
}

PlName *pl_alias(PlParser *parser)
{
    PlName *name = pl_name(parser, NAME_ALIAS_OR_TYPE, token_text(parser));
    if (parser->main && !name->defined_at) {
        const PlName *known =
            pl_table_find(&parser->main->names, hash_name(name), name_matches, name);
        if (known)
            *name = *known;
    }
    return name;
}

static void bind(PlParser *parser, PlName *name, PlBinding binding)
{
    PL_VEC_PUSH(parser->shadowed, (PlShadowed){name, name->binding});
    name->binding = binding;
}

static PlLoc binding_loc(const PlParser *parser, const PlName *name)
{
    return (PlLoc){parser->source->id, name->binding.offset};
}

static PlStatus note(PlParser *parser, PlLoc loc, const char *message)
{
    pl_report(parser->ctx, PL_NOTE, loc, "%s", message);
    return PL_FAILED;
}

static PlStatus report_redefinition(PlParser *parser, const PlName *name, PlLoc loc)
{
    pl_parser_fail(parser, loc, "redefinition of '%.*s'", PL_FMT(name->text));
    return note(parser, binding_loc(parser, name), "it is first defined here");
}

PlScope pl_scope_open(PlParser *parser)
{
    PlScope scope = {parser->shadowed.len, parser->region};
    parser->region = ++parser->last_region;
    return scope;
}

PlStatus pl_scope_close(PlParser *parser, PlScope scope)
{
    for (size_t i = scope.num_shadowed; i < parser->shadowed.len; i++) {
        PlName *name = parser->shadowed.items[i].name;
        if (name->text.data[0] == '^' && !((PlBlock *)name->binding.target)->region)
            return pl_parser_fail(parser, binding_loc(parser, name),
                                  "this region has no block '%.*s'", PL_FMT(name->text));
        name->binding = parser->shadowed.items[i].binding;
    }
    parser->shadowed.len = scope.num_shadowed;
    parser->region = scope.outer_region;
    return PL_OK;
}

/* Blocks */

PlStatus pl_parse_block_name(PlParser *parser, bool defines, PlBlock **block)
{
    if (!at_token(parser, TOKEN_BLOCK))
        return pl_parser_expected(parser, "a block name");
    PlName *name = pl_name(parser, NAME_LOCAL, token_text(parser));
    PlLoc loc = token_loc(parser);
    if (name->binding.region != parser->region)
        bind(parser, name,
             (PlBinding){pl_block_create(parser->store), {parser->region}, loc.offset});
    *block = name->binding.target;
    if (defines) {
        if ((*block)->region)
            return report_redefinition(parser, name, loc);
        name->binding.offset = loc.offset;
    }
    advance(parser);
    return PL_OK;
}

PlStatus pl_parse_successor(PlParser *parser, PlOpState *state)
{
    PlBlock *block = NULL;
    PL_TRY(pl_parse_block_name(parser, false, &block));
    PL_PUSH(state->successors, block);
    return PL_OK;
}

PlStatus pl_parse_successor_with_operands(PlParser *parser, PlOpState *state, PlOperandRefs *refs,
                                          PlTypes *types)
{
    PL_TRY(pl_parse_successor(parser, state));
    if (!accept_token(parser, '(') || accept_token(parser, ')'))
        return PL_OK;
    uint32_t first_ref = refs->len, first_type = types->len;
    PL_TRY(pl_parse_operands(parser, refs));
    if (refs->len == first_ref)
        return pl_parser_expected(parser, "an operand");
    PL_TRY(expect_char(parser, ':'));
    PL_TRY(pl_parse_types(parser, types));
    if (refs->len - first_ref != types->len - first_type)
        return pl_parser_error(parser, "passes %u operands to a block but lists %u types",
                               refs->len - first_ref, types->len - first_type);
    return expect_char(parser, ')');
}

/* Values */

/* Such a use would tie two stores together, so it cannot be left to the verifier. */
static PlStatus report_isolation(PlParser *parser, const PlOpFrame *user, const PlName *name)
{
    pl_parser_fail(parser, user->loc,
                   "'%s' op uses '%.*s' across the boundary of an isolated op, such as a function",
                   user->info->name.data, PL_FMT(name->text));
    return note(parser, binding_loc(parser, name), "it is defined here");
}

static PlStatus report_result_number(PlParser *parser, PlOperandRef ref)
{
    return pl_parser_fail(parser, ref.loc, "there is no '%.*s#%u': the last is #%u",
                          PL_FMT(ref.name), ref.number, ref.entry->binding.count - 1);
}

static PlStatus report_type(PlParser *parser, PlOperandRef ref, PlType *used, PlType *actual)
{
    return pl_parser_fail(parser, ref.loc, "'%.*s' is used as '%s' but has type '%s'",
                          PL_FMT(ref.name), pl_type_text(used), pl_type_text(actual));
}

static PlStatus resolve_forward_uses(PlParser *parser, PlName *name)
{
    for (PlForwardUse *use = name->forward_uses; use; use = use->next) {
        if (use->ref.number >= name->binding.count)
            return report_result_number(parser, use->ref);
        PlValue *value = (PlValue *)name->binding.target + use->ref.number;
        if (value->type != use->stand_in.type) {
            pl_parser_fail(parser, binding_loc(parser, name),
                           "'%.*s' is defined as '%s' but was used as '%s'", PL_FMT(name->text),
                           pl_type_text(value->type), pl_type_text(use->stand_in.type));
            return note(parser, use->ref.loc, "it is used here");
        }
        if (pl_value_store(value) != use->store)
            return report_isolation(parser, &use->user, name);
        pl_value_replace_uses(&use->stand_in, value);
        use->value = value;
    }
    name->forward_uses = NULL;
    return PL_OK;
}

PlStatus pl_define_values(PlParser *parser, PlName *name, PlLoc loc, PlValue *first, uint32_t count)
{
    if (name->binding.target)
        return report_redefinition(parser, name, loc);
    bind(parser, name, (PlBinding){first, {count}, loc.offset});
    return name->forward_uses ? resolve_forward_uses(parser, name) : PL_OK;
}

void pl_refresh_operands(PlValues operands)
{
    PL_EACH (i, operands)
        if (!operands.data[i]->owner)
            operands.data[i] = ((PlForwardUse *)operands.data[i])->value ?: operands.data[i];
}

PlStatus pl_check_forward_uses(PlParser *parser)
{
    const PlOperandRef *first = NULL;
    for (size_t i = 0; i < parser->forward_uses.len; i++) {
        const PlForwardUse *use = parser->forward_uses.items[i];
        if (!use->value && (!first || use->ref.loc.offset < first->loc.offset))
            first = &use->ref;
    }
    if (first)
        return pl_parser_fail(parser, first->loc, "use of undefined value '%.*s'",
                              PL_FMT(first->name));
    return PL_OK;
}

static PlStatus use_forward(PlParser *parser, PlOpState *state, PlOperandRef ref, PlType *type)
{
    PlForwardUse *previous = ref.entry->forward_uses;
    if (previous && previous->ref.number == ref.number && previous->stand_in.type != type) {
        report_type(parser, ref, type, previous->stand_in.type);
        return note(parser, previous->ref.loc, "as this use says");
    }
    PlForwardUse *use = pl_arena_alloc(&parser->arena, sizeof *use);
    *use = (PlForwardUse){.stand_in.type = type,
                          .ref = ref,
                          .store = parser->store,
                          .user = *parser->op,
                          .next = previous};
    ref.entry->forward_uses = use;
    PL_VEC_PUSH(parser->forward_uses, use);
    PL_PUSH(state->operands, &use->stand_in);
    return PL_OK;
}

PlStatus pl_resolve(PlParser *parser, PlOpState *state, PlOperandRef ref, PlType *type)
{
    const PlName *name = ref.entry;
    if (!name->binding.target)
        return use_forward(parser, state, ref, type);
    if (ref.number >= name->binding.count)
        return report_result_number(parser, ref);
    PlValue *value = (PlValue *)name->binding.target + ref.number;
    if (value->type != type) {
        report_type(parser, ref, type, value->type);
        return note(parser, binding_loc(parser, name), "it is defined here");
    }
    if (pl_value_store(value) != parser->store)
        return report_isolation(parser, parser->op, name);
    PL_PUSH(state->operands, value);
    return PL_OK;
}

PlStatus pl_parse_operand_of_type(PlParser *parser, PlOpState *state, PlType *type)
{
    PlOperandRef ref;
    PL_TRY(pl_parse_operand(parser, &ref));
    return pl_resolve(parser, state, ref, type);
}

PlStatus pl_resolve_all(PlParser *parser, PlOpState *state, PlOperandRefs refs, PlType *type)
{
    PL_EACH (i, refs)
        PL_TRY(pl_resolve(parser, state, refs.data[i], type));
    return PL_OK;
}

PlStatus pl_resolve_each(PlParser *parser, PlOpState *state, PlOperandRefs refs, PlTypes types)
{
    if (refs.len != types.len)
        return pl_parser_error_at(parser, refs.len ? refs.data[0].loc : state->loc,
                                  "has %u operands but lists %u types", refs.len, types.len);
    PL_EACH (i, refs)
        PL_TRY(pl_resolve(parser, state, refs.data[i], types.data[i]));
    return PL_OK;
}

/* operand ::= `%` name (`#` digit+)? */
PlStatus pl_parse_operand(PlParser *parser, PlOperandRef *ref)
{
    if (!at_token(parser, TOKEN_VALUE))
        return pl_parser_expected(parser, "an operand");
    PlStr text = token_text(parser);
    *ref = (PlOperandRef){text, 0, token_loc(parser), pl_name(parser, NAME_LOCAL, text)};
    advance(parser);
    if (!at_token(parser, TOKEN_HASH))
        return PL_OK;
    PlStr digits = pl_str_drop(token_text(parser), 1);
    /* Anything else is an attribute that follows the operand. */
    if (digits.data[0] < '0' || digits.data[0] > '9')
        return PL_OK;
    uint64_t number;
    if (!pl_integer_value(digits, &number) || number > UINT32_MAX)
        return pl_parser_fail(parser, token_loc(parser), "the result number is too large");
    ref->number = (uint32_t)number;
    advance(parser);
    return PL_OK;
}

static PlStatus append_operand(PlParser *parser, PlOperandRefs *refs)
{
    PlOperandRef ref;
    PL_TRY(pl_parse_operand(parser, &ref));
    PL_PUSH(*refs, ref);
    return PL_OK;
}

PlStatus pl_parse_operands(PlParser *parser, PlOperandRefs *refs)
{
    while (at_token(parser, TOKEN_VALUE)) {
        PL_TRY(append_operand(parser, refs));
        PlLexer at_comma = parser->lexer;
        if (!accept_token(parser, ','))
            break;
        if (!at_token(parser, TOKEN_VALUE))
            parser->lexer = at_comma;
    }
    return PL_OK;
}

PlStatus pl_parse_operands_in(PlParser *parser, const char *brackets, PlOperandRefs *refs)
{
    EACH_ITEM (parser, brackets[0], brackets[1])
        PL_TRY(append_operand(parser, refs));
    return PL_OK;
}

PlStatus pl_parse_mixed_list(PlParser *parser, const char *brackets, PlOperandRefs *refs,
                             PlInts *statics)
{
    EACH_ITEM (parser, brackets[0], brackets[1]) {
        int64_t value = PL_DYNAMIC;
        if (at_token(parser, TOKEN_VALUE))
            PL_TRY(append_operand(parser, refs));
        else if (pl_parser_sees(parser, PL_NEXT_INTEGER))
            PL_TRY(pl_parse_int(parser, &value));
        else
            return pl_parser_error(parser, "expected an operand or an integer");
        PL_PUSH(*statics, value);
    }
    return PL_OK;
}
