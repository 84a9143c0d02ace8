/* Each query against a loop over every collider, while the world is stepped and edited. */
#include "backend_argument.h"
#include "clutter.h"

enum {
    MAX_COLLIDERS = 2 * CLUTTER_BODIES + 3
};

static const phy_backend *backend;

typedef struct query {
    phy_query_filter filter;
    phy_shape shape;
    phy_pose pose;
    phy_vec3 direction;
    float reach;
} query;

typedef struct results {
    float ray, sweep;
    size_t rays, overlaps, points;
} results;

static bool passes(const phy_world *world, const phy_query_filter *filter, phy_collider collider) {
    const phy_collider_def def = phy_collider_definition(world, collider);
    const phy_body body = phy_collider_body(world, collider);
    return phy_body_is_enabled(world, body) && body.id != filter->exclude.id &&
           (def.filter.membership & filter->filter.mask) && (filter->include_triggers || !def.is_trigger);
}

static bool is_listed(const phy_collider *list, size_t count, phy_collider collider) {
    for (size_t i = 0; i < count; i++) {
        if (list[i].id == collider.id) {
            return true;
        }
    }
    return false;
}

static results query_every_collider(const phy_world *world, const query *given) {
    phy_collider all[MAX_COLLIDERS], overlapping[MAX_COLLIDERS], containing[MAX_COLLIDERS];
    const size_t count = phy_world_colliders(world, all, MAX_COLLIDERS);
    results found = {.ray = INFINITY, .sweep = INFINITY};
    found.overlaps = phy_query_overlap(world, given->shape, given->pose, &given->filter, overlapping, MAX_COLLIDERS);
    found.points = phy_query_point(world, given->pose.position, &given->filter, containing, MAX_COLLIDERS);
    for (size_t i = 0; i < count; i++) {
        const phy_shape shape = phy_collider_definition(world, all[i]).shape;
        const phy_pose pose = phy_collider_world_pose(world, all[i]);
        const bool counts = passes(world, &given->filter, all[i]);
        phyi_cast_hit hit;
        if (counts && phyi_shape_ray(&shape, pose, given->pose.position, given->direction, given->reach, &hit)) {
            found.ray = fminf(found.ray, hit.distance);
            found.rays++;
        }
        if (counts &&
            phyi_shape_sweep(&shape, pose, &given->shape, given->pose, given->direction, given->reach, &hit)) {
            found.sweep = fminf(found.sweep, hit.distance);
        }
        assert_int_equal(is_listed(overlapping, found.overlaps, all[i]),
                         counts && phyi_shape_overlap(&given->shape, given->pose, &shape, pose));
        assert_int_equal(is_listed(containing, found.points, all[i]),
                         counts && phyi_shape_contains(&shape, pose, given->pose.position));
    }
    return found;
}

static void check_casts(const phy_world *world, const query *given, const results *expected) {
    const phy_vec3 origin = given->pose.position;
    phy_hit hit, hits[4];
    assert_int_equal(phy_query_ray(world, origin, given->direction, given->reach, &given->filter, &hit),
                     expected->rays > 0);
    assert_int_equal(phy_query_ray_any(world, origin, given->direction, given->reach, &given->filter),
                     expected->rays > 0);
    assert_int_equal(phy_query_ray_all(world, origin, given->direction, given->reach, &given->filter, hits, 4),
                     expected->rays);
    for (size_t i = 0; i < expected->rays && i < 4; i++) {
        assert_near(hit.distance, expected->ray, 1e-4);
        assert_true(i == 0 ? hits[0].distance == hit.distance : hits[i].distance >= hits[i - 1].distance);
    }
    assert_int_equal(
        phy_query_sweep(world, given->shape, given->pose, given->direction, given->reach, &given->filter, &hit),
        isfinite(expected->sweep) != 0);
    if (isfinite(expected->sweep)) {
        assert_near(hit.distance, expected->sweep, 1e-4);
    }
}

