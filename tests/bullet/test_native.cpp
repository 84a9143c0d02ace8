// Bullet's objects are the ones that are simulated.
#include "worlds.hpp"

#include <stdexcept>

namespace {

// How far a ray goes down from a point before Bullet's own ray test hits something, or 100.
float drop_distance(const btCollisionWorld *world, const btVector3 &from) {
    const btVector3 to = from - btVector3(0, 100, 0);
    btCollisionWorld::ClosestRayResultCallback result(from, to);
    world->rayTest(from, to, result);
    return 100 * result.m_closestHitFraction;
}

float total_impulse(btDispatcher &dispatcher) {
    float sum = 0;
    for (int i = 0; i < dispatcher.getNumManifolds(); i++) {
        const btPersistentManifold &manifold = *dispatcher.getManifoldByIndexInternal(i);
        for (int k = 0; k < manifold.getNumContacts(); k++) {
            sum += manifold.getContactPoint(k).getAppliedImpulse();
        }
    }
    return sum;
}

// Gives a body 1 N s along X in each second.
struct Thruster : btActionInterface {
    explicit Thruster(btRigidBody *pushed) : body(pushed) {}
    void updateAction(btCollisionWorld * /*world*/, btScalar seconds) override {
        if (fails) {
            throw std::runtime_error("out of fuel");
        }
        body->applyCentralImpulse({seconds, 0, 0});
        body->activate();
    }
    void debugDraw(btIDebugDraw * /*drawer*/) override {}

