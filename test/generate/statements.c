/* Conditions, branches and calls, and how often each kind of statement is chosen. */
#include "generator.h"

static void add_computation(Scope *scope)
{
    Value value = chance(scope, 20) ? condition(scope) : expression(scope, any_type(scope), 2);
    PL_PUSH(scope->values, value);
}

static void add_data_index(Scope *scope)
{
    Value value = expression(scope, I32, 0);
    const Variable *variable = variable_from(scope, value, between(scope, 2, 5), NOT_AFFINE);
    PL_PUSH(scope->other_variables, variable);
}

static void add_print(Scope *scope)
{
    if (!scope->unwritable && scope->turns <= 16)
        emit(scope, "vector.print %s : i32", expression(scope, I32, 1).name);
}

static void add_call(Scope *scope)
{
    const Program *program = scope->program;
    Value result = {.type = program->element};
    const char *type = type_name(result.type);
    if (program->callee && !scope->unwritable && scope->turns <= 4 && chance(scope, 70)) {
        Words operands = {0};
        PL_EACH (i, program->arguments)
            PL_PUSH(operands, program->arguments.data[i]->name);
        PL_PUSH(operands, pick_value(scope, result.type).name);
        PL_PUSH(operands, pick_value(scope, I32).name);
        PL_PUSH(operands, pick_value(scope, I1).name);
        result.name = emit_op(scope, "func.call @%s(%s) : %s", program->callee,
                              join(operands, ", "), signature_text(program));
    } else if (program->pure_callee) {
        Value a = expression(scope, result.type, 0), b = expression(scope, result.type, 0);
        result.name = emit_op(scope, "func.call @%s(%s, %s) : (%s, %s) -> %s", program->pure_callee,
                              a.name, b.name, type, type, type);
    }
    if (result.name)
        PL_PUSH(scope->values, result);
}

/* Fills a block that has `arguments`, and returns values for its terminator. */
static Values fill_block(Scope *outer, Values arguments, Values like)
{
    Scope scope = inner_scope(outer);
    PL_EXTEND(scope.values, arguments);
    add_statements(&scope, between(outer, like.len ? 0 : 1, 2));
    Values values = pick_like(&scope, like);
    end_scope(&scope);
    return values;
}

static void fill_region(Scope *scope, const char *dialect, Values results)
{
    emit(scope, "%s.yield %s", dialect, operands_text(fill_block(scope, (Values){0}, results)));
}

static void add_if(Scope *scope)
{
    Values results = chance(scope, 40) ? fresh_values(scope, 2) : (Values){0};
    Indices tests = {0};
    for (int64_t count = ONE_OF(scope, int64_t, 1, 1, 2); count > 0; count--) {
        Index test = any_index(scope);
        if (!test.modulus && !test.divisor)
            test.offset.c -= test.terms[0].factor * between(scope, 0, scope->program->size / 2);
        PL_PUSH(tests, test);
    }
    bool is_affine = are_affine(tests) && prefers_affine(scope) && chance(scope, 85);
    const char *dialect = is_affine ? "affine" : "scf", *test;
    if (is_affine)
        test =
            affine_set(tests, chance(scope, tests.data[0].modulus ? 90 : 15) ? " == 0" : " >= 0");
    else
        test = condition(scope).name;
    emit(scope, "%s%s.if %s -> (%s) {", results_text(results), dialect, test, types_text(results));
    fill_region(scope, dialect, results);
    if (results.len || chance(scope, 40)) {
        emit(scope, "} else {");
        fill_region(scope, dialect, results);
    }
    emit(scope, "}");
    PL_EXTEND(scope->values, results);
}

static void add_switch(Scope *scope)
{
    Values results = fresh_values(scope, 2);
    const Variable *key = variable_from(scope, pick_value(scope, I32), 4, NOT_AFFINE);
    emit(scope, "%sscf.index_switch %s -> %s", results_text(results), key->name,
         types_text(results));
    static const char *const labels[] = {"case 0", "case 2", "default"};
    for (size_t i = 0; i < PL_COUNT(labels); i++) {
        emit(scope, "%s {", labels[i]);
        fill_region(scope, "scf", results);
        emit(scope, "}");
    }
    PL_EXTEND(scope->values, results);
}

/* For a loop that is not counted by its op: the first carried value falls from below 4 to 0. */

static Values with_first(Value first, Values rest)
{
    Values all = {0};
    PL_PUSH(all, first);
    PL_EXTEND(all, rest);
    return all;
}

static Value offset_by(Scope *scope, const char *op, Value counter, int64_t number)
{
    const char *other = constant(scope, I32, number).name;
    return (Value){emit_op(scope, "arith.%s %s, %s : i32", op, counter.name, other), I32};
}

static Values start_counting(Scope *scope)
{
    Value counter = offset_by(scope, "andi", pick_value(scope, I32), 3);
    return with_first(counter, pick_like(scope, fresh_values(scope, 3)));
}

static Values fill_turn(Scope *scope, Value counter, Values arguments, Values like)
{
    Scope turn = *scope;
    turn.turns *= 4;
    return with_first(counter, fill_block(&turn, arguments, PL_SLICE(like, 1, like.len - 1)));
}

