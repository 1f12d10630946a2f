/* The llvm dialect's enums, and its attributes of the form `<key = value, ...>`. */
#include "dialect/arith/arith.h"
#include "dialect/llvm/hooks.h"

static const PlEnumCase overflow_cases[] = {
    {"none", 0}, {"nsw", PL_LLVM_NSW}, {"nuw", PL_LLVM_NUW}, {0}};

const PlEnumDef pl_llvm_icmp_predicate = {"icmp_predicate", .int_width = 64,
                                          .cases = pl_int_predicate_cases};
const PlEnumDef pl_llvm_fcmp_predicate = {
    "fcmp_predicate", .int_width = 64,
    PL_CASES({"_false", 0}, {"oeq", 1}, {"ogt", 2}, {"oge", 3}, {"olt", 4}, {"ole", 5}, {"one", 6},
             {"ord", 7}, {"ueq", 8}, {"ugt", 9}, {"uge", 10}, {"ult", 11}, {"ule", 12}, {"une", 13},
             {"uno", 14}, {"_true", 15})};
const PlEnumDef pl_llvm_fastmath = {
    "fastmath", "llvm", "fastmath", .separator = ", ",
    PL_CASES({"none", 0}, {"nnan", PL_LLVM_NNAN}, {"ninf", PL_LLVM_NINF}, {"nsz", PL_LLVM_NSZ},
             {"arcp", PL_LLVM_ARCP}, {"contract", PL_LLVM_CONTRACT}, {"afn", PL_LLVM_AFN},
             {"reassoc", PL_LLVM_REASSOC}, {"fast", PL_LLVM_FAST})};
const PlEnumDef pl_llvm_overflow = {"overflow", .int_width = 32, .separator = ", ",
                                    .cases = overflow_cases};
const PlEnumDef pl_llvm_no_wrap = {"no_wrap", .int_width = 32, .separator = "|",
                                   PL_CASES({"none", 0}, {"inbounds", PL_GEP_INBOUNDS},
                                            {"nusw", PL_GEP_NUSW}, {"nuw", PL_GEP_NUW})};
const PlEnumDef pl_llvm_ordering = {"ordering", .int_width = 64,
                                    PL_CASES({"not_atomic", 0}, {"unordered", 1}, {"monotonic", 2},
                                             {"acquire", 4}, {"release", 5}, {"acq_rel", 6},
                                             {"seq_cst", 7})};
const PlEnumDef pl_llvm_atomic_op = {
    "atomic_op", .int_width = 64,
    PL_CASES({"xchg", 0}, {"add", 1}, {"sub", 2}, {"_and", 3}, {"nand", 4}, {"_or", 5}, {"_xor", 6},
             {"max", 7}, {"min", 8}, {"umax", 9}, {"umin", 10}, {"fadd", 11}, {"fsub", 12},
             {"fmax", 13}, {"fmin", 14}, {"uinc_wrap", 15}, {"udec_wrap", 16}, {"usub_cond", 17},
             {"usub_sat", 18}, {"fmaximum", 19}, {"fminimum", 20})};
const PlEnumDef pl_llvm_linkage = {"linkage", "llvm", "linkage",
                                   PL_CASES({"external", 0}, {"available_externally", 1},
                                            {"linkonce", 2}, {"linkonce_odr", 3}, {"weak", 4},
                                            {"weak_odr", 5}, {"appending", 6}, {"internal", 7},
                                            {"private", 8}, {"extern_weak", 9}, {"common", 10})};
const PlEnumDef pl_llvm_visibility = {"visibility", .int_width = 64,
                                      PL_CASES({"default", 0}, {"hidden", 1}, {"protected", 2})};
const PlEnumDef pl_llvm_unnamed_addr = {
    "unnamed_addr", .int_width = 64,
    PL_CASES({"none", 0}, {"local_unnamed_addr", 1}, {"unnamed_addr", 2})};
/* The conventions that both targets have, with LLVM's numbers. */
const PlEnumDef pl_llvm_cconv = {"cconv", "llvm", "cconv",
                                 PL_CASES({"ccc", 0}, {"fastcc", 8}, {"coldcc", 9},
                                          {"preserve_mostcc", 14}, {"preserve_allcc", 15},
                                          {"tailcc", 18})};
const PlEnumDef pl_llvm_tail_call = {
    "tail_call", "llvm", "tailcallkind",
    PL_CASES({"none", 0}, {"tail", 1}, {"musttail", 2}, {"notail", 3})};
static const PlEnumDef asm_dialect = {"asm_dialect", .int_width = 64,
                                      PL_CASES({"att", 0}, {"intel", 1})};
static const PlEnumDef rounding = {"rounding", .int_width = 64,
                                   PL_CASES({"towardzero", 0}, {"tonearest", PL_LLVM_TO_NEAREST},
                                            {"upward", 2}, {"downward", 3}, {"tonearestaway", 4},
                                            {"dynamic", PL_LLVM_CURRENT_ROUNDING})};
