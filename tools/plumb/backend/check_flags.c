/* The flags that say how to compare two programs. */
#include "check_flags.h"

#include "plumb/text.h"

#include <math.h>
#include <unistd.h>

void check_flags_init(CheckFlags *given)
{
    *given = (CheckFlags){
        .effort = 1,
        .flags = {
            {"arg", FLAG_LIST, &given->pins, "Pin an argument, as in 1=5, 0=a.npy or 0=random:4x5"},
            {"rtol", FLAG_FLOAT, &given->rtol,
             "Floats may differ by this share of the value before"},
            {"atol", FLAG_FLOAT, &given->atol, "Floats may differ by this much more"},
            {"ulps", FLAG_INT, &given->ulps, "Floats may be this many representable values apart"},
            {"effort", FLAG_FLOAT, &given->effort, "Search this many times as long (default 1)"},
            {"signature", FLAG_STRING, &given->signature,
             "The type before lowering, if both programs are lowered"},
        }};
    run_flags_init(&given->run);
    given->run.compile.level = 0;
}

/* The cursor goes back to the start, so that the next line erases this one. */
static void show_progress(PlStr function, double share)
{
    if (share < 1)
        fprintf(stderr, "\033[Kchecking @%.*s: %.0f%%\r", (int)PL_MIN(function.len, 50),
                function.data, 100 * share);
    else
        fputs("\033[K", stderr);
}

static PlStatus read_pins(const Command *command, PlStrs pins, PlCheckOptions *options)
{
    PL_EACH (i, pins) {
        PlStr word = pins.data[i];
        int64_t index;
        if (!pl_str_to_int(pl_str_split(&word, '='), &index) || index < 0 || index > UINT32_MAX ||
            !word.len)
            return command_error(command,
                                 "--arg takes a position and a value, as in 1=5, not '%.*s'",
                                 PL_FMT(pins.data[i]));
        PL_PUSH(options->pins, (PlPin){(uint32_t)index, word});
    }
    return PL_OK;
}

PlStatus check_options(const Command *command, const CheckFlags *given, PlCheckOptions *options)
{
    if (!(given->rtol >= 0 && given->atol >= 0 && isfinite(given->rtol + given->atol)) ||
        given->ulps < 0)
        return command_error(command,
                             "--rtol, --atol and --ulps take finite numbers that are not negative");
    if (!(given->effort > 0 && isfinite(given->effort)))
        return command_error(command, "--effort takes a positive number");
    *options = (PlCheckOptions){.seed = given->run.seed,
                                .entry = run_entry(&given->run),
                                .tolerance = {given->rtol, given->atol, given->ulps},
                                .effort = given->effort,
                                .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    PL_TRY(run_signature(command, given->signature, &options->signature));
    PL_TRY(read_pins(command, given->pins, options));
    PL_TRY(run_options(command, &given->run, &options->jit, &options->limits));
    /* What passes compare are functions of their own making, to which pins do not apply. */
    PlChecker checker = pl_checker(&(PlCheckOptions){options->jit, options->limits, options->seed});
    pl_context_settings(command->ctx)->checker =
        pl_arena_copy(pl_scratch(), &checker, sizeof checker);
    return PL_OK;
}

PlStatus default_check_options(const Command *command, PlCheckOptions *options)
{
    CheckFlags defaults;
    check_flags_init(&defaults);
    return check_options(command, &defaults, options);
}
