#include "io/gltf/implicit.h"

#include "io/common/memory.h"
#include "io/gltf/values.h"

#include <string.h>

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
gltf_implicit_shape gltf_read_shape(const gltf_reader *reader, const json_t *json) {
    gltf_require(reader, json, "type");
    const char *name = gltf_string(reader, json, "type");
    gltf_implicit_shape shape = {.type = read_type(name)};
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
        shape.half_size.y =
            (shape.type == PHY_CAPSULE ? gltf_not_negative : positive)(reader, sizes, "height", 0.5f) / 2;
        shape.bottom = gltf_not_negative(reader, sizes, "radiusBottom", 0.25f);
        shape.top = gltf_not_negative(reader, sizes, "radiusTop", 0.25f);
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
    const gltf_implicit_shape sizes = gltf_read_shape(reader, shape);
    if (sizes.type == PHY_BOX) {
        add_box_corners(reader, sizes.half_size);
    } else if (sizes.type == PHY_PLANE) {
        const phy_vec3 half = sizes.half_size;
        const float cut = GLTF_STRIP_LENGTH / 2;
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
