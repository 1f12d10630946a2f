/* Finds the TVM functions in a Python file, with the imports and constants that they use. */
#include "dialect/func/func.h"
#include "plumb/symbol.h"
#include "plumb/tvmscript.h"
#include "tvmscript/translate.h"

typedef struct File {
    Translator t;
    PL_LIST(Function *) functions;
    PlSymbols *symbols;
    /* The name of the innermost class or Python function. */
    PlStr scope;
} File;

static void read_lines(File *file, Lines lines, bool is_certain);

/* Imports */

static Term dotted_path(const Token **token)
{
    Term path = {TERM_PATH, .text = (*token)->text};
    for (*token += (*token)->kind != TOKEN_END; token_is(*token, ".") && (*token)[1].kind;
         *token += 2)
        path = path.kind == TERM_PATH ? pl_tvm_member(path, (*token)[1].text) : path;
    return path;
}

/* `import a.b`, `import a.b as c`, `from a import b as c, d`. */
static void read_import(Translator *t, const Token *token)
{
    bool is_from = token_is(token++, "from");
    Term parent = is_from ? dotted_path(&token) : (Term){0};
    while (token->kind != TOKEN_END) {
        if (token->kind != TOKEN_NAME || token_is(token, "import")) {
            token++;
            continue;
        }
        PlStr name = token->text;
        Term path = dotted_path(&token);
        path = parent.kind == TERM_PATH ? pl_tvm_member(parent, name) : path;
        if (token_is(token, "as") && token[1].kind == TOKEN_NAME) {
            name = token[1].text;
            token += 2;
        } else if (!is_from) {
            path = (Term){TERM_PATH, .text = name};
        }
        pl_tvm_bind(t, name, path);
    }
}

/* TVM prints a script with its imports as comments above it, and people paste it with none. */
static void assume_imports(Translator *t)
{
    bool is_old = false;
    for (const char *at = t->reader.source->text.data; *(at += strspn(at, " \t\r\n")) == '#';) {
        PlStr line = pl_str_of(at, strcspn(at, "\r\n"));
        is_old |= pl_str_is(pl_str_trim(line), "# from tvm.script import tir as T");
        at += line.len;
    }
    pl_tvm_bind(t, pl_str("T"), (Term){TERM_PATH, .is_old = is_old, .text = pl_str("T")});
    static const char *const usual[][2] = {{"I", "tvm.script.ir"},
                                           {"R", "tvm.script.relax"},
                                           {"tvm", "tvm"},
                                           {"TypeVar", "typing.TypeVar"}};
    for (size_t i = 0; i < PL_COUNT(usual); i++)
        pl_tvm_bind(t, pl_str(usual[i][0]), (Term){TERM_PATH, .text = pl_str(usual[i][1])});
}

/* Other Python */

typedef struct Trial {
    Translator *t;
    const Line *line;
    /* Of a decorator. */
    Term callee;
    const Node *call;
} Trial;

static bool try_quietly(Trial *trial, void (*step)(void *trial))
{
    Reader *reader = &trial->t->reader;
    reader->is_quiet = true;
    bool is_done = pl_py_attempt(reader, step, trial);
    reader->is_quiet = false;
    return is_done;
}

static void bind_constant(void *data)
{
    Trial *trial = data;
    Translator *t = trial->t;
    const Node *statement = pl_py_parse_statement(&t->reader, trial->line);
    if ((statement->kind != NODE_ASSIGN && statement->kind != NODE_UPDATE) ||
        !statement->items.data[1])
        FAIL(t, "this is no assignment");
    const Node *target = statement->items.data[0];
    Term value = pl_tvm_evaluate(t, statement->items.data[1]);
    if (statement->kind == NODE_UPDATE)
        value = pl_tvm_binary(t, statement->op, pl_tvm_evaluate(t, target), value);
    pl_tvm_bind_target(t, target, value);
    for (uint32_t i = 3; i < statement->items.len; i++)
        pl_tvm_bind_target(t, statement->items.data[i], value);
}

static bool assigns(const Token *token)
{
    return token->kind == TOKEN_MARK && token->text.data[token->text.len - 1] == '=' &&
           !pl_str_is_one_of(token->text, "==|!=|<=|>=");
}

/* Marks the names that a line may give a value to. */
static void forget_targets(Translator *t, const Token *first)
{
    const Token *end = first;
    int64_t brackets = 0;
    for (const Token *token = first; token->kind != TOKEN_END; token++) {
        brackets += pl_py_bracket_step(token);
        if ((!brackets && assigns(token)) ||
            (end == first && token_is(first, "for") && token_is(token, "in")))
            end = token;
        /* `with x as name`, and `name.append(x)` on a list. */
        bool is_list = token == first && token_is(token + 1, ".");
        const Binding *binding = is_list ? pl_tvm_lookup(t, token->text) : NULL;
        if ((token > first && token_is(token - 1, "as")) ||
            (binding && binding->term.kind == TERM_TUPLE))
            pl_tvm_bind(t, token->text, (Term){TERM_UNKNOWN});
    }
    for (const Token *token = first; token < end; token++)
        if (token->kind == TOKEN_NAME && !token_is(token + 1, ".") &&
            (token == first || !pl_str_is_one_of(token[-1].text, ".|:")))
            pl_tvm_bind(t, token->text, (Term){TERM_UNKNOWN});
}

