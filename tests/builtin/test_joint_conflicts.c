/* Joints that cannot all hold. They must come to rest at a compromise. */
#include "assembly.h"
#include "cases.h"

#include <physics/builtin.h>

/* By how far bodies move, since closing a gap shows in no velocity. */
static void expect_to_come_to_rest(const assembly *parts) {
    run(parts->world, 5);
    float moved = 0, fastest = 0;
    for (int i = 0; i < 30; i++) {
        phy_vec3 before[MOST_PARTS];
        for (size_t k = 0; k < parts->body_count; k++) {
            before[k] = position_of(parts->world, parts->bodies[k]);
        }
        step(parts->world, 1);
        for (size_t k = 0; k < parts->body_count; k++) {
            moved = fmaxf(moved, phy_vec3_distance(before[k], position_of(parts->world, parts->bodies[k])));
            fastest = fmaxf(fastest, speed_of(parts->world, parts->bodies[k]));
        }
    }
    expect_below(moved / STEP, 0.025f);
    expect_below(fastest, 0.025f);
}

static void a_chain_between_anchors_that_are_too_far_apart_lies_still(void) {
    const unsigned type = CHOOSE("spherical", "revolute", "rods");
    const int count = (int)vary("links", 10, 2, 24);
    const float length = vary("link length", 0.3f, 0.1f, 1), mass = vary("mass", 1, 0.05f, 50);
    const float shortfall = vary("shortfall", 0.5f, 0.01f, 3);
    const phy_vec3 way = vary_direction("way", X_AXIS), link = phy_vec3_scale(way, length);
    const phy_vec3 across = phy_quat_rotate(phy_quat_between(X_AXIS, way), Z_AXIS);
    assembly *parts = make_assembly(make_world());
    phy_body last = NO_BODY;
    for (int i = 0; i < count; i++) {
        const phy_vec3 pin = phy_vec3_scale(link, (float)i);
        const phy_body bar = add_bar(parts, pin, link, mass);
        phy_joint_def def = phy_joint_def_default(type == 1 ? PHY_REVOLUTE : PHY_SPHERICAL);
        phy_joint_def_set_axis(&def, parts->world, last, bar, pin, across);
        const phy_vec3 centre = position_of(parts->world, bar);
        add_joint(parts->world,
                  type == 2 ? phy_joint_def_distance(parts->world, last, bar, phy_vec3_sub(centre, link), centre)
                            : def);
        last = bar;
    }
    const phy_vec3 end = phy_vec3_scale(link, (float)count);
    phy_joint_def def = phy_joint_def_spherical(parts->world, NO_BODY, last, end, way);
    def.frame_a.position = phy_vec3_add_scaled(end, way, shortfall);
    const phy_joint open = add_joint(parts->world, def);
    expect_to_come_to_rest(parts);
    expect_below(gap_of(parts->world, open), shortfall + 0.01f);
}

static void a_body_that_is_held_in_two_places_at_once_lies_still(void) {
    static const phy_joint_type types[] = {PHY_FIXED, PHY_REVOLUTE, PHY_SPHERICAL};
    const phy_joint_type type = types[CHOOSE("fixed", "revolute", "spherical")];
    assembly *parts = make_assembly(make_weightless_world());
    const phy_body bar = add_bar(parts, ORIGIN, X_AXIS, vary("mass", 1, 0.05f, 50));
    for (int end = 0; end < 2; end++) {
        phy_joint_def def = phy_joint_def_default(type);
        phy_joint_def_set_axis(&def, parts->world, NO_BODY, bar, vec((float)end, 0, 0), Z_AXIS);
        if (end == 1) {
            def.frame_a.position =
                phy_vec3_add_scaled(X_AXIS, vary_direction("shift", X_AXIS), vary("distance", 0.3f, 0.01f, 2));
            def.frame_a.rotation = phy_quat_multiply(yaw(vary("angle", 0.3f, 0, 1.5f)), def.frame_a.rotation);
        }
        add_joint(parts->world, def);
    }
    expect_to_come_to_rest(parts);
}

static void a_triangle_with_one_side_too_long_lies_still(void) {
    assembly *parts = make_assembly(make_weightless_world());
    const float excess = vary("excess", 0.3f, 0.02f, 2), mass = vary("mass", 1, 0.05f, 50);
    const phy_vec3 apex = {0.5f, 0.2f, 0};
    const phy_body left = add_bar(parts, ORIGIN, apex, 1), right = add_bar(parts, apex, vec(0.5f, -0.2f, 0), 1);
    const phy_body base = add_bar(parts, ORIGIN, vec(1.08f + excess, 0, 0), mass);
    add_hinge(parts->world, base, left, ORIGIN, Z_AXIS);
    add_hinge(parts->world, left, right, apex, Z_AXIS);
    phy_joint_def def = phy_joint_def_revolute(parts->world, base, right, X_AXIS, Z_AXIS);
    def.frame_a.position.x += 0.08f + excess;
    add_joint(parts->world, def);
    expect_to_come_to_rest(parts);
}

static void a_jammed_chain_closes_once_its_anchor_comes_within_reach(void) {
    assembly *parts = make_assembly(make_world());
    const float shortfall = vary("shortfall", 0.5f, 0.05f, 3);
    phy_body last = NO_BODY;
    for (int i = 0; i < 5; i++) {
        const phy_body bar = add_bar(parts, vec((float)i, 0, 0), X_AXIS, 1);
        add_joint(parts->world, phy_joint_def_spherical(parts->world, last, bar, vec((float)i, 0, 0), X_AXIS));
        last = bar;
    }
    const phy_body post = add_bare_body(parts->world, PHY_KINEMATIC, vec(5, 0, 0));
    const phy_joint end =
        add_joint(parts->world, phy_joint_def_spherical(parts->world, post, last, vec(5, 0, 0), X_AXIS));
    expect_ok(phy_body_teleport(parts->world, post, phy_pose_at(5 + shortfall, 0, 0)));
    run(parts->world, 1);
    expect_ok(phy_body_teleport(parts->world, post, phy_pose_at(4.5f, -1, 0)));
    run(parts->world, 0.5f);
    expect_below(gap_of(parts->world, end), 0.004f); /* a loop's 2 mm on each axis */
    for (size_t i = 0; i < parts->body_count; i++) {
        expect_below(speed_of(parts->world, parts->bodies[i]), sqrtf(2 * GRAVITY * 5));
    }
}

MAIN_WITH(phy_backend_builtin(), false, CASE(a_chain_between_anchors_that_are_too_far_apart_lies_still),
          CASE(a_body_that_is_held_in_two_places_at_once_lies_still),
          CASE(a_triangle_with_one_side_too_long_lies_still),
          CASE(a_jammed_chain_closes_once_its_anchor_comes_within_reach))
