/* What goes wrong with a file, told closely enough that one fault is not taken for another. */
#pragma once

#include "plumb/check.h"

/* Exactly one of the first three is set. */
typedef struct Subject {
    const PlPipeline *pipeline;
    const char *tool, *script;
    /* If given, an error message counts only if it has this text, and nothing else in it does. */
    const char *match;
    PlCheckOptions options;
} Subject;

/* The strings are in scratch memory. */
typedef struct Symptom {
    bool is_fault;
    /* A sentence without its capital. If there is no fault, it says why. */
    const char *text;
    /* The function that differs; otherwise empty. */
    const char *function;
    bool needs_overlap, has_undefined_inputs;
} Symptom;

/* Works in a child process, and prints nothing. */
Symptom symptom_of(PlContext *ctx, const Subject *subject, PlStr text);
bool symptom_recurs(const Symptom *original, const Symptom *later);
