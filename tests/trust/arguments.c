#include "arguments.h"

#include <string.h>

#include <xxhash.h>

unsigned pick(player *p, unsigned count) {
    p->random++;
    const uint64_t share = XXH3_64bits_withSeed(&p->random, sizeof p->random, p->seed);
    return count > 1 ? (unsigned)(share % count) : 0;
}

bool chance(player *p, unsigned one_in) {
    return pick(p, one_in) == 0;
}

bool spoiled(player *p, unsigned one_in) {
    return p->now.spoils && chance(p, one_in);
}

float number(player *p, float least, float most) {
    static const float odd[] = {NAN, INFINITY, -INFINITY, -1, 0, 0, 2e12f, 1e-30f, 1e-6f, 3e4f, 1e11f};
    return spoiled(p, 6) ? odd[pick(p, COUNT(odd))] : least + (most - least) * (float)pick(p, 1001) / 1000;
}

phy_vec3 vector(player *p, float size) {
    phy_vec3 v;
    v.x = number(p, -size, size);
    v.y = number(p, -size, size);
    v.z = p->is_flat && !p->now.spoils ? 0 : number(p, -size, size);
    return v;
}

int choice(player *p, int count) {
    return spoiled(p, 6) ? count : (int)pick(p, (unsigned)count);
}

void *required(player *p, void *pointer) {
    const bool withheld = spoiled(p, 20);
    p->now.must_fail = p->now.must_fail || withheld;
    return withheld ? NULL : pointer;
}

void *given(player *p, void *def) {
    if (spoiled(p, 20)) {
        const uint32_t size = chance(p, 2) ? 0 : UINT32_MAX;
        memcpy(def, &size, sizeof size);
        p->now.must_fail = true;
    }
    return required(p, def);
}

phy_world *world(player *p) {
    phy_world *chosen = required(p, p->world);
    p->now.unheard = p->now.unheard || !chosen;
    return chosen;
}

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

phy_body_type body_type(player *p) {
    return chance(p, 2) ? PHY_DYNAMIC : (phy_body_type)choice(p, PHY_KINEMATIC + 1);
}

phy_dof dof(player *p) {
    return chance(p, 2) ? PHY_DOF_MAIN : (phy_dof)choice(p, PHY_DOF_COUNT);
}

const char *name(player *p) {
    static const char *const names[] = {NULL, "", "crate", "100% \"ice\" %s%n", "caf\xc3\xa9"};
    static char too_long[PHY_MAX_NAME_LENGTH + 2];
    return spoiled(p, 20) ? memset(too_long, 'x', PHY_MAX_NAME_LENGTH + 1) : names[pick(p, COUNT(names))];
}

