/* Compiling a format string into elements, and planning how the types it leaves out are found. */
#include "text/format.h"

#include <ctype.h>

typedef struct Compiler {
    const PlOpInfo *info;
    const char *at;
    PlFormat format;
    bool saw_space, has_attrs;
    /* For each field: whether the format has it, and whether its types are known. */
    bool *is_present[PL_FIELD_KIND_COUNT], *is_typed[PL_FIELD_KIND_COUNT];
} Compiler;

static PlStatus PL_PRINTF(2) fail(Compiler *compiler, const char *message, ...)
{
    va_list args;
    va_start(args, message);
    compiler->format.fault = pl_scratch_vformat(message, args);
    va_end(args);
    return PL_FAILED;
}

static void *keep_copy(PlContext *ctx, const void *data, size_t bytes)
{
    void *copy = pl_context_keep(ctx, bytes + 1);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

static bool accept(Compiler *compiler, const char *text)
{
    bool is_next = strncmp(compiler->at, text, strlen(text)) == 0;
    compiler->at += is_next ? strlen(text) : 0;
    return is_next;
}

static PlStatus expect(Compiler *compiler, const char *text)
{
    return accept(compiler, text) ? PL_OK
                                  : fail(compiler, "expected '%s' at \"%s\"", text, compiler->at);
}

static PlStr read_word(Compiler *compiler)
{
    const char *start = compiler->at;
    while (isalnum((unsigned char)*compiler->at) || *compiler->at == '_')
        compiler->at++;
    return pl_str_of(start, (size_t)(compiler->at - start));
}

static PlStatus find_field(Compiler *compiler, PlStr name, const PlField **field)
{
    for (PlFieldKind kind = 0; kind < PL_FIELD_KIND_COUNT; kind++)
        if ((*field = pl_info_field(compiler->info, kind, name)))
            return PL_OK;
    return fail(compiler, "the signature has no field '%.*s'", PL_FMT(name));
}

static bool holds_values(const PlField *field)
{
    return field->kind == PL_FIELD_OPERAND || field->kind == PL_FIELD_RESULT;
}

static PlStatus mark_present(Compiler *compiler, const PlField *field)
{
    bool *is_present = compiler->is_present[field->kind];
    if (is_present[field->index])
        return fail(compiler, "'%.*s' appears twice", PL_FMT(field->name));
    is_present[field->index] = true;
    bool is_ordered = field->kind == PL_FIELD_REGION || field->kind == PL_FIELD_SUCCESSOR;
    if (is_ordered && field->index && !is_present[field->index - 1])
        return fail(compiler, "'%.*s' is out of the signature's order", PL_FMT(field->name));
    return PL_OK;
}

static PlStatus mark_typed(Compiler *compiler, const PlField *field)
{
    if (!holds_values(field))
        return fail(compiler, "'%.*s' has no types", PL_FMT(field->name));
    if (compiler->is_typed[field->kind][field->index])
        return fail(compiler, "the types of '%.*s' appear twice", PL_FMT(field->name));
    compiler->is_typed[field->kind][field->index] = true;
    return PL_OK;
}

static bool has_class(const PlField *field, const char *name)
{
    return field->class_name && strcmp(field->class_name, name) == 0;
}

static bool is_dense_array(const PlField *field)
{
    return has_class(field, "bool_array") || has_class(field, "i32_array") ||
           has_class(field, "i64_array");
}

static PlElementKind property_spelling(const PlField *field)
{
    if (field->enum_def)
        return field->enum_def->mnemonic ? PL_ELEMENT_BRACKETED_CASE : PL_ELEMENT_CASE;
    if (is_dense_array(field))
        return PL_ELEMENT_DENSE_ARRAY;
    if (has_class(field, "i32") || has_class(field, "i64") || has_class(field, "index"))
        return PL_ELEMENT_INTEGER;
    if (has_class(field, "unit"))
        return PL_ELEMENT_UNIT;
    return has_class(field, "string") ? PL_ELEMENT_STRING : PL_ELEMENT_ATTR;
}

/* field ('.' ('type' | 'case' | 'name'))? */
static PlStatus compile_field(Compiler *compiler, PlStr name, PlElement *element)
{
    PL_TRY(find_field(compiler, name, &element->fields[0]));
    const PlField *field = element->fields[0];
    if (accept(compiler, ".type")) {
        element->kind = PL_ELEMENT_TYPES;
        return mark_typed(compiler, field);
    }
    if (field->kind == PL_FIELD_RESULT)
        return fail(compiler, "only the types of the result '%.*s' can appear", PL_FMT(name));
    if (field->kind == PL_FIELD_OPERAND)
        element->kind = PL_ELEMENT_OPERANDS;
    else if (field->kind == PL_FIELD_REGION)
        element->kind = PL_ELEMENT_REGIONS;
    else if (field->kind == PL_FIELD_SUCCESSOR)
        element->kind = PL_ELEMENT_SUCCESSORS;
    else if (field->enum_def && accept(compiler, ".case"))
        element->kind = PL_ELEMENT_CASE;
    else if (has_class(field, "string") && accept(compiler, ".name"))
        element->kind = PL_ELEMENT_SYMBOL_NAME;
    else
        element->kind = property_spelling(field);
    return mark_present(compiler, field);
}

static PlStatus compile_directive(Compiler *compiler, PlStr name, PlElement *element)
{
    const PlDirective *directive = compiler->info->dialect->directives;
    while (directive && directive->name && !pl_str_is(name, directive->name))
        directive++;
    if (!directive || !directive->name)
        return fail(compiler, "the dialect has no directive '%.*s'", PL_FMT(name));
    element->kind = PL_ELEMENT_DIRECTIVE;
    element->directive = directive;
    for (const PlField **field = element->fields; *field; field++) {
        PL_TRY(mark_present(compiler, *field));
        if (holds_values(*field))
            PL_TRY(mark_typed(compiler, *field));
    }
    return PL_OK;
}

/* name '(' field (',' field)* ')' */
static PlStatus compile_call(Compiler *compiler, PlStr name, PlElement *element)
{
    uint32_t count = 0;
    do {
        accept(compiler, " ");
        if (count == PL_MAX_ELEMENT_FIELDS)
            return fail(compiler, "'%.*s' has too many arguments", PL_FMT(name));
        PL_TRY(find_field(compiler, read_word(compiler), &element->fields[count++]));
    } while (accept(compiler, ","));
    PL_TRY(expect(compiler, ")"));

    const PlField *first = element->fields[0], *second = element->fields[1];
    if (pl_str_is(name, "function_type")) {
        element->kind = PL_ELEMENT_FUNCTION_TYPE;
        if (count != 2)
            return fail(compiler, "function_type takes two groups");
        PL_TRY(mark_typed(compiler, first));
        return mark_typed(compiler, second);
    }
    if (pl_str_is(name, "mixed")) {
        element->kind = PL_ELEMENT_MIXED;
        if (count != 2 || first->kind != PL_FIELD_OPERAND || !has_class(second, "i64_array"))
            return fail(compiler, "mixed takes operands and an i64_array");
    } else if (pl_str_is(name, "branch")) {
        element->kind = PL_ELEMENT_BRANCH;
        if (count != 2 || first->kind != PL_FIELD_SUCCESSOR || second->kind != PL_FIELD_OPERAND)
            return fail(compiler, "branch takes a successor and operands");
        PL_TRY(mark_typed(compiler, second));
    } else {
        return compile_directive(compiler, name, element);
    }
    PL_TRY(mark_present(compiler, first));
    return mark_present(compiler, second);
}

static PlStatus compile_braced(Compiler *compiler, PlElement *element)
{
    PlStr name = read_word(compiler);
    if (pl_str_is(name, "attrs")) {
        element->kind = accept(compiler, ".keyword") ? PL_ELEMENT_KEYWORD_ATTRS : PL_ELEMENT_ATTRS;
        compiler->has_attrs = true;
    } else if (pl_str_is(name, "_")) {
        element->kind = PL_ELEMENT_SPACE;
    } else if (accept(compiler, "(")) {
        PL_TRY(compile_call(compiler, name, element));
    } else {
        PL_TRY(compile_field(compiler, name, element));
    }
    return expect(compiler, "}");
}

static void compile_token(Compiler *compiler, PlElement *element)
{
    const char *start = compiler->at;
    if (!read_word(compiler).len && !accept(compiler, "->") && !accept(compiler, "..."))
        compiler->at++;
    size_t len = (size_t)(compiler->at - start);
    element->token = pl_str_of(keep_copy(compiler->info->ctx, start, len), len);
    element->is_closing = strchr(",)]", *start) != NULL;
}

static PlStatus compile_sequence(Compiler *compiler);

/* '{?' sequence '}' */
static PlStatus compile_group(Compiler *compiler, PlElement group)
{
    uint32_t at = compiler->format.elements.len;
    PL_PUSH(compiler->format.elements, group);
    PL_TRY(compile_sequence(compiler));
    PlElement *elements = compiler->format.elements.data;
    group.kind = PL_ELEMENT_GROUP;
    group.group_len = compiler->format.elements.len - at - 1;
    for (uint32_t i = at + 1; i <= at + group.group_len && !group.fields[0]; i++)
        group.fields[0] = elements[i].fields[elements[i].kind == PL_ELEMENT_MIXED];
    if (!group.fields[0])
        return fail(compiler, "an optional group has no field");
    PlElementKind first = elements[at + 1].kind;
    if ((first != PL_ELEMENT_TOKEN && first < PL_ELEMENT_OPERANDS) || first == PL_ELEMENT_UNIT ||
        first == PL_ELEMENT_DIRECTIVE)
        return fail(compiler, "an optional group starts with what the parser cannot look for");
    elements[at] = group;
    return expect(compiler, "}");
}

static PlStatus compile_sequence(Compiler *compiler)
{
    while (*compiler->at && *compiler->at != '}') {
        if (accept(compiler, " ")) {
            compiler->saw_space = true;
            continue;
        }
        PlElement element = {.has_space_before = compiler->saw_space};
        compiler->saw_space = false;
        if (accept(compiler, "{?")) {
            PL_TRY(compile_group(compiler, element));
            continue;
        }
        if (accept(compiler, "{"))
            PL_TRY(compile_braced(compiler, &element));
        else
            compile_token(compiler, &element);
        PL_PUSH(compiler->format.elements, element);
    }
    return PL_OK;
}

static bool is_known(const Compiler *compiler, const PlField *field)
{
    return field->kind == PL_FIELD_PROPERTY || compiler->is_typed[field->kind][field->index];
}

static bool plan(Compiler *compiler, PlInference inference)
{
    const PlField *field = inference.field, *from = inference.from;
    /* Nothing but its types says how many results a group has. */
    bool is_counted = field->kind == PL_FIELD_OPERAND || field->arity == PL_ONE ||
                      (from && from->arity == field->arity);
    if (is_known(compiler, field) || !is_counted || (from && !is_known(compiler, from)))
        return false;
    compiler->is_typed[field->kind][field->index] = true;
    PL_PUSH(compiler->format.inferences, inference);
    return true;
}

/* Returns whether it learnt anything. */
static bool plan_for_fields(Compiler *compiler, PlFields fields)
{
    bool progress = false;
    PL_EACH (i, fields) {
        const PlField *field = &fields.data[i];
        if (field->type)
            progress |= plan(compiler, (PlInference){.field = field});
        if (field->source)
            progress |= plan(compiler, (PlInference){field, field->source, field->derive});
        if (field->source && !field->derive && field->arity == field->source->arity)
            progress |= plan(compiler, (PlInference){.field = field->source, .from = field});
    }
    return progress;
}

static PlStatus check_complete(Compiler *compiler)
{
    for (PlFieldKind kind = 0; kind < PL_FIELD_KIND_COUNT; kind++) {
        PlFields fields = compiler->info->fields[kind];
        PL_EACH (i, fields) {
            const PlField *field = &fields.data[i];
            if (kind != PL_FIELD_RESULT && kind != PL_FIELD_PROPERTY &&
                !compiler->is_present[kind][i])
                return fail(compiler, "it leaves out '%.*s'", PL_FMT(field->name));
            if (holds_values(field) && !is_known(compiler, field))
                return fail(compiler, "nothing gives the types of '%.*s'", PL_FMT(field->name));
        }
    }
    return compiler->has_attrs ? PL_OK : fail(compiler, "it has no {attrs}");
}

static PlStatus compile(Compiler *compiler)
{
    const PlFields *fields = compiler->info->fields;
    for (PlFieldKind kind = 0; kind < PL_FIELD_KIND_COUNT; kind++) {
        compiler->is_present[kind] = PL_SCRATCH(bool, fields[kind].len);
        compiler->is_typed[kind] = PL_SCRATCH(bool, fields[kind].len);
    }
    const char *start = compiler->at + (strncmp(compiler->at, "{?", 2) == 0 ? 2 : 0);
    compiler->saw_space = *start != '(' && *start != '[';
    PL_TRY(compile_sequence(compiler));
    if (*compiler->at)
        return fail(compiler, "a '}' closes nothing");
    while (plan_for_fields(compiler, fields[PL_FIELD_OPERAND]) ||
           plan_for_fields(compiler, fields[PL_FIELD_RESULT]))
        ;
    return check_complete(compiler);
}

static const PlFormat *compile_and_keep(const PlOpInfo *info)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = info->ctx;
    Compiler compiler = {.info = info, .at = info->def->format};
    PlFormat *format = &compiler.format;
    if (compile(&compiler) != PL_OK)
        format->fault = keep_copy(ctx, format->fault, strlen(format->fault));
    format->elements.data =
        keep_copy(ctx, format->elements.data, format->elements.len * sizeof(PlElement));
    format->inferences.data =
        keep_copy(ctx, format->inferences.data, format->inferences.len * sizeof(PlInference));
    format->is_shown =
        keep_copy(ctx, compiler.is_present[PL_FIELD_PROPERTY], info->fields[PL_FIELD_PROPERTY].len);
    return keep_copy(ctx, format, sizeof *format);
}

const PlFormat *pl_format_of(const PlOpInfo *info)
{
    const PlFormat *format = __atomic_load_n(&info->format, __ATOMIC_ACQUIRE);
    if (!format) {
        /* Threads that race here store equal formats. */
        format = compile_and_keep(info);
        __atomic_store_n(&((PlOpInfo *)info)->format, format, __ATOMIC_RELEASE);
    }
    return format;
}
