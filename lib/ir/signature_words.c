/* The builtin words of signatures, and whether a rule accepts a type or an attribute. */
#include "ir/signature.h"
#include "plumb/text.h"

#define TYPE_TEST(name, condition)                                                                 \
    static bool name(PlType *type)                                                                 \
    {                                                                                              \
        return condition;                                                                          \
    }
#define ATTR_TEST(name, condition)                                                                 \
    static bool name(PlAttr *attr)                                                                 \
    {                                                                                              \
        return condition;                                                                          \
    }

/* The element of a vector or tensor; any other type itself. */
static PlType *lane(PlType *type)
{
    return type->kind == PL_TYPE_VECTOR || pl_type_is_tensor(type) ? type->element : type;
}

TYPE_TEST(is_any_type, true)
TYPE_TEST(is_any_int, type->kind == PL_TYPE_INT)
TYPE_TEST(is_int, type->kind == PL_TYPE_INT && type->signedness == PL_SIGNLESS)
TYPE_TEST(is_float, type->kind == PL_TYPE_FLOAT)
TYPE_TEST(is_complex, type->kind == PL_TYPE_COMPLEX)
TYPE_TEST(is_function, type->kind == PL_TYPE_FUNCTION)
TYPE_TEST(is_vector, type->kind == PL_TYPE_VECTOR)
TYPE_TEST(is_ranked_tensor, type->kind == PL_TYPE_TENSOR)
TYPE_TEST(is_ranked_memref, type->kind == PL_TYPE_MEMREF)
TYPE_TEST(is_unranked_memref, type->kind == PL_TYPE_UNRANKED_MEMREF)
TYPE_TEST(is_value_like, !pl_type_is_memref(type))
TYPE_TEST(is_int_like, is_int(lane(type)) || lane(type)->kind == PL_TYPE_INDEX)
TYPE_TEST(is_fixed_int_like, is_int(lane(type)))
TYPE_TEST(is_float_like, is_float(lane(type)))
TYPE_TEST(is_bool_like, pl_type_is_int(lane(type), 1))

static PlType *element_of(PlType *type)
{
    return pl_type_scalar(type);
}

static PlType *bool_of(PlType *type)
{
    PlType *i1 = pl_int_type(type->ctx, 1);
    return pl_type_is_memref(type) ? i1 : pl_type_with_element(type, i1);
}

const PlConstraint pl_type_words[] = {
    {"any", "any type", is_any_type},
    {"int", "a signless integer", is_int},
    {"any_int", "an integer", is_any_int},
    {"float", "a float", is_float},
    {"complex", "a complex number", is_complex},
    {"function", "a function", is_function},
    {"vector", "a vector", is_vector},
    {"tensor", "a ranked tensor", is_ranked_tensor},
    {"memref", "a ranked memref", is_ranked_memref},
    {"unranked_memref", "an unranked memref", is_unranked_memref},
    {"any_memref", "a memref", pl_type_is_memref},
    {"any_tensor", "a tensor", pl_type_is_tensor},
    {"shaped", "a vector, tensor or memref", pl_type_is_shaped},
    {"like", "a scalar, vector or tensor", is_value_like},
    {"int_like", "a signless integer or index, or a vector or tensor of them", is_int_like},
    {"fixed_int_like", "a signless integer, or a vector or tensor of them", is_fixed_int_like},
    {"float_like", "a float, or a vector or tensor of them", is_float_like},
    {"bool_like", "i1, or a vector or tensor of it", is_bool_like},
    {"index", "index", .fixed = pl_index_type},
    {"element", "the element type of", .derive = element_of},
    {"bool", "i1 in the shape of", .derive = bool_of},
    {0},
};

static bool is_array_of_width(PlAttr *attr, uint32_t width)
{
    return attr->kind == PL_ATTR_DENSE_ARRAY && pl_type_is_int(attr->type, width);
}

ATTR_TEST(is_any_attr, true)
ATTR_TEST(is_unit, attr->kind == PL_ATTR_UNIT)
ATTR_TEST(is_bool, attr->kind == PL_ATTR_INT && pl_type_is_int(attr->type, 1))
ATTR_TEST(is_string, attr->kind == PL_ATTR_STRING)
ATTR_TEST(is_type, attr->kind == PL_ATTR_TYPE)
ATTR_TEST(is_array, attr->kind == PL_ATTR_ARRAY)
ATTR_TEST(is_dict, attr->kind == PL_ATTR_DICT)
ATTR_TEST(is_map, attr->kind == PL_ATTR_AFFINE_MAP)
ATTR_TEST(is_set, attr->kind == PL_ATTR_INTEGER_SET)
ATTR_TEST(is_int_attr, attr->kind == PL_ATTR_INT)
ATTR_TEST(is_float_attr, attr->kind == PL_ATTR_FLOAT)
ATTR_TEST(is_typed, attr->type && attr->kind != PL_ATTR_TYPE && attr->kind != PL_ATTR_DENSE_ARRAY)
ATTR_TEST(is_elements, attr->kind >= PL_ATTR_DENSE && attr->kind <= PL_ATTR_SPARSE)
ATTR_TEST(is_symbol, attr->kind == PL_ATTR_SYMBOL && attr->items.len == 1)
ATTR_TEST(is_nested_symbol, attr->kind == PL_ATTR_SYMBOL)
ATTR_TEST(is_function_type, attr->kind == PL_ATTR_TYPE && is_function(attr->type))
ATTR_TEST(is_bool_array, is_array_of_width(attr, 1))
ATTR_TEST(is_i32_array, is_array_of_width(attr, 32))
ATTR_TEST(is_i64_array, is_array_of_width(attr, 64))

