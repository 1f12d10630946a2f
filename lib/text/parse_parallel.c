/* Parsing the functions of a large file on several threads.
 *
 * The main parser reads all but the functions' bodies, which it skips by matching braces. Each run
 * of bodies then gets a parser of its own. This is only an attempt: whatever is wrong or unusual
 * makes it fail, and the caller starts again with one parser, whose verdict counts. */
#include "text/parse.h"

#include <stdatomic.h>

enum { BYTES_PER_TASK = 128 * 1024, BYTES_PER_OP = 40 };

typedef struct PlPostponedBody {
    /* It has its arguments, whose names start at these places. */
    PlBlock *entry;
    const char **arguments;
    /* The first token, and the end of the closing brace. */
    const char *start, *end;
    const char *default_dialect;
    uint32_t depth;
} PlPostponedBody;

/* Just past the brace that closes the region around `at`, or NULL. */
static const char *find_region_end(const char *at, const char *limit)
{
    for (size_t open = 1; open; at++) {
        at += strcspn(at, "{}\"/");
        if (*at == '"')
            at = pl_lex_string(at, limit);
        else if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n\r");
        else
            open += (*at == '{') - (*at == '}');
        if (*at == '\0')
            return NULL;
    }
    return at;
}

bool pl_postpone_body(PlParser *parser, PlScope scope, PlBlock *entry, PlBlockArguments arguments)
{
    const PlOpInfo *info = parser->op->info;
    bool sees_outer_names = scope.num_shadowed || parser->forward_uses.len;
    if (!parser->postpones || !(info->traits & PL_FUNCTION) || !(info->traits & PL_ISOLATED) ||
        info->def->terminator || !entry || sees_outer_names)
        return false;
    const char *end = find_region_end(parser->lexer.start, parser->lexer.limit);
    if (!end) {
        parser->postpones = false;
        return false;
    }
    const char **names = pl_arena_alloc(&parser->arena, entry->args.len * sizeof *names);
    PL_EACH (i, entry->args)
        names[i] = arguments.data[i].ref.name.data;
    PL_VEC_PUSH(parser->postponed, (PlPostponedBody){entry, names, parser->lexer.start, end,
                                                     parser->default_dialect, parser->depth});
    pl_lex_from(&parser->lexer, end);
    return true;
}

static PlStatus parse_body(PlParser *parser, const PlPostponedBody *body)
{
    PlOpFrame frame = {.info = pl_block_parent(body->entry)->info};
    parser->op = &frame;
    parser->store = body->entry->store;
    parser->default_dialect = body->default_dialect;
    parser->depth = body->depth;
    PlScope scope = pl_scope_open(parser);
    PL_EACH (i, body->entry->args) {
        pl_lex_from(&parser->lexer, body->arguments[i]);
        PL_TRY(pl_define_values(parser, pl_name(parser, NAME_LOCAL, token_text(parser)),
                                token_loc(parser), pl_block_arg(body->entry, i), 1));
    }
    pl_lex_from(&parser->lexer, body->start);
    PL_TRY(pl_parse_blocks(parser, body->entry->region));
    PL_TRY(pl_scope_close(parser, scope));
    PL_TRY(pl_check_forward_uses(parser));
    parser->forward_uses.len = 0;
    return parser->lexer.previous_end == body->end ? PL_OK : PL_FAILED;
}

typedef struct Tasks {
    const PlParser *main;
    /* Each task's first body, and then the number of bodies. */
    PL_LIST(size_t) starts;
    /* The sum of their `alias_bytes` and `wide_bytes`. */
    _Atomic uint64_t expansion;
} Tasks;

static PlStatus run_task(void *data, size_t index)
{
    Tasks *tasks = data;
    AUTO_PARSER PlParser parser = pl_parser_open(tasks->main->ctx, tasks->main->source);
    parser.main = tasks->main;
    for (size_t i = tasks->starts.data[index]; i < tasks->starts.data[index + 1]; i++)
        PL_TRY(parse_body(&parser, &tasks->main->postponed.items[i]));
    uint64_t others = atomic_fetch_add(&tasks->expansion, parser.alias_bytes + parser.wide_bytes);
    PL_TRY(pl_parser_expand(&parser, others, 0));
    return pl_resolve_deferred_locs(&parser);
}

PlStatus pl_parse_postponed_bodies(const PlParser *parser)
{
    Tasks tasks = {.main = parser, .expansion = parser->alias_bytes + parser->wide_bytes};
    const char *task_end = parser->source->text.data;
    for (size_t i = 0; i < parser->postponed.len; i++) {
        const char *start = parser->postponed.items[i].start;
        if (start >= task_end) {
            PL_PUSH(tasks.starts, i);
            task_end = start + PL_MIN(parser->lexer.limit - start, BYTES_PER_TASK);
        }
    }
    PL_PUSH(tasks.starts, parser->postponed.len);
    return pl_parallel_for(parser->ctx, tasks.starts.len - 1,
                           parser->source->text.len / BYTES_PER_OP, run_task, &tasks);
}
