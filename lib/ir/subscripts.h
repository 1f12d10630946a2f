/* For `subscripts` hooks. */
#pragma once

#include "plumb/type.h"

/* The extents of an access to a vector, in scratch memory. A scalable size is PL_DYNAMIC. */
PlInts pl_vector_extents(PlType *vector);
