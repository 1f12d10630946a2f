/* Surviving LLVM's fatal errors, which would end the process. */
#pragma once

#include "plumb/memory.h"

/* Calls `task`. If LLVM gives up during it, appends the reason to `failure` and returns false. The
 * objects that LLVM was working on are then half-changed, so they must be left alone, and leak. */
bool pl_survive_llvm(void (*task)(void *data), void *data, PlBuf *failure);
