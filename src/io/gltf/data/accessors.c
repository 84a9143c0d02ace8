#include "io/gltf/data/accessors.h"

#include "io/common/files.h"
#include "io/gltf/data/views.h"
#include "io/gltf/values.h"

/* The first of `count` elements, which `user` places by its bufferView and byteOffset. */
static const char *locate(const gltf_reader *reader, const json_t *user, size_t count, size_t stride,
                          size_t element_size, bool decode) {
    const import_bytes bytes = gltf_view_bytes(reader, user, decode);
    const size_t offset = gltf_size(reader, user, "byteOffset", 0);
    if (offset > bytes.size || (count > 0 && (uint64_t)(count - 1) * stride + element_size > bytes.size - offset)) {
        gltf_fail(reader, user, NULL,
                  "its count of %zu elements of %zu bytes, from offset %zu, runs past its "
                  "bufferView's %zu bytes",
                  count, stride, offset, bytes.size);
    }
    return bytes.data ? bytes.data + offset : NULL;
}

static size_t component_size(gltf_component component) {
    return component <= GLTF_UNSIGNED_BYTE ? 1 : component <= GLTF_UNSIGNED_SHORT ? 2 : 4;
}

static bool is_unsigned(gltf_component component) {
    return component == GLTF_UNSIGNED_BYTE || component == GLTF_UNSIGNED_SHORT || component == GLTF_UNSIGNED_INT;
}

static gltf_component read_component(const gltf_reader *reader, const json_t *object) {
    gltf_require(reader, object, "componentType");
    const size_t code = gltf_size(reader, object, "componentType", 0);
    if (code < GLTF_BYTE || code > GLTF_FLOAT || code == GLTF_UNSIGNED_INT - 1) {
        gltf_fail(reader, object, "componentType", "is %zu, but must be 5120 to 5123, 5125 or 5126", code);
    }
    return (gltf_component)code;
}

static void open_sparse(const gltf_reader *reader, gltf_accessor *accessor, const json_t *sparse, bool decode) {
    gltf_require(reader, sparse, "indices");
    gltf_require(reader, sparse, "values");
    const json_t *indices = gltf_object(reader, sparse, "indices");
    const size_t count = gltf_size(reader, sparse, "count", 0);
    const size_t index_size = component_size(read_component(reader, indices));
    const size_t value_size = accessor->width * component_size(accessor->component);
    accessor->sparse_count = count;
    accessor->sparse_index_size = index_size;
    accessor->sparse_indices = locate(reader, indices, count, index_size, index_size, decode);
    accessor->sparse_values =
        locate(reader, gltf_object(reader, sparse, "values"), count, value_size, value_size, decode);
}

static gltf_accessor open_accessor(const gltf_reader *reader, const json_t *json, bool decode) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4", NULL};
    static const size_t widths[] = {1, 2, 3, 4, 4, 9, 16};
    gltf_require(reader, json, "type");
    gltf_require(reader, json, "count");
    gltf_accessor accessor = {.json = json};
    accessor.count = gltf_size(reader, json, "count", 0);
    accessor.width = widths[gltf_choice(reader, json, "type", types)];
    accessor.component = read_component(reader, json);
    accessor.normalized = gltf_flag(reader, json, "normalized");
    const size_t element_size = accessor.width * component_size(accessor.component);
    const json_t *view = gltf_reference(reader, json, "bufferView", reader->document, "bufferViews");
    if (view) {
        const size_t stride = gltf_size(reader, view, "byteStride", 0);
        if (stride != 0 && stride < element_size) {
            gltf_fail(reader, view, "byteStride", "is %zu, less than an element's %zu bytes", stride, element_size);
        }
        accessor.stride = stride ? stride : element_size;
        accessor.data = locate(reader, json, accessor.count, accessor.stride, element_size, decode);
    }
    if (gltf_has(json, "sparse")) {
        open_sparse(reader, &accessor, gltf_object(reader, json, "sparse"), decode);
    }
    return accessor;
}

