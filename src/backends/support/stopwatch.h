/* Times the stages of a step for phy_step_profile. */
#ifndef PHYSICS_BACKENDS_SUPPORT_STOPWATCH_H
#define PHYSICS_BACKENDS_SUPPORT_STOPWATCH_H

#include <physics/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct phyi_stopwatch {
    const phy_backend_host *host;
    double last_lap;
} phyi_stopwatch;

static inline phyi_stopwatch phyi_stopwatch_start(const phy_backend_host *host) {
    const phyi_stopwatch watch = {host, host->seconds()};
    return watch;
}

/* The seconds since the last lap, or the start. */
static inline double phyi_stopwatch_lap(phyi_stopwatch *watch) {
    const double before = watch->last_lap;
    watch->last_lap = watch->host->seconds();
    return watch->last_lap - before;
}

#ifdef __cplusplus
}
#endif
#endif
