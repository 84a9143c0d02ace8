#include "view/session.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static session viewer;

static void open_scene(const char *scene, bool side_by_side) {
    const backend_list backends = {
        {phy_backend_load("builtin"), phy_backend_load("bullet"), phy_backend_load("mujoco")}, 3};
    assert_int_equal(session_open(&viewer, &(stage_options){.scene = scene}, &backends, side_by_side ? MAX_PANES : 1),
                     CODE_OK);
}

static int close_scene(void **state) {
    (void)state;
    session_close(&viewer);
    return 0;
}

static phy_world *world_of(size_t index) {
    return viewer.panes[index].loaded.world;
}

static void run(int steps) {
    for (int i = 0; i < steps; i++) {
        assert_true(session_step(&viewer));
    }
}

static ray toward(phy_vec3 point) {
    const phy_vec3 eye = camera_pose(&viewer.eye).position;
    return (ray){eye, phy_vec3_normalize(phy_vec3_sub(point, eye))};
}

static void the_mouse_carries_the_point_that_it_grabbed_on_every_engine(void **state) {
    (void)state;
    const char *const scenes[] = {"decomposition", "2d", "ragdolls"};
    for (size_t s = 0; s < COUNT_OF(scenes); s++) {
        open_scene(scenes[s], true);
        phy_body bodies[200];
        const size_t count = phy_world_bodies(world_of(0), bodies, COUNT_OF(bodies));
        const phy_vec3 center = phy_body_center_of_mass(world_of(0), bodies[count - 1]);
        assert_true(session_grab(&viewer, toward(center)));
        const phy_body held = viewer.panes[0].held;
        const phy_vec3 grabbed = viewer.panes[0].grabbed_at;
        const phy_vec3 local = phy_pose_untransform(phy_body_pose(world_of(0), held), grabbed);
        const ray line = toward(phy_vec3_add(grabbed, (phy_vec3){0, 1, 0}));
        session_pull(&viewer, line);
        run(90);
        phy_vec3 target = phy_vec3_add_scaled(line.origin, line.direction, viewer.hold_distance);
        target.z = strcmp(scenes[s], "2d") == 0 ? grabbed.z : target.z;
        for (size_t i = 0; i < 3; i++) {
            /* It sags by g / 18^2 = 3 cm on the hand's spring, and a figure that swings below pulls up to twice as
             * hard. */
            assert_true(phy_vec3_distance(phy_pose_transform(phy_body_pose(world_of(i), held), local), target) < 0.06F);
        }
        session_close(&viewer);
    }
}

static void rewinding_returns_to_the_past_without_the_hand_and_reset_removes_fired_balls(void **state) {
    (void)state;
    open_scene("pulley", true);
    const phy_stats start = phy_world_stats(world_of(1));
    run(2 * HISTORY_STRIDE);
    const uint64_t checksum = phy_world_checksum(world_of(1));
    run(1);
    phy_body bodies[8];
    const size_t count = phy_world_bodies(world_of(0), bodies, COUNT_OF(bodies));
    assert_true(session_grab(&viewer, toward(phy_body_center_of_mass(world_of(0), bodies[count - 1]))));
    run(HISTORY_STRIDE);
    session_rewind(&viewer);
    assert_int_equal(phy_world_stats(world_of(1)).joints, start.joints);
    session_rewind(&viewer);
    assert_true(phy_world_checksum(world_of(1)) == checksum);

    session_shoot(&viewer, camera_ray(&viewer.eye, 1, 0, 0));
    assert_int_equal(phy_world_stats(world_of(1)).bodies, start.bodies + 1);
    session_reset(&viewer);
    assert_true(phy_world_stats(world_of(1)).bodies == start.bodies && phy_world_time(world_of(1)) == 0);
    assert_string_equal(viewer.notice, "");
}

static void new_panes_start_from_the_present_on_the_other_engines(void **state) {
    (void)state;
    open_scene("gears", false);
    run(10);
    session_swap_engine(&viewer);
    session_toggle_side_by_side(&viewer);
    assert_string_equal(phy_backend_name(pane_backend(&viewer.panes[0])), "bullet");
    assert_string_equal(phy_backend_name(pane_backend(&viewer.panes[1])), "mujoco");
    assert_string_equal(phy_backend_name(pane_backend(&viewer.panes[2])), "builtin");
    assert_true(phy_world_checksum(world_of(0)) == phy_world_checksum(world_of(2)));
    assert_true(phy_world_checksum(world_of(0)) == phy_world_checksum(world_of(1)));
    session_load(&viewer, "pulley");
    assert_true(viewer.pane_count == 3 && viewer.panes[2].loaded.built_in.type == scene_find("pulley"));
    session_toggle_side_by_side(&viewer);
    assert_true(viewer.pane_count == 1 && world_of(1) == NULL && world_of(2) == NULL);
}

