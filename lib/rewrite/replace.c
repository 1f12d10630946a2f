/* Selective replacement. A search first asks the callbacks and checks their answers. The edits that
 * follow cannot fail. */
#include "plumb/replace.h"

#include "plumb/text.h"
#include "plumb/visit.h"
#include "rewrite/prune.h"
#include "support/address_map.h"
#include "support/vec.h"

/* An op whose children are searched. */
typedef struct Node {
    PlOp *op;
    /* The op that holds the new results: itself, or a copy. */
    PlOp *edited;
    /* How many uses of its results are by ops that are edited in place. */
    uint32_t edited_uses;
    bool changes, is_in_place;
} Node;

/* The verdict on a value. With neither, it stays. */
typedef struct Choice {
    PlValue *replacement;
    Node *node;
} Choice;

typedef struct Frame {
    Node *node;
    PlUse *use;
} Frame;

typedef struct Replacer {
    /* First, so that the listener's hook can find the rest. */
    PlListener listener;
    const PlSelection *selection;
    PlDominance *dominance;
    /* NULL in an expression. */
    PlOp *statement;
    /* From a value to its Choice, and from an op to its Node. */
    PlAddressMap choices;
    /* The ops of the replacements, which must stay as they are. */
    PlMap pinned;
    PlMap copies;
    PlArena arena;
    PL_VEC(Frame) frames;
    /* The nodes that change, children first. */
    PL_VEC(Node *) changing;
    /* The operands of statements. */
    PL_VEC(PlUse *) roots;
    PL_VEC(PlOp *) built;
} Replacer;

/* Whether `op` may not be copied: it has an identity, or acts, or holds such an op. */
static bool is_statement(const PlOp *op)
{
    const PlOp *parent = pl_op_parent(op);
    if (pl_op_has(op, PL_TERMINATOR) || (parent && pl_op_has(parent, PL_QUALIFIES_BODY)))
        return true;
    for (const PlOp *at = op; at; at = pl_op_next_nested(at, op))
        if (pl_op_has(at, PL_BINDING | PL_QUALIFIES_BODY) ||
            (pl_op_own_effects(at) & ~(uint32_t)PL_READS))
            return true;
    return false;
}

static void **slot_of(Replacer *replacer, const void *key)
{
    return pl_address_slot(&replacer->choices, key, sizeof(void *));
}

/* The search */

static void note_built(PlListener *listener, PlOp *op)
{
    PL_VEC_PUSH(((Replacer *)listener)->built, op);
}

static PlOp *op_after(const PlValue *value)
{
    return value->is_argument ? pl_value_block(value)->first : pl_value_def(value)->next;
}

static PlValue *replacement_for(Replacer *replacer, PlValue *selected)
{
    const PlSelection *selection = replacer->selection;
    PlContext *ctx = selected->type->ctx;
    PlLoc loc = pl_value_loc(selected);
    PlBuilder builder = {ctx, pl_value_block(selected), op_after(selected), loc,
                         &replacer->listener};
    PlValue *replacement =
        selection->replacement ?: selection->replace(selection->data, &builder, selected);
    if (!replacement) {
        pl_error(ctx, loc, "a value is selected, but has no replacement");
        return NULL;
    }
    if (replacement->type != selected->type) {
        pl_error(ctx, loc, "a value of type %s cannot be replaced by one of type %s",
                 pl_type_text(selected->type), pl_type_text(replacement->type));
        return NULL;
    }
    if (replacer->statement && !replacement->is_argument)
        pl_map_set(&replacer->pinned, pl_value_def(replacement), replacement);
    return replacement;
}

static Node *node_for(Replacer *replacer, PlOp *op)
{
    void **slot = slot_of(replacer, op);
    if (*slot)
        return *slot;
    Node *node = *slot = pl_arena_alloc(&replacer->arena, sizeof *node);
    *node = (Node){op, op};
    PL_VEC_PUSH(replacer->frames, (Frame){node});
    return node;
}

/* Pushes a frame if the value's op is now to be searched. NULL after an error. */
static const Choice *choose(Replacer *replacer, PlValue *value)
{
    void **slot = slot_of(replacer, value);
    if (*slot)
        return *slot;
    PL_SCRATCH_SCOPE;
    const PlSelection *selection = replacer->selection;
    Choice *choice = *slot = pl_arena_alloc(&replacer->arena, sizeof *choice);
    *choice = (Choice){0};
    PlOp *op = pl_value_def(value);
    if (selection->selects(selection->data, value)) {
        choice->replacement = replacement_for(replacer, value);
        return choice->replacement ? choice : NULL;
    }
    if (op && pl_op_next_child(op, NULL) && !is_statement(op) &&
        (!selection->may_descend || selection->may_descend(selection->data, value)))
        choice->node = node_for(replacer, op);
    return choice;
}

