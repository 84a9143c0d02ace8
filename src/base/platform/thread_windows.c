#include "base/platform/thread.h"

#ifdef _WIN32

#include "base/platform/clock.h"

#include <math.h>
#include <process.h>
#include <windows.h>

/* Keeps a far or infinite deadline within a DWORD of milliseconds; the caller's loop waits again. */
#define LONGEST_WAIT_SECONDS 3600.0

_Static_assert(sizeof(SRWLOCK) == sizeof(phyi_mutex), "a mutex holds an SRWLOCK");
_Static_assert(sizeof(CONDITION_VARIABLE) == sizeof(phyi_condition), "a condition holds a CONDITION_VARIABLE");

void phyi_mutex_init(phyi_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void phyi_mutex_destroy(phyi_mutex *mutex) {
    (void)mutex;
}

void phyi_mutex_lock(phyi_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void phyi_mutex_unlock(phyi_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void phyi_condition_init(phyi_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void phyi_condition_destroy(phyi_condition *condition) {
    (void)condition;
}

void phyi_condition_wait(phyi_condition *condition, phyi_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void phyi_condition_wait_until(phyi_condition *condition, phyi_mutex *mutex, double deadline) {
    const double wait = fmin(fmax(deadline - phyi_clock_seconds(), 0), LONGEST_WAIT_SECONDS);
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, (DWORD)ceil(wait * 1e3), 0);
}

void phyi_condition_signal(phyi_condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void phyi_condition_broadcast(phyi_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

static _Thread_local const phyi_thread *current_thread;

static unsigned __stdcall enter_thread(void *argument) {
    const phyi_thread *thread = argument;
    current_thread = thread;
    thread->run(thread->context);
    return 0;
}

bool phyi_thread_start(phyi_thread *thread, phyi_thread_fn run, void *context) {
    thread->run = run;
    thread->context = context;
    thread->native = (HANDLE)_beginthreadex(NULL, 0, enter_thread, thread, 0, NULL);
    return thread->native != NULL;
}

void phyi_thread_join(phyi_thread *thread) {
    WaitForSingleObject(thread->native, INFINITE);
    CloseHandle(thread->native);
}

bool phyi_thread_is_current(const phyi_thread *thread) {
    return current_thread == thread;
}

void phyi_thread_yield(void) {
    SwitchToThread();
}

int phyi_processor_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwNumberOfProcessors;
}

#endif
