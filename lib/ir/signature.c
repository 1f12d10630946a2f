/* Compiles the signature of an op's row. docs/dialects.md has the grammar. */
#include "ir/signature.h"
#include "support/float.h"

#include <ctype.h>

typedef struct Draft {
    PlField field;
    /* The field that `same(...)` and its like name, which may come later. */
    PlStr source;
} Draft;

typedef struct Reader {
    PlOpInfo *info;
    const char *at;
    PL_LIST(Draft) drafts[PL_FIELD_KIND_COUNT];
} Reader;

static PlStatus fail(const Reader *reader, const char *what, PlStr word)
{
    return pl_error(reader->info->ctx, (PlLoc){0}, "in the signature of '%s': %s '%.*s'",
                    reader->info->def->name, what, PL_FMT(word));
}

static bool accept(Reader *reader, const char *token)
{
    reader->at += strspn(reader->at, " \n");
    size_t len = strlen(token);
    if (strncmp(reader->at, token, len) != 0)
        return false;
    reader->at += len;
    return true;
}

static PlStatus expect(Reader *reader, const char *token)
{
    if (accept(reader, token))
        return PL_OK;
    return fail(reader, pl_scratch_format("expected '%s' at", token), pl_str(reader->at));
}

static PlStr read_word(Reader *reader)
{
    reader->at += strspn(reader->at, " \n");
    const char *start = reader->at;
    reader->at += *reader->at == '-';
    while (isalnum((unsigned char)*reader->at) || *reader->at == '_' || *reader->at == '.')
        reader->at++;
    return pl_str_of(start, (size_t)(reader->at - start));
}

static const PlConstraint *find_word(const PlConstraint *words, PlStr word, bool for_property)
{
    for (; words && words->name; words++)
        if (pl_str_is(word, words->name) && (words->fixed || !!words->accepts_attr == for_property))
            return words;
    return NULL;
}

/* `i32`, `f64` and the like. */
static PlType *number_type_named(PlContext *ctx, PlStr word)
{
    int64_t width;
    if (pl_str_starts_with(word, "i") && pl_str_to_int(pl_str_drop(word, 1), &width))
        return pl_int_type(ctx, (uint32_t)width);
    PlFloatKind kind;
    return pl_float_kind_named(word, &kind) ? pl_float_type(ctx, kind) : NULL;
}

static PlStatus look_up(const Reader *reader, PlStr word, bool for_property, PlRule *rule)
{
    PlContext *ctx = reader->info->ctx;
    const PlDialectDef *dialect = reader->info->dialect;
    PlStr name = word;
    if (memchr(word.data, '.', word.len))
        dialect = pl_context_find_dialect(ctx, pl_str_split(&name, '.'));
    if (!dialect)
        return fail(reader, "unknown dialect in", word);

    for (const PlEnumDef *const *def = dialect->enums; for_property && def && *def; def++) {
        if (pl_str_is(name, (*def)->name)) {
            rule->enum_def = *def;
            return PL_OK;
        }
    }
    const PlConstraint *found =
        find_word(dialect->constraints, name, for_property)
            ?: find_word(for_property ? pl_attr_words : pl_type_words, word, for_property);
    if (found && !found->fixed)
        rule->constraint = found;
    else
        rule->type = found ? found->fixed(ctx) : number_type_named(ctx, word);
    return rule->constraint || rule->type ? PL_OK : fail(reader, "unknown word", word);
}

/* rule := word ['<' rule '>'] ['|' rule] */
static PlStatus read_rule(Reader *reader, PlStr word, bool for_property, const PlRule **out)
{
    PlRule *rule = pl_context_keep(reader->info->ctx, sizeof *rule);
    *out = rule;
    PL_TRY(look_up(reader, word, for_property, rule));
    if (rule->constraint && rule->constraint->derive)
        return fail(reader, "expected a field in parentheses after", word);
    if (accept(reader, "<")) {
        PL_TRY(read_rule(reader, read_word(reader), for_property, &rule->element));
        PL_TRY(expect(reader, ">"));
    }
    if (accept(reader, "|"))
        return read_rule(reader, read_word(reader), for_property, &rule->alternative);
    return PL_OK;
}

