/* Implicit shapes: the library's own where the node's stretch allows, and otherwise hulls or triangles. */
#include "io/gltf/geometry.h"
#include "io/gltf/values.h"

#include <string.h>

/* What a plane that is endless along one axis only is cut to, in metres. */
static const float endless_strip_length = 2000;

/* Scales that differ by less than this share are even: exporters round them. */
static const float even_scale_tolerance = 1e-3f;

typedef struct implicit_shape {
    phy_shape_type type; /* PHY_MESH for one that this extension does not define */
    phy_vec3 half_size;  /* of a box or a plane; y is also half the height of a capsule or a cylinder */
    float bottom, top;   /* radii */
    bool double_sided;
} implicit_shape;

static float positive(const gltf_reader *reader, const json_t *object, const char *key, float fallback) {
    const float value = gltf_number(reader, object, key, fallback);
    if (value <= 0) {
        gltf_fail(reader, object, key, "is %g, but must be positive", value);
    }
    return value;
}

static phy_shape_type read_type(const char *name) {
    static const char *const names[] = {[PHY_SPHERE] = "sphere",
                                        [PHY_BOX] = "box",
                                        [PHY_CAPSULE] = "capsule",
                                        [PHY_CYLINDER] = "cylinder",
                                        [PHY_PLANE] = "plane"};
    for (size_t type = 0; type < IMPORT_COUNT_OF(names); type++) {
        if (strcmp(name, names[type]) == 0) {
            return (phy_shape_type)type;
        }
    }
    return PHY_MESH;
}

/* The fallbacks are those of the extension's schemas. */
static implicit_shape read_shape(const gltf_reader *reader, const json_t *json) {
    gltf_require(reader, json, "type");
    const char *name = gltf_string(reader, json, "type");
    implicit_shape shape = {.type = read_type(name)};
    const json_t *sizes = shape.type == PHY_MESH ? NULL : gltf_object(reader, json, name);
    if (shape.type == PHY_SPHERE) {
        shape.bottom = shape.top = positive(reader, sizes, "radius", 0.5f);
    } else if (shape.type == PHY_BOX) {
        const phy_vec3 size = gltf_vector(reader, sizes, "size", phy_vec3_make(1, 1, 1));
        if (size.x <= 0 || size.y <= 0 || size.z <= 0) {
            gltf_fail(reader, sizes, "size", "is (%g, %g, %g), but must be positive", size.x, size.y, size.z);
        }
        shape.half_size = phy_vec3_scale(size, 0.5f);
    } else if (shape.type == PHY_PLANE) {
        shape.half_size.x = positive(reader, sizes, "sizeX", INFINITY) / 2;
        shape.half_size.z = positive(reader, sizes, "sizeZ", INFINITY) / 2;
        shape.double_sided = gltf_flag(reader, sizes, "doubleSided");
    } else if (shape.type != PHY_MESH) {
        /* A capsule with no height is a sphere, though the schema does not allow it. */
        shape.half_size.y = (shape.type == PHY_CAPSULE ? gltf_amount : positive)(reader, sizes, "height", 0.5f) / 2;
        shape.bottom = gltf_amount(reader, sizes, "radiusBottom", 0.25f);
        shape.top = gltf_amount(reader, sizes, "radiusTop", 0.25f);
        if (shape.bottom == 0 && shape.top == 0) {
            gltf_fail(reader, sizes, NULL, "both radii are 0, but one must be positive");
        }
    }
    return shape;
}

static void add_box_corners(gltf_reader *reader, phy_vec3 half_size) {
    for (int corner = 0; corner < (half_size.y > 0 ? 8 : 4); corner++) {
        const phy_vec3 signs = {corner & 1 ? 1.0f : -1.0f, corner & 4 ? 1.0f : -1.0f, corner & 2 ? 1.0f : -1.0f};
        *IMPORT_APPEND(reader->job, &reader->soup.vertices, phy_vec3) = phy_vec3_multiply(signs, half_size);
    }
}

