/* Edits that remove or simplify one op. */
#include "check/reduce_edits.h"

#include "dialect/affine/affine.h"
#include "dialect/cf/cf.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "dialect/scf/scf.h"

void pl_edit_erase(PlEditor *editor, PlOp *op)
{
    int depth = -1;
    for (const PlOp *outer = pl_op_parent(op); outer && depth < PL_ERASE_DEEPEST;
         outer = pl_op_parent(outer))
        depth++;
    bool is_wanted = depth == editor->variant || (depth >= 0 && editor->variant == PL_ERASE_ANY);
    if (is_wanted && !pl_op_has(op, PL_TERMINATOR) && pl_op_is_unused(op) && pl_edit_here(editor))
        pl_op_erase(op);
}

static bool has_constants(PlType *type)
{
    PlType *scalar = pl_type_scalar(type);
    return (pl_type_is_int_or_index(scalar) || scalar->kind == PL_TYPE_FLOAT) &&
           (type == scalar || (!pl_type_is_memref(type) && pl_type_has_static_shape(type)));
}

PlValue *pl_edit_constant(PlBuilder *builder, PlType *type, int64_t number)
{
    if (!has_constants(type))
        return NULL;
    PlType *scalar = pl_type_scalar(type);
    PlAttr *value =
        pl_splat_attr(type, scalar->kind == PL_TYPE_FLOAT ? pl_float_attr(scalar, (double)number)
                                                          : pl_int_attr(scalar, number));
    /* A tool that takes only the llvm dialect would refuse an arith.constant. */
    if (pl_op_is(pl_op_enclosing(builder->before, PL_FUNCTION), PL_LLVM_FUNC))
        return PL_BUILD_VALUE(builder, PL_LLVM_MLIR_CONSTANT, .results = PL_TYPES(type),
                              .props = PL_ATTRS(value));
    return pl_arith_build_constant(builder, value, type);
}

static PlValue *find_typed(PlValues values, PlType *type, bool from_end)
{
    PL_EACH (i, values) {
        PlValue *value = values.data[from_end ? values.len - 1 - i : i];
        if (value->type == type)
            return value;
    }
    return NULL;
}

/* NULL if there is none. */
static PlValue *substitute(PlOp *op, PlType *type, PlSubstitute how)
{
    PlOp *scope = pl_op_enclosing(op, PL_ISOLATED);
    PlBuilder builder = pl_builder_before(op);
    switch (how) {
    case PL_BY_FIRST_OPERAND:
    case PL_BY_LAST_OPERAND:
        return find_typed(pl_op_operands(op), type, how == PL_BY_LAST_OPERAND);
    case PL_BY_ARGUMENT:
        return pl_op_body(scope, 0) ? find_typed(pl_op_body(scope, 0)->args, type, true) : NULL;
    case PL_BY_NEW_ARGUMENT:
        return scope->kind == PL_FUNC_FUNC ? pl_edit_add_argument(scope, type) : NULL;
    default:
        return pl_edit_constant(&builder, type, how == PL_BY_ONE);
    }
}

/* Whether substitute() is worth a try, without building anything. */
static bool has_substitute(PlOp *op, PlType *type, PlSubstitute how)
{
    if (how < PL_BY_NEW_ARGUMENT)
        return substitute(op, type, how) != NULL;
    return !pl_op_has(op, PL_CONSTANT) && (how == PL_BY_NEW_ARGUMENT || has_constants(type));
}

void pl_edit_replace(PlEditor *editor, PlOp *op)
{
    if (pl_op_is_unused(op) || pl_op_has(op, PL_TERMINATOR))
        return;
    PlValues results = pl_op_results(op);
    PL_EACH (i, results)
        if (results.data[i]->uses && !has_substitute(op, results.data[i]->type, editor->variant))
            return;
    if (!pl_edit_here(editor))
        return;
    PL_EACH (i, results) {
        PlValue *result = results.data[i];
        PlValue *other = result->uses ? substitute(op, result->type, editor->variant) : NULL;
        if (other && other != result)
            pl_value_replace_uses(result, other);
    }
    if (pl_op_is_unused(op))
        pl_op_erase(op);
}

/* The nearest constant before `op` that is equal to it, or else the integer one below it. */
static PlValue *earlier_constant(const PlOp *op, bool is_below)
{
    PlAttr *own = pl_op_props(op)[0];
    if (is_below && (!pl_attr_is(own, PL_ATTR_INT) || own->value <= 0))
        return NULL;
    PlAttr *wanted = is_below ? pl_int_attr(own->type, own->value - 1) : own;
    int budget = 100;
    for (const PlOp *outer = op; !pl_op_has(outer, PL_ISOLATED); outer = pl_op_parent(outer))
        for (PlOp *other = outer->prev; other && budget-- > 0; other = other->prev)
            if (other->kind == op->kind && pl_op_props(other)[0] == wanted)
                return pl_op_result(other, 0);
    return NULL;
}

