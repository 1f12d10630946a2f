/* Loops, and the jumps out of them.
 *
 * A jump writes its kind to a slot, and what would follow it runs only while that slot is clear. */
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "tvmscript/translate.h"

/* Jumps */

static PlValue *jump_slot(Translator *t)
{
    if (!t->function->jump) {
        PlBuilder entry = pl_tvm_builder_at_entry(t);
        PlType *type = pl_int_type(t->ctx, 8);
        t->function->jump = pl_tvm_slot(&entry, type);
        pl_build_store(&entry, pl_build_int(&entry, type, JUMP_NONE), t->function->jump,
                       (PlValues){0});
    }
    return t->function->jump;
}

static void set_jump(Translator *t, Jump jump)
{
    PlValue *slot = jump_slot(t);
    pl_build_store(&t->builder, pl_build_int(&t->builder, slot->type->element, jump), slot,
                   (PlValues){0});
}

static PlValue *is_jumping(Translator *t, Jump jump)
{
    PlValue *current = pl_build_load(&t->builder, jump_slot(t), (PlValues){0});
    return pl_build_cmpi(&t->builder, PL_CMPI_EQ, current,
                         pl_build_int(&t->builder, current->type, jump));
}

PlValue *pl_tvm_is_running(Translator *t)
{
    return is_jumping(t, JUMP_NONE);
}

/* Ends a jump of this kind, if there may be one. */
static void land(Translator *t, Jump jump)
{
    if (!(t->jumps & 1U << jump))
        return;
    t->jumps &= ~(1U << jump);
    PlOp *choice = pl_build_scf_if(&t->builder, is_jumping(t, jump), (PlTypes){0}, false);
    PlBuilder outside = t->builder;
    t->builder = pl_builder_inside(&outside, choice, 0);
    set_jump(t, JUMP_NONE);
    pl_build_scf_yield(&t->builder, (PlValues){0});
    t->builder = outside;
}

void pl_tvm_jump(Translator *t, Jump jump, Term result)
{
    Function *function = t->function;
    if (jump != JUMP_RETURN && !t->loops)
        FAIL(t, "this is in no loop");
    if (jump == JUMP_RETURN && result.kind != TERM_NONE) {
        function->result = function->result ?: pl_tvm_dtype_of(t, result);
        if (!function->result_slot) {
            PlBuilder entry = pl_tvm_builder_at_entry(t);
            function->result_slot = pl_tvm_slot(&entry, function->result);
        }
        pl_build_store(&t->builder, pl_tvm_cast(t, result, function->result), function->result_slot,
                       (PlValues){0});
    }
    set_jump(t, jump);
    t->jumps |= 1U << jump;
}

/* Ranges */

Term pl_tvm_range(Translator *t, const Arguments *args)
{
    static const char *const kinds[] = {"", "parallel", "vectorized", "unrolled"};
    pl_tvm_check_keywords(t, args, "start|stop|step|dtype|unroll");
    Term start = pl_tvm_optional(args, 0, "start"), stop = pl_tvm_optional(args, 1, "stop");
    Term step = pl_tvm_optional(args, 2, "step"),
         named = pl_tvm_optional(args, UINT32_MAX, "dtype");
    if (stop.kind == TERM_NONE) {
        stop = pl_tvm_required(t, args, 0, "start");
        start = (Term){0};
    }
    start = start.kind == TERM_NONE ? int_term(0) : start;
    if (named.kind != TERM_NONE) {
        PlType *dtype = pl_tvm_dtype(t, named);
        stop = value_term(pl_tvm_cast(t, stop, dtype), dtype);
    }
    Term range = {TERM_RANGE, .text = pl_str(kinds[args->data])};
    PL_EXTEND(range.items, TERMS(start, stop, step.kind == TERM_NONE ? int_term(1) : step));
    return range;
}

/* A tuple of ranges. An extent may be a pair of bounds. */
Term pl_tvm_grid(Translator *t, const Arguments *args)
{
    Term grid = {TERM_TUPLE};
    Terms extents =
        args->positional.len == 1 ? pl_tvm_members(args->positional.data[0]) : args->positional;
    PL_EACH (i, extents) {
        Arguments bounds = {args->call, args->callee, LOOP_SERIAL, pl_tvm_members(extents.data[i])};
        PL_PUSH(grid.items, pl_tvm_range(t, &bounds));
    }
    return grid;
}

/* Loops */

/* Returns the variable, with the builder in the loop. */
static Term open_loop(Translator *t, Term range)
{
    if (range.kind != TERM_RANGE)
        FAIL(t, "a loop needs a range, not %s", pl_tvm_describe(range));
    PlType *dtype = pl_tvm_promote(t, range.items.data[0], range.items.data[1]);
    int64_t step;
    if (dtype->kind != PL_TYPE_INT || pl_tvm_dtype_of(t, range.items.data[2])->kind != PL_TYPE_INT)
        FAIL(t, "the bounds and the step of a loop must be integers");
    if (pl_tvm_is_constant(range.items.data[2], &step) && step <= 0)
        FAIL(t, "the step of a loop must be positive");
    PlValue *bounds[3];
    for (int i = 0; i < 3; i++) {
        bounds[i] = pl_tvm_cast(t, range.items.data[i], dtype);
        if (is_signed(dtype))
            pl_tvm_without_overflow(t, bounds[i]);
    }
    pl_py_descend(&t->reader, t->builder.loc);
    PlOp *loop = pl_build_scf_for(&t->builder, bounds[0], bounds[1], bounds[2], (PlValues){0});
    if (!is_signed(dtype))
        pl_op_set_attr(loop, "unsignedCmp", pl_unit_attr(t->ctx));
    if (range.text.len)
        pl_op_set_attr(loop, PL_TIR_LOOP_KIND, pl_string_attr(t->ctx, range.text));
    t->builder = pl_builder_inside(&t->builder, loop, 0);
    pl_builder_set_before(&t->builder, pl_build_scf_yield(&t->builder, (PlValues){0}));
    return value_term(pl_block_arg(t->builder.block, 0), dtype);
}

