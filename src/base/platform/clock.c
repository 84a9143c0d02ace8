#include "base/platform/clock.h"

#ifdef _WIN32

#include <math.h>
#include <windows.h>

double phyi_clock_seconds(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER ticks_per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_per_second);
    return (double)ticks.QuadPart / (double)ticks_per_second.QuadPart;
}

void phyi_sleep(double seconds) {
    if (seconds > 0) {
        Sleep((DWORD)ceil(seconds * 1e3));
    }
}

#else

#include <errno.h>
#include <time.h>

double phyi_clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void phyi_sleep(double seconds) {
    if (seconds > 0) {
        struct timespec left = {.tv_sec = (time_t)seconds};
        left.tv_nsec = (long)((seconds - (double)left.tv_sec) * 1e9);
        while (nanosleep(&left, &left) != 0 && errno == EINTR) {
        }
    }
}

#endif
