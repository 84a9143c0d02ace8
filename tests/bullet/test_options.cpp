// The options, and stock mode beside a Bullet world that is built by hand.
#include "worlds.hpp"

#include <cmath>
#include <cstring>
#include <vector>

namespace {

void assert_error(phy_status status, const char *text) {
    assert_int_equal(phy_last_error().status, status);
    assert_non_null(std::strstr(phy_last_error().message, text));
}

void an_option_out_of_range_is_refused_by_name_and_value(void ** /*state*/) {
    const auto assert_refused = [](auto field, auto value, const char *text) {
        phy_bullet_options options = phy_bullet_options_default();
        options.*field = value;
        phy_world_def def = phy_world_def_default(phy_backend_bullet());
        def.backend_options = &options.base;
        assert_null(phy_world_create(&def));
        assert_error(PHY_ERROR_INVALID, text);
    };
    assert_refused(&phy_bullet_options::substeps, PHY_BULLET_MAX_SUBSTEPS + 1u, "substeps is 65");
    assert_refused(&phy_bullet_options::iterations, 0u, "iterations is 0");
    assert_refused(&phy_bullet_options::residual, -1.0f, "residual is -1");
    assert_refused(&phy_bullet_options::warm_starting, NAN, "warm_starting is nan");
    assert_refused(&phy_bullet_options::joint_erp, 1.5f, "joint_erp is 1.5");
    assert_refused(&phy_bullet_options::contact_erp, INFINITY, "contact_erp is inf");
}

void accuracy_is_declared_only_where_the_corrections_are_whole(void ** /*state*/) {
    const auto accuracy_with = [](auto field, auto value) {
        phy_bullet_options options = phy_bullet_options_default();
        options.*field = value;
        return phy_backend_capabilities(phy_backend_bullet(), &options.base).accuracy;
    };
    assert_int_equal(accuracy_with(&phy_bullet_options::iterations, 20u), PHY_ACCURACY_STANDARD);
    assert_int_equal(accuracy_with(&phy_bullet_options::iterations, 9u), PHY_ACCURACY_NONE);
    assert_int_equal(accuracy_with(&phy_bullet_options::substeps, 1u), PHY_ACCURACY_NONE);
    assert_int_equal(accuracy_with(&phy_bullet_options::warm_starting, 0.5f), PHY_ACCURACY_NONE);
    assert_int_equal(accuracy_with(&phy_bullet_options::stock, true), PHY_ACCURACY_NONE);
}

// A body on a slider is integrated velocity first, so n substeps of a step dt fall g dt^2 (n + 1) / 2n.
void a_step_has_the_substeps_that_were_asked_for(void **state) {
    for (uint32_t count = 1; count <= PHY_BULLET_MAX_SUBSTEPS; count *= 4) {
        TestWorld world(state);
        world.options.substeps = count;
        assert_int_equal(phy_world_set_backend(world, phy_backend_bullet(), &world.options.base), PHY_OK);
        const phy_body body = world.add(PHY_DYNAMIC, cube(0.5f), {0, 0, 0});
        world.join(phy_joint_def_prismatic(world, {}, body, {0, 0, 0}, {0, 1, 0}));
        world.step(1);
        const float fall =
            gravity * step_seconds * step_seconds * static_cast<float>(count + 1) / static_cast<float>(2 * count);
        assert_near(-world.position_of(body).y, fall, 1e-3f * fall);
    }
}

void a_substep_removes_the_set_share_of_a_joints_error_and_of_an_overlap(void **state) {
    TestWorld world(state);
    world.options.substeps = 1;
    world.options.joint_erp = 0.3f;
    world.options.contact_erp = 0.1f;
    assert_int_equal(phy_world_set_backend(world, phy_backend_bullet(), &world.options.base), PHY_OK);
    phy_world_set_gravity(world, {0, 0, 0});
    world.add_ground();
    const phy_body sunk = world.add(PHY_DYNAMIC, phy_shape_sphere(0.5f), {0, 0.4f, 0});
    const phy_body held = world.add(PHY_DYNAMIC, cube(0.5f), {0, 5, 0});
    world.join(phy_joint_def_spherical(world, {}, held, {0, 5, 0}, {1, 0, 0}));
    phy_body_teleport(world, held, phy_pose_at(1, 5, 0));
    world.step(1);
    assert_near(world.position_of(held).x, 0.7f, 1e-3f);
    assert_near(world.position_of(sunk).y, 0.41f, 1e-4f);
}

void a_snapshot_is_exact_only_under_the_same_options(void ** /*state*/) {
    const TestWorld saved(false);
    saved.add(PHY_DYNAMIC, cube(0.5f), {0, 0, 0});
    phy_buffer snapshot{};
    assert_int_equal(phy_world_save(saved, &snapshot), PHY_OK);
    for (const uint32_t iterations : {10u, 11u}) {
        TestWorld other(false);
        other.options.iterations = iterations;
        assert_int_equal(phy_world_set_backend(other, phy_backend_bullet(), &other.options.base), PHY_OK);
        assert_int_equal(phy_world_restore(other, snapshot.data, snapshot.size), PHY_OK);
        assert_int_equal(phy_world_restore_was_exact(other), iterations == 10);
    }
    phy_buffer_free(&snapshot);
}

// Boxes and a ball land on each other beside a door, and all but the door fall asleep.
void stock_mode_follows_a_plain_bullet_world(void ** /*state*/) {
    std::vector<std::unique_ptr<PlainBody>> plain_bodies;
    std::unique_ptr<btHingeConstraint> hinge;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broad_phase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld plain(&dispatcher, &broad_phase, &solver, &configuration);
    plain.setGravity({0, -gravity, 0});
    const TestWorld world(true);
    std::vector<phy_body> bodies;
    const auto add = [&](phy_shape shape, float mass, phy_vec3 at) {
        const phy_vec3 half = shape.half_extents;
        std::unique_ptr<btCollisionShape> native = std::make_unique<btSphereShape>(shape.radius);
        if (shape.type == PHY_BOX) {
            native = std::make_unique<btBoxShape>(btVector3(half.x, half.y, half.z));
        }
        plain_bodies.push_back(std::make_unique<PlainBody>(std::move(native), mass, btVector3(at.x, at.y, at.z)));
        plain_bodies.back()->body.setFriction(std::sqrt(0.5f));
        plain.addRigidBody(&plain_bodies.back()->body);
        bodies.push_back(world.add(mass > 0 ? PHY_DYNAMIC : PHY_STATIC, shape, at, mass));
    };
    add(phy_shape_box({20, 1, 20}), 0, {0, -1, 0});
    add(cube(0.5f), 6, {0, 0.8f, 0});
    add(cube(0.5f), 3, {0.2f, 2.2f, 0.1f});
    add(phy_shape_sphere(0.25f), 1, {0.1f, 3.5f, 0});
    add(cube(0.25f), 3, {6, 3, 0});
    hinge = std::make_unique<btHingeConstraint>(plain_bodies.back()->body, btVector3(-1, 0, 0), btVector3(0, 0, 1));
    plain.addConstraint(hinge.get());
    const phy_joint door = world.join(phy_joint_def_revolute(world, {}, bodies.back(), {5, 3, 0}, {0, 0, 1}));
    assert_int_equal(phy_bullet_constraint(world, door)->getConstraintType(), HINGE_CONSTRAINT_TYPE);

    for (int i = 0; i < 240; i++) {
        plain.stepSimulation(step_seconds, 0);
        world.step(1);
        for (size_t k = 1; k < bodies.size(); k++) {
            const btVector3 &at = plain_bodies[k]->body.getCenterOfMassPosition();
            assert_near(phy_vec3_distance(world.position_of(bodies[k]), {at.x(), at.y(), at.z()}), 0, 1e-4f);
            assert_int_equal(phy_body_is_awake(world, bodies[k]), plain_bodies[k]->body.isActive());
        }
    }
    assert_false(phy_body_is_awake(world, bodies[1]));
}

void stock_joints_stop_at_their_limits(void ** /*state*/) {
    const TestWorld world(true);
    const auto hang = [&](float z) { return world.add(PHY_DYNAMIC, cube(0.3f), {1, 0, z}); };
    phy_joint_def hinge = phy_joint_def_revolute(world, {}, hang(0), {0, 0, 0}, {0, 0, 1});
    phy_joint_def slider = phy_joint_def_prismatic(world, {}, hang(2), {1, 0, 2}, {0, 1, 0});
    phy_joint_def ball = phy_joint_def_spherical(world, {}, hang(4), {0, 0, 4}, {1, 0, 0});
    hinge.limits[PHY_DOF_MAIN] = slider.limits[PHY_DOF_MAIN] = {-0.4f, 0.9f};
    ball.swing_limit = 0.4f;
    const phy_joint joints[] = {world.join(hinge), world.join(slider), world.join(ball)};
    const phy_body welded = hang(6);
    world.join(phy_joint_def_fixed(world, {}, welded, {0, 0, 6}));
    world.step(120);
    assert_near(phy_joint_position(world, joints[0], PHY_DOF_MAIN), -0.4f, 0.03f);
    assert_near(phy_joint_position(world, joints[1], PHY_DOF_MAIN), -0.4f, 0.03f);
    assert_near(phy_joint_position(world, joints[2], PHY_DOF_RZ), -0.4f, 0.03f);
    assert_near(world.position_of(welded).y, 0, 0.03f);
}

void stock_mode_refuses_what_bullet_cannot_do_and_goes_on_without_it(void ** /*state*/) {
    const TestWorld world(true);

    const phy_body body = world.add(PHY_DYNAMIC, cube(0.5f), {0, 0, 0});
    phy_collider_def icy = phy_collider_def_default(cube(0.2f));
    icy.material.friction = 0;
    const phy_collider patch = phy_collider_create(world, body, &icy);
    phy_world_step(world);
    assert_error(PHY_ERROR_UNSUPPORTED, "one filter, group, friction and restitution");
    phy_collider_destroy(world, patch);

    phy_joint_def winch = phy_joint_def_revolute(world, {}, body, {0, 0, 0}, {0, 0, 1});
    winch.limits[PHY_DOF_MAIN] = {0, 20};
    const phy_joint joint = world.join(winch);
    phy_world_step(world);
    assert_error(PHY_ERROR_UNSUPPORTED, "btHingeConstraint");
    phy_joint_destroy(world, joint);
    world.step(30);
    assert_near(phy_body_linear_velocity(world, body).y, -gravity / 2, 1e-3f);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(an_option_out_of_range_is_refused_by_name_and_value),
        cmocka_unit_test(accuracy_is_declared_only_where_the_corrections_are_whole),
        IN_BOTH_MODES(a_step_has_the_substeps_that_were_asked_for),
        IN_BOTH_MODES(a_substep_removes_the_set_share_of_a_joints_error_and_of_an_overlap),
        cmocka_unit_test(a_snapshot_is_exact_only_under_the_same_options),
        cmocka_unit_test(stock_mode_follows_a_plain_bullet_world),
        cmocka_unit_test(stock_joints_stop_at_their_limits),
        cmocka_unit_test(stock_mode_refuses_what_bullet_cannot_do_and_goes_on_without_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
