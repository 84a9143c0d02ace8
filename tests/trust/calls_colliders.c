/* Colliders, and the meshes and shapes that they are made of. */
#include "calls.h"

#define SETTERS(X)                                                                                                     \
    X(4, phy_collider_destroy, collider(p))                                                                            \
    X(2, phy_collider_set_shape, collider(p), shape(p))                                                                \
    X(2, phy_collider_set_pose, collider(p), offset(p))                                                                \
    X(2, phy_collider_set_material, collider(p), material(p))                                                          \
    X(2, phy_collider_set_filter, collider(p), filter(p))                                                              \
    X(1, phy_collider_set_wide_filter, collider(p), wide_filter(p))                                                    \
    X(1, phy_collider_set_group, collider(p), group(p))                                                                \
    X(3, phy_collider_set_contact_control, collider(p), (uint32_t)choice(p, 4))                                        \
    X(1, phy_collider_set_one_way, collider(p), vector(p, 1))                                                          \
    X(1, phy_collider_set_user_data, collider(p), pick(p, 100))
SETTERS(DEFINE_CALL)

static phy_status collider_create(player *p) {
    phy_collider_def def = collider_def(p);
    return created(p, COLLIDER, phy_collider_create(world(p), body(p), given(p, &def)).id);
}

static phy_status collider_getters(player *p) {
    const phy_world *w = world(p);
    const phy_collider c = collider(p);
    READ(phy_collider_definition(w, c));
    READ(phy_collider_body(w, c));
    READ(phy_collider_user_data(w, c));
    READ(phy_collider_world_pose(w, c));
    READ(phy_collider_bounds(w, c));
    return recorded();
}

static phy_status mesh_getters(player *p) {
    phy_mesh *made = mesh(p);
    if (made) {
        phy_mesh *m = phy_mesh_retain(required(p, made));
        READ(phy_mesh_definition(m));
        READ(phy_mesh_bounds(m));
        READ(phy_mesh_triangle(m, spoiled(p, 4) ? SIZE_MAX : pick(p, 4), required(p, (phy_vec3[3]){0})));
        phy_mesh_release(m);
    }
    return recorded();
}

static phy_status mesh_save_and_load(player *p) {
    phy_buffer saved = {0};
    phy_mesh *made = mesh(p);
    if (made && phy_mesh_save(required(p, made), required(p, &saved)) == PHY_OK) {
        const bool damaged = damage(p, &saved);
        phy_mesh *loaded = phy_mesh_load(saved.data, saved.size, &p->allocator);
        player_expect(p, loaded || damaged || recorded() == PHY_ERROR_OUT_OF_MEMORY, "a saved mesh can be loaded");
        phy_mesh_release(loaded);
    }
    phy_buffer_free(&saved);
    return recorded();
}

static phy_status shape_triangulate(player *p) {
    phy_drawn_triangle triangles[8];
    const int segments = spoiled(p, 4) ? (int)pick(p, 2000) - 500 : 4 + 4 * (int)pick(p, 4);
    const size_t count = phy_shape_triangulate(shape(p), segments, required(p, triangles), COUNT(triangles));
    player_note(p, triangles, (count < COUNT(triangles) ? count : COUNT(triangles)) * sizeof *triangles);
    return recorded();
}

static const random_call calls[] = {
    SETTERS(LIST_CALL) CALL(24, collider_create, 0), CALL(1, collider_getters, 0), CALL(1, mesh_getters, WORLDLESS),
    CALL(1, mesh_save_and_load, WORLDLESS | READS_BYTES), CALL(1, shape_triangulate, WORLDLESS)};

const call_topic collider_calls = {calls, COUNT(calls), 1};