static PlStatus check_dominance(Replacer *replacer, const PlValue *replacement, const PlOp *user)
{
    if (!replacement || !user || pl_value_is_available(replacer->dominance, replacement, user))
        return PL_OK;
    PlContext *ctx = pl_op_context(user);
    pl_error(ctx, user->loc, "a replacement does not dominate this op");
    pl_report(ctx, PL_NOTE, pl_value_loc(replacement), "it is defined here");
    return PL_FAILED;
}

static bool changes(const Choice *choice, const PlValue *value)
{
    return choice->node ? choice->node->changes
                        : choice->replacement && choice->replacement != value;
}

static void finish_frame(Replacer *replacer)
{
    Node *node = PL_VEC_POP(replacer->frames).node;
    if (!node->changes)
        return;
    PL_VEC_PUSH(replacer->changing, node);
    if (replacer->frames.len)
        PL_VEC_LAST(replacer->frames).node->changes = true;
}

/* `user` is an op that the root's replacement has to dominate, or NULL. */
static PlStatus search(Replacer *replacer, PlValue *root, const PlOp *user)
{
    const Choice *choice = choose(replacer, root);
    if (!choice)
        return PL_FAILED;
    PL_TRY(check_dominance(replacer, choice->replacement, user));
    while (replacer->frames.len) {
        Frame *frame = &PL_VEC_LAST(replacer->frames);
        Node *node = frame->node;
        PlUse *use = frame->use = pl_op_next_child(node->op, frame->use);
        if (!use) {
            finish_frame(replacer);
            continue;
        }
        if (!(choice = choose(replacer, use->value)))
            return PL_FAILED;
        PL_TRY(check_dominance(replacer, choice->replacement, use->op));
        node->changes |= changes(choice, use->value);
    }
    return PL_OK;
}

/* The edits */

static PlValue *new_value(Replacer *replacer, PlValue *value)
{
    const Choice *choice = *slot_of(replacer, value);
    return choice->node ? pl_op_result(choice->node->edited, value->index) : choice->replacement ?: value;
}

static void count_edited_use(Replacer *replacer, const PlUse *use)
{
    Node *node = ((const Choice *)*slot_of(replacer, use->value))->node;
    if (node)
        node->edited_uses++;
}

static bool has_only_edited_uses(const Node *node)
{
    uint32_t uses = 0;
    for (uint32_t i = 0; i < node->op->num_results; i++)
        PL_EACH_USE (use, pl_op_result(node->op, i))
            if (++uses > node->edited_uses)
                return false;
    return true;
}

/* Parents go first, so that each node knows about all of its users. */
static void find_nodes_to_edit_in_place(Replacer *replacer)
{
    for (size_t i = 0; i < replacer->roots.len; i++)
        count_edited_use(replacer, replacer->roots.items[i]);
    for (size_t i = replacer->changing.len; i-- > 0;) {
        Node *node = replacer->changing.items[i];
        node->is_in_place = has_only_edited_uses(node) &&
                            !pl_map_get(&replacer->pinned, node->op) &&
                            pl_op_is_within(node->op, replacer->statement);
        for (PlUse *use = NULL; node->is_in_place && (use = pl_op_next_child(node->op, use));)
            count_edited_use(replacer, use);
    }
}

/* The new nodes in the regions of `op` stand beside the old ones. The copy keeps only the new, and
 * `op` only the old. */
static PlOp *copy_with_regions(Replacer *replacer, PlBuilder *builder, PlOp *op)
{
    PL_SCRATCH_SCOPE;
    PL_AUTO_MAP PlMap mapping = {0};
    PlOp *copy = pl_build_clone(builder, op, &mapping);
    PlOps stale = {0}, borrowed = {0};
    PlUse *twin = NULL;
    for (PlUse *use = NULL; (use = pl_op_next_child(op, use));) {
        PlValue *value = new_value(replacer, use->value);
        twin = pl_op_next_child(copy, twin);
        PL_PUSH(stale, pl_value_def(twin->value));
        PL_PUSH(borrowed, pl_value_is_inside(value, op) ? pl_value_def(value) : NULL);
        pl_use_set(twin, pl_mapped_value(&mapping, value));
    }
    pl_prune(stale, pl_op_is_held_by, copy);
    pl_prune(borrowed, pl_op_is_key, &replacer->copies);
    return copy;
}

