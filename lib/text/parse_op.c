/* Ops in their generic and custom forms, with their regions and blocks. */
#include "plumb/builder.h"
#include "support/suggest.h"
#include "text/format.h"
#include "text/parse.h"

/* `%name` or `%name:count` before the `=`. */
typedef struct ResultGroup {
    PlName *name;
    PlLoc loc;
    uint32_t count;
} ResultGroup;

typedef PL_LIST(ResultGroup) ResultGroups;

/* Attributes */

static const PlField *find_property(const PlOpInfo *info, PlStr name)
{
    if (!info->dialect)
        return NULL;
    /* Files from before 2023 spell it so. */
    if (info->segments && pl_str_is(name, "operand_segment_sizes"))
        return info->segments;
    return pl_info_field(info, PL_FIELD_PROPERTY, name);
}

void pl_state_set_attr(PlOpState *state, const char *name, PlAttr *value)
{
    const PlField *field = find_property(state->info, pl_str(name));
    if (field)
        state->props.data[field->index] = value;
    else
        state->attrs = pl_dict_with(state->info->ctx, state->attrs, pl_str(name), value);
}

PlAttr *pl_state_attr(const PlOpState *state, const char *name)
{
    const PlField *field = find_property(state->info, pl_str(name));
    return field ? state->props.data[field->index] : pl_dict_find(state->attrs, pl_str(name));
}

/* Sets the properties that `dict` names, and appends its other entries to `keys` and `items`. */
static void take_properties(PlOpState *state, PlAttr *dict, PlAttrs *keys, PlAttrs *items)
{
    PL_EACH (i, dict->keys) {
        const PlField *field = find_property(state->info, dict->keys.data[i]->text);
        if (field) {
            state->props.data[field->index] = dict->items.data[i];
        } else {
            PL_PUSH(*keys, dict->keys.data[i]);
            PL_PUSH(*items, dict->items.data[i]);
        }
    }
}

void pl_state_add_attrs(PlOpState *state, PlAttr *dict)
{
    PlAttrs keys = {0}, items = {0};
    if (state->attrs) {
        PL_EXTEND(keys, state->attrs->keys);
        PL_EXTEND(items, state->attrs->items);
    }
    take_properties(state, dict, &keys, &items);
    state->attrs = keys.len ? pl_dict_attr(dict->ctx, keys, items) : NULL;
}

PlStatus pl_parse_attrs(PlParser *parser, PlOpState *state)
{
    if (!at_token(parser, '{'))
        return PL_OK;
    PlAttr *dict;
    PL_TRY(pl_parse_optional_dict(parser, &dict));
    pl_state_add_attrs(state, dict);
    return PL_OK;
}

PlStatus pl_parse_keyword_attrs(PlParser *parser, PlOpState *state)
{
    if (!accept_word(parser, "attributes"))
        return PL_OK;
    return at_token(parser, '{') ? pl_parse_attrs(parser, state) : expect_char(parser, '{');
}

/* Arguments */

static PlStatus parse_argument_name(PlParser *parser, PlArgument *argument)
{
    *argument = (PlArgument){0};
    if (!at_token(parser, TOKEN_VALUE))
        return pl_parser_expected(parser, "an argument, such as %%name,");
    const char *end = parser->lexer.end;
    PL_TRY(pl_parse_operand(parser, &argument->ref));
    if (parser->lexer.previous_end != end)
        return pl_parser_fail(parser, loc_of(parser, end), "an argument has no result number");
    return PL_OK;
}

PlStatus pl_parse_argument(PlParser *parser, bool typed, PlArgument *argument)
{
    PL_TRY(parse_argument_name(parser, argument));
    if (typed) {
        PL_TRY(pl_parse_colon_type(parser, &argument->type));
        PL_TRY(pl_parse_optional_dict(parser, &argument->attrs));
    }
    return pl_parse_trailing_loc(parser, &argument->written_loc);
}

PlStatus pl_parse_assignments(PlParser *parser, PlBlockArguments *arguments, PlOperandRefs *inits)
{
    EACH_ITEM (parser, '(', ')') {
        PlArgument argument;
        PlOperandRef init;
        PL_TRY(pl_parse_argument(parser, false, &argument));
        PL_TRY(expect_char(parser, '='));
        PL_TRY(pl_parse_operand(parser, &init));
        PL_PUSH(*arguments, argument);
        PL_PUSH(*inits, init);
    }
    return PL_OK;
}

static PlStatus add_argument(PlParser *parser, PlBlock *block, const PlArgument *argument)
{
    PlValue *value = pl_block_add_arg(block, argument->type, argument->ref.loc);
    if (argument->written_loc)
        pl_apply_written_loc(parser, argument->written_loc, NULL, value);
    return pl_define_values(parser, argument->ref.entry, argument->ref.loc, value, 1);
}

