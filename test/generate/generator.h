/* What the parts of the program generator share.
 *
 * It writes text, so that it depends on nothing that it tests. Accesses stay in bounds because each
 * index carries its range. To get the same program from every compiler, no expression has two
 * operands that draw a random number or emit a line.
 */
#pragma once

#include "plumb/memory.h"
#include "support/random.h"

enum { MAX_RANK = 3, MAX_BUFFERS = 64, LANES = 4 };

typedef enum Style { STYLE_AFFINE, STYLE_SCF, STYLE_CONTROL, STYLE_MIXED, NUM_STYLES } Style;

/* A vector type has LANES elements, and is its element's type plus VECTOR. */
typedef enum Type { I1, I8, I32, I64, F32, F64, VECTOR } Type;

typedef struct Value {
    const char *name;
    Type type;
} Value;
typedef PL_LIST(Value) Values;

/* n * %n + c, where %n is at most each dynamic size of the function's arguments. */
typedef struct Size {
    int64_t n, c;
} Size;

typedef struct Range {
    Size least, most;
} Range;

/* What a value of type `index` may be in an affine map. */
typedef enum Role { NOT_AFFINE, DIMENSION, SYMBOL } Role;

typedef struct Variable {
    const char *name;
    Range range;
    Role role;
} Variable;
typedef PL_LIST(const Variable *) Variables;

/* A sum of multiples of variables, which may then be divided. */
typedef struct Index {
    struct {
        const Variable *variable;
        int64_t factor;
    } terms[2];
    Size offset;
    /* At most one of these is not 0. */
    int64_t modulus, divisor;
} Index;
typedef PL_LIST(Index) Indices;

typedef struct Array {
    const char *name, *type;
    Type element;
    int rank;
    Size sizes[MAX_RANK];
    /* A bit that it shares with every array that it may overlap. */
    uint64_t buffer;
    bool has_layout;
} Array;
typedef PL_LIST(const Array *) Arrays;

typedef struct Access {
    const Array *array;
    Indices subscripts;
} Access;

typedef struct Staging {
    /* All are NULL if there is nothing to fetch. */
    const Array *source, *buffer, *tag;
} Staging;

typedef PL_LIST(const char *) Words;

/* One public function and its callees, which all take the same arguments. */
typedef struct Program {
    PlRandom random;
    PlBuf *out;
    const char *name;
    Style style;
    /* Of most arrays. */
    Type element;
    /* The usual length of a dimension, and the most that %n can be. */
    int64_t size;
    bool is_dynamic, are_apart, is_portable;
    Arrays arguments;
    /* NULL where there is none. */
    const char *callee, *pure_callee;
    const Array *global, *last_written;
    int num_names, num_buffers, indent;
} Program;

/* What a block may use. */
typedef struct Scope {
    Program *program;
    Values values;
    Variables loops, other_variables;
    Arrays arrays, to_free;
    /* %n is at least this wherever the block runs. */
    int64_t least_n;
    /* The most times that the block runs. */
    int64_t turns;
    int depth;
    /* In a parallel loop: the buffers that other turns use, and the element that is this turn's. */
    uint64_t unreadable, unwritable;
    const Access *owned;
} Scope;

/* scope.c */

/* From `least` to `most` inclusive. */
int64_t between(Scope *scope, int64_t least, int64_t most);
bool chance(Scope *scope, int percent);
#define ONE_OF(scope, Item, ...)                                                                   \
    (((Item[]){__VA_ARGS__})[between(scope, 0, PL_COUNT(((Item[]){__VA_ARGS__})) - 1)])
#define PICK(scope, list) ((list).data[between(scope, 0, (list).len - 1)])
#define KEEP(Item, ...) ((Item *)pl_arena_copy(pl_scratch(), &(Item){__VA_ARGS__}, sizeof(Item)))
#define FORMAT pl_scratch_format

