#include "baseline.h"
#include "measure.h"

#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

namespace {

btVector3 to_bullet(phy_vec3 v) {
    return {v.x, v.y, v.z};
}

btTransform to_bullet(const phy_pose &pose) {
    const phy_quat q = pose.rotation;
    return btTransform(btQuaternion(q.x, q.y, q.z, q.w), to_bullet(pose.position));
}

phy_vec3 from_bullet(const btVector3 &v) {
    return {v.x(), v.y(), v.z()};
}

phy_pose from_bullet(const btTransform &transform) {
    const btQuaternion q = transform.getRotation();
    return {from_bullet(transform.getOrigin()), {q.x(), q.y(), q.z(), q.w()}};
}

// Calls one of the library's functions that fill an array and return the count.
template <typename Handle, typename Lister>
std::vector<Handle> list(Lister lister) {
    std::vector<Handle> handles(lister(nullptr, 0));
    lister(handles.data(), handles.size());
    return handles;
}

class PlainBullet {
public:
    explicit PlainBullet(const phy_world *source);
    void step();
    void write_back(phy_world *target) const;
    bool ray_hits(const btVector3 &from, const btVector3 &to) const;

private:
    struct Body {
        std::unique_ptr<btDefaultMotionState> motion;
        std::unique_ptr<btRigidBody> rigid;
    };
    struct Turntable {
        btDefaultMotionState *motion;
        btVector3 angular_velocity;
    };
    using ShapeKey = std::tuple<phy_shape_type, float, float, float, float, float, const phy_mesh *>;

    btCollisionShape *create_mesh_shape(const phy_mesh *mesh);
    btCollisionShape *create_shape(const phy_shape &shape);
    btCollisionShape *shared_shape(const phy_shape &shape);
    btCollisionShape *body_shape(const phy_world *source, const std::vector<phy_collider> &colliders);
    void add_body(const phy_world *source, phy_body handle);
    void add_joint(const phy_joint_def &def);

