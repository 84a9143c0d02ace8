// Packs the islands of the shared builder into batches, each solved by one task, and lays out the solver's bodies,
// joints and contacts batch by batch, and within a batch island by island.
//
// This is done afresh, whenever anything has changed, from lists that are in the order of slots. So there is nothing to
// save, and nothing depends on the number of threads.
#pragma once

#include "backends/builtin/bodies.hpp"
#include "backends/builtin/solver/solver_body.hpp"
#include "backends/support/islands.h"

namespace phy_builtin {

// Bodies tied by contacts and joints. A moving kinematic body ties too, so that just one batch has to move it.
struct Island {
    Batch alone; // its own part of its batch, which is a batch too
    uint32_t batch;
    bool anchored; // a joint ties it to something that is not dynamic
    bool braced;   // a joint holds its bodies in a pose, as a robot's do, so that their weight may all bear on one foot
    bool driven;   // by a kinematic body or a belt
    float armature_mass; // kg: the most that an armature adds to what a contact meets

    // Set in each step; see solver/effort.hpp.
    SubstepMemory memory;
    phy_range masses; // kg
    float stack_substeps;
};

void set_substeps(Batch &batch, const StepClock &world_clock, uint32_t count);

// A pair with manifolds, and where their results go.
struct Touching {
    uint32_t pair, first_result;
};

class Islands {
public:
    explicit Islands(const phy_allocator &allocator)
        : all(allocator), batches(allocator), slots(allocator), index_by_slot(allocator), joints(allocator),
          touching(allocator), allocator_(allocator) {}
    Islands(const Islands &) = delete;
    Islands &operator=(const Islands &) = delete;

    ~Islands() {
        phyi_islands_free(&groups, &allocator_);
    }

    phyi_islands groups{}; // each island's bodies and joints
    Array<Island> all;     // in the same order
    Array<Batch> batches;

    // The solver's bodies: dynamic ones, moving kinematic ones, the world, and still ones that joints hang from.
    Array<uint32_t> slots, index_by_slot;
    uint32_t dynamic_count = 0, world_index = 0;

    Array<uint32_t> joints;   // awake, batch by batch
    Array<Touching> touching; // batch by batch
    uint32_t constraint_count = 0;

    void find(const World &world, const phy_scene &scene);

    // Sorts them into batches, each of one number of substeps.
    void form_batches(const World &world);

    // Of a moving body: its island's place in `all`, and that island.
    uint32_t number_of(uint32_t slot) const {
        return phyi_island_of(&groups, slot);
    }

    Island &of(uint32_t slot) {
        return all[phyi_island_of(&groups, slot)];
    }

    const Island &of(uint32_t slot) const {
        return all[phyi_island_of(&groups, slot)];
    }

    // Gives back the room for islands that have gone to sleep.
    void trim();

private:
    void describe_islands(const World &world, const phy_scene &scene);
    void choose_batches(const World &world);
    void lay_out_batches();
    void place_bodies(const World &world);
    void place_joints(const World &world);
    void place_contacts(const World &world);

    const phy_allocator &allocator_;
};

} // namespace phy_builtin
