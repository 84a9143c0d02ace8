/* Circles, rectangles, polygons and chains: their mass, their contacts and queries on them. */
#include "command.h"
#include "topics.h"

static phy_shape rectangle(float half_x, float half_y) {
    return phy_shape_rectangle((phy_vec2){half_x, half_y});
}

#define POLYGON(...)                                                                                                   \
    own_mesh(phy_mesh_create_polygon((const phy_vec2[]){__VA_ARGS__}, COUNT(((const phy_vec2[]){__VA_ARGS__}))))

/* From x = 0 along X. */
static phy_shape straight_chain(size_t segments, float length) {
    require_feature(PHY_FEATURE_CONCAVE_MESHES);
    phy_vec2 *points = allocate_for_trial(segments + 1, sizeof *points);
    for (size_t i = 0; i <= segments; i++) {
        points[i].x = length * (float)i / (float)segments;
    }
    return own_mesh(phy_mesh_create_chain(points, segments + 1, false));
}

static phy_shape round_chain(size_t segments, float radius) {
    require_feature(PHY_FEATURE_CONCAVE_MESHES);
    phy_vec2 *points = allocate_for_trial(segments, sizeof *points);
    for (size_t i = 0; i < segments; i++) {
        const float angle = 2 * PHY_PI * (float)i / (float)segments;
        points[i] = (phy_vec2){radius * cosf(angle), radius * sinf(angle)};
    }
    return own_mesh(phy_mesh_create_chain(points, segments, true));
}

/* Each reaches from y = -size to y = size. */
static phy_shape some_shape(unsigned kind, float size) {
    const float s = size;
    return kind == 0   ? phy_shape_circle(s)
           : kind == 1 ? rectangle(1.5f * s, s)
           : kind == 2 ? POLYGON({-2 * s, -s}, {2 * s, -s}, {s, s}, {-s, s})
                       : POLYGON({-2 * s, -s}, {2 * s, -s}, {2 * s, s}, {0, 0}, {-2 * s, s});
}

#define CHOOSE_SHAPE() CHOOSE("circle", "rectangle", "convex polygon", "concave polygon")

static void expect_mass(phy_shape shape, float area, phy_vec3 center, float polar_moment) {
    phy_world *world = make_flat_world();
    const phy_mass_properties mass = phy_body_mass_properties(world, ADD(world, .shape = shape));
    expect_near(mass.mass, 1000 * area, 0.01 * area);
    expect_vector(mass.center, center, 1e-5f);
    expect_near(mass.inertia.z, 1000 * polar_moment, 0.01 * polar_moment);
}

static void mass_and_inertia_go_by_area(void) {
    expect_mass(phy_shape_circle(2), 4 * PHY_PI, ORIGIN, 8 * PHY_PI);
    expect_mass(rectangle(1, 3), 12, ORIGIN, 12.0f * (4 + 36) / 12);
    expect_mass(POLYGON({0, 0}, {3, 0}, {0, 6}), 9, vec(1, 2, 0), 9.0f * (9 + 36) / 18);
    /* Three unit squares in an L: anticlockwise, then clockwise with a point on an edge and a closing one. */
    const phy_vec3 center = {5.0f / 6, 5.0f / 6, 0};
    expect_mass(POLYGON({0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}), 3, center, 11.0f / 6);
    expect_mass(POLYGON({0, 0}, {0, 2}, {1, 2}, {1, 1}, {2, 1}, {2, 0}, {1, 0}, {0, 0}), 3, center, 11.0f / 6);
}

static void a_node_scales_a_shape_along_x_and_y_alone(void) {
    phy_world *world = make_flat_world();
    const phy_shape shape = some_shape(CHOOSE_SHAPE(), 0.5f);
    const phy_node node = add_node(world, NO_NODE, phy_pose_identity());
    const float stretch = shape.type == PHY_CIRCLE ? 2 : 3;
    expect_ok(phy_node_set_scale(world, node, vec(2, stretch, 7)));
    const phy_body scaled = ADD(world, .shape = shape, .parent = node);
    expect_near(phy_body_mass(world, scaled) / phy_body_mass(world, ADD(world, .shape = shape)), 2 * stretch, 1e-4);
    const phy_shape told = phy_collider_definition(world, collider_of(world, scaled)).shape;
    expect(told.type == shape.type && phy_shape_is_2d(told) && told.half_extents.z == 0);
    const phy_aabb bounds = phy_body_bounds(world, scaled);
    expect_near(bounds.upper.y, stretch / 2, 1e-5);
    expect(bounds.lower.z == 0 && bounds.upper.z == 0);
}

