#include "io/gltf/data/views.h"

#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/gltf/values.h"

#include <meshoptimizer.h>
#include <string.h>

enum {
    MAX_MESHOPT_RATIO = 1024 /* at best, it spends two bits on a byte of 256 elements */
};

typedef enum meshopt_mode {
    MODE_ATTRIBUTES,
    MODE_TRIANGLES,
    MODE_INDICES
} meshopt_mode;
typedef enum meshopt_filter {
    FILTER_NONE,
    FILTER_OCTAHEDRAL,
    FILTER_QUATERNION,
    FILTER_EXPONENTIAL
} meshopt_filter;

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

static const json_t *meshopt_of(const gltf_reader *reader, const json_t *object) {
    const json_t *extension = gltf_extension(reader, object, "KHR_meshopt_compression");
    return extension ? extension : gltf_extension(reader, object, "EXT_meshopt_compression");
}

/* Compressed views name a buffer that only stands in for their data. Such a one has no bytes here. */
static import_bytes load_buffer(const gltf_reader *reader, const json_t *buffer, size_t index) {
    const char *uri = gltf_string(reader, buffer, "uri");
    import_bytes bytes = reader->binary_chunk;
    if (gltf_flag(reader, meshopt_of(reader, buffer), "fallback") || (!uri && (index != 0 || !bytes.data))) {
        return (import_bytes){NULL, 0};
    }
    import_at(reader->job, "/buffers/%zu/uri", index);
    if (uri && import_starts_with(uri, "data:")) {
        bytes = decode_data_uri(reader, buffer, uri);
    } else if (uri) {
        const char *path = import_find_file(reader->job, uri);
        if (!path) {
            import_fail_to_find(reader->job, uri);
        }
        bytes = import_read_file(reader->job, path);
    }
    gltf_require(reader, buffer, "byteLength");
    const size_t length = gltf_size(reader, buffer, "byteLength", 0);
    if (length > bytes.size) {
        gltf_fail(reader, buffer, "byteLength", "is %zu, but its data has only %zu bytes", length, bytes.size);
    }
    return (import_bytes){bytes.data, length};
}

void gltf_load_buffers(gltf_reader *reader) {
    const json_t *buffers = gltf_array(reader, reader->document, "buffers");
    reader->buffers = import_allocate(reader->job, json_array_size(buffers), sizeof *reader->buffers);
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        reader->buffers[i] = load_buffer(reader, gltf_object_at(reader, buffers, i), i);
    }
    const size_t view_count = json_array_size(gltf_array(reader, reader->document, "bufferViews"));
    reader->views = import_allocate(reader->job, view_count, sizeof *reader->views);
}

/* `range` is a view, or its meshopt extension. */
static import_bytes stored_bytes(const gltf_reader *reader, const json_t *range) {
    gltf_require(reader, range, "buffer");
    gltf_require(reader, range, "byteLength");
    const json_t *json = gltf_reference(reader, range, "buffer", reader->document, "buffers");
    const import_bytes buffer = reader->buffers[gltf_size(reader, range, "buffer", 0)];
    if (!buffer.data) {
        gltf_fail(reader, json, "uri", "is missing, and no binary chunk stands for it");
    }
    const size_t offset = gltf_size(reader, range, "byteOffset", 0), length = gltf_size(reader, range, "byteLength", 0);
    if (offset > buffer.size || length > buffer.size - offset) {
        gltf_fail(reader, range, NULL, "its %zu bytes from offset %zu run past its buffer's %zu", length, offset,
                  buffer.size);
    }
    return (import_bytes){buffer.data + offset, length};
}

/* The library only asserts these rules. */
static bool can_decode(meshopt_mode mode, meshopt_filter filter, size_t count, size_t stride) {
    if (mode != MODE_ATTRIBUTES) {
        return (stride == 2 || stride == 4) && filter == FILTER_NONE && (mode == MODE_INDICES || count % 3 == 0);
    }
    return stride > 0 && stride % 4 == 0 && stride <= 256 && (filter != FILTER_OCTAHEDRAL || stride <= 8) &&
           (filter != FILTER_QUATERNION || stride == 8);
}

static const char *decode_meshopt(const gltf_reader *reader, const json_t *extension, size_t count, size_t stride) {
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const unfilters[])(void *, size_t, size_t) = {NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                                                meshopt_decodeFilterExp};
    gltf_require(reader, extension, "mode");
    const meshopt_mode mode = (meshopt_mode)gltf_choice(reader, extension, "mode", modes);
    const meshopt_filter filter =
        gltf_has(extension, "filter") ? (meshopt_filter)gltf_choice(reader, extension, "filter", filters) : FILTER_NONE;
    if (!can_decode(mode, filter, count, stride)) {
        gltf_fail(reader, extension, NULL, "the mode %s with the filter %s cannot have %zu elements of %zu bytes",
                  modes[mode], filters[filter], count, stride);
    }
    const import_bytes packed = stored_bytes(reader, extension);
    import_charge_bytes(reader->job, (uint64_t)count * stride);
    char *data = count * stride / MAX_MESHOPT_RATIO <= packed.size ? import_allocate(reader->job, count, stride) : NULL;
    if (!data || decoders[mode](data, count, stride, (const unsigned char *)packed.data, packed.size) != 0) {
        gltf_fail(reader, extension, NULL, "its %zu bytes do not decode to %zu elements", packed.size, count);
    }
    if (unfilters[filter]) {
        unfilters[filter](data, count, stride);
    }
    return data;
}

import_bytes gltf_view_bytes(const gltf_reader *reader, const json_t *user, bool decode) {
    gltf_require(reader, user, "bufferView");
    const json_t *json = gltf_reference(reader, user, "bufferView", reader->document, "bufferViews");
    const json_t *extension = meshopt_of(reader, json);
    if (!extension) {
        return stored_bytes(reader, json);
    }
    gltf_require(reader, extension, "count");
    gltf_require(reader, extension, "byteStride");
    const size_t count = gltf_size(reader, extension, "count", 0),
                 stride = gltf_size(reader, extension, "byteStride", 0);
    gltf_view *view = &reader->views[gltf_size(reader, user, "bufferView", 0)];
    if (decode && !view->decoded) {
        view->decoded = decode_meshopt(reader, extension, count, stride);
    }
    return (import_bytes){view->decoded, count * stride};
}
