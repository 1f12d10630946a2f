#pragma once

#include "plumb/ir.h"

/* Where segment `index` lies, given a dense array of their sizes. Amortised constant time. */
PlSpan pl_segment_span(PlAttr *sizes, uint32_t index);
