/* Where the values that a variable is given meet: the iterated dominance frontier of the blocks
 * that write it. Each variable costs in proportion to its writers and joins, times a logarithm,
 * however many blocks lie between them. Everything is in scratch memory. */
#pragma once

#include "plumb/dominance.h"

typedef struct PlJoins PlJoins;

/* For the regions of the isolated op `root`, all of whose blocks must be reachable. */
PlJoins *pl_joins_create(PlDominance *dominance, PlOp *root);
/* Turns to another variable, which `readers` need at their start. Both lists may have repeats. */
void pl_joins_find(PlJoins *joins, PlBlocks writers, PlBlocks readers);
/* These two answer for the readers, and for the blocks through which values reach them. */
bool pl_is_join(const PlJoins *joins, const PlBlock *block);
/* The nearest writer or join that dominates `block`, which may be `block` itself. */
PlBlock *pl_joins_source(const PlJoins *joins, const PlBlock *block);
