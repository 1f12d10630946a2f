/* Surviving LLVM's fatal errors. It has one handler for the process, which must not return. */
#include "codegen/recover.h"

#include <llvm-c/ErrorHandling.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>

typedef struct Recovery {
    jmp_buf resume;
    PlBuf *failure;
} Recovery;

/* The handler takes no argument to find this by. */
static _Thread_local Recovery *current;

static void on_fatal_error(const char *reason)
{
    if (!current) {
        fprintf(stderr, "LLVM ERROR: %s\n", reason); /* As LLVM does with no handler. */
        return;
    }
    if (!current->failure->len)
        pl_buf_text(current->failure, reason);
    longjmp(current->resume, 1);
}

static void install_handler(void)
{
    LLVMInstallFatalErrorHandler(on_fatal_error);
}

bool pl_survive_llvm(void (*task)(void *data), void *data, PlBuf *failure)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
    Recovery recovery = {.failure = failure};
    current = &recovery;
    if (setjmp(recovery.resume)) {
        current = NULL;
        return false;
    }
    task(data);
    current = NULL;
    return true;
}
