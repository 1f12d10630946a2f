/* What `plumb opt` needs in order to execute code. */
#include "check_each.h"

#include "check_flags.h"

PlStatus check_each_start(CheckEach *each, const Command *command, const char *folder)
{
    CheckFlags defaults;
    check_flags_init(&defaults);
    PlCheckOptions options;
    PL_TRY(check_options(command, &defaults, &options));
    *each = (CheckEach){pl_checker(&options), {&each->checker.options}, {command, folder}};
    pl_context_settings(command->ctx)->checker = &each->checker;
    return PL_OK;
}

void check_each_report(void *data)
{
    CheckEach *each = data;
    if (each->passes.report) {
        PL_AUTO_BUF PlBuf text = {0};
        PlReplay replay = {0};
        evidence_attach(&each->evidence, each->passes.report, &replay);
        pl_report_print(each->passes.report, &replay, &text);
        fputs(pl_buf_cstr(&text), stderr);
    }
    pl_pass_checker_reset(&each->passes);
}

void check_each_end(CheckEach *each)
{
    pl_context_settings(each->evidence.command->ctx)->checker = NULL;
    evidence_free(&each->evidence);
}
