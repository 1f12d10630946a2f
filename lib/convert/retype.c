/* The ops that take any type, for conversions that change types. */
#include "dialect/arith/arith.h"
#include "dialect/cf/cf.h"
#include "dialect/func/func.h"
#include "dialect/scf/scf.h"
#include "plumb/convert.h"

static bool retype_switch(PlConverter *cv, PlOp *op, PlValues operands, PlBlocks successors,
                          const PlValues *arguments)
{
    PlTargets targets = {0};
    PlValues all = operands;
    PL_EACH (i, successors) {
        PL_PUSH(targets, (PlTarget){successors.data[i], arguments[i]});
        PL_EXTEND(all, arguments[i]);
    }
    PlTypes before = pl_op_operand_types(op), after = pl_value_types(all);
    if (operands.len != 1 || after.data[0] != before.data[0] || PL_LIST_EQ(before, after))
        return false;
    pl_build_switch(cv->builder, operands.data[0], pl_switch_values(op), targets);
    return true;
}

/* One select for each value that the type becomes. */
static bool retype_select(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *type = pl_op_result_type(op, 0);
    if (pl_convert_type(cv, type) == type || !pl_type_is_int(pl_op_operand_type(op, 0), 1))
        return false;
    uint32_t count = (operands.len - 1) / 2;
    PlValues parts = {0};
    for (uint32_t i = 1; i <= count; i++)
        PL_PUSH(parts, pl_build_select(cv->builder, operands.data[0], operands.data[i],
                                       operands.data[count + i]));
    return pl_convert_replace(cv, parts);
}

static const PlConvertPattern patterns[] = {
    {PL_ARITH_SELECT, .rewrite = retype_select},
    {PL_CF_BR, .rewrite_terminator = pl_retype_branch},
    {PL_CF_COND_BR, .rewrite_terminator = pl_retype_branch},
    {PL_CF_SWITCH, .rewrite_terminator = retype_switch},
    {PL_FUNC_CALL, .rewrite = pl_retype_op},
    {PL_FUNC_CALL_INDIRECT, .rewrite = pl_retype_op},
    {PL_FUNC_CONSTANT, .rewrite = pl_retype_op},
    {PL_FUNC_FUNC, .rewrite = pl_retype_function},
    {PL_FUNC_RETURN, .rewrite = pl_retype_op},
    {PL_SCF_CONDITION, .rewrite = pl_retype_op},
    {PL_SCF_EXECUTE_REGION, .rewrite = pl_retype_op},
    {PL_SCF_FOR, .rewrite = pl_retype_op},
    {PL_SCF_IF, .rewrite = pl_retype_op},
    {PL_SCF_INDEX_SWITCH, .rewrite = pl_retype_op},
    {PL_SCF_WHILE, .rewrite = pl_retype_op},
    {PL_SCF_YIELD, .rewrite = pl_retype_op},
};

const PlConvertSet pl_retype_patterns = {PL_PATTERNS(patterns)};
