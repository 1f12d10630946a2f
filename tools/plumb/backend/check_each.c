/* What `plumb opt` needs in order to execute code. */
#include "check_each.h"

#include "check_flags.h"

PlStatus check_each_start(CheckEach *each, const Command *command, const char *folder)
{
    *each = (CheckEach){.passes = {&each->options}, .evidence = {command, folder}};
    return default_check_options(command, &each->options);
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
