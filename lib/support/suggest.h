/* Finding the name that a misspelt word was meant to be. */
#pragma once

#include "plumb/base.h"

/* Start with only `word` set, and offer it every candidate. */
typedef struct PlSuggestion {
    PlStr word;
    const char *best;
    size_t distance;
} PlSuggestion;

void pl_suggestion_offer(PlSuggestion *suggestion, const char *candidate);
/* "; did you mean 'PREFIXbest'?" in scratch memory, or "" if nothing was close. */
const char *pl_suggestion_text(const PlSuggestion *suggestion, const char *prefix);
