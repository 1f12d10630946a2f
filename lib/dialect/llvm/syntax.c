/* The llvm dialect's syntax that formats cannot express. */
#include "dialect/syntax.h"
#include "dialect/cf/cf.h"
#include "dialect/func/function_like.h"
#include "dialect/llvm/hooks.h"
#include "plumb/text.h"
#include "support/wide.h"

static PlAttr *i32_array(PlContext *ctx, PlInts values)
{
    return pl_dense_array_attr(pl_int_type(ctx, 32), values);
}

/* Sets the property `name` if one of its enum's cases comes next. */
static void accept_case(PlParser *parser, PlOpState *state, const char *name)
{
    const PlEnumDef *def = pl_info_field(state->info, PL_FIELD_PROPERTY, pl_str(name))->enum_def;
    const PlEnumCase *found = pl_enum_find(def, pl_parser_peek(parser));
    if (found && pl_accept(parser, found->name))
        pl_state_set_attr(state, name, pl_enum_value_attr(state->info->ctx, def, found->value));
}

/* Prints the property `name` after a space, unless it is its enum's zero. */
static void print_case(PlPrinter *printer, const PlOp *op, const char *name)
{
    const PlField *field = pl_info_field(op->info, PL_FIELD_PROPERTY, pl_str(name));
    int64_t value = pl_op_props(op)[field->index]->value;
    if (value) {
        pl_print(printer, " ");
        pl_print_enum(printer, field->enum_def, value);
    }
}

static void accept_unit(PlParser *parser, PlOpState *state, const char *keyword, const char *name)
{
    if (pl_accept(parser, keyword))
        pl_state_set_attr(state, name, pl_unit_attr(state->info->ctx));
}

/* `{attrs} : (inputs) -> results`, where the inputs are the types of `refs`. */
static PlStatus parse_typed_tail(PlParser *parser, PlOpState *state, PlOperandRefs refs)
{
    PlType *type;
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse_colon_function_type(parser, state, &type));
    return pl_resolve_each(parser, state, refs, type->inputs);
}

static void print_typed_tail(PlPrinter *printer, const PlOp *op, const char *elided)
{
    pl_print_attrs(printer, op, elided);
    pl_print(printer, " : ");
    pl_print_function_type(printer, pl_op_operand_types(op), pl_op_result_types(op));
}

/* Directives */

static PlStatus parse_case(PlParser *parser, PlOpState *state, const PlField *const *fields)
{
    int64_t value;
    PL_TRY(pl_parse_enum(parser, fields[0]->enum_def, &value));
    state->props.data[fields[0]->index] =
        pl_enum_value_attr(state->info->ctx, fields[0]->enum_def, value);
    return PL_OK;
}

static void print_quoted(PlPrinter *printer, const PlOp *op, const PlField *const *fields)
{
    pl_print(printer, "\"");
    pl_print_enum(printer, fields[0]->enum_def, pl_op_props(op)[fields[0]->index]->value);
    pl_print(printer, "\"");
}

/* Nothing, or `atomic syncscope("name") ordering` with or without the scope. */
static PlStatus parse_atomic(PlParser *parser, PlOpState *state, const PlField *const *fields)
{
    if (!pl_accept(parser, "atomic"))
        return PL_OK;
    if (pl_accept(parser, "syncscope")) {
        PL_TRY(pl_parse(parser, "("));
        PL_TRY(pl_parse_attr(parser, NULL, &state->props.data[fields[0]->index]));
        PL_TRY(pl_parse(parser, ")"));
    }
    return parse_case(parser, state, fields + 1);
}

static void print_atomic(PlPrinter *printer, const PlOp *op, const PlField *const *fields)
{
    if (pl_op_props(op)[fields[1]->index]->value == PL_ORDER_NOT_ATOMIC)
        return;
    PlAttr *scope = pl_op_props(op)[fields[0]->index];
    pl_print(printer, " atomic");
    if (scope) {
        pl_print(printer, " syncscope(");
        pl_print_attr(printer, scope);
        pl_print(printer, ")");
    }
    print_case(printer, op, "ordering");
}

