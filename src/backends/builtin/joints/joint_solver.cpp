// Keeps the joints' state between steps, and packs each step's awake mechanisms for the kernels.
#include "backends/builtin/joints/joint_solver.hpp"

#include "backends/builtin/joints/kernel.hpp"
#include "backends/builtin/joints/partition.hpp"

#include <tuple>
#include <utility>

namespace phy_builtin {
namespace {

using namespace joints;

// A worker's memory grows by this factor more than it must, so that islands may split and merge without allocating.
// Only what is needed is ever touched.
constexpr size_t memory_headroom = 4;

// The narrowest that has room.
const Kernel &choose_kernel([[maybe_unused]] uint32_t count) {
#ifdef PHY_BUILTIN_AVX
    if (count > portable_kernel.lanes) {
        return count > avx2_kernel.lanes ? avx512_kernel : avx2_kernel;
    }
#endif
    return portable_kernel;
}

size_t lines_of(const Pack &pack) {
    return pack.kernel->size_of(*pack.mechanisms->topology) / sizeof(CacheLine);
}

// Visits the numbers that a snapshot holds for a joint with this layout.
template <typename Record, typename Visit>
void for_each_saved(const Layout &layout, Record &cache, Visit visit) {
    if (layout.row_count() > 0) {
        visit(cache.load);
    }
    for (uint32_t coordinate = 0; coordinate < coordinate_count; ++coordinate) {
        for (uint32_t kind = 0; layout.kinds[coordinate] >> kind != 0; ++kind) {
            if (layout.has(coordinate, static_cast<ConstraintKind>(kind))) {
                visit(cache.coordinates[coordinate].impulses[impulse_place(static_cast<ConstraintKind>(kind))]);
            }
        }
    }
}

class DirectJointSolver final : public JointSolver {
public:
    DirectJointSolver(const phy_allocator &allocator, phy_builtin_simd simd)
        : lanes_(most_lanes(simd)), layouts_(allocator), caches_(allocator), partition_(allocator),
          memories_(allocator), awake_(allocator), packs_(allocator), packs_by_batch_(allocator) {}

    void commit(const phy_scene &scene, const phy_changes &changes) override;
    void begin_step(const JointStep &step) override;

    void prepare(const Batch &batch, uint32_t worker) override;
    void warm_start(const Batch &batch, uint32_t substep) override;
    void solve(const Batch &batch) override;
    void relax(const Batch &batch, uint32_t substep) override;
    void finish(const Batch &batch) override;

    void follow_strain(const Batch &batch) override;

    size_t saved_size(const phy_scene &scene) const override;
    void save(const phy_scene &scene, Writer &writer) const override;
    bool restore(const phy_scene &scene, Reader &reader) override;

private:
    size_t pack(const Batch &batch);
    bool is_strained(const Mechanism &mechanism) const;

    template <typename Visit>
    void for_each_pack(const Batch &batch, Visit visit) {
        const Span span = packs_by_batch_[batch.index];
        std::for_each(packs_.begin() + span.first, packs_.begin() + span.end, visit);
    }

    uint32_t lanes_; // the most that this processor has

    // By slot. A slot with no active joint has an empty layout.
    Array<Layout> layouts_;
    Array<JointCache> caches_;

    Partition partition_;

