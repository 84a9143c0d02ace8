/* Rays, sweeps, overlaps and points. */
#include "busy_world.h"
#include "topics.h"

static phy_body add_post(phy_world *world, float x) {
    return ADD(world, .type = PHY_STATIC, .at = {x, 0, 0});
}

/* The body that a ray from x = -10 along X meets first, or none. */
static phy_body first_hit(const phy_world *world, const phy_query_filter *filter) {
    phy_hit hit;
    const bool is_hit = phy_query_ray(world, vec(-10, 0, 0), X_AXIS, INFINITY, filter, &hit);
    expect_equal(phy_query_ray_any(world, vec(-10, 0, 0), X_AXIS, INFINITY, filter), is_hit);
    expect_equal(phy_last_error().status, PHY_OK);
    return is_hit ? hit.body : NO_BODY;
}

static void each_query_finds_a_shape_at_its_stated_size(void) {
    phy_world *world = make_world();
    const phy_shape shapes[] = {phy_shape_sphere(1),      cube(1),           phy_shape_capsule(0.5f, 0.5f),
                                phy_shape_cylinder(1, 1), phy_shape_plane(), prism_hull(1, 1, 5)};
    const unsigned kind = CHOOSE("sphere", "box", "capsule", "cylinder", "plane", "hull");
    const phy_vec3 up = vary_direction("up", Y_AXIS);
    const phy_vec3 top = vec(3, 4, 5);
    const phy_body body = ADD(world, .type = PHY_STATIC, .shape = shapes[kind], .turn = phy_quat_between(Y_AXIS, up),
                              .at = phy_vec3_add_scaled(top, up, kind == PHY_PLANE ? 0.0f : -1.0f));
    set_material(world, body, (phy_material){.density = 1, .surface = 9});
    const phy_vec3 eye = phy_vec3_add_scaled(top, up, 2);
    const phy_vec3 down = phy_vec3_scale(up, -7); /* of any length */
    const phy_shape probe = phy_shape_sphere(0.5f);
    phy_hit hits[2];
    expect(phy_query_ray(world, eye, down, 2.01f, NULL, &hits[0]));
    expect(phy_query_sweep(world, probe, pose_at(eye), down, 1.51f, NULL, &hits[1]));
    for (size_t i = 0; i < COUNT(hits); i++) {
        expect_same(hits[i].collider, collider_of(world, body));
        expect_near(hits[i].distance, i == 0 ? 2 : 1.5, 1e-3);
        expect_vector(hits[i].point, top, 5e-3f);
        expect_vector(hits[i].normal, up, 5e-3f);
        expect_equal(hits[i].surface, 9);
    }
    expect(!phy_query_ray(world, eye, down, 1.99f, NULL, NULL));
    expect(!phy_query_sweep(world, probe, pose_at(eye), down, 1.49f, NULL, NULL));
    for (int side = -1; side <= 1; side += 2) {
        const phy_vec3 near = phy_vec3_add_scaled(top, up, 0.002f * (float)side);
        expect_equal(phy_query_point(world, near, NULL, NULL, 0), side < 0);
        expect_equal(phy_query_overlap(world, probe, pose_at(phy_vec3_add_scaled(near, up, 0.5f)), NULL, NULL, 0),
                     side < 0);
        expect_vector(phy_collider_closest_point(world, hits[0].collider, near), side < 0 ? near : top, 1e-3f);
    }
}

static void queries_see_every_edit_at_once(void) {
    phy_world *world = make_weightless_world();
    const phy_body far = add_post(world, 50);
    expect_same(first_hit(world, NULL), far);
    const phy_body ball = ADD(world, .type = (phy_body_type)CHOOSE("dynamic", "static", "kinematic"));
    const phy_collider collider = collider_of(world, ball);
    expect_same(first_hit(world, NULL), ball);
    expect_ok(phy_body_teleport(world, ball, phy_pose_at(0, 3, 0)));
    expect_same(first_hit(world, NULL), far);
    expect_ok(phy_collider_set_shape(world, collider, phy_shape_sphere(4)));
    expect_same(first_hit(world, NULL), ball);
    step(world, 1);
    expect_ok(phy_collider_set_pose(world, collider, phy_pose_at(0, 9, 0)));
    expect_same(first_hit(world, NULL), far);
    expect_ok(phy_collider_set_pose(world, collider, phy_pose_identity()));
    expect_ok(phy_body_set_enabled(world, ball, false));
    expect_same(first_hit(world, NULL), far);
    expect_ok(phy_body_set_enabled(world, ball, true));
    expect_same(first_hit(world, NULL), ball);
    expect_ok(phy_body_destroy(world, ball));
    expect_same(first_hit(world, NULL), far);
}

