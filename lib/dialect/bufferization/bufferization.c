/* The bufferization dialect's table and hooks. */
#include "dialect/bufferization/bufferization.h"

#include "dialect/arith/arith.h"
#include "dialect/shaped.h"
#include "plumb/parser.h"
#include "plumb/printer.h"
#include "plumb/text.h"

/* operand `in` `restrict`? `writable`? operand attrs `:` function-type */
static PlStatus parse_materialize(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = PL_ZEROS(PlOperandRefs, 2);
    PlType *type;
    PL_TRY(pl_parse_operand(parser, &refs.data[0]));
    PL_TRY(pl_parse(parser, "in"));
    if (pl_accept(parser, "restrict"))
        pl_state_set_attr(state, "restrict", pl_unit_attr(state->info->ctx));
    if (pl_accept(parser, "writable"))
        pl_state_set_attr(state, "writable", pl_unit_attr(state->info->ctx));
    PL_TRY(pl_parse_operand(parser, &refs.data[1]));
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse_colon_type(parser, &type));
    if (type->kind != PL_TYPE_FUNCTION)
        return pl_parser_error_at(parser, state->loc, "expected a function type");
    PL_EXTEND(state->results, type->results);
    return pl_resolve_each(parser, state, refs, type->inputs);
}

static void print_materialize(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_value(printer, pl_op_operand(op, 0));
    pl_print(printer, pl_op_attr(op, "restrict") ? " in restrict " : " in ");
    pl_print(printer, pl_op_attr(op, "writable") ? "writable " : "");
    pl_print_value(printer, pl_op_operand(op, 1));
    pl_print_attrs(printer, op, "restrict,writable");
    pl_print(printer, " : ");
    pl_print_function_type(printer, pl_op_operand_types(op), pl_op_result_types(op));
}

static PlStatus verify_alloc_tensor(const PlOp *op)
{
    uint32_t given = pl_op_group_span(op, "dynamic_sizes").len;
    if (pl_op_named_operand(op, "copy"))
        return given ? pl_op_error(op, "takes no sizes when it copies a tensor") : PL_OK;
    if (pl_op_result_type(op, 0)->kind != PL_TYPE_TENSOR)
        return pl_op_error(op, "result must be ranked unless it is a copy");
    return pl_verify_dynamic_sizes(op, given);
}

static PlStatus verify_alike(const PlOp *op, PlType *a, PlType *b)
{
    if (a->element != b->element || !pl_shapes_compatible(a, b))
        return pl_op_error(op, "%s and %s must agree in shape and element type", pl_type_text(a),
                           pl_type_text(b));
    return PL_OK;
}

static PlStatus verify_same_array(const PlOp *op)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    if (pl_type_is_ranked(from) != pl_type_is_ranked(to) || !PL_LIST_EQ(from->shape, to->shape))
        return pl_op_error(op, "%s and %s must have one shape", pl_type_text(from),
                           pl_type_text(to));
    return verify_alike(op, from, to);
}

static PlStatus verify_materialize(const PlOp *op)
{
    PlType *source = pl_op_operand_type(op, 0), *dest = pl_op_operand_type(op, 1);
    if (pl_type_is_ranked(source) != pl_type_is_ranked(dest))
        return pl_op_error(op, "source and destination must both be ranked, or neither");
    PL_TRY(verify_alike(op, source, dest));
    if (pl_type_is_memref(dest))
        return op->num_results || !pl_op_attr(op, "writable")
                   ? pl_op_error(op, "with a memref it must say 'writable' and have no result")
                   : PL_OK;
    if (pl_op_attr(op, "restrict") || pl_op_attr(op, "writable"))
        return pl_op_error(op, "'restrict' and 'writable' are only for a memref");
    if (!op->num_results || pl_op_result_type(op, 0) != dest)
        return pl_op_error(op, "needs a result of the destination's type");
    return PL_OK;
}

static PlStatus verify_dealloc(const PlOp *op)
{
    if (pl_op_group_span(op, "memrefs").len != pl_op_group_span(op, "conditions").len)
        return pl_op_error(op, "needs one condition for each memref");
    if (pl_op_group_span(op, "retained").len != op->num_results)
        return pl_op_error(op, "needs one result for each retained memref");
    return PL_OK;
}

/* Right after the buffer is made, nothing can have written to it. */
static bool fold_to_tensor(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    const PlOp *def = pl_value_def_if(pl_op_operand(op, 0), PL_BUFFERIZATION_TO_BUFFER);
    return def && def->next == op && pl_fold_to_same_type(op, pl_op_operand(def, 0), results);
}

static PlType *flag_for(PlType *other)
{
    return pl_int_type(other->ctx, 1);
}

static const PlConstraint constraints[] = {{"flag", "i1", .derive = flag_for}, {0}};

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/bufferization/ops.def"
#undef PL_OP
};

const PlDialectDef pl_bufferization_dialect = {
    .name = "bufferization",
    .id = PL_DIALECT_BUFFERIZATION,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .constraints = constraints,
    .build_constant = pl_arith_build_constant,
};
