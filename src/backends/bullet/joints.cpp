// Keeps the joints' state between steps, and packs each step's awake mechanisms into bundles.
#include "joints.hpp"

#include "joint_workspace.hpp"

#include <tuple>
#include <utility>

namespace phy_bullet {
namespace {

using namespace joints;

// Visits the numbers that a snapshot holds for a joint with this layout.
template <typename Record, typename Visit>
void for_each_saved(const Layout &layout, Record &kept, Visit visit) {
    if (layout.row_count() > 0) {
        visit(kept.load);
    }
    for (uint32_t coordinate = 0; coordinate < coordinate_count; ++coordinate) {
        for (uint32_t effect = 0; layout.effects[coordinate] >> effect != 0; ++effect) {
            if (layout.has(coordinate, static_cast<Effect>(effect))) {
                visit(kept.coordinates[coordinate].impulses[impulse_place(static_cast<Effect>(effect))]);
            }
        }
    }
}

class DirectJointSolver final : public JointSolver {
public:
    explicit DirectJointSolver(const phy_allocator &allocator)
        : layouts_(allocator), kept_(allocator), report_by_slot_(allocator), plan_(allocator), workspaces_(allocator),
          anchored_(allocator), awake_(allocator), bundles_(allocator), bundles_by_batch_(allocator) {}

    void commit(const phy_scene &scene, const phy_changes &changes) override;
    void begin_step(const JointStep &step) override;

    void prepare(const Batch &batch, uint32_t worker) override;
    void warm_start(const Batch &batch, uint32_t substep) override;
    void solve(const Batch &batch, uint32_t substep) override;
    void relax(const Batch &batch, uint32_t substep) override;
    void rebound(const Batch &batch) override;
    void finish(const Batch &batch) override;

    bool is_anchored(uint32_t body) const override {
        return anchored_[body] != 0;
    }

    size_t saved_size(const phy_scene &scene) const override;
    void save(const phy_scene &scene, Writer &writer) const override;
    bool restore(const phy_scene &scene, Reader &reader) override;

private:
    Needs pack(const Batch &batch);

    template <typename Visit>
    void for_each_bundle(const Batch &batch, Visit visit) {
        const Span span = bundles_by_batch_[batch.index];
        std::for_each(bundles_.begin() + span.first, bundles_.begin() + span.end, visit);
    }

    // By slot. A slot with no active joint has an empty layout.
    Array<Layout> layouts_;
    Array<Kept> kept_;
    Array<uint32_t> report_by_slot_;

    Plan plan_;
    bool planned_ = false;

