#include "rewrite/pass_options.h"

#include "support/suggest.h"

typedef struct PlOptionValue {
    bool is_given;
    /* As written, without braces or quotes around it. */
    PlStr text;
    int64_t integer;
    double real;
    PlInts ints;
    PlStrs strings;
} Value;

#define BLANKS " \t\r\n"

size_t pl_span_until(PlStr text, const char *stops)
{
    size_t depth = 0, at = 0;
    for (char quote = 0; at < text.len; at++) {
        char c = text.data[at];
        if (quote)
            quote = c == quote ? 0 : quote;
        else if (!depth && c && strchr(stops, c))
            break;
        else if (c == '"' || c == '\'')
            quote = c;
        else if (c == '{' || (c == '}' && depth))
            depth += c == '{' ? 1 : -1;
    }
    return at;
}

static PlStr unwrap(PlStr text)
{
    text = pl_str_trim(text);
    if (text.len < 2)
        return text;
    char first = text.data[0], last = text.data[text.len - 1];
    bool is_wrapped = first == '{' ? pl_span_until(pl_str_drop(text, 1), "}") == text.len - 2
                                   : (first == '"' || first == '\'') && last == first;
    return is_wrapped ? pl_str_of(text.data + 1, text.len - 2) : text;
}

static PlStr keep(PlArena *arena, PlStr text)
{
    return pl_str_of(pl_arena_copy(arena, text.data, text.len), text.len);
}

static bool read_list(PlArena *arena, bool of_integers, Value *value)
{
    PlStrs strings = {0};
    PlInts ints = {0};
    for (PlStr rest = value->text; rest.len;) {
        size_t len = pl_span_until(rest, ",");
        PlStr item = keep(arena, unwrap(pl_str_of(rest.data, len)));
        rest = pl_str_drop(rest, PL_MIN(len + 1, rest.len));
        int64_t number = 0;
        if (of_integers && !pl_str_to_int(item, &number))
            return false;
        PL_PUSH(strings, item);
        PL_PUSH(ints, number);
    }
    value->strings =
        (PlStrs){pl_arena_copy(arena, strings.data, ints.len * sizeof(PlStr)), ints.len};
    value->ints = (PlInts){pl_arena_copy(arena, ints.data, ints.len * sizeof(int64_t)), ints.len};
    return true;
}

/* Returns what the text should have been, or NULL if it is that. */
static const char *read_value(PlArena *arena, const PlPassOption *option, PlStr text, Value *value)
{
    value->text = text = keep(arena, unwrap(text));
    switch (option->kind) {
    case PL_OPTION_BOOL:
        value->integer = !text.len || pl_str_is_one_of(text, "true|True|TRUE|1");
        return value->integer || pl_str_is_one_of(text, "false|False|FALSE|0") ? NULL
                                                                               : "true or false";
    case PL_OPTION_INT:
        return pl_str_to_int(text, &value->integer) ? NULL : "an integer";
    case PL_OPTION_FLOAT:
        return pl_str_to_double(text, &value->real) ? NULL : "a number";
    case PL_OPTION_STRING:
        return !option->choices || pl_str_is_one_of(text, option->choices) ? NULL : option->choices;
    default:
        return read_list(arena, option->kind == PL_OPTION_INT_LIST, value) ? NULL : "integers";
    }
}

static size_t count_options(const PlPassDef *def)
{
    size_t count = 0;
    while (def->options && def->options[count].name)
        count++;
    return count;
}

static PlStatus set_option(PlContext *ctx, PlArena *arena, PlPassRun *run, PlStr item)
{
    PlStr key = pl_str_split(&item, '=');
    PlSuggestion suggestion = {key};
    for (size_t i = 0, count = count_options(run->def); i < count; i++) {
        const PlPassOption *option = &run->def->options[i];
        if (!pl_str_is(key, option->name)) {
            pl_suggestion_offer(&suggestion, option->name);
            continue;
        }
        Value *value = &run->values[i];
        /* A list that is given again grows. */
        if (value->is_given && value->strings.len)
            item = pl_str(pl_scratch_format("%s,%.*s", value->text.data, PL_FMT(unwrap(item))));
        value->is_given = true;
        const char *wanted = read_value(arena, option, item, value);
        if (!wanted)
            return PL_OK;
        return pl_error(ctx, (PlLoc){0}, "option '%s' of pass '%s' takes %s, not '%.*s'",
                        option->name, run->def->name, wanted, PL_FMT(item));
    }
    return pl_error(ctx, (PlLoc){0}, "pass '%s' has no option '%.*s'%s", run->def->name,
                    PL_FMT(key), pl_suggestion_text(&suggestion, ""));
}

PlStatus pl_pass_options_parse(PlContext *ctx, PlArena *arena, PlPassRun *run, PlStr text)
{
    PL_SCRATCH_SCOPE;
    size_t count = count_options(run->def);
    run->values = pl_arena_alloc(arena, count * sizeof(Value));
    for (size_t i = 0; i < count; i++) {
        const PlPassOption *option = &run->def->options[i];
        run->values[i] = (Value){.text = pl_str("")};
        if (option->default_text)
            read_value(arena, option, pl_str(option->default_text), &run->values[i]);
    }
    while ((text = pl_str_trim(text)).len) {
        size_t len = pl_span_until(text, BLANKS);
        PL_TRY(set_option(ctx, arena, run, pl_str_of(text.data, len)));
        text = pl_str_drop(text, len);
    }
    return PL_OK;
}

void pl_pass_options_print(const PlPassRun *run, PlBuf *out)
{
    size_t start = out->len;
    for (size_t i = 0, count = count_options(run->def); i < count; i++) {
        const Value *value = &run->values[i];
        if (!value->is_given)
            continue;
        pl_buf_printf(out, "%c%s", out->len == start ? '{' : ' ', run->def->options[i].name);
        if (value->text.len || run->def->options[i].kind != PL_OPTION_BOOL)
            pl_buf_printf(out, strpbrk(value->text.data, BLANKS) ? "={%s}" : "=%s",
                          value->text.data);
    }
    if (out->len > start)
        pl_buf_char(out, '}');
}

static const Value *value_of(const PlPassRun *run, const char *name)
{
    static const Value undeclared = {.text = {"", 0}};
    for (size_t i = 0, count = count_options(run->def); i < count; i++)
        if (strcmp(run->def->options[i].name, name) == 0)
            return &run->values[i];
    return &undeclared;
}

bool pl_pass_bool(const PlPassRun *run, const char *name)
{
    return value_of(run, name)->integer;
}

int64_t pl_pass_int(const PlPassRun *run, const char *name)
{
    return value_of(run, name)->integer;
}

double pl_pass_float(const PlPassRun *run, const char *name)
{
    return value_of(run, name)->real;
}

const char *pl_pass_string(const PlPassRun *run, const char *name)
{
    return value_of(run, name)->text.data;
}

PlInts pl_pass_ints(const PlPassRun *run, const char *name)
{
    return value_of(run, name)->ints;
}

PlStrs pl_pass_strings(const PlPassRun *run, const char *name)
{
    return value_of(run, name)->strings;
}

bool pl_pass_has(const PlPassRun *run, const char *name)
{
    return value_of(run, name)->is_given;
}
