// A body of the scene as a btRigidBody.
#pragma once

#include "backends/bullet/shapes.hpp"

#include "backends/support/sleep.h"

#include <btBulletDynamicsCommon.h>

namespace phy_bullet {

class Joint;
class Pair;

// What a body carries from step to step besides its motion. Snapshots save it as it is.
struct BodyHistory {
    float substep_rate; // 1/s: what its joints have needed lately
    phyi_rest rest;
};

class Body final : public btRigidBody {
public:
    Body(uint32_t body_slot, const phy_scene_body &record);

    // Null for an object that the game put in the world.
    static Body *of(const btCollisionObject *object) {
        return object->internalGetExtensionPointer() == object
                   ? static_cast<Body *>(object->internalGetExtensionPointer())
                   : nullptr;
    }

    // Gathers the colliders' shapes, which are by slot. With `bare`, a lone centred one needs no compound.
    void set_colliders(const phy_scene &scene, const std::vector<std::shared_ptr<Shape>> &shapes, bool bare);
    void set_mass(const phy_scene_body &record);
    void set_locks(const phy_scene_body &record);
    void set_pose(const phy_pose &pose);
    void set_velocity(const phy_body_state &state);
    void set_awake(const phy_scene &scene, bool awake);
    // Takes away its velocity and forces, and puts a kinematic body to sleep.
    void stop();

    void limit_speed(const phy_scene_body &record);
    void update_inertia();
    // Whether its spin changes with no torque: it has unequal moments of inertia, and no lock on turning.
    bool tumbles() const;
    // Turns it as a free body does, which keeps its angular momentum.
    void tumble(float seconds);
    phy_moved_body report(const phy_scene_body &record) const;

    bool is_dynamic() const {
        return !isStaticOrKinematicObject();
    }

    // From gravity and the other forces on it.
    btVector3 acceleration() const {
        return getTotalForce() * getInvMass();
    }

    // How fast a spin moves the body's outline, in m/s: not at all for a ball, or a wheel about its axle.
    float outline_speed(const btVector3 &spin) const {
        return outline_radius_ == 0
                   ? 0
                   : outline_radius_ *
                         (axle_.isZero() ? spin : spin.cross(getWorldTransform().getBasis() * axle_)).length();
    }

    float turn_rate(const btVector3 &spin) const {
        return outline_radius_ == 0 ? 0 : outline_speed(spin) / outer_radius;
    }

    const uint32_t slot;
    btTransform origin = btTransform::getIdentity(); // in Bullet's frame for it, which is its principal axes
    std::vector<Part> parts;                         // the children of `compound`, in Bullet's frame
    std::unique_ptr<btCompoundShape> compound;
    phy_wide_filter filter{};                        // of all its colliders together
    int32_t group = 0;                               // the greatest of theirs
    float inner_radius = INFINITY, outer_radius = 0; // of its thinnest part; around all, about the centre of mass
    bool rolls = false;                              // some part is round
    float given_friction = 0, given_restitution = 0; // Bullet's own values differ from these after a native edit

    // The rest is used only outside stock mode.
    float linear_damping = 0, angular_damping = 0; // 1/s
    std::vector<Pair *> pairs;                     // by the other body's slot
    std::vector<Joint *> joints;                   // by slot
    BodyHistory history{};
    btTransform start;                  // of this step
    uint32_t deep_neighbours = 0;       // that it overlaps deeply, in this step
    btTransform guarded;                // the last pose in this step that is known to be outside the level
    btVector3 expected_travel = zero(); // in this substep, when its contacts were found
    float expected_turn = 0;            // m: of its outline
    float extra_reach = 0;              // m: how much further they must be looked for
    float free_time = 0;                // s: until it meets a body of another island
    bool is_pushed = false;             // by a contact, in this substep
    bool is_moving = false;             // a kinematic body, in this step

private:
    float outline_radius_ = 0;
    btVector3 axle_ = zero();
};

} // namespace phy_bullet