const PlDirective pl_llvm_directives[] = {
    {"quoted", parse_case, print_quoted},
    {"atomic", parse_atomic, print_atomic},
    {0},
};

/* Aggregates, vectors and addresses */

/* `%a, %b [1, 2] {attrs} : type`. */
static PlStatus parse_positioned(PlParser *parser, PlOpState *state, PlOperandRefs *refs,
                                 PlInts *position, PlType **type)
{
    uint32_t expected = state->info->fields[PL_FIELD_OPERAND].len;
    PL_TRY(pl_parse_operands(parser, refs));
    if (refs->len != expected)
        return pl_parser_error_at(parser, state->loc, "needs %u operands", expected);
    PL_TRY(pl_parse_int_list(parser, position));
    PL_TRY(pl_parse_attrs(parser, state));
    return pl_parse_colon_type(parser, type);
}

/* The space at the end is MLIR's. */
static void print_positioned(PlPrinter *printer, const PlOp *op, const char *name)
{
    pl_print_int_list(printer, pl_op_props(op)[0]->ints);
    pl_print_attrs(printer, op, name);
    pl_print(printer, " : ");
    pl_print_type(printer, pl_op_operand_type(op, 0));
    pl_print(printer, " ");
}

PlStatus pl_llvm_parse_member_access(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PlInts position = {0};
    PlType *container;
    PL_TRY(parse_positioned(parser, state, &refs, &position, &container));
    PlType *member = pl_llvm_member_type(container, position);
    if (!member)
        return pl_parser_error_at(parser, state->loc, "names no member of %s",
                                  pl_type_text(container));
    state->props.data[0] = pl_i64_array_attr(container->ctx, position);
    PL_PUSH(state->results, refs.len == 2 ? container : member);
    PL_TRY(pl_resolve(parser, state, refs.data[refs.len - 1], container));
    return refs.len == 2 ? pl_resolve(parser, state, refs.data[0], member) : PL_OK;
}

void pl_llvm_print_member_access(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    if (op->num_operands == 2) {
        pl_print_value(printer, pl_op_operand(op, 1));
        pl_print(printer, ", ");
    }
    pl_print_value(printer, pl_op_operand(op, 0));
    print_positioned(printer, op, "position");
}

PlStatus pl_llvm_parse_shuffle(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PlInts mask = {0};
    PlType *type;
    PL_TRY(parse_positioned(parser, state, &refs, &mask, &type));
    if (type->kind != PL_TYPE_VECTOR || type->shape.len != 1 || !mask.len)
        return pl_parser_error_at(parser, state->loc, "needs 1-D vectors and a lane to pick");
    PL_EACH (i, mask)
        if (mask.data[i] != (int32_t)mask.data[i])
            return pl_parser_error_at(parser, state->loc, "needs lanes that fit in 32 bits");
    state->props.data[0] = i32_array(type->ctx, mask);
    PL_PUSH(state->results, pl_type_with_shape(type, PL_INTS(mask.len)));
    return pl_resolve_all(parser, state, refs, type);
}

void pl_llvm_print_shuffle(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_values(printer, pl_op_operands(op));
    pl_print(printer, " ");
    print_positioned(printer, op, "mask");
}

PlStatus pl_llvm_parse_gep(PlParser *parser, PlOpState *state)
{
    PlContext *ctx = state->info->ctx;
    int64_t flags = 0;
    if (pl_parser_sees(parser, PL_NEXT_KEYWORD))
        PL_TRY(pl_parse_enum(parser, &pl_llvm_no_wrap, &flags));
    PlOperandRefs refs = PL_ZEROS(PlOperandRefs, 1);
    PlInts indices = {0};
    PL_TRY(pl_parse_operand(parser, &refs.data[0]));
    PL_TRY(pl_parse_mixed_list(parser, "[]", &refs, &indices));
    PL_EACH (i, indices) {
        if (indices.data[i] == PL_DYNAMIC)
            indices.data[i] = PL_GEP_DYNAMIC;
        else if (indices.data[i] <= PL_GEP_DYNAMIC || indices.data[i] > INT32_MAX)
            return pl_parser_error_at(parser, state->loc, "needs constants that fit in 32 bits");
    }
    PlType *element;
    PL_TRY(parse_typed_tail(parser, state, refs));
    PL_TRY(pl_parse(parser, ","));
    PL_TRY(pl_parse_type(parser, &element));
    state->props.data[0] = pl_type_attr(element);
    state->props.data[1] = i32_array(ctx, indices);
    state->props.data[2] = pl_i32_attr(ctx, flags);
    return PL_OK;
}

