// Loops over the host's job system.
#pragma once

#include <physics/types.h>

#include <algorithm>

namespace phy_builtin {

// Where one of some equal parts of `count` items starts. Rounded up, so that the first part is never the empty one.
inline uint32_t start_of_part(uint32_t count, uint32_t part, uint32_t parts) {
    return static_cast<uint32_t>((uint64_t{count} * part + parts - 1) / parts);
}

class Tasks {
public:
    Tasks() = default; // runs everything on the calling thread
    explicit Tasks(const phy_task_runner &runner) : runner_(runner) {}

    uint32_t threads() const {
        return runner_.thread_count;
    }

    // Calls work(index, worker) for each index below `count`, the worker being below threads(). It must not throw.
    template <typename Work>
    void each(uint32_t count, Work work) const {
        if (threads() < 2 || count < 2) {
            for (uint32_t index = 0; index < count; index++) {
                work(index, 0u);
            }
            return;
        }
        const auto task = [](uint32_t index, uint32_t worker, void *data) {
            (*static_cast<Work *>(data))(index, worker);
        };
        runner_.run(task, count, &work, runner_.context);
    }

    // Calls work(first, last) for runs that cover the items from `begin` up to `end`. `grain` is the fewest items that
    // repay handing over to another thread.
    template <typename Work>
    void split(uint32_t begin, uint32_t end, uint32_t grain, Work work) const {
        const uint32_t most = (end - begin) / grain / threads();
        const uint32_t parts = most == 0 ? (end - begin) / grain : threads() * std::min(most, parts_per_thread);
        if (parts < 2 || threads() < 2) {
            work(begin, end);
            return;
        }
        const auto edge = [=](uint32_t part) { return begin + start_of_part(end - begin, part, parts); };
        each(parts, [&](uint32_t part, uint32_t /*worker*/) { work(edge(part), edge(part + 1)); });
    }

private:
    // Several, so that a thread whose items are cheap, or whose processor is faster, takes over some of another's.
    static constexpr uint32_t parts_per_thread = 8;

    phy_task_runner runner_{nullptr, 1, nullptr};
};

} // namespace phy_builtin