    // The world comes last, because it must be destroyed before all that it points to.
    phy_world_def settings;
    std::vector<std::unique_ptr<btTriangleMesh>> triangles;
    std::map<ShapeKey, std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btCompoundShape>> compounds;
    std::map<uint64_t, Body> bodies;
    std::vector<Turntable> turntables;
    std::vector<std::unique_ptr<btTypedConstraint>> joints;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
};

PlainBullet::PlainBullet(const phy_world *source) : settings(phy_world_definition(source)) {
    world.setGravity(to_bullet(settings.gravity));
    for (phy_body body : list<phy_body>([&](phy_body *out, size_t n) { return phy_world_bodies(source, out, n); })) {
        add_body(source, body);
    }
    for (phy_joint joint :
         list<phy_joint>([&](phy_joint *out, size_t n) { return phy_world_joints(source, out, n); })) {
        add_joint(phy_joint_definition(source, joint));
    }
}

btCollisionShape *PlainBullet::create_mesh_shape(const phy_mesh *mesh) {
    const phy_mesh_def def = phy_mesh_definition(mesh);
    if (def.type == PHY_MESH_HULL) {
        return new btConvexHullShape(&def.vertices->x, static_cast<int>(def.vertex_count), sizeof(phy_vec3));
    }
    bench_require(def.type == PHY_MESH_TRIANGLES, "the Bullet baseline copies hulls and triangle meshes only");
    btTriangleMesh *copy = triangles.emplace_back(std::make_unique<btTriangleMesh>()).get();
    for (size_t vertex = 0; vertex < def.vertex_count; ++vertex) {
        copy->findOrAddVertex(to_bullet(def.vertices[vertex]), false);
    }
    for (const uint32_t *corner = def.indices; corner < def.indices + 3 * def.triangle_count; corner += 3) {
        copy->addTriangleIndices(static_cast<int>(corner[0]), static_cast<int>(corner[1]), static_cast<int>(corner[2]));
    }
    return new btBvhTriangleMeshShape(copy, true);
}

btCollisionShape *PlainBullet::create_shape(const phy_shape &shape) {
    switch (shape.type) {
    case PHY_SPHERE:
        return new btSphereShape(shape.radius);
    case PHY_BOX:
        return new btBoxShape(to_bullet(shape.half_extents));
    case PHY_CAPSULE:
        return new btCapsuleShape(shape.radius, 2 * shape.half_height);
    case PHY_CYLINDER:
        return new btCylinderShape({shape.radius, shape.half_height, shape.radius});
    case PHY_PLANE:
        return new btStaticPlaneShape({0, 1, 0}, 0);
    default: // no duel has a 2D shape
        return create_mesh_shape(shape.mesh);
    }
}

// Bullet's manual advises sharing a shape between the bodies that have it.
btCollisionShape *PlainBullet::shared_shape(const phy_shape &shape) {
    const phy_vec3 half = shape.half_extents;
    auto &slot = shapes[{shape.type, half.x, half.y, half.z, shape.radius, shape.half_height, shape.mesh}];
    if (!slot) {
        slot.reset(create_shape(shape));
    }
    return slot.get();
}

btCollisionShape *PlainBullet::body_shape(const phy_world *source, const std::vector<phy_collider> &colliders) {
    const phy_collider_def first = phy_collider_definition(source, colliders.at(0));
    if (colliders.size() == 1 && to_bullet(first.pose) == btTransform::getIdentity()) {
        return shared_shape(first.shape);
    }
    btCompoundShape *compound = compounds.emplace_back(std::make_unique<btCompoundShape>()).get();
    for (phy_collider collider : colliders) {
        const phy_collider_def def = phy_collider_definition(source, collider);
        compound->addChildShape(to_bullet(def.pose), shared_shape(def.shape));
    }
    return compound;
}

void PlainBullet::add_body(const phy_world *source, phy_body handle) {
    const phy_body_def def = phy_body_definition(source, handle);
    const auto colliders =
        list<phy_collider>([&](phy_collider *out, size_t n) { return phy_body_colliders(source, handle, out, n); });
    Body &body = bodies[handle.id];
    body.motion = std::make_unique<btDefaultMotionState>(to_bullet(phy_body_pose(source, handle)));

    const float mass = def.type == PHY_DYNAMIC ? phy_body_mass(source, handle) : 0;
    btRigidBody::btRigidBodyConstructionInfo info(mass, body.motion.get(), body_shape(source, colliders));
    if (mass > 0) {
        info.m_collisionShape->calculateLocalInertia(mass, info.m_localInertia);
    }
    // Bullet multiplies a pair's frictions, where libphysics takes their geometric mean.
    info.m_friction = std::sqrt(phy_collider_definition(source, colliders[0]).material.friction);
    body.rigid = std::make_unique<btRigidBody>(info);

    if (def.type == PHY_KINEMATIC) {
        body.rigid->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
        turntables.push_back({body.motion.get(), to_bullet(def.angular_velocity)});
    }
    if (def.type == PHY_KINEMATIC || (def.type == PHY_DYNAMIC && !(def.allow_sleep && settings.allow_sleep))) {
        body.rigid->setActivationState(DISABLE_DEACTIVATION);
    }
    world.addRigidBody(body.rigid.get());
}

// The two constraints that Bullet's own ragdoll example uses.
void PlainBullet::add_joint(const phy_joint_def &def) {
    btRigidBody &a = *bodies.at(def.body_a.id).rigid;
    btRigidBody &b = *bodies.at(def.body_b.id).rigid;
    if (def.type == PHY_REVOLUTE) {
        const btTransform z_to_x(btQuaternion({0, 1, 0}, SIMD_HALF_PI));
        auto hinge = std::make_unique<btHingeConstraint>(a, b, to_bullet(def.frame_a) * z_to_x,
                                                         to_bullet(def.frame_b) * z_to_x, true);
        hinge->setLimit(def.limits[PHY_DOF_MAIN].lower, def.limits[PHY_DOF_MAIN].upper);
        joints.push_back(std::move(hinge));
    } else {
        bench_require(def.type == PHY_SPHERICAL, "the Bullet baseline copies revolute and spherical joints only");
        auto cone = std::make_unique<btConeTwistConstraint>(a, b, to_bullet(def.frame_a), to_bullet(def.frame_b));
        cone->setLimit(def.swing_limit, def.swing_limit, def.limits[PHY_DOF_RX].upper);
        joints.push_back(std::move(cone));
    }
    world.addConstraint(joints.back().get(), !def.collide_connected);
}

void PlainBullet::step() {
    const auto dt = static_cast<float>(settings.fixed_dt);
    for (const Turntable &turntable : turntables) {
        const btTransform before = turntable.motion->m_graphicsWorldTrans;
        btTransformUtil::integrateTransform(before, {0, 0, 0}, turntable.angular_velocity, dt,
                                            turntable.motion->m_graphicsWorldTrans);
    }
    world.stepSimulation(dt, 1, dt);
}

void PlainBullet::write_back(phy_world *target) const {
    for (const auto &[id, body] : bodies) {
        if (!body.rigid->isStaticOrKinematicObject()) {
            phy_body_teleport(target, {id}, from_bullet(body.rigid->getWorldTransform()));
            phy_body_set_linear_velocity(target, {id}, from_bullet(body.rigid->getLinearVelocity()));
        }
    }
}

bool PlainBullet::ray_hits(const btVector3 &from, const btVector3 &to) const {
    btCollisionWorld::ClosestRayResultCallback closest(from, to);
    world.rayTest(from, to, closest);
    return closest.hasHit();
}

} // namespace

const bench_baseline bench_plain_bullet = {
    "plain Bullet",
    [](const phy_world *world) -> void * { return new PlainBullet(world); },
    [](void *copy) { delete static_cast<PlainBullet *>(copy); },
    [](void *copy) { static_cast<PlainBullet *>(copy)->step(); },
    [](const void *copy, phy_world *world) { static_cast<const PlainBullet *>(copy)->write_back(world); },
};

bool bench_plain_bullet_ray(const void *copy, phy_vec3 from, phy_vec3 to) {
    return static_cast<const PlainBullet *>(copy)->ray_hits(to_bullet(from), to_bullet(to));
}