phy_vec3 spin(player *p) {
    return p->is_flat && !p->now.spoils ? (phy_vec3){0, 0, number(p, -5, 5)} : vector(p, 5);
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

phy_filter filter(player *p) {
    return (phy_filter){1 + pick(p, 3), 1 + pick(p, 3)};
}

phy_wide_filter wide_filter(player *p) {
    const uint64_t layers[] = {0, 1, PHY_LAYER(40), PHY_LAYER(40) | 1, UINT64_MAX};
    return (phy_wide_filter){layers[pick(p, COUNT(layers))], layers[pick(p, COUNT(layers))]};
}

int32_t group(player *p) {
    return (int32_t)pick(p, 3) - 1;
}

phy_drive_target target(player *p) {
    return (phy_drive_target){number(p, -2, 2), number(p, -2, 2), number(p, -9, 9)};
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

static const uint32_t hull_sizes[] = {4, 5}, indices[] = {0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 7, 8};

enum {
    POINTS = 9,
    OUTLINE_POINTS = 6,
    TRIANGLES = COUNT(indices) / 3
};

/* A star, which is often concave. */
static const phy_vec2 *outline(player *p, phy_vec2 corners[OUTLINE_POINTS]) {
    for (int i = 0; i < OUTLINE_POINTS; i++) {
        const float angle = 2 * PHY_PI * (float)i / OUTLINE_POINTS, radius = number(p, 0.1f, 0.8f);
        corners[i] = (phy_vec2){radius * cosf(angle), radius * sinf(angle)};
    }
    return corners;
}

static phy_mesh *mesh_from_def(player *p, const phy_vec3 points[POINTS], const float heights[POINTS]) {
    const phy_material materials[] = {material(p), material(p)};
    const uint16_t triangle_materials[8] = {0, 1, 1, (uint16_t)choice(p, 2)}; /* as many as the heightfield has */
    phy_mesh_def def = phy_mesh_def_default((phy_mesh_type)choice(p, PHY_MESH_CHAIN + 1));
    phy_vec2 corners[OUTLINE_POINTS];
    def.points = outline(p, corners);
    def.point_count = OUTLINE_POINTS;
    def.closed = chance(p, 2);
    def.vertices = points;
    def.vertex_count = POINTS - spoiled(p, 10);
    def.hull_sizes = hull_sizes;
    def.hull_count = COUNT(hull_sizes);
    def.indices = indices;
    def.triangle_count = spoiled(p, 20) ? SIZE_MAX : TRIANGLES;
    def.heights = spoiled(p, 20) ? NULL : heights;
    def.columns = def.rows = 3;
    def.row_spacing = number(p, 0.5f, 2);
    def.materials = materials;
    def.material_count = chance(p, 2) ? COUNT(materials) : 0;
    def.triangle_materials = triangle_materials;
    def.allocator = &p->allocator;
    return phy_mesh_create(&def);
}

static phy_mesh *create_mesh(player *p) {
    phy_vec3 points[POINTS];
    float heights[POINTS];
    for (size_t i = 0; i < POINTS; i++) {
        points[i] = vector(p, 0.7f);
        heights[i] = points[i].z = (float)pick(p, 100) / 100;
    }
    if (chance(p, p->is_flat ? 2 : 20)) {
        const phy_vec2 *corners = outline(p, (phy_vec2[OUTLINE_POINTS]){0});
        return chance(p, 3) ? phy_mesh_create_chain(corners, OUTLINE_POINTS, chance(p, 2))
                            : phy_mesh_create_polygon(corners, OUTLINE_POINTS);
    }
    switch (pick(p, 8)) {
    case 0:
        return phy_mesh_create_hull_set(points, hull_sizes, COUNT(hull_sizes));
    case 1:
        return phy_mesh_create_triangles(points, POINTS, indices, TRIANGLES);
    case 2:
        return phy_mesh_create_heightfield(heights, 3, 3, number(p, 0.5f, 2));
    case 3:
    case 4:
        return phy_mesh_create_hull(points, POINTS);
    default:
        return mesh_from_def(p, points, heights);
    }
}

phy_mesh *mesh(player *p) {
    player_expect(p, p->mesh_count < MAX_HELD_MESHES, "the player has room for its meshes");
    return p->meshes[p->mesh_count++] = create_mesh(p);
}

/* It is the call that takes the shape that is judged. */
static phy_shape mesh_shape(player *p) {
    phy_clear_error(); /* an earlier command of the same shift may have left one */
    phy_mesh *made = mesh(p);
    p->out_of_memory += phy_last_error().status == PHY_ERROR_OUT_OF_MEMORY;
    phy_clear_error();
    return phy_shape_mesh(made);
}

phy_shape shape(player *p) {
    const float a = number(p, 0.1f, 0.8f), b = number(p, 0.1f, 0.8f);
    if (chance(p, p->is_flat ? 3 : 40)) {
        return chance(p, 2) ? phy_shape_circle(a) : phy_shape_rectangle((phy_vec2){a, b});
    }
    switch (spoiled(p, 20) ? UINT8_MAX : pick(p, 6)) {
    case UINT8_MAX:
        return (phy_shape){.type = (phy_shape_type)choice(p, PHY_RECTANGLE + 1)};
    case 0:
        return phy_shape_sphere(a);
    case 1:
        return phy_shape_capsule(a, b);
    case 2:
        return chance(p, 8) ? phy_shape_plane() : phy_shape_cylinder(a, b);
    case 3:
        return mesh_shape(p);
    default:
        return phy_shape_box((phy_vec3){a, b, number(p, 0.1f, 0.8f)});
    }
}

phy_body_def body_def(player *p) {
    phy_body_def def = phy_body_def_default(body_type(p));
    def.parent = parent(p);
    def.pose = pose(p);
    def.linear_velocity = chance(p, 4) ? vector(p, 5) : phy_vec3_zero();
    def.angular_velocity = chance(p, 8) ? spin(p) : phy_vec3_zero();
    def.mass = chance(p, 2) ? number(p, 0.1f, 100) : 0;
    def.locks = chance(p, 16) ? (uint32_t)choice(p, 64) : 0;
    def.linear_damping = def.angular_damping = p->is_calm ? 30 : 0;
    def.gravity_scale = p->is_calm && chance(p, 2) ? 0 : 1;
    def.enabled = !chance(p, 16);
    def.awake = !chance(p, 8);
    def.ccd = chance(p, 8);
    def.name = name(p);
    def.user_data = pick(p, 100);
    return def;
}

phy_collider_def collider_def(player *p) {
    phy_collider_def def = phy_collider_def_default(shape(p));
    def.pose = chance(p, 2) ? offset(p) : def.pose;
    def.material = chance(p, 2) ? material(p) : def.material;
    def.is_trigger = chance(p, 6);
    def.wide_filter = chance(p, 8) ? wide_filter(p) : def.wide_filter;
    def.group = chance(p, 4) ? group(p) : 0;
    def.contact_control = !def.is_trigger && chance(p, 3) ? (uint32_t)choice(p, 4) : 0;
    return def;
}

bool damage(player *p, phy_buffer *saved) {
    if (!spoiled(p, 2)) {
        return false;
    }
    const size_t at = pick(p, UINT32_MAX) % saved->size;
    if (chance(p, 2)) {
        saved->size = at;
    } else {
        ((unsigned char *)saved->data)[at] ^= 0x10;
    }
    p->now.must_fail = true;
    return true;
}
