#include "support/suggest.h"

#include "plumb/memory.h"

static size_t edit_distance(PlStr a, PlStr b)
{
    PL_SCRATCH_SCOPE;
    size_t *row = PL_SCRATCH(size_t, b.len + 1);
    for (size_t j = 0; j <= b.len; j++)
        row[j] = j;
    for (size_t i = 0; i < a.len; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.len; j++) {
            size_t replaced = diagonal + (a.data[i] != b.data[j]);
            diagonal = row[j + 1];
            row[j + 1] = PL_MIN(replaced, PL_MIN(diagonal, row[j]) + 1);
        }
    }
    return row[b.len];
}

void pl_suggestion_offer(PlSuggestion *suggestion, const char *candidate)
{
    size_t allowed = PL_MIN((strlen(candidate) + 2) / 3, 4);
    if (suggestion->word.len > strlen(candidate) + allowed)
        return;
    size_t distance = edit_distance(suggestion->word, pl_str(candidate));
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *pl_suggestion_text(const PlSuggestion *suggestion, const char *prefix)
{
    if (!suggestion->best)
        return "";
    return pl_scratch_format("; did you mean '%s%s'?", prefix, suggestion->best);
}
