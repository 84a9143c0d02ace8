// tasks.h for C++: parallel loops that take lambdas. The work must not throw.
#pragma once

#include "backends/support/tasks.h"

namespace phyi {

class Tasks {
public:
    Tasks() = default; // runs everything on the calling thread
    explicit Tasks(const phy_task_runner &runner) : runner_(runner) {}

    uint32_t threads() const {
        return runner_.thread_count;
    }

    // Calls work(index, worker) for each index below `count`, the worker being below threads().
    template <typename Work>
    void each(uint32_t count, Work work) const {
        run(0, count, count, [&](const phyi_loop_part &part) { work(part.index, part.worker); });
    }

    // Calls work(first, end) for runs that cover the items from `first` up to `end`; see phyi_part_count for `grain`.
    template <typename Work>
    void split(uint32_t first, uint32_t end, uint32_t grain, Work work) const {
        const uint32_t parts = phyi_part_count(&runner_, end - first, grain);
        if (parts == 1) {
            work(first, end);
        } else {
            run(first, end, parts, [&](const phyi_loop_part &part) { work(part.first, part.end); });
        }
    }

private:
    template <typename Work>
    void run(uint32_t first, uint32_t end, uint32_t parts, Work work) const {
        const auto call = [](const phyi_loop_part *part, void *context) { (*static_cast<Work *>(context))(*part); };
        phyi_parallel_for(&runner_, first, end, parts, call, &work);
    }

    phy_task_runner runner_{nullptr, 1, nullptr};
};

} // namespace phyi
