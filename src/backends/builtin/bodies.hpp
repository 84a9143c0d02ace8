// What the backend keeps of each body beside the core's record, and which bodies move.
#pragma once

#include "backends/builtin/memory.hpp"
#include "backends/builtin/scene.hpp"
#include "backends/builtin/vectors.hpp"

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

struct alignas(64) Body {
    Position center{}; // of mass
    phy_quat rotation{0, 0, 0, 1};
    phy_vec3 travel{}, spin{}; // its velocities times dt as the step began; zero while it is still

    phy_vec3 local_center{};
    float reach = 0;                     // from the centre of mass to the farthest point of a dynamic body
    float thickness = 0, half_width = 0; // of an awake body's thickest collider; infinite if it has none
    float mass = 0;                      // kg
    float rest_time = 0;                 // s for which it has been slow enough to sleep
    float ballast = 0;                   // kg; see ballast.hpp
    phy_body_type type = PHY_STATIC;
    uint32_t next_sleeper = none;           // an island that fell asleep is a ring, and wakes as one
    uint32_t first_sleeping_contact = none; // contacts kept while it sleeps, in which it is body b
    uint32_t first_joint_end = none;
    uint32_t load = none; // its place in this step's loads
    uint8_t crowding = 0; // its contacts with other dynamic bodies, up to a limit, while crowds are thinned out
    bool present = false;
    bool moving = false;       // dynamic and awake, or kinematic with a move in this step
    bool newly_moving = false; // has not looked for pairs since it woke
    bool listed = false;       // in World::awake, which may still hold bodies that have stopped
    bool ccd = false;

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

// The bodies that each joint ties, and the joints of each body that can move. A gear ties up to four.
class JointGraph {
public:
    static constexpr uint32_t ends_per_joint = 4;

    explicit JointGraph(const phy_allocator &allocator) : ends_(allocator) {}

    void add(const phy_scene &scene, uint32_t joint, Array<Body> &bodies);
    void remove(uint32_t joint, Array<Body> &bodies);

    template <typename Visit>
    void for_each_joint(const Body &body, Visit visit) const {
        for (uint32_t end = body.first_joint_end; end != none; end = ends_[end].next) {
            visit(end / ends_per_joint);
        }
    }

    template <typename Visit>
    void for_each_body(uint32_t joint, Visit visit) const {
        for (uint32_t end = joint * ends_per_joint; end < (joint + 1) * ends_per_joint; end++) {
            if (ends_[end].body != none) {
                visit(ends_[end].body);
            }
        }
    }

private:
    struct End {
        uint32_t body = none, previous = none, next = none;
    };

    Array<End> ends_;
};

struct World;

// Takes the edits to bodies, colliders and joints.
void commit(World &world, const phy_scene &scene, const phy_changes &changes);

// Forgets which colliders were edited, once their contacts have been found again.
void clear_edits(World &world);

// Copies a body's pose, centre of mass and settings from the store.
void read_body(World &world, const phy_scene &scene, uint32_t slot);

} // namespace phy_builtin
