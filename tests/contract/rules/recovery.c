/* A step is whole or not taken at all. */
#include "proxy_backend.h"
#include "topics.h"

static phy_world *make_world_on(const proxy_backend *faulty) {
    phy_world_def def = world_def();
    def.backend = &faulty->backend;
    return make_world_from(&def);
}

static void a_step_that_diverges_names_the_body_and_leaves_the_last_good_state(void) {
    proxy_backend *faulty = make_proxy_backend(subject().backend, subject().options);
    phy_world *world = make_world_on(faulty);
    add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0}, .velocity = {1, 0, 0}, .spin = {0, 0, -2}, .name = "marble");
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC, .at = {0, 5, 0}, .velocity = {0, 1, 0});
    run(world, 0.5f);
    const uint64_t before = phy_world_checksum(world);
    if (CHOOSE("the backend says so", "the backend returns NaN")) {
        faulty->returns_nan = true;
    } else {
        faulty->step_result = PHY_ERROR_DIVERGED;
    }
    for (int attempt = 0; attempt < 2; attempt++) {
        expect_status(attempt ? phy_world_update(world, 1.0 / 60) : phy_world_step(world), PHY_ERROR_DIVERGED);
        expect_message("marble");
        expect_equal(phy_world_checksum(world), before);
        expect_equal(phy_world_event_count(world), 0);
    }
    faulty->returns_nan = false;
    faulty->step_result = PHY_OK;
    expect_equal(run_counting_events(world, 0.5f).total, 0);
    expect_vector(position_of(world, ball), vec(1, 0.5f, 0), 0.02f);
    expect_near(height_of(world, lift), 6, 1e-4);
}

static void a_commit_that_fails_names_the_object_and_can_be_tried_again(void) {
    proxy_backend *faulty = make_proxy_backend(subject().backend, subject().options);
    phy_world *world = make_world_on(faulty);
    const phy_body ball = ADD(world, .mass = 1);
    step(world, 1);
    faulty->commit_result = PHY_ERROR_LIMIT;
    const phy_body straw = ADD(world, .at = {5, 0, 0}, .name = "last straw");
    expect_ok(phy_body_set_linear_velocity(world, ball, X_AXIS));
    const uint64_t before = phy_world_checksum(world);
    expect_status(phy_world_step(world), PHY_ERROR_LIMIT);
    expect_message("last straw");
    expect_equal(phy_world_checksum(world), before);
    expect_ok(phy_body_destroy(world, straw));
    step(world, 1);
    expect_vector(phy_body_linear_velocity(world, ball), vec(1, -GRAVITY * STEP, 0), 1e-4f);
}

static void a_failed_step_leaves_sleepers_asleep_and_attached_bodies_in_place(void) {
    require_feature(PHY_FEATURE_SLEEP);
    proxy_backend *faulty = make_proxy_backend(subject().backend, subject().options);
    phy_world *world = make_world_on(faulty);
    const phy_node deck = add_node(world, NO_NODE, phy_pose_identity());
    const phy_body crane =
        ADD(world, .type = PHY_KINEMATIC, .parent = deck, .velocity = {0.3f, 1, 0}, .spin = {1, 2, 3});
    const phy_node jib = phy_body_node(world, crane);
    ADD(world, .type = PHY_STATIC, .parent = jib, .at = {3.3f, 0, 0});
    ADD(world, .type = PHY_KINEMATIC, .parent = jib, .at = {0, 3.3f, 0});
    const phy_body crate = ADD(world, .at = {20, 0, 0}, .mass = 1);
    step(world, 3);
    expect_ok(phy_node_set_local_pose(world, deck, phy_pose_at(0, 0, 1)));
    expect_ok(phy_body_apply_force(world, crate, X_AXIS));
    expect_ok(phy_body_sleep(world, crate));
    const phy_pose target = phy_node_world_pose(world, jib);
    const bool commit_fails = CHOOSE("the solver fails", "the commit fails");
    *(commit_fails ? &faulty->commit_result : &faulty->step_result) = PHY_ERROR_LIMIT;
    ADD(world, .type = PHY_STATIC, .at = {-20, 0, 0}, .name = "last straw");
    const uint64_t before = phy_world_checksum(world);
    expect_status(phy_world_step(world), PHY_ERROR_LIMIT);
    expect_equal(phy_world_checksum(world), before);
    expect_pose(phy_node_world_pose(world, jib), target, 0);
}

static bool is_finite(phy_vec3 vector) {
    return isfinite(vector.x) && isfinite(vector.y) && isfinite(vector.z);
}

static void the_largest_input_allowed_steps_or_diverges_and_never_leaves_NaN(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_body feather = ADD(world, .at = {0, 0.5f, 0}, .mass = 1e-9f);
    const phy_body anvil = ADD(world, .at = {0.1f, 1.4f, 0}, .mass = 1e12f);
    if (CHOOSE("loose", "joined")) {
        add_hinge(world, feather, anvil, Y_AXIS, Z_AXIS);
    }
    expect_ok(phy_body_set_speed_limits(world, feather, INFINITY, INFINITY));
    const bool is_pushed = CHOOSE("left alone", "pushed");
    for (int i = 0; i < 30; i++) {
        if (is_pushed) {
            expect_ok(phy_body_apply_force(world, feather, vec(1e12f, -1e12f, 0)));
            expect_ok(phy_body_apply_torque(world, feather, vec(1e12f, 0, 1e12f)));
        }
        const uint64_t before = phy_world_checksum(world);
        const phy_status status = phy_world_step(world);
        expect(status == PHY_OK || (status == PHY_ERROR_DIVERGED && phy_world_checksum(world) == before));
        expect(is_finite(position_of(world, feather)) && is_finite(phy_body_angular_velocity(world, feather)));
        expect(is_finite(position_of(world, anvil)) && is_finite(phy_body_linear_velocity(world, anvil)));
    }
    expect_ok(phy_body_destroy(world, feather));
    expect_ok(phy_world_reset(world));
    run(world, 1.5f);
    expect_near(height_of(world, anvil), 0.5, 0.01);
}

TOPIC(recovery, CASE(a_step_that_diverges_names_the_body_and_leaves_the_last_good_state),
      CASE(a_commit_that_fails_names_the_object_and_can_be_tried_again),
      CASE(a_failed_step_leaves_sleepers_asleep_and_attached_bodies_in_place),
      CASE(the_largest_input_allowed_steps_or_diverges_and_never_leaves_NaN));
