/* --view-op-graph: the ops as a Graphviz graph, on standard error. */
#include "plumb/pass.h"
#include "plumb/text.h"

#include <stdio.h>

typedef struct Graph {
    size_t max_length;
    bool has_attrs, has_types, has_control_edges, has_data_edges;
    PlBuf text;
    /* The number of each op's and each argument's node, from 1. */
    PlMap numbers;
    size_t num_nodes, num_clusters;
} Graph;

static size_t node_of(Graph *graph, const void *key)
{
    size_t number = (uintptr_t)pl_map_get(&graph->numbers, key);
    if (!number)
        pl_map_set(&graph->numbers, key, (void *)(uintptr_t)(number = ++graph->num_nodes));
    return number;
}

/* Graphviz reads escapes and character references even in a quoted label. */
static void add_escaped(Graph *graph, PlStr text, size_t max_length)
{
    for (size_t i = 0; i < PL_MIN(text.len, max_length); i++) {
        char c = text.data[i];
        if (c == '"' || c == '\\')
            pl_buf_char(&graph->text, '\\');
        if (c == '&')
            pl_buf_text(&graph->text, "&amp;");
        else if (c < ' ' || c > '~')
            pl_buf_printf(&graph->text, "\\\\%02X", (unsigned char)c);
        else
            pl_buf_char(&graph->text, c);
    }
    if (text.len > max_length)
        pl_buf_text(&graph->text, "...");
}

static void add_type(Graph *graph, PlType *type)
{
    if (!graph->has_types)
        return;
    pl_buf_text(&graph->text, "\\n");
    add_escaped(graph, pl_str(pl_type_text(type)), graph->max_length);
}

static void add_attr(Graph *graph, PlStr name, PlAttr *value)
{
    if (!graph->has_attrs || !value)
        return;
    pl_buf_text(&graph->text, "\\n");
    add_escaped(graph, name, SIZE_MAX);
    pl_buf_text(&graph->text, " = ");
    add_escaped(graph, pl_str(pl_attr_text(value)), graph->max_length);
}

static void add_node_name(Graph *graph, const char *before, const void *key)
{
    pl_buf_text(&graph->text, before);
    pl_buf_char(&graph->text, 'n');
    pl_buf_int(&graph->text, (int64_t)node_of(graph, key));
}

static void add_op_node(Graph *graph, const PlOp *op)
{
    PL_SCRATCH_SCOPE;
    add_node_name(graph, "", op);
    pl_buf_text(&graph->text, " [label=\"");
    add_escaped(graph, op->info->name, SIZE_MAX);
    for (uint32_t i = 0; i < op->num_results; i++)
        add_type(graph, pl_op_result_type(op, i));
    for (uint32_t i = 0; i < op->num_props; i++)
        add_attr(graph, op->info->fields[PL_FIELD_PROPERTY].data[i].name, pl_op_props(op)[i]);
    for (uint32_t i = 0; op->attrs && i < op->attrs->keys.len; i++)
        add_attr(graph, op->attrs->keys.data[i]->text, op->attrs->items.data[i]);
    pl_buf_text(&graph->text, "\"];\n");
}

static void add_op(Graph *graph, const PlOp *op);

static void add_block(Graph *graph, const PlBlock *block)
{
    pl_buf_printf(&graph->text, "subgraph cluster%zu {\nstyle=dotted;\n", graph->num_clusters++);
    PL_EACH (i, block->args) {
        PL_SCRATCH_SCOPE;
        add_node_name(graph, "", block->args.data[i]);
        pl_buf_printf(&graph->text, " [shape=ellipse, label=\"argument %u", i);
        add_type(graph, block->args.data[i]->type);
        pl_buf_text(&graph->text, "\"];\n");
    }
    PL_EACH_OP (op, block)
        add_op(graph, op);
    pl_buf_text(&graph->text, "}\n");
}

static void add_op(Graph *graph, const PlOp *op)
{
    if (!op->num_regions) {
        add_op_node(graph, op);
        return;
    }
    pl_buf_printf(&graph->text, "subgraph cluster%zu {\nstyle=solid;\n", graph->num_clusters++);
    add_op_node(graph, op);
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (block, region)
            add_block(graph, block);
    pl_buf_text(&graph->text, "}\n");
}

static void add_edge(Graph *graph, const void *from, const PlOp *to, const char *ending)
{
    add_node_name(graph, "", from);
    add_node_name(graph, " -> ", to);
    pl_buf_text(&graph->text, ending);
}

static void add_edges(Graph *graph, const PlOp *op)
{
    static const char control[] = " [style=dashed];\n";
    for (uint32_t i = 0; graph->has_data_edges && i < op->num_operands; i++) {
        const PlValue *value = pl_op_operand(op, i);
        add_edge(graph, value->is_argument ? value : value->owner, op, ";\n");
    }
    if (graph->has_control_edges && op->next)
        add_edge(graph, op, op->next, control);
    for (uint32_t i = 0; graph->has_control_edges && i < op->num_successors; i++)
        add_edge(graph, op, pl_op_successor(op, i)->first, control);
}

static PlPassResult run_view(const PlPassRun *run, PlOps roots)
{
    PL_EACH (i, roots) {
        Graph graph = {(size_t)pl_pass_int(run, "max-label-len"), pl_pass_bool(run, "print-attrs"),
                       pl_pass_bool(run, "print-result-types"),
                       pl_pass_bool(run, "print-control-flow-edges"),
                       pl_pass_bool(run, "print-data-flow-edges")};
        pl_buf_text(&graph.text, "digraph G {\nnode [shape=box];\n");
        add_op(&graph, roots.data[i]);
        PL_EACH_NESTED_OP (op, roots.data[i])
            add_edges(&graph, op);
        pl_buf_text(&graph.text, "}\n");
        fputs(pl_buf_cstr(&graph.text), stderr);
        pl_buf_free(&graph.text);
        pl_map_free(&graph.numbers);
    }
    return PL_UNCHANGED;
}

static const PlPassOption options[] = {
    {"max-label-len", PL_OPTION_INT, "20", "Cut types and attributes after this many characters."},
    {"print-attrs", PL_OPTION_BOOL, "true", "Show attributes."},
    {"print-control-flow-edges", PL_OPTION_BOOL, NULL, "Join each op to those that may follow it."},
    {"print-data-flow-edges", PL_OPTION_BOOL, "true", "Join each value to its users."},
    {"print-result-types", PL_OPTION_BOOL, "true", "Show the types of values."},
    {0},
};

const PlPassDef pl_view_op_graph_pass = {
    .name = "view-op-graph",
    .summary = "Write the ops as a Graphviz graph to standard error.",
    .options = options,
    .run_all = run_view,
};
