/* The bufferizer's insides.
 *
 * A backward walk finds the op at which each tensor dies. A forward walk then counts the live
 * tensors that share each allocation. A tensor that dies and is alone in its storage may be written
 * in place or handed to a new owner, and storage is freed when its count reaches zero. */
#pragma once

#include "dialect/memref/memref.h"
#include "plumb/bufferize.h"
#include "support/vec.h"

typedef enum PlRights {
    PL_READ_ONLY,
    /* Threads share it, so each may write only to the slice that it inserts. */
    PL_SHARED,
    PL_WRITABLE,
} PlRights;

typedef struct PlStorage {
    /* What to free; NULL if that is for someone else to do. */
    PlValue *allocation;
    PlRights rights;
    /* How many live tensors and lent slices refer to it. */
    uint32_t count;
    /* The storage of which this is a slice: lent until it is inserted back, or only to read. */
    struct PlStorage *lender;
} PlStorage;

/* A tensor value, or a temporary that lasts for one op. */
typedef struct PlTensor {
    PlType *type;
    /* A memref of the same shape. Constants and undefined tensors have none until they are read. */
    PlValue *buffer;
    PlAttr *constant;
    PlMixedList undefined_sizes;
    /* NULL for memory that outlives the function. */
    PlStorage *storage;
    /* The buffer is row-major from the start of its memory, which an unranked type cannot say. */
    bool is_dense;
    /* It counts towards its storage on the path being walked. */
    bool is_held;

    /* For the op being rewritten: how often it uses the tensor, and whether nothing else will. */
    uint32_t uses_here;
    bool dies_here;

    /* From liveness.c */
    PlValue *value;
    /* The first tensor in a chain of updates that leads to this one, and so has its shape. */
    struct PlTensor *origin;
    /* How many regions that may run repeatedly are around its definition. */
    uint32_t depth;
    bool is_read, is_live;
    /* It is a slice that can be updated inside its source, because of where it is inserted. */
    bool may_be_lent;
    /* While walking backward: its last use, as long as no other has been met. */
    const PlUse *only_use;
    /* The last alternative that was found to read it. */
    const PlBlock *read_in;
} PlTensor;

typedef PL_LIST(PlTensor *) PlTensors;

typedef struct PlTensorLink {
    PlTensor *tensor;
    /* In a list of those that die at an op: its regions use the tensor. */
    bool is_used_inside;
    struct PlTensorLink *next;
} PlTensorLink;

#define PL_EACH_LINK(link, list) for (const PlTensorLink *link = (list); link; link = link->next)

/* NULL is the empty one. */
typedef const struct PlSetNode PlTensorSet;

typedef struct PlBlockFacts {
    /* In a region of several blocks: its tensors that are live at the block's start and end. */
    PlTensorSet *live_in, *live_out;
    /* The tensors of the blocks that dominate it have lower numbers than this, and its own none. */
    uint32_t first_number;
    /* For an alternative: the tensors that it reads and that die at the op around it. */
    PlTensorLink *last_reads;
} PlBlockFacts;

typedef struct PlBufferizer PlBufferizer;

typedef enum PlRegionUse {
    /* They may run any number of times, so what they use from outside stays as it is. */
    PL_REPEATED_REGIONS,
    /* Exactly one of them runs, once. */
    PL_ALTERNATIVE_REGIONS,
    /* What they use counts as an operand of the op, and they are not entered. */
    PL_OPAQUE_REGIONS,
} PlRegionUse;

/* How one kind of op is bufferized. */
typedef struct PlBufferizeRow {
    PlOpKind kind;
    /* Gives each tensor result a buffer. The builder stands before the op. Returns whether the op
     * has been replaced, and is to be erased. */
    bool (*rewrite)(PlBufferizer *b, PlOp *op);
    /* The tensor of which a result is an update, or NULL. Its regions have been surveyed. */
    PlTensor *(*updated)(PlBufferizer *b, const PlOp *op, uint32_t result);
    /* Whether this op of the kind can be bufferized, if not all can. */
    bool (*accepts)(const PlOp *op);
    PlRegionUse regions;
    /* It needs no elements, so it keeps no tensor alive. */
    bool reads_only_shapes;
} PlBufferizeRow;

