#include "io/gltf/buffers.h"

#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/gltf/values.h"

#include <string.h>

/* The six bits that a letter stands for, or -1. */
static int base64_digit(char letter) {
    return letter >= 'A' && letter <= 'Z'   ? letter - 'A'
           : letter >= 'a' && letter <= 'z' ? letter - 'a' + 26
           : letter >= '0' && letter <= '9' ? letter - '0' + 52
           : letter == '+'                  ? 62
           : letter == '/'                  ? 63
                                            : -1;
}

static import_bytes decode_data_uri(const gltf_reader *reader, const json_t *buffer, const char *uri) {
    const char *text = strstr(uri, ";base64,");
    if (!text) {
        gltf_fail(reader, buffer, "uri", "embedded data must be in base64");
    }
    text += strlen(";base64,");
    const size_t length = strcspn(text, "=");
    char *data = import_allocate(reader->job, length / 4 + 1, 3);
    size_t size = 0;
    uint32_t bits = 0;
    for (size_t i = 0; i < length; i++) {
        const int digit = base64_digit(text[i]);
        if (digit < 0) {
            gltf_fail(reader, buffer, "uri", "character %zu of the data is not base64", i);
        }
        bits = bits << 6 | (uint32_t)digit;
        if (i % 4 != 0) { /* the second, third and fourth of a group each finish a byte */
            data[size++] = (char)(bits >> (6 - 2 * (i % 4)) & 0xFF);
        }
    }
    return (import_bytes){data, size};
}

/* Compressed views have a stand-in buffer, with no data. */
static bool is_compressed(const gltf_reader *reader, const json_t *object) {
    return gltf_extension(reader, object, "EXT_meshopt_compression") ||
           gltf_extension(reader, object, "KHR_meshopt_compression");
}

static import_bytes load_buffer(const gltf_reader *reader, const json_t *buffer, size_t index) {
    const char *uri = gltf_string(reader, buffer, "uri");
    import_bytes bytes = reader->binary_chunk;
    import_at(reader->job, "/buffers/%zu/uri", index);
    if (uri && import_starts_with(uri, "data:")) {
        bytes = decode_data_uri(reader, buffer, uri);
    } else if (uri) {
        const char *path = import_find_file(reader->job, uri);
        if (!path) {
            import_fail_to_find(reader->job, uri);
        }
        bytes = import_read_file(reader->job, path);
    } else if (index != 0 || !bytes.data) {
        gltf_fail(reader, buffer, "uri", "is missing, and no binary chunk stands for it");
    }
    gltf_require(reader, buffer, "byteLength");
    const size_t length = gltf_size(reader, buffer, "byteLength", 0);
    if (length > bytes.size) {
        gltf_fail(reader, buffer, "byteLength", "is %zu, but its data has only %zu bytes", length, bytes.size);
    }
    return (import_bytes){bytes.data, length};
}

static import_bytes view_bytes(const gltf_reader *reader, const json_t *view) {
    gltf_require(reader, view, "buffer");
    gltf_require(reader, view, "byteLength");
    const size_t buffer_count = json_array_size(gltf_array(reader, reader->document, "buffers"));
    const import_bytes buffer = reader->buffers[gltf_index(reader, view, "buffer", buffer_count, "buffers")];
    const size_t offset = gltf_size(reader, view, "byteOffset", 0), length = gltf_size(reader, view, "byteLength", 0);
    if (!buffer.data || offset > buffer.size || length > buffer.size - offset) {
        gltf_fail(reader, view, NULL, "its %zu bytes from offset %zu run past its buffer's %zu", length, offset,
                  buffer.size);
    }
    return (import_bytes){buffer.data + offset, length};
}

