/* Loop nests as the optimiser sees them: a tree of loops whose leaves are assignments.
 *
 * A loop has no bounds. Each statement has a domain, the points at which it runs, and the tree says
 * only in which order. So moving, splitting or merging loops cannot change what runs, and the one
 * thing to check is pl_keeps_order(). Nodes are in scratch memory and do not change once they are
 * in a tree, so a plan that fails is simply dropped. */
#pragma once

#include "plumb/alias.h"
#include "transform/optimise/form.h"

/* What the cost model knows of the processor. Sizes are in bytes. */
typedef struct PlTuning {
    int64_t vector_bytes, registers, l1_bytes, l2_bytes;
    /* Lanes of loads and stores can be switched off at no cost. */
    bool has_masks;
    bool uses_threads;
    /* The runs of statements below which a nest is not worth changing. */
    double min_work;
    /* Loops with no more turns than this are short. */
    int64_t small_size;
    /* What LLVM is told of a loop that is in vectors already, and of a short one. */
    PlAttr *settled_hint, *short_hint;
} PlTuning;

typedef struct PlNode PlNode;
typedef PL_LIST(PlNode *) PlNodes;

#define PL_NODES(...) PL_LITERAL(PlNodes, PlNode *, __VA_ARGS__)

/* An array. No two of a nest overlap unless both are only read. */
typedef struct PlBuffer {
    PlValue *memref;
    PlType *element;
    uint32_t rank;
    PlForms sizes;
    /* Neighbours along the last dimension are neighbours in memory. */
    bool is_dense;
    /* Nothing outside the nest sees it, so pl_place_temporaries() decides on its storage. */
    bool is_temporary;
    /* An expanded scalar. Until it is placed, any of its dimensions may become the last. */
    bool is_expanded;
    /* It holds a copy, whose stores may spill over into the rest of a register tile. Those of
     * its sizes that are not 0 are set from the start. */
    bool is_padded;
    /* For a temporary: the subscripts of its first element; 0, or the power of two modulo which
     * the first subscript is taken; and the variable of the parallel loop whose turns each have
     * their own. */
    PlForms origin;
    int64_t period;
    const PlVar *home;
} PlBuffer;

typedef PL_LIST(PlBuffer *) PlBuffers;

typedef struct PlRef {
    PlBuffer *buffer;
    PlForms subscripts;
} PlRef;

typedef PL_LIST(PlRef) PlRefs;

/* How many vectors, or rows, ahead of a stream its elements are fetched. */
enum { PL_PREFETCH_DISTANCE = 6 };

typedef enum PlCalcKind { PL_CALC_LOAD, PL_CALC_INDEX, PL_CALC_OUTSIDE, PL_CALC_OP } PlCalcKind;

/* A scalar expression, which cannot trap. */
typedef struct PlCalc {
    PlCalcKind kind;
    PlType *type;
    /* What is loaded. An index has no buffer and one subscript. */
    PlRef ref;
    PlValue *outside;
    /* The op to copy, with other operands. */
    const PlOp *op;
    PL_LIST(const struct PlCalc *) operands;
} PlCalc;

/* `lanes * copies` consecutive turns of a loop that run together: the loops inside are shared, and
 * each statement runs for one copy after another, on a vector of lanes. */
typedef struct PlLockstep {
    int64_t lanes, copies;
    /* The loop has only the turns from `start`. Otherwise it goes from one group to the next, and
     * `start` is a variable of its own. */
    bool is_fixed;
    PlForm start;
    /* A first, partial vector brings the stores of the others to whole vectors' addresses. */
    bool aligns;
} PlLockstep;

struct PlNode {
    /* Where remarks point. */
    PlLoc source;

    /* A loop. `lockstep.lanes` is 0 for a plain one. */
    PlVar *var;
    PlNodes body;
    PlLockstep lockstep;
    bool is_parallel;
    /* Elements to start fetching as each turn begins, for each copy. They may be out of bounds. */
    PlRefs prefetches;
    /* Later steps leave it, and all that it holds, as it is. */
    bool is_settled;

    /* A statement, which has no `var`: target = value. */
    PlRef target;
    const PlCalc *value;
    PlForms domain;
    /* When it ran in the source, lexicographically: positions and loop variables in turn. Empty for
     * a copy that the optimiser adds. */
    PlForms time;
    /* It was under a condition in the source. */
    bool is_conditional;
};

/* A run of ops from one block. */
typedef struct PlNest {
    PlContext *ctx;
    const PlTuning *tuning;
    /* The bytes that the function can still spare for temporaries. */
    int64_t *stack_left;
    PlVarPool pool;
    PlOp *first, *last;
    PlNodes body;
    PlBuffers buffers;
    /* Values that later ops use, and the scalars in which the tree leaves them. */
    PlValues results;
    PlBuffers result_scalars;
    bool needs_arguments_apart;
    /* It has an affine.parallel; an innermost loop for which pl_reads_beside(). */
    bool asks_for_threads, is_stencil;
    /* Those in its bounds; and, if its data is small whenever some of them are, those. */
    PlVars parameters, sizes;
    /* What was done, to be reported if the plan is carried out. */
    PL_LIST(struct PlNote {
        PlLoc at;
        const char *text;
    }) notes;
} PlNest;

/* A node with the loops around it, outermost first, as far as a walk has seen them. */
typedef struct PlPlaced {
    PlNode *node;
    PlNodes loops;
} PlPlaced;