/* Each list ends with a row that has no `rewrite`. */
extern const PlBufferizeRow pl_view_rows[], pl_element_rows[], pl_control_rows[],
    pl_boundary_rows[];
extern const PlBufferizeRow pl_elementwise_row, pl_structured_row;
/* For an op that keeps its tensors; one that has none but whose regions may; and one that hands
 * its operands over to its regions, and what they yield to its results. */
extern const PlBufferizeRow pl_kept_row, pl_container_row, pl_flow_row;

/* A buffer that the program sees as a memref, and the op that is the last to use that. */
typedef struct PlLateFree {
    PlOp *after;
    PlValue *buffer;
} PlLateFree;

/* A memref.get_global that has no name yet. */
typedef struct PlGlobalRead {
    PlOp *op;
    PlAttr *constant;
} PlGlobalRead;

/* What is kept about a function between the steps of the pass, which run on many at once. */
typedef struct PlFunctionJob {
    PlOp *function;
    bool has_tensors;
    PL_VEC(PlGlobalRead) global_reads;
} PlFunctionJob;

/* Lasts for one function. */
struct PlBufferizer {
    const PlBufferizeOptions *options;
    PlFunctionJob *job;
    PlBuilder builder;
    PlArena arena;
    PlIdLimits limits;
    /* By the ids of values, ops and blocks. An op in an opaque region has no row. */
    PlTensor **tensors;
    const PlBufferizeRow **rows;
    PlTensorLink **dying;
    PlBlockFacts *blocks;
    /* The tensors that sets may hold, by number. */
    PL_VEC(PlTensor *) numbered;
    /* The tensors whose `is_held` has flipped, so that another path can start from earlier. */
    PL_VEC(PlTensor *) flips;
    PL_VEC(PlTensor *) temporaries;
    PL_VEC(PlOp *) replaced;
    PL_VEC(PlLateFree) late_frees;
};

/* pass.c */

const PlBufferizeRow *pl_choose_row(const PlBufferizeOptions *options, const PlOp *op);
/* Zeroed memory that lasts until the function is done. */
void *pl_function_memory(PlBufferizer *b, size_t count, size_t size);

/* sets.c. The first two return `set` itself if they add nothing to it. */

PlTensorSet *pl_tensor_set_with(PlBufferizer *b, PlTensorSet *set, uint32_t number);
/* Adds the members of `more` whose numbers are below `limit`. */
PlTensorSet *pl_tensor_set_join(PlBufferizer *b, PlTensorSet *set, PlTensorSet *more,
                                uint32_t limit);
/* The members of `set` that `other` lacks, in scratch memory. */
PlTensors pl_tensor_set_less(const PlBufferizer *b, PlTensorSet *set, PlTensorSet *other);

/* liveness.c */

void pl_find_deaths(PlBufferizer *b);
typedef PL_LIST(PlUse *) PlUses;
/* The uses of tensors that count as the op's operands. */
PlUses pl_tensor_uses(PlBufferizer *b, const PlOp *op);

/* NULL unless `value` was a tensor at first. */
static inline PlTensor *pl_tensor_of(const PlBufferizer *b, const PlValue *value)
{
    return value->id < b->limits.values ? b->tensors[value->id] : NULL;
}

static inline PlTensor *pl_operand_tensor(const PlBufferizer *b, const PlOp *op, uint32_t index)
{
    return pl_tensor_of(b, pl_op_operand(op, index));
}

static inline PlTensor *pl_result_tensor(const PlBufferizer *b, const PlOp *op, uint32_t index)
{
    return pl_tensor_of(b, pl_op_result(op, index));
}

/* storage.c: who holds what. Ops go to the bufferizer's builder. */

void pl_hold(PlBufferizer *b, PlTensor *tensor);
/* Both do nothing to a tensor that is not held. The first frees storage that is left unused. */
void pl_release(PlBufferizer *b, PlTensor *tensor);
void pl_forget(PlBufferizer *b, PlTensor *tensor);
/* Undoes all holds and releases since `b->flips.len` was `mark`. */
void pl_rewind_holds(PlBufferizer *b, size_t mark);