/* The first of `count` elements, which `user` places by its bufferView and byteOffset. */
static const char *locate(const gltf_reader *reader, gltf_accessor *accessor, const json_t *user, size_t count,
                          size_t stride, size_t element_size) {
    gltf_require(reader, user, "bufferView");
    const json_t *view = gltf_reference(reader, user, "bufferView", reader->document, "bufferViews");
    if (is_compressed(reader, view)) {
        accessor->is_compressed = true;
        return NULL;
    }
    const import_bytes bytes = view_bytes(reader, view);
    const size_t offset = gltf_size(reader, user, "byteOffset", 0);
    if (offset > bytes.size || (count > 0 && (uint64_t)(count - 1) * stride + element_size > bytes.size - offset)) {
        gltf_fail(reader, user, NULL,
                  "its count of %zu elements of %zu bytes, from offset %zu, runs past its "
                  "bufferView's %zu bytes",
                  count, stride, offset, bytes.size);
    }
    return bytes.data + offset;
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

static void open_sparse(const gltf_reader *reader, gltf_accessor *accessor, const json_t *sparse) {
    gltf_require(reader, sparse, "indices");
    gltf_require(reader, sparse, "values");
    const json_t *indices = gltf_object(reader, sparse, "indices");
    const size_t count = gltf_size(reader, sparse, "count", 0);
    const size_t index_size = component_size(read_component(reader, indices));
    const size_t value_size = accessor->width * component_size(accessor->component);
    accessor->sparse_count = count;
    accessor->sparse_index_size = index_size;
    accessor->sparse_indices = locate(reader, accessor, indices, count, index_size, index_size);
    accessor->sparse_values =
        locate(reader, accessor, gltf_object(reader, sparse, "values"), count, value_size, value_size);
}

static gltf_accessor open_accessor(const gltf_reader *reader, const json_t *json) {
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
        accessor.data = locate(reader, &accessor, json, accessor.count, accessor.stride, element_size);
    }
    if (gltf_has(json, "sparse")) {
        open_sparse(reader, &accessor, gltf_object(reader, json, "sparse"));
    }
    return accessor;
}

void gltf_load_buffers(gltf_reader *reader) {
    const json_t *buffers = gltf_array(reader, reader->document, "buffers");
    reader->buffers = import_allocate(reader->job, json_array_size(buffers), sizeof *reader->buffers);
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        const json_t *buffer = gltf_object_at(reader, buffers, i);
        if (!is_compressed(reader, buffer)) {
            reader->buffers[i] = load_buffer(reader, buffer, i);
        }
    }
    const json_t *accessors = gltf_array(reader, reader->document, "accessors");
    for (size_t i = 0; i < json_array_size(accessors); i++) {
        open_accessor(reader, gltf_object_at(reader, accessors, i));
    }
}

static size_t sparse_index(const gltf_accessor *accessor, size_t position) {
    const size_t size = accessor->sparse_index_size;
    return import_read_unsigned(accessor->sparse_indices + position * size, size);
}

static gltf_accessor open_for_reading(const gltf_reader *reader, const json_t *object, const char *key) {
    gltf_require(reader, object, key);
    const gltf_accessor accessor =
        open_accessor(reader, gltf_reference(reader, object, key, reader->document, "accessors"));
    if (accessor.is_compressed) {
        import_fail(reader->job, PHY_ERROR_UNSUPPORTED, "its mesh is compressed with meshopt; export it uncompressed");
    }
    if (accessor.count > reader->job->bytes_read) {
        gltf_fail(reader, accessor.json, "count", "is %zu, more than the file has bytes", accessor.count);
    }
    import_charge_triangles(reader->job, accessor.sparse_count / 16); /* the loop below is about that much work */
    for (size_t i = 0; i < accessor.sparse_count; i++) {
        const size_t index = sparse_index(&accessor, i);
        if (index >= accessor.count || (i > 0 && index <= sparse_index(&accessor, i - 1))) {
            gltf_fail(reader, accessor.json, "sparse", "index %zu is %zu, but they must rise and stay below %zu", i,
                      index, accessor.count);
        }
    }
    return accessor;
}

gltf_accessor gltf_open_vectors(const gltf_reader *reader, const json_t *object, const char *key) {
    const gltf_accessor accessor = open_for_reading(reader, object, key);
    if (accessor.width != 3) {
        gltf_fail(reader, accessor.json, "type", "must be VEC3 for positions");
    }
    return accessor;
}

gltf_accessor gltf_open_indices(const gltf_reader *reader, const json_t *object, const char *key) {
    const gltf_accessor accessor = open_for_reading(reader, object, key);
    if (accessor.width != 1 || !is_unsigned(accessor.component)) {
        gltf_fail(reader, accessor.json, NULL, "must hold unsigned whole scalars for indices");
    }
    return accessor;
}

static const char *element_bytes(const gltf_accessor *accessor, size_t element) {
    static const char zeros[3 * sizeof(float)];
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

size_t gltf_read_index(const gltf_accessor *accessor, size_t element) {
    return import_read_unsigned(element_bytes(accessor, element), component_size(accessor->component));
}
