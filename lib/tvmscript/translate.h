/* Translating TVMScript into IR: what the files of this folder share.
 *
 * A dtype is a scalar or 1-D vector type. Unsigned ones are `uiN`, and values have the signless
 * type that pl_tvm_ir_type() gives. */
#pragma once

#include "dialect/arith/arith.h"
#include "dialect/memref/layout.h"
#include "dialect/tir/tir.h"
#include "tvmscript/python.h"

enum { MAX_LANES = 4096, MAX_TUPLE = 1 << 12 };

/* What an expression stands for. Each kind's comment names the fields that it uses. */
typedef enum TermKind {
    TERM_NONE,
    /* integer; real. With no dtype these are Python's own numbers. */
    TERM_INT,
    TERM_FLOAT,
    /* value, dtype. */
    TERM_VALUE,
    /* value, a memref of rank 0; dtype. */
    TERM_VARIABLE,
    /* symbol, dtype. */
    TERM_SYMBOL,
    /* text. */
    TERM_STRING,
    /* items. A slice or a range has start, stop and step; `text` is a range's loop kind. */
    TERM_TUPLE,
    TERM_SLICE,
    TERM_RANGE,
    /* buffer. */
    TERM_BUFFER,
    /* buffer, items: subscripted, and not loaded yet. */
    TERM_ELEMENT,
    /* pointer. */
    TERM_POINTER,
    /* value: a parameter that is not matched to a buffer. */
    TERM_HANDLE,
    /* text: something imported, such as "T.axis.remap", where T is any name of TVM's builder. */
    TERM_PATH,
    /* text: the name of a class of functions. */
    TERM_MODULE,
    /* text: a function of the module. */
    TERM_FUNCTION,
    /* node: a definition. */
    TERM_MACRO,
    /* What only running the file would tell. */
    TERM_UNKNOWN,
} TermKind;

typedef PL_LIST(struct Term) Terms;

typedef struct Term {
    TermKind kind;
    /* Of a path: it came from `tir`, not `tirx`. Of an integer with no dtype: True or False. */
    bool is_old, is_bool;
    PlType *dtype;
    union {
        Integer integer;
        double real;
        PlStr text;
        PlValue *value;
        struct Symbol *symbol;
        const struct Buffer *buffer;
        const struct Pointer *pointer;
        const Node *node;
    };
    Terms items;
} Term;

/* A size that a buffer will give, such as `n = T.int32()`. */
typedef struct Symbol {
    PlStr name;
    /* The other fields hold within this function. */
    const struct Function *function;
    PlValue *value;
    bool is_bound;
    PlLoc first_use;
} Symbol;

typedef struct Pointer {
    /* Any view of the memory. `offset` counts its elements from the start of that memory. */
    PlValue *memref;
    PlMixed offset;
} Pointer;

typedef struct Buffer {
    PlValue *memref;
    PlType *dtype;
    Terms shape;
    /* In scalars, with the lanes as a last dimension. The offset is from the memory's start. */
    PlLayout layout;
    Pointer data;
} Buffer;

static inline Pointer start_of(const Buffer *buffer)
{
    return (Pointer){buffer->data.memref, buffer->layout.offset};
}

typedef struct Variable {
    PlStr name;
    PlValue *slot;
} Variable;

typedef struct Function {
    const Node *def;
    bool is_private, is_old;
    PlOp *op;
    /* The dtypes of the result, if any, and of each parameter or its elements. */
    PlType *result;
    PlTypes parameters;
    bool has_buffers_apart;
    PL_LIST(Symbol *) symbols;
    /* Those that start with a value. */
    PL_LIST(Variable) variables;
    /* Made when needed: the Jump that is under way, and the result. */
    PlValue *jump, *result_slot;
} Function;

/* A call, which gets its operands once all functions have their types. */
typedef struct Call {
    PlOp *op;
    Terms arguments;
    PlType *result;
    /* An unknown callee takes pointers as C does, not as memrefs. */
    bool is_c;
} Call;

typedef enum Jump { JUMP_NONE, JUMP_CONTINUE, JUMP_BREAK, JUMP_RETURN } Jump;

typedef struct Binding {
    PlAttr *name;
    Term term;
    uint32_t position;
    struct Binding *shadowed;
} Binding;

typedef struct Translator {
    Reader reader;
    PlContext *ctx;
    PlModule *module;
    /* Has no block outside functions. */
    PlBuilder builder;
    /* From a string attribute to its Binding, and to its Function. */
    PlMap names, functions;
    PL_LIST(Binding *) bindings;
    /* The bindings from `first_local` up to `first_visible` are hidden from a running macro. */
    uint32_t first_local, first_visible;
    PL_LIST(Call) calls;
    /* Its keys are the results of unsigned arithmetic, which may wrap wherever it is used. */
    PlMap wrapping;
    uint32_t macro_calls, constants;

    Function *function;
    /* The innermost block, if the statement is directly in it. */
    struct Block *block;
    uint32_t loops;
    /* A bit for each Jump that the statements so far may have started. */
    unsigned jumps;
    /* What the open scopes must free. */
    PlValues allocations;
} Translator;

