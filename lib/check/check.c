/* Pairs the functions of two modules, compiles them, and sums up what the search shows of each. */
#include "check/finding.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/layout.h"
#include "plumb/bufferize.h"
#include "plumb/text.h"
#include "support/scan.h"

#include <stdlib.h>

enum { PINNED_SIZE = 8, HEAVY_LEVEL = 2, BATCH_FUNCTIONS = 256 };

typedef PL_LIST(PlPlan) Plans;

typedef struct Check {
    /* With memrefs for any tensors, which the first has in `original`. */
    const PlModule *modules[PL_SIDES], *original;
    const PlCheckOptions *options;
    PlSymbols *symbols;
    PlReport *report;
    /* One for each finding. A plan without a type is not run. */
    Plans plans;
} Check;

/* Pairing */

static bool is_definition(const PlOp *op)
{
    return op && pl_op_has(op, PL_FUNCTION) && pl_op_body(op, 0);
}

static PlOp *find_definition(const Check *check, int side, PlStr name)
{
    PlOp *op = pl_symbols_find(check->symbols, pl_module_op(check->modules[side]), name);
    return is_definition(op) ? op : NULL;
}

static bool returns_pointer(const PlOp *function, PlType *called_as)
{
    /* LLVM has no unsigned integers, so each stands for a pointer. */
    PL_EACH (i, called_as->results)
        if (called_as->results.data[i]->signedness == PL_UNSIGNED &&
            pl_op_function_type(function) != called_as)
            return true;
    return false;
}

/* Whether `later` are the types `earlier`, in any layout where those stand for tensors. */
static bool are_same_but_for_layouts(PlTypes declared, PlTypes earlier, PlTypes later)
{
    if (earlier.len != later.len || earlier.len != declared.len)
        return false;
    PL_EACH (i, earlier)
        if (earlier.data[i] != later.data[i] &&
            !(pl_type_is_tensor(declared.data[i]) && pl_type_is_memref(later.data[i]) &&
              pl_memref_can_cast(earlier.data[i], later.data[i])))
            return false;
    return true;
}

static bool has_chosen_layouts(const PlPlan *plan)
{
    const PlOp *after = plan->functions[PL_AFTER];
    PlType *earlier = plan->signature, *later = pl_op_function_type(after);
    return after->kind != PL_LLVM_FUNC && plan->declared->kind == PL_TYPE_FUNCTION &&
           are_same_but_for_layouts(plan->declared->inputs, earlier->inputs, later->inputs) &&
           are_same_but_for_layouts(plan->declared->results, earlier->results, later->results);
}

/* Sets the plan's types, or returns why the two cannot be called alike. */
static const char *settle_type(PlPlan *plan)
{
    const PlOp *before = plan->functions[PL_BEFORE], *after = plan->functions[PL_AFTER];
    if (!after)
        return "it is gone after the rewrite";
    plan->signature = before->kind != PL_LLVM_FUNC  ? pl_op_function_type(before)
                      : after->kind != PL_LLVM_FUNC ? pl_op_function_type(after)
                                                    : plan->options->signature;
    const char *reason;
    PlType *type = pl_callable_type(before, plan->signature, &reason);
    if (!type)
        return reason;
    if (type != plan->signature && returns_pointer(before, type))
        return "it returns a pointer, which differs from run to run";
    if (pl_callable_type(after, plan->signature, &reason) != type && !has_chosen_layouts(plan))
        return pl_scratch_format("after the rewrite, %s", reason ?: "it has another type");
    plan->type = type;
    return NULL;
}

static void add_pair(Check *check, PlOp *before, PlOp *after)
{
    PlPlan plan = {check->report->ctx, check->options, {before, after}};
    plan.declared = pl_op_function_type(
        pl_symbols_find(check->symbols, pl_module_op(check->original), pl_symbol_name(before)));
    const char *reason = settle_type(&plan);
    PL_PUSH(check->plans, plan);
    PL_PUSH(check->report->findings,
            (PlFinding){pl_symbol_name(before), pl_symbol_name(after ?: before),
                        PL_CHECK_INCONCLUSIVE,
                        reason ? pl_report_keep(check->report, reason) : NULL});
}

/* The wrapper that lowering gives a function for callers in C. */
static bool is_c_interface(const Check *check, int side, const PlOp *function)
{
    PlStr name = pl_symbol_name(function);
    return pl_str_take(&name, "_mlir_ciface_") && find_definition(check, side, name);
}

