/* Time as the operating system keeps it. Nothing that a step computes may depend on it. */
#ifndef PHYSICS_BASE_PLATFORM_CLOCK_H
#define PHYSICS_BASE_PLATFORM_CLOCK_H

/* Seconds since an arbitrary moment, on a clock that never goes back. */
double phyi_clock_seconds(void);

/* Suspends the calling thread for at least this long. Returns at once unless `seconds` is positive. */
void phyi_sleep(double seconds);

#endif
