/* Mass properties: closed forms for the primitives, and a sum over tetrahedra for a hull. */
#include "geometry/shapes/mass.h"
#include "base/principal_axes.h"
#include "geometry/shapes/mesh_data.h"

static const double PI = 3.14159265358979323846;

static phyi_mass centered(double mass, double x, double y, double z) {
    return (phyi_mass){.mass = mass, .inertia = {{x, 0, 0}, {0, y, 0}, {0, 0, z}}};
}

static phyi_mass cylinder_mass(double radius, double half_height) {
    const double mass = 2 * PI * radius * radius * half_height;
    const double across = mass * (radius * radius / 4 + half_height * half_height / 3);
    return centered(mass, across, mass * radius * radius / 2, across);
}

/* A cylinder and two hemispheres. Each hemisphere's centre of mass is 3r/8 beyond the end of the cylinder. */
static phyi_mass capsule_mass(double radius, double half_height) {
    const phyi_mass middle = cylinder_mass(radius, half_height);
    const double ball = 4 * PI * radius * radius * radius / 3;
    const double spin = 0.4 * ball * radius * radius;
    const double across = middle.inertia[0][0] + spin + ball * half_height * (half_height + 0.75 * radius);
    return centered(middle.mass + ball, across, middle.inertia[1][1] + spin, across);
}

static phyi_mass box_mass(vec half) {
    const double mass = 8 * half.x * half.y * half.z;
    const vec spread = vec_scale((vec){half.x * half.x, half.y * half.y, half.z * half.z}, mass / 3);
    return centered(mass, spread.y + spread.z, spread.x + spread.z, spread.x + spread.y);
}

/* Adds the inertia of a point mass at offset r: m (|r|^2 I - r r^T). */
static void add_point(double inertia[3][3], vec offset, double mass) {
    const double r[3] = {offset.x, offset.y, offset.z};
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) {
            inertia[i][k] += mass * ((i == k ? vec_square(offset) : 0) - r[i] * r[k]);
        }
    }
}

static vec center_of(const phyi_mass *mass) {
    return (vec){mass->center[0], mass->center[1], mass->center[2]};
}

static void set_center(phyi_mass *mass, vec center) {
    mass->center[0] = center.x;
    mass->center[1] = center.y;
    mass->center[2] = center.z;
}

/* Sums the tetrahedra that join one vertex to each triangle of the surface. A tetrahedron with corners 0, a, b and c
 * has the same second moments as four point masses, at a, b, c and a + b + c, of a twentieth of its mass each. */
phyi_mass phyi_hull_mass(const phy_hull *hull) {
    const vec apex = vec_from(hull->vertices[0]);
    phyi_mass total = {0};
    vec moment = {0, 0, 0};
    for (uint32_t f = 0; f < hull->face_count; f++) {
        const uint32_t *corners = hull->corners + hull->faces[f].first_corner;
        const vec a = vec_sub(vec_from(hull->vertices[corners[0]]), apex);
        for (uint32_t i = 2; i < hull->faces[f].corner_count; i++) {
            const vec b = vec_sub(vec_from(hull->vertices[corners[i - 1]]), apex);
            const vec c = vec_sub(vec_from(hull->vertices[corners[i]]), apex);
            const vec points[4] = {a, b, c, vec_add(vec_add(a, b), c)};
            const double volume = vec_dot(a, vec_cross(b, c)) / 6;
            total.mass += volume;
            moment = vec_along(moment, points[3], volume / 4);
            for (int k = 0; k < 4; k++) {
                add_point(total.inertia, points[k], volume / 20);
            }
        }
    }
    const vec offset = vec_scale(moment, 1 / total.mass);
    add_point(total.inertia, offset, -total.mass);
    set_center(&total, vec_add(apex, offset));
    return total;
}

void phyi_mass_add(phyi_mass *total, const phyi_mass *part) {
    const double mass = total->mass + part->mass;
    if (part->mass <= 0) {
        return;
    }
    const vec offset = vec_sub(center_of(part), center_of(total));
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) {
            total->inertia[i][k] += part->inertia[i][k];
        }
    }
    add_point(total->inertia, offset, total->mass * part->mass / mass);
    set_center(total, vec_along(center_of(total), offset, part->mass / mass));
    total->mass = mass;
}

/* The mass of a 2D shape, from that of a prism of it. It never turns about X or Y, so it has its polar moment about
 * those too, which keeps its principal axes those of its body. */
static phyi_mass cross_section(phyi_mass prism, double half_depth) {
    const double moment = prism.inertia[2][2] / (2 * half_depth);
    phyi_mass flat = centered(prism.mass / (2 * half_depth), moment, moment, moment);
    set_center(&flat, (vec){prism.center[0], prism.center[1], 0});
    return flat;
}

static phyi_mass circle_mass(double radius) {
    const double area = PI * radius * radius, moment = area * radius * radius / 2;
    return centered(area, moment, moment, moment);
}

static phyi_mass unit_density_mass(const phy_shape *shape) {
    phyi_mass total = {0};
    switch (shape->type) {
    case PHY_SPHERE:
        return capsule_mass(shape->radius, 0);
    case PHY_CAPSULE:
        return capsule_mass(shape->radius, shape->half_height);
    case PHY_CYLINDER:
        return cylinder_mass(shape->radius, shape->half_height);
    case PHY_BOX:
        return box_mass(vec_from(shape->half_extents));
    case PHY_CIRCLE:
        return circle_mass(shape->radius);
    case PHY_RECTANGLE:
        return cross_section(box_mass((vec){shape->half_extents.x, shape->half_extents.y, 1}), 1);
    case PHY_MESH:
        for (size_t i = 0; i < shape->mesh->def.hull_count; i++) {
            phyi_mass_add(&total, &shape->mesh->solids[i].mass);
        }
        return phyi_mesh_is_2d(shape->mesh) ? cross_section(total, shape->mesh->bounds.upper.z) : total;
    default:
        return total;
    }
}

phyi_mass phyi_shape_mass(const phy_shape *shape, phy_pose pose, double density) {
    const phyi_mass local = unit_density_mass(shape);
    const rigid_frame f = frame_from(pose);
    const double rotation_matrix[3][3] = {{f.x.x, f.y.x, f.z.x}, {f.x.y, f.y.y, f.z.y}, {f.x.z, f.y.z, f.z.z}};
    phyi_mass placed = {.mass = local.mass * density};
    set_center(&placed, local.mass > 0 ? frame_point(&f, center_of(&local)) : vec_splat(0));
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) {
            for (int term = 0; term < 9; term++) {
                placed.inertia[i][k] += density * rotation_matrix[i][term / 3] * local.inertia[term / 3][term % 3] *
                                        rotation_matrix[k][term % 3];
            }
        }
    }
    return placed;
}

void phyi_mass_principal_axes(const phyi_mass *mass, phy_vec3 *moments, phy_quat *rotation) {
    *moments = vec_rounded(phyi_principal_axes(mass->inertia, rotation));
}
