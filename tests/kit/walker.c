#include "walker.h"

#include <string.h>

static const float HALF_WIDTH = 30, THICKNESS = 0.02f;

walker add_walker_from(phy_world *world, const phy_character_def *def) {
    const walker who = {world, phy_character_create(world, def)};
    expect_ok(who.character.id ? PHY_OK : phy_last_error().status);
    expect_ok(phy_character_move(world, who.character, ORIGIN, 0));
    return who;
}

walker add_walker(phy_world *world, phy_vec3 feet) {
    phy_character_def def = phy_character_def_default();
    def.pose.position = feet;
    return add_walker_from(world, &def);
}

phy_character_state state_of(walker who) {
    return phy_character_state_of(who.world, who.character);
}

phy_vec3 feet_of(walker who) {
    return state_of(who).pose.position;
}

journey walk(walker who, phy_vec3 velocity, float seconds) {
    const double dt = phy_world_definition(who.world).fixed_dt;
    const phy_vec3 start = feet_of(who);
    journey seen = {.start = start, .end = start, .highest = start.y, .lowest = start.y};
    for (long i = lround((double)seconds / dt); i > 0; i--) {
        expect_ok(phy_character_move(who.world, who.character, velocity, dt));
        step(who.world, 1);
        const phy_character_state state = state_of(who);
        seen.end = state.pose.position;
        seen.highest = fmaxf(seen.highest, seen.end.y);
        seen.lowest = fminf(seen.lowest, seen.end.y);
        seen.landing_speed = fmaxf(seen.landing_speed, state.landing_speed);
        seen.turn += state.turn;
        seen.airborne_steps += !state.on_ground;
        seen.crushed_steps += state.crushed;
    }
    return seen;
}

journey stand(walker who, float seconds) {
    return walk(who, ORIGIN, seconds);
}

phy_body add_block(phy_world *world, phy_vec3 lower, phy_vec3 upper) {
    return ADD(world, .type = PHY_STATIC, .shape = phy_shape_box(phy_vec3_scale(phy_vec3_sub(upper, lower), 0.5f)),
               .at = phy_vec3_lerp(lower, upper, 0.5f));
}

/* A board whose upper face runs from one point to the other. */
static void add_board(phy_world *world, phy_vec3 from, phy_vec3 to) {
    const phy_quat turn = phy_quat_from_axis_angle(Z_AXIS, atan2f(to.y - from.y, to.x - from.x));
    const phy_vec3 below = phy_quat_rotate(turn, vec(0, -THICKNESS / 2, 0));
    ADD(world, .type = PHY_STATIC, .shape = box(phy_vec3_distance(from, to) / 2, THICKNESS / 2, HALF_WIDTH),
        .at = phy_vec3_add(phy_vec3_lerp(from, to, 0.5f), below), .turn = turn);
}

void add_profile(phy_world *world, building kind, const phy_vec3 *points, size_t count) {
    if (kind == OF_BOXES) {
        for (size_t i = 1; i < count; i++) {
            add_board(world, points[i - 1], points[i]);
        }
        return;
    }
    phy_vec3 *vertices = allocate_for_trial(2 * count, sizeof *vertices);
    uint32_t *indices = allocate_for_trial(6 * count, sizeof *indices);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t quad[6] = {2 * i, 2 * i + 1, 2 * i + 2, 2 * i + 2, 2 * i + 1, 2 * i + 3};
        vertices[2 * i] = vec(points[i].x, points[i].y, -HALF_WIDTH);
        vertices[2 * i + 1] = vec(points[i].x, points[i].y, HALF_WIDTH);
        memcpy(indices + 6 * i, quad, sizeof quad);
    }
    ADD(world, .type = PHY_STATIC,
        .shape = own_mesh(phy_mesh_create_triangles(vertices, 2 * count, indices, 2 * (count - 1))));
}

void add_ramp(phy_world *world, building kind, float angle) {
    const phy_vec3 points[] = {{-40, 0, 0}, {0, 0, 0}, {40 * cosf(angle), 40 * sinf(angle), 0}};
    add_profile(world, kind, points, COUNT(points));
}
