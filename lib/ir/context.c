/* A context's life, and its diagnostics. */
#include "ir/context.h"

#include <stdio.h>
#include <stdlib.h>

PlContext *pl_context_create_empty(void)
{
    PlContext *ctx = pl_alloc(1, sizeof *ctx);
    /* It is held so briefly that a thread does better to spin than to sleep. */
    ctx->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_init(&ctx->op_lock, NULL);
    return ctx;
}

void pl_context_destroy(PlContext *ctx)
{
    if (!ctx)
        return;
    pl_context_free_sources(ctx);
    pl_table_free(&ctx->types);
    pl_table_free(&ctx->attrs);
    pl_table_free(&ctx->exprs);
    pl_table_free(&ctx->segment_starts);
    pl_table_free(&ctx->op_names);
    pl_vec_free(&ctx->passes);
    pl_arena_free(&ctx->arena);
    pthread_mutex_destroy(&ctx->lock);
    pthread_mutex_destroy(&ctx->op_lock);
    free(ctx);
}

PlSettings *pl_context_settings(PlContext *ctx)
{
    return &ctx->settings;
}

void *pl_context_keep(PlContext *ctx, size_t bytes)
{
    pthread_mutex_lock(&ctx->lock);
    void *memory = pl_arena_alloc(&ctx->arena, bytes);
    pthread_mutex_unlock(&ctx->lock);
    return memset(memory, 0, bytes);
}

PlHandler pl_context_set_handler(PlContext *ctx, PlHandler handler)
{
    PlHandler previous = ctx->handler;
    ctx->handler = handler;
    return previous;
}

static void report(PlContext *ctx, PlSeverity severity, PlLoc loc, const char *format, va_list args)
{
    PL_SCRATCH_SCOPE;
    const char *message = pl_scratch_vformat(format, args);
    if (pl_parallel_defer(ctx, severity, loc, message) || !ctx->handler.report)
        return;
    PlDiagnostic diagnostic = {severity, pl_loc_position(ctx, loc), message};
    ctx->handler.report(ctx->handler.data, &diagnostic);
}

void pl_report(PlContext *ctx, PlSeverity severity, PlLoc loc, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(ctx, severity, loc, format, args);
    va_end(args);
}

PlStatus pl_error(PlContext *ctx, PlLoc loc, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(ctx, PL_ERROR, loc, format, args);
    va_end(args);
    return PL_FAILED;
}

const char *pl_severity_name(PlSeverity severity)
{
    static const char *const names[] = {
        [PL_ERROR] = "error", [PL_WARNING] = "warning", [PL_REMARK] = "remark", [PL_NOTE] = "note"};
    return names[severity];
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Shows the line, or the part of a long one around the caret. */
static void quote_line(PlBuf *out, PlStr line, size_t caret)
{
    enum { CONTEXT = 200 };
    caret = PL_MIN(caret, line.len);
    size_t start = caret > CONTEXT ? caret - CONTEXT : 0;
    size_t end = PL_MIN(line.len, caret + CONTEXT);
    while (start < caret && continues_character(line.data[start]))
        start++;
    while (end > caret && end < line.len && continues_character(line.data[end]))
        end--;

    pl_buf_text(out, start ? "..." : "");
    for (size_t i = start; i < end; i++) {
        bool is_control = (unsigned char)line.data[i] < ' ' && line.data[i] != '\t';
        pl_buf_char(out, is_control ? '?' : line.data[i]);
    }
    pl_buf_text(out, end < line.len ? "...\n" : "\n");
    pl_buf_text(out, start ? "   " : "");
    for (size_t i = start; i < caret; i++)
        if (!continues_character(line.data[i]))
            pl_buf_char(out, line.data[i] == '\t' ? '\t' : ' ');
    pl_buf_text(out, "^\n");
}

void pl_diagnostic_format(PlBuf *out, const PlDiagnostic *diagnostic)
{
    const PlPosition *at = &diagnostic->position;
    if (at->file.len)
        pl_buf_printf(out, "%.*s:%u:%u: ", PL_FMT(at->file), at->line, at->column);
    pl_buf_printf(out, "%s: %s\n", pl_severity_name(diagnostic->severity), diagnostic->message);
    if (at->line_text.len)
        quote_line(out, at->line_text, at->column ? at->column - 1 : 0);
}

void pl_diagnostic_print(void *data, const PlDiagnostic *diagnostic)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_diagnostic_format(&text, diagnostic);
    fwrite(text.data, 1, text.len, data);
}