/* Regions */

/* label ::= `^` name (`(` (`%` name `:` type location?),* `)`)? `:` */
static PlStatus parse_label(PlParser *parser, PlRegion *region)
{
    PL_SCRATCH_SCOPE;
    PlBlock *block;
    PL_TRY(pl_parse_block_name(parser, true, &block));
    pl_block_move(block, region, NULL);
    if (at_token(parser, '(')) {
        EACH_ITEM (parser, '(', ')') {
            PlArgument argument;
            PL_TRY(parse_argument_name(parser, &argument));
            PL_TRY(pl_parse_colon_type(parser, &argument.type));
            PL_TRY(pl_parse_trailing_loc(parser, &argument.written_loc));
            PL_TRY(add_argument(parser, block, &argument));
        }
    }
    return expect_char(parser, ':');
}

/* The entry block has no label if the op names its arguments, and needs none if it has none. */
static PlStatus open_entry_block(PlParser *parser, PlRegion *region, PlBlockArguments arguments)
{
    if (arguments.len && !arguments.data[0].ref.entry)
        arguments.len = 0;
    if (!arguments.len && (at_token(parser, TOKEN_BLOCK) || at_token(parser, '}')))
        return PL_OK;
    if (at_token(parser, TOKEN_BLOCK))
        return pl_parser_error(parser, "names its arguments, so its entry block takes no label");
    PlBlock *entry = pl_block_create(parser->store);
    pl_block_move(entry, region, NULL);
    PL_EACH (i, arguments) {
        const PlOperandRef *ref = &arguments.data[i].ref;
        if (ref->entry->forward_uses)
            return pl_parser_fail(parser, ref->loc, "'%.*s' is already used outside this region",
                                  PL_FMT(ref->name));
        PL_TRY(add_argument(parser, entry, &arguments.data[i]));
    }
    return PL_OK;
}

PlStatus pl_parse_blocks(PlParser *parser, PlRegion *region)
{
    while (!accept_token(parser, '}')) {
        if (at_token(parser, TOKEN_END))
            return pl_parser_expected(parser, "'}' to close a region of '%s'",
                                      parser->op->info->name.data);
        PL_TRY(at_token(parser, TOKEN_BLOCK) ? parse_label(parser, region)
                                             : pl_parse_op(parser, region->last));
    }
    return PL_OK;
}

/* region ::= `{` (label | op)* `}` */
PlStatus pl_parse_region(PlParser *parser, PlOpState *state, PlBlockArguments arguments)
{
    PL_TRY(enter(parser));
    PL_TRY(expect_char(parser, '{'));
    PlStore *outer_store = parser->store;
    if (state->info->traits & PL_ISOLATED) {
        if (!parser->op->store)
            parser->op->store = pl_store_create(outer_store);
        parser->store = parser->op->store;
    }
    PlRegion *region = pl_region_create(parser->store);
    PL_PUSH(state->regions, region);

    PlScope scope = pl_scope_open(parser);
    PL_TRY(open_entry_block(parser, region, arguments));
    if (!pl_postpone_body(parser, scope, region->first, arguments))
        PL_TRY(pl_parse_blocks(parser, region));
    PL_TRY(pl_scope_close(parser, scope));
    parser->store = outer_store;
    return leave(parser);
}

/* The generic form */

/* properties ::= `<` attribute `>` */
static PlStatus parse_properties(PlParser *parser, PlOpState *state)
{
    PlAttr *attr;
    PL_TRY(pl_parse_attr(parser, NULL, &attr));
    if (!state->info->dialect) {
        state->props.data[0] = attr;
    } else if (attr->kind != PL_ATTR_DICT) {
        return pl_parser_error_at(parser, state->loc, "needs a dictionary for its properties");
    } else {
        PlAttrs unknown = {0}, values = {0};
        take_properties(state, attr, &unknown, &values);
        PL_EACH (i, unknown)
            pl_report(parser->ctx, PL_WARNING, state->loc, "'%s' op has no property '%s'; ignored",
                      state->info->name.data, unknown.data[i]->text.data);
    }
    return expect_char(parser, '>');
}

static PlStatus parse_generic_type(PlParser *parser, PlOpState *state, PlOperandRefs refs)
{
    PL_TRY(expect_char(parser, ':'));
    PlLoc loc = token_loc(parser);
    PlType *type;
    PL_TRY(pl_parse_type(parser, &type));
    if (type->kind != PL_TYPE_FUNCTION)
        return pl_parser_error_at(parser, loc, "needs a function type here, such as (i32) -> i32");
    if (refs.len != type->inputs.len)
        return pl_parser_error_at(parser, loc, "has %u operands but lists %u types", refs.len,
                                  type->inputs.len);
    state->results = PL_SLICE(type->results, 0, type->results.len);
    return pl_resolve_each(parser, state, refs, type->inputs);
}