static void a_circle_rolls_down_a_chain_as_a_disc_does(void) {
    phy_world *world = make_flat_world();
    const float radius = vary("radius", 0.5f, 0.05f, 3), angle = vary("degrees", 25, 5, 40) * DEGREE;
    const phy_quat slope = phy_quat_from_axis_angle(Z_AXIS, -angle);
    ADD(world, .type = PHY_STATIC, .shape = straight_chain(40, 10), .turn = slope);
    const phy_body disc =
        ADD(world, .shape = phy_shape_circle(radius), .at = phy_quat_rotate(slope, vec(1, radius, 0)));
    run(world, 1);
    const phy_vec3 expected = phy_quat_rotate(slope, vec(GRAVITY * sinf(angle) / 1.5f, 0, 0)); /* 2/3 g sin */
    expect_below(relative_vector_error(phy_body_linear_velocity(world, disc), expected), 0.02);
}

/* A floor from x = 0 to 40 whose top is at y = 0, with many joins in it. */
static void add_jointed_floor(phy_world *world) {
    const unsigned kind = CHOOSE("a fine chain", "a coarse chain", "two chains", "a comb", "tiles");
    if (kind < 3) {
        const phy_shape chain = straight_chain(kind == 0 ? 400 : 10, kind == 2 ? 6 : 40);
        ADD(world, .type = PHY_STATIC, .shape = chain, .friction = FRICTIONLESS);
        ADD(world, .type = PHY_STATIC, .shape = straight_chain(34, 34), .at = {kind == 2 ? 6 : 40, 0, 0},
            .friction = FRICTIONLESS);
    } else if (kind == 3) { /* it is cut at each tooth */
        phy_vec2 points[82];
        for (int i = 0; i <= 40; i++) {
            points[i] = (phy_vec2){(float)i, i % 2 ? -1 : -2};
            points[81 - i] = (phy_vec2){(float)i, 0};
        }
        ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create_polygon(points, COUNT(points))),
            .friction = FRICTIONLESS);
    }
    for (int i = 0; kind == 4 && i < 40; i++) {
        ADD(world, .type = PHY_STATIC, .shape = rectangle(0.5f, 0.5f), .at = {(float)i + 0.5f, -0.5f, 0},
            .friction = FRICTIONLESS);
    }
}

static void a_shape_slides_over_every_join_without_catching(void) {
    phy_world *world = make_flat_world();
    const float size = vary("size", 0.4f, 0.05f, 2), speed = vary("speed", 8, 1, 30);
    const phy_shape shape = some_shape(CHOOSE_SHAPE(), size);
    add_jointed_floor(world);
    const phy_body slider = ADD(world, .shape = shape, .at = {5.5f, size, 0}, .velocity = {speed, 0, 0});
    for (int i = 0; i < 45; i++) {
        step(world, 1);
        expect_near(height_of(world, slider), size, 0.005);
    }
    expect_near(phy_body_linear_velocity(world, slider).x, speed, 0.005 * speed);
}

/* Each join, and each step, turns the velocity a little at a cost in speed. A ghost collision would take far more. */
static void a_shape_slides_through_a_half_pipe_and_keeps_most_of_its_energy(void) {
    phy_world *world = make_flat_world();
    ADD(world, .type = PHY_STATIC, .shape = round_chain((size_t)vary("segments", 400, 120, 800), 5),
        .friction = FRICTIONLESS);
    const phy_quat turn = phy_quat_from_axis_angle(Z_AXIS, -40 * DEGREE);
    const phy_body slider = ADD(world, .shape = some_shape(CHOOSE("circle", "rectangle"), 0.2f), .turn = turn,
                                .at = phy_quat_rotate(turn, vec(0, -4.79f, 0)));
    const float start = energy_of(world, slider), drop = phy_body_mass(world, slider) * GRAVITY * 1.12f;
    run(world, 2);
    expect_between((start - energy_of(world, slider)) / drop, -0.01, 0.15);
}

static void the_tip_of_a_wedge_does_not_dig_under_the_next_floor(void) {
    phy_world *world = make_flat_world();
    const float size = vary("size", 0.05f, 0.03f, 1), speed = vary("speed", 1.13f, 0.5f, 30);
    const float height = vary("height", 1, 0.4f, 2) * size;
    add_jointed_floor(world);
    const phy_body wedge = ADD(world, .shape = POLYGON({-2 * size, 0}, {0, 0}, {-2 * size, height}), .at = {5.8f, 0, 0},
                               .velocity = {speed, 0, 0});
    run(world, 0.5f);
    expect_vector(phy_body_linear_velocity(world, wedge), vec(speed, 0, 0), 0.02f * speed);
}

