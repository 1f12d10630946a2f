/* A subcommand's --help, made from its flags and from the table of passes. */
#include "command.h"

#include <stdio.h>

const char *flag_spelling(const Flag *flag)
{
    return pl_scratch_format("%s%s", strlen(flag->name) == 1 ? "-" : "--", flag->name);
}

const char *flag_synopsis(const Flag *flag)
{
    static const char *const values[] = {[FLAG_BOOL] = "",     [FLAG_STRING] = "=TEXT",
                                         [FLAG_INT] = "=N",    [FLAG_FLOAT] = "=X",
                                         [FLAG_LEVEL] = "N",   [FLAG_OPTIONAL_STRING] = "[=TEXT]",
                                         [FLAG_LIST] = "=TEXT"};
    const char *value = values[flag->kind];
    if (strlen(flag->name) == 1 && *value == '=')
        return pl_scratch_format("%s %s", flag_spelling(flag), value + 1);
    return pl_scratch_format("%s%s", flag_spelling(flag), value);
}

const char *flag_description(const Flag *flag)
{
    return flag->help ?: pl_scratch_format("The same as %s", flag_spelling(flag - 1));
}

const char *option_description(const PlPassOption *option)
{
    const char *text = option->summary;
    if (option->choices)
        text = pl_scratch_format("%s One of %s.", text, option->choices);
    if (option->default_text)
        text = pl_scratch_format("%s Default: %s.", text, option->default_text);
    return text;
}

static void print_passes(PlContext *ctx)
{
    puts("\nPasses, which run in the order given. Options go in quotes: --pass=\"key=value flag\"");
    const PlPassDef *pass;
    for (size_t i = 0; (pass = pl_context_pass_at(ctx, i)); i++) {
        printf("  --%-32s %s\n", pass->name, pass->summary);
        for (const PlPassOption *option = pass->options; option && option->name; option++)
            printf("      %-30s   %s\n", option->name, option_description(option));
    }
}

void command_print_help(const Command *command, const CommandSpec *spec, Flags flags)
{
    printf("%s\nFlags, with one dash or two:\n", spec->help);
    PL_EACH (i, flags)
        printf("  %-34s %s\n", flag_synopsis(flags.data[i]), flag_description(flags.data[i]));
    if (strcmp(command->argv[1], "opt") == 0)
        print_passes(command->ctx);
    else if (spec->takes_passes)
        puts("\n`plumb opt --help` lists the passes.");
}
