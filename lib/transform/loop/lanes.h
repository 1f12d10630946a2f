/* Turning the body of a band into vector code, with one dimension of lanes for each loop. */
#pragma once

#include "plumb/loop_rewrites.h"

/* Why the body cannot become vector code, or is not worth it; else NULL. It ignores dependences. */
const char *pl_lanes_obstacle(PlOps band, const PlVectorizeOptions *options, int64_t used_lanes);

/* Makes `body_loop`, inside the loops of `variables`, do `shape` turns at once. Their steps are
 * still the old ones. Of a single row only the first `used_lanes` count, unless that is 0. */
void pl_lanes_rewrite(PlOp *body_loop, PlValues variables, PlInts shape, int64_t used_lanes);
