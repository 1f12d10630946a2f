/* Text for a POSIX shell. */
#pragma once

#include "plumb/memory.h"

/* Appends `word` so that a shell reads it as that one word, in quotes only if it needs them. */
void pl_shell_quote(PlBuf *out, PlStr word);
