#include "backends/bullet/stock.hpp"

namespace phy_bullet {
namespace {

void refuse_unless(bool holds, uint32_t body, const char *message) {
    if (!holds) {
        throw Failure{PHY_ERROR_UNSUPPORTED, body, message};
    }
}

// Bullet has one filter and one material for a body, and one way to combine two.
void check_collider(const phy_scene &scene, const phy_scene_collider &collider, const phy_geometry_services &geometry) {
    const phy_material &material = collider.material;
    refuse_unless(
        material.friction_combine == PHY_COMBINE_DEFAULT && material.restitution_combine == PHY_COMBINE_DEFAULT &&
            (collider.shape.type != PHY_MESH || geometry.mesh_definition(collider.shape.mesh)->material_count == 0),
        collider.body,
        "stock Bullet has no combine rules, and no materials by triangle; turn off phy_bullet_options.stock");
    uint32_t compared = 0; // the first that has not changed stands for all the others
    for (uint32_t at = phy_scene_body_at(&scene, collider.body)->first_collider; at != PHY_NO_SLOT && compared < 2;) {
        const phy_scene_collider &other = *phy_scene_collider_at(&scene, at);
        refuse_unless(!other.active || (other.filter.membership == collider.filter.membership &&
                                        other.filter.mask == collider.filter.mask && other.group == collider.group &&
                                        other.material.friction == material.friction &&
                                        other.material.restitution == material.restitution),
                      collider.body,
                      "in stock Bullet a body's colliders share one filter, group, friction and restitution; turn off "
                      "phy_bullet_options.stock");
        compared += other.active ? 1 : 0;
        at = other.next;
    }
}

bool is_free(phy_range limits) {
    return std::isinf(limits.lower) && std::isinf(limits.upper);
}

void check_joint(const phy_scene_joint &joint) {
    const phy_range twist = joint.axes[PHY_DOF_RX].limits;
    refuse_unless(
        joint.type != PHY_REVOLUTE || is_free(twist) || (twist.lower >= -PHY_PI && twist.upper <= PHY_PI), joint.body_b,
        "a btHingeConstraint has both limits, within half a turn of 0, or none; turn off phy_bullet_options.stock");
    refuse_unless(
        joint.type != PHY_SPHERICAL || (twist.lower == -twist.upper && is_free(joint.axes[PHY_DOF_RY].limits) &&
                                        is_free(joint.axes[PHY_DOF_RZ].limits)),
        joint.body_b,
        "a btConeTwistConstraint has only a cone, and equal twist both ways; turn off phy_bullet_options.stock");
}

std::unique_ptr<btTypedConstraint> make_constraint(const phy_scene_joint &joint, Body &a, Body &b) {
    const btTransform on_a = a.origin * to_bullet(joint.frame_a), on_b = b.origin * to_bullet(joint.frame_b);
    const phy_range twist = joint.axes[PHY_DOF_RX].limits, travel = joint.axes[PHY_DOF_X].limits;
    if (joint.type == PHY_REVOLUTE) { // Bullet's hinges turn about Z
        const btTransform z_to_x(btQuaternion({0, 1, 0}, SIMD_HALF_PI));
        auto hinge = std::make_unique<btHingeConstraint>(a, b, on_a * z_to_x, on_b * z_to_x, true);
        if (!is_free(twist)) {
            hinge->setLimit(twist.lower, twist.upper);
        }
        return hinge;
    }
    if (joint.type == PHY_PRISMATIC) {
        auto slider = std::make_unique<btSliderConstraint>(a, b, on_a, on_b, true);
        if (!is_free(travel)) {
            slider->setLowerLinLimit(std::max(travel.lower, -BT_LARGE_FLOAT));
            slider->setUpperLinLimit(std::min(travel.upper, BT_LARGE_FLOAT));
        }
        return slider;
    }
    if (joint.type == PHY_FIXED) {
        return std::make_unique<btFixedConstraint>(a, b, on_a, on_b);
    }
    if (is_free(twist) && std::isinf(joint.swing_limit)) {
        return std::make_unique<btPoint2PointConstraint>(a, b, on_a.getOrigin(), on_b.getOrigin());
    }
    auto cone = std::make_unique<btConeTwistConstraint>(a, b, on_a, on_b);
    const float swing = std::min(joint.swing_limit, BT_LARGE_FLOAT);
    cone->setLimit(swing, swing, std::min(twist.upper, BT_LARGE_FLOAT));
    return cone;
}

// Bullet names a compound's child, unless that is concave: then it names the triangle.
const Part &part_at(const Body &body, int part_id, int index) {
    const auto concave =
        std::find_if(body.parts.begin(), body.parts.end(), [](const Part &part) { return part.mesh != nullptr; });
    if (part_id >= 0 && concave != body.parts.end()) {
        return *concave;
    }
    return body.parts[static_cast<size_t>(index) < body.parts.size() ? static_cast<size_t>(index) : 0];
}

class StockInstance final : public Instance, private btOverlapFilterCallback {
public:
    StockInstance(const phy_backend_setup &setup, const phy_bullet_options &options) : Instance(setup, options) {
        world_.getPairCache()->setOverlapFilterCallback(this);
        configure_solver();
    }

