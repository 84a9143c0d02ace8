/* Changing the backend of a running world, and carrying snapshots between backends. */
#include "busy_world.h"
#include "command.h"
#include "proxy_backend.h"
#include "topics.h"

/* A scene must suit both backends; the subject's share is required as it is built. */
static void swap(phy_world *world, int count) {
    const test_subject next = count % 2 == 0 ? current_command()->other : subject();
    expect_ok(phy_world_set_backend(world, next.backend, next.options));
    expect(phy_world_definition(world).backend == next.backend);
}

static void a_swap_changes_no_state_and_makes_no_jump(void) {
    phy_world *world = make_busy_world();
    phy_body bodies[64];
    phy_vec3 expected[COUNT(bodies)];
    float speeds[COUNT(bodies)];
    play(world, 100);
    const uint64_t before = phy_world_checksum(world);
    swap(world, 0);
    expect_equal(phy_world_checksum(world), before);
    const size_t count = phy_world_bodies(world, bodies, COUNT(bodies));
    expect(count <= COUNT(bodies));
    for (size_t i = 0; i < count; i++) {
        expected[i] = phy_vec3_add_scaled(phy_body_center_of_mass(world, bodies[i]),
                                          phy_body_linear_velocity(world, bodies[i]), STEP);
        speeds[i] = speed_of(world, bodies[i]);
    }
    step(world, 1);
    for (size_t i = 0; i < count; i++) { /* an impact may stop a body, and nothing may do more than that */
        expect_vector(phy_body_center_of_mass(world, bodies[i]), expected[i], 0.03f + 2 * speeds[i] * STEP);
    }
}

static void a_stack_stays_put_through_20_swaps_with_no_event(void) {
    phy_world *world = make_world();
    add_ground(world);
    const phy_shape shape = CHOOSE("a ball", "boxes") ? cube(0.5f) : phy_shape_sphere(0.5f);
    const bool restless = CHOOSE("may sleep", "awake");
    phy_body top = NO_BODY;
    for (int level = 0; level < (shape.type == PHY_BOX ? 5 : 1); level++) {
        top = ADD(world, .shape = shape, .at = {0, 0.5f + (float)level, 0}, .restless = restless);
    }
    ADD(world, .type = PHY_STATIC, .is_trigger = true);
    run(world, 1);
    const phy_vec3 start = position_of(world, top);
    for (int i = 0; i < 20; i++) {
        swap(world, i);
        expect_equal(run_counting_events(world, 0.25f).total, 0);
        expect_vector(position_of(world, top), start, 0.02f);
    }
}

static void drag_along_x(const phy_world *world, phy_pending_contact *contact, void *context) {
    (void)world;
    (void)context;
    contact->surface_velocity = X_AXIS;
}

static void contact_control_carries_on_through_swaps(void) {
    require_feature(PHY_FEATURE_CONTACT_CONTROL);
    phy_world *world = make_world();
    expect_ok(phy_world_set_contact_callbacks(world, (phy_contact_callbacks){.modify_contact = drag_along_x}));
    expect_ok(phy_collider_set_contact_control(world, collider_of(world, add_ground(world)), PHY_CONTROL_CONTACTS));
    const phy_body crate = ADD(world, .shape = cube(0.5f), .at = {0, 0.5f, 0}, .velocity = {1, 0, 0});
    step(world, 1);
    for (int i = 0; i < 4; i++) {
        swap(world, i);
        expect_equal(run_counting_events(world, 0.25f).total, 0);
        expect_vector(phy_body_linear_velocity(world, crate), X_AXIS, 0.01f);
    }
}

static void a_sleeper_sleeps_through_a_swap_and_can_be_woken(void) {
    phy_world *world = make_world();
    const phy_body ground = add_ground(world);
    const phy_body ball = ADD(world, .at = {0, 0.5f, 0});
    const phy_body upper = ADD(world, .at = {0, 1.5f, 0});
    run_until_asleep(world, upper);
    swap(world, 0);
    step(world, 5);
    expect(!phy_body_is_awake(world, ball));
    expect_equal(phy_body_contacts(world, ball, NULL, 0), 2);
    expect_ok(phy_body_destroy(world, ground));
    expect_equal(run_counting_events(world, 0.25f).of[PHY_CONTACT_END], 1);
    expect_near(phy_body_linear_velocity(world, upper).y, -0.25f * GRAVITY, 0.02f * GRAVITY);
}

static void a_motor_keeps_its_turns_and_its_drive_through_swaps(void) {
    phy_world *world = make_world();
    const phy_joint hinge = add_hinge(world, NO_BODY, ADD(world, .mass = 1, .spin = {0, 0, 10}), ORIGIN, Z_AXIS);
    DRIVE(world, hinge, .damping = 100, .velocity = 10);
    expect_ok(phy_joint_set_limits(world, hinge, PHY_DOF_MAIN, (phy_range){-1, 25}));
    for (int i = 0; i < 6; i++) {
        swap(world, i);
        run(world, 0.5f);
        expect_near(coordinate_of(world, hinge), fminf(5 * (float)(i + 1), 25), 0.1);
    }
}

