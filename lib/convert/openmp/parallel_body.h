/* The form of a parallel loop between its two passes: a private function `(begin, end, ...)` that
 * runs the turns in [begin, end), and one call of it with all the turns. That is a serial program
 * still. The function has these attributes. */
#pragma once

/* How many turns repay starting the threads. */
#define PL_PARALLEL_MIN_TURNS "plumb.parallel_min_turns"
/* Present if some turns may take much longer than others. */
#define PL_PARALLEL_UNEVEN "plumb.parallel_uneven"
