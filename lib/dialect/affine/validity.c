/* Which values may be the dimensions and the symbols of an affine op. */
#include "dialect/affine/hooks.h"
#include "dialect/memref/memref.h"
#include "dialect/tensor/tensor.h"
#include "support/vec.h"

/* Every symbol may be a dimension too. */
typedef enum Role { UNKNOWN, NEITHER, DIM, SYMBOL } Role;

/* A value has the role `best` if all that it depends on are symbols, and is a dimension if it
 * `passes_dims` and they are at least dimensions. */
typedef struct Question {
    const PlValue *value;
    /* The dependencies that remain: operands of the defining op, or else one other value. */
    uint32_t num_operands;
    const PlValue *other;
    Role best;
    bool passes_dims;
} Question;

enum { MAX_STEPS_WITHOUT_MEMO = 512 };

const PlRegion *pl_affine_scope(const PlBlock *block)
{
    while (block && block->region && block->region->op) {
        if (pl_op_has(block->region->op, PL_AFFINE_SCOPE))
            return block->region;
        block = block->region->op->block;
    }
    return NULL;
}

/* Whether `value` is defined directly in `scope`, or outside it. */
static bool is_fixed_in(const PlValue *value, const PlRegion *scope)
{
    const PlBlock *block = pl_value_block(value);
    if (!scope || !block)
        return false;
    return block->region == scope ||
           (!pl_op_has(scope->op, PL_ISOLATED) && !pl_value_is_inside(value, scope->op));
}

/* A size is a symbol if its memref or tensor is fixed, or if a symbol gave the memref its size. */
static Question ask_about_size(const PlOp *dim, const PlRegion *scope)
{
    Question question = {.value = pl_op_result(dim, 0), .best = NEITHER};
    const PlValue *memref = pl_op_operand(dim, 0);
    int64_t position;
    if (is_fixed_in(memref, scope)) {
        question.best = SYMBOL;
    } else if (dim->kind == PL_MEMREF_DIM && pl_value_int(pl_op_operand(dim, 1), &position)) {
        for (int casts = 0; casts < MAX_STEPS_WITHOUT_MEMO; casts++) {
            const PlOp *cast = pl_value_def_if(memref, PL_MEMREF_CAST);
            if (!cast)
                break;
            memref = pl_op_operand(cast, 0);
        }
        if (memref->is_argument || position < 0 || position >= memref->type->shape.len)
            return question;
        PlMixed size = pl_memref_stated_size(memref, (uint32_t)position);
        question.other = pl_mixed_is_known(size) ? NULL : size.value;
        question.best = pl_mixed_is_known(size) || size.value ? SYMBOL : NEITHER;
    }
    return question;
}

static Question ask(const PlValue *value, const PlRegion *scope, const PlMap *memo)
{
    Question question = {.value = value, .best = NEITHER};
    const PlOp *def = pl_value_def(value);
    Role known;
    if (value->type->kind != PL_TYPE_INDEX)
        return question;
    if (is_fixed_in(value, scope) || pl_value_constant(value)) {
        question.best = SYMBOL;
    } else if (!def) {
        question.best = pl_affine_loop_of(value) ? DIM : NEITHER;
    } else if (memo && (known = (Role)(uintptr_t)pl_map_get(memo, value))) {
        question.best = known;
    } else if ((def->kind == PL_MEMREF_DIM || def->kind == PL_TENSOR_DIM) &&
               def->num_operands == 2) {
        return ask_about_size(def, scope);
    } else if ((def->kind >= PL_AFFINE_APPLY && def->kind <= PL_AFFINE_LINEARIZE_INDEX) ||
               pl_op_is_speculatable(def)) {
        question.best = SYMBOL;
        question.num_operands = def->num_operands;
        question.passes_dims = def->kind == PL_AFFINE_APPLY ||
                               def->kind == PL_AFFINE_LINEARIZE_INDEX ||
                               def->kind == PL_AFFINE_DELINEARIZE_INDEX;
    }
    return question;
}

/* NULL once the question is settled. */
static const PlValue *next_dependency(Question *question)
{
    if (question->best == NEITHER)
        return NULL;
    if (question->num_operands)
        return pl_op_operand(pl_value_def(question->value), --question->num_operands);
    const PlValue *other = question->other;
    question->other = NULL;
    return other;
}

static void remember(PlMap *memo, const PlValue *value, Role role)
{
    if (memo)
        pl_map_set(memo, value, (void *)(uintptr_t)role);
}

static Role role_of(const PlValue *value, const PlRegion *scope, PlMap *memo)
{
    Question question = ask(value, scope, memo);
    if (!question.num_operands && !question.other)
        return question.best;
    PL_AUTO_VEC PL_VEC(Question) waiting = {0};
    for (size_t steps = 0; memo || steps < MAX_STEPS_WITHOUT_MEMO; steps++) {
        const PlValue *dependency = next_dependency(&question);
        if (dependency) {
            /* A value that turns out to depend on itself is nothing. */
            remember(memo, question.value, NEITHER);
            PL_VEC_PUSH(waiting, question);
            question = ask(dependency, scope, memo);
            continue;
        }
        Role role = question.best;
        if (!is_fixed_in(question.value, scope))
            remember(memo, question.value, role);
        if (!waiting.len)
            return role;
        question = PL_VEC_POP(waiting);
        if (role < question.best)
            question.best = question.passes_dims ? role : NEITHER;
    }
    return UNKNOWN;
}

bool pl_affine_is_symbol(const PlValue *value, const PlRegion *scope, PlMap *memo)
{
    return role_of(value, scope, memo) == SYMBOL;
}

bool pl_affine_is_dim(const PlValue *value, const PlRegion *scope, PlMap *memo)
{
    return role_of(value, scope, memo) >= DIM;
}

bool pl_affine_has_dim_as_symbol(PlApplied applied, const PlRegion *scope, PlMap *memo)
{
    for (uint32_t i = applied.map->num_dims; i < applied.operands.len; i++) {
        if (role_of(applied.operands.data[i], scope, memo) == DIM)
            return true;
    }
    return false;
}
