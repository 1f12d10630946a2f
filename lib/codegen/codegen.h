/* Native code for the JIT. */
#pragma once

#include "codegen/machine.h"
#include "support/vec.h"

/* Relocatable, position-independent ELF objects that may refer to each other. */
typedef PL_VEC(PlBuf) PlObjects;

/* Compiles a module that pl_module_lower() has lowered, on several threads if it is large. Calls of
 * the runtime's functions, such as printF32, stay undefined. So do those of libc, libm, libmvec and
 * libgcc_s. Free `objects` even after a failure. */
PlStatus pl_codegen_objects(const PlModule *module, const PlMachine *machine, PlObjects *objects);
void pl_objects_free(PlObjects *objects);
