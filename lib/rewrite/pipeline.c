/* The registry of passes, and pipelines. A pipeline is flat: each pass runs over the whole module
 * before the next starts, so the module can be printed or executed between any two. */
#include "ir/context.h"
#include "rewrite/isolated.h"
#include "rewrite/pass_options.h"
#include "support/scan.h"
#include "support/suggest.h"

#include <stdlib.h>

#define MODULE "builtin.module"

/* One level of the nest around a pass, below the module. */
typedef struct Anchor {
    const struct Anchor *outer;
    /* NULL for `any`. */
    const PlOpInfo *op;
} Anchor;

typedef struct Step {
    PlPassRun run;
    const Anchor *anchor;
} Step;

struct PlPipeline {
    PlContext *ctx;
    PlArena arena;
    PL_VEC(Step) steps;
};

const PlPassDef *pl_context_pass_at(PlContext *ctx, size_t index)
{
    return index < ctx->passes.len ? ctx->passes.items[index] : NULL;
}

const PlPassDef *pl_context_find_pass(PlContext *ctx, PlStr name)
{
    for (size_t i = 0; i < ctx->passes.len; i++)
        if (pl_str_is(name, ctx->passes.items[i]->name))
            return ctx->passes.items[i];
    return NULL;
}

PlStatus pl_context_add_pass(PlContext *ctx, const PlPassDef *pass)
{
    if (!pass->name || !pass->summary || !pass->run == !pass->run_all)
        return pl_error(ctx, (PlLoc){0}, "a pass needs a name, a summary, and `run` or `run_all`");
    if (pl_context_find_pass(ctx, pl_str(pass->name)))
        return pl_error(ctx, (PlLoc){0}, "there is already a pass '%s'", pass->name);
    PL_VEC_PUSH(ctx->passes, pass);
    return PL_OK;
}

PlPipeline *pl_pipeline_create(PlContext *ctx)
{
    PlPipeline *pipeline = pl_alloc(1, sizeof *pipeline);
    pipeline->ctx = ctx;
    return pipeline;
}

void pl_pipeline_destroy(PlPipeline *pipeline)
{
    if (!pipeline)
        return;
    pl_vec_free(&pipeline->steps);
    pl_arena_free(&pipeline->arena);
    free(pipeline);
}

size_t pl_pipeline_length(const PlPipeline *pipeline)
{
    return pipeline->steps.len;
}

bool pl_pipeline_executes(const PlPipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->steps.len; i++)
        if (pipeline->steps.items[i].run.def->executes)
            return true;
    return false;
}

static PlStatus add_step(PlPipeline *pipeline, const Anchor *anchor, PlStr name, PlStr options)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = pipeline->ctx;
    Step step = {{pl_context_find_pass(ctx, name)}, anchor};
    const PlPassDef *def = step.run.def;
    if (!def) {
        PlSuggestion suggestion = {name};
        for (size_t i = 0; i < ctx->passes.len; i++)
            pl_suggestion_offer(&suggestion, ctx->passes.items[i]->name);
        return pl_error(ctx, (PlLoc){0}, "there is no pass '%.*s'%s", PL_FMT(name),
                        pl_suggestion_text(&suggestion, ""));
    }
    if (def->anchor && anchor && anchor->op && !pl_str_is(anchor->op->name, def->anchor) &&
        !(anchor->op->traits & PL_SYMBOL_TABLE))
        return pl_error(ctx, (PlLoc){0}, "pass '%s' runs on '%s', not on '%s'", def->name,
                        def->anchor, anchor->op->name.data);
    PL_TRY(pl_pass_options_parse(ctx, &pipeline->arena, &step.run, options));
    PL_VEC_PUSH(pipeline->steps, step);
    return PL_OK;
}

PlStatus pl_pipeline_add(PlPipeline *pipeline, PlStr pass, PlStr options)
{
    return add_step(pipeline, NULL, pass, options);
}

typedef struct Reader {
    PlPipeline *pipeline;
    PlStr text, rest;
} Reader;

static PlStatus expected(const Reader *reader, const char *what)
{
    return pl_error(reader->pipeline->ctx, (PlLoc){0},
                    "expected %s at column %zu of the pass pipeline", what,
                    (size_t)(reader->rest.data - reader->text.data) + 1);
}

static PlStr read_until(Reader *reader, const char *stops)
{
    PlStr text = pl_str_of(reader->rest.data, pl_span_until(reader->rest, stops));
    reader->rest = pl_str_drop(reader->rest, text.len);
    return pl_str_trim(text);
}