static void edit(phy_world *world, phy_body *body) {
    phy_collider collider;
    phy_body_colliders(world, *body, &collider, 1);
    switch (sample_below(6)) {
    case 0:
        assert_int_equal(phy_body_destroy(world, *body), PHY_OK);
        *body = clutter_add_body(world, true);
        break;
    case 1:
        assert_int_equal(phy_body_teleport(world, *body, clutter_pose(CLUTTER_REACH)), PHY_OK);
        break;
    case 2:
        assert_int_equal(phy_body_set_enabled(world, *body, !phy_body_is_enabled(world, *body)), PHY_OK);
        break;
    case 3:
        assert_int_equal(phy_collider_set_shape(world, collider, sample_convex((int)sample_below(4), 2)), PHY_OK);
        break;
    case 4:
        assert_int_equal(phy_collider_set_pose(world, collider, clutter_pose(1)), PHY_OK);
        break;
    default:
        assert_int_equal(phy_body_set_type(world, *body, (phy_body_type)sample_below(3)), PHY_OK);
        break;
    }
}

static query sample_query(const phy_body *bodies) {
    query given = {.filter = phy_query_filter_default(), .reach = INFINITY};
    given.filter.filter.mask = 1 + sample_below(7);
    given.filter.include_triggers = sample_below(2) == 0;
    given.filter.exclude = bodies[sample_below(CLUTTER_BODIES)];
    given.shape = sample_convex((int)sample_below(CONVEX_KINDS), 0.7F);
    given.pose = clutter_pose(CLUTTER_REACH + 2);
    given.direction = sample_direction();
    if (sample_below(2) == 0) {
        given.reach = sample_between(0, 8);
    }
    return given;
}

static void every_query_agrees_with_brute_force_through_steps_edits_and_a_restore(void **state) {
    (void)state;
    sample_seed(1);
    phy_world *world = clutter_world(backend);
    phy_body bodies[CLUTTER_BODIES], saved_bodies[CLUTTER_BODIES];
    for (size_t i = 0; i < CLUTTER_BODIES; i++) {
        saved_bodies[i] = bodies[i] = clutter_add_body(world, true);
    }
    clutter_add_ground(world, PHY_MESH_HEIGHTFIELD, phy_pose_at(0, -6, 0));
    clutter_add_ground(world, PHY_MESH_TRIANGLES, phy_pose_at(0, 6, 0));
    phy_body_def wall = phy_body_def_default(PHY_STATIC);
    wall.pose = phy_pose_make((phy_vec3){-6.5F, 0, 0}, phy_quat_from_axis_angle((phy_vec3){0, 0, 1}, -1.5F));
    const phy_collider_def plane = phy_collider_def_default(phy_shape_plane());
    assert_true(phy_collider_create(world, phy_body_create(world, &wall), &plane).id != 0);
    phy_buffer image = {0};
    assert_int_equal(phy_world_save(world, &image), PHY_OK);

    results totals = {0};
    for (int round = 0; round < 600; round++) {
        if (round % 20 == 19) {
            assert_int_equal(phy_world_update(world, 3.0 / 60), PHY_OK);
        } else if (round == 400) {
            assert_int_equal(phy_world_restore(world, image.data, image.size), PHY_OK);
            for (size_t i = 0; i < CLUTTER_BODIES; i++) {
                bodies[i] = saved_bodies[i];
            }
        } else if (round % 3 == 0) {
            edit(world, &bodies[sample_below(CLUTTER_BODIES)]);
        }
        const query given = sample_query(bodies);
        const results expected = query_every_collider(world, &given);
        check_casts(world, &given, &expected);
        totals.rays += expected.rays;
        totals.overlaps += expected.overlaps;
        totals.points += expected.points;
        phy_mesh_release(given.shape.mesh);
    }
    assert_true(totals.rays > 200 && totals.overlaps > 80 && totals.points > 20);
    phy_buffer_free(&image);
    phy_world_destroy(world);
}

int main(int argc, char **argv) {
    backend = backend_from_arguments(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_query_agrees_with_brute_force_through_steps_edits_and_a_restore),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
