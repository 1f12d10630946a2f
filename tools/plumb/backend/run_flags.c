/* The flags that say how kernels run, which `run` and `check` share. */
#include "run_flags.h"

#include "plumb/text.h"

void run_flags_init(RunFlags *given)
{
    *given = (RunFlags){
        .timeout = 30,
        .memory_mib = (int64_t)(pl_default_memory_limit() >> 20),
        .flags =
            {
                {"entry", FLAG_STRING, &given->entry, "The function to call"},
                {"e", FLAG_STRING, &given->entry},
                {"seed", FLAG_INT, &given->seed, "Where random data starts (default 0)"},
                {"timeout", FLAG_FLOAT, &given->timeout,
                 "Seconds that a call may take (default 30); 0 for no limit"},
                {"memory-limit", FLAG_INT, &given->memory_mib,
                 "MiB that a call may allocate (default half of all memory); 0 for no limit"},
                {"shared-libs", FLAG_LIST, &given->libraries,
                 "Libraries that define external functions, with commas between"},
            },
    };
    compile_flags_init(&given->compile);
}

PlStr run_entry(const RunFlags *given)
{
    return pl_str(given->entry ? given->entry + (given->entry[0] == '@') : "");
}

PlStatus run_signature(const Command *command, const char *text, PlType **type)
{
    *type = text ? pl_type_parse(command->ctx, pl_str(text)) : NULL;
    if (text && (!*type || (*type)->kind != PL_TYPE_FUNCTION))
        return command_error(command, "--signature needs a type such as '(memref<4xf32>) -> i32'");
    return PL_OK;
}

PlStatus run_options(const Command *command, const RunFlags *given, PlJitOptions *options,
                     PlLimits *limits)
{
    if (!(given->timeout >= 0))
        return command_error(command, "--timeout needs a number of seconds, or 0 for no limit");
    if (given->memory_mib < 0 || given->memory_mib > INT64_MAX >> 20)
        return command_error(command, "--memory-limit needs a number of MiB, or 0 for no limit");
    *limits = (PlLimits){given->timeout, (uint64_t)given->memory_mib << 20};
    *options = (PlJitOptions){0};
    PL_EACH (i, given->libraries) {
        for (PlStr rest = given->libraries.data[i]; rest.len;) {
            PlStr path = pl_str_split(&rest, ',');
            if (path.len)
                PL_PUSH(options->libraries, path);
        }
    }
    return compile_options(command, &given->compile, &options->compile);
}