const PlConstraint pl_attr_words[] = {
    {"any", "any attribute", .accepts_attr = is_any_attr},
    {"unit", "a unit attribute", .accepts_attr = is_unit},
    {"bool", "true or false", .accepts_attr = is_bool},
    {"string", "a string", .accepts_attr = is_string},
    {"type", "a type", .accepts_attr = is_type},
    {"array", "an array", .accepts_attr = is_array},
    {"dict", "a dictionary", .accepts_attr = is_dict},
    {"map", "an affine map", .accepts_attr = is_map},
    {"set", "an integer set", .accepts_attr = is_set},
    {"int", "an integer", .accepts_attr = is_int_attr},
    {"float", "a float", .accepts_attr = is_float_attr},
    {"typed", "a constant with a type", .accepts_attr = is_typed},
    {"elements", "an elements attribute", .accepts_attr = is_elements},
    {"symbol", "a flat symbol reference", .accepts_attr = is_symbol},
    {"nested_symbol", "a symbol reference", .accepts_attr = is_nested_symbol},
    {"function_type", "a function type", .accepts_attr = is_function_type},
    {"bool_array", "a dense array of i1", .accepts_attr = is_bool_array},
    {"i32_array", "a dense array of i32", .accepts_attr = is_i32_array},
    {"i64_array", "a dense array of i64", .accepts_attr = is_i64_array},
    {"index", "index", .fixed = pl_index_type},
    {0},
};

static bool accepts_type(const PlRule *rule, PlType *type)
{
    for (; rule; rule = rule->alternative) {
        if (rule->type ? rule->type == type
                       : rule->constraint->accepts_type(type) &&
                             (!rule->element || accepts_type(rule->element, pl_type_scalar(type))))
            return true;
    }
    return false;
}

bool pl_field_accepts_type(const PlField *field, PlType *type)
{
    return !field->rule || accepts_type(field->rule, type);
}

static bool is_enum_value(const PlEnumDef *def, PlAttr *attr)
{
    if (def->mnemonic)
        return attr->kind == PL_ATTR_ENUM && attr->enum_def == def;
    if (attr->kind != PL_ATTR_INT || !pl_type_is_int(attr->type, def->int_width))
        return false;
    int64_t unexplained = attr->value;
    for (const PlEnumCase *known = def->cases; known->name; known++) {
        if (known->value == attr->value)
            return true;
        unexplained &= ~known->value;
    }
    return def->separator && !unexplained;
}

static bool accepts_attr(const PlRule *rule, PlAttr *attr);

static bool alternative_accepts_attr(const PlRule *rule, PlAttr *attr)
{
    if (rule->enum_def)
        return is_enum_value(rule->enum_def, attr);
    if (rule->type)
        return (is_int_attr(attr) || is_float_attr(attr)) && attr->type == rule->type;
    if (!rule->constraint->accepts_attr(attr))
        return false;
    for (uint32_t i = 0; rule->element && i < attr->items.len; i++)
        if (!accepts_attr(rule->element, attr->items.data[i]))
            return false;
    return true;
}

static bool accepts_attr(const PlRule *rule, PlAttr *attr)
{
    while (rule && !alternative_accepts_attr(rule, attr))
        rule = rule->alternative;
    return rule != NULL;
}

bool pl_field_accepts_attr(const PlField *field, PlAttr *attr)
{
    return !field->rule || accepts_attr(field->rule, attr);
}

static const char *describe(const PlRule *rule, bool is_property)
{
    const char *text;
    if (rule->enum_def)
        text = pl_scratch_format("a case of %s", rule->enum_def->name);
    else if (rule->type)
        text = pl_scratch_format(is_property ? "an attribute of type %s" : "%s",
                                 pl_type_text(rule->type));
    else
        text = rule->constraint->description;
    if (rule->element)
        text =
            pl_scratch_format("%s whose element is %s", text, describe(rule->element, is_property));
    if (rule->alternative)
        text = pl_scratch_format("%s or %s", text, describe(rule->alternative, is_property));
    return text;
}

const char *pl_field_description(const PlField *field)
{
    return field->rule ? describe(field->rule, field->kind == PL_FIELD_PROPERTY) : "anything";
}