/* generic ::= string `(` operands? `)` (`[` successors `]`)? properties? (`(` regions `)`)?
 *             dictionary? `:` function-type */
static PlStatus parse_generic_form(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PL_TRY(pl_parse_operands_in(parser, "()", &refs));
    if (at_token(parser, '[')) {
        if (state->info->dialect && !(state->info->traits & PL_TERMINATOR))
            return pl_parser_error(parser, "is not a terminator, so it has no successors");
        advance(parser);
        do
            PL_TRY(pl_parse_successor(parser, state));
        while (accept_token(parser, ','));
        PL_TRY(expect_list_end(parser, ']'));
    }
    if (accept_token(parser, '<'))
        PL_TRY(parse_properties(parser, state));
    if (accept_token(parser, '(')) {
        do
            PL_TRY(pl_parse_region(parser, state, (PlBlockArguments){0}));
        while (accept_token(parser, ','));
        PL_TRY(expect_list_end(parser, ')'));
    }
    PL_TRY(pl_parse_attrs(parser, state));
    return parse_generic_type(parser, state, refs);
}

/* Suggests an op whose name is close to `name`, or else gives `advice`. */
static const char *advise_on_op(PlContext *ctx, PlStr name, const char *advice)
{
    PlSuggestion suggestion = {name};
    for (uint32_t id = 0; id < PL_MAX_DIALECTS; id++) {
        const PlDialectDef *dialect = pl_context_dialect(ctx, id);
        for (size_t i = 0; dialect && i < dialect->num_ops; i++)
            pl_suggestion_offer(&suggestion, dialect->ops[i].name);
    }
    /* Names in a dialect share much, and further off is usually a real op that Plumb lacks. */
    return suggestion.best && suggestion.distance <= 2 ? pl_suggestion_text(&suggestion, "")
                                                       : advice;
}

static PlStatus find_generic_op(PlParser *parser, const PlOpInfo **info)
{
    PlName *known = pl_name(parser, NAME_OP, token_text(parser));
    if ((*info = known->info))
        return PL_OK;
    PlLoc loc = token_loc(parser);
    PlStr name = pl_string_contents(known->text), rest = name;
    if (name.len == 0 || memchr(name.data, '\0', name.len))
        return pl_parser_fail(parser, loc, "an op's name cannot be empty or hold a NUL");
    if (!(*info = known->info = pl_op_info_named(parser->ctx, name)))
        return PL_FAILED;
    if (pl_op_info_is_allowed(*info))
        return PL_OK;
    const PlDialectDef *dialect = pl_context_find_dialect(parser->ctx, pl_str_split(&rest, '.'));
    bool is_open = !dialect || dialect->is_partial;
    return pl_parser_fail(parser, loc, "unknown op '%.*s'%s", PL_FMT(name),
                          is_open ? "; --allow-unregistered-dialect carries it through"
                                  : advise_on_op(parser->ctx, name, ""));
}

/* The custom form */

static PlStatus find_custom_op(PlParser *parser, const PlOpInfo **info)
{
    PlName *known = pl_name(parser, NAME_OP, token_text(parser));
    if ((*info = known->info) && (!known->dialect || known->dialect == parser->default_dialect))
        return PL_OK;
    PlStr name = known->text;
    known->dialect = memchr(name.data, '.', name.len) ? NULL : parser->default_dialect;
    if (known->dialect)
        name = pl_str(pl_scratch_format("%s.%.*s", known->dialect, PL_FMT(name)));
    if (!(*info = known->info = pl_op_info_named(parser->ctx, name)))
        return PL_FAILED;
    if (!(*info)->dialect)
        return pl_parser_fail(
            parser, token_loc(parser), "unknown op '%.*s'%s", PL_FMT(known->text),
            advise_on_op(parser->ctx, name, "; only the generic form of such an op can be read"));
    if (!(*info)->def->format && !(*info)->def->parse)
        return pl_parser_fail(parser, token_loc(parser), "'%.*s' has only the generic form",
                              PL_FMT(name));
    return PL_OK;
}

static PlStatus parse_custom_form(PlParser *parser, PlOpState *state)
{
    const PlOpDef *def = state->info->def;
    const char *outer_dialect = parser->default_dialect;
    parser->default_dialect = def->default_dialect;
    PlStatus status = def->format ? pl_format_parse(parser, state) : def->parse(parser, state);
    parser->default_dialect = outer_dialect;
    return status;
}

