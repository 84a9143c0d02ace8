/* Drops a box on the ground. Usage: hello [builtin|bullet|mujoco] */
#include <physics/physics.h>

#include <stdio.h>

int main(int argc, char **argv) {
    const phy_backend *backend = phy_backend_load(argc > 1 ? argv[1] : "builtin");
    phy_world_def world_def = phy_world_def_default(backend);
    phy_world *world = backend ? phy_world_create(&world_def) : NULL;
    if (!world) {
        fprintf(stderr, "%s\n", phy_last_error().message);
        return 1;
    }

    phy_body_def ground_def = phy_body_def_default(PHY_STATIC);
    phy_collider_def plane = phy_collider_def_default(phy_shape_plane());
    phy_collider_create(world, phy_body_create(world, &ground_def), &plane);

    phy_body_def box_def = phy_body_def_default(PHY_DYNAMIC);
    box_def.pose.position.y = 4;
    phy_body box = phy_body_create(world, &box_def);
    phy_collider_def cube = phy_collider_def_default(phy_shape_box((phy_vec3){0.5f, 0.5f, 0.5f}));
    phy_collider_create(world, box, &cube);

    for (int step = 1; step <= 90 && phy_world_step(world) == PHY_OK; ++step) {
        if (step % 15 == 0) {
            printf("%.2f s: %.3f m\n", phy_world_time(world), phy_body_pose(world, box).position.y);
        }
    }

    float height = phy_body_pose(world, box).position.y;
    phy_world_destroy(world);
    return height > 0.498f && height < 0.502f ? 0 : 1; /* it rests on its face */
}
