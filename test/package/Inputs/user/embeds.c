/* Prints the assembly for a file, by way of the libraries. */
#include <plumb/compile.h>
#include <plumb/text.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    PlContext *ctx = pl_context_create();
    pl_context_set_handler(ctx, (PlHandler){pl_diagnostic_print, stderr});
    PlModule *module = pl_module_read(ctx, argc > 1 ? argv[1] : "-");
    PlStatus status =
        module ? pl_module_compile_to_file(module, NULL, PL_OUTPUT_ASSEMBLY, "-") : PL_FAILED;
    pl_module_destroy(module);
    pl_context_destroy(ctx);
    return status != PL_OK;
}
