#include "io/gltf/shapes.h"

#include "io/common/notes.h"
#include "io/gltf/implicit.h"
#include "io/gltf/values.h"

/* Scales that differ by less than this share are even: exporters round them. */
static const float even_scale_tolerance = 1e-3f;

static bool is_even(float a, float b) {
    return fabsf(a - b) <= even_scale_tolerance * a;
}

static bool as_primitive(gltf_implicit_shape shape, gltf_linear stretch, phy_shape *out) {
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
    const gltf_implicit_shape plane = gltf_read_shape(reader, json);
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
                    GLTF_STRIP_LENGTH);
    }
    def->shape = as_mesh(reader, json, solid ? GLTF_HULL : GLTF_SURFACE, stretch);
    def->one_way = plane.double_sided || solid ? phy_vec3_zero() : normal;
    return true;
}

bool gltf_set_implicit_shape(gltf_reader *reader, const json_t *shape, const gltf_node *node, bool solid,
                             phy_collider_def *def) {
    const gltf_implicit_shape sizes = gltf_read_shape(reader, shape);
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
