/* LLVM's attributes on functions and calls, and its metadata on branches. */
#include "codegen/translate.h"

#include <llvm-c/DebugInfo.h>

static void attach(LLVMValueRef target, unsigned index, LLVMAttributeRef attribute)
{
    if (LLVMIsAFunction(target))
        LLVMAddAttributeAtIndex(target, index, attribute);
    else
        LLVMAddCallSiteAttribute(target, index, attribute);
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void pl_add_attribute(LLVMValueRef target, unsigned index, const char *name, uint64_t value)
{
    attach(target, index,
           LLVMCreateEnumAttribute(LLVMGetValueContext(target), attribute_kind(name), value));
}

void pl_add_text_attribute(LLVMValueRef target, const char *key, const char *value)
{
    attach(target, LLVMAttributeFunctionIndex,
           LLVMCreateStringAttribute(LLVMGetValueContext(target), key, (unsigned)strlen(key), value,
                                     (unsigned)strlen(value)));
}

/* Attributes of arguments and results, which have LLVM's names after `llvm.`. */
static const struct {
    const char *name;
    PlAttrKind kind;
    bool needs_pointer;
} value_attributes[] = {
    {"noalias", PL_ATTR_UNIT, true},
    {"nonnull", PL_ATTR_UNIT, true},
    {"nofree", PL_ATTR_UNIT, true},
    {"readonly", PL_ATTR_UNIT, true},
    {"writeonly", PL_ATTR_UNIT, true},
    {"readnone", PL_ATTR_UNIT, true},
    {"align", PL_ATTR_INT, true},
    {"dereferenceable", PL_ATTR_INT, true},
    {"dereferenceable_or_null", PL_ATTR_INT, true},
    {"byval", PL_ATTR_TYPE, true},
    {"byref", PL_ATTR_TYPE, true},
    {"sret", PL_ATTR_TYPE, true},
    {"noundef", PL_ATTR_UNIT},
    {"signext", PL_ATTR_UNIT},
    {"zeroext", PL_ATTR_UNIT},
    {"inreg", PL_ATTR_UNIT},
};

static void translate_value_attributes(PlTranslator *t, PlAttr *dict, LLVMValueRef target,
                                       unsigned index, LLVMTypeRef type)
{
    bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    PL_EACH (i, dict->keys) {
        PlStr key = dict->keys.data[i]->text;
        PlAttr *value = dict->items.data[i];
        for (size_t row = 0; row < PL_COUNT(value_attributes); row++) {
            const char *name = value_attributes[row].name;
            if (value->kind != value_attributes[row].kind || !pl_str_starts_with(key, "llvm.") ||
                !pl_str_is(pl_str_drop(key, strlen("llvm.")), name) ||
                (value_attributes[row].needs_pointer && !is_pointer))
                continue;
            if (value->kind == PL_ATTR_TYPE && pl_llvm_is_value_type(value->type))
                attach(target, index,
                       LLVMCreateTypeAttribute(t->context, attribute_kind(name),
                                               pl_translate_type(t, value->type)));
            else if (value->kind == PL_ATTR_UNIT || value->value > 0)
                pl_add_attribute(target, index, name, (uint64_t)value->value);
        }
    }
}

static void translate_signature(PlTranslator *t, const PlOp *op, LLVMValueRef target)
{
    bool is_function = op->kind == PL_LLVM_FUNC;
    PlAttr *args = pl_op_attr(op, "arg_attrs"), *results = pl_op_attr(op, "res_attrs");
    uint32_t count = is_function ? LLVMCountParams(target) : LLVMGetNumArgOperands(target);
    for (uint32_t i = 0; args && i < PL_MIN(args->items.len, count); i++) {
        LLVMValueRef argument = is_function ? LLVMGetParam(target, i) : LLVMGetOperand(target, i);
        translate_value_attributes(t, args->items.data[i], target, i + 1, LLVMTypeOf(argument));
    }
    if (results && results->items.len)
        translate_value_attributes(t, results->items.data[0], target, LLVMAttributeReturnIndex,
                                   is_function ? LLVMGetReturnType(LLVMGlobalGetValueType(target))
                                               : LLVMTypeOf(target));
}

/* "name" or ["key", "value"] for each of LLVM's function attributes that has no property. */
static void translate_passthrough(PlAttr *list, LLVMValueRef target)
{
    /* LLVM's other built-in attributes need values of their own kinds. */
    static const char *const flags[] = {"alwaysinline", "cold",     "hot",      "minsize",
                                        "noinline",     "noreturn", "nounwind", "optsize"};
    PL_EACH (i, list->items) {
        PlAttr *item = list->items.data[i];
        if (item->kind == PL_ATTR_ARRAY && item->items.len == 2 &&
            item->items.data[0]->kind == PL_ATTR_STRING &&
            item->items.data[1]->kind == PL_ATTR_STRING)
            pl_add_text_attribute(target, item->items.data[0]->text.data,
                                  item->items.data[1]->text.data);
        for (size_t row = 0; item->kind == PL_ATTR_STRING && row < PL_COUNT(flags); row++)
            if (pl_str_is(item->text, flags[row]))
                pl_add_attribute(target, LLVMAttributeFunctionIndex, flags[row], 0);
    }
}

void pl_translate_attributes(PlTranslator *t, const PlOp *op, LLVMValueRef target)
{
    static const struct {
        const char *property, *attribute;
    } hints[] = {
        {"no_inline", "noinline"},     {"always_inline", "alwaysinline"},
        {"inline_hint", "inlinehint"}, {"no_unwind", "nounwind"},
        {"will_return", "willreturn"}, {"convergent", "convergent"},
        {"optimize_none", "optnone"},  {"target_cpu", "target-cpu"},
        {"tune_cpu", "tune-cpu"},      {"prefer_vector_width", "prefer-vector-width"},
    };
    for (size_t i = 0; i < PL_COUNT(hints); i++) {
        PlAttr *value = pl_op_attr(op, hints[i].property);
        bool takes_text = strchr(hints[i].attribute, '-') != NULL;
        if (takes_text && pl_attr_is(value, PL_ATTR_STRING))
            pl_add_text_attribute(target, hints[i].attribute, value->text.data);
        else if (value && !takes_text)
            pl_add_attribute(target, LLVMAttributeFunctionIndex, hints[i].attribute, 0);
    }
    PlAttr *passthrough = pl_op_attr(op, "passthrough");
    if (pl_attr_is(passthrough, PL_ATTR_ARRAY))
        translate_passthrough(passthrough, target);
    translate_signature(t, op, target);
}

/* Branches */

typedef PL_LIST(LLVMMetadataRef) Nodes;

static LLVMMetadataRef text_node(PlTranslator *t, const char *text)
{
    return LLVMMDStringInContext2(t->context, text, strlen(text));
}

static void set_metadata(PlTranslator *t, LLVMValueRef branch, const char *kind,
                         LLVMMetadataRef node)
{
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(t->context, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(t->context, node));
}

/* Follow-up annotations, which are records inside the parts, are only hints and are left out. */
static void add_loop_hints(PlTranslator *t, PlAttr *record, Nodes *nodes)
{
    PL_EACH (i, record->items) {
        const PlLlvmEntry *entry = pl_llvm_record_entry(record, i);
        PlAttr *value = record->items.data[i];
        if (entry->kind == PL_ENTRY_RECORD && entry->record != &pl_llvm_loop_annotation)
            add_loop_hints(t, value, nodes);
        if (!entry->metadata || (entry->form == PL_HINT_IF_TRUE && !value->value))
            continue;
        bool is_on = (value->value != 0) != (entry->form == PL_HINT_NEGATED);
        LLVMValueRef setting = entry->kind == PL_ENTRY_INT
                                   ? pl_const_i32(t, value->value)
                                   : LLVMConstInt(LLVMInt1TypeInContext(t->context), is_on, false);
        LLVMMetadataRef pair[] = {text_node(t, entry->metadata), LLVMValueAsMetadata(setting)};
        size_t count = entry->form == PL_HINT_IF_TRUE ? 1 : 2;
        PL_PUSH(*nodes, LLVMMDNodeInContext2(t->context, pair, count));
    }
}

void pl_translate_branch_hints(PlTranslator *t, const PlOp *op, LLVMValueRef branch)
{
    PlAttr *weights = op->num_successors > 1 ? pl_op_attr(op, "branch_weights") : NULL;
    if (weights && weights->ints.len == LLVMGetNumSuccessors(branch)) {
        Nodes nodes = {0};
        PL_PUSH(nodes, text_node(t, "branch_weights"));
        PL_EACH (i, weights->ints)
            PL_PUSH(nodes, LLVMValueAsMetadata(pl_const_i32(t, weights->ints.data[i])));
        set_metadata(t, branch, "prof", LLVMMDNodeInContext2(t->context, nodes.data, nodes.len));
    }
    PlAttr *annotation = op->kind == PL_LLVM_SWITCH ? NULL : pl_op_props(op)[0];
    if (annotation) {
        PL_EACH (i, annotation->items)
            t->has_loop_hints |=
                pl_str_starts_with(pl_str(pl_llvm_record_entry(annotation, i)->key), "unroll");
        /* A loop's node is distinct and starts with itself. */
        Nodes nodes = {0};
        PL_PUSH(nodes, LLVMTemporaryMDNode(t->context, NULL, 0));
        add_loop_hints(t, annotation, &nodes);
        LLVMMetadataRef loop = LLVMMDNodeInContext2(t->context, nodes.data, nodes.len);
        LLVMMetadataReplaceAllUsesWith(nodes.data[0], loop);
        set_metadata(t, branch, "llvm.loop", loop);
    }
}
