/* --print-dependences: distance vectors, or the polyhedral model, as remarks. */
#include "analysis/polyhedral.h"
#include "plumb/loops.h"

#include <stdlib.h>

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

static void report_part(const PlOp *nest, const char *name, char *text)
{
    pl_report(pl_op_context(nest), PL_REMARK, nest->loc, "%s: %s", name, text ?: "over budget");
    free(text);
}

static void report_model(PlAliases *aliases, PlOp *nest)
{
    const PlOp *obstacle;
    PlModel *model = pl_model_create(aliases, nest, nest, &obstacle);
    if (!model) {
        pl_report(pl_op_context(nest), PL_REMARK, obstacle->loc, "this op has no polyhedral model");
        return;
    }
    isl_union_map *schedule = isl_schedule_get_map(model->schedule);
    isl_union_map *dependences = pl_model_dependences(model);
    report_part(nest, "domain", isl_union_set_to_str(model->domain));
    report_part(nest, "reads", isl_union_map_to_str(model->reads));
    report_part(nest, "writes", isl_union_map_to_str(model->writes));
    report_part(nest, "schedule", isl_union_map_to_str(schedule));
    report_part(nest, "dependences", isl_union_map_to_str(dependences));
    isl_union_map_free(schedule);
    isl_union_map_free(dependences);
    pl_model_destroy(model);
}

static PlPassResult report_function(const void *run, PlOp *function, PlAliases *aliases)
{
    for (PlOp *op = pl_op_next_nested(function, function); op;) {
        if (!pl_op_has(op, PL_LOOP)) {
            op = pl_op_next_nested(op, function);
            continue;
        }
        PL_SCRATCH_SCOPE;
        if (pl_pass_bool(run, "model")) {
            report_model(aliases, op);
        } else {
            PlDependences dependences = pl_dependences(aliases, op);
            PL_EACH (i, dependences)
                report_dependence(&dependences.data[i]);
        }
        op = pl_op_next_outside(op, function);
    }
    return PL_UNCHANGED;
}

static PlPassResult run_print(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, report_function, run);
}

const PlPassDef pl_print_dependences_pass = {
    .name = "print-dependences",
    .summary = "Report the dependences of each loop nest, with their distance vectors.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"model", PL_OPTION_BOOL, NULL, "Report the polyhedral model in isl's notation."},
            {0},
        },
    .run_all = run_print,
};
