/* --replace-symbols: renames the symbols of a module, all at once. */
#include "plumb/pass.h"
#include "plumb/symbol.h"

static PlStr without_sigil(PlStr name)
{
    return pl_str_drop(name, pl_str_starts_with(name, "@"));
}

static PlPassResult run_replace_symbols(const PlPassRun *run, PlOp *module)
{
    PlStrs pairs = pl_pass_strings(run, "map");
    PlRenaming *renamings = PL_SCRATCH(PlRenaming, pairs.len);
    PL_EACH (i, pairs) {
        PlStr rest = pairs.data[i];
        renamings[i].from = without_sigil(pl_str_split(&rest, ':'));
        renamings[i].to = without_sigil(rest);
        if (!renamings[i].from.len || !renamings[i].to.len) {
            pl_error(pl_op_context(module), (PlLoc){0},
                     "each entry of 'map' has the form 'old:new', but one is '%.*s'",
                     PL_FMT(pairs.data[i]));
            return PL_PASS_FAILED;
        }
    }
    if (pl_replace_symbols(module, renamings, pairs.len) != PL_OK)
        return PL_PASS_FAILED;
    return pairs.len ? PL_CHANGED : PL_UNCHANGED;
}

const PlPassDef pl_replace_symbols_pass = {
    .name = "replace-symbols",
    .summary = "Rename functions and globals, and every reference to them, all at once.",
    .options =
        (const PlPassOption[]){
            {"map", PL_OPTION_STRING_LIST, .summary = "The renamings, as old:new."}, {0}},
    .run = run_replace_symbols,
};
