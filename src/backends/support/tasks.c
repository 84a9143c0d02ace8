#include "backends/support/tasks.h"

typedef struct parallel_loop {
    uint32_t first, items, parts;
    phyi_loop_fn work;
    void *context;
} parallel_loop;

static void run_part(uint32_t index, uint32_t worker, void *context) {
    const parallel_loop *loop = context;
    const phyi_loop_part part = {index, loop->first + phyi_part_start(loop->items, index, loop->parts),
                                 loop->first + phyi_part_start(loop->items, index + 1, loop->parts), worker};
    loop->work(&part, loop->context);
}

void phyi_parallel_for(const phy_task_runner *runner, uint32_t first, uint32_t end, uint32_t parts, phyi_loop_fn work,
                       void *context) {
    parallel_loop loop = {first, end - first, parts, work, context};
    if (runner->thread_count > 1 && parts > 1) {
        runner->run(run_part, parts, &loop, runner->context);
        return;
    }
    for (uint32_t index = 0; index < parts; index++) {
        run_part(index, 0, &loop);
    }
}
