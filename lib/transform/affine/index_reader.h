/* Reads integer arithmetic as affine maps and sets, where that keeps its value. */
#pragma once

#include "dialect/affine/affine.h"

/* What the readings of one function share. A zeroed one is ready. */
typedef struct PlIndexReader {
    /* For pl_affine_is_symbol(). */
    PlMap roles;
    /* For an integer that is no index, an index that equals it wherever it is in scope. */
    PlMap indices;
} PlIndexReader;

void pl_index_reader_free(PlIndexReader *reader);

/* Each of these builds nothing, and has no map if the values are not affine where `at` is. The
 * operands may be integers of any width, until pl_reading_commit(). */

/* Only these may be read although they could wrap, as they must end up within a buffer. */
PlApplied pl_read_subscripts(PlIndexReader *reader, const PlOp *at, PlValues indices);
/* A map whose greatest result, or else whose least, is `value`. */
PlApplied pl_read_bound(PlIndexReader *reader, const PlOp *at, PlValue *value, bool is_lower);
/* A set, from a conjunction of comparisons. */
PlApplied pl_read_condition(PlIndexReader *reader, const PlOp *at, PlValue *condition);

/* Makes a reading canonical, and casts its operands to index where they are defined. */
PlApplied pl_reading_commit(PlIndexReader *reader, PlApplied reading);
