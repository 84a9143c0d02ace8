#include "observe.h"

#include "measure.h"

enum {
    MAX_NEIGHBOURS = 256
};

float clearance_of(const phy_world *world, phy_body body) {
    const phy_collider own = collider_of(world, body);
    const phy_collider_def def = phy_collider_definition(world, own);
    const phy_pose pose = phy_collider_world_pose(world, own);
    const phy_aabb bounds = phy_collider_bounds(world, own);
    float least = 1;
    const phy_shape reach = phy_shape_sphere(phy_vec3_distance(bounds.lower, bounds.upper) + least);
    phy_query_filter filter = phy_query_filter_default();
    filter.filter = def.filter;
    filter.exclude = body;
    phy_collider neighbours[MAX_NEIGHBOURS];
    const size_t count = phy_query_overlap(world, reach, pose, &filter, neighbours, MAX_NEIGHBOURS);
    expect(count <= MAX_NEIGHBOURS);
    for (size_t i = 0; i < count; i++) {
        phy_hit hit;
        if (phy_collider_distance(world, neighbours[i], def.shape, pose, 1, &hit)) {
            least = fminf(least, hit.distance);
        }
    }
    return least;
}

float lowest_point_of(const phy_world *world, phy_body body) {
    return phy_body_bounds(world, body).lower.y;
}

float total_energy(const phy_world *world, const phy_body *bodies, size_t count) {
    float energy = 0;
    for (size_t i = 0; i < count; i++) {
        energy += energy_of(world, bodies[i]);
    }
    return energy;
}

float potential_energy(const phy_world *world, const phy_body *bodies, size_t count) {
    float energy = 0;
    for (size_t i = 0; i < count; i++) {
        energy -= phy_body_mass(world, bodies[i]) *
                  phy_vec3_dot(phy_world_gravity(world), phy_body_center_of_mass(world, bodies[i]));
    }
    return energy;
}

float widest_gap(const phy_world *world, const phy_joint *joints, size_t count) {
    float widest = 0;
    for (size_t i = 0; i < count; i++) {
        widest = worse(widest, gap_of(world, joints[i]));
    }
    return widest;
}

void track_deviation(deviation *tracked, float value) {
    tracked->gained = worse(tracked->gained, value - tracked->start);
    tracked->lost = worse(tracked->lost, tracked->start - value);
}

void measure_energy_gained(const deviation *energy, float swing_energy) {
    measure("energy gained", energy->gained / swing_energy, 0.1f, SHARE);
}

void measure_energy_lost(const deviation *energy, float swing_energy) {
    measure("energy lost", energy->lost / swing_energy, 0.1f, SHARE);
}

void expect_to_lift_off(phy_world *world, phy_body body) {
    const float seconds = 0.25f;
    const phy_vec3 reversed = phy_vec3_negate(phy_world_gravity(world));
    const phy_vec3 start = phy_body_center_of_mass(world, body);
    expect_ok(phy_world_set_gravity(world, reversed));
    run(world, seconds);
    const phy_vec3 lifted = phy_vec3_sub(phy_body_center_of_mass(world, body), start);
    const phy_vec3 expected = phy_vec3_scale(reversed, seconds * seconds / 2);
    /* Contacts that have sagged by s spring back at up to sqrt(g s), which for 3 cm adds nearly half. */
    expect_vector(lifted, expected, 0.5f * phy_vec3_length(expected));
}
