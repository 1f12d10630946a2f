/** Passes and pipelines. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

/** A pass that fails has reported why, and left the IR as it was. */
typedef enum PlPassResult { PL_UNCHANGED, PL_CHANGED, PL_PASS_FAILED } PlPassResult;

typedef enum PlOptionKind {
    PL_OPTION_BOOL,
    PL_OPTION_INT,
    PL_OPTION_FLOAT,
    PL_OPTION_STRING,
    PL_OPTION_INT_LIST,
    PL_OPTION_STRING_LIST,
} PlOptionKind;

typedef struct PlPassOption {
    const char *name;
    PlOptionKind kind;
    /** As a user would write it; NULL for false, zero or empty. */
    const char *default_text;
    const char *summary;
    /** The strings that are allowed, as "a|b"; NULL for any. */
    const char *choices;
} PlPassOption;

/** One pass with its options. Threads share it. */
typedef struct PlPassRun PlPassRun;

typedef struct PlPassDef {
    const char *name;
    const char *summary;
    /** The name of the op that it runs on, or NULL for any isolated op. It may run on several at
     * once, so it edits nothing outside its own. Declarations of functions are skipped. */
    const char *anchor;
    /** NULL, or ends with a nameless option. */
    const PlPassOption *options;
    PlPassResult (*run)(const PlPassRun *run, PlOp *op);
    /** Instead of `run`: called once, with all the ops that it would have run on. It may add
     * symbols beside them. */
    PlPassResult (*run_all)(const PlPassRun *run, PlOps ops);
    /** It has code executed, and so needs the `checker` of the context's settings. */
    bool executes;
} PlPassDef;

/* A pass's options, which last as long as its pipeline. `name` must be one that it declares. */
bool pl_pass_bool(const PlPassRun *run, const char *name);
int64_t pl_pass_int(const PlPassRun *run, const char *name);
double pl_pass_float(const PlPassRun *run, const char *name);
const char *pl_pass_string(const PlPassRun *run, const char *name);
PlInts pl_pass_ints(const PlPassRun *run, const char *name);
PlStrs pl_pass_strings(const PlPassRun *run, const char *name);
/** Whether the user gave the option. */
bool pl_pass_has(const PlPassRun *run, const char *name);

/** Calls `visit`, in parallel, on each function with a body in `root`, in nested modules too, or on
 * `root` if it is a function. Combines the results. */
PlPassResult pl_for_each_function(PlOp *root, PlPassResult (*visit)(void *data, PlOp *function),
                                  void *data);

/** Borrows `pass` for the life of the context. Fails if it is incomplete or its name is taken. */
PlStatus pl_context_add_pass(PlContext *ctx, const PlPassDef *pass);
const PlPassDef *pl_context_find_pass(PlContext *ctx, PlStr name);
/** The passes in the order added; NULL past the last. */
const PlPassDef *pl_context_pass_at(PlContext *ctx, size_t index);

/** A sequence of passes, each with its options and the nest of ops that it runs on. */
typedef struct PlPipeline PlPipeline;

PL_OWNED PlPipeline *pl_pipeline_create(PlContext *ctx);
void pl_pipeline_destroy(PlPipeline *pipeline);
/** Appends a pass, which runs on every op that fits its anchor. `options` is "key=value flag". */
PL_NODISCARD PlStatus pl_pipeline_add(PlPipeline *pipeline, PlStr pass, PlStr options);
/** Appends `builtin.module(func.func(a{key=value}), b)`. On failure nothing is appended. */
PL_NODISCARD PlStatus pl_pipeline_parse(PlPipeline *pipeline, PlStr text);
size_t pl_pipeline_length(const PlPipeline *pipeline);
/** Whether any of its passes `executes`. */
bool pl_pipeline_executes(const PlPipeline *pipeline);
/** Appends the text that pl_pipeline_parse() would read. */
void pl_pipeline_print(const PlPipeline *pipeline, PlBuf *out);

/** Watches a pipeline. Each hook may be NULL, runs once per pass with the whole module, and may
 * stop the pipeline by failing. */
typedef struct PlPassObserver {
    PlStatus (*before)(void *data, const PlPassDef *pass, PlModule *module);
    PlStatus (*after)(void *data, const PlPassDef *pass, PlModule *module, PlPassResult result);
    void *data;
} PlPassObserver;

/** A zeroed struct gives the defaults. */
typedef struct PlRunOptions {
    /** Do not verify the module after each pass that changes it. */
    bool skip_verifier;
    const PlPassObserver *observers;
    size_t num_observers;
} PlRunOptions;

/** Stops at the first pass that fails. `options` may be NULL. */
PL_NODISCARD PlStatus pl_pipeline_run(const PlPipeline *pipeline, PlModule *module,
                                      const PlRunOptions *options);
/** Runs the `lowering_pass` of each dialect, the last added first. Compiling does this itself. */
PL_NODISCARD PlStatus pl_run_lowering_passes(PlOp *root);
/** For a pass that runs others: `root` stands for the module, and nothing is verified. */
PlPassResult pl_pipeline_run_on(const PlPipeline *pipeline, PlOp *root);

PL_END_API
