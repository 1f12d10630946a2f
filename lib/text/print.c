/* The printer's entry points: the two passes, the sink, and sharing the work among threads. */
#include "text/print.h"

enum {
    DRAIN_BYTES = 1 << 16,
    /* A thread prints about this many ops at a time, and this many such batches wait at once. */
    BATCH_WEIGHT = 1024,
    MAX_BATCHES = 16,
    MAX_WEIGHT = BATCH_WEIGHT * MAX_BATCHES,
};

static void flush(PlPrinter *printer)
{
    if (!printer->is_survey && printer->buf.len)
        printer->sink.write(printer->sink.data, pl_buf_str(&printer->buf));
    printer->flushed += printer->buf.len;
    printer->buf.len = 0;
}

void pl_printer_drain(PlPrinter *printer)
{
    if (printer->buf.len >= DRAIN_BYTES && (printer->sink.write || printer->is_survey))
        flush(printer);
}

typedef struct Batch {
    PlPrinter printer;
    const PlOp *first, *end;
} Batch;

static PlStatus print_batch(void *data, size_t index)
{
    Batch *batch = (Batch *)data + index;
    /* A copy of its own, so that threads do not write to one cache line. */
    PlPrinter printer = batch->printer;
    PL_SCRATCH_SCOPE;
    printer.type_cache = PL_SCRATCH(PlCachedType, PL_TYPE_CACHE_SIZE);
    for (const PlOp *op = batch->first; op != batch->end; op = op->next)
        pl_print_op_line(&printer, op);
    batch->printer.buf = printer.buf;
    return PL_OK;
}

/* Takes ops for one batch and returns their weight. It stops before an op that is too big to hold
 * in memory, which is better streamed, or split up if it is a symbol table too. */
static size_t fill_batch(Batch *batch, const PlOp *first, const PlOp *end)
{
    size_t total = 0;
    const PlOp *op = first;
    for (; op != end && total < BATCH_WEIGHT; op = op->next) {
        size_t weight = pl_op_has(op, PL_ISOLATED) ? pl_op_weight(op) + 1 : 1;
        if (weight > MAX_WEIGHT)
            break;
        total += weight;
    }
    batch->first = first;
    batch->end = op;
    return total;
}

static void print_batches(PlPrinter *printer, Batch *batches, size_t count, size_t weight)
{
    for (size_t i = 0; i < count; i++) {
        PlBuf reused = {batches[i].printer.buf.data, 0, batches[i].printer.buf.cap};
        batches[i].printer = *printer;
        batches[i].printer.buf = reused;
        batches[i].printer.sink = (PlSink){0};
    }
    pl_parallel_for(pl_op_context(batches->first), count, weight, print_batch, batches);
    flush(printer);
    for (size_t i = 0; i < count; i++)
        printer->sink.write(printer->sink.data, pl_buf_str(&batches[i].printer.buf));
}

static void print_in_parallel(PlPrinter *printer, const PlOp *first, const PlOp *end)
{
    Batch *batches = PL_SCRATCH(Batch, MAX_BATCHES);
    while (first != end) {
        size_t count = 0, total = 0, weight;
        while (count < MAX_BATCHES && (weight = fill_batch(&batches[count], first, end))) {
            total += weight;
            first = batches[count++].end;
        }
        if (count > 1) {
            print_batches(printer, batches, count, total);
            continue;
        }
        const PlOp *op = count ? batches->first : first;
        if (!count)
            first = first->next;
        for (; op != first; op = op->next)
            pl_print_op_line(printer, op);
    }
    for (size_t i = 0; i < MAX_BATCHES; i++)
        pl_buf_free(&batches[i].printer.buf);
}

static void free_job(PlPrintJob *job)
{
    pl_vec_free(&job->aliases);
    pl_vec_free(&job->type_slots);
    pl_vec_free(&job->attr_slots);
    pl_vec_free(&job->resources);
    pl_map_free(&job->distinct_numbers);
    pl_map_free(&job->generic_names);
}

/* A run of ops that one thread surveys, with findings of its own. */
typedef struct Survey {
    PlPrintJob job;
    const PlOp *first, *end;
} Survey;

static PlStatus survey_part(void *data, size_t index)
{
    Survey *part = (Survey *)data + index;
    PlPrinter printer = {.job = &part->job, .is_survey = true};
    for (const PlOp *op = part->first; op != part->end; op = op->next)
        pl_print_op_line(&printer, op);
    pl_buf_free(&printer.buf);
    return PL_OK;
}