void gltf_check_accessors(const gltf_reader *reader) {
    const json_t *accessors = gltf_array(reader, reader->document, "accessors");
    for (size_t i = 0; i < json_array_size(accessors); i++) {
        open_accessor(reader, gltf_object_at(reader, accessors, i), false);
    }
}

static size_t sparse_index(const gltf_accessor *accessor, size_t position) {
    const size_t size = accessor->sparse_index_size;
    return import_read_unsigned(accessor->sparse_indices + position * size, size);
}

static gltf_accessor open_for_reading(const gltf_reader *reader, const json_t *object, const char *key, bool decode) {
    gltf_require(reader, object, key);
    const gltf_accessor accessor =
        open_accessor(reader, gltf_reference(reader, object, key, reader->document, "accessors"), decode);
    if (!gltf_has(accessor.json, "bufferView") && accessor.count > reader->job->bytes_read && decode) {
        gltf_fail(reader, accessor.json, "count", "is %zu, more than the file has bytes", accessor.count);
    }
    import_charge_triangles(reader->job, accessor.sparse_count / 16); /* the loop below is about that much work */
    for (size_t i = 0; accessor.sparse_indices && i < accessor.sparse_count; i++) {
        const size_t index = sparse_index(&accessor, i);
        if (index >= accessor.count || (i > 0 && index <= sparse_index(&accessor, i - 1))) {
            gltf_fail(reader, accessor.json, "sparse", "index %zu is %zu, but they must rise and stay below %zu", i,
                      index, accessor.count);
        }
    }
    return accessor;
}

gltf_accessor gltf_open_vectors(const gltf_reader *reader, const json_t *object, const char *key, size_t width,
                                bool decode) {
    const gltf_accessor accessor = open_for_reading(reader, object, key, decode);
    if (accessor.width != width) {
        gltf_fail(reader, accessor.json, "type", "must be VEC%zu for %s", width, key);
    }
    return accessor;
}

gltf_accessor gltf_open_indices(const gltf_reader *reader, const json_t *object, const char *key, bool decode) {
    const gltf_accessor accessor = open_for_reading(reader, object, key, decode);
    if (accessor.width != 1 || !is_unsigned(accessor.component)) {
        gltf_fail(reader, accessor.json, NULL, "must hold unsigned whole scalars for indices");
    }
    return accessor;
}

static const char *element_bytes(const gltf_accessor *accessor, size_t element) {
    static const char zeros[4 * sizeof(float)];
    for (size_t low = 0, high = accessor->sparse_count; low < high;) {
        const size_t middle = low + (high - low) / 2, index = sparse_index(accessor, middle);
        if (index == element) {
            return accessor->sparse_values + middle * accessor->width * component_size(accessor->component);
        }
        low = index < element ? middle + 1 : low;
        high = index < element ? high : middle;
    }
    return accessor->data ? accessor->data + element * accessor->stride : zeros;
}

static float read_number(const gltf_accessor *accessor, const char *element, size_t component) {
    const size_t size = component_size(accessor->component);
    if (accessor->component == GLTF_FLOAT) {
        return import_read_float(element + component * size);
    }
    const float range = (float)((uint64_t)1 << 8 * size);
    float value = (float)import_read_unsigned(element + component * size, size);
    float largest = range - 1;
    if (!is_unsigned(accessor->component)) {
        largest = range / 2 - 1;
        value -= value > largest ? range : 0;
    }
    return accessor->normalized ? fmaxf(value / largest, -1) : value;
}

phy_vec3 gltf_read_vector(const gltf_accessor *accessor, size_t element) {
    const char *bytes = element_bytes(accessor, element);
    return phy_vec3_make(read_number(accessor, bytes, 0), read_number(accessor, bytes, 1),
                         read_number(accessor, bytes, 2));
}

phy_quat gltf_read_quaternion(const gltf_accessor *accessor, size_t element) {
    const phy_vec3 v = gltf_read_vector(accessor, element);
    return phy_quat_make(v.x, v.y, v.z, read_number(accessor, element_bytes(accessor, element), 3));
}

size_t gltf_read_index(const gltf_accessor *accessor, size_t element) {
    return import_read_unsigned(element_bytes(accessor, element), component_size(accessor->component));
}
