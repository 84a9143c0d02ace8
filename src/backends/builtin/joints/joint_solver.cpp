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
    for (uint32_t coordinate = 0; coordinate < coordinate_count; ++coordinate) {
        for (uint32_t kind = 0; layout.kinds[coordinate] >> kind != 0; ++kind) {
            if (layout.has(coordinate, static_cast<ConstraintKind>(kind))) {
                visit(cached_impulse(cache, coordinate, static_cast<ConstraintKind>(kind)));
            }
        }
        if (layout.has(coordinate, ConstraintKind::armature)) {
            visit(cache.armature_momentum);
        }
        for (const ConstraintKind kind : {ConstraintKind::drive, ConstraintKind::soft_limit}) {
            if (layout.has(coordinate, kind)) {
                visit(cache.coordinates[coordinate].spring_forces[spring_place(kind)]);
            }
        }
    }
}

class DirectJointSolver final : public JointSolver {
public:
    DirectJointSolver(const phy_allocator &allocator, phy_builtin_simd simd)
        : lanes_(most_lanes(simd)), layouts_(allocator), caches_(allocator), partition_(allocator),
          memories_(allocator), awake_(allocator), packs_(allocator), packs_by_batch_(allocator), residuals_(allocator),
          shared_(allocator) {}

    void commit(const phy_scene &scene, const phy_changes &changes, const phyi_joint_graph &graph) override;
    void put_to_sleep(uint32_t slot) override;
    void begin_step(const JointStep &step) override;

    void prepare(uint32_t batch, uint32_t worker) override;
    void run(uint32_t batch, JointStage stage) override;
    void finish(uint32_t batch) override;

    size_t saved_size(const phy_scene &scene) const override;
    void save(const phy_scene &scene, Writer &writer) const override;
    bool restore(const phy_scene &scene, Reader &reader) override;

private:
    void spin_up_armature(const phy_scene &scene, uint32_t slot);
    size_t pack(uint32_t batch);
    void sum_residuals(Run joints);
    void run_on_parts(uint32_t batch, JointStage stage);

