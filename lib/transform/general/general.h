/* What the general passes share. */
#pragma once

#include "analysis/dataflow.h"

/* Replaces each value in `root` that the solution shows to be a constant, and erases the ops that
 * this leaves dead. Returns whether there was any. */
bool pl_replace_constants(PlOp *root, const PlDataflow *flow, const PlLattice *lattice);

/* Erases the private symbols in the table `root`, and in the tables in it, that nothing live refers
 * to; with `only_functions`, only those that are functions with a body. Returns whether it did. */
bool pl_erase_dead_symbols(PlOp *root, bool only_functions);
