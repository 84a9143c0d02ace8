/* A scene and a host that are filled in directly, with no world or backend. */
#ifndef TESTS_BACKEND_SUPPORT_FIXTURE_H
#define TESTS_BACKEND_SUPPORT_FIXTURE_H

#include "backends/support/broad_phase.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    MOST_SLOTS = 64
};

#define MARGIN 0.02f
#define STEP (1.0f / 60)

/* Each body has one collider, in the same slot. */
typedef struct fixture {
    phy_backend_host host;
    phy_scene scene;
    phy_scene_body bodies[MOST_SLOTS];
    phy_scene_collider colliders[MOST_SLOTS];
    phy_scene_joint joints[MOST_SLOTS];
    phyi_broad_phase broad_phase;
    uint32_t seed;
} fixture;

/* A test whose state is a fixture. */
#define FIXTURE_TEST(function) cmocka_unit_test_setup_teardown(function, fixture_create, fixture_destroy)
int fixture_create(void **state);
int fixture_destroy(void **state);

/* Returns its slot. It is in the broad phase too. */
uint32_t add_body(fixture *f, phy_body_type type, phy_shape shape, phy_vec3 position);

/* Seeded. */
uint32_t random_below(fixture *f, uint32_t limit);
phy_vec3 random_vector(fixture *f, float size);

#endif
