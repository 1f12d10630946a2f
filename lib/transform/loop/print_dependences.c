/* --print-dependences: distance vectors as remarks. */
#include "analysis/encode.h"
#include "plumb/loops.h"

enum { MAX_DISTANCES = 1 << 21 };

static void add_distance(PlBuf *text, PlDistance distance)
{
    if (distance.min == INT64_MIN && distance.max == INT64_MAX) {
        pl_buf_char(text, '*');
        return;
    }
    if (distance.min != INT64_MIN)
        pl_buf_int(text, distance.min);
    if (distance.min == distance.max)
        return;
    pl_buf_text(text, "..");
    if (distance.max != INT64_MAX)
        pl_buf_int(text, distance.max);
}

static void report_dependence(const PlDependence *dependence)
{
    const PlOp *source = dependence->source.op, *target = dependence->target.op;
    PlContext *ctx = pl_op_context(source);
    PL_AUTO_BUF PlBuf distances = {0};
    PL_EACH (i, dependence->distances) {
        pl_buf_text(&distances, i ? ", " : "");
        add_distance(&distances, dependence->distances.data[i]);
    }
    PlPosition from = pl_loc_position(ctx, source->loc);
    pl_report(ctx, PL_REMARK, target->loc, "%s after %s at %u:%u, distance (%s)%s",
              pl_access_writes(&dependence->target) ? "write" : "read",
              pl_access_writes(&dependence->source) ? "write" : "read", from.line, from.column,
              pl_buf_cstr(&distances), dependence->needs_overlap ? ", if arguments overlap" : "");
}

/* Whether the pairs of accesses that may conflict, times their loops, are too many to list. */
static bool is_too_large(PlAliases *aliases, const PlOp *nest)
{
    PlAccesses accesses = {0};
    pl_op_accesses(aliases, nest, &accesses);
    PL_AUTO_MAP PlMap groups = {0};
    pl_group_accesses(aliases, accesses, &groups);
    uint64_t distances = 0;
    for (uint32_t i = 0; i < accesses.len && distances <= MAX_DISTANCES; i++) {
        PL_SCRATCH_SCOPE;
        uint64_t depth = 0;
        for (const PlOp *op = accesses.data[i].op; op != nest && (op = pl_op_parent(op));)
            depth += pl_loop_variables(op).len;
        distances += PL_MAX(depth, 1) * pl_rivals_of(aliases, &groups, &accesses.data[i]).len;
    }
    return distances > MAX_DISTANCES;
}

static PlPassResult report_function(const void *data, PlOp *function, PlAliases *aliases)
{
    for (PlOp *op = pl_op_next_nested(function, function); op;) {
        if (!pl_op_has(op, PL_LOOP)) {
            op = pl_op_next_nested(op, function);
            continue;
        }
        PL_SCRATCH_SCOPE;
        if (is_too_large(aliases, op)) {
            pl_op_error(op, "may have over %d distances to report", MAX_DISTANCES);
            return PL_PASS_FAILED;
        }
        PlDependences dependences = pl_dependences(aliases, op);
        PL_EACH (i, dependences)
            report_dependence(&dependences.data[i]);
        op = pl_op_next_outside(op, function);
    }
    return PL_UNCHANGED;
}

static PlPassResult run_print(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, report_function, NULL);
}

const PlPassDef pl_print_dependences_pass = {
    .name = "print-dependences",
    .summary = "Report the dependences of each loop nest, with their distance vectors.",
    .anchor = "func.func",
    .run_all = run_print,
};