static void time_runs_at_the_clocks_rate_unless_paused_or_far_behind(void **state) {
    (void)state;
    open_scene("pulley", false);
    for (int frame = 0; frame < 145; frame++) {
        session_advance(&viewer, 1.0 / 144);
    }
    assert_int_equal(phy_world_step_count(world_of(0)), 60);
    viewer.paused = true;
    session_advance(&viewer, 1);
    assert_int_equal(phy_world_step_count(world_of(0)), 60);
    viewer.paused = false;
    session_advance(&viewer, 100);
    assert_true(phy_world_step_count(world_of(0)) > 60 && phy_world_step_count(world_of(0)) <= 64);
}

static void a_key_takes_the_car_from_its_script_until_a_reset(void **state) {
    (void)state;
    open_scene("car", false);
    const phy_body car = viewer.panes[0].loaded.built_in.bodies[SCENE_PLAYER];
    session_press(&viewer, 0, 0, false);
    run(60);
    assert_true(phy_body_linear_velocity(world_of(0), car).x > 2);
    session_press(&viewer, 0, 0, true);
    run(60);
    session_press(&viewer, 0, 0, false);
    run(30);
    assert_true(phy_vec3_length(phy_body_linear_velocity(world_of(0), car)) < 0.3F);

    session_reset(&viewer);
    assert_false(viewer.is_played);
    session_press(&viewer, 1, 1, false);
    run(60);
    assert_true(phy_body_angular_velocity(world_of(0), car).y < -0.2F); /* clockwise from above */
}

static void the_character_walks_as_the_camera_sees_it_and_jumps(void **state) {
    (void)state;
    open_scene("character", false);
    const phy_body walker = viewer.panes[0].loaded.built_in.bodies[SCENE_PLAYER];
    viewer.eye.yaw = PHY_PI / 2; /* looking along -X */
    session_press(&viewer, 1, 0, false);
    run(10);
    assert_true(phy_vec3_distance(phy_body_linear_velocity(world_of(0), walker), (phy_vec3){-5, 0, 0}) < 0.1F);
    session_press(&viewer, 0, 0, true);
    run(10);
    assert_true(phy_body_pose(world_of(0), walker).position.y > 0.5F);
}

/* Atwood's machine: a = g (m1 - m2) / (m1 + m2). */
static void the_sliders_act_on_every_pane_and_a_reset_undoes_them(void **state) {
    (void)state;
    open_scene("pulley", false);
    session_add_pane(&viewer, phy_backend_load("mujoco"));
    const phy_body heavy = phy_body_find(world_of(0), "heavy");
    phy_world_def def = phy_world_definition(world_of(0));
    def.gravity.y = -4;
    def.fixed_dt = 0.01;
    session_set_world(&viewer, &def);
    session_set_mass(&viewer, heavy, 30);
    run(50);
    for (size_t i = 0; i < 2; i++) {
        assert_float_equal(phy_body_linear_velocity(world_of(i), heavy).y, -1, 0.01F);
    }

    size_t count;
    coordinate *axes = drives_list(&viewer.panes[0].loaded, &count);
    const coordinate rope = axes[0];
    free(axes);
    assert_int_equal(count, 1);
    session_pursue(&viewer, rope, GOAL_POSITION, 5.5F);
    session_add_pane(&viewer, phy_backend_load("builtin"));
    session_close_pane(&viewer, 0);
    run(70);
    for (size_t i = 0; i < 2; i++) {
        assert_float_equal(phy_joint_position(world_of(i), rope.joint, rope.dof), 5.5F, 0.01F);
    }

    session_reset(&viewer);
    assert_false(phy_joint_drive(world_of(1), rope.joint, rope.dof, NULL));
    assert_true(phy_body_mass(world_of(1), heavy) == 12 && phy_world_definition(world_of(1)).fixed_dt == 1.0 / 60);
    assert_string_equal(viewer.notice, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_mouse_carries_the_point_that_it_grabbed_on_every_engine, close_scene),
        cmocka_unit_test_teardown(rewinding_returns_to_the_past_without_the_hand_and_reset_removes_fired_balls,
                                  close_scene),
        cmocka_unit_test_teardown(new_panes_start_from_the_present_on_the_other_engines, close_scene),
        cmocka_unit_test_teardown(time_runs_at_the_clocks_rate_unless_paused_or_far_behind, close_scene),
        cmocka_unit_test_teardown(a_key_takes_the_car_from_its_script_until_a_reset, close_scene),
        cmocka_unit_test_teardown(the_character_walks_as_the_camera_sees_it_and_jumps, close_scene),
        cmocka_unit_test_teardown(the_sliders_act_on_every_pane_and_a_reset_undoes_them, close_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
