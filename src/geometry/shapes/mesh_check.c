/* Validates a phy_mesh_def. Each error names the element at fault, its value and the rule. */
#include "geometry/shapes/mesh_data.h"
#include "geometry/shapes/shape.h"

#include "base/check.h"

/* A heightfield's grid lines are at float coordinates. They would merge if they were closer than this, in metres, or
 * more numerous. */
static const float MIN_SPACING = 1e-6F;
static const size_t MAX_LINES = (size_t)1 << 20U;

static phy_status check_count(const char *what, size_t count, size_t least, size_t most) {
    if (count > most) {
        return phyi_fail(PHY_ERROR_LIMIT, "mesh: it has %zu %s; the limit is %zu", count, what, most);
    }
    return count < least
               ? phyi_fail(PHY_ERROR_INVALID, "mesh: it has %zu %s; it needs at least %zu", count, what, least)
               : PHY_OK;
}

static phy_status check_grid_counts(const phy_mesh_def *def) {
    phy_status status = check_count("columns", def->columns, 2, MAX_LINES);
    status = status == PHY_OK ? check_count("rows", def->rows, 2, MAX_LINES) : status;
    if (status == PHY_OK && def->columns - 1 > PHY_MAX_MESH_TRIANGLES / 2 / (def->rows - 1)) {
        return phyi_fail(PHY_ERROR_LIMIT,
                         "mesh: a heightfield of %zu columns and %zu rows passes the limit of %d triangles",
                         def->columns, def->rows, PHY_MAX_MESH_TRIANGLES);
    }
    return status;
}

phy_status phyi_mesh_check_counts(const phy_mesh_def *def) {
    phy_status status = check_count("materials", def->material_count, 0, PHY_MAX_MESH_MATERIALS);
    if (status != PHY_OK) {
        return status;
    }
    switch (def->type) {
    case PHY_MESH_HULL:
    case PHY_MESH_HULL_SET:
        status = check_count("hulls", def->hull_count, 1, PHY_MAX_HULLS);
        return status == PHY_OK ? check_count("points", def->vertex_count, 4, PHY_MAX_HULL_POINTS) : status;
    case PHY_MESH_TRIANGLES:
        status = check_count("triangles", def->triangle_count, 1, PHY_MAX_MESH_TRIANGLES);
        return status == PHY_OK ? check_count("vertices", def->vertex_count, 1, PHY_MAX_MESH_VERTICES) : status;
    case PHY_MESH_HEIGHTFIELD:
        return check_grid_counts(def);
    case PHY_MESH_POLYGON:
        return check_count("points", def->point_count, 3, PHY_MAX_POLYGON_POINTS);
    case PHY_MESH_CHAIN:
        return check_count("points", def->point_count, def->closed ? 3 : 2, PHY_MAX_CHAIN_POINTS);
    default:
        return phyi_fail(PHY_ERROR_INVALID, "mesh: its type is %d; it must be a phy_mesh_type", (int)def->type);
    }
}

static phy_status missing(const char *field) {
    return phyi_fail(PHY_ERROR_INVALID, "mesh: %s is NULL", field);
}

static phy_status check_vertices(const phy_mesh_def *def) {
    if (!def->vertices) {
        return missing(def->hull_count > 0 ? "the array of points" : "vertices");
    }
    for (size_t i = 0; i < def->vertex_count; i++) {
        const phy_vec3 v = def->vertices[i];
        if (!phyi_is_vector(v)) {
            return phyi_fail(PHY_ERROR_INVALID, "mesh: %s %zu is (%g, %g, %g); it must be finite and within %g m",
                             def->hull_count > 0 ? "point" : "vertex", i, v.x, v.y, v.z, PHYI_LARGEST);
        }
    }
    return PHY_OK;
}

static phy_status check_points(const phy_mesh_def *def) {
    if (!def->points) {
        return missing("points");
    }
    for (size_t i = 0; i < def->point_count; i++) {
        const phy_vec2 point = def->points[i];
        if (!phyi_is_number(point.x) || !phyi_is_number(point.y)) {
            return phyi_fail(PHY_ERROR_INVALID, "mesh: point %zu is (%g, %g); it must be finite and within %g m", i,
                             point.x, point.y, PHYI_LARGEST);
        }
    }
    return PHY_OK;
}