/* Makes an scf.for into an scf.while that also stops at a jump. Leaves the builder after it. */
static void stop_at_jumps(Translator *t, PlOp *loop)
{
    PlBuilder *b = &t->builder;
    PlValue *lower = pl_op_operand(loop, PL_FOR_LOWER);
    pl_builder_set_before(b, loop);
    PlOp *made = pl_build_scf_while(b, PL_VALUES(lower), PL_TYPES(lower->type));
    pl_builder_set_end(b, pl_op_body(made, 0));
    PlValues variable = b->block->args;
    PlValue *has_turns = pl_build_cmpi(b, pl_scf_for_is_unsigned(loop) ? PL_CMPI_ULT : PL_CMPI_SLT,
                                       variable.data[0], pl_op_operand(loop, PL_FOR_UPPER));
    pl_build_scf_condition(b, pl_build_binary(b, PL_ARITH_ANDI, has_turns, pl_tvm_is_running(t)),
                           variable);
    pl_builder_set_end(b, pl_op_body(made, 1));
    variable = b->block->args;
    pl_builder_take_ops(b, pl_op_body(loop, 0), variable);
    pl_build_scf_yield(b, PL_VALUES(pl_build_binary(b, PL_ARITH_ADDI, variable.data[0],
                                                    pl_op_operand(loop, PL_FOR_STEP))));
    pl_op_erase(loop);
    pl_builder_set_after(b, made);
}

/* Translates a body at the builder. Afterwards `t->jumps` holds only those that leave it. */
static void translate_turn(Translator *t, Nodes body)
{
    struct Block *block = t->block;
    t->block = NULL;
    t->jumps = 0;
    t->loops++;
    pl_tvm_suite(t, body);
    t->loops--;
    t->block = block;
    land(t, JUMP_CONTINUE);
}

void pl_tvm_for(Translator *t, const Node *statement)
{
    Terms ranges = pl_tvm_members(pl_tvm_evaluate(t, statement->items.data[1]));
    uint32_t bindings = t->bindings.len, depth = t->reader.depth;
    unsigned earlier_jumps = t->jumps;
    Term variables = {TERM_TUPLE};
    PL_EACH (i, ranges)
        PL_PUSH(variables.items, open_loop(t, ranges.data[i]));
    if (!ranges.len)
        FAIL(t, "a loop needs a range");
    pl_tvm_bind_target(t, statement->items.data[0],
                       ranges.len == 1 ? variables.items.data[0] : variables);
    translate_turn(t, statement->body);
    PL_EACH (i, ranges) {
        PlOp *loop = pl_block_parent(t->builder.block);
        pl_builder_set_after(&t->builder, loop);
        if (t->jumps)
            stop_at_jumps(t, loop);
        /* A `break` leaves only the innermost loop of a grid. */
        land(t, JUMP_BREAK);
    }
    t->jumps |= earlier_jumps;
    t->reader.depth = depth;
    pl_tvm_unbind(t, bindings);
}

void pl_tvm_while(Translator *t, const Node *statement)
{
    PlBuilder outside = t->builder, *b = &t->builder;
    unsigned earlier_jumps = t->jumps;
    PlOp *loop = pl_build_scf_while(b, (PlValues){0}, (PlTypes){0});
    pl_builder_set_end(b, pl_op_body(loop, 1));
    pl_builder_set_before(b, pl_build_scf_yield(b, (PlValues){0}));
    translate_turn(t, statement->body);

    pl_builder_set_end(b, pl_op_body(loop, 0));
    PlType *flag = pl_int_type(t->ctx, 1);
    /* After a jump the condition is not evaluated again. */
    PlOp *guard = t->jumps ? pl_build_scf_if(b, pl_tvm_is_running(t), PL_TYPES(flag), true) : NULL;
    if (guard)
        pl_builder_set_end(b, pl_op_body(guard, 0));
    PlValue *condition = pl_tvm_condition(t, pl_tvm_evaluate(t, statement->items.data[0]));
    if (guard) {
        pl_build_scf_yield(b, PL_VALUES(condition));
        pl_builder_set_end(b, pl_op_body(guard, 1));
        pl_build_scf_yield(b, PL_VALUES(pl_build_int(b, flag, 0)));
        pl_builder_set_after(b, guard);
        condition = pl_op_result(guard, 0);
    }
    pl_build_scf_condition(b, condition, (PlValues){0});
    t->builder = outside;
    land(t, JUMP_BREAK);
    t->jumps |= earlier_jumps;
}