static PlOps list_functions(const Check *check, int side, bool is_private)
{
    PlOps functions = {0};
    PL_EACH_OP (op, pl_module_body(check->modules[side]))
        if (is_definition(op) && pl_symbol_is_private(op) == is_private &&
            !is_c_interface(check, side, op))
            PL_PUSH(functions, op);
    return functions;
}

/* They cannot be run, and must not pass for equal. */
static void add_nested_functions(Check *check)
{
    PL_EACH_OP (table, pl_module_body(check->modules[PL_BEFORE])) {
        if (!pl_op_has(table, PL_SYMBOL_TABLE))
            continue;
        PL_EACH_NESTED_OP (op, table) {
            if (!is_definition(op) || pl_symbol_is_private(op))
                continue;
            PL_PUSH(check->plans, (PlPlan){0});
            PL_PUSH(check->report->findings,
                    (PlFinding){pl_symbol_name(op), pl_symbol_name(op), PL_CHECK_INCONCLUSIVE,
                                "it is in a nested module"});
        }
    }
}

static void pair_functions(Check *check)
{
    PlStr entry = check->options->entry, after_entry = check->options->after_entry;
    if (entry.len) {
        PlOp *before = find_definition(check, PL_BEFORE, entry);
        if (before)
            add_pair(check, before,
                     find_definition(check, PL_AFTER, after_entry.len ? after_entry : entry));
        return;
    }
    PlOps functions = list_functions(check, PL_BEFORE, false);
    /* A pass may specialise or drop a private function for its callers, so those come last. */
    bool are_private = !functions.len;
    if (are_private)
        functions = list_functions(check, PL_BEFORE, true);
    /* A TVM schedule calls its one function `main`, whatever that was called before. */
    PlOp *scheduled = functions.len == 1 && !find_definition(check, PL_BEFORE, pl_str("main")) &&
                              list_functions(check, PL_AFTER, false).len == 1
                          ? find_definition(check, PL_AFTER, pl_str("main"))
                          : NULL;
    PL_EACH (i, functions) {
        PlOp *after =
            find_definition(check, PL_AFTER, pl_symbol_name(functions.data[i])) ?: scheduled;
        if (after || !are_private)
            add_pair(check, functions.data[i], after);
    }
    add_nested_functions(check);
}

/* Compiling */

static PlJit *compile_side(const Check *check, Plans plans, int side, unsigned level)
{
    PL_SCRATCH_SCOPE;
    PlJitOptions options = check->options->jit;
    options.compile.level = level;
    options.compile.sanitize = options.coverage = options.stand_ins = true;
    options.source = check->modules[!side];
    PL_LIST(PlEntry) entries = {0};
    PL_EACH (i, plans) {
        const PlPlan *plan = &plans.data[i];
        const PlOp *function = plan->functions[side];
        if (plan->type)
            PL_PUSH(entries, (PlEntry){pl_symbol_name(function),
                                       function->kind == PL_LLVM_FUNC ? plan->signature : NULL});
        PL_EACH (j, plan->globals)
            PL_PUSH(options.globals, plan->globals.data[j].name);
    }
    PlModule *copy = pl_module_clone(check->modules[side]);
    PlJit *jit = pl_jit_create(copy, entries.data, entries.len, &options);
    pl_module_destroy(copy);
    return jit;
}

typedef struct Build {
    const Check *check;
    Plans plans;
    unsigned level;
    PlPrograms programs;
    /* From the name of a function, as a string attribute, to its first PlBlockCoverage. */
    PlMap first_blocks[PL_SIDES];
} Build;

static PlStatus build_side(void *data, size_t side)
{
    Build *build = data;
    PlJit *jit = compile_side(build->check, build->plans, (int)side, build->level);
    build->programs.jits[side] = jit;
    if (!jit)
        return PL_FAILED;
    PlCoverage coverage = pl_jit_coverage(jit);
    for (size_t i = coverage.count; i-- > 0;)
        pl_map_set(&build->first_blocks[side],
                   pl_string_attr(build->check->report->ctx, coverage.blocks[i].function),
                   &coverage.blocks[i]);
    return PL_OK;
}

