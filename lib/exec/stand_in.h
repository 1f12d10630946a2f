/* Deterministic stand-ins for external functions: see PlJitOptions. */
#pragma once

#include "exec/libraries.h"
#include "plumb/jit.h"
#include "plumb/symbol.h"

/* A zeroed struct has none. */
typedef struct PlStandIns {
    PL_VEC(struct PlStandIn *) all;
    uint64_t seed, num_calls;
    /* The memrefs that they have returned in this run. */
    PL_VEC(PlArray *) returned;
    PlArena arena;
} PlStandIns;

/* Before lowering: notes which functions of `module` get one, and with which types. */
void pl_stand_ins_choose(PlStandIns *stand_ins, PlOp *module, PlLibraries *libraries,
                         const PlJitOptions *options);
/* After lowering: gives their bodies to those that are still there. */
PlStatus pl_stand_ins_define(PlStandIns *stand_ins, PlOp *module);
/* Before each run. */
void pl_stand_ins_restart(PlStandIns *stand_ins);
void pl_stand_ins_free(PlStandIns *stand_ins);
