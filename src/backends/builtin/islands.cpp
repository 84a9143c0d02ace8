#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// A body and a manifold weigh one each. A batch of this weight fills its vectors well, and its rows stay in the cache.
constexpr uint32_t batch_weight = 1024;
constexpr uint32_t joint_weight = 2;

// Of a pair that touches.
uint32_t manifold_count(const Pair &pair) {
    return static_cast<uint32_t>(35 - __builtin_clz(pair.point_counts)) / 4;
}

// These two are the middle pass of a counting sort by batch, as phyi_run_lay_out is. They return the end of the last
// run.
uint32_t lay_out(Array<BatchContents> &contents, uint32_t total, Run BatchContents::*run) {
    for (BatchContents &batch : contents) {
        phyi_run_lay_out(&(batch.*run), &total);
    }
    return total;
}

uint32_t lay_out(Array<Batch> &batches, uint32_t Batch::*first, uint32_t Batch::*count) {
    uint32_t total = 0;
    for (Batch &batch : batches) {
        batch.*first = total;
        total += std::exchange(batch.*count, 0);
    }
    return total;
}

} // namespace

void Islands::describe_islands(const World &world) {
    all.clear();
    any_crushes = false;
    for (uint32_t i = 0; i < groups.all.count; i++) {
        const phyi_island &group = groups.all.items[i];
        Island &island = all.emplace_back();
        island.first_body = groups.bodies.items[group.bodies.first];
        island.body_count = group.bodies.count;
        island.weight = group.bodies.count + joint_weight * group.joints.count;
        island.jointed = group.joints.count > 0;
    }
    for (const uint32_t slot : world.moving_kinematics) {
        if (number_of(slot) != none) { // it touches something
            of(slot).driven = true;
        }
    }
    for (const uint32_t index : world.contacts.touching) {
        const Pair &pair = world.contacts.pairs[index];
        Island &island = of(pair.body_b);
        island.weight++;
        island.pairs++;
        any_crushes = any_crushes || pair.substeps != 0;
        island.substeps = std::max<uint32_t>(island.substeps, pair.substeps);
        island.constraints += manifold_count(pair);
        island.driven = island.driven || pair.belt;
    }
}

// The count aimed at is a power of two, so that the usual numbers of threads share the batches evenly.
void Islands::choose_batches(const World &world) {
    uint32_t target = 0;
    for (const Island &island : all) {
        target += island.weight;
    }
    while (target > batch_weight) {
        target = (target + 1) / 2;
    }
    batches.clear();
    contents.clear();
    uint32_t open[PHY_BUILTIN_MAX_SUBSTEPS + 1]; // the batch that is being filled, by its substeps
    std::fill(std::begin(open), std::end(open), none);
    for (Island &island : all) {
        uint32_t &batch = open[island.substeps];
        if (batch == none || contents[batch].weight >= target) {
            batch = count_of(batches);
            batches.push_back({batch, 0, 0, 0, 0});
            contents.push_back({{},
                                {},
                                {},
                                0,
                                island.substeps == world.clock.substep_count
                                    ? world.clock
                                    : StepClock{world.clock.dt, world.clock.dt / static_cast<float>(island.substeps),
                                                island.substeps}});
        }
        island.batch = batch;
        contents[batch].weight += island.weight;
        contents[batch].touching.count += island.pairs;
        contents[batch].constraints.count += island.constraints;
    }
}

void Islands::place_bodies(const World &world) {
    for (const uint32_t slot : world.awake) {
        batches[of(slot).batch].body_count++;
    }
    for (const uint32_t slot : world.moving_kinematics) {
        if (number_of(slot) != none) {
            contents[of(slot).batch].moving_kinematics.count++;
        }
    }
    dynamic_count = lay_out(batches, &Batch::first_body, &Batch::body_count);
    world_index = lay_out(contents, dynamic_count, &BatchContents::moving_kinematics);
    slots.resize(world_index + 1);
    slots[world_index] = none;
    const auto place = [this](uint32_t slot, uint32_t index) {
        slots[index] = slot;
        index_by_slot[slot] = index;
    };
    for (const uint32_t slot : world.awake) {
        Batch &batch = batches[of(slot).batch];
        place(slot, batch.first_body + batch.body_count++);
    }
    for (const uint32_t slot : world.moving_kinematics) {
        if (number_of(slot) != none) {
            Run &moving_kinematics = contents[of(slot).batch].moving_kinematics;
            place(slot, moving_kinematics.first + moving_kinematics.count++);
        }
    }
}

void Islands::place_joints(const World &world) {
    for (uint32_t i = 0; i < count_of(all); i++) {
        batches[all[i].batch].joint_count += groups.all.items[i].joints.count;
    }
    joints.resize(lay_out(batches, &Batch::first_joint, &Batch::joint_count));
    for (uint32_t i = 0; i < count_of(all); i++) {
        Batch &batch = batches[all[i].batch];
        const phyi_run run = groups.all.items[i].joints;
        for (uint32_t k = run.first; k < run.first + run.count; k++) {
            joints[batch.first_joint + batch.joint_count++] = groups.joints.items[k];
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
    grow(touching, lay_out(contents, 0, &BatchContents::touching));
    constraint_count = lay_out(contents, 0, &BatchContents::constraints);
    for (const uint32_t index : world.contacts.touching) {
        const Pair &pair = world.contacts.pairs[index];
        BatchContents &batch = contents[of(pair.body_b).batch];
        touching[batch.touching.first + batch.touching.count++] = {index, batch.constraints.end()};
        batch.constraints.count += manifold_count(pair);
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
    describe_islands(world);
}

void Islands::trim() {
    discard(all, slots, touching);
    phyi_islands_free(&groups, &allocator_);
}

void Islands::form_batches(const World &world) {
    choose_batches(world);
    place_bodies(world);
    place_joints(world);
    place_contacts(world);
}

} // namespace phy_builtin
