/* What the subcommands share: flags, the context, and passes given on the command line. */
#pragma once

#include "plumb/pass.h"

typedef enum FlagKind {
    /* `target` is a bool. Takes no value, or `=true` or `=false`. */
    FLAG_BOOL,
    /* `target` is a const char *, an int64_t or a double. The value follows `=` or a space. */
    FLAG_STRING,
    FLAG_INT,
    FLAG_FLOAT,
    /* `target` is a const char *, which becomes "" if no `=value` is given. */
    FLAG_OPTIONAL_STRING,
    /* `target` is a PlStrs that gains an item each time the flag is given. */
    FLAG_LIST,
    /* `target` is an int64_t. The value follows the name directly, as in -O2. */
    FLAG_LEVEL,
} FlagKind;

/* Flags take one or two dashes. */
typedef struct Flag {
    const char *name;
    FlagKind kind;
    void *target;
    /* NULL for a second name of the flag before it. */
    const char *help;
} Flag;

typedef PL_LIST(const Flag *) Flags;

typedef struct CommandSpec {
    /* What --help shows before the flags. Its paragraphs are "Usage: ...", the purpose, and
     * "Examples:". One with indented lines keeps its layout in the manual page. */
    const char *help;
    /* Each list ends with a nameless flag, and the lists end with NULL. */
    const Flag *const *flags;
    /* Accept pass flags and --pass-pipeline. */
    bool takes_passes;
} CommandSpec;

typedef struct Command {
    /* Reports to standard error, with the settings that the common flags ask for. */
    PlContext *ctx;
    /* The passes given, if the command takes any. */
    PlPipeline *pipeline;
    /* What `opt` read last. Like the rest, it lasts until the program ends. */
    PlModule *module;
    /* The words that are not flags, each followed by a NUL. A negative number is one. */
    PlStrs words;
    /* The whole command line, program name included. */
    char **argv;
    /* Answers --help, given all the flags that the subcommand takes. */
    void (*describe)(const struct Command *command, const CommandSpec *spec, Flags flags);
} Command;

typedef struct Subcommand {
    const char *name;
    int (*run)(Command *command);
    const char *summary;
} Subcommand;

/* Ends with a nameless one. */
extern const Subcommand subcommands[];

typedef enum Parsed { PARSED, PARSED_HELP, PARSE_FAILED } Parsed;

/* Reads the words after the subcommand's name. Reports what is wrong, or prints the help. */
Parsed command_parse(Command *command, const CommandSpec *spec);
/* Reports a fault that has no place in a file. Returns PL_FAILED. */
PlStatus command_error(const Command *command, const char *format, ...) PL_PRINTF(2);
/* The same for an output, with the reason that errno gives. */
PlStatus command_cannot_write(const Command *command, const char *path);
/* Has diagnostics, interrupts and failed writes reported on standard error. */
void command_start_reporting(const Command *command);

/* What --help prints. */
void command_print_help(const Command *command, const CommandSpec *spec, Flags flags);
/* In scratch memory: "--cpu", "--cpu=TEXT", and what --help says of an option or a flag. */
const char *flag_spelling(const Flag *flag);
const char *flag_synopsis(const Flag *flag);
const char *option_description(const PlPassOption *option);
const char *flag_description(const Flag *flag);

/* Executes the twin that has LLVM with the same command line. Returns only if that fails. */
int command_hand_over(Command *command);

/* Each returns the exit status. All but `opt` need LLVM and live in backend/. */
int command_opt(Command *command);
int command_build(Command *command);
int command_run(Command *command);
int command_check(Command *command);
int command_reduce(Command *command);
int command_describe(Command *command);