void pl_edit_share_constant(PlEditor *editor, PlOp *op)
{
    PlValue *other = pl_op_has(op, PL_CONSTANT) ? earlier_constant(op, editor->variant) : NULL;
    if (other && pl_edit_here(editor))
        pl_op_replace(op, PL_VALUES(other));
}

/* What an argument of the op's region is in the first turn, or with `skipped` in a later one. */
static PlValue *argument_value(PlOp *op, const PlValue *argument, int skipped)
{
    uint32_t from_end = pl_value_block(argument)->args.len - argument->index;
    bool is_for = op->kind == PL_SCF_FOR || op->kind == PL_AFFINE_FOR;
    bool is_carried = is_for ? argument->index > 0 : op->kind == PL_SCF_WHILE;
    if (is_carried && from_end <= op->num_operands &&
        pl_op_operand_type(op, op->num_operands - from_end) == argument->type)
        return pl_op_operand(op, op->num_operands - from_end);
    int64_t first = 0, step = 1;
    if (op->kind == PL_SCF_FOR && !skipped)
        return pl_op_operand(op, 0);
    if (op->kind == PL_AFFINE_FOR) {
        PlExpr *lower = pl_affine_map(op, PL_AFFINE_LOWER)->exprs.data[0];
        first = pl_expr_is_constant(lower) ? lower->value : 0;
        step = pl_affine_for_step(op);
    }
    PlBuilder builder = pl_builder_before(op);
    return pl_edit_constant(&builder, argument->type, pl_size_add(first, step * skipped));
}

/* Gives up half way if a value has no substitute, which leaves IR that is merely no simpler. */
static bool inline_block(PlOp *op, PlBlock *block, int skipped)
{
    PL_EACH (i, block->args) {
        PlValue *argument = block->args.data[i];
        PlValue *value = argument->uses ? argument_value(op, argument, skipped) : NULL;
        if (value)
            pl_value_replace_uses(argument, value);
        else if (argument->uses)
            return false;
    }
    PlOp *terminator = block->last && pl_op_has(block->last, PL_TERMINATOR) ? block->last : NULL;
    PlValues yielded = terminator ? pl_op_operands(terminator) : (PlValues){0};
    if (yielded.len > op->num_results)
        yielded = PL_SLICE(yielded, yielded.len - op->num_results, op->num_results);
    if (!pl_op_is_unused(op) && !PL_LIST_EQ(pl_value_types(yielded), pl_op_result_types(op)))
        return false;
    PL_EACH (i, yielded)
        pl_value_replace_uses(pl_op_result(op, i), yielded.data[i]);
    if (terminator)
        pl_op_erase(terminator);
    pl_block_splice(block, op->block, op);
    pl_op_erase(op);
    return true;
}

void pl_edit_inline_region(PlEditor *editor, PlOp *op)
{
    if (pl_op_has(op, PL_ISOLATED | PL_TERMINATOR) || (editor->variant && !pl_op_has(op, PL_LOOP)))
        return;
    PL_EACH_REGION (region, op)
        if (pl_region_has_one_block(region) && pl_edit_here(editor) &&
            inline_block(op, region->first, editor->variant))
            return;
}

void pl_edit_clear_region(PlEditor *editor, PlOp *op)
{
    PL_EACH_REGION (region, op) {
        if (!region->first || pl_op_has(op, PL_SYMBOL_TABLE) || !pl_edit_here(editor))
            continue;
        PlBlocks blocks = {0};
        PL_EACH_BLOCK (block, region)
            PL_PUSH(blocks, block);
        pl_blocks_erase(blocks);
    }
}

void pl_edit_drop_attribute(PlEditor *editor, PlOp *op)
{
    PlAttrs keys = op->attrs ? op->attrs->keys : (PlAttrs){0};
    PL_EACH (i, keys)
        if (pl_edit_here(editor))
            op->attrs = pl_dict_with(pl_op_context(op), op->attrs, keys.data[i]->text, NULL);
    PlFields props = op->info->fields[PL_FIELD_PROPERTY];
    PL_EACH (i, props) {
        const PlField *field = &props.data[i];
        PlAttr **prop = &pl_op_props(op)[i];
        /* Without its visibility, a callee would become one more function to check. */
        if ((field->arity == PL_OPTIONAL || field->default_value) &&
            *prop != field->default_value && !pl_str_is(field->name, "sym_visibility") &&
            pl_edit_here(editor))
            *prop = field->default_value;
    }
}

