// Any joint of the library as one Bullet constraint, whose rows are the core's own coordinates.
//
// Bullet's btGeneric6DofSpring2Constraint measures other angles, and its stiff springs sag or diverge.
#pragma once

#include "backends/bullet/body.hpp"

#include <physics/backend/coordinates.h>

#include <array>

namespace phy_bullet {

// One equation of a solve: rate + compliance * impulse = target, with the impulse between its bounds.
struct JointRow {
    enum Kind : uint32_t {
        lock,  // holds `jacobian.value` at 0
        limit, // keeps it from going below 0
        force  // a spring, a drive, a damper or friction
    };

    phy_joint_row jacobian;
    Kind kind;
    uint32_t id;     // the same from step to step
    float curvature; // the rate that keeps the value as it is, while the bodies turn through the substep
    float target, compliance, lower, upper;
};

class Joint final : public btTypedConstraint {
public:
    // Six rows for each coordinate, and the cone counts as one.
    static constexpr uint32_t rows_per_axis = 6, cone = PHY_DOF_COUNT, axis_count = cone + 1;

    // What it carries from step to step. Snapshots save it as it is.
    struct History {
        float forces[axis_count * rows_per_axis]; // of each row in the last substep: the warm start
        phy_vec3 tension;                         // their sum on body b
        float rotor_rate;                         // the armature's, which an impulse on a body leaves as it was
        uint32_t rotor_turns;                     // 0 if it is to take the joint's rate instead
    };

    // A gear also has the bodies that carry its two joints; any other has null for those.
    Joint(uint32_t joint_slot, const std::array<Body *, 4> &ends);

    void getInfo1(btConstraintInfo1 *info) override;
    void getInfo2(btConstraintInfo2 *info) override;
    void setParam(int /*number*/, btScalar /*value*/, int /*axis*/) override {}
    btScalar getParam(int /*number*/, int /*axis*/) const override {
        return 0;
    }

    void begin_step(const phy_scene &scene, float dt);
    // Makes `rows` for a substep of h seconds, or for an impact, which only rigid rows and armature take part in.
    void prepare(float h, bool impact);
    // Takes a row's impulse from a solve. `h` is 0 if that was too brief to tell the force.
    void take(const JointRow &row, float impulse, float h);
    // Once a solve's impulses are all taken, and its bodies have their new velocities for `h` seconds.
    void finish(float h);

    // How many substeps a second it needs to stay stable and to keep its energy.
    float needed_rate(bool has_contacts) const;

    // Its widest gap, as a share of its links' length.
    float relative_error() const;
    phy_joint_report report() const;
    bool is_gear() const {
        return bodies[2] != nullptr;
    }

    const uint32_t slot;
    const std::array<Body *, 4> bodies;
    std::vector<JointRow> rows;
    phy_joint_row carriers{}; // a gear's row on bodies 2 and 3
    History history{};

private:
    using Coordinates = std::array<phy_joint_row, axis_count>;

    // The frequencies, squared, at which tension makes the links shake sideways; and the shortest lever that it has.
    struct Shaking {
        float frequency_squared, lever;
    };

    bool is_rope() const {
        return record_->type == PHY_DISTANCE || record_->type == PHY_PULLEY;
    }
    Coordinates coordinates(const phy_joint_placement &at) const;
    float rate_of(const phy_joint_row &row) const;
    std::array<float, axis_count> curvatures(const Coordinates &rows_now) const;
    float inverse_inertia_of(const phy_joint_row &row);
    Shaking shaking() const;
    void add_rigid(uint32_t id, JointRow::Kind kind, const phy_joint_row &row, float curvature, bool may_break);
    void add_spring(uint32_t id, const phy_joint_row &row, float curvature, phy_spring spring, float force,
                    phy_range bounds);
    void add_limits(uint32_t axis, const phy_joint_row &row, float curvature, phy_range limits, phy_spring spring);
    void add_drive(uint32_t axis, const phy_joint_row &row, float curvature);
    void add_armature(const phy_joint_row &row, float curvature);
    void add_dampers();
    void prepare_gear();
    void take_back_excess();

    // Of the step in hand.
    const phy_scene *scene_ = nullptr;
    const phy_scene_joint *record_ = nullptr;
    float dt_ = 0, h_ = 0;
    bool impact_ = false, is_broken_ = false;
    std::array<double, 2> turns_{}; // the angles of a hinge, or of a gear's two, with their whole turns
    std::array<phy_joint_row, 2> turn_rows_{};
    phy_joint_placement placed_{};
    std::vector<phy_joint_row> lock_basis_; // the locks' rows made orthonormal, once they are needed
    btVector3 impulse_, angular_impulse_;   // on b, about its frame's origin
    std::array<float, PHY_DOF_COUNT> drive_impulses_{};
};

} // namespace phy_bullet