static PlStatus build_both(Build *build)
{
    return pl_parallel_for(build->check->report->ctx, PL_SIDES, SIZE_MAX, build_side, build);
}

static void destroy_build(Build *build)
{
    for (int side = PL_BEFORE; side < PL_SIDES; side++) {
        pl_jit_destroy(build->programs.jits[side]);
        pl_map_free(&build->first_blocks[side]);
    }
}

/* Coverage */

static PlWatchList list_blocks(const Build *build, const PlPlan *plan)
{
    PlWatchList watched = {0};
    for (int side = PL_BEFORE; side < PL_SIDES; side++) {
        PlCoverage coverage = pl_jit_coverage(build->programs.jits[side]);
        PL_EACH (i, plan->reached[side]) {
            PlStr name = pl_symbol_name(plan->reached[side].data[i]);
            const PlBlockCoverage *block =
                pl_map_get(&build->first_blocks[side], pl_string_attr(plan->ctx, name));
            for (; block && block < coverage.blocks + coverage.count &&
                   pl_str_eq(block->function, name);
                 block++)
                if (block->num_ops)
                    PL_PUSH(watched, (PlWatched){side, (uint32_t)(block - coverage.blocks)});
        }
    }
    return watched;
}

static int compare_watched(const void *a, const void *b)
{
    uint32_t left = ((const PlWatched *)a)->block, right = ((const PlWatched *)b)->block;
    return (left > right) - (left < right);
}

static void note_unreached(const Build *build, PlWatchList watched, PlFinding *finding)
{
    PlReport *report = build->check->report;
    if (watched.len)
        qsort(watched.data, watched.len, sizeof *watched.data, compare_watched);
    for (int side = PL_BEFORE; side < PL_SIDES; side++) {
        const PlBlockCoverage *blocks = pl_jit_coverage(build->programs.jits[side]).blocks;
        PL_LIST(PlUnreached) places = {0};
        PL_EACH (i, watched) {
            if (watched.data[i].side != side || watched.data[i].is_reached)
                continue;
            const PlBlockCoverage *block = &blocks[watched.data[i].block];
            PL_PUSH(places, (PlUnreached){block->loc, pl_report_keep(report, block->op_name),
                                          block->num_ops});
        }
        if (places.len)
            finding->unreached[side].data =
                pl_arena_copy(&report->arena, places.data, places.len * sizeof *places.data);
        finding->unreached[side].len = places.len;
    }
}

/* Findings */

static void note_witness(PlReport *report, PlSearchJob *job, PlFinding *finding)
{
    const PlPlan *plan = job->plan;
    PlSearchResult *found = &job->result;
    PlInput input = {0};
    if (pl_input_make(plan, &found->recipe, &input) && !plan->options->keeps_first_witness)
        pl_shrink(plan, &job->programs, found, &input);
    const PlDiscrepancy *seen = &found->log.discrepancy;
    finding->witness = (PlWitness){seen->kind,
                                   pl_report_keep(report, seen->place),
                                   pl_report_keep(report, seen->sides[PL_BEFORE]),
                                   pl_report_keep(report, seen->sides[PL_AFTER]),
                                   seen->num_differing,
                                   seen->num_elements,
                                   seen->global,
                                   seen->loc,
                                   input.arguments && pl_input_overlaps(&input),
                                   input.arguments,
                                   input.seed,
                                   seen->is_in_second_call};
}

static const char *why_nothing_was_compared(const PlPlan *plan, const PlSearchResult *found)
{
    if (!found->excuse[0])
        return "no input could be compared, as the programs differ only where the first leaves a "
               "choice";
    const char *place =
        found->excuse_loc.source
            ? pl_scratch_format("at %s, ", pl_place_text(plan->ctx, found->excuse_loc))
            : "";
    return pl_scratch_format("%s: %s%s",
                             found->tally.undefined
                                 ? "the program before is undefined on every input tried"
                                 : "no input ran to its end",
                             place, found->excuse);
}