void pl_llvm_print_gep(PlPrinter *printer, const PlOp *op)
{
    PlInts indices = pl_op_props(op)[1]->ints;
    uint32_t operand = 0;
    print_case(printer, op, "noWrapFlags");
    pl_print(printer, " ");
    pl_print_value(printer, pl_op_operand(op, operand++));
    pl_print(printer, "[");
    PL_EACH (i, indices) {
        pl_print(printer, i ? ", " : "");
        if (indices.data[i] == PL_GEP_DYNAMIC)
            pl_print_value(printer, pl_op_operand(op, operand++));
        else
            pl_print_int(printer, indices.data[i]);
    }
    pl_print(printer, "]");
    print_typed_tail(printer, op, "elem_type,rawConstantIndices,noWrapFlags");
    pl_print(printer, ", ");
    pl_print_type(printer, pl_op_props(op)[0]->type);
}

/* Branches */

PlStatus pl_llvm_parse_switch(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PlTypes types = {0};
    PL_TRY(pl_parse_typed_operand(parser, state));
    PL_TRY(pl_parse(parser, ","));
    PL_TRY(pl_parse_successor_with_operands(parser, state, &refs, &types));
    PL_TRY(pl_resolve_each(parser, state, refs, types));
    PL_TRY(pl_parse(parser, "["));
    PL_TRY(pl_parse_switch_cases(parser, state, !pl_parser_at(parser, "]")));
    PL_TRY(pl_parse(parser, "]"));
    return pl_parse_attrs(parser, state);
}

void pl_llvm_print_switch(PlPrinter *printer, const PlOp *op)
{
    PlTargets targets = pl_branch_targets(op);
    PlAttrs values = pl_switch_values(op);
    pl_print_typed_operand(printer, pl_op_operand(op, 0));
    pl_print(printer, ", ");
    pl_print_successor(printer, targets.data[0].block, targets.data[0].operands);
    pl_print(printer, " [");
    PL_EACH (i, values) {
        pl_print(printer, i ? "," : "");
        pl_print_newline(printer, 2);
        pl_wide_print(pl_printer_buffer(printer), values.data[i]->bits, true);
        pl_print(printer, ": ");
        pl_print_successor(printer, targets.data[i + 1].block, targets.data[i + 1].operands);
    }
    pl_print_newline(printer, 0);
    pl_print(printer, "]");
    pl_print_attrs(printer, op, "case_values,case_operand_segments");
}

/* Intrinsics and calls */

PlStatus pl_llvm_parse_intrinsic(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PL_TRY(pl_parse_operands_in(parser, "()", &refs));
    return parse_typed_tail(parser, state, refs);
}

static void print_arguments(PlPrinter *printer, PlValues values)
{
    pl_print(printer, "(");
    pl_print_values(printer, values);
    pl_print(printer, ")");
}

void pl_llvm_print_intrinsic(PlPrinter *printer, const PlOp *op)
{
    print_arguments(printer, pl_op_operands(op));
    print_typed_tail(printer, op, NULL);
}

PlStatus pl_llvm_parse_intrinsic_list(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PL_TRY(pl_parse_operands(parser, &refs));
    return parse_typed_tail(parser, state, refs);
}

void pl_llvm_print_intrinsic_list(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_values(printer, pl_op_operands(op));
    print_typed_tail(printer, op, NULL);
}

