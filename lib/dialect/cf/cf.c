/* The cf dialect's syntax, checks and builders. */
#include "dialect/cf/cf.h"

#include "dialect/syntax.h"
#include "ir/segments.h"
#include "plumb/text.h"
#include "support/lists.h"
#include "support/wide.h"

PlSpan pl_br_operands(const PlOp *op, uint32_t successor)
{
    return (PlSpan){0, op->num_operands};
}

/* The condition or the flag is operand group 0. */
static PlSpan passed_group(const PlOp *op, uint32_t index)
{
    return pl_op_field_span(op, &op->info->fields[PL_FIELD_OPERAND].data[index + 1]);
}

PlSpan pl_cond_br_operands(const PlOp *op, uint32_t successor)
{
    return passed_group(op, successor);
}

PlSpan pl_switch_operands(const PlOp *op, uint32_t successor)
{
    PlSpan span = passed_group(op, successor != 0);
    if (!successor || !span.len)
        return span;
    PlSpan within = pl_segment_span(pl_op_attr(op, "case_operand_segments"), successor - 1);
    return (PlSpan){span.start + within.start, within.len};
}

PlTargets pl_branch_targets(const PlOp *branch)
{
    PlTargets targets = PL_ZEROS(PlTargets, branch->num_successors);
    PL_EACH (i, targets)
        targets.data[i] =
            (PlTarget){pl_op_successor(branch, i), pl_op_successor_operands(branch, i)};
    return targets;
}

PlAttrs pl_switch_values(const PlOp *op)
{
    PlAttrs values = PL_ZEROS(PlAttrs, op->num_successors - 1);
    PlAttr *dense = pl_op_attr(op, "case_values");
    PL_EACH (i, values)
        values.data[i] = pl_dense_element(dense, i);
    return values;
}

uint32_t pl_switch_successor(const PlOp *op, PlAttr *flag)
{
    PlAttr *values = pl_op_attr(op, "case_values");
    for (uint32_t i = 1; i < op->num_successors; i++)
        if (pl_wide_eq(pl_dense_bits(values, i - 1), flag->bits))
            return i;
    return 0;
}

/* NULL for no values. */
static PlAttr *case_values_attr(PlType *type, PlAttrs values)
{
    return values.len ? pl_dense_attr_of(pl_vector_type(PL_INTS(values.len), type), values) : NULL;
}

void pl_cond_br_flow(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out)
{
    pl_flow_by_condition(constants, 0, 1, out);
}

void pl_switch_flow(const PlOp *op, const PlOp *from, PlAttr *const *constants, PlFlow *out)
{
    if (constants && pl_attr_is(constants[0], PL_ATTR_INT))
        PL_PUSH(out->targets, pl_switch_successor(op, constants[0]));
    else
        PL_EXTEND(out->targets, pl_iota(0, op->num_successors));
}

bool pl_is_known_branch(const PlOp *op)
{
    return op->info->def->successor_operands && pl_op_dialect(op) < PL_DIALECT_FIRST_USER;
}

void pl_branch_set_operands(PlOp *branch, PlTargets targets)
{
    PlFields groups = branch->info->fields[PL_FIELD_OPERAND];
    pl_op_set_field(branch, &groups.data[groups.len > 1], targets.data[0].operands);
    if (groups.len == 1)
        return;
    PlValues others = {0};
    PlInts sizes = {0};
    for (uint32_t i = 1; i < targets.len; i++) {
        PL_EXTEND(others, targets.data[i].operands);
        PL_PUSH(sizes, targets.data[i].operands.len);
    }
    pl_op_set_field(branch, &groups.data[2], others);
    PlAttr *old_sizes = pl_op_attr(branch, "case_operand_segments");
    if (old_sizes)
        pl_op_set_attr(branch, "case_operand_segments",
                       pl_dense_array_attr(old_sizes->type, sizes));
}

/* Checks */

PlStatus pl_verify_branch_weights(const PlOp *op)
{
    PlAttr *weights = pl_op_attr(op, "branch_weights");
    if (!weights || !weights->ints.len)
        return PL_OK;
    if (weights->ints.len != op->num_successors)
        return pl_op_error(op, "has %u branch weights for %u successors", weights->ints.len,
                           op->num_successors);
    PL_EACH (i, weights->ints)
        if (weights->ints.data[i])
            return PL_OK;
    return pl_op_error(op, "needs a branch weight that is not zero");
}

PlStatus pl_verify_switch(const PlOp *op)
{
    uint32_t num_cases = op->num_successors - 1;
    PlAttr *values = pl_op_attr(op, "case_values");
    PlType *type = pl_op_operand_type(op, 0);
    if (values && (values->kind != PL_ATTR_DENSE || values->type->element != type))
        return pl_op_error(op, "needs dense case values of the flag's type, %s",
                           pl_type_text(type));
    int64_t num_values = values ? pl_shape_count(values->type->shape) : 0;
    if (num_values != num_cases)
        return pl_op_error(op, "has %lld case values for %u case destinations",
                           (long long)num_values, num_cases);
    PlInts sizes = pl_op_attr(op, "case_operand_segments")->ints;
    int64_t total = 0;
    PL_EACH (i, sizes)
        total += sizes.data[i] < 0 ? UINT32_MAX : sizes.data[i];
    if (sizes.len != num_cases || total != passed_group(op, 1).len)
        return pl_op_error(op, "needs 'case_operand_segments' to share its case operands out "
                               "among its cases");
    return pl_verify_branch_weights(op);
}

/* Syntax */