void gltf_gather_shape(gltf_reader *reader, const json_t *shape, gltf_linear stretch) {
    static const uint32_t rectangle[] = {0, 2, 1, 1, 2, 3};
    import_job *job = reader->job;
    import_soup *soup = &reader->soup;
    const implicit_shape sizes = read_shape(reader, shape);
    if (sizes.type == PHY_BOX) {
        add_box_corners(reader, sizes.half_size);
    } else if (sizes.type == PHY_PLANE) {
        const phy_vec3 half = sizes.half_size;
        const float cut = endless_strip_length / 2;
        add_box_corners(reader, phy_vec3_make(isinf(half.x) ? cut : half.x, 0, isinf(half.z) ? cut : half.z));
        memcpy(import_extend(job, &soup->indices, IMPORT_COUNT_OF(rectangle), sizeof *rectangle), rectangle,
               sizeof rectangle);
    } else if (sizes.type == PHY_CYLINDER) {
        import_soup_add_ring(job, soup, sizes.bottom, -sizes.half_size.y);
        import_soup_add_ring(job, soup, sizes.top, sizes.half_size.y);
    } else {
        import_soup_add_sphere(job, soup, sizes.top, sizes.half_size.y);
        if (sizes.type == PHY_CAPSULE) {
            import_soup_add_sphere(job, soup, sizes.bottom, -sizes.half_size.y);
        }
    }
    phy_vec3 *corners = soup->vertices.items;
    for (size_t i = 0; i < soup->vertices.count; i++) {
        corners[i] = gltf_linear_apply(stretch, corners[i]);
    }
}

static bool is_even(float a, float b) {
    return fabsf(a - b) <= even_scale_tolerance * a;
}

static bool as_primitive(implicit_shape shape, gltf_linear stretch, phy_shape *out) {
    phy_vec3 scale;
    if (!gltf_linear_is_scale(stretch, &scale) || scale.x == 0 || scale.y == 0 || scale.z == 0) {
        return false;
    }
    if (shape.type == PHY_BOX) {
        *out = phy_shape_box(phy_vec3_multiply(shape.half_size, scale));
        return true;
    }
    const float radius = shape.top * scale.x, half_height = shape.half_size.y * scale.y;
    *out = shape.type == PHY_CYLINDER ? phy_shape_cylinder(radius, half_height)
           : half_height > 0          ? phy_shape_capsule(radius, half_height)
                                      : phy_shape_sphere(radius);
    return is_even(shape.top, shape.bottom) && is_even(scale.x, scale.z) &&
           (shape.type == PHY_CYLINDER || is_even(scale.x, scale.y));
}

static phy_shape as_mesh(gltf_reader *reader, const json_t *json, gltf_form form, gltf_linear stretch) {
    return phy_shape_mesh(
        gltf_planned_mesh(reader, gltf_plan_mesh(reader, (gltf_source){.shape = json}, form, stretch)));
}

static bool set_plane(gltf_reader *reader, const json_t *json, gltf_linear stretch, bool solid, phy_collider_def *def) {
    const implicit_shape plane = read_shape(reader, json);
    const phy_vec3 up = {0, 1, 0};
    const phy_vec3 normal = phy_vec3_normalize(phy_vec3_cross(stretch.z, stretch.x));
    const bool is_endless = isinf(plane.half_size.x) && isinf(plane.half_size.z);
    if (is_endless && solid) {
        import_note(reader->job, PHY_IMPORT_LEFT_OUT, "an endless plane cannot be on a dynamic body or a trigger");
        return false;
    }
    if (is_endless && !plane.double_sided) {
        def->shape = phy_shape_plane();
        def->pose.rotation = phy_quat_multiply(def->pose.rotation, phy_quat_between(up, normal));
        return true;
    }
    if (isinf(plane.half_size.x) || isinf(plane.half_size.z)) {
        import_note(reader->job, PHY_IMPORT_APPROXIMATED, "an endless strip or two-sided plane is cut to %g m",
                    endless_strip_length);
    }
    def->shape = as_mesh(reader, json, solid ? GLTF_HULL : GLTF_SURFACE, stretch);
    def->one_way = plane.double_sided || solid ? phy_vec3_zero() : normal;
    return true;
}

bool gltf_set_implicit_shape(gltf_reader *reader, const json_t *shape, const gltf_node *node, bool solid,
                             phy_collider_def *def) {
    const implicit_shape sizes = read_shape(reader, shape);
    /* The extension has a negative scale act on these as its absolute value does. */
    const gltf_linear stretch = gltf_linear_scale_axes(node->stretch, node->mirror);
    if (sizes.type == PHY_MESH) {
        import_note(reader->job, PHY_IMPORT_LEFT_OUT, "the shape type \"%.60s\" is unknown",
                    gltf_string(reader, shape, "type"));
        return false;
    }
    if (sizes.type == PHY_PLANE) {
        return set_plane(reader, shape, stretch, solid, def);
    }
    if (!as_primitive(sizes, stretch, &def->shape)) {
        if (sizes.type != PHY_BOX) {
            import_note(reader->job, PHY_IMPORT_APPROXIMATED, "a tapered or unevenly scaled %s became a hull",
                        gltf_string(reader, shape, "type"));
        }
        def->shape = as_mesh(reader, shape, GLTF_HULL, stretch);
    }
    return true;
}
