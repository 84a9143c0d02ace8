#include "fixture.h"

#include "geometry/geometry.h"

#include <stdlib.h>

int fixture_create(void **state) {
    fixture *f = *state = calloc(1, sizeof *f);
    if (!f) {
        return -1;
    }
    f->host = (phy_backend_host){.geometry = &phyi_geometry_services, .allocator = phyi_allocator_or_default(NULL)};
    f->scene = (phy_scene){.bodies = {f->bodies, sizeof *f->bodies},
                           .colliders = {f->colliders, sizeof *f->colliders},
                           .joints = {f->joints, sizeof *f->joints}};
    return phyi_broad_phase_init(&f->broad_phase, &f->host, MARGIN) ? 0 : -1;
}

int fixture_destroy(void **state) {
    fixture *f = *state;
    phyi_broad_phase_free(&f->broad_phase);
    free(f);
    return 0;
}

uint32_t add_body(fixture *f, phy_body_type type, phy_shape shape, phy_vec3 position) {
    const uint32_t slot = f->scene.body_slots++;
    const phy_pose pose = {position, phy_quat_identity()};
    f->scene.collider_slots++;
    f->bodies[slot] =
        (phy_scene_body){.state.pose = pose, .type = type, .active = true, .allow_sleep = true, .first_collider = slot};
    f->colliders[slot] = (phy_scene_collider){.body = slot,
                                              .next = PHY_NO_SLOT,
                                              .active = true,
                                              .shape = shape,
                                              .pose = phy_pose_identity(),
                                              .filter = {1, 1}};
    assert_true(phyi_broad_phase_reserve(&f->broad_phase, &f->scene));
    assert_true(phyi_broad_phase_set(&f->broad_phase, &f->scene, slot, phy_vec3_zero(), pose));
    return slot;
}

uint32_t random_below(fixture *f, uint32_t limit) {
    f->seed = f->seed * 1664525u + 1013904223u;
    return (uint32_t)((uint64_t)f->seed * limit >> 32);
}

phy_vec3 random_vector(fixture *f, float size) {
    float values[3];
    for (int i = 0; i < 3; i++) {
        values[i] = size * ((float)random_below(f, 2001) / 1000 - 1);
    }
    return phy_vec3_make(values[0], values[1], values[2]);
}
