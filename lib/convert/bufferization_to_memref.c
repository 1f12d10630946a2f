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

/* Addresses to search. Many go into a `table`, or the code would be quadratic in them. */
typedef struct Candidates {
    PlValues addresses;
    PlValue *table;
} Candidates;

/* With `conditions`, an address counts only if its own holds. */
static Candidates build_candidates(PlBuilder *b, PlValues addresses, PlValues conditions)
{
    enum { MAX_UNROLLED = 16, NO_ADDRESS = -1 };
    Candidates all = {0};
    if (addresses.len > MAX_UNROLLED)
        all.table = pl_build_alloca(
            b, pl_memref_type(PL_INTS(addresses.len), pl_index_type(b->ctx), NULL, NULL),
            (PlValues){0});
    PL_EACH (i, addresses) {
        PlValue *address = addresses.data[i];
        if (conditions.len)
            address =
                pl_build_select(b, conditions.data[i], address, pl_build_index(b, NO_ADDRESS));
        PL_PUSH(all.addresses, address);
        if (all.table)
            pl_build_store(b, address, all.table, PL_VALUES(pl_build_index(b, i)));
    }
    return all;
}

static PlValue *or_equal(PlBuilder *b, PlValue *found, PlValue *lhs, PlValue *rhs)
{
    return pl_build_binary(b, PL_ARITH_ORI, pl_build_cmpi(b, PL_CMPI_EQ, lhs, rhs), found);
}

/* Whether `address` is among the first `count` of `all`. */
static PlValue *build_is_among(PlBuilder *b, PlValue *address, Candidates all, uint32_t count)
{
    PlValue *found = pl_build_int(b, pl_int_type(b->ctx, 1), 0);
    if (!all.table) {
        for (uint32_t i = 0; i < count; i++)
            found = or_equal(b, found, address, all.addresses.data[i]);
        return found;
    }
    PlValue *first = pl_build_index(b, 0), *end = pl_build_index(b, count);
    PlOp *loop = pl_build_scf_for(b, first, end, pl_build_index(b, 1), PL_VALUES(found));
    PlBuilder inside = pl_builder_inside(b, loop, 0);
    PlValues turn = inside.block->args;
    PlValue *other = pl_build_load(&inside, all.table, PL_SLICE(turn, 0, 1));
    pl_build_scf_yield(&inside, PL_VALUES(or_equal(&inside, turn.data[1], address, other)));
    return pl_op_result(loop, 0);
}

static bool expand_dealloc(PlConverter *cv, PlOp *op)
{
    PlBuilder *b = cv->builder;
    PlValues memrefs = pl_op_group(op, "memrefs"), conditions = pl_op_group(op, "conditions");
    PlValues freed = build_addresses(b, memrefs);
    PlValues retained = build_addresses(b, pl_op_group(op, "retained"));
    Candidates due = build_candidates(b, freed, conditions);
    Candidates kept = build_candidates(b, retained, (PlValues){0});
    PL_EACH (i, memrefs) {
        PlValue *is_kept = build_is_among(b, freed.data[i], kept, retained.len);
        PlValue *is_spared =
            pl_build_binary(b, PL_ARITH_ORI, is_kept, build_is_among(b, freed.data[i], due, i));
        PlValue *is_due = pl_build_cmpi(b, PL_CMPI_UGT, conditions.data[i], is_spared);
        PlBuilder inside = pl_builder_inside(b, pl_build_scf_if(b, is_due, (PlTypes){0}, false), 0);
        pl_build_dealloc(&inside, memrefs.data[i]);
        pl_build_scf_yield(&inside, (PlValues){0});
    }
    PlValues owned = PL_ZEROS(PlValues, retained.len);
    PL_EACH (i, retained)
        owned.data[i] = build_is_among(b, retained.data[i], due, freed.len);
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
