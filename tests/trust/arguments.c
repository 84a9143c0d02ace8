#include "arguments.h"

phy_node node(player *p) {
    return (phy_node){some_id(p, NODE)};
}

phy_node parent(player *p) {
    return chance(p, 4) ? node(p) : (phy_node){0};
}

phy_body body(player *p) {
    return (phy_body){some_id(p, BODY)};
}

phy_collider collider(player *p) {
    return (phy_collider){some_id(p, COLLIDER)};
}

phy_joint joint(player *p) {
    return (phy_joint){some_id(p, JOINT)};
}

phy_character character(player *p) {
    return (phy_character){some_id(p, CHARACTER)};
}

phy_body_type body_type(player *p) {
    return chance(p, 2) ? PHY_DYNAMIC : (phy_body_type)choice(p, PHY_KINEMATIC + 1);
}

phy_dof dof(player *p) {
    return chance(p, 2) ? PHY_DOF_MAIN : (phy_dof)choice(p, PHY_DOF_COUNT);
}

const char *name(player *p) {
    static const char *const names[] = {NULL, "", "crate", "100% \"ice\" %s%n", "caf\xc3\xa9"};
    return names[pick(p, COUNT(names))];
}

phy_vec3 spin(player *p) {
    return p->is_flat && !p->spoils ? (phy_vec3){0, 0, number(p, -5, 5)} : vector(p, 5);
}

phy_pose pose(player *p) {
    const phy_vec3 position = vector(p, 2.5f);
    return (phy_pose){position,
                      chance(p, 3) ? (phy_quat){0, 0, 0, number(p, 1, 2)} : phy_quat_from_rotation_vector(spin(p))};
}

phy_pose offset(player *p) {
    phy_pose near = pose(p);
    near.position = phy_vec3_scale(near.position, 0.2f);
    return near;
}

phy_vec3 scale(player *p) {
    const float even = chance(p, 2) ? 1 : number(p, 0.5f, 1.5f);
    return (phy_vec3){even, chance(p, 6) ? number(p, 0.5f, 1.5f) : even, even};
}

phy_range limits(player *p) {
    const float lower = number(p, -1, 0.5f);
    return chance(p, 3) ? (phy_range){-INFINITY, INFINITY}
                        : (phy_range){lower, lower + (chance(p, 4) ? 0 : number(p, 0, 2))};
}

phy_spring spring(player *p) {
    return chance(p, 2) ? (phy_spring){0, 0} : (phy_spring){number(p, 0, 1e4f), number(p, 0, 100)};
}

phy_material material(player *p) {
    phy_material made = phy_material_default();
    made.friction = number(p, 0, 1.5f);
    made.restitution = number(p, 0, 1);
    made.density = number(p, 0, 2000);
    made.friction_combine = (phy_combine)choice(p, PHY_COMBINE_PRODUCT + 1);
    made.rolling_resistance = chance(p, 4) ? number(p, 0, 0.5f) : 0;
    made.surface_velocity = chance(p, 4) ? vector(p, 2) : phy_vec3_zero();
    return made;
}

static phy_mesh *some_mesh(player *p) {
    static const uint32_t hull_sizes[] = {4, 5}, indices[] = {0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 7, 8};
    phy_vec3 points[9];
    float heights[9];
    for (size_t i = 0; i < COUNT(points); i++) {
        points[i] = vector(p, 0.7f);
        heights[i] = points[i].z = (float)pick(p, 100) / 100;
    }
    switch (pick(p, 5)) {
    case 0:
        return phy_mesh_create_hull_set(points, hull_sizes, COUNT(hull_sizes));
    case 1:
        return phy_mesh_create_triangles(points, COUNT(points), indices, COUNT(indices) / 3);
    case 2:
        return phy_mesh_create_heightfield(heights, 3, 3, number(p, 0.5f, 2));
    default:
        return phy_mesh_create_hull(points, COUNT(points));
    }
}

phy_shape shape(player *p) {
    const float a = number(p, 0.1f, 0.8f), b = number(p, 0.1f, 0.8f);
    switch (pick(p, 12) / 2) {
    case 0:
        return phy_shape_sphere(a);
    case 1:
        return phy_shape_capsule(a, b);
    case 2:
        return chance(p, 8) ? phy_shape_plane() : phy_shape_cylinder(a, b);
    case 3:
        return phy_shape_mesh(some_mesh(p));
    default:
        return phy_shape_box((phy_vec3){a, b, number(p, 0.1f, 0.8f)});
    }
}