static void queries_follow_steps_resets_and_restores(void) {
    phy_world *world = make_weightless_world();
    phy_buffer *snapshot = make_buffer();
    const phy_body ball = ADD(world, .type = CHOOSE("dynamic", "kinematic") ? PHY_KINEMATIC : PHY_DYNAMIC,
                              .at = {0, 5, 0}, .velocity = {0, -10, 0});
    expect_same(first_hit(world, NULL), NO_BODY);
    run(world, 0.5f);
    expect_same(first_hit(world, NULL), ball);
    expect_ok(phy_world_save(world, snapshot));
    expect_ok(phy_world_reset(world));
    expect_same(first_hit(world, NULL), NO_BODY);
    expect_ok(phy_world_restore(world, snapshot->data, snapshot->size));
    expect_same(first_hit(world, NULL), ball);
}

static void queries_do_not_change_the_simulation(void) {
    require_determinism(PHY_DETERMINISM_SAME_BUILD);
    phy_world *worlds[] = {make_busy_world(), make_busy_world()};
    for (int i = 0; i < 30; i++) {
        expect(phy_query_ray_all(worlds[0], vec(0, 20, 0), vec(0, -1, 0), INFINITY, NULL, NULL, 0) > 0);
        expect(phy_query_overlap(worlds[0], cube(3), phy_pose_identity(), NULL, NULL, 0) > 0);
        expect_equal(play(worlds[0], 1), play(worlds[1], 1));
    }
}

static void a_ray_ignores_a_solid_that_it_starts_inside(void) {
    phy_world *world = make_world();
    add_post(world, -10.2f);
    const phy_body beyond = add_post(world, 0);
    expect_same(first_hit(world, NULL), beyond);
}

static void a_sweep_that_starts_in_overlap_hits_at_zero(void) {
    phy_world *world = make_world();
    const phy_body post = add_post(world, 0);
    phy_hit hit;
    expect(phy_query_sweep(world, cube(0.5f), phy_pose_at(0.9f, 0, 0), X_AXIS, 5, NULL, &hit));
    expect_same(hit.body, post);
    expect_near(hit.distance, 0, 0);
}

static void all_hits_come_nearest_first_and_matches_in_order_of_id(void) {
    phy_world *world = make_world();
    const phy_body posts[] = {add_post(world, 6), add_post(world, 0), add_post(world, 9), add_post(world, 3)};
    phy_hit hits[2];
    expect_equal(phy_query_ray_all(world, vec(-10, 0, 0), X_AXIS, 17, NULL, hits, COUNT(hits)), 3);
    expect_same(hits[0].body, posts[1]);
    expect_same(hits[1].body, posts[3]);
    phy_collider all[4];
    phy_collider first[2];
    expect_equal(phy_query_overlap(world, cube(20), phy_pose_identity(), NULL, all, COUNT(all)), 4);
    expect_equal(phy_query_overlap(world, cube(20), phy_pose_identity(), NULL, first, COUNT(first)), 4);
    expect(all[0].id < all[1].id && all[1].id < all[2].id && all[2].id < all[3].id);
    expect(first[0].id == all[0].id && first[1].id == all[1].id);
}

static bool is_unmarked(const phy_world *world, phy_collider collider, void *mark) {
    return phy_collider_user_data(world, collider) != *(const uint64_t *)mark;
}

