/* The effect and alias analysis. Ops are found by their `tag` attribute. */
#include "plumb/alias.h"

#include "expect.h"
#include "plumb/text.h"

static const char source[] =
    "memref.global @g : memref<8xf32>\n"
    "memref.global @h : memref<8xf32>\n"
    "func.func private @external(memref<8xf32>)\n"
    "func.func @reader(%m: memref<8xf32>) -> f32 {\n"
    "  %x = affine.load %m[0] : memref<8xf32>\n"
    "  return %x : f32\n"
    "}\n"
    "func.func @recursive(%m: memref<8xf32>) {\n"
    "  call @recursive(%m) : (memref<8xf32>) -> ()\n"
    "  return\n"
    "}\n"
    "func.func @f(%a: memref<8xf32>, %b: memref<8xf32>, %c: memref<8xf32> {llvm.noalias},\n"
    "             %s: memref<8xf32, strided<[?]>>, %x: f32, %v: vector<4xf32>, %p: i1) {\n"
    "  %local = memref.alloc() : memref<8xf32>\n"
    "  %leaked = memref.alloc() : memref<8xf32>\n"
    "  %g = memref.get_global @g : memref<8xf32>\n"
    "  %h = memref.get_global @h : memref<8xf32>\n"
    "  %low = memref.subview %a[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>\n"
    "  %high = memref.subview %a[4] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: "
    "4>>\n"
    "  %either = arith.select %p, %a, %leaked : memref<8xf32>\n"
    "  %r = call @reader(%local) {tag = \"read local\"} : (memref<8xf32>) -> f32\n"
    "  call @external(%leaked) {tag = \"external\"} : (memref<8xf32>) -> ()\n"
    "  call @recursive(%b) {tag = \"recursive\"} : (memref<8xf32>) -> ()\n"
    "  affine.for %i = 0 to 3 {\n"
    "    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)\n"
    "    affine.store %x, %a[%i] {tag = \"a[i]\"} : memref<8xf32>\n"
    "    affine.store %x, %a[%i + 1] {tag = \"a[i+1]\"} : memref<8xf32>\n"
    "    memref.store %x, %a[%next] {tag = \"a[next]\"} : memref<8xf32>\n"
    "    affine.store %x, %a[7] {tag = \"a[7]\"} : memref<8xf32>\n"
    "    affine.vector_store %v, %a[%i] {tag = \"a[i:i+4]\"} : memref<8xf32>, vector<4xf32>\n"
    "    affine.store %x, %b[%i] {tag = \"b\"} : memref<8xf32>\n"
    "    affine.store %x, %c[%i] {tag = \"c\"} : memref<8xf32>\n"
    "    affine.store %x, %g[%i] {tag = \"g\"} : memref<8xf32>\n"
    "    affine.store %x, %h[%i] {tag = \"h\"} : memref<8xf32>\n"
    "    affine.store %x, %s[0] {tag = \"s[0]\"} : memref<8xf32, strided<[?]>>\n"
    "    affine.store %x, %s[1] {tag = \"s[1]\"} : memref<8xf32, strided<[?]>>\n"
    "    affine.store %x, %local[%i] {tag = \"local\"} : memref<8xf32>\n"
    "    affine.store %x, %leaked[%i] {tag = \"leaked\"} : memref<8xf32>\n"
    "    affine.store %x, %either[%i] {tag = \"either\"} : memref<8xf32>\n"
    "    affine.store %x, %low[%i] {tag = \"low\"} : memref<4xf32, strided<[1]>>\n"
    "    affine.store %x, %high[%i] {tag = \"high\"} : memref<4xf32, strided<[1], offset: 4>>\n"
    "  }\n"
    "  return\n"
    "}\n";

