/* Unequal masses and chains of impacts. Only the last line names the backend. */
#include "cases.h"
#include "scene.h"

#include <physics/builtin.h>

static void a_plate_under_a_smooth_load_gains_speed_at_force_over_mass(void) {
    phy_world *world = make_world();
    const float mass = vary("mass", 2, 0.1f, 20), ratio = vary("mass ratio", 50, 5, 1000);
    const phy_vec3 way = phy_quat_rotate(yaw(vary("heading", 0, -1, 2)), X_AXIS);
    ADD(world, .type = PHY_STATIC, .shape = phy_shape_plane(), .friction = FRICTIONLESS);
    const phy_body plate =
        ADD(world, .shape = box(2, 0.06f, 2), .at = {0, 0.06f, 0}, .mass = mass, .friction = FRICTIONLESS);
    const phy_body load =
        ADD(world, .shape = cube(0.4f), .at = {0, 0.52f, 0}, .mass = mass * ratio, .friction = FRICTIONLESS);
    for (int i = 0; i < 30; i++) {
        expect_ok(phy_body_apply_force(world, plate, phy_vec3_scale(way, 2 * mass)));
        step(world, 1);
    }
    expect_near(phy_vec3_dot(position_of(world, plate), way), 0.25, 0.0125); /* a t^2 / 2 */
    expect_near(height_of(world, load), 0.52, 0.002);
}

static void a_ram_that_drives_dead_boxes_into_a_wall_stops_there(void) {
    phy_world *world = make_weightless_world();
    const float ratio = vary("mass ratio", 30, 1, 3000), speed = vary("speed", 4, 1, 10);
    const float gap = vary("gap", 0.005f, 0.001f, 0.1f);
    const unsigned count = 1 + CHOOSE("one box", "two", "three");
    ADD(world, .type = PHY_STATIC, .shape = cube(2), .at = {-2, 0, 0});
    for (unsigned i = 0; i < count; i++) {
        ADD(world, .shape = cube(0.25f), .at = {0.25f + gap + (0.5f + gap) * (float)i, 0, 0}, .mass = 1);
    }
    const float rest = 0.5f * (float)count + 0.25f;
    const phy_body ram = ADD(world, .shape = cube(0.25f), .at = {rest + 0.05f + gap * (float)count, 0, 0},
                             .velocity = {-speed, 0, 0}, .mass = ratio);
    run(world, 0.5f);
    expect_near(position_of(world, ram).x, rest, 0.05f * speed * 0.5f); /* a rebound at 5% */
}

static void a_blow_passes_along_a_cradle_to_the_last_ball(void) {
    phy_world *world = make_weightless_world();
    const float radius = vary("radius", 0.1f, 0.03f, 0.5f), speed = vary("speed", 2, 0.2f, 10);
    const float pitch = 2 * radius + vary("gap", 0.0005f, 0.0001f, 0.005f);
    const phy_vec3 line = vary_direction("line", X_AXIS);
    phy_body balls[6];
    for (size_t i = 0; i < COUNT(balls); i++) {
        balls[i] =
            ADD(world, .shape = phy_shape_sphere(radius), .at = phy_vec3_scale(line, pitch * (float)i),
                .velocity = phy_vec3_scale(line, i == 0 ? speed : 0), .restitution = 1, .friction = FRICTIONLESS);
    }
    run(world, 0.25f);
    for (size_t i = 0; i < COUNT(balls); i++) {
        const phy_vec3 expected = phy_vec3_scale(line, i + 1 == COUNT(balls) ? speed : 0);
        expect_vector(phy_body_linear_velocity(world, balls[i]), expected, 0.03f * speed);
    }
}

MAIN_WITH(phy_backend_builtin(), false, CASE(a_plate_under_a_smooth_load_gains_speed_at_force_over_mass),
          CASE(a_ram_that_drives_dead_boxes_into_a_wall_stops_there),
          CASE(a_blow_passes_along_a_cradle_to_the_last_ball))