static PlStatus read_effects(Reader *reader, PlField *field)
{
    static const PlEnumCase effects[] = {{"read", PL_READS}, {"write", PL_WRITES},
                                         {"free", PL_FREES}, {"alloc", PL_ALLOCATES},
                                         {"view", PL_VIEWS}, {0}};
    while (accept(reader, "@")) {
        PlStr word = read_word(reader);
        const PlEnumCase *effect = pl_enum_find(&(PlEnumDef){.cases = effects}, word);
        if (!effect)
            return fail(reader, "unknown effect", word);
        field->effects |= (uint32_t)effect->value;
    }
    reader->info->effects |= field->effects;
    return PL_OK;
}

/* value := (rule | word '(' field ')') {'@' effect} */
static PlStatus read_value(Reader *reader, Draft *draft)
{
    PlField *field = &draft->field;
    PlStr word = read_word(reader);
    if (accept(reader, "(")) {
        PlRule found = {0};
        if (!pl_str_is(word, "same")) {
            PL_TRY(look_up(reader, word, false, &found));
            if (!found.constraint || !found.constraint->derive)
                return fail(reader, "no type follows from", word);
        }
        field->derive = found.constraint;
        draft->source = read_word(reader);
        PL_TRY(expect(reader, ")"));
    } else {
        PL_TRY(read_rule(reader, word, false, &field->rule));
        field->type = field->rule->alternative ? NULL : field->rule->type;
    }
    return read_effects(reader, field);
}

static PlStatus read_default_param(Reader *reader, PlField *field)
{
    PlStr word = read_word(reader);
    for (const PlParamDef *const *def = reader->info->dialect->params; def && *def; def++) {
        if (!(*def)->is_type && pl_str_is(word, (*def)->mnemonic)) {
            struct PlAttrStorage fields = {.kind = PL_ATTR_DIALECT, .def = *def};
            field->default_value = pl_attr_get(reader->info->ctx, &fields);
            return PL_OK;
        }
    }
    return fail(reader, "unknown attribute", word);
}

static PlStatus read_default(Reader *reader, PlField *field)
{
    if (accept(reader, "#"))
        return read_default_param(reader, field);
    PlStr word = read_word(reader);
    const PlEnumCase *known = field->enum_def ? pl_enum_find(field->enum_def, word) : NULL;
    int64_t number;
    if (known)
        field->default_value = pl_enum_value_attr(reader->info->ctx, field->enum_def, known->value);
    else if (pl_str_is(word, "true") || pl_str_is(word, "false"))
        field->default_value = pl_bool_attr(reader->info->ctx, pl_str_is(word, "true"));
    else if (field->rule->type && pl_str_to_int(word, &number))
        field->default_value = pl_int_attr(field->rule->type, number);
    else
        return fail(reader, "unknown default", word);
    return PL_OK;
}

/* property := rule ['=' default] */
static PlStatus read_property(Reader *reader, PlField *field)
{
    static const PlEnumCase widths[] = {
        {"bool", 1}, {"bool_array", 1}, {"i32_array", 32}, {"i64_array", 64}, {0}};
    PlContext *ctx = reader->info->ctx;
    PlStr word = read_word(reader);
    PL_TRY(read_rule(reader, word, true, &field->rule));
    field->class_name = pl_string_attr(ctx, word)->text.data;
    if (pl_str_is(word, "unit"))
        field->arity = PL_OPTIONAL;
    if (!field->rule->alternative) {
        const PlEnumCase *width = pl_enum_find(&(PlEnumDef){.cases = widths}, word);
        field->enum_def = field->rule->enum_def;
        field->type = width ? pl_int_type(ctx, (uint32_t)width->value) : field->rule->type;
    }
    return accept(reader, "=") ? read_default(reader, field) : PL_OK;
}

static PlStatus read_region(Reader *reader, PlField *field)
{
    field->max_blocks = UINT32_MAX;
    if (!accept(reader, ":"))
        return PL_OK;
    PlStr word = read_word(reader);
    if (!pl_str_is(word, "block") && !pl_str_is(word, "blocks") &&
        !pl_str_is(word, "optional_block"))
        return fail(reader, "unknown kind of region", word);
    field->min_blocks = pl_str_starts_with(word, "block");
    field->max_blocks = pl_str_is(word, "blocks") ? UINT32_MAX : 1;
    return PL_OK;
}