    template <typename Visit>
    void for_each_pack(uint32_t batch, Visit visit) {
        const Span span = packs_by_batch_[batch];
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
    Array<Residual> residuals_; // by awake joint
    Array<SharedBody> shared_;
};

// Gives a joint's armature the rate that its bodies have.
void DirectJointSolver::spin_up_armature(const phy_scene &scene, uint32_t slot) {
    const phy_scene_joint &joint = joint_at(scene, slot);
    if (joint.armature > 0) {
        caches_[slot].armature_momentum =
            joint.armature * phy_joint_coordinate_rate(&scene, &joint, armature_axis(joint));
    }
}

void DirectJointSolver::put_to_sleep(uint32_t slot) {
    caches_[slot].armature_momentum = 0;
}

void DirectJointSolver::commit(const phy_scene &scene, const phy_changes &changes, const phyi_joint_graph &graph) {
    grow(layouts_, scene.joint_slots);
    grow(caches_, scene.joint_slots);
    std::for_each_n(changes.bodies, changes.body_count, [&](const phy_change &change) {
        if ((change.what & PHY_CHANGE_LOCKS) != 0) {
            partition_.revise_body(change.slot);
        }
        if ((change.what & (PHY_CHANGE_ASSIGNED | PHY_CHANGE_POSE)) != 0) {
            PHYI_EACH_JOINT_END (end, &graph, change.slot) {
                spin_up_armature(scene, end / PHYI_JOINT_ENDS);
            }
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
            const float momentum = caches_[slot].armature_momentum;
            layouts_[slot] = layout;
            caches_[slot] = {};
            caches_[slot].armature_momentum = momentum;
            partition_.revise_joint(slot);
        }
        if ((what & (PHY_CHANGE_ADDED | PHY_CHANGE_ARMATURE)) != 0) {
            spin_up_armature(scene, slot);
        }
        for (uint32_t coordinate = 0; coordinate < coordinate_count; ++coordinate) {
            if (layout.kinds[coordinate] != 0) {
                caches_[slot].coordinates[coordinate].limits = limit_of(joint_at(scene, slot), coordinate).range;
            }
        }
    }
}

// Later layers come first, which leaves the first one exact. Returns the lines of memory that the batch needs.
size_t DirectJointSolver::pack(uint32_t batch) {
    const uint32_t first_mechanism = count_of(awake_), first_pack = count_of(packs_);
    const Run joints = step_.batches[batch].joints;
    for (uint32_t index = joints.first; index < joints.end(); ++index) {
        residuals_[index] = {};
        if (const Mechanism *mechanism = partition_.mechanism_at(step_.joints[index])) {
            awake_.push_back(*mechanism);
            awake_.back().residual = &residuals_[index];
        }
    }
    const auto group_of = [](const Mechanism &mechanism) {
        return std::tuple(~mechanism.layer, mechanism.topology->serial, mechanism.is_part);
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
        packs_.push_back({&choose_kernel(count), alike, count, nullptr, nullptr});
        lines += lines_of(packs_.back());
        if (alike->is_part) {
            grow(shared_, step_.bodies.dynamic_count);
        }
    }
    packs_by_batch_[batch] = {first_pack, count_of(packs_)};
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
    grow(residuals_, step.scene->joint_slots);
    size_t lines = 0;
    for (uint32_t batch = 0; batch < step.batch_count; ++batch) {
        lines = std::max(lines, pack(batch));
    }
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

void DirectJointSolver::prepare(uint32_t batch, uint32_t worker) {
    const Run joints = step_.batches[batch].joints;
    for (uint32_t index = joints.first; index < joints.end(); ++index) {
        caches_[step_.joints[index]].report = index;
        step_.reports[index] = {step_.joints[index], {}, {}, {}};
    }
    CacheLine *memory = memories_[worker].data();
    for_each_pack(batch, [&](Pack &pack) {
        pack.memory = std::exchange(memory, memory + lines_of(pack));
        pack.shared = pack.mechanisms->is_part ? shared_.data() : nullptr;
        pack.kernel->prepare(pack, step_, step_.batches[batch], caches_.data());
    });
    for (const JointStage stage :
         {JointStage::begin_sharing, JointStage::share_stiffness, JointStage::adopt_stiffness}) {
        run_on_parts(batch, stage);
    }
}

void DirectJointSolver::run_on_parts(uint32_t batch, JointStage stage) {
    for_each_pack(batch, [stage](const Pack &pack) {
        if (pack.shared != nullptr) {
            pack.kernel->run(pack, stage);
        }
    });
}

// In the order of the joints, since that of the packs depends on the world's history.
void DirectJointSolver::sum_residuals(Run joints) {
    for (uint32_t index = joints.first; index < joints.end(); ++index) {
        const Residual residual = std::exchange(residuals_[index], {});
        if (residual.island != nullptr) {
            residual.island->residual += residual.sum;
        }
    }
}

void DirectJointSolver::run(uint32_t batch, JointStage stage) {
    const Span span = packs_by_batch_[batch];
    if (stage == JointStage::warm_start) {
        run_on_parts(batch, JointStage::begin_sharing);
    }
    for (uint32_t done = 0; done < span.end - span.first; ++done) {
        // Going round the layers in the same direction in both solve and relax can make their impulses spiral.
        const Pack &pack = packs_[stage == JointStage::solve ? span.end - 1 - done : span.first + done];
        pack.kernel->run(pack, stage);
    }
    if (stage == JointStage::iterate && span.end > span.first && packs_[span.first].mechanisms->layer > 0) {
        sum_residuals(step_.batches[batch].joints);
    }
}

void DirectJointSolver::finish(uint32_t batch) {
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
