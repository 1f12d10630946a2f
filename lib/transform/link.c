/* --link: adds the symbols of other files, so that MLIR and TVMScript functions call each other. */
#include "dialect/func/function_like.h"
#include "dialect/memref/memref.h"
#include "plumb/builder.h"
#include "plumb/pass.h"
#include "plumb/symbol.h"
#include "plumb/text.h"

static bool is_declaration(const PlOp *symbol)
{
    if (symbol->kind == PL_MEMREF_GLOBAL)
        return !pl_op_attr(symbol, "initial_value");
    return pl_op_has(symbol, PL_FUNCTION) && pl_function_is_declaration(symbol);
}

static PlAttr *type_of(const PlOp *symbol)
{
    return pl_op_attr(symbol, pl_op_has(symbol, PL_FUNCTION) ? "function_type" : "type");
}

/* Where both modules define a name, a private definition gives it up. */
static PlStatus rename_private_clashes(PlOp *root, PlOp *other)
{
    PlSymbols *symbols = pl_symbols_create();
    PL_LIST(PlRenaming) renamings[2] = {0};
    uint32_t suffix = 0;
    PL_EACH_OP (added, pl_op_body(other, 0)) {
        PlStr name = pl_symbol_name(added), fresh = name;
        PlOp *present = name.len ? pl_symbols_find(symbols, root, name) : NULL;
        if (!present || is_declaration(present) || is_declaration(added) ||
            (!pl_symbol_is_private(present) && !pl_symbol_is_private(added)))
            continue;
        while (pl_symbols_find(symbols, root, fresh) || pl_symbols_find(symbols, other, fresh))
            fresh = pl_str(pl_scratch_format("%.*s_%u", PL_FMT(name), suffix++));
        bool in_other = pl_symbol_is_private(added);
        PL_PUSH(renamings[in_other], (PlRenaming){in_other ? added : present, .to = fresh});
    }
    pl_symbols_destroy(symbols);
    PL_TRY(pl_replace_symbols(root, renamings[0].data, renamings[0].len));
    return pl_replace_symbols(other, renamings[1].data, renamings[1].len);
}

static PlStatus add_symbol(PlSymbols *symbols, PlOp *root, const PlOp *added)
{
    PlStr name = pl_symbol_name(added);
    PlOp *present = name.len ? pl_symbols_find(symbols, root, name) : NULL;
    if (present && ((!is_declaration(present) && !is_declaration(added)) ||
                    type_of(present) != type_of(added))) {
        pl_op_error(added, "clashes with another @%.*s: one must declare the other's type",
                    PL_FMT(name));
        pl_report(pl_op_context(root), PL_NOTE, present->loc, "the other is here");
        return PL_FAILED;
    }
    if (present && is_declaration(added))
        return PL_OK;
    if (present) {
        pl_symbols_remove(symbols, present);
        pl_op_erase(present);
    }
    PlBuilder builder = pl_builder_at_end(pl_op_body(root, 0));
    PlOp *copy = pl_build_clone(&builder, added, NULL);
    if (name.len)
        pl_symbols_add(symbols, copy);
    return PL_OK;
}

static PlStatus add_file(PlOp *root, PlStr path)
{
    PlModule *other = pl_module_read(pl_op_context(root), pl_scratch_cstr(path));
    if (!other)
        return PL_FAILED;
    PlStatus status =
        pl_module_resource_at(other, 0)
            ? pl_op_error(pl_module_op(other), "has resources, which cannot be linked")
            : rename_private_clashes(root, pl_module_op(other));
    PlSymbols *symbols = pl_symbols_create();
    for (const PlOp *op = pl_module_body(other)->first; op && status == PL_OK; op = op->next)
        status = pl_op_has(op, PL_SYMBOL) ? add_symbol(symbols, root, op)
                                          : pl_op_error(op, "is no symbol, so it cannot be linked");
    pl_symbols_destroy(symbols);
    pl_module_destroy(other);
    return status;
}

static PlPassResult run_link(const PlPassRun *run, PlOp *root)
{
    PlStrs paths = pl_pass_strings(run, "files");
    if (!paths.len)
        return PL_UNCHANGED;
    PlBuilder aside = {pl_op_context(root), pl_block_create(root->store)};
    PlOp *linked = pl_build_clone(&aside, root, NULL);
    PlStatus status = PL_OK;
    for (uint32_t i = 0; i < paths.len && status == PL_OK; i++)
        status = add_file(linked, paths.data[i]);
    if (status == PL_OK)
        pl_op_swap_bodies(root, linked);
    pl_block_erase(aside.block);
    return status == PL_OK ? PL_CHANGED : PL_PASS_FAILED;
}

static PlPassResult run_on_outermost(const PlPassRun *run, PlOps modules)
{
    for (uint32_t i = 0; i < modules.len; i++)
        if (!pl_op_parent(modules.data[i]))
            return run_link(run, modules.data[i]);
    return PL_UNCHANGED;
}

const PlPassDef pl_link_pass = {
    .name = "link",
    .summary = "Add the symbols of MLIR or TVMScript files. A definition replaces its declaration.",
    .anchor = "builtin.module",
    .options =
        (const PlPassOption[]){
            {"files", PL_OPTION_STRING_LIST, .summary = "The files to add."},
            {0},
        },
    .run_all = run_on_outermost,
};
