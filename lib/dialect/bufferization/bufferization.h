/* The bufferization dialect: where tensors and memrefs meet. */
#pragma once

#include "dialect/op_table.h"

enum {
    PL_FIRST_OP(BUFFERIZATION),
#define PL_OP PL_OP_KIND
#include "dialect/bufferization/ops.def"
#undef PL_OP
};