static PlStatus find_anchor(PlContext *ctx, PlStr name, const PlOpInfo **info)
{
    *info = pl_str_is(name, "any") ? NULL : pl_op_info_named(ctx, name);
    if (!*info || ((*info)->traits & PL_ISOLATED))
        return PL_OK;
    if ((*info)->dialect)
        return pl_error(ctx, (PlLoc){0}, "passes cannot run on '%.*s', which is not isolated",
                        PL_FMT(name));
    PlSuggestion suggestion = {name};
    for (uint32_t id = 0; id < PL_MAX_DIALECTS; id++)
        for (size_t row = 0; ctx->dialects[id] && row < ctx->dialects[id]->num_ops; row++)
            if (ctx->dialects[id]->ops[row].traits & PL_ISOLATED)
                pl_suggestion_offer(&suggestion, ctx->dialects[id]->ops[row].name);
    return pl_error(ctx, (PlLoc){0}, "the pass pipeline names an unknown op '%.*s'%s", PL_FMT(name),
                    pl_suggestion_text(&suggestion, ""));
}

/* items := [item {',' item}] ')'
 * item  := op '(' items | pass ['{' options '}'] */
static PlStatus read_items(Reader *reader, const Anchor *anchor, unsigned depth)
{
    PlPipeline *pipeline = reader->pipeline;
    if (depth > PL_MAX_NESTING)
        return expected(reader, "less nesting");
    if (pl_str_accept(&reader->rest, ")"))
        return PL_OK;
    do {
        PlStr name = read_until(reader, "(){,"), options = pl_str("");
        if (!name.len)
            return expected(reader, "a pass");
        if (pl_str_accept(&reader->rest, "(")) {
            Anchor *inner = pl_arena_copy(&pipeline->arena, &(Anchor){anchor}, sizeof *inner);
            PL_TRY(find_anchor(pipeline->ctx, name, &inner->op));
            PL_TRY(read_items(reader, inner, depth + 1));
            continue;
        }
        if (pl_str_accept(&reader->rest, "{")) {
            options = read_until(reader, "}");
            if (!pl_str_accept(&reader->rest, "}"))
                return expected(reader, "'}'");
        }
        PL_TRY(add_step(pipeline, anchor, name, options));
    } while (pl_str_accept(&reader->rest, ","));
    return pl_str_accept(&reader->rest, ")") ? PL_OK : expected(reader, "',' or ')'");
}

static PlStatus read_pipeline(Reader *reader)
{
    PlStr root = read_until(reader, "(){,");
    if (!pl_str_is_one_of(root, MODULE "|any") || !pl_str_accept(&reader->rest, "("))
        return pl_error(reader->pipeline->ctx, (PlLoc){0},
                        "a pass pipeline has the form '" MODULE
                        "(...)', but this starts with '%.*s'",
                        PL_FMT(root));
    PL_TRY(read_items(reader, NULL, 0));
    return pl_str_trim(reader->rest).len ? expected(reader, "the end") : PL_OK;
}

PlStatus pl_pipeline_parse(PlPipeline *pipeline, PlStr text)
{
    PL_SCRATCH_SCOPE;
    size_t before = pipeline->steps.len;
    PlStatus status = read_pipeline(&(Reader){pipeline, text, text});
    if (status != PL_OK)
        pipeline->steps.len = before;
    return status;
}

/* Returns how many parentheses it opened. */
static size_t print_anchor(const Anchor *anchor, PlBuf *out)
{
    if (!anchor)
        return 0;
    size_t depth = print_anchor(anchor->outer, out);
    pl_buf_printf(out, "%s(", anchor->op ? anchor->op->name.data : "any");
    return depth + 1;
}

void pl_pipeline_print(const PlPipeline *pipeline, PlBuf *out)
{
    pl_buf_text(out, MODULE "(");
    for (size_t i = 0; i < pipeline->steps.len; i++) {
        const Step *step = &pipeline->steps.items[i];
        pl_buf_text(out, i ? "," : "");
        size_t depth = print_anchor(step->anchor, out);
        pl_buf_text(out, step->run.def->name);
        pl_pass_options_print(&step->run, out);
        while (depth--)
            pl_buf_char(out, ')');
    }
    pl_buf_char(out, ')');
}

