#include "codegen/cpus.h"

#include "support/suggest.h"

/* Every 64-bit CPU that LLVM knows. Its C API cannot list them, and aborts on some other names. */
static const char *const cpus_with[] = {
    [PL_SSE] =
        "amdfam10 athlon-fx athlon64 athlon64-sse3 atom atom_sse4_2 atom_sse4_2_movbe barcelona "
        "bonnell btver1 core2 core_2_duo_sse4_1 core_2_duo_ssse3 core_aes_pclmulqdq "
        "core_i7_sse4_2 corei7 generic goldmont goldmont-plus goldmont_plus k8 k8-sse3 nehalem "
        "nocona opteron opteron-sse3 penryn silvermont slm tremont westmere x86-64 x86-64-v2",
    [PL_AVX] =
        "bdver1 bdver2 bdver3 btver2 core-avx-i core_2nd_gen_avx core_3rd_gen_avx corei7-avx "
        "ivybridge sandybridge",
    [PL_AVX2] =
        "alderlake arrowlake arrowlake-s arrowlake_s bdver4 broadwell clearwaterforest core-avx2 "
        "core_4th_gen_avx core_4th_gen_avx_tsx core_5th_gen_avx core_5th_gen_avx_tsx gracemont "
        "grandridge haswell lunarlake meteorlake pantherlake raptorlake sierraforest skylake "
        "wildcatlake x86-64-v3 znver1 znver2 znver3",
    [PL_AVX512] =
        "cannonlake cascadelake cooperlake diamondrapids emeraldrapids graniterapids "
        "graniterapids-d graniterapids_d icelake-client icelake-server icelake_client "
        "icelake_server knl knm mic_avx512 novalake rocketlake sapphirerapids skx skylake-avx512 "
        "skylake_avx512 tigerlake x86-64-v4 znver4 znver5",
    [PL_NEON] =
        "ampere1 ampere1a ampere1b apple-a10 apple-a11 apple-a12 apple-a13 apple-a14 apple-a15 "
        "apple-a16 apple-a17 apple-a18 apple-a19 apple-a7 apple-a8 apple-a9 apple-m1 apple-m2 "
        "apple-m3 apple-m4 apple-m5 apple-s10 apple-s4 apple-s5 apple-s6 apple-s7 apple-s8 "
        "apple-s9 carmel cortex-a34 cortex-a35 cortex-a53 cortex-a55 cortex-a57 cortex-a65 "
        "cortex-a65ae cortex-a72 cortex-a73 cortex-a75 cortex-a76 cortex-a76ae cortex-a77 "
        "cortex-a78 cortex-a78ae cortex-a78c cortex-r82 cortex-r82ae cortex-x1 cortex-x1c cyclone "
        "exynos-m3 exynos-m4 exynos-m5 falkor generic kryo neoverse-e1 neoverse-n1 oryon-1 "
        "saphira thunderx thunderx2t99 thunderx3t110 thunderxt81 thunderxt83 thunderxt88 tsv110",
    [PL_SVE] =
        "a64fx ampere1c c1-nano c1-premium c1-pro c1-ultra cobalt-100 cortex-a320 cortex-a510 "
        "cortex-a520 cortex-a520ae cortex-a710 cortex-a715 cortex-a720 cortex-a720ae cortex-a725 "
        "cortex-x2 cortex-x3 cortex-x4 cortex-x925 fujitsu-monaka gb10 grace neoverse-512tvb "
        "neoverse-n2 neoverse-n3 neoverse-v1 neoverse-v2 neoverse-v3 neoverse-v3ae olympus",
};

/* Offers each CPU of one architecture, until one has the very name. */
static bool search(PlSuggestion *suggestion, bool is_x86, PlVectorUnit *vectors)
{
    for (*vectors = is_x86 ? PL_SSE : PL_NEON; *vectors <= (is_x86 ? PL_AVX512 : PL_SVE);
         (*vectors)++) {
        for (PlStr rest = pl_str(cpus_with[*vectors]); rest.len;) {
            PlStr cpu = pl_str_split(&rest, ' ');
            if (pl_str_eq(cpu, suggestion->word))
                return true;
            pl_suggestion_offer(suggestion, pl_scratch_cstr(cpu));
        }
    }
    return false;
}

PlStatus pl_cpu_find(PlContext *ctx, const char *name, bool is_x86, PlVectorUnit *vectors)
{
    PlSuggestion suggestion = {pl_str(name)};
    if (search(&suggestion, is_x86, vectors))
        return PL_OK;
    const char *target = is_x86 ? "x86_64" : "aarch64", *other = is_x86 ? "aarch64" : "x86_64";
    if (search(&(PlSuggestion){pl_str(name)}, !is_x86, vectors))
        return pl_error(ctx, (PlLoc){0}, "the CPU '%s' needs --target=%s", name, other);
    return pl_error(ctx, (PlLoc){0}, "unknown CPU '%s' for %s%s", name, target,
                    suggestion.best ? pl_suggestion_text(&suggestion, "")
                                    : "; LLVM's names for 64-bit CPUs are accepted");
}
