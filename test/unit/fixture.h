/* A module to try a utility on. Ops are found by their `tag` attribute. */
#pragma once

#include "expect.h"
#include "plumb/text.h"

typedef struct Fixture {
    PlContext *ctx;
    PlModule *module;
    PlOp *root;
    /* The module's text at the start, and the diagnostics so far. */
    PlBuf before, errors;
} Fixture;

static inline void fixture_note(void *errors, const PlDiagnostic *diagnostic)
{
    pl_buf_printf(errors, "%s\n", diagnostic->message);
}

/* `dialect` may be NULL. */
static inline void fixture_open(Fixture *f, const PlDialectDef *dialect, const char *text)
{
    *f = (Fixture){pl_context_create()};
    pl_context_settings(f->ctx)->allow_unregistered = true;
    pl_context_set_handler(f->ctx, (PlHandler){fixture_note, &f->errors});
    EXPECT(!dialect || pl_context_add_dialect(f->ctx, dialect) == PL_OK);
    f->module = pl_module_parse(f->ctx, pl_str("test"), pl_str(text));
    EXPECT_THAT(f->module, "%s", pl_buf_cstr(&f->errors));
    f->root = pl_module_op(f->module);
    pl_op_print(f->root, &(PlPrintOptions){.local_scope = true}, &f->before);
}

static inline void fixture_close(Fixture *f)
{
    EXPECT_THAT(pl_verify(f->root) == PL_OK && !f->errors.len, "%s", pl_buf_cstr(&f->errors));
    pl_module_destroy(f->module);
    pl_context_destroy(f->ctx);
    pl_buf_free(&f->before);
    pl_buf_free(&f->errors);
}

static inline PlOp *tagged(const Fixture *f, const char *tag)
{
    PL_EACH_NESTED_OP (op, f->root)
        if (pl_op_attr(op, "tag") && pl_str_is(pl_op_attr(op, "tag")->text, tag))
            return op;
    EXPECT_THAT(false, "no op has the tag '%s'", tag);
}

static inline PlValue *tagged_value(const Fixture *f, const char *tag)
{
    return pl_op_result(tagged(f, tag), 0);
}

/* An argument of the last function. */
static inline PlValue *argument(const Fixture *f, uint32_t index)
{
    return pl_block_arg(pl_op_body(pl_module_body(f->module)->last, 0), index);
}

static inline const char *fixture_text(const Fixture *f)
{
    PL_AUTO_BUF PlBuf text = {0};
    pl_op_print(f->root, &(PlPrintOptions){.local_scope = true}, &text);
    return pl_scratch_cstr(pl_buf_str(&text));
}

#define EXPECT_TEXT(f, part)                                                                       \
    EXPECT_THAT(strstr(fixture_text(f), part), "no '%s' in\n%s", part, fixture_text(f))

#define EXPECT_UNCHANGED(f)                                                                        \
    EXPECT_THAT(!strcmp(fixture_text(f), pl_buf_cstr(&(f)->before)), "changed to\n%s",             \
                fixture_text(f))

/* `failed` holds, `message` has been reported, and the module is as it was. */
#define EXPECT_REFUSED(f, failed, message)                                                         \
    do {                                                                                           \
        EXPECT(failed);                                                                            \
        EXPECT_THAT(strstr(pl_buf_cstr(&(f)->errors), message), "reported: %s",                    \
                    pl_buf_cstr(&(f)->errors));                                                    \
        EXPECT_UNCHANGED(f);                                                                       \
        (f)->errors.len = 0;                                                                       \
    } while (0)
