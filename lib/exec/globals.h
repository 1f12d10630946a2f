/* The globals of a sanitized program, as arrays. */
#pragma once

#include "plumb/sanitize.h"

/* A memref type with the layout of a mutable global of numbers; otherwise NULL. Accepts NULL. */
PlType *pl_mutable_global_type(const PlOp *global);
/* A view of a global after a run, in scratch memory. False if there is none of that type. */
bool pl_jit_view_global(const PlJit *jit, PlStr name, PlType *type, PlArray *view);