/* Adds the blocks and terminators that the custom form leaves out. */
static void complete_regions(PlOp *op, PlRegions written)
{
    PlFields fields = op->info->fields[PL_FIELD_REGION];
    bool has_terminator = op->info->def->terminator != NULL;
    for (uint32_t i = 0; i < op->num_regions && fields.len; i++) {
        PlRegion *region = pl_op_region(op, i);
        bool is_written = i < written.len && written.data[i];
        bool needs_block = fields.data[PL_MIN(i, fields.len - 1)].min_blocks > 0;
        if (!region->first && (needs_block || (is_written && has_terminator)))
            pl_region_add_block(region, (PlTypes){0}, op->loc);
        if (region->last && has_terminator)
            pl_block_ensure_terminator(region->last, op->info, op->loc);
    }
}

/* Either form */

/* results ::= (`%` name (`:` integer)?),+ `=` */
static PlStatus parse_result_groups(PlParser *parser, ResultGroups *groups)
{
    do {
        if (!at_token(parser, TOKEN_VALUE))
            return pl_parser_expected(parser, "a result's name");
        ResultGroup group = {pl_name(parser, NAME_LOCAL, token_text(parser)), token_loc(parser), 1};
        advance(parser);
        if (accept_token(parser, ':')) {
            uint64_t count = 0;
            PL_TRY(pl_parse_unsigned(parser, UINT32_MAX, "a number of results", &count));
            if (count == 0)
                return pl_parser_fail(parser, group.loc, "a name needs at least one result");
            group.count = (uint32_t)count;
        }
        PL_PUSH(*groups, group);
    } while (accept_token(parser, ','));
    return expect_char(parser, '=');
}

static PlStatus name_results(PlParser *parser, PlOp *op, ResultGroups groups)
{
    uint64_t named = 0;
    PL_EACH (i, groups)
        named += groups.data[i].count;
    if (groups.len && named != op->num_results)
        return pl_parser_fail(parser, groups.data[0].loc, "'%s' op has %u results, not %llu",
                              pl_op_name(op), op->num_results, (unsigned long long)named);
    PlValue *next = pl_op_result(op, 0);
    PL_EACH (i, groups) {
        ResultGroup group = groups.data[i];
        PL_TRY(pl_define_values(parser, group.name, group.loc, next, group.count));
        next += group.count;
    }
    return PL_OK;
}

static PlOp *create_op(PlParser *parser, const PlOpState *state, bool is_custom)
{
    if (state->regions.len)
        pl_refresh_operands(state->operands);
    PlOpSpec spec = {.info = state->info,
                     .operands = state->operands,
                     .segments = state->segments,
                     .results = state->results,
                     .props = state->props,
                     .attrs = state->attrs,
                     .successors = state->successors,
                     .regions = state->regions,
                     .is_exact = !is_custom};
    return pl_op_create(parser->ctx, parser->store, state->loc, &spec);
}

/* op ::= results? (generic | custom) location? */
PlStatus pl_parse_op(PlParser *parser, PlBlock *block)
{
    PL_SCRATCH_SCOPE;
    PlOpFrame frame = {0}, *outer = parser->op;
    parser->op = NULL;
    ResultGroup first_group[1];
    ResultGroups groups = LIST_IN(first_group);
    if (at_token(parser, TOKEN_VALUE))
        PL_TRY(parse_result_groups(parser, &groups));

    bool is_custom = at_token(parser, TOKEN_WORD);
    if (!is_custom && !at_token(parser, TOKEN_STRING))
        return pl_parser_expected(parser, "an op");
    PL_TRY(is_custom ? find_custom_op(parser, &frame.info) : find_generic_op(parser, &frame.info));
    frame.loc = token_loc(parser);
    advance(parser);

    PlValue *first_operands[USUAL_LIST_LENGTH];
    PlType *first_result[1];
    PlAttr *usual_props[USUAL_LIST_LENGTH] = {0};
    uint32_t num_props = frame.info->fields[PL_FIELD_PROPERTY].len;
    PlOpState state = {.info = frame.info,
                       .loc = frame.loc,
                       .operands = LIST_IN(first_operands),
                       .results = LIST_IN(first_result),
                       .props = {usual_props, num_props, 0}};
    if (num_props > PL_COUNT(usual_props))
        state.props = PL_ZEROS(PlAttrs, num_props);
    parser->op = &frame;
    PlStatus status =
        is_custom ? parse_custom_form(parser, &state) : parse_generic_form(parser, &state);
    parser->op = outer;
    PL_TRY(status);

    PlOp *op = create_op(parser, &state, is_custom);
    pl_op_move(op, block, NULL);
    if (is_custom && op->num_regions)
        complete_regions(op, state.regions);
    if (at_word(parser, "loc")) {
        const PlWrittenLoc *written;
        PL_TRY(pl_parse_trailing_loc(parser, &written));
        pl_apply_written_loc(parser, written, op, NULL);
    }
    return name_results(parser, op, groups);
}
