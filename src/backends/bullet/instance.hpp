// What the two modes share: the scene's bodies and shapes as Bullet's objects, kept in step with the core's edits.
#pragma once

#include "backends/bullet/body.hpp"

#include <physics/bullet.h>

namespace phy_bullet {

// Thrown to fail the present call. The backend's entry points catch it.
struct Failure {
    phy_status status;
    uint32_t body;
    const char *message;
};

class Instance {
public:
    Instance(const phy_backend_setup &setup, const phy_bullet_options &options);
    Instance(const Instance &) = delete;
    Instance &operator=(const Instance &) = delete;
    virtual ~Instance() = default;

    virtual void commit(const phy_scene &scene, const phy_changes &changes);
    void step(const phy_scene &scene, const phy_step_input &input, phy_step_output &output);
    void *native(uint32_t kind, uint32_t slot);

    const phy_backend_host &host;

protected:
    virtual btDiscreteDynamicsWorld &dynamics() = 0;
    virtual btTypedConstraint *constraint(uint32_t slot) = 0;
    virtual void simulate(const phy_scene &scene, const phy_step_input &input) = 0;

    // Stages of a commit. `what` has the body's PHY_CHANGE_* bits and those of its colliders, already applied.
    virtual void remove_joint(uint32_t slot) = 0;
    virtual void remove_body(Body &body) = 0;
    virtual void update_body(const phy_scene &scene, Body &body, uint32_t what) = 0;
    virtual void update_joint(const phy_scene &scene, uint32_t slot, uint32_t what) = 0;

    void configure_solver();
    // For a destructor: takes the game's own objects out of the world, and drops all pairs at once.
    void empty_world();
    Body &body_or_anchor(uint32_t slot) {
        return slot == PHY_NO_SLOT ? anchor_ : *bodies_[slot];
    }

    const phy_bullet_options options_;
    const float dt_;
    ShapeFactory factory_;
    std::vector<std::shared_ptr<Shape>> shapes_; // by collider slot
    std::vector<std::unique_ptr<Body>> bodies_;  // by slot
    Body anchor_;                                // what a joint to the world holds on to; it is not in the world
    int body_count_ = 0, joint_count_ = 0;       // the world's other objects are the game's own
    bool is_exposed_ = false;                    // the game has asked for a native object, and may have edited it

    std::vector<phy_moved_body> moved_;
    std::vector<phy_contact_report> contacts_;
    std::vector<phy_joint_report> reactions_;
    phy_step_profile profile_{};

private:
    void drop_body(uint32_t slot);
    void edit_body(const phy_scene &scene, uint32_t slot, uint32_t what);

    std::vector<uint32_t> holders_; // the body of each collider
};

} // namespace phy_bullet
