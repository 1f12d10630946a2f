/* Assertions for the C tests. A failure ends the program. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define EXPECT_THAT(condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: ", __FILE__, __LINE__);                                \
            fprintf(stderr, __VA_ARGS__);                                                          \
            fputc('\n', stderr);                                                                   \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#define EXPECT(condition) EXPECT_THAT(condition, "%s", #condition)