/* field := name ['?' | '*'] [':' ...] */
static PlStatus read_field(Reader *reader, PlFieldKind kind)
{
    PlOpInfo *info = reader->info;
    PlStr name = read_word(reader);
    if (!name.len)
        return fail(reader, "expected a name at", pl_str(reader->at));
    Draft draft = {{.name = pl_string_attr(info->ctx, name)->text,
                    .kind = kind,
                    .index = reader->drafts[kind].len,
                    .variable_before = info->num_variable[kind]}};
    if (accept(reader, "?"))
        draft.field.arity = PL_OPTIONAL;
    else if (accept(reader, "*"))
        draft.field.arity = PL_VARIADIC;

    if (kind == PL_FIELD_REGION) {
        PL_TRY(read_region(reader, &draft.field));
    } else if (kind != PL_FIELD_SUCCESSOR) {
        PL_TRY(expect(reader, ":"));
        PL_TRY(kind == PL_FIELD_PROPERTY ? read_property(reader, &draft.field)
                                         : read_value(reader, &draft));
    }
    info->num_variable[kind] += draft.field.arity != PL_ONE;
    PL_PUSH(reader->drafts[kind], draft);
    return PL_OK;
}

static PlStatus read_fields(Reader *reader, PlFieldKind kind, const char *close)
{
    if (accept(reader, close))
        return PL_OK;
    do
        PL_TRY(read_field(reader, kind));
    while (accept(reader, ","));
    return expect(reader, close);
}

static PlStatus read_parts(Reader *reader)
{
    if (accept(reader, "("))
        PL_TRY(read_fields(reader, PL_FIELD_OPERAND, ")"));
    if (accept(reader, "["))
        PL_TRY(read_fields(reader, PL_FIELD_PROPERTY, "]"));
    if (accept(reader, "->")) {
        PL_TRY(expect(reader, "("));
        PL_TRY(read_fields(reader, PL_FIELD_RESULT, ")"));
    }
    if (accept(reader, "{"))
        PL_TRY(read_fields(reader, PL_FIELD_REGION, "}"));
    if (accept(reader, "^("))
        PL_TRY(read_fields(reader, PL_FIELD_SUCCESSOR, ")"));
    PlStr rest = pl_str_trim(pl_str(reader->at));
    return rest.len ? fail(reader, "unexpected", rest) : PL_OK;
}

static PlStatus link_sources(const Reader *reader, PlFieldKind kind)
{
    const PlOpInfo *info = reader->info;
    PL_EACH (i, reader->drafts[kind]) {
        PlStr name = reader->drafts[kind].data[i].source;
        PlField *field = (PlField *)&info->fields[kind].data[i];
        for (PlFieldKind other = 0; name.len && !field->source; other++) {
            if (other > PL_FIELD_PROPERTY)
                return fail(reader, "no field is called", name);
            const PlField *found = pl_info_field(info, other, name);
            field->source = found == field ? NULL : found;
        }
    }
    return PL_OK;
}

PlStatus pl_signature_compile(PlOpInfo *info)
{
    PL_SCRATCH_SCOPE;
    Reader reader = {.info = info, .at = info->def->signature ?: ""};
    PL_TRY(read_parts(&reader));
    for (PlFieldKind kind = 0; kind < PL_FIELD_KIND_COUNT; kind++) {
        uint32_t count = reader.drafts[kind].len;
        PlField *fields = pl_context_keep(info->ctx, count * sizeof *fields);
        for (uint32_t i = 0; i < count; i++)
            fields[i] = reader.drafts[kind].data[i].field;
        info->fields[kind] = (PlFields){fields, count};
    }
    info->segments = pl_info_field(info, PL_FIELD_PROPERTY, pl_str("operandSegmentSizes"));
    PL_TRY(link_sources(&reader, PL_FIELD_OPERAND));
    return link_sources(&reader, PL_FIELD_RESULT);
}