    btRigidBody *body;
    bool fails = false;
};

void a_rigid_body_has_the_mass_and_the_motion_of_its_body(void **state) {
    const TestWorld world(state);
    const phy_body_def def = phy_body_def_default(PHY_DYNAMIC);
    const phy_body body = phy_body_create(world, &def);
    phy_collider_def collider = phy_collider_def_default(cube(0.5f));
    collider.pose.position.x = 2;
    phy_collider_create(world, body, &collider);
    world.step(60);

    const btRigidBody *native = phy_bullet_body(world, body);
    assert_near(native->getMass(), 1000, 0.01f);
    assert_near(native->getLocalInertia().x(), 1000.0f / 6, 0.01f);
    assert_near(native->getLinearVelocity().y(), -gravity, 1e-3f);
    assert_near(native->getCenterOfMassPosition().x(), 2, 1e-5f);
    assert_near(native->getCenterOfMassPosition().y(), world.position_of(body).y, 1e-5f);
    assert_int_equal(static_cast<uint32_t>(native->getUserIndex2()), static_cast<uint32_t>(body.id));
    assert_int_equal(static_cast<uint32_t>(native->getUserIndex3()), body.id >> 32);
    assert_true(world.options.stock || native->getCollisionShape()->isCompound());
}

void every_shape_is_one_of_bullets_at_its_stated_size(void ** /*state*/) {
    const phy_vec3 corners[] = {{-1, 1, -1}, {1, 1, -1}, {0, 1, 1},  {0, -1, 0},
                                {4, 0, 0},   {5, 0, 0},  {4, -1, 0}, {4, 0, 1}};
    const uint32_t indices[] = {0, 1, 2}, sizes[] = {4, 4};
    const float heights[] = {1, 1, 1, 0.5f};
    phy_mesh *meshes[] = {phy_mesh_create_hull(corners, 4), phy_mesh_create_hull_set(corners, sizes, 2),
                          phy_mesh_create_triangles(corners, 3, indices, 1),
                          phy_mesh_create_heightfield(heights, 2, 2, 1)};
    const std::pair<phy_shape, int> with_top_at_one[] = {{phy_shape_sphere(1), SPHERE_SHAPE_PROXYTYPE},
                                                         {phy_shape_box({2, 1, 3}), BOX_SHAPE_PROXYTYPE},
                                                         {phy_shape_capsule(0.75f, 0.25f), CAPSULE_SHAPE_PROXYTYPE},
                                                         {phy_shape_cylinder(2, 1), CYLINDER_SHAPE_PROXYTYPE},
                                                         {phy_shape_mesh(meshes[0]), CONVEX_HULL_SHAPE_PROXYTYPE},
                                                         {phy_shape_mesh(meshes[1]), COMPOUND_SHAPE_PROXYTYPE},
                                                         {phy_shape_mesh(meshes[2]), TRIANGLE_MESH_SHAPE_PROXYTYPE},
                                                         {phy_shape_mesh(meshes[3]), TERRAIN_SHAPE_PROXYTYPE}};
    for (const auto &[shape, type] : with_top_at_one) {
        const TestWorld world(false);
        world.add_ground();
        phy_collider collider;
        phy_body_colliders(world, world.add(PHY_STATIC, shape, {0, 2, 0}), &collider, 1);
        assert_int_equal(phy_bullet_shape(world, collider)->getShapeType(), type);
        assert_near(drop_distance(phy_bullet_world(world), {0.01f, 10, 0.01f}), 7, 0.01f);
        assert_near(drop_distance(phy_bullet_world(world), {10, 10, 0}), 10, 0.01f);
    }
    for (phy_mesh *mesh : meshes) {
        phy_mesh_release(mesh);
    }
}

void native_objects_follow_edits(void **state) {
    const TestWorld world(state);
    const phy_body body = world.add(PHY_STATIC, cube(1), {0, 0, 0});
    assert_near(drop_distance(phy_bullet_world(world), {0, 10, 0}), 9, 0.01f);

    const phy_collider_def taller = phy_collider_def_default(phy_shape_box({1, 2, 1}));
    const phy_collider collider = phy_collider_create(world, body, &taller);
    assert_near(drop_distance(phy_bullet_world(world), {0, 10, 0}), 8, 0.01f);
    phy_collider_set_shape(world, collider, phy_shape_sphere(3));
    phy_body_teleport(world, body, phy_pose_at(30, 1, 0));
    assert_near(drop_distance(phy_bullet_world(world), {30, 10, 0}), 6, 0.01f);

    phy_body_destroy(world, body);
    assert_int_equal(world->getNumCollisionObjects(), 0);
    assert_null(phy_bullet_body(world, body));
    assert_int_equal(phy_last_error().status, PHY_ERROR_STALE_HANDLE);
}

void manifolds_hold_the_impulse_that_carries_a_weight(void **state) {
    const TestWorld world(state);
    world.add_ground();
    world.add(PHY_DYNAMIC, cube(0.5f), {0, 0.5f, 0}, 30);
    world.step(20);
    assert_near(total_impulse(*world->getDispatcher()), 30 * gravity * step_seconds, 0.05f);
}

void manifolds_hold_the_whole_impulse_of_a_bounce_within_a_step(void ** /*state*/) {
    const TestWorld world(false);
    phy_world_set_gravity(world, {0, 0, 0});
    world.add_ground();
    const phy_body ball = world.add(PHY_DYNAMIC, phy_shape_sphere(0.5f), {0, 0.55f, 0}, 2);
    phy_collider collider;
    phy_body_colliders(world, ball, &collider, 1);
    phy_material rubber = phy_material_default();
    rubber.restitution = 0.5f;
    phy_collider_set_material(world, collider, rubber);
    phy_body_set_linear_velocity(world, ball, {0, -10, 0});
    world.step(1);
    assert_near(total_impulse(*world->getDispatcher()), 1.5f * 2 * 10, 0.01f); // (1 + e) m v
}

void a_joint_is_a_constraint_that_feels_its_load_and_can_be_turned_off(void **state) {
    const TestWorld world(state);
    const phy_body weight = world.add(PHY_DYNAMIC, cube(0.2f), {0, -1, 0}, 5);
    const phy_joint joint = world.join(phy_joint_def_spherical(world, {}, weight, {0, 0, 0}, {0, -1, 0}));
    btTypedConstraint *constraint = phy_bullet_constraint(world, joint);
    assert_int_equal(world->getNumConstraints(), 1);
    assert_ptr_equal(world->getConstraint(0), constraint);
    assert_ptr_equal(&constraint->getRigidBodyB(), phy_bullet_body(world, weight));
    btJointFeedback feedback{};
    constraint->setJointFeedback(&feedback);
    world.step(10);
    assert_near(feedback.m_appliedForceBodyB.y(), 5 * gravity, 0.1f);

    constraint->setEnabled(false);
    world.step(30);
    assert_near(phy_body_linear_velocity(world, weight).y, -gravity / 2, 0.01f);
}

void an_impulse_moves_a_body_and_a_sleeper_once_it_is_activated(void **state) {
    const TestWorld world(state);
    phy_world_set_gravity(world, {0, 0, 0});
    const phy_body body = world.add(PHY_DYNAMIC, cube(0.5f), {0, 0, 0}, 2);
    btRigidBody *native = phy_bullet_body(world, body);
    native->applyCentralImpulse({6, 0, 0});
    world.step(30);
    assert_near(world.position_of(body).x, 1.5f, 1e-4f);

    phy_body_sleep(world, body);
    world.step(1);
    native->applyCentralImpulse({0, 0, 100});
    world.step(1);
    assert_false(phy_body_is_awake(world, body));
    native->activate();
    native->applyCentralImpulse({0, 4, 0});
    world.step(30);
    assert_true(phy_body_is_awake(world, body));
    assert_near(phy_vec3_distance(world.position_of(body), {1.5f, 1, 0}), 0, 1e-4f);
}

void native_gravity_and_friction_last_until_the_library_sets_them(void **state) {
    const TestWorld world(state);
    const phy_body ground = world.add_ground(),
                   puck = world.add(PHY_DYNAMIC, phy_shape_box({1, 0.2f, 1}), {0, 0.2f, 0});
    phy_body_set_linear_velocity(world, puck, {5, 0, 0});
    world->setGravity({0, -2, 0});
    phy_bullet_body(world, ground)->setFriction(1);
    phy_bullet_body(world, puck)->setFriction(0.25f);
    world.step(60);
    assert_near(phy_body_linear_velocity(world, puck).x, 5 - 0.25f * 2, 0.02f);
    phy_world_set_gravity(world, {0, -8, 0});
    world.step(60);
    assert_near(phy_body_linear_velocity(world, puck).x, 4.5f - 0.25f * 8, 0.05f);
}

void the_games_own_action_runs_once_in_each_step(void **state) {
    const TestWorld world(state);
    const phy_body body = world.add(PHY_DYNAMIC, cube(0.5f), {0, 0, 0}, 2);
    Thruster thruster(phy_bullet_body(world, body));
    world->addAction(&thruster);
    world.step(60);
    assert_near(phy_body_linear_velocity(world, body).x, 0.5f, 1e-4f);
}

void an_exception_from_the_games_own_code_fails_the_step_and_no_more(void **state) {
    const TestWorld world(state);
    const phy_body body = world.add(PHY_DYNAMIC, cube(0.5f), {0, 0, 0});
    Thruster thruster(phy_bullet_body(world, body));
    thruster.fails = true;
    world->addAction(&thruster);
    assert_int_equal(phy_world_step(world), PHY_ERROR_DIVERGED);
    world.step(30);
    assert_near(phy_body_linear_velocity(world, body).y, -gravity / 2, 1e-3f);
}

void the_games_own_constraint_holds_a_body_and_leaves_with_it(void **state) {
    const TestWorld world(state);
    const phy_body bob = world.add(PHY_DYNAMIC, phy_shape_sphere(0.3f), {1, 0, 0});
    btPoint2PointConstraint pivot(*phy_bullet_body(world, bob), {-1, 0, 0});
    world->addConstraint(&pivot, true);
    world.step(35); // about a quarter of a swing
    assert_near(phy_vec3_length(world.position_of(bob)), 1, 0.02f);
    assert_near(world.position_of(bob).y, -1, 0.05f);
    phy_body_destroy(world, bob);
    world.step(1);
    assert_int_equal(world->getNumConstraints(), 0);
}

void the_games_own_body_wakes_a_sleeper_and_shares_its_momentum(void **state) {
    PlainBody ball(std::make_unique<btSphereShape>(0.5f), 3, {-2, 0, 0});
    const TestWorld world(state);
    phy_world_set_gravity(world, {0, 0, 0});
    const phy_body crate = world.add(PHY_DYNAMIC, cube(0.5f), {0, 0, 0}, 1);
    phy_body_sleep(world, crate);
    world->addRigidBody(&ball.body);
    ball.body.setLinearVelocity({4, 0, 0});
    world.step(40);
    assert_near(3 * ball.body.getLinearVelocity().x() + phy_body_linear_velocity(world, crate).x, 12, 0.01f);
    assert_near(ball.body.getLinearVelocity().x(), 3, 0.2f);
}

void the_games_own_body_rests_in_a_stack_and_sleeps_with_it(void **state) {
    PlainBody middle(std::make_unique<btBoxShape>(btVector3(0.5f, 0.5f, 0.5f)), 1, {0, 1.5f, 0});
    const TestWorld world(state);
    world.add_ground();
    world.add(PHY_DYNAMIC, cube(0.5f), {0, 0.5f, 0});
    const phy_body top = world.add(PHY_DYNAMIC, cube(0.5f), {0, 2.5f, 0});
    world->addRigidBody(&middle.body);
    world.step(300);
    assert_near(phy_vec3_distance(world.position_of(top), {0, 2.5f, 0}), 0, 0.02f);
    assert_false(phy_body_is_awake(world, top) || middle.body.isActive());
}

// Each ending takes the game's objects out whole, so that another world can have them.
void the_games_own_objects_outlast_the_world(void **state) {
    enum Ending {
        destroyed,
        swapped,
        reset,
        restored_anew,
        restored_in_place,
        ending_count
    };
    PlainBody ball(std::make_unique<btSphereShape>(0.5f), 1, {0, 1.5f, 0});
    for (int ending = 0; ending < ending_count; ending++) {
        TestWorld world(state);
        world.add_ground();
        const phy_body crate = world.add(PHY_DYNAMIC, cube(0.5f), {0, 0.5f, 0});
        phy_buffer snapshot{};
        assert_int_equal(phy_world_save(world, &snapshot), PHY_OK);
        if (ending == restored_anew) {
            world.add(PHY_DYNAMIC, cube(0.5f), {5, 0.5f, 0});
        }
        Thruster thruster(phy_bullet_body(world, crate));
        btPoint2PointConstraint tie(ball.body, *thruster.body, {0, -0.5f, 0}, {0, 0.5f, 0});
        world->addRigidBody(&ball.body);
        world->addConstraint(&tie, true);
        world->addAction(&thruster);
        world.step(10);
        if (ending == swapped) {
            assert_int_equal(phy_world_set_backend(world, phy_backend_bullet(), nullptr), PHY_OK);
        } else if (ending == reset) {
            assert_int_equal(phy_world_reset(world), PHY_OK);
        } else if (ending != destroyed) {
            assert_int_equal(phy_world_restore(world, snapshot.data, snapshot.size), PHY_OK);
        }
        if (ending != destroyed) {
            world.step(10);
            assert_int_equal(ball.body.isInWorld(), ending == restored_in_place && !world.options.stock);
        }
        world.destroy();
        phy_buffer_free(&snapshot);
        assert_false(ball.body.isInWorld());
        assert_int_equal(ball.body.getNumConstraintRefs(), 0);
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        IN_BOTH_MODES(a_rigid_body_has_the_mass_and_the_motion_of_its_body),
        cmocka_unit_test(every_shape_is_one_of_bullets_at_its_stated_size),
        IN_BOTH_MODES(native_objects_follow_edits),
        IN_BOTH_MODES(manifolds_hold_the_impulse_that_carries_a_weight),
        cmocka_unit_test(manifolds_hold_the_whole_impulse_of_a_bounce_within_a_step),
        IN_BOTH_MODES(a_joint_is_a_constraint_that_feels_its_load_and_can_be_turned_off),
        IN_BOTH_MODES(an_impulse_moves_a_body_and_a_sleeper_once_it_is_activated),
        IN_BOTH_MODES(native_gravity_and_friction_last_until_the_library_sets_them),
        IN_BOTH_MODES(the_games_own_action_runs_once_in_each_step),
        IN_BOTH_MODES(an_exception_from_the_games_own_code_fails_the_step_and_no_more),
        IN_BOTH_MODES(the_games_own_constraint_holds_a_body_and_leaves_with_it),
        IN_BOTH_MODES(the_games_own_body_wakes_a_sleeper_and_shares_its_momentum),
        IN_BOTH_MODES(the_games_own_body_rests_in_a_stack_and_sleeps_with_it),
        IN_BOTH_MODES(the_games_own_objects_outlast_the_world),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
