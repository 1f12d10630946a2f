/* --verify-diagnostics: matches diagnostics with `expected-error {{text}}` comments. */
#pragma once

#include "plumb/context.h"

typedef struct Expectations Expectations;

/* Takes over the context's diagnostics. With `only_expected`, unexpected ones are dropped. */
Expectations *expectations_start(PlContext *ctx, const PlSource *source, bool only_expected);
/* Reports what did not happen, returns the diagnostics and frees `self`. Fails on a mismatch. */
PlStatus expectations_finish(Expectations *self);