static const PlEnumDef exceptions = {"exceptions", .int_width = 64,
                                     PL_CASES({"ignore", 0}, {"maytrap", 1}, {"strict", 2})};
static const PlEnumDef overflow_attr = {"overflow_attr", "llvm", "overflow", .separator = ", ",
                                        .cases = overflow_cases};

const PlEnumDef *const pl_llvm_enums[] = {&pl_llvm_icmp_predicate,
                                          &pl_llvm_fcmp_predicate,
                                          &pl_llvm_fastmath,
                                          &pl_llvm_overflow,
                                          &pl_llvm_no_wrap,
                                          &pl_llvm_ordering,
                                          &pl_llvm_atomic_op,
                                          &pl_llvm_linkage,
                                          &pl_llvm_visibility,
                                          &pl_llvm_unnamed_addr,
                                          &pl_llvm_cconv,
                                          &pl_llvm_tail_call,
                                          &asm_dialect,
                                          &rounding,
                                          &exceptions,
                                          &overflow_attr,
                                          NULL};

/* Records */

static const PlLlvmRecord vectorize, interleave, unroll, unroll_and_jam, licm, distribute, pipeline,
    peeled, unswitch;

static PlAttr *parse_record(PlParser *parser, const PlLlvmRecord *record, bool is_outermost);

static PlStatus parse_entry(PlParser *parser, const PlLlvmEntry *entry, bool is_outermost,
                            PlAttr **value)
{
    PlLoc loc = pl_parser_loc(parser);
    if (entry->kind == PL_ENTRY_WORD) {
        PlStr word;
        PL_TRY(pl_parse_keyword(parser, &word));
        *value = pl_string_attr(pl_parser_context(parser), word);
        return PL_OK;
    }
    if (entry->kind == PL_ENTRY_RECORD && is_outermost && pl_parser_at(parser, "<")) {
        *value = parse_record(parser, entry->record, false);
        return *value ? PL_OK : PL_FAILED;
    }
    PL_TRY(pl_parse_attr(parser, NULL, value));
    bool is_int = (*value)->kind == PL_ATTR_INT;
    if ((entry->kind == PL_ENTRY_RECORD && (*value)->def != &entry->record->def) ||
        (entry->kind == PL_ENTRY_INT && !is_int) ||
        (entry->kind == PL_ENTRY_BOOL && !(is_int && (*value)->type->width == 1)))
        return pl_parser_error_at(parser, loc, "'%s' cannot have this kind of value", entry->key);
    return PL_OK;
}

static PlStatus parse_entries(PlParser *parser, const PlLlvmRecord *record, bool is_outermost,
                              PlAttrs values)
{
    PL_TRY(pl_parse(parser, "<"));
    if (pl_accept(parser, ">"))
        return PL_OK;
    do {
        uint32_t at = 0;
        while (at < values.len && !pl_parser_at(parser, record->entries[at].key))
            at++;
        if (at == values.len || values.data[at])
            return pl_parser_error(parser, "expected a key of #llvm.%s that is not yet given",
                                   record->def.mnemonic);
        PL_TRY(pl_parse(parser, record->entries[at].key));
        PL_TRY(pl_parse(parser, "="));
        PL_TRY(parse_entry(parser, &record->entries[at], is_outermost, &values.data[at]));
    } while (pl_accept(parser, ","));
    return pl_parse(parser, ">");
}

static PlAttr *parse_record(PlParser *parser, const PlLlvmRecord *record, bool is_outermost)
{
    uint32_t count = 0;
    while (record->entries[count].key)
        count++;
    PlAttrs values = PL_ZEROS(PlAttrs, count);
    if (parse_entries(parser, record, is_outermost, values) != PL_OK)
        return NULL;

    struct PlAttrStorage fields = {.kind = PL_ATTR_DIALECT, .def = &record->def};
    PL_EACH (i, values) {
        if (!values.data[i])
            continue;
        PL_PUSH(fields.ints, i);
        PL_PUSH(fields.items, values.data[i]);
    }
    return pl_attr_get(pl_parser_context(parser), &fields);
}

static void print_record(PlPrinter *printer, PlAttr *attr)
{
    pl_print(printer, "<");
    PL_EACH (i, attr->items) {
        const PlLlvmEntry *entry = pl_llvm_record_entry(attr, i);
        pl_print(printer, i ? ", " : "");
        pl_print(printer, entry->key);
        pl_print(printer, " = ");
        if (entry->kind == PL_ENTRY_WORD)
            pl_print(printer, attr->items.data[i]->text.data);
        else
            pl_print_attr(printer, attr->items.data[i]);
    }
    pl_print(printer, ">");
}