static phy_status check_hull_sizes(const phy_mesh_def *def) {
    if (!def->hull_sizes) {
        return missing("hull_sizes");
    }
    unsigned long long total = 0;
    for (size_t i = 0; i < def->hull_count; i++) {
        if (def->hull_sizes[i] < 4) {
            return phyi_fail(PHY_ERROR_INVALID, "mesh: hull %zu has %u points; it needs at least 4", i,
                             def->hull_sizes[i]);
        }
        total += def->hull_sizes[i];
    }
    return total == def->vertex_count
               ? PHY_OK
               : phyi_fail(PHY_ERROR_INVALID, "mesh: hull_sizes add up to %llu; they must add up to vertex_count, %zu",
                           total, def->vertex_count);
}

static phy_status check_indices(const phy_mesh_def *def) {
    if (!def->indices) {
        return missing("indices");
    }
    for (size_t i = 0; i < 3 * def->triangle_count; i++) {
        if (def->indices[i] >= def->vertex_count) {
            return phyi_fail(PHY_ERROR_INVALID,
                             "mesh: triangle %zu has the index %u; it must be below the %zu vertices", i / 3,
                             def->indices[i], def->vertex_count);
        }
    }
    return PHY_OK;
}

static phy_status check_spacing(const char *between, float spacing, size_t lines) {
    if (spacing >= MIN_SPACING && phyi_is_number(spacing * (float)(lines - 1))) {
        return PHY_OK;
    }
    return phyi_fail(PHY_ERROR_INVALID,
                     "mesh: the cell size between %s is %g; it must be positive and finite, from %g m to %g m in all",
                     between, spacing, MIN_SPACING, PHYI_LARGEST);
}

static phy_status check_heights(const phy_mesh_def *def) {
    if (!def->heights) {
        return missing("heights");
    }
    for (size_t i = 0; i < def->columns * def->rows; i++) {
        if (!phyi_is_number(def->heights[i])) {
            return phyi_fail(PHY_ERROR_INVALID,
                             "mesh: height %zu, at column %zu and row %zu, is %g; it must be finite and within %g m", i,
                             i % def->columns, i / def->columns, def->heights[i], PHYI_LARGEST);
        }
    }
    const phy_status status = check_spacing("columns", def->column_spacing, def->columns);
    return status == PHY_OK ? check_spacing("rows", def->row_spacing, def->rows) : status;
}

static phy_status check_materials(const phy_mesh_def *def) {
    if (!def->materials || !def->triangle_materials) {
        return missing(def->materials ? "triangle_materials" : "materials");
    }
    for (size_t i = 0; i < def->material_count; i++) {
        char reason[PHYI_REASON_SIZE];
        if (!phyi_material_check(&def->materials[i], reason)) {
            return phyi_fail(PHY_ERROR_INVALID, "mesh: material %zu: %s", i, reason);
        }
    }
    for (size_t i = 0; i < def->triangle_count; i++) {
        if (def->triangle_materials[i] >= def->material_count) {
            return phyi_fail(PHY_ERROR_INVALID,
                             "mesh: triangle %zu has material %u; it must be below the %zu materials", i,
                             def->triangle_materials[i], def->material_count);
        }
    }
    return PHY_OK;
}

phy_status phyi_mesh_check_contents(const phy_mesh_def *def) {
    phy_status status = PHY_OK;
    if (def->type == PHY_MESH_HULL_SET) {
        status = check_hull_sizes(def);
    } else if (def->type == PHY_MESH_TRIANGLES) {
        status = check_indices(def);
    }
    if (status == PHY_OK) {
        status = def->type == PHY_MESH_HEIGHTFIELD ? check_heights(def)
                 : phyi_mesh_type_is_2d(def->type) ? check_points(def)
                                                   : check_vertices(def);
    }
    return status == PHY_OK && def->material_count > 0 ? check_materials(def) : status;
}
