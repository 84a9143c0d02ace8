#include "backends/bullet/body.hpp"
#include "backends/support/scene.h"

namespace phy_bullet {
namespace {

// A compound of more children than this gets a tree.
constexpr size_t most_children_without_tree = 4;

} // namespace

Body::Body(uint32_t body_slot, const phy_scene_body &record) : btRigidBody(0, nullptr, nullptr), slot(body_slot) {
    internalSetExtensionPointer(static_cast<btCollisionObject *>(this));
    setUserIndex2(static_cast<int>(static_cast<uint32_t>(record.id)));
    setUserIndex3(static_cast<int>(static_cast<uint32_t>(record.id >> 32)));
    if (record.type == PHY_KINEMATIC) {
        setCollisionFlags(CF_KINEMATIC_OBJECT);
    }
}

void Body::set_colliders(const phy_scene &scene, const std::vector<std::shared_ptr<Shape>> &shapes, bool bare) {
    parts.clear();
    filter = {};
    group = INT32_MIN;

    PHYI_EACH_ACTIVE_COLLIDER (at, &scene, slot) {
        const phy_scene_collider &collider = *phy_scene_collider_at(&scene, at);
        for (Part part : shapes[at]->parts) {
            part.collider = at;
            part.pose = origin * to_bullet(collider.pose) * part.pose;
            parts.push_back(part);
        }
        filter = {filter.membership | collider.filter.membership, filter.mask | collider.filter.mask};
        group = std::max(group, collider.group);
    }
    std::stable_sort(parts.begin(), parts.end(), [](const Part &a, const Part &b) { return a.collider < b.collider; });

    compound = std::make_unique<btCompoundShape>(parts.size() > most_children_without_tree, parts.size());
    inner_radius = INFINITY;
    outer_radius = 0;
    rolls = false;
    for (const Part &part : parts) {
        compound->addChildShape(part.pose, part.shape);
        inner_radius = std::min(inner_radius, part.inner_radius);
        btVector3 center = part.center;
        float radius = part.outer_radius;
        if (part.shape->isConcave()) {
            part.shape->getBoundingSphere(center, radius);
        }
        outer_radius = std::max(outer_radius, (part.pose * center).length() + radius);
        rolls = rolls || (part.shape->isConvex() && !part.shape->isPolyhedral());
    }

    const bool is_alone = parts.size() == 1;
    const bool is_centred = is_alone && rolls && parts[0].pose.getOrigin().length() < 1e-4f * inner_radius;
    outline_radius_ = is_centred && parts[0].shape->getShapeType() == SPHERE_SHAPE_PROXYTYPE ? 0 : outer_radius;
    axle_ = is_centred ? parts[0].pose.getBasis().getColumn(1) : zero();
    setCollisionShape(bare && is_alone && parts[0].pose == btTransform::getIdentity() ? parts[0].shape
                                                                                      : compound.get());

    // Bullet has one material for a body, and multiplies a pair's values.
    if (!parts.empty()) {
        const phy_material &material = phy_scene_collider_at(&scene, parts[0].collider)->material;
        setFriction(given_friction = std::sqrt(material.friction));
        setRestitution(given_restitution = std::sqrt(material.restitution));
    }
}

void Body::set_mass(const phy_scene_body &record) {
    if (record.type != PHY_STATIC) {
        origin = to_bullet(phy_pose{record.mass.center, record.mass.inertia_rotation}).inverse();
    }
    if (record.type == PHY_DYNAMIC) {
        setMassProps(record.mass.mass, to_bullet(record.mass.inertia));
        setGravity(btVector3(getGravity())); // the two round the weight differently, and a restore uses this one
    }
}

void Body::set_locks(const phy_scene_body &record) {
    setLinearFactor(to_bullet(phyi_free_axes(record.locks)));
    setAngularFactor(to_bullet(phyi_free_axes(record.locks >> 3)));
}

void Body::set_pose(const phy_pose &pose) {
    setWorldTransform(to_bullet(pose) * origin.inverse()); // first, or Bullet takes it for a kinematic body's motion
    setCenterOfMassTransform(getWorldTransform());
}

void Body::set_velocity(const phy_body_state &state) {
    setLinearVelocity(to_bullet(state.linear_velocity));
    setAngularVelocity(to_bullet(state.angular_velocity));
}

void Body::set_awake(const phy_scene &scene, bool awake) {
    const bool is_restless = is_dynamic() && !(phy_scene_body_at(&scene, slot)->allow_sleep && scene.allow_sleep);
    forceActivationState(is_restless ? DISABLE_DEACTIVATION : awake ? ACTIVE_TAG : ISLAND_SLEEPING);
}

void Body::stop() {
    set_velocity({});
    clearForces();
    is_moving = false;
    if (isKinematicObject()) {
        forceActivationState(ISLAND_SLEEPING);
    }
}

// Bullet masks the inverse inertia by the locks, which is right only where they lie along principal axes. This takes
// out the turn about each locked axis that a torque would have caused, as a constraint does. Bullet has no setter for
// it.
void Body::update_inertia() {
    if (getAngularFactor() == splat(1)) {
        return;
    }
    updateInertiaTensor();
    auto &inverse = const_cast<btMatrix3x3 &>(getInvInertiaTensorWorld());
    for (int axis = 0; axis < 3; axis++) {
        const btVector3 turn = inverse[axis];
        for (int row = 0; row < 3 && getAngularFactor()[axis] == 0; row++) {
            inverse[row] -= turn[axis] > 0 ? turn * (turn[row] / turn[axis]) : zero();
        }
    }
    for (int row = 0; row < 3; row++) {
        inverse[row] *= getAngularFactor() * getAngularFactor()[row];
    }
}

bool Body::tumbles() const {
    const btVector3 &inverse = getInvInertiaDiagLocal();
    const float least = inverse[inverse.minAxis()], most = inverse[inverse.maxAxis()];
    return least > 0 && most - least > 1e-5f * most && !getAngularVelocity().isZero() && getAngularFactor() == splat(1);
}

// Free motion is a turn about the momentum, and one about each of two principal axes. One turn
// about the angular velocity would make a rod that rolls fast wobble more and more.
void Body::tumble(float seconds) {
    const btVector3 &inverse = getInvInertiaDiagLocal();
    const int first = inverse.maxAxis(), last = inverse.minAxis();
    const float middle = inverse[3 - first - last];
    btTransform pose = getWorldTransform();
    const btVector3 momentum = pose.getBasis() * (getAngularVelocity() * pose.getBasis() / inverse);
    for (const int axis : {first, last, first}) {
        const btVector3 way = pose.getBasis().getColumn(axis);
        pose = advanced(pose, zero(), way * (way.dot(momentum) * (inverse[axis] - middle)),
                        axis == first ? seconds / 2 : seconds);
    }
    proceedToTransform(advanced(pose, zero(), momentum * middle, seconds));
    setAngularVelocity(getWorldTransform().getBasis() * (momentum * getWorldTransform().getBasis() * inverse));
}

void Body::limit_speed(const phy_scene_body &record) {
    setLinearVelocity(capped(getLinearVelocity(), record.max_linear_speed));
    setAngularVelocity(capped(getAngularVelocity(), record.max_angular_speed));
}

phy_moved_body Body::report(const phy_scene_body &record) const {
    phy_moved_body moved = {slot, isActive(), {from_bullet(getWorldTransform() * origin), {}, {}}};
    // A matrix does not tell a quaternion from its negative.
    phy_quat &q = moved.state.pose.rotation;
    const phy_quat before = record.state.pose.rotation;
    if (q.x * before.x + q.y * before.y + q.z * before.z + q.w * before.w < 0) {
        q = {-q.x, -q.y, -q.z, -q.w};
    }
    if (moved.awake) {
        moved.state.linear_velocity = from_bullet(getLinearVelocity());
        moved.state.angular_velocity = from_bullet(getAngularVelocity());
    }
    return moved;
}

} // namespace phy_bullet
