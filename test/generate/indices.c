/* Index expressions: their ranges, the search for one in bounds, and their spellings. */
#include "generator.h"

#include <inttypes.h>

static const Variable size_symbol = {"%n", .role = SYMBOL};

Index fixed_index(Size size)
{
    return (Index){.offset = size};
}

Index variable_index(const Variable *variable, int64_t offset)
{
    return (Index){{{variable, 1}}, {0, offset}};
}

static Size add_multiple(Size sum, Size size, int64_t factor)
{
    return (Size){sum.n + size.n * factor, sum.c + size.c * factor};
}

/* Only an index that is never negative has a divisor. */
Range index_range(Index index)
{
    if (index.modulus)
        return (Range){.most = {0, index.modulus - 1}};
    Range sum = {index.offset, index.offset};
    for (size_t i = 0; i < PL_COUNT(index.terms) && index.terms[i].variable; i++) {
        Range range = index.terms[i].variable->range;
        int64_t factor = index.terms[i].factor;
        sum.least = add_multiple(sum.least, factor > 0 ? range.least : range.most, factor);
        sum.most = add_multiple(sum.most, factor > 0 ? range.most : range.least, factor);
    }
    if (index.divisor)
        return (Range){.most = sum.most.n ? sum.most : (Size){0, sum.most.c / index.divisor}};
    return sum;
}

static bool is_at_most(const Scope *scope, Size a, Size b)
{
    return b.n >= a.n && (b.n - a.n) * scope->least_n + b.c - a.c >= 0;
}

static bool is_natural(const Scope *scope, Index index)
{
    return is_at_most(scope, (Size){0}, index_range(index).least);
}

static bool fits(const Scope *scope, Index index, Size size)
{
    size.c--;
    return is_natural(scope, index) && is_at_most(scope, index_range(index).most, size);
}

bool are_affine(Indices indices)
{
    PL_EACH (i, indices)
        for (size_t j = 0; j < PL_COUNT(indices.data[i].terms); j++) {
            const Variable *variable = indices.data[i].terms[j].variable;
            if (variable && variable->role == NOT_AFFINE)
                return false;
        }
    return true;
}

static const Variable *any_variable(Scope *scope)
{
    return scope->loops.len && chance(scope, 88) ? PICK(scope, scope->loops)
                                                 : PICK(scope, scope->other_variables);
}

Index any_index(Scope *scope)
{
    Index index = variable_index(any_variable(scope), 0);
    if (chance(scope, 30))
        index.terms[0].factor = ONE_OF(scope, int64_t, 2, 2, 3, -1);
    if (chance(scope, 40)) {
        index.terms[1].variable = any_variable(scope);
        index.terms[1].factor = ONE_OF(scope, int64_t, 1, 1, -1);
    }
    if (chance(scope, 50))
        index.offset.c = between(scope, -3, 3);
    if (chance(scope, 15))
        index.modulus = between(scope, 2, 5);
    else if (chance(scope, 20) && is_natural(scope, index))
        index.divisor = between(scope, 2, 4);
    return index;
}

static Index propose_subscript(Scope *scope, Size size, const Variable *natural)
{
    int64_t kind = between(scope, 0, 99);
    if (!natural || kind < 5)
        return fixed_index((Size){0, between(scope, 0, size.n ? 1 : size.c - 1)});
    if (kind < 14)
        return any_index(scope);
    if (kind < 18)
        return (Index){{{natural, -1}}, {size.n, size.c - 1}};
    return variable_index(natural, kind < 45 ? ONE_OF(scope, int64_t, -2, -1, -1, 1, 1, 2) : 0);
}

bool find_subscript(Scope *scope, Size size, const Variable *natural, Index *found)
{
    for (int attempt = 0; attempt < 4; attempt++) {
        *found = propose_subscript(scope, size, natural);
        if (fits(scope, *found, size))
            return true;
    }
    *found = (Index){0};
    if (natural && !size.n) {
        *found = variable_index(natural, 0);
        found->modulus = size.c;
    }
    return fits(scope, *found, size);
}

static const char *index_constant(Scope *scope, int64_t number)
{
    return emit_op(scope, "arith.constant %" PRId64 " : index", number);
}

static const char *index_op(Scope *scope, const char *op, const char *a, const char *b)
{
    return emit_op(scope, "arith.%s %s, %s : index", op, a, b);
}

