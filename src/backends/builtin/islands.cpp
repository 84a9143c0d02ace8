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

// Gives each batch's run its start, after `first`, and empties it to be filled again. Returns the end of the last.
template <typename Record, typename First, typename Count>
uint32_t lay_out(Array<Record> &records, uint32_t first, First first_of, Count count_of) {
    for (Record &record : records) {
        first_of(record) = first;
        first += std::exchange(count_of(record), 0);
    }
    return first;
}

uint32_t lay_out(Array<BatchContents> &contents, uint32_t first, Run BatchContents::*run) {
    return lay_out(
        contents, first, [run](BatchContents &batch) -> uint32_t & { return (batch.*run).first; },
        [run](BatchContents &batch) -> uint32_t & { return (batch.*run).count; });
}

uint32_t lay_out(Array<Batch> &batches, uint32_t Batch::*first, uint32_t Batch::*count) {
    return lay_out(
        batches, 0, [first](Batch &batch) -> uint32_t & { return batch.*first; },
        [count](Batch &batch) -> uint32_t & { return batch.*count; });
}

} // namespace

uint32_t Islands::first_dynamic_body(const World &world, uint32_t joint) {
    uint32_t first = none;
    world.joint_graph.for_each_body(
        joint, [&](uint32_t slot) { first = first == none && world.bodies[slot].type == PHY_DYNAMIC ? slot : first; });
    return first;
}

uint32_t Islands::root_of(uint32_t slot) {
    while (parents_[slot] != slot) {
        slot = parents_[slot] = parents_[parents_[slot]];
    }
    return slot;
}

void Islands::unite(uint32_t a, uint32_t b) {
    const uint32_t root_a = root_of(a), root_b = root_of(b);
    parents_[std::max(root_a, root_b)] = std::min(root_a, root_b);
}

void Islands::connect(const World &world) {
    for (const Array<uint32_t> *list : {&world.awake, &world.moving_kinematics}) {
        for (const uint32_t slot : *list) {
            parents_[slot] = slot;
            island_by_slot_[slot] = none;
        }
    }
    for (const uint32_t index : world.contacts.touching) {
        const Pair &pair = world.contacts.pairs[index];
        if (!pair.anchored) {
            unite(pair.body_a, pair.body_b);
        }
    }
    joints.clear();
    for (const uint32_t slot : world.jointed) {
        world.joint_graph.for_each_joint(world.bodies[slot], [&](uint32_t joint) {
            if (first_dynamic_body(world, joint) != slot) {
                return;
            }
            joints.push_back(joint);
            world.joint_graph.for_each_body(joint, [&](uint32_t other) {
                if (world.bodies[other].moving) {
                    unite(slot, other);
                }
            });
        });
    }
}

void Islands::number_islands(const World &world) {
    all.clear();
    any_crushes = false;
    for (const uint32_t slot : world.awake) {
        uint32_t &island = island_by_slot_[root_of(slot)];
        if (island == none) {
            island = count_of(all);
            all.emplace_back().first_body = slot;
        }
        island_by_slot_[slot] = island;
        all[island].weight++;
        all[island].body_count++;
    }
    for (const uint32_t slot : world.moving_kinematics) { // one that touches nothing stays in none
        island_by_slot_[slot] = island_by_slot_[root_of(slot)];
        if (island_by_slot_[slot] != none) {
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
        island.constrained = true;
        island.driven = island.driven || pair.belt;
    }
    for (const uint32_t joint : joints) {
        Island &island = of(first_dynamic_body(world, joint));
        island.weight += joint_weight;
        island.constrained = island.jointed = true;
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
        if (island_by_slot_[slot] != none) {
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
        if (island_by_slot_[slot] != none) {
            Run &moving_kinematics = contents[of(slot).batch].moving_kinematics;
            place(slot, moving_kinematics.first + moving_kinematics.count++);
        }
    }
}

void Islands::place_joints(const World &world) {
    order_.clear();
    for (const uint32_t joint : joints) {
        order_.push_back(uint64_t{island_by_slot_[first_dynamic_body(world, joint)]} << 32 | joint);
    }
    if (!std::is_sorted(order_.begin(), order_.end())) {
        std::sort(order_.begin(), order_.end());
    }
    for (uint32_t i = 0; i < count_of(joints); i++) {
        joints[i] = static_cast<uint32_t>(order_[i]);
        Batch &batch = batches[all[order_[i] >> 32].batch];
        if (batch.joint_count++ == 0) {
            batch.first_joint = i;
        }
        world.joint_graph.for_each_body(joints[i], [this](uint32_t slot) {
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

void Islands::find(const World &world) {
    for (Array<uint32_t> *by_slot : {&parents_, &island_by_slot_, &index_by_slot}) {
        grow(*by_slot, world.bodies.size());
    }
    connect(world);
    number_islands(world);
}

void Islands::form_batches(const World &world) {
    choose_batches(world);
    place_bodies(world);
    place_joints(world);
    place_contacts(world);
}

} // namespace phy_builtin