static void add_while(Scope *scope)
{
    Values initial = start_counting(scope), before = fresh_like(scope, initial);
    Values results = fresh_like(scope, with_first(initial.data[0], fresh_values(scope, 3)));
    Values after = fresh_like(scope, results);
    emit(scope, "%sscf.while (%s) : (%s) -> (%s) {", results_text(results),
         assignments_text(before, initial), types_text(before), types_text(after));
    Value more = offset_by(scope, "cmpi sgt,", before.data[0], 0);
    emit(scope, "scf.condition(%s) %s", more.name,
         operands_text(fill_turn(scope, before.data[0], before, after)));
    emit(scope, "} do {");
    emit(scope, "^bb0(%s):", arguments_text(after));
    Value next = offset_by(scope, "subi", after.data[0], 1);
    emit(scope, "scf.yield %s", operands_text(fill_turn(scope, next, after, before)));
    emit(scope, "}");
    PL_EXTEND(scope->values, results);
}

/* A loop of blocks, with a fork inside that may skip the rest of the turn. */
static void emit_blocks(Scope *scope, Values initial)
{
    const char *head = fresh_name(scope, "^head"), *turn = fresh_name(scope, "^turn");
    const char *rest = fresh_name(scope, "^rest"), *done = fresh_name(scope, "^done");
    Values at_head = fresh_like(scope, initial), at_rest = fresh_like(scope, initial);
    emit(scope, "cf.br %s(%s)", head, operands_text(initial));
    emit(scope, "%s(%s):", head, arguments_text(at_head));
    Value more = offset_by(scope, "cmpi sgt,", at_head.data[0], 0);
    emit(scope, "cf.cond_br %s, %s, %s", more.name, turn, done);
    emit(scope, "%s:", turn);
    Value next = offset_by(scope, "subi", at_head.data[0], 1);
    Values passed = fill_turn(scope, next, at_head, initial);
    emit(scope, "cf.cond_br %s, %s(%s), %s(%s)", condition(scope).name, rest, operands_text(passed),
         head, operands_text(passed));
    emit(scope, "%s(%s):", rest, arguments_text(at_rest));
    emit(scope, "cf.br %s(%s)", head,
         operands_text(fill_turn(scope, at_rest.data[0], at_rest, initial)));
    emit(scope, "%s:", done);
    PL_EXTEND(scope->values, at_head);
}

/* Only a function's own region takes several blocks as they are. */
static void add_branches(Scope *scope)
{
    Values initial = start_counting(scope);
    if (scope->depth == 0) {
        emit_blocks(scope, initial);
        return;
    }
    Values results = fresh_like(scope, initial);
    Scope region = inner_scope(scope);
    emit(scope, "%sscf.execute_region -> (%s) {", results_text(results), types_text(results));
    emit_blocks(&region, initial);
    emit(scope, "scf.yield %s", operands_text(pick_like(&region, results)));
    emit(scope, "}");
    PL_EXTEND(scope->values, results);
}

enum { DEEPEST = 3 };

static const struct {
    void (*add)(Scope *scope);
    bool has_regions;
    /* In the order of Style: at the top of a function, and deeper. */
    int top_weights[NUM_STYLES], weights[NUM_STYLES];
} kinds[] = {
    {add_computation, false, {1, 1, 15, 4}, {10, 10, 30, 15}},
    {add_assignment, false, {1, 1, 8, 4}, {45, 45, 15, 30}},
    {add_data_index, false, {0, 0, 2, 1}, {0, 2, 2, 3}},
    {add_print, false, {0, 0, 3, 1}, {0, 0, 6, 2}},
    {add_call, false, {0, 0, 12, 8}, {0, 0, 10, 8}},
    {add_view, false, {2, 5, 4, 14}, {0, 2, 2, 6}},
    {add_copy, false, {0, 1, 2, 4}, {0, 0, 1, 1}},
    {add_vectors, false, {0, 0, 3, 4}, {0, 2, 3, 10}},
    {add_temporary, true, {18, 12, 10, 12}, {5, 4, 5, 5}},
    {add_nest, true, {65, 45, 3, 35}, {5, 5, 1, 4}},
    {add_loop, true, {9, 12, 14, 10}, {14, 14, 8, 10}},
    {add_staged_loop, true, {6, 0, 0, 4}, {1, 0, 0, 1}},
    {add_parallel, true, {3, 22, 1, 8}, {1, 2, 0, 1}},
    {add_if, true, {1, 1, 16, 3}, {14, 10, 18, 10}},
    {add_switch, true, {0, 0, 5, 1}, {0, 0, 3, 1}},
    {add_while, true, {0, 0, 8, 1}, {0, 1, 4, 1}},
    {add_branches, true, {0, 0, 10, 1}, {0, 0, 3, 1}},
};

static int weight_of(const Scope *scope, size_t kind)
{
    if (kinds[kind].has_regions && scope->depth >= DEEPEST)
        return 0;
    return (scope->depth ? kinds[kind].weights : kinds[kind].top_weights)[scope->program->style];
}

void add_statements(Scope *scope, int64_t count)
{
    int total = 0;
    for (size_t kind = 0; kind < PL_COUNT(kinds); kind++)
        total += weight_of(scope, kind);
    while (count-- > 0) {
        size_t kind = 0;
        for (int64_t left = between(scope, 0, total - 1); left >= weight_of(scope, kind); kind++)
            left -= weight_of(scope, kind);
        kinds[kind].add(scope);
    }
}