static void conclude(const Build *build, PlSearchJob *job, PlFinding *finding)
{
    PlReport *report = build->check->report;
    const PlPlan *plan = job->plan;
    const PlSearchResult *found = &job->result;
    const PlLeeway *leeway = &plan->leeway;
    PlFindingDetail detail = {found->tally,
                              pl_plan_count_sharing(plan) != 0,
                              found->has_stand_ins,
                              found->skips_races,
                              plan->options->pins.len != 0,
                              leeway->assumes_finite || leeway->ignores_zero_signs,
                              plan->signature};
    for (int side = PL_BEFORE; side < PL_SIDES; side++)
        detail.is_lowered[side] = plan->functions[side]->kind == PL_LLVM_FUNC;
    detail.has_externals = plan->has_externals;
    detail.has_state = plan->has_state;
    finding->detail = pl_arena_copy(&report->arena, &detail, sizeof detail);
    finding->num_compared = found->tally.compared;
    finding->num_discarded = found->tally.undefined + found->tally.ambiguous + found->tally.cut;
    finding->tolerance = leeway->tolerance;
    finding->is_tolerance_implied = leeway->is_implied;
    const char *doubt = pl_plan_doubt(plan, build->check->symbols);
    if (found->end == PL_SEARCH_FAILED) {
        finding->verdict = PL_CHECK_ERROR;
    } else if (found->end == PL_SEARCH_DIFFERS) {
        finding->verdict = PL_CHECK_DIFFERS;
        note_witness(report, job, finding);
    } else if (!found->tally.compared) {
        finding->reason = pl_report_keep(report, why_nothing_was_compared(plan, found));
    } else if (doubt) {
        finding->reason = pl_report_keep(
            report, pl_scratch_format("no input differs, but after the rewrite %s", doubt));
    } else {
        finding->verdict = PL_CHECK_EQUAL;
        finding->is_exhaustive = found->is_exhaustive && !plan->has_state;
        note_unreached(build, job->watched, finding);
    }
}

/* Searching */

static PlSearchJob job_for(const Build *build, const PlPlan *plan, size_t entry)
{
    PlSearchJob job = {plan, build->programs, list_blocks(build, plan)};
    for (int side = PL_BEFORE; side < PL_SIDES; side++)
        job.programs.kernels[side] = pl_jit_kernel(build->programs.jits[side], entry);
    return job;
}

/* Searches again, in programs that are optimised. */
static void check_heavy(const Build *light, const PlPlan *plan, PlFinding *finding)
{
    Build heavy = {light->check,
                   {(PlPlan *)plan, 1},
                   PL_MAX(light->level, HEAVY_LEVEL),
                   .programs.are_heavy = true};
    if (plan->options->progress)
        plan->options->progress(finding->name, 0);
    if (build_both(&heavy) == PL_OK) {
        PlSearchJob job = job_for(&heavy, plan, 0);
        pl_search(&job, 1);
        conclude(&heavy, &job, finding);
    } else {
        finding->verdict = PL_CHECK_ERROR;
    }
    destroy_build(&heavy);
}

static PlStatus finish_job(const Build *build, PlSearchJob *job)
{
    PL_SCRATCH_SCOPE;
    PlFinding *finding = &build->check->report->findings.data[job->plan - build->plans.data];
    if (job->result.end == PL_SEARCH_TOO_HEAVY)
        check_heavy(build, job->plan, finding);
    else
        conclude(build, job, finding);
    if (job->plan->options->progress)
        job->plan->options->progress(finding->name, 1);
    return finding->verdict == PL_CHECK_ERROR ? PL_FAILED : PL_OK;
}

static PlStatus read_pins(PlPlan *plan, const PlKernel *kernel, PlArgumentWord *words)
{
    PL_EACH (i, plan->options->pins) {
        PlPin pin = plan->options->pins.data[i];
        if (pin.index >= kernel->inputs.len)
            return pl_error(plan->ctx, kernel->loc, "@%.*s has no argument %u to pin",
                            PL_FMT(kernel->name), pin.index);
        PL_TRY(pl_argument_word_read(kernel, pin.index, pin.word, PINNED_SIZE, &words[i]));
        plan->parameters.data[pin.index].pin = &words[i];
    }
    return PL_OK;
}

typedef PL_LIST(PlPlan *) Runnable;