static const struct {
    const char *a, *b;
    PlAlias same_turn, any_turns;
} cases[] = {
    {"a[i]", "a[i+1]", PL_APART, PL_MAY_ALIAS},
    {"a[i+1]", "a[next]", PL_MUST_ALIAS, PL_MAY_ALIAS},
    {"a[i]", "a[7]", PL_APART, PL_APART},
    {"a[i+1]", "a[i:i+4]", PL_MAY_ALIAS, PL_MAY_ALIAS},
    {"a[7]", "a[i:i+4]", PL_APART, PL_APART},
    {"a[i]", "b", PL_APART_IF_ARGS_ARE, PL_APART_IF_ARGS_ARE},
    {"a[i]", "c", PL_APART, PL_APART},
    {"a[i]", "g", PL_APART_IF_ARGS_ARE, PL_APART_IF_ARGS_ARE},
    {"g", "h", PL_APART, PL_APART},
    {"s[0]", "s[1]", PL_MAY_ALIAS, PL_MAY_ALIAS},
    {"low", "high", PL_APART, PL_APART},
    {"low", "a[7]", PL_MAY_ALIAS, PL_MAY_ALIAS},
    {"high", "b", PL_APART_IF_ARGS_ARE, PL_APART_IF_ARGS_ARE},
    {"leaked", "a[i]", PL_APART, PL_APART},
    {"leaked", "either", PL_MAY_ALIAS, PL_MAY_ALIAS},
    {"local", "either", PL_APART, PL_APART},
    {"local", "external", PL_APART, PL_APART},
    {"leaked", "external", PL_MAY_ALIAS, PL_MAY_ALIAS},
    {"local", "read local", PL_MAY_ALIAS, PL_MAY_ALIAS},
    {"g", "read local", PL_APART, PL_APART},
    {"g", "recursive", PL_MAY_ALIAS, PL_MAY_ALIAS},
};

static const PlAccess *tagged(PlAccesses accesses, const char *tag)
{
    PL_EACH (i, accesses) {
        PlAttr *attr = pl_op_attr(accesses.data[i].op, "tag");
        if (attr && pl_str_is(attr->text, tag))
            return &accesses.data[i];
    }
    EXPECT_THAT(false, "an access is tagged '%s'", tag);
}

static PlPassResult check_function(void *data, PlOp *function, PlAliases *aliases)
{
    if (function->next)
        return PL_UNCHANGED;
    PlAccesses accesses = {0};
    PL_EACH_OP (op, pl_op_body(function, 0))
        pl_op_accesses(aliases, op, &accesses);
    for (size_t i = 0; i < 2 * PL_COUNT(cases); i++) {
        const char *first = cases[i / 2].a, *second = cases[i / 2].b;
        const PlAccess *a = tagged(accesses, i % 2 ? first : second);
        const PlAccess *b = tagged(accesses, i % 2 ? second : first);
        EXPECT_THAT(pl_accesses_conflict(aliases, a, b, PL_SAME_TURN) == cases[i / 2].same_turn &&
                        pl_accesses_conflict(aliases, a, b, PL_ANY_TURNS) == cases[i / 2].any_turns,
                    "'%s' and '%s'", first, second);
    }
    EXPECT(tagged(accesses, "read local")->effects == PL_READS);
    EXPECT(pl_access_covers(tagged(accesses, "a[i:i+4]"), tagged(accesses, "a[next]")));
    EXPECT(!pl_access_covers(tagged(accesses, "a[i]"), tagged(accesses, "a[i:i+4]")));
    return PL_CHANGED;
}

int main(void)
{
    PlContext *ctx = pl_context_create();
    pl_context_set_handler(ctx, (PlHandler){pl_diagnostic_print, stderr});
    PlModule *module = pl_module_parse(ctx, pl_str("alias"), pl_str(source));
    EXPECT(module);
    EXPECT(pl_for_each_analysed_function(pl_module_op(module), check_function, NULL) == PL_CHANGED);
    pl_module_destroy(module);
    pl_context_destroy(ctx);
    return 0;
}
