/* What a finding holds beyond its public fields. */
#pragma once

#include "check/search.h"

typedef struct PlFindingDetail {
    PlTally tally;
    bool may_overlap, has_stand_ins, skips_races, has_pins, has_fast_math;
    /* What `plumb run` has to be told for a side that is lowered; may be NULL. */
    PlType *signature;
    bool is_lowered[PL_SIDES], has_externals, has_state;
} PlFindingDetail;

PL_OWNED PlReport *pl_report_create(PlContext *ctx);
/* A copy that lasts as long as the report. */
const char *pl_report_keep(PlReport *report, const char *text);
/* `file:line:column`, in scratch memory. */
const char *pl_place_text(PlContext *ctx, PlLoc loc);

/* Replaying a witness. All results are in scratch memory. */

/* Appends one word of `plumb run` for each argument, unquoted. `number` goes into the names of
 * saved arrays. False if one cannot be saved. */
bool pl_witness_words(const PlFinding *finding, size_t number, const PlReplay *replay,
                      PlStrs *words);
/* The command line for one side; NULL if there can be none. */
const char *pl_replay_line(const PlFinding *finding, int side, const PlReplay *replay,
                           PlStrs words);
/* An argument as a person would want to read it. */
const char *pl_argument_text(const PlArguments *arguments, uint32_t index);