/* The plans are those of the build's entries from `first` on. */
static PlStatus check_batch(const Build *build, Runnable plans, size_t first)
{
    PL_SCRATCH_SCOPE;
    size_t num_pins = build->check->options->pins.len;
    PlArgumentWord *words = PL_SCRATCH(PlArgumentWord, plans.len * num_pins);
    PlSearchJob *jobs = PL_SCRATCH(PlSearchJob, plans.len);
    PlStatus status = PL_OK;
    for (uint32_t i = 0; i < plans.len && status == PL_OK; i++) {
        PlPlan *plan = plans.data[i];
        jobs[i] = job_for(build, plan, first + i);
        status = read_pins(plan, jobs[i].programs.kernels[PL_BEFORE], words + i * num_pins);
        pl_plan_leeway(plan);
        pl_plan_relate_sizes(plan);
    }
    if (status == PL_OK)
        pl_search(jobs, plans.len);
    for (uint32_t i = 0; i < plans.len && status == PL_OK; i++)
        status = finish_job(build, &jobs[i]);
    for (size_t i = 0; i < plans.len * num_pins; i++)
        pl_array_destroy(words[i].values);
    return status;
}

static PlStatus check_all(Check *check)
{
    Runnable plans = {0};
    PL_EACH (i, check->plans) {
        if (check->plans.data[i].type) {
            pl_plan_survey(&check->plans.data[i], check->symbols);
            PL_PUSH(plans, &check->plans.data[i]);
        }
    }
    Build build = {check, check->plans, check->options->jit.compile.level};
    PlStatus status = plans.len ? build_both(&build) : PL_OK;
    for (uint32_t first = 0; first < plans.len && status == PL_OK; first += BATCH_FUNCTIONS)
        status = check_batch(
            &build, PL_SLICE(plans, first, PL_MIN(plans.len - first, BATCH_FUNCTIONS)), first);
    destroy_build(&build);
    return status;
}

static PlCheckVerdict sum_up(const PlReport *report)
{
    PlCheckVerdict verdict = report->findings.len ? PL_CHECK_EQUAL : PL_CHECK_INCONCLUSIVE;
    PL_EACH (i, report->findings)
        if (report->findings.data[i].verdict != PL_CHECK_EQUAL && verdict != PL_CHECK_DIFFERS)
            verdict = report->findings.data[i].verdict;
    return verdict;
}

/* A copy of `module` with memrefs for its tensors; NULL if it has none. */
static PlModule *bufferized_copy(const PlModule *module, bool *fails)
{
    if (*fails || !pl_needs_bufferizing(pl_module_op(module)))
        return NULL;
    PlModule *copy = pl_module_clone(module);
    *fails = pl_bufferize(pl_module_op(copy), NULL) == PL_PASS_FAILED;
    return copy;
}

PlReport *pl_check(const PlModule *before, const PlModule *after, const PlCheckOptions *options)
{
    PL_SCRATCH_SCOPE;
    PlReport *report = pl_report_create(pl_module_context(before));
    bool fails = false;
    PlModule *copies[PL_SIDES] = {bufferized_copy(before, &fails)};
    copies[PL_AFTER] = bufferized_copy(after, &fails);
    Check check = {{copies[PL_BEFORE] ?: before, copies[PL_AFTER] ?: after},
                   before,
                   options,
                   pl_symbols_create(),
                   report};
    pair_functions(&check);
    if (report->findings.len)
        report->findings.data = pl_arena_copy(&report->arena, report->findings.data,
                                              report->findings.len * sizeof(PlFinding));
    else
        report->reason = pl_report_keep(
            report, pl_scratch_format("the programs have no function%s%.*s in common",
                                      options->entry.len ? " @" : "", (int)options->entry.len,
                                      options->entry.data ?: ""));
    report->findings.cap = 0;
    report->verdict = !fails && check_all(&check) == PL_OK ? sum_up(report) : PL_CHECK_ERROR;
    pl_symbols_destroy(check.symbols);
    for (int side = PL_BEFORE; side < PL_SIDES; side++)
        pl_module_destroy(copies[side]);
    return report;
}

static PlCheckVerdict compare_functions(const PlChecker *checker, const PlOp *before,
                                        const PlOp *after, PlBuf *why)
{
    PlCheckOptions options = checker->options;
    options.entry = pl_symbol_name(before);
    options.after_entry = pl_symbol_name(after);
    PlReport *report = pl_check(pl_op_module(before), pl_op_module(after), &options);
    PlCheckVerdict verdict = report->verdict;
    if (verdict != PL_CHECK_EQUAL)
        pl_report_print(report, NULL, why);
    pl_report_destroy(report);
    return verdict;
}

PlChecker pl_checker(const PlCheckOptions *options)
{
    return (PlChecker){compare_functions, *options};
}