/* Nothing, or `["tag"(%a, %b : i32, i32), ...]`, whose operands are appended to the lists. */
static PlStatus parse_bundles(PlParser *parser, PlOpState *state, PlOperandRefs *refs,
                              PlTypes *types)
{
    PlContext *ctx = state->info->ctx;
    PlInts sizes = {0};
    PlAttrs tags = {0};
    if (pl_accept(parser, "[") && !pl_accept(parser, "]")) {
        do {
            PlStr tag;
            uint32_t before = refs->len;
            PL_TRY(pl_parse_string(parser, &tag));
            PL_TRY(pl_parse(parser, "("));
            PL_TRY(pl_parse_operands(parser, refs));
            if (refs->len > before) {
                PL_TRY(pl_parse(parser, ":"));
                PL_TRY(pl_parse_types(parser, types));
            }
            PL_TRY(pl_parse(parser, ")"));
            PL_PUSH(tags, pl_string_attr(ctx, tag));
            PL_PUSH(sizes, refs->len - before);
        } while (pl_accept(parser, ","));
        PL_TRY(pl_parse(parser, "]"));
        pl_state_set_attr(state, "op_bundle_tags", pl_array_attr(ctx, tags));
    }
    pl_state_set_attr(state, "op_bundle_sizes", i32_array(ctx, sizes));
    return PL_OK;
}

static void print_bundles(PlPrinter *printer, const PlOp *op)
{
    PlInts sizes = pl_op_attr(op, "op_bundle_sizes")->ints;
    PlSpan span = {pl_llvm_call_operands(op).len, 0};
    PL_EACH (i, sizes) {
        span = (PlSpan){span.start + span.len, (uint32_t)sizes.data[i]};
        PlValues values = pl_op_operands_in(op, span);
        pl_print(printer, i ? ", " : " [");
        pl_print_attr(printer, pl_op_attr(op, "op_bundle_tags")->items.data[i]);
        pl_print(printer, "(");
        pl_print_values(printer, values);
        pl_print(printer, values.len ? " : " : "");
        pl_print_types(printer, pl_value_types(values));
        pl_print(printer, i + 1 < sizes.len ? ")" : ")]");
    }
}

PlStatus pl_llvm_parse_assume(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = PL_ZEROS(PlOperandRefs, 1);
    PlTypes types = PL_ZEROS(PlTypes, 1);
    PL_TRY(pl_parse_operand(parser, &refs.data[0]));
    PL_TRY(parse_bundles(parser, state, &refs, &types));
    PL_TRY(pl_parse_colon_type(parser, &types.data[0]));
    PL_TRY(pl_parse_attrs(parser, state));
    return pl_resolve_each(parser, state, refs, types);
}

void pl_llvm_print_assume(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_value(printer, pl_op_operand(op, 0));
    print_bundles(printer, op);
    pl_print(printer, " : i1");
    pl_print_attrs(printer, op, "op_bundle_sizes,op_bundle_tags");
}

/* An intrinsic's quoted name, or `cconv tail` and then `@name` or `%pointer`. */
static PlStatus parse_callee(PlParser *parser, PlOpState *state, PlOperandRefs *refs)
{
    if (state->info->kind == PL_LLVM_CALL_INTRINSIC)
        return pl_parse_attr(parser, NULL, &state->props.data[0]);
    accept_case(parser, state, "CConv");
    accept_case(parser, state, "TailCallKind");
    if (pl_parser_sees(parser, PL_NEXT_OPERAND)) {
        *refs = PL_ZEROS(PlOperandRefs, 1);
        return pl_parse_operand(parser, &refs->data[0]);
    }
    PlAttr *name;
    PL_TRY(pl_parse_symbol_name(parser, &name));
    state->props.data[0] = pl_symbol_attr(name->ctx, name->text);
    return PL_OK;
}