/* The ops that an explicit nest of anchors selects. */
static PlOps select_nest(PlOp *root, const Anchor *anchor)
{
    PlOps selected = {0};
    if (!anchor) {
        PL_PUSH(selected, root);
        return selected;
    }
    PlOps parents = select_nest(root, anchor->outer);
    PL_EACH (i, parents)
        PL_EACH_REGION (region, parents.data[i])
            PL_EACH_BLOCK (block, region)
                PL_EACH_OP (op, block)
                    if (anchor->op ? op->info == anchor->op : pl_op_has(op, PL_ISOLATED))
                        PL_PUSH(selected, op);
    return selected;
}

/* The outermost ops in or at those of `nest` that the pass can run on. */
static PlOps select_fitting(PlOps nest, const PlPassDef *def)
{
    if (!def->anchor)
        return nest;
    PlOps selected = {0};
    PL_EACH (i, nest) {
        PlOp *root = nest.data[i];
        for (PlOp *op = root; op;) {
            bool fits = pl_str_is(op->info->name, def->anchor);
            if (fits)
                PL_PUSH(selected, op);
            op = fits ? pl_op_next_outside(op, root) : pl_op_next_nested(op, root);
        }
    }
    return selected;
}

static PlPassResult run_pass_on(void *data, PlOp *op)
{
    const PlPassRun *run = data;
    return run->def->run(run, op);
}

static PlPassResult run_pass(const PlPassRun *run, PlOp *root, PlOps selected)
{
    PlOps ops = {0};
    PL_EACH (i, selected)
        if (!pl_op_has(selected.data[i], PL_FUNCTION) || pl_op_body(selected.data[i], 0))
            PL_PUSH(ops, selected.data[i]);
    return run->def->run_all ? run->def->run_all(run, ops)
                             : pl_for_each_op(root, ops, run_pass_on, (void *)run);
}

static PlStatus run_step(const Step *step, PlModule *module, const PlRunOptions *options)
{
    PL_SCRATCH_SCOPE;
    const PlPassDef *def = step->run.def;
    const PlPassObserver *observers = options->observers;
    for (size_t i = 0; i < options->num_observers; i++)
        if (observers[i].before)
            PL_TRY(observers[i].before(observers[i].data, def, module));

    PlOp *root = pl_module_op(module);
    PlOps ops = select_fitting(select_nest(root, step->anchor), def);
    PlPassResult result = run_pass(&step->run, root, ops);
    if (result == PL_CHANGED && !options->skip_verifier && pl_verify(root) != PL_OK) {
        pl_report(pl_op_context(root), PL_NOTE, (PlLoc){0}, "pass '%s' produced this", def->name);
        result = PL_PASS_FAILED;
    }

    for (size_t i = options->num_observers; i-- > 0;)
        if (observers[i].after)
            PL_TRY(observers[i].after(observers[i].data, def, module, result));
    return result == PL_PASS_FAILED ? PL_FAILED : PL_OK;
}

PlStatus pl_pipeline_run(const PlPipeline *pipeline, PlModule *module, const PlRunOptions *options)
{
    for (size_t i = 0; i < pipeline->steps.len; i++)
        PL_TRY(run_step(&pipeline->steps.items[i], module, options ?: &(PlRunOptions){0}));
    return PL_OK;
}

PlPassResult pl_pipeline_run_on(const PlPipeline *pipeline, PlOp *root)
{
    PlPassResult result = PL_UNCHANGED;
    for (size_t i = 0; i < pipeline->steps.len && result != PL_PASS_FAILED; i++) {
        PL_SCRATCH_SCOPE;
        const Step *step = &pipeline->steps.items[i];
        PlOps ops = select_fitting(select_nest(root, step->anchor), step->run.def);
        result = run_pass(&step->run, root, ops) ?: result;
    }
    return result;
}

PlStatus pl_run_lowering_passes(PlOp *root)
{
    PlPipeline *pipeline = pl_pipeline_create(pl_op_context(root));
    PlStatus status = PL_OK;
    for (uint32_t id = PL_MAX_DIALECTS; status == PL_OK && id-- > 0;) {
        const PlDialectDef *dialect = pl_context_dialect(pipeline->ctx, id);
        if (dialect && dialect->lowering_pass)
            status = pl_pipeline_add(pipeline, pl_str(dialect->lowering_pass), pl_str(""));
    }
    PlPassResult result = status == PL_OK ? pl_pipeline_run_on(pipeline, root) : PL_PASS_FAILED;
    pl_pipeline_destroy(pipeline);
    if (result == PL_CHANGED)
        return pl_verify(root);
    return result == PL_UNCHANGED ? PL_OK : PL_FAILED;
}
