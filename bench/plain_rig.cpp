#include "plain_rig.h"

#include <btBulletDynamicsCommon.h>

#include <map>
#include <memory>
#include <vector>

namespace {

constexpr int substeps = 4;
constexpr float step_seconds = 1.0f / 60;

// Bullet wants a body's origin at its centre of mass, so each piece is placed where its collider is.
struct Piece {
    phy_pose offset = phy_pose_identity();
    std::unique_ptr<btCollisionShape> shape;
    btDefaultMotionState motion;
    std::unique_ptr<btRigidBody> rigid;
};

btTransform transform_of(const phy_pose &pose) {
    const auto [x, y, z, w] = pose.rotation;
    return btTransform({x, y, z, w}, {pose.position.x, pose.position.y, pose.position.z});
}

std::unique_ptr<btCollisionShape> shape_of(const phy_shape &shape) {
    if (shape.type == PHY_BOX) {
        return std::make_unique<btBoxShape>(
            btVector3(shape.half_extents.x, shape.half_extents.y, shape.half_extents.z));
    }
    if (shape.type == PHY_CAPSULE) {
        return std::make_unique<btCapsuleShape>(shape.radius, 2 * shape.half_height);
    }
    return std::make_unique<btSphereShape>(shape.radius);
}

} // namespace

// The world comes last, because it must be destroyed before all that it points to.
struct bench_plain_rig {
    std::vector<Piece> pieces;
    std::map<uint64_t, Piece *> by_id;
    std::vector<std::unique_ptr<btGeneric6DofSpring2Constraint>> springs;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};

    void add_piece(const phy_world *source, phy_body body, Piece &piece);
    void add_spring(const phy_world *source, phy_joint joint);
};

void bench_plain_rig::add_piece(const phy_world *source, phy_body body, Piece &piece) {
    phy_collider collider{};
    phy_collider_def def = phy_collider_def_default(phy_shape_sphere(0.01f));
    def.filter = {0, 0}; // an anchor, which meets nothing
    if (phy_body_colliders(source, body, &collider, 1) > 0) {
        def = phy_collider_definition(source, collider);
    }
    piece.offset = def.pose;
    piece.shape = shape_of(def.shape);
    piece.motion.setWorldTransform(transform_of(phy_pose_multiply(phy_body_pose(source, body), def.pose)));

    const phy_body_type type = phy_body_type_of(source, body);
    const phy_mass_properties mass = phy_body_mass_properties(source, body);
    const float share = type == PHY_DYNAMIC ? 1 : 0;
    piece.rigid = std::make_unique<btRigidBody>(share * mass.mass, &piece.motion, piece.shape.get(),
                                                share * btVector3(mass.inertia.x, mass.inertia.y, mass.inertia.z));
    if (type == PHY_KINEMATIC) {
        piece.rigid->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
    }
    piece.rigid->setActivationState(DISABLE_DEACTIVATION);
    world.addRigidBody(piece.rigid.get(), static_cast<int>(def.filter.membership), static_cast<int>(def.filter.mask));
    for (const auto &[id, other] : by_id) {
        if (phy_body_is_pair_excluded(source, body, {id})) {
            piece.rigid->setIgnoreCollisionCheck(other->rigid.get(), true);
        }
    }
    by_id[body.id] = &piece;
}

// A ball joint locks the three slides and springs the three turns; a thread limits the slides and frees the turns.
void bench_plain_rig::add_spring(const phy_world *source, phy_joint joint) {
    const phy_joint_def def = phy_joint_definition(source, joint);
    Piece &a = *by_id.at(def.body_a.id);
    Piece &b = *by_id.at(def.body_b.id);
    auto spring = std::make_unique<btGeneric6DofSpring2Constraint>(
        *a.rigid, *b.rigid, transform_of(phy_pose_relative(a.offset, def.frame_a)),
        transform_of(phy_pose_relative(b.offset, def.frame_b)));
    const bool is_thread = def.type == PHY_DISTANCE;
    const float reach = is_thread ? def.limits[PHY_DOF_MAIN].upper : 0;
    phy_drive_def drive = phy_drive_def_default();
    for (int axis = 0; axis < 3; ++axis) {
        spring->setLimit(axis, -reach, reach);
        spring->setLimit(3 + axis, is_thread ? 1 : -def.swing_limit, is_thread ? -1 : def.swing_limit);
        if (!is_thread && phy_joint_drive(source, joint, PHY_DOF_RX, &drive)) {
            spring->enableSpring(3 + axis, true);
            spring->setStiffness(3 + axis, drive.stiffness);
            spring->setDamping(3 + axis, drive.damping);
        }
    }
    world.addConstraint(springs.emplace_back(std::move(spring)).get(), true);
}

bench_plain_rig *bench_plain_rig_create(const phy_world *world, const phy_body *bodies, size_t body_count,
                                        const phy_joint *joints, size_t joint_count) {
    auto *rig = new bench_plain_rig{};
    rig->pieces = std::vector<Piece>(body_count);
    for (size_t i = 0; i < body_count; ++i) {
        rig->add_piece(world, bodies[i], rig->pieces[i]);
    }
    for (size_t i = 0; i < joint_count; ++i) {
        rig->add_spring(world, joints[i]);
    }
    return rig;
}

void bench_plain_rig_destroy(bench_plain_rig *rig) {
    delete rig;
}

void bench_plain_rig_step(bench_plain_rig *rig, const phy_pose *poses) {
    for (Piece &piece : rig->pieces) {
        if (piece.rigid->isKinematicObject()) {
            piece.motion.setWorldTransform(transform_of(phy_pose_multiply(*poses, piece.offset)));
        }
        ++poses;
    }
    rig->world.stepSimulation(step_seconds, substeps, step_seconds / substeps);
}
