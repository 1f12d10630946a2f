/* --verify-diagnostics: matches diagnostics with the `expected-error {{text}}` comments of a
 * source. */
#pragma once

#include "plumb/context.h"

typedef struct Expectations Expectations;

/* Takes over the context's diagnostics. With `only_expected`, those that match nothing are dropped.
 */
Expectations *expectations_start(PlContext *ctx, const PlSource *source, bool only_expected);
/* Reports what did not happen, gives the diagnostics back, and frees `self`. Fails unless all
 * matched. */
PlStatus expectations_finish(Expectations *self);