    ~StockInstance() override {
        empty_world();
    }

    void commit(const phy_scene &scene, const phy_changes &changes) override {
        for (const phy_change *change = changes.colliders; change < changes.colliders + changes.collider_count;
             change++) {
            if (change->what != PHY_CHANGE_REMOVED) {
                check_collider(scene, *phy_scene_collider_at(&scene, change->slot), *host.geometry);
            }
        }
        for (const phy_change *change = changes.joints; change < changes.joints + changes.joint_count; change++) {
            if (change->what != PHY_CHANGE_REMOVED) {
                check_joint(*phy_scene_joint_at(&scene, change->slot));
            }
        }
        has_new_frames_ = false;
        Instance::commit(scene, changes);
        for (uint32_t slot = 0; slot < joints_.size() && has_new_frames_; slot++) {
            if (joints_[slot]) {
                place_joint(scene, slot);
            }
        }
        for (const phy_exclusion_change *change = changes.exclusions;
             change < changes.exclusions + changes.exclusion_count; change++) {
            Body &a = *bodies_[change->body_a], &b = *bodies_[change->body_b];
            a.setIgnoreCollisionCheck(&b, change->excluded);
            b.setIgnoreCollisionCheck(&a, change->excluded);
            if (btBroadphasePair *pair =
                    world_.getPairCache()->findPair(a.getBroadphaseHandle(), b.getBroadphaseHandle())) {
                world_.getPairCache()->cleanOverlappingPair(*pair, &dispatcher_);
            }
        }
    }

private:
    bool needBroadphaseCollision(btBroadphaseProxy *first, btBroadphaseProxy *second) const override {
        const Body *a = Body::of(static_cast<btCollisionObject *>(first->m_clientObject));
        const Body *b = Body::of(static_cast<btCollisionObject *>(second->m_clientObject));
        return (first->m_collisionFilterGroup & second->m_collisionFilterMask) != 0 &&
               (second->m_collisionFilterGroup & first->m_collisionFilterMask) != 0 &&
               (a == nullptr || b == nullptr ||
                (a->group != 0 && a->group == b->group ? a->group > 0 : phy_wide_filters_meet(a->filter, b->filter)));
    }

    btDiscreteDynamicsWorld &dynamics() override {
        return world_;
    }

    btTypedConstraint *constraint(uint32_t slot) override {
        return slot < joints_.size() ? joints_[slot].get() : nullptr;
    }

    void remove_joint(uint32_t slot) override {
        world_.removeConstraint(joints_[slot].get());
        joints_[slot].reset();
    }

    void remove_body(Body &body) override {
        for (int i = 0; i < body.getNumObjectsWithoutCollision(); i++) {
            if (Body *other = Body::of(body.getObjectWithoutCollision(i))) {
                other->setIgnoreCollisionCheck(&body, false);
            }
        }
        world_.removeRigidBody(&body);
    }

    void update_body(const phy_scene &scene, Body &body, uint32_t what) override {
        const phy_scene_body &record = *phy_scene_body_at(&scene, body.slot);
        if ((what & PHY_CHANGE_SETTINGS) != 0) { // Bullet's is the share that is lost in a second
            body.setDamping(-std::expm1(-record.linear_damping), -std::expm1(-record.angular_damping));
        }
        body.limit_speed(record);
        if ((what & PHY_CHANGE_ADDED) != 0) {
            world_.addRigidBody(&body);
            return;
        }
        has_new_frames_ = has_new_frames_ || (what & PHY_CHANGE_MASS) != 0;
        if ((what & PHY_CHANGE_SHAPE) != 0) {
            world_.refreshBroadphaseProxy(&body);
        } else if ((what & PHY_CHANGE_POSE) != 0) {
            world_.updateSingleAabb(&body);
        }
    }

    void place_joint(const phy_scene &scene, uint32_t slot) {
        const phy_scene_joint &record = *phy_scene_joint_at(&scene, slot);
        if (joints_[slot]) {
            remove_joint(slot);
        }
        joints_[slot] = make_constraint(record, body_or_anchor(record.body_a), body_or_anchor(record.body_b));
        world_.addConstraint(joints_[slot].get());
    }

    void update_joint(const phy_scene &scene, uint32_t slot, uint32_t what) override {
        joints_.resize(std::max<size_t>(joints_.size(), scene.joint_slots));
        if ((what & (PHY_CHANGE_ADDED | PHY_CHANGE_LIMITS)) != 0) {
            place_joint(scene, slot);
        }
    }