typedef PL_LIST(PlPlaced) PlPlacedList;

void pl_nest_note(PlNest *nest, const PlNode *at, const char *format, ...) PL_PRINTF(3);
PlBuffer *pl_temporary_create(PlNest *nest, PlType *element, uint32_t rank);

/* Expressions */

const PlCalc *pl_calc_load(PlRef ref);
void pl_calc_loads(const PlCalc *calc, PlRefs *loads);
bool pl_calc_uses(const PlCalc *calc, const PlVar *var);
/* Roughly the cycles that its ops take on a vector. */
int64_t pl_calc_cost(const PlCalc *calc);
/* Replaces each part for which `change` returns an expression, outermost parts first. Parts
 * that do not change are shared. */
typedef const PlCalc *PlCalcChange(void *data, const PlCalc *calc);
const PlCalc *pl_calc_map(const PlCalc *calc, PlCalcChange *change, void *data);

bool pl_ref_equal(PlRef a, PlRef b);
bool pl_refs_have(PlRefs refs, PlRef ref);

/* Spaced elements are close enough to be picked out of a few whole vectors. */
typedef enum PlStride { PL_INVARIANT, PL_CONTIGUOUS, PL_SPACED, PL_STRIDED } PlStride;

/* The reference `turns` values of `var` later. */
PlRef pl_ref_advanced(PlRef ref, PlVar *var, int64_t turns);
/* How a reference moves through memory with `var`, forwards or backwards. */
PlStride pl_ref_stride(PlRef ref, const PlVar *var);

/* Statements */

PlNode *pl_statement_create(const PlNode *like, PlRef target, const PlCalc *value);
/* The target, and then the loads. */
PlRefs pl_statement_refs(const PlNode *statement);
/* Whether it reads its own target. */
bool pl_statement_accumulates(const PlNode *statement);
/* How many of its widest numbers fit in a vector. */
int64_t pl_statement_lanes(const PlNest *nest, const PlNode *statement);
/* The first of the constraints that bounds `var` from below, or from above, with a factor of 1 and
 * using only parameters and `outer`. `bound` gets the least or the greatest value. */
bool pl_find_bound(PlForms domain, PlVar *var, PlVars outer, bool is_upper, PlForm *bound);
/* Roughly how many values `form` takes while the variables `fixed` stay. */
double pl_estimate_range(PlForms domain, PlForm form, PlVars fixed);

/* Trees. Those that return nodes leave out statements that never run, and empty loops. */

PlNode *pl_node_copy(const PlNode *node);
PlNode *pl_loop_create(PlVar *var, PlNodes body);
/* Copies of a loop that run in lockstep, from group to group or only from `start`. */
PlNode *pl_loop_sliding(const PlNode *loop, int64_t lanes, int64_t copies);
PlNode *pl_loop_fixed(const PlNode *loop, int64_t lanes, int64_t copies, PlForm start);
/* The constraints that keep a lockstep loop's variable within its group. */
PlForms pl_lockstep_window(const PlNode *loop);
PlNodes pl_nodes_of(PlNode *node);
/* `body` inside a loop for each variable, outermost first. */
PlNodes pl_nodes_wrap(PlVars vars, PlNodes body);
PlPlacedList pl_statements(PlNodes nodes);
/* Those of one statement after another. */
PlRefs pl_nodes_refs(PlNodes nodes);
PlVars pl_loop_vars(PlNodes loops);
/* Whether any part is. */
bool pl_nodes_are_settled(PlNodes nodes);
bool pl_holds_loop(const PlNode *loop);
/* Whether it reads neighbours along a row, which one load can serve for several turns. */
bool pl_reads_beside(const PlNode *loop);
/* Roughly how often a loop turns, a statement runs, and all those in `nodes`, for one value of
 * `outer`. */
double pl_estimate_turns(const PlNode *loop, PlVars outer);
double pl_estimate_runs(PlPlaced statement, PlVars outer);
double pl_estimate_work(PlNodes nodes, PlVars outer);

/* Puts what `change` returns, which may be NULL, in place of each statement. */
typedef PlNode *PlStatementChange(void *data, PlNode *statement);
PlNodes pl_nodes_map(PlNodes nodes, PlStatementChange *change, void *data);
/* Keeps the statements whose bits are set, counting from the lowest. */
PlNodes pl_nodes_select(PlNodes nodes, uint64_t members);
/* Puts `by` in place of `old`, which may be at any depth. */
PlNodes pl_nodes_replace(PlNodes nodes, const PlNode *old, PlNodes by);
PlNodes pl_nodes_restrict(PlNodes nodes, PlForms constraints);
/* The rest: one copy for each constraint, in which it is the first that fails. */
PlNodes pl_nodes_exclude(PlNodes nodes, PlForms constraints);
/* Substitutes in the statements only. */
PlNodes pl_nodes_substitute(PlNodes nodes, PlVar *var, PlForm by);
/* Changes the targets and loads. */
typedef PlRef PlRefChange(void *data, PlRef ref);
PlNodes pl_nodes_map_refs(PlNodes nodes, PlRefChange *change, void *data);
/* The constraints on `kept` and the parameters under which any of the statements runs. `each`,
 * unless NULL, gets those of one statement after another. */
PlForms pl_nodes_hull(PlNodes nodes, PlForms known, PlVars kept, PlForms *each);