static void a_circle_bounces_straight_off_a_join(void) {
    phy_world *world = make_flat_world();
    expect_ok(phy_world_set_gravity(world, ORIGIN));
    add_jointed_floor(world);
    const phy_body ball =
        ADD(world, .shape = phy_shape_circle(0.3f), .at = {11 + vary("aside", 0, -0.1f, 0.1f), 1.3f, 0},
            .velocity = {5, -5, 0}, .restitution = 1);
    run(world, 0.4f);
    expect_vector(phy_body_linear_velocity(world, ball), vec(5, 5, 0), 0.1f);
}

static void a_closed_chain_keeps_fast_shapes_in(void) {
    phy_world *world = make_flat_world();
    ADD(world, .type = PHY_STATIC, .shape = round_chain(24, 4));
    phy_body bodies[8];
    for (unsigned i = 0; i < COUNT(bodies); i++) {
        const phy_vec3 way = {cosf(2 * PHY_PI * (float)i / 8), sinf(2 * PHY_PI * (float)i / 8), 0};
        bodies[i] = ADD(world, .shape = some_shape(i % 4, 0.15f), .at = phy_vec3_scale(way, 2), .restitution = 0.5f,
                        .velocity = phy_vec3_scale(way, vary("speed", 50, 5, 300)));
    }
    for (int frame = 0; frame < 60; frame++) {
        step(world, 1);
        for (size_t i = 0; i < COUNT(bodies); i++) {
            expect_below(phy_vec3_length(position_of(world, bodies[i])), 4);
        }
    }
}

static void a_circle_rests_in_the_hollow_of_a_concave_polygon_on_a_chain(void) {
    phy_world *world = make_flat_world();
    ADD(world, .type = PHY_STATIC, .shape = straight_chain(7, 20), .at = {-10, 0, 0});
    const phy_body bowl = ADD(world, .shape = some_shape(3, 1), .at = {0, 1, 0});
    const phy_body ball = ADD(world, .shape = phy_shape_circle(0.5f), .at = {0.1f, 1.7f, 0});
    run(world, 3);
    expect_vector(position_of(world, bowl), vec(0, 1, 0), 0.01f);
    expect_vector(position_of(world, ball), vec(0, 1 + 0.5f * sqrtf(1.25f), 0), 0.01f); /* slopes of 1 in 2 */
    phy_contact contact;
    expect_equal(phy_body_contacts(world, bowl, &contact, 1), 2);
    expect(contact.point.z == 0 && contact.triangle >= 2 && contact.triangle <= 4);
}

static void a_stack_of_mixed_shapes_stands_through_a_swap(void) {
    phy_world *world = make_flat_world();
    const float size = vary("size", 0.4f, 0.1f, 2);
    ADD(world, .type = PHY_STATIC, .shape = straight_chain(50, 20), .at = {-10, 0, 0});
    phy_body top = NO_BODY;
    for (unsigned level = 0; level < 6; level++) {
        top = ADD(world, .shape = some_shape(1 + level % 2, size), .at = {0, size * (float)(1 + 2 * level), 0});
    }
    run(world, 1);
    expect_ok(phy_world_set_backend(world, current_command()->other.backend, current_command()->other.options));
    run(world, 1);
    expect_vector(position_of(world, top), vec(0, 11 * size, 0), 0.02f + 0.02f * size);
}

static void shapes_that_overlap_part_within_the_plane(void) {
    phy_world *world = make_flat_world();
    expect_ok(phy_world_set_gravity(world, ORIGIN));
    const phy_body floor = ADD(world, .type = PHY_STATIC, .shape = rectangle(20, 5));
    const phy_shape shape = some_shape(CHOOSE_SHAPE(), 0.1f);
    const phy_body sunk = ADD(world, .shape = shape, .at = {0, 3.5f, 0});
    run(world, 2);
    phy_hit hit;
    expect(phy_collider_distance(world, collider_of(world, floor), shape, phy_body_pose(world, sunk), INFINITY, &hit));
    expect_above(hit.distance, -0.005);
    expect_above(height_of(world, sunk), 5);
}

