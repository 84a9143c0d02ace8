/* Parallel loops over the host's job system. A loop is cut into parts by its length and the number of threads alone. */
#ifndef PHYSICS_BACKENDS_SUPPORT_TASKS_H
#define PHYSICS_BACKENDS_SUPPORT_TASKS_H

#include <physics/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The items from `first` up to `end`. `worker` is below the runner's thread_count, and has one part at a time. */
typedef struct phyi_loop_part {
    uint32_t index, first, end, worker;
} phyi_loop_part;

typedef void (*phyi_loop_fn)(const phyi_loop_part *part, void *context);

/* Into how many parts a loop should be cut; at least 1. `grain` is the fewest items that repay handing over to another
 * thread. */
static inline uint32_t phyi_part_count(const phy_task_runner *runner, uint32_t items, uint32_t grain) {
    /* Several, so that a thread whose items are cheap, or whose processor is faster, takes over some of another's. */
    const uint32_t parts_per_thread = 8;
    if (runner->thread_count < 2 || items < 2 * grain) {
        return 1;
    }
    const uint32_t each = items / grain / runner->thread_count;
    return each == 0 ? items / grain : runner->thread_count * (each < parts_per_thread ? each : parts_per_thread);
}

/* Where one of some equal parts of a loop starts. Rounded up, so that the first part is never the empty one. */
static inline uint32_t phyi_part_start(uint32_t items, uint32_t part, uint32_t parts) {
    return (uint32_t)(((uint64_t)items * part + parts - 1) / parts);
}

/* Calls `work` for each of the equal parts of the items from `first` up to `end`, and returns when all are done. */
void phyi_parallel_for(const phy_task_runner *runner, uint32_t first, uint32_t end, uint32_t parts, phyi_loop_fn work,
                       void *context);

#ifdef __cplusplus
}
#endif
#endif
