/* Where an op accesses a memref, from its hook or else from its signature. */
#include "ir/subscripts.h"

#include "plumb/memref.h"

PlInts pl_vector_extents(PlType *vector)
{
    PlInts extents = PL_ZEROS(PlInts, vector->shape.len);
    PL_EACH (i, extents)
        extents.data[i] =
            i < 64 && (vector->scalable >> i & 1) ? PL_DYNAMIC : vector->shape.data[i];
    return extents;
}

/* The group `indices`, if it follows `operand` and that is accessed. */
static const PlField *indices_after(const PlOp *op, uint32_t operand)
{
    PlFields fields = op->info->fields[PL_FIELD_OPERAND];
    for (uint32_t i = 1; i < fields.len; i++) {
        const PlField *memref = &fields.data[i - 1];
        if (memref->arity == PL_ONE && (memref->effects & (PL_READS | PL_WRITES)) &&
            pl_str_is(fields.data[i].name, "indices") &&
            pl_op_field_span(op, memref).start == operand)
            return &fields.data[i];
    }
    return NULL;
}

static bool subscripts_by_signature(const PlOp *op, uint32_t operand, PlSubscripts *out)
{
    PlType *memref = pl_op_operand_type(op, operand);
    const PlField *indices = indices_after(op, operand);
    if (!indices)
        return false;
    out->operands = pl_op_field_span(op, indices);
    if (out->operands.len != memref->shape.len)
        return false;
    for (uint32_t i = 0; i < out->operands.len; i++)
        if (pl_op_operand_type(op, out->operands.start + i)->kind != PL_TYPE_INDEX)
            return false;
    for (uint32_t i = 0; i < op->num_props; i++)
        if (pl_attr_is(pl_op_props(op)[i], PL_ATTR_AFFINE_MAP))
            return false;
    for (uint32_t i = 0; i < op->num_results + op->num_operands && !out->extents.len; i++) {
        PlType *type = i < op->num_results ? pl_op_result_type(op, i)
                                           : pl_op_operand_type(op, i - op->num_results);
        if (type->kind == PL_TYPE_VECTOR && type != memref->element)
            out->extents = pl_vector_extents(type);
    }
    return true;
}

bool pl_op_subscripts(const PlUse *use, PlSubscripts *subscripts)
{
    const PlOp *op = use->op;
    *subscripts = (PlSubscripts){0};
    return use->value->type->kind == PL_TYPE_MEMREF &&
           (op->info->def->subscripts ?: subscripts_by_signature)(op, pl_use_index(use),
                                                                  subscripts);
}
