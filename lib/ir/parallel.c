/* Running tasks on several threads, with diagnostics in the order of a serial run. Threads last for
 * one call, so a process may fork between calls. */
#include "ir/context.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* About what it takes to repay starting a thread. */
enum { OPS_PER_THREAD = 4000, BATCHES_PER_THREAD = 64, WORKER_STACK_BYTES = 8 << 20 };

typedef struct Deferred {
    size_t task, sequence;
    PlSeverity severity;
    PlLoc loc;
    char *message;
} Deferred;

typedef struct Job {
    PlContext *ctx;
    PlStatus (*task)(void *data, size_t index);
    void *data;
    size_t batch;
    atomic_size_t next;
    /* One past the last task that matters: the count, or just past the first failure. */
    atomic_size_t end;
    atomic_bool failed;
    pthread_mutex_t lock;
    PL_VEC(Deferred) deferred;
} Job;

static _Thread_local struct {
    Job *job;
    size_t task;
} running;

bool pl_parallel_defer(PlContext *ctx, PlSeverity severity, PlLoc loc, const char *message)
{
    Job *job = running.job;
    if (!job || job->ctx != ctx)
        return false;
    pthread_mutex_lock(&job->lock);
    PL_VEC_PUSH(job->deferred,
                (Deferred){running.task, job->deferred.len, severity, loc, strdup(message)});
    pthread_mutex_unlock(&job->lock);
    return true;
}

static void record_failure(Job *job, size_t task)
{
    job->failed = true;
    size_t end = job->end;
    while (task + 1 < end && !atomic_compare_exchange_weak(&job->end, &end, task + 1)) {
    }
}

static void *work(void *data)
{
    Job *job = data;
    running.job = job;
    for (size_t start; (start = atomic_fetch_add(&job->next, job->batch)) < job->end;) {
        for (size_t i = start; i < start + job->batch && i < job->end; i++) {
            PL_SCRATCH_SCOPE;
            running.task = i;
            if (job->task(job->data, i) != PL_OK)
                record_failure(job, i);
        }
    }
    running.job = NULL;
    return NULL;
}

static int compare_deferred(const void *left, const void *right)
{
    const Deferred *a = left, *b = right;
    if (a->task != b->task)
        return a->task < b->task ? -1 : 1;
    return a->sequence < b->sequence ? -1 : 1;
}

static void report_deferred(Job *job)
{
    if (job->deferred.len)
        qsort(job->deferred.items, job->deferred.len, sizeof(Deferred), compare_deferred);
    for (size_t i = 0; i < job->deferred.len; i++) {
        Deferred *item = &job->deferred.items[i];
        if (item->task < job->end)
            pl_report(job->ctx, item->severity, item->loc, "%s", item->message);
        free(item->message);
    }
    pl_vec_free(&job->deferred);
}

static size_t thread_count(const PlContext *ctx, size_t count, size_t cost)
{
    size_t useful = PL_MIN(count, cost / OPS_PER_THREAD);
    if (useful < 2 || running.job)
        return 1;
    size_t allowed = ctx->settings.threads;
    cpu_set_t cores;
    if (!allowed)
        allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return PL_MIN(useful, allowed);
}

static PlStatus run_on_threads(Job *job, size_t threads)
{
    PL_SCRATCH_SCOPE;
    pthread_mutex_init(&job->lock, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    pthread_t *workers = PL_SCRATCH(pthread_t, threads);
    size_t started = 0;
    while (started + 1 < threads && pthread_create(&workers[started], &attributes, work, job) == 0)
        started++;
    work(job);
    while (started)
        pthread_join(workers[--started], NULL);
    pthread_attr_destroy(&attributes);
    pthread_mutex_destroy(&job->lock);
    report_deferred(job);
    return job->failed ? PL_FAILED : PL_OK;
}

PlStatus pl_parallel_for(PlContext *ctx, size_t count, size_t cost,
                         PlStatus (*task)(void *data, size_t index), void *data)
{
    size_t threads = thread_count(ctx, count, cost);
    if (threads > 1) {
        size_t batch = 1 + count / (threads * BATCHES_PER_THREAD);
        Job job = {.ctx = ctx, .task = task, .data = data, .batch = batch, .end = count};
        return run_on_threads(&job, threads);
    }
    for (size_t i = 0; i < count; i++) {
        PL_SCRATCH_SCOPE;
        PL_TRY(task(data, i));
    }
    return PL_OK;
}