/* Returns how many operands the successor has in `count`. */
static PlStatus parse_target(PlParser *parser, PlOpState *state, int64_t *count)
{
    PlOperandRefs refs = {0};
    PlTypes types = {0};
    PL_TRY(pl_parse(parser, ":"));
    PL_TRY(pl_parse_successor_with_operands(parser, state, &refs, &types));
    *count = refs.len;
    return pl_resolve_each(parser, state, refs, types);
}

/* Any integer that has the bits for it will do, whether it is written signed or unsigned. */
static PlStatus parse_case_value(PlParser *parser, PlType *type, PlAttr **value)
{
    if (!pl_parser_sees(parser, PL_NEXT_INTEGER))
        return pl_parser_error(parser, "expected the integer of a case");
    PL_TRY(pl_parse_attr(parser, pl_int_type(type->ctx, PL_MAX(type->width, 64)), value));
    *value = pl_bits_attr(type, pl_wide_resize((*value)->bits, type->width, true));
    return PL_OK;
}

PlStatus pl_parse_switch_cases(PlParser *parser, PlOpState *state, bool any)
{
    PlType *type = state->operands.data[0]->type;
    if (type->kind != PL_TYPE_INT)
        return pl_parser_error_at(parser, state->loc, "the flag must be an integer");
    uint32_t first_case_operand = state->operands.len;
    PlAttrs values = {0};
    PlInts sizes = {0};
    for (; any; any = pl_accept(parser, ",")) {
        PlAttr *value = NULL;
        int64_t size;
        PL_TRY(parse_case_value(parser, type, &value));
        PL_TRY(parse_target(parser, state, &size));
        PL_PUSH(values, value);
        PL_PUSH(sizes, size);
    }
    if (values.len)
        pl_state_set_attr(state, "case_values", case_values_attr(type, values));
    pl_state_set_attr(state, "case_operand_segments",
                      pl_dense_array_attr(pl_int_type(type->ctx, 32), sizes));
    PL_EXTEND(state->segments,
              PL_INTS(1, first_case_operand - 1, state->operands.len - first_case_operand));
    return PL_OK;
}

/* operand ':' type ',' '[' 'default' ':' target (',' integer ':' target)* ']' dict? */
static PlStatus parse_switch(PlParser *parser, PlOpState *state)
{
    int64_t unused_count;
    PL_TRY(pl_parse_typed_operand(parser, state));
    PL_TRY(pl_parse(parser, ","));
    PL_TRY(pl_parse(parser, "["));
    PL_TRY(pl_parse(parser, "default"));
    PL_TRY(parse_target(parser, state, &unused_count));
    PL_TRY(pl_parse_switch_cases(parser, state, pl_accept(parser, ",")));
    PL_TRY(pl_parse(parser, "]"));
    return pl_parse_attrs(parser, state);
}

static void print_switch(PlPrinter *printer, const PlOp *op)
{
    PlTargets targets = pl_branch_targets(op);
    PlAttrs values = pl_switch_values(op);
    pl_print_typed_operand(printer, pl_op_operand(op, 0));
    PL_EACH (i, targets) {
        pl_print(printer, i ? "," : ", [");
        pl_print_newline(printer, 2);
        if (i)
            pl_wide_print(pl_printer_buffer(printer), values.data[i - 1]->bits, false);
        pl_print(printer, i ? ": " : "default: ");
        pl_print_successor(printer, targets.data[i].block, targets.data[i].operands);
    }
    if (values.len)
        pl_print_newline(printer, 0);
    pl_print(printer, "]");
    pl_print_attrs(printer, op, "case_values,case_operand_segments");
}

/* Builders */

PlOp *pl_build_br(PlBuilder *builder, PlBlock *block, PlValues operands)
{
    return PL_BUILD(builder, PL_CF_BR, .operands = operands, .successors = PL_BLOCKS(block));
}

PlOp *pl_build_cond_br(PlBuilder *builder, PlValue *condition, PlTarget if_true, PlTarget if_false)
{
    PlValues operands = PL_VALUES(condition);
    PL_EXTEND(operands, if_true.operands);
    PL_EXTEND(operands, if_false.operands);
    return PL_BUILD(builder, PL_CF_COND_BR, .operands = operands,
                    .segments = PL_INTS(1, if_true.operands.len, if_false.operands.len),
                    .successors = PL_BLOCKS(if_true.block, if_false.block));
}

PlOp *pl_build_switch(PlBuilder *builder, PlValue *flag, PlAttrs values, PlTargets targets)
{
    PlValues operands = PL_VALUES(flag);
    PlBlocks blocks = {0};
    PlInts sizes = {0};
    PL_EACH (i, targets) {
        PL_EXTEND(operands, targets.data[i].operands);
        PL_PUSH(blocks, targets.data[i].block);
        if (i)
            PL_PUSH(sizes, targets.data[i].operands.len);
    }
    uint32_t num_default = targets.data[0].operands.len;
    return PL_BUILD(builder, PL_CF_SWITCH, .operands = operands, .successors = blocks,
                    .segments = PL_INTS(1, num_default, operands.len - 1 - num_default),
                    .props = PL_ATTRS(case_values_attr(flag->type, values),
                                      pl_dense_array_attr(pl_int_type(builder->ctx, 32), sizes)));
}

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/cf/ops.def"
#undef PL_OP
};

const PlDialectDef pl_cf_dialect = {
    .name = "cf",
    .id = PL_DIALECT_CF,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .canonical_patterns = (const PlPatternSet *const[]){&pl_cf_patterns, NULL},
};
