/* plumb describe: prints documents that are made from the tables of ops, passes and flags. */
#include "command.h"

#include <ctype.h>
#include <stdio.h>

static const char help[] =
    "Usage: plumb describe ops|passes|man|bash [FLAGS]\n"
    "\n"
    "Prints the reference of ops or of passes in Markdown, the manual page, or a script that has\n"
    "bash complete commands, flags and passes. What plugins add is included.\n"
    "\n"
    "Examples:\n"
    "  plumb describe passes\n"
    "  source <(plumb describe bash)\n";

/* Has each subcommand call `describe`, as it would to answer --help. */
static void describe_subcommands(const Command *command, __typeof__(command->describe) describe)
{
    for (const Subcommand *each = subcommands; each->name; each++) {
        char *argv[] = {command->argv[0], (char *)each->name, "--help", NULL};
        Command asking = {.ctx = command->ctx, .argv = argv, .describe = describe};
        each->run(&asking);
        pl_pipeline_destroy(asking.pipeline);
    }
}

/* Markdown */

/* For a table's cell: on one line, and with no character taken for markup. */
static const char *cell(const char *text, bool is_code)
{
    PL_AUTO_BUF PlBuf out = {0};
    for (const char *at = text ?: ""; *at; at++) {
        is_code ^= *at == '`';
        if (*at == '|' || (!is_code && strchr("<*", *at)))
            pl_buf_char(&out, '\\');
        if (!isspace((unsigned char)*at))
            pl_buf_char(&out, *at);
        else if (!isspace((unsigned char)at[1]))
            pl_buf_char(&out, ' ');
    }
    return pl_scratch_format("%s", pl_buf_cstr(&out));
}

static void print_ops(const Command *command)
{
    puts("# Op reference\n\n"
         "`plumb describe ops` generates this page. A signature reads `(operands) [properties] ->\n"
         "(results) {regions} ^(successors)`, and [dialects.md](dialects.md) has its grammar.");
    for (uint32_t id = 0; id < PL_MAX_DIALECTS; id++) {
        const PlDialectDef *dialect = pl_context_dialect(command->ctx, id);
        if (!dialect || !dialect->num_ops)
            continue;
        printf("\n## %s\n\n| Op | Meaning | Signature |\n|---|---|---|\n", dialect->name);
        for (const PlOpDef *op = dialect->ops; op < dialect->ops + dialect->num_ops; op++) {
            const char *signature = cell(op->signature, true);
            printf("| `%s` | %s | `%s` |\n", op->name, cell(op->summary, false),
                   *signature ? signature : "()");
        }
    }
}

static void print_passes(const Command *command)
{
    static const char *const kinds[] = {
        [PL_OPTION_BOOL] = "flag",         [PL_OPTION_INT] = "integer",
        [PL_OPTION_FLOAT] = "number",      [PL_OPTION_STRING] = "text",
        [PL_OPTION_INT_LIST] = "integers", [PL_OPTION_STRING_LIST] = "texts",
    };
    puts("# Pass reference\n\n"
         "`plumb describe passes` generates this page. Passes run in the order given. Options go "
         "in\n"
         "quotes, and lists have commas: `--pass=\"key=value list=1,2 flag\"`.");
    const PlPassDef *pass;
    for (size_t i = 0; (pass = pl_context_pass_at(command->ctx, i)); i++) {
        printf("\n## `--%s`\n\n%s", pass->name, cell(pass->summary, false));
        if (pass->anchor)
            printf(" Runs on `%s`.", pass->anchor);
        puts(pass->options ? "\n\n| Option | Kind | Meaning |\n|---|---|---|" : "");
        for (const PlPassOption *option = pass->options; option && option->name; option++)
            printf("| `%s` | %s | %s |\n", option->name, kinds[option->kind],
                   cell(option_description(option), false));
    }
}

/* The manual page */

static void print_roff_line(PlStr line)
{
    fputs("\\&", stdout);
    for (size_t i = 0; i < line.len; i++) {
        char c = line.data[i];
        /* A long list of choices may break after each. */
        const char *escape = c == '\\'   ? "\\e"
                             : c == '-'  ? "\\-"
                             : c == '\'' ? "\\(aq"
                             : c == '|'  ? "|\\:"
                                         : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(c);
    }
    putchar('\n');
}