static void a_filter_leaves_out_triggers_masks_a_body_and_what_it_rejects(void) {
    phy_world *world = make_world();
    const phy_body zone = ADD(world, .type = PHY_STATIC, .at = {-2, 0, 0}, .is_trigger = true);
    const phy_body posts[] = {add_post(world, 0), add_post(world, 2), add_post(world, 4), add_post(world, 6),
                              add_post(world, 8)};
    uint64_t mark = 5;
    expect_ok(phy_collider_set_filter(world, collider_of(world, posts[0]), (phy_filter){2, ~0u}));
    expect_ok(phy_collider_set_filter(world, collider_of(world, posts[1]), (phy_filter){1, 1}));
    expect_ok(phy_collider_set_user_data(world, collider_of(world, posts[3]), mark));
    phy_query_filter filter = phy_query_filter_default();
    filter.include_triggers = true;
    expect_same(first_hit(world, &filter), zone);
    filter.include_triggers = false;
    expect_same(first_hit(world, &filter), posts[0]);
    filter.filter.mask = 1;
    expect_same(first_hit(world, &filter), posts[1]);
    filter.filter.membership = 2;
    expect_same(first_hit(world, &filter), posts[2]);
    filter.exclude = posts[2];
    expect_same(first_hit(world, &filter), posts[3]);
    filter.accept = is_unmarked;
    filter.context = &mark;
    expect_same(first_hit(world, &filter), posts[4]);
    expect_equal(phy_query_overlap(world, cube(20), phy_pose_identity(), &filter, NULL, 0), 1);
    expect_equal(phy_query_point(world, vec(4, 0, 0), &filter, NULL, 0), 0);
}

static void triangles_are_hit_from_both_sides_and_a_heightfield_is_solid_below(void) {
    phy_world *world = make_world();
    const bool is_heightfield = CHOOSE("triangles", "heightfield");
    const phy_mesh_def def = is_heightfield ? grid_heightfield_def(4, 1, NULL) : grid_mesh_def(4, 1, NULL);
    ADD(world, .type = PHY_STATIC, .shape = own_mesh(phy_mesh_create(&def)),
        .offset = is_heightfield ? grid_corner(4, 1) : ORIGIN);
    phy_hit hit;
    expect(phy_query_ray(world, vec(0.8f, 2, -0.2f), vec(0, -1, 0), 5, NULL, &hit));
    expect_equal(hit.triangle, 2 * (1 * 4 + 2) + 1); /* the second half of the cell in row 1, column 2 */
    expect_vector(hit.normal, Y_AXIS, 1e-5f);
    expect_equal(phy_query_point(world, vec(0.8f, -0.1f, -0.2f), NULL, NULL, 0), is_heightfield);
    expect_equal(phy_query_ray(world, vec(0.8f, -0.1f, -0.2f), Y_AXIS, 5, NULL, &hit), !is_heightfield);
    if (!is_heightfield) {
        expect_vector(hit.normal, vec(0, -1, 0), 1e-5f);
    }
}

static void a_bad_query_fails_and_a_miss_does_not(void) {
    phy_world *world = make_world();
    add_post(world, 0);
    const phy_pose start = phy_pose_at(-5, 0, 0);
    expect_failure(!phy_query_ray(world, start.position, ORIGIN, 9, NULL, NULL), PHY_ERROR_INVALID);
    expect_failure(!phy_query_ray(world, start.position, X_AXIS, -1, NULL, NULL), PHY_ERROR_INVALID);
    expect_failure(!phy_query_ray_any(world, vec(NAN, 0, 0), X_AXIS, 9, NULL), PHY_ERROR_INVALID);
    expect_failure(!phy_query_ray_any(world, start.position, X_AXIS, 9, &(phy_query_filter){0}), PHY_ERROR_INVALID);
    expect_failure(!phy_query_sweep(world, phy_shape_plane(), start, X_AXIS, 9, NULL, NULL), PHY_ERROR_INVALID);
    expect_failure(!phy_query_sweep(world, flat_mesh(1, 1), start, X_AXIS, 9, NULL, NULL), PHY_ERROR_INVALID);
    expect_failure(phy_query_overlap(world, phy_shape_sphere(-1), start, NULL, NULL, 0) == 0, PHY_ERROR_INVALID);
    expect(!phy_query_ray(world, start.position, Y_AXIS, INFINITY, NULL, NULL));
    expect_equal(phy_last_error().status, PHY_OK);
}

