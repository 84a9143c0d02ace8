#include "backends/builtin/world.hpp"

#include <physics/backend/coordinates.h>

namespace phy_builtin {
namespace {

// A body and a manifold weigh one each. A batch of this weight fills its vectors well, and its rows stay in the cache.
constexpr uint32_t batch_weight = 1024;
constexpr uint32_t joint_weight = 2;

// Of a pair that touches.
uint32_t manifold_count(const Pair &pair) {
    return static_cast<uint32_t>(35 - __builtin_clz(pair.point_counts)) / 4;
}

// Whether a joint keeps its bodies from turning freely against each other.
bool holds_pose(const phy_scene_joint &joint) {
    const phy_scene_axis *turns = joint.axes + PHY_DOF_RX;
    return std::all_of(turns, turns + 3, [](const phy_scene_axis &axis) {
        return phy_axis_is_locked(&axis) || (axis.driven && axis.stiffness > 0);
    });
}

// At the farthest point of the body that it holds back.
float armature_mass_of(const World &world, const phy_scene &scene, const phy_scene_joint &joint) {
    if (joint.armature == 0) {
        return 0;
    }
    const phy_scene_joint &first = joint.term_count > 0 ? joint_at(scene, joint.terms[0].joint) : joint;
    const float armature =
        joint.armature * (joint.term_count > 0 ? joint.terms[0].coefficient * joint.terms[0].coefficient : 1);
    const Body &body = world.bodies[first.body_b];
    if (first.type == PHY_PRISMATIC || body.type != PHY_DYNAMIC) {
        return first.type == PHY_PRISMATIC ? armature : 0;
    }
    const float lever = body.reach + phy_vec3_distance(first.frame_b.position, body.local_center);
    return body.reach > 0 ? armature / (lever * lever) : 0;
}

constexpr Run Batch::*runs[] = {&Batch::islands, &Batch::bodies,   &Batch::moving_kinematics,
                                &Batch::joints,  &Batch::touching, &Batch::constraints};

} // namespace

void set_substeps(Batch &batch, const StepClock &world_clock, uint32_t count) {
    const bool same = count == world_clock.substep_count;
    batch.clock = same ? world_clock : StepClock{world_clock.dt, world_clock.dt / static_cast<float>(count), count};
    batch.refinement = world_clock.substep / batch.clock.substep;
}

void Islands::describe_islands(const World &world, const phy_scene &scene) {
    all.clear();
    for (uint32_t i = 0; i < groups.all.count; i++) {
        const phyi_island &group = groups.all.items[i];
        Batch &alone = all.emplace_back().alone;
        alone.islands.count = 1;
        alone.bodies.count = group.bodies.count;
        alone.joints.count = group.joints.count;
        alone.weight = group.bodies.count + joint_weight * group.joints.count;
        for (uint32_t k = 0; k < group.joints.count; k++) {
            const phy_scene_joint &joint = joint_at(scene, groups.joints.items[group.joints.first + k]);
            all.back().braced = all.back().braced || holds_pose(joint);
            for (const uint32_t slot : {joint.body_a, joint.body_b}) {
                all.back().anchored |= slot == none || world.bodies[slot].type != PHY_DYNAMIC;
            }
            all.back().armature_mass = std::max(all.back().armature_mass, armature_mass_of(world, scene, joint));
        }
    }
    for (const uint32_t slot : world.moving_kinematics) {
        if (number_of(slot) != none) { // it touches something
            of(slot).driven = true;
            of(slot).alone.moving_kinematics.count++;
        }
    }
    for (const uint32_t index : world.contacts.touching) {
        const Pair &pair = world.contacts.pairs[index];
        Island &island = of(pair.body_b);
        island.alone.weight++;
        island.alone.touching.count++;
        island.alone.constraints.count += manifold_count(pair);
        island.driven = island.driven || pair.belt;
    }
}

// The count aimed at is a power of two, so that the usual numbers of threads share the batches evenly.
void Islands::choose_batches(const World &world) {
    uint32_t target = 0;
    for (const Island &island : all) {
        target += island.alone.weight;
    }
    while (target > batch_weight) {
        target = (target + 1) / 2;
    }
    batches.clear();
    uint32_t open[PHY_BUILTIN_MAX_SUBSTEPS + 1]; // the batch that is being filled, by its substeps
    std::fill(std::begin(open), std::end(open), none);
    for (Island &island : all) {
        set_substeps(island.alone, world.clock, island.memory.count);
        uint32_t &batch = open[island.memory.count];
        if (batch == none || batches[batch].weight >= target) {
            batch = count_of(batches);
            set_substeps(batches.emplace_back(), world.clock, island.memory.count);
        }
        island.batch = batch;
        batches[batch].weight += island.alone.weight;
        for (Run Batch::*run : runs) {
            (batches[batch].*run).count += (island.alone.*run).count;
        }
    }
}

// A counting sort by batch. It leaves empty the runs of each island that are filled from lists of the whole world.
void Islands::lay_out_batches() {
    const auto lay_out = [this](Run Batch::*run, uint32_t total) {
        for (Batch &batch : batches) {
            phyi_run_lay_out(&(batch.*run), &total);
        }
        return total;
    };
    lay_out(&Batch::islands, 0);
    dynamic_count = lay_out(&Batch::bodies, 0);
    world_index = lay_out(&Batch::moving_kinematics, dynamic_count);
    joints.resize(lay_out(&Batch::joints, 0));
    grow(touching, lay_out(&Batch::touching, 0));
    constraint_count = lay_out(&Batch::constraints, 0);
    for (Island &island : all) {
        for (Run Batch::*run : runs) {
            Run &whole = batches[island.batch].*run;
            (island.alone.*run).first = whole.end();
            whole.count += (island.alone.*run).count;
        }
        island.alone.moving_kinematics.count = island.alone.touching.count = island.alone.constraints.count = 0;
    }
}

void Islands::place_bodies(const World &world) {
    slots.resize(world_index + 1);
    slots[world_index] = none;
    const auto place = [this](uint32_t slot, uint32_t index) {
        slots[index] = slot;
        index_by_slot[slot] = index;
    };
    for (uint32_t i = 0; i < count_of(all); i++) {
        const Run run = all[i].alone.bodies;
        for (uint32_t k = 0; k < run.count; k++) {
            place(groups.bodies.items[groups.all.items[i].bodies.first + k], run.first + k);
        }
    }
    for (const uint32_t slot : world.moving_kinematics) {
        if (number_of(slot) != none) {
            Run &run = of(slot).alone.moving_kinematics;
            place(slot, run.first + run.count++);
        }
    }
}

void Islands::place_joints(const World &world) {
    for (uint32_t i = 0; i < count_of(all); i++) {
        const Run run = all[i].alone.joints;
        for (uint32_t k = 0; k < run.count; k++) {
            joints[run.first + k] = groups.joints.items[groups.all.items[i].joints.first + k];
        }
    }
    for (const uint32_t joint : joints) {
        world.joint_graph.for_each_body(joint, [this](uint32_t slot) {
            if (index_by_slot[slot] >= slots.size() || slots[index_by_slot[slot]] != slot) {
                index_by_slot[slot] = count_of(slots);
                slots.push_back(slot);
            }
        });
    }
}

void Islands::place_contacts(const World &world) {
    for (const uint32_t index : world.contacts.touching) {
        const Pair &pair = world.contacts.pairs[index];
        Batch &island = of(pair.body_b).alone;
        touching[island.touching.first + island.touching.count++] = {index, island.constraints.end()};
        island.constraints.count += manifold_count(pair);
    }
}

void Islands::find(const World &world, const phy_scene &scene) {
    grow(index_by_slot, world.bodies.size());
    throw_unless_allocated(phyi_islands_begin(&groups, &allocator_, &scene, world.awake.data(), count_of(world.awake),
                                              world.moving_kinematics.data(), count_of(world.moving_kinematics)));
    for (const uint32_t index : world.contacts.touching) {
        const Pair &pair = world.contacts.pairs[index];
        if (!pair.anchored) {
            phyi_islands_link(&groups, pair.body_a, pair.body_b);
        }
    }
    throw_unless_allocated(phyi_islands_finish(&groups, &allocator_, &scene, &world.joint_graph));
    describe_islands(world, scene);
}

void Islands::trim() {
    discard(all, slots, touching);
    phyi_islands_free(&groups, &allocator_);
}

void Islands::form_batches(const World &world) {
    choose_batches(world);
    lay_out_batches();
    place_bodies(world);
    place_joints(world);
    place_contacts(world);
}

} // namespace phy_builtin