/* `global a, b`: any call may change them. */
static void forget_shared(Translator *t, const Token *token)
{
    for (; token->kind != TOKEN_END; token++) {
        Binding *binding = pl_tvm_lookup(t, token->text);
        if (binding && binding->term.kind != TERM_PATH)
            binding->term = (Term){TERM_UNKNOWN};
    }
}

static void read_decorator(void *data)
{
    Trial *trial = data;
    const Node *node = pl_py_parse_expression(&trial->t->reader, trial->line->tokens + 1);
    trial->call = node->kind == NODE_CALL ? node : NULL;
    trial->callee = pl_tvm_evaluate(trial->t, trial->call ? node->items.data[0] : node);
}

/* The last name of a decorator that comes from TVM, such as "prim_func"; otherwise empty. */
static PlStr decorator_word(const Trial *decorator)
{
    PlStr rest = decorator->callee.kind == TERM_PATH ? decorator->callee.text : pl_str("");
    PlStr word = pl_str_split(&rest, '.');
    if (!pl_str_is_one_of(word, "T|tvm"))
        return pl_str("");
    while (rest.len)
        word = pl_str_split(&rest, '.');
    return word;
}

/* The decorator of `lines.data[index]` that comes from TVM, if any. */
static Trial find_decorator(Translator *t, Lines lines, uint32_t index)
{
    for (uint32_t i = index; i > 0 && token_is(lines.data[i - 1].tokens, "@"); i--) {
        Trial trial = {t, &lines.data[i - 1]};
        if (try_quietly(&trial, read_decorator) &&
            pl_str_is_one_of(decorator_word(&trial),
                             "prim_func|ir_module|macro|inline|function|jit"))
            return trial;
    }
    return (Trial){0};
}

/* Functions and modules */

/* What a function is called if an earlier one has its own name. */
static PlStr qualified(PlStr scope, PlStr name)
{
    return scope.len ? pl_str(pl_scratch_format("%.*s.%.*s", PL_FMT(scope), PL_FMT(name))) : name;
}

PlStr pl_tvm_member_name(Translator *t, PlStr scope, PlStr name)
{
    return pl_tvm_find_function(t, qualified(scope, name)) ? qualified(scope, name) : name;
}

static Function *declare_function(File *file, const Line *line, const Trial *decorator)
{
    Translator *t = &file->t;
    Function *function = PL_SCRATCH(Function, 1);
    const Node *def = function->def = pl_py_parse_statement(&t->reader, line);
    t->builder.loc = def->loc;
    PlStr name = pl_tvm_find_function(t, def->text) ? qualified(file->scope, def->text) : def->text;
    if (pl_tvm_find_function(t, name))
        FAIL(t, "there is another TVM function called '%.*s'", PL_FMT(def->text));
    Arguments args =
        decorator->call ? pl_tvm_arguments(t, decorator->call, def->text) : (Arguments){0};
    Term private = pl_tvm_optional(&args, UINT32_MAX, "private");
    function->is_private = private.kind == TERM_INT && private.integer;
    function->is_old = decorator->callee.is_old;
    function->result = pl_tvm_result_dtype(t, def);
    PlBuilder builder = pl_builder_at_end(pl_module_body(t->module));
    builder.loc = def->loc;
    function->op = pl_build_func(
        &builder, name, pl_function_type(t->ctx, (PlTypes){0}, (PlTypes){0}), function->is_private);
    pl_map_set(&t->functions, pl_string_attr(t->ctx, name), function);
    PL_PUSH(file->functions, function);
    return function;
}

/* The body of a class, or of a Python function. */
static void read_scope(File *file, const Line *line, bool is_module)
{
    Translator *t = &file->t;
    PlStr outer_scope = file->scope;
    file->scope = line->tokens[1].text;
    uint32_t outer = t->bindings.len;
    for (const Token *token = line->tokens + 2;
         token_is(line->tokens, "def") && token[-1].kind && token->kind; token++)
        if (token->kind == TOKEN_NAME && pl_str_is_one_of(token[-1].text, "(|,|*|**"))
            pl_tvm_bind(t, token->text, (Term){TERM_UNKNOWN});
    /* The functions of a module may call those that come later. */
    for (uint32_t i = 0; is_module && i < line->body.len; i++) {
        Trial member = token_is(line->body.data[i].tokens, "def") ? find_decorator(t, line->body, i)
                                                                  : (Trial){0};
        if (pl_str_is(decorator_word(&member), "prim_func"))
            declare_function(file, &line->body.data[i], &member);
    }
    read_lines(file, line->body, true);
    pl_tvm_unbind(t, outer);
    file->scope = outer_scope;
}