/* The arguments of a call of one of TVM's functions. */
typedef struct Arguments {
    const Node *call;
    PlStr callee;
    /* The `data` of the function's row. */
    uint32_t data;
    /* Empty for a function that evaluates its own. */
    Terms positional, keywords;
    PlStrs names;
} Arguments;

typedef struct Builtin {
    /* One or more, with bars between. */
    const char *names;
    Term (*call)(Translator *t, const Arguments *args);
    uint32_t data;
    bool is_lazy;
} Builtin;

/* Each ends with a nameless row. */
extern const Builtin pl_tvm_number_builtins[], pl_tvm_buffer_builtins[], pl_tvm_access_builtins[],
    pl_tvm_statement_builtins[], pl_tvm_block_builtins[], pl_tvm_call_builtins[];

/* Fails at the expression or statement that is being translated. */
#define FAIL(t, ...) pl_py_fail(&(t)->reader, (t)->builder.loc, __VA_ARGS__)
#define TERMS(...) PL_LITERAL(Terms, Term, __VA_ARGS__)

static inline Terms arguments_after(const Arguments *args, uint32_t count)
{
    return PL_SLICE(args->positional, count, PL_MAX(args->positional.len, count) - count);
}

static inline Term int_term(Integer integer)
{
    return (Term){TERM_INT, .integer = integer};
}

static inline Term value_term(PlValue *value, PlType *dtype)
{
    return (Term){TERM_VALUE, .dtype = dtype, .value = value};
}

static inline bool is_number(Term term)
{
    return term.kind >= TERM_INT && term.kind <= TERM_SYMBOL;
}

static inline bool is_literal(Term term)
{
    return is_number(term) && !term.dtype;
}

static inline bool is_path(Term term, const char *choices)
{
    return term.kind == TERM_PATH && pl_str_is_one_of(term.text, choices);
}

static inline bool is_float(PlType *dtype)
{
    return pl_type_scalar(dtype)->kind == PL_TYPE_FLOAT;
}

static inline bool is_signed(PlType *dtype)
{
    return pl_type_scalar(dtype)->signedness != PL_UNSIGNED && pl_type_scalar(dtype)->width > 1;
}

static inline int64_t lanes_of(PlType *dtype)
{
    return dtype->kind == PL_TYPE_VECTOR ? dtype->shape.data[0] : 1;
}

/* dtypes.c */

/* NULL if `name` is no dtype. */
PlType *pl_tvm_find_dtype(PlContext *ctx, PlStr name);
/* From a string, or from a path such as `T.int32`. */
PlType *pl_tvm_dtype(Translator *t, Term term);
const char *pl_tvm_dtype_name(PlType *dtype);
PlType *pl_tvm_ir_type(PlType *dtype);
PlType *pl_tvm_with_lanes(Translator *t, PlType *dtype, int64_t lanes);
/* The dtype of a number, where a literal is int32, int64, float32 or bool. */
PlType *pl_tvm_dtype_of(Translator *t, Term number);
/* The dtype that arithmetic on the two has. */
PlType *pl_tvm_promote(Translator *t, Term a, Term b);
/* Converts a number, and repeats a scalar over a vector. */
PlValue *pl_tvm_cast(Translator *t, Term number, PlType *dtype);
PlValue *pl_tvm_condition(Translator *t, Term number);
/* A scalar integer as an index. */
PlMixed pl_tvm_index(Translator *t, Term number);
bool pl_tvm_is_constant(Term number, int64_t *value);
/* Promises that the sums and products which give `value` do not overflow. */
PlValue *pl_tvm_without_overflow(Translator *t, PlValue *value);

/* operators.c */

Term pl_tvm_unary(Translator *t, Operator op, Term operand);
Term pl_tvm_binary(Translator *t, Operator op, Term a, Term b);
/* Evaluates only the value that is chosen, where that can be told. */
Term pl_tvm_choose(Translator *t, const Node *condition, const Node *if_true, const Node *if_false);

/* expressions.c */

/* Both fail outside a function. */
PlBuilder *pl_tvm_builder(Translator *t);
PlBuilder pl_tvm_builder_at_entry(Translator *t);
void pl_tvm_bind(Translator *t, PlStr name, Term term);
/* Forgets all bindings but the first `count`. */
void pl_tvm_unbind(Translator *t, uint32_t count);
Binding *pl_tvm_lookup(Translator *t, PlStr name);
/* A member of an imported module. */
Term pl_tvm_member(Term path, PlStr name);
Term pl_tvm_evaluate(Translator *t, const Node *node);
/* The same, but a variable or an element is not loaded. */
Term pl_tvm_place(Translator *t, const Node *node);
Term pl_tvm_load(Translator *t, Term place);
/* The members of a tuple; any other term alone. */
Terms pl_tvm_members(Term term);
const char *pl_tvm_describe(Term term);
PlStr pl_tvm_string(Translator *t, Term term);
Arguments pl_tvm_arguments(Translator *t, const Node *call, PlStr callee);
/* The argument at `position`, or else the one called `name`, or else a TERM_NONE. */
Term pl_tvm_optional(const Arguments *args, uint32_t position, const char *name);
Term pl_tvm_required(Translator *t, const Arguments *args, uint32_t position, const char *name);
/* Fails if an argument has a name that is not one of `known`, which are written "a|b". */
void pl_tvm_check_keywords(Translator *t, const Arguments *args, const char *known);
/* pl_tvm_required() for a function that evaluates its own arguments. */
const Node *pl_tvm_argument_node(Translator *t, const Arguments *args, uint32_t position,
                                 const char *name);