static void pending_commands_outlast_a_swap(void) {
    phy_world *world = make_weightless_world();
    const phy_body lift = ADD(world, .type = PHY_KINEMATIC, .at = {5, 0, 0});
    step(world, 1);
    const phy_body ball = ADD(world, .mass = 1);
    expect_ok(phy_body_apply_force(world, ball, vec(0, 60, 0)));
    expect_ok(phy_body_move_to(world, lift, phy_pose_at(5, 1, 0)));
    swap(world, 0);
    step(world, 1);
    expect_vector(phy_body_linear_velocity(world, ball), Y_AXIS, 1e-4f);
    expect_near(height_of(world, lift), 1, 1e-6);
}

static void a_backend_that_lacks_something_is_refused_and_the_old_one_goes_on(void) {
    phy_world *world = make_busy_world();
    phy_world *twin = make_busy_world();
    proxy_backend *lesser = make_proxy_backend(subject().backend, subject().options);
    const unsigned lack = CHOOSE("planes", "revolute joints", "drives", "concave meshes", "room for the bodies");
    const char *const words[] = {"plane", "revolute", "drive", "mesh", "proxy"};
    if (lack == 1 || lack == 2) {
        require_joint(PHY_REVOLUTE); /* the world's drive is on a hinge */
    }
    if (lack == 0) {
        lesser->capabilities.shapes &= ~(1u << PHY_PLANE);
    } else if (lack == 1) {
        lesser->capabilities.joints &= ~(1u << PHY_REVOLUTE);
    } else if (lack < 4) {
        const uint64_t feature = lack == 2 ? PHY_FEATURE_DRIVES : PHY_FEATURE_CONCAVE_MESHES;
        require_feature(feature);
        lesser->capabilities.features &= ~feature;
    } else {
        lesser->commit_result = PHY_ERROR_UNSUPPORTED;
    }
    play(world, 20);
    play(twin, 20);
    expect_status(phy_world_set_backend(world, &lesser->backend, subject().options), PHY_ERROR_UNSUPPORTED);
    expect_message(words[lack]);
    expect(phy_world_definition(world).backend == subject().backend);
    require_determinism(PHY_DETERMINISM_SAME_BUILD);
    expect_equal(play(world, 20), play(twin, 20));
}

static void a_snapshot_of_a_scene_that_the_backend_cannot_do_is_refused(void) {
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(make_busy_world(), snapshot));
    proxy_backend *lesser = make_proxy_backend(subject().backend, subject().options);
    lesser->capabilities.shapes &= ~(1u << PHY_PLANE);
    phy_world_def def = world_def();
    def.backend = &lesser->backend;
    phy_world *world = make_world_from(&def);
    const phy_body ball = ADD(world, .at = {1, 2, 3});
    expect_status(phy_world_restore(world, snapshot->data, snapshot->size), PHY_ERROR_UNSUPPORTED);
    expect_message("plane");
    expect_vector(position_of(world, ball), vec(1, 2, 3), 0);
    step(world, 1);
}

static void a_snapshot_restores_on_another_backend_and_says_that_it_is_not_exact(void) {
    phy_world *world = make_busy_world();
    play(world, 70);
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(world, snapshot));
    phy_world_def def = world_def();
    if (current_command()->other.backend != subject().backend) {
        def.backend = current_command()->other.backend;
        def.backend_options = NULL;
    } else { /* another build of the same */
        static phy_backend_snapshot_table newer;
        proxy_backend *rebuilt = make_proxy_backend(subject().backend, subject().options);
        if (rebuilt->backend.snapshots) {
            newer = *rebuilt->backend.snapshots;
            newer.build_id = "another build";
            rebuilt->backend.snapshots = &newer;
        }
        def.backend = &rebuilt->backend;
    }
    phy_world *elsewhere = make_world_from(&def);
    expect_ok(phy_world_restore(elsewhere, snapshot->data, snapshot->size));
    expect(!phy_world_restore_was_exact(elsewhere));
    expect_equal(phy_world_checksum(elsewhere), phy_world_checksum(world));
    play(elsewhere, 30);
}

TOPIC(swapping, CASE(contact_control_carries_on_through_swaps), CASE(a_swap_changes_no_state_and_makes_no_jump),
      CASE(a_stack_stays_put_through_20_swaps_with_no_event), CASE(a_sleeper_sleeps_through_a_swap_and_can_be_woken),
      CASE(a_motor_keeps_its_turns_and_its_drive_through_swaps), CASE(pending_commands_outlast_a_swap),
      CASE(a_backend_that_lacks_something_is_refused_and_the_old_one_goes_on),
      CASE(a_snapshot_of_a_scene_that_the_backend_cannot_do_is_refused),
      CASE(a_snapshot_restores_on_another_backend_and_says_that_it_is_not_exact));