static void edit_node(Replacer *replacer, Node *node)
{
    PlOp *op = node->op;
    PlBuilder builder = pl_builder_before(op);
    pl_builder_set_after(&builder, op);
    if (node->is_in_place) {
        for (PlUse *use = NULL; (use = pl_op_next_child(op, use));)
            pl_use_set(use, new_value(replacer, use->value));
        return;
    }
    if (op->num_regions) {
        node->edited = copy_with_regions(replacer, &builder, op);
    } else {
        PL_SCRATCH_SCOPE;
        PlOpSpec spec = pl_op_spec(op);
        PL_EACH (i, spec.operands)
            spec.operands.data[i] = new_value(replacer, spec.operands.data[i]);
        node->edited = pl_build(&builder, &spec);
    }
    if (!pl_op_has(pl_op_parent(op), PL_ISOLATED))
        pl_map_set(&replacer->copies, node->edited, op);
}

static void edit_nodes(Replacer *replacer)
{
    for (size_t i = 0; i < replacer->built.len; i++)
        pl_map_set(&replacer->copies, replacer->built.items[i], replacer);
    for (size_t i = 0; i < replacer->changing.len; i++)
        edit_node(replacer, replacer->changing.items[i]);
}

/* The two forms */

static PlStatus begin(Replacer *replacer, PlContext *ctx, const PlSelection *selection)
{
    *replacer = (Replacer){{note_built}, selection, selection->dominance ?: pl_dominance_create()};
    if (!selection->selects || !selection->replacement == !selection->replace)
        return pl_error(ctx, (PlLoc){0},
                        "a selection needs `selects`, and either `replacement` or `replace`");
    return PL_OK;
}

static void end(Replacer *replacer, PlStatus status)
{
    for (size_t i = 0; status != PL_OK && i < replacer->built.len; i++)
        pl_op_drop_references(replacer->built.items[i]);
    while (status != PL_OK && replacer->built.len)
        pl_op_erase(PL_VEC_POP(replacer->built));
    if (!replacer->selection->dominance)
        pl_dominance_destroy(replacer->dominance);
    pl_address_map_free(&replacer->choices);
    pl_map_free(&replacer->pinned);
    pl_map_free(&replacer->copies);
    pl_arena_free(&replacer->arena);
    pl_vec_free(&replacer->frames);
    pl_vec_free(&replacer->changing);
    pl_vec_free(&replacer->roots);
    pl_vec_free(&replacer->built);
}

PlValue *pl_replace_in_expr(PlValue *root, const PlSelection *selection)
{
    Replacer replacer;
    PlStatus status = begin(&replacer, root->type->ctx, selection);
    if (status == PL_OK && !pl_value_block(root))
        status =
            pl_error(root->type->ctx, pl_value_loc(root), "the root of the expression is detached");
    if (status == PL_OK)
        status = search(&replacer, root, op_after(root));
    if (status == PL_OK)
        edit_nodes(&replacer);
    PlValue *result = status == PL_OK ? new_value(&replacer, root) : NULL;
    end(&replacer, status);
    return result;
}

static PlWalkAction collect_roots(void *data, PlOp *op)
{
    Replacer *replacer = data;
    if (op != replacer->statement && !pl_op_is_unused(op) && !is_statement(op))
        return PL_WALK_SKIP;
    const PlOp *parent = pl_op_parent(op);
    if (pl_op_has(op, PL_TERMINATOR) && parent && pl_op_has(parent, PL_QUALIFIES_BODY))
        return PL_WALK_SKIP;
    for (uint32_t i = 0; i < op->num_operands; i++)
        PL_VEC_PUSH(replacer->roots, &op->operands[i]);
    return PL_WALK_ADVANCE;
}

static PlStatus replace_in_statement(Replacer *replacer, bool *changed)
{
    pl_walk_pre_order(replacer->statement, collect_roots, replacer);
    for (size_t i = 0; i < replacer->roots.len; i++)
        PL_TRY(search(replacer, replacer->roots.items[i]->value, replacer->roots.items[i]->op));
    find_nodes_to_edit_in_place(replacer);
    edit_nodes(replacer);
    *changed = replacer->changing.len > 0;
    for (size_t i = 0; i < replacer->roots.len; i++) {
        PlUse *use = replacer->roots.items[i];
        PlValue *value = new_value(replacer, use->value);
        *changed |= value != use->value;
        pl_use_set(use, value);
    }
    return PL_OK;
}

PlStatus pl_replace_in_statement(PlOp *statement, const PlSelection *selection, bool *changed)
{
    Replacer replacer;
    bool any = false;
    PlStatus status = begin(&replacer, pl_op_context(statement), selection);
    replacer.statement = statement;
    if (status == PL_OK)
        status = replace_in_statement(&replacer, &any);
    end(&replacer, status);
    if (changed)
        *changed = any;
    return status;
}
