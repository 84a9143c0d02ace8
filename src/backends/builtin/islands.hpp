// Packs the islands of the shared builder into batches, each solved by one task, and lays out the solver's bodies,
// joints and contacts batch by batch.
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
    uint32_t first_body; // by slot
    uint32_t weight;     // roughly, its cost
    uint32_t batch;
    uint32_t body_count;
    uint32_t substeps;
    uint32_t pairs, constraints; // those that touch, and their manifolds
    float heaviest;              // kg; set only where masses differ greatly
    bool jointed;
    bool driven; // by a kinematic body or a belt
};

struct Run : phyi_run {
    uint32_t end() const {
        return first + count;
    }
};

// A pair with manifolds, and where their results go.
struct Touching {
    uint32_t pair, first_result;
};

// What a batch has beside that which its joints see.
struct BatchContents {
    Run moving_kinematics; // of the solver's bodies
    Run touching;          // of Islands::touching
    Run constraints;
    uint32_t weight;
    StepClock clock;
};

class Islands {
public:
    explicit Islands(const phy_allocator &allocator)
        : all(allocator), batches(allocator), contents(allocator), slots(allocator), index_by_slot(allocator),
          joints(allocator), touching(allocator), allocator_(allocator) {}
    Islands(const Islands &) = delete;
    Islands &operator=(const Islands &) = delete;

    ~Islands() {
        phyi_islands_free(&groups, &allocator_);
    }

    phyi_islands groups{}; // each island's bodies and joints
    Array<Island> all;     // in the same order
    Array<Batch> batches;
    Array<BatchContents> contents; // of each batch

    // The solver's bodies: dynamic ones, moving kinematic ones, the world, and still ones that joints hang from.
    Array<uint32_t> slots, index_by_slot;
    uint32_t dynamic_count = 0, world_index = 0;

    Array<uint32_t> joints;   // awake, batch by batch
    Array<Touching> touching; // batch by batch
    uint32_t constraint_count = 0;
    bool any_crushes = false; // a heavy body touches a much lighter one

    // Finds the islands, each with the most substeps that one of its pairs asks for.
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
    void describe_islands(const World &world);
    void choose_batches(const World &world);
    void place_bodies(const World &world);
    void place_joints(const World &world);
    void place_contacts(const World &world);

    const phy_allocator &allocator_;
};

} // namespace phy_builtin
