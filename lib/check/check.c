/* Chooses the functions and the inputs of a check, and sums up what they show. */
#include "plumb/check.h"

#include "check/trial.h"
#include "plumb/symbol.h"

/* One input for each of these sizes of the dynamic dimensions. */
static const int64_t sizes[] = {3, 8, 1, 13, 2, 17, 5, 33};

/* A function whose arguments have more elements than this gets fewer or smaller inputs. */
enum { MANY_ELEMENTS = 1 << 18 };

typedef struct Check {
    const PlCheckOptions *options;
    PlBuf *report;
    PL_LIST(PlEntry) entries;
    PlCheckVerdict verdict;
} Check;

static void conclude(Check *check, PlStr name, PlCheckVerdict verdict, const char *detail)
{
    static const char *const words[] = {[PL_CHECK_EQUAL] = "equal",
                                        [PL_CHECK_DIFFERS] = "differs",
                                        [PL_CHECK_INCONCLUSIVE] = "inconclusive"};
    if (verdict != PL_CHECK_ERROR)
        pl_buf_printf(check->report, "@%.*s: %s%s\n", PL_FMT(name), words[verdict], detail);
    if (verdict != PL_CHECK_EQUAL && check->verdict != PL_CHECK_DIFFERS)
        check->verdict = verdict;
}

/* Functions */

static bool is_definition(const PlOp *op)
{
    return op && pl_op_has(op, PL_FUNCTION) && pl_op_body(op, 0);
}

/* The type of a function that is not lowered yet; otherwise NULL. */
static PlType *source_type(const PlOp *function)
{
    PlType *type = pl_op_attr(function, "function_type")->type;
    return type->kind == PL_TYPE_FUNCTION ? type : NULL;
}

static void add_pair(Check *check, const PlOp *before, const PlOp *after)
{
    PlStr name = pl_symbol_name(before);
    const char *reason;
    PlType *signature = source_type(before) ? source_type(before) : source_type(after);
    PlType *type = pl_callable_type(before, signature, &reason);
    if (type && pl_callable_type(after, signature, &reason) == type) {
        PL_PUSH(check->entries, (PlEntry){name, signature});
        return;
    }
    conclude(check, name, PL_CHECK_INCONCLUSIVE,
             pl_scratch_format(": %s%s", type ? "after the rewrite, " : "",
                               reason ? reason : "it has another type"));
}

/* Returns whether there was any such function in both modules. */
static bool add_common_functions(Check *check, const PlModule *before, const PlModule *after,
                                 bool is_private)
{
    PlSymbols *symbols = pl_symbols_create();
    PlStr entry = check->options->entry;
    bool has_any = false;
    PL_EACH_OP (op, pl_module_body(before)) {
        PlStr name = pl_symbol_name(op);
        if (!is_definition(op) || pl_symbol_is_private(op) != is_private ||
            (entry.len ? !pl_str_eq(name, entry) : pl_str_starts_with(name, "_mlir_ciface_")))
            continue;
        const PlOp *counterpart = pl_symbols_find(symbols, pl_module_op(after), name);
        if (is_definition(counterpart))
            add_pair(check, op, counterpart);
        else if (!is_private)
            conclude(check, name, PL_CHECK_INCONCLUSIVE, ": it is gone after the rewrite");
        has_any |= is_definition(counterpart);
    }
    pl_symbols_destroy(symbols);
    return has_any;
}

/* Inputs */

static bool has_many_elements(const PlKernel *kernel, int64_t size)
{
    int64_t total = 0;
    PL_EACH (i, kernel->inputs)
        total = pl_size_add(total, pl_shape_count(pl_default_shape(kernel->inputs.data[i], size)));
    return total == PL_DYNAMIC || total > MANY_ELEMENTS;
}

static void check_function(Check *check, const PlKernel *before, const PlKernel *after)
{
    PL_SCRATCH_SCOPE;
    PlTrial trial = {before, after, check->options->limits};
    PL_AUTO_BUF PlBuf finding = {0};
    size_t planned = before->inputs.len && !has_many_elements(before, 1) ? PL_COUNT(sizes) : 1;
    size_t equal = 0, tried = 0;
    for (bool is_slow = false; tried < planned && !is_slow; tried++) {
        trial.seed = check->options->seed + tried;
        trial.size = sizes[tried];
        while (trial.size > 2 && has_many_elements(before, trial.size))
            trial.size--;
        finding.len = 0;
        pl_buf_text(&finding, ": ");
        PlCheckVerdict verdict = pl_trial_run(&trial, &finding, &is_slow);
        if (verdict == PL_CHECK_DIFFERS || verdict == PL_CHECK_ERROR) {
            conclude(check, before->name, verdict, pl_buf_cstr(&finding));
            return;
        }
        equal += verdict == PL_CHECK_EQUAL;
    }
    if (equal) {
        finding.len = 0;
        pl_buf_printf(&finding, " on %zu input%s", equal, equal == 1 ? "" : "s");
        if (equal < tried)
            pl_buf_printf(&finding, " (%zu more could not be compared)", tried - equal);
    }
    conclude(check, before->name, equal ? PL_CHECK_EQUAL : PL_CHECK_INCONCLUSIVE,
             pl_buf_cstr(&finding));
}

PlCheckVerdict pl_check_in_place(PlModule *before, PlModule *after, const PlCheckOptions *options,
                                 PlBuf *report)
{
    PL_SCRATCH_SCOPE;
    Check check = {options, report};
    /* A pass may specialise a private function for its callers, so those are a last resort. */
    if (!add_common_functions(&check, before, after, false) &&
        !add_common_functions(&check, before, after, true)) {
        const char *which =
            options->entry.len ? pl_scratch_format(" @%.*s", PL_FMT(options->entry)) : "";
        pl_buf_printf(report, "inconclusive: the programs have no function%s in common\n", which);
        return PL_CHECK_INCONCLUSIVE;
    }
    size_t count = check.entries.len;
    if (!count)
        return check.verdict;
    PlJit *first = pl_jit_create(before, check.entries.data, count, &options->jit);
    PlJit *second = first ? pl_jit_create(after, check.entries.data, count, &options->jit) : NULL;
    if (!second)
        check.verdict = PL_CHECK_ERROR;
    for (size_t i = 0; i < count && check.verdict != PL_CHECK_ERROR; i++)
        check_function(&check, pl_jit_kernel(first, i), pl_jit_kernel(second, i));
    pl_jit_destroy(first);
    pl_jit_destroy(second);
    return check.verdict;
}