static void queries_ignore_z(void) {
    phy_world *world = make_flat_world();
    const unsigned kind = CHOOSE_SHAPE();
    const phy_body body = ADD(world, .type = PHY_STATIC, .shape = some_shape(kind, 1), .at = {3, 0, 0});
    const phy_collider collider = collider_of(world, body);
    const float z = (const float[]){0, 0.7f, -500}[CHOOSE("in the plane", "near it", "far from it")];
    const phy_vec3 below = {3, -4, z}, foot = {3, -1, 0};
    phy_hit hit;
    expect(phy_query_ray(world, below, Y_AXIS, 9, NULL, &hit));
    expect_vector(hit.point, foot, 1e-4f);
    expect_vector(hit.normal, vec(0, -1, 0), 1e-4f);
    const phy_shape probes[] = {phy_shape_circle(0.5f), rectangle(0.2f, 0.5f), phy_shape_capsule(0.25f, 0.25f)};
    for (size_t i = 0; i < COUNT(probes); i++) {
        expect(phy_query_sweep(world, probes[i], pose_at(below), Y_AXIS, 9, NULL, &hit));
        expect_near(hit.distance, 2.5, 1e-3);
        expect(hit.point.z == 0);
        expect(phy_collider_distance(world, collider, probes[i], pose_at(vec(3, -1.2f, z)), 1, &hit));
        expect_near(hit.distance, -0.3, 1e-3);
        expect_vector(hit.normal, vec(0, -1, 0), 0.01f);
        expect_equal(phy_query_overlap(world, probes[i], pose_at(vec(3, -1.49f, z)), NULL, NULL, 0), 1);
        expect_equal(phy_query_overlap(world, probes[i], pose_at(vec(3, -1.51f, z)), NULL, NULL, 0), 0);
    }
    expect_equal(phy_query_point(world, vec(3, -0.99f, z), NULL, NULL, 0), 1);
    expect_equal(phy_query_point(world, vec(3, 0.5f, z), NULL, NULL, 0), kind != 3);
    expect_vector(phy_collider_closest_point(world, collider, below), foot, 1e-4f);
    expect(!phy_query_ray_any(world, vec(2.5f, -0.5f, z), X_AXIS, 9, NULL));
}

static void a_ray_from_a_camera_hits_where_it_crosses_the_plane(void) {
    phy_world *world = make_flat_world();
    ADD(world, .type = PHY_STATIC, .shape = some_shape(CHOOSE_SHAPE(), 1));
    const phy_vec3 eye = {0, -30, 10}, inside = {0, -0.95f, 0}, outside = {0, 1.05f, 0};
    phy_hit hit;
    expect(phy_query_ray(world, eye, phy_vec3_sub(inside, eye), INFINITY, NULL, &hit));
    expect_vector(hit.point, inside, 1e-4f);
    expect_vector(hit.normal, Z_AXIS, 0);
    expect(!phy_query_ray_any(world, eye, phy_vec3_sub(outside, eye), INFINITY, NULL));
}

static void a_chain_tells_of_its_segments_and_their_materials(void) {
    require_feature(PHY_FEATURE_CONCAVE_MESHES);
    phy_world *world = make_flat_world();
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_CHAIN);
    def.points = (const phy_vec2[]){{0, 0}, {4, 0}, {4, 4}, {0, 4}};
    def.point_count = 4;
    def.closed = true;
    def.materials = (const phy_material[]){{.surface = 5}, {.surface = 6}};
    def.material_count = 2;
    def.triangle_materials = (const uint16_t[]){0, 1, 1, 0};
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&def)));
    const phy_vec3 ways[] = {{0, -1, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}};
    for (uint32_t i = 0; i < 12; i++) {
        const float start = 1.5f + 0.5f * (float)(i / 4 % 3);
        phy_hit hit;
        expect(phy_query_ray(world, vec(start, start, 0), ways[i % 4], 9, NULL, &hit));
        expect(hit.triangle == i % 4 && hit.surface == 5u + def.triangle_materials[i % 4]);
        expect_vector(hit.normal, phy_vec3_negate(ways[i % 4]), 1e-5f);
    }
    expect_equal(phy_query_point(world, vec(2, 2, 0), NULL, NULL, 0), 0);
    ADD(world, .shape = phy_shape_circle(0.5f), .at = {2, 2, 0}, .velocity = {20, 0, 0});
    const phy_event event = run_until_event(world, PHY_CONTACT_BEGIN);
    expect(event.triangle == 1 && event.surface_a == 6 && event.point.z == 0);
}

