/* Whether what the program after printed refines what the program before did. */
#include "check/trial.h"
#include "runtime/sanitizer/sanitizer.h"
#include "support/c_locale.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { LINE_BYTES_SHOWN = 100, MARK_BYTES = sizeof(PL_SAN_MARK "0") - 1 };

/* Text has six digits. */
static const double printed_rounding = 1e-5;

static const char poison[] = "<poison>";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Of the number at `at`, which is complex if it has parentheses. */
static size_t number_length(const char *at)
{
    if (*at != '(')
        return strcspn(at, ", ])\n");
    size_t len = strcspn(at, ")\n");
    return len + (at[len] == ')');
}

/* Where the numbers start in the text of one call that prints. */
static const char *first_number(const char *text)
{
    bool is_memref =
        starts_with(text, "Memref base@") || starts_with(text, "Unranked Memref base@");
    return is_memref ? strchrnul(text, '\n') : text;
}

/* Drops what may vary between correct runs: a memref's address, the sign of a NaN, and the digits
 * of poison. */
static const char *without_accidents(PlStr printed, PlBuf *kept)
{
    static const char address[] = "base@ = ";
    char *text = PL_SCRATCH(char, printed.len + 1);
    for (size_t i = 0; i < printed.len; i++)
        text[i] = printed.data[i] ?: '?';
    /* The next mark is about the first number from `marked` on. */
    const char *mark = "", *marked = text;
    for (const char *at = text; *at;) {
        if (starts_with(at, PL_SAN_MARK)) {
            for (mark = at; starts_with(at, PL_SAN_MARK);)
                at += strnlen(at, MARK_BYTES);
            marked = first_number(at);
        } else if (at >= marked && starts_with(mark, PL_SAN_MARK) && !strchr("[], \n", *at)) {
            marked = at + number_length(at);
            mark += MARK_BYTES;
            if (mark[-1] == '1') {
                pl_buf_text(kept, poison);
                at = marked;
            }
        } else if (starts_with(at, address)) {
            at += strlen(address);
            at += number_length(at);
        } else {
            if (!starts_with(at, "-nan"))
                pl_buf_char(kept, *at);
            at++;
        }
    }
    return pl_buf_cstr(kept);
}

/* The part of a line around `at`, or that there is no line. */
static const char *quote_line(const char *line, const char *at)
{
    if (!*line)
        return "missing";
    const char *start = at - line > LINE_BYTES_SHOWN / 2 ? at - LINE_BYTES_SHOWN / 2 : line;
    size_t len = strcspn(start, "\n");
    return pl_scratch_format("'%s%.*s%s'", start != line ? "..." : "",
                             (int)PL_MIN(len, LINE_BYTES_SHOWN), start,
                             len > LINE_BYTES_SHOWN ? "..." : "");
}

/* Steps both over a number, if each is at one and they are close enough. */
static bool skip_close_numbers(const PlLeeway *leeway, const char **a, const char **b)
{
    PL_C_LOCALE_SCOPE;
    if (isspace((unsigned char)**a) || isspace((unsigned char)**b))
        return false;
    char *end_a, *end_b;
    double x = strtod(*a, &end_a), y = strtod(*b, &end_b);
    bool are_integers = x == trunc(x) && y == trunc(y) && x != y && !memchr(*a, 'e', end_a - *a);
    if (end_a == *a || end_b == *b || (are_integers && isfinite(x)) ||
        !pl_are_close(leeway, true, x, y, printed_rounding))
        return false;
    *a = end_a;
    *b = end_b;
    return true;
}

static PlTrialResult compare_lines(PlTrial *trial, const char *a, const char *b)
{
    const PlLeeway *leeway = &trial->plan->leeway;
    const char *line_a = a, *line_b = b;
    size_t line = 1;
    for (bool is_in_word = false; *a || *b;) {
        if (starts_with(a, poison)) {
            a += strlen(poison);
            b += number_length(b);
            continue;
        }
        if (!is_in_word && skip_close_numbers(leeway, &a, &b))
            continue;
        if (*a != *b)
            break;
        is_in_word = isalnum((unsigned char)*a) || *a == '.' || *a == '-';
        b++;
        if (*a++ == '\n') {
            line++;
            line_a = a;
            line_b = b;
        }
    }
    if (*a == *b)
        return PL_TRIAL_SAME;
    if (leeway->assumes_finite && !pl_trial_is_moderate(trial))
        return PL_TRIAL_AMBIGUOUS;
    bool is_call =
        starts_with(line_a, PL_STAND_IN_PREFIX) || starts_with(line_b, PL_STAND_IN_PREFIX);
    return pl_trial_differs(
        trial->log, is_call ? PL_DIFFERS_IN_CALLS : PL_DIFFERS_IN_OUTPUT,
        pl_scratch_format("line %zu of the %s", line, is_call ? "calls and output" : "output"),
        quote_line(line_a, a), quote_line(line_b, b));
}

PlTrialResult pl_trial_compare_text(PlTrial *trial)
{
    if (!trial->printed.len)
        return PL_TRIAL_SAME;
    PlStr before = pl_str_of(trial->printed.data, trial->printed_before);
    PlStr after = pl_str_drop(pl_buf_str(&trial->printed), trial->printed_before);
    if (pl_str_eq(before, after))
        return PL_TRIAL_SAME;
    PL_AUTO_BUF PlBuf a = {0}, b = {0};
    return compare_lines(trial, without_accidents(before, &a), without_accidents(after, &b));
}
