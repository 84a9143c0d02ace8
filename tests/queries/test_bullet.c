/* The world's ray casts, against those of a plain Bullet collision world with the same colliders. */
#include "bullet_oracle.h"
#include "clutter.h"

/* Bullet ends a ray against a convex shape once the squared distance is under 1e-4, so within 1 cm of it. After 32
 * iterations it reports a hit wherever it has got to. It never passes a surface, so no hit of ours may come before its.
 */
static const double BULLET_STOPS_WITHIN = 0.01;

static void rays_hit_what_bullets_do_to_within_its_own_tolerance(void **state) {
    (void)state;
    sample_seed(1);
    phy_world *world = clutter_world(NULL);
    for (int i = 0; i < CLUTTER_BODIES; i++) {
        clutter_add_body(world, false);
    }
    clutter_add_ground(world, PHY_MESH_TRIANGLES, clutter_pose(1));
    bullet_oracle *oracle = bullet_oracle_create(world);
    int hits = 0, same = 0, strays = 0;
    for (int i = 0; i < 4000; i++) {
        const phy_vec3 from = phy_vec3_scale(sample_direction(), 3 * CLUTTER_REACH);
        const phy_vec3 direction = phy_vec3_normalize(phy_vec3_sub(sample_point(CLUTTER_REACH), from));
        const float reach = 6 * CLUTTER_REACH;
        phy_hit ours, theirs = {.distance = reach};
        const bool found = phy_query_ray(world, from, direction, reach, NULL, &ours);
        hits += found;
        if (bullet_oracle_ray(oracle, from, phy_vec3_add_scaled(from, direction, reach), &theirs)) {
            strays += phy_vec3_distance(phy_collider_closest_point(world, theirs.collider, theirs.point),
                                        theirs.point) > BULLET_STOPS_WITHIN;
        }
        assert_true(!found || theirs.distance <= ours.distance + 1e-4F);
        same += found && ours.collider.id == theirs.collider.id &&
                fabsf((ours.distance - theirs.distance) * phy_vec3_dot(ours.normal, direction)) <= BULLET_STOPS_WITHIN;
    }
    assert_true(hits > 2000);
    assert_true(strays < hits / 100);
    assert_near((double)same / hits, 1, 0.03); /* the rest pass within 1 cm of a shape that is about 1 m across */
    bullet_oracle_destroy(oracle);
    phy_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_hit_what_bullets_do_to_within_its_own_tolerance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
