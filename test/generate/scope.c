/* Random choices, lines of output and scopes. */
#include "generator.h"

int64_t between(Scope *scope, int64_t least, int64_t most)
{
    return least + (int64_t)pl_random_below(&scope->program->random, most - least + 1);
}

bool chance(Scope *scope, int percent)
{
    return between(scope, 0, 99) < percent;
}

const char *fresh_name(Scope *scope, const char *stem)
{
    return FORMAT("%s%d", stem, scope->program->num_names++);
}

const char *join(Words words, const char *separator)
{
    PL_AUTO_BUF PlBuf text = {0};
    PL_EACH (i, words) {
        pl_buf_text(&text, i ? separator : "");
        pl_buf_text(&text, words.data[i]);
    }
    return pl_scratch_cstr(pl_buf_str(&text));
}

void emit(Scope *scope, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    PlStr line = pl_str_trim(pl_str(pl_scratch_vformat(format, args)));
    va_end(args);
    Program *program = scope->program;
    program->indent -= line.data[0] == '}';
    pl_buf_printf(program->out, "%*s%.*s\n", 2 * program->indent, "", PL_FMT(line));
    program->indent += line.data[line.len - 1] == '{';
}

const char *emit_op(Scope *scope, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *name = fresh_name(scope, "%v");
    emit(scope, "%s = %s", name, pl_scratch_vformat(format, args));
    va_end(args);
    return name;
}

bool prefers_affine(Scope *scope)
{
    static const int percents[NUM_STYLES] = {[STYLE_AFFINE] = 100, [STYLE_MIXED] = 75};
    return chance(scope, percents[scope->program->style]);
}

Scope inner_scope(const Scope *outer)
{
    Scope inner = *outer;
    inner.values.cap = inner.loops.cap = inner.other_variables.cap = inner.arrays.cap = 0;
    inner.to_free = (Arrays){0};
    inner.depth++;
    return inner;
}

void end_scope(Scope *scope)
{
    PL_EACH (i, scope->to_free)
        emit(scope, "memref.dealloc %s : %s", scope->to_free.data[i]->name,
             scope->to_free.data[i]->type);
}
