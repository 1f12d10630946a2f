/* The steps of --convert-tir that follow the expansion of its ops. */
#pragma once

#include "plumb/ir.h"

/* Marks the scf.if that a block's `T.init` became, until pl_tir_hoist_inits() has seen it. */
#define PL_TIR_INIT "tir.init"

/* Moves each initialisation out of the reduction loops directly around it. */
void pl_tir_hoist_inits(PlOp *function);
/* Makes each loop that has a kind parallel, vector code or unrolled, or says why not. */
void pl_tir_honour_loop_kinds(PlOp *function);
