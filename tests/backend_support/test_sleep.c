#include "fixture.h"

#include "backends/support/sleep.h"

/* x(t) = speed t + acceleration t^2 / 2 + sway sin(8 t), along X, or as an angle about it for a body of 1 m reach. */
typedef struct motion_law {
    float speed, acceleration, sway;
    bool turns;
} motion_law;

static float position_at(motion_law law, float t) {
    return law.speed * t + law.acceleration * t * t / 2 + law.sway * sinf(8 * t);
}

/* Infinite if it is not at rest within 8 s. */
static float time_to_rest(motion_law law, float dt) {
    const phy_scene_body body = {.allow_sleep = true};
    const phy_sleep_thresholds thresholds = {.speed = 0.025f, .acceleration = 0.004f, .time = 0.5f};
    phyi_rest rest = {0};
    for (int step = 1; (float)step * dt < 8; step++) {
        const float t = (float)step * dt;
        const phy_vec3 moved = {position_at(law, t) - position_at(law, t - dt), 0, 0},
                       rate = phy_vec3_scale(moved, 1 / dt);
        const phyi_step_motion motion = law.turns
                                            ? (phyi_step_motion){.turn = moved, .angular_velocity = rate, .reach = 1}
                                            : (phyi_step_motion){.travel = moved, .linear_velocity = rate, .reach = 1};
        phyi_rest_update(&rest, &thresholds, &body, &motion, dt);
        assert_true(phyi_rest_is_sound(&rest));
        if (rest.at_rest) {
            return t;
        }
    }
    return INFINITY;
}

static void a_slow_steady_body_is_at_rest_after_half_a_second_and_a_faster_one_never(void **state) {
    (void)state;
    for (int rate = 30; rate <= 960; rate *= 2) {
        const float dt = 1 / (float)rate;
        assert_float_equal(time_to_rest((motion_law){0}, dt), 0.5f, dt);
        assert_float_equal(time_to_rest((motion_law){.speed = 0.02f}, dt), 0.5f, dt);
        assert_true(isinf(time_to_rest((motion_law){.speed = 0.03f}, dt)));
        assert_true(isinf(time_to_rest((motion_law){.speed = 0.03f, .turns = true}, dt)));
    }
}

static void a_body_that_accelerates_is_never_at_rest_even_as_it_turns_back(void **state) {
    fixture *f = *state;
    for (int i = 0; i < 200; i++) {
        const motion_law law = {.speed = random_vector(f, 0.05f).x,
                                .acceleration = 0.005f * (float)(1 + random_below(f, 20)),
                                .turns = i % 2};
        assert_true(isinf(time_to_rest(law, STEP)));
    }
}

static void a_millimetre_of_sway_only_delays_rest(void **state) {
    (void)state;
    const float time = time_to_rest((motion_law){.sway = 0.001f}, STEP);
    assert_true(time > 1 && time < 4);
}

static void a_drive_is_at_work_while_it_asks_for_speed_or_turns_to_its_target(void **state) {
    (void)state;
    phy_scene_joint joint = {0};
    const phy_vec3 still = {0, 0, 0}, turning = {0, 0.05f, 0};
    joint.axes[PHY_DOF_RX] = (phy_scene_axis){.driven = true, .damping = 1};
    assert_false(phyi_drive_is_at_work(&joint, turning));
    joint.axes[PHY_DOF_RX].stiffness = 1;
    assert_true(phyi_drive_is_at_work(&joint, turning));
    assert_false(phyi_drive_is_at_work(&joint, still));
    joint.axes[PHY_DOF_RX].target.velocity = 1e-4f;
    assert_true(phyi_drive_is_at_work(&joint, still));
}

static void note_body(uint32_t body, void *bits) {
    *(uint32_t *)bits |= 1u << body;
}

static bool never(uint32_t body, const void *context) {
    (void)body;
    (void)context;
    return false;
}

static void an_edit_wakes_what_it_touches_and_disturbs_what_was_in_its_bounds(void **state) {
    fixture *f = *state;
    const phy_shape ball = phy_shape_sphere(0.5f);
    const uint32_t post = add_body(f, PHY_STATIC, ball, phy_vec3_zero());
    const uint32_t touching = add_body(f, PHY_DYNAMIC, ball, phy_vec3_make(0, 1, 0));
    const uint32_t near = add_body(f, PHY_DYNAMIC, ball, phy_vec3_make(0.9f, -0.9f, 0));
    const uint32_t arrived = add_body(f, PHY_DYNAMIC, ball, phy_vec3_make(-1, 0, 0));
    add_body(f, PHY_DYNAMIC, ball, phy_vec3_make(5, 0, 0));
    const phy_change bodies[] = {{post, PHY_CHANGE_POSE}, {arrived, PHY_CHANGE_ADDED}};
    const phy_changes changes = {.bodies = bodies, .body_count = 2};
    uint32_t woken = 0, disturbed = 0;
    phyi_wake_touched_by_edits(&f->broad_phase, &f->scene, &changes, note_body, &woken);
    phyi_disturb_around_edits(&f->broad_phase, &f->scene, &changes, never, note_body, &disturbed);
    assert_int_equal(woken, 1u << touching);
    assert_int_equal(disturbed, 1u << touching | 1u << near | 1u << arrived);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_slow_steady_body_is_at_rest_after_half_a_second_and_a_faster_one_never),
        FIXTURE_TEST(a_body_that_accelerates_is_never_at_rest_even_as_it_turns_back),
        FIXTURE_TEST(a_millimetre_of_sway_only_delays_rest),
        FIXTURE_TEST(a_drive_is_at_work_while_it_asks_for_speed_or_turns_to_its_target),
        FIXTURE_TEST(an_edit_wakes_what_it_touches_and_disturbs_what_was_in_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