static void a_world_of_2d_shapes_is_saved_whole_and_replays_bit_for_bit(void) {
    require_feature(PHY_FEATURE_SNAPSHOTS);
    phy_world *world = make_flat_world();
    ADD(world, .type = PHY_STATIC, .shape = round_chain(24, 4));
    const phy_node node = add_node(world, NO_NODE, phy_pose_identity());
    expect_ok(phy_node_set_scale(world, node, vec(2, 2, 1)));
    phy_body bodies[8];
    for (unsigned i = 0; i < COUNT(bodies); i++) {
        bodies[i] = ADD(world, .shape = some_shape(i % 4, 0.15f), .parent = i < 4 ? node : NO_NODE,
                        .at = {0.1f * (float)i, 0.4f * (float)i - 1.6f, 0});
    }
    run(world, 0.5f);
    phy_buffer *snapshot = make_buffer();
    expect_ok(phy_world_save(world, snapshot));
    run(world, 0.5f);
    phy_world *copy = make_world();
    expect_ok(phy_world_restore(copy, snapshot->data, snapshot->size));
    run(copy, 0.5f);
    expect_equal(phy_world_checksum(copy), phy_world_checksum(world));
    for (size_t i = 0; i < COUNT(bodies); i++) {
        const phy_shape shape = phy_collider_definition(copy, collider_of(copy, bodies[i])).shape;
        expect(phy_shape_is_2d(shape) && shape.type == some_shape(i % 4, 1).type);
        expect_ok(phy_body_set_mass(copy, bodies[i], 0));
        expect(phy_body_mass(copy, bodies[i]) == phy_body_mass(world, bodies[i]));
    }
}

static void a_2d_shape_off_its_plane_is_refused_by_name(void) {
    phy_world *world = make_flat_world(), *solid = make_world();
    const phy_collider_def circle = phy_collider_def_default(phy_shape_circle(1));
    expect_failure(!phy_collider_create(solid, add_bare_body(solid, PHY_STATIC, ORIGIN), &circle).id,
                   PHY_ERROR_INVALID);
    expect_message("PHY_2D");
    expect_failure(!phy_collider_create(world, add_bare_body(world, PHY_STATIC, Z_AXIS), &circle).id,
                   PHY_ERROR_INVALID);
    expect_message("z = 1");

    const phy_node node = add_node(world, NO_NODE, phy_pose_identity());
    const phy_body body = ADD(world, .type = PHY_STATIC, .shape = circle.shape, .parent = node);
    expect_status(phy_body_teleport(world, body, phy_pose_make(ORIGIN, yaw(1))), PHY_ERROR_INVALID);
    expect_status(phy_node_set_local_pose(world, node, pose_at(Z_AXIS)), PHY_ERROR_INVALID);
    expect_status(phy_collider_set_pose(world, collider_of(world, body), pose_at(Z_AXIS)), PHY_ERROR_INVALID);
    expect_message("circle");
    expect_ok(phy_body_teleport(world, body, phy_pose_make(X_AXIS, yaw(PHY_PI)))); /* a flip stays in the plane */

    const phy_collider_def chain = phy_collider_def_default(straight_chain(1, 1));
    expect_failure(!phy_collider_create(world, add_bare_body(world, PHY_DYNAMIC, ORIGIN), &chain).id,
                   PHY_ERROR_INVALID);
    expect_message("a chain cannot move");
}

TOPIC(shapes_2d, CASE(mass_and_inertia_go_by_area), CASE(a_node_scales_a_shape_along_x_and_y_alone),
      CASE(a_circle_rolls_down_a_chain_as_a_disc_does), CASE(a_shape_slides_over_every_join_without_catching),
      COSTLY_CASE(a_shape_slides_through_a_half_pipe_and_keeps_most_of_its_energy, 3),
      CASE(the_tip_of_a_wedge_does_not_dig_under_the_next_floor), CASE(a_circle_bounces_straight_off_a_join),
      CASE(a_closed_chain_keeps_fast_shapes_in), CASE(a_circle_rests_in_the_hollow_of_a_concave_polygon_on_a_chain),
      CASE(a_stack_of_mixed_shapes_stands_through_a_swap), CASE(shapes_that_overlap_part_within_the_plane),
      CASE(queries_ignore_z), CASE(a_ray_from_a_camera_hits_where_it_crosses_the_plane),
      CASE(a_chain_tells_of_its_segments_and_their_materials),
      CASE(a_world_of_2d_shapes_is_saved_whole_and_replays_bit_for_bit),
      CASE(a_2d_shape_off_its_plane_is_refused_by_name));
