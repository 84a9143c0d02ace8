/* Threads and the locks between them. Mutexes and conditions must not be moved or copied once initialised. */
#ifndef PHYSICS_BASE_PLATFORM_THREAD_H
#define PHYSICS_BASE_PLATFORM_THREAD_H

#include <stdbool.h>

#ifdef _WIN32
/* SRWLOCK, CONDITION_VARIABLE and HANDLE are each one pointer, which keeps <windows.h> out of the core. */
typedef void *phyi_native_mutex;
typedef void *phyi_native_condition;
typedef void *phyi_native_thread;
#define PHYI_MUTEX_INITIALIZER                                                                                         \
    { 0 }
#else
#include <pthread.h>
typedef pthread_mutex_t phyi_native_mutex;
typedef pthread_cond_t phyi_native_condition;
typedef pthread_t phyi_native_thread;
#define PHYI_MUTEX_INITIALIZER                                                                                         \
    { PTHREAD_MUTEX_INITIALIZER }
#endif

/* Not recursive. One with static storage starts as PHYI_MUTEX_INITIALIZER and needs no other set-up. */
typedef struct phyi_mutex {
    phyi_native_mutex native;
} phyi_mutex;

void phyi_mutex_init(phyi_mutex *mutex);
void phyi_mutex_destroy(phyi_mutex *mutex);
void phyi_mutex_lock(phyi_mutex *mutex);
void phyi_mutex_unlock(phyi_mutex *mutex);

typedef struct phyi_condition {
    phyi_native_condition native;
} phyi_condition;

void phyi_condition_init(phyi_condition *condition);
void phyi_condition_destroy(phyi_condition *condition);

/* Both waits need `mutex` locked, and may return early, so call them in a loop that tests what is awaited. */
void phyi_condition_wait(phyi_condition *condition, phyi_mutex *mutex);
/* Waits until `deadline` at the latest, a time on phyi_clock_seconds. */
void phyi_condition_wait_until(phyi_condition *condition, phyi_mutex *mutex, double deadline);

void phyi_condition_signal(phyi_condition *condition);
void phyi_condition_broadcast(phyi_condition *condition);

typedef void (*phyi_thread_fn)(void *context);

/* The running thread reads this struct, so it stays where it is until the join. */
typedef struct phyi_thread {
    phyi_native_thread native;
    phyi_thread_fn run;
    void *context;
} phyi_thread;

/* False when the system has no thread to give. */
bool phyi_thread_start(phyi_thread *thread, phyi_thread_fn run, void *context);
void phyi_thread_join(phyi_thread *thread);
/* Whether the caller is this thread, which has been started and not yet joined. */
bool phyi_thread_is_current(const phyi_thread *thread);

/* Offers the processor to any other thread that is ready to run. */
void phyi_thread_yield(void);
/* How many processors this process may run on; at least 1. */
int phyi_processor_count(void);

#endif
