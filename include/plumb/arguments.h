/** All the arguments of one call, which may have gaps between their elements and share memory. */
#pragma once

#include "plumb/jit.h"

PL_BEGIN_API

/** Where an argument's elements lie. A zeroed one with a shape is dense, and has its own memory. */
typedef struct PlPlacement {
    PlInts shape;
    /** Empty, and 0, for those that pl_array_create() chooses. */
    PlInts strides;
    int64_t offset;
    /** Its memory starts `shift` elements after that of `host`, an earlier memref with the same
     * element type. */
    bool is_guest;
    uint32_t host;
    int64_t shift;
} PlPlacement;

typedef struct PlArguments {
    PlTypes types;
    /** One for each type. The arrays are views of `memory`. */
    PlPlacement *placements;
    PlArray **arrays;
    char *memory;
    size_t bytes;
    /* Private. */
    void *allocation;
    PlArena arena;
} PlArguments;

/** Zeroed arguments. Borrows `types` and copies the placements. Returns NULL, and reports nothing,
 * if there is no room or a placement does not fit its type. */
PL_OWNED PlArguments *pl_arguments_create(PlTypes types, const PlPlacement *placements);
/** NULL if there is no room. */
PL_OWNED PlArguments *pl_arguments_clone(const PlArguments *arguments);
/** Accepts NULL. */
void pl_arguments_destroy(PlArguments *arguments);
bool pl_arguments_are_placed(const PlArguments *arguments, const PlPlacement *placements);

/** One argument as `plumb run` takes it: see docs/running.md. */
typedef struct PlArgumentWord {
    /** In scratch memory. */
    PlPlacement placement;
    /** Its numbers, or NULL if they are `random`. The caller destroys them. */
    PlArray *values;
} PlArgumentWord;

/** Reads `text` as input `index` of `kernel`. Dynamic sizes that it does not give are `size`. */
PL_NODISCARD PlStatus pl_argument_word_read(const PlKernel *kernel, uint32_t index, PlStr text,
                                            int64_t size, PlArgumentWord *word);
/** Appends the part of a word that says where its elements lie; nothing for the default. */
void pl_placement_print(PlBuf *out, const PlPlacement *placement);
/** The arguments that one word for each input describes. With no words, all are random. Returns
 * NULL after an error. */
PL_OWNED PlArguments *pl_arguments_read(PlContext *ctx, const PlKernel *kernel, PlStrs words,
                                        uint64_t seed, int64_t size);

PL_END_API