const char *fresh_name(Scope *scope, const char *stem);
const char *join(Words words, const char *separator);
/* Writes a line. Braces at its ends set the indentation. */
void emit(Scope *scope, const char *format, ...) PL_PRINTF(2);
/* Writes an op with one result, and returns the result's name. */
const char *emit_op(Scope *scope, const char *format, ...) PL_PRINTF(2);
/* Whether the next op should be of the affine dialect, if it can be. */
bool prefers_affine(Scope *scope);
Scope inner_scope(const Scope *outer);
/* Frees what the block has allocated. */
void end_scope(Scope *scope);

/* values.c */

const char *type_name(Type type);
bool is_float(Type type);
Type any_type(Scope *scope);
Value constant(Scope *scope, Type type, int64_t number);
/* One that exists if there is any, and more often a recent one. */
Value pick_value(Scope *scope, Type type);
Value convert(Scope *scope, Value value, Type type);
Value combine(Scope *scope, Value a, Value b);
Value condition(Scope *scope);
Value expression(Scope *scope, Type type, int depth);
/* Names for up to `most` values that an op is about to define, or for as many as `like` has. */
Values fresh_values(Scope *scope, int most);
Values fresh_like(Scope *scope, Values like);
Values pick_like(Scope *scope, Values like);
/* "%a, %b", "i32, f32", "%a, %b : i32, f32", "%a: i32, %b: f32", "%a, %b = ", "%a = %c, %b = %d" */
const char *names_text(Values values);
const char *types_text(Values values);
const char *operands_text(Values values);
const char *arguments_text(Values values);
const char *results_text(Values values);
const char *assignments_text(Values names, Values values);

/* indices.c */

Index fixed_index(Size size);
Index variable_index(const Variable *variable, int64_t offset);
Range index_range(Index index);
bool are_affine(Indices indices);
/* An index of no particular range. */
Index any_index(Scope *scope);
/* Finds one from 0 to below `size`, most often from `natural`, which may be NULL. */
bool find_subscript(Scope *scope, Size size, const Variable *natural, Index *found);
/* Each index is computed by ops, and the text lists their results. */
const char *index_values(Scope *scope, Indices indices);
const char *index_value(Scope *scope, Index index);
/* As the subscripts of an affine access, or as a map or a set with its operands. */
const char *affine_subscripts(Indices indices);
const char *affine_map(Indices indices);
const char *affine_set(Indices indices, const char *relation);
/* A variable in [0, limit) that depends on the integer `value`. */
const Variable *variable_from(Scope *scope, Value value, int64_t limit, Role role);

/* arrays.c */

/* A shape and an element for a new buffer. `layout` is NULL for the identity. */
Array *any_array(Scope *scope, int rank);
void set_memref_type(Array *array, const char *layout);
/* NULL if there is none that this turn may write. */
const Array *pick_writable(Scope *scope);
/* Has no name if no array can be read. */
Value load_any(Scope *scope);
Value load(Scope *scope, Access access);
void store(Scope *scope, Access access, Value value);
/* Writes an element of `array`, or of any array if that is NULL. */
void assign_to(Scope *scope, const Array *array);
void add_assignment(Scope *scope);
void add_temporary(Scope *scope);
/* A buffer in fast memory that a DMA can fill from `source`, which may be NULL. */
Staging allocate_staging(Scope *scope, const Array *source);
/* Does so, and makes the buffer usable. */
void fill_staging(Scope *scope, Staging staging);
const Array *pick_readable(Scope *scope);
void add_view(Scope *scope);
void add_copy(Scope *scope);
void add_vectors(Scope *scope);

/* loops.c */

/* Whether a nest over all of `array` is cheap enough to run here. */
bool can_visit(const Scope *scope, const Array *array);
void initialise(Scope *scope, const Array *array);
void add_nest(Scope *scope);
void add_loop(Scope *scope);
void add_staged_loop(Scope *scope);
void add_parallel(Scope *scope);

/* statements.c */

void add_statements(Scope *scope, int64_t count);

/* main.c has the functions, and driver.c the @main that calls them. */

const char *signature_text(const Program *program);
void emit_driver_support(Scope *scope);
/* A function @run_NAME that calls the program and prints what comes of it. */
void emit_driver(Scope *scope);
