#include "clutter.h"

enum {
    GROUND_POINTS = 12
};

phy_world *clutter_world(const phy_backend *backend) {
    phy_world_def def = phy_world_def_default(backend);
    def.detached = !backend;
    def.gravity = phy_vec3_zero();
    phy_world *world = phy_world_create(&def);
    assert_non_null(world);
    return world;
}

phy_pose clutter_pose(float reach) {
    const phy_vec3 position = sample_point(reach);
    return (phy_pose){position, sample_rotation()};
}

phy_body clutter_add_body(phy_world *world, bool varied) {
    phy_body_def def = phy_body_def_default((phy_body_type)sample_below(3));
    def.pose = clutter_pose(CLUTTER_REACH);
    if (def.type != PHY_STATIC) {
        def.linear_velocity = sample_point(3);
        def.angular_velocity = sample_point(3);
    }
    const phy_body body = phy_body_create(world, &def);
    for (uint32_t left = 1 + sample_below(2); left > 0; left--) {
        phy_collider_def collider = phy_collider_def_default(sample_convex((int)sample_below(CONVEX_KINDS), 1));
        collider.pose = clutter_pose(0.5F);
        collider.filter.membership = varied ? 1U << sample_below(3) : 1;
        collider.is_trigger = varied && sample_below(8) == 0;
        assert_true(phy_collider_create(world, body, &collider).id != 0);
        phy_mesh_release(collider.shape.mesh);
    }
    return body;
}

void clutter_add_ground(phy_world *world, phy_mesh_type type, phy_pose pose) {
    static soup triangles;
    float heights[GROUND_POINTS * GROUND_POINTS];
    for (size_t i = 0; i < sizeof heights / sizeof *heights; i++) {
        heights[i] = sample_between(-0.5F, 0.5F);
    }
    phy_shape shape = phy_shape_mesh(phy_mesh_create_heightfield(heights, GROUND_POINTS, GROUND_POINTS, 1));
    if (type == PHY_MESH_TRIANGLES) {
        for (size_t i = 0; i < phy_mesh_definition(shape.mesh).triangle_count; i++) {
            phy_vec3 corners[3];
            phy_mesh_triangle(shape.mesh, i, corners);
            soup_add_triangle(&triangles, corners[0], corners[1], corners[2]);
        }
        phy_mesh_release(shape.mesh);
        shape = soup_finish(&triangles);
    }
    phy_body_def def = phy_body_def_default(PHY_STATIC);
    def.pose = pose;
    phy_collider_def collider = phy_collider_def_default(shape);
    collider.pose = phy_pose_at(-5.5F, 0, -5.5F);
    assert_true(phy_collider_create(world, phy_body_create(world, &def), &collider).id != 0);
    phy_mesh_release(shape.mesh);
}
