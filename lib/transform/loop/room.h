/* Keeping the bounds that tiling and skewing build clear of the ends of `index`. */
#pragma once

#include "transform/loop/bounds.h"

typedef struct PlRoom {
    /* Each loop is somewhere inside the one before. */
    PlOps band;
    /* To tile: how much of each variable a tile covers. */
    PlInts spans;
    /* To skew: the last loop moves by `factor` times the variable of `outer`, another of them. */
    const PlOp *outer;
    int64_t factor;
    /* Set by the plan: the values that must be small for the new bounds to fit. */
    PlValues tested;
} PlRoom;

/* Whether the new bounds fit, if need be under a test. It edits nothing. False with a remark. */
bool pl_room_plan(PlRoom *room, const char *action);
/* Puts the band under that test, with a copy of it as it is now for when the test fails. */
void pl_room_guard(const PlRoom *room);
