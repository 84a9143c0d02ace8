/* One impact is one begin, and one hit with the whole impulse, wherever in a step it falls. */
#include "cases.h"

#include <physics/backend/scene.h>

static void a_dead_impact_is_one_begin_and_one_hit_with_the_whole_impulse(void) {
    phy_world *world = make_weightless_world();
    const float speed = vary("speed", 15, 2, 40), half = vary("half size", 0.2f, 0.05f, 1),
                mass = vary("mass", 4, 0.1f, 500);
    const phy_shape shape = CHOOSE("a ball", "a crate") ? cube(half) : phy_shape_sphere(half);
    const float phase = 0.05f + 0.3f * (float)CHOOSE("early in a step", "before its middle", "after that", "late");
    add_ground(world);
    const phy_body body = ADD(world, .shape = shape, .at = {0, half + (2 + phase) * speed * STEP, 0},
                              .velocity = {0, -speed, 0}, .mass = mass);
    expect_ok(phy_body_set_hit_speed(world, body, 1));
    size_t begins = 0, hits = 0;
    for (int i = 0; i < 40; i++) {
        step(world, 1);
        begins += count_events(world, PHY_CONTACT_BEGIN);
        for (size_t k = 0; k < phy_world_event_count(world); k++) {
            const phy_event *event = phy_world_event(world, k);
            if (event->type == PHY_CONTACT_HIT) {
                hits++;
                expect_near(event->impulse, mass * speed, 0.15f * mass * speed);
                expect_near(event->approach_speed, speed, 0.02f * speed);
            }
        }
    }
    expect_equal(begins, 1);
    expect_equal(hits, 1);
    expect_near(height_of(world, body), half, PHY_PART_DISTANCE);
}

MAIN(CASE(a_dead_impact_is_one_begin_and_one_hit_with_the_whole_impulse))
