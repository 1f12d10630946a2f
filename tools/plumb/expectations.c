/* Reads `expected-error {{text}}` comments, and matches diagnostics with them. */
#include "expectations.h"

#include "support/scan.h"
#include "support/vec.h"

#include <regex.h>
#include <stdlib.h>

typedef struct Expectation {
    PlSeverity severity;
    /* Where the comment is, and the line that it is about: 0 for an unknown location. */
    PlLoc loc;
    uint32_t line;
    PlStr text;
    bool is_regex, is_met;
    regex_t regex;
    struct Expectation *next_on_line;
} Expectation;

struct Expectations {
    PlContext *ctx;
    const PlSource *source;
    PlHandler previous;
    PL_VEC(Expectation) list;
    /* From line_key() to the first that is about the line. */
    PlMap by_line;
    bool only_expected, failed;
};

static void complain(Expectations *self, PlPosition position, const char *message)
{
    self->failed = true;
    self->previous.report(self->previous.data, &(PlDiagnostic){PL_ERROR, position, message});
}

static const char *find(PlStr text, const char *needle)
{
    return memmem(text.data, text.len, needle, strlen(needle));
}

/* The text is literal except between {{ and }}. */
static bool compile_regex(Expectation *expectation)
{
    PL_AUTO_BUF PlBuf pattern = {0};
    for (PlStr rest = expectation->text; rest.len;) {
        if (pl_str_take(&rest, "{{")) {
            const char *end = find(rest, "}}");
            if (!end)
                return false;
            pl_buf_printf(&pattern, "(%.*s)", (int)(end - rest.data), rest.data);
            rest = pl_str_drop(rest, (size_t)(end + 2 - rest.data));
            continue;
        }
        if (strchr("\\^$.|?*+()[{", rest.data[0]))
            pl_buf_char(&pattern, '\\');
        pl_buf_char(&pattern, rest.data[0]);
        rest = pl_str_drop(rest, 1);
    }
    return regcomp(&expectation->regex, pl_buf_cstr(&pattern), REG_EXTENDED | REG_NOSUB) == 0;
}

/* Stands for the next line that has no expectation. */
#define BELOW UINT32_MAX

/* `above` is the last line that had no expectation. */
static bool read_target(PlStr target, uint32_t line, uint32_t above, uint32_t *result)
{
    int64_t offset = 0;
    if (target.len && !pl_str_take(&target, "@"))
        return false;
    target = pl_str_trim(target);
    if (pl_str_is_one_of(target, "above|below|unknown"))
        *result = target.data[0] == 'a' ? above : target.data[0] == 'b' ? BELOW : 0;
    else if (!target.len || pl_str_to_int(target, &offset))
        *result = line + (uint32_t)offset;
    else
        return false;
    return true;
}

/* expected-SEVERITY[-re] [@TARGET] {{text}} */
static bool read_expectation(PlStr rest, uint32_t line, uint32_t above, Expectation *expectation)
{
    while (!pl_str_take(&rest, pl_severity_name(expectation->severity)))
        if (expectation->severity++ == PL_NOTE)
            return false;
    expectation->is_regex = pl_str_take(&rest, "-re");
    rest = pl_str_trim(rest);
    const char *open = find(rest, "{{");
    if (!open || memcmp(rest.data + rest.len - 2, "}}", 2) != 0)
        return false;
    size_t before = (size_t)(open - rest.data);
    expectation->text = pl_str_of(open + 2, rest.len - before - 4);
    return read_target(pl_str_trim(pl_str_of(rest.data, before)), line, above, &expectation->line);
}

static void read_expectations(Expectations *self)
{
    const PlSource *source = self->source;
    uint32_t line = source->first_line, above = 0;
    size_t settled = 0;
    for (PlStr rest = source->text; rest.len; line++) {
        PlStr text = pl_str_split(&rest, '\n');
        const char *start = find(text, "expected-");
        Expectation found = {
            .loc = {source->id, start ? (uint32_t)(start - source->text.data) : 0}};
        if (start &&
            read_expectation(pl_str_drop(text, (size_t)(start - text.data) + strlen("expected-")),
                             line, above, &found)) {
            if (found.is_regex && !compile_regex(&found))
                complain(self, pl_loc_position(self->ctx, found.loc), "invalid regular expression");
            else
                PL_VEC_PUSH(self->list, found);
            continue;
        }
        above = line;
        for (; settled < self->list.len; settled++)
            if (self->list.items[settled].line == BELOW)
                self->list.items[settled].line = line;
    }
}

static const void *line_key(uint32_t line)
{
    return (const void *)((uintptr_t)line + 1);
}

static void index_by_line(Expectations *self)
{
    for (size_t i = self->list.len; i-- > 0;) {
        Expectation *expectation = &self->list.items[i];
        expectation->next_on_line = pl_map_get(&self->by_line, line_key(expectation->line));
        pl_map_set(&self->by_line, line_key(expectation->line), expectation);
    }
}

static bool fits(const Expectations *self, const Expectation *expectation,
                 const PlDiagnostic *diagnostic)
{
    const PlPosition *at = &diagnostic->position;
    if (expectation->severity != diagnostic->severity ||
        (at->line && !pl_str_eq(at->file, self->source->name)))
        return false;
    if (expectation->is_regex)
        return regexec(&expectation->regex, diagnostic->message, 0, NULL, 0) == 0;
    return strstr(diagnostic->message, pl_scratch_cstr(expectation->text)) != NULL;
}

static void match(void *data, const PlDiagnostic *diagnostic)
{
    Expectations *self = data;
    bool is_expected = false;
    for (Expectation *expectation = pl_map_get(&self->by_line, line_key(diagnostic->position.line));
         expectation; expectation = expectation->next_on_line) {
        if (!fits(self, expectation, diagnostic))
            continue;
        is_expected = true;
        if (!expectation->is_met) {
            expectation->is_met = true;
            break;
        }
    }
    if (!is_expected && !self->only_expected)
        complain(self, diagnostic->position,
                 pl_scratch_format("unexpected %s: %s", pl_severity_name(diagnostic->severity),
                                   diagnostic->message));
}

Expectations *expectations_start(PlContext *ctx, const PlSource *source, bool only_expected)
{
    Expectations *self = pl_alloc(1, sizeof *self);
    *self = (Expectations){.ctx = ctx, .source = source, .only_expected = only_expected};
    self->previous = pl_context_set_handler(ctx, (PlHandler){match, self});
    read_expectations(self);
    index_by_line(self);
    return self;
}

PlStatus expectations_finish(Expectations *self)
{
    for (size_t i = 0; i < self->list.len; i++) {
        Expectation *expectation = &self->list.items[i];
        if (!expectation->is_met)
            complain(self, pl_loc_position(self->ctx, expectation->loc),
                     pl_scratch_format("expected %s \"%.*s\" was not produced",
                                       pl_severity_name(expectation->severity),
                                       PL_FMT(expectation->text)));
        if (expectation->is_regex)
            regfree(&expectation->regex);
    }
    pl_context_set_handler(self->ctx, self->previous);
    PlStatus status = self->failed ? PL_FAILED : PL_OK;
    pl_vec_free(&self->list);
    pl_map_free(&self->by_line);
    free(self);
    return status;
}