/* The last name of the callee if `node` is a call, as "where" of `T.where(x)`; otherwise empty. */
PlStr pl_tvm_callee_word(const Node *node);

/* builtins.c */

/* The row for `T.name`, or NULL. */
const Builtin *pl_tvm_find_builtin(PlStr name);
Term pl_tvm_call_builtin(Translator *t, Term callee, const Node *call);

/* buffers.c */

Term pl_tvm_new_symbol(PlStr name, PlType *dtype);
PlValue *pl_tvm_symbol_value(Translator *t, Term term);
/* Gives a parameter the type of `T.Buffer(...)` with these arguments. */
Term pl_tvm_match_parameter(Translator *t, PlValue *parameter, const Arguments *args);
/* Gives a parameter the type of a raw pointer. */
void pl_tvm_point_parameter(Translator *t, PlValue *parameter, PlType *dtype);
/* `element` is what an untyped handle is then taken to point to. */
Pointer pl_tvm_pointer(Translator *t, Term term, PlType *element);
Term pl_tvm_pointer_term(Pointer pointer);
/* The offset just past the last element. */
PlMixed pl_tvm_layout_end(const PlIndexMath *math, PlLayout layout);
/* A buffer over memory that exists. `strides` may be empty. */
Term pl_tvm_view(Translator *t, Pointer data, PlType *dtype, Terms shape, Terms strides,
                 Term offset);
Term pl_tvm_buffer_attribute(Translator *t, const Buffer *buffer, PlStr name);

/* accesses.c. `mask` is a TERM_NONE for all lanes. */

Term pl_tvm_element(Translator *t, Term buffer, Terms indices);
Term pl_tvm_slice_length(Translator *t, Term slice);
Term pl_tvm_load_element(Translator *t, Term element, Term mask);
void pl_tvm_store_element(Translator *t, Term element, Term value, Term mask);
Term pl_tvm_ramp(Translator *t, Term base, Term stride, Term lanes);
Term pl_tvm_call_method(Translator *t, Term object, const Arguments *args);

/* statements.c */

/* Translates statements in a scope of their own. */
void pl_tvm_suite(Translator *t, Nodes statements);
/* The same inside a region of `op`, whose terminator it adds. */
void pl_tvm_region(Translator *t, PlOp *op, uint32_t region, Nodes statements);
void pl_tvm_statement(Translator *t, const Node *statement);
/* Binds the names in `target` to `term` or its members, as they are. */
void pl_tvm_bind_target(Translator *t, const Node *target, Term term);
Term pl_tvm_let(Translator *t, PlStr name, Term number, PlType *dtype);
/* A memref of rank 0 on the stack. */
PlValue *pl_tvm_slot(PlBuilder *builder, PlType *dtype);
void pl_tvm_assert(Translator *t, PlValue *condition, PlStr message);
void pl_tvm_call_macro(Translator *t, const Node *def, const Node *call);

/* control.c */

void pl_tvm_for(Translator *t, const Node *statement);
void pl_tvm_while(Translator *t, const Node *statement);
/* `result` is a TERM_NONE unless a value is returned. */
void pl_tvm_jump(Translator *t, Jump jump, Term result);
PlValue *pl_tvm_is_running(Translator *t);
Term pl_tvm_range(Translator *t, const Arguments *args);
Term pl_tvm_grid(Translator *t, const Arguments *args);

enum { LOOP_SERIAL, LOOP_PARALLEL, LOOP_VECTORIZED, LOOP_UNROLLED };

/* blocks.c */

void pl_tvm_block(Translator *t, const Node *with, PlStr name);
void pl_tvm_init(Translator *t, const Node *with);

/* functions.c */

void pl_tvm_function(Translator *t, Function *function);
/* Takes out the memory that it does not need, once its calls have their operands. */
void pl_tvm_settle_function(Translator *t, Function *function);
/* Evaluates the annotation of a result; NULL for none. */
PlType *pl_tvm_result_dtype(Translator *t, const Node *def);
/* By its symbol; NULL if there is none. */
Function *pl_tvm_find_function(Translator *t, PlStr name);

/* file.c */

/* The symbol for the function `name` of a class. */
PlStr pl_tvm_member_name(Translator *t, PlStr scope, PlStr name);

/* calls.c */

/* A function of the module has its own result, whatever `call` says. */
Term pl_tvm_call(Translator *t, PlStr callee, Call call);
void pl_tvm_finish_call(Translator *t, const Call *call, PlSymbols *symbols);