PlStatus pl_llvm_parse_call(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0}, bundled = {0};
    PlTypes types = {0}, bundled_types = {0};
    PL_TRY(parse_callee(parser, state, &refs));
    PL_TRY(pl_parse_operands_in(parser, "()", &refs));
    if (pl_accept(parser, "vararg")) {
        PlType *callee;
        PL_TRY(pl_parse(parser, "("));
        PL_TRY(pl_parse_type(parser, &callee));
        PL_TRY(pl_parse(parser, ")"));
        pl_state_set_attr(state, "var_callee_type", pl_type_attr(callee));
    }
    PL_TRY(parse_bundles(parser, state, &bundled, &bundled_types));
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse(parser, ":"));
    if (!state->props.data[0]) {
        types = PL_ZEROS(PlTypes, 1);
        PL_TRY(pl_parse_type(parser, &types.data[0]));
        PL_TRY(pl_parse(parser, ","));
    }
    PlFunctionSignature signature = {0};
    PL_TRY(pl_parse_function_signature(parser, state, false, &signature));
    PL_EXTEND(types, signature.inputs);
    PL_EXTEND(state->results, signature.results);
    PL_PUSH(state->segments, refs.len);
    PL_PUSH(state->segments, bundled.len);
    PL_TRY(pl_resolve_each(parser, state, refs, types));
    return pl_resolve_each(parser, state, bundled, bundled_types);
}

void pl_llvm_print_call(PlPrinter *printer, const PlOp *op)
{
    PlAttr *callee = pl_op_props(op)[0], *variadic = pl_op_attr(op, "var_callee_type");
    PlValues args = pl_op_operands_in(op, pl_llvm_call_operands(op));
    if (op->kind == PL_LLVM_CALL) {
        print_case(printer, op, "CConv");
        print_case(printer, op, "TailCallKind");
    }
    pl_print(printer, " ");
    if (callee) {
        pl_print_attr(printer, callee);
    } else {
        pl_print_value(printer, args.data[0]);
        args = PL_SLICE(args, 1, args.len - 1);
    }
    print_arguments(printer, args);
    if (variadic) {
        pl_print(printer, " vararg(");
        pl_print_attr(printer, variadic);
        pl_print(printer, ")");
    }
    print_bundles(printer, op);
    pl_print_attrs(printer, op,
                   "callee,intrin,var_callee_type,CConv,TailCallKind,op_bundle_sizes,"
                   "op_bundle_tags,arg_attrs,res_attrs");
    pl_print(printer, " : ");
    if (!callee) {
        pl_print_type(printer, pl_op_operand_type(op, 0));
        pl_print(printer, ", ");
    }
    pl_print_function_signature(printer, op, pl_value_types(args), false, pl_op_result_types(op));
    pl_print(printer, op->num_results ? "" : " -> ()");
}

/* Functions and globals */

/* Nothing, or `vscale_range(min, max)`. */
static PlStatus parse_vscale_range(PlParser *parser, PlOpState *state)
{
    if (!pl_accept(parser, "vscale_range"))
        return PL_OK;
    PlContext *ctx = state->info->ctx;
    struct PlAttrStorage range = {.kind = PL_ATTR_DIALECT,
                                  .def = &pl_llvm_vscale_range.def,
                                  .ints = PL_INTS(0, 1),
                                  .items = PL_ZEROS(PlAttrs, 2)};
    PL_EACH (i, range.items) {
        PL_TRY(pl_parse(parser, i ? "," : "("));
        PL_TRY(pl_parse_attr(parser, pl_int_type(ctx, 32), &range.items.data[i]));
    }
    pl_state_set_attr(state, "vscale_range", pl_attr_get(ctx, &range));
    return pl_parse(parser, ")");
}

PlStatus pl_llvm_parse_func(PlParser *parser, PlOpState *state)
{
    accept_case(parser, state, "linkage");
    accept_case(parser, state, "visibility_");
    accept_case(parser, state, "unnamed_addr");
    accept_case(parser, state, "CConv");
    PlFunctionSignature signature = {0};
    PL_TRY(pl_parse_symbol_name(parser, &state->props.data[0]));
    PL_TRY(pl_parse_function_signature(parser, state, true, &signature));
    if (signature.results.len > 1)
        return pl_parser_error_at(parser, state->loc, "can have one result at most");
    PlType *result = signature.results.len ? signature.results.data[0] : NULL;
    state->props.data[1] = pl_type_attr(
        pl_llvm_func_type(state->info->ctx, result, signature.inputs, signature.is_variadic));
    PL_TRY(parse_vscale_range(parser, state));
    PL_TRY(pl_parse_keyword_attrs(parser, state));
    return pl_parse_function_body(parser, state, &signature);
}