static void print_roff_item(const char *term, const char *meaning)
{
    fputs(".TP\n.B ", stdout);
    print_roff_line(pl_str(term));
    print_roff_line(pl_str(meaning));
}

static void print_roff_paragraphs(const char *text)
{
    while (*text) {
        const char *gap = strstr(text, "\n\n"), *end = gap ? gap + 1 : strchr(text, 0);
        PlStr lines = pl_str_of(text, (size_t)(end - text));
        bool keeps_layout =
            pl_str_starts_with(lines, "Usage:") || memmem(lines.data, lines.len, "\n ", 2);
        puts(keeps_layout ? ".PP\n.nf" : ".PP");
        while (lines.len)
            print_roff_line(pl_str_split(&lines, '\n'));
        puts(".fi");
        text = end + (gap != NULL);
    }
}

static void print_man_section(const Command *command, const CommandSpec *spec, Flags flags)
{
    printf(".SS plumb %s\n", command->argv[1]);
    print_roff_paragraphs(spec->help);
    PL_EACH (i, flags)
        print_roff_item(flag_synopsis(flags.data[i]), flag_description(flags.data[i]));
}

static void print_man_page(const Command *command)
{
    puts(".TH PLUMB 1 \"\" \"Plumb " PL_VERSION "\"\n.ad l\n.nh\n"
         ".SH NAME\nplumb \\- rewrite, compile, run and check MLIR kernels\n"
         ".SH SYNOPSIS\n.B plumb\nCOMMAND [FILE] [FLAGS]\n"
         ".SH DESCRIPTION\nWithout a FILE, or with \\-, a command reads standard input.\n"
         "Flags take one dash or two.");
    for (const Subcommand *each = subcommands; each->name; each++)
        print_roff_item(each->name, each->summary);
    puts(".SH COMMANDS");
    describe_subcommands(command, print_man_section);
    puts(".SH PASSES\nPasses run in the order given.\n"
         "Options go in quotes: \\-\\-pass=\"key=value flag\".");
    const PlPassDef *pass;
    for (size_t i = 0; (pass = pl_context_pass_at(command->ctx, i)); i++) {
        print_roff_item(pl_scratch_format("--%s", pass->name), pass->summary);
        puts(".RS");
        for (const PlPassOption *option = pass->options; option && option->name; option++)
            print_roff_item(option->name, option_description(option));
        puts(".RE");
    }
    puts(".SH ENVIRONMENT");
    print_roff_item("NO_COLOR", "Unless it is empty, diagnostics have no colour on a terminal.");
    print_roff_item("TMPDIR", "Where libraries are linked, and where a check saves its witness.");
}

/* Completion */

static void print_bash_case(const Command *command, const CommandSpec *spec, Flags flags)
{
    printf("  %s) words=\"", command->argv[1]);
    PL_EACH (i, flags)
        printf("%s ", flag_spelling(flags.data[i]));
    printf("%s\" ;;\n", spec->takes_passes ? "$passes" : "");
}

static void print_bash(const Command *command)
{
    fputs("# Generated by `plumb describe bash`.\n_plumb() {\n"
          "  local word=${COMP_WORDS[COMP_CWORD]} words= passes='",
          stdout);
    const PlPassDef *pass;
    for (size_t i = 0; (pass = pl_context_pass_at(command->ctx, i)); i++)
        printf("--%s ", pass->name);
    puts("'\n  [[ $word == -* ]] && case ${COMP_WORDS[1]} in");
    describe_subcommands(command, print_bash_case);
    fputs("  esac\n  ((COMP_CWORD > 1)) || words='", stdout);
    for (const Subcommand *each = subcommands; each->name; each++)
        printf("%s ", each->name);
    puts("--help --version'\n"
         "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\ncomplete -o default -F _plumb plumb");
}

int command_describe(Command *command)
{
    static const struct {
        const char *name;
        void (*print)(const Command *command);
    } documents[] = {{"ops", print_ops},
                     {"passes", print_passes},
                     {"man", print_man_page},
                     {"bash", print_bash}};
    Parsed parsed = command_parse(command, &(CommandSpec){help});
    if (parsed != PARSED)
        return parsed == PARSE_FAILED;
    for (size_t i = 0; command->words.len == 1 && i < PL_COUNT(documents); i++) {
        if (pl_str_is(command->words.data[0], documents[i].name)) {
            documents[i].print(command);
            return 0;
        }
    }
    return command_error(command, "name one of: ops, passes, man or bash");
}
