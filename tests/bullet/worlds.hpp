// Worlds on the bullet backend, for the tests that are in C++ to reach Bullet's classes.
#pragma once

#include <physics/bullet.h>
#include <physics/physics.h>

#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <memory>

extern "C" {
#include <cmocka.h>
}

// cmocka's comparison lets a NaN pass.
#define assert_near(actual, expected, tolerance) assert_float_equal(std::fmin(actual, 1e30f), expected, tolerance)

// A test that runs at the defaults and then in stock mode. Its state points to `stock`.
#define IN_BOTH_MODES(test)                                                                                            \
    cmocka_unit_test_prestate(test, &modes[0]), {                                                                      \
#test " (stock)", test, nullptr, nullptr, &modes[1]                                                            \
    }

inline bool modes[] = {false, true};

constexpr float gravity = 9.81f, step_seconds = 1.0f / 60;

class TestWorld {
public:
    explicit TestWorld(bool stock) {
        options.stock = stock;
        phy_world_def def = phy_world_def_default(phy_backend_bullet());
        def.backend_options = &options.base;
        world_.reset(phy_world_create(&def));
        assert_non_null(world_.get());
    }
    explicit TestWorld(void **state) : TestWorld(*static_cast<bool *>(*state)) {}

    operator phy_world *() const {
        return world_.get();
    }
    btDiscreteDynamicsWorld *operator->() const {
        return phy_bullet_world(*this);
    }

    phy_body add(phy_body_type type, phy_shape shape, phy_vec3 at, float mass = 1) const {
        phy_body_def def = phy_body_def_default(type);
        def.pose.position = at;
        def.mass = mass;
        const phy_body body = phy_body_create(*this, &def);
        const phy_collider_def collider = phy_collider_def_default(shape);
        assert_int_not_equal(phy_collider_create(*this, body, &collider).id, 0);
        return body;
    }
    phy_body add_ground() const {
        return add(PHY_STATIC, phy_shape_box({20, 1, 20}), {0, -1, 0});
    }
    phy_joint join(const phy_joint_def &def) const {
        const phy_joint joint = phy_joint_create(*this, &def);
        assert_int_not_equal(joint.id, 0);
        return joint;
    }
    void step(int count) const {
        for (int i = 0; i < count; i++) {
            assert_int_equal(phy_world_step(*this), PHY_OK);
        }
    }
    phy_vec3 position_of(phy_body body) const {
        return phy_body_pose(*this, body).position;
    }
    void destroy() {
        world_.reset();
    }

    phy_bullet_options options = phy_bullet_options_default();

private:
    std::unique_ptr<phy_world, decltype(&phy_world_destroy)> world_{nullptr, phy_world_destroy};
};

inline phy_shape cube(float half) {
    return phy_shape_box({half, half, half});
}

// A rigid body that is made with Bullet alone.
struct PlainBody {
    PlainBody(std::unique_ptr<btCollisionShape> own, float mass, const btVector3 &at)
        : shape(std::move(own)), body(mass, nullptr, shape.get(), inertia_of(*shape, mass)) {
        body.setCenterOfMassTransform(btTransform(btQuaternion::getIdentity(), at));
    }

    static btVector3 inertia_of(const btCollisionShape &shape, float mass) {
        btVector3 inertia(0, 0, 0);
        shape.calculateLocalInertia(mass, inertia);
        return inertia;
    }

    std::unique_ptr<btCollisionShape> shape;
    btRigidBody body;
};
