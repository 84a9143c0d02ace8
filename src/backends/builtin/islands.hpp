// Groups the moving bodies into islands, which sleep as one, and the islands into batches, which are solved apart.
//
// They are found afresh, whenever anything has changed, from lists that are in the order of slots. So there is nothing
// to save, and nothing depends on the number of threads.
#pragma once

#include "backends/builtin/bodies.hpp"
#include "backends/builtin/solver/solver_body.hpp"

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
    bool constrained;            // has a contact or a joint
    bool jointed;
    bool driven;   // by a kinematic body or a belt
    bool restless; // cannot sleep in this step
};

// A run of an array.
struct Run {
    uint32_t first, count;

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
          joints(allocator), touching(allocator), parents_(allocator), island_by_slot_(allocator), order_(allocator) {}

    Array<Island> all;
    Array<Batch> batches;
    Array<BatchContents> contents; // of each batch

    // The solver's bodies: dynamic ones, moving kinematic ones, the world, and still ones that joints hang from.
    Array<uint32_t> slots, index_by_slot;
    uint32_t dynamic_count = 0, world_index = 0;

    Array<uint32_t> joints;   // awake, island by island
    Array<Touching> touching; // batch by batch
    uint32_t constraint_count = 0;
    bool any_crushes = false; // a heavy body touches a much lighter one

    // Finds the islands, each with the most substeps that one of its pairs asks for.
    void find(const World &world);

    // Sorts them into batches, each of one number of substeps.
    void form_batches(const World &world);

    // Of a moving body: its island's place in `all`, and that island.
    uint32_t number_of(uint32_t slot) const {
        return island_by_slot_[slot];
    }

    Island &of(uint32_t slot) {
        return all[island_by_slot_[slot]];
    }

    const Island &of(uint32_t slot) const {
        return all[island_by_slot_[slot]];
    }

    static uint32_t first_dynamic_body(const World &world, uint32_t joint);

private:
    uint32_t root_of(uint32_t slot);
    void unite(uint32_t a, uint32_t b);
    void connect(const World &world);
    void number_islands(const World &world);
    void choose_batches(const World &world);
    void place_bodies(const World &world);
    void place_joints(const World &world);
    void place_contacts(const World &world);

    Array<uint32_t> parents_, island_by_slot_;
    Array<uint64_t> order_;
};

} // namespace phy_builtin
