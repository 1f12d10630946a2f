/* --memref-expand and --expand-realloc: memref ops restated with simpler ones. */
#include "convert/memref/parts.h"
#include "dialect/arith/arith.h"
#include "dialect/scf/scf.h"

static PlValue *build_row_major_view(PlBuilder *builder, PlValue *source, PlMixedList sizes,
                                     PlType *type)
{
    PlIndexMath math = pl_arith_index_math(builder);
    PlLayout layout = pl_row_major_layout(&math, sizes);
    pl_layout_refine(&layout, type);
    return pl_build_reinterpret_cast(builder, source, layout, type);
}

static bool expand_reshape(PlConverter *cv, PlOp *op)
{
    PlBuilder *builder = cv->builder;
    PlValue *source = pl_op_operand(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    if (type->kind != PL_TYPE_MEMREF || type->space != source->type->space)
        return false;
    PlMixedList sizes = pl_mixed_list(type->shape, (PlValues){0});
    PL_EACH (i, sizes) {
        if (pl_mixed_is_known(sizes.data[i]))
            continue;
        PlValue *size =
            pl_build_load(builder, pl_op_operand(op, 1), PL_VALUES(pl_build_index(builder, i)));
        sizes.data[i].value = pl_build_int_cast(builder, size, pl_index_type(cv->ctx), true);
    }
    return pl_convert_replace_with(cv, build_row_major_view(builder, source, sizes, type));
}

static PlValue *build_prefix(PlBuilder *builder, PlValue *memref, PlValue *length)
{
    PlType *type = pl_type_with_shape(memref->type, PL_INTS(PL_DYNAMIC));
    return build_row_major_view(builder, memref, pl_mixed_list(type->shape, PL_VALUES(length)),
                                type);
}

/* A new buffer for a realloc, with its first `kept` elements. */
static PlValue *build_moved(PlBuilder *builder, const PlOp *op, PlValue *kept, bool frees)
{
    PlValue *source = pl_op_operand(op, 0);
    PlValue *moved =
        pl_build_alloc(builder, pl_op_result_type(op, 0), pl_op_group(op, "dynamicResultSize"));
    pl_op_set_attr(pl_value_def(moved), "alignment", pl_op_attr(op, "alignment"));
    PlValue *from = build_prefix(builder, source, kept);
    pl_build_copy(builder, from, build_prefix(builder, moved, kept));
    if (frees)
        pl_build_dealloc(builder, source);
    return moved;
}

/* A buffer that need not grow stays where it is, unless it must be aligned. */
static bool expand_realloc(PlConverter *cv, PlOp *op)
{
    PlBuilder *builder = cv->builder;
    bool frees = *(const bool *)cv->data;
    PlValue *source = pl_op_operand(op, 0), *old_size = pl_build_dim(builder, source, 0);
    PlType *type = pl_op_result_type(op, 0);
    PlMixedList sizes = pl_mixed_list(type->shape, pl_op_group(op, "dynamicResultSize"));
    PlIndexMath math = pl_arith_index_math(builder);
    PlValue *new_size = pl_mixed_value(&math, sizes.data[0]);
    if (pl_stated_alignment(op)) {
        PlValue *kept = pl_build_binary(builder, PL_ARITH_MINUI, old_size, new_size);
        return pl_convert_replace_with(cv, build_moved(builder, op, kept, frees));
    }

    PlValue *grows = pl_build_cmpi(builder, PL_CMPI_ULT, old_size, new_size);
    PlOp *choice = pl_build_scf_if(builder, grows, PL_TYPES(type), true);
    PlBuilder grow = pl_builder_inside(builder, choice, 0);
    pl_build_scf_yield(&grow, PL_VALUES(build_moved(&grow, op, old_size, frees)));
    PlBuilder stay = pl_builder_inside(builder, choice, 1);
    pl_build_scf_yield(&stay, PL_VALUES(build_row_major_view(&stay, source, sizes, type)));
    return pl_convert_replace_with(cv, pl_op_result(choice, 0));
}

static const PlConvertPattern reshape_patterns[] = {{PL_MEMREF_RESHAPE, .expand = expand_reshape}};
static const PlConvertPattern freeing_patterns[] = {
    {PL_MEMREF_REALLOC, .expand = expand_realloc, .data = &(const bool){true}}};
static const PlConvertPattern keeping_patterns[] = {
    {PL_MEMREF_REALLOC, .expand = expand_realloc, .data = &(const bool){false}}};

const PlConvertSet pl_memref_reshape_expansion = {PL_PATTERNS(reshape_patterns)};
const PlConvertSet pl_memref_realloc_expansion = {PL_PATTERNS(freeing_patterns)};

static PlPassResult run_memref_expand(const PlPassRun *run, PlOp *root)
{
    return pl_expand(root, &pl_memref_reshape_expansion);
}

const PlPassDef pl_memref_expand_pass = {
    .name = "memref-expand",
    .summary = "Turn each memref.reshape of known rank into a memref.reinterpret_cast.",
    .run = run_memref_expand,
};

static PlPassResult run_expand_realloc(const PlPassRun *run, PlOp *root)
{
    static const PlConvertSet keeping = {PL_PATTERNS(keeping_patterns)};
    return pl_expand(root,
                     pl_pass_bool(run, "emit-deallocs") ? &pl_memref_realloc_expansion : &keeping);
}

const PlPassDef pl_expand_realloc_pass = {
    .name = "expand-realloc",
    .summary = "Turn each memref.realloc into an allocation and a copy.",
    .options =
        (const PlPassOption[]){{"emit-deallocs", PL_OPTION_BOOL, "true", "Release the old buffer."},
                               {0}},
    .run = run_expand_realloc,
};