    JointStep step_ = {};
    Array<Array<CacheLine>> memories_; // by worker. Each batch uses one afresh, so it stays in the cache
    Array<Mechanism> awake_;
    Array<Pack> packs_;
    Array<Span> packs_by_batch_;
};

void DirectJointSolver::commit(const phy_scene &scene, const phy_changes &changes) {
    grow(layouts_, scene.joint_slots);
    grow(caches_, scene.joint_slots);
    std::for_each_n(changes.bodies, changes.body_count, [this](const phy_change &change) {
        if ((change.what & PHY_CHANGE_LOCKS) != 0) {
            partition_.revise_body(change.slot);
        }
    });
    for (uint32_t index = 0; index < changes.joint_count; ++index) {
        const auto [slot, what] = changes.joints[index];
        if (what == PHY_CHANGE_TARGET) {
            continue;
        }
        const bool replaced = (what & (PHY_CHANGE_ADDED | PHY_CHANGE_REMOVED)) != 0;
        const Layout layout = what == PHY_CHANGE_REMOVED ? Layout{} : layout_of(scene, joint_at(scene, slot));
        if (replaced || !(layout == layouts_[slot])) {
            layouts_[slot] = layout;
            caches_[slot] = {};
            partition_.revise_joint(slot);
        }
        for (uint32_t coordinate = 0; coordinate < coordinate_count; ++coordinate) {
            if (layout.kinds[coordinate] != 0) {
                caches_[slot].coordinates[coordinate].limits = limit_of(joint_at(scene, slot), coordinate).range;
            }
        }
    }
}

bool DirectJointSolver::is_strained(const Mechanism &mechanism) const {
    const Topology &topology = *mechanism.topology;
    return std::any_of(
        topology.bodies.begin(), topology.bodies.begin() + topology.dynamic_count, [&](const Topology::Body &body) {
            const phy_scene_joint &joint = joint_at(*step_.scene, mechanism.slots[body.member]);
            return step_.strained[step_.bodies.index_of(body_at_end(*step_.scene, joint, body.end))] != 0;
        });
}

// Later layers are solved first, which leaves the trees exact. Returns the lines of memory that the batch needs.
size_t DirectJointSolver::pack(const Batch &batch) {
    const uint32_t first_mechanism = count_of(awake_), first_pack = count_of(packs_);
    const bool has_strain =
        batch.joint_count > 0 && std::memchr(step_.strained + batch.first_body, 1, batch.body_count) != nullptr;
    for (uint32_t index = batch.first_joint; index < batch.first_joint + batch.joint_count; ++index) {
        if (const Mechanism *mechanism = partition_.mechanism_at(step_.joints[index])) {
            awake_.push_back(*mechanism);
            awake_.back().strained = has_strain && is_strained(*mechanism);
        }
    }
    const auto group_of = [](const Mechanism &mechanism) {
        return std::make_tuple(~mechanism.layer, mechanism.topology->serial, mechanism.strained);
    };
    std::sort(awake_.begin() + first_mechanism, awake_.end(), [&](const Mechanism &a, const Mechanism &b) {
        return std::pair(group_of(a), a.slots[0]) < std::pair(group_of(b), b.slots[0]);
    });
    size_t lines = 0;
    for (uint32_t index = first_mechanism; index < count_of(awake_); index += packs_.back().count) {
        const Mechanism *alike = &awake_[index];
        uint32_t count = 1;
        while (count < std::min(lanes_, count_of(awake_) - index) && group_of(alike[count]) == group_of(alike[0])) {
            ++count;
        }
        packs_.push_back({&choose_kernel(count), alike, count, nullptr});
        lines += lines_of(packs_.back());
    }
    packs_by_batch_[batch.index] = {first_pack, count_of(packs_)};
    return lines;
}

void DirectJointSolver::begin_step(const JointStep &step) {
    step_ = step;
    partition_.update(*step.scene, layouts_);
    packs_.clear();
    awake_.clear();
    if (partition_.mechanism_count() > awake_.capacity()) {
        packs_.reserve(with_headroom(partition_.mechanism_count()));
        awake_.reserve(packs_.capacity()); // the packs point into it
    }
    if (step.bodies.dynamic_count > packs_by_batch_.capacity()) {
        packs_by_batch_.reserve(with_headroom(step.bodies.dynamic_count));
    }
    grow(packs_by_batch_, step.batch_count);
    size_t lines = 0;
    std::for_each_n(step.batches, step.batch_count, [&](const Batch &batch) { lines = std::max(lines, pack(batch)); });
    while (memories_.size() < step.worker_count) {
        memories_.emplace_back(memories_.get_allocator());
    }
    for (Array<CacheLine> &memory : memories_) {
        if (lines > memory.capacity()) {
            memory.clear();
            memory.reserve(memory_headroom * lines);
        }
        grow(memory, lines);
    }
}

void DirectJointSolver::prepare(const Batch &batch, uint32_t worker) {
    for (uint32_t index = batch.first_joint; index < batch.first_joint + batch.joint_count; ++index) {
        caches_[step_.joints[index]].report = index;
        step_.reports[index] = {step_.joints[index], {}, {}, {}};
    }
    CacheLine *memory = memories_[worker].data();
    for_each_pack(batch, [&](Pack &pack) {
        pack.memory = std::exchange(memory, memory + lines_of(pack));
        pack.kernel->prepare(pack, step_, caches_.data());
    });
}

void DirectJointSolver::warm_start(const Batch &batch, uint32_t substep) {
    for_each_pack(batch, [&](const Pack &pack) { pack.kernel->warm_start(pack, step_, substep); });
}

// This takes the layers in the opposite order to relax. Going round them in one direction can make their impulses
// spiral.
void DirectJointSolver::solve(const Batch &batch) {
    const Span span = packs_by_batch_[batch.index];
    for (uint32_t index = span.end; index-- > span.first;) {
        packs_[index].kernel->solve(packs_[index], step_);
    }
}

void DirectJointSolver::relax(const Batch &batch, uint32_t substep) {
    for_each_pack(batch, [&](const Pack &pack) { pack.kernel->relax(pack, step_, substep); });
}

void DirectJointSolver::follow_strain(const Batch &batch) {
    for_each_pack(batch, [](const Pack &pack) {
        if (pack.mechanisms->strained) {
            pack.kernel->follow_strain(pack);
        }
    });
}

void DirectJointSolver::finish(const Batch &batch) {
    for_each_pack(batch, [&](const Pack &pack) { pack.kernel->finish(pack, step_, caches_.data()); });
}

size_t DirectJointSolver::saved_size(const phy_scene &scene) const {
    size_t size = 0;
    for (uint32_t slot = 0; slot < std::min(scene.joint_slots, count_of(layouts_)); ++slot) {
        for_each_saved(layouts_[slot], caches_[slot], [&](float impulse) { size += sizeof impulse; });
    }
    return size;
}

void DirectJointSolver::save(const phy_scene &scene, Writer &writer) const {
    for (uint32_t slot = 0; slot < std::min(scene.joint_slots, count_of(layouts_)); ++slot) {
        for_each_saved(layouts_[slot], caches_[slot], [&](float impulse) { writer.write(impulse); });
    }
}

// Any number is taken: joints that fight each other can overflow an impulse, and a replay must fail as the original
// does.
bool DirectJointSolver::restore(const phy_scene &scene, Reader &reader) {
    bool fits = true;
    for (uint32_t slot = 0; slot < std::min(scene.joint_slots, count_of(layouts_)); ++slot) {
        for_each_saved(layouts_[slot], caches_[slot], [&](float &impulse) { fits = fits && reader.read(impulse); });
    }
    return fits;
}

} // namespace

Owned<JointSolver> make_joint_solver(const phy_allocator &allocator, phy_builtin_simd simd) {
    return make<DirectJointSolver>(allocator, allocator, simd);
}

} // namespace phy_builtin
