/* A report as JSON. docs/checking.md lists the keys. */
#include "check/finding.h"

#include <inttypes.h>

/* The bytes of the well-formed UTF-8 character at the start of `text`; 0 if there is none. */
static size_t character_bytes(PlStr text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t len = bytes[0] < 0xc2 || bytes[0] > 0xf4 ? 0
                 : bytes[0] < 0xe0                  ? 2
                 : bytes[0] < 0xf0                  ? 3
                                                    : 4;
    for (size_t i = 1; i < len; i++)
        if (i >= text.len || (bytes[i] & 0xc0) != 0x80)
            return 0;
    return len;
}

static void add_string(PlBuf *out, PlStr text)
{
    pl_buf_char(out, '"');
    while (text.len) {
        unsigned char byte = text.data[0];
        size_t len = character_bytes(text);
        if (byte == '"' || byte == '\\')
            pl_buf_printf(out, "\\%c", byte);
        else if (byte < ' ' || (byte > '~' && !len))
            pl_buf_printf(out, "\\u%04x", byte);
        else
            pl_buf_add(out, pl_str_of(text.data, len ?: 1));
        text = pl_str_drop(text, len ?: 1);
    }
    pl_buf_char(out, '"');
}

/* Starts the next member of an object, or with no key that of an array. */
static void add_key(PlBuf *out, const char *key)
{
    if (!strchr("{[", out->data[out->len - 1]))
        pl_buf_text(out, ", ");
    if (key)
        pl_buf_printf(out, "\"%s\": ", key);
}

static void add_text(PlBuf *out, const char *key, const char *text)
{
    add_key(out, key);
    if (text)
        add_string(out, pl_str(text));
    else
        pl_buf_text(out, "null");
}

static void add_count(PlBuf *out, const char *key, uint64_t count)
{
    add_key(out, key);
    pl_buf_printf(out, "%" PRIu64, count);
}

static void add_bool(PlBuf *out, const char *key, bool value)
{
    add_key(out, key);
    pl_buf_text(out, value ? "true" : "false");
}

static void open_member(PlBuf *out, const char *key, char bracket)
{
    add_key(out, key);
    pl_buf_char(out, bracket);
}

static void add_place(PlBuf *out, PlContext *ctx, PlLoc loc)
{
    add_text(out, "location", pl_loc_position(ctx, loc).line ? pl_place_text(ctx, loc) : NULL);
}

static void add_witness(PlBuf *out, const PlReport *report, uint32_t number, const PlReplay *replay)
{
    static const char *const kinds[] = {
        [PL_DIFFERS_IN_RESULT] = "result",        [PL_DIFFERS_IN_ARGUMENT] = "argument",
        [PL_DIFFERS_IN_GLOBAL] = "global",        [PL_DIFFERS_IN_OUTPUT] = "output",
        [PL_DIFFERS_IN_CALLS] = "calls",          [PL_DIFFERS_IN_ENDING] = "ending",
        [PL_DIFFERS_IN_DEFINEDNESS] = "undefined"};
    const PlFinding *finding = &report->findings.data[number];
    const PlWitness *witness = &finding->witness;
    open_member(out, "witness", '{');
    add_text(out, "kind", kinds[witness->kind]);
    add_text(out, "place", witness->place);
    add_text(out, "before", witness->before);
    add_text(out, "after", witness->after);
    add_count(out, "differing", witness->num_differing);
    add_count(out, "elements", witness->num_elements);
    add_place(out, report->ctx, witness->loc);
    add_bool(out, "needs_overlap", witness->needs_overlap);
    add_bool(out, "second_call", witness->is_in_second_call);
    PlStrs words = {0};
    if (pl_witness_words(finding, number, replay, &words)) {
        open_member(out, "arguments", '[');
        PL_EACH (i, words)
            add_text(out, NULL, words.data[i].data);
        pl_buf_char(out, ']');
        add_text(out, "replay_before", pl_replay_line(finding, PL_BEFORE, replay, words));
        add_text(out, "replay_after", pl_replay_line(finding, PL_AFTER, replay, words));
    }
    pl_buf_char(out, '}');
}

static void add_unreached(PlBuf *out, PlContext *ctx, const PlFinding *finding)
{
    open_member(out, "unreached", '[');
    for (int side = PL_BEFORE; side < PL_SIDES; side++) {
        PL_EACH (i, finding->unreached[side]) {
            const PlUnreached *place = &finding->unreached[side].data[i];
            open_member(out, NULL, '{');
            add_text(out, "program", side == PL_BEFORE ? "before" : "after");
            add_text(out, "op", place->op_name);
            add_place(out, ctx, place->loc);
            add_count(out, "ops", place->num_ops);
            pl_buf_char(out, '}');
        }
    }
    pl_buf_char(out, ']');
}

static void add_evidence(PlBuf *out, const PlFinding *finding)
{
    const PlTally *tally = &finding->detail->tally;
    add_count(out, "compared", tally->compared);
    add_count(out, "overlapping", tally->overlapping);
    add_count(out, "failed_assertions", tally->both_fail);
    add_count(out, "undefined", tally->undefined);
    add_count(out, "too_long", tally->cut);
    add_count(out, "ambiguous", tally->ambiguous);
    add_bool(out, "exhaustive", finding->is_exhaustive);
    add_bool(out, "stand_ins", finding->detail->has_stand_ins);
    add_bool(out, "fast_math", finding->detail->has_fast_math);
    add_bool(out, "races_skipped", finding->detail->skips_races);
    add_key(out, "tolerance");
    PlTolerance tolerance = finding->tolerance;
    if (pl_tolerance_is_exact(tolerance))
        pl_buf_text(out, "null");
    else
        pl_buf_printf(out, "{\"rtol\": %g, \"atol\": %g, \"ulps\": %" PRIu64 "}",
                      tolerance.relative, tolerance.absolute, tolerance.ulps);
}

static void add_finding(PlBuf *out, const PlReport *report, uint32_t number, const PlReplay *replay)
{
    PL_SCRATCH_SCOPE;
    const PlFinding *finding = &report->findings.data[number];
    open_member(out, NULL, '{');
    add_key(out, "name");
    add_string(out, finding->name);
    add_text(out, "verdict", pl_check_verdict_name(finding->verdict));
    add_text(out, "reason", finding->reason);
    if (finding->detail)
        add_evidence(out, finding);
    if (finding->verdict == PL_CHECK_EQUAL)
        add_unreached(out, report->ctx, finding);
    if (finding->verdict == PL_CHECK_DIFFERS)
        add_witness(out, report, number, replay);
    pl_buf_char(out, '}');
}

void pl_report_json(const PlReport *report, const PlReplay *replay, PlBuf *out)
{
    pl_buf_char(out, '{');
    add_text(out, "verdict", pl_check_verdict_name(report->verdict));
    add_text(out, "reason", report->reason);
    if (report->culprit) {
        open_member(out, "culprit", '{');
        add_text(out, "pass", report->culprit->name);
        add_count(out, "position", report->culprit_position + 1);
        add_text(out, "input", replay ? replay->before : NULL);
        add_text(out, "output", replay ? replay->after : NULL);
        pl_buf_char(out, '}');
    }
    open_member(out, "functions", '[');
    for (uint32_t i = 0; i < report->findings.len && report->verdict != PL_CHECK_ERROR; i++)
        add_finding(out, report, i, replay);
    pl_buf_text(out, "]}\n");
}
