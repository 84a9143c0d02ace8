#include "worlds.h"

void check_between(float value, float least, float most, const char *text, const char *file, int line) {
    if (!(value >= least && value <= most)) {
        fail_msg("%s:%d: %s is %g, not from %g to %g", file, line, text, (double)value, (double)least, (double)most);
    }
}

phy_world *make_world(const phy_builtin_options *options) {
    phy_world_def def = phy_world_def_default(phy_backend_builtin());
    def.backend_options = options ? &options->base : NULL;
    phy_world *world = phy_world_create(&def);
    assert_non_null(world);
    return world;
}

phy_shape box(float half_x, float half_y, float half_z) {
    return phy_shape_box((phy_vec3){half_x, half_y, half_z});
}

phy_body add_body(phy_world *world, const phy_body_def *body, const phy_collider_def *collider) {
    const phy_body added = phy_body_create(world, body);
    assert_int_not_equal(phy_collider_create(world, added, collider).id, 0);
    return added;
}

phy_body add_shape(phy_world *world, phy_body_type type, phy_shape shape, phy_vec3 position) {
    phy_body_def body = phy_body_def_default(type);
    body.pose.position = position;
    const phy_collider_def collider = phy_collider_def_default(shape);
    return add_body(world, &body, &collider);
}

void add_ground(phy_world *world) {
    add_shape(world, PHY_STATIC, phy_shape_plane(), phy_vec3_zero());
}

void step(phy_world *world, int count) {
    for (int i = 0; i < count; i++) {
        assert_int_equal(phy_world_step(world), PHY_OK);
    }
}

phy_vec3 position_of(const phy_world *world, phy_body body) {
    return phy_body_pose(world, body).position;
}
