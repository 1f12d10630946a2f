/* Op order, dominance, cloning and parallel tasks, each against a plain reference. */
#include "expect.h"
#include "plumb/builder.h"
#include "plumb/dominance.h"
#include "plumb/text.h"
#include "support/random.h"

static PlOp *build_unknown(PlBuilder *builder, PlBlocks successors)
{
    return pl_build(builder, &(PlOpSpec){.info = pl_op_info_named(builder->ctx, pl_str("test.op")),
                                         .successors = successors});
}

static void test_order(PlContext *ctx)
{
    enum { COUNT = 6000 };
    PlModule *module = pl_module_create(ctx);
    PlBuilder builder = pl_builder_at_end(pl_module_body(module));
    PlRandom random = {1};
    PlOps ops = {0};
    for (int i = 0; i < COUNT; i++) {
        /* Long runs at one place use up the gaps between numbers. */
        if (ops.len && pl_random_below(&random, 200) == 0)
            pl_builder_set_before(&builder, ops.data[pl_random_below(&random, ops.len)]);
        PlOp *op = build_unknown(&builder, (PlBlocks){0});
        PL_PUSH(ops, op);
        if (i % 2)
            pl_builder_set_before(&builder, op);
        if (op->next && pl_random_below(&random, 3))
            EXPECT(pl_op_is_before(op, op->next) && !pl_op_is_before(op->next, op));
    }
    PL_EACH_OP (op, pl_module_body(module))
        EXPECT(!op->next || pl_op_is_before(op, op->next));
    pl_module_destroy(module);
}

enum { BLOCKS = 9, NO_BLOCK = BLOCKS };

/* The blocks that `from` reaches without entering `avoided`, as bits. */
static unsigned reach(const unsigned *successors, unsigned from, unsigned avoided)
{
    unsigned reached = (1U << from) & ~(1U << avoided);
    for (unsigned round = 0; round < BLOCKS; round++)
        for (unsigned block = 0; block < BLOCKS; block++)
            if (reached >> block & 1)
                reached |= successors[block] & ~(1U << avoided);
    return reached;
}

static void test_dominance(PlContext *ctx, uint64_t seed)
{
    PL_SCRATCH_SCOPE;
    PlRandom random = {seed};
    PlModule *module = pl_module_create(ctx);
    PlBlock *blocks[BLOCKS] = {pl_module_body(module)};
    for (unsigned i = 1; i < BLOCKS; i++)
        blocks[i] = pl_region_add_block(blocks[0]->region, (PlTypes){0}, (PlLoc){0});
    unsigned successors[BLOCKS] = {0}, exits = 0;
    for (unsigned i = 0; i < BLOCKS; i++) {
        PlBlocks targets = {0};
        for (uint64_t count = pl_random_below(&random, 4); count; count--) {
            uint64_t target = 1 + pl_random_below(&random, BLOCKS - 1);
            PL_PUSH(targets, blocks[target]);
            successors[i] |= 1U << target;
        }
        exits |= (unsigned)(targets.len == 0) << i;
        PlBuilder builder = pl_builder_at_end(blocks[i]);
        build_unknown(&builder, targets);
    }

    PlDominance *dominance = pl_dominance_create();
    for (unsigned a = 0; a < BLOCKS; a++) {
        EXPECT(pl_block_is_reachable(dominance, blocks[a]) ==
               (reach(successors, 0, NO_BLOCK) >> a & 1));
        for (unsigned b = 0; b < BLOCKS; b++) {
            bool dominates = !(reach(successors, 0, a) >> b & 1);
            EXPECT(pl_block_dominates(dominance, blocks[a], blocks[b]) == dominates);
            bool can_exit = reach(successors, b, NO_BLOCK) & exits;
            bool post_dominates = a == b || (can_exit && !(reach(successors, b, a) & exits));
            EXPECT(pl_op_post_dominates(dominance, blocks[a]->last, blocks[b]->last) ==
                   post_dominates);
        }
    }
    pl_dominance_destroy(dominance);
    pl_module_destroy(module);
}

/* The copy is complete although a use precedes its definition, and outlives the original. */
static void test_clone(PlContext *ctx)
{
    PlModule *module = pl_module_parse(ctx, pl_str("clone"),
                                       pl_str("func.func @f(%x: i32) -> i32 {\n"
                                              "  cf.br ^define\n"
                                              "^use:\n"
                                              "  return %sum : i32\n"
                                              "^define:\n"
                                              "  %sum = arith.addi %x, %x {note} : i32\n"
                                              "  cf.br ^use\n"
                                              "}"));
    EXPECT(module);
    PL_AUTO_BUF PlBuf original = {0}, copied = {0};
    pl_op_print(pl_module_op(module), NULL, &original);
    PlModule *copy = pl_module_clone(module);
    pl_module_destroy(module);
    EXPECT(pl_verify(pl_module_op(copy)) == PL_OK);
    pl_op_print(pl_module_op(copy), NULL, &copied);
    EXPECT(pl_str_eq(pl_buf_str(&original), pl_buf_str(&copied)));
    pl_module_destroy(copy);
}

enum { TASKS = 2000, FIRST_FAILURE = 1500 };

static PlStatus report_task(void *data, size_t index)
{
    PlContext *ctx = data;
    EXPECT(pl_index_attr(ctx, (int64_t)index % 700)->value == (int64_t)index % 700);
    pl_report(ctx, PL_REMARK, (PlLoc){0}, "%zu", index);
    return index >= FIRST_FAILURE ? PL_FAILED : PL_OK;
}

static void expect_next_number(void *data, const PlDiagnostic *diagnostic)
{
    int64_t *count = data, number;
    EXPECT(pl_str_to_int(pl_str(diagnostic->message), &number) && number == *count);
    ++*count;
}

static void test_parallel_order(PlContext *ctx, unsigned threads)
{
    int64_t count = 0;
    pl_context_settings(ctx)->threads = threads;
    pl_context_set_handler(ctx, (PlHandler){expect_next_number, &count});
    EXPECT(pl_parallel_for(ctx, TASKS, SIZE_MAX, report_task, ctx) == PL_FAILED);
    EXPECT(count == FIRST_FAILURE + 1);
}

static void test_every_row_compiles(PlContext *ctx)
{
    for (uint32_t id = 0; id < PL_MAX_DIALECTS; id++) {
        const PlDialectDef *dialect = pl_context_dialect(ctx, id);
        for (uint32_t row = 0; dialect && row < dialect->num_ops; row++) {
            const PlOpInfo *info = pl_op_info(ctx, id * PL_OPS_PER_DIALECT + row);
            EXPECT(info && info == pl_op_info_named(ctx, pl_str(dialect->ops[row].name)));
            EXPECT_THAT(info->def->summary, "'%s' has a summary", info->def->name);
        }
    }
}

int main(void)
{
    PlContext *ctx = pl_context_create();
    pl_context_set_handler(ctx, (PlHandler){pl_diagnostic_print, stderr});
    test_every_row_compiles(ctx);
    test_order(ctx);
    for (uint64_t seed = 0; seed < 500; seed++)
        test_dominance(ctx, seed);
    test_clone(ctx);
    test_parallel_order(ctx, 4);
    test_parallel_order(ctx, 1);
    pl_context_destroy(ctx);
    return 0;
}
