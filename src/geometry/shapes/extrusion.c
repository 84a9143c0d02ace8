/* 2D shapes. Each is simulated as a solid that is the same to both sides of z = 0, so that no backend need know of
 * them: a circle is a sphere, a rectangle a box, a polygon one or more prisms, and a chain a ribbon of triangles. A box
 * or prism is deeper than it is wide, so the shortest way out of an overlap lies in the plane. */
#include "geometry/shapes/mesh_data.h"
#include "geometry/shapes/polygon.h"
#include "geometry/shapes/shape.h"

#include "base/check.h"

/* m. A ribbon is at least this deep to each side, and otherwise as deep as its mean segment is long, so that its
 * triangles are not slivers. */
static const float LEAST_RIBBON_DEPTH = 1;

phy_shape phy_shape_circle(float radius) {
    return (phy_shape){.type = PHY_CIRCLE, .radius = radius};
}

phy_shape phy_shape_rectangle(phy_vec2 half_extents) {
    return (phy_shape){.type = PHY_RECTANGLE, .half_extents = {half_extents.x, half_extents.y, 0}};
}

bool phy_shape_is_2d(phy_shape shape) {
    return shape.type == PHY_CIRCLE || shape.type == PHY_RECTANGLE ||
           (shape.type == PHY_MESH && shape.mesh && phyi_mesh_is_2d(shape.mesh));
}

bool phyi_shape_is_chain(const phy_shape *shape) {
    return shape->type == PHY_MESH && shape->mesh->outline.type == PHY_MESH_CHAIN;
}

phy_shape phyi_shape_extrude(phy_shape shape) {
    const phy_vec3 half = shape.half_extents;
    return shape.type == PHY_CIRCLE      ? phy_shape_sphere(shape.radius)
           : shape.type == PHY_RECTANGLE ? phy_shape_box((phy_vec3){half.x, half.y, half.x + half.y})
                                         : shape;
}

static phy_vec3 lifted(phy_vec2 point, float z) {
    return (phy_vec3){point.x, point.y, z};
}

/* Gives the outline its own points in z = 0, and room for its triangles. */
static uint32_t *describe_outline(phy_mesh *mesh, size_t triangle_count) {
    phy_mesh_def *outline = &mesh->outline;
    phy_vec3 *vertices = phyi_mesh_array(mesh, outline->point_count, sizeof *vertices);
    uint32_t *indices = vertices ? phyi_mesh_array(mesh, 3 * triangle_count, sizeof *indices) : NULL;
    for (size_t i = 0; indices && i < outline->point_count; i++) {
        vertices[i] = lifted(outline->points[i], 0);
    }
    outline->vertices = vertices;
    outline->vertex_count = outline->point_count;
    outline->indices = indices;
    outline->triangle_count = triangle_count;
    return indices;
}

static phy_status extrude_polygon(phy_mesh *mesh) {
    const phy_mesh_def *outline = &mesh->outline;
    phyi_polygon_pieces pieces;
    if (!phyi_polygon_cut(outline->points, (uint32_t)outline->point_count, &pieces)) {
        return PHY_ERROR_INVALID;
    }
    uint32_t *index = describe_outline(mesh, pieces.corner_count - 2 * pieces.count);
    phy_vec3 *vertices = index ? phyi_mesh_array(mesh, 2 * (size_t)pieces.corner_count, sizeof *vertices) : NULL;
    if (!vertices) {
        return PHY_ERROR_OUT_OF_MEMORY;
    }
    phy_aabb box = box_empty();
    for (size_t i = 0; i < outline->point_count; i++) {
        box = box_with(box, outline->vertices[i]);
    }
    const float depth = phy_vec3_distance(box.lower, box.upper) / 2;
    for (size_t i = 0; i < 2 * (size_t)pieces.corner_count; i++) {
        vertices[i] = lifted(outline->points[pieces.corners[i / 2]], i % 2 ? depth : -depth);
    }
    const uint32_t *corners = pieces.corners;
    for (uint32_t piece = 0; piece < pieces.count; piece++) {
        for (uint32_t i = 2; i < pieces.sizes[piece]; i++) {
            *index++ = corners[0];
            *index++ = corners[i - 1];
            *index++ = corners[i];
        }
        corners += pieces.sizes[piece];
        pieces.sizes[piece] *= 2;
    }
    phy_mesh_def *def = &mesh->def;
    def->type = pieces.count == 1 ? PHY_MESH_HULL : PHY_MESH_HULL_SET;
    def->vertices = vertices;
    def->vertex_count = 2 * (size_t)pieces.corner_count;
    def->hull_sizes = pieces.sizes;
    def->hull_count = pieces.count;
    const phy_status status = phyi_mesh_build_hulls(mesh);
    phyi_mesh_free_array(mesh, vertices);
    return status != PHY_ERROR_INVALID
               ? status
               : phyi_fail(status, "mesh: the polygon, or a part of it, is too thin for its size and its distance from "
                                   "its origin");
}

/* Segment i is triangles 2i and 2i + 1. */
static phy_status extrude_chain(phy_mesh *mesh) {
    const phy_mesh_def *outline = &mesh->outline;
    const size_t points = outline->point_count, segments = outline->triangle_count;
    uint32_t *line = describe_outline(mesh, segments);
    phy_vec3 *vertices = line ? phyi_mesh_array(mesh, 2 * points, sizeof *vertices) : NULL;
    uint32_t *indices = vertices ? phyi_mesh_array(mesh, 6 * segments, sizeof *indices) : NULL;
    uint16_t *materials =
        indices ? phyi_mesh_array(mesh, outline->materials ? 2 * segments : 0, sizeof *materials) : NULL;
    if (!materials) {
        return PHY_ERROR_OUT_OF_MEMORY;
    }
    double length = 0;
    for (size_t i = 0; i < segments; i++) {
        const uint32_t from = (uint32_t)i, to = (uint32_t)((i + 1) % points);
        memcpy(line + 3 * i, (uint32_t[]){from, to, to}, 3 * sizeof *line);
        memcpy(indices + 6 * i, (uint32_t[]){2 * from, 2 * from + 1, 2 * to, 2 * to, 2 * from + 1, 2 * to + 1},
               6 * sizeof *indices);
        if (outline->materials) {
            materials[2 * i] = materials[2 * i + 1] = outline->triangle_materials[i];
        }
        length += vec_length(vec_sub(vec_from(outline->vertices[to]), vec_from(outline->vertices[from])));
    }
    const float depth = (float)clamped(length / (double)segments, LEAST_RIBBON_DEPTH, PHYI_LARGEST);
    for (size_t i = 0; i < 2 * points; i++) {
        vertices[i] = lifted(outline->points[i / 2], i % 2 ? depth : -depth);
    }
    phy_mesh_def *def = &mesh->def;
    def->type = PHY_MESH_TRIANGLES;
    def->vertices = vertices;
    def->vertex_count = 2 * points;
    def->indices = indices;
    def->triangle_count = 2 * segments;
    def->materials = outline->materials;
    def->material_count = outline->material_count;
    def->triangle_materials = outline->materials ? materials : NULL;
    return length > 0 ? PHY_OK : phyi_fail(PHY_ERROR_INVALID, "mesh: the chain has no length; its points must differ");
}

phy_status phyi_mesh_extrude(phy_mesh *mesh) {
    mesh->outline = mesh->def;
    mesh->def = (phy_mesh_def){.size = sizeof mesh->def, .allocator = &mesh->allocator};
    return mesh->outline.type == PHY_MESH_POLYGON ? extrude_polygon(mesh) : extrude_chain(mesh);
}