    // Bullet infers a kinematic body's velocity from its poses, for as long as it is active.
    void move_kinematic_bodies(const phy_scene &scene, const phy_step_input &input, float seconds, bool is_last) {
        for (const phy_kinematic_move *move = input.moves; move < input.moves + input.move_count; move++) {
            Body &body = *bodies_[move->body];
            const phy_body_state &state = phy_scene_body_at(&scene, move->body)->state;
            body.forceActivationState(DISABLE_DEACTIVATION);
            body.setInterpolationWorldTransform(body.getWorldTransform());
            body.setWorldTransform(is_last ? to_bullet(move->end) * body.origin.inverse()
                                           : advanced(body.getWorldTransform(), to_bullet(state.linear_velocity),
                                                      to_bullet(state.angular_velocity), seconds));
        }
    }

    void report_contacts(const phy_scene &scene) {
        for (int i = 0; i < dispatcher_.getNumManifolds(); i++) {
            const btPersistentManifold &manifold = *dispatcher_.getManifoldByIndexInternal(i);
            const Body *a = Body::of(manifold.getBody0()), *b = Body::of(manifold.getBody1());
            if (manifold.getNumContacts() == 0 || a == nullptr || b == nullptr ||
                !(was_simulated(scene, *a) || was_simulated(scene, *b))) {
                continue;
            }
            const btManifoldPoint *deepest = &manifold.getContactPoint(0);
            float impulse = 0;
            for (int k = 0; k < manifold.getNumContacts(); k++) {
                impulse += manifold.getContactPoint(k).getAppliedImpulse();
                deepest = manifold.getContactPoint(k).getDistance() < deepest->getDistance()
                              ? &manifold.getContactPoint(k)
                              : deepest;
            }
            const auto velocity_before = [&](const Body &body) {
                const phy_body_state &state = phy_scene_body_at(&scene, body.slot)->state;
                return to_bullet(state.linear_velocity) +
                       to_bullet(state.angular_velocity)
                           .cross(deepest->m_positionWorldOnB - body.getCenterOfMassPosition());
            };
            const Part &on_a = part_at(*a, deepest->m_partId0, deepest->m_index0),
                       &on_b = part_at(*b, deepest->m_partId1, deepest->m_index1);
            contacts_.push_back(
                {on_a.collider, on_b.collider, from_bullet(deepest->m_positionWorldOnB),
                 from_bullet(-deepest->m_normalWorldOnB), deepest->getDistance(), impulse,
                 std::max(deepest->m_normalWorldOnB.dot(velocity_before(*b) - velocity_before(*a)), 0.0f),
                 on_a.mesh != nullptr   ? on_a.triangle(deepest->m_partId0, deepest->m_index0)
                 : on_b.mesh != nullptr ? on_b.triangle(deepest->m_partId1, deepest->m_index1)
                                        : 0});
            profile_.contacts += static_cast<uint32_t>(manifold.getNumContacts());
        }
    }

    static bool was_simulated(const phy_scene &scene, const Body &body) {
        return body.is_dynamic() && (body.isActive() || phy_scene_body_at(&scene, body.slot)->awake);
    }

    void simulate(const phy_scene &scene, const phy_step_input &input) override {
        const uint32_t substeps = std::max(options_.substeps, 1u);
        const float h = dt_ / static_cast<float>(substeps);
        for (uint32_t done = 1; done <= substeps; done++) {
            for (const phy_body_load *load = input.loads; load < input.loads + input.load_count; load++) {
                bodies_[load->body]->applyCentralForce(to_bullet(load->force));
                bodies_[load->body]->applyTorque(to_bullet(load->torque));
                if (load->wakes) {
                    bodies_[load->body]->activate();
                }
            }
            move_kinematic_bodies(scene, input, h, done == substeps);
            world_.stepSimulation(h, 0);
            report_contacts(scene);
        }
        for (const phy_kinematic_move *move = input.moves; move < input.moves + input.move_count; move++) {
            bodies_[move->body]->stop();
        }
        for (const std::unique_ptr<Body> &body : bodies_) {
            if (body && was_simulated(scene, *body)) {
                body->limit_speed(*phy_scene_body_at(&scene, body->slot));
                moved_.push_back(body->report(*phy_scene_body_at(&scene, body->slot)));
            }
        }
    }

    std::vector<std::unique_ptr<btTypedConstraint>> joints_; // by slot
    bool has_new_frames_ = false; // a centre of mass has moved, and constraints' frames with it
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broad_phase_;
    btSequentialImpulseConstraintSolver solver_;
    btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
};

} // namespace

std::unique_ptr<Instance> make_stock_instance(const phy_backend_setup &setup, const phy_bullet_options &options) {
    return std::make_unique<StockInstance>(setup, options);
}

} // namespace phy_bullet
