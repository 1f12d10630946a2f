/* The names of values and blocks.
 *
 * A region is named as a whole before any region inside it. In the custom form, regions side by
 * side then start from the same counters, so each is named only when its op is printed. */
#include "text/print.h"

#include "support/hash.h"

#include <ctype.h>

/* A hash set in scratch memory, so that it ends with the names in it. */
typedef struct PlNameSet {
    const struct PlNameSet *outer;
    const PlNameScope *owner;
    struct TakenName {
        PlStr text;
        uint64_t hash;
    } *slots;
    uint32_t len, cap;
} PlNameSet;

typedef struct TakenName TakenName;

enum { MAX_DIGITS = 10, SHORT_NAME = 16 };

PlNames *pl_names_create(const PlStore *store)
{
    PlNames *names = PL_SCRATCH(PlNames, 1);
    names->limits = pl_store_limits(store);
    names->values = PL_SCRATCH(PlValueName, names->limits.values);
    names->blocks = PL_SCRATCH(uint32_t, names->limits.blocks);
    return names;
}

/* The slot that has `name`, or the empty one where it belongs. */
static TakenName *find_slot(const PlNameSet *set, TakenName name)
{
    for (uint64_t at = name.hash;; at++) {
        TakenName *slot = &set->slots[at & (set->cap - 1)];
        if (!slot->text.data || (slot->hash == name.hash && pl_str_eq(slot->text, name.text)))
            return slot;
    }
}

static void grow_set(PlNameSet *set)
{
    PlNameSet old = *set;
    set->cap = PL_MAX(16, old.cap * 4);
    set->slots = PL_SCRATCH(TakenName, set->cap);
    for (uint32_t i = 0; i < old.cap; i++)
        if (old.slots[i].text.data)
            *find_slot(set, old.slots[i]) = old.slots[i];
}

/* Returns false if `text` is in use already. */
static bool take_name(PlNameScope *scope, PlStr text)
{
    TakenName name = {text, pl_hash_bytes(0, text.data, text.len)};
    for (const PlNameSet *set = scope->taken; set; set = set->outer)
        if (find_slot(set, name)->text.data)
            return false;
    if (!scope->taken || scope->taken->owner != scope) {
        PlNameSet *own = PL_SCRATCH(PlNameSet, 1);
        *own = (PlNameSet){.outer = scope->taken, .owner = scope};
        scope->taken = own;
    }
    if (2 * scope->taken->len++ >= scope->taken->cap)
        grow_set(scope->taken);
    *find_slot(scope->taken, name) = name;
    return true;
}

