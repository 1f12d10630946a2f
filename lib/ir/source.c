/* Source text and locations. A PlLoc is a byte offset; lines are counted only when one is shown. */
#include "ir/context.h"
#include "support/file.h"

#include <errno.h>
#include <stdlib.h>

/* The `source` of a PlLoc whose `offset` numbers a location attribute. */
#define ATTRIBUTE_SOURCE UINT32_MAX

typedef struct SourceFile {
    PlSource source;
    PlBuf bytes;
    PL_VEC(uint32_t) line_starts;
} SourceFile;

/* Takes `bytes`. */
static const PlSource *add_source(PlContext *ctx, PlStr name, PlBuf bytes, uint32_t first_line)
{
    if (bytes.len >= UINT32_MAX - PL_SOURCE_PADDING) {
        pl_buf_free(&bytes);
        pl_error(ctx, (PlLoc){0}, "'%.*s' is too large: the limit is 4 GiB", PL_FMT(name));
        return NULL;
    }
    pl_buf_grow(&bytes, PL_SOURCE_PADDING);
    memset(bytes.data + bytes.len, 0, PL_SOURCE_PADDING);
    PlStr text = pl_buf_str(&bytes);
    if (pl_str_starts_with(text, "\xef\xbb\xbf"))
        text = pl_str_drop(text, 3);

    SourceFile *file = pl_context_keep(ctx, sizeof *file);
    file->bytes = bytes;
    file->source = (PlSource){0, first_line, pl_string_attr(ctx, name)->text, text};
    pthread_mutex_lock(&ctx->lock);
    PL_VEC_PUSH(ctx->sources, file);
    file->source.id = (uint32_t)ctx->sources.len;
    pthread_mutex_unlock(&ctx->lock);
    return &file->source;
}

const PlSource *pl_source_create(PlContext *ctx, PlStr name, PlStr text, uint32_t first_line)
{
    PlBuf bytes = {0};
    pl_buf_grow(&bytes, text.len + PL_SOURCE_PADDING);
    pl_buf_add(&bytes, text);
    return add_source(ctx, name, bytes, first_line);
}

const PlSource *pl_source_read(PlContext *ctx, const char *path)
{
    PlBuf bytes = {0};
    if (!pl_file_read(path, &bytes)) {
        pl_error(ctx, (PlLoc){0}, "cannot read '%s': %s", path, strerror(errno));
        pl_buf_free(&bytes);
        return NULL;
    }
    return add_source(ctx, pl_str(strcmp(path, "-") == 0 ? "<stdin>" : path), bytes, 1);
}

void pl_context_free_sources(PlContext *ctx)
{
    for (size_t i = 0; i < ctx->sources.len; i++) {
        pl_buf_free(&ctx->sources.items[i]->bytes);
        pl_vec_free(&ctx->sources.items[i]->line_starts);
    }
    pl_vec_free(&ctx->sources);
    pl_vec_free(&ctx->locations);
    pl_map_free(&ctx->location_numbers);
}

static void index_lines(SourceFile *file)
{
    if (file->line_starts.len)
        return;
    PlStr text = file->source.text;
    const char *end = text.data + text.len;
    PL_VEC_PUSH(file->line_starts, 0);
    for (const char *at = text.data; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        PL_VEC_PUSH(file->line_starts, (uint32_t)(at + 1 - text.data));
}

static PlStr line_text(const SourceFile *file, size_t line)
{
    size_t start = file->line_starts.items[line];
    bool is_last = line + 1 == file->line_starts.len;
    size_t end = is_last ? file->source.text.len : file->line_starts.items[line + 1] - 1;
    PlStr text = pl_str_of(file->source.text.data + start, end - start);
    if (text.len && text.data[text.len - 1] == '\r')
        text.len--;
    return text;
}

static PlPosition position_in_source(SourceFile *file, uint32_t offset)
{
    index_lines(file);
    size_t line = 0;
    for (size_t past = file->line_starts.len; past - line > 1;) {
        size_t middle = (line + past) / 2;
        if (file->line_starts.items[middle] <= offset)
            line = middle;
        else
            past = middle;
    }
    return (PlPosition){file->source.name, file->source.first_line + (uint32_t)line,
                        offset - file->line_starts.items[line] + 1, line_text(file, line)};
}

/* The first file location in `location`, or NULL. `seen` has the shared parts already searched. */
static PlAttr *first_file_location(PlAttr *location, PlMap *seen)
{
    if (location->kind == PL_ATTR_LOC_FILE)
        return location;
    if (pl_map_get(seen, location))
        return NULL;
    pl_map_set(seen, location, location);
    PL_EACH (i, location->items) {
        PlAttr *found = first_file_location(location->items.data[i], seen);
        if (found)
            return found;
    }
    return NULL;
}

static PlPosition position_of_attr(PlContext *ctx, PlAttr *location)
{
    PL_AUTO_MAP PlMap seen = {0};
    location = first_file_location(location, &seen);
    if (!location)
        return (PlPosition){0};
    PlInts numbers = location->ints;
    PlPosition position = {location->text, numbers.len > 0 ? (uint32_t)numbers.data[0] : 0,
                           numbers.len > 1 ? (uint32_t)numbers.data[1] : 0};
    for (size_t i = 0; i < ctx->sources.len; i++) {
        SourceFile *file = ctx->sources.items[i];
        if (!pl_str_eq(file->source.name, position.file))
            continue;
        index_lines(file);
        size_t line = (size_t)position.line - file->source.first_line;
        if (line < file->line_starts.len) {
            position.line_text = line_text(file, line);
            break;
        }
    }
    return position;
}

PlPosition pl_loc_position(PlContext *ctx, PlLoc loc)
{
    if (!loc.source)
        return (PlPosition){0};
    pthread_mutex_lock(&ctx->lock);
    PlPosition position = loc.source == ATTRIBUTE_SOURCE
                              ? position_of_attr(ctx, ctx->locations.items[loc.offset])
                              : position_in_source(ctx->sources.items[loc.source - 1], loc.offset);
    pthread_mutex_unlock(&ctx->lock);
    return position;
}

PlAttr *pl_loc_attr(PlContext *ctx, PlLoc loc)
{
    if (!loc.source)
        return pl_attr_get(ctx, &(struct PlAttrStorage){.kind = PL_ATTR_LOC_UNKNOWN});
    if (loc.source == ATTRIBUTE_SOURCE) {
        pthread_mutex_lock(&ctx->lock);
        PlAttr *location = ctx->locations.items[loc.offset];
        pthread_mutex_unlock(&ctx->lock);
        return location;
    }
    PlPosition at = pl_loc_position(ctx, loc);
    return pl_attr_get(ctx, &(struct PlAttrStorage){.kind = PL_ATTR_LOC_FILE,
                                                    .text = at.file,
                                                    .ints = PL_INTS(at.line, at.column)});
}

PlLoc pl_loc_from_attr(PlAttr *location)
{
    if (location->kind == PL_ATTR_LOC_UNKNOWN)
        return (PlLoc){0};
    PlContext *ctx = location->ctx;
    pthread_mutex_lock(&ctx->lock);
    uintptr_t number = (uintptr_t)pl_map_get(&ctx->location_numbers, location);
    if (!number) {
        PL_VEC_PUSH(ctx->locations, location);
        number = ctx->locations.len;
        pl_map_set(&ctx->location_numbers, location, (void *)number);
    }
    pthread_mutex_unlock(&ctx->lock);
    return (PlLoc){ATTRIBUTE_SOURCE, (uint32_t)number - 1};
}
