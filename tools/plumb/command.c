/* Reads a subcommand's flags. */
#include "command.h"

#include "plumb/plugin.h"
#include "support/suggest.h"

#include <ctype.h>

typedef struct Reader {
    Command *command;
    Flags flags;
    /* The next word. */
    char **at;
} Reader;

static PlStatus set_flag(Reader *reader, const Flag *flag, const char *value)
{
    if (!value && flag->kind != FLAG_BOOL && flag->kind != FLAG_OPTIONAL_STRING) {
        if (!*reader->at)
            return command_error(reader->command, "flag '%s' needs a value", reader->at[-1]);
        value = *reader->at++;
    }
    const char *wanted = NULL;
    switch (flag->kind) {
    case FLAG_BOOL:
        *(bool *)flag->target = !value || pl_str_is_one_of(pl_str(value), "true|1");
        if (!*(bool *)flag->target && !pl_str_is_one_of(pl_str(value), "false|0"))
            wanted = "true or false";
        break;
    case FLAG_INT:
    case FLAG_LEVEL:
        wanted = pl_str_to_int(pl_str(value), flag->target) ? NULL : "an integer";
        break;
    case FLAG_FLOAT:
        wanted = pl_str_to_double(pl_str(value), flag->target) ? NULL : "a number";
        break;
    case FLAG_LIST:
        PL_PUSH(*(PlStrs *)flag->target, pl_str(value));
        break;
    default:
        *(const char **)flag->target = value ?: "";
    }
    if (wanted)
        return command_error(reader->command, "flag '%s' takes %s, not '%s'", flag_spelling(flag),
                             wanted, value);
    return PL_OK;
}

static PlStatus report_unknown(const Reader *reader, const char *word, PlStr name)
{
    PlSuggestion suggestion = {name};
    PL_EACH (i, reader->flags)
        pl_suggestion_offer(&suggestion, reader->flags.data[i]->name);
    const PlPassDef *pass;
    for (size_t i = 0;
         reader->command->pipeline && (pass = pl_context_pass_at(reader->command->ctx, i)); i++)
        pl_suggestion_offer(&suggestion, pass->name);
    return command_error(reader->command, "unknown flag '%s'%s", word,
                         pl_suggestion_text(&suggestion, "--"));
}

/* Sets a flag, or adds the word to `passes`. */
static PlStatus read_flag(Reader *reader, const char *word, PlStrs *passes)
{
    const char *text = word + (word[1] == '-' ? 2 : 1), *equals = strchr(text, '=');
    PlStr name = equals ? pl_str_of(text, (size_t)(equals - text)) : pl_str(text);
    PL_EACH (i, reader->flags) {
        const Flag *flag = reader->flags.data[i];
        size_t len = strlen(flag->name);
        if (pl_str_is(name, flag->name))
            return set_flag(reader, flag, equals ? equals + 1 : NULL);
        bool has_level = flag->kind == FLAG_LEVEL || (flag->kind == FLAG_INT && len == 1);
        if (has_level && pl_str_starts_with(name, flag->name) && isdigit((unsigned char)text[len]))
            return set_flag(reader, flag, text + len);
    }
    if (!reader->command->pipeline)
        return report_unknown(reader, word, name);
    PL_PUSH(*passes, pl_str(word));
    return PL_OK;
}

static PlStatus build_pipeline(const Reader *reader, PlStrs passes, const char *text)
{
    Command *command = reader->command;
    PL_EACH (i, passes) {
        const char *word = passes.data[i].data;
        PlStr options = pl_str(word + (word[1] == '-' ? 2 : 1));
        PlStr name = pl_str_split(&options, '=');
        if (!pl_context_find_pass(command->ctx, name))
            return report_unknown(reader, word, name);
        if (text)
            return command_error(command, "give passes as flags or in --pass-pipeline, not both");
        PL_TRY(pl_pipeline_add(command->pipeline, name, options));
    }
    return text ? pl_pipeline_parse(command->pipeline, pl_str(text)) : PL_OK;
}

static bool is_flag(const char *word)
{
    double number;
    return word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]) &&
           !pl_str_to_double(pl_str(word), &number);
}

static void add_flags(Flags *flags, const Flag *list)
{
    for (; list->name; list++)
        PL_PUSH(*flags, list);
}

static PlStatus read_words(Reader *reader, PlStrs *passes)
{
    bool flags_ended = false;
    while (*reader->at) {
        const char *word = *reader->at++;
        if (flags_ended || !is_flag(word))
            PL_PUSH(reader->command->words, pl_str(word));
        else if (strcmp(word, "--") == 0)
            flags_ended = true;
        else
            PL_TRY(read_flag(reader, word, passes));
    }
    return PL_OK;
}

/* A plugin may call any of the API, and only the twin has it all. */
static PlStatus load_plugins(Command *command, PlStrs paths)
{
    PL_EACH (i, paths) {
#ifdef PLUMB_HAS_BACKEND
        PL_TRY(pl_context_load_plugin(command->ctx, paths.data[i].data));
#else
        command_hand_over(command);
        return PL_FAILED;
#endif
    }
    return PL_OK;
}

Parsed command_parse(Command *command, const CommandSpec *spec)
{
    PlSettings *settings = pl_context_settings(command->ctx);
    const char *pipeline = NULL;
    int64_t threads = 0;
    PlStrs plugins = {0};
    bool help = false, single_thread = false;
    const Flag pass_flags[] = {
        {"pass-pipeline", FLAG_STRING, &pipeline,
         "Passes, as 'builtin.module(func.func(a{k=v}),b)'"},
        {"p", FLAG_STRING, &pipeline},
        {0},
    };
    const Flag common_flags[] = {
        {"allow-unregistered-dialect", FLAG_BOOL, &settings->allow_unregistered,
         "Carry ops, types and attributes of unknown dialects through"},
        {"assume-no-overlap", FLAG_BOOL, &settings->assume_no_overlap,
         "Promise that a function's memref arguments do not overlap"},
        {"remarks", FLAG_BOOL, &settings->remarks, "Say what passes did, and why they did not"},
        {"load-plugin", FLAG_LIST, &plugins, "Add the dialects and passes of a shared library"},
        {"j", FLAG_INT, &threads, "Compile on at most N threads (default: one per core)"},
        {"mlir-disable-threading", FLAG_BOOL, &single_thread, "The same as -j1"},
        {"help", FLAG_BOOL, &help, "Show this text"},
        {"h", FLAG_BOOL, &help},
        {0},
    };

    Reader reader = {command, .at = command->argv + 2};
    for (const Flag *const *list = spec->flags; list && *list; list++)
        add_flags(&reader.flags, *list);
    if (spec->takes_passes) {
        command->pipeline = pl_pipeline_create(command->ctx);
        add_flags(&reader.flags, pass_flags);
    }
    add_flags(&reader.flags, common_flags);

    PlStrs passes = {0};
    if (read_words(&reader, &passes) != PL_OK || load_plugins(command, plugins) != PL_OK)
        return PARSE_FAILED;
    if (help) {
        command->describe(command, spec, reader.flags);
        return PARSED_HELP;
    }
    if (threads < 0 || threads > UINT16_MAX) {
        command_error(command, "-j takes a number from 0 to %d", UINT16_MAX);
        return PARSE_FAILED;
    }
    settings->threads = single_thread ? 1 : (unsigned)threads;
    return build_pipeline(&reader, passes, pipeline) == PL_OK ? PARSED : PARSE_FAILED;
}
