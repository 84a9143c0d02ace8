/* Drops a cube on a picture frame that lies across two trestles. As one hull, the frame holds the cube up; decomposed,
 * it lets the cube through. Usage: decomposition [builtin|bullet|mujoco] */
#include <physics/decompose.h>
#include <physics/physics.h>

#include <stdio.h>

enum {
    VERTICES = 16,
    TRIANGLES = 32
};

/* 2 m wide and 0.2 m thick, with an opening of 1.4 m: a profile of four points, taken round four corners. */
static void model_frame(phy_vec3 vertices[VERTICES], uint32_t indices[3 * TRIANGLES]) {
    const float reach[4] = {1, 0.7f, 0.7f, 1};
    for (uint32_t i = 0; i < VERTICES; ++i) {
        const uint32_t corner = i / 4;
        const float out = reach[i % 4];
        vertices[i] = (phy_vec3){corner < 2 ? out : -out, i % 4 < 2 ? 0.1f : -0.1f, corner % 3 == 0 ? out : -out};
        const uint32_t beside = 4 * corner + (i + 1) % 4;
        const uint32_t quad[6] = {i, beside, (beside + 4) % VERTICES, i, (beside + 4) % VERTICES, (i + 4) % VERTICES};
        for (uint32_t k = 0; k < 6; ++k) {
            indices[6 * i + k] = quad[k];
        }
    }
}

static phy_body add_body(phy_world *world, phy_body_type type, phy_shape shape, float x, float y) {
    phy_body_def def = phy_body_def_default(type);
    def.pose = phy_pose_at(x, y, 0);
    const phy_body body = phy_body_create(world, &def);
    const phy_collider_def collider = phy_collider_def_default(shape);
    phy_collider_create(world, body, &collider);
    return body;
}

/* Whether the cube's centre is at the expected height after 3 s. */
static bool drop_cube(const phy_backend *backend, const char *label, phy_mesh *frame, float expected) {
    const phy_world_def def = phy_world_def_default(backend);
    phy_world *world = phy_world_create(&def);
    const phy_shape trestle = phy_shape_box((phy_vec3){0.1f, 0.5f, 1.2f});
    add_body(world, PHY_STATIC, phy_shape_plane(), 0, 0);
    add_body(world, PHY_STATIC, trestle, -0.85f, 0.5f);
    add_body(world, PHY_STATIC, trestle, 0.85f, 0.5f);
    add_body(world, PHY_DYNAMIC, phy_shape_mesh(frame), 0, 1.1f);
    const phy_body cube = add_body(world, PHY_DYNAMIC, phy_shape_box((phy_vec3){0.25f, 0.25f, 0.25f}), 0, 2);

    phy_status status = PHY_OK;
    for (int step = 0; step < 180 && status == PHY_OK; ++step) {
        status = phy_world_step(world);
    }
    const float height = phy_body_pose(world, cube).position.y;
    printf("%s (%zu): the cube rests at %.3f m\n", label, phy_mesh_definition(frame).hull_count, height);
    phy_world_destroy(world);
    return status == PHY_OK && fabsf(height - expected) < 0.005f;
}

int main(int argc, char **argv) {
    const phy_backend *backend = phy_backend_load(argc > 1 ? argv[1] : "builtin");
    phy_vec3 vertices[VERTICES];
    uint32_t indices[3 * TRIANGLES];
    model_frame(vertices, indices);
    phy_mesh *hull = backend ? phy_mesh_create_hull(vertices, VERTICES) : NULL;
    phy_mesh *surface = hull ? phy_mesh_create_triangles(vertices, VERTICES, indices, TRIANGLES) : NULL;
    phy_mesh *parts = surface ? phy_mesh_decompose(surface, NULL) : NULL; /* a game would store it with phy_mesh_save */

    bool as_expected = false;
    if (parts) {
        const bool held = drop_cube(backend, "one hull", hull, 1.45f);
        as_expected = drop_cube(backend, "decomposed into hulls", parts, 0.25f) && held;
    } else {
        fprintf(stderr, "%s\n", phy_last_error().message);
    }
    phy_mesh_release(parts);
    phy_mesh_release(surface);
    phy_mesh_release(hull);
    return as_expected ? 0 : 1;
}
