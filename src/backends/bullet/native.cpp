#include "native.hpp"
#include "broad_phase.hpp"
#include "integrator.hpp"
#include "shapes.hpp"

#include <physics/bullet.h>

#include <btBulletDynamicsCommon.h>

namespace phy_bullet {
namespace {

// Bullet's default pools take some megabytes, and this world keeps no contacts.
btDefaultCollisionConstructionInfo small_pools() {
    btDefaultCollisionConstructionInfo info;
    info.m_defaultMaxPersistentManifoldPoolSize = info.m_defaultMaxCollisionAlgorithmPoolSize = 16;
    return info;
}

struct NativeBody {
    btCompoundShape shape;
    btRigidBody body{0, nullptr, &shape};
};

class BulletMirror final : public Mirror {
public:
    explicit BulletMirror(const phy_backend_host &host)
        : host_(host), shapes_(host.allocator), bodies_(host.allocator), holders_(host.allocator) {}

    void forget(const phy_changes &changes) override {
        constexpr uint32_t rebuilding = PHY_CHANGE_REMOVED | PHY_CHANGE_MASS;
        for (uint32_t i = 0; i < changes.body_count; i++) {
            if ((changes.bodies[i].what & rebuilding) != 0) {
                drop_body(changes.bodies[i].slot);
            }
        }
        for (uint32_t i = 0; i < changes.collider_count; i++) {
            const phy_change &change = changes.colliders[i];
            if (change.slot < shapes_.size()) {
                drop_body(std::exchange(holders_[change.slot], none));
                if ((change.what & (PHY_CHANGE_REMOVED | PHY_CHANGE_SHAPE)) != 0) {
                    shapes_[change.slot].reset();
                }
            }
        }
    }

    void *find(const phy_scene &scene, uint32_t kind, uint32_t slot) override {
        grow(shapes_, scene.collider_slots);
        holders_.resize(shapes_.size(), none);
        grow(bodies_, scene.body_slots);
        if (kind == PHY_BULLET_NATIVE_WORLD && slot == none) {
            for (uint32_t body = 0; body < scene.body_slots; body++) {
                find_body(scene, body);
            }
            return &world_;
        }
        if (kind == PHY_BULLET_NATIVE_BODY && slot < scene.body_slots) {
            return find_body(scene, slot);
        }
        return kind == PHY_BULLET_NATIVE_SHAPE && slot < scene.collider_slots ? find_shape(scene, slot) : nullptr;
    }

private:
    void drop_body(uint32_t slot) {
        if (slot < bodies_.size() && bodies_[slot]) {
            world_.removeCollisionObject(&bodies_[slot]->body);
            bodies_[slot].reset();
        }
    }

    btCollisionShape *find_shape(const phy_scene &scene, uint32_t slot) {
        if (scene.colliders[slot].active && !shapes_[slot]) {
            shapes_[slot] = make_shape(host_, scene.colliders[slot].shape);
        }
        return shapes_[slot].get();
    }

    static phy_pose principal_frame(const phy_scene_body &record) {
        return {record.mass.center, record.mass.inertia_rotation};
    }

    void build_body(const phy_scene &scene, uint32_t slot) {
        const phy_scene_body &record = scene.bodies[slot];
        Owned<NativeBody> native = make<NativeBody>(host_.allocator);
        for_each_collider(scene, slot, [&](uint32_t collider) {
            const phy_pose pose = phy_pose_relative(principal_frame(record), scene.colliders[collider].pose);
            native->shape.addChildShape(to_bullet(pose), find_shape(scene, collider));
            holders_[collider] = slot;
        });
        btRigidBody &body = native->body;
        if (record.type == PHY_DYNAMIC) {
            body.setMassProps(record.mass.mass, to_bullet(record.mass.inertia));
        } else if (record.type == PHY_KINEMATIC) {
            body.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
        }
        body.setUserIndex2(static_cast<int>(static_cast<uint32_t>(record.id)));
        body.setUserIndex3(static_cast<int>(static_cast<uint32_t>(record.id >> 32)));
        copy_state(record, body);
        world_.addCollisionObject(&body);
        bodies_[slot] = std::move(native);
    }

    static void copy_state(const phy_scene_body &record, btRigidBody &body) {
        body.setLinearVelocity(to_bullet(record.state.linear_velocity));
        body.setAngularVelocity(to_bullet(record.state.angular_velocity));
        body.setLinearFactor(to_bullet(freedom(record.locks)));
        body.setAngularFactor(to_bullet(freedom(record.locks >> 3)));
        body.setCenterOfMassTransform(to_bullet(phy_pose_multiply(record.state.pose, principal_frame(record))));
        body.forceActivationState(record.awake || record.type == PHY_KINEMATIC ? ACTIVE_TAG : ISLAND_SLEEPING);
    }

    btRigidBody *find_body(const phy_scene &scene, uint32_t slot) {
        if (!scene.bodies[slot].active) {
            return nullptr;
        }
        int collider_count = 0;
        for_each_collider(scene, slot, [&collider_count](uint32_t /*collider*/) { collider_count++; });
        if (bodies_[slot] && bodies_[slot]->shape.getNumChildShapes() != collider_count) {
            drop_body(slot); // it has gained one
        }
        if (!bodies_[slot]) {
            build_body(scene, slot);
        }
        btRigidBody &body = bodies_[slot]->body;
        copy_state(scene.bodies[slot], body);
        world_.updateSingleAabb(&body);
        return &body;
    }

    const phy_backend_host &host_;
    Array<Owned<btCollisionShape>> shapes_; // by slot, as are the bodies
    Array<Owned<NativeBody>> bodies_;
    Array<uint32_t> holders_; // the body that holds each shape, or none

    // After the bodies, because the world goes through them when it is destroyed.
    btDefaultCollisionConfiguration configuration_{small_pools()};
    btCollisionDispatcher dispatcher_{&configuration_};
    btNullPairCache no_pairs_;
    btDbvtBroadphase broad_phase_{&no_pairs_};
    btCollisionWorld world_{&dispatcher_, &broad_phase_, &configuration_};
};

} // namespace

Owned<Mirror> make_mirror(const phy_backend_host &host) {
    return make<BulletMirror>(host.allocator, host);
}

} // namespace phy_bullet
