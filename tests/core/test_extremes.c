/* The largest crowd and the deepest hierarchy. tests/contract/mechanics/extremes.c has sizes, masses and steps. */
#include "cases.h"
#include "scene.h"

enum {
    CROWD = PHY_MAX_BODIES_AT_ONE_POINT,
    DEPTH = 10000
};

static float least_distance(const phy_world *world, const phy_body bodies[CROWD]) {
    float least = INFINITY;
    for (size_t i = 0; i < CROWD; i++) {
        for (size_t j = 0; j < i; j++) {
            least = fminf(least, phy_vec3_distance(position_of(world, bodies[i]), position_of(world, bodies[j])));
        }
    }
    return least;
}

static void the_largest_crowd_at_one_point_parts_and_keeps_its_momentum(void) {
    phy_world *world = make_weightless_world();
    phy_body balls[CROWD];
    for (size_t i = 0; i < CROWD; i++) {
        balls[i] = ADD(world, .mass = 1);
    }
    while (least_distance(world, balls) < 0.95f) { /* of their diameter */
        expect_below(phy_world_time(world), 10);
        step(world, 20);
    }
    phy_vec3 momentum = ORIGIN;
    for (size_t i = 0; i < CROWD; i++) {
        momentum = phy_vec3_add(momentum, momentum_of(world, balls[i]));
    }
    expect_below(phy_vec3_length(momentum) / CROWD, 0.01);
}

static void one_body_more_is_refused(void) {
    phy_world *world = make_weightless_world();
    for (size_t i = 0; i <= CROWD; i++) {
        ADD(world, .at = {1000.2f, -3, 0.001f * (float)(i % 7)});
    }
    expect_status(phy_world_step(world), PHY_ERROR_LIMIT);
}

static void a_chain_of_10000_bodies_is_carried_saved_reset_and_destroyed(void) {
    phy_world *world = make_weightless_world();
    const phy_body carrier = ADD(world, .velocity = {0, 6, 0});
    phy_body leaf = carrier;
    for (int depth = 0; depth < DEPTH; depth++) {
        phy_body_def def = phy_body_def_default(depth % 2 == 0 ? PHY_KINEMATIC : PHY_STATIC);
        def.parent = phy_body_node(world, leaf);
        def.pose.position.x = 0.125f;
        leaf = add_body(world, &def);
    }
    step(world, 2);
    phy_buffer *image = make_buffer();
    expect_ok(phy_world_save(world, image));
    expect_ok(phy_world_reset(world));
    expect_vector(position_of(world, leaf), vec(0.125f * DEPTH, 0, 0), 1e-3f);
    expect_ok(phy_world_restore(world, image->data, image->size));
    step(world, 1);
    expect_vector(position_of(world, leaf), vec(0.125f * DEPTH, 3 * 6 * STEP, 0), 1e-3f);
    expect_ok(phy_body_destroy(world, carrier));
    expect_equal(phy_world_stats(world).nodes, 0);
}

MAIN(CASE(the_largest_crowd_at_one_point_parts_and_keeps_its_momentum), CASE(one_body_more_is_refused),
     CASE(a_chain_of_10000_bodies_is_carried_saved_reset_and_destroyed))