/* Replaces an operation by one of its operands, at the top or down the left. */
static PlExpr *simplify_expr(PlEditor *editor, PlExpr *expr)
{
    if (pl_expr_is_constant(expr))
        return expr;
    if (pl_expr_is_input(expr))
        return pl_edit_here(editor) ? pl_expr_constant(expr->ctx, 0) : expr;
    if (pl_edit_here(editor))
        return expr->lhs;
    if (pl_edit_here(editor))
        return expr->rhs;
    /* A long sum is as deep as it is long. */
    if (expr->size > PL_MAX_NESTING)
        return expr;
    return pl_expr_binary(expr->kind, simplify_expr(editor, expr->lhs), expr->rhs);
}

static PlAttr *simplify_system(PlEditor *editor, PlAttr *system, bool may_drop_results)
{
    struct PlAttrStorage fields = *system;
    fields.exprs = (PlExprs){0};
    fields.ints = (PlInts){0};
    PL_EACH (i, system->exprs) {
        bool has_other = fields.exprs.len || i + 1 < system->exprs.len;
        if (may_drop_results && has_other && pl_edit_here(editor))
            continue;
        PlExpr *expr = simplify_expr(editor, system->exprs.data[i]);
        PL_PUSH(fields.exprs, expr);
        if (system->ints.len)
            PL_PUSH(fields.ints, system->ints.data[i]);
    }
    return pl_attr_get(system->ctx, &fields);
}

void pl_edit_simplify_map(PlEditor *editor, PlOp *op)
{
    bool may_drop_results = !pl_affine_is_access(op) && op->kind != PL_AFFINE_PARALLEL;
    for (uint32_t i = 0; i < pl_affine_num_maps(op); i++) {
        PlApplied old = pl_affine_applied(op, i), simpler = {0};
        simpler.map = simplify_system(editor, old.map, may_drop_results);
        if (simpler.map == old.map)
            continue;
        PlInts kept = {0};
        simpler.map = pl_system_drop_unused(simpler.map, true, true, &kept);
        PL_EACH (j, kept)
            PL_PUSH(simpler.operands, old.operands.data[kept.data[j]]);
        pl_affine_set_applied(op, i, simpler);
    }
}

/* Whether control can leave the region from `start` without passing `avoided`. */
static bool reaches_exit(PlBlock *start, const PlBlock *avoided)
{
    PL_AUTO_MAP PlMap seen = {0};
    PlBlocks work = {0};
    pl_map_set(&seen, avoided, avoided);
    PL_PUSH(work, start);
    while (work.len) {
        PlBlock *block = work.data[--work.len];
        if (pl_map_get(&seen, block))
            continue;
        if (!block->last->num_successors)
            return true;
        pl_map_set(&seen, block, block);
        PL_EXTEND(work, pl_op_successors(block->last));
    }
    return false;
}

/* Both edits of branches act from the op that holds the blocks, as they may erase any of those. */

void pl_edit_take_branch(PlEditor *editor, PlOp *op)
{
    PL_EACH_REGION (region, op) {
        bool has_changed = false;
        PL_EACH_BLOCK (block, region) {
            PlOp *branch = block->last;
            if (!branch || branch->num_successors < 2 || !branch->info->def->successor_operands ||
                !pl_op_is_unused(branch) || !pl_edit_here(editor))
                continue;
            /* An endless loop would cost a test its whole time limit. */
            if (!reaches_exit(pl_op_successor(branch, editor->variant), block))
                continue;
            PlBuilder builder = pl_builder_before(branch);
            PL_BUILD(&builder, pl_op_dialect(branch) == PL_DIALECT_LLVM ? PL_LLVM_BR : PL_CF_BR,
                     .operands = pl_op_successor_operands(branch, editor->variant),
                     .successors = PL_BLOCKS(pl_op_successor(branch, editor->variant)));
            pl_op_erase(branch);
            has_changed = true;
        }
        if (has_changed || (region->first != region->last && pl_edit_here(editor)))
            pl_blocks_erase(pl_region_unreachable_blocks(region));
    }
}

/* The block that `block` always goes on to, if nothing else leads there. */
static PlBlock *only_follower(const PlBlock *block)
{
    if (!pl_op_is(block->last, PL_CF_BR) && !pl_op_is(block->last, PL_LLVM_BR))
        return NULL;
    PlBlock *next = pl_op_successor(block->last, 0);
    return next != block && !next->edges->next ? next : NULL;
}

void pl_edit_merge_blocks(PlEditor *editor, PlOp *op)
{
    PL_EACH_REGION (region, op) {
        PL_EACH_BLOCK (block, region) {
            for (PlBlock *next; (next = only_follower(block)) && pl_edit_here(editor);) {
                PL_EACH (i, next->args)
                    pl_value_replace_uses(next->args.data[i], pl_op_operand(block->last, i));
                pl_op_erase(block->last);
                pl_block_splice(next, block, NULL);
                pl_block_erase(next);
            }
        }
    }
}
