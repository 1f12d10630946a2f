/* Lowers the two ops of the bufferization dialect that work on memrefs alone. */
#include "convert/patterns.h"
#include "dialect/arith/arith.h"
#include "dialect/bufferization/bufferization.h"
#include "dialect/memref/layout.h"
#include "dialect/scf/scf.h"
#include "transform/bufferize/buffers.h"

static bool expand_clone(PlConverter *cv, PlOp *op)
{
    PlValue *input = pl_op_operand(op, 0);
    PlType *from = input->type, *to = pl_op_result_type(op, 0);
    PlType *dense = from->kind == PL_TYPE_MEMREF
                        ? pl_memref_type(from->shape, from->element, NULL, to->space)
                        : pl_unranked_memref_type(from->element, to->space);
    if (dense != to && !pl_memref_can_cast(dense, to))
        return pl_convert_decline(cv, "a new allocation cannot have the result's type");
    PlValue *copy = pl_build_buffer_like(cv->builder, input, from->element, to->space, 0);
    pl_build_copy(cv->builder, input, copy);
    return pl_convert_replace_with(cv, pl_build_memref_cast(cv->builder, copy, to));
}

static PlValues build_addresses(PlBuilder *b, PlValues memrefs)
{
    PlValues addresses = PL_ZEROS(PlValues, memrefs.len);
    PL_EACH (i, memrefs)
        addresses.data[i] =
            pl_build_unary(b, PL_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX, memrefs.data[i]);
    return addresses;
}

/* Whether `address` is among `others`, counting only those whose condition holds if given. */
static PlValue *build_is_among(PlBuilder *b, PlValue *address, PlValues others, PlValues conditions)
{
    PlValue *found = pl_build_int(b, pl_int_type(b->ctx, 1), 0);
    PL_EACH (i, others) {
        PlValue *is_it = pl_build_cmpi(b, PL_CMPI_EQ, address, others.data[i]);
        if (conditions.len)
            is_it = pl_build_binary(b, PL_ARITH_ANDI, is_it, conditions.data[i]);
        found = pl_build_binary(b, PL_ARITH_ORI, is_it, found);
    }
    return found;
}

static bool expand_dealloc(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValues memrefs = pl_op_group(op, "memrefs"), conditions = pl_op_group(op, "conditions");
    PlValues freed = build_addresses(b, memrefs);
    PlValues retained = build_addresses(b, pl_op_group(op, "retained"));
    PL_EACH (i, memrefs) {
        PlValue *is_spared = pl_build_binary(
            b, PL_ARITH_ORI, build_is_among(b, freed.data[i], retained, (PlValues){0}),
            build_is_among(b, freed.data[i], PL_SLICE(freed, 0, i), conditions));
        PlValue *is_due = pl_build_cmpi(b, PL_CMPI_UGT, conditions.data[i], is_spared);
        PlBuilder inside = pl_builder_inside(b, pl_build_scf_if(b, is_due, (PlTypes){0}, false), 0);
        pl_build_dealloc(&inside, memrefs.data[i]);
        pl_build_scf_yield(&inside, (PlValues){0});
    }
    PlValues owned = PL_ZEROS(PlValues, retained.len);
    PL_EACH (i, retained)
        owned.data[i] = build_is_among(b, retained.data[i], freed, conditions);
    return pl_convert_replace(cv, owned);
}

static const PlConvertPattern patterns[] = {
    {PL_BUFFERIZATION_CLONE, .expand = expand_clone},
    {PL_BUFFERIZATION_DEALLOC, .expand = expand_dealloc},
};

const PlConvertSet pl_bufferization_to_memref_patterns = {patterns, PL_COUNT(patterns)};

static PlPassResult run(const PlPassRun *run, PlOp *root)
{
    return pl_expand(root, &pl_bufferization_to_memref_patterns);
}

const PlPassDef pl_convert_bufferization_to_memref_pass = {
    .name = "convert-bufferization-to-memref",
    .summary = "Lower bufferization.clone and bufferization.dealloc.",
    .run = run,
};