/* Returns the end of the digits. */
static char *write_decimal(char *at, uint32_t number)
{
    char *end = at + 1;
    for (uint32_t rest = number; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit != at; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

/* Every name has SHORT_NAME bytes at least, so that a short one is copied with no call. */
static inline PlStr numbered_name(PlStr prefix, uint32_t number)
{
    char *text = pl_arena_alloc(pl_scratch(), PL_MAX(SHORT_NAME, prefix.len + MAX_DIGITS));
    memcpy(text, prefix.data, prefix.len);
    return pl_str_of(text, (size_t)(write_decimal(text + prefix.len, number) - text));
}

/* Spells `hint` as an identifier that no numbered name can equal. Returns the end. */
static char *write_identifier(char *at, PlStr hint)
{
    size_t number_at = hint.len > 3 && pl_str_starts_with(hint, "arg") ? 3 : 0;
    if (isdigit((unsigned char)hint.data[number_at]))
        *at++ = '_';
    for (size_t i = 0; i < hint.len; i++) {
        unsigned char c = (unsigned char)hint.data[i];
        if ((c < 0x80 && isalnum(c)) || c == '_' || c == '-' || c == '.' || c == '$') {
            *at++ = (char)c;
        } else if (c == ' ') {
            *at++ = '_';
        } else {
            *at++ = "0123456789ABCDEF"[c >> 4];
            *at++ = "0123456789ABCDEF"[c & 15];
        }
    }
    return at;
}

static PlStr unique_name(PlNameScope *scope, PlStr hint)
{
    if (!hint.len)
        return numbered_name(pl_str("%"), scope->next_value++);
    char *text = pl_arena_alloc(pl_scratch(), 2 * hint.len + SHORT_NAME);
    text[0] = '%';
    char *stem_end = write_identifier(text + 1, hint), *end = stem_end;
    while (!take_name(scope, pl_str_of(text, (size_t)(end - text)))) {
        *stem_end = '_';
        end = write_decimal(stem_end + 1, scope->next_suffix++);
    }
    return pl_str_of(text, (size_t)(end - text));
}

static void set_name(const PlNames *names, const PlValue *value, PlStr text, uint32_t group_size)
{
    names->values[value->id] = (PlValueName){value, text.data, (uint32_t)text.len, group_size};
}

static void name_group(const PlNames *names, const PlOp *op, uint32_t start, uint32_t end,
                       PlStr name)
{
    if (end - start == 1) {
        set_name(names, pl_op_result(op, start), name, 1);
        return;
    }
    PlStr prefix = pl_str(pl_scratch_format("%.*s#", PL_FMT(name)));
    for (uint32_t i = start; i < end; i++)
        set_name(names, pl_op_result(op, i), numbered_name(prefix, i - start),
                 i == start ? end - start : 0);
}

/* What each result would be called. One with no hint belongs to the group before it. */
static PlStr *result_hints(const PlOp *op)
{
    const PlOpDef *def = op->info->def;
    PlStr *hints = PL_SCRATCH(PlStr, op->num_results);
    if (def->name_result) {
        PL_AUTO_BUF PlBuf hint = {0};
        for (uint32_t i = 0; i < op->num_results; i++, hint.len = 0) {
            def->name_result(op, i, &hint);
            if (hint.len)
                hints[i] = pl_str_of(pl_scratch_cstr(pl_buf_str(&hint)), hint.len);
        }
        return hints;
    }
    PlStr rest = pl_str(def->result_names);
    PlFields fields = op->info->fields[PL_FIELD_RESULT];
    PL_EACH (i, fields) {
        PlStr hint = pl_str_split(&rest, ',');
        PlSpan span = pl_op_field_span(op, &fields.data[i]);
        if (span.len)
            hints[span.start] = hint;
    }
    return hints;
}

void pl_name_results(const PlNames *names, PlNameScope *scope, const PlOp *op, bool generic)
{
    uint32_t count = op->num_results;
    if (!count)
        return;
    if (generic || (!op->info->def->result_names && !op->info->def->name_result)) {
        name_group(names, op, 0, count, numbered_name(pl_str("%"), scope->next_value++));
        return;
    }
    const PlStr *hints = result_hints(op);
    for (uint32_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && !hints[end].len)
            end++;
        name_group(names, op, start, end, unique_name(scope, hints[start]));
    }
}

static PlStr argument_name(PlNameScope *scope, const PlBlock *block, uint32_t index, bool generic)
{
    const PlOp *op = pl_block_parent(block);
    if (block->prev)
        return numbered_name(pl_str("%"), scope->next_value++);
    if (!generic && op && op->info->def->name_argument)
        return unique_name(scope, pl_str(op->info->def->name_argument(op, index)));
    return numbered_name(pl_str("%arg"), scope->next_argument++);
}

static void name_contents(const PlNames *names, PlNameScope *scope, const PlRegion *region,
                          bool generic)
{
    uint32_t number = 0;
    PL_EACH_BLOCK (block, region) {
        PL_EACH (i, block->args)
            set_name(names, pl_block_arg(block, i), argument_name(scope, block, i, generic), 1);
        names->blocks[block->id] = number++;
        PL_EACH_OP (op, block)
            pl_name_results(names, scope, op, generic);
    }
}

PlNameScope pl_name_region(const PlNames *names, const PlNameScope *outer, const PlRegion *region)
{
    PlNameScope scope = *outer;
    name_contents(names, &scope, region, false);
    if (scope.taken != outer->taken)
        scope.taken->owner = NULL;
    return scope;
}

/* MLIR numbers the last region first, and existing tests depend on it. */
void pl_name_generically(PlPrintJob *job, const PlNames *names, PlNameScope *scope, const PlOp *op)
{
    if (op->num_regions && pl_op_has(op, PL_ISOLATED)) {
        names = pl_names_create(pl_op_region(op, 0)->store);
        pl_map_set(&job->generic_names, pl_op_region(op, 0)->store, names);
    }
    for (uint32_t i = op->num_regions; i--;) {
        const PlRegion *region = pl_op_region(op, i);
        name_contents(names, scope, region, true);
        for (const PlBlock *block = region->last; block; block = block->prev)
            for (const PlOp *nested = block->last; nested; nested = nested->prev)
                pl_name_generically(job, names, scope, nested);
    }
}

static inline void put_name(PlPrinter *printer, const char *text, uint32_t len)
{
    char *at = pl_printer_room(printer, len + SHORT_NAME);
    if (len <= SHORT_NAME)
        memcpy(at, text, SHORT_NAME);
    else
        memcpy(at, text, len);
    printer->buf.len += len;
}

void pl_print_value(PlPrinter *printer, const PlValue *value)
{
    if (printer->is_survey)
        return;
    for (const PlNames *names = printer->names; value && names; names = names->outer) {
        if (value->id < names->limits.values && names->values[value->id].value == value) {
            put_name(printer, names->values[value->id].text, names->values[value->id].len);
            return;
        }
    }
    pl_put(printer, "<<value from elsewhere>>");
}

void pl_print_result_names(PlPrinter *printer, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_results;) {
        const PlValueName *name = &printer->names->values[pl_op_result(op, i)->id];
        put_name(printer, name->text, name->len);
        if (name->group_size > 1) {
            printer->buf.len -= strlen("#0");
            pl_put(printer, ":");
            pl_print_int(printer, name->group_size);
        }
        i += name->group_size;
        if (i < op->num_results)
            pl_put(printer, ", ");
        else
            pl_put(printer, " = ");
    }
}

uint32_t pl_block_number(const PlPrinter *printer, const PlBlock *block)
{
    if (printer->is_survey || !block || block->id >= printer->names->limits.blocks)
        return 0;
    return printer->names->blocks[block->id];
}