/* `sum` may be NULL. */
static const char *add_term(Scope *scope, const char *sum, const char *term, int64_t factor)
{
    if (sum && factor == -1)
        return index_op(scope, "subi", sum, term);
    if (factor != 1)
        term = index_op(scope, "muli", term, index_constant(scope, factor));
    return sum ? index_op(scope, "addi", sum, term) : term;
}

const char *index_value(Scope *scope, Index index)
{
    Indices alone = {&index, 1};
    if (index.terms[0].variable && are_affine(alone) && prefers_affine(scope))
        return emit_op(scope, "affine.apply %s", affine_map(alone));
    const char *sum = index.offset.n ? add_term(scope, NULL, "%n", index.offset.n) : NULL;
    for (size_t i = 0; i < PL_COUNT(index.terms) && index.terms[i].variable; i++)
        sum = add_term(scope, sum, index.terms[i].variable->name, index.terms[i].factor);
    if (index.offset.c || !sum)
        sum = add_term(scope, sum, index_constant(scope, index.offset.c), 1);
    if (index.modulus)
        return index_op(scope, "remui", sum, index_constant(scope, index.modulus));
    return index.divisor ? index_op(scope, "divsi", sum, index_constant(scope, index.divisor))
                         : sum;
}

const char *index_values(Scope *scope, Indices indices)
{
    Words names = {0};
    PL_EACH (i, indices)
        PL_PUSH(names, index_value(scope, indices.data[i]));
    return join(names, ", ");
}

/* The operands of a map or a set, and its names for them. */
typedef struct Operands {
    Words values[SYMBOL + 1], names[SYMBOL + 1];
} Operands;

/* `operands` is NULL in a subscript, which names the values themselves. */
static const char *variable_text(const Variable *variable, Operands *operands)
{
    Role role = variable->role;
    if (!operands)
        return role == SYMBOL ? FORMAT("symbol(%s)", variable->name) : variable->name;
    PL_EACH (i, operands->values[role])
        if (operands->values[role].data[i] == variable->name)
            return operands->names[role].data[i];
    const char *name = FORMAT("%c%u", role == SYMBOL ? 's' : 'd', operands->names[role].len);
    PL_PUSH(operands->values[role], variable->name);
    PL_PUSH(operands->names[role], name);
    return name;
}

static const char *index_text(Index index, Operands *operands)
{
    Words terms = {0};
    for (size_t i = 0; i < PL_COUNT(index.terms) && index.terms[i].variable; i++) {
        const char *name = variable_text(index.terms[i].variable, operands);
        int64_t factor = index.terms[i].factor;
        PL_PUSH(terms, factor == 1 ? name : FORMAT("%s * %" PRId64, name, factor));
    }
    if (index.offset.n)
        PL_PUSH(terms, variable_text(&size_symbol, operands));
    if (index.offset.c || !terms.len)
        PL_PUSH(terms, FORMAT("%" PRId64, index.offset.c));
    const char *sum = join(terms, " + ");
    if (index.modulus)
        return FORMAT("(%s) mod %" PRId64, sum, index.modulus);
    return index.divisor ? FORMAT("(%s) floordiv %" PRId64, sum, index.divisor) : sum;
}

static const char *indices_text(Indices indices, Operands *operands, const char *suffix)
{
    Words texts = {0};
    PL_EACH (i, indices)
        PL_PUSH(texts, FORMAT("%s%s", index_text(indices.data[i], operands), suffix));
    return join(texts, ", ");
}

const char *affine_subscripts(Indices indices)
{
    return indices_text(indices, NULL, "");
}

static const char *applied_text(const char *kind, const char *arrow, Indices indices,
                                const char *suffix)
{
    Operands operands = {0};
    const char *results = indices_text(indices, &operands, suffix);
    return FORMAT("affine_%s<(%s)[%s] %s (%s)>(%s)[%s]", kind,
                  join(operands.names[DIMENSION], ", "), join(operands.names[SYMBOL], ", "), arrow,
                  results, join(operands.values[DIMENSION], ", "),
                  join(operands.values[SYMBOL], ", "));
}

const char *affine_map(Indices indices)
{
    return applied_text("map", "->", indices, "");
}

const char *affine_set(Indices indices, const char *relation)
{
    return applied_text("set", ":", indices, relation);
}

const Variable *variable_from(Scope *scope, Value value, int64_t limit, Role role)
{
    const char *index =
        emit_op(scope, "arith.index_castui %s : %s to index", value.name, type_name(value.type));
    const char *name = index_op(scope, "remui", index, index_constant(scope, limit));
    return KEEP(Variable, name, {.most = {0, limit - 1}}, role);
}