    JointStep step_ = {};
    Array<Workspace> workspaces_;
    Array<uint8_t> anchored_; // by index in the solver
    Array<const Mechanism *> awake_;
    Array<Bundle> bundles_;
    Array<Span> bundles_by_batch_;
};

void DirectJointSolver::commit(const phy_scene &scene, const phy_changes &changes) {
    grow(layouts_, scene.joint_slots);
    grow(kept_, scene.joint_slots);
    grow(report_by_slot_, scene.joint_slots);
    planned_ = planned_ && std::none_of(changes.bodies, changes.bodies + changes.body_count,
                                        [](const phy_change &change) { return (change.what & PHY_CHANGE_LOCKS) != 0; });
    for (uint32_t index = 0; index < changes.joint_count; ++index) {
        const auto [slot, what] = changes.joints[index];
        if (what == PHY_CHANGE_TARGET) {
            continue;
        }
        const bool replaced = (what & (PHY_CHANGE_ADDED | PHY_CHANGE_REMOVED)) != 0;
        const Layout layout = what == PHY_CHANGE_REMOVED ? Layout{} : layout_of(scene, scene.joints[slot]);
        if (replaced || !(layout == layouts_[slot])) {
            layouts_[slot] = layout;
            kept_[slot] = {};
            planned_ = false;
        }
        for (uint32_t coordinate = 0; coordinate < coordinate_count; ++coordinate) {
            if (layout.effects[coordinate] != 0) {
                kept_[slot].coordinates[coordinate].limits = limit_of(scene.joints[slot], coordinate).range;
            }
        }
    }
}

// Later layers are solved first, which leaves the trees exact.
Needs DirectJointSolver::pack(const Batch &batch) {
    awake_.clear();
    for (uint32_t index = batch.first_joint; index < batch.first_joint + batch.joint_count; ++index) {
        if (const Mechanism *mechanism = plan_.led_by(step_.joints[index])) {
            awake_.push_back(mechanism);
        }
    }
    std::sort(awake_.begin(), awake_.end(), [](const Mechanism *a, const Mechanism *b) {
        return std::tie(b->layer, a->pattern->serial, a->slots[0]) <
               std::tie(a->layer, b->pattern->serial, b->slots[0]);
    });
    const uint32_t first = count_of(bundles_);
    Needs needs = {};
    for (const Mechanism *mechanism : awake_) {
        Bundle *last = count_of(bundles_) > first ? &bundles_.back() : nullptr;
        if (last != nullptr && last->pattern == mechanism->pattern && last->layer == mechanism->layer &&
            last->lanes < lane_count) {
            last->slots[last->lanes++] = mechanism->slots;
        } else {
            Bundle &bundle = bundles_.emplace_back();
            bundle.pattern = mechanism->pattern;
            bundle.slots.fill(mechanism->slots);
            bundle.lanes = 1;
            bundle.layer = mechanism->layer;
            needs.add(*mechanism->pattern);
        }
    }
    bundles_by_batch_[batch.index] = {first, count_of(bundles_)};
    return needs;
}

void DirectJointSolver::begin_step(const JointStep &step) {
    step_ = step;
    if (!planned_) {
        plan_.build(*step.scene, layouts_);
        planned_ = true;
    }
    bundles_.clear();
    bundles_.reserve(plan_.mechanism_count());
    awake_.reserve(plan_.mechanism_count());
    grow(anchored_, step.bodies.dynamic_count);
    bundles_by_batch_.reserve(anchored_.size());
    grow(bundles_by_batch_, step.batch_count);
    Needs most = {};
    std::for_each_n(step.batches, step.batch_count, [&](const Batch &batch) { most.cover(pack(batch)); });
    while (workspaces_.size() < step.worker_count) {
        workspaces_.emplace_back(workspaces_.get_allocator().hooks());
    }
    for (Workspace &workspace : workspaces_) {
        workspace.reserve(most);
    }
}

void DirectJointSolver::prepare(const Batch &batch, uint32_t worker) {
    workspaces_[worker].clear();
    std::fill_n(anchored_.begin() + batch.first_body, batch.body_count, 0);
    for (uint32_t index = batch.first_joint; index < batch.first_joint + batch.joint_count; ++index) {
        report_by_slot_[step_.joints[index]] = index;
        step_.reports[index] = {step_.joints[index], {}, {}, {}};
    }
    for_each_bundle(batch, [&](Bundle &bundle) {
        workspaces_[worker].furnish(bundle);
        load_bundle(bundle, *step_.scene, step_.bodies, kept_.data(), step_.clock.substep);
        prepare_bundle(bundle, step_.bodies, step_.clock);
        for (uint32_t body = 0; bundle.pattern->anchored && body < bundle.pattern->dynamic_count; ++body) {
            for (const uint32_t index : bundle.bodies[body].indices) {
                anchored_[index] = 1;
            }
        }
    });
}

void DirectJointSolver::warm_start(const Batch &batch, uint32_t substep) {
    for_each_bundle(batch, [&](Bundle &bundle) { warm_start_bundle(bundle, step_.bodies, step_.clock, substep); });
}

// This takes the layers in the opposite order to relax. Going round them in one direction can make their impulses
// spiral.
void DirectJointSolver::solve(const Batch &batch, uint32_t /*substep*/) {
    const Span span = bundles_by_batch_[batch.index];
    for (uint32_t index = span.end; index-- > span.first;) {
        solve_bundle(bundles_[index], step_.bodies, step_.clock);
    }
}

void DirectJointSolver::relax(const Batch &batch, uint32_t substep) {
    for_each_bundle(batch, [&](Bundle &bundle) {
        follow_bodies(bundle, step_.bodies);
        close_gaps(bundle, step_.bodies, step_.clock, substep);
        relax_bundle(bundle, step_.bodies, step_.clock);
    });
}

void DirectJointSolver::rebound(const Batch &batch) {
    solve(batch, step_.clock.substep_count);
}

void DirectJointSolver::finish(const Batch &batch) {
    for_each_bundle(batch, [&](Bundle &bundle) {
        tally_reactions(bundle);
        tally_drives(bundle);
        store_impulses(bundle, kept_.data());
        write_reports(bundle, *step_.scene, step_.bodies, step_.clock.dt, report_by_slot_.data(), step_.reports);
    });
}

size_t DirectJointSolver::saved_size(const phy_scene &scene) const {
    size_t size = 0;
    for (uint32_t slot = 0; slot < std::min(scene.joint_slots, count_of(layouts_)); ++slot) {
        for_each_saved(layouts_[slot], kept_[slot], [&](float impulse) { size += sizeof impulse; });
    }
    return size;
}

void DirectJointSolver::save(const phy_scene &scene, Writer &writer) const {
    for (uint32_t slot = 0; slot < std::min(scene.joint_slots, count_of(layouts_)); ++slot) {
        for_each_saved(layouts_[slot], kept_[slot], [&](float impulse) { writer.write(impulse); });
    }
}

// Any number is taken: joints that fight each other can overflow an impulse, and a replay must fail as the original
// does.
bool DirectJointSolver::restore(const phy_scene &scene, Reader &reader) {
    bool fits = true;
    for (uint32_t slot = 0; slot < std::min(scene.joint_slots, count_of(layouts_)); ++slot) {
        for_each_saved(layouts_[slot], kept_[slot], [&](float &impulse) { fits = fits && reader.read(impulse); });
    }
    return fits;
}

} // namespace

Owned<JointSolver> make_joint_solver(const phy_allocator &allocator) {
    return make<DirectJointSolver>(allocator, allocator);
}

} // namespace phy_bullet
