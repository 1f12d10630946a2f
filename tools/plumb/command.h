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

typedef struct CommandSpec {
    /* What --help shows before the flags: usage, purpose and examples. */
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
    /* The words that are not flags, each followed by a NUL. A negative number is one. */
    PlStrs words;
    /* The whole command line, program name included. */
    char **argv;
} Command;

typedef enum Parsed { PARSED, PARSED_HELP, PARSE_FAILED } Parsed;

/* Reads the words after the subcommand's name. Reports what is wrong, or prints the help. */
Parsed command_parse(Command *command, const CommandSpec *spec);
/* Reports a fault that has no place in a file. Returns PL_FAILED. */
PlStatus command_error(const Command *command, const char *format, ...) PL_PRINTF(2);

/* Executes the twin that has LLVM with the same command line. Returns only if that fails. */
int command_hand_over(Command *command);

/* Each returns the exit status. All but `opt` need LLVM and live in backend/. */
int command_opt(Command *command);
int command_build(Command *command);
int command_run(Command *command);
int command_check(Command *command);
int command_reduce(Command *command);