static void read_definition(File *file, const Line *line, const Trial *decorator)
{
    Translator *t = &file->t;
    PlStr name = line->tokens[1].text, word = decorator_word(decorator);
    bool is_class = token_is(line->tokens, "class");
    t->builder.loc = loc_of_token(&t->reader, line->tokens);
    if (pl_str_is(word, "function"))
        FAIL(t, "'%.*s' is a Relax function, and Plumb reads only loop-level ones", PL_FMT(name));
    if (pl_str_is(word, "jit"))
        FAIL(t, "'%.*s' is specialised by running Python, which Plumb never does", PL_FMT(name));
    if (word.len && is_class != pl_str_is(word, "ir_module"))
        FAIL(t, "'%.*s' does not apply to a %s", PL_FMT(word), is_class ? "class" : "function");
    if (pl_str_is(word, "prim_func")) {
        Function *function = pl_tvm_find_function(t, pl_tvm_member_name(t, file->scope, name));
        if (!function ||
            function->def->loc.offset != loc_of_token(&t->reader, line->tokens + 1).offset)
            function = declare_function(file, line, decorator);
        pl_tvm_function(t, function);
        pl_tvm_bind(t, name, (Term){TERM_FUNCTION, .text = pl_symbol_name(function->op)});
        return;
    }
    if (word.len && !is_class) {
        pl_tvm_bind(t, name, (Term){TERM_MACRO, .node = pl_py_parse_statement(&t->reader, line)});
        return;
    }
    pl_tvm_bind(t, name, (Term){word.len ? TERM_MODULE : TERM_UNKNOWN, .text = name});
    read_scope(file, line, word.len > 0);
}

/* What a branch or a loop assigns holds within it, and is unknown afterwards. Imports stay. */
static void read_compound(File *file, const Line *line)
{
    Translator *t = &file->t;
    uint32_t outer = t->bindings.len;
    read_lines(file, line->body, !pl_str_is_one_of(line->tokens->text, "for|while"));
    for (uint32_t i = outer; i < t->bindings.len; i++)
        if (t->bindings.data[i]->term.kind != TERM_PATH)
            t->bindings.data[i]->term = (Term){TERM_UNKNOWN};
}

static void read_lines(File *file, Lines lines, bool is_certain)
{
    Translator *t = &file->t;
    PL_EACH (i, lines) {
        const Line *line = &lines.data[i];
        if (token_is(line->tokens, "import") || token_is(line->tokens, "from")) {
            read_import(t, line->tokens);
        } else if (token_is(line->tokens, "global") || token_is(line->tokens, "nonlocal")) {
            forget_shared(t, line->tokens + 1);
        } else if (token_is(line->tokens, "def") || token_is(line->tokens, "class")) {
            Trial decorator = find_decorator(t, lines, i);
            read_definition(file, line, &decorator);
        } else if (line->body.len || !is_certain ||
                   !try_quietly(&(Trial){t, line}, bind_constant)) {
            forget_targets(t, line->tokens);
            read_compound(file, line);
        }
    }
}

static void read_file(void *data)
{
    File *file = data;
    Translator *t = &file->t;
    assume_imports(t);
    read_lines(file, pl_py_outline(&t->reader, t->reader.source->text), true);
    if (!file->functions.len)
        pl_py_fail(&t->reader, (PlLoc){t->reader.source->id}, "this file has no @T.prim_func");
    PL_EACH (i, t->calls)
        pl_tvm_finish_call(t, &t->calls.data[i], file->symbols);
    PL_EACH (i, file->functions)
        pl_tvm_settle_function(t, file->functions.data[i]);
}

PlModule *pl_tvmscript_read(PlContext *ctx, const PlSource *source)
{
    PL_SCRATCH_SCOPE;
    File *file = PL_SCRATCH(File, 1);
    PlModule *module = pl_module_create(ctx);
    pl_module_op(module)->loc = (PlLoc){source->id};
    file->t = (Translator){{ctx, source}, ctx, module, {ctx}};
    file->symbols = pl_symbols_create();
    bool is_read = pl_py_attempt(&file->t.reader, read_file, file);
    pl_symbols_destroy(file->symbols);
    pl_map_free(&file->t.names);
    pl_map_free(&file->t.functions);
    pl_map_free(&file->t.wrapping);
    if (is_read && pl_verify(pl_module_op(module)) == PL_OK)
        return module;
    pl_module_destroy(module);
    return NULL;
}
