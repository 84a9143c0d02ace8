#define _GNU_SOURCE /* asks glibc for sched_getaffinity */

#include "base/platform/thread.h"

#ifndef _WIN32

#include "base/platform/clock.h"

#include <math.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

/* Keeps a far or infinite deadline within time_t; the caller's loop waits again. */
#define LONGEST_WAIT_SECONDS 3600.0

void phyi_mutex_init(phyi_mutex *mutex) {
    pthread_mutex_init(&mutex->native, NULL);
}

void phyi_mutex_destroy(phyi_mutex *mutex) {
    pthread_mutex_destroy(&mutex->native);
}

void phyi_mutex_lock(phyi_mutex *mutex) {
    pthread_mutex_lock(&mutex->native);
}

void phyi_mutex_unlock(phyi_mutex *mutex) {
    pthread_mutex_unlock(&mutex->native);
}

void phyi_condition_init(phyi_condition *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
#ifndef __APPLE__
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
#endif
    pthread_cond_init(&condition->native, &attributes);
    pthread_condattr_destroy(&attributes);
}

void phyi_condition_destroy(phyi_condition *condition) {
    pthread_cond_destroy(&condition->native);
}

void phyi_condition_wait(phyi_condition *condition, phyi_mutex *mutex) {
    pthread_cond_wait(&condition->native, &mutex->native);
}

static struct timespec to_timespec(double seconds) {
    const double whole = floor(seconds);
    return (struct timespec){.tv_sec = (time_t)whole, .tv_nsec = (long)((seconds - whole) * 1e9)};
}

void phyi_condition_wait_until(phyi_condition *condition, phyi_mutex *mutex, double deadline) {
    const double now = phyi_clock_seconds();
    const double wait = fmin(fmax(deadline - now, 0), LONGEST_WAIT_SECONDS);
#ifdef __APPLE__
    const struct timespec duration = to_timespec(wait);
    pthread_cond_timedwait_relative_np(&condition->native, &mutex->native, &duration);
#else
    const struct timespec end = to_timespec(now + wait);
    pthread_cond_timedwait(&condition->native, &mutex->native, &end);
#endif
}

void phyi_condition_signal(phyi_condition *condition) {
    pthread_cond_signal(&condition->native);
}

void phyi_condition_broadcast(phyi_condition *condition) {
    pthread_cond_broadcast(&condition->native);
}

static _Thread_local const phyi_thread *current_thread;

static void *enter_thread(void *argument) {
    const phyi_thread *thread = argument;
    current_thread = thread;
    thread->run(thread->context);
    return NULL;
}

bool phyi_thread_start(phyi_thread *thread, phyi_thread_fn run, void *context) {
    thread->run = run;
    thread->context = context;
    return pthread_create(&thread->native, NULL, enter_thread, thread) == 0;
}

void phyi_thread_join(phyi_thread *thread) {
    pthread_join(thread->native, NULL);
}

bool phyi_thread_is_current(const phyi_thread *thread) {
    return current_thread == thread;
}

void phyi_thread_yield(void) {
    sched_yield();
}

int phyi_processor_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (int)online : 1;
}

#endif