static void a_sweep_can_return_every_hit_nearest_first(void) {
    phy_world *world = make_world();
    phy_body posts[4];
    for (int i = 3; i >= 0; i--) {
        posts[i] = ADD(world, .type = PHY_STATIC, .at = {3 * (float)(i + 1), 0, 0});
    }
    ADD(world, .type = PHY_STATIC, .at = {5, 1.1f, 0});
    phy_hit hits[2];
    const phy_shape ball = phy_shape_sphere(0.5f);
    expect_equal(phy_query_sweep_all(world, ball, phy_pose_identity(), X_AXIS, 10, NULL, hits, COUNT(hits)), 3);
    for (size_t i = 0; i < COUNT(hits); i++) {
        expect_same(hits[i].body, posts[i]);
        expect_near(hits[i].distance, 2 + 3 * (double)i, 1e-3);
    }
    expect_failure(phy_query_sweep_all(world, ball, phy_pose_identity(), X_AXIS, 10, NULL, NULL, 1) == 0,
                   PHY_ERROR_INVALID);
}

static void a_box_lists_the_colliders_whose_bounds_meet_it_whatever_their_filter(void) {
    phy_world *world = make_world();
    const phy_body ghost = ADD(world, .at = {1.49f, 0, 0});
    const phy_body trigger = ADD(world, .is_trigger = true);
    ADD(world, .at = {-1.51f, 0, 0});
    expect_ok(phy_body_set_enabled(world, ADD(world, .mass = 1), false));
    expect_ok(phy_collider_set_filter(world, collider_of(world, ghost), (phy_filter){0, 0}));
    phy_collider found[2];
    expect_equal(phy_query_bounds(world, (phy_aabb){{-1, -1, -INFINITY}, {1, 1, INFINITY}}, found, COUNT(found)), 2);
    expect_same(found[0], collider_of(world, ghost));
    expect_same(found[1], collider_of(world, trigger));
    expect_failure(phy_query_bounds(world, (phy_aabb){{1, 0, 0}, {0, 0, 0}}, NULL, 0) == 0, PHY_ERROR_INVALID);
}

static void many_poses_are_read_in_one_call(void) {
    phy_world *world = make_world();
    const phy_body bodies[] = {ADD(world, .spin = {0, 3, 0}), ADD(world, .at = {3, 0, 0}), ADD(world, .at = {6, 0, 0})};
    expect_ok(phy_world_update(world, 2.5 * STEP));
    phy_pose poses[COUNT(bodies)], drawn[COUNT(bodies)];
    expect_ok(phy_body_poses(world, bodies, COUNT(bodies), poses));
    expect_ok(phy_body_interpolated_poses(world, bodies, COUNT(bodies), drawn));
    for (size_t i = 0; i < COUNT(bodies); i++) {
        expect_pose(poses[i], phy_body_pose(world, bodies[i]), 1e-6f);
        expect_pose(drawn[i], phy_body_interpolated_pose(world, bodies[i]), 1e-6f);
    }
    expect_ok(phy_body_destroy(world, bodies[1]));
    expect_status(phy_body_poses(world, bodies, COUNT(bodies), drawn), PHY_ERROR_STALE_HANDLE);
    expect_pose(drawn[1], phy_pose_identity(), 1e-6f);
    expect_pose(drawn[2], poses[2], 1e-6f);
}

TOPIC(queries, CASE(a_sweep_can_return_every_hit_nearest_first),
      CASE(a_box_lists_the_colliders_whose_bounds_meet_it_whatever_their_filter), CASE(many_poses_are_read_in_one_call),
      CASE(each_query_finds_a_shape_at_its_stated_size), CASE(queries_see_every_edit_at_once),
      CASE(queries_follow_steps_resets_and_restores), CASE(queries_do_not_change_the_simulation),
      CASE(a_ray_ignores_a_solid_that_it_starts_inside), CASE(a_sweep_that_starts_in_overlap_hits_at_zero),
      CASE(all_hits_come_nearest_first_and_matches_in_order_of_id),
      CASE(a_filter_leaves_out_triggers_masks_a_body_and_what_it_rejects),
      CASE(triangles_are_hit_from_both_sides_and_a_heightfield_is_solid_below),
      CASE(a_bad_query_fails_and_a_miss_does_not));
