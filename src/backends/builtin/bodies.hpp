// What the backend keeps of each body beside the core's record.
#pragma once

#include "backends/builtin/scene.hpp"
#include "backends/builtin/vectors.hpp"
#include "backends/support/arrays.hpp"
#include "backends/support/joint_graph.h"

#include <physics/backend.h>

#include <utility>

namespace phy_builtin {

constexpr uint32_t none = PHY_NO_SLOT;

// A position in double precision, so that slow motion and shallow contact survive far from the origin.
struct Position {
    double x, y, z;
};

inline Position to_position(phy_vec3 v) {
    return {v.x, v.y, v.z};
}

inline phy_vec3 to_vector(Position p) {
    return {static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)};
}

inline Position operator+(Position p, phy_vec3 v) {
    return {p.x + v.x, p.y + v.y, p.z + v.z};
}

inline Position operator-(Position a, Position b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

// What a body remembers of its island's substeps; see solver/effort.hpp.
struct SubstepMemory {
    uint8_t count = 0;
    uint8_t wanted = 0; // the most that were measured since the last review
    uint8_t steps_to_review = 0;
};

struct alignas(64) Body {
    Position center{}; // of mass
    phy_quat rotation{0, 0, 0, 1};
    phy_vec3 travel{}, spin{}; // its velocities times dt as the step began; zero while it is still

    phy_vec3 local_center{};
    float reach = 0;                     // from the centre of mass to the farthest point of a dynamic body
    float thickness = 0, half_width = 0; // of an awake body's thickest collider; infinite if it has none
    float mass = 0;                      // kg
    float contact_mass = 0;              // kg; see contact_mass_of
    float shoving_mass = 0;              // kg: of what is about to carry it along, or 0; see shoves.hpp
    phy_body_type type = PHY_STATIC;
    uint32_t next_sleeper = none;           // an island that fell asleep is a ring, and wakes as one
    uint32_t first_sleeping_contact = none; // contacts kept while it sleeps, in which it is body b
    uint32_t load = none;                   // its place in this step's loads
    SubstepMemory substeps;
    bool present = false;
    bool moving = false;       // dynamic and awake, or kinematic with a move in this step
    bool newly_moving = false; // has not looked for pairs since it woke
    bool listed = false;       // in World::awake, which may still hold bodies that have stopped
    bool disturbed = false;    // in World::disturbed
    bool newly_shoved = false;
    bool ccd = false;
    bool jointed = false; // set as it starts a step

    bool sleeps() const {
        return type == PHY_DYNAMIC && !moving;
    }

    void place(phy_pose origin) {
        rotation = origin.rotation;
        center = to_position(origin.position) + phy_quat_rotate(rotation, local_center);
    }

    // The pose of its origin, measured from a point.
    phy_pose pose_from(Position point) const {
        return {to_vector((center - point) + -phy_quat_rotate(rotation, local_center)), rotation};
    }
};

static_assert(sizeof(Body) == 128, "a third cache line would add half to a large level's memory for bodies");

// Owns the shared graph of joints.
struct JointGraph : phyi_joint_graph {
    explicit JointGraph(const phy_allocator &hooks) : phyi_joint_graph{}, allocator(hooks) {}
    JointGraph(const JointGraph &) = delete;
    JointGraph &operator=(const JointGraph &) = delete;

    ~JointGraph() {
        phyi_joint_graph_free(this, &allocator);
    }

    // Calls visit(slot) for each body that a joint ties.
    template <typename Visit>
    void for_each_body(uint32_t joint, Visit visit) const {
        for (uint32_t end = 0; end < phyi_joint_end_count(this, joint); end++) {
            visit(phyi_joint_body(this, joint, end));
        }
    }

    const phy_allocator &allocator;
};

struct World;

// Copies a body's pose, centre of mass and settings from the store.
void read_body(World &world, const phy_scene &scene, uint32_t slot);

} // namespace phy_builtin