#define RECORD(storage, name, mnemonic, alias_name, ...)                                           \
    static PlAttr *parse_##name(PlParser *parser)                                                  \
    {                                                                                              \
        return parse_record(parser, &name, true);                                                  \
    }                                                                                              \
    storage const PlLlvmRecord name = {{"llvm", mnemonic, .alias = alias_name,                     \
                                        .parse_attr = parse_##name, .print_attr = print_record},   \
                                       (const PlLlvmEntry[]){__VA_ARGS__, {0}}}
#define LOOP_PART(name, ...) RECORD(static, name, "loop_" #name, "loop_" #name, __VA_ARGS__)
#define PART(key, record) {key, PL_ENTRY_RECORD, NULL, &(record)}
#define FLAG(key, metadata) {key, PL_ENTRY_BOOL, "llvm.loop." metadata, .form = PL_HINT_IF_TRUE}
#define SWITCH(key, metadata) {key, PL_ENTRY_BOOL, "llvm.loop." metadata}
#define ENABLES(metadata) {"disable", PL_ENTRY_BOOL, "llvm.loop." metadata, .form = PL_HINT_NEGATED}
#define NUMBER(key, metadata) {key, PL_ENTRY_INT, "llvm.loop." metadata}
#define FOLLOWUP(key) PART("followup" key, pl_llvm_loop_annotation)
#define WORD(key) {key, PL_ENTRY_WORD}

LOOP_PART(vectorize, ENABLES("vectorize.enable"),
          SWITCH("predicateEnable", "vectorize.predicate.enable"),
          SWITCH("scalableEnable", "vectorize.scalable.enable"), NUMBER("width", "vectorize.width"),
          FOLLOWUP("Vectorized"), FOLLOWUP("Epilogue"), FOLLOWUP("All"));
LOOP_PART(interleave, NUMBER("count", "interleave.count"));
LOOP_PART(unroll, FLAG("disable", "unroll.disable"), NUMBER("count", "unroll.count"),
          FLAG("runtimeDisable", "unroll.runtime.disable"), FLAG("full", "unroll.full"),
          FOLLOWUP("Unrolled"), FOLLOWUP("Remainder"), FOLLOWUP("All"));
LOOP_PART(unroll_and_jam, FLAG("disable", "unroll_and_jam.disable"),
          NUMBER("count", "unroll_and_jam.count"), FOLLOWUP("Outer"), FOLLOWUP("Inner"),
          FOLLOWUP("RemainderOuter"), FOLLOWUP("RemainderInner"), FOLLOWUP("All"));
LOOP_PART(licm, {"disable", PL_ENTRY_BOOL, "llvm.licm.disable", .form = PL_HINT_IF_TRUE},
          FLAG("versioningDisable", "licm_versioning.disable"));
LOOP_PART(distribute, ENABLES("distribute.enable"), FOLLOWUP("Coincident"), FOLLOWUP("Sequential"),
          FOLLOWUP("Fallback"), FOLLOWUP("All"));
LOOP_PART(pipeline, SWITCH("disable", "pipeline.disable"),
          NUMBER("initiationinterval", "pipeline.initiationinterval"));
LOOP_PART(peeled, NUMBER("count", "peeled.count"));
LOOP_PART(unswitch, FLAG("partialDisable", "unswitch.partial.disable"));
RECORD(, pl_llvm_loop_annotation, "loop_annotation", "loop_annotation",
       FLAG("disableNonforced", "disable_nonforced"), PART("vectorize", vectorize),
       PART("interleave", interleave), PART("unroll", unroll), PART("unrollAndJam", unroll_and_jam),
       PART("licm", licm), PART("distribute", distribute), PART("pipeline", pipeline),
       PART("peeled", peeled), PART("unswitch", unswitch), FLAG("mustProgress", "mustprogress"),
       FLAG("isVectorized", "isvectorized"));

static const PlLlvmRecord memory_effects;

RECORD(static, memory_effects, "memory_effects", NULL, WORD("other"), WORD("argMem"),
       WORD("inaccessibleMem"), WORD("errnoMem"), WORD("targetMem0"), WORD("targetMem1"));
RECORD(, pl_llvm_vscale_range, "vscale_range", NULL, {"minRange", PL_ENTRY_INT},
       {"maxRange", PL_ENTRY_INT});

const PlParamDef *const pl_llvm_params[] = {&pl_llvm_ptr_def,
                                            &pl_llvm_struct_def,
                                            &pl_llvm_array_def,
                                            &pl_llvm_func_def,
                                            &pl_llvm_void_def,
                                            &pl_llvm_loop_annotation.def,
                                            &vectorize.def,
                                            &interleave.def,
                                            &unroll.def,
                                            &unroll_and_jam.def,
                                            &licm.def,
                                            &distribute.def,
                                            &pipeline.def,
                                            &peeled.def,
                                            &unswitch.def,
                                            &memory_effects.def,
                                            &pl_llvm_vscale_range.def,
                                            NULL};