static void survey_in_parallel(PlPrintJob *job, const PlOp *first, const PlOp *end)
{
    PlOps ops = {0};
    for (const PlOp *op = first; op != end; op = op->next)
        PL_PUSH(ops, (PlOp *)op);
    size_t count = PL_MIN(ops.len, MAX_BATCHES);
    Survey *parts = PL_SCRATCH(Survey, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = (Survey){{.options = job->options},
                            ops.data[i * ops.len / count],
                            ops.data[(i + 1) * ops.len / count - 1]->next};
    pl_parallel_for(pl_op_context(first), count, pl_op_weight(pl_op_parent(first)), survey_part,
                    parts);
    for (size_t i = 0; i < count; i++) {
        pl_adopt_survey(job, &parts[i].job);
        free_job(&parts[i].job);
    }
}

void pl_print_ops(PlPrinter *printer, const PlOp *first, const PlOp *end)
{
    /* Only the printer that has the sink starts threads. */
    bool may_split = printer->sink.write && first != end && !printer->job->is_sequential &&
                     pl_op_has(pl_op_parent(first), PL_SYMBOL_TABLE) &&
                     pl_op_has(pl_op_parent(first), PL_ISOLATED);
    if (may_split && !printer->is_survey)
        print_in_parallel(printer, first, end);
    else if (may_split && first->next != end && pl_op_weight(pl_op_parent(first)) > MAX_WEIGHT)
        survey_in_parallel(printer->job, first, end);
    else
        for (const PlOp *op = first; op != end; op = op->next)
            pl_print_op_line(printer, op);
}

/* Gives `op`, and the values around it, the names that they have in the text of its function. */
static PlNameScope name_surroundings(PlPrinter *printer, const PlOp *op)
{
    PlNameScope scope = {0};
    bool generic = printer->job->options.generic;
    const PlOp *parent = pl_op_parent(op);
    bool is_closed = pl_op_has(op, PL_ISOLATED) && !op->num_operands && !op->num_results;
    if (parent && !is_closed) {
        if (!pl_op_has(parent, PL_ISOLATED)) {
            scope = name_surroundings(printer, parent);
        } else if (generic) {
            pl_name_generically(printer->job, NULL, &scope, parent);
            printer->names = pl_map_get(&printer->job->generic_names, op->store);
        } else {
            printer->names = pl_names_create(op->store);
        }
        return generic ? scope : pl_name_region(printer->names, &scope, op->block->region);
    }
    if (!is_closed) {
        printer->names = pl_names_create(op->store);
        pl_name_results(printer->names, &scope, op, generic);
    }
    if (generic)
        pl_name_generically(printer->job, printer->names, &scope, op);
    return scope;
}

void pl_op_write(const PlOp *op, const PlPrintOptions *options, PlSink sink)
{
    PL_SCRATCH_SCOPE;
    PlPrintJob job = {.options = options ? *options : (PlPrintOptions){0}};
    PlPrinter printer = {
        .sink = sink,
        .job = &job,
        .default_dialect = "builtin",
        .type_cache = PL_SCRATCH(PlCachedType, PL_TYPE_CACHE_SIZE),
    };
    if (job.options.local_scope) {
        job.is_sequential = true;
    } else {
        printer.is_survey = true;
        pl_print_op_line(&printer, op);
        flush(&printer);
        printer.is_survey = false;
        pl_number_aliases(&job);
    }

    PlNameScope scope = name_surroundings(&printer, op);
    printer.scope = &scope;
    pl_print_alias_definitions(&printer, false);
    pl_print_op_line(&printer, op);
    pl_print_alias_definitions(&printer, true);
    if (!job.options.local_scope)
        pl_print_resources(&printer, pl_op_module(op));
    flush(&printer);
    pl_buf_free(&printer.buf);
    free_job(&job);
}

static void append(void *buf, PlStr text)
{
    pl_buf_add(buf, text);
}

void pl_op_print(const PlOp *op, const PlPrintOptions *options, PlBuf *out)
{
    pl_op_write(op, options, (PlSink){append, out});
}

static const char *text_of(PlType *type, PlAttr *attr)
{
    PlPrintJob job = {.is_sequential = true};
    PlPrinter printer = {.job = &job};
    if (type)
        pl_print_type(&printer, type);
    else
        pl_print_attr(&printer, attr);
    const char *text = pl_scratch_cstr(pl_buf_str(&printer.buf));
    pl_buf_free(&printer.buf);
    free_job(&job);
    return text;
}

const char *pl_type_text(PlType *type)
{
    return text_of(type, NULL);
}

const char *pl_attr_text(PlAttr *attr)
{
    return text_of(NULL, attr);
}

PlBuf *pl_printer_buffer(PlPrinter *printer)
{
    return &printer->buf;
}