PlStorage *pl_new_storage(PlBufferizer *b, PlStorage fields);
/* These give a tensor its buffer: in some storage; a view of another's; a new allocation. */
void pl_define(PlBufferizer *b, PlTensor *tensor, PlValue *buffer, PlStorage *storage);
void pl_define_view(PlBufferizer *b, PlTensor *tensor, PlValue *buffer, const PlTensor *source);
void pl_define_owned(PlBufferizer *b, PlTensor *tensor, PlValue *buffer);
void pl_define_as(PlBufferizer *b, PlTensor *tensor, const PlTensor *source);
void pl_define_undefined(PlBufferizer *b, PlTensor *tensor, PlMixedList sizes);

static inline bool pl_is_undefined(const PlTensor *tensor)
{
    return !tensor->buffer && !tensor->constant;
}

/* Whether the current op may write to the tensor, if it uses it `uses` times in harmless ways. */
bool pl_is_exclusive(const PlBufferizer *b, const PlTensor *tensor, uint32_t uses);
/* Whether its buffer is a whole allocation of the function's, as pl_bufferized_type() has it. */
bool pl_is_owned(const PlTensor *tensor);

/* These return the tensor given or a temporary, with a buffer. */
PlTensor *pl_new_temporary(PlBufferizer *b, PlType *type, PlValue *allocation);
PlTensor *pl_fresh(PlBufferizer *b, PlType *type, PlMixedList sizes);
/* The shape of `like`, with undefined elements of another type. */
PlTensor *pl_fresh_like(PlBufferizer *b, PlTensor *like, PlType *element);
PlTensor *pl_copied(PlBufferizer *b, PlTensor *tensor);
PlTensor *pl_readable(PlBufferizer *b, PlTensor *tensor);
/* With the identity layout, in the default memory space. */
PlTensor *pl_dense(PlBufferizer *b, PlTensor *tensor);
/* The next two account for one of the current op's uses of the tensor. */
PlTensor *pl_writable(PlBufferizer *b, PlTensor *tensor, bool keeps_elements);
/* An allocation with the tensor's elements, which whoever receives it must free. */
PlValue *pl_hand_over(PlBufferizer *b, PlTensor *tensor);

PlMixedList pl_sizes_of(PlBufferizer *b, PlTensor *tensor);
void pl_copy_into(PlBufferizer *b, PlTensor *source, PlValue *target);

/* constants.c */

/* The element that a constant repeats, or NULL. */
PlValue *pl_build_splat_element(PlBufferizer *b, const PlTensor *tensor);
/* A memref of a constant. It is valid once pl_add_globals() has run. */
PlValue *pl_build_global_read(PlBufferizer *b, PlAttr *constant);
void pl_add_globals(const PlFunctionJob *jobs, size_t count, int64_t alignment);

/* control.c */

/* Rewrites a region. Each tensor that leaves one of its blocks is handed over. The caller defines
 * the entry's arguments, or else they are taken to have been handed over. */
void pl_bufferize_region(PlBufferizer *b, PlRegion *region);
/* Retypes the tensors among `values` as allocations that have been handed over. */
void pl_receive(PlBufferizer *b, PlValues values);

/* boundaries.c */

/* Gives a tensor that stays one a buffer to read. */
void pl_borrow(PlBufferizer *b, PlTensor *tensor);

/* views.c */

/* A tensor.insert_slice or its parallel form, from `source` into the buffer `target`. */
void pl_insert_part(PlBufferizer *b, const PlOp *op, PlTensor *source, PlValue *target);
/* Whether `source` is the slice that the insertion `op` would put it in. */
bool pl_is_in_position(PlBufferizer *b, const PlOp *op, const PlTensor *source);
/* The `updated` hook of an op that puts its first operand into its second. */
PlTensor *pl_second_operand(PlBufferizer *b, const PlOp *op, uint32_t result);