void pl_llvm_print_func(PlPrinter *printer, const PlOp *op)
{
    PlType *type = pl_op_props(op)[1]->type;
    print_case(printer, op, "linkage");
    print_case(printer, op, "visibility_");
    print_case(printer, op, "unnamed_addr");
    print_case(printer, op, "CConv");
    pl_print(printer, " ");
    pl_print_symbol_name(printer, pl_op_props(op)[0]->text);
    pl_print_function_signature(printer, op, type->inputs, type->width, type->results);
    PlAttr *range = pl_op_attr(op, "vscale_range");
    if (range)
        pl_buf_printf(pl_printer_buffer(printer), " vscale_range(%lld, %lld)",
                      (long long)range->items.data[0]->value,
                      (long long)range->items.data[1]->value);
    pl_print_keyword_attrs(
        printer, op,
        "sym_name,function_type,arg_attrs,res_attrs,linkage,visibility_,unnamed_addr,CConv,"
        "vscale_range");
    pl_print_function_body(printer, op);
}

PlStatus pl_llvm_parse_global(PlParser *parser, PlOpState *state)
{
    PlContext *ctx = state->info->ctx;
    PlAttr **value = &state->props.data[2];
    accept_case(parser, state, "linkage");
    accept_case(parser, state, "visibility_");
    accept_unit(parser, state, "thread_local", "thread_local_");
    accept_case(parser, state, "unnamed_addr");
    accept_unit(parser, state, "constant", "constant");
    PL_TRY(pl_parse_symbol_name(parser, &state->props.data[0]));
    PL_TRY(pl_parse(parser, "("));
    if (!pl_parser_at(parser, ")"))
        PL_TRY(pl_parse_attr(parser, NULL, value));
    PL_TRY(pl_parse(parser, ")"));
    PL_TRY(pl_parse_attrs(parser, state));
    if (!pl_state_attr(state, "addr_space"))
        pl_state_set_attr(state, "addr_space", pl_i32_attr(ctx, 0));

    PlType *type;
    if (pl_attr_is(*value, PL_ATTR_STRING) && !pl_parser_at(parser, ":"))
        type = pl_llvm_array_type(pl_int_type(ctx, 8), (int64_t)(*value)->text.len);
    else
        PL_TRY(pl_parse_colon_type(parser, &type));
    state->props.data[1] = pl_type_attr(type);
    if (pl_parser_at(parser, "{"))
        return pl_parse_region(parser, state, (PlBlockArguments){0});
    PL_PUSH(state->regions, NULL);
    return PL_OK;
}

void pl_llvm_print_global(PlPrinter *printer, const PlOp *op)
{
    PlAttr *value = pl_op_attr(op, "value");
    pl_print(printer, " ");
    pl_print_enum(printer, &pl_llvm_linkage, pl_op_attr(op, "linkage")->value);
    print_case(printer, op, "visibility_");
    pl_print(printer, pl_op_attr(op, "thread_local_") ? " thread_local" : "");
    print_case(printer, op, "unnamed_addr");
    pl_print(printer, pl_op_attr(op, "constant") ? " constant " : " ");
    pl_print_symbol_name(printer, pl_op_props(op)[0]->text);
    pl_print(printer, "(");
    if (value)
        pl_print_attr(printer, value);
    pl_print(printer, ")");
    pl_print_attrs(
        printer, op,
        "sym_name,global_type,value,constant,linkage,visibility_,unnamed_addr,thread_local_");
    if (pl_attr_is(value, PL_ATTR_STRING))
        return;
    pl_print(printer, " : ");
    pl_print_type(printer, pl_op_props(op)[1]->type);
    if (pl_op_body(op, 0)) {
        pl_print(printer, " ");
        pl_print_region(printer, pl_op_region(op, 0), 0);
    }
}
