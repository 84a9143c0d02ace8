#include "view/session.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static session viewer;

static void open_scene(const char *scene, bool side_by_side) {
    const backend_list backends = {
        {phy_backend_load("builtin"), phy_backend_load("bullet"), phy_backend_load("mujoco")}, 3};
    assert_int_equal(session_open(&viewer, &(stage_options){.scene = scene}, &backends, side_by_side), CODE_OK);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_mouse_carries_the_point_that_it_grabbed_on_every_engine, close_scene),
        cmocka_unit_test_teardown(rewinding_returns_to_the_past_without_the_hand_and_reset_removes_fired_balls,
                                  close_scene),
        cmocka_unit_test_teardown(new_panes_start_from_the_present_on_the_other_engines, close_scene),
        cmocka_unit_test_teardown(time_runs_at_the_clocks_rate_unless_paused_or_far_behind, close_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
